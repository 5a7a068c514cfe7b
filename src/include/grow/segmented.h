/*
 * A segmented array. Each capacity increase allocates one new segment for the capacity that the
 * policy adds, so a resize copies nothing and invalidates no element pointer. An insert or a
 * removal still shifts the following elements.
 *
 * A shrink, a clear or a remove reduces the capacity to the policy's result; a pop never does. A
 * reduction moves no element: it frees the segments beyond the new capacity. The segment that
 * contains the end of the capacity stays allocated, and the next capacity increase uses its
 * remainder first. The whole pages of that remainder are released to the kernel, unless the resize
 * method is a custom one.
 *
 * Indexing is O(1) if the policy's growth factor is at least 2, and otherwise logarithmic in the
 * number of segments per doubling of the capacity. Callers may read `size` and `capacity`. Each
 * call has the semantics of its counterpart in <grow/array.h>, including the rules for failures and
 * for T.
 */
#ifndef GROW_SEGMENTED_H
#define GROW_SEGMENTED_H

#include <grow/array.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The address of the segment's element at index i, where i < `end`, is `origin` + i * elem_size. */
struct grow_segment_ {
    uintptr_t origin;
    size_t end;
};

/*
 * An entry of the lookup table. Bucket k covers the element indexes whose bit width is k, and
 * refers to the segment that contains the first of them. The bucket after the last used one
 * refers to the last segment.
 */
struct grow_bucket_ {
    struct grow_segment_ segment;
    size_t segment_index;
};

/* The header of the segment directory. The bucket array follows it, and then the segment array. */
struct grow_directory_ {
    size_t segment_count, segment_capacity, bucket_count;
};

struct grow_segmented {
    size_t size, capacity;
    /*
     * The base address (see struct grow_segment_) and the index range of the tail segment, which
     * appends and pops access.
     */
    uintptr_t origin_;
    size_t start_, end_;
    struct grow_directory_ *directory_;
    size_t elem_size;
    const struct grow_policy *policy;
    const struct grow_memory *memory;
};

/*
 * Applies `op` to `copy`. This out-of-line slow path operates on a copy, so that a local array can
 * stay in registers. GROW_OP_APPEND only ensures a free slot in the tail segment; the caller stores
 * the element.
 */
enum grow_status grow_segmented_apply_op_to_copy_(struct grow_segmented *copy, enum grow_op op,
                                                  size_t index, size_t count, const void *elements);

/*
 * Copies the fields that an op changes from `source` to `array`. The empty asm forces scalar
 * copies, as in grow_array_copy_state_().
 */
GROW_INLINE void grow_segmented_copy_state_(struct grow_segmented *array,
                                            const struct grow_segmented *source)
{
    size_t size = source->size, capacity = source->capacity, start = source->start_,
           end = source->end_;
    uintptr_t origin = source->origin_;
    __asm__("" : "+r"(size), "+r"(capacity), "+r"(start), "+r"(end), "+r"(origin));
    array->size = size;
    array->capacity = capacity;
    array->origin_ = origin;
    array->start_ = start;
    array->end_ = end;
    array->directory_ = source->directory_;
}

/* Applies `op` to `array` on the slow path. */
GROW_INLINE enum grow_status grow_segmented_apply_op_(struct grow_segmented *array, enum grow_op op,
                                                      size_t index, size_t count,
                                                      const void *elements)
{
    struct grow_segmented copy = *array;
    grow_segmented_copy_state_(&copy, array);
    const enum grow_status status =
        grow_segmented_apply_op_to_copy_(&copy, op, index, count, elements);
    grow_segmented_copy_state_(array, &copy);
    return status;
}

/* Returns the bucket of the element at `index`, which is the bit width of `index`. */
GROW_INLINE size_t grow_get_bucket_index_(size_t index)
{
#ifdef __x86_64__
    /*
     * bsr has a false dependency on its destination register, which the compiler may have used for
     * the previously loaded element. Using the source register as the destination removes the
     * dependency.
     */
    size_t bits = 2 * index + 1;
    __asm__("bsr %0, %0" : "+r"(bits) : : "cc");
    return bits;
#else
    return 63 - (size_t)__builtin_clzll(2 * (uint64_t)index + 1);
#endif
}

GROW_INLINE struct grow_bucket_ *grow_get_buckets_(struct grow_directory_ *directory)
{
    return (struct grow_bucket_ *)(directory + 1);
}

