#include "profiler/analyze/analyze.h"

#include "profiler/analyze/call_site_trace.h"
#include "profiler/analyze/container_changes.h"
#include "profiler/analyze/container_policy.h"
#include "profiler/analyze/history_statistics.h"
#include "profiler/analyze/resize_cost.h"
#include "profiler/analyze/shift_cost.h"
#include "profiler/analyze/shift_sites.h"
#include "profiler/analyze/what_if.h"
#include "util/intern.h"
#include "util/number.h"

#include <math.h>

/*
 * Formula fitting and what-if analysis are expensive, so each runs for at most this number of call
 * sites, in descending order of compute_max_saving.
 */
constexpr int MAX_FITTED_CALL_SITES = 24;
constexpr int MAX_WHAT_IF_CALL_SITES = 24;

struct log_analyzer {
    const struct profile_log *profile_log;
    struct profile *profile;
    GHashTable *call_sites_by_innermost_frames; /* Each value is a GPtrArray of struct
                                                   call_site_aggregate. */
    GHashTable *policies_by_innermost_frames;   /* The cache of get_or_infer_shared_policy. */
    store_trace_func *store_trace;
    void *user_data;
};

static struct inferred_policy infer_pooled_policy(const struct log_analyzer *analyzer,
                                                  struct call_site_aggregate *const *call_sites,
                                                  size_t site_count,
                                                  const struct inferred_policy *shared_policy)
{
    g_auto(CallSiteObservations) observations =
        observations_collect(analyzer->profile_log, call_sites, site_count);
    const bool allows_fit = analyzer->profile->call_sites->len < MAX_FITTED_CALL_SITES;
    return infer_policy(&observations, shared_policy, allows_fit);
}

/*
 * Returns the policy that is inferred from all call sites with `innermost_frames_id`, or NULL if
 * there is only one such call site. `analyzer` owns the result.
 */
static const struct inferred_policy *get_or_infer_shared_policy(struct log_analyzer *analyzer,
                                                                uint32_t innermost_frames_id)
{
    void *key = GUINT_TO_POINTER(innermost_frames_id);
    const GPtrArray *call_sites =
        g_hash_table_lookup(analyzer->call_sites_by_innermost_frames, key);
    struct inferred_policy *policy =
        g_hash_table_lookup(analyzer->policies_by_innermost_frames, key);
    if (!policy && call_sites->len > 1) {
        policy = g_new(struct inferred_policy, 1);
        *policy =
            infer_pooled_policy(analyzer, (struct call_site_aggregate *const *)call_sites->pdata,
                                call_sites->len, nullptr);
        g_hash_table_insert(analyzer->policies_by_innermost_frames, key, policy);
    }
    return policy;
}

static struct inferred_policy infer_call_site_policy(struct log_analyzer *analyzer,
                                                     struct call_site_aggregate *aggregate)
{
    constexpr size_t MAX_SHIFTED_ELEM_SIZE = 1024;
    const enum container_type container = aggregate->stack.source.container;
    struct inferred_policy known_policy = {
        .elem_size = sizeof(void *),
        .builtin =
            get_container_policy(container, analyzer->profile_log->header.python_minor_version),
        .likelihood_score = INFINITY,
        .explained_fraction = 1};
    if (container == CONTAINER_PYTHON_LIST)
        return known_policy;
    if (!aggregate->totals.array_count) { /* The call site only shifts elements. */
        const size_t gcd = MAX(1, aggregate->shift_size_gcd);
        known_policy.elem_size =
            gcd > MAX_SHIFTED_ELEM_SIZE ? compute_gcd(gcd, MAX_SHIFTED_ELEM_SIZE) : gcd;
        return known_policy;
    }
    /* In Python, equal innermost frames are one line of the script, and not one growth function. */
    const bool is_python = aggregate->stack.source.language == LANGUAGE_PYTHON;
    struct inferred_policy policy = infer_pooled_policy(
        analyzer, &aggregate, 1,
        is_python ? nullptr : get_or_infer_shared_policy(analyzer, aggregate->innermost_frames_id));
    /*
     * If `growth_count` is 0, no policy can be inferred. This default formula never shrinks, so
     * each shrink is reconstructed as an explicit op.
     */
    if (!aggregate->totals.growth_count) {
        policy.builtin = nullptr;
        policy.formula = (struct formula){.factor = {2, 1}, .shrink = {0, 1}};
    }
    return policy;
}

