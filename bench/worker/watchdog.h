/* Reports a crash, hang or exit() inside a subject, with the adapter macro that was running. */
#ifndef WORKER_WATCHDOG_H
#define WORKER_WATCHDOG_H

#include <stdatomic.h>
#include <stddef.h>

/* The main thread writes this state. The signal handler and the watchdog thread read it. */
struct watchdog_state {
    _Atomic(const char *) macro_name; /* NULL between calls to the subject. */
    atomic_size_t array_size;
    /*
     * Incremented at the start and end of each call, to distinguish one long call from many calls
     * to one macro.
     */
    atomic_size_t update_count;
};

extern struct watchdog_state watchdog_state;

/* Records that `macro_name` is about to run on an array of `array_size` elements. */
static inline void watchdog_begin_call(const char *macro_name, size_t array_size)
{
    atomic_store_explicit(&watchdog_state.macro_name, macro_name, memory_order_relaxed);
    atomic_store_explicit(&watchdog_state.array_size, array_size, memory_order_relaxed);
    const size_t update_count =
        atomic_load_explicit(&watchdog_state.update_count, memory_order_relaxed);
    atomic_store_explicit(&watchdog_state.update_count, update_count + 1, memory_order_relaxed);
}

/* Records that no adapter macro is running. */
static inline void watchdog_end_call(void)
{
    watchdog_begin_call(nullptr, 0);
}

/* Installs handlers that report a fatal signal, or an exit() during a call, on stderr. */
void watchdog_install_crash_handlers(void);

/*
 * Starts a thread that terminates the worker if one call times out. The timeout increases with
 * `data_bytes`, so that it is far longer than the time to copy `data_bytes`.
 */
void watchdog_start_thread(size_t data_bytes);

#endif
