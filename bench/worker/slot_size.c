#include "worker/slot_size.h"

#include "worker/reply.h"
#include "worker/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr unsigned TIMEOUT_SECONDS = 5;
constexpr size_t MIN_ELEMENT_COUNT = 256;
constexpr size_t MAX_ELEMENT_COUNT = 1 << 16;
constexpr size_t MAX_TOTAL_BYTES = 16 << 20;
/* The number of resizes to observe: two determine the slope, and the third verifies it. */
constexpr size_t RESIZE_COUNT = 3;
constexpr size_t PATTERN_LENGTH = 8; /* The number of elements that must match at one stride. */
/* The maximum size of a block's header, and the maximum excess of a slot over its element. */
constexpr size_t MAX_OVERHEAD_BYTES = 256;
/* The maximum number of words of the array object that find_element_stride() tests as pointers. */
constexpr size_t MAX_POINTER_COUNT = 64;

/* The probe uses two value ranges, because some containers select the slot size by value. */
static const uint64_t value_masks[] = {0x7f, UINT64_MAX};

/* The counts and sizes of the heap blocks that one append allocated and freed. */
struct heap_delta {
    size_t size, capacity; /* The array's state before the append. */
    size_t freed_count, freed_bytes, max_freed_bytes;
    size_t max_allocated_bytes;
    const void *largest_block;
};

struct slot_observations {
    const struct worker_config *config;
    void *array;
    uint64_t value_mask;
    struct subject_snapshot snapshot;
    struct heap_delta last_append;
    struct heap_delta last_resize; /* The last resize that allocated a block. */
    /* The most recent resizes that freed a block, oldest first. */
    struct heap_delta reallocations[RESIZE_COUNT];
    size_t resize_count;
    bool allocates_per_element;
};

