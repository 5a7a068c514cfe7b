#include "random_ops.h"

#include "check.h"
#include "rng.h"

#include <grow/families.h>

constexpr int MAX_ELEMENTS_PER_OP = 300;
constexpr int CLEAR_THRESHOLD = 2000; /* Above this array size, the next op is a clear or a free. */
constexpr int BLOCKS_PER_CASE = 120;

/* The context of a resize method that counts its calls and forwards them to `delegate`. */
struct memory_spy {
    const struct grow_memory *delegate;
    size_t call_count, shifted_count;
    bool fails_allocations;
};

static void *memory_spy_resize_block(void *context, void *block, size_t bytes, size_t old_bytes,
                                     size_t preserved_bytes, size_t used_bytes)
{
    struct memory_spy *spy = context;
    spy->call_count++;
    if (spy->fails_allocations)
        return nullptr;
    return spy->delegate->resize(spy->delegate->context, block, bytes, old_bytes, preserved_bytes,
                                 used_bytes);
}

static void memory_spy_release_block(void *context, void *block, size_t bytes)
{
    struct memory_spy *spy = context;
    spy->call_count++;
    spy->delegate->release(spy->delegate->context, block, bytes);
}

static void memory_spy_shift_bytes(void *context, void *destination, const void *source,
                                   size_t bytes)
{
    struct memory_spy *spy = context;
    spy->shifted_count += bytes / sizeof(test_element);
    memmove(destination, source, bytes);
}

struct test_reference_array {
    size_t size;
    test_element elements[4 * CLEAR_THRESHOLD];
};

struct random_ops_case {
    uint64_t rng;
    struct test_array array;
    struct memory_spy spy;
    struct test_reference_array reference;
    const struct random_ops_observer *observer;
    char name[100];
};

/*
 * Replaces `removed_count` elements at `index` in `reference` with `added_count` uninitialized
 * elements, and returns the address of the element at `index`.
 */
static test_element *splice_elements(struct test_reference_array *reference, size_t index,
                                     size_t removed_count, size_t added_count)
{
    test_element *gap = reference->elements + index;
    memmove(gap + added_count, gap + removed_count,
            (reference->size - index - removed_count) * sizeof(test_element));
    reference->size += added_count - removed_count;
    return gap;
}

/*
 * Applies an op to `reference`. For a pop, checks that the removed element equals `*popped`, the
 * element that the real array returned.
 */
static void apply_op_to_reference_array(struct test_reference_array *reference,
                                        struct grow_operation operation,
                                        const test_element *elements, const test_element *popped)
{
    const size_t old_size = reference->size, count = operation.count;
    switch (operation.op) {
    case GROW_OP_APPEND:
    case GROW_OP_EXTEND:
    case GROW_OP_INSERT: {
        const size_t index = operation.op == GROW_OP_INSERT ? operation.index : old_size;
        memcpy(splice_elements(reference, index, 0, count), elements, count * sizeof(test_element));
        break;
    }
    case GROW_OP_POP:
    case GROW_OP_POP_FRONT: {
        const size_t index = operation.op == GROW_OP_POP ? old_size - 1 : 0;
        CHECK(memcmp(popped, &reference->elements[index], sizeof(test_element)) == 0);
        splice_elements(reference, index, 1, 0);
        break;
    }
    case GROW_OP_REMOVE:
        splice_elements(reference, operation.index, count, 0);
        break;
    case GROW_OP_NEW:
        reference->size = count;
        for (size_t i = 0; i < count; i++)
            reference->elements[i] = *elements;
        break;
    case GROW_OP_REPEAT:
        reference->size = old_size * count;
        for (size_t i = old_size; i < reference->size; i++)
            reference->elements[i] = reference->elements[i - old_size];
        break;
    case GROW_OP_CLEAR:
    case GROW_OP_FREE:
        reference->size = 0;
        break;
    case GROW_OP_RESERVE:
    case GROW_OP_SHRINK:
        break;
    }
}

/*
 * Applies `operation` to the real array and the reference array of `test_case`. Returns false if
 * `operation` failed because of an injected allocation failure.
 */
