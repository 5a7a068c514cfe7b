/* Reports memory exhaustion as an error instead of a crash. */
#ifndef UTIL_OUT_OF_MEMORY_H
#define UTIL_OUT_OF_MEMORY_H

/*
 * Installs log and signal handlers that call out_of_memory_exit when an allocation fails. Without
 * these handlers, GLib aborts the process.
 */
void out_of_memory_install_handler(void);

/* Prints an error and exits with EXIT_UNMEASURED. Async-signal-safe; allocates no memory. */
[[noreturn]] void out_of_memory_exit(void);

#endif
