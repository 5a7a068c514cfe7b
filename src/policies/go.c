/*
 * Go's append. The growth factor falls gradually from 2 to 1.25, and the buffer size is rounded
 * up to a size class of Go's allocator.
 */
#include "common.h"

constexpr int DOUBLING_LIMIT = 256;
constexpr int PAGE_BYTES = 8192;

static size_t round_up_to_size_class(size_t bytes)
{
    static const uint16_t size_classes[] = {
        8,     16,    24,    32,    48,    64,    80,    96,    112,   128,   144,   160,
        176,   192,   208,   224,   240,   256,   288,   320,   352,   384,   416,   448,
        480,   512,   576,   640,   704,   768,   896,   1024,  1152,  1280,  1408,  1536,
        1792,  2048,  2304,  2688,  3072,  3200,  3456,  4096,  4864,  5376,  6144,  6528,
        6784,  6912,  8192,  9472,  9728,  10240, 10880, 12288, 13568, 14336, 16384, 18432,
        19072, 20480, 21760, 24576, 27264, 28672, 32768};
    if (bytes > size_classes[sizeof size_classes / sizeof size_classes[0] - 1])
        return grow_round_up(bytes, PAGE_BYTES);
    const uint16_t *size_class = size_classes;
    while (*size_class < bytes)
        size_class++;
    return *size_class;
}

/*
 * Returns the capacity that replaces `capacity` to hold `need` elements, before rounding to a size
 * class.
 */
static size_t compute_unrounded_capacity(size_t capacity, size_t need)
{
    if (need > multiply_by_two(capacity) || capacity < DOUBLING_LIMIT)
        return grow_max(need, multiply_by_two(capacity));
    while (capacity < need)
        capacity = grow_add_saturating(capacity, capacity / 4 + 3 * DOUBLING_LIMIT / 4);
    return capacity;
}

static size_t compute_capacity(const struct grow_policy *, const struct grow_request *request)
{
    if (!grow_op_adds(request->op) && request->op != GROW_OP_RESERVE)
        return compute_vector_capacity(request, 0);
    size_t bytes = grow_mul_saturating(compute_unrounded_capacity(request->capacity, request->need),
                                       request->elem_size);
    return bytes == SIZE_MAX ? SIZE_MAX : round_up_to_size_class(bytes) / request->elem_size;
}

const struct grow_policy grow_policy_go = {
    .name = "go",
    .summary = "x2 easing to x1.25, rounded to a size class",
    .capacity = compute_capacity,
    .shrink_below = grow_never_shrink,
    .move = GROW_MOVE_COPY,
    .evidence = "pointer-free slice, Go 1.26.3",
    .unrecorded = "repeat, shrink",
};
