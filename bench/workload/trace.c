/*
 * Reads a trace. The reader tracks the size of each live array, so that it detects invalid rows
 * independently of any policy.
 */
#include "util/csv.h"
#include "util/names.h"
#include "util/number.h"
#include "workload/array_table.h"
#include "workload/file_metadata.h"
#include "workload/file_workloads.h"
#include "workload/interleaver.h"
#include "workload/op_size.h"

#include <string.h>

enum {
    COLUMN_ARRAY,
    COLUMN_OP,
    COLUMN_OP_COUNT,
    COLUMN_INDEX,
    COLUMN_SIZE,
    COLUMN_CAPACITY,
    COLUMN_ELEM_SIZE,
};
static const char *const column_names[] = {"array", "op",       "count",     "index",
                                           "size",  "capacity", "elem_size", nullptr};

/* An `int op` in this file is an enum grow_op or OP_START, which marks the end of the setup. */
constexpr int OP_START = GROW_OP_FREE + 1;
static const char *const op_names[] = {
#define STEP_OP(kind, name, macro) #name,
#define STEP_SEQUENCE(...)
#include "protocol/steps.def"
    "start", nullptr};

struct trace_reader {
    const struct step_sink *sink;
    struct file_metadata metadata;
    bool has_start_row;
    bool uses_zero_placeholder;  /* The file writes 0 in the index column of ops with no index. */
    bool has_numeric_names;      /* An array has a name such as 1. */
    bool has_hash_numeric_names; /* An array has an unquoted name such as #1. */
    size_t op_row_count;
    struct array_table live_arrays;
    GArray *free_indexes; /* Of uint32_t: the indexes of freed arrays, available for reuse. */
};

static bool read_trace_comment(void *user_data, const char *text, GError **error)
{
    struct trace_reader *reader = user_data;
    return file_metadata_read_comment(&reader->metadata, text, error);
}

/* Returns the op called `name`, or -1 with `error` set. The exact comparison is a fast path. */
static int parse_op_name(const char *name, GError **error)
{
    for (int op = 0; op_names[op]; op++) {
        if (op_names[op][0] == name[0] && strcmp(op_names[op], name) == 0)
            return op;
    }
    return name_require_index("op", name, op_names, error);
}

static bool has_index_operand(int op)
{
    return op == GROW_OP_INSERT || op == GROW_OP_REMOVE;
}

static bool is_digit_string(const char *text)
{
    return g_ascii_isdigit(*text) && !text[strspn(text, G_CSET_DIGITS)];
}

/*
 * Classifies `row`, a line that starts with #, as a comment, a row or ambiguous, using the names in
 * `reader->live_arrays`. For example, #a,pop,1 is either a commented-out row of array a or a row of
 * array #a.
 */
static enum csv_line_kind classify_comment_or_row(void *user_data, const struct csv_row *row)
{
    struct trace_reader *reader = user_data;
    const char *name = row->cells[COLUMN_ARRAY];
    const int op = name_find_index(row->cells[COLUMN_OP], op_names);
    const bool is_live = array_table_find(&reader->live_arrays, name);
    const bool is_hash_numeric = *name == '#' && is_digit_string(name + 1);
    const bool is_likely_name = is_live || is_hash_numeric;

    /* A row with a misspelled op is recognized by its array name and its count. */
    const bool resembles_row = op < 0
                                   ? is_likely_name && is_digit_string(row->cells[COLUMN_OP_COUNT])
                                   : op != OP_START && *name;
    if (!resembles_row)
        return CSV_LINE_COMMENT;
    if (*name != '#' || (is_hash_numeric && reader->has_numeric_names && !is_live))
        return CSV_LINE_AMBIGUOUS;
    if (array_table_find(&reader->live_arrays, name + 1))
        return is_live ? CSV_LINE_AMBIGUOUS : CSV_LINE_COMMENT;
    reader->has_hash_numeric_names |= is_hash_numeric && !is_live;
    return is_likely_name ? CSV_LINE_ROW : CSV_LINE_AMBIGUOUS;
}

static uint32_t allocate_array_index(struct trace_reader *reader)
{
    GArray *free_indexes = reader->free_indexes;
    if (!free_indexes->len)
        return (uint32_t)reader->live_arrays.entry_count;
    free_indexes->len--;
    return g_array_index(free_indexes, uint32_t, free_indexes->len);
}

/*
 * Returns the live array called `name`, and creates the array if there is none. Returns NULL and
 * sets `error` if `name` or `op` is invalid, or if MAX_LIVE_ARRAYS would be exceeded.
 */
