#include "profiler/analyze/what_if.h"

#include "model/cost.h"
#include "profiler/analyze/container_policy.h"
#include "profiler/analyze/resize_cost.h"
#include "util/intern.h"
#include "util/number.h"

#include <math.h>
#include <string.h>

/* The approximate maximum number of op logs that are replayed for each change. */
constexpr int MAX_REPLAYED_OP_LOGS = 3000;
constexpr int MAX_INITIAL_CAPACITY_BYTES = 4096;

static const struct grow_ratio candidate_factors[] = {{5, 4}, {3, 2}, {2, 1}, {4, 1}};

struct weighted_op_log {
    const struct op_log *op_log;
    double weight; /* The reciprocal of the op log's sampling probability. */
};

/* Estimated totals over all arrays of a call site. */
struct replay_totals {
    double allocation_count; /* The sum of `first_allocation_count` and `resize_count`. */
    double first_allocation_count, resize_count;
    double copied_bytes, wasted_bytes;
    double heap_bytes, resident_bytes; /* At the program's heap peak. */
};

struct what_if_analysis {
    struct call_site *call_site;
    const struct op_reconstruction *reconstruction;
    struct grow_array_config config; /* The inferred policy and element size. */
    GArray *sample;                  /* Of struct weighted_op_log. */
    struct resize_cost_model cost_model;
    struct replay_totals baseline; /* The totals under `config`. */
};

enum { IMPORTANCE_RESIZES, IMPORTANCE_CAPACITY, IMPORTANCE_PEAK_CAPACITY, IMPORTANCE_COUNT };

/*
 * Stores in `importance` the contribution of `op_log` to each total that importance sampling must
 * preserve.
 */
static void compute_op_log_importance(const struct op_reconstruction *reconstruction,
                                      const struct op_log *op_log,
                                      double importance[IMPORTANCE_COUNT])
{
    const struct reconstructed_op *ops = op_reconstruction_get_ops(reconstruction, op_log);
    const double capacity = op_log->op_count ? (double)ops[op_log->op_count - 1].capacity : 0;
    importance[IMPORTANCE_RESIZES] = op_log->history->array_count * (double)op_log->resize_count;
    importance[IMPORTANCE_CAPACITY] = op_log->history->array_count * capacity;
    importance[IMPORTANCE_PEAK_CAPACITY] = op_log->history->count_at_peak * capacity;
}

/*
 * Returns a new array of struct weighted_op_log, with about MAX_REPLAYED_OP_LOGS elements at most.
 * If there are more op logs, selects them by systematic sampling, with probabilities proportional
 * to their shares of the totals from compute_op_log_importance.
 */
static GArray *sample_op_logs(const struct op_reconstruction *reconstruction)
{
    const size_t op_log_count = reconstruction->op_logs->len;
    double importance[IMPORTANCE_COUNT], totals[IMPORTANCE_COUNT] = {};
    for (size_t i = 0; i < op_log_count; i++) {
        compute_op_log_importance(reconstruction, op_reconstruction_get_log(reconstruction, i),
                                  importance);
        for (size_t j = 0; j < IMPORTANCE_COUNT; j++)
            totals[j] += importance[j];
    }

    GArray *sample = g_array_new(false, false, sizeof(struct weighted_op_log));
    double accumulator = 0.5;
    for (size_t i = 0; i < op_log_count; i++) {
        const struct op_log *op_log = op_reconstruction_get_log(reconstruction, i);
        compute_op_log_importance(reconstruction, op_log, importance);
        double probability = op_log_count <= MAX_REPLAYED_OP_LOGS ? 1 : 0;
        for (size_t j = 0; j < IMPORTANCE_COUNT; j++) {
            if (totals[j] > 0)
                probability +=
                    importance[j] / totals[j] * MAX_REPLAYED_OP_LOGS / (int)IMPORTANCE_COUNT;
        }
        probability = MIN(1, probability);
        accumulator += probability;
        if (accumulator >= 1) {
            const struct weighted_op_log entry = {.op_log = op_log, .weight = 1 / probability};
            g_array_append_val(sample, entry);
            accumulator--;
        }
    }
    return sample;
}