static bool apply_op_to_both_arrays(struct random_ops_case *test_case,
                                    struct grow_operation operation)
{
    test_element elements[MAX_ELEMENTS_PER_OP], popped = {};
    const size_t element_count = operation.op == GROW_OP_EXTEND ? grow_max(1, operation.count) : 1;
    for (size_t i = 0; i < element_count; i++) {
        const size_t value = generate_number_below(&test_case->rng, 1 << 24);
        memcpy(&elements[i], &value, sizeof(test_element));
    }
    const struct memory_spy *spy = &test_case->spy;
    const struct test_array_view before = test_array_get_view(&test_case->array, 0);
    const size_t old_call_count = spy->call_count;
    if (operation.is_relative_to_size)
        operation.count += test_case->reference.size;

    const enum grow_status status =
        test_array_apply_op(&test_case->array, operation, elements, &popped);
    const struct test_array_view after = test_array_get_view(&test_case->array, 0);
    if (spy->fails_allocations && status == GROW_ENOMEM && !grow_op_removes(operation.op)) {
        CHECK(after.capacity == before.capacity);
        return false;
    }
    CHECK_THAT(status == GROW_OK, "%s: %s", test_case->name, grow_status_text(status));
    if (test_case->array.config.layout == GROW_LAYOUT_SEGMENTED)
        CHECK(!before.element || !after.element || before.element == after.element);
    else if (!spy->fails_allocations)
        CHECK(spy->call_count - old_call_count == (after.capacity != before.capacity));
    apply_op_to_reference_array(&test_case->reference, operation, elements, &popped);
    if (test_case->observer)
        test_case->observer->record_op(operation.op, after.size, after.capacity,
                                       spy->shifted_count);
    return true;
}

/* Applies all rounds of `block` to the arrays of `test_case`, until an op fails. */
static void apply_op_block(struct random_ops_case *test_case, const struct random_op_block *block)
{
    for (size_t i = 0; i < block->round_count * block->operation_count; i++) {
        if (!apply_op_to_both_arrays(test_case, block->operations[i % block->operation_count]))
            return;
    }
}

/* Returns a random op block that is valid for an array of `size` elements. */
static struct random_op_block generate_random_op_block(uint64_t *rng, size_t size)
{
    constexpr int CLEAR_BLOCK_INDEX = 13;
    static const size_t count_limits[] = {2, 6, 40, MAX_ELEMENTS_PER_OP};
    const size_t count = generate_number_below(
        rng, count_limits[generate_number_below(rng, ARRAY_LENGTH(count_limits))]);
    const size_t index_multiplier = generate_number_below(rng, 2); /* Biases `index` toward 0. */
    const size_t index = index_multiplier * generate_number_below(rng, size + 1);
    const size_t pop_count = grow_min(count, size);

    const struct grow_operation append = {.op = GROW_OP_APPEND, .count = 1};
    const struct grow_operation pop = {.op = GROW_OP_POP, .count = 1};
    const struct grow_operation pop_front = {.op = GROW_OP_POP_FRONT, .count = 1};
    const struct random_op_block blocks[] = {
        {count, 1, {append}},
        {count, 1, {{.op = GROW_OP_INSERT, .index = index, .count = 1}}},
        {count, 2, {append, pop_front}},
        {count, 2, {{.op = GROW_OP_RESERVE, .is_relative_to_size = true, .count = 1}, append}},
        {count, size ? 4 : 2, {append, pop, pop, append}},
        {count, 1, {{.op = GROW_OP_EXTEND, .count = 1 + index % 3}}},
        {pop_count, 1, {pop}},
        {pop_count, 1, {pop_front}},
        {1, 1, {{.op = GROW_OP_EXTEND, .count = count}}},
        {1, 1, {{.op = size ? GROW_OP_REPEAT : GROW_OP_NEW, .count = size ? count % 4 : count}}},
        {1, 1, {{.op = GROW_OP_REMOVE, .index = index, .count = grow_min(count, size - index)}}},
        {1, 1, {{.op = GROW_OP_RESERVE, .count = count + index}}},
        {1, 1, {{.op = GROW_OP_SHRINK}}},
        [CLEAR_BLOCK_INDEX] = {1, 1, {{.op = count % 2 ? GROW_OP_CLEAR : GROW_OP_FREE}}},
        {pop_count, 1, {pop}},
        {pop_count, 1, {pop_front}},
    };
    if (size > CLEAR_THRESHOLD)
        return blocks[CLEAR_BLOCK_INDEX];
    return blocks[generate_number_below(rng, ARRAY_LENGTH(blocks))];
}

