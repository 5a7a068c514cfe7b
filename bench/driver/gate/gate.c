#include "driver/gate/gate.h"

#include "analysis/paired_test.h"
#include "driver/cases/budget.h"
#include "driver/gate/same_code.h"
#include "driver/runner/case_metadata.h"
#include "driver/runner/pairing.h"
#include "driver/runner/worker_command.h"
#include "util/clock.h"
#include "util/interrupt.h"

constexpr size_t PAIRS_PER_BLOCK = 20;
/* The time limit of LAYER_TIME, measured from the end of the other layers. */
constexpr double TIME_LAYER_SECONDS = 40;
constexpr size_t LARGE_CASE_BYTES = 32 << 20;
constexpr double MAX_LARGE_CASE_HEAP_BYTES = 1 << 30;

/*
 * The time and memory limits of a gate case. They are required because a real array, unlike the
 * model, executes every op.
 */
static const struct budget case_budget = {
    .seconds = 20, .bytes = (size_t)2 << 30, .is_fixed = true};
constexpr double BUDGETED_LIFETIME_COUNT = 20;

struct gate_context {
    const struct gate_config *config;
    struct workers *workers;
    struct code_comparator *comparator;
};

struct case_key gate_get_case_key(const struct bench_case *bench_case)
{
    struct case_key key = bench_case->key;
    if (!case_is_container(bench_case))
        key.subject = bench_case->policy_spec->label;
    return key;
}

/*
 * Returns whether `layer`, which is LAYER_INSTRUCTIONS or LAYER_TIME, checks `bench_case`. Neither
 * layer applies if METRIC_OPS is 0.
 */
static bool is_layer_applicable(const struct gate_config *config, enum layer layer,
                                const struct bench_case *bench_case)
{
    return config->has_layer[layer] && layer <= bench_case->last_layer &&
           bench_case->simulation->counters[METRIC_OPS] > 0;
}

static bool is_in_baseline(const struct gate_config *config, const struct case_result *result)
{
    return config->baseline && run_find_result(config->baseline, &result->key);
}

/*
 * Tests whether the base can run `base_request->bench_case`, which the head cannot. If so, stores
 * the base's METRIC_OPS in `base_request->result`, which makes the case a regression instead of a
 * skip.
 */
static void run_base_support_probe(struct workers *workers,
                                   const struct probe_request *base_request)
{
    g_autoptr(Run) scratch_run = run_new();
    struct probe_request request = *base_request;
    request.kind = PROBE_COUNTERS;
    request.result = run_ensure_result(scratch_run, &base_request->result->key);
    workers_run_probe(workers, &request, nullptr);
    const struct metric_samples *op_count =
        case_result_find_side_metric(request.result, SIDE_BASE, METRIC_OPS);
    if (op_count)
        case_result_set_counter(base_request->result, SIDE_BASE, METRIC_OPS, op_count->source,
                                op_count->exact_value);
}

/* Converts the failure of `result` into a skip that does not affect the exit status. */
static void mark_result_unsupported(struct case_result *result)
{
    case_result_mark_skipped(result, result->failure_reason);
    g_clear_pointer(&result->failure_reason, g_free);
    result->lacks_op = true;
}

/* Runs a probe of `kind` on the head of `pair`, and then on the base if `has_base`. */
static void run_head_and_base_probes(const struct gate_context *context,
                                     const struct case_pair *pair, enum probe_kind kind,
                                     bool has_base)
{
    struct case_result *result = pair->result;
    if (is_result_skipped_or_failed(result))
        return;
    const bool is_optional = pair->head->is_optional;
    struct probe_request request = {
        .bench_case = pair->head, .kind = kind, .result = result, .stores_only_counters = true};
    workers_run_probe(context->workers, &request, nullptr);

    if (has_base) {
        request.worker_directory = context->config->base_directory;
        request.side = SIDE_BASE;
        const bool is_unsupported_by_head =
            result->failure_reason ? is_optional : result->lacks_op && kind == PROBE_COUNTERS;
        if (is_unsupported_by_head)
            run_base_support_probe(context->workers, &request);
        else
            workers_run_probe(context->workers, &request, nullptr);
    }

    const bool is_supported_by_base = case_result_find_side_metric(result, SIDE_BASE, METRIC_OPS) ||
                                      is_in_baseline(context->config, result);
    if (is_optional && result->failure_reason && !is_supported_by_base)
        mark_result_unsupported(result);
}

