/* Reads a capacity sequence: one column with the successive capacities of an append-only array. */
#include "util/csv.h"
#include "util/number.h"
#include "workload/file_metadata.h"
#include "workload/file_workloads.h"

/* The array and op columns exist only so that is_capacity_sequence can reject a trace. */
enum { COLUMN_CAPACITY, COLUMN_ARRAY, COLUMN_OP, COLUMN_ELEM_SIZE };
static const char *const column_names[] = {"capacity", "array", "op", "elem_size", nullptr};

struct capacity_sequence_reader {
    const struct step_sink *sink;
    struct file_metadata metadata;
    size_t size, capacity; /* The state of the array after the previous row. */
};

static bool read_capacity_sequence_comment(void *user_data, const char *text, GError **error)
{
    struct capacity_sequence_reader *reader = user_data;
    return file_metadata_read_comment(&reader->metadata, text, error);
}

static bool read_capacity_sequence_row(void *user_data, struct csv_row *row, GError **error)
{
    struct capacity_sequence_reader *reader = user_data;
    if (!file_metadata_read_cell(&reader->metadata, row->cells[COLUMN_ELEM_SIZE], error))
        return false;
    const char *cell = row->cells[COLUMN_CAPACITY];
    size_t capacity;
    const char *parse_error = parse_size(cell, &capacity);
    if (parse_error || capacity > PTRDIFF_MAX)
        return FAIL(error, EXIT_USAGE, "capacity '%.40s' %s; expected one integer per line", cell,
                    parse_error ? parse_error : "is too large");
    if (capacity < reader->capacity)
        return FAIL(error, EXIT_USAGE,
                    "the capacity falls from %zu to %zu; a capacity sequence describes only "
                    "appends, so use a trace for a shrink or a second array",
                    reader->capacity, capacity);
    if (capacity == reader->capacity)
        return true;

    /* Each capacity results from the first append that exceeds the previous capacity. */
    const size_t size = reader->capacity + 1;
    const struct grow_step step = make_step(GROW_OP_APPEND, 0, 0, size - reader->size);
    const struct observation observation = {.line_number = row->line_number,
                                            .array_name = "the array",
                                            .op_name = "append",
                                            .has_capacity = true,
                                            .capacity = capacity,
                                            .size = size};
    reader->size = size;
    reader->capacity = capacity;
    return reader->sink->emit_step(reader->sink->user_data, &step, &observation, error);
}

static enum csv_line_kind classify_comment_or_row(void *, const struct csv_row *row)
{
    return csv_is_spreadsheet_error(row->cells[COLUMN_CAPACITY]) ? CSV_LINE_ROW : CSV_LINE_COMMENT;
}

const struct csv_format capacity_sequence_format = {
    .columns = column_names,
    .required_column_count = 1,
    .handle_row = read_capacity_sequence_row,
    .handle_comment = read_capacity_sequence_comment,
    .classify_comment_or_row = classify_comment_or_row,
    .header_is_optional = true,
    .synonyms = {[COLUMN_CAPACITY] = CAPACITY_SYNONYMS,
                 [COLUMN_OP] = OP_SYNONYMS,
                 [COLUMN_ELEM_SIZE] = ELEM_SIZE_SYNONYMS},
};

static bool stream_capacity_sequence(const struct workload *workload, size_t,
                                     const struct step_sink *sink, GError **error)
{
    struct capacity_sequence_reader reader = {.sink = sink,
                                              .metadata = file_metadata_get_final(workload)};
    return csv_read_rows(workload->input, &capacity_sequence_format, &reader, error);
}

const struct workload_kind capacity_sequence_kind = {
    .name = "capacities", .parameter_name = "FILE", .stream_steps = stream_capacity_sequence};

static bool detect_capacity_sequence_row(void *user_data, struct csv_row *row, GError **)
{
    bool *is_sequence = user_data;
    *is_sequence = !*row->cells[COLUMN_ARRAY] && !g_ascii_isalpha(*row->cells[COLUMN_OP]);
    row->should_stop = true;
    return true;
}

bool is_capacity_sequence(struct input *input)
{
    struct csv_format format = capacity_sequence_format;
    format.handle_row = detect_capacity_sequence_row;
    format.handle_comment = nullptr;
    format.classify_comment_or_row = nullptr;
    bool is_sequence = false;
    csv_read_rows(input, &format, &is_sequence, nullptr);
    return is_sequence;
}
