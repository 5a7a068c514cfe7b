/* Tests edge cases of libgrow's public API. */
#include "check.h"

#include <grow/deque.h>
#include <grow/families.h>

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

/* A `resize` function that counts its calls in `*call_count`, and always fails. */
static void *count_resize_call(void *call_count, void *, size_t, size_t, size_t, size_t)
{
    ++*(size_t *)call_count;
    return nullptr;
}

/* Returns a new array with the policy `policy_name` and the elements 0 to `count` - 1. */
static struct grow_array create_sequential_array(const char *policy_name, size_t count)
{
    struct grow_array array;
    CHECK(grow_array_init(&array, grow_policy_find(policy_name), sizeof(size_t)) == GROW_OK);
    for (size_t i = 0; i < count; i++)
        CHECK(GROW_APPEND(&array, size_t, i) == GROW_OK);
    return array;
}

static void test_rejects_size_overflow_before_allocating(void)
{
    size_t call_count = 0;
    const struct grow_memory counting_memory = {.resize = count_resize_call,
                                                .context = &call_count};
    const size_t max_capacity = PTRDIFF_MAX / sizeof(size_t), element = 0;
    for (size_t i = 0; grow_policy_at(i); i++) {
        struct grow_array array = create_sequential_array(grow_policy_at(i)->name, 3);
        const struct grow_memory *original_memory = array.memory;
        array.memory = &counting_memory;
        CHECK(grow_array_reserve(&array, max_capacity + 1) == GROW_EOVERFLOW);
        CHECK(grow_array_reserve(&array, SIZE_MAX) == GROW_EOVERFLOW);
        CHECK(grow_array_repeat(&array, SIZE_MAX / 3 + 1) == GROW_EOVERFLOW);
        CHECK(grow_array_apply_op_(&array, GROW_OP_EXTEND, 0, SIZE_MAX - 1, &element) ==
              GROW_EOVERFLOW);
        CHECK(call_count == 0);
        CHECK(array.size == 3);
        array.memory = original_memory;
        grow_array_free(&array);
    }
}

static void test_policies_saturate_on_overflow(void)
{
    for (size_t i = 0; grow_policy_at(i); i++) {
        const struct grow_policy *policy = grow_policy_at(i);
        for (size_t elem_size = 1; elem_size <= 4096; elem_size *= 8) {
            for (size_t capacity = PTRDIFF_MAX / elem_size - 1; capacity > 1;
                 capacity -= capacity / 3 + 1) {
                const struct grow_request request = {
                    .op = GROW_OP_APPEND,
                    .has_buffer = true,
                    .size = capacity,
                    .need = capacity + 1,
                    .capacity = capacity,
                    .elem_size = elem_size,
                };
                CHECK_THAT(policy->capacity(policy, &request) > capacity,
                           "%s wraps at capacity %zu of %zu bytes", policy->name, capacity,
                           elem_size);
            }
        }
    }
}

static void test_invalid_call_leaves_array_unchanged(void)
{
    struct grow_array array;
    struct grow_deque deque;
    size_t popped = 77;
    CHECK(grow_array_init(&array, grow_policy_find("no such"), sizeof popped) == GROW_EINVAL);
    CHECK(GROW_APPEND(&array, size_t, 1) == GROW_EINVAL);
    CHECK(grow_deque_init(&deque, grow_policy_find("tuned"), 1, GROW_LAYOUT_FLAT) == GROW_EINVAL);

    array = create_sequential_array("cpython", 0);
    CHECK(GROW_APPEND(&array, char, 'x') == GROW_EINVAL);
    CHECK(GROW_POP(&array, size_t, &popped) == GROW_ERANGE);
    CHECK(grow_array_pop_front(&array) == GROW_ERANGE);
    CHECK(popped == 77);

    array = create_sequential_array("cpython", 2);
    CHECK(GROW_INSERT(&array, size_t, 3, 9) == GROW_ERANGE);
    CHECK(grow_array_remove(&array, 1, 2) == GROW_ERANGE);
    CHECK(grow_array_remove(&array, SIZE_MAX, 2) == GROW_ERANGE);
    CHECK(grow_array_fill(&array, &popped, 5) == GROW_ERANGE);
    CHECK(array.size == 2);
    grow_array_free(&array);
}

static void test_accepts_elements_from_same_array(void)
{
    static const size_t expected[] = {0, 1, 0, 0, 1, 0, 1};
    struct grow_array array = create_sequential_array("exact-fit", 2);
    array.memory = grow_memories[GROW_MOVE_COPY];
    CHECK(GROW_APPEND(&array, size_t, GROW_AT(&array, size_t, 0)) == GROW_OK);
    CHECK(grow_array_extend(&array, array.data, 3) == GROW_OK);
    CHECK(GROW_APPEND_FROM(&array, size_t, &GROW_AT(&array, size_t, 1)) == GROW_OK);
    CHECK(memcmp(array.data, expected, sizeof expected) == 0);
    grow_array_free(&array);
}

static void test_resize_methods_preserve_elements(void)
{
    constexpr int ELEMENT_COUNT =
        (34 << 20) / sizeof(size_t); /* Exceeds the mmap threshold of every resize method. */
    for (int variant = 0; variant < 2 * GROW_MOVE_COUNT; variant++) {
        const bool pops_before_free = variant % 2;
        struct grow_array array = create_sequential_array("doubling", 0);
        array.memory = grow_memories[variant / 2];
        size_t error_count = 0, popped = 0;
        for (size_t i = 0; i < ELEMENT_COUNT; i++)
            error_count += GROW_APPEND(&array, size_t, i) != GROW_OK;
        for (size_t i = pops_before_free ? ELEMENT_COUNT : 0; i--;)
            error_count += GROW_POP(&array, size_t, &popped) != GROW_OK || popped != i;
        CHECK(error_count == 0);
        grow_array_free(&array);
    }
}

