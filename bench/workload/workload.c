#include "workload/workload.h"

#include "util/intern.h"
#include "util/names.h"
#include "util/number.h"
#include "util/paths.h"
#include "workload/applications.h"
#include "workload/distributions.h"
#include "workload/every_op.h"
#include "workload/file_metadata.h"
#include "workload/file_workloads.h"
#include "workload/microbenchmarks.h"

#include <string.h>

constexpr size_t DEFAULT_ELEM_SIZE = 8;

const struct workload_kind workload_kinds[] = {
    {"append", nullptr, "n appends", stream_append},
    {"pop-tail", "pops", "n appends, then pop all (or K) from the tail", stream_pop_tail},
    {"pop-head", "pops", "n appends, then pop all (or K) from the head", stream_pop_head},
    {"insert-head", nullptr, "n inserts at index 0", stream_insert_head},
    {"queue", "rounds", "n appends, then n (or K) rounds of append, head pop", stream_queue},
    {"extend", "chunk", "bulk adds of K until there are n", stream_extend},
    {"presize", nullptr, "a new array of n, as Python's [0] * n", stream_presize},
    {"repeat", nullptr, "one item repeated in place, as Python's a *= n", stream_repeat},
    {"thrash", "rounds", "fill to n or more, then n (or K) rounds of append, pop, pop, append",
     stream_thrash, .fills_to_capacity = true},
    {"reserve-loop", nullptr, "n rounds of reserve(size + 1), append", stream_reserve_loop},
    {"read-random", "reads", "n appends, then n (or K) reads at random indexes",
     stream_read_random},
    {"every-op", nullptr, "every op in seeded random orders, at each scale up to n",
     stream_every_op},
    {"tree", nullptr, "fills the nodes of a tree, most with 0 to 4 items; all stay alive",
     stream_tree, .application_default_n = TREE_ELEMENT_COUNT},
    {"scratch", nullptr, "fills and frees two arrays at a time, most of them short", stream_scratch,
     .application_default_n = SCRATCH_ELEMENT_COUNT},
    {"strings", nullptr, "builds many strings, each from a few pieces", stream_strings,
     .application_default_n = STRINGS_ELEMENT_COUNT, .elem_size = 1},
    {"index", nullptr, "sends items to many arrays, a few of which get most", stream_index,
     .application_default_n = INDEX_ELEMENT_COUNT, .elem_size = 4},
    {"columns", nullptr, "grows a dozen long arrays in step, table after table", stream_columns,
     .application_default_n = COLUMNS_ELEMENT_COUNT},
    {"lengths", "FILE", "the arrays of a length,arrays histogram, by interleaved appends",
     stream_histogram},
    {"trace", "FILE", "the rows of a trace", stream_trace},
    {"recorded", "NAME", "a site of a real program: clang, git, jq or python", stream_trace},
    {},
};

/* Opens `file` as the input of `workload`, sets `workload->name`, and reads the preamble. */
static bool open_input_file(struct workload *workload, const char *file, const char *base_directory,
                            GError **error)
{
    const char *kind_name = workload->kind->name;
    if (!file || !*file)
        return FAIL(error, EXIT_USAGE, "workload %s needs a file, as in %s:data.csv", kind_name,
                    kind_name);
    g_autofree char *display_path = abbreviate_home_directory(file);
    g_autofree char *name = g_strconcat(kind_name, ":", display_path, nullptr);
    workload->name = intern_string(name);

    g_autofree char *path =
        base_directory ? g_canonicalize_filename(file, base_directory) : g_strdup(file);
    workload->input = input_open(path, error);
    if (!workload->input)
        return false;
    const bool is_trace = workload->kind->stream_steps == stream_trace;
    return file_metadata_read_preamble(workload, is_trace ? &trace_format : &histogram_format,
                                       error);
}

/* Opens the trace `trace_name` from the data directory as the input of `workload`. */
static bool open_bundled_trace(struct workload *workload, const char *trace_name, GError **error)
{
    g_auto(GStrv) trace_names = list_data_files("recordings", ".csv");
    const int index = name_require_index("recorded workload", trace_name ? trace_name : "",
                                         (const char *const *)trace_names, error);
    if (index < 0)
        return false;
    g_autofree char *directory = get_data_path("recordings");
    g_autofree char *file = g_strconcat(trace_names[index], ".csv", nullptr);
    if (!open_input_file(workload, file, directory, error))
        return false;
    g_autofree char *name = g_strconcat(workload->kind->name, ":", trace_names[index], nullptr);
    workload->name = intern_string(name);
    return true;
}

/*
 * Parses `argument`, which is NULL or key=K, and sets `workload->parameter` and `workload->name`.
 */
