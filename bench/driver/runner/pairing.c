#include "driver/runner/pairing.h"

#include "analysis/paired_test.h"
#include "driver/cases/budget.h"
#include "driver/runner/progress.h"
#include "util/clock.h"

static bool needs_more_samples(const struct case_pair *pair, const struct pairing_options *options)
{
    if (is_result_skipped_or_failed(pair->result))
        return false;
    const struct paired_test test = evaluate_pairs(pair->result, options->design);
    if (test.verdict != VERDICT_INCONCLUSIVE)
        return false;
    return options->is_two_sided || !paired_test_excludes_regression(&test);
}

/* Returns a new array of pointers to the elements of `pairs` that need another sample block. */
static GPtrArray *select_pending_pairs(const GArray *pairs, const struct pairing_options *options)
{
    GPtrArray *pending_pairs = g_ptr_array_new();
    for (size_t i = 0; i < pairs->len; i++) {
        struct case_pair *pair = &g_array_index(pairs, struct case_pair, i);
        if (needs_more_samples(pair, options))
            g_ptr_array_add(pending_pairs, pair);
    }
    return pending_pairs;
}

double estimate_pair_seconds(const struct case_pair *pair)
{
    return case_estimate_warm_sample_seconds(pair->base) +
           case_estimate_warm_sample_seconds(pair->head);
}

static double estimate_block_seconds(const GPtrArray *pairs, size_t block_size)
{
    double total_seconds = 0;
    for (size_t i = 0; i < pairs->len; i++)
        total_seconds += (double)block_size * estimate_pair_seconds(pairs->pdata[i]);
    return total_seconds;
}

static int compare_pair_costs(const void *a, const void *b)
{
    const double first = estimate_pair_seconds(*(struct case_pair *const *)a);
    const double second = estimate_pair_seconds(*(struct case_pair *const *)b);
    return (first > second) - (first < second);
}

/*
 * Removes the elements of `pairs` with the highest estimate_pair_seconds() until
 * estimate_block_seconds() is at most `max_seconds`.
 */
static void remove_pairs_over_time_limit(GPtrArray *pairs, size_t block_size, double max_seconds)
{
    if (estimate_block_seconds(pairs, block_size) <= max_seconds)
        return;
    g_ptr_array_sort(pairs, compare_pair_costs);
    double total_seconds = 0;
    for (size_t i = 0; i < pairs->len; i++) {
        total_seconds += (double)block_size * estimate_pair_seconds(pairs->pdata[i]);
        if (total_seconds > max_seconds) {
            g_ptr_array_set_size(pairs, (gint)i);
            return;
        }
    }
}

/* Runs one PROBE_WARM for each side of `pair`, in random order. */
static bool collect_sample_pair(struct workers *workers, const struct case_pair *pair,
                                const struct pairing_options *options, GError **error)
{
    const struct probe_request base_request = {.bench_case = pair->base,
                                               .kind = PROBE_WARM,
                                               .worker_directory = options->base_directory,
                                               .result = pair->result,
                                               .side = SIDE_BASE};
    const struct probe_request head_request = {
        .bench_case = pair->head, .kind = PROBE_WARM, .result = pair->result, .side = SIDE_HEAD};
    const bool is_head_first = g_random_boolean();
    return workers_run_probe(workers, is_head_first ? &head_request : &base_request, error) &&
           workers_run_probe(workers, is_head_first ? &base_request : &head_request, error);
}

/*
 * Collects `options->design.block_size` sample pairs for each element of `pairs`, in round-robin
 * order.
 */
static bool collect_sample_block(struct workers *workers, const GPtrArray *pairs,
                                 const struct pairing_options *options, struct progress *progress,
                                 GError **error)
{
    for (size_t round = 0; round < options->design.block_size; round++) {
        for (size_t i = 0; i < pairs->len; i++) {
            if (!collect_sample_pair(workers, pairs->pdata[i], options, error))
                return false;
            progress_add_cost(progress, estimate_pair_seconds(pairs->pdata[i]));
        }
    }
    return true;
}

bool measure_pairs(struct workers *workers, const GArray *pairs,
                   const struct pairing_options *options, GError **error)
{
    const size_t block_size = options->design.block_size;
    double actual_to_estimated_ratio = 1; /* Measured time / estimate, for the previous block. */
    for (size_t block_index = 0; block_index < MAX_BLOCK_COUNT; block_index++) {
        const double start_seconds = get_monotonic_seconds();
        g_autoptr(GPtrArray) pending_pairs = select_pending_pairs(pairs, options);
        if (block_index >= MIN_BLOCK_COUNT) {
            const double remaining_seconds = options->deadline_seconds - start_seconds;
            remove_pairs_over_time_limit(pending_pairs, block_size,
                                         remaining_seconds / actual_to_estimated_ratio);
        }
        if (pending_pairs->len == 0)
            break;

        const double estimated_seconds = estimate_block_seconds(pending_pairs, block_size);
        struct progress progress =
            progress_start(block_index == 0 ? "Timing in pairs" : "Confirming with new samples",
                           estimated_seconds);
        const bool ok = collect_sample_block(workers, pending_pairs, options, &progress, error);
        progress_finish(&progress);
        if (!ok)
            return false;
        actual_to_estimated_ratio = (get_monotonic_seconds() - start_seconds) / estimated_seconds;
    }
    return true;
}
