/*
 * Reads a histogram of array lengths. Arrays with the same reserved capacity form a group and grow
 * together: each round appends one element to every array that is below its final length.
 */
#include "util/csv.h"
#include "util/number.h"
#include "workload/file_metadata.h"
#include "workload/file_workloads.h"

enum { COLUMN_LENGTH, COLUMN_ARRAYS, COLUMN_RESERVED, COLUMN_ELEM_SIZE };
static const char *const column_names[] = {"length", "arrays", "reserved", "elem_size", nullptr};

struct histogram_bin {
    size_t length, array_count, reserved_capacity;
};

struct histogram_reader {
    GArray *bins; /* Of struct histogram_bin. */
    struct file_metadata metadata;
};

static bool read_histogram_comment(void *user_data, const char *text, GError **error)
{
    struct histogram_reader *reader = user_data;
    return file_metadata_read_comment(&reader->metadata, text, error);
}

static bool parse_integer_cell(const struct csv_row *row, int column, size_t *value, GError **error)
{
    const char *cell = row->cells[column];
    const char *parse_error = csv_is_split_number(row, cell) ? "is ambiguous; write 1,000 as 1000"
                                                             : parse_size(cell, value);
    return csv_check_cell_parse_error(column_names[column], cell, parse_error, error);
}

static bool read_histogram_row(void *user_data, struct csv_row *row, GError **error)
{
    struct histogram_reader *reader = user_data;
    if (!file_metadata_read_cell(&reader->metadata, row->cells[COLUMN_ELEM_SIZE], error))
        return false;
    struct histogram_bin bin = {};
    if (!parse_integer_cell(row, COLUMN_LENGTH, &bin.length, error) ||
        !parse_integer_cell(row, COLUMN_ARRAYS, &bin.array_count, error))
        return false;
    if (*row->cells[COLUMN_RESERVED] &&
        !parse_integer_cell(row, COLUMN_RESERVED, &bin.reserved_capacity, error))
        return false;
    if (reader->bins->len == MAX_HISTOGRAM_ROWS)
        return FAIL(error, EXIT_USAGE,
                    "more than the limit of %d rows; merge the rows that have the same length",
                    MAX_HISTOGRAM_ROWS);
    g_array_append_val(reader->bins, bin);
    return true;
}

static bool is_valid_size(const char *cell)
{
    return parse_size(cell, &(size_t){}) == nullptr;
}

/*
 * Classifies `row`, a line that starts with #. If the COLUMN_LENGTH and COLUMN_ARRAYS cells are
 * valid sizes, the # is in an extra first column, which may hold identifiers such as #1, so the
 * result is CSV_LINE_AMBIGUOUS.
 */
static enum csv_line_kind classify_comment_or_row(void *, const struct csv_row *row)
{
    if (!is_valid_size(row->cells[COLUMN_ARRAYS]))
        return CSV_LINE_COMMENT;
    if (csv_is_spreadsheet_error(row->cells[COLUMN_LENGTH]))
        return CSV_LINE_ROW;
    return is_valid_size(row->cells[COLUMN_LENGTH]) ? CSV_LINE_AMBIGUOUS : CSV_LINE_COMMENT;
}

const struct csv_format histogram_format = {
    .columns = column_names,
    .required_column_count = COLUMN_ARRAYS + 1,
    .handle_row = read_histogram_row,
    .handle_comment = read_histogram_comment,
    .classify_comment_or_row = classify_comment_or_row,
    .synonyms =
        {[COLUMN_RESERVED] =
             "^((n|num)[-_ ]?reserved?|reserved?[-_ (]*(capacity|slots|items|elements)\\)?)$",
         [COLUMN_ELEM_SIZE] = ELEM_SIZE_SYNONYMS},
    .possible_synonyms = {[COLUMN_RESERVED] =
                              "(?<![pn])reserv|^re?sr?ve?d?$|pre[-_ ]?(siz|alloc)|hint|"
                              "^((init|start|first|request|min)[a-z]*[-_ ]?)?cap(acity)?$"},
};

/* Orders the bins `a` and `b` by `reserved_capacity`, and then by `length`. */
static int compare_histogram_bins(const void *a, const void *b)
{
    const struct histogram_bin *left = a, *right = b;
    if (left->reserved_capacity != right->reserved_capacity)
        return left->reserved_capacity < right->reserved_capacity ? -1 : 1;
    return (left->length > right->length) - (left->length < right->length);
}

/* Returns the sum of `array_count` over the bins [`begin`, `end`). Saturates at SIZE_MAX. */
static size_t sum_bin_array_counts(const struct histogram_bin *begin,
                                   const struct histogram_bin *end)
{
    size_t array_count = 0;
    for (const struct histogram_bin *bin = begin; bin < end; bin++)
        array_count = grow_add_saturating(array_count, bin->array_count);
    return array_count;
}

/*
 * Emits the steps for the sorted bins [`begin`, `end`), which have the same `reserved_capacity`, to
 * `sink`.
 */
static bool emit_bin_group_steps(const struct histogram_bin *begin, const struct histogram_bin *end,
                                 const struct step_sink *sink, GError **error)
{
    size_t growing_array_count = sum_bin_array_counts(begin, end);
    if (growing_array_count && begin->reserved_capacity) {
        const struct grow_step presize = {.kind = STEP_PRESIZE,
                                          .array_count = growing_array_count,
                                          .round_count = 1,
                                          .count = begin->reserved_capacity};
        if (!sink->emit_step(sink->user_data, &presize, nullptr, error))
            return false;
    }
    size_t current_length = 0;
    for (const struct histogram_bin *bin = begin; growing_array_count; bin++) {
        const struct grow_step step = {.kind = GROW_OP_APPEND,
                                       .array_count = growing_array_count,
                                       .round_count = bin->length - current_length,
                                       .count = 1};
        if (!sink->emit_step(sink->user_data, &step, nullptr, error))
            return false;
        current_length = bin->length;
        growing_array_count -= bin->array_count;
    }
    const struct grow_step end_marker = {.kind = STEP_NEW_ARRAYS};
    return sink->emit_step(sink->user_data, &end_marker, nullptr, error);
}

bool stream_histogram(const struct workload *workload, size_t, const struct step_sink *sink,
                      GError **error)
{
    g_autoptr(GArray) bins = g_array_new(false, false, sizeof(struct histogram_bin));
    struct histogram_reader reader = {.bins = bins, .metadata = file_metadata_get_final(workload)};
    if (!csv_read_rows(workload->input, &histogram_format, &reader, error))
        return false;
    if (!bins->len)
        return FAIL(error, EXIT_USAGE, "%s: the histogram has no rows after its header",
                    workload->input->name);
    g_array_sort(bins, compare_histogram_bins);

    const struct histogram_bin *group = &g_array_index(bins, struct histogram_bin, 0);
    const struct histogram_bin *end = group + bins->len;
    if (sum_bin_array_counts(group, end) > PTRDIFF_MAX)
        return FAIL(error, EXIT_USAGE, "%s: overflow: the total array count exceeds PTRDIFF_MAX",
                    workload->input->name);
    while (group < end) {
        const struct histogram_bin *group_end = group;
        while (group_end < end && group_end->reserved_capacity == group->reserved_capacity)
            group_end++;
        if (!emit_bin_group_steps(group, group_end, sink, error))
            return false;
        group = group_end;
    }
    return true;
}