/*
 * Returns whether `aggregate` satisfies call_site_grows_by_copy, but is likely a false positive.
 * Unrelated allocations can resemble copies, but they neither match `policy` nor average
 * MIN_CONCLUSIVE_CHAIN_LENGTH copies per array.
 */
static bool is_false_positive(const struct call_site_aggregate *aggregate,
                              const struct inferred_policy *policy)
{
    constexpr int MIN_CONCLUSIVE_CHAIN_LENGTH = 4;
    constexpr int MIN_CONCLUSIVE_GROWTH_COUNT = 8;
    constexpr int MIN_CONCLUSIVE_SCORE = 7;
    if (!call_site_grows_by_copy(aggregate) || aggregate->shift_groups->len)
        return false;
    const struct log_resize_totals *totals = &aggregate->totals;
    const bool follows_policy =
        policy->explained_fraction >= MIN_EXPLAINED_FRACTION && policy->likelihood_score > 0;
    const bool is_conclusive = totals->growth_count >= MIN_CONCLUSIVE_GROWTH_COUNT ||
                               policy->likelihood_score >= MIN_CONCLUSIVE_SCORE ||
                               aggregate->stack.starts_in_standard_library;
    if (follows_policy && is_conclusive)
        return false;
    const double resized_count = (double)(totals->array_count - aggregate->unresized_count);
    return (double)totals->copy_score <
           MIN_CONCLUSIVE_CHAIN_LENGTH * CERTAIN_COPY_SCORE * resized_count;
}

/* Returns a call site with the fields of `aggregate` and `policy` that do not depend on the array
 * histories. */
static struct call_site create_call_site(const struct call_site_aggregate *aggregate,
                                         const struct inferred_policy *policy,
                                         double program_cpu_ms)
{
    const struct log_resize_totals *totals = &aggregate->totals;
    const struct call_stack *stack = &aggregate->stack;
    g_autofree char *spec = inferred_policy_format_spec(policy);
    g_autofree char *file_name = stack->file_without_lines
                                     ? g_filename_display_basename(stack->file_without_lines)
                                     : g_strdup("");
    return (struct call_site){
        .where = stack->frames,
        .own_calls = stack->user_frames,
        .file_without_lines = intern_string(file_name),
        .is_in_library = stack->starts_in_standard_library,
        .arrays = totals->array_count,
        .estimated_arrays = aggregate->estimated_count,
        .reallocs = totals->array_count - totals->inherited_count + totals->growth_count +
                    totals->shrink_count,
        .move = call_site_resizes_by_copy(aggregate) ? "copy" : "realloc",
        .moves = totals->relocation_count,
        .moved_bytes = totals->relocated_bytes,
        .elem_size = policy->elem_size,
        .rule = intern_string(spec),
        /* The wall-clock time of resizes includes preemption, so it can exceed the CPU time. */
        .ms = fmin(estimate_total_resize_ms(totals), program_cpu_ms),
        .source = stack->source,
        .changes = g_array_new(false, false, sizeof(struct call_site_change))};
}

static bool is_resized_history(const struct profile_log *profile_log,
                               const struct array_history *history)
{
    const uint32_t parent_id = profile_log->nodes[history->last_node_id].key.parent_id;
    return profile_log->nodes[parent_id].key.kind == NODE_RESIZE;
}

static int compare_histories_by_resize_status(const void *a, const void *b, void *profile_log)
{
    return is_resized_history(profile_log, a) - is_resized_history(profile_log, b);
}

