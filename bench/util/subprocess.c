#include "util/subprocess.h"

#include "util/clock.h"
#include "util/interrupt.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr int POLL_INTERVAL_MS = 50;
constexpr int MAX_STDERR_TAIL_BYTES = 600;

enum { STDOUT_PIPE, STDERR_PIPE, PIPE_COUNT };

/* Runs in the child between fork and exec. `user_data` is the subprocess_options. */
static void configure_child_process(void *user_data)
{
    const struct subprocess_options *options = user_data;
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});

    /* The scheduler starts a new process on the least loaded core. */
    const int cpu = options->is_pinned ? sched_getcpu() : -1;
    if (cpu >= 0 && cpu < CPU_SETSIZE) {
        cpu_set_t affinity;
        CPU_ZERO(&affinity);
        CPU_SET((size_t)cpu, &affinity);
        sched_setaffinity(0, sizeof affinity, &affinity);
    }
}

static bool should_stop_waiting(double deadline_seconds)
{
    return !check_not_interrupted(nullptr) || get_monotonic_seconds() > deadline_seconds;
}

/*
 * Reads `pipes` into `outputs` until end of file. Returns false after `deadline_seconds` or on an
 * interrupt.
 */
static bool read_pipes_until_eof(struct pollfd pipes[PIPE_COUNT], GString *outputs[PIPE_COUNT],
                                 double deadline_seconds)
{
    while (pipes[STDOUT_PIPE].fd >= 0 || pipes[STDERR_PIPE].fd >= 0) {
        if (should_stop_waiting(deadline_seconds))
            return false;
        if (poll(pipes, PIPE_COUNT, POLL_INTERVAL_MS) <= 0)
            continue;
        for (size_t i = 0; i < PIPE_COUNT; i++) {
            if (!pipes[i].revents)
                continue;
            char chunk[1 << 16];
            const ssize_t read_bytes = read(pipes[i].fd, chunk, sizeof chunk);
            if (read_bytes > 0) {
                g_string_append_len(outputs[i], chunk, read_bytes);
            } else if (read_bytes == 0) {
                close(pipes[i].fd);
                pipes[i].fd = -1;
            }
        }
    }
    return true;
}

/*
 * Waits until `child` exits, without reaping it. Returns false after `deadline_seconds` or on an
 * interrupt.
 */
static bool wait_for_child_exit(GPid child, double deadline_seconds)
{
    for (gulong delay_us = 50;; delay_us = MIN(2 * delay_us, 1000UL * POLL_INTERVAL_MS)) {
        siginfo_t info = {};
        if (waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid)
            return true;
        if (should_stop_waiting(deadline_seconds))
            return false;
        g_usleep(delay_us);
    }
}

/* Reaps `child`, and returns its wait status. */
static int reap_child(GPid child)
{
    int wait_status = 0;
    while (waitpid(child, &wait_status, 0) < 0 && errno == EINTR)
        continue;
    return wait_status;
}

/*
 * Returns the last MAX_STDERR_TAIL_BYTES of `stderr_text`, joined into one line, as a new string. A
 * program prints the cause of a failure last, after any progress output.
 */
static char *format_stderr_tail(const GString *stderr_text)
{
    const size_t tail_bytes = MIN(stderr_text->len, MAX_STDERR_TAIL_BYTES);
    g_autofree char *tail = g_utf8_make_valid(stderr_text->str + stderr_text->len - tail_bytes, -1);
    g_auto(GStrv) lines = g_regex_split_simple("\\s*[\\n\\r]\\s*", g_strstrip(tail), 0, 0);
    return g_strjoinv("; ", lines);
}

/* Returns false and sets `error` unless `wait_status` is an exit with status 0. */
static bool check_wait_status(const char *program_name, int wait_status, const GString *stderr_text,
                              GError **error)
{
    if (WIFEXITED(wait_status) && WEXITSTATUS(wait_status) == 0)
        return true;
    g_autofree char *stderr_tail = format_stderr_tail(stderr_text);
    const char *separator = *stderr_tail ? ": " : "";
    if (WIFEXITED(wait_status))
        return FAIL(error, EXIT_UNMEASURED, "%s exited with status %d%s%s", program_name,
                    WEXITSTATUS(wait_status), separator, stderr_tail);

    const int signal_number = WTERMSIG(wait_status);
    const char *cause =
        signal_number == SIGKILL ? "was killed, perhaps for lack of memory, by" : "crashed with";
    return FAIL(error, EXIT_UNMEASURED, "%s %s signal %d (%s)%s%s", program_name, cause,
                signal_number, g_strsignal(signal_number), separator, stderr_tail);
}

char *subprocess_run(const struct subprocess_options *options, char **stderr_output, GError **error)
{
    if (!check_not_interrupted(error))
        return nullptr;

    g_autofree char *program_name = g_path_get_basename(options->argv[0]);
    g_autoptr(GError) spawn_error = nullptr;
    struct pollfd pipes[PIPE_COUNT] = {{.events = POLLIN}, {.events = POLLIN}};
    GPid child;
    if (!g_spawn_async_with_pipes(options->working_directory, (char **)options->argv,
                                  options->environment,
                                  G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
                                  configure_child_process, (void *)options, &child, nullptr,
                                  &pipes[STDOUT_PIPE].fd, &pipes[STDERR_PIPE].fd, &spawn_error))
        return FAIL_NULL(error, EXIT_UNMEASURED, "cannot start %s; is it installed? %s",
                         program_name, spawn_error->message);

    g_autoptr(GString) stdout_text = g_string_new(nullptr);
    g_autoptr(GString) stderr_text = g_string_new(nullptr);
    GString *outputs[PIPE_COUNT] = {[STDOUT_PIPE] = stdout_text, [STDERR_PIPE] = stderr_text};
    const double deadline_seconds = get_monotonic_seconds() + options->timeout_seconds;
    const bool has_exited = read_pipes_until_eof(pipes, outputs, deadline_seconds) &&
                            wait_for_child_exit(child, deadline_seconds);
    if (!has_exited)
        kill(-child, SIGKILL);
    const int wait_status = reap_child(child);
    for (size_t i = 0; i < PIPE_COUNT; i++) {
        if (pipes[i].fd >= 0)
            close(pipes[i].fd);
    }
    if (stderr_output)
        *stderr_output = g_strdup(stderr_text->str);

    if (!check_not_interrupted(error))
        return nullptr;
    if (!has_exited)
        return FAIL_NULL(error, EXIT_UNMEASURED, "%s timed out after %.3g s", program_name,
                         options->timeout_seconds);
    if (!check_wait_status(program_name, wait_status, stderr_text, error))
        return nullptr;
    return g_string_free(g_steal_pointer(&stdout_text), false);
}
