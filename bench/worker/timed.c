/* growbench-timed: the worker that measures one warm sample of one case. */
#include "worker/aging.h"
#include "worker/config.h"
#include "worker/reply.h"
#include "worker/scratch.h"
#include "worker/shim.h"
#include "worker/timer.h"

#include <math.h>

constexpr double TARGET_SAMPLE_NS = 5e6;
constexpr double TARGET_LIFETIME_BATCH_NS = 1e5;
/*
 * The target duration of a batch with setup steps. It is less than TARGET_LIFETIME_BATCH_NS because
 * all copies of the arrays are live at once, which affects malloc and the caches.
 */
constexpr double TARGET_COPY_BATCH_NS = 2e3;
/*
 * Calibration stops increasing `repeat_count` when the CPU time of a batch, including its untimed
 * setup, reaches MAX_BATCH_CPU_NS.
 */
constexpr double MAX_BATCH_CPU_NS = 2e7;
/* The duration of about ten reads of the monotonic clock. */
constexpr double MIN_MEASURABLE_NS = 250;
/*
 * The minimum duration of a batch that is timed with the CPU clock, which takes about 500 ns to
 * read.
 */
constexpr double MIN_CPU_CLOCK_BATCH_NS = 5e4;
constexpr int MAX_COPY_BATCH_BYTES = 64 << 20;
constexpr int MAX_BATCH_COUNT = 200;

struct sampler {
    struct worker_config config;
    void *arrays;
    size_t repeat_count; /* The number of lifetimes or copies in one batch. */
    clockid_t clock;
    double clock_overhead_ns;
    uint64_t full_checksum;  /* The checksum of one lifetime, over all elements. */
    uint64_t batch_checksum; /* The checksum of one lifetime, as a timed batch computes it. */
    size_t start_size;       /* The size of the first array after the setup steps. */
    /* The duration of the first lifetime on the aged heap, with a full checksum. */
    double first_lifetime_ns;
};

static bool has_setup_steps(const struct sampler *sampler)
{
    return sampler->config.step_list->setup_step_count > 0;
}

/* Returns the size in bytes of one copy of the array objects of `config`, without their buffers. */
static size_t get_array_objects_bytes(const struct worker_config *config)
{
    return config->step_list->array_count * config->loops->array_bytes;
}

/*
 * Runs a batch for a step list with setup steps: sets up `sampler->repeat_count` copies of the
 * arrays, then runs the measured steps on each. Returns the duration of the measured steps in
 * nanoseconds.
 */
static double run_batch_with_setup(struct sampler *sampler, uint64_t *checksum)
{
    const struct worker_config *config = &sampler->config;
    const size_t array_count = config->step_list->array_count,
                 copy_bytes = get_array_objects_bytes(config);
    *checksum = worker_run_setup_steps(config, sampler->arrays, sampler->repeat_count);
    sampler->start_size = worker_get_first_array_size(config, sampler->arrays);

    const double start_ns = timer_read_ns(sampler->clock);
    *checksum += worker_run_measured_steps(config, sampler->arrays, sampler->repeat_count);
    const double elapsed_ns = timer_read_ns(sampler->clock) - start_ns;

    for (size_t i = 0; i < sampler->repeat_count; i++)
        *checksum +=
            config->loops->compute_checksum((char *)sampler->arrays + i * copy_bytes, array_count);
    config->loops->free_arrays(sampler->arrays, sampler->repeat_count * array_count);
    return elapsed_ns;
}

/*
 * Runs a batch for a step list without setup steps: `sampler->repeat_count` consecutive lifetimes,
 * each from initialization to free. Returns their duration in nanoseconds.
 */
static double run_lifetime_batch(struct sampler *sampler, bool is_full_checksum, uint64_t *checksum)
{
    const struct worker_config *config = &sampler->config;
    const double start_ns = timer_read_ns(sampler->clock);
    *checksum = config->loops->run_lifetimes(&config->context, sampler->arrays, config->step_list,
                                             sampler->repeat_count, is_full_checksum);
    return timer_read_ns(sampler->clock) - start_ns;
}

/*
 * Runs one batch of `sampler`, and returns the duration in nanoseconds, without the clock overhead,
 * and at least 1.
 */
static double run_batch(struct sampler *sampler, bool is_full_checksum, uint64_t *checksum)
{
    const double elapsed_ns = has_setup_steps(sampler)
                                  ? run_batch_with_setup(sampler, checksum)
                                  : run_lifetime_batch(sampler, is_full_checksum, checksum);
    return fmax(1, elapsed_ns - sampler->clock_overhead_ns);
}

/*
 * Like run_batch(), but exits with an error if the checksum differs from `batch_checksum` times
 * `repeat_count`.
 */
static double run_verified_batch(void *user_data)
{
    struct sampler *sampler = user_data;
    uint64_t checksum;
    const double batch_ns = run_batch(sampler, false, &checksum);
    if (checksum != sampler->batch_checksum * sampler->repeat_count)
        reply_exit_with_error(
            "wrong checksum: two batches of the same steps produced different results\n");
    return batch_ns;
}

