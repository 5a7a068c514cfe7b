#include "profiler/analyze/trace_sample.h"

#include "util/random.h"

/* Shuffles `arrays` with the Fisher-Yates algorithm and a fixed seed. */
static void shuffle_arrays(GArray *arrays)
{
    struct sampled_array *elements = (void *)arrays->data;
    struct rng rng = {1};
    for (guint count = arrays->len; count > 1; count--) {
        const size_t index = rng_draw_uniform(&rng, count);
        const struct sampled_array last = elements[count - 1];
        elements[count - 1] = elements[index];
        elements[index] = last;
    }
}

/*
 * Among the arrays whose last block was not live at the heap peak, returns the fraction that had an
 * earlier block live at the peak.
 */
static double compute_peak_snapshot_fraction(const struct op_reconstruction *reconstruction)
{
    double snapshot_count = 0, off_peak_count = 0;
    for (guint i = 0; i < reconstruction->op_logs->len; i++) {
        const struct array_history *history = op_reconstruction_get_log(reconstruction, i)->history;
        if (history->is_peak_snapshot)
            snapshot_count += history->count_at_peak;
        off_peak_count += MAX(0, history->array_count - history->count_at_peak);
    }
    return snapshot_count < off_peak_count ? snapshot_count / off_peak_count : 1;
}

/*
 * Uses systematic sampling, so the `selected_count` of each history is within 1 of its
 * `array_count` times `sampling_rate`.
 */
GArray *select_trace_sample(const struct op_reconstruction *reconstruction, double sampling_rate)
{
    GArray *arrays = g_array_new(false, false, sizeof(struct sampled_array));
    const double snapshot_fraction = compute_peak_snapshot_fraction(reconstruction);
    double sample_accumulator = 0.5, live_accumulator = 0.5;
    for (guint i = 0; i < reconstruction->op_logs->len && arrays->len < MAX_TRACE_ROWS; i++) {
        const struct op_log *op_log = op_reconstruction_get_log(reconstruction, i);
        const struct array_history *history = op_log->history;
        if (op_log->op_count)
            sample_accumulator += history->array_count * sampling_rate;
        const size_t selected_count = (size_t)sample_accumulator;
        sample_accumulator -= (double)selected_count;
        for (size_t j = 0; j < selected_count; j++) {
            const double peak_fraction = MIN(1, history->count_at_peak / history->array_count);
            live_accumulator += peak_fraction + (1 - peak_fraction) * snapshot_fraction;
            const struct sampled_array array = {.op_log_index = i,
                                                .is_live_at_peak = live_accumulator >= 1};
            live_accumulator -= array.is_live_at_peak;
            g_array_append_val(arrays, array);
        }
    }
    /*
     * The log does not store the order of the arrays. Grouping them by history would make a
     * replay's branches more predictable than the program's branches.
     */
    shuffle_arrays(arrays);
    return arrays;
}
