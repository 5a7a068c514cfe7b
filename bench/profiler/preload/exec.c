/*
 * Interposes the exec and spawn functions. Each call increments the file's
 * `unacknowledged_start_count`, and the new program decrements it when it attaches the log, so that
 * growbench can report every program that was not profiled.
 */
#include "profiler/preload/environment.h"
#include "profiler/preload/file_table.h"
#include "profiler/preload/process.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <paths.h>
#include <stdarg.h>
#include <stddef.h>
#include <sys/resource.h>
#include <sys/shm.h>

/*
 * Returns the enum log_file_flag for the condition that would prevent profiling a program that is
 * started now with `environment`, or 0 if none is found.
 */
static uint32_t diagnose_program_start(char *const *environment)
{
    const char *profiler_path = process_find_loaded_object((void *)diagnose_program_start)->l_name;
    const char *preload = environment_find_variable(environment, "LD_PRELOAD=");
    if (!preload || !strstr(preload, profiler_path) ||
        !environment_find_preload_config(environment))
        return FILE_LACKS_ENVIRONMENT;
    if (!syscalls_are_allowed(SYSCALL_BIT(shmat)))
        return FILE_UNDER_SECCOMP;
    struct shmid_ds segment = {};
    const long stat_result = TRY_SYSCALL(shmctl, runtime.shm_id, IPC_STAT, (long)&segment);
    const long effective_uid = TRY_SYSCALL(geteuid);
    if (stat_result == -EINVAL || (stat_result == 0 && segment.shm_segsz != LOG_BYTES))
        return FILE_IN_OTHER_IPC_NAMESPACE;
    const long access_result = TRY_SYSCALL(faccessat, AT_FDCWD, (long)profiler_path, R_OK);
    if (access_result == -ENOENT || access_result == -EACCES)
        return FILE_CANNOT_READ_PROFILER;
    /* shmctl may have succeeded through a capability that survived setuid, but that exec drops. */
    const bool is_other_user = stat_result == 0 && effective_uid > 0 &&
                               effective_uid != segment.shm_perm.uid &&
                               effective_uid != segment.shm_perm.cuid;
    if (stat_result == -EACCES || is_other_user)
        return FILE_HAS_OTHER_USER;
    if (syscalls_are_allowed(SYSCALL_BIT(getuid) | SYSCALL_BIT(geteuid) | SYSCALL_BIT(getgid) |
                             SYSCALL_BIT(getegid)) &&
        (TRY_SYSCALL(getuid) != effective_uid || TRY_SYSCALL(getgid) != TRY_SYSCALL(getegid)))
        return FILE_HAS_OTHER_EFFECTIVE_ID;
    struct rlimit limit;
    if (TRY_SYSCALL(prlimit64, 0, RLIMIT_AS, 0, (long)&limit) == 0 &&
        limit.rlim_cur < LOG_MIN_ADDRESS_SPACE_BYTES)
        return FILE_LACKS_ADDRESS_SPACE;
    return 0;
}

/* Returns whether `path` is executable. Also returns true if a seccomp filter denies faccessat. */
static bool is_executable_path(const char *path)
{
    const long result = TRY_SYSCALL(faccessat, AT_FDCWD, (long)path, X_OK);
    return result == 0 || result == -ENOSYS;
}

/* Returns the path that execvp would execute for `name`, or NULL. The result may be `buffer`. */
static const char *find_program_in_path(const char *name, char buffer[static PATH_MAX])
{
    if (strchr(name, '/') || !syscalls_are_allowed(SYSCALL_BIT(faccessat)))
        return name;
    const char *directories = environment_find_variable(environ, "PATH=");
    const char *entry = directories ? directories : "/bin:/usr/bin";
    for (;;) {
        const int entry_length = (int)strcspn(entry, ":");
        const int path_length =
            entry_length ? snprintf(buffer, PATH_MAX, "%.*s/%s", entry_length, entry, name)
                         : snprintf(buffer, PATH_MAX, "./%s", name);
        if (path_length < PATH_MAX && is_executable_path(buffer))
            return buffer;
        if (!entry[entry_length])
            return nullptr;
        entry += entry_length + 1;
    }
}

