#include "profiler/analyze/call_site_trace.h"

#include "profiler/analyze/resize_cost.h"
#include "profiler/analyze/shift_cost.h"
#include "profiler/analyze/shift_trace.h"
#include "profiler/analyze/trace_sample.h"
#include "util/random.h"
#include "workload/call_site_metadata.h"
#include "workload/trace_writer.h"

#include <math.h>

struct call_site_trace_writer {
    GString *output;
    const struct op_reconstruction *reconstruction;
    struct sampled_array *arrays;
    size_t array_count;
    size_t row_count; /* The number of rows that write_op_rounds has written. */
    size_t max_row_count, max_appends_per_step;
    struct rng rng;
};

/*
 * Appends the row for `op` to `output`, with `op->size` and `op->capacity` if `has_state` is true.
 */
static void write_op_row(GString *output, size_t array_id, const struct reconstructed_op *op,
                         bool has_state)
{
    const struct trace_output_row row = {.array_id = array_id,
                                         .op = op->op,
                                         .count = op->element_count,
                                         .index = op->size, /* Every removal is at the tail. */
                                         .has_state = has_state,
                                         .size = op->size,
                                         .capacity = op->capacity};
    trace_write_row(output, &row);
}

/*
 * Writes one row per round of `op`. Once `writer->row_count` reaches `max_row_count`, merges the
 * remaining rounds into one row.
 */
static void write_op_rounds(struct call_site_trace_writer *writer, size_t array_id,
                            struct reconstructed_op op)
{
    const size_t available_row_count =
        writer->max_row_count - MIN(writer->max_row_count, writer->row_count);
    const size_t leading_row_count = MIN(op.round_count - 1, available_row_count);
    for (size_t i = 0; i < leading_row_count; i++)
        write_op_row(writer->output, array_id, &op, false);
    const size_t remaining_round_count = op.round_count - leading_row_count;
    op.element_count *= remaining_round_count;
    write_op_row(writer->output, array_id, &op, remaining_round_count == 1);
    writer->row_count += leading_row_count + 1;
}

static const struct op_log *get_op_log(const struct call_site_trace_writer *writer,
                                       size_t array_index)
{
    return op_reconstruction_get_log(writer->reconstruction,
                                     writer->arrays[array_index].op_log_index);
}

/* Returns the number of write_next_array_step calls that the array at `array_index` requires. */
static size_t count_array_steps(const struct call_site_trace_writer *writer, size_t array_index)
{
    const struct op_log *op_log = get_op_log(writer, array_index);
    const struct reconstructed_op *ops = op_reconstruction_get_ops(writer->reconstruction, op_log);
    size_t step_count = writer->arrays[array_index].is_live_at_peak ? 0 : 1; /* The final free. */
    for (guint i = op_log->inherited_op_count; i < op_log->op_count; i++) {
        if (ops[i].op == GROW_OP_APPEND && ops[i].element_count)
            step_count += (ops[i].element_count - 1) / writer->max_appends_per_step + 1;
        else
            step_count++;
    }
    return step_count;
}

/*
 * Writes one step of the array at `array_index`: the next op, at most `max_appends_per_step`
 * appends, or the final free.
 */
static void write_next_array_step(struct call_site_trace_writer *writer, size_t array_index,
                                  bool is_interleaved)
{
    struct sampled_array *array = &writer->arrays[array_index];
    const struct op_log *op_log = get_op_log(writer, array_index);
    /* Arrays whose lifetimes do not overlap share `array_id` 0. */
    const bool needs_unique_id =
        array->is_live_at_peak || op_log->inherited_op_count || is_interleaved;
    const size_t array_id = needs_unique_id ? array_index + 1 : 0;
    const guint op_index = op_log->inherited_op_count + array->written_op_count;
    if (op_index == op_log->op_count) {
        write_op_row(writer->output, array_id, &(struct reconstructed_op){.op = GROW_OP_FREE},
                     false);
        return;
    }

    struct reconstructed_op op =
        op_reconstruction_get_ops(writer->reconstruction, op_log)[op_index];
    op.element_count -= array->written_append_count;
    if (op.op == GROW_OP_APPEND && op.element_count > writer->max_appends_per_step) {
        op.element_count = writer->max_appends_per_step;
        write_op_row(writer->output, array_id, &op, false);
        array->written_append_count += op.element_count;
        return;
    }
    write_op_rounds(writer, array_id, op);
    array->written_op_count++;
    array->written_append_count = 0;
}

/*
 * Writes the steps of the `array_count` arrays from `first_index`, randomly interleaved. `scratch`
 * is a reusable array of guint.
 */