static void check_elements_match_reference(struct random_ops_case *test_case)
{
    const struct test_reference_array *reference = &test_case->reference;
    CHECK(test_array_get_view(&test_case->array, 0).size == reference->size);
    for (size_t i = 0; i < reference->size; i++) {
        const test_element *element = test_array_get_view(&test_case->array, i).element;
        CHECK_THAT(memcmp(element, &reference->elements[i], sizeof(test_element)) == 0,
                   "%s: element %zu differs from the reference array", test_case->name, i);
    }
}

/*
 * Applies random ops to one array with `policy`. `seed` determines the ops, the array kind, and
 * whether the array uses a built-in resize method or a pool. `injects_failures` and `observer` are
 * as for random_ops_run_cases().
 */
static void run_random_ops_case(const struct grow_policy *policy, unsigned seed,
                                bool injects_failures, const struct random_ops_observer *observer)
{
    const unsigned method = seed / TEST_ARRAY_KIND_COUNT % (GROW_MOVE_COUNT + 1);
    struct grow_pool *pool = grow_pool_new(policy);
    struct random_ops_case test_case = {
        .rng = seed,
        .observer = observer,
        .spy.delegate = method < GROW_MOVE_COUNT ? grow_memories[method] : grow_pool_memory(pool),
    };
    const struct grow_memory spy_memory = {
        .resize = memory_spy_resize_block,
        .release = memory_spy_release_block,
        .shift = memory_spy_shift_bytes,
        .context = &test_case.spy,
    };
    (void)snprintf(test_case.name, sizeof test_case.name, "%s, seed %u", policy->name, seed);
    test_array_init(&test_case.array, seed % TEST_ARRAY_KIND_COUNT, policy, &spy_memory);
    if (observer)
        observer->begin_case(&test_case.array.config, test_case.name);

    for (int i = 0; i < BLOCKS_PER_CASE; i++) {
        const struct random_op_block block =
            generate_random_op_block(&test_case.rng, test_case.reference.size);
        test_case.spy.fails_allocations =
            injects_failures && generate_number_below(&test_case.rng, 3) == 0;
        apply_op_block(&test_case, &block);
        check_elements_match_reference(&test_case);
        if (observer)
            observer->end_block(&block);
    }
    test_array_clear(&test_case.array);
    grow_pool_trim(pool);
    CHECK(grow_pool_held(pool) == 0);
    grow_pool_free(pool);
}

void random_ops_run_cases(bool injects_failures, const struct random_ops_observer *observer)
{
    unsigned seed = 0;
    for (size_t i = 0; grow_policy_at(i); i++) {
        const struct grow_policy *policy = grow_policy_at(i);
        const int case_count = policy->stride || policy->quirks.forces_query ? 420 : 35;
        for (int j = 0; j < case_count; j++)
            run_random_ops_case(policy, seed++, injects_failures, observer);
    }

    struct grow_geometric geometric;
    struct grow_policy linear;
    struct grow_cpython cpython;
    const struct grow_policy *families[] = {
        grow_geometric_init(&geometric, (struct grow_ratio){3, 2}, 4, (struct grow_ratio){1, 4}),
        grow_linear_init(&linear, 6),
        grow_cpython_init(&cpython, (struct grow_ratio){1, 3}, 1, 3, 10),
    };
    for (size_t i = 0; i < ARRAY_LENGTH(families); i++) {
        for (int j = 0; j < 120; j++)
            run_random_ops_case(families[i], seed++, injects_failures, observer);
    }
}
