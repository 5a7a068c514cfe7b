/*
 * A worker's configuration for one case. Both workers take the arguments
 *
 *   PROTOCOL MODE STEP_LIST_FILE policy|peer SUBJECT LAYOUT RESIZE_METHOD ALLOCATOR ELEM_SIZE
 *
 * and print one line of JSON, which has the key "skipped" if the case cannot run.
 *
 * After `policy`, SUBJECT is a built-in policy, with optional parameters, or the path of a compiled
 * policy. After `peer`, it is a built-in container, the path of a compiled adapter, or "reference".
 * LAYOUT is the name of a layout's module, or the path of a compiled small-array module.
 */
#ifndef WORKER_CONFIG_H
#define WORKER_CONFIG_H

#include "subjects/subject.h"

#include <grow/pool.h>

struct worker_config {
    const char *mode;
    const struct grow_step_list *step_list;
    const struct subject_loops *loops;
    struct subject_context context;
    struct grow_pool *pool; /* The pool of the `pool` resize method. NULL for other methods. */
    bool is_policy, is_small_array, is_segmented;
    bool reports_capacity; /* Whether the adapter defines ARRAY_CAPACITY. */
};

/*
 * Initializes the worker process and `config` from `argc` and `argv`. Exits if the arguments are
 * invalid or the case must be skipped.
 */
void worker_init(struct worker_config *config, int argc, char **argv);

/*
 * Sets the resize method of `config` to `memory`, for arrays that are initialized after this call.
 */
void worker_set_resize_method(struct worker_config *config, const struct grow_memory *memory);

/* Returns scratch memory for `copy_count` copies of the array objects of `config->step_list`. */
void *worker_allocate_arrays(const struct worker_config *config, size_t copy_count);

static inline size_t worker_get_first_array_size(const struct worker_config *config, void *arrays)
{
    struct subject_snapshot snapshot;
    config->loops->get_snapshot(arrays, &snapshot);
    return snapshot.size;
}

/*
 * Estimates the total capacity of all arrays, from the steps of `config` that add elements or
 * reserve.
 */
size_t worker_estimate_element_count(const struct worker_config *config);

/*
 * Initializes `copy_count` copies of the array objects in `arrays`, and runs the setup steps of
 * `config` on each copy. Returns the checksum of the elements that were popped or read.
 */
uint64_t worker_run_setup_steps(const struct worker_config *config, void *arrays,
                                size_t copy_count);

/*
 * Runs the measured steps of `config` on each of the `copy_count` copies in `arrays`. Returns a
 * checksum, as worker_run_setup_steps() does.
 */
uint64_t worker_run_measured_steps(const struct worker_config *config, void *arrays,
                                   size_t copy_count);

#endif
