// Alternates a shift loop with blocking system calls, and fails if it observes the sampler.
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string>
#include <sys/epoll.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

namespace
{

void check(bool condition, const char *description)
{
    if (condition)
        return;
    std::perror(description);
    std::_Exit(1);
}

// Returns a descriptor for a pipe that a child process drains.
int start_pipe_reader()
{
    int fds[2];
    check(pipe(fds) == 0, "pipe");
    if (fork() == 0) {
        close(fds[1]);
        for (char buffer[1 << 16]; read(fds[0], buffer, sizeof buffer) > 0;) {
        }
        std::_Exit(0);
    }
    close(fds[0]);
    return fds[1];
}

void run_rounds(int pipe_fd)
{
    constexpr int ROUND_COUNT = 1000;
    constexpr timespec TIMEOUT = {.tv_sec = 0, .tv_nsec = 10'000};
    sigset_t blocked_signals;
    sigemptyset(&blocked_signals);
    sigaddset(&blocked_signals, SIGTRAP);
    pthread_sigmask(SIG_BLOCK, &blocked_signals, nullptr);
    const int epoll_fd = epoll_create1(0);
    std::string data(1 << 20, 'x');
    const iovec buffers[] = {{data.data(), data.size()}, {data.data(), data.size()}};
    std::vector<std::string> queue(20'000, "text");
    for (int i = 0; i < ROUND_COUNT; i++) {
        for (int j = 0; j < 3; j++) {
            queue.erase(queue.begin());
            queue.emplace_back("text");
        }
        epoll_event event;
        if (i % 4 == 0)
            check(epoll_wait(epoll_fd, &event, 1, 1) == 0, "epoll_wait");
        else if (i % 4 == 1)
            check(nanosleep(&TIMEOUT, nullptr) == 0, "nanosleep");
        else if (i % 4 == 2)
            check(sigtimedwait(&blocked_signals, nullptr, &TIMEOUT) < 0 && errno == EAGAIN,
                  "sigtimedwait");
        else if (i % 8 == 3)
            check(writev(pipe_fd, buffers, 2) == 2 * std::ssize(data), "partial writev");
        else
            check(write(pipe_fd, data.data(), data.size()) == std::ssize(data), "partial write");
    }
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, nullptr, &mask);
    check(sigismember(&mask, SIGTRAP) == 1, "SIGTRAP was unblocked");
}

} // namespace

int main()
{
    const int pipe_fd = start_pipe_reader();
    run_rounds(pipe_fd);
    std::thread(run_rounds, pipe_fd).join();
    close(pipe_fd);
    wait(nullptr);
}
