#include "results/measurements.h"

#include "results/csv_cells.h"
#include "util/names.h"

#include <math.h>
#include <string.h>

enum {
    COLUMN_SUBJECT,
    COLUMN_LAYOUT,
    COLUMN_RESIZE_METHOD,
    COLUMN_ALLOCATOR,
    COLUMN_WORKLOAD,
    COLUMN_N,
    COLUMN_ELEM_SIZE,
    COLUMN_SOURCE,
    COLUMN_METRIC,
    COLUMN_SAMPLE,
    COLUMN_VALUE,
    COLUMN_COUNT
};
static const char *const column_names[] = {"subject",  "layout", "move",      "malloc",
                                           "workload", "n",      "elem_size", "source",
                                           "metric",   "sample", "value",     nullptr};

/* Indexed by enum sample_source. */
static const char *const source_names[] = {"model", "warm", "cold", nullptr};

/*
 * Fields of struct case_result that are stored as rows with SAMPLE_SOURCE_MODEL, if they are not 0.
 */
#define ROW_HAS_SAME_CODE "has_same_code"
#define ROW_MAY_BE_SLOWER "may_be_slower"
#define ROW_BASE_MATCHES_PROFILE "as_recorded"
#define ROW_ACCEPTED_SLOWDOWN_COUNT "accepted_slowdowns"

/* Returns a new string with the cells of `key`, each followed by a comma. */
static GString *format_key_cells(const struct case_key *key)
{
    GString *text = g_string_new(nullptr);
    csv_append_cell(text, key->subject, ',');
    csv_append_cell(text, key->layout, ',');
    csv_append_cell(text, key->resize_method, ',');
    csv_append_cell(text, key->allocator, ',');
    csv_append_cell(text, key->workload, ',');
    csv_append_cell(text, key->n == NO_SIZE ? "" : format_integer(key->n).text, ',');
    csv_append_cell(text, format_integer(key->elem_size).text, ',');
    return text;
}

static void write_metric_rows(GString *output, const char *key_cells,
                              const struct metric_samples *metric)
{
    for (size_t i = 0; i < metric->samples->len; i++) {
        const double value = get_sample_value(metric, i);
        g_string_append_printf(output, "%s%s,%s%s,%zu,", key_cells, source_names[metric->source],
                               get_side_prefix(metric->side), metric_descriptors[metric->id].name,
                               i);
        if (metric->is_exact)
            g_string_append_printf(output, "%s\n", format_integer(metric->exact_value).text);
        else
            g_string_append_printf(output, value == floor(value) ? "%.0f\n" : "%.6g\n", value);
    }
}

/*
 * Appends to `output` a row with `key_cells` and the `value` of the field `name`, unless `value` is
 * 0. Returns the number of rows written.
 */
static size_t write_case_result_field_row(GString *output, const char *key_cells, const char *name,
                                          size_t value)
{
    if (!value)
        return 0;
    g_string_append_printf(output, "%s%s,%s,0,%zu\n", key_cells, source_names[SAMPLE_SOURCE_MODEL],
                           name, value);
    return 1;
}

size_t measurements_write(const struct run *run, GString *output)
{
    size_t row_count = 0;
    append_csv_header(output, column_names);
    for (size_t i = 0; i < run->results->len; i++) {
        const struct case_result *result = run->results->pdata[i];
        g_autoptr(GString) key_cells = format_key_cells(&result->key);
        const char *prefix = key_cells->str;
        for (size_t j = 0; j < result->metrics->len; j++) {
            const struct metric_samples *metric =
                &g_array_index(result->metrics, struct metric_samples, j);
            write_metric_rows(output, prefix, metric);
            row_count += metric->samples->len;
        }
        row_count +=
            write_case_result_field_row(output, prefix, ROW_HAS_SAME_CODE, result->has_same_code);
        row_count +=
            write_case_result_field_row(output, prefix, ROW_MAY_BE_SLOWER, result->may_be_slower);
        row_count += write_case_result_field_row(output, prefix, ROW_BASE_MATCHES_PROFILE,
                                                 result->base_matches_profile);
        row_count += write_case_result_field_row(output, prefix, ROW_ACCEPTED_SLOWDOWN_COUNT,
                                                 result->accepted_slowdown_count);
    }
    return row_count;
}

struct measurements_reader {
    struct run *run;
    struct case_key key; /* The key of the previous row, which the next row usually repeats. */
    size_t row_count;
};

/* Parses the key cells of `row` into `key`, which holds the previous row's key on entry. */
static bool parse_key_cells(const struct csv_row *row, struct case_key *key, GError **error)
{
    key->subject = intern_csv_cell(row->cells[COLUMN_SUBJECT], key->subject);
    key->layout = intern_csv_cell(row->cells[COLUMN_LAYOUT], key->layout);
    key->resize_method = intern_csv_cell(row->cells[COLUMN_RESIZE_METHOD], key->resize_method);
    key->allocator = intern_csv_cell(row->cells[COLUMN_ALLOCATOR], key->allocator);
    key->workload = intern_csv_cell(row->cells[COLUMN_WORKLOAD], key->workload);
    if (!*key->subject || !*key->workload || !*row->cells[COLUMN_METRIC])
        return FAIL(error, EXIT_USAGE, "the subject, workload or metric is missing");

    key->n = NO_SIZE;
    if (*row->cells[COLUMN_N] && !csv_parse_size_cell(row, column_names, COLUMN_N, &key->n, error))
        return false;
    return csv_parse_size_cell(row, column_names, COLUMN_ELEM_SIZE, &key->elem_size, error);
}