/*
 * Returns the ops that reproduce the histories of `aggregate` under `policy`; the caller clears the
 * result. Sorts `aggregate->histories` so that the unresized histories come first.
 */
static struct op_reconstruction reconstruct_call_site_ops(const struct profile_log *profile_log,
                                                          struct call_site_aggregate *aggregate,
                                                          struct inferred_policy *policy)
{
    struct op_reconstruction reconstruction = op_reconstruction_create(aggregate, policy);
    g_autoptr(GArray) blocks = g_array_new(false, false, sizeof(struct history_block));
    g_array_sort_with_data(aggregate->histories, compare_histories_by_resize_status,
                           (void *)profile_log);
    for (size_t i = 0; i < aggregate->histories->len; i++) {
        const struct array_history *history = call_site_get_history(aggregate, i);
        history_read_blocks(profile_log, history, blocks);
        op_reconstruction_add_history(&reconstruction, history, blocks);
    }
    return reconstruction;
}

/* Returns the interned value of the `guessed` column for a mask of enum guessed_op_flag. */
static const char *format_guessed_ops(unsigned guessed_ops)
{
    static const struct {
        enum guessed_op_flag flag;
        const char *name;
    } kinds[] = {
        {GUESSED_BULK_ADD, "bulk adds"}, {GUESSED_RESERVE, "reserves"}, {GUESSED_POP, "pops"}};
    g_autoptr(GString) text = g_string_new(nullptr);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (guessed_ops & kinds[i].flag)
            g_string_append_printf(text, "%s%s", text->len ? ", " : "", kinds[i].name);
    }
    return intern_string(text->str);
}

/* Appends the call site for `aggregate` to `analyzer->profile`, unless it is a false positive. */
static void analyze_call_site(struct log_analyzer *analyzer, struct call_site_aggregate *aggregate)
{
    struct profile *profile = analyzer->profile;
    struct inferred_policy policy = infer_call_site_policy(analyzer, aggregate);
    if (is_false_positive(aggregate, &policy))
        return;

    struct call_site call_site = create_call_site(aggregate, &policy, profile->cpu_ms);
    const struct shift_cost shift_cost =
        compute_shift_cost(aggregate->shift_groups, profile->cpu_ms);
    call_site.shifts = shift_cost.totals;
    g_auto(OpReconstruction) reconstruction =
        reconstruct_call_site_ops(analyzer->profile_log, aggregate, &policy);
    call_site.guessed = format_guessed_ops(reconstruction.guessed_ops);
    compute_history_statistics(&call_site, analyzer->profile_log, aggregate, &policy);

    const guint site_number = profile->call_sites->len + 1;
    g_autofree char *trace_name = g_strdup_printf("traces/site-%u.csv", site_number);
    g_autoptr(GString) contents = g_string_new(nullptr);
    const struct written_trace trace =
        write_call_site_trace(contents, aggregate, &reconstruction, profile);
    const bool is_stored = call_site_needs_trace(&call_site, profile->call_sites->len) &&
                           analyzer->store_trace(trace_name, contents, analyzer->user_data);
    call_site.trace = intern_string(is_stored ? trace_name : "");
    call_site.trace_reallocs = trace.resize_count;
    call_site.is_sample = trace.is_sample;

    /* Of Python's containers, only a list has a policy with a factor that can be varied. */
    const bool is_simulated = call_site.source.language == LANGUAGE_PYTHON
                                  ? call_site.source.container == CONTAINER_PYTHON_LIST &&
                                        site_number <= MAX_WHAT_IF_CALL_SITES
                                  : site_number <= MAX_WHAT_IF_CALL_SITES || call_site.is_quadratic;
    if (is_simulated)
        what_if_simulate_changes(&call_site, aggregate, &reconstruction);
    add_container_changes(&call_site, analyzer->profile_log, aggregate, shift_cost.deque_saved_ms);
    g_array_append_val(profile->call_sites, call_site);
}

