#include "profiler/sampler/estimate.h"

#include "profiler/shift.h"

#include <math.h>

constexpr size_t MIN_BURST_COUNT = 3;
constexpr size_t MAX_SEARCH_BURST_COUNT = 20;
constexpr double UNSAMPLED_NS = 6e6; /* The time that sampling may miss at either end of a loop. */
/* The minimum durations of a pass, in units of `trap_ns`. */
constexpr double MIN_CALIBRATED_DURATION = 0.2; /* For an estimate that exact counts confirm. */
constexpr double MIN_TIMED_DURATION = 3;        /* For an estimate from timing alone. */
constexpr double MIN_BURST_DURATION = 3;        /* For using the speed of a single burst. */

struct estimator {
    GArray *bursts; /* Of struct burst; those that have passes. */
    GArray *groups;
    double median_ns_per_byte;
    double speed_factor; /* The normal speed of the loop, relative to that of the timed passes. */
    double distance;     /* The mean number of elements that a pass inserts or removes. */
    size_t elem_size;
    unsigned flags;
};

static const struct burst *get_burst(const struct estimator *estimator, size_t index)
{
    return &g_array_index(estimator->bursts, struct burst, index);
}

static double get_mean_bytes(const struct burst *burst)
{
    double bytes = 0;
    for (size_t i = 0; i < burst->pass_count; i++)
        bytes += burst->passes[i].shifted_bytes;
    return bytes / (double)burst->pass_count;
}

static double get_ns_per_byte(const struct burst *burst)
{
    return burst->timed_bytes > 0 ? burst->timed_ns / burst->timed_bytes : 0;
}

static double get_relative_duration(const struct burst *burst)
{
    return burst->timed_bytes > 0 ? burst->timed_ns / (double)burst->pass_count / burst->trap_ns
                                  : 0;
}

static int compare_doubles(const void *a, const void *b)
{
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

/* Sorts `values`, and returns the median. `count` must be positive. */
static double find_median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return values[count / 2];
}

static double get_median(const struct estimator *estimator,
                         double (*get_value)(const struct burst *))
{
    g_autofree double *values = g_new(double, estimator->bursts->len);
    for (size_t i = 0; i < estimator->bursts->len; i++)
        values[i] = get_value(get_burst(estimator, i));
    return find_median(values, estimator->bursts->len);
}

static double estimate_ns_per_byte(const struct estimator *estimator, const struct burst *burst)
{
    constexpr double MAX_SPEED_RATIO = 3; /* Limits the effect of an outlier. */
    const double median = estimator->median_ns_per_byte;
    if (get_mean_bytes(burst) * median < MIN_BURST_DURATION * burst->trap_ns)
        return median / estimator->speed_factor;
    return fmax(get_ns_per_byte(burst), median / MAX_SPEED_RATIO) / estimator->speed_factor;
}

/* Returns the change in size from one pass of `burst` to the next if it is one element, or 0. */
static double get_size_step(const struct estimator *estimator, const struct burst *burst)
{
    const double step = burst->passes[1].shifted_bytes - burst->passes[0].shifted_bytes;
    return burst->pass_count == 2 && fabs(step) == (double)estimator->elem_size ? step : 0;
}

/*
 * Returns the number of passes from `previous` to `burst`, or 0 if it is unknown. It follows from
 * the displacement, or from the change in size if each pass changes the size by one element.
 */
static double get_exact_count(const struct estimator *estimator, const struct burst *previous,
                              const struct burst *burst)
{
    if (burst->displacement)
        return (double)burst->displacement / estimator->distance;
    const double step = get_size_step(estimator, burst);
    if (step == 0 || step != get_size_step(estimator, previous))
        return 0;
    return fmax(0, (get_mean_bytes(burst) - get_mean_bytes(previous)) / step);
}

/*
 * A trap leaves the caches and the branch predictor cold, so timed passes are slow. Sets
 * `speed_factor` from the intervals that have an exact count. Returns false if too few have one.
 */
