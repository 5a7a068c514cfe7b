/*
 * A compact array for programs that have many arrays. The policy and the allocator are in a pool,
 * so the array object is only a pointer and two 32-bit counts. GROW_SMALL(T, K) stores up to K
 * elements inline, in a union with the pointer. The array queries the policy when its size exceeds
 * K, and returns to inline storage when the policy returns a capacity of at most K.
 *
 * The object may be relocated bytewise. Pass the same pool in every call on an array. A size above
 * GROW_SMALL_LIMIT fails with GROW_EOVERFLOW. Each macro has the semantics of its counterpart in
 * <grow/array.h>, including the rules for failures and pointer invalidation, and evaluates each
 * argument once. Compiles as C and as C++, where T and K may be template parameters.
 */
#ifndef GROW_SMALL_H
#define GROW_SMALL_H

#include <grow/array.h>
#include <grow/pool.h>

#define GROW_SMALL_LIMIT UINT32_MAX

/*
 * `heap_capacity_` is the capacity of `block_`, or 0 if there is no block.
 * `inline_capacity_tag_` is never accessed: its type encodes K.
 */
#define GROW_SMALL_DECLARE_FIELDS_(T, K)                              \
    GROW_ASSERT_ELEMENT_TYPE_(T);                                     \
    uint32_t size_, heap_capacity_;                                   \
    union {                                                           \
        __typeof__(T) *block_;                                        \
        char (*inline_capacity_tag_)[(K) + 1];                        \
        unsigned char inline_storage_[(K) != 0 ? (K) * sizeof(T) : 1] \
            __attribute__((aligned((K) != 0 ? __alignof__(T) : 1)));  \
    };

