#include "profiler/analyze/shift_trace.h"

#include "workload/trace_writer.h"

#include <math.h>

/* The maximum number of rounds in a trace. A round is a change of length and a row of shifts. */
constexpr double MAX_ROUND_COUNT = 100000;
/* The maximum number of bytes that a replay shifts, which takes some tens of milliseconds. */
constexpr double MAX_SHIFTED_BYTES = 2e9;

struct shift_row_writer {
    GString *output;
    size_t array_id;
    struct grow_model model;
    struct grow_state state;
};

/* The shifts of one struct shift_group, in elements. */
struct shift_plan {
    bool is_insert;
    size_t index, distance, mean_shifted_count;
    double shift_count, shifts_per_round;
};

static void write_shift_op(struct shift_row_writer *writer, enum grow_op op, size_t count,
                           size_t index)
{
    const struct reconstructed_op simulated_op = {
        .op = op, .element_count = count, .round_count = 1};
    if (count && simulate_reconstructed_op(&simulated_op, &writer->model, &writer->state))
        trace_write_row(writer->output, &(struct trace_output_row){.array_id = writer->array_id,
                                                                   .op = op,
                                                                   .count = count,
                                                                   .index = index});
}

static void set_array_length(struct shift_row_writer *writer, size_t length)
{
    const size_t size = writer->state.size;
    write_shift_op(writer, length > size ? GROW_OP_APPEND : GROW_OP_POP,
                   MAX(length, size) - MIN(length, size), 0);
}

/* Writes `shift_count` shifts of `plan`, which move `mean_shifted_count` elements on average. */
static void write_shift_round(struct shift_row_writer *writer, const struct shift_plan *plan,
                              size_t shift_count)
{
    const size_t mean_length = plan->index + plan->mean_shifted_count;
    if (plan->is_insert) {
        set_array_length(writer, mean_length - shift_count / 2);
        write_shift_op(writer, GROW_OP_INSERT, shift_count, plan->index);
    } else if (plan->index == 0 && plan->distance == 1) {
        set_array_length(writer, mean_length + (shift_count + 1) / 2);
        write_shift_op(writer, GROW_OP_POP_FRONT, shift_count, 0);
    } else {
        set_array_length(writer, mean_length + plan->distance);
        write_shift_op(writer, GROW_OP_REMOVE, plan->distance, plan->index);
    }
}

static struct shift_plan plan_shift_group(const struct shift_group *group, size_t elem_size,
                                          double sampling_rate)
{
    /* Within a round, the length changes by at most this fraction, the width of a size class. */
    constexpr double MAX_LENGTH_CHANGE = 1.0 / 8;
    const double divisor = group->count * (double)elem_size;
    struct shift_plan plan = {
        .is_insert = group->flags & SHIFT_IS_INSERT,
        .index =
            group->flags & SHIFT_IS_AT_HEAD ? 0 : (size_t)fmax(1, group->offset_bytes / divisor),
        .distance = (size_t)fmax(1, round(group->distance_bytes / divisor)),
        .mean_shifted_count = (size_t)fmax(1, round(group->shifted_bytes / divisor)),
        .shift_count = group->count * sampling_rate,
        .shifts_per_round = 1};
    /* A `remove` row is one bulk op, whereas the other rows repeat their op. */
    if (plan.is_insert || (plan.index == 0 && plan.distance == 1))
        plan.shifts_per_round = ceil((double)plan.mean_shifted_count * MAX_LENGTH_CHANGE);
    return plan;
}

/* Orders the inserts by ascending length and then the removals by descending length. */
static int compare_shift_plans(const void *a, const void *b)
{
    const struct shift_plan *first = a, *second = b;
    if (first->is_insert != second->is_insert)
        return second->is_insert - first->is_insert;
    const int order = (first->mean_shifted_count > second->mean_shifted_count) -
                      (first->mean_shifted_count < second->mean_shifted_count);
    return first->is_insert ? order : -order;
}

/* Returns a new array of the struct shift_plan of each group with a known count, in trace order. */
static GArray *plan_shift_groups(const GArray *groups, size_t elem_size, double sampling_rate)
{
    GArray *plans = g_array_new(false, false, sizeof(struct shift_plan));
    for (size_t i = 0; i < groups->len; i++) {
        const struct shift_group *group = &g_array_index(groups, struct shift_group, i);
        if (group->count > 0) {
            const struct shift_plan plan = plan_shift_group(group, elem_size, sampling_rate);
            g_array_append_val(plans, plan);
        }
    }
    g_array_sort(plans, compare_shift_plans);
    return plans;
}

double compute_max_shift_rate(const GArray *groups, size_t elem_size)
{
    g_autoptr(GArray) plans = plan_shift_groups(groups, elem_size, 1);
    double round_count = 0, shifted_bytes = 0;
    for (size_t i = 0; i < plans->len; i++) {
        const struct shift_plan *plan = &g_array_index(plans, struct shift_plan, i);
        round_count += plan->shift_count / plan->shifts_per_round;
        shifted_bytes += plan->shift_count * (double)plan->mean_shifted_count * (double)elem_size;
    }
    return 1 / fmax(1, fmax(round_count / MAX_ROUND_COUNT, shifted_bytes / MAX_SHIFTED_BYTES));
}

uint64_t write_shift_rows(GString *output, const GArray *groups, size_t array_id,
                          const struct grow_array_config *config, double sampling_rate)
{
    g_autoptr(GArray) plans = plan_shift_groups(groups, config->elem_size, sampling_rate);
    struct shift_row_writer writer = {.output = output,
                                      .array_id = array_id,
                                      .model = {.config = *config},
                                      .state = grow_make_state(config, 0, 0)};
    double unwritten_count = 0.5; /* Carries the fractions of a shift over to the next group. */
    for (size_t i = 0; i < plans->len; i++) {
        const struct shift_plan *plan = &g_array_index(plans, struct shift_plan, i);
        unwritten_count += plan->shift_count;
        while (unwritten_count >= 1) {
            const double shift_count = fmin(floor(unwritten_count), plan->shifts_per_round);
            write_shift_round(&writer, plan, (size_t)shift_count);
            unwritten_count -= shift_count;
        }
    }
    if (writer.state.size) /* The array is not among those that were live at the heap peak. */
        trace_write_row(output,
                        &(struct trace_output_row){.array_id = array_id, .op = GROW_OP_FREE});
    return (uint64_t)writer.model.totals.sums[GROW_SUM_RESIZES];
}