static void *build_and_verify_arrays(void *error_count)
{
    for (size_t count = 1; count < 6000000; count *= 7) {
        struct grow_array array = create_sequential_array("tuned", count);
        for (size_t i = 0; array.data && i < count; i++)
            *(size_t *)error_count += GROW_AT(&array, size_t, i) != i;
        grow_array_free(&array);
    }
    return nullptr;
}

/* Checks that a child process forked during concurrent resizes inherits consistent state. */
static void test_tuned_policy_is_thread_safe_and_fork_safe(void)
{
    pthread_t threads[4];
    size_t error_counts[5] = {};
    struct grow_array inherited_array = create_sequential_array("tuned", 5000000);
    for (size_t i = 0; i < ARRAY_LENGTH(threads); i++)
        CHECK(pthread_create(&threads[i], nullptr, build_and_verify_arrays, &error_counts[i]) == 0);
#ifndef __SANITIZE_ADDRESS__ /* ASan's allocator may be locked at the time of the fork. */
    int status = 1;
    if (fork() == 0) {
        GROW_AT(&inherited_array, size_t, 7) = 0;
        grow_array_free(&inherited_array);
        build_and_verify_arrays(&error_counts[4]);
        _exit(error_counts[4] != 0);
    }
    CHECK(wait(&status) > 0 && status == 0);
#endif
    for (size_t i = 0; i < ARRAY_LENGTH(threads); i++)
        CHECK(pthread_join(threads[i], nullptr) == 0 && error_counts[i] == 0);
    CHECK(GROW_AT(&inherited_array, size_t, 7) == 7);
    grow_array_free(&inherited_array);
}

// NOLINTBEGIN(clang-analyzer-core.NullDereference): capacity > 0 implies a buffer.
static void test_rejects_mismatched_element_size(void)
{
    for (int size = 0; size <= 8; size++) {
        struct grow_array array;
        struct grow_deque deque;
        int64_t wide_element = 5;
        char narrow_element = 5;
        grow_array_init(&array, grow_policy_find("doubling"), sizeof size);
        grow_deque_init(&deque, array.policy, sizeof size,
                        size % 2 ? GROW_LAYOUT_RING : GROW_LAYOUT_OFFSET);
        CHECK(grow_array_reserve(&array, 8) == GROW_OK);
        for (int i = 0; i < size; i++)
            CHECK(GROW_APPEND(&array, int, i) == GROW_OK &&
                  GROW_DEQUE_APPEND(&deque, int, i) == GROW_OK);
        if (size > 4) /* The pop leaves unused capacity at the head of `deque`. */
            CHECK(GROW_DEQUE_POP_FRONT(&deque, int, &(int){}) == GROW_OK);
        const size_t deque_size = grow_deque_size(&deque);

#define CHECK_TYPE_REJECTED(T, element)                              \
    CHECK(GROW_APPEND(&array, T, element) == GROW_EINVAL);           \
    CHECK(GROW_APPEND_FROM(&array, T, &element) == GROW_EINVAL);     \
    CHECK(GROW_INSERT(&array, T, 0, element) == GROW_EINVAL);        \
    CHECK(GROW_POP(&array, T, &element) == GROW_EINVAL);             \
    CHECK(GROW_DEQUE_APPEND(&deque, T, element) == GROW_EINVAL);     \
    CHECK(GROW_DEQUE_INSERT(&deque, T, 0, element) == GROW_EINVAL);  \
    CHECK(GROW_DEQUE_POP(&deque, T, &element) == GROW_EINVAL);       \
    CHECK(GROW_DEQUE_POP_FRONT(&deque, T, &element) == GROW_EINVAL); \
    CHECK(element == 5)
        CHECK_TYPE_REJECTED(int64_t, wide_element);
        CHECK_TYPE_REJECTED(char, narrow_element);
        CHECK(array.size == (size_t)size && grow_deque_size(&deque) == deque_size);
        grow_array_free(&array);
        grow_deque_free(&deque);
    }
}
// NOLINTEND(clang-analyzer-core.NullDereference)

/* With a 32-bit size_t, the intermediate product overflows although the result does not. */
static void test_growth_factor_avoids_intermediate_overflow(void)
{
    struct grow_geometric storage;
    const struct grow_policy *policy = grow_geometric_init(
        &storage, (struct grow_ratio){3001, 2000}, 0, (struct grow_ratio){0, 1});
    const struct grow_request request = {
        .op = GROW_OP_APPEND,
        .has_buffer = true,
        .size = 20001999,
        .need = 20002000,
        .capacity = 20001999,
        .elem_size = 1,
    };
    CHECK(policy->capacity(policy, &request) == 30012999);
}

int main(void)
{
    test_rejects_size_overflow_before_allocating();
    test_policies_saturate_on_overflow();
    test_invalid_call_leaves_array_unchanged();
    test_rejects_mismatched_element_size();
    test_growth_factor_avoids_intermediate_overflow();
    test_accepts_elements_from_same_array();
    test_resize_methods_preserve_elements();
    test_tuned_policy_is_thread_safe_and_fork_safe();
    return 0;
}