/*
 * Parses COLUMN_VALUE of `row` into `value`, and also into `exact_value` if `is_integer` is true.
 */
static bool parse_value_cell(const struct csv_row *row, bool is_integer, double *value,
                             u128 *exact_value, GError **error)
{
    const char *cell = row->cells[COLUMN_VALUE];
    const char *parse_error = is_integer ? parse_u128(cell, exact_value)
                                         : parse_double(cell, row->separator == ';', value);
    if (is_integer)
        *value = (double)*exact_value;
    return csv_check_cell_parse_error(column_names[COLUMN_VALUE], cell, parse_error, error);
}

/* Sets the field of `result` that the ROW_ constant `name` denotes. Ignores any other `name`. */
static void set_case_result_field_by_name(struct case_result *result, const char *name,
                                          bool is_nonzero, u128 exact_value)
{
    if (g_str_equal(name, ROW_HAS_SAME_CODE))
        result->has_same_code = is_nonzero;
    else if (g_str_equal(name, ROW_MAY_BE_SLOWER))
        result->may_be_slower = is_nonzero;
    else if (g_str_equal(name, ROW_BASE_MATCHES_PROFILE))
        result->base_matches_profile = is_nonzero;
    else if (g_str_equal(name, ROW_ACCEPTED_SLOWDOWN_COUNT))
        result->accepted_slowdown_count = (size_t)exact_value;
}

static bool read_measurement_row(void *user_data, struct csv_row *row, GError **error)
{
    struct measurements_reader *reader = user_data;
    if (!parse_key_cells(row, &reader->key, error))
        return false;
    const int source = name_require_index("source", row->cells[COLUMN_SOURCE], source_names, error);
    struct sample sample;
    if (source < 0 || !csv_parse_size_cell(row, column_names, COLUMN_SAMPLE, &sample.index, error))
        return false;

    const char *name = row->cells[COLUMN_METRIC];
    const enum side side = g_str_has_prefix(name, METRIC_BASE_PREFIX) ? SIDE_BASE : SIDE_HEAD;
    const struct metric_descriptor *descriptor =
        metric_find_descriptor(name + strlen(get_side_prefix(side)));
    const bool is_integer = descriptor
                                ? descriptor->unit == UNIT_COUNT || descriptor->unit == UNIT_BYTES
                                : source == SAMPLE_SOURCE_MODEL;
    u128 exact_value = 0;
    if (!parse_value_cell(row, is_integer, &sample.value, &exact_value, error))
        return false;

    reader->row_count++;
    struct case_result *result = run_ensure_result(reader->run, &reader->key);
    if (!descriptor) {
        set_case_result_field_by_name(result, name, sample.value != 0, exact_value);
        return true;
    }
    struct metric_samples *metric =
        case_result_ensure_metric(result, side, descriptor->id, (enum sample_source)source);
    metric->is_exact = metric_is_counter(descriptor);
    metric->exact_value = exact_value;
    g_array_append_val(metric->samples, sample);
    return true;
}

static int compare_sample_indices(const void *a, const void *b)
{
    const struct sample *first = a, *second = b;
    return (first->index > second->index) - (first->index < second->index);
}

/*
 * Sorts the samples of each metric of `result` by `index`. Fails if a metric has a duplicate index.
 */
static bool sort_samples_by_index(struct case_result *result, const char *file_name, GError **error)
{
    for (size_t i = 0; i < result->metrics->len; i++) {
        const struct metric_samples *metric =
            &g_array_index(result->metrics, struct metric_samples, i);
        g_array_sort(metric->samples, compare_sample_indices);
        for (size_t j = 1; j < metric->samples->len; j++) {
            const size_t index = g_array_index(metric->samples, struct sample, j).index;
            if (index != g_array_index(metric->samples, struct sample, j - 1).index)
                continue;
            g_autofree char *case_name = case_key_format(&result->key);
            return FAIL(error, EXIT_USAGE, "%s: sample %zu of %s%s occurs twice for %s", file_name,
                        index, get_side_prefix(metric->side), metric_descriptors[metric->id].name,
                        case_name);
        }
    }
    return true;
}

bool measurements_read(struct input *input, struct run *run, size_t *row_count, GError **error)
{
    static const struct csv_format format = {.columns = column_names,
                                             .required_column_count = COLUMN_COUNT,
                                             .handle_row = read_measurement_row};
    struct measurements_reader reader = {.run = run};
    bool ok = csv_read_rows(input, &format, &reader, error);
    for (size_t i = 0; ok && i < run->results->len; i++)
        ok = sort_samples_by_index(run->results->pdata[i], input->name, error);
    run_sort_results(run);
    *row_count = reader.row_count;
    return ok;
}
