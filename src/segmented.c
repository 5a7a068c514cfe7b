/* Executes plans for the segmented layout. */
#include "memory/pages.h"
#include "plan.h"
#include "pool/pool.h"

#include <grow/segmented.h>

constexpr int MIN_DIRECTORY_CAPACITY = 12;
constexpr int EXTRA_BUCKET_COUNT = 10;

static struct grow_segment_ *get_segments(const struct grow_segmented *array)
{
    return grow_get_segments_(array->directory_);
}

static size_t get_segment_start_index(const struct grow_segmented *array,
                                      const struct grow_segment_ *segment)
{
    return segment == get_segments(array) ? 0 : segment[-1].end;
}

static char *get_element_address(const struct grow_segmented *array,
                                 const struct grow_segment_ *segment, size_t index)
{
    return (char *)(segment->origin + index * array->elem_size);
}

static struct grow_segment_ *get_last_segment(const struct grow_segmented *array)
{
    return &get_segments(array)[array->directory_->segment_count - 1];
}

/*
 * Returns the number of slots in all segments of `array`. After a shrink, the result may exceed the
 * capacity.
 */
static size_t count_allocated_slots(const struct grow_segmented *array)
{
    return array->capacity ? get_last_segment(array)->end : 0;
}

static size_t compute_directory_bytes(const struct grow_directory_ *directory)
{
    return directory ? sizeof *directory + directory->bucket_count * sizeof(struct grow_bucket_) +
                           directory->segment_capacity * sizeof(struct grow_segment_)
                     : 0;
}

/*
 * Reallocates `array->directory_`, whose header is `old_header`, for more segments and at least
 * `bucket_count` buckets. Returns false if allocation fails.
 */
static bool expand_segment_directory(struct grow_segmented *array,
                                     struct grow_directory_ old_header, size_t bucket_count)
{
    const struct grow_directory_ new_header = {
        .segment_count = old_header.segment_count,
        .segment_capacity = grow_max(2 * old_header.segment_count, MIN_DIRECTORY_CAPACITY),
        .bucket_count = grow_max(bucket_count + EXTRA_BUCKET_COUNT, old_header.bucket_count),
    };
    const size_t old_bytes = compute_directory_bytes(array->directory_);
    struct grow_directory_ *directory = array->memory->resize(
        array->memory->context, array->directory_, compute_directory_bytes(&new_header), old_bytes,
        old_bytes, old_bytes);
    if (!directory)
        return false;
    if (old_header.segment_count)
        memmove(grow_get_buckets_(directory) + new_header.bucket_count,
                grow_get_segments_(directory),
                old_header.segment_count * sizeof(struct grow_segment_));
    *directory = new_header;
    array->directory_ = directory;
    return true;
}

/*
 * Allocates a segment for the indexes from the end of the last segment up to `end`. `size` is
 * the array's size after the op. Returns false if allocation fails.
 */
GROW_INLINE bool add_segment(struct grow_segmented *array, size_t end, size_t size)
{
    const struct grow_directory_ old_header =
        array->directory_ ? *array->directory_ : (struct grow_directory_){};
    const size_t start = count_allocated_slots(array), elem_size = array->elem_size;
    const size_t bytes = (end - start) * elem_size;
    const size_t bucket_count = grow_get_bucket_index_(end - 1) + 2;
    if ((old_header.segment_count == old_header.segment_capacity ||
         bucket_count > old_header.bucket_count) &&
        !expand_segment_directory(array, old_header, bucket_count))
        return false;
    void *block = array->memory->resize(array->memory->context, nullptr, bytes, 0, 0,
                                        grow_min(bytes, size * elem_size));
    if (!block)
        return false;
    const struct grow_segment_ segment = {(uintptr_t)block - start * elem_size, end};
    get_segments(array)[array->directory_->segment_count++] = segment;
    for (size_t bucket = start ? grow_get_bucket_index_(start - 1) + 1 : 0; bucket < bucket_count;
         bucket++)
        grow_get_buckets_(array->directory_)[bucket] =
            (struct grow_bucket_){segment, old_header.segment_count};
    return true;
}

