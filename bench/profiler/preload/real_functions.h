/* The real definitions of the interposed functions, as resolved by dlsym with RTLD_NEXT. */
#ifndef PROFILER_PRELOAD_REAL_FUNCTIONS_H
#define PROFILER_PRELOAD_REAL_FUNCTIONS_H

#include "profiler/preload/intrinsics.h"

#include <dlfcn.h>
#include <malloc.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

/*
 * libc exports these functions, but its headers do not declare them. The pragma is for the
 * interposed functions that libc deprecates.
 */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
typeof(malloc) __libc_malloc, __libc_valloc, __libc_pvalloc;
typeof(calloc) __libc_calloc, __libc_memalign;
typeof(realloc) __libc_realloc;
typeof(free) __libc_free;
void *__memmove_chk(void *destination, const void *source, size_t bytes, size_t capacity_bytes);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
typeof(signal) bsd_signal;
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

// clang-format off
#define FOR_EACH_INTERPOSED_FUNCTION(X)                                                          \
    X(malloc) X(calloc) X(realloc) X(reallocarray) X(free) X(malloc_usable_size)                 \
    X(aligned_alloc) X(memalign) X(posix_memalign) X(valloc) X(pvalloc)                          \
    X(__libc_malloc) X(__libc_calloc) X(__libc_realloc) X(__libc_free) X(__libc_memalign)        \
    X(__libc_valloc) X(__libc_pvalloc)                                                           \
    X(_exit) X(_Fork) X(execve) X(execvpe) X(fexecve) X(execveat) X(execv) X(execvp) X(execl)    \
    X(execlp) X(execle) X(posix_spawn) X(posix_spawnp) X(system) X(popen)                        \
    X(sigaction) X(signal) X(ssignal) X(bsd_signal) X(sysv_signal) X(__sysv_signal) X(sigset)    \
    X(setuid) X(setreuid) X(setresuid) X(prctl) X(syscall)                                       \
    X(dlclose) X(mprotect) X(pkey_mprotect) X(mlockall) X(memmove) X(__memmove_chk)
// clang-format on

#define DECLARE_FUNCTION_POINTER(name) typeof(&name) name;
extern struct real_functions {
    // NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
    FOR_EACH_INTERPOSED_FUNCTION(DECLARE_FUNCTION_POINTER)
} real_functions;

/*
 * Fills in `real_functions` and returns it. All symbols are resolved at the first use of any one,
 * because a later dlsym could clear the program's dlerror, or block on the dynamic linker's lock.
 */
const struct real_functions *resolve_real_functions(void);

/* Evaluates to a pointer to the real definition of the function `name`. */
#define REAL(name) \
    (LIKELY(real_functions.name) ? real_functions.name : resolve_real_functions()->name)

#endif
