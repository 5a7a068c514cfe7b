#include "analysis/savings.h"

#include "analysis/paired_test.h"

#include <math.h>

/* The threshold for `is_heap_change_large`, as a fraction of the program's peak heap. */
constexpr double LARGE_HEAP_CHANGE_FRACTION = 0.1;

constexpr double NS_PER_MS = 1e6;

double get_final_capacity_bytes(const struct case_result *result, enum side side)
{
    return get_side_median(result, side, METRIC_CAPACITY) * (double)result->key.elem_size;
}

double get_retained_bytes(const struct run *run, const struct case_result *result, enum side side)
{
    return run_compares_container(run) ? get_side_median(result, side, METRIC_HEAP_BYTES)
                                       : get_final_capacity_bytes(result, side);
}

/*
 * Returns the nanoseconds that subject B saves in `result` because the elements of `call_site` cost
 * more to copy than plain bytes do, for example through reference counts or constructors. The
 * replay's times already include the plain copies.
 */
static double compute_copy_saving_ns(const struct case_result *result,
                                     const struct workload_metadata *call_site)
{
    const double extra_ns_per_byte = call_site->copy_ns_per_byte - MEMCPY_NS_PER_BYTE;
    const double saved_bytes = get_side_median(result, SIDE_BASE, METRIC_COPY_BYTES) -
                               get_side_median(result, SIDE_HEAD, METRIC_COPY_BYTES);
    return extra_ns_per_byte > 0 && isfinite(saved_bytes) ? extra_ns_per_byte * saved_bytes : 0;
}

/*
 * Returns the predicted milliseconds that the program saves at `call_site`, from the paired times
 * of `result`. `scale` is the number of arrays of `call_site` in the program divided by the number
 * in its trace.
 */
static struct estimate predict_saved_ms(const struct run *run, const struct case_result *result,
                                        const struct workload_metadata *call_site, double scale)
{
    /*
     * Uses METRIC_FIRST_NS_PER_OP, because a program runs once and incurs the page faults that only
     * the first repetition includes.
     */
    const struct estimate ns_per_op =
        compute_paired_saving(result, METRIC_FIRST_NS_PER_OP, run->metadata.pair_design);
    const double op_count = get_metric_median(result, METRIC_OPS);
    const double copy_ns = compute_copy_saving_ns(result, call_site);
    return (struct estimate){.median = scale * (ns_per_op.median * op_count + copy_ns) / NS_PER_MS,
                             .low = scale * (ns_per_op.low * op_count + copy_ns) / NS_PER_MS,
                             .high = scale * (ns_per_op.high * op_count + copy_ns) / NS_PER_MS};
}

struct program_saving predict_program_saving(const struct run *run,
                                             const struct case_result *result)
{
    const struct workload_metadata *call_site =
        metadata_get_workload(&run->metadata, result->key.workload);
    const double scale = result->base_matches_profile ? call_site->scale : NAN;
    const struct estimate cpu_ms = predict_saved_ms(run, result, call_site, scale);
    /* A trace frees all arrays except those that were live at the program's peak. */
    const double heap_bytes = scale * (get_retained_bytes(run, result, SIDE_BASE) -
                                       get_retained_bytes(run, result, SIDE_HEAD));
    return (struct program_saving){
        .cpu_ms = cpu_ms,
        .cpu_fraction = {.median = cpu_ms.median / call_site->program_ms,
                         .low = cpu_ms.low / call_site->program_ms,
                         .high = cpu_ms.high / call_site->program_ms},
        .heap_bytes = heap_bytes,
        .program_cpu_ms = call_site->program_ms,
        .program_heap_bytes = call_site->heap_bytes,
        .is_base_mismatched = isfinite(call_site->program_ms) && !result->base_matches_profile,
        .is_time_significant =
            cpu_ms.low > 0 ||
            cpu_ms.high<0, .is_heap_change_large = fabs(heap_bytes)> LARGE_HEAP_CHANGE_FRACTION *
                call_site->heap_bytes};
}