/* Frees every segment whose first index is at least `capacity`. */
static void release_segments_beyond_capacity(struct grow_segmented *array, size_t capacity)
{
    for (; array->directory_->segment_count; array->directory_->segment_count--) {
        const struct grow_segment_ *segment = get_last_segment(array);
        const size_t start = get_segment_start_index(array, segment);
        if (start < capacity)
            return;
        array->memory->release(array->memory->context, get_element_address(array, segment, start),
                               (segment->end - start) * array->elem_size);
    }
}

static void release_segments_and_directory(struct grow_segmented *array)
{
    release_segments_beyond_capacity(array, 0);
    array->memory->release(array->memory->context, array->directory_,
                           compute_directory_bytes(array->directory_));
    array->directory_ = nullptr;
    array->size = array->capacity = array->start_ = array->end_ = 0;
}

/*
 * Shrinks the directory of `array` if it is less than a quarter full. Leaves the directory
 * unchanged on failure.
 */
static void shrink_segment_directory(struct grow_segmented *array)
{
    struct grow_directory_ header = *array->directory_;
    header.segment_capacity = grow_max(2 * header.segment_count, MIN_DIRECTORY_CAPACITY);
    if (2 * header.segment_capacity >= array->directory_->segment_capacity)
        return;
    const size_t bytes = compute_directory_bytes(&header);
    struct grow_directory_ *directory =
        array->memory->resize(array->memory->context, array->directory_, bytes,
                              compute_directory_bytes(array->directory_), bytes, bytes);
    if (directory) {
        *directory = header;
        array->directory_ = directory;
    }
}

/*
 * Returns whether `memory` is one of libgrow's resize methods. A custom method may return
 * memory whose pages must not be discarded, such as a DMA buffer.
 */
static bool is_builtin_resize_method(const struct grow_memory *memory)
{
    for (size_t method = 0; method < GROW_MOVE_COUNT; method++) {
        if (memory->resize == grow_memories[method]->resize)
            return true;
    }
    return memory->resize == grow_pool_resize_block_;
}

/*
 * Releases the memory of `array` beyond `capacity`, which must be nonzero. Does not move any
 * element.
 */
[[gnu::noinline]] static void truncate_segments(struct grow_segmented *array, size_t capacity)
{
    release_segments_beyond_capacity(array, capacity);
    shrink_segment_directory(array);
    const struct grow_segment_ *last = get_last_segment(array);
    grow_get_buckets_(array->directory_)[grow_get_bucket_index_(last->end - 1) + 1] =
        (struct grow_bucket_){*last, array->directory_->segment_count - 1};
    if (is_builtin_resize_method(array->memory))
        grow_discard_pages_(get_element_address(array, last, capacity),
                            (last->end - capacity) * array->elem_size);
}

/*
 * Copies `gap.count` elements from index `gap.from` to index `gap.to`, in contiguous runs that are
 * split at segment boundaries. Uses the shift function of `memory`; a repeat passes NULL, because
 * its copies do not count as shifts.
 */
static void copy_element_range(const struct grow_segmented *array, struct grow_shift gap,
                               const struct grow_memory *memory)
{
    /* Copy backward only if a forward copy would overwrite source elements before reading them. */
    const bool is_backward = gap.to > gap.from && gap.to < gap.from + gap.count;
    while (gap.count) {
        const size_t from = gap.from + (is_backward ? gap.count - 1 : 0);
        const size_t to = from + gap.to - gap.from;
        const struct grow_segment_ *from_segment = grow_find_segment_(array->directory_, from);
        const struct grow_segment_ *to_segment = grow_find_segment_(array->directory_, to);
        const size_t contiguous_count =
            is_backward ? 1 + grow_min(from - get_segment_start_index(array, from_segment),
                                       to - get_segment_start_index(array, to_segment))
                        : grow_min(from_segment->end - from, to_segment->end - to);
        const size_t run_length = grow_min(gap.count, contiguous_count);
        const size_t run_offset = is_backward ? run_length - 1 : 0;
        const size_t bytes = run_length * array->elem_size;
        char *destination = get_element_address(array, to_segment, to - run_offset);
        const char *source = get_element_address(array, from_segment, from - run_offset);
        if (memory)
            grow_memory_shift_(memory, destination, source, bytes);
        else
            memmove(destination, source, bytes);
        gap.from += is_backward ? 0 : run_length;
        gap.to += is_backward ? 0 : run_length;
        gap.count -= run_length;
    }
}