/*
 * Returns the resident size of a block of `requested_bytes` under glibc's malloc. A heap chunk is
 * rounded up to CHUNK_ALIGNMENT. From MMAP_THRESHOLD_BYTES on, only the pages of `used_bytes` are
 * resident.
 */
static double estimate_resident_bytes(size_t requested_bytes, size_t used_bytes)
{
    constexpr int PAGE_BYTES = 4096;
    constexpr int MIN_CHUNK_BYTES = 32;
    constexpr int CHUNK_ALIGNMENT = 16;
    if (!requested_bytes)
        return 0;
    if (requested_bytes >= MMAP_THRESHOLD_BYTES)
        return (double)grow_round_up(used_bytes, PAGE_BYTES);
    return (double)MAX(MIN_CHUNK_BYTES,
                       grow_round_up(requested_bytes + sizeof(size_t), CHUNK_ALIGNMENT));
}

/*
 * Adds the totals of `model`, which has simulated one array, to `totals`, scaled by the weighted
 * array count of `entry`. Counts the inline storage of every array, even if the array has spilled
 * to the heap.
 */
static void add_replay_totals(struct replay_totals *totals, const struct weighted_op_log *entry,
                              const struct grow_model *model)
{
    const struct array_history *history = entry->op_log->history;
    const struct grow_totals *array = &model->totals;
    const size_t elem_size = model->config.elem_size;
    const size_t inline_capacity = model->config.inline_capacity;
    const size_t heap_capacity = array->capacity > inline_capacity ? array->capacity : 0;
    const bool has_old_block_at_peak =
        history->is_copy_at_peak && array->max_copied_count > inline_capacity;
    const size_t old_capacity = has_old_block_at_peak ? array->max_copied_count : 0;
    const double allocation_count = (double)array->sums[GROW_SUM_RESIZES];

    const double array_count = history->array_count * entry->weight;
    totals->allocation_count += array_count * allocation_count;
    totals->first_allocation_count += array_count * MIN(1, allocation_count);
    totals->resize_count += array_count * MAX(0, allocation_count - 1);
    totals->copied_bytes += array_count * (double)array->sums[GROW_SUM_COPIED] * (double)elem_size;
    totals->wasted_bytes +=
        array_count * (double)((inline_capacity + heap_capacity - array->size) * elem_size);

    const double count_at_peak = history->count_at_peak * entry->weight;
    const size_t inline_bytes = inline_capacity * elem_size;
    const size_t block_bytes = (heap_capacity + old_capacity) * elem_size;
    const size_t used_bytes = MAX(array->size, 2 * old_capacity) * elem_size;
    totals->heap_bytes += count_at_peak * (double)(inline_bytes + block_bytes);
    totals->resident_bytes +=
        count_at_peak * ((double)inline_bytes + estimate_resident_bytes(block_bytes, used_bytes));
}

/*
 * Runs the `op_count` elements of `ops` on a new array in `model`. If `model->config.policy` is
 * NULL, the array instead reserves its maximum size in advance. Returns false if an op fails.
 */
static bool replay_ops(struct grow_model *model, const struct reconstructed_op *ops,
                       size_t op_count)
{
    const size_t inline_capacity = model->config.inline_capacity;
    struct grow_state state = grow_make_state(&model->config, 0, inline_capacity);
    grow_totals_add_inline_capacity(&model->totals, inline_capacity, false);
    for (size_t i = 0; i < op_count; i++) {
        if (!model->config.policy) {
            model->totals.size = ops[i].size;
            model->totals.capacity = MAX(model->totals.capacity, ops[i].size);
            model->totals.sums[GROW_SUM_RESIZES] = 1;
        } else if (!simulate_reconstructed_op(&ops[i], model, &state)) {
            return false;
        }
    }
    return true;
}

/*
 * Sets `totals` by calling replay_ops for each op log of `analysis->sample`, with `policy` and
 * `inline_capacity`. Returns false if an op fails.
 */