/*
 * Returns whether identical code makes counting instructions unnecessary for `bench_case`. With
 * --base, selecting the instruction layer without the time layer explicitly requests the
 * instruction counts, so this function then returns false.
 */
static bool can_skip_instruction_count(const struct gate_context *context,
                                       const struct bench_case *bench_case)
{
    const struct gate_config *config = context->config;
    const bool is_timed_against_build = config->base_directory && config->has_layer[LAYER_TIME];
    if (!bench_case->base_module && !is_timed_against_build)
        return false;
    return case_has_same_code(context->comparator, bench_case, TIMED_WORKER) &&
           case_has_same_code(context->comparator, bench_case, ONCE_WORKER);
}

/* The thread pool's task: runs the counter and instruction layers for one struct case_pair. */
static void measure_untimed_layers(void *task, void *user_data)
{
    const struct case_pair *pair = task;
    const struct gate_context *context = user_data;
    const struct gate_config *config = context->config;
    const bool has_base_module = pair->head->base_module != nullptr;
    if (config->has_layer[LAYER_COUNTERS])
        run_head_and_base_probes(context, pair, PROBE_COUNTERS, has_base_module);
    if (!is_layer_applicable(config, LAYER_INSTRUCTIONS, pair->head))
        return;
    if (can_skip_instruction_count(context, pair->head))
        pair->result->has_same_code = true;
    else
        run_head_and_base_probes(context, pair, PROBE_INSTRUCTIONS,
                                 has_base_module || config->base_directory);
}

/*
 * Marks `pair->result` as skipped if its estimated cost exceeds `case_budget`. Marks it as failed
 * instead if the case is in the baseline: the case was within the budget when the baseline was
 * written, so its counters have increased.
 */
static void enforce_estimated_budget(const struct gate_config *config, const struct case_pair *pair)
{
    const double estimated_seconds =
        BUDGETED_LIFETIME_COUNT * case_estimate_lifetime_seconds(pair->head);
    g_autofree char *reason = budget_find_skip_reason(&case_budget, pair->head, estimated_seconds);
    if (!reason)
        return;
    if (is_in_baseline(config, pair->result)) {
        case_result_mark_failed(pair->result, reason);
    } else {
        case_result_mark_skipped(pair->result, reason);
        pair->result->lacks_op = pair->head->is_optional;
    }
}

/*
 * Returns the result in `pairs` with the largest `n` that has METRIC_PEAK_HEAP_BYTES and the
 * subject and element size of `key`. Returns NULL if there is none.
 */
static const struct case_result *find_largest_measured_result(const GArray *pairs,
                                                              const struct case_key *key)
{
    const struct case_result *largest = nullptr;
    for (size_t i = 0; i < pairs->len; i++) {
        const struct case_result *result = g_array_index(pairs, struct case_pair, i).result;
        if (result->key.subject != key->subject || result->key.elem_size != key->elem_size)
            continue;
        if (result->key.n == NO_SIZE || !case_result_find_metric(result, METRIC_PEAK_HEAP_BYTES))
            continue;
        if (!largest || result->key.n > largest->key.n)
            largest = result;
    }
    return largest;
}

/*
 * The model does not account for a container that wraps or boxes its elements. This function
 * therefore extrapolates the peak heap of `result` from find_largest_measured_result() of `pairs`,
 * and skips `result` if the estimate exceeds MAX_LARGE_CASE_HEAP_BYTES.
 */
static void enforce_heap_limit(const GArray *pairs, struct case_result *result)
{
    const struct case_result *measured = find_largest_measured_result(pairs, &result->key);
    if (!measured || result->failure_reason)
        return;
    const double bytes_per_element =
        get_metric_median(measured, METRIC_PEAK_HEAP_BYTES) / (double)measured->key.n;
    if (bytes_per_element * (double)result->key.n > MAX_LARGE_CASE_HEAP_BYTES) {
        case_result_mark_skipped(result,
                                 "the container uses too much memory per element for this size");
        result->lacks_op = true;
    }
}

static bool is_large_optional_case(const struct bench_case *bench_case)
{
    return bench_case->is_optional && bench_case->n * bench_case->key.elem_size >= LARGE_CASE_BYTES;
}

/* Calls measure_untimed_layers() for each of `pair_pointers`, with one thread per core. */
static bool measure_pairs_in_parallel(struct gate_context *context, const GPtrArray *pair_pointers,
                                      GError **error)
{
    GThreadPool *pool = g_thread_pool_new(measure_untimed_layers, context,
                                          (int)g_get_num_processors(), true, error);
    if (!pool)
        return false;
    for (size_t i = 0; i < pair_pointers->len; i++)
        g_thread_pool_push(pool, pair_pointers->pdata[i], nullptr);
    g_thread_pool_free(pool, false, true);
    return true;
}