static void write_interleaved_arrays(struct call_site_trace_writer *writer, size_t first_index,
                                     size_t array_count, GArray *scratch)
{
    g_array_set_size(scratch, 0);
    for (guint index = (guint)first_index; index < first_index + array_count; index++) {
        for (size_t step_count = count_array_steps(writer, index); step_count; step_count--)
            g_array_append_val(scratch, index);
    }
    /* `pending_steps` has one array index per unwritten step. Sample them without replacement. */
    guint *pending_steps = (void *)scratch->data;
    const bool is_interleaved = array_count > 1;
    for (guint pending_count = scratch->len; pending_count; pending_count--) {
        const size_t drawn_index =
            is_interleaved ? rng_draw_uniform(&writer->rng, pending_count) : 0;
        write_next_array_step(writer, pending_steps[drawn_index], is_interleaved);
        pending_steps[drawn_index] = pending_steps[pending_count - 1];
    }
}

/* Writes the ops that ran before a fork as the trace's setup, which a `start` row ends. */
static void write_inherited_ops(struct call_site_trace_writer *writer)
{
    for (size_t i = 0; i < writer->array_count; i++) {
        const struct op_log *op_log = get_op_log(writer, i);
        for (guint j = 0; j < op_log->inherited_op_count; j++)
            write_op_rounds(writer, i + 1,
                            op_reconstruction_get_ops(writer->reconstruction, op_log)[j]);
    }
    if (writer->row_count)
        trace_write_end_of_setup(writer->output);
}

/*
 * Sets `writer->max_appends_per_step` and `metadata->interleave_quantum`. Uses the smallest
 * `max_appends_per_step` that `max_row_count` and MAX_EXTRA_ROWS_PER_RESIZE allow, because a replay
 * under a different policy resizes at different array lengths.
 */
static void choose_interleave_quantum(struct call_site_trace_writer *writer,
                                      struct call_site_metadata *metadata)
{
    constexpr int MAX_EXTRA_ROWS_PER_RESIZE = 16;
    constexpr int MAX_REPLAYED_STEPS = 4000000;
    double append_count = 0, row_count = 0;
    for (size_t i = 0; i < writer->array_count; i++) {
        const struct op_log *op_log = get_op_log(writer, i);
        const struct reconstructed_op *ops =
            op_reconstruction_get_ops(writer->reconstruction, op_log);
        row_count += (double)op_log->row_count + !writer->arrays[i].is_live_at_peak;
        for (guint j = 0; j < op_log->op_count; j++) {
            if (ops[j].op == GROW_OP_APPEND)
                append_count += (double)ops[j].element_count - 1;
        }
    }
    const double extra_row_count = MIN((double)writer->max_row_count - row_count,
                                       MAX_EXTRA_ROWS_PER_RESIZE * metadata->resize_count);
    if (extra_row_count >= 1)
        writer->max_appends_per_step = (size_t)MIN(append_count / extra_row_count, 0x1p62) + 1;
    const double quantum = floor(append_count / MAX_REPLAYED_STEPS) + 1;
    metadata->interleave_quantum = quantum < (double)writer->max_appends_per_step ? quantum : 0;
}

/* Returns the estimated number of arrays that grew concurrently at `call_site`; at least 1. */
static double estimate_concurrent_array_count(const struct call_site_aggregate *call_site)
{
    const struct log_resize_totals *totals = &call_site->totals;
    /*
     * If the `relocation_count` of realloc exceeds a quarter of `growth_count`, the program made
     * other allocations between resizes. A trace can reproduce those allocations only by
     * interleaving the arrays of `call_site`.
     */
    const bool has_interleaved_allocations =
        !call_site_grows_by_copy(call_site) && totals->relocation_count > totals->growth_count / 4;
    const double mean_interval_log2 =
        totals->growth_interval_count
            ? (double)totals->growth_interval_log2_sum / (double)totals->growth_interval_count
            : 0;
    return fmax(has_interleaved_allocations ? 2 : 1, exp2(fmin(32, mean_interval_log2)));
}

/* Returns the number of arrays to interleave at a time, out of `array_count`. */
static size_t choose_interleaved_array_count(const struct call_site_aggregate *call_site,
                                             size_t array_count)
{
    /*
     * Estimates saturate at about this number of concurrent arrays, the size of the hash table in
     * record_growth_interval.
     */
    constexpr int MAX_MEASURABLE_CONCURRENCY = 1000;
    const double concurrent_count = estimate_concurrent_array_count(call_site);
    return concurrent_count >= MAX_MEASURABLE_CONCURRENCY ? array_count
                                                          : (size_t)lround(concurrent_count);
}

