/*
 * Tests the guarantees specific to GROW_SMALL. property_test covers those shared with grow_array.
 */
#include "check.h"

#include <grow/families.h>
#include <grow/small.h>

static struct grow_pool *pool;

static void test_small_array_has_expected_size_and_alignment(void)
{
    struct wide_test_element {
        char bytes[100];
    };
    CHECK(sizeof(GROW_SMALL(struct wide_test_element, 0)) == 8 + sizeof(void *));
    CHECK(sizeof(GROW_SMALL(char, 4)) == 8 + sizeof(void *));
    CHECK(sizeof(GROW_SMALL(uint64_t, 2)) == 24);
    GROW_SMALL(max_align_t, 1) aligned_array = {};
    CHECK((uintptr_t)GROW_SMALL_DATA(&aligned_array) % alignof(max_align_t) == 0);
}

static void test_small_array_is_relocatable(void)
{
    for (int length = 0; length < 6; length++) {
        GROW_SMALL(int, 3) original, relocated;
        GROW_SMALL_INIT(&original);
        for (int i = 0; i < length; i++)
            CHECK(GROW_SMALL_APPEND(&original, pool, 10 * i) == GROW_OK);
        memcpy(&relocated, &original, sizeof original);
        memset(&original, 0xff, sizeof original);
        CHECK(GROW_SMALL_APPEND(&relocated, pool, 10 * length) == GROW_OK);
        for (int i = 0; i <= length; i++)
            CHECK(GROW_SMALL_AT(&relocated, i) == 10 * i);
        GROW_SMALL_FREE(&relocated, pool);
    }
}

static void test_accepts_elements_from_same_array(void)
{
    GROW_SMALL(short, 2) array = {};
    CHECK(GROW_SMALL_APPEND(&array, pool, 7) == GROW_OK);
    for (int round = 0; round < 16; round++)
        CHECK(GROW_SMALL_EXTEND(&array, pool, GROW_SMALL_DATA(&array), GROW_SMALL_SIZE(&array)) ==
              GROW_OK);
    CHECK(GROW_SMALL_APPEND(&array, pool, GROW_SMALL_AT(&array, GROW_SMALL_SIZE(&array) - 1)) ==
          GROW_OK);
    CHECK(GROW_SMALL_SIZE(&array) == 65537);
    for (size_t i = 0; i < GROW_SMALL_SIZE(&array); i++)
        CHECK(GROW_SMALL_AT(&array, i) == 7);
    GROW_SMALL_FREE(&array, pool);
}

/* `source` has exactly `length` bytes, so that a sanitizer detects an over-read. */
static void test_short_extend_copies_exact_length(void)
{
    for (size_t length = 1; length < 70; length++) {
        GROW_SMALL(unsigned char, 80) array = {};
        unsigned char *source = malloc(length);
        for (size_t i = 0; i < length; i++)
            source[i] = (unsigned char)(i + 1);
        CHECK(GROW_SMALL_EXTEND(&array, pool, source, length) == GROW_OK);
        for (size_t i = 0; i < 80; i++)
            CHECK(GROW_SMALL_AT(&array, i) == (i < length ? i + 1 : 0));
        free(source);
    }
}

static void test_failed_call_leaves_array_unchanged(void)
{
    const char text[] = "abc";
    GROW_SMALL(char, 4) array = {};
    const volatile size_t excessive_count = GROW_SMALL_LIMIT - 2, wrapping_count = SIZE_MAX - 1;
    char popped;
    CHECK(GROW_SMALL_POP(&array, pool, &popped) == GROW_ERANGE);
    CHECK(GROW_SMALL_EXTEND(&array, pool, text, 3) == GROW_OK);
    CHECK(GROW_SMALL_EXTEND(&array, pool, text, excessive_count) == GROW_EOVERFLOW);
    CHECK(GROW_SMALL_EXTEND(&array, pool, text, wrapping_count) == GROW_EOVERFLOW);
    CHECK(GROW_SMALL_REPEAT(&array, pool, GROW_SMALL_LIMIT / 2) == GROW_EOVERFLOW);
    CHECK(GROW_SMALL_RESERVE(&array, pool, SIZE_MAX) == GROW_EOVERFLOW);
    CHECK(GROW_SMALL_INSERT(&array, pool, 4, 'x') == GROW_ERANGE);
    CHECK(GROW_SMALL_EXTEND(&array, nullptr, text, 3) == GROW_EINVAL);
    CHECK(GROW_SMALL_SIZE(&array) == 3 && GROW_SMALL_CAPACITY(&array) == 4);
    CHECK(memcmp(GROW_SMALL_DATA(&array), text, 3) == 0);
    CHECK(!grow_pool_new(nullptr));
}