/* Returns the path that execveat would execute for `fd` and `name`. The result may be `buffer`. */
static const char *resolve_fd_path(int fd, const char *name, char buffer[static PATH_MAX])
{
    if (*name == '/' || fd == AT_FDCWD)
        return name;
    char link_path[32];
    (void)snprintf(link_path, sizeof link_path, "/proc/self/fd/%d", fd);
    long length = TRY_SYSCALL(readlinkat, AT_FDCWD, (long)link_path, (long)buffer, PATH_MAX - 1);
    if (length >= 0)
        buffer[length] = '\0';
    /* The link's target need not be a valid path, as in the case of a memfd. */
    if (length < 0 || (!*name && !is_executable_path(buffer)))
        length = snprintf(buffer, PATH_MAX, "%s", link_path);
    (void)snprintf(buffer + length, (size_t)(PATH_MAX - length), "%s%s", *name ? "/" : "", name);
    return buffer;
}

static size_t count_environment_variables(char *const *environment)
{
    size_t count = 0;
    while (environment && environment[count])
        count++;
    return count;
}

/*
 * Increments the `unacknowledged_start_count` of `path`, and sets `file_flags` on its entry.
 * Returns the file index, or LOG_MAX_FILES if the file table is full.
 */
static uint32_t record_program_start(const char *path, uint32_t file_flags)
{
    const uint32_t file_index = file_table_add_path(path, FILE_WAS_STARTED | file_flags);
    if (file_index < LOG_MAX_FILES)
        ATOMIC_ADD(runtime.log->files[file_index].unacknowledged_start_count, 1);
    return file_index;
}

struct pending_start {
    uint32_t file_index; /* LOG_MAX_FILES if the start is not counted. */
    char config_variable[sizeof PRELOAD_CONFIG_PREFIX + PRELOAD_CONFIG_VALUE_BYTES];
};

/*
 * Calls record_program_start for `path`, unless `path` is NULL or not executable. Returns the
 * environment for the new program: either `environment`, or `environment_copy` filled in with a
 * preload config whose `started_file_index` is `start->file_index`. `environment_copy` must hold
 * `variable_count` + 1 pointers. A vfork child may call this function, so it writes only to the
 * stack and the log.
 */
static char *const *prepare_program_start(struct pending_start *start, const char *path,
                                          bool replaces_process, char *const *environment,
                                          size_t variable_count, char **environment_copy)
{
    start->file_index = LOG_MAX_FILES;
    if (!path || !is_executable_path(path))
        return environment;
    if (replaces_process)
        process_record_live_blocks();
    const char *config = environment_find_preload_config(environment);
    if (!config && environment_find_variable(environment, PRELOAD_CONFIG_PREFIX))
        return environment; /* A nested `growbench record` profiles the new program. */
    start->file_index = record_program_start(path, diagnose_program_start(environment));
    if (!config)
        return environment;
    environment_format_preload_config(start->file_index,
                                      stpcpy(start->config_variable, PRELOAD_CONFIG_PREFIX));
    for (size_t i = 0; i < variable_count; i++) {
        const bool is_config = environment[i] == config - strlen(PRELOAD_CONFIG_PREFIX);
        environment_copy[i] = is_config ? start->config_variable : environment[i];
    }
    environment_copy[variable_count] = nullptr;
    return environment_copy;
}

/*
 * Defines the function `name`, which returns nonzero on failure. `parameters` must include
 * `environment`, and `call_arguments` must pass `new_environment` instead. The expression `path`
 * may use `buffer`.
 */