static bool calibrate_speed(struct estimator *estimator)
{
    constexpr double MIN_FACTOR = 0.6;
    constexpr double MAX_FACTOR = 3;
    constexpr double MAX_DEVIATION = 2.5; /* Of an interval's factor from the median. */
    const size_t burst_count = estimator->bursts->len;
    g_autofree double *factors = g_new0(double, burst_count);
    g_autofree double *timed_counts = g_new0(double, burst_count);
    size_t count = 0;
    for (size_t i = 1; i < burst_count; i++) {
        const struct burst *previous = get_burst(estimator, i - 1),
                           *burst = get_burst(estimator, i);
        const double speed = (1 / estimate_ns_per_byte(estimator, previous) +
                              1 / estimate_ns_per_byte(estimator, burst)) /
                             2;
        timed_counts[count] = (burst->loop_ns - previous->loop_ns) * speed * 2 /
                              (get_mean_bytes(previous) + get_mean_bytes(burst));
        factors[count] = get_exact_count(estimator, previous, burst) / timed_counts[count];
        count += factors[count] > 0;
    }
    if (count < 2 || 4 * count < burst_count)
        return false;
    g_autofree double *sorted_factors = g_memdup2(factors, count * sizeof *factors);
    const double median = find_median(sorted_factors, count);
    if (median < MIN_FACTOR || median > MAX_FACTOR)
        return false;
    double exact_sum = 0, timed_sum = 0;
    for (size_t i = 0; i < count; i++) {
        if (factors[i] > median / MAX_DEVIATION && factors[i] < median * MAX_DEVIATION) {
            exact_sum += factors[i] * timed_counts[i];
            timed_sum += timed_counts[i];
        }
    }
    estimator->speed_factor = exact_sum / timed_sum;
    return true;
}

/* Returns the mean of the known distances, or 1 if there are none. */
static double get_mean_distance(const GArray *bursts)
{
    double sum = 0, count = 0;
    for (size_t i = 0; i < bursts->len; i++) {
        const size_t distance = g_array_index(bursts, struct burst, i).distance;
        sum += (double)distance;
        count += distance > 0;
    }
    return count > 0 ? sum / count : 1;
}

/* Sets the speed of the loop. Returns false if its passes are too short for that. */
static bool estimate_speed(struct estimator *estimator)
{
    const double duration = get_median(estimator, get_relative_duration);
    estimator->median_ns_per_byte = get_median(estimator, get_ns_per_byte);
    estimator->speed_factor = 1;
    return duration >= MIN_CALIBRATED_DURATION &&
           (calibrate_speed(estimator) || duration >= MIN_TIMED_DURATION);
}

static unsigned get_head_flag(const struct pass *pass)
{
    return is_head_shift((size_t)pass->offset_bytes, (size_t)pass->shifted_bytes) ? SHIFT_IS_AT_HEAD
                                                                                  : 0;
}

/* Adds `addend` to the group that has the same flags and the same binary order of magnitude. */
static void add_to_groups(GArray *groups, struct shift_group addend)
{
    for (size_t i = 0; i < groups->len; i++) {
        struct shift_group *group = &g_array_index(groups, struct shift_group, i);
        if (group->flags != addend.flags || ilogb(group->shifted_bytes / group->count) !=
                                                ilogb(addend.shifted_bytes / addend.count))
            continue;
        group->count += addend.count;
        group->shifted_bytes += addend.shifted_bytes;
        group->distance_bytes += addend.distance_bytes;
        group->offset_bytes += addend.offset_bytes;
        group->ms += addend.ms;
        return;
    }
    g_array_append_val(groups, addend);
}

/* Attributes `ns` to `total_count` passes like those of `burst`, scaled to `mean_bytes`. */
static void add_interval(struct estimator *estimator, const struct burst *burst, double ns,
                         double total_count, double mean_bytes)
{
    if (ns <= 0)
        return;
    const double count = total_count / (double)burst->pass_count;
    const double scale = mean_bytes / get_mean_bytes(burst);
    for (size_t i = 0; i < burst->pass_count; i++) {
        const struct pass *pass = &burst->passes[i];
        const double bytes = count * scale * pass->shifted_bytes;
        add_to_groups(estimator->groups,
                      (struct shift_group){.flags = estimator->flags | get_head_flag(pass),
                                           .count = count,
                                           .shifted_bytes = bytes,
                                           .distance_bytes = count * estimator->distance *
                                                             (double)estimator->elem_size,
                                           .offset_bytes = count * scale * pass->offset_bytes,
                                           .ms = ns / 1e6 * bytes / (total_count * mean_bytes)});
    }
}

/* Returns whether the pass size is strictly monotonic in the bursts around `index`. */
static bool is_monotonic(const struct estimator *estimator, size_t index)
{
    constexpr size_t WINDOW_SIZE = 5;
    const size_t size = MIN(WINDOW_SIZE, estimator->bursts->len);
    const size_t start = MIN(index - MIN(index, size / 2), estimator->bursts->len - size);
    size_t increase_count = 0, decrease_count = 0;
    for (size_t i = start + 1; i < start + size; i++) {
        const double change =
            get_mean_bytes(get_burst(estimator, i)) - get_mean_bytes(get_burst(estimator, i - 1));
        increase_count += change > 0;
        decrease_count += change < 0;
    }
    return MAX(increase_count, decrease_count) == size - 1;
}

/*
 * Returns the pass size at `end_ns`. While an array drains or fills, the square of its size is
 * linear in the loop's time, so it follows from the bursts at `index` and `neighbor_index`.
 */