struct written_trace write_call_site_trace(GString *output,
                                           const struct call_site_aggregate *call_site,
                                           const struct op_reconstruction *reconstruction,
                                           const struct profile *profile)
{
    /* A Python program spreads its lists over many call sites, so each gets a shorter trace. */
    const int max_row_count =
        call_site->stack.source.language == LANGUAGE_PYTHON ? MAX_TRACE_ROWS / 10 : MAX_TRACE_ROWS;
    double total_row_count = 0, total_array_count = 0;
    for (size_t i = 0; i < reconstruction->op_logs->len; i++) {
        const struct op_log *op_log = op_reconstruction_get_log(reconstruction, i);
        total_row_count += op_log->history->array_count * (double)(op_log->row_count + 1);
        if (op_log->op_count)
            total_array_count += op_log->history->array_count;
    }
    /*
     * A trace has one `scale`. If the shifts need a smaller sample than the arrays and cost more
     * than their resizes, the trace omits the arrays.
     */
    const double array_rate = MIN(1, MAX(max_row_count / total_row_count, 1 / total_array_count));
    const struct grow_array_config config = inferred_policy_get_config(reconstruction->policy);
    const double max_shift_rate = compute_max_shift_rate(call_site->shift_groups, config.elem_size);
    const bool has_shifts_only = max_shift_rate < array_rate &&
                                 compute_shift_cost(call_site->shift_groups, INFINITY).totals.ms >=
                                     estimate_total_resize_ms(&call_site->totals);
    g_autoptr(GArray) arrays =
        select_trace_sample(reconstruction, has_shifts_only ? 0 : array_rate);
    struct call_site_trace_writer writer = {.output = output,
                                            .reconstruction = reconstruction,
                                            .arrays = (void *)arrays->data,
                                            .array_count = arrays->len,
                                            .max_row_count = (size_t)max_row_count,
                                            .max_appends_per_step = SIZE_MAX};
    struct written_trace trace = {.is_sample = call_site->totals.is_sampled ||
                                               total_row_count > max_row_count};
    for (size_t i = 0; i < arrays->len; i++)
        trace.resize_count += get_op_log(&writer, i)->resize_count;

    const double array_scale = arrays->len ? total_array_count / arrays->len : 1;
    const double scale = has_shifts_only ? 1 / max_shift_rate : array_scale;
    const double shift_rate = fmin(max_shift_rate, 1 / scale);
    g_autoptr(GString) shift_rows = g_string_new(nullptr);
    trace.resize_count +=
        write_shift_rows(shift_rows, call_site->shift_groups, arrays->len + 1, &config, shift_rate);

    struct call_site_metadata metadata = {.program_ms = profile->cpu_ms,
                                          .heap_bytes = (double)profile->peak_heap_bytes,
                                          .resize_count = (double)trace.resize_count,
                                          .scale = scale,
                                          .copy_ns_per_byte =
                                              estimate_warm_copy_ns_per_byte(&call_site->totals),
                                          .resizes_by_copy = call_site_resizes_by_copy(call_site)};
    const size_t batch_size = choose_interleaved_array_count(call_site, arrays->len);
    if (batch_size > 1 && arrays->len > 1)
        choose_interleave_quantum(&writer, &metadata);

    const bool has_array_sample = total_array_count > 0 && (trace.is_sample || has_shifts_only);
    const bool has_shift_sample = shift_rate < 1 && shift_rows->len;
    if (has_array_sample)
        g_string_append_printf(output, "# A sample: %u of about %.0f arrays.\n", arrays->len,
                               total_array_count);
    if (has_shift_sample)
        g_string_append_printf(output, "# A sample: 1 in %.3g shifts.\n", 1 / shift_rate);
    trace.is_sample |= has_array_sample || has_shift_sample;
    call_site_metadata_write(output, &metadata);
    trace_write_header(output, reconstruction->policy->elem_size);
    if (!arrays->len && !shift_rows->len) /* A valid trace has at least one row. */
        trace_write_row(output, &(struct trace_output_row){.op = GROW_OP_NEW});
    write_inherited_ops(&writer);
    g_autoptr(GArray) scratch = g_array_new(false, false, sizeof(guint));
    for (size_t index = 0; index < arrays->len; index += batch_size)
        write_interleaved_arrays(&writer, index, MIN(batch_size, arrays->len - index), scratch);
    g_string_append_len(output, shift_rows->str, (gssize)shift_rows->len);
    return trace;
}
