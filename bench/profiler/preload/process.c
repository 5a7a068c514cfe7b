#include "profiler/preload/process.h"

#include "profiler/preload/block_history.h"
#include "profiler/preload/environment.h"
#include "profiler/preload/file_table.h"
#include "profiler/preload/mappings.h"
#include "profiler/preload/python/hooks.h"
#include "profiler/preload/python/interpreter.h"
#include "profiler/preload/rebinding.h"
#include "profiler/preload/stack_trace.h"
#include "profiler/preload/stop_signals.h"

#include <errno.h>
#include <pthread.h>
#include <sys/resource.h>

bool process_is_profiling_active;

/*
 * The ID of the profiled process, for detecting a vfork child. Such a child shares the parent's
 * tables, and must not modify them.
 */
static long profiled_pid;

const struct link_map *process_find_loaded_object(void *address)
{
    struct dl_find_object lookup;
    return _dl_find_object(address, &lookup) == 0 ? lookup.dlfo_link_map : nullptr;
}

/* Returns the object whose malloc the program would call without the profiler. */
static const struct link_map *find_allocator_object(void)
{
    void *global_malloc = dlsym(RTLD_DEFAULT, "malloc");
    if (global_malloc == (void *)malloc)
        return process_find_loaded_object((void *)REAL(malloc));
    Dl_info info;
    const ElfW(Sym) *symbol = nullptr;
    /* In a program that takes the address of malloc, the symbol is a PLT stub, not a definition. */
    const bool is_stub = dladdr1(global_malloc, &info, (void **)&symbol, RTLD_DL_SYMENT) &&
                         symbol && symbol->st_shndx == SHN_UNDEF;
    return process_find_loaded_object(is_stub ? (void *)REAL(malloc) : global_malloc);
}

static void record_custom_allocator(const struct link_map *allocator)
{
    const uint32_t file_index = file_table_add_executable(FILE_HAS_CUSTOM_MALLOC);
    if (file_index == LOG_MAX_FILES)
        return;
    const bool is_library = allocator && *allocator->l_name;
    runtime.log->files[file_index].allocator_file_index =
        is_library ? file_table_add_path(allocator->l_name, 0) : file_index;
}

/* By default, AddressSanitizer aborts if another library is loaded before its runtime. */
EXPORTED const char *get_asan_options(void) __asm__("__asan_default_options");
const char *get_asan_options(void)
{
    return "verify_asan_link_order=0";
}

static void init_forked_child(void)
{
    profiled_pid = TRY_SYSCALL(getpid);
    runtime_reset_after_fork();
    block_table_reset_after_fork();
    ATOMIC_ADD(runtime.log->header.process_count, 1);
}

/* Unlike fork, _Fork runs no pthread_atfork handlers. */
EXPORTED pid_t _Fork(void)
{
    const pid_t child_pid = REAL(_Fork)();
    if (child_pid == 0 && process_is_profiling_active)
        init_forked_child();
    return child_pid;
}

/*
 * Attaches the segment `shm_id` and initializes `runtime`. Returns false if shmat fails or the
 * segment does not start with LOG_MAGIC.
 */
static bool attach_log(uint32_t shm_id)
{
    const long address = TRY_SYSCALL(shmat, shm_id);
    if (address < 0)
        return false;
    struct log *log = (struct log *)address;
    if (log->header.magic != LOG_MAGIC) {
        TRY_SYSCALL(shmdt, address);
        return false;
    }
    runtime = (struct profiler_runtime){
        .log = log, .page_bytes = (size_t)getpagesize(), .shm_id = shm_id};
    mark_profiler_mapping(log, LOG_BYTES);
    return true;
}

/*
 * Decrements the `unacknowledged_start_count` of `file_index`, unless `file_index` is
 * LOG_MAX_FILES. Resets `started_file_index` in `environ`, so that no child repeats the decrement.
 */
static void acknowledge_program_start(uint32_t file_index)
{
    if (file_index < LOG_MAX_FILES)
        ATOMIC_ADD(runtime.log->files[file_index].unacknowledged_start_count, -1);
    environment_update_preload_config();
}

/*
 * Attaches the log and initializes the profiler. Returns whether profiling started. If the program
 * has a custom allocator, returns false but leaves the log attached.
 */
