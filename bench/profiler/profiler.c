#include "profiler/profiler.h"

#include "profiler/analyze/analyze.h"
#include "profiler/launch.h"
#include "profiler/preflight.h"
#include "util/intern.h"

#include <sys/statvfs.h>
#include <sys/wait.h>

/*
 * Returns whether `signal_number` terminated the command. If growbench received that signal, also
 * accepts the exit status 128 + `signal_number`, with which a shell reports it.
 */
static bool is_terminated_by_signal(const struct command_result *result, int signal_number)
{
    if (WIFSIGNALED(result->wait_status))
        return WTERMSIG(result->wait_status) == signal_number;
    return WEXITSTATUS(result->wait_status) == 128 + signal_number &&
           sigismember(&result->received_signals, signal_number);
}

/*
 * Returns the signal that terminated the command if it is SIGTERM, SIGINT or SIGHUP. Otherwise
 * returns 0.
 */
static int get_stop_signal(const struct command_result *result)
{
    static const int stop_signals[] = {SIGTERM, SIGINT, SIGHUP};
    for (size_t i = 0; i < G_N_ELEMENTS(stop_signals); i++) {
        if (is_terminated_by_signal(result, stop_signals[i]))
            return stop_signals[i];
    }
    return 0;
}

/* Returns the interned `failure` of a profile for `wait_status`: "" if the command succeeded. */
static const char *format_command_failure(int wait_status)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    if (WIFSIGNALED(wait_status))
        g_string_printf(text, "was ended by signal %d (%s)", WTERMSIG(wait_status),
                        g_strsignal(WTERMSIG(wait_status)));
    else if (WEXITSTATUS(wait_status))
        g_string_printf(text, "exited with status %d", WEXITSTATUS(wait_status));
    return intern_string(text->str);
}

/*
 * Returns a profile with the totals of `header` and `result`, and with no warnings or call sites.
 */
static struct profile create_profile(const char *program, const struct log_header *header,
                                     const struct command_result *result)
{
    const double profiler_bytes =
        (double)header->profiler_bytes + (double)(header->node_count * sizeof(struct log_node));
    const double max_rss_bytes = 1024 * (double)result->usage.ru_maxrss;
    const int stop_signal = get_stop_signal(result);
    g_autofree char *program_name = g_filename_display_basename(program);
    return (struct profile){.program_name = intern_string(program_name),
                            .failure =
                                stop_signal ? "" : format_command_failure(result->wait_status),
                            .cpu_ms = result->cpu_ms,
                            .peak_rss_bytes = round_to_json_integer(max_rss_bytes - profiler_bytes),
                            .peak_heap_bytes = header->peak_heap_bytes,
                            .process_count = header->process_count,
                            .warnings = g_ptr_array_new_with_free_func(g_free),
                            .has_shift_data = true,
                            .has_shift_loop_data = result->has_sampled_loops,
                            .stop_signal = stop_signal};
}

/* Returns false if a trace of `trace_bytes` would leave no space for meta.json and the reports. */
static bool has_disk_space_for_trace(const struct staging *staging, size_t trace_bytes)
{
    constexpr size_t RESERVED_BYTES = 256 << 10;
    constexpr size_t RESERVED_BYTES_PER_SITE = 4 << 10;
    struct statvfs file_system;
    if (statvfs(staging->temporary_directory, &file_system) != 0 || !file_system.f_blocks)
        return true;
    return file_system.f_bavail * file_system.f_frsize >=
           trace_bytes + RESERVED_BYTES + RESERVED_BYTES_PER_SITE * staging->names->len;
}

/* A store_trace_func. `user_data` is a struct staging, or NULL to store nothing. */
static bool stage_trace(const char *name, GString *contents, void *user_data)
{
    struct staging *staging = user_data;
    if (!staging || !has_disk_space_for_trace(staging, contents->len))
        return false;
    g_autofree char *marker = staging_format_marker(name);
    g_string_prepend(contents, marker);
    g_string_prepend(contents, "# ");
    return staging_add_file(staging, name, contents, nullptr);
}

/*
 * Returns whether any call site of `profile` has line tables or at least MIN_RESIZE_COUNT resizes.
 * This excludes the arrays of shells and launchers, which have no debug information, and those of
 * Python's start-up.
 */
static bool has_application_call_site(const struct profile *profile)
{
    constexpr uint64_t MIN_RESIZE_COUNT = 100;
    for (size_t i = 0; i < profile->call_sites->len; i++) {
        const struct call_site *site = &g_array_index(profile->call_sites, struct call_site, i);
        const struct call_site_source *source = &site->source;
        const bool is_python_internal =
            *source->location && source->location == source->library_location;
        if (!is_python_internal &&
            (!*site->file_without_lines || site->reallocs >= MIN_RESIZE_COUNT))
            return true;
    }
    return false;
}

bool profiler_run_command(char **command, bool has_native_frames_only, const char *output_directory,
                          struct profile *profile, struct profiling_result *result, GError **error)
{
    struct command_result command_result;
    g_autoptr(ProfileLog) profile_log =
        launch_profiled_command(command, has_native_frames_only, &command_result, error);
    g_autoptr(GArray) shift_loops = command_result.shift_loops;
    if (!profile_log)
        return false;
    *profile = create_profile(command[0], &profile_log->header, &command_result);
    const bool is_any_program_unprofiled =
        preflight_add_warnings(profile, profile_log, &command_result);
    const bool has_sigint = sigismember(&command_result.received_signals, SIGINT);
    if (!profile->process_count) {
        if (has_sigint)
            return FAIL(error, EXIT_INTERRUPTED, "interrupted; %s is unchanged", output_directory);
        const char *reason = profile->warnings->len
                                 ? profile->warnings->pdata[0]
                                 : "the command terminated while it loaded the profiler";
        return FAIL(error, EXIT_UNMEASURED, "nothing was recorded: %s", reason);
    }

    *result = (struct profiling_result){.status = PROFILING_OK,
                                        .staging = staging_open(output_directory, nullptr)};
    analyze_profile_log(profile_log, shift_loops, profile, stage_trace, result->staging);

    const bool is_empty = !has_application_call_site(profile);
    const bool has_failed = command_result.wait_status != 0;
    /*
     * An unprofiled child program is a failure only if the profile fails has_application_call_site.
     */
    if (is_any_program_unprofiled && is_empty)
        profile->has_unprofiled_program = true;
    if (has_sigint && (has_failed || is_empty))
        result->status = PROFILING_INTERRUPTED;
    else if (is_empty && (has_failed || profile->has_unprofiled_program))
        result->status = PROFILING_INCOMPLETE;
    return true;
}
