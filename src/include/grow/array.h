/*
 * A contiguous dynamic array whose capacity is determined by a growth policy.
 *
 * Invariants: `size` <= `capacity`, `capacity` * `elem_size` <= PTRDIFF_MAX, and the elements
 * start at `data`, with malloc's alignment. Callers may read the fields. Elements are relocated
 * bytewise.
 *
 * A call that can fail either returns GROW_OK (0) or leaves the array unchanged. A removal
 * never fails with GROW_ENOMEM: it keeps the larger buffer instead. Any successful call may
 * reallocate the buffer and invalidate pointers into it; passing such a pointer to that same
 * call is safe.
 *
 * The macros evaluate each argument once. Macros that return a status return GROW_EINVAL if
 * sizeof(T) differs from `elem_size`. A type T that needs more than malloc's alignment, or is
 * not trivially copyable, is a compile error. Ignoring a status is a warning, except for init
 * functions.
 *
 * Requires GCC or Clang; compiles as C and as C++.
 */
#ifndef GROW_ARRAY_H
#define GROW_ARRAY_H

#include <grow/memory.h>
#include <grow/policy.h>

#include <string.h>

/* GROW_ASSERT_ELEMENT_TYPE_ is a declaration, and GROW_CHECK_ELEMENT_TYPE_ is an expression. */
#define GROW_OVER_ALIGNED_MESSAGE_ \
    "this type is over-aligned: elements have only the alignment of malloc"
#ifdef __cplusplus
extern "C++" {
template <size_t alignment, bool is_trivially_copyable> struct grow_element_type_check_ {
    static_assert(alignment <= alignof(max_align_t), GROW_OVER_ALIGNED_MESSAGE_);
    static_assert(is_trivially_copyable,
                  "this type is not trivially copyable: elements are relocated bytewise");
};
}
#define GROW_ELEMENT_TYPE_CHECK_(T) \
    grow_element_type_check_<__alignof__(T), __is_trivially_copyable(T)>
#define GROW_ASSERT_ELEMENT_TYPE_(T) static_assert(sizeof(GROW_ELEMENT_TYPE_CHECK_(T)) != 0, "")
#else
#define GROW_ASSERT_ELEMENT_TYPE_(T) \
    _Static_assert(__alignof__(T) <= _Alignof(max_align_t), GROW_OVER_ALIGNED_MESSAGE_)
#define GROW_ELEMENT_TYPE_CHECK_(T)   \
    struct {                          \
        GROW_ASSERT_ELEMENT_TYPE_(T); \
        char grow_unused_;            \
    }
#endif
#define GROW_CHECK_ELEMENT_TYPE_(T) (void)sizeof(GROW_ELEMENT_TYPE_CHECK_(T))

/* A cast to void silences GCC's nodiscard, but not its warn_unused_result. */
#ifdef __clang__
#define GROW_NODISCARD_ __attribute__((warn_unused_result))
#else
#define GROW_NODISCARD_ __extension__ [[__nodiscard__]]
#endif

