#include "driver/runner/replies.h"

#include <stdlib.h>
#include <string.h>

json_t *parse_replies(const char *output, GError **error)
{
    g_autoptr(json_t) replies = json_array();
    const char *object_start = strchr(output, '{');
    while (object_start) {
        json_error_t parse_error;
        json_t *reply = json_loads(object_start, JSON_DISABLE_EOF_CHECK, &parse_error);
        if (!reply)
            return FAIL_NULL(error, EXIT_UNMEASURED,
                             "the worker's reply contains NaN or invalid JSON: %s",
                             parse_error.text);
        json_array_append_new(replies, reply);
        object_start = strchr(object_start + parse_error.position, '{');
    }
    if (json_array_size(replies) == 0)
        return FAIL_NULL(error, EXIT_UNMEASURED, "the worker printed no reply");
    return g_steal_pointer(&replies);
}

static void store_probe_sample(const struct probe_request *request, enum metric_id id, double value)
{
    case_result_add_sample(request->result, request->side, id, value);
}

static bool store_counter(const struct probe_request *request,
                          const struct metric_descriptor *metric, const json_t *json_value,
                          GError **error)
{
    u128 value;
    if (!json_is_string(json_value) || parse_u128(json_string_value(json_value), &value))
        return FAIL(error, EXIT_UNMEASURED, "the worker's %s is not a string of digits",
                    metric->name);
    const struct metric_samples *expected =
        case_result_find_side_metric(request->result, request->side, metric->id);
    if (expected && expected->exact_value != value)
        return FAIL(error, EXIT_UNMEASURED, "%s is %s in the model, but %s in the real array",
                    metric->name, format_integer(expected->exact_value).text,
                    format_integer(value).text);
    const bool is_modeled =
        metric->source == SOURCE_MODEL && !case_is_container(request->bench_case);
    case_result_set_counter(request->result, request->side, metric->id,
                            is_modeled ? SAMPLE_SOURCE_MODEL : SAMPLE_SOURCE_COLD, value);
    return true;
}

static bool store_measurement(const struct probe_request *request,
                              const struct metric_descriptor *metric, const json_t *json_value,
                              GError **error)
{
    double value = json_number_value(json_value);
    const bool must_be_positive = g_str_has_suffix(metric->name, "_per_op");
    if (!json_is_number(json_value) || (must_be_positive && value <= 0))
        return FAIL(error, EXIT_UNMEASURED, "the worker's %s is NaN, or not above 0", metric->name);
    if (request->stores_only_counters)
        return true;

    if (metric->id == METRIC_MOVED_BYTES && case_is_container(request->bench_case)) {
        /*
         * The pause probe cannot observe the slot size, so it assumes `elem_size` bytes per slot.
         */
        const size_t slot_size = request->result->slot_size;
        if (slot_size == 0)
            return true;
        value = value / (double)request->bench_case->key.elem_size * (double)slot_size;
    }
    store_probe_sample(request, metric->id, value);
    return true;
}

/*
 * Marks `request->result` incomplete for each metric that `request->kind` should produce but
 * `values` lacks.
 */
static void mark_missing_metrics(const struct probe_request *request, const json_t *values)
{
    struct case_result *result = request->result;
    if (request->kind == PROBE_COLD && !json_object_get(values, "peak_rss_bytes"))
        case_result_mark_incomplete(result, "peak_rss_bytes: /proc/self/status has no VmHWM");
    if (request->kind != PROBE_COUNTERS || request->stores_only_counters)
        return;
    if (!json_object_get(values, "heap_bytes"))
        case_result_mark_incomplete(result, HEAP_NOT_OBSERVED);
    const json_t *slot_size = json_object_get(values, "slot_size");
    if (slot_size && json_integer_value(slot_size) == 0 && json_object_get(values, "capacity"))
        case_result_mark_incomplete(
            result, "the byte counters: the container's slot size is unknown, since its blocks and "
                    "the addresses of its elements do not determine it");
}