static bool replay_sampled_op_logs(const struct what_if_analysis *analysis,
                                   const struct grow_policy *policy, size_t inline_capacity,
                                   struct replay_totals *totals)
{
    *totals = (struct replay_totals){};
    for (size_t i = 0; i < analysis->sample->len; i++) {
        const struct weighted_op_log *entry =
            &g_array_index(analysis->sample, struct weighted_op_log, i);
        struct grow_model model = {.config = analysis->config};
        model.config.policy = policy;
        model.config.inline_capacity = inline_capacity;
        if (!replay_ops(&model, op_reconstruction_get_ops(analysis->reconstruction, entry->op_log),
                        entry->op_log->op_count))
            return false;
        add_replay_totals(totals, entry, &model);
    }
    return true;
}

static double estimate_resize_ns(struct resize_cost_model cost_model,
                                 const struct replay_totals *totals)
{
    return cost_model.ns_per_resize * totals->resize_count +
           cost_model.ns_per_byte * totals->copied_bytes;
}

/*
 * Returns `analysis->call_site->ms`, multiplied by the fraction of the modeled resize time of
 * `analysis->baseline` that `totals` saves. For CHANGE_INLINE, adds the time of the avoided first
 * allocations.
 */
static double estimate_saved_ms(const struct what_if_analysis *analysis,
                                const struct replay_totals *totals, enum change_kind kind)
{
    const double old_ns = estimate_resize_ns(analysis->cost_model, &analysis->baseline);
    const double new_ns = estimate_resize_ns(analysis->cost_model, totals);
    const double saved_ms = old_ns > 0 ? analysis->call_site->ms * (1 - new_ns / old_ns) : 0;
    if (kind != CHANGE_INLINE)
        return saved_ms;
    /* First allocations are not timed. Assume that malloc plus free costs one small resize. */
    const double saved_allocation_count =
        analysis->baseline.first_allocation_count - totals->first_allocation_count;
    return saved_ms + saved_allocation_count * analysis->cost_model.ns_per_resize / 1e6;
}

/*
 * Replays `analysis->sample` under `policy`. Appends the result to the call site's `changes`,
 * unless both `saved_reallocs` and `saved_wasted_bytes` are 0. `kind`, `value` and `policy_spec`
 * are as in struct call_site_change.
 */
static void simulate_call_site_change(const struct what_if_analysis *analysis,
                                      const struct grow_policy *policy, enum change_kind kind,
                                      double value, const char *policy_spec)
{
    const struct replay_totals *baseline = &analysis->baseline;
    struct replay_totals totals;
    if (!replay_sampled_op_logs(analysis, policy, kind == CHANGE_INLINE ? (size_t)value : 0,
                                &totals))
        return;
    const struct call_site_change change = {
        .kind = kind,
        .value = value,
        .policy_spec = intern_string(policy_spec),
        .saved_reallocs = round(baseline->allocation_count - totals.allocation_count),
        .saved_ms = estimate_saved_ms(analysis, &totals, kind),
        .saved_wasted_bytes = round(baseline->wasted_bytes - totals.wasted_bytes),
        .saved_heap_bytes = round(baseline->heap_bytes - totals.heap_bytes),
        .saved_resident_bytes = round(baseline->resident_bytes - totals.resident_bytes)};
    if (change.saved_reallocs != 0 || change.saved_wasted_bytes != 0)
        g_array_append_val(analysis->call_site->changes, change);
}

/*
 * Returns a formula with the initial capacity and the reserve behavior of the inferred policy, and
 * if `has_shrinks` is true, with its shrink threshold.
 */
