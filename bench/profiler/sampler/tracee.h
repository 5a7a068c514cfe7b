/*
 * Stops and resumes one thread with ptrace, without a change that the thread can observe. The
 * caller must have SIGCHLD blocked. On architectures other than x86-64, no thread can be attached.
 */
#ifndef PROFILER_SAMPLER_TRACEE_H
#define PROFILER_SAMPLER_TRACEE_H

#include <stdint.h>
#include <sys/types.h>

/* DWARF register numbers. */
enum { REGISTER_SP = 7, REGISTER_PC = 16, REGISTER_COUNT = 17 };

constexpr size_t WATCHPOINT_BYTES = 24;

/* The process that started the command, which must stay responsive while a tracee is blocked. */
struct supervisor {
    pid_t command_pid; /* Never reaped by a tracee function. */
    /* Forwards pending signals. Returns false if the command has terminated. */
    bool (*poll)(void *user_data);
    void *user_data;
};

struct tracee {
    const struct supervisor *supervisor;
    pid_t pid, tid;
    uint64_t registers[REGISTER_COUNT]; /* At the last stop. */
    size_t trap_count;                  /* The number of stops after the first. */
    bool was_blocked;                   /* The first stop interrupted a system call. */
    bool is_in_wait_call; /* The first stop is at the end of a call that usually sleeps. */
    /* The remaining fields are private. */
    int stop_code; /* The signal number and ptrace event of the last stop; 0 if not stopped. */
    bool has_debug_registers;
    uint64_t signal_mask; /* The original mask; valid if `has_debug_registers`. */
};

enum trap_kind {
    TRAP_ON_EXECUTION, /* Before the instruction at an address. */
    TRAP_ON_ACCESS,    /* After an access to WATCHPOINT_BYTES at an address, aligned down to 8. */
};

/* Returns whether the architecture is supported and no seccomp filter denies ptrace. */
bool tracee_is_supported(void);

/*
 * Attaches to `tracee->tid` and stops it. The fields after `tid` must be zero. Returns 0, after
 * which the caller must call tracee_detach, or an error number.
 */
int tracee_attach(struct tracee *tracee);

/*
 * Resumes `tracee` until it traps at `address`. Returns false on a timeout, a signal or a system
 * call that is unsafe to trace, after which only tracee_detach may be called.
 */
bool tracee_run_until(struct tracee *tracee, enum trap_kind kind, uint64_t address);

/* Detaches, and delivers any intercepted signal. Completes a system call that a stop cut short. */
void tracee_detach(struct tracee *tracee);

/* Copies up to `size` bytes at `address` to `buffer`, and returns the number of bytes copied. */
size_t tracee_read_memory(const struct tracee *tracee, uint64_t address, void *buffer, size_t size);

#endif