#ifdef __cplusplus
extern "C" {
#endif

enum grow_status {
    GROW_OK,
    GROW_ENOMEM,    /* Allocation failed. */
    GROW_EOVERFLOW, /* More than PTRDIFF_MAX bytes, or GROW_SMALL_LIMIT elements. */
    GROW_ERANGE,    /* The array is empty, or an index is out of range. */
    GROW_EPOLICY,   /* The policy returned a capacity below the required size. */
    GROW_EINVAL,    /* The policy is NULL, or the element size is 0 or mismatched. */
};

struct grow_array {
    void *data;
    size_t size;
    size_t capacity;
    size_t shrink_below; /* The cached shrink threshold for `capacity`. */
    size_t elem_size;
    const struct grow_policy *policy;
    const struct grow_memory *memory;
};

/* Returns a static string that describes `status`. */
const char *grow_status_text(enum grow_status status);

#define GROW_INLINE static inline __attribute__((always_inline))
#define GROW_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/*
 * Returns `status`. Macros wrap their result in this call, because only a function can be
 * nodiscard.
 */
GROW_NODISCARD_ GROW_INLINE enum grow_status grow_require_use_(enum grow_status status)
{
    return status;
}

/* The result of a buffer expansion. It has two words, so that it is returned in registers. */
struct grow_resize_result_ {
    void *data;      /* The new buffer, or NULL on failure. */
    size_t capacity; /* The new capacity, or an enum grow_status on failure. */
};

/*
 * The out-of-line slow paths. None of these functions receives the address of the caller's array,
 * so that the compiler can keep a local array in registers.
 */
struct grow_resize_result_ grow_expand_buffer_(void *data, size_t capacity, size_t elem_size,
                                               const struct grow_policy *policy,
                                               const struct grow_memory *memory);
size_t grow_compute_shrink_threshold_(const struct grow_policy *policy, size_t capacity,
                                      size_t elem_size) __attribute__((pure));
enum grow_status grow_array_apply_op_to_copy_(struct grow_array *copy, enum grow_op op,
                                              size_t index, size_t count, const void *elements);

/*
 * Copies `data`, `size`, `capacity` and `shrink_below` from `source` to `array`. The empty asm
 * forces scalar copies: otherwise GCC packs the fields into a vector register and unpacks it in the
 * caller's loop.
 */
GROW_INLINE void grow_array_copy_state_(struct grow_array *array, const struct grow_array *source)
{
    void *data = source->data;
    size_t size = source->size, capacity = source->capacity, shrink_below = source->shrink_below;
    __asm__("" : "+r"(data), "+r"(size), "+r"(capacity), "+r"(shrink_below));
    array->data = data;
    array->size = size;
    array->capacity = capacity;
    array->shrink_below = shrink_below;
}

/* Applies `op` to `array` on the slow path. */
GROW_INLINE enum grow_status grow_array_apply_op_(struct grow_array *array, enum grow_op op,
                                                  size_t index, size_t count, const void *elements)
{
    struct grow_array copy = *array;
    grow_array_copy_state_(&copy, array);
    enum grow_status status = grow_array_apply_op_to_copy_(&copy, op, index, count, elements);
    grow_array_copy_state_(array, &copy);
    return status;
}

/* Validates `elem_size`, and grows `array` if it is full. */
GROW_INLINE enum grow_status grow_array_ensure_free_slot_(struct grow_array *array,
                                                          size_t elem_size)
{
    if (GROW_UNLIKELY(elem_size != array->elem_size))
        return GROW_EINVAL;
    if (GROW_UNLIKELY(array->size == array->capacity)) {
        struct grow_resize_result_ result =
            grow_expand_buffer_(array->data, array->size, elem_size, array->policy, array->memory);
        if (GROW_UNLIKELY(!result.data)) {
            if (result.capacity == GROW_OK)
                __builtin_unreachable();
            return (enum grow_status)result.capacity;
        }
        array->data = result.data;
        array->capacity = result.capacity;
        array->shrink_below =
            grow_compute_shrink_threshold_(array->policy, result.capacity, elem_size);
    }
    return GROW_OK;
}

GROW_INLINE char *grow_array_get_element_(const struct grow_array *array, size_t index)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.NullPointerArithm): capacity > 0 implies a buffer. */
    return (char *)array->data + index * array->elem_size;
}

GROW_INLINE void grow_memory_shift_(const struct grow_memory *memory, void *destination,
                                    const void *source, size_t bytes)
{
    if (GROW_UNLIKELY(memory->shift))
        memory->shift(memory->context, destination, source, bytes);
    else
        memmove(destination, source, bytes);
}

/*
 * Initializes `array` as empty, without allocating. Returns GROW_EINVAL if `policy` is NULL or
 * `elem_size` is 0; every later addition then fails with GROW_EINVAL too.
 */
GROW_INLINE enum grow_status grow_array_init(struct grow_array *array,
                                             const struct grow_policy *policy, size_t elem_size)
{
    array->data = NULL;
    array->size = array->capacity = array->shrink_below = 0;
    array->elem_size = elem_size;
    array->policy = policy;
    array->memory = grow_memories[policy ? policy->move : GROW_MOVE_REALLOC];
    return policy && elem_size ? GROW_OK : GROW_EINVAL;
}

/* Releases `array->data`. `array` is left empty and can be reused. */
GROW_INLINE void grow_array_free(struct grow_array *array)
{
    if (array->capacity)
        array->memory->release(array->memory->context, array->data,
                               array->capacity * array->elem_size);
    array->data = NULL;
    array->size = array->capacity = array->shrink_below = 0;
}

/* Expands to the element of `array` at `index`, as an lvalue. Does not check bounds. */
#define GROW_AT(array, T, index) ((GROW_CHECK_ELEMENT_TYPE_(T), (T *)(array)->data)[index])

