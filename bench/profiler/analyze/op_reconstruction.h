/*
 * The profiler observes block sizes and not ops. This module reconstructs ops that reproduce an
 * array history under the call site's inferred policy.
 */
#ifndef PROFILER_ANALYZE_OP_RECONSTRUCTION_H
#define PROFILER_ANALYZE_OP_RECONSTRUCTION_H

#include "profiler/analyze/infer.h"

/* An op on `element_count` elements, repeated `round_count` times. Each round is one trace row. */
struct reconstructed_op {
    enum grow_op op;
    size_t element_count, round_count;
    size_t size, capacity; /* The array's state after the last round. */
};

/* The bits of `guessed_ops`: the op kinds, other than appends, that a reconstruction inferred. */
enum guessed_op_flag {
    GUESSED_BULK_ADD = 1 << 0,
    GUESSED_RESERVE = 1 << 1,
    GUESSED_POP = 1 << 2,
};

/* The ops of one array history, as a range of the reconstruction's `ops`. */
struct op_log {
    const struct array_history *history;
    guint first_op_index, op_count;
    guint inherited_op_count; /* The number of leading ops that ran in the parent of a fork. */
    size_t resize_count;      /* Excludes the inherited ops. */
    size_t row_count;
};

/* The reconstructed ops of one call site. */
struct op_reconstruction {
    struct inferred_policy *policy;
    GArray *ops;          /* Of struct reconstructed_op. */
    GArray *op_logs;      /* Of struct op_log, one for each history. */
    bool shrinks_to_fit;  /* Whether the last op on each array is a shrink to fit. */
    unsigned guessed_ops; /* A mask of enum guessed_op_flag. */

    /*
     * The reserved capacity and the `array_count` of the most frequent history that starts with an
     * exact reserve. Any array whose first block has this capacity is assumed to start with the
     * same reserve.
     */
    size_t initial_reserve_capacity;
    double initial_reserve_array_count;
};

/* Returns an empty reconstruction for `call_site`, which borrows `policy`; the caller clears it. */
struct op_reconstruction op_reconstruction_create(const struct call_site_aggregate *call_site,
                                                  struct inferred_policy *policy);
void op_reconstruction_clear(struct op_reconstruction *reconstruction);

typedef struct op_reconstruction OpReconstruction;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OpReconstruction, op_reconstruction_clear)

/*
 * Appends to `reconstruction->op_logs` the op log for `history`, whose struct history_block array
 * is `blocks`. Add the histories without a resize first, because they determine
 * `initial_reserve_capacity`.
 */
void op_reconstruction_add_history(struct op_reconstruction *reconstruction,
                                   const struct array_history *history, const GArray *blocks);

static inline const struct op_log *
op_reconstruction_get_log(const struct op_reconstruction *reconstruction, size_t index)
{
    return &g_array_index(reconstruction->op_logs, struct op_log, index);
}

/* Returns the first of the `op_count` consecutive ops of `op_log`. */
static inline const struct reconstructed_op *
op_reconstruction_get_ops(const struct op_reconstruction *reconstruction,
                          const struct op_log *op_log)
{
    return &g_array_index(reconstruction->ops, struct reconstructed_op, op_log->first_op_index);
}

/*
 * Applies `op` to `state`, and updates the totals of `model`. Returns false if `op` fails or
 * exceeds `model->max_iterations`.
 */
bool simulate_reconstructed_op(const struct reconstructed_op *op, struct grow_model *model,
                               struct grow_state *state);

#endif