static void set_sampler_clock(struct sampler *sampler, clockid_t clock)
{
    sampler->clock = clock;
    sampler->clock_overhead_ns = timer_measure_overhead_ns(clock);
}

/*
 * Returns the maximum `sampler->repeat_count`. With setup steps, all copies of the arrays are live
 * at once and must fit in MAX_COPY_BATCH_BYTES. Otherwise returns SIZE_MAX.
 */
static size_t compute_max_repeat_count(const struct sampler *sampler)
{
    if (!has_setup_steps(sampler))
        return SIZE_MAX;
    const struct worker_config *config = &sampler->config;
    const size_t bytes_per_copy =
        grow_mul_saturating(worker_estimate_element_count(config), 2 * config->loops->elem_size);
    return grow_max(1, MAX_COPY_BATCH_BYTES / bytes_per_copy);
}

/*
 * Sets `sampler->repeat_count` to `repeat_count`. If the step list has setup steps, reallocates
 * `sampler->arrays` for `repeat_count` copies.
 */
static void set_repeat_count(struct sampler *sampler, size_t repeat_count)
{
    if (has_setup_steps(sampler)) {
        scratch_free(sampler->arrays,
                     sampler->repeat_count * get_array_objects_bytes(&sampler->config));
        sampler->arrays = worker_allocate_arrays(&sampler->config, repeat_count);
    }
    sampler->repeat_count = repeat_count;
}

static void run_first_lifetime(struct sampler *sampler)
{
    sampler->arrays = worker_allocate_arrays(&sampler->config, 1);
    sampler->repeat_count = 1;
    set_sampler_clock(sampler, CLOCK_THREAD_CPUTIME_ID);
    sampler->first_lifetime_ns = run_batch(sampler, true, &sampler->full_checksum);
}

/*
 * Runs warm-up batches of increasing `repeat_count` until a batch reaches `target_ns`,
 * MAX_BATCH_CPU_NS or `max_repeat_count`, and selects `sampler->clock`. Returns the number of
 * batches that the sample should have.
 */
static size_t calibrate_batches(struct sampler *sampler, size_t max_repeat_count)
{
    const double target_ns =
        has_setup_steps(sampler) ? TARGET_COPY_BATCH_NS : TARGET_LIFETIME_BATCH_NS;
    set_sampler_clock(sampler, CLOCK_MONOTONIC);

    /*
     * `cpu_ns` is CPU time, so that a preemption cannot make a batch appear to exceed
     * MAX_BATCH_CPU_NS.
     */
    double cpu_start_ns = timer_read_ns(CLOCK_THREAD_CPUTIME_ID);
    double batch_ns = run_batch(sampler, false, &sampler->batch_checksum);
    double cpu_ns = timer_read_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_start_ns;
    while (batch_ns < target_ns && cpu_ns < MAX_BATCH_CPU_NS &&
           sampler->repeat_count < max_repeat_count) {
        /* With powers of two, separate processes almost always select the same `repeat_count`. */
        const size_t factor = batch_ns < target_ns / 32 && cpu_ns < MAX_BATCH_CPU_NS / 8 ? 8 : 2;
        set_repeat_count(sampler, grow_min(max_repeat_count, sampler->repeat_count * factor));
        cpu_start_ns = timer_read_ns(CLOCK_THREAD_CPUTIME_ID);
        batch_ns = run_verified_batch(sampler);
        cpu_ns = timer_read_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_start_ns;
    }
    if (batch_ns < MIN_MEASURABLE_NS)
        reply_exit_with_skip_reason(SKIP_UNAVAILABLE,
                                    "the measured steps are too short to time, relative to their "
                                    "setup; increase the number of pops or rounds");
    if (batch_ns >= MIN_CPU_CLOCK_BATCH_NS)
        set_sampler_clock(sampler, CLOCK_THREAD_CPUTIME_ID);
    const double min_batch_count = cpu_ns < 10 * TARGET_SAMPLE_NS ? 3 : 1;
    return (size_t)fmin(MAX_BATCH_COUNT, fmax(min_batch_count, TARGET_SAMPLE_NS / cpu_ns));
}

int main(int argc, char **argv)
{
    static struct sampler sampler;
    worker_init(&sampler.config, argc, argv);
    age_heap();
    const size_t max_repeat_count = compute_max_repeat_count(&sampler);
    run_first_lifetime(&sampler);
    const size_t batch_count = calibrate_batches(&sampler, max_repeat_count);

    struct shim_result result;
    if (!shim_measure_batches(run_verified_batch, &sampler, batch_count, &result))
        reply_exit_with_error("Google Benchmark gave no result\n");
    const double ops_per_lifetime = (double)sampler.config.step_list->op_count;
    const double ops_per_batch = (double)sampler.repeat_count * ops_per_lifetime;
    reply_begin(sampler.full_checksum, sampler.start_size, "warm");
    reply_add_measurement(METRIC_NS_PER_OP, result.min_ns / ops_per_batch);
    reply_add_measurement(METRIC_MEAN_NS_PER_OP, result.mean_ns / ops_per_batch);
    reply_add_measurement(METRIC_FIRST_NS_PER_OP, sampler.first_lifetime_ns / ops_per_lifetime);
    reply_end();
    return 0;
}