GROW_INLINE struct grow_segment_ *grow_get_segments_(struct grow_directory_ *directory)
{
    return (struct grow_segment_ *)(grow_get_buckets_(directory) + directory->bucket_count);
}

/*
 * Returns the segment that contains `index`, which must be less than the capacity. Uses a binary
 * search if `index` is beyond the first segment of its bucket.
 */
GROW_INLINE const struct grow_segment_ *grow_find_segment_(struct grow_directory_ *directory,
                                                           size_t index)
{
    const struct grow_bucket_ *bucket =
        grow_get_buckets_(directory) + grow_get_bucket_index_(index);
    const struct grow_segment_ *segment = grow_get_segments_(directory) + bucket->segment_index;
    if (index < segment->end)
        return segment;
    for (size_t candidate_count = bucket[1].segment_index - bucket->segment_index;
         candidate_count > 1; candidate_count -= candidate_count / 2)
        segment += segment[candidate_count / 2].end <= index ? candidate_count / 2 : 0;
    return segment + 1;
}

/* Returns the base address (`origin`) of the segment that contains `index`. */
GROW_INLINE uintptr_t grow_find_origin_(struct grow_directory_ *directory, size_t index)
{
    const struct grow_segment_ *first_segment =
        &grow_get_buckets_(directory)[grow_get_bucket_index_(index)].segment;
    return GROW_UNLIKELY(index >= first_segment->end) ? grow_find_segment_(directory, index)->origin
                                                      : first_segment->origin;
}

GROW_INLINE enum grow_status grow_segmented_init(struct grow_segmented *array,
                                                 const struct grow_policy *policy, size_t elem_size)
{
    array->size = array->capacity = array->start_ = array->end_ = 0;
    array->origin_ = 0;
    array->directory_ = NULL;
    array->elem_size = elem_size;
    array->policy = policy;
    array->memory = grow_memories[policy ? policy->move : GROW_MOVE_REALLOC];
    return policy && elem_size ? GROW_OK : GROW_EINVAL;
}

GROW_INLINE void grow_segmented_free(struct grow_segmented *array)
{
    if (array->directory_)
        grow_segmented_apply_op_(array, GROW_OP_FREE, 0, 0, NULL);
}

#define GROW_GET_SEGMENT_ELEMENT_(origin, T, index) \
    (GROW_CHECK_ELEMENT_TYPE_(T), (__typeof__(T) *)((origin) + (index) * sizeof(T)))

/* Expands to the element of `array` at `index`, as an lvalue. Does not check bounds. */
#define GROW_SEGMENTED_AT(array, T, index)                                                        \
    (*__extension__({                                                                             \
        const size_t grow_element_index_ = (index);                                               \
        GROW_GET_SEGMENT_ELEMENT_(grow_find_origin_((array)->directory_, grow_element_index_), T, \
                                  grow_element_index_);                                           \
    }))

/* GROW_SEGMENTED_APPEND(&array, T, value) appends `value`. */
#define GROW_SEGMENTED_APPEND(array, T, ...)                                                  \
    grow_require_use_(__extension__({                                                         \
        struct grow_segmented *grow_append_array_ = (array);                                  \
        T grow_append_value_ = (__VA_ARGS__);                                                 \
        enum grow_status grow_append_status_ = GROW_OK;                                       \
        if (GROW_UNLIKELY(sizeof(T) != grow_append_array_->elem_size))                        \
            grow_append_status_ = GROW_EINVAL;                                                \
        else if (GROW_UNLIKELY(grow_append_array_->size == grow_append_array_->end_))         \
            grow_append_status_ =                                                             \
                grow_segmented_apply_op_(grow_append_array_, GROW_OP_APPEND, 0, 1, NULL);     \
        if (grow_append_status_ == GROW_OK) {                                                 \
            const size_t grow_element_index_ = grow_append_array_->size;                      \
            *GROW_GET_SEGMENT_ELEMENT_(grow_append_array_->origin_, T, grow_element_index_) = \
                grow_append_value_;                                                           \
            grow_append_array_->size = grow_element_index_ + 1;                               \
        }                                                                                     \
        grow_append_status_;                                                                  \
    }))

