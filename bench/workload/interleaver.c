#include "workload/interleaver.h"

constexpr int MAX_PENDING_STEPS = 1 << 16;
/*
 * A step is forwarded without splitting if `round_count` / `quantum` exceeds MAX_QUANTA_PER_STEP.
 */
constexpr int MAX_QUANTA_PER_STEP = 1 << 12;

struct interleaver {
    const struct step_sink *sink;
    size_t quantum; /* The maximum number of appends in one interleaved step. */
    /* Of struct grow_step; `round_count` is the number of appends remaining. */
    GArray *pending_steps;
};

/*
 * Emits `interleaver->pending_steps` to `interleaver->sink` in round-robin order. The last
 * remaining step is not split.
 */
static bool flush_pending_steps(struct interleaver *interleaver, GError **error)
{
    const struct step_sink *sink = interleaver->sink;
    struct grow_step *steps = (struct grow_step *)(void *)interleaver->pending_steps->data;
    size_t step_count = interleaver->pending_steps->len;
    while (step_count) {
        size_t unfinished_count = 0;
        for (size_t i = 0; i < step_count; i++) {
            struct grow_step slice = steps[i];
            if (step_count > 1)
                slice.round_count = MIN(slice.round_count, interleaver->quantum);
            if (!sink->emit_step(sink->user_data, &slice, nullptr, error))
                return false;
            steps[i].round_count -= slice.round_count;
            if (steps[i].round_count)
                steps[unfinished_count++] = steps[i];
        }
        step_count = unfinished_count;
    }
    g_array_set_size(interleaver->pending_steps, 0);
    return true;
}

static bool interleave_step(void *user_data, const struct grow_step *step,
                            const struct observation *observation, GError **error)
{
    struct interleaver *interleaver = user_data;
    if (step->kind != GROW_OP_APPEND ||
        step->round_count / interleaver->quantum > MAX_QUANTA_PER_STEP) {
        if (!flush_pending_steps(interleaver, error))
            return false;
        return interleaver->sink->emit_step(interleaver->sink->user_data, step, observation, error);
    }
    g_array_append_vals(interleaver->pending_steps, step, 1);
    if (interleaver->pending_steps->len < MAX_PENDING_STEPS)
        return true;
    return flush_pending_steps(interleaver, error);
}

bool stream_interleaved(workload_stream_func *stream, const struct workload *workload,
                        size_t quantum, const struct step_sink *sink, GError **error)
{
    g_autoptr(GArray) pending_steps = g_array_new(false, false, sizeof(struct grow_step));
    struct interleaver interleaver = {
        .sink = sink, .quantum = quantum, .pending_steps = pending_steps};
    const struct step_sink interleaving_sink = {.emit_step = interleave_step,
                                                .user_data = &interleaver};
    return stream(workload, 0, &interleaving_sink, error) &&
           flush_pending_steps(&interleaver, error);
}
