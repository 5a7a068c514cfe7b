/*
 * An array whose first element can be in any slot, which makes a head pop amortized O(1). It
 * has two layouts:
 *
 * offset  The elements are contiguous, starting at `head`. When an addition reaches the end of the
 *         buffer, they are compacted to the start if the unused prefix is at least half the size
 *         and the addition then fits; otherwise the buffer grows. Every shrink also compacts.
 * ring    The elements wrap around the end of the buffer. An insert at index 0 is O(1) too.
 *
 * The rules of <grow/array.h> for failures, pointer invalidation and macros apply. The only
 * public field is `array.capacity`, which is read-only. Do not pass `array` to the functions of
 * <grow/array.h>.
 */
#ifndef GROW_DEQUE_H
#define GROW_DEQUE_H

#include <grow/array.h>

#ifdef __cplusplus
extern "C" {
#endif

enum grow_layout {
    GROW_LAYOUT_FLAT, /* Used by struct grow_array; invalid for a deque. */
    GROW_LAYOUT_OFFSET,
    GROW_LAYOUT_RING,
    GROW_LAYOUT_SEGMENTED, /* Used by struct grow_segmented; invalid for a deque. */
    GROW_LAYOUT_COUNT,
};

/*
 * The elements occupy the slots from `head` up to `tail`. The fast paths advance `head` up to
 * `head_limit` and `tail` up to `tail_limit`, so a single comparison detects a wraparound, a resize
 * and an empty deque. A limit may be below its maximum valid value until
 * grow_deque_update_limits_() recomputes it.
 */
struct grow_deque {
    struct grow_array array; /* `array.size` is valid only inside grow_deque_edit(). */
    size_t head, head_limit, tail, tail_limit;
    size_t wrap_offset; /* The capacity if `tail` has wrapped and `head` has not; otherwise 0. */
    enum grow_layout layout;
};

GROW_INLINE size_t grow_deque_size(const struct grow_deque *deque)
{
    return deque->tail + deque->wrap_offset - deque->head;
}

/* Returns the slot of the element at `index`. Handles a `head` that equals the capacity. */
GROW_INLINE size_t grow_deque_get_slot_(const struct grow_deque *deque, size_t index)
{
    size_t slot = deque->head + index;
    return slot < deque->array.capacity ? slot : slot - deque->array.capacity;
}

/*
 * Sets `head`, and derives `tail`, `wrap_offset`, `head_limit` and `tail_limit` from `head` and
 * `size`. The empty asm forces scalar stores, as in grow_array_copy_state_().
 */
GROW_INLINE void grow_deque_set_range_(struct grow_deque *deque, size_t head, size_t size)
{
    const size_t capacity = deque->array.capacity, end = head + size;
    size_t wrap_offset = end >= capacity && deque->layout == GROW_LAYOUT_RING ? capacity : 0;
    size_t tail = end - wrap_offset, tail_limit = wrap_offset ? head : capacity;
    size_t head_limit =
        grow_min(capacity, end - grow_min(size, grow_get_head_shrink_threshold_(&deque->array)));
    __asm__("" : "+r"(head), "+r"(head_limit), "+r"(tail), "+r"(tail_limit), "+r"(wrap_offset));
    deque->head = head;
    deque->head_limit = head_limit;
    deque->tail = tail;
    deque->tail_limit = tail_limit;
    deque->wrap_offset = wrap_offset;
}

/*
 * Wraps whichever of `head` and `tail` has reached the capacity of `deque`, and recomputes
 * `head_limit` and `tail_limit`.
 */
GROW_INLINE void grow_deque_update_limits_(struct grow_deque *deque)
{
    grow_deque_set_range_(deque, grow_deque_get_slot_(deque, 0), grow_deque_size(deque));
}

/*
 * Applies `op` to `copy` and `*head`. This out-of-line slow path operates on copies, so that a
 * local deque can stay in registers.
 */
enum grow_status grow_deque_apply_op_to_copy_(struct grow_array *copy, size_t *head,
                                              enum grow_layout layout, enum grow_op op,
                                              size_t index, size_t count, const void *elements);

/*
 * Applies `op` to `deque`, with the semantics of the corresponding <grow/array.h> function. `index`
 * is used by insert and remove. `count` must be 1 for append, insert and pops. `elements` points to
 * the values that append, insert, extend and new store.
 */
GROW_NODISCARD_ GROW_INLINE enum grow_status grow_deque_edit(struct grow_deque *deque,
                                                             enum grow_op op, size_t index,
                                                             size_t count, const void *elements)
{
    size_t head = grow_deque_get_slot_(deque, 0);
    deque->array.size = grow_deque_size(deque);
    struct grow_array copy = deque->array;
    grow_array_copy_state_(&copy, &deque->array);
    enum grow_status status =
        grow_deque_apply_op_to_copy_(&copy, &head, deque->layout, op, index, count, elements);
    grow_array_copy_state_(&deque->array, &copy);
    grow_deque_set_range_(deque, head, copy.size);
    return status;
}

/*
 * Initializes `deque` as empty, without allocating. Fails as grow_array_init() does, and also if
 * `layout` is neither GROW_LAYOUT_OFFSET nor GROW_LAYOUT_RING.
 */
GROW_INLINE enum grow_status grow_deque_init(struct grow_deque *deque,
                                             const struct grow_policy *policy, size_t elem_size,
                                             enum grow_layout layout)
{
    bool is_valid_layout = layout == GROW_LAYOUT_OFFSET || layout == GROW_LAYOUT_RING;
    deque->head = deque->head_limit = deque->tail = deque->tail_limit = deque->wrap_offset = 0;
    deque->layout = layout;
    return grow_array_init(&deque->array, is_valid_layout ? policy : NULL, elem_size);
}

/* Releases `deque->array.data`. `deque` is left empty and can be reused. */
GROW_INLINE void grow_deque_free(struct grow_deque *deque)
{
    grow_array_free(&deque->array);
    grow_deque_set_range_(deque, 0, 0);
}

/* Expands to the element of `deque` at `index`, as an lvalue. Does not check bounds. */
#define GROW_DEQUE_AT(deque, T, index)                                \
    (*__extension__({                                                 \
        const struct grow_deque *grow_indexed_deque_ = (deque);       \
        &GROW_AT(&grow_indexed_deque_->array, T,                      \
                 grow_deque_get_slot_(grow_indexed_deque_, (index))); \
    }))

#define GROW_DEQUE_HAS_TYPE_MISMATCH_(deque, T) GROW_UNLIKELY(sizeof(T) != (deque)->array.elem_size)

/*
 * Adds `element` on the slow path. Passes the address of a temporary copy, so that `element` can
 * stay in a register.
 */
#define GROW_DEQUE_ADD_ELEMENT_(deque, T, op, index, element)          \
    __extension__({                                                    \
        T grow_value_copy_ = (element);                                \
        grow_deque_edit((deque), (op), (index), 1, &grow_value_copy_); \
    })

/*
 * Evaluates to whether `end` (head or tail) equals `head_limit` or `tail_limit`, respectively, even
 * after grow_deque_update_limits_().
 */
#define GROW_DEQUE_IS_AT_LIMIT_(deque, end)                                 \
    (GROW_UNLIKELY((deque)->end == (deque)->end##_limit) && __extension__({ \
         grow_deque_update_limits_(deque);                                  \
         GROW_UNLIKELY((deque)->end == (deque)->end##_limit);               \
     }))

/* GROW_DEQUE_APPEND(&deque, T, value) appends `value`. */
#define GROW_DEQUE_APPEND(deque, T, ...)                                                         \
    grow_require_use_(__extension__({                                                            \
        struct grow_deque *grow_append_deque_ = (deque);                                         \
        T grow_append_value_ = (__VA_ARGS__);                                                    \
        enum grow_status grow_append_status_ = GROW_OK;                                          \
        if (GROW_DEQUE_HAS_TYPE_MISMATCH_(grow_append_deque_, T))                                \
            grow_append_status_ = GROW_EINVAL;                                                   \
        else if (GROW_DEQUE_IS_AT_LIMIT_(grow_append_deque_, tail))                              \
            grow_append_status_ = GROW_DEQUE_ADD_ELEMENT_(grow_append_deque_, T, GROW_OP_APPEND, \
                                                          0, grow_append_value_);                \
        else                                                                                     \
            GROW_AT(&grow_append_deque_->array, T, grow_append_deque_->tail++) =                 \
                grow_append_value_;                                                              \
        grow_append_status_;                                                                     \
    }))

/*
 * GROW_DEQUE_INSERT(&deque, T, index, value) inserts `value` at `index`. A nonzero `index`
 * shifts the following elements.
 */
#define GROW_DEQUE_INSERT(deque, T, index, ...)                                                  \
    grow_require_use_(__extension__({                                                            \
        struct grow_deque *grow_insert_deque_ = (deque);                                         \
        size_t grow_index_ = (index);                                                            \
        T grow_insert_value_ = (__VA_ARGS__);                                                    \
        enum grow_status grow_insert_status_ = GROW_OK;                                          \
        if (GROW_DEQUE_HAS_TYPE_MISMATCH_(grow_insert_deque_, T)) {                              \
            grow_insert_status_ = GROW_EINVAL;                                                   \
        } else if (GROW_UNLIKELY(grow_index_ ||                                                  \
                                 grow_deque_get_slot_(grow_insert_deque_, 0) == 0 ||             \
                                 grow_deque_size(grow_insert_deque_) ==                          \
                                     grow_insert_deque_->array.capacity)) {                      \
            grow_insert_status_ = GROW_DEQUE_ADD_ELEMENT_(grow_insert_deque_, T, GROW_OP_INSERT, \
                                                          grow_index_, grow_insert_value_);      \
        } else {                                                                                 \
            GROW_AT(&grow_insert_deque_->array, T, --grow_insert_deque_->head) =                 \
                grow_insert_value_;                                                              \
            grow_insert_deque_->head_limit = grow_insert_deque_->head;                           \
            grow_insert_deque_->tail_limit = grow_insert_deque_->tail;                           \
        }                                                                                        \
        grow_insert_status_;                                                                     \
    }))

/* Removes the last element of `deque` and stores it in `*out`. */
#define GROW_DEQUE_POP(deque, T, out)                                                     \
    grow_require_use_(__extension__({                                                     \
        struct grow_deque *grow_pop_deque_ = (deque);                                     \
        __typeof__(T) *grow_out_ = (out);                                                 \
        size_t grow_size_ = grow_deque_size(grow_pop_deque_);                             \
        enum grow_status grow_pop_status_ = GROW_OK;                                      \
        if (GROW_DEQUE_HAS_TYPE_MISMATCH_(grow_pop_deque_, T)) {                          \
            grow_pop_status_ = GROW_EINVAL;                                               \
        } else if (!GROW_UNLIKELY(grow_size_ <= grow_pop_deque_->array.shrink_below ||    \
                                  !grow_pop_deque_->tail)) {                              \
            *grow_out_ = GROW_AT(&grow_pop_deque_->array, T, --grow_pop_deque_->tail);    \
            grow_pop_deque_->head_limit = grow_pop_deque_->head;                          \
        } else if (grow_size_ == 0) {                                                     \
            grow_pop_status_ = GROW_ERANGE;                                               \
        } else {                                                                          \
            *grow_out_ = GROW_DEQUE_AT(grow_pop_deque_, T, grow_size_ - 1);               \
            grow_pop_status_ = grow_deque_edit(grow_pop_deque_, GROW_OP_POP, 0, 1, NULL); \
        }                                                                                 \
        grow_pop_status_;                                                                 \
    }))

/* Removes the first element of `deque` and stores it in `*out`. */
#define GROW_DEQUE_POP_FRONT(deque, T, out)                                                     \
    grow_require_use_(__extension__({                                                           \
        struct grow_deque *grow_pop_deque_ = (deque);                                           \
        __typeof__(T) *grow_out_ = (out);                                                       \
        enum grow_status grow_pop_status_ = GROW_OK;                                            \
        if (GROW_DEQUE_HAS_TYPE_MISMATCH_(grow_pop_deque_, T)) {                                \
            grow_pop_status_ = GROW_EINVAL;                                                     \
        } else if (!GROW_DEQUE_IS_AT_LIMIT_(grow_pop_deque_, head)) {                           \
            *grow_out_ = GROW_AT(&grow_pop_deque_->array, T, grow_pop_deque_->head++);          \
        } else if (grow_deque_size(grow_pop_deque_) == 0) {                                     \
            grow_pop_status_ = GROW_ERANGE;                                                     \
        } else {                                                                                \
            *grow_out_ = GROW_AT(&grow_pop_deque_->array, T, grow_pop_deque_->head);            \
            grow_pop_status_ = grow_deque_edit(grow_pop_deque_, GROW_OP_POP_FRONT, 0, 1, NULL); \
        }                                                                                       \
        grow_pop_status_;                                                                       \
    }))

#ifdef __cplusplus
}
#endif
#endif
