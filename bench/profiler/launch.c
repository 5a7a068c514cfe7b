#include "profiler/launch.h"

#include "profiler/overhead.h"
#include "profiler/preload_config.h"
#include "profiler/supervision.h"
#include "util/clock.h"
#include "util/memory_file.h"
#include "util/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns the contents of the file at `path` as a new string, or NULL if it cannot be read. */
static char *read_kernel_file(const char *path)
{
    char *contents = nullptr;
    g_file_get_contents(path, &contents, nullptr, nullptr);
    return contents;
}

/*
 * Returns the huge page size in bytes if the transparent huge page mode is "always". Otherwise
 * returns getpagesize().
 */
static size_t read_page_fault_bytes(void)
{
    g_autofree char *mode = read_kernel_file("/sys/kernel/mm/transparent_hugepage/enabled");
    if (!mode || !strstr(mode, "[always]"))
        return (size_t)getpagesize();
    g_autofree char *size = read_kernel_file("/sys/kernel/mm/transparent_hugepage/hpage_pmd_size");
    return size ? g_ascii_strtoull(size, nullptr, 10) : (size_t)getpagesize();
}

static bool has_vdso_clock(void)
{
    static const char *const vdso_clocks[] = {"tsc", "kvm-clock", "hyperv_clocksource_tsc_page",
                                              "arch_sys_counter", nullptr};
    g_autofree char *name =
        read_kernel_file("/sys/devices/system/clocksource/clocksource0/current_clocksource");
    return name && g_strv_contains(vdso_clocks, g_strchomp(name));
}

static uint32_t read_seccomp_filter_count(void)
{
    g_autofree char *status = read_kernel_file("/proc/self/status");
    const char *line = status ? strstr(status, SECCOMP_FILTER_COUNT_KEY) : nullptr;
    return line ? (uint32_t)strtoul(line + strlen(SECCOMP_FILTER_COUNT_KEY), nullptr, 10) : 0;
}

/*
 * Returns whether mincore succeeds. Calls it in a child process, because a seccomp filter may kill
 * the caller. mincore is the only system call of the profiler that sandboxes such as systemd deny.
 */
static bool is_mincore_allowed(void)
{
    (void)signal(SIGCHLD, SIG_DFL);
    const pid_t child_pid = fork();
    if (child_pid == 0) {
        prctl(PR_SET_DUMPABLE, 0);
        _exit(mincore(nullptr, 0, &(unsigned char){}) != 0);
    }
    int status;
    return child_pid > 0 && waitpid(child_pid, &status, 0) == child_pid && status == 0;
}

/*
 * Returns the initial preload config for `shm_id`. It describes the seccomp filters of the
 * growbench process, which the command inherits.
 */
static struct preload_config create_preload_config(int shm_id)
{
    const uint32_t filter_count = read_seccomp_filter_count();
    const bool is_mincore_denied = filter_count && !is_mincore_allowed();
    return (struct preload_config){.shm_id = (uint32_t)shm_id,
                                   .started_file_index = LOG_COMMAND_FILE_INDEX,
                                   .filter_count = filter_count,
                                   .denied_syscalls = is_mincore_denied ? SYSCALL_BIT(mincore) : 0};
}

/*
 * Stores `program` at LOG_COMMAND_FILE_INDEX in `log->files`, with an `unacknowledged_start_count`
 * of 1.
 */
static void add_command_to_file_table(struct log *log, const char *program)
{
    g_autofree char *path = g_find_program_in_path(program);
    struct log_file *file = &log->files[LOG_COMMAND_FILE_INDEX];
    *file = (struct log_file){.flags = FILE_HAS_PATH | FILE_WAS_STARTED,
                              .unacknowledged_start_count = 1};
    g_strlcpy(file->path, path ? path : program, sizeof file->path);
    log->header.file_count = 1;
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur < LOG_MIN_ADDRESS_SPACE_BYTES)
        file->flags |= FILE_LACKS_ADDRESS_SPACE;
}

/*
 * Returns a new, attached log and sets `shm_id`, or returns NULL and sets `error`. System V shared
 * memory needs no file or descriptor, so it is unaffected if a program limits or closes those.
 */
static struct log *create_log(int *shm_id, GError **error)
{
    *shm_id = shmget(IPC_PRIVATE, LOG_BYTES, IPC_CREAT | SHM_NORESERVE | 0600);
    struct log *log = *shm_id < 0 ? MAP_FAILED : shmat(*shm_id, nullptr, 0);
    const int error_number = errno;
    if (*shm_id >= 0)
        shmctl(*shm_id, IPC_RMID, nullptr); /* The segment is destroyed at the last detach. */
    if (log == MAP_FAILED)
        return FAIL_NULL(error, EXIT_UNMEASURED,
                         "cannot allocate shared memory for the profiler's log: %s",
                         g_strerror(error_number));
    log->header = (struct log_header){.magic = LOG_MAGIC,
                                      .fault_bytes = (uint32_t)read_page_fault_bytes(),
                                      .node_count = 1,
                                      .has_vdso_clock = has_vdso_clock()};
    return log;
}

/*
 * Returns a new copy of the environment that preloads the profiler and has a preload config for
 * `shm_id`. Returns NULL and sets `error` if the profiler library cannot be opened.
 */
