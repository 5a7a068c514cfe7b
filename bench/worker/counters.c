/* Mode "counters": observes the exact counters and the allocator calls of the real arrays. */
#include "model/model.h"
#include "worker/heap_tracker.h"
#include "worker/memory_usage.h"
#include "worker/modes.h"
#include "worker/reply.h"
#include "worker/slot_size.h"
#include "worker/stepper.h"

#include <dlfcn.h>
#include <stdlib.h>

struct counter_collector {
    /* The observed totals. For a policy, they must equal the totals of the model. */
    struct grow_totals totals;
    size_t array_bytes;
    bool is_segmented;
    struct heap_tracker *heap_tracker; /* NULL if malloc is not interposed. */

    /* `counting_memory` counts `shifted_bytes`, and forwards all allocation to `inner_memory`. */
    struct grow_memory counting_memory;
    const struct grow_memory *inner_memory;
    grow_u128 shifted_bytes;
};

static void *forward_resize_call(void *context, void *block, size_t new_bytes, size_t old_bytes,
                                 size_t preserved_bytes, size_t filled_bytes)
{
    const struct grow_memory *inner = ((struct counter_collector *)context)->inner_memory;
    return inner->resize(inner->context, block, new_bytes, old_bytes, preserved_bytes,
                         filled_bytes);
}

static void forward_release_call(void *context, void *block, size_t bytes)
{
    const struct grow_memory *inner = ((struct counter_collector *)context)->inner_memory;
    inner->release(inner->context, block, bytes);
}

static void move_and_count_bytes(void *context, void *destination, const void *source, size_t bytes)
{
    ((struct counter_collector *)context)->shifted_bytes += bytes;
    memmove(destination, source, bytes);
}

/*
 * Adds the resize from `before` to `after` to `collector->totals`. Must be called before
 * `totals.capacity` is updated for that resize.
 */
static void add_resize_to_totals(struct counter_collector *collector,
                                 const struct subject_snapshot *before,
                                 const struct subject_snapshot *after)
{
    /* A segmented array retains its existing segments, and therefore copies no element. */
    const size_t retained_capacity =
        collector->is_segmented ? grow_min(before->capacity, after->capacity) : 0;
    const size_t copied_count = retained_capacity ? 0 : grow_min(before->size, after->size);
    const size_t allocated_capacity = after->capacity - retained_capacity;

    struct grow_totals *totals = &collector->totals;
    totals->sums[GROW_SUM_RESIZES]++;
    totals->sums[GROW_SUM_REQUESTED] += allocated_capacity;
    totals->sums[GROW_SUM_COPIED] += copied_count;
    totals->max_copied_count = grow_max(totals->max_copied_count, copied_count);
    totals->peak_copy_capacity =
        grow_max(totals->peak_copy_capacity, totals->capacity + allocated_capacity);
}

static void update_counters_for_event(void *user_data, const struct array_event *event)
{
    struct counter_collector *collector = user_data;
    const struct subject_snapshot *before = &event->before, *after = &event->after;
    const bool is_init = !event->op;
    const bool is_free = !is_init && event->op->kind == GROW_OP_FREE;
    if (is_init || is_free) {
        /* The array objects are in scratch memory, but are counted as heap memory. */
        const ptrdiff_t array_bytes = (ptrdiff_t)collector->array_bytes;
        if (collector->heap_tracker)
            collector->heap_tracker->add_external_bytes(is_init ? array_bytes : -array_bytes);
    } else if (before->capacity != after->capacity) {
        add_resize_to_totals(collector, before, after);
    }

    struct grow_totals *totals = &collector->totals;
    totals->size += after->size - before->size;
    totals->capacity += after->capacity - before->capacity;
    totals->peak_capacity = grow_max(totals->peak_capacity, totals->capacity);
    totals->peak_copy_capacity = grow_max(totals->peak_copy_capacity, totals->capacity);
    if (is_init)
        return;
    totals->sums[GROW_SUM_OPS]++;
    totals->sums[GROW_SUM_SIZE] += totals->size;
    totals->sums[GROW_SUM_CAPACITY] += totals->capacity;
    totals->peak_unused_capacity =
        grow_max(totals->peak_unused_capacity, totals->capacity - totals->size);
}

/* Returns the heap tracker, or NULL unless growbench-heap.so is preloaded and interposes malloc. */
static struct heap_tracker *find_heap_tracker(void)
{
    struct heap_tracker *tracker = dlsym(RTLD_DEFAULT, HEAP_TRACKER_SYMBOL);
    if (!tracker)
        return nullptr;
    tracker->start_tracking();
    void *volatile block = malloc(1);
    free(block);
    const bool is_interposed = tracker->call_count > 0;
    tracker->stop_tracking();
    return is_interposed ? tracker : nullptr;
}