static struct live_array *find_or_create_array(struct trace_reader *reader, const char *name,
                                               int op, GError **error)
{
    struct live_array *array = array_table_find(&reader->live_arrays, name);
    if (array && op == GROW_OP_NEW)
        return FAIL_NULL(error, EXIT_USAGE, "new: array '%.80s' is already live; free it first",
                         name);
    if (array)
        return array;
    if (!*name)
        return FAIL_NULL(error, EXIT_USAGE, "the array has no name");
    if (op == GROW_OP_FREE)
        return FAIL_NULL(error, EXIT_USAGE, "free: no array '%.80s' is live", name);

    reader->has_numeric_names |= is_digit_string(name);
    if (reader->has_numeric_names && reader->has_hash_numeric_names)
        return FAIL_NULL(error, EXIT_USAGE,
                         "array '%.80s' makes the earlier lines that start with # and a number "
                         "ambiguous; add a space after each #, or quote each such name",
                         name);
    if (reader->live_arrays.entry_count == MAX_LIVE_ARRAYS)
        return FAIL_NULL(
            error, EXIT_USAGE,
            "more than the limit of %d live arrays; add free rows, or use a lengths: histogram",
            MAX_LIVE_ARRAYS);
    return array_table_insert(&reader->live_arrays, name, allocate_array_index(reader));
}

/* Validates `count` and `index` against `array->size`, and then applies `op` to `array->size`. */
static bool apply_op_to_array_size(struct live_array *array, enum grow_op op, size_t count,
                                   size_t index, GError **error)
{
    const size_t size = array->size;
    if (grow_op_removes(op) && count > size)
        return FAIL(error, EXIT_USAGE,
                    "%s of %zu elements, but array '%.80s' has size %zu; cannot pop or remove from "
                    "an empty array",
                    op_names[op], count, live_array_get_name(array), size);
    const size_t max_index = op == GROW_OP_REMOVE ? size - count : size;
    if (index > max_index)
        return FAIL(error, EXIT_USAGE,
                    "%s of %zu elements at index %zu is past the end of array '%.80s' (size %zu)",
                    op_names[op], count, index, live_array_get_name(array), size);

    array->size = compute_size_after_op(size, op, count);
    if (array->size > PTRDIFF_MAX)
        return FAIL(error, EXIT_USAGE, "overflow: array '%.80s' would exceed PTRDIFF_MAX bytes",
                    live_array_get_name(array));
    return true;
}

/*
 * Parses the count and index cells of `row` into `*count` and `*index`. An empty optional cell
 * leaves `*count` or `*index` unchanged.
 */
static bool parse_operands(const struct csv_row *row, int op, size_t *count, size_t *index,
                           GError **error)
{
    const char *count_cell = row->cells[COLUMN_OP_COUNT];
    const bool requires_count = op < GROW_OP_CLEAR;
    if ((requires_count || *count_cell) &&
        !csv_parse_size_cell(row, column_names, COLUMN_OP_COUNT, count, error))
        return false;
    if (!requires_count && *count)
        return FAIL(error, EXIT_USAGE, "%s takes no count, but has %zu; leave it empty or 0",
                    op_names[op], *count);

    const char *index_cell = row->cells[COLUMN_INDEX];
    if (csv_is_split_number(row, index_cell))
        return FAIL(error, EXIT_USAGE,
                    "count and index '%.40s,%s' are ambiguous; write a count in plain digits",
                    count_cell, index_cell);
    if (!has_index_operand(op) && !*index_cell)
        return true;
    return csv_parse_size_cell(row, column_names, COLUMN_INDEX, index, error);
}

/* Returns the index that `op`, which has no index operand, affects in an array of `size`. */
static size_t get_implicit_index(int op, size_t size)
{
    switch (op) {
    case GROW_OP_POP:
        return size - 1;
    case GROW_OP_POP_FRONT:
        return 0;
    default:
        return size;
    }
}

/*
 * Validates the `index` in a row whose `op` has no index operand. `index` must be the result of
 * get_implicit_index() or a placeholder 0. A pop accepts the placeholder only if an earlier row has
 * set `reader->uses_zero_placeholder`.
 */
static bool check_redundant_index(struct trace_reader *reader, int op, size_t size, size_t index,
                                  GError **error)
{
    reader->uses_zero_placeholder |= index == 0 && op != GROW_OP_POP && op != GROW_OP_POP_FRONT;
    if (index == get_implicit_index(op, size) || (index == 0 && reader->uses_zero_placeholder))
        return true;
    return FAIL(error, EXIT_USAGE,
                "%s with index %zu is ambiguous, since the op has no index; use insert, remove or "
                "pop_front, and write a count in plain digits",
                op_names[op], index);
}

/*
 * Parses the size and capacity cells of `row` into `observation`, and compares `observation->size`
 * with `expected_size`.
 */
