/*
 * Tests that every layout shrinks as its policy specifies, and that shrinking a segmented array
 * relocates no element.
 */
#include "check.h"
#include "test_array.h"

#include <grow/families.h>

#include <sys/mman.h>
#include <unistd.h>

constexpr int ELEMENT_COUNT = 20000;
constexpr int MAX_DIRECTORY_BYTES = 1500;

static void *resize_counted_block(void *allocated_bytes, void *block, size_t bytes,
                                  size_t old_bytes, size_t, size_t)
{
    *(size_t *)allocated_bytes += bytes - old_bytes;
    return realloc(block, bytes);
}

static void release_counted_block(void *allocated_bytes, void *block, size_t bytes)
{
    *(size_t *)allocated_bytes -= bytes;
    free(block);
}

static void apply_op(struct test_array *array, enum grow_op op, size_t index, size_t count)
{
    CHECK(test_array_apply_op(array,
                              (struct grow_operation){.op = op, .index = index, .count = count},
                              &(test_element){{7}}, &(test_element){}) == GROW_OK);
}

static void test_shrink_reduces_capacity_and_memory(unsigned kind)
{
    struct grow_policy linear;
    const struct {
        const struct grow_policy *policy;
        enum grow_op op;
        size_t size, expected_capacity;
    } cases[] = {
        {grow_policy_find("tuned"), GROW_OP_SHRINK, 1, 1},
        {grow_policy_find("doubling"), GROW_OP_SHRINK, 1000, 1000},
        {grow_policy_find("libstdcxx"), GROW_OP_SHRINK, 0, 0},
        {grow_linear_init(&linear, 100), GROW_OP_SHRINK, 150, 150},
        {grow_policy_find("ruby"), GROW_OP_CLEAR, 0, 32},
        {grow_policy_find("php"), GROW_OP_REMOVE, 20, 32},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        size_t allocated_bytes = 0;
        const struct grow_memory counting_memory = {.resize = resize_counted_block,
                                                    .release = release_counted_block,
                                                    .context = &allocated_bytes};
        struct test_array array;
        test_array_init(&array, kind, cases[i].policy, &counting_memory);
        for (size_t size = 0; size < ELEMENT_COUNT; size++)
            apply_op(&array, GROW_OP_APPEND, 0, 1);
        apply_op(&array, GROW_OP_REMOVE, cases[i].size, ELEMENT_COUNT - cases[i].size);
        apply_op(&array, cases[i].op, 0, 0);

        const size_t capacity = test_array_get_view(&array, 0).capacity;
        const size_t expected = grow_max(cases[i].expected_capacity, array.config.inline_capacity);
        CHECK_THAT(capacity == expected, "kind %u, case %zu: capacity %zu", kind, i, capacity);
        CHECK_THAT(allocated_bytes <= 2 * capacity * sizeof(test_element) + MAX_DIRECTORY_BYTES,
                   "kind %u, case %zu: %zu bytes allocated", kind, i, allocated_bytes);
        test_array_clear(&array);
        CHECK(allocated_bytes == 0);
    }
}

static size_t count_resident_pages(char *start, size_t bytes)
{
    const size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    size_t count = 0;
    for (size_t offset = -(uintptr_t)start % page_size; offset + page_size <= bytes;
         offset += page_size) {
        unsigned char residency;
        CHECK(mincore(start + offset, page_size, &residency) == 0);
        count += residency & 1;
    }
    return count;
}

static void test_shrink_discards_pages_of_large_segment(const struct grow_memory *memory)
{
    constexpr int BYTES = 1 << 24;
    struct grow_segmented array;
    grow_segmented_init(&array, grow_policy_find("tuned"), 1);
    array.memory = memory;
    CHECK(grow_segmented_fill(&array, "x", BYTES) == GROW_OK);
    char *first_element = &GROW_SEGMENTED_AT(&array, char, 0);
    CHECK(count_resident_pages(first_element + 1, BYTES - 1) > 0);
    CHECK(grow_segmented_remove(&array, 1, BYTES - 1) == GROW_OK && array.capacity == BYTES);

    CHECK(grow_segmented_shrink(&array) == GROW_OK && array.capacity == 1);
    CHECK(&GROW_SEGMENTED_AT(&array, char, 0) == first_element && *first_element == 'x');
    CHECK(count_resident_pages(first_element + 1, BYTES - 1) == 0);

    /* Growing `array` fills the remainder of its last segment before allocating a new segment. */
    CHECK(grow_segmented_repeat(&array, BYTES + 1) == GROW_OK);
    CHECK(&GROW_SEGMENTED_AT(&array, char, BYTES - 1) == first_element + BYTES - 1);
    CHECK(first_element[BYTES - 1] == 'x' && GROW_SEGMENTED_AT(&array, char, BYTES) == 'x');
    grow_segmented_free(&array);
}

int main(void)
{
    for (unsigned kind = 0; kind < TEST_ARRAY_KIND_COUNT; kind++)
        test_shrink_reduces_capacity_and_memory(kind);
    struct grow_pool *pool = grow_pool_new(grow_policy_find("doubling"));
    test_shrink_discards_pages_of_large_segment(grow_pool_memory(pool));
    test_shrink_discards_pages_of_large_segment(grow_memories[GROW_MOVE_REALLOC]);
    grow_pool_free(pool);
    return 0;
}
