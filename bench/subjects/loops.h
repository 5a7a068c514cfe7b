/*
 * The timed loops of every subject, in C and in C++. They access each array in place, through a
 * pointer, as a program accesses a struct member. Only run_append_lifetimes() uses a local array.
 */

/* Returns the checksum of `*element`: its value, or the sum of its first and last words. */
SUBJECT_INLINE uint64_t SIZED(hash_element)(const ITEM *element)
{
#if ITEM_BYTES > 8
    return element->words[0] + element->words[sizeof element->words / sizeof element->words[0] - 1];
#else
    return *element;
#endif
}

/* Applies `op` to `array`. Returns the checksum of the popped element, or 0 for other ops. */
SUBJECT_INLINE uint64_t SIZED(apply_op)(const struct subject_context *context, SIZED(array) * array,
                                        ITEM *source, enum grow_op op, size_t index, size_t count,
                                        uint64_t value)
{
    if (!((unsigned)SIZED(kind_mask) >> op & 1))
        __builtin_trap();
    if (op == GROW_OP_FREE) {
        SIZED(free_array)(array);
        SIZED(init_array)(context, array);
    } else if (op == GROW_OP_POP || op == GROW_OP_POP_FRONT) {
        ITEM popped;
        SIZED(modify_array)(array, op, 0, 1, &popped, source);
        return SIZED(hash_element)(&popped) ^ value;
    } else {
#if ITEM_BYTES > 8
        SIZED(modify_array)(array, op, index, count,
                            source + value % SUBJECT_PREBUILT_ELEMENT_COUNT, source);
#else
        ITEM element = (ITEM)value;
        SIZED(modify_array)(array, op, index, count, &element, source);
#endif
    }
    return 0;
}

/*
 * Specializes apply_op() for each op, as apply_GROW_OP_APPEND() and so on. The compiler then
 * eliminates the other ops' branches once per op. Eliminating them at every call site would double
 * the compile time.
 */
#define STEP_OP(op, ...)                                                                         \
    SUBJECT_INLINE uint64_t SIZED(apply_##op)(const struct subject_context *context,             \
                                              SIZED(array) * array, ITEM * source, size_t index, \
                                              size_t count, uint64_t value)                      \
    {                                                                                            \
        return SIZED(apply_op)(context, array, source, op, index, count, value);                 \
    }
#define STEP_SEQUENCE(...)
#include "../protocol/steps.def"

/*
 * Defines two functions for the step kind `kind`, whose round runs the first `op_count` of `op0` to
 * `op3`. run_rounds_NAME() is the loop that a user would write. run_loop_NAME() runs that loop on
 * `copy_count` arrays, and is not inlined, so that no loop affects another's register allocation or
 * alignment.
 */
