/* The interface that all workloads implement: a workload emits a stream of steps to a sink. */
#ifndef WORKLOAD_STREAM_H
#define WORKLOAD_STREAM_H

#include "protocol/step.h"
#include "util/input.h"
#include "workload/call_site_metadata.h"

/* The state of an array after a step, as reported by a row of a trace or a capacity sequence. */
struct observation {
    size_t line_number; /* The row's line number. */
    const char *array_name, *op_name;
    bool has_capacity;
    size_t capacity;
    bool has_size_mismatch; /* The reported `size` differs from the size computed from the ops. */
    size_t size;
};

/* A consumer of steps. */
struct step_sink {
    /*
     * Called for each step. `observation` is NULL unless the step corresponds to a row of a trace
     * or a capacity sequence. Returns false and sets `error` to stop the stream.
     */
    bool (*emit_step)(void *user_data, const struct grow_step *step,
                      const struct observation *observation, GError **error);
    void *user_data;
    bool accepts_size_mismatch; /* If false, a row whose size contradicts the ops is an error. */
};

struct workload;

/*
 * Emits the steps of `workload` at size `n` to `sink`. Returns false and sets `error` if the input
 * is invalid or the sink fails.
 */
typedef bool workload_stream_func(const struct workload *workload, size_t n,
                                  const struct step_sink *sink, GError **error);

struct workload_kind {
    const char *name;
    const char
        *parameter_name; /* The name of an integer parameter, "FILE", "NAME", or NULL for none. */
    const char *summary;
    workload_stream_func *stream_steps;
    /* The setup fills the array to capacity, so the op count depends on the subject. */
    bool fills_to_capacity;
    size_t application_default_n; /* The default `n` of an application workload; otherwise 0. */
    size_t elem_size;             /* 0 selects the default element size. */
};

struct workload {
    const struct workload_kind *kind;
    const char *name; /* The canonical spec, as an interned string. */
    bool has_parameter;
    size_t parameter;
    struct input *input;     /* The file of a file workload, which has no `n`; otherwise NULL. */
    size_t elem_size;        /* The element size from the file or from `kind`; 8 by default. */
    bool declares_elem_size; /* The file specifies `elem_size`. */
    struct call_site_metadata call_site;
};

/*
 * Returns the step for a trace row that applies `op` to array `array_index`. For an append, insert,
 * pop or head pop, the step has `count` rounds of one element. For any other `op`, the step has one
 * round with operand `count`.
 */
static inline struct grow_step make_step(enum grow_op op, uint32_t array_index, size_t index,
                                         size_t count)
{
    const bool is_single_element_op = op == GROW_OP_APPEND || op == GROW_OP_INSERT ||
                                      op == GROW_OP_POP || op == GROW_OP_POP_FRONT;
    return (struct grow_step){.kind = op,
                              .array_index = array_index,
                              .array_count = 1,
                              .round_count = is_single_element_op ? count : 1,
                              .index = index,
                              .count = is_single_element_op ? 1 : count};
}

#endif
