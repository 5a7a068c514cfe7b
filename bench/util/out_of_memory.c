#include "util/out_of_memory.h"

#include "util/error.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void out_of_memory_exit(void)
{
    static const char message[] = "growbench: out of memory; raise the memory limit, or use a "
                                  "smaller input, fewer live arrays or fewer policies\n";
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(EXIT_UNMEASURED);
}

static void handle_glib_error(const char *domain, GLogLevelFlags level, const char *message,
                              void *user_data)
{
    if (!message || strstr(message, "alloc") || strstr(message, "creating thread"))
        out_of_memory_exit();
    g_log_default_handler(domain, level, message, user_data);
}

/* Confirms ENOMEM with a test allocation, because `errno` may be stale from an earlier call. */
static bool is_memory_exhausted(void)
{
    constexpr size_t PROBE_BYTES = 4 << 20;
    return errno == ENOMEM && mmap(nullptr, PROBE_BYTES, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED;
}

/*
 * Detects allocation failures that bypass handle_glib_error: GLib aborts if it cannot allocate its
 * error message, and other libraries dereference the NULL result.
 */
static void handle_fatal_signal(int signal_number)
{
    if (is_memory_exhausted())
        out_of_memory_exit();
    (void)signal(signal_number, SIG_DFL);
    (void)raise(signal_number);
}

/*
 * Installs an alternate stack for the signal handler, because the fault may be a failed stack
 * growth.
 */
static void install_signal_stack(void)
{
    static char signal_stack[1 << 17];
    stack_t old_stack;
    if (sigaltstack(nullptr, &old_stack) == 0 && (old_stack.ss_flags & SS_DISABLE))
        sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, nullptr);
}

void out_of_memory_install_handler(void)
{
    static const int signals[] = {SIGABRT, SIGTRAP, SIGSEGV};
    install_signal_stack();
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, handle_glib_error, nullptr);
    const struct sigaction action = {.sa_handler = handle_fatal_signal, .sa_flags = SA_ONSTACK};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        struct sigaction old_action;
        if (sigaction(signals[i], nullptr, &old_action) == 0 && old_action.sa_handler == SIG_DFL)
            sigaction(signals[i], &action, nullptr);
    }
}
