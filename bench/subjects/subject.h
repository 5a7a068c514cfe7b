/*
 * The interface between a worker and a subject's module. A worker calls the module at most once per
 * step, never per element: the loops are compiled for each element size, with the container's
 * operations inlined. This header compiles as C and as C++.
 *
 * The workers of a base build load modules that this build compiles, so the struct layouts are part
 * of WORKER_PROTOCOL.
 */
#ifndef GROWBENCH_SUBJECT_H
#define GROWBENCH_SUBJECT_H

#include "../protocol/step.h"

#ifndef SUBJECT_INLINE
#define SUBJECT_INLINE static inline __attribute__((always_inline))
#endif
#ifdef __cplusplus
#define SUBJECT_ASSERT static_assert
#define SUBJECT_EXPORT extern "C" __attribute__((visibility("default")))
#else
#define SUBJECT_ASSERT _Static_assert
#define SUBJECT_EXPORT __attribute__((visibility("default")))
#endif

/*
 * The number of prebuilt elements. An element of more than 8 bytes is copied from a prebuilt
 * element, so that its construction is not timed.
 */
enum { SUBJECT_PREBUILT_ELEMENT_COUNT = 8 };

struct subject_context {
    const struct grow_policy *policy; /* The growth policy. NULL for a container. */
    const struct grow_memory *memory; /* The resize method. NULL for a container. */
    /* The prebuilt elements; at least `max_extend_count` of the step list. */
    void *source_elements;
    const struct grow_packed_step *packed_steps;
    struct grow_pool *pool; /* The pool that provides the policy and memory of a small array. */
};

/* The observable state of one array. */
struct subject_snapshot {
    const void *data; /* NULL if the adapter does not define ARRAY_DATA. */
    size_t size, capacity;
};

/*
 * The entry points of a module for one element size. Checksums are sums modulo 2^64. The checksum
 * of a step list is the sum of the results of run_steps() and compute_checksum().
 */
struct subject_loops {
    size_t elem_size, array_bytes;
    uint64_t kind_mask; /* The supported step kinds, encoded as in struct grow_step_list. */

    /* Optional. Called once, before any timing. Returns a skip reason, or NULL to run the case. */
    const char *(*prepare_workload)(const struct grow_step_list *step_list, size_t elem_size);
    void (*init_arrays)(const struct subject_context *context, void *arrays, size_t array_count);
    void (*free_arrays)(void *arrays, size_t array_count);

    /*
     * Runs `steps` on `copy_count` sets of `stride` arrays each. Returns the checksum of the
     * elements that were popped or read.
     */
    uint64_t (*run_steps)(const struct subject_context *context, void *arrays, size_t stride,
                          size_t copy_count, const struct grow_step *steps, size_t step_count);
    uint64_t (*compute_checksum)(void *arrays, size_t array_count);

    /*
     * Initializes `arrays`, runs `step_list` and frees `arrays`, `repeat_count` times. Returns the
     * sum of the checksums. If `is_full_checksum` is false, the final contents contribute only the
     * size and last element of the first array, which takes negligible time.
     */
    uint64_t (*run_lifetimes)(const struct subject_context *context, void *arrays,
                              const struct grow_step_list *step_list, size_t repeat_count,
                              bool is_full_checksum);
    void (*get_snapshot)(void *array, struct subject_snapshot *snapshot);

    /* Must be called before the first init_arrays(), and after each change to `context`. */
    void (*bind_context)(const struct subject_context *context);
};

#endif