static uint64_t get_element_value(const struct slot_observations *observations, size_t index)
{
    const uint64_t hash = (index + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return (hash ^ hash >> 29) & observations->value_mask;
}

/*
 * Returns a byte of the element that the loops in loops.h append for `index`: the low byte of an
 * integer, or the first byte of a prebuilt element, which mark_prebuilt_elements() has set.
 */
static unsigned char get_element_byte(const struct slot_observations *observations, size_t index)
{
    const uint64_t value = get_element_value(observations, index);
    return (unsigned char)(observations->config->loops->elem_size > sizeof value
                               ? 1 + value % SUBJECT_PREBUILT_ELEMENT_COUNT
                               : value);
}

static void mark_prebuilt_elements(const struct worker_config *config)
{
    for (size_t i = 0; i < SUBJECT_PREBUILT_ELEMENT_COUNT; i++)
        ((unsigned char *)config->context.source_elements)[i * config->loops->elem_size] =
            (unsigned char)(1 + i);
}

static void add_block_to_heap_delta(void *user_data, const void *block, size_t bytes, bool is_freed)
{
    struct heap_delta *delta = user_data;
    if (is_freed) {
        delta->freed_count++;
        delta->freed_bytes += bytes;
        delta->max_freed_bytes = grow_max(delta->max_freed_bytes, bytes);
    } else if (bytes > delta->max_allocated_bytes) {
        delta->max_allocated_bytes = bytes;
        delta->largest_block = block;
    }
}

static void append_and_observe_element(struct slot_observations *observations)
{
    const struct worker_config *config = observations->config;
    struct heap_delta *delta = &observations->last_append;
    *delta = (struct heap_delta){.size = observations->snapshot.size,
                                 .capacity = observations->snapshot.capacity};
    const struct grow_step step = {.kind = GROW_OP_APPEND,
                                   .array_count = 1,
                                   .round_count = 1,
                                   .count = 1,
                                   .value = get_element_value(observations, delta->size)};
    config->loops->run_steps(&config->context, observations->array, 0, 1, &step, 1);
    config->loops->get_snapshot(observations->array, &observations->snapshot);

    if (observations->snapshot.capacity == delta->capacity) {
        observations->allocates_per_element |= delta->largest_block != nullptr;
        return;
    }
    observations->resize_count++;
    if (delta->largest_block)
        observations->last_resize = *delta;
    /* Without ARRAY_CAPACITY or ARRAY_DATA, a freed block may be a deque's block index. */
    if (delta->freed_count && (config->reports_capacity || observations->snapshot.data)) {
        struct heap_delta *reallocations = observations->reallocations;
        memmove(reallocations, reallocations + 1, (RESIZE_COUNT - 1) * sizeof *reallocations);
        reallocations[RESIZE_COUNT - 1] = *delta;
    }
}

/*
 * Returns the freed bytes per unit of capacity in `reallocations`, or 0 unless that slope is a
 * constant integer. The blocks of parallel arrays are summed. If the number of freed blocks varies,
 * only the largest is used, because the others belong to individual elements.
 */
static size_t compute_freed_bytes_per_slot(const struct heap_delta reallocations[RESIZE_COUNT])
{
    const bool frees_elements =
        reallocations[0].freed_count != reallocations[RESIZE_COUNT - 1].freed_count;
    size_t slope = 0;
    for (size_t i = 1; i < RESIZE_COUNT; i++) {
        const struct heap_delta *older = &reallocations[i - 1], *newer = &reallocations[i];
        const size_t old_bytes = frees_elements ? older->max_freed_bytes : older->freed_bytes,
                     new_bytes = frees_elements ? newer->max_freed_bytes : newer->freed_bytes;
        if (!older->freed_count || newer->capacity <= older->capacity || new_bytes <= old_bytes)
            return 0;
        const size_t slot_count = newer->capacity - older->capacity;
        slope = slope ? slope : (new_bytes - old_bytes) / slot_count;
        if (slope * slot_count != new_bytes - old_bytes)
            return 0;
    }
    return slope;
}

/*
 * Searches the memory at `address` for consecutive elements, starting with element `first_index`.
 * Returns their stride in bytes, or 0 if they are not found. `address` may be invalid.
 */
static size_t search_memory_for_stride(const struct slot_observations *observations,
                                       uintptr_t address, size_t first_index)
{
    const size_t max_stride = observations->config->loops->elem_size + MAX_OVERHEAD_BYTES,
                 window_bytes = (PATTERN_LENGTH + 1) * max_stride;
    if (first_index + PATTERN_LENGTH > observations->snapshot.size)
        return 0;
    unsigned char window[window_bytes];
    const int memory_fd = open("/proc/self/mem", O_RDONLY);
    const ssize_t length = pread(memory_fd, window, window_bytes, (off_t)address);
    close(memory_fd);
    for (size_t offset = 0; offset < max_stride && (ssize_t)offset < length; offset++) {
        if (window[offset] != get_element_byte(observations, first_index))
            continue;
        for (size_t stride = 1; stride <= max_stride; stride++) {
            size_t match_count = 1;
            while (match_count < PATTERN_LENGTH && offset + match_count * stride < (size_t)length &&
                   window[offset + match_count * stride] ==
                       get_element_byte(observations, first_index + match_count))
                match_count++;
            if (match_count == PATTERN_LENGTH)
                return stride;
        }
    }
    return 0;
}

/*
 * Returns the element stride in bytes for `observations`, or 0 if no stride is found. Searches
 * `last_resize.largest_block`, ARRAY_DATA, the array object and the memory that the object points
 * to.
 */
static size_t find_element_stride(const struct slot_observations *observations)
{
    /*
     * If each element has a separate block, search_memory_for_stride() would return the stride of
     * those blocks instead of the slot size.
     */
    if (observations->allocates_per_element)
        return 0;
    const struct heap_delta *resize = &observations->last_resize;
    uintptr_t addresses[3 + MAX_POINTER_COUNT] = {(uintptr_t)resize->largest_block,
                                                  (uintptr_t)observations->snapshot.data,
                                                  (uintptr_t)observations->array};
    memcpy(
        addresses + 3, observations->array,
        grow_min(observations->config->loops->array_bytes, MAX_POINTER_COUNT * sizeof *addresses));
    size_t stride = search_memory_for_stride(observations, addresses[0], resize->size);
    for (size_t i = 0; !stride && i < G_N_ELEMENTS(addresses); i++)
        stride = addresses[i] ? search_memory_for_stride(observations, addresses[i], 0) : 0;
    return stride;
}

/*
 * Combines the results of compute_freed_bytes_per_slot() and find_element_stride() for
 * `observations`. Returns the slot size in bytes, or 0 if the size is unknown.
 */
static size_t infer_slot_size(const struct slot_observations *observations)
{
    const size_t slope = compute_freed_bytes_per_slot(observations->reallocations),
                 stride = find_element_stride(observations);
    if (!slope || !stride || slope == stride)
        return grow_max(slope, stride);
    /* Either ARRAY_CAPACITY is not in elements, or the freed blocks are a block index. */
    if (slope < stride)
        return stride;
    /*
     * `slope` exceeds `stride`. If only one block was freed, the cause may be either parallel
     * arrays or allocator rounding, so the slot size is unknown.
     */
    return observations->reallocations[RESIZE_COUNT - 1].freed_count > 1 ? slope : 0;
}

/*
 * Appends elements to a new array, and infers its slot size. Updates `*slot_size` at each
 * power-of-two size, because a container's size limit may abort the process.
 */
static void measure_slot_size(const struct worker_config *config, struct heap_tracker *tracker,
                              uint64_t value_mask, volatile size_t *slot_size)
{
    struct slot_observations observations = {.config = config,
                                             .array = scratch_allocate(config->loops->array_bytes),
                                             .value_mask = value_mask};
    if (tracker) {
        tracker->start_tracking();
        tracker->block_callback = add_block_to_heap_delta;
        tracker->user_data = &observations.last_append;
    }
    config->loops->init_arrays(&config->context, observations.array, 1);
    config->loops->get_snapshot(observations.array, &observations.snapshot);
    const size_t max_count =
        grow_min(MAX_ELEMENT_COUNT, MAX_TOTAL_BYTES / config->loops->elem_size);
    for (size_t size = 1; size <= max_count; size++) {
        append_and_observe_element(&observations);
        if (observations.snapshot.size != size || observations.snapshot.capacity < size)
            break;
        if (size & (size - 1))
            continue;
        const size_t inferred_bytes = infer_slot_size(&observations);
        *slot_size = inferred_bytes;
        if (size >= MIN_ELEMENT_COUNT && observations.resize_count > RESIZE_COUNT && inferred_bytes)
            break;
    }
    if (tracker) {
        tracker->stop_tracking();
        tracker->user_data = nullptr;
    }
}

struct slot_probe slot_probe_start(const struct worker_config *config, struct heap_tracker *tracker)
{
    size_t *slot_sizes = mmap(nullptr, G_N_ELEMENTS(value_masks) * sizeof *slot_sizes,
                              PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    const pid_t child = slot_sizes == MAP_FAILED ? -1 : fork();
    if (child < 0)
        reply_exit_with_error("cannot start the process that observes the slot size: %s\n",
                              strerror(errno));
    if (child > 0)
        return (struct slot_probe){child, slot_sizes};

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    alarm(TIMEOUT_SECONDS);
    dup2(STDOUT_FILENO,
         STDERR_FILENO); /* Discards errors: a failed probe does not fail the case. */
    mark_prebuilt_elements(config);
    for (size_t i = 0; i < G_N_ELEMENTS(value_masks); i++)
        measure_slot_size(config, tracker, value_masks[i], &slot_sizes[i]);
    _exit(0);
}

size_t slot_probe_wait_for_result(const struct slot_probe *probe)
{
    while (waitpid(probe->child, nullptr, 0) < 0 && errno == EINTR)
        continue;
    const size_t narrow_slot_size = probe->slot_sizes[0], wide_slot_size = probe->slot_sizes[1];
    return !wide_slot_size || wide_slot_size == narrow_slot_size ? narrow_slot_size : 0;
}