#ifdef __cplusplus
extern "C++" {
template <class T, size_t K> struct grow_small {
    GROW_SMALL_DECLARE_FIELDS_(T, K)
};
}
#define GROW_SMALL(...) grow_small<__VA_ARGS__>
#define GROW_AUTO_ auto
extern "C" {
#else
#define GROW_SMALL(T, K)                 \
    struct {                             \
        GROW_SMALL_DECLARE_FIELDS_(T, K) \
    }
#define GROW_AUTO_ __auto_type
#endif

/*
 * The array state that the slow path reads and updates. The address of an array with K = 0
 * never escapes to the slow path.
 */
struct grow_small_view_ {
    void *data;
    size_t size, capacity;
};

/* The first member of struct grow_pool, which the inline fast paths read. */
struct grow_pool_header_ {
    const struct grow_policy *policy;
    struct grow_memory memory;
    /*
     * A one-entry cache: `shrink_below` is the shrink threshold for `capacity` and `elem_size`. The
     * array object has no field for the threshold.
     */
    size_t capacity, elem_size, shrink_below;
};

/*
 * Grows a full array for one append. `block` is NULL while the elements are inline; the caller
 * then copies them to the new block.
 */
struct grow_resize_result_ grow_small_expand_for_append_(struct grow_pool *pool, void *block,
                                                         size_t capacity, size_t elem_size);
/*
 * Like grow_small_expand_for_append_(), for adding `count` elements to an array of `size` elements.
 */
struct grow_resize_result_ grow_small_expand_for_extend_(struct grow_pool *pool, void *block,
                                                         size_t capacity, size_t elem_size,
                                                         size_t size, size_t count);
/* Releases `block`, whose size is `bytes`, to `pool`. */
void grow_small_release_block_(struct grow_pool *pool, void *block, size_t bytes);
/* Computes the shrink threshold for `capacity` and `elem_size`, and caches it in `pool`. */
void grow_small_cache_shrink_threshold_(struct grow_pool *pool, size_t capacity, size_t elem_size);
/* Applies `op` to the array that `view` describes, and updates `view`. */
enum grow_status grow_small_apply_op_(struct grow_small_view_ *view, struct grow_pool *pool,
                                      void *inline_storage, size_t inline_capacity,
                                      size_t elem_size, enum grow_op op, size_t index, size_t count,
                                      const void *elements);

GROW_INLINE size_t grow_small_get_shrink_threshold_(struct grow_pool *pool, size_t capacity,
                                                    size_t elem_size)
{
    const struct grow_pool_header_ *header = (const struct grow_pool_header_ *)(void *)pool;
    if (GROW_UNLIKELY(header->capacity != capacity || header->elem_size != elem_size))
        grow_small_cache_shrink_threshold_(pool, capacity, elem_size);
    return header->shrink_below;
}

/*
 * Moves `bytes` from `source` to `destination` for an insert or a head pop, and returns true.
 * Returns false without shifting if the op needs the slow path: `pool` is NULL, or its policy has a
 * `forces_query` function.
 */
GROW_INLINE bool grow_small_try_shift_(struct grow_pool *pool, void *destination,
                                       const void *source, size_t bytes)
{
    const struct grow_pool_header_ *header = (const struct grow_pool_header_ *)(void *)pool;
    if (GROW_UNLIKELY(!header || header->policy->quirks.forces_query))
        return false;
    grow_memory_shift_(&header->memory, destination, source, bytes);
    return true;
}

/*
 * Returns all one bits if `condition` is true, and 0 otherwise. The empty asm prevents the
 * compiler from converting uses of the mask to a branch.
 */
GROW_INLINE uintptr_t grow_make_mask_(bool condition)
{
    uintptr_t mask = -(uintptr_t)condition;
    __asm__("" : "+r"(mask));
    return mask;
}

/* Returns `condition ? if_true : if_false`, without a branch. */
GROW_INLINE char *grow_select_pointer_(bool condition, const void *if_true, const void *if_false)
{
    const uintptr_t mask = grow_make_mask_(condition);
    return (char *)(((uintptr_t)if_true & mask) | ((uintptr_t)if_false & ~mask));
}

/*
 * Copies the first and the last `width` of the `bytes` at `source` to `destination`, without a
 * branch. If `bytes` < `width`, copies between dummy buffers instead.
 */
GROW_INLINE void grow_copy_prefix_and_suffix_(char *destination, const char *source, size_t bytes,
                                              size_t width)
{
    static const char zeros[16] = {0};
    char discard_buffer[16];
    const size_t last_offset = (bytes - width) & grow_make_mask_(bytes >= width);
    destination = grow_select_pointer_(bytes >= width, destination, discard_buffer);
    source = grow_select_pointer_(bytes >= width, source, zeros);
    memcpy(destination, source, width);
    memcpy(destination + last_offset, source + last_offset, width);
}

/*
 * Copies `bytes`, which must be at least 1, from `source_buffer` to `destination_buffer`, without
 * branches up to 32 bytes. Short lengths are unpredictable in real programs, so memcpy's branch
 * mispredictions cost more than the copy.
 */
GROW_INLINE void grow_copy_bytes_branchless_(void *destination_buffer, const void *source_buffer,
                                             size_t bytes)
{
    char *destination = (char *)destination_buffer;
    const char *source = (const char *)source_buffer;
    __asm__("" : "+r"(source)); /* Suppresses GCC's false over-read warning. */
    if (__builtin_constant_p(bytes) || GROW_UNLIKELY(bytes > 32)) {
        memcpy(destination, source, bytes);
        return;
    }
    grow_copy_prefix_and_suffix_(destination, source, bytes, 16);
    grow_copy_prefix_and_suffix_(destination, source, bytes, 8);
    grow_copy_prefix_and_suffix_(destination, source, bytes, 4);
    destination[0] = source[0];
    destination[bytes / 2] = source[bytes / 2];
    destination[bytes - 1] = source[bytes - 1];
}

#ifdef __cplusplus
}
#endif

/* The following internal macros evaluate `array` more than once, so `array` must be a variable. */
#define GROW_SMALL_ELEMENT_TYPE_(array) __typeof__(*(array)->block_)
#define GROW_SMALL_GET_INLINE_CAPACITY_(array) (sizeof *(array)->inline_capacity_tag_ - 1)
#define GROW_SMALL_IS_INLINE_(array) \
    (GROW_SMALL_GET_INLINE_CAPACITY_(array) && !(array)->heap_capacity_)