static void store_elements(const struct grow_segmented *array, size_t index, const char *elements,
                           size_t count)
{
    while (count) {
        const struct grow_segment_ *segment = grow_find_segment_(array->directory_, index);
        const size_t run_length = grow_min(count, segment->end - index);
        memmove(get_element_address(array, segment, index), elements,
                run_length * array->elem_size);
        count -= run_length;
        index += run_length;
        elements += run_length * array->elem_size;
    }
}

/* Fills `array` with copies of its first `period` elements. */
static void repeat_elements(const struct grow_segmented *array, size_t period)
{
    for (size_t filled_count = period; filled_count < array->size; filled_count *= 2)
        copy_element_range(array,
                           (struct grow_shift){0, filled_count,
                                               grow_min(filled_count, array->size - filled_count)},
                           nullptr);
}

/*
 * Sets `origin_`, `start_` and `end_` from the segment that contains index `array->size`, or from
 * the last segment if the array is full.
 */
GROW_INLINE void update_tail_segment(struct grow_segmented *array)
{
    const struct grow_segment_ *segment =
        grow_find_segment_(array->directory_, grow_min(array->size, array->capacity - 1));
    array->origin_ = segment->origin;
    array->start_ = get_segment_start_index(array, segment);
    array->end_ = grow_min(segment->end, array->capacity);
}

GROW_INLINE enum grow_status plan_and_execute_operation(struct grow_segmented *array,
                                                        struct grow_operation operation,
                                                        const void *elements)
{
    const size_t old_size = array->size;
    const struct grow_array_config config = {
        .policy = array->policy, .elem_size = array->elem_size, .layout = GROW_LAYOUT_SEGMENTED};
    const struct grow_state state = {
        .size = old_size, .capacity = array->capacity, .has_buffer = array->capacity > 0};
    struct grow_plan plan;
    const enum grow_status status = grow_plan_operation(&config, &state, &operation, &plan);
    if (status != GROW_OK)
        return status;
    if (!plan.next.capacity) {
        if (array->directory_)
            release_segments_and_directory(array);
        return GROW_OK;
    }
    if (plan.next.capacity > count_allocated_slots(array) &&
        !add_segment(array, plan.next.capacity, plan.next.size))
        return GROW_ENOMEM;

    if (operation.op != GROW_OP_APPEND) {
        copy_element_range(array, plan.gap, array->memory);
        array->size = plan.next.size;
    }
    if (array->size > old_size && elements)
        store_elements(array, operation.op == GROW_OP_INSERT ? operation.index : old_size, elements,
                       operation.op == GROW_OP_NEW ? 1 : operation.count);
    if (array->size > old_size && (operation.op == GROW_OP_REPEAT || operation.op == GROW_OP_NEW))
        repeat_elements(array, grow_max(1, old_size));
    if (plan.next.capacity < array->capacity)
        truncate_segments(array, plan.next.capacity);
    array->capacity = plan.next.capacity;
    update_tail_segment(array);
    return GROW_OK;
}

enum grow_status grow_segmented_apply_op_to_copy_(struct grow_segmented *copy, enum grow_op op,
                                                  size_t index, size_t count, const void *elements)
{
    if (!copy->policy || !copy->elem_size)
        return GROW_EINVAL;
    /* The constant op makes the compiler generate a specialized append path. */
    return op == GROW_OP_APPEND
               ? plan_and_execute_operation(
                     copy, (struct grow_operation){.op = GROW_OP_APPEND, .count = 1}, nullptr)
               : plan_and_execute_operation(
                     copy, (struct grow_operation){.op = op, .index = index, .count = count},
                     elements);
}