static bool parse_observation(const struct trace_reader *reader, const struct csv_row *row,
                              size_t expected_size, struct observation *observation, GError **error)
{
    observation->size = expected_size;
    if (*row->cells[COLUMN_SIZE] &&
        !csv_parse_size_cell(row, column_names, COLUMN_SIZE, &observation->size, error))
        return false;
    observation->has_capacity = *row->cells[COLUMN_CAPACITY];
    if (observation->has_capacity &&
        !csv_parse_size_cell(row, column_names, COLUMN_CAPACITY, &observation->capacity, error))
        return false;
    observation->has_size_mismatch = observation->size != expected_size;
    if (observation->has_size_mismatch && !reader->sink->accepts_size_mismatch)
        return FAIL(error, EXIT_USAGE, "size is %zu, but the ops on array '%.80s' add up to %zu",
                    observation->size, observation->array_name, expected_size);
    return true;
}

static bool emit_end_of_setup(struct trace_reader *reader, GError **error)
{
    if (reader->has_start_row)
        return FAIL(error, EXIT_USAGE, "duplicate start row; a trace has at most one");
    reader->has_start_row = true;
    const struct grow_step step = {.kind = STEP_END_SETUP};
    return reader->sink->emit_step(reader->sink->user_data, &step, nullptr, error);
}

static bool read_trace_row(void *user_data, struct csv_row *row, GError **error)
{
    struct trace_reader *reader = user_data;
    array_table_prefetch(&reader->live_arrays, row->lookahead, row->separator);
    if (!file_metadata_read_cell(&reader->metadata, row->cells[COLUMN_ELEM_SIZE], error))
        return false;
    const int op = parse_op_name(row->cells[COLUMN_OP], error);
    size_t count = 0, index = 0;
    if (op < 0 || !parse_operands(row, op, &count, &index, error))
        return false;
    if (op == OP_START)
        return emit_end_of_setup(reader, error);

    struct live_array *array = find_or_create_array(reader, row->cells[COLUMN_ARRAY], op, error);
    if (!array)
        return false;
    if (*row->cells[COLUMN_INDEX] && !has_index_operand(op)) {
        if (!check_redundant_index(reader, op, array->size, index, error))
            return false;
        index = 0;
    }
    if (!apply_op_to_array_size(array, (enum grow_op)op, count, index, error))
        return false;
    struct observation observation = {.line_number = row->line_number,
                                      .array_name = row->cells[COLUMN_ARRAY],
                                      .op_name = op_names[op]};
    if (!parse_observation(reader, row, array->size, &observation, error))
        return false;

    const struct grow_step step = make_step((enum grow_op)op, array->array_index, index, count);
    if (op == GROW_OP_FREE) {
        g_array_append_val(reader->free_indexes, step.array_index);
        array_table_remove(&reader->live_arrays, array);
    }
    reader->op_row_count++;
    return reader->sink->emit_step(reader->sink->user_data, &step, &observation, error);
}

const struct csv_format trace_format = {
    .columns = column_names,
    .required_column_count = COLUMN_OP_COUNT + 1,
    .handle_row = read_trace_row,
    .handle_comment = read_trace_comment,
    .classify_comment_or_row = classify_comment_or_row,
    .synonyms = {[COLUMN_OP] = OP_SYNONYMS,
                 [COLUMN_INDEX] = "^indices$",
                 [COLUMN_CAPACITY] = CAPACITY_SYNONYMS,
                 [COLUMN_ELEM_SIZE] = ELEM_SIZE_SYNONYMS},
};

/* Emits one step to `sink` for each row of `workload->input`, in file order. */
static bool stream_trace_rows(const struct workload *workload, size_t, const struct step_sink *sink,
                              GError **error)
{
    g_autoptr(GArray) free_indexes = g_array_new(false, false, sizeof(uint32_t));
    struct trace_reader reader = {
        .sink = sink, .metadata = file_metadata_get_final(workload), .free_indexes = free_indexes};
    const bool ok = csv_read_rows(workload->input, &trace_format, &reader, error);
    array_table_clear(&reader.live_arrays);
    if (ok && !reader.op_row_count)
        return FAIL(error, EXIT_USAGE, "%s: the trace has no ops after its header",
                    workload->input->name);
    return ok;
}

bool stream_trace(const struct workload *workload, size_t n, const struct step_sink *sink,
                  GError **error)
{
    /* A sink that accepts size mismatches checks observations, which interleaving discards. */
    const double quantum = workload->call_site.interleave_quantum;
    if (quantum >= 1 && quantum <= UINT32_MAX && !sink->accepts_size_mismatch)
        return stream_interleaved(stream_trace_rows, workload, (size_t)quantum, sink, error);
    return stream_trace_rows(workload, n, sink, error);
}
