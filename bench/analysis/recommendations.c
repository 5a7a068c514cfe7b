#include "analysis/recommendations.h"

#include "analysis/change_selection.h"

#include <math.h>

/* The minimum cost share at which a change's cost in its secondary resource is reported. */
constexpr double MIN_REPORTED_COST_SHARE = 0.001;

/* The minimum `arrays` and `moved_bytes` / `arrays` for is_likely_concatenation(). */
constexpr int MIN_CONCATENATION_ARRAY_COUNT = 1000;
constexpr int MIN_CONCATENATION_BYTES_PER_ARRAY = 4096;

struct recommendation_groups {
    GArray *recommendations;
    GHashTable *indices_by_key; /* Maps the result of format_group_key() to an index. */
};

/* Returns whether the arrays of `call_site` are many, start large and grow about once. */
static bool is_likely_concatenation(const struct call_site *call_site)
{
    return call_site->source.language != LANGUAGE_PYTHON &&
           call_site->arrays >= MIN_CONCATENATION_ARRAY_COUNT &&
           call_site->reallocs / 2 <= call_site->arrays &&
           call_site->moved_bytes / call_site->arrays >= MIN_CONCATENATION_BYTES_PER_ARRAY;
}

/* Returns a new string that is equal for the recommendations that one source edit addresses. */
static char *format_group_key(const struct recommendation *recommendation)
{
    const struct call_site *call_site = recommendation->call_site;
    const struct call_site_source *source = &call_site->source;
    GString *key = g_string_new(nullptr);
    g_string_printf(key, "%s\n%s\n%s\n%s\n", source->location, source->function_name,
                    source->library_location, container_type_names[source->container]);
    if (recommendation->change)
        g_string_append_printf(key, "%s %g", change_kind_names[recommendation->change->kind],
                               recommendation->change->value);
    else if (recommendation->diagnosis == DIAGNOSIS_ELEMENT_SHIFT)
        g_string_append(key, shift_op_names[call_site->shifts.dominant_op]);
    return g_string_free(key, false);
}

static void merge_recommendation(struct recommendation *group, const struct recommendation *member)
{
    if (member->diagnosis == DIAGNOSIS_QUADRATIC_GROWTH)
        group->diagnosis = DIAGNOSIS_QUADRATIC_GROWTH;
    group->has_several_call_sites = true;
    group->saved_ms += member->saved_ms;
    group->saved_resident_bytes += member->saved_resident_bytes;
    group->cost_ms += member->cost_ms;
    group->array_count += member->array_count;
    group->resize_count += member->resize_count;
    group->moved_bytes += member->moved_bytes;
    group->peak_unused_bytes += member->peak_unused_bytes;
    group->shift_count += member->shift_count;
    group->shifted_bytes += member->shifted_bytes;
}

/* Merges `member` into its group. A call site without a source location is a group of its own. */
static void add_to_group(struct recommendation_groups *groups, const struct recommendation *member)
{
    if (*member->call_site->source.location) {
        g_autofree char *key = format_group_key(member);
        void *index;
        if (g_hash_table_lookup_extended(groups->indices_by_key, key, nullptr, &index)) {
            merge_recommendation(&g_array_index(groups->recommendations, struct recommendation,
                                                GPOINTER_TO_UINT(index)),
                                 member);
            return;
        }
        g_hash_table_insert(groups->indices_by_key, g_steal_pointer(&key),
                            GUINT_TO_POINTER(groups->recommendations->len));
    }
    g_array_append_vals(groups->recommendations, member, 1);
}

static void add_shift_recommendation(struct recommendation_groups *groups,
                                     const struct call_site *call_site,
                                     const struct profile *profile)
{
    const struct call_site_shifts *shifts = &call_site->shifts;
    const struct call_site_change *change = call_site_find_best_change_in(
        call_site, profile, call_site_get_offered_change_kinds(call_site) & 1U << CHANGE_DEQUE);
    if (change || shifts->avoidable_ms > 0)
        add_to_group(groups, &(struct recommendation){
                                 .call_site = call_site,
                                 .diagnosis = DIAGNOSIS_ELEMENT_SHIFT,
                                 .change = change,
                                 .saved_ms = change ? change->saved_ms : shifts->avoidable_ms,
                                 .saved_resident_bytes = change ? change->saved_resident_bytes : 0,
                                 .cost_ms = shifts->ms,
                                 .shift_count = shifts->count,
                                 .shifted_bytes = shifts->bytes});
}

