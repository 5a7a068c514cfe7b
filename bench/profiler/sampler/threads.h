/* Finds the threads of a process and of its descendants, and reads their state from /proc. */
#ifndef PROFILER_SAMPLER_THREADS_H
#define PROFILER_SAMPLER_THREADS_H

#include <glib.h>
#include <stdint.h>
#include <sys/types.h>

struct thread {
    pid_t pid, tid;
    uint64_t start_time;   /* Distinguishes threads that reuse `tid`. */
    double sampled_cpu_ns; /* The CPU time that is already attributed. Initially 0. */
    bool has_shifted;      /* A sample was in a shift loop. Initially false. */
};

struct scheduler_statistics {
    double cpu_ns;    /* NaN if the thread has exited. */
    double queued_ns; /* The time spent runnable but waiting for a CPU. */
};

struct thread_list {
    GArray *threads;   /* Of struct thread. */
    pid_t last_ids[4]; /* The newest thread ID in the system at recent updates, oldest first. */
};

/* Returns a list of the main thread of `pid`, a new process. The caller frees `threads`. */
struct thread_list thread_list_create(pid_t pid);

/* Adds the threads and child processes that the processes in `list` have created recently. */
void thread_list_update(struct thread_list *list);

/* Returns the statistics of `tid`, which are exact if it is not running. */
struct scheduler_statistics thread_read_statistics(pid_t tid);

/* Returns whether `thread` is running or waiting for a CPU. */
bool thread_is_runnable(const struct thread *thread);

/* Returns the field `name` of /proc/`tid`/status as an integer in `base`, or 0 if it is absent. */
uint64_t thread_read_status_field(pid_t tid, const char *name, unsigned base);

#endif
