/* Abbreviations of compiler attributes and built-ins. */
#ifndef PROFILER_PRELOAD_INTRINSICS_H
#define PROFILER_PRELOAD_INTRINSICS_H

#define EXPORTED __attribute__((visibility("default")))
/* Unlike the default TLS model, initial-exec never calls malloc on an access. */
#define THREAD_LOCAL thread_local __attribute__((tls_model("initial-exec")))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)

#define ATOMIC_LOAD(object) __atomic_load_n(&(object), __ATOMIC_ACQUIRE)
#define ATOMIC_STORE(object, value) __atomic_store_n(&(object), value, __ATOMIC_RELEASE)
/* Returns whether `object` was set to `desired`. If not, stores its value in `*expected`. */
#define ATOMIC_COMPARE_EXCHANGE(object, expected, desired)                             \
    __atomic_compare_exchange_n(&(object), expected, desired, false, __ATOMIC_ACQ_REL, \
                                __ATOMIC_ACQUIRE)
/* Returns the new value of `object`. The memory order is relaxed. */
#define ATOMIC_ADD(object, value) __atomic_add_fetch(&(object), value, __ATOMIC_RELAXED)

#endif