#define SUBJECT_DEFINE_LOOP(kind, name, op_count, op0, op1, op2, op3, ...)                         \
    SUBJECT_INLINE uint64_t SIZED(run_rounds_##name)(                                              \
        const struct subject_context *context, SIZED(array) * array, const struct grow_step *step) \
    {                                                                                              \
        ITEM *source = (ITEM *)context->source_elements;                                           \
        const size_t index = step->index, count = step->count;                                     \
        uint64_t checksum = 0, value = step->value, end_value = value + step->round_count;         \
        if ((int)kind == STEP_PRESIZE && !((unsigned)SIZED(kind_mask) >> GROW_OP_RESERVE & 1))     \
            return 0;                                                                              \
        if ((int)kind == STEP_FILL) {                                                              \
            value = (uint64_t)SIZED(get_size)(array) + 1;                                          \
            end_value = (uint64_t)SIZED(get_capacity)(array) + 1;                                  \
        }                                                                                          \
        for (; value != end_value; value++) {                                                      \
            const size_t base_count = (int)kind == STEP_RESERVE_LOOP ? SIZED(get_size)(array) : 0; \
            checksum +=                                                                            \
                SIZED(apply_##op0)(context, array, source, index, base_count + count, value);      \
            if (op_count > 1)                                                                      \
                checksum += SIZED(apply_##op1)(context, array, source, index, count, value);       \
            if (op_count > 2)                                                                      \
                checksum += SIZED(apply_##op2)(context, array, source, index, count, value);       \
            if (op_count > 3)                                                                      \
                checksum += SIZED(apply_##op3)(context, array, source, index, count, value);       \
        }                                                                                          \
        return checksum;                                                                           \
    }                                                                                              \
    __attribute__((noinline)) static uint64_t SIZED(run_loop_##name)(                              \
        const struct subject_context *context, SIZED(array) * array, size_t stride,                \
        size_t copy_count, const struct grow_step *step)                                           \
    {                                                                                              \
        uint64_t checksum = 0;                                                                     \
        for (; copy_count; copy_count--, array += stride)                                          \
            checksum += SIZED(run_rounds_##name)(context, array, step);                            \
        return checksum;                                                                           \
    }
SUBJECT_ASSERT(STEP_MAX_OPS == 4, "SUBJECT_DEFINE_LOOP runs at most four ops");

/* The op list is repeated to fill the parameters past `op_count`, which are never run. */
#define STEP_SEQUENCE(kind, name, ...)                                                     \
    SUBJECT_DEFINE_LOOP(kind, name, STEP_COUNT_OPS(__VA_ARGS__), __VA_ARGS__, __VA_ARGS__, \
                        __VA_ARGS__, __VA_ARGS__, __VA_ARGS__)
#define STEP_OP(op, name, ...) SUBJECT_DEFINE_LOOP(op, name, 1, op, op, op, op, op)
#include "../protocol/steps.def"
#undef SUBJECT_DEFINE_LOOP

/* Appends one element to each of the `arrays` that `step` selects, in every round. */
__attribute__((noinline)) static void
SIZED(append_round_robin)(const struct subject_context *context, SIZED(array) * arrays,
                          const struct grow_step *step)
{
    ITEM *source = (ITEM *)context->source_elements;
    SIZED(array) *const arrays_end = arrays + step->array_count;
    for (uint64_t value = step->value, end_value = value + step->round_count; value != end_value;
         value++) {
        for (SIZED(array) *array = arrays; array != arrays_end; array++)
            SIZED(apply_GROW_OP_APPEND)(context, array, source, 0, 1, value);
    }
}

/*
 * Returns the checksum of the size and all elements of `array`. If `is_full_checksum` is false,
 * includes only the size and the last element.
 */
SUBJECT_INLINE uint64_t SIZED(hash_array)(SIZED(array) * array, bool is_full_checksum)
{
    size_t size = SIZED(get_size)(array);
    /*
     * An optimization barrier. The clobber prevents dead-store elimination in the timed loop. The
     * opaque `size` prevents the compiler from keeping size - 1 in a register throughout that loop.
     */
    __asm__ volatile("" : "+r"(size) : : "memory");
    uint64_t checksum = size;
    for (size_t i = is_full_checksum || !size ? 0 : size - 1; i < size; i++) {
        const ITEM element = SIZED(get_element)(array, i);
        checksum += SIZED(hash_element)(&element) * (2 * i + 1);
    }
    return checksum;
}

/* Returns the checksum of the size, the first element and the last element of `array`. */
SUBJECT_INLINE uint64_t SIZED(hash_array_ends)(SIZED(array) * array)
{
    const uint64_t checksum = SIZED(hash_array)(array, false);
    if (!SIZED(get_size)(array))
        return checksum;
    const ITEM first = SIZED(get_element)(array, 0);
    return checksum + SIZED(hash_element)(&first);
}

/*
 * Reads `array_count` consecutive arrays from `array`, and returns the sum of their checksums. Runs
 * STEP_READ if `is_full_checksum` is true, and STEP_READ_ENDS otherwise.
 */
__attribute__((noinline)) static uint64_t
SIZED(read_arrays)(SIZED(array) * array, size_t array_count, bool is_full_checksum)
{
    uint64_t checksum = 0;
    for (; array_count; array_count--, array++)
        checksum +=
            is_full_checksum ? SIZED(hash_array)(array, true) : SIZED(hash_array_ends)(array);
    return checksum;
}

/*
 * Returns the checksum of `step->round_count` elements of `array` at pseudorandom indexes. No index
 * depends on a loaded element, so the CPU overlaps the loads, as in a join or a gather.
 */
__attribute__((noinline)) static uint64_t SIZED(read_random_elements)(SIZED(array) * array,
                                                                      const struct grow_step *step)
{
    const size_t size = SIZED(get_size)(array);
    uint64_t checksum = 0;
    for (uint64_t value = step->value, end_value = value + step->round_count; value != end_value;
         value++) {
        const ITEM element = SIZED(get_element)(array, grow_step_get_random_index(value, size));
        checksum += SIZED(hash_element)(&element);
    }
    return checksum;
}

__attribute__((noinline)) static uint64_t
SIZED(run_packed_steps)(const struct subject_context *context, SIZED(array) * arrays,
                        const struct grow_step *step)
{
    const struct grow_packed_step *packed = context->packed_steps + step->index;
    const struct grow_packed_step *const packed_end = packed + step->round_count;
    uint64_t checksum = 0;
    for (uint64_t value = step->value; packed != packed_end; packed++, value += STEP_VALUE_STRIDE) {
        const struct grow_step unpacked = grow_step_unpack(*packed, value);
        SIZED(array) *array = arrays + unpacked.array_index;
        if (unpacked.kind == GROW_OP_APPEND)
            SIZED(run_rounds_append)(context, array, &unpacked);
        else if (unpacked.kind == GROW_OP_EXTEND)
            SIZED(run_rounds_extend)(context, array, &unpacked);
        else if (unpacked.kind == GROW_OP_FREE)
            SIZED(run_rounds_free)(context, array, &unpacked);
        else
            checksum += SIZED(hash_array_ends)(array);
    }
    return checksum;
}

/* Calls the run_loop_NAME() function for the kind of `step`, which must be in steps.def. */
SUBJECT_INLINE uint64_t SIZED(dispatch_step)(const struct subject_context *context,
                                             SIZED(array) * array, size_t stride, size_t copy_count,
                                             const struct grow_step *step)
{
    switch (step->kind) {
#define STEP_OP(kind, name, ...) \
    case kind:                   \
        return SIZED(run_loop_##name)(context, array, stride, copy_count, step);
#define STEP_SEQUENCE STEP_OP
#include "../protocol/steps.def"
    default:
        __builtin_trap();
    }
}

static uint64_t SIZED(run_steps)(const struct subject_context *context, void *arrays, size_t stride,
                                 size_t copy_count, const struct grow_step *step, size_t step_count)
{
    uint64_t checksum = 0;
    for (; step_count; step_count--, step++) {
        SIZED(array) *array = (SIZED(array) *)arrays + step->array_index;
        if (step->array_count == 1 && step->kind < STEP_READ) {
            checksum += SIZED(dispatch_step)(context, array, stride, copy_count, step);
            continue;
        }
        for (size_t copy_index = 0; copy_index < copy_count; copy_index++, array += stride) {
            if (step->kind == STEP_PACKED)
                checksum += SIZED(run_packed_steps)(context, array, step);
            else if (step->kind == STEP_READ_RANDOM)
                checksum += SIZED(read_random_elements)(array, step);
            else if (step->kind >= STEP_READ)
                checksum += SIZED(read_arrays)(array, step->array_count, step->kind == STEP_READ);
            else if (step->kind == GROW_OP_APPEND)
                SIZED(append_round_robin)(context, array, step);
            else
                checksum += SIZED(dispatch_step)(context, array, 1, step->array_count, step);
        }
    }
    return checksum;
}

static uint64_t SIZED(compute_checksum)(void *arrays, size_t array_count)
{
    uint64_t checksum = 0;
    for (size_t i = 0; i < array_count; i++)
        checksum += SIZED(hash_array)((SIZED(array) *)arrays + i, true) * (2 * i + 1);
    return checksum;
}

static void SIZED(init_arrays)(const struct subject_context *context, void *arrays,
                               size_t array_count)
{
    for (SIZED(array) *array = (SIZED(array) *)arrays; array_count; array_count--, array++)
        SIZED(init_array)(context, array);
}

static void SIZED(free_arrays)(void *arrays, size_t array_count)
{
    for (SIZED(array) *array = (SIZED(array) *)arrays; array_count; array_count--, array++)
        SIZED(free_array)(array);
}

/* Uninitialized storage for one array. A C++ union neither constructs nor destroys it. */
union SIZED(array_storage) {
    SIZED(array) array;
#ifdef __cplusplus
    SIZED(array_storage)()
    {
    }
    ~SIZED(array_storage)()
    {
    }
#endif
};

/*
 * The fast path of run_lifetimes() for a single append step. All operations are inlined, because
 * the calls to initialize, dispatch and free would take longer than ten appends.
 */
__attribute__((noinline)) static uint64_t
SIZED(run_append_lifetimes)(const struct subject_context *context, const struct grow_step *step,
                            size_t repeat_count, bool is_full_checksum)
{
    uint64_t checksum = 0;
    for (; repeat_count; repeat_count--) {
        union SIZED(array_storage) storage;
        SIZED(init_array)(context, &storage.array);
        SIZED(run_rounds_append)(context, &storage.array, step);
        checksum += SIZED(hash_array)(&storage.array, is_full_checksum);
        SIZED(free_array)(&storage.array);
    }
    return checksum;
}

static uint64_t SIZED(run_lifetimes)(const struct subject_context *context, void *arrays,
                                     const struct grow_step_list *step_list, size_t repeat_count,
                                     bool is_full_checksum)
{
    const struct grow_step *steps = grow_step_list_get_steps(step_list);
    if (step_list->step_count == 1 && step_list->array_count == 1 && steps->kind == GROW_OP_APPEND)
        return SIZED(run_append_lifetimes)(context, steps, repeat_count, is_full_checksum);

    uint64_t checksum = 0;
    for (; repeat_count; repeat_count--) {
        SIZED(init_arrays)(context, arrays, step_list->array_count);
        checksum += SIZED(run_steps)(context, arrays, 0, 1, steps, step_list->step_count);
        checksum += is_full_checksum ? SIZED(compute_checksum)(arrays, step_list->array_count)
                                     : SIZED(hash_array)((SIZED(array) *)arrays, false);
        SIZED(free_arrays)(arrays, step_list->array_count);
    }
    return checksum;
}

static void SIZED(get_snapshot)(void *untyped_array, struct subject_snapshot *snapshot)
{
    SIZED(array) *array = (SIZED(array) *)untyped_array;
    snapshot->data = SIZED(get_data)(array);
    snapshot->size = SIZED(get_size)(array);
    snapshot->capacity = SIZED(get_capacity)(array);
}

/* growbench_loops_N, the only symbol that a worker looks up for element size N. */
SUBJECT_EXPORT const struct subject_loops SIZED(loops) = {
    ITEM_BYTES,           sizeof(SIZED(array)), SIZED(kind_mask),    ARRAY_PREPARE,
    SIZED(init_arrays),   SIZED(free_arrays),   SIZED(run_steps),    SIZED(compute_checksum),
    SIZED(run_lifetimes), SIZED(get_snapshot),  SIZED(bind_context),
};
