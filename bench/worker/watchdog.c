#include "worker/watchdog.h"

#include "worker/reply.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

constexpr int TICKS_PER_SECOND = 10;
constexpr int BASE_TIMEOUT_TICKS = 20;
constexpr int BYTES_PER_TICK = 8 << 20;

struct watchdog_state watchdog_state;

struct call_description {
    char text[128];
};

/* Returns " in MACRO, on an array of N elements", or an empty string between calls. */
static struct call_description format_current_call(void)
{
    struct call_description description = {""};
    const char *macro_name = watchdog_state.macro_name;
    if (macro_name)
        (void)snprintf(description.text, sizeof description.text,
                       " in %s, on an array of %zu elements", macro_name,
                       (size_t)watchdog_state.array_size);
    return description;
}

/*
 * Writes the crash message to stderr, and raises `signal_number` again. The worker prints the
 * message because under hyperfine the driver cannot observe the signal.
 */
static void report_crash(int signal_number)
{
    char message[160];
    const int length = snprintf(message, sizeof message, "the worker crashed%s\n", // NOLINT
                                format_current_call().text);
    if (write(STDERR_FILENO, message, (size_t)length) >= 0)
        (void)raise(signal_number);
}

static void report_unexpected_exit(void)
{
    if (watchdog_state.macro_name)
        reply_exit_with_error("\nthe container called exit%s\n", format_current_call().text);
}

void watchdog_install_crash_handlers(void)
{
    static char signal_stack[1 << 16];
    static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGTRAP};

    /* Under ASan, an alternate signal stack is already installed. */
    stack_t current_stack;
    if (sigaltstack(nullptr, &current_stack) == 0 && current_stack.ss_flags & SS_DISABLE)
        sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, nullptr);

    const struct sigaction action = {.sa_handler = report_crash,
                                     .sa_flags = (int)SA_RESETHAND | SA_ONSTACK};
    for (size_t i = 0; i < G_N_ELEMENTS(fatal_signals); i++)
        sigaction(fatal_signals[i], &action, nullptr);
    (void)atexit(report_unexpected_exit);
}

static void *poll_for_timeout(void *timeout_ticks)
{
    size_t elapsed_ticks = 0, last_update_count = 0;
    while (true) {
        const bool is_same_call =
            watchdog_state.macro_name && watchdog_state.update_count == last_update_count;
        elapsed_ticks = is_same_call ? elapsed_ticks + 1 : 0;
        last_update_count = watchdog_state.update_count;
        if (elapsed_ticks >= GPOINTER_TO_SIZE(timeout_ticks))
            reply_exit_with_error("the container hung%s, for %zu s\n", format_current_call().text,
                                  elapsed_ticks / TICKS_PER_SECOND);
        usleep(1000000 / TICKS_PER_SECOND);
    }
    return nullptr;
}

void watchdog_start_thread(size_t data_bytes)
{
    const size_t timeout_ticks = BASE_TIMEOUT_TICKS + data_bytes / BYTES_PER_TICK;
    pthread_t thread;
    if (pthread_create(&thread, nullptr, poll_for_timeout, GSIZE_TO_POINTER(timeout_ticks)) == 0)
        pthread_detach(thread);
}