/* GROW_APPEND(&array, T, value) appends `value`. */
#define GROW_APPEND(array, T, ...)                                                           \
    grow_require_use_(__extension__({                                                        \
        struct grow_array *grow_append_array_ = (array);                                     \
        T grow_append_value_ = (__VA_ARGS__);                                                \
        enum grow_status grow_append_status_ =                                               \
            grow_array_ensure_free_slot_(grow_append_array_, sizeof(T));                     \
        if (grow_append_status_ == GROW_OK)                                                  \
            GROW_AT(grow_append_array_, T, grow_append_array_->size++) = grow_append_value_; \
        grow_append_status_;                                                                 \
    }))

/*
 * Appends `*element` to `array`. For a large T, this avoids the temporary copy that GROW_APPEND
 * makes.
 */
#define GROW_APPEND_FROM(array, T, element)                                               \
    grow_require_use_(__extension__({                                                     \
        struct grow_array *grow_target_array_ = (array);                                  \
        const __typeof__(T) *grow_source_ = (element);                                    \
        enum grow_status grow_target_status_ = GROW_OK;                                   \
        if (GROW_UNLIKELY(sizeof(T) != grow_target_array_->elem_size))                    \
            grow_target_status_ = GROW_EINVAL;                                            \
        else if (GROW_UNLIKELY(grow_target_array_->size == grow_target_array_->capacity)) \
            grow_target_status_ = GROW_APPEND(grow_target_array_, T, *grow_source_);      \
        else                                                                              \
            GROW_AT(grow_target_array_, T, grow_target_array_->size++) = *grow_source_;   \
        grow_target_status_;                                                              \
    }))

/* Removes the last element of `array` and stores it in `*out`. O(1). */
#define GROW_POP(array, T, out)                                                                \
    grow_require_use_(__extension__({                                                          \
        struct grow_array *grow_pop_array_ = (array);                                          \
        __typeof__(T) *grow_out_ = (out);                                                      \
        enum grow_status grow_pop_status_ = GROW_OK;                                           \
        if (GROW_UNLIKELY(sizeof(T) != grow_pop_array_->elem_size)) {                          \
            grow_pop_status_ = GROW_EINVAL;                                                    \
        } else if (!GROW_UNLIKELY(grow_pop_array_->size <= grow_pop_array_->shrink_below)) {   \
            *grow_out_ = GROW_AT(grow_pop_array_, T, --grow_pop_array_->size);                 \
        } else if (grow_pop_array_->size == 0) {                                               \
            grow_pop_status_ = GROW_ERANGE;                                                    \
        } else {                                                                               \
            *grow_out_ = GROW_AT(grow_pop_array_, T, grow_pop_array_->size - 1);               \
            grow_pop_status_ = grow_array_apply_op_(grow_pop_array_, GROW_OP_POP, 0, 1, NULL); \
        }                                                                                      \
        grow_pop_status_;                                                                      \
    }))

/*
 * Returns the shrink threshold of `array` for head pops. A head pop that leaves fewer elements than
 * the threshold queries the policy.
 */
GROW_INLINE size_t grow_get_head_shrink_threshold_(const struct grow_array *array)
{
    return array->shrink_below && !array->policy->quirks.head_pop_keeps_capacity
               ? array->shrink_below
               : 0;
}

/*
 * Returns whether `op` must query the policy although no resize is required. `array` must have a
 * buffer, which implies that its policy is not NULL.
 */
GROW_INLINE bool grow_array_is_query_forced_(const struct grow_array *array, enum grow_op op)
{
    return grow_is_query_forced(array->policy, op, array->size, array->capacity);
}

/*
 * Removes the first element of `array` by shifting the others: O(n). <grow/deque.h> has an O(1)
 * head pop.
 */
GROW_NODISCARD_ GROW_INLINE enum grow_status grow_array_pop_front(struct grow_array *array)
{
    if (GROW_UNLIKELY(array->size <= grow_get_head_shrink_threshold_(array) ||
                      grow_array_is_query_forced_(array, GROW_OP_POP_FRONT)))
        return grow_array_apply_op_(array, GROW_OP_POP_FRONT, 0, 1, NULL);
    array->size--;
    grow_memory_shift_(array->memory, array->data, grow_array_get_element_(array, 1),
                       array->size * array->elem_size);
    return GROW_OK;
}