static bool start_profiling(void)
{
    struct preload_config config;
    if (!preload_config_parse(environment_find_variable(environ, PRELOAD_CONFIG_PREFIX), &config))
        return false;
    syscalls_inherit_filters(config);
    if (!attach_log(config.shm_id))
        return false;
    const struct link_map *allocator = find_allocator_object();
    const struct link_map *libc =
        process_find_loaded_object(dlsym(RTLD_NEXT, "gnu_get_libc_version"));
    if (allocator != libc) {
        record_custom_allocator(allocator);
        acknowledge_program_start(config.started_file_index);
        return false;
    }
    if (!block_table_init() || pthread_atfork(nullptr, nullptr, init_forked_child) != 0) {
        TRY_SYSCALL(shmdt, (long)runtime.log);
        runtime.log = nullptr;
        return false;
    }
    acknowledge_program_start(config.started_file_index);
    uint32_t file_flags =
        python_detect_interpreter(python_install_hooks_if_ready) == PYTHON_IS_UNSUPPORTED
            ? FILE_IS_UNSUPPORTED_PYTHON
            : 0;
    if (!syscalls_are_allowed(SYSCALL_BIT(clock_gettime)))
        file_flags |= FILE_DISABLED_CLOCK;
    file_table_add_executable(file_flags);
    profiled_pid = TRY_SYSCALL(getpid);
    ATOMIC_ADD(runtime.log->header.process_count, 1);
    rebind_libc_symbols(libc);
    stop_signals_install_handlers(process_record_termination);
    return true;
}

bool process_try_init_profiler(void)
{
    static bool was_attempted;
    if (was_attempted || !environ)
        return false;
    was_attempted = true;
    const int saved_errno = errno;
    process_is_profiling_active = start_profiling();
    errno = saved_errno;
    return process_is_profiling_active;
}

/* Initializes the profiler in a program that has not allocated before its constructors finish. */
[[gnu::constructor]] static void init_preload_library(void)
{
    (void)REAL(malloc);
    if (process_is_profiled())
        (void)at_quick_exit(process_record_termination);
}

static void record_live_block(struct block_info *block)
{
    static uintptr_t last_mapped_page;
    if (block->call_site_id && block_is_mapped(block, &last_mapped_page))
        history_record_final_usage(block, fill_pattern_measure_usage(block));
}

/*
 * Returns whether the process ID differs from `profiled_pid`. If a seccomp filter denies getpid,
 * returns whether `is_vfork_possible` is true and vfork is allowed.
 */
static bool is_vfork_child(bool is_vfork_possible)
{
    const long pid = TRY_SYSCALL(getpid);
    if (pid > 0)
        return pid != profiled_pid;
    return is_vfork_possible && syscalls_are_allowed(SYSCALL_BIT(vfork));
}

/*
 * Adds the process's resource usage to the log's header, once. wait4 omits the usage of a process
 * that outlives its parent, such as the fork server of Python's multiprocessing and its children.
 */
static void record_resource_usage(void)
{
    static long recorded_pid;
    struct rusage usage;
    if (recorded_pid == profiled_pid || TRY_SYSCALL(getrusage, RUSAGE_SELF, (long)&usage) != 0)
        return;
    recorded_pid = profiled_pid;
    struct log_header *header = &runtime.log->header;
    ATOMIC_ADD(header->cpu_ms,
               (uint32_t)((usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000 +
                          (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1000));
    if (usage.ru_maxrss > ATOMIC_LOAD(header->max_rss_kib))
        ATOMIC_STORE(header->max_rss_kib, (uint32_t)usage.ru_maxrss);
}

/*
 * Records the current `used_bytes` of every live block as its final usage, and updates
 * `profiler_bytes` in the log's header.
 */
static void record_final_state(bool is_vfork_possible, bool is_terminating)
{
    if (!process_is_profiling_active || is_vfork_child(is_vfork_possible))
        return;
    runtime_set_activity(ACTIVITY_PROFILER);
    block_table_remove_live_blocks(record_live_block);
    runtime_set_activity(ACTIVITY_PROGRAM);
    const size_t profiler_bytes = block_table_measure_resident_bytes();
    if (profiler_bytes > ATOMIC_LOAD(runtime.log->header.profiler_bytes))
        ATOMIC_STORE(runtime.log->header.profiler_bytes, profiler_bytes);
    if (is_terminating)
        record_resource_usage();
}

void process_record_live_blocks(void)
{
    record_final_state(true, false);
}

void process_record_termination(void)
{
    record_final_state(true, true);
}

/* A vfork child may not call exit, so it never runs this destructor. */
[[gnu::destructor]] static void finalize_preload_library(void)
{
    record_final_state(false, true);
}

EXPORTED void _exit(int status)
{
    process_record_termination();
    REAL(_exit)(status);
    unreachable();
}

EXPORTED void _Exit(int status)
{
    _exit(status);
}

EXPORTED int dlclose(void *library)
{
    const int status = REAL(dlclose)(library);
    if (process_is_profiling_active)
        stack_evict_unloaded_code();
    return status;
}
