#include "results/growth_steps.h"

#include "results/csv_cells.h"

#include <string.h>

enum { COLUMN_SUBJECT, COLUMN_ELEM_SIZE, COLUMN_SIZE, COLUMN_CAPACITY, COLUMN_COUNT };
static const char *const column_names[] = {"subject", "elem_size", "size", "capacity", nullptr};

void growth_steps_write(const struct run *run, GString *output)
{
    append_csv_header(output, column_names);
    for (size_t i = 0; i < run->growth_steps->len; i++) {
        const struct growth_step *step = &g_array_index(run->growth_steps, struct growth_step, i);
        csv_append_cell(output, step->subject, ',');
        g_string_append_printf(output, "%zu,%zu,%zu\n", step->elem_size, step->size,
                               step->capacity);
    }
}

static bool read_growth_step(void *user_data, struct csv_row *row, GError **error)
{
    GArray *steps = user_data;
    const char *previous_subject =
        steps->len ? g_array_index(steps, struct growth_step, steps->len - 1).subject : nullptr;
    struct growth_step step = {.subject =
                                   intern_csv_cell(row->cells[COLUMN_SUBJECT], previous_subject)};
    if (!csv_parse_size_cell(row, column_names, COLUMN_ELEM_SIZE, &step.elem_size, error) ||
        !csv_parse_size_cell(row, column_names, COLUMN_SIZE, &step.size, error) ||
        !csv_parse_size_cell(row, column_names, COLUMN_CAPACITY, &step.capacity, error))
        return false;
    g_array_append_val(steps, step);
    return true;
}

static int compare_growth_steps(const void *a, const void *b)
{
    const struct growth_step *first = a, *second = b;
    if (first->subject != second->subject)
        return strcmp(first->subject, second->subject);
    if (first->elem_size != second->elem_size)
        return first->elem_size < second->elem_size ? -1 : 1;
    return (first->size > second->size) - (first->size < second->size);
}

bool growth_steps_read(struct input *input, struct run *run, size_t *row_count, GError **error)
{
    static const struct csv_format format = {.columns = column_names,
                                             .required_column_count = COLUMN_COUNT,
                                             .handle_row = read_growth_step};
    const bool ok = csv_read_rows(input, &format, run->growth_steps, error);
    g_array_sort(run->growth_steps, compare_growth_steps);
    *row_count = run->growth_steps->len;
    return ok;
}
