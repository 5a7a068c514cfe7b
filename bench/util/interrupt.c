#include "util/interrupt.h"

#include <signal.h>
#include <stdatomic.h>

static atomic_bool is_interrupted, has_received_sigpipe;

static void handle_interrupt(int)
{
    is_interrupted = true;
}

static void handle_sigpipe(int)
{
    has_received_sigpipe = true;
}

void install_interrupt_handlers(void)
{
    const struct sigaction action = {.sa_handler = handle_interrupt};
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = handle_sigpipe}, nullptr);
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);

    /* Under nohup, SIGHUP must remain ignored. */
    struct sigaction old_action = {};
    sigaction(SIGHUP, nullptr, &old_action);
    if (old_action.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, nullptr);
}

bool is_output_pipe_closed(void)
{
    return has_received_sigpipe;
}

bool check_not_interrupted(GError **error)
{
    if (is_interrupted)
        return FAIL(error, EXIT_INTERRUPTED, "interrupted; earlier results are unchanged");
    return true;
}
