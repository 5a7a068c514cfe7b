#include "driver/runner/worker_command.h"

/* The arguments of a worker that select the subject. */
struct subject_arguments {
    bool is_container;
    const char *module;
    const char *layout_module;
    const char *allocator_name;
};

const char *probe_get_subject_module(const struct probe_request *request)
{
    const struct bench_case *bench_case = request->bench_case;
    if (request->side == SIDE_BASE && bench_case->base_module)
        return bench_case->base_module;
    return bench_case->module;
}

static const char *get_layout_module(const struct probe_request *request)
{
    const struct bench_case *bench_case = request->bench_case;
    if (case_is_container(bench_case))
        return "flat";
    /*
     * The workers in `request->worker_directory` can load only the layout modules of their build.
     */
    if (request->worker_directory)
        return layout_get_module_name(&bench_case->layout);
    return bench_case->layout_module;
}

static char **build_argument_vector(const struct bench_case *bench_case, enum probe_kind kind,
                                    const char *step_list_path, struct subject_arguments subject)
{
    static const char *const mode_names[] = {
        [PROBE_COUNTERS] = "counters",
        [PROBE_WARM] = "warm",
        [PROBE_COLD] = "cold",
        [PROBE_PAUSE] = "pause",
        [PROBE_INSTRUCTIONS] = "instructions",
        [PROBE_DIAGNOSIS] = "diagnosis",
        [PROBE_CAPACITY_TRACE] = "survey",
    };
    const struct short_string elem_size = format_integer(bench_case->key.elem_size);
    const char *const argv[] = {
        /* The path is relative, so that argv has the same length for the head and base builds. */
        kind == PROBE_WARM ? "./" TIMED_WORKER : "./" ONCE_WORKER,
        WORKER_PROTOCOL,
        mode_names[kind],
        step_list_path,
        subject.is_container ? "peer" : "policy",
        subject.module,
        subject.layout_module,
        bench_case->uses_default_resize_method ? "own"
                                               : resize_method_names[bench_case->resize_method],
        subject.allocator_name,
        elem_size.text,
        nullptr,
    };
    return g_strdupv((char **)argv);
}

char **build_worker_command(const struct probe_request *request, enum probe_kind kind,
                            const char *step_list_path)
{
    const struct subject_arguments subject = {
        .is_container = case_is_container(request->bench_case),
        .module = probe_get_subject_module(request),
        .layout_module = get_layout_module(request),
        .allocator_name = request->bench_case->allocator->name,
    };
    return build_argument_vector(request->bench_case, kind, step_list_path, subject);
}

char **build_reference_command(const struct bench_case *bench_case, const char *step_list_path)
{
    const struct subject_arguments subject = {
        .is_container = true,
        .module = "reference",
        .layout_module = get_layout_module(&(struct probe_request){.bench_case = bench_case}),
        .allocator_name = allocators[0].name,
    };
    return build_argument_vector(bench_case, PROBE_COLD, step_list_path, subject);
}

char **build_hyperfine_command(char **command, size_t run_count)
{
    g_autoptr(GString) command_line = g_string_new(nullptr);
    for (char **argument = command; *argument; argument++) {
        g_autofree char *quoted_argument = g_shell_quote(*argument);
        g_string_append_printf(command_line, "%s ", quoted_argument);
    }
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "hyperfine", "--shell=none", "--style=none",
                            "--output=inherit", "--export-json=/dev/stdout", "--runs",
                            format_integer(run_count).text, command_line->str, nullptr);
    return g_strv_builder_end(builder);
}

static char **build_callgrind_command(char **command)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "valgrind", "--tool=callgrind", "--collect-atstart=no",
                            "--callgrind-out-file=/dev/null", "--vgdb=no", nullptr);
    g_strv_builder_addv(builder, (const char **)command);
    return g_strv_builder_end(builder);
}

char **build_probe_command(const struct probe_request *request, const char *step_list_path)
{
    g_auto(GStrv) command = build_worker_command(request, request->kind, step_list_path);
    if (request->hyperfine_run_count)
        return build_hyperfine_command(command, request->hyperfine_run_count);
    if (request->kind == PROBE_INSTRUCTIONS)
        return build_callgrind_command(command);
    return g_steal_pointer(&command);
}
