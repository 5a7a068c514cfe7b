#include "unit.h"
#include "util/error.h"
#include "util/out_of_memory.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/*
 * Returns the wait status of a child that raises `signal_number` while errno is ENOMEM. If
 * `is_memory_exhausted`, the child first sets RLIMIT_AS to 0.
 */
static int run_crashing_child(int signal_number, bool is_memory_exhausted)
{
    const pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        (void)signal(signal_number, SIG_DFL); /* Remove cmocka's or a sanitizer's handler. */
        out_of_memory_install_handler();
        if (is_memory_exhausted)
            setrlimit(RLIMIT_AS, &(struct rlimit){0, 0});
        errno = ENOMEM;
        (void)raise(signal_number);
        _exit(0);
    }
    int wait_status;
    assert_int_equal(waitpid(child, &wait_status, 0), child);
    return wait_status;
}

TEST(test_handler_reraises_signal_if_errno_is_stale)
{
    static const int signals[] = {SIGSEGV, SIGABRT, SIGTRAP};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        const int wait_status = run_crashing_child(signals[i], false);
        assert_true(WIFSIGNALED(wait_status));
        assert_int_equal(WTERMSIG(wait_status), signals[i]);
    }
}

TEST(test_handler_exits_with_unmeasured_status_if_memory_is_exhausted)
{
#ifdef __SANITIZE_ADDRESS__
    skip(); /* ASan cannot run under an address space limit. */
#endif
    const int wait_status = run_crashing_child(SIGSEGV, true);
    assert_true(WIFEXITED(wait_status));
    assert_int_equal(WEXITSTATUS(wait_status), EXIT_UNMEASURED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_handler_reraises_signal_if_errno_is_stale),
        cmocka_unit_test(test_handler_exits_with_unmeasured_status_if_memory_is_exhausted),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