/* `context` is a size_t[2]. Stores `bytes` in element 0, and returns element 1 as a fake block. */
static void *resize_fake_block(void *context, void *, size_t bytes, size_t, size_t, size_t)
{
    *(size_t *)context = bytes;
    return (size_t *)context + 1;
}

static void test_clamps_capacity_to_limit(void)
{
    size_t requested_bytes[2] = {}; /* The `context` of resize_fake_block(). */
    struct grow_policy linear;
    struct grow_pool *fake_pool = grow_pool_new_on(
        grow_linear_init(&linear, PTRDIFF_MAX),
        &(struct grow_memory){.resize = resize_fake_block, .context = requested_bytes});
    GROW_SMALL(char, 0) append_array = {}, insert_array = {};
    CHECK(GROW_SMALL_APPEND(&append_array, fake_pool, 1) == GROW_OK);
    CHECK(*requested_bytes == grow_min(GROW_SMALL_LIMIT, PTRDIFF_MAX));
    CHECK(GROW_SMALL_INSERT(&insert_array, fake_pool, 0, 1) == GROW_OK);
    CHECK(GROW_SMALL_CAPACITY(&append_array) == *requested_bytes &&
          GROW_SMALL_CAPACITY(&insert_array) == *requested_bytes);
    grow_pool_free(fake_pool);
}

static void test_macros_evaluate_arguments_once(void)
{
    GROW_SMALL(int, 1) arrays[1] = {{0}};
    int evaluation_count = 0, element = 5;
#define COUNT_EVALUATION(value) (evaluation_count++, value)
    CHECK(GROW_SMALL_APPEND(COUNT_EVALUATION(arrays), COUNT_EVALUATION(pool),
                            COUNT_EVALUATION(1)) == GROW_OK);
    CHECK(GROW_SMALL_EXTEND(COUNT_EVALUATION(arrays), COUNT_EVALUATION(pool),
                            COUNT_EVALUATION(&element), COUNT_EVALUATION((size_t)1)) == GROW_OK);
    CHECK(GROW_SMALL_INSERT(COUNT_EVALUATION(arrays), COUNT_EVALUATION(pool),
                            COUNT_EVALUATION((size_t)0), COUNT_EVALUATION(2)) == GROW_OK);
    CHECK(GROW_SMALL_RESERVE(COUNT_EVALUATION(arrays), COUNT_EVALUATION(pool),
                             COUNT_EVALUATION((size_t)99)) == GROW_OK);
    CHECK(GROW_SMALL_POP(COUNT_EVALUATION(arrays), COUNT_EVALUATION(pool),
                         COUNT_EVALUATION(&element)) == GROW_OK);
    CHECK(GROW_SMALL_AT(COUNT_EVALUATION(arrays), COUNT_EVALUATION(0)) == 2);
    GROW_SMALL_FREE(COUNT_EVALUATION(arrays), COUNT_EVALUATION(pool));
    CHECK(evaluation_count == 3 + 4 + 4 + 3 + 3 + 2 + 2);
}

int main(void)
{
    pool = grow_pool_new(grow_policy_find("tuned"));
    test_small_array_has_expected_size_and_alignment();
    test_small_array_is_relocatable();
    test_accepts_elements_from_same_array();
    test_short_extend_copies_exact_length();
    test_failed_call_leaves_array_unchanged();
    test_clamps_capacity_to_limit();
    test_macros_evaluate_arguments_once();
    grow_pool_free(pool);
    return 0;
}