#define INTERPOSE_EXEC(name, parameters, path, replaces_process, call_arguments)             \
    EXPORTED int name parameters                                                             \
    {                                                                                        \
        struct pending_start start;                                                          \
        [[maybe_unused]] char buffer[PATH_MAX];                                              \
        const size_t variable_count = count_environment_variables(environment);              \
        char *environment_copy[variable_count + 1];                                          \
        char *const *new_environment =                                                       \
            prepare_program_start(&start, runtime.log ? (path) : nullptr, replaces_process,  \
                                  environment, variable_count, environment_copy);            \
        const int status = REAL(name) call_arguments;                                        \
        if (status != 0 && start.file_index < LOG_MAX_FILES)                                 \
            ATOMIC_ADD(runtime.log->files[start.file_index].unacknowledged_start_count, -1); \
        return status;                                                                       \
    }
#define VECTOR_PARAMETERS char *const arguments[], char *const environment[]
#define SPAWN_PARAMETERS                                                             \
    (pid_t * child_pid, const char *path, const posix_spawn_file_actions_t *actions, \
     const posix_spawnattr_t *attributes, VECTOR_PARAMETERS)

INTERPOSE_EXEC(execve, (const char *path, VECTOR_PARAMETERS), path, true,
               (path, arguments, new_environment))
INTERPOSE_EXEC(execvpe, (const char *name, VECTOR_PARAMETERS), find_program_in_path(name, buffer),
               true, (name, arguments, new_environment))
INTERPOSE_EXEC(fexecve, (int fd, VECTOR_PARAMETERS), resolve_fd_path(fd, "", buffer), true,
               (fd, arguments, new_environment))
INTERPOSE_EXEC(execveat, (int fd, const char *name, VECTOR_PARAMETERS, int flags),
               resolve_fd_path(fd, name, buffer), true,
               (fd, name, arguments, new_environment, flags))
INTERPOSE_EXEC(posix_spawn, SPAWN_PARAMETERS, path, false,
               (child_pid, path, actions, attributes, arguments, new_environment))
INTERPOSE_EXEC(posix_spawnp, SPAWN_PARAMETERS, find_program_in_path(path, buffer), false,
               (child_pid, path, actions, attributes, arguments, new_environment))

EXPORTED int execv(const char *path, char *const arguments[])
{
    return execve(path, arguments, environ);
}

EXPORTED int execvp(const char *name, char *const arguments[])
{
    return execvpe(name, arguments, environ);
}

/* Defines the variadic function `name`, which collects its arguments and calls `vector_exec`. */
#define INTERPOSE_VARIADIC_EXEC(name, vector_exec, environment)          \
    EXPORTED int name(const char *path, const char *first_argument, ...) \
    {                                                                    \
        va_list list;                                                    \
        size_t count = 1;                                                \
        va_start(list, first_argument);                                  \
        for (const char *argument = first_argument; argument; count++)   \
            argument = va_arg(list, const char *);                       \
        va_end(list);                                                    \
        char *arguments[count];                                          \
        arguments[0] = (char *)first_argument;                           \
        va_start(list, first_argument);                                  \
        for (size_t i = 1; i < count; i++)                               \
            arguments[i] = va_arg(list, char *);                         \
        const int status = vector_exec(path, arguments, environment);    \
        va_end(list);                                                    \
        return status;                                                   \
    }
INTERPOSE_VARIADIC_EXEC(execl, execve, environ)
INTERPOSE_VARIADIC_EXEC(execlp, execvpe, environ)
INTERPOSE_VARIADIC_EXEC(execle, execve, va_arg(list, char *const *))

/*
 * Calls record_program_start for the shell of `system` or `popen`, but only if
 * diagnose_program_start finds that the shell cannot be profiled. libc starts the shell with
 * `environ`, whose preload config has no `started_file_index`, so a profiled shell could not
 * decrement `unacknowledged_start_count`.
 */
static void record_shell_start(void)
{
    const uint32_t failure_flag = runtime.log ? diagnose_program_start(environ) : 0;
    if (failure_flag)
        record_program_start(_PATH_BSHELL, failure_flag);
}

EXPORTED int system(const char *command)
{
    record_shell_start();
    return REAL(system)(command);
}

EXPORTED FILE *popen(const char *command, const char *mode)
{
    record_shell_start();
    return REAL(popen)(command, mode);
}
