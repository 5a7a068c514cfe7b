/* growbench-once: the worker for every mode except warm timing. Each process runs one case. */
#include "worker/memory_usage.h"
#include "worker/modes.h"
#include "worker/module.h"
#include "worker/reply.h"
#include "worker/stepper.h"
#include "worker/timer.h"
#include "worker/watchdog.h"

#include <math.h>
#include <sys/resource.h>

#if __has_include(<valgrind/callgrind.h>)
#include <valgrind/callgrind.h>
#else
#define CALLGRIND_TOGGLE_COLLECT \
    reply_exit_with_error(       \
        "this build cannot count instructions; install valgrind and build again\n")
#endif

/*
 * The minimum duration to report. Below MIN_MEASURABLE_NS, the clock's granularity is at least 10%
 * of the measurement.
 */
constexpr double MIN_MEASURABLE_NS = 100;

static long get_page_fault_count(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt + usage.ru_majflt;
}

/*
 * Mode "cold": measures the time, page faults and peak RSS of a single run of the step list of
 * `config`.
 */
static void run_cold_mode(const struct worker_config *config)
{
    const struct grow_step_list *step_list = config->step_list;
    const size_t module_bytes = module_prefault_code(config->loops);
    void *arrays = worker_allocate_arrays(config, 1);
    const double overhead_ns = timer_measure_overhead_ns(CLOCK_MONOTONIC);
    uint64_t checksum = worker_run_setup_steps(config, arrays, 1);
    const size_t start_size = worker_get_first_array_size(config, arrays);

    const long initial_fault_count = get_page_fault_count();
    const double start_ns = timer_read_ns(CLOCK_MONOTONIC);
    checksum += worker_run_measured_steps(config, arrays, 1);
    double elapsed_ns = timer_read_ns(CLOCK_MONOTONIC) - start_ns - overhead_ns;
    const long fault_count = get_page_fault_count() - initial_fault_count;

    const size_t peak_rss_bytes = read_peak_rss_bytes();
    checksum += config->loops->compute_checksum(arrays, step_list->array_count);
    const double free_start_ns = timer_read_ns(CLOCK_MONOTONIC);
    config->loops->free_arrays(arrays, step_list->array_count);
    if (config->pool)
        grow_pool_trim(config->pool);
    /* Without setup steps, the time includes freeing the arrays, as the warm time does. */
    if (!step_list->setup_step_count)
        elapsed_ns += timer_read_ns(CLOCK_MONOTONIC) - free_start_ns - overhead_ns;

    reply_begin(checksum, start_size, "cold");
    reply_add_measurement(METRIC_PAGE_FAULTS, (double)fault_count);
    /*
     * `module_bytes` is subtracted, because a built-in module has code for several element sizes.
     */
    if (peak_rss_bytes > module_bytes)
        reply_add_measurement(METRIC_PEAK_RSS_BYTES, (double)(peak_rss_bytes - module_bytes));
    if (elapsed_ns >= MIN_MEASURABLE_NS && step_list->op_count)
        reply_add_measurement(METRIC_COLD_NS_PER_OP, elapsed_ns / (double)step_list->op_count);
    reply_end();
}

struct pause_statistics {
    double last_timestamp_ns, max_pause_ns;
    size_t relocation_count; /* The number of ops that changed the buffer's address. */
    size_t relocated_element_count;
    bool has_data_pointer; /* Whether ARRAY_DATA has returned a non-NULL address. */
};

/*
 * Updates `user_data`, a struct pause_statistics, after an op. Reads the clock once per op, so each
 * pause includes about 10 ns of stepper overhead.
 */
static void update_pause_statistics(void *user_data, const struct array_event *event)
{
    struct pause_statistics *statistics = user_data;
    const struct subject_snapshot *before = &event->before, *after = &event->after;
    const double now_ns = timer_read_ns(CLOCK_MONOTONIC);
    const double pause_ns = now_ns - statistics->last_timestamp_ns;
    if (pause_ns > statistics->max_pause_ns)
        statistics->max_pause_ns = pause_ns;
    statistics->last_timestamp_ns = now_ns;
    statistics->has_data_pointer |= after->data != nullptr;
    if (before->data != after->data && before->capacity && after->capacity) {
        statistics->relocation_count++;
        statistics->relocated_element_count += grow_min(before->size, after->size);
    }
}