/* Removes the last element of `array` and stores it in `*out`. O(1). */
#define GROW_SEGMENTED_POP(array, T, out)                                                          \
    grow_require_use_(__extension__({                                                              \
        struct grow_segmented *grow_pop_array_ = (array);                                          \
        __typeof__(T) *grow_out_ = (out);                                                          \
        enum grow_status grow_pop_status_ = GROW_OK;                                               \
        if (GROW_UNLIKELY(sizeof(T) != grow_pop_array_->elem_size))                                \
            grow_pop_status_ = GROW_EINVAL;                                                        \
        else if (GROW_UNLIKELY(grow_pop_array_->size == grow_pop_array_->start_))                  \
            grow_pop_status_ = grow_segmented_apply_op_(grow_pop_array_, GROW_OP_POP, 0, 1, NULL); \
        else                                                                                       \
            grow_pop_array_->size--;                                                               \
        if (grow_pop_status_ == GROW_OK)                                                           \
            *grow_out_ =                                                                           \
                *GROW_GET_SEGMENT_ELEMENT_(grow_pop_array_->origin_, T, grow_pop_array_->size);    \
        grow_pop_status_;                                                                          \
    }))

/* GROW_SEGMENTED_INSERT(&array, T, index, value) inserts `value` at `index` (at most the size). */
#define GROW_SEGMENTED_INSERT(array, T, index, ...)                                        \
    grow_require_use_(__extension__({                                                      \
        struct grow_segmented *grow_insert_array_ = (array);                               \
        const size_t grow_index_ = (index);                                                \
        GROW_CHECK_ELEMENT_TYPE_(T);                                                       \
        T grow_insert_value_ = (__VA_ARGS__);                                              \
        sizeof(T) != grow_insert_array_->elem_size                                         \
            ? GROW_EINVAL                                                                  \
            : grow_segmented_apply_op_(grow_insert_array_, GROW_OP_INSERT, grow_index_, 1, \
                                       &grow_insert_value_);                               \
    }))

GROW_NODISCARD_ GROW_INLINE enum grow_status grow_segmented_pop_front(struct grow_segmented *array)
{
    return grow_segmented_apply_op_(array, GROW_OP_POP_FRONT, 0, 1, NULL);
}

GROW_NODISCARD_ GROW_INLINE enum grow_status
grow_segmented_extend(struct grow_segmented *array, const void *elements, size_t count)
{
    if (GROW_UNLIKELY(count == 0 || count > array->end_ - array->size))
        return grow_segmented_apply_op_(array, GROW_OP_EXTEND, 0, count, elements);
    memcpy((void *)(array->origin_ + array->size * array->elem_size), elements,
           count * array->elem_size);
    array->size += count;
    return GROW_OK;
}

GROW_NODISCARD_ GROW_INLINE enum grow_status grow_segmented_reserve(struct grow_segmented *array,
                                                                    size_t min_capacity)
{
    return min_capacity > array->capacity
               ? grow_segmented_apply_op_(array, GROW_OP_RESERVE, 0, min_capacity, NULL)
               : GROW_OK;
}

GROW_NODISCARD_ GROW_INLINE enum grow_status grow_segmented_fill(struct grow_segmented *array,
                                                                 const void *element, size_t count)
{
    return grow_segmented_apply_op_(array, GROW_OP_NEW, 0, count, element);
}

GROW_NODISCARD_ GROW_INLINE enum grow_status grow_segmented_repeat(struct grow_segmented *array,
                                                                   size_t factor)
{
    return grow_segmented_apply_op_(array, GROW_OP_REPEAT, 0, factor, NULL);
}

GROW_NODISCARD_ GROW_INLINE enum grow_status grow_segmented_remove(struct grow_segmented *array,
                                                                   size_t index, size_t count)
{
    return grow_segmented_apply_op_(array, GROW_OP_REMOVE, index, count, NULL);
}

GROW_NODISCARD_ GROW_INLINE enum grow_status grow_segmented_clear(struct grow_segmented *array)
{
    return grow_segmented_apply_op_(array, GROW_OP_CLEAR, 0, 0, NULL);
}

GROW_NODISCARD_ GROW_INLINE enum grow_status grow_segmented_shrink(struct grow_segmented *array)
{
    return grow_segmented_apply_op_(array, GROW_OP_SHRINK, 0, 0, NULL);
}

#ifdef __cplusplus
}
#endif
#endif