#define GROW_SMALL_GET_CAPACITY_(array)                                    \
    (GROW_SMALL_IS_INLINE_(array) ? GROW_SMALL_GET_INLINE_CAPACITY_(array) \
                                  : (size_t)(array)->heap_capacity_)
#define GROW_SMALL_GET_DATA_(array)                                                 \
    (GROW_SMALL_GET_INLINE_CAPACITY_(array)                                         \
         ? (GROW_SMALL_ELEMENT_TYPE_(array) *)grow_select_pointer_(                 \
               !(array)->heap_capacity_, (array)->inline_storage_, (array)->block_) \
         : (array)->block_)
#define GROW_SMALL_GET_SHRINK_THRESHOLD_(array, pool)                                          \
    ((array)->heap_capacity_ ? grow_small_get_shrink_threshold_(pool, (array)->heap_capacity_, \
                                                                sizeof *(array)->block_)       \
                             : 0)
#define GROW_SMALL_GET_BLOCK_(array) (GROW_SMALL_IS_INLINE_(array) ? NULL : (void *)(array)->block_)

/*
 * Evaluates `call`, which returns a struct grow_resize_result_, and evaluates to its status. On
 * success, makes the new block the storage of `array`, and copies any inline elements to it.
 */
#define GROW_SMALL_SET_BLOCK_(array, call)                                     \
    __extension__({                                                            \
        const struct grow_resize_result_ grow_result_ = (call);                \
        if (grow_result_.data) {                                               \
            if (GROW_SMALL_IS_INLINE_(array))                                  \
                memcpy(grow_result_.data, (array)->inline_storage_,            \
                       sizeof((array)->inline_storage_));                      \
            (array)->block_ = (__typeof__((array)->block_))grow_result_.data;  \
            (array)->heap_capacity_ = (uint32_t)grow_result_.capacity;         \
            if (!(array)->heap_capacity_)                                      \
                __builtin_unreachable();                                       \
        } else if ((enum grow_status)grow_result_.capacity == GROW_OK) {       \
            __builtin_unreachable();                                           \
        }                                                                      \
        grow_result_.data ? GROW_OK : (enum grow_status)grow_result_.capacity; \
    })

/* Applies `op` to `array` on the slow path. */
#define GROW_SMALL_APPLY_OP_(array, pool, op, index, count, elements)                         \
    grow_require_use_(__extension__({                                                         \
        GROW_AUTO_ grow_op_array_ = (array);                                                  \
        const __typeof__(*grow_op_array_->block_) *grow_op_elements_ = (elements);            \
        struct grow_pool *grow_op_pool_ = (pool);                                             \
        const size_t grow_op_index_ = (index), grow_op_count_ = (count);                      \
        struct grow_small_view_ grow_view_ = {GROW_SMALL_GET_DATA_(grow_op_array_),           \
                                              grow_op_array_->size_,                          \
                                              GROW_SMALL_GET_CAPACITY_(grow_op_array_)};      \
        const enum grow_status grow_op_status_ = grow_small_apply_op_(                        \
            &grow_view_, grow_op_pool_,                                                       \
            GROW_SMALL_GET_INLINE_CAPACITY_(grow_op_array_) ? grow_op_array_->inline_storage_ \
                                                            : NULL,                           \
            GROW_SMALL_GET_INLINE_CAPACITY_(grow_op_array_), sizeof *grow_op_elements_, op,   \
            grow_op_index_, grow_op_count_, grow_op_elements_);                               \
        grow_op_array_->size_ = (uint32_t)grow_view_.size;                                    \
        grow_op_array_->heap_capacity_ =                                                      \
            grow_view_.capacity > GROW_SMALL_GET_INLINE_CAPACITY_(grow_op_array_)             \
                ? (uint32_t)grow_view_.capacity                                               \
                : 0;                                                                          \
        if (!GROW_SMALL_IS_INLINE_(grow_op_array_))                                           \
            grow_op_array_->block_ = (__typeof__(grow_op_array_->block_))grow_view_.data;     \
        grow_op_status_;                                                                      \
    }))