static void restart_pause_timer(void *user_data)
{
    ((struct pause_statistics *)user_data)->last_timestamp_ns = timer_read_ns(CLOCK_MONOTONIC);
}

/* Mode "pause": measures the latency of the slowest op, and counts the buffer relocations. */
static void run_pause_mode(const struct worker_config *config)
{
    struct pause_statistics statistics = {};
    struct stepper stepper = stepper_create(config, nullptr, &statistics);
    module_prefault_code(config->loops);
    const size_t start_size = stepper_run_setup_steps(&stepper);
    const double overhead_ns = timer_measure_overhead_ns(CLOCK_MONOTONIC);
    stepper.event_callback = update_pause_statistics;
    stepper.read_callback = restart_pause_timer;
    restart_pause_timer(&statistics);
    stepper_run_measured_steps(&stepper);
    stepper.event_callback = nullptr;

    reply_begin(stepper_free_arrays(&stepper), start_size, "cold");
    reply_add_measurement(METRIC_MAX_PAUSE_NS, fmax(0, statistics.max_pause_ns - overhead_ns));
    if (statistics.has_data_pointer || config->is_policy) {
        reply_add_measurement(METRIC_MOVES, (double)statistics.relocation_count);
        reply_add_measurement(METRIC_MOVED_BYTES, (double)(statistics.relocated_element_count *
                                                           config->loops->elem_size));
    }
    reply_end();
}

/*
 * Runs the setup and measured steps of `config` on `arrays`, and returns the checksum. If
 * `collects_instructions`, Callgrind counts the measured steps. Sets `*start_size` to the first
 * array's size after setup.
 */
static uint64_t run_lifetime_with_setup(const struct worker_config *config, void *arrays,
                                        bool collects_instructions, size_t *start_size)
{
    uint64_t checksum = worker_run_setup_steps(config, arrays, 1);
    *start_size = worker_get_first_array_size(config, arrays);
    if (collects_instructions)
        CALLGRIND_TOGGLE_COLLECT;
    checksum += worker_run_measured_steps(config, arrays, 1);
    if (collects_instructions)
        CALLGRIND_TOGGLE_COLLECT;
    checksum += config->loops->compute_checksum(arrays, config->step_list->array_count);
    config->loops->free_arrays(arrays, config->step_list->array_count);
    return checksum;
}

/*
 * Mode "instructions": runs the step list of `config` twice. Callgrind counts only the second run,
 * and only the code that a warm batch times.
 */
static void run_instructions_mode(const struct worker_config *config)
{
    void *arrays = worker_allocate_arrays(config, 1);
    size_t start_size = 0;
    uint64_t checksum;
    if (config->step_list->setup_step_count) {
        run_lifetime_with_setup(config, arrays, false, &start_size);
        checksum = run_lifetime_with_setup(config, arrays, true, &start_size);
    } else {
        checksum =
            config->loops->run_lifetimes(&config->context, arrays, config->step_list, 1, true);
        CALLGRIND_TOGGLE_COLLECT;
        config->loops->run_lifetimes(&config->context, arrays, config->step_list, 1, false);
        CALLGRIND_TOGGLE_COLLECT;
    }
    reply_begin(checksum, start_size, "warm");
    reply_end();
}

static bool has_mode(const struct worker_config *config, const char *mode)
{
    return strcmp(config->mode, mode) == 0;
}

static void run_untimed_mode(struct worker_config *config)
{
    /* A policy needs no watchdog: the model detects a hang before any worker starts. */
    if (!config->is_policy)
        watchdog_start_thread(
            grow_mul_saturating(worker_estimate_element_count(config), config->loops->elem_size));
    if (has_mode(config, "counters"))
        run_counters_mode(config);
    else if (has_mode(config, "survey"))
        run_trace_mode(config);
    else
        run_diagnosis_mode(config);
}

int main(int argc, char **argv)
{
    static struct worker_config config; /* Static, so its pools are still reachable at exit. */
    worker_init(&config, argc, argv);
    if (has_mode(&config, "instructions"))
        run_instructions_mode(&config);
    else if (has_mode(&config, "pause"))
        run_pause_mode(&config);
    else if (has_mode(&config, "cold"))
        run_cold_mode(&config);
    else
        run_untimed_mode(&config);
    return 0;
}
