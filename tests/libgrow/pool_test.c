/* Tests a pool with many arrays: blocks never overlap, and the memory overhead is bounded. */
#include "check.h"
#include "rng.h"

#include <grow/small.h>

constexpr int MAX_ARRAY_COUNT = 20000;
constexpr int MIB = 1 << 20;

static GROW_SMALL(uint32_t, 0) arrays[MAX_ARRAY_COUNT];
static struct grow_pool *pool;
static uint64_t rng = 1;

static uint32_t compute_test_value(size_t array_index, size_t element_index)
{
    return (uint32_t)(array_index * 2654435761U + element_index);
}

static void append_until_size(size_t array_index, size_t length)
{
    for (size_t i = GROW_SMALL_SIZE(&arrays[array_index]); i < length; i++)
        CHECK(GROW_SMALL_APPEND(&arrays[array_index], pool, compute_test_value(array_index, i)) ==
              GROW_OK);
}

static void verify_and_free_array(size_t array_index)
{
    for (size_t i = 0; i < GROW_SMALL_SIZE(&arrays[array_index]); i++)
        CHECK(GROW_SMALL_AT(&arrays[array_index], i) == compute_test_value(array_index, i));
    GROW_SMALL_FREE(&arrays[array_index], pool);
}

static size_t sum_capacity_bytes(void)
{
    size_t total_capacity = 0;
    for (size_t array_index = 0; array_index < MAX_ARRAY_COUNT; array_index++)
        total_capacity += GROW_SMALL_CAPACITY(&arrays[array_index]);
    return total_capacity * sizeof(uint32_t);
}

/* Verifies and frees each of `arrays`, checks that a trim empties `pool`, and frees `pool`. */
static void tear_down_pool(void)
{
    for (size_t array_index = 0; array_index < MAX_ARRAY_COUNT; array_index++)
        verify_and_free_array(array_index);
    grow_pool_trim(pool);
    CHECK(grow_pool_held(pool) == 0);
    grow_pool_free(pool);
}

static void test_random_ops_preserve_elements(const char *policy_name, size_t array_count)
{
    pool = grow_pool_new(grow_policy_find(policy_name));
    for (int step = 0; step < 6000; step++) {
        const size_t array_index = generate_number_below(&rng, array_count);
        const size_t action = generate_number_below(&rng, 1000);
        if (action < 500) {
            const size_t exponent = generate_number_below(&rng, action < 50 ? 15 : 8);
            append_until_size(array_index, generate_number_below(&rng, (size_t)2 << exponent));
        } else if (action < 900) {
            verify_and_free_array(array_index);
        } else if (action < 995) {
            const size_t size = GROW_SMALL_SIZE(&arrays[array_index]),
                         new_size = generate_number_below(&rng, size + 1);
            CHECK(GROW_SMALL_REMOVE(&arrays[array_index], pool, new_size, size - new_size) ==
                  GROW_OK);
            CHECK(GROW_SMALL_SHRINK(&arrays[array_index], pool) == GROW_OK);
        } else {
            grow_pool_trim(pool);
        }
        CHECK(!GROW_SMALL_SIZE(&arrays[array_index]) ||
              (uintptr_t)GROW_SMALL_DATA(&arrays[array_index]) % alignof(max_align_t) == 0);
    }
    tear_down_pool();
}

/*
 * Without coalescing, the free lists would retain the blocks of every phase. `arrays[0]` is
 * never freed during the phases, so that the pool is never reset.
 */
static void test_reuses_memory_across_size_classes(bool is_ascending)
{
    size_t peak_capacity_bytes = 0;
    pool = grow_pool_new(grow_policy_find("cpython"));
    append_until_size(0, 1);
    for (size_t phase = 0; phase < 14; phase++) {
        const size_t length = (size_t)32 << (is_ascending ? phase : 13 - phase),
                     array_count = MIB / 2 / length;
        for (size_t array_index = 1; array_index <= array_count; array_index++)
            append_until_size(array_index, length);
        peak_capacity_bytes = grow_max(peak_capacity_bytes, sum_capacity_bytes());
        CHECK_THAT(grow_pool_held(pool) <= 5 * peak_capacity_bytes / 2,
                   "%zu bytes held for a peak capacity of %zu bytes, in phase %zu",
                   grow_pool_held(pool), peak_capacity_bytes, phase);
        for (size_t i = 0; i < array_count; i++)
            verify_and_free_array(1 + i * 7919 % array_count);
    }
    tear_down_pool();
}

static void test_long_lived_small_blocks_do_not_fragment_pool(void)
{
    constexpr int MAX_TEMPORARY_COUNT = 4096;
    size_t retained_index = MAX_TEMPORARY_COUNT;
    pool = grow_pool_new(grow_policy_find("exact-fit"));
    for (size_t phase = 0; phase < 300; phase++) {
        const size_t length = (size_t)32 << phase % 8, array_count = MIB / 8 / length;
        for (size_t array_index = 0; array_index < array_count; array_index++) {
            CHECK(GROW_SMALL_RESERVE(&arrays[array_index], pool, length) == GROW_OK);
            if (array_index % 30 == 0)
                append_until_size(retained_index++, 1);
        }
        for (size_t array_index = 0; array_index < array_count; array_index++)
            verify_and_free_array(array_index);
    }
    CHECK_THAT(grow_pool_held(pool) < 2 * MIB, "%zu bytes held", grow_pool_held(pool));
    tear_down_pool();
}

/* Each later element of `arrays` reuses the cached large block that `arrays[0]` freed. */
static void test_slack_of_reused_cached_blocks_is_bounded(void)
{
    pool = grow_pool_new(grow_policy_find("doubling"));
    for (size_t array_index = 1; array_index < 30; array_index++) {
        append_until_size(0, MIB / 4);
        verify_and_free_array(0);
        append_until_size(array_index, 10000);
    }
    CHECK(grow_pool_held(pool) <= 2 * (sum_capacity_bytes() + MIB));
    tear_down_pool();
}

static void test_trim_releases_free_blocks(void)
{
    pool = grow_pool_new(grow_policy_find("doubling"));
    for (size_t array_index = 0; array_index < MAX_ARRAY_COUNT; array_index++)
        append_until_size(array_index, array_index % 1000 == 999 ? 100000 : 30);
    for (size_t array_index = 100; array_index < MAX_ARRAY_COUNT; array_index++)
        verify_and_free_array(array_index);
    grow_pool_trim(pool);
    CHECK(grow_pool_held(pool) < 100 << 10);
    tear_down_pool();
}

/* LeakSanitizer reports any block that grow_pool_free() leaks. */
static void test_pool_free_releases_live_blocks(void)
{
    pool = grow_pool_new(grow_policy_find("tuned"));
    append_until_size(0, 5);
    append_until_size(1, 50000);
    grow_pool_free(pool);
}

int main(void)
{
    for (size_t array_count = 3; array_count < 5000; array_count *= 10) {
        test_random_ops_preserve_elements("tuned", array_count);
        test_random_ops_preserve_elements("cpython", array_count);
    }
    test_reuses_memory_across_size_classes(true);
    test_reuses_memory_across_size_classes(false);
    test_slack_of_reused_cached_blocks_is_bounded();
    test_long_lived_small_blocks_do_not_fragment_pool();
    test_trim_releases_free_blocks();
    test_pool_free_releases_live_blocks();
    return 0;
}