static double predict_bytes(const struct estimator *estimator, size_t index, size_t neighbor_index,
                            double end_ns)
{
    const struct burst *burst = get_burst(estimator, index);
    const struct burst *neighbor = get_burst(estimator, neighbor_index);
    const double bytes = get_mean_bytes(burst);
    if (!is_monotonic(estimator, index) || neighbor->loop_ns == burst->loop_ns)
        return bytes;
    const double slope =
        (pow(get_mean_bytes(neighbor), 2) - pow(bytes, 2)) / (neighbor->loop_ns - burst->loop_ns);
    return sqrt(fmax(0, pow(bytes, 2) + slope * (end_ns - burst->loop_ns)));
}

/* Attributes the time between the burst at `index` and `end_ns` to that burst. */
static void add_burst_side(struct estimator *estimator, size_t index, size_t neighbor_index,
                           double end_ns)
{
    const struct burst *burst = get_burst(estimator, index);
    const double ns = fabs(end_ns - burst->loop_ns);
    const double mean_bytes =
        (get_mean_bytes(burst) + predict_bytes(estimator, index, neighbor_index, end_ns)) / 2;
    add_interval(estimator, burst, ns, ns / estimate_ns_per_byte(estimator, burst) / mean_bytes,
                 mean_bytes);
}

/*
 * As add_burst_side, for the first or last burst. The passes of a nearly empty array are many but
 * take little time, so an array that would be empty within `slack_ns` of `end_ns` counts as empty.
 */
static void add_outer_side(struct estimator *estimator, size_t index, size_t neighbor_index,
                           double end_ns, double slack_ns)
{
    const struct burst *burst = get_burst(estimator, index);
    const double bytes = get_mean_bytes(burst), step = fabs(get_size_step(estimator, burst));
    if (step > 0 && predict_bytes(estimator, index, neighbor_index, end_ns + slack_ns) == 0)
        add_interval(estimator, burst, fmax(1, fabs(end_ns - burst->loop_ns)), bytes / step,
                     bytes / 2);
    else
        add_burst_side(estimator, index, neighbor_index, end_ns);
}

static void add_unmeasured_group(struct estimator *estimator, const GArray *all_bursts,
                                 double loop_ns)
{
    size_t short_count = 0;
    for (size_t i = 0; i < all_bursts->len; i++)
        short_count += g_array_index(all_bursts, struct burst, i).is_short;
    size_t head_count = 0;
    for (size_t i = 0; i < estimator->bursts->len; i++)
        head_count += get_head_flag(get_burst(estimator, i)->passes) != 0;
    const unsigned head_flag = 2 * head_count > estimator->bursts->len ? SHIFT_IS_AT_HEAD : 0;
    const struct shift_group group = {.flags = estimator->flags | head_flag,
                                      .count = NAN,
                                      .shifted_bytes = NAN,
                                      .distance_bytes = NAN,
                                      .offset_bytes = NAN,
                                      .ms = loop_ns / 1e6,
                                      .is_short = short_count > estimator->bursts->len};
    g_array_append_val(estimator->groups, group);
}

GArray *estimate_shift_groups(const GArray *bursts, double loop_ns, size_t elem_size,
                              bool is_insert)
{
    g_autoptr(GArray) traced_bursts = g_array_new(false, false, sizeof(struct burst));
    size_t first_index = 0; /* The bursts before the first success only search for a breakpoint. */
    for (size_t i = 0; i < bursts->len; i++) {
        if (!traced_bursts->len)
            first_index = i;
        if (g_array_index(bursts, struct burst, i).pass_count)
            g_array_append_val(traced_bursts, g_array_index(bursts, struct burst, i));
    }
    struct estimator estimator = {.bursts = traced_bursts,
                                  .groups = g_array_new(false, false, sizeof(struct shift_group)),
                                  .distance = get_mean_distance(traced_bursts),
                                  .elem_size = elem_size,
                                  .flags = is_insert ? SHIFT_IS_INSERT : 0};
    const size_t count = traced_bursts->len;
    if (count < MIN_BURST_COUNT ||
        2 * count < bursts->len - MIN(first_index, MAX_SEARCH_BURST_COUNT) ||
        !estimate_speed(&estimator)) {
        add_unmeasured_group(&estimator, bursts, loop_ns);
        return estimator.groups;
    }
    add_outer_side(&estimator, 0, 2, 0, -UNSAMPLED_NS);
    for (size_t i = 1; i < count; i++) {
        const double middle_ns =
            (get_burst(&estimator, i - 1)->loop_ns + get_burst(&estimator, i)->loop_ns) / 2;
        add_burst_side(&estimator, i - 1, i, middle_ns);
        add_burst_side(&estimator, i, i - 1, middle_ns);
    }
    add_outer_side(&estimator, count - 1, count - 3, loop_ns, UNSAMPLED_NS);
    return estimator.groups;
}
