/* A common interface to arrays of every layout, implemented with libgrow's public API only. */
#ifndef TEST_ARRAY_H
#define TEST_ARRAY_H

#include "plan.h"

#include <grow/segmented.h>
#include <grow/small.h>

typedef struct {
    uint8_t bytes[3]; /* An odd size exposes any confusion of element counts with byte counts. */
} test_element;

/*
 * The number of array kinds: one for each enum grow_layout, then three small arrays with inline
 * capacities 0, 1 and 7.
 */
constexpr int TEST_ARRAY_KIND_COUNT = GROW_LAYOUT_COUNT + 3;

struct test_array {
    struct grow_array_config config;
    struct grow_pool *pool;  /* NULL unless the kind is a small array. */
    struct grow_deque deque; /* The flat layout uses `deque.array`. */
    struct grow_segmented segmented;
    GROW_SMALL(test_element, 0) small_0;
    GROW_SMALL(test_element, 1) small_1;
    GROW_SMALL(test_element, 7) small_7;
};

struct test_array_view {
    size_t size, capacity;
    const test_element *element; /* NULL if the requested `index` is at least `size`. */
};

/*
 * Initializes `array` as an empty array with `policy` and the resize method `memory`. `kind` must
 * be less than TEST_ARRAY_KIND_COUNT.
 */
void test_array_init(struct test_array *array, unsigned kind, const struct grow_policy *policy,
                     const struct grow_memory *memory);

/* Frees the elements of `array`, and `array->pool`. */
void test_array_clear(struct test_array *array);

/*
 * Applies `operation` to `array`. An op that adds elements copies them from `elements`, and a pop
 * stores the removed element in `*popped`.
 */
enum grow_status test_array_apply_op(struct test_array *array, struct grow_operation operation,
                                     const test_element *elements, test_element *popped);

/* Returns the size and the capacity of `array`, and the address of its element at `index`. */
struct test_array_view test_array_get_view(struct test_array *array, size_t index);

#endif
