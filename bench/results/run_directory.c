#include "results/run_directory.h"

#include "results/case_status_json.h"
#include "results/growth_steps.h"
#include "results/json_text.h"
#include "results/measurements.h"
#include "results/metadata_json.h"
#include "results/migration.h"
#include "results/profile_json.h"

static GString *serialize_json(const json_t *object)
{
    g_autofree char *escaped = format_json(object, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
    return g_string_append_c(g_string_new(escaped), '\n');
}

bool run_directory_write(const struct run *run, struct staging *staging, GError **error)
{
    g_autoptr(GString) measurements = g_string_new(nullptr);
    g_autoptr(GString) growth_steps = g_string_new(nullptr);
    const size_t measurement_row_count = measurements_write(run, measurements);
    growth_steps_write(run, growth_steps);

    json_auto_t *object =
        json_pack("{si ss}", "format", RUN_FORMAT_VERSION, "generator", "growbench");
    metadata_write_json(&run->metadata, object);
    if (run_is_profile(run))
        profile_write_json(&run->profile, object);
    json_object_set_new(object, "measurement_rows",
                        json_integer((json_int_t)measurement_row_count));
    json_object_set_new(object, "ladder_rows", json_integer(run->growth_steps->len));
    case_statuses_write_json(run, object);
    g_autoptr(GString) json = serialize_json(object);

    return staging_add_file(staging, "meta.json", json, error) &&
           staging_add_file(staging, "measurements.csv", measurements, error) &&
           staging_add_file(staging, "ladders.csv", growth_steps, error);
}

/*
 * Returns a new reference to the contents of meta.json in `directory`, if this build can read the
 * file's format.
 */
static json_t *load_metadata_json(const char *directory, GError **error)
{
    g_autofree char *path = g_build_filename(directory, "meta.json", nullptr);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return FAIL_NULL(
            error, EXIT_USAGE,
            "%s is not a run directory: it has no meta.json; create one with growbench run",
            directory);
    g_autofree char *text = nullptr;
    gsize length;
    g_autoptr(GError) read_error = nullptr;
    if (!g_file_get_contents(path, &text, &length, &read_error))
        return FAIL_NULL(error, EXIT_USAGE, "%s", read_error->message);
    json_error_t parse_error;
    json_auto_t *object = json_loadb(text, length, 0, &parse_error);
    if (!object)
        return FAIL_NULL(error, EXIT_USAGE, "%s:%d: the file is damaged: %s", path,
                         parse_error.line, parse_error.text);

    const json_int_t version = json_integer_value(json_object_get(object, "format"));
    if (version < 1)
        return FAIL_NULL(error, EXIT_USAGE, "%s is damaged: it has no \"format\" number", path);
    if (version > RUN_FORMAT_VERSION)
        return FAIL_NULL(
            error, EXIT_USAGE,
            "%s has format %lld, which is newer than this growbench's %d; upgrade growbench",
            directory, version, RUN_FORMAT_VERSION);
    return json_incref(object);
}

typedef bool csv_file_reader(struct input *input, struct run *run, size_t *row_count,
                             GError **error);

/*
 * Reads the file `name` in `directory` into `run` with `read_rows`. Fails if the file has fewer
 * rows than `object` states under `row_count_key`.
 */
static bool read_csv_file(struct run *run, const char *directory, const char *name,
                          csv_file_reader *read_rows, const json_t *object,
                          const char *row_count_key, GError **error)
{
    g_autofree char *path = g_build_filename(directory, name, nullptr);
    g_autoptr(Input) input = input_open(path, error);
    size_t row_count;
    if (!input || !read_rows(input, run, &row_count, error))
        return false;

    const json_int_t expected_count = json_integer_value(json_object_get(object, row_count_key));
    if ((json_int_t)row_count < expected_count)
        return FAIL(error, EXIT_USAGE,
                    "%s is damaged: it has %zu of the %lld rows that were written; restore it, or "
                    "if you removed rows on purpose, lower \"%s\" in meta.json",
                    input->name, row_count, expected_count, row_count_key);
    return true;
}

struct run *run_directory_read(const char *directory, GError **error)
{
    json_auto_t *object = load_metadata_json(directory, error);
    if (!object)
        return nullptr;
    migrate_metadata_json(object);

    g_autoptr(Run) run = run_new();
    metadata_read_json(&run->metadata, object);
    if (!read_csv_file(run, directory, "measurements.csv", measurements_read, object,
                       "measurement_rows", error))
        return nullptr;
    if (!read_csv_file(run, directory, "ladders.csv", growth_steps_read, object, "ladder_rows",
                       error))
        return nullptr;
    if (!case_statuses_read_json(run, object))
        return FAIL_NULL(error, EXIT_USAGE,
                         "%s/meta.json is damaged: cannot read its skipped and failed cases",
                         directory);
    if (run_is_profile(run) && !profile_read_json(&run->profile, object))
        return FAIL_NULL(error, EXIT_USAGE,
                         "%s/meta.json is damaged: cannot read its program and sites", directory);
    run_sort_results(run);
    return g_steal_pointer(&run);
}