static struct formula approximate_policy_as_formula(const struct what_if_analysis *analysis,
                                                    bool has_shrinks)
{
    constexpr int PROBE_CAPACITY = 1 << 20;
    const struct inferred_policy *inferred = analysis->reconstruction->policy;
    if (!inferred->builtin && inferred->formula.factor.over > inferred->formula.factor.under)
        return inferred->formula;

    const struct grow_array_config *config = &analysis->config;
    const struct grow_policy *policy = config->policy;
    const size_t shrink_threshold =
        has_shrinks && !policy->stride
            ? grow_get_policy_shrink_threshold(policy, PROBE_CAPACITY, config->elem_size)
            : 0;
    const size_t divisor = compute_gcd(shrink_threshold, PROBE_CAPACITY);
    struct formula formula = {
        .factor = {1, 1},
        .min = grow_compute_next_capacity(config, 0),
        .shrink = {(uint32_t)(shrink_threshold / divisor), (uint32_t)(PROBE_CAPACITY / divisor)}};
    const struct grow_request reserve = {.op = GROW_OP_RESERVE,
                                         .has_buffer = true,
                                         .size = PROBE_CAPACITY,
                                         .need = PROBE_CAPACITY + 1,
                                         .capacity = PROBE_CAPACITY,
                                         .elem_size = config->elem_size};
    formula.choices[CHOICE_RESERVE] =
        policy->stride || policy->capacity(policy, &reserve) > PROBE_CAPACITY + 1;
    return formula;
}

static void simulate_growth_factors(const struct what_if_analysis *analysis, bool has_shrinks)
{
    const struct formula original = approximate_policy_as_formula(analysis, has_shrinks);
    for (size_t i = 0; i < G_N_ELEMENTS(candidate_factors); i++) {
        const struct grow_ratio factor = candidate_factors[i];
        struct formula formula = original;
        formula.factor = factor;
        formula.bias = original.bias * factor.under / original.factor.under;
        /*
         * `formula.shrink` must be below 1 / `factor`, or a pop after a growth would shrink the
         * array.
         */
        if (formula.shrink.over &&
            formula.shrink.under * factor.under <= formula.shrink.over * factor.over)
            formula.shrink = (struct grow_ratio){1, 2 * factor.over};
        g_autofree char *spec = formula_format_spec(&formula);
        simulate_call_site_change(analysis, formula_init_policy(&formula), CHANGE_FACTOR,
                                  (double)factor.over / factor.under, spec);
    }
}

/* Initializes `storage` as CPython's list policy, with `share` as its over-allocation fraction. */
static const struct grow_policy *init_cpython_policy(struct grow_cpython *storage,
                                                     struct grow_ratio share)
{
    return grow_cpython_init(storage, share, 6, 4, 0);
}

static bool has_cpython_policy(const struct what_if_analysis *analysis)
{
    constexpr int MAX_PROBE_CAPACITY = 1 << 20;
    if (!analysis->reconstruction->policy->builtin)
        return false;
    struct grow_cpython storage = {};
    const struct grow_array_config cpython_config = {
        .policy = init_cpython_policy(&storage, (struct grow_ratio){1, 8}),
        .elem_size = analysis->config.elem_size};
    for (size_t capacity = 0; capacity < MAX_PROBE_CAPACITY; capacity = 4 * capacity + 4) {
        if (grow_compute_next_capacity(&analysis->config, capacity) !=
            grow_compute_next_capacity(&cpython_config, capacity))
            return false;
    }
    return true;
}

/*
 * Simulates CPython's policy with each of `candidate_factors`. Changes only `share`, because the
 * growth factor is a single constant in CPython's source.
 */
static void simulate_cpython_factors(const struct what_if_analysis *analysis)
{
    for (size_t i = 0; i < G_N_ELEMENTS(candidate_factors); i++) {
        const struct grow_ratio factor = candidate_factors[i];
        const struct grow_ratio share = {factor.over - factor.under, factor.under};
        /*
         * Skip a `factor` above 2: CPython shrinks a list that is less than half full, as it would
         * be after such a growth.
         */
        if (share.over > share.under)
            continue;
        struct grow_cpython storage = {};
        g_autofree char *spec = g_strconcat("cpython:share=", format_ratio(share).text, nullptr);
        simulate_call_site_change(analysis, init_cpython_policy(&storage, share), CHANGE_FACTOR,
                                  (double)factor.over / factor.under, spec);
    }
}

/* A policy that overrides the initial capacity, and otherwise delegates to `delegate`. */
struct initial_capacity_override {
    struct grow_policy policy;
    const struct grow_policy *delegate;
    size_t initial_capacity;
};