static void add_growth_recommendation(struct recommendation_groups *groups,
                                      const struct call_site *call_site,
                                      const struct profile *profile)
{
    /* A deque replaces the container, and so supersedes any change to geometric growth. */
    const struct call_site_change *change = call_site_find_best_change(call_site, profile);
    if (!call_site->is_quadratic && (!change || change->kind == CHANGE_DEQUE))
        return;
    change = call_site_find_best_change_in(
        call_site, profile, call_site_get_offered_change_kinds(call_site) & ~(1U << CHANGE_DEQUE));
    add_to_group(groups, &(struct recommendation){
                             .call_site = call_site,
                             .diagnosis = call_site->is_quadratic ? DIAGNOSIS_QUADRATIC_GROWTH
                                                                  : DIAGNOSIS_FREQUENT_GROWTH,
                             .change = change,
                             .saved_ms = change ? change->saved_ms : call_site->ms,
                             .saved_resident_bytes = change ? change->saved_resident_bytes : 0,
                             .cost_ms = call_site->ms,
                             .array_count = (double)call_site->arrays,
                             .resize_count = (double)call_site->reallocs,
                             .moved_bytes = (double)call_site->moved_bytes,
                             .peak_unused_bytes = (double)call_site->peak_wasted_bytes,
                             .is_likely_concatenation = is_likely_concatenation(call_site)});
}

/* Sets the fields of `group` that depend on its sums. */
static void evaluate_group(struct recommendation *group, const struct profile *profile)
{
    /* The times are wall-clock estimates, and a saving can include untimed first allocations. */
    group->saved_ms = fmin(group->saved_ms, profile->cpu_ms);
    group->cost_ms = fmin(fmax(group->cost_ms, group->saved_ms), profile->cpu_ms);

    const double ms = group->saved_ms, bytes = group->saved_resident_bytes;
    const double time_share = profile_compute_cost_share(profile, ms, 0);
    const double memory_share = profile_compute_cost_share(profile, 0, bytes);
    const bool saves_time = meets_savings_threshold(profile, ms, 0);
    const bool saves_memory = meets_savings_threshold(profile, 0, bytes);
    group->is_actionable = meets_savings_threshold(profile, ms, bytes);
    group->saves_mainly_memory = bytes >= MIN_SIGNIFICANT_BYTES && memory_share > time_share;
    const double secondary_share = group->saves_mainly_memory ? time_share : memory_share;
    group->has_secondary_effect =
        (saves_time && saves_memory) || secondary_share <= -MIN_REPORTED_COST_SHARE;
    if (group->diagnosis == DIAGNOSIS_FREQUENT_GROWTH && group->saves_mainly_memory)
        group->diagnosis = DIAGNOSIS_UNUSED_CAPACITY;
}

static int compare_recommendations(const void *a, const void *b, void *profile)
{
    const struct recommendation *first = a, *second = b;
    if (first->is_actionable != second->is_actionable)
        return first->is_actionable ? -1 : 1;
    const double first_share =
        profile_compute_cost_share(profile, first->saved_ms, first->saved_resident_bytes);
    const double second_share =
        profile_compute_cost_share(profile, second->saved_ms, second->saved_resident_bytes);
    return (first_share < second_share) - (first_share > second_share);
}

GArray *collect_recommendations(const struct profile *profile)
{
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(struct recommendation));
    g_autoptr(GHashTable) indices_by_key =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    struct recommendation_groups groups = {candidates, indices_by_key};
    for (size_t i = 0; i < profile->call_sites->len; i++) {
        add_shift_recommendation(&groups, profile_get_call_site(profile, i), profile);
        add_growth_recommendation(&groups, profile_get_call_site(profile, i), profile);
    }

    GArray *recommendations = g_array_new(false, false, sizeof(struct recommendation));
    for (size_t i = 0; i < candidates->len; i++) {
        struct recommendation *group = &g_array_index(candidates, struct recommendation, i);
        evaluate_group(group, profile);
        /* In Python, the other quadratic call sites are inside built-ins, or resize in place. */
        const bool has_fix = group->call_site->source.language != LANGUAGE_PYTHON ||
                             (group->change && group->saved_ms >= MIN_SIGNIFICANT_MS);
        if (group->is_actionable || (group->diagnosis == DIAGNOSIS_QUADRATIC_GROWTH && has_fix))
            g_array_append_vals(recommendations, group, 1);
    }
    g_array_sort_with_data(recommendations, compare_recommendations, (void *)profile);
    return recommendations;
}
