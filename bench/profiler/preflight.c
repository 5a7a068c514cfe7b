#include "profiler/preflight.h"

#include "profiler/binary.h"
#include "profiler/preload_config.h"
#include "util/number.h"

/* Each reason in this file is the rest of a sentence that starts with the program's name. */
#define FOREIGN_ABI_REASON "is built for a different word size or C library than the profiler."
#define SANITIZER_REASON_FORMAT \
    "is built with %s, which replaces the allocator. Rebuild it without the sanitizer."

struct file_flag_reason {
    uint32_t flag; /* An enum log_file_flag. */
    const char *reason;
};

/*
 * The messages for the file flags which indicate that a launcher isolated an otherwise supported
 * program from the profiler.
 */
static const struct file_flag_reason isolation_reasons[] = {
    {FILE_UNDER_SECCOMP, "was started under a seccomp filter that denies shmat, so it could not "
                         "attach the profiler's shared memory. Profile it outside the sandbox."},
    {FILE_IN_OTHER_IPC_NAMESPACE,
     "was started in another IPC namespace, where the profiler's shared memory does not exist. Run "
     "growbench inside the namespace."},
    {FILE_CANNOT_READ_PROFILER,
     "was started as a user, or under a root directory, that cannot read growbench-record.so. "
     "Install growbench where the program can read it."},
    {FILE_HAS_OTHER_USER, "was started as a user that may not attach the profiler's shared memory. "
                          "Run growbench as that user."},
    {FILE_HAS_OTHER_EFFECTIVE_ID,
     "was started with an effective user or group other than the real one, so the dynamic linker "
     "ignored LD_PRELOAD. Change both the real and the effective ID."},
    {FILE_LACKS_ADDRESS_SPACE, "was started under an RLIMIT_AS (ulimit -v) too low for the "
                               "profiler's 180 MiB of address space. Raise the limit."},
};

/*
 * The messages for the file flags which indicate that a program's profile is incomplete or
 * inaccurate.
 */
static const struct file_flag_reason limitation_reasons[] = {
    {FILE_IS_UNSUPPORTED_PYTHON,
     "is not a release of CPython 3.11 to 3.15, so its call sites have native frames instead of "
     "Python lines, and the profile omits its small lists and some of its element shifts."},
    {FILE_DISABLED_CLOCK, "disabled the clock, through seccomp or PR_SET_TSC, so the time of its "
                          "later resizes is unknown."},
    {FILE_FAILED_MLOCKALL, "got ENOMEM from mlockall, where the profiler's 180 MiB of address "
                           "space count towards RLIMIT_MEMLOCK. Raise ulimit -l."},
    {FILE_REACHED_ADDRESS_LIMIT, "failed to allocate under an RLIMIT_AS (ulimit -v), of which the "
                                 "profiler uses 180 MiB or more. Raise the limit."},
};

/* Returns a new sentence that consists of the base name of `path` and `reason`. */
static char *format_program_message(const char *path, const char *reason)
{
    g_autofree char *name = g_filename_display_basename(path);
    return g_strconcat(name, " ", reason, nullptr);
}

char *preflight_check_program(const char *program)
{
    const struct binary_properties binary = binary_inspect_program(program);
    if (binary.needs_libasan) {
        g_autofree char *reason = g_strdup_printf(SANITIZER_REASON_FORMAT, "AddressSanitizer");
        return format_program_message(program, reason);
    }
    if (binary.has_foreign_abi && !binary.is_static)
        return format_program_message(program, FOREIGN_ABI_REASON);
    return nullptr;
}

/* Returns a new string with the reason for FILE_HAS_CUSTOM_MALLOC on `file`. */
static char *format_custom_allocator_reason(const struct profile_log *profile_log,
                                            const struct log_file *file)
{
    const struct log_file *allocator = file->allocator_file_index < profile_log->header.file_count
                                           ? &profile_log->files[file->allocator_file_index]
                                           : file;
    const char *sanitizer = binary_find_sanitizer(allocator->path);
    if (sanitizer)
        return g_strdup_printf(SANITIZER_REASON_FORMAT, sanitizer);
    g_autofree char *name = g_filename_display_basename(allocator->path);
    return g_strdup_printf("has a custom allocator, whose blocks the profiler cannot track: %s "
                           "defines malloc. Run it with the C library's malloc.",
                           name);
}

/*
 * Returns the reason why an execution of `file` was not profiled, or NULL if every execution was
 * profiled. Sets `is_isolated` to true if the reason is one of `isolation_reasons`.
 */
