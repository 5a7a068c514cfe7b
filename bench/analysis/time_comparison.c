#include "analysis/time_comparison.h"

static void add_series_verdicts(struct allocator_comparison *comparison,
                                const struct series_group *group, const struct series *series)
{
    GArray *differences = comparison->differences;
    enum verdict previous_verdict = VERDICT_INCONCLUSIVE;
    for (size_t i = 0; i < series->results->len; i++) {
        const struct case_result *result = series_get_result(series, i);
        const struct paired_test test = evaluate_pairs(result, series->run->metadata.pair_design);
        verdict_counts_add_test(&comparison->verdicts, &test);
        const bool starts_range = test.verdict != previous_verdict;
        previous_verdict = test.verdict;
        if (test.verdict != VERDICT_SLOWER && test.verdict != VERDICT_FASTER)
            continue;
        if (starts_range) {
            const struct time_difference difference = {
                .group = group, .series = series, .verdict = test.verdict};
            g_array_append_val(differences, difference);
        }
        struct time_difference *last =
            &g_array_index(differences, struct time_difference, differences->len - 1);
        size_range_append_size(&last->sizes, result->key.n);
        value_range_add_value(&last->ratios, test.ratio.median, result);
    }
}

static struct allocator_comparison
compare_times_on_allocator(const struct subject_comparison *subjects, const char *allocator)
{
    struct allocator_comparison comparison = {
        .allocator = allocator,
        .differences = g_array_new(false, false, sizeof(struct time_difference))};
    for (size_t i = 0; i < subjects->groups->len; i++) {
        const struct series_group *group = subjects->groups->pdata[i];
        for (size_t j = 0; j < group->series->len; j++) {
            const struct series *series = group->series->pdata[j];
            if (case_key_matches_side(subjects->run, series->key, SIDE_HEAD) &&
                series->key->allocator == allocator)
                add_series_verdicts(&comparison, group, series);
        }
    }
    return comparison;
}

/* Returns a bit set of the verdicts of the case of `key` on `allocators`. */
static unsigned compute_allocator_verdict_mask(const struct run *run, struct case_key key,
                                               const GPtrArray *allocators)
{
    unsigned verdict_mask = 0;
    for (size_t i = 0; i < allocators->len; i++) {
        key.allocator = allocators->pdata[i];
        const struct case_result *result = run_find_result(run, &key);
        verdict_mask |= 1U << evaluate_pairs(result, run->metadata.pair_design).verdict;
    }
    return verdict_mask;
}

static struct allocator_agreement
compute_allocator_agreement(const struct subject_comparison *comparison,
                            const GPtrArray *allocators)
{
    constexpr unsigned INCONCLUSIVE_BIT = 1U << VERDICT_INCONCLUSIVE;
    struct allocator_agreement agreement = {};
    for (size_t i = 0; i < comparison->cases->len; i++) {
        const struct case_comparison *compared_case = comparison->cases->pdata[i];
        const struct case_key key = compared_case->result->key;
        if (key.allocator != allocators->pdata[0])
            continue;
        const unsigned verdict_mask =
            compute_allocator_verdict_mask(comparison->run, key, allocators);
        agreement.case_count++;
        agreement.conflicting_count += __builtin_popcount(verdict_mask & ~INCONCLUSIVE_BIT) > 1;
        agreement.inconclusive_count += (verdict_mask & INCONCLUSIVE_BIT) != 0;
    }
    return agreement;
}

static void clear_allocator_comparison(void *element)
{
    struct allocator_comparison *comparison = element;
    g_array_unref(comparison->differences);
}

struct time_comparison compare_subject_times(const struct subject_comparison *comparison)
{
    g_autoptr(GPtrArray) allocators = g_ptr_array_new();
    for (size_t i = 0; i < comparison->cases->len; i++) {
        const struct case_comparison *compared_case = comparison->cases->pdata[i];
        string_set_add_member(allocators, compared_case->result->key.allocator);
    }
    const struct time_comparison times = {
        .allocators = g_array_new(false, false, sizeof(struct allocator_comparison)),
        .agreement = compute_allocator_agreement(comparison, allocators)};
    g_array_set_clear_func(times.allocators, clear_allocator_comparison);
    for (size_t i = 0; i < allocators->len; i++) {
        const struct allocator_comparison element =
            compare_times_on_allocator(comparison, allocators->pdata[i]);
        g_array_append_val(times.allocators, element);
    }
    return times;
}

void time_comparison_clear(struct time_comparison *times)
{
    g_clear_pointer(&times->allocators, g_array_unref);
}