/* Initializes `array` as empty, without allocating. A zero-initialized object is also empty. */
#define GROW_SMALL_INIT(array)                                          \
    __extension__({                                                     \
        GROW_AUTO_ grow_init_array_ = (array);                          \
        grow_init_array_->size_ = grow_init_array_->heap_capacity_ = 0; \
        grow_init_array_->block_ = NULL;                                \
        (void)0;                                                        \
    })

/* Releases the heap block of `array` to `pool`. `array` is left empty and can be reused. */
#define GROW_SMALL_FREE(array, pool)                                         \
    __extension__({                                                          \
        GROW_AUTO_ grow_free_array_ = (array);                               \
        struct grow_pool *grow_pool_ = (pool);                               \
        if (grow_free_array_->heap_capacity_)                                \
            grow_small_release_block_(grow_pool_, grow_free_array_->block_,  \
                                      grow_free_array_->heap_capacity_ *     \
                                          sizeof *grow_free_array_->block_); \
        GROW_SMALL_INIT(grow_free_array_);                                   \
    })

#define GROW_SMALL_SIZE(array) ((size_t)(array)->size_)
#define GROW_SMALL_CAPACITY(array)                  \
    __extension__({                                 \
        GROW_AUTO_ grow_read_array_ = (array);      \
        GROW_SMALL_GET_CAPACITY_(grow_read_array_); \
    })

/*
 * Evaluates to a pointer to the first element of `array`. If K > 0, relocating `*array` invalidates
 * the pointer.
 */
#define GROW_SMALL_DATA(array)                  \
    __extension__({                             \
        GROW_AUTO_ grow_read_array_ = (array);  \
        GROW_SMALL_GET_DATA_(grow_read_array_); \
    })

/* Expands to the element of `array` at `index`, as an lvalue. Does not check bounds. */
#define GROW_SMALL_AT(array, index) (GROW_SMALL_DATA(array)[index])

/* GROW_SMALL_APPEND(&array, pool, value) appends `value`. */
#define GROW_SMALL_APPEND(array, pool, ...)                                                        \
    grow_require_use_(__extension__({                                                              \
        GROW_AUTO_ grow_append_array_ = (array);                                                   \
        struct grow_pool *grow_pool_ = (pool);                                                     \
        GROW_SMALL_ELEMENT_TYPE_(grow_append_array_) grow_append_value_ = (__VA_ARGS__);           \
        const uint32_t grow_size_ = grow_append_array_->size_;                                     \
        enum grow_status grow_append_status_ = GROW_OK;                                            \
        const bool grow_block_is_full_ =                                                           \
            GROW_UNLIKELY(grow_size_ >= grow_append_array_->heap_capacity_);                       \
        if (grow_block_is_full_ &&                                                                 \
            grow_size_ + UINT64_C(1) <= GROW_SMALL_GET_INLINE_CAPACITY_(grow_append_array_)) {     \
            ((GROW_SMALL_ELEMENT_TYPE_(                                                            \
                grow_append_array_) *)(void *)grow_append_array_->inline_storage_)[grow_size_] =   \
                grow_append_value_;                                                                \
        } else {                                                                                   \
            if (grow_block_is_full_)                                                               \
                grow_append_status_ = GROW_SMALL_SET_BLOCK_(                                       \
                    grow_append_array_, grow_small_expand_for_append_(                             \
                                            grow_pool_, GROW_SMALL_GET_BLOCK_(grow_append_array_), \
                                            grow_size_, sizeof grow_append_value_));               \
            if (grow_append_status_ == GROW_OK)                                                    \
                grow_append_array_->block_[grow_size_] = grow_append_value_;                       \
        }                                                                                          \
        grow_append_array_->size_ = grow_size_ + (grow_append_status_ == GROW_OK);                 \
        grow_append_status_;                                                                       \
    }))

/*
 * Appends `count` elements from `elements` to `array`, with at most one resize. If a resize is
 * required and `elements` points into `array`, the slow path handles the aliasing.
 */