bool store_reply_metrics(const struct probe_request *request, json_t *reply, GError **error)
{
    static const char *const section_names[] = {[PROBE_COUNTERS] = "model",
                                                [PROBE_WARM] = "warm",
                                                [PROBE_COLD] = "cold",
                                                [PROBE_PAUSE] = "cold"};
    /* The only metric of PROBE_INSTRUCTIONS is in callgrind's output, not in `reply`. */
    if (request->kind == PROBE_INSTRUCTIONS)
        return true;
    json_t *values = json_object_get(reply, section_names[request->kind]);
    if (json_object_size(values) == 0)
        return FAIL(error, EXIT_UNMEASURED, "the worker's reply has no values");
    mark_missing_metrics(request, values);
    if (request->kind == PROBE_COUNTERS)
        request->result->slot_size =
            (size_t)json_integer_value(json_object_get(values, "slot_size"));

    const char *name;
    json_t *value;
    json_object_foreach(values, name, value)
    {
        const struct metric_descriptor *metric = metric_find_descriptor(name);
        if (!metric) /* The base may be a newer build, with more metrics. */
            continue;
        const bool ok = metric_is_counter(metric)
                            ? store_counter(request, metric, value, error)
                            : store_measurement(request, metric, value, error);
        if (!ok)
            return false;
    }
    return true;
}

void mark_instruction_count_missing(const struct probe_request *request, const char *cause)
{
    g_autofree char *reason = g_strconcat(request->side == SIDE_BASE ? "the base's " : "",
                                          "instructions: ", cause, nullptr);
    case_result_mark_incomplete(request->result, reason);
}

void store_instruction_count(const struct probe_request *request, const char *callgrind_stderr)
{
    static const char total_label[] = "Collected : ";
    const char *total = strstr(callgrind_stderr, total_label);
    const long long count = total ? strtoll(total + strlen(total_label), nullptr, 10) : 0;
    if (count > 0)
        store_probe_sample(request, METRIC_INSTRUCTIONS, (double)count);
    else
        mark_instruction_count_missing(request, "callgrind counted none");
}

/*
 * Uses the last export, because newer versions of hyperfine export after each benchmark and again
 * at the end.
 */
const json_t *find_hyperfine_runs(const json_t *replies)
{
    const json_t *last_export = json_array_get(replies, json_array_size(replies) - 1);
    const json_t *benchmark = json_array_get(json_object_get(last_export, "results"), 0);
    const json_t *measurements = json_object_get(benchmark, "measurements");
    return measurements ? measurements : json_object_get(benchmark, "times");
}

/*
 * Returns the wall-clock time of `run`, or 0 if `run` has no time in seconds. `run` is a number in
 * hyperfine 1, and an object in hyperfine 2.
 */
static double get_wall_clock_seconds(const json_t *run)
{
    const json_t *wall_clock = json_object_get(run, "time_wall_clock");
    const char *unit = json_string_value(json_object_get(wall_clock, "unit"));
    if (unit && strcmp(unit, "second") != 0)
        return 0;
    return json_number_value(wall_clock ? json_object_get(wall_clock, "value") : run);
}

void store_process_times(const struct probe_request *request, const json_t *replies)
{
    const json_t *runs = find_hyperfine_runs(replies);
    bool has_all_times = json_array_size(runs) > 0;
    for (size_t i = 0; i < json_array_size(runs); i++)
        has_all_times &= get_wall_clock_seconds(json_array_get(runs, i)) > 0;
    if (!has_all_times) {
        case_result_mark_incomplete(request->result,
                                    "process_ms: hyperfine reported no times in seconds");
        return;
    }
    for (size_t i = 0; i < json_array_size(runs); i++)
        store_probe_sample(request, METRIC_PROCESS_MS,
                           1e3 * get_wall_clock_seconds(json_array_get(runs, i)));
}