/*
 * Returns an upper bound on the saving from any change to `aggregate`: the result of
 * profile_compute_cost_share for its resize and shift times and its unused capacity at the heap
 * peak.
 */
static double compute_max_saving(const struct log_analyzer *analyzer,
                                 const struct call_site_aggregate *aggregate)
{
    double peak_unused_bytes = 0;
    for (size_t i = 0; i < aggregate->histories->len; i++) {
        const struct array_history *history = call_site_get_history(aggregate, i);
        const struct log_key *key = &analyzer->profile_log->nodes[history->last_node_id].key;
        if (key->kind == NODE_END && key->requested_bytes > key->used_bytes)
            peak_unused_bytes +=
                history->count_at_peak * (double)(key->requested_bytes - key->used_bytes);
    }
    const double shift_ms =
        compute_shift_cost(aggregate->shift_groups, analyzer->profile->cpu_ms).totals.avoidable_ms;
    const double ms = estimate_total_resize_ms(&aggregate->totals) + fmax(0, shift_ms);
    return profile_compute_cost_share(analyzer->profile, ms, peak_unused_bytes);
}

static void index_call_site_by_innermost_frames(struct log_analyzer *analyzer,
                                                struct call_site_aggregate *aggregate)
{
    void *key = GUINT_TO_POINTER(aggregate->innermost_frames_id);
    GPtrArray *call_sites = g_hash_table_lookup(analyzer->call_sites_by_innermost_frames, key);
    if (!call_sites) {
        call_sites = g_ptr_array_new();
        g_hash_table_insert(analyzer->call_sites_by_innermost_frames, key, call_sites);
    }
    g_ptr_array_add(call_sites, aggregate);
}

struct ranked_aggregate {
    double max_saving;
    struct call_site_aggregate *aggregate;
};

static int compare_max_savings_descending(const void *a, const void *b)
{
    const struct ranked_aggregate *first = a, *second = b;
    return (first->max_saving < second->max_saving) - (first->max_saving > second->max_saving);
}

void analyze_profile_log(const struct profile_log *profile_log, const GArray *shift_loops,
                         struct profile *profile, store_trace_func *store_trace, void *user_data)
{
    struct symbolizer *symbolizer = symbolizer_new();
    g_autoptr(GPtrArray) aggregates = aggregate_call_sites(profile_log, symbolizer);
    add_shift_sites(aggregates, profile_log, shift_loops, symbolizer);
    symbolizer_free(symbolizer);
    g_autoptr(GHashTable) call_sites_by_innermost_frames =
        g_hash_table_new_full(nullptr, nullptr, nullptr, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) policies_by_innermost_frames =
        g_hash_table_new_full(nullptr, nullptr, nullptr, g_free);
    struct log_analyzer analyzer = {.profile_log = profile_log,
                                    .profile = profile,
                                    .call_sites_by_innermost_frames =
                                        call_sites_by_innermost_frames,
                                    .policies_by_innermost_frames = policies_by_innermost_frames,
                                    .store_trace = store_trace,
                                    .user_data = user_data};
    g_autoptr(GArray) ranking = g_array_new(false, false, sizeof(struct ranked_aggregate));
    for (size_t i = 0; i < aggregates->len; i++) {
        struct call_site_aggregate *aggregate = aggregates->pdata[i];
        if (aggregate->totals.array_count)
            index_call_site_by_innermost_frames(&analyzer, aggregate);
        const struct ranked_aggregate entry = {compute_max_saving(&analyzer, aggregate), aggregate};
        g_array_append_val(ranking, entry);
    }
    g_array_sort(ranking, compare_max_savings_descending);

    profile->call_sites = call_sites_new();
    for (size_t i = 0; i < ranking->len; i++)
        analyze_call_site(&analyzer, g_array_index(ranking, struct ranked_aggregate, i).aggregate);
}