static bool is_metric_observable(const struct worker_config *config, enum metric_id metric,
                                 size_t slot_size)
{
    if (metric_descriptors[metric].unit == UNIT_BYTES && !slot_size)
        return false;
    if (metric == METRIC_SHIFTED_BYTES)
        return config->is_policy;
    /* A metric with the direction BETTER_NEITHER does not depend on the capacity. */
    return config->reports_capacity || metric_descriptors[metric].direction == BETTER_NEITHER;
}

/*
 * Adds the observable counters in `totals` to the reply. `slot_size` is in bytes, or 0 if unknown.
 */
static void add_counter_metrics(const struct worker_config *config,
                                const struct grow_totals *totals, size_t slot_size)
{
    grow_u128 values[METRIC_COUNT];
    grow_totals_get_counters(totals, grow_max(slot_size, 1), values);
    reply_add_slot_size(slot_size);
    for (enum metric_id metric = 0; metric < METRIC_COUNT; metric++) {
        if (metric_descriptors[metric].source == SOURCE_MODEL &&
            is_metric_observable(config, metric, slot_size))
            reply_add_counter(metric, values[metric]);
    }
}

/*
 * Adds the heap metrics to the reply. `end_state` is the tracker's state after the last step.
 * `retained_bytes` is the heap usage after all arrays are freed.
 */
static void add_heap_metrics(const struct heap_tracker *end_state, size_t retained_bytes)
{
    const struct heap_usage *current = &end_state->current, *peak = &end_state->peak;
    reply_add_counter(METRIC_ALLOCATOR_CALLS, end_state->call_count);
    reply_add_counter(METRIC_HEAP_BYTES, current->requested_bytes);
    reply_add_counter(METRIC_PEAK_HEAP_BYTES, peak->requested_bytes);
    reply_add_counter(METRIC_KEPT_BYTES, retained_bytes);
    reply_add_measurement(METRIC_PEAK_HELD_BYTES, (double)peak->usable_bytes);
    reply_add_measurement(METRIC_ALLOCATOR_SLACK_BYTES,
                          (double)(current->usable_bytes - current->requested_bytes));
}

/*
 * Exits with an error if a policy's freed arrays left more than `initial_bytes` allocated. libgrow
 * may retain memory only in a pool, which `kept_bytes` reports, as for a container.
 */
static void check_for_leak(const struct worker_config *config, size_t initial_bytes)
{
    if (config->pool)
        grow_pool_trim(config->pool);
    const size_t final_bytes = read_allocated_bytes();
    if (config->is_policy && final_bytes > initial_bytes)
        reply_exit_with_error(
            "memory leak: %s bytes of memory are still held after every array was freed\n",
            format_count(final_bytes - initial_bytes).text);
}

void run_counters_mode(struct worker_config *config)
{
    struct heap_tracker *tracker = find_heap_tracker();
    const struct slot_probe slot_probe =
        config->is_policy ? (struct slot_probe){} : slot_probe_start(config, tracker);
    struct counter_collector collector = {.array_bytes = config->loops->array_bytes,
                                          .is_segmented = config->is_segmented,
                                          .heap_tracker = tracker,
                                          .counting_memory = {.resize = forward_resize_call,
                                                              .release = forward_release_call,
                                                              .shift = move_and_count_bytes,
                                                              .context = &collector},
                                          .inner_memory = config->context.memory};
    worker_set_resize_method(config, &collector.counting_memory);
    struct stepper stepper = stepper_create(config, update_counters_for_event, &collector);
    const size_t initial_bytes = read_allocated_bytes();
    if (tracker)
        tracker->start_tracking();
    const size_t start_size = stepper_run_setup_steps(&stepper);

    collector.shifted_bytes = 0;
    grow_totals_reset(&collector.totals);
    /* Without setup steps, the initialization of the arrays is part of the measurement. */
    if (tracker && config->step_list->setup_step_count) {
        tracker->call_count = 0;
        tracker->peak = tracker->current;
    }
    stepper_run_measured_steps(&stepper);
    struct grow_totals totals = collector.totals;
    totals.sums[GROW_SUM_SHIFTED] = collector.shifted_bytes / config->loops->elem_size;
    const struct heap_tracker end_state = tracker ? *tracker : (struct heap_tracker){};

    const uint64_t checksum = stepper_free_arrays(&stepper);
    if (tracker)
        tracker->stop_tracking();
    check_for_leak(config, initial_bytes);

    const size_t slot_size =
        config->is_policy ? config->loops->elem_size : slot_probe_wait_for_result(&slot_probe);
    reply_begin(checksum, start_size, "model");
    add_counter_metrics(config, &totals, slot_size);
    if (tracker)
        add_heap_metrics(&end_state, tracker->current.requested_bytes);
    reply_end();
}
