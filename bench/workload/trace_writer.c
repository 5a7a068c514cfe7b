#include "workload/trace_writer.h"

#include "protocol/step_names.h"

#include <string.h>

void trace_write_header(GString *output, size_t elem_size)
{
    g_string_append_printf(output, "# elem_size=%zu\narray,op,count,index,size,capacity\n",
                           elem_size);
}

/* Writes `value` in decimal and then `separator` at `cursor`. Returns the end of the text. */
static char *write_integer_cell(char *cursor, size_t value, char separator)
{
    char digits[20];
    char *const end = digits + sizeof digits;
    char *start = end;
    do {
        *--start = (char)('0' + value % 10);
        value /= 10;
    } while (value);
    cursor = mempcpy(cursor, start, (size_t)(end - start));
    *cursor = separator;
    return cursor + 1;
}

/*
 * Appends `row` to `output` without printf(), which would double the running time of a profile's
 * analysis.
 */
void trace_write_row(GString *output, const struct trace_output_row *row)
{
    char line[160];
    char *cursor = write_integer_cell(line, row->array_id, ',');
    cursor = stpcpy(cursor, step_op_names[row->op]);
    *cursor++ = ',';
    cursor = write_integer_cell(cursor, row->count, ',');
    if (row->op == GROW_OP_REMOVE || row->op == GROW_OP_INSERT)
        cursor = write_integer_cell(cursor, row->index, ',');
    else
        *cursor++ = ',';
    if (row->has_state) {
        cursor = write_integer_cell(cursor, row->size, ',');
        cursor = write_integer_cell(cursor, row->capacity, '\n');
    } else {
        cursor = stpcpy(cursor, ",\n");
    }
    g_string_append_len(output, line, cursor - line);
}

void trace_write_end_of_setup(GString *output)
{
    g_string_append(output, ",start,,,,\n");
}
