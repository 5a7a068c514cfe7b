/*
 * Grows by 4x up to QUADRUPLING_LIMIT_BYTES, and by 2x for larger buffers. Below
 * QUADRUPLING_LIMIT_BYTES, a resize costs more than the unused capacity does.
 */
#include "common.h"

/*
 * The initial buffer size. It holds four pointers, because most lists in real heaps have at most
 * four elements.
 */
constexpr int INITIAL_BYTES = 32;
constexpr int QUADRUPLING_LIMIT_BYTES = 32768;

/*
 * Returns the initial capacity for `elem_size`. Uses a shift, because a division would take 10% of
 * the total time spent on a short array.
 */
static size_t compute_initial_capacity(size_t elem_size)
{
    return elem_size >= INITIAL_BYTES
               ? 1
               : (size_t)INITIAL_BYTES >> (63 - __builtin_clzll(2 * elem_size - 1));
}

static size_t compute_grown_capacity(size_t old_capacity, size_t elem_size)
{
    if (old_capacity * elem_size < INITIAL_BYTES / 4) /* A small inline capacity. */
        return compute_initial_capacity(elem_size);
    if (old_capacity * elem_size <= QUADRUPLING_LIMIT_BYTES / 4)
        return 4 * old_capacity;
    /*
     * The lower bound of QUADRUPLING_LIMIT_BYTES keeps the result monotonic in `old_capacity` where
     * the growth factor falls from 4 to 2.
     */
    return old_capacity * elem_size < QUADRUPLING_LIMIT_BYTES / 2
               ? grow_max(2 * old_capacity, QUADRUPLING_LIMIT_BYTES / elem_size)
               : multiply_by_two(old_capacity);
}

static size_t compute_capacity(const struct grow_policy *, const struct grow_request *request)
{
    if (request->capacity == 0)
        return grow_usual_capacity(request, compute_initial_capacity(request->elem_size));
    size_t grown_capacity = compute_grown_capacity(request->capacity, request->elem_size);
    /*
     * A reserve on a nonzero capacity grows to at least `grown_capacity`, so that reserving in a
     * loop does not take quadratic time.
     */
    if (__builtin_expect(request->op == GROW_OP_RESERVE, 0))
        return grow_max(request->need, grown_capacity);
    return grow_usual_capacity(request, grown_capacity);
}

const struct grow_policy grow_policy_tuned = {
    .name = "tuned",
    .summary =
        "our rule: starts at 32 bytes, grows x4 up to 32 KiB, then x2; huge pages for large arrays",
    .capacity = compute_capacity,
    .shrink_below = grow_never_shrink,
    .move = GROW_MOVE_TIERED,
};