static char **create_environment(int shm_id, GError **error)
{
    g_autofree char *directory = get_workers_directory();
    g_autofree char *path = g_build_filename(directory, "growbench-record.so", nullptr);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return FAIL_NULL(error, EXIT_UNMEASURED, "cannot open the profiler library %s: %s", path,
                         g_strerror(errno));
    /* LD_PRELOAD cannot escape these characters, so such a path is replaced by the path of `fd`. */
    g_autofree char *library = strpbrk(path, " :$") ? memory_file_get_path(fd) : g_strdup(path);
    const char *old_preload = g_getenv("LD_PRELOAD");
    g_autofree char *preload = g_strjoin(":", library, old_preload, nullptr);
    char config[PRELOAD_CONFIG_VALUE_BYTES];
    preload_config_format(create_preload_config(shm_id), config);
    char **environment = g_environ_setenv(g_get_environ(), "LD_PRELOAD", preload, true);
    return g_environ_setenv(environment, PRELOAD_CONFIG_VARIABLE, config, true);
}

static double convert_timeval_to_ms(struct timeval time)
{
    return (double)time.tv_sec * 1e3 + (double)time.tv_usec / 1e3;
}

/* Runs `command` to completion, and fills in `result` except for its `running_process_count`. */
static bool execute_command(char **command, char **environment, struct log *log,
                            struct command_result *result, GError **error)
{
    add_command_to_file_table(log, command[0]);
    pid_t pid = 0;
    const int start_error = supervision_start_command(command, environment, &pid);
    if (start_error)
        return FAIL(error, EXIT_UNMEASURED, "cannot start %s: %s", command[0],
                    g_strerror(start_error));
    struct loop_sampler *loop_sampler = loop_sampler_new(pid);
    struct overhead_sampler *sampler = overhead_start_sampler(log);
    const int wait_error = supervision_wait_for_command(pid, loop_sampler, &result->wait_status,
                                                        &result->usage, &result->received_signals);
    const double tracing_ms = loop_sampler_get_overhead_ms(loop_sampler);
    result->has_sampled_loops = loop_sampler_finish(loop_sampler, result->shift_loops);
    if (wait_error) {
        overhead_stop_sampler(sampler, 0);
        return FAIL(error, EXIT_UNMEASURED, "cannot wait for %s: %s", command[0],
                    g_strerror(wait_error));
    }
    const double cpu_ms = convert_timeval_to_ms(result->usage.ru_utime) +
                          convert_timeval_to_ms(result->usage.ru_stime);
    result->cpu_ms = cpu_ms - overhead_stop_sampler(sampler, cpu_ms);
    result->cpu_ms -= MIN(tracing_ms, result->cpu_ms / 2);
    return true;
}

/* Returns the number of processes other than growbench that have the log `shm_id` attached. */
static size_t count_attached_processes(int shm_id)
{
    struct shmid_ds segment;
    return shmctl(shm_id, IPC_STAT, &segment) == 0 ? segment.shm_nattch - 1 : 0;
}

/*
 * Returns how long to wait for the profiled processes that outlive the command. A signal to the
 * process group can terminate a shell while its children are still writing their live arrays to the
 * log. The helper processes of Python's multiprocessing exit only after their parent has.
 */
static double choose_detach_timeout_seconds(const struct log *log, const sigset_t *received_signals)
{
    if (sigismember(received_signals, SIGTERM) || sigismember(received_signals, SIGINT) ||
        sigismember(received_signals, SIGHUP))
        return 2;
    return log->header.python_minor_version ? 1 : 0;
}

/* Waits up to `timeout_seconds` for all profiled processes to detach `shm_id`. */
static void wait_for_processes_to_detach(int shm_id, double timeout_seconds)
{
    constexpr int POLL_INTERVAL_US = 2000;
    const double deadline_seconds = get_monotonic_seconds() + timeout_seconds;
    while (count_attached_processes(shm_id) && get_monotonic_seconds() < deadline_seconds)
        g_usleep(POLL_INTERVAL_US);
}

/* Adds to `result` the usage of the processes in `header` that the command did not wait for. */
static void add_orphan_usage(struct command_result *result, const struct log_header *header)
{
    result->cpu_ms += MAX(0, header->cpu_ms - convert_timeval_to_ms(result->usage.ru_utime) -
                                 convert_timeval_to_ms(result->usage.ru_stime));
    result->usage.ru_maxrss = MAX(result->usage.ru_maxrss, header->max_rss_kib);
}

struct profile_log *launch_profiled_command(char **command, bool has_native_frames_only,
                                            struct command_result *result, GError **error)
{
    *result = (struct command_result){.shift_loops =
                                          g_array_new(false, false, sizeof(struct shift_loop))};
    int shm_id;
    struct log *log = create_log(&shm_id, error);
    if (!log)
        return nullptr;
    log->header.has_native_frames_only = has_native_frames_only;
    g_auto(GStrv) environment = create_environment(shm_id, error);
    struct profile_log *profile_log = nullptr;
    if (environment && execute_command(command, environment, log, result, error)) {
        wait_for_processes_to_detach(shm_id,
                                     choose_detach_timeout_seconds(log, &result->received_signals));
        add_orphan_usage(result, &log->header);
        result->running_process_count = count_attached_processes(shm_id);
        profile_log = profile_log_read(log, LOG_MAX_NODES, error);
    }
    shmdt(log);
    return profile_log;
}