/*
 * GROW_INSERT(&array, T, index, value) inserts `value` at `index`, which is at most `array.size`.
 */
#define GROW_INSERT(array, T, index, ...)                                                    \
    grow_require_use_(__extension__({                                                        \
        struct grow_array *grow_insert_array_ = (array);                                     \
        size_t grow_index_ = (index);                                                        \
        T grow_insert_value_ = (__VA_ARGS__);                                                \
        enum grow_status grow_insert_status_ = GROW_OK;                                      \
        if (GROW_UNLIKELY(sizeof(T) != grow_insert_array_->elem_size)) {                     \
            grow_insert_status_ = GROW_EINVAL;                                               \
        } else if (grow_insert_array_->size + 1 < grow_insert_array_->capacity &&            \
                   grow_index_ <= grow_insert_array_->size &&                                \
                   !grow_array_is_query_forced_(grow_insert_array_, GROW_OP_INSERT)) {       \
            __typeof__(T) *grow_insert_slot_ = &GROW_AT(grow_insert_array_, T, grow_index_); \
            grow_memory_shift_(grow_insert_array_->memory, grow_insert_slot_ + 1,            \
                               grow_insert_slot_,                                            \
                               (grow_insert_array_->size++ - grow_index_) * sizeof(T));      \
            *grow_insert_slot_ = grow_insert_value_;                                         \
        } else {                                                                             \
            grow_insert_status_ = grow_array_apply_op_(grow_insert_array_, GROW_OP_INSERT,   \
                                                       grow_index_, 1, &grow_insert_value_); \
        }                                                                                    \
        grow_insert_status_;                                                                 \
    }))

/* Appends `count` elements from `elements` to `array`, with at most one resize. */
GROW_NODISCARD_ GROW_INLINE enum grow_status grow_array_extend(struct grow_array *array,
                                                               const void *elements, size_t count)
{
    if (GROW_UNLIKELY(count == 0 || count > array->capacity - array->size))
        return grow_array_apply_op_(array, GROW_OP_EXTEND, 0, count, elements);
    memcpy(grow_array_get_element_(array, array->size), elements, count * array->elem_size);
    array->size += count;
    return GROW_OK;
}

/*
 * Ensures that `array->capacity` is at least `min_capacity`. Only the `java` policy may defer the
 * allocation, as Java does.
 */
GROW_NODISCARD_ GROW_INLINE enum grow_status grow_array_reserve(struct grow_array *array,
                                                                size_t min_capacity)
{
    if (GROW_UNLIKELY(min_capacity > array->capacity))
        return grow_array_apply_op_(array, GROW_OP_RESERVE, 0, min_capacity, NULL);
    return GROW_OK;
}

/* Fills `array` with `count` copies of `*element`. Returns GROW_ERANGE if `array` is not empty. */
GROW_NODISCARD_ GROW_INLINE enum grow_status grow_array_fill(struct grow_array *array,
                                                             const void *element, size_t count)
{
    return grow_array_apply_op_(array, GROW_OP_NEW, 0, count, element);
}

/* Replaces the contents of `array` with `factor` consecutive copies of them. */
GROW_NODISCARD_ GROW_INLINE enum grow_status grow_array_repeat(struct grow_array *array,
                                                               size_t factor)
{
    return grow_array_apply_op_(array, GROW_OP_REPEAT, 0, factor, NULL);
}

/* Removes `count` elements of `array`, starting at `index`. */
GROW_NODISCARD_ GROW_INLINE enum grow_status grow_array_remove(struct grow_array *array,
                                                               size_t index, size_t count)
{
    return grow_array_apply_op_(array, GROW_OP_REMOVE, index, count, NULL);
}

/* Removes all elements of `array`. The policy determines whether the buffer is released. */
GROW_NODISCARD_ GROW_INLINE enum grow_status grow_array_clear(struct grow_array *array)
{
    return grow_array_apply_op_(array, GROW_OP_CLEAR, 0, 0, NULL);
}

/* Releases the unused capacity of `array`, down to the capacity that the policy returns. */
GROW_NODISCARD_ GROW_INLINE enum grow_status grow_array_shrink(struct grow_array *array)
{
    return grow_array_apply_op_(array, GROW_OP_SHRINK, 0, 0, NULL);
}

#ifdef __cplusplus
}
#endif
#endif
