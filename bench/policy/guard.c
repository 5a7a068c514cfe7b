#include "policy/guard.h"

#include "util/error.h"
#include "util/escape.h"
#include "util/intern.h"

#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <unistd.h>

constexpr int TICK_INTERVAL_US = 250000; /* CPU time between two SIGVTALRM signals. */
constexpr int TIMEOUT_TICK_COUNT = 4;

enum guarded_function { GUARDED_CAPACITY, GUARDED_SHRINK_BELOW, GUARDED_MAX_SIZE };

/* The policy call in progress, for the signal handler. */
static struct {
    const struct policy_guard *volatile guard; /* NULL between calls. */
    volatile int tick_count;
    volatile enum guarded_function function;
    volatile struct grow_request request;
} current_call;

static struct sigaction previous_actions[NSIG];

static const char *describe_signal(int signal_number)
{
    switch (signal_number) {
    case SIGVTALRM:
        return "never returns (it hangs)";
    case SIGFPE:
    case SIGILL:
    case SIGTRAP:
        return "divides by zero (or traps)";
    default:
        return "crashes";
    }
}

/* dprintf() is safe here: a policy is a pure function, so the interrupted code holds no lock. */
// NOLINTBEGIN(bugprone-signal-handler)
static void print_failed_policy_call(const struct policy_guard *guard, int signal_number)
{
    const char *failure = describe_signal(signal_number);
    const struct grow_request request = current_call.request;
    dprintf(STDERR_FILENO, "growbench: %s: faulty policy: ", guard->spec_text);
    switch (current_call.function) {
    case GUARDED_CAPACITY:
        dprintf(STDERR_FILENO,
                "the capacity function %s for need=%zu, cap=%zu, size=%zu, elem=%zu\n", failure,
                request.need, request.capacity, request.size, request.elem_size);
        break;
    case GUARDED_SHRINK_BELOW:
        dprintf(STDERR_FILENO, "shrink_below %s for cap=%zu, elem=%zu\n", failure, request.capacity,
                request.elem_size);
        break;
    case GUARDED_MAX_SIZE:
        dprintf(STDERR_FILENO, "max %s for elem=%zu\n", failure, request.elem_size);
        break;
    }
}

static void handle_fault_or_timer_signal(int signal_number)
{
    const struct policy_guard *guard = current_call.guard;
    if (signal_number == SIGVTALRM && (!guard || ++current_call.tick_count < TIMEOUT_TICK_COUNT))
        return;
    if (!guard) { /* No policy caused the signal: forward it to the previous handler. */
        sigaction(signal_number, &previous_actions[signal_number], nullptr);
        (void)raise(signal_number);
        return;
    }
    print_failed_policy_call(guard, signal_number);
    _exit(EXIT_FINDING);
}
// NOLINTEND(bugprone-signal-handler)

/*
 * Stores `function` and `request` for the signal handler, and returns the policy that
 * `guarded_policy` wraps.
 */
static const struct grow_policy *begin_guarded_call(const struct grow_policy *guarded_policy,
                                                    enum guarded_function function,
                                                    const struct grow_request *request)
{
    current_call.request = *request;
    current_call.function = function;
    current_call.tick_count = 0;
    current_call.guard = (const struct policy_guard *)guarded_policy;
    return current_call.guard->inner;
}

static void end_guarded_call(void)
{
    current_call.guard = nullptr;
}

static size_t guard_compute_capacity(const struct grow_policy *policy,
                                     const struct grow_request *request)
{
    const struct grow_policy *inner = begin_guarded_call(policy, GUARDED_CAPACITY, request);
    const size_t capacity = inner->capacity(inner, request);
    end_guarded_call();
    return capacity;
}

static size_t guard_compute_shrink_threshold(const struct grow_policy *policy, size_t capacity,
                                             size_t elem_size)
{
    const struct grow_request request = {.capacity = capacity, .elem_size = elem_size};
    const struct grow_policy *inner = begin_guarded_call(policy, GUARDED_SHRINK_BELOW, &request);
    const size_t threshold =
        inner->shrink_below ? inner->shrink_below(inner, capacity, elem_size) : 0;
    end_guarded_call();
    return threshold;
}

wide_int guard_compute_max_size(const struct grow_policy *guarded_policy,
                                const struct wide_policy *wide, size_t elem_size)
{
    begin_guarded_call(guarded_policy, GUARDED_MAX_SIZE,
                       &(struct grow_request){.elem_size = elem_size});
    const wide_int max_size = wide->compute_max_size(elem_size);
    end_guarded_call();
    return max_size;
}

/* Installs handle_fault_or_timer_signal(), and starts the CPU timer. Idempotent. */
static void install_signal_handlers(void)
{
    static const int signals[] = {SIGFPE, SIGILL, SIGTRAP, SIGSEGV, SIGBUS, SIGABRT, SIGVTALRM};
    const struct sigaction action = {.sa_handler = handle_fault_or_timer_signal,
                                     .sa_flags = SA_ONSTACK | SA_RESTART};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        struct sigaction previous_action;
        sigaction(signals[i], &action, &previous_action);
        if (previous_action.sa_handler != handle_fault_or_timer_signal)
            previous_actions[signals[i]] = previous_action;
    }
    const struct timeval interval = {.tv_usec = TICK_INTERVAL_US};
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_interval = interval, .it_value = interval},
              nullptr);
}

const struct grow_policy *guard_init(struct policy_guard *guard, const struct grow_policy *inner,
                                     const char *spec_text)
{
    install_signal_handlers();
    g_autofree char *printable_spec = escape_control_characters(spec_text, "");
    *guard = (struct policy_guard){
        .policy = *inner, .inner = inner, .spec_text = intern_string(printable_spec)};
    guard->policy.capacity = guard_compute_capacity;
    guard->policy.shrink_below = guard_compute_shrink_threshold;
    return &guard->policy;
}