#define GROW_SMALL_EXTEND(array, pool, elements, count)                                            \
    grow_require_use_(__extension__({                                                              \
        GROW_AUTO_ grow_extend_array_ = (array);                                                   \
        struct grow_pool *grow_pool_ = (pool);                                                     \
        const GROW_SMALL_ELEMENT_TYPE_(grow_extend_array_) *grow_source_ = (elements);             \
        const size_t grow_count_ = (count), grow_size_ = grow_extend_array_->size_,                \
                     grow_capacity_ = GROW_SMALL_GET_CAPACITY_(grow_extend_array_),                \
                     grow_elem_size_ = sizeof *grow_source_;                                       \
        enum grow_status grow_extend_status_ = GROW_OK;                                            \
        const bool grow_fits_ = grow_count_ <= grow_capacity_ - grow_size_;                        \
        if (GROW_UNLIKELY(!grow_fits_ &&                                                           \
                          (uintptr_t)grow_source_ -                                                \
                                  (uintptr_t)GROW_SMALL_GET_DATA_(grow_extend_array_) <            \
                              grow_capacity_ * grow_elem_size_)) {                                 \
            grow_extend_status_ = GROW_SMALL_APPLY_OP_(                                            \
                grow_extend_array_, grow_pool_, GROW_OP_EXTEND, 0, grow_count_, grow_source_);     \
        } else if (grow_count_) {                                                                  \
            if (!grow_fits_)                                                                       \
                grow_extend_status_ = GROW_SMALL_SET_BLOCK_(                                       \
                    grow_extend_array_,                                                            \
                    grow_small_expand_for_extend_(                                                 \
                        grow_pool_, GROW_SMALL_GET_BLOCK_(grow_extend_array_), grow_capacity_,     \
                        grow_elem_size_, grow_size_, grow_count_));                                \
            if (grow_extend_status_ == GROW_OK) {                                                  \
                grow_copy_bytes_branchless_(GROW_SMALL_GET_DATA_(grow_extend_array_) + grow_size_, \
                                            grow_source_, grow_count_ * grow_elem_size_);          \
                grow_extend_array_->size_ = (uint32_t)(grow_size_ + grow_count_);                  \
            }                                                                                      \
        }                                                                                          \
        grow_extend_status_;                                                                       \
    }))

/* Removes the last element of `array` and stores it in `*out`. O(1). */
#define GROW_SMALL_POP(array, pool, out)                                                        \
    grow_require_use_(__extension__({                                                           \
        GROW_AUTO_ grow_pop_array_ = (array);                                                   \
        struct grow_pool *grow_pool_ = (pool);                                                  \
        GROW_SMALL_ELEMENT_TYPE_(grow_pop_array_) *grow_out_ = (out);                           \
        const uint32_t grow_size_ = grow_pop_array_->size_;                                     \
        enum grow_status grow_pop_status_ = grow_size_ ? GROW_OK : GROW_ERANGE;                 \
        if (!GROW_UNLIKELY(grow_pop_status_)) {                                                 \
            *grow_out_ = GROW_SMALL_GET_DATA_(grow_pop_array_)[grow_size_ - 1];                 \
            if (GROW_UNLIKELY(grow_size_ <=                                                     \
                              GROW_SMALL_GET_SHRINK_THRESHOLD_(grow_pop_array_, grow_pool_)))   \
                grow_pop_status_ =                                                              \
                    GROW_SMALL_APPLY_OP_(grow_pop_array_, grow_pool_, GROW_OP_POP, 0, 1, NULL); \
            else                                                                                \
                grow_pop_array_->size_ = grow_size_ - 1;                                        \
        }                                                                                       \
        grow_pop_status_;                                                                       \
    }))