static const char *find_unprofiled_start_reason(const struct log_file *file, bool *is_isolated)
{
    struct binary_properties binary = {};
    if (file->flags & FILE_WAS_STARTED)
        binary = binary_inspect_program(file->path);
    /*
     * Check `is_static` before `unacknowledged_start_count`, because a child of a static program
     * may have decremented that count.
     */
    if (binary.is_static)
        return "is linked statically, so the profiler cannot be loaded into it. Link it "
               "dynamically.";
    if (file->unacknowledged_start_count <= 0)
        return nullptr;
    if (binary.has_foreign_abi)
        return FOREIGN_ABI_REASON;
    if (binary.is_privileged)
        return "is setuid, setgid or has capabilities, so the dynamic linker ignores LD_PRELOAD. "
               "Profile an unprivileged copy.";
    for (size_t i = 0; i < G_N_ELEMENTS(isolation_reasons); i++) {
        if (file->flags & isolation_reasons[i].flag) {
            *is_isolated = true;
            return isolation_reasons[i].reason;
        }
    }
    if (file->flags & FILE_LACKS_ENVIRONMENT)
        return "was started without LD_PRELOAD or " PRELOAD_CONFIG_VARIABLE
               " in its environment. Profile it directly.";
    return "did not load the profiler. It may have a static interpreter, run in a sandbox, or have "
           "terminated before its libraries were loaded.";
}

/* Appends `warning` to `profile`, unless it is a duplicate. Takes ownership of `warning`. */
static void add_unique_profile_warning(struct profile *profile, char *warning)
{
    if (g_ptr_array_find_with_equal_func(profile->warnings, warning, g_str_equal, nullptr))
        g_free(warning);
    else
        g_ptr_array_add(profile->warnings, warning);
}

static void add_unprofiled_program_warnings(struct profile *profile,
                                            const struct profile_log *profile_log)
{
    for (size_t i = 0; i < profile_log->header.file_count; i++) {
        const struct log_file *file = &profile_log->files[i];
        bool is_isolated = false;
        g_autofree char *reason = file->flags & FILE_HAS_CUSTOM_MALLOC
                                      ? format_custom_allocator_reason(profile_log, file)
                                      : g_strdup(find_unprofiled_start_reason(file, &is_isolated));
        if (!reason)
            continue;
        add_unique_profile_warning(profile, format_program_message(file->path, reason));
        if (is_isolated || i == LOG_COMMAND_FILE_INDEX)
            profile->has_unprofiled_program = true;
    }
}

static void add_limitation_warnings(struct profile *profile, const struct profile_log *profile_log)
{
    for (size_t i = 0; i < profile_log->header.file_count; i++) {
        const struct log_file *file = &profile_log->files[i];
        for (size_t j = 0; j < G_N_ELEMENTS(limitation_reasons); j++) {
            if (file->flags & limitation_reasons[j].flag)
                add_unique_profile_warning(
                    profile, format_program_message(file->path, limitation_reasons[j].reason));
        }
    }
}

/*
 * Returns whether `peak_rss_bytes` exceeds MAX_RSS_TO_HEAP_RATIO times `peak_heap_bytes` by more
 * than ALLOWANCE_BYTES.
 */
static bool rss_exceeds_tracked_heap_limit(const struct profile *profile)
{
    constexpr int ALLOWANCE_BYTES = 32 << 20;
    constexpr int MAX_RSS_TO_HEAP_RATIO = 4;
    return profile->peak_rss_bytes >
           ALLOWANCE_BYTES + MAX_RSS_TO_HEAP_RATIO * profile->peak_heap_bytes;
}

bool preflight_add_warnings(struct profile *profile, const struct profile_log *profile_log,
                            const struct command_result *result)
{
    add_unprofiled_program_warnings(profile, profile_log);
    const bool is_any_program_unprofiled = profile->warnings->len > 0;
    add_limitation_warnings(profile, profile_log);
    if (profile->warnings->len == 0 && !profile_log->header.python_minor_version &&
        rss_exceeds_tracked_heap_limit(profile))
        add_unique_profile_warning(
            profile, g_strdup_printf("Only %s of the program's %s came from malloc. The rest is "
                                     "code, mapped files, or a custom allocator, whose arrays the "
                                     "profiler cannot track.",
                                     format_bytes((double)profile->peak_heap_bytes).text,
                                     format_bytes((double)profile->peak_rss_bytes).text));
    if (result->running_process_count)
        add_unique_profile_warning(
            profile, g_strdup_printf("The command left %zu of its processes running. The "
                                     "profile omits their later allocations.",
                                     result->running_process_count));
    if (profile_log->header.dropped_count)
        add_unique_profile_warning(
            profile, g_strdup_printf("The profiler's log was full, so %s allocations were "
                                     "dropped. Profile a shorter run.",
                                     format_count(profile_log->header.dropped_count).text));
    return is_any_program_unprofiled;
}
