/* Executes a step list one op at a time, and inspects the real array before and after each op. */
#ifndef WORKER_STEPPER_H
#define WORKER_STEPPER_H

#include "worker/config.h"

struct array_event {
    const struct grow_step *op; /* A step of one op and one round. NULL for an initialization. */
    struct subject_snapshot before, after; /* All zero if the array is not live. */
    bool is_last_in_step;
};

typedef void array_event_callback(void *user_data, const struct array_event *event);

/*
 * An array is live from its first op until it is freed. An array is live from the start if it has
 * no op, or if its first step covers several arrays, as a histogram's steps do.
 */
struct stepper {
    const struct worker_config *config;
    array_event_callback *event_callback; /* Optional. Called after each op or initialization. */
    void *user_data;
    char *arrays;
    bool *is_live;    /* One entry per array. */
    char *first_uses; /* One enum first_use per array; see stepper.c. */
    uint64_t popped_checksum, read_checksum;
    /* Optional. Called after STEP_READ or STEP_READ_ENDS. */
    void (*read_callback)(void *user_data);
};

/* Returns a stepper for `config` with no live arrays. Calls neither malloc nor the subject. */
struct stepper stepper_create(const struct worker_config *config,
                              array_event_callback *event_callback, void *user_data);

/*
 * Runs the setup steps, and returns the resulting size of the first array. If
 * `stepper->event_callback` is NULL, runs whole steps at full speed instead of single ops.
 */
size_t stepper_run_setup_steps(struct stepper *stepper);

void stepper_run_measured_steps(struct stepper *stepper);

/* Runs `step` one op at a time. `step` must not be STEP_PACKED. */
void stepper_run_step(struct stepper *stepper, const struct grow_step *step);

/* Runs `op`. Exits with an error if the resulting size or capacity is incorrect. */
void stepper_run_op(struct stepper *stepper, const struct grow_step *op, bool is_last_in_step);

/*
 * Returns the checksum of the contents of the array at `array_index`, or 0 if the array is not
 * live.
 */
uint64_t stepper_compute_checksum(const struct stepper *stepper, size_t array_index);

/* Frees every live array of `stepper`. Returns the checksum of the whole step list. */
uint64_t stepper_free_arrays(struct stepper *stepper);

#endif