/*
 * Runs the counter and instruction layers for `pairs`. Measures the optional cases of at least
 * LARGE_CASE_BYTES last, because enforce_heap_limit() uses the results of the other cases.
 */
static bool measure_untimed_pairs(struct gate_context *context, const GArray *pairs, GError **error)
{
    g_autoptr(GPtrArray) regular_pairs = g_ptr_array_new();
    g_autoptr(GPtrArray) large_pairs = g_ptr_array_new();
    for (size_t i = 0; i < pairs->len; i++) {
        struct case_pair *pair = &g_array_index(pairs, struct case_pair, i);
        g_ptr_array_add(is_large_optional_case(pair->head) ? large_pairs : regular_pairs, pair);
    }
    if (!measure_pairs_in_parallel(context, regular_pairs, error))
        return false;
    for (size_t i = 0; i < large_pairs->len; i++) {
        const struct case_pair *pair = large_pairs->pdata[i];
        enforce_heap_limit(pairs, pair->result);
    }
    return measure_pairs_in_parallel(context, large_pairs, error);
}

/*
 * Returns a new array of the elements of `pairs` that the time layer must measure. Omits those
 * whose head and base have the same code, and sets `has_same_code` in their results. Sets
 * `metadata->has_same_code` if at least one case was compared and none differs.
 */
static GArray *select_timed_pairs(const struct gate_context *context, const GArray *pairs,
                                  struct gate_metadata *metadata)
{
    GArray *timed_pairs = g_array_new(false, false, sizeof(struct case_pair));
    bool has_unchanged_case = false, has_changed_case = false;
    for (size_t i = 0; i < pairs->len; i++) {
        const struct case_pair *pair = &g_array_index(pairs, struct case_pair, i);
        const bool is_timed = is_layer_applicable(context->config, LAYER_TIME, pair->head);
        const bool has_base =
            pair->head->base_module || (context->config->base_directory && is_timed);
        if (!has_base)
            continue;
        if (case_has_same_code(context->comparator, pair->head, TIMED_WORKER)) {
            has_unchanged_case = true;
            pair->result->has_same_code |= is_timed;
        } else {
            has_changed_case = true;
            if (is_timed)
                g_array_append_vals(timed_pairs, pair, 1);
        }
    }
    metadata->has_same_code = has_unchanged_case && !has_changed_case;
    return timed_pairs;
}

/*
 * Returns a new array of struct case_pair that pairs each case of `list` with itself and with a new
 * result in `run`. Applies enforce_estimated_budget() to each pair.
 */
static GArray *create_case_pairs(struct run *run, const struct case_list *list,
                                 const struct gate_config *config)
{
    GArray *pairs = g_array_new(false, false, sizeof(struct case_pair));
    for (size_t i = 0; i < list->cases->len; i++) {
        const struct bench_case *bench_case = list->cases->pdata[i];
        if (case_is_container(bench_case))
            store_case_metadata(run, bench_case);
        const struct case_key key = gate_get_case_key(bench_case);
        const struct case_pair pair = {
            .base = bench_case, .head = bench_case, .result = run_ensure_result(run, &key)};
        enforce_estimated_budget(config, &pair);
        g_array_append_val(pairs, pair);
    }
    return pairs;
}

bool gate_measure_cases(struct run *run, const struct case_list *list, struct workers *workers,
                        const struct gate_config *config, GError **error)
{
    g_autoptr(CodeComparator) comparator =
        code_comparator_new(workers->directory, config->base_directory);
    struct gate_context context = {.config = config, .workers = workers, .comparator = comparator};
    g_autoptr(GArray) pairs = create_case_pairs(run, list, config);
    if (!measure_untimed_pairs(&context, pairs, error) || !check_not_interrupted(error))
        return false;

    g_autoptr(GArray) timed_pairs = select_timed_pairs(&context, pairs, &run->metadata.gate);
    const struct pairing_options options = {
        .base_directory = config->base_directory,
        .design = run_init_pair_design(run, PAIRS_PER_BLOCK),
        .deadline_seconds = get_monotonic_seconds() + TIME_LAYER_SECONDS,
    };
    return measure_pairs(workers, timed_pairs, &options, error);
}