static bool parse_integer_parameter(struct workload *workload, const char *argument, GError **error)
{
    const struct workload_kind *kind = workload->kind;
    const bool requires_nonzero_value = kind->stream_steps == stream_extend;
    workload->name = intern_string(kind->name);
    if (!argument && !requires_nonzero_value)
        return true;
    if (!kind->parameter_name)
        return FAIL(error, EXIT_USAGE, "workload %s takes no parameter, but got '%s'", kind->name,
                    argument);

    g_auto(GStrv) parts = g_strsplit(argument ? argument : "", "=", 2);
    if (g_strv_length(parts) != 2 ||
        g_ascii_strcasecmp(g_strstrip(parts[0]), kind->parameter_name) != 0)
        return FAIL(error, EXIT_USAGE, "workload %s takes %s=K, as in %s:%s=64", kind->name,
                    kind->parameter_name, kind->name, kind->parameter_name);
    const char *value = g_strstrip(parts[1]);
    if (!parse_size_option(kind->parameter_name, value, &workload->parameter, error))
        return false;
    if (workload->parameter > PTRDIFF_MAX || (requires_nonzero_value && !workload->parameter))
        return FAIL(error, EXIT_USAGE, "%s=%s is out of range; use 1 to %td", kind->parameter_name,
                    value, PTRDIFF_MAX);

    g_autofree char *name =
        g_strdup_printf("%s:%s=%zu", kind->name, kind->parameter_name, workload->parameter);
    workload->name = intern_string(name);
    workload->has_parameter = true;
    return true;
}

/* Configures `workload` from `argument`: the text after the spec's colon, or NULL. */
static bool apply_spec_argument(struct workload *workload, const char *argument,
                                const char *base_directory, GError **error)
{
    if (g_strcmp0(workload->kind->parameter_name, "FILE") == 0)
        return open_input_file(workload, argument, base_directory, error);
    if (g_strcmp0(workload->kind->parameter_name, "NAME") == 0)
        return open_bundled_trace(workload, argument, error);
    return parse_integer_parameter(workload, argument, error);
}

/* Returns the workload kind called `name`. Returns NULL and sets `error` if there is none. */
static const struct workload_kind *find_workload_kind(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(workload_kinds)];
    for (size_t i = 0; i < G_N_ELEMENTS(workload_kinds); i++)
        names[i] = workload_kinds[i].name;
    const int index = name_require_index("workload", name, names, error);
    return index < 0 ? nullptr : &workload_kinds[index];
}

static struct workload *workload_new(const struct workload_kind *kind)
{
    struct workload *workload = g_new0(struct workload, 1);
    workload->kind = kind;
    workload->elem_size = kind->elem_size ? kind->elem_size : DEFAULT_ELEM_SIZE;
    return workload;
}

struct workload *workload_open(const char *spec, const char *base_directory, GError **error)
{
    g_autofree char *kind_name = g_strndup(spec, strcspn(spec, ":"));
    const struct workload_kind *kind = find_workload_kind(kind_name, error);
    if (!kind)
        return nullptr;

    g_autoptr(Workload) workload = workload_new(kind);
    const char *colon = strchr(spec, ':');
    if (!apply_spec_argument(workload, colon ? colon + 1 : nullptr, base_directory, error))
        return nullptr;
    return g_steal_pointer(&workload);
}

struct workload *workload_open_capacity_trace(const char *path, GError **error)
{
    static const struct workload_kind trace_kind = {
        .name = "trace", .parameter_name = "FILE", .stream_steps = stream_trace};
    g_autoptr(Workload) workload = workload_new(&trace_kind);
    g_autoptr(GError) trace_error = nullptr;
    if (open_input_file(workload, path, nullptr, &trace_error))
        return g_steal_pointer(&workload);

    if (!workload->input || !is_capacity_sequence(workload->input)) {
        const char *hint =
            workload->input ? "\nA capacity sequence is also accepted: one integer per line." : "";
        return FAIL_NULL(error, (int)error_get_exit_status(trace_error), "%s%s",
                         trace_error->message, hint);
    }
    workload->kind = &capacity_sequence_kind;
    if (!file_metadata_read_preamble(workload, &capacity_sequence_format, error))
        return nullptr;
    return g_steal_pointer(&workload);
}

void workload_free(struct workload *workload)
{
    if (workload)
        input_free(workload->input);
    g_free(workload);
}

struct workload workload_copy_with_fixed_parameter(const struct workload *workload, size_t n)
{
    struct workload copy = *workload;
    copy.parameter = workload->has_parameter ? workload->parameter : n;
    copy.has_parameter = true;
    return copy;
}