static size_t compute_overridden_capacity(const struct grow_policy *policy,
                                          const struct grow_request *request)
{
    const struct initial_capacity_override *wrapper = (const void *)policy;
    if (!request->capacity && request->need && grow_op_adds(request->op))
        return MAX(wrapper->initial_capacity, request->need);
    return wrapper->delegate->capacity(wrapper->delegate, request);
}

static size_t get_delegate_shrink_threshold(const struct grow_policy *policy, size_t capacity,
                                            size_t elem_size)
{
    const struct initial_capacity_override *wrapper = (const void *)policy;
    return grow_get_policy_shrink_threshold(wrapper->delegate, capacity, elem_size);
}

/*
 * Simulates each initial capacity that is a power of 2 between `median_length` / 8 and 2 *
 * `high_length`, up to MAX_INITIAL_CAPACITY_BYTES.
 */
static void simulate_initial_capacities(const struct what_if_analysis *analysis)
{
    const struct call_site *call_site = analysis->call_site;
    struct initial_capacity_override wrapper = {.policy = *analysis->config.policy,
                                                .delegate = analysis->config.policy};
    wrapper.policy.capacity = compute_overridden_capacity;
    wrapper.policy.shrink_below = get_delegate_shrink_threshold;
    const size_t max_capacity = MAX_INITIAL_CAPACITY_BYTES / analysis->config.elem_size;
    for (size_t capacity = 1; capacity <= max_capacity && capacity < 2 * call_site->high_length;
         capacity *= 2) {
        wrapper.initial_capacity = capacity;
        if (8 * capacity > call_site->median_length)
            simulate_call_site_change(analysis, &wrapper.policy, CHANGE_INITIAL_CAPACITY,
                                      (double)capacity, "");
    }
}

/*
 * Simulates each inline capacity that is a power of 2 between `median_length` / 2 and 2 *
 * `high_length`, up to MAX_RECOMMENDED_INLINE_BYTES.
 */
static void simulate_inline_capacities(const struct what_if_analysis *analysis)
{
    const struct call_site *call_site = analysis->call_site;
    const size_t max_capacity = MAX_RECOMMENDED_INLINE_BYTES / analysis->config.elem_size;
    for (size_t capacity = 1; capacity <= max_capacity && capacity < 2 * call_site->high_length;
         capacity *= 2) {
        if (2 * capacity > call_site->median_length)
            simulate_call_site_change(analysis, analysis->config.policy, CHANGE_INLINE,
                                      (double)capacity, "");
    }
}

void what_if_simulate_changes(struct call_site *call_site,
                              const struct call_site_aggregate *aggregate,
                              const struct op_reconstruction *reconstruction)
{
    const struct log_resize_totals *totals = &aggregate->totals;
    g_autoptr(GArray) sample = sample_op_logs(reconstruction);
    struct what_if_analysis analysis = {.call_site = call_site,
                                        .reconstruction = reconstruction,
                                        .config =
                                            inferred_policy_get_config(reconstruction->policy),
                                        .sample = sample,
                                        .cost_model = fit_resize_cost_model(totals)};
    if (!replay_sampled_op_logs(&analysis, analysis.config.policy, 0, &analysis.baseline))
        return;
    if (has_cpython_policy(&analysis))
        simulate_cpython_factors(&analysis);
    else
        simulate_growth_factors(&analysis, totals->shrink_count > 0);
    if (call_site->source.language == LANGUAGE_PYTHON) /* A script can make none of the others. */
        return;
    if (call_site->is_quadratic && strstr(aggregate->stack.library_function, "reserve"))
        simulate_call_site_change(&analysis, get_container_policy(call_site->source.container, 0),
                                  CHANGE_REMOVE_RESERVE, 0, "");
    if (!call_site->is_quadratic)
        simulate_initial_capacities(&analysis);
    simulate_inline_capacities(&analysis);
    simulate_call_site_change(&analysis, nullptr, CHANGE_RESERVE, 0, "");
}