/* GROW_SMALL_INSERT(&array, pool, index, value) inserts `value` at `index` (at most the size). */
#define GROW_SMALL_INSERT(array, pool, index, ...)                                                \
    grow_require_use_(__extension__({                                                             \
        GROW_AUTO_ grow_insert_array_ = (array);                                                  \
        struct grow_pool *grow_pool_ = (pool);                                                    \
        const size_t grow_index_ = (index);                                                       \
        GROW_SMALL_ELEMENT_TYPE_(grow_insert_array_) grow_insert_value_ = (__VA_ARGS__);          \
        const size_t grow_size_ = grow_insert_array_->size_;                                      \
        GROW_AUTO_ grow_data_ = GROW_SMALL_GET_DATA_(grow_insert_array_);                         \
        enum grow_status grow_insert_status_ = GROW_OK;                                           \
        if (grow_index_ <= grow_size_ &&                                                          \
            grow_size_ + 1 < GROW_SMALL_GET_CAPACITY_(grow_insert_array_) &&                      \
            grow_small_try_shift_(grow_pool_, grow_data_ + grow_index_ + 1,                       \
                                  grow_data_ + grow_index_,                                       \
                                  (grow_size_ - grow_index_) * sizeof grow_insert_value_)) {      \
            grow_data_[grow_index_] = grow_insert_value_;                                         \
            grow_insert_array_->size_++;                                                          \
        } else {                                                                                  \
            grow_insert_status_ =                                                                 \
                GROW_SMALL_APPLY_OP_(grow_insert_array_, grow_pool_, GROW_OP_INSERT, grow_index_, \
                                     1, &grow_insert_value_);                                     \
        }                                                                                         \
        grow_insert_status_;                                                                      \
    }))

/* Removes the first element of `array` by shifting the others: O(n). */
#define GROW_SMALL_POP_FRONT(array, pool)                                                         \
    grow_require_use_(__extension__({                                                             \
        GROW_AUTO_ grow_pop_array_ = (array);                                                     \
        struct grow_pool *grow_pool_ = (pool);                                                    \
        GROW_AUTO_ grow_data_ = GROW_SMALL_GET_DATA_(grow_pop_array_);                            \
        const size_t grow_size_ = grow_pop_array_->size_;                                         \
        enum grow_status grow_pop_status_ = GROW_OK;                                              \
        if (grow_size_ > GROW_SMALL_GET_SHRINK_THRESHOLD_(grow_pop_array_, grow_pool_) &&         \
            grow_small_try_shift_(grow_pool_, grow_data_, grow_data_ + 1,                         \
                                  (grow_size_ - 1) * sizeof *grow_data_))                         \
            grow_pop_array_->size_--;                                                             \
        else                                                                                      \
            grow_pop_status_ =                                                                    \
                GROW_SMALL_APPLY_OP_(grow_pop_array_, grow_pool_, GROW_OP_POP_FRONT, 0, 1, NULL); \
        grow_pop_status_;                                                                         \
    }))

#define GROW_SMALL_REMOVE(array, pool, index, count) \
    GROW_SMALL_APPLY_OP_(array, pool, GROW_OP_REMOVE, index, count, NULL)
#define GROW_SMALL_FILL(array, pool, element, count) \
    GROW_SMALL_APPLY_OP_(array, pool, GROW_OP_NEW, 0, count, element)
#define GROW_SMALL_REPEAT(array, pool, factor) \
    GROW_SMALL_APPLY_OP_(array, pool, GROW_OP_REPEAT, 0, factor, NULL)
#define GROW_SMALL_RESERVE(array, pool, min_capacity)                                           \
    grow_require_use_(__extension__({                                                           \
        GROW_AUTO_ grow_reserve_array_ = (array);                                               \
        struct grow_pool *grow_pool_ = (pool);                                                  \
        const size_t grow_min_capacity_ = (min_capacity);                                       \
        enum grow_status grow_reserve_status_ = GROW_OK;                                        \
        if (GROW_UNLIKELY(grow_min_capacity_ > GROW_SMALL_GET_CAPACITY_(grow_reserve_array_)))  \
            grow_reserve_status_ = GROW_SMALL_APPLY_OP_(                                        \
                grow_reserve_array_, grow_pool_, GROW_OP_RESERVE, 0, grow_min_capacity_, NULL); \
        grow_reserve_status_;                                                                   \
    }))
#define GROW_SMALL_CLEAR(array, pool) GROW_SMALL_APPLY_OP_(array, pool, GROW_OP_CLEAR, 0, 0, NULL)
#define GROW_SMALL_SHRINK(array, pool) GROW_SMALL_APPLY_OP_(array, pool, GROW_OP_SHRINK, 0, 0, NULL)

#endif
