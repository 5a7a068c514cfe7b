/* Element shifts: pops, inserts and removals that move the rest of an array. */
#ifndef PROFILER_SHIFT_H
#define PROFILER_SHIFT_H

#include <stddef.h>

/* A mask. If no bit is set, the shift is a removal from the middle of the array. */
enum shift_flag {
    SHIFT_IS_INSERT = 1 << 0,  /* The elements moved to higher addresses. */
    SHIFT_IS_AT_HEAD = 1 << 1, /* See is_head_shift. */
};

/*
 * Returns whether a shift that leaves the first `offset_bytes` of an array unchanged and moves
 * `shifted_bytes` is close enough to the head for a deque to avoid nearly all of its cost.
 */
static inline bool is_head_shift(size_t offset_bytes, size_t shifted_bytes)
{
    constexpr size_t MAX_HEADER_BYTES = 32;
    constexpr size_t MIN_SHIFTED_TO_OFFSET_RATIO = 64;
    return offset_bytes <= MAX_HEADER_BYTES + shifted_bytes / MIN_SHIFTED_TO_OFFSET_RATIO;
}

/* The totals of those shifts of one call stack that have equal `flags` and similar sizes. */
struct shift_group {
    unsigned flags;        /* A mask of enum shift_flag. */
    double count;          /* NaN if unknown, in which case `shifted_bytes` is also NaN. */
    double shifted_bytes;  /* The sum of the sizes of the moved ranges. */
    double distance_bytes; /* The sum of the sizes of the inserted or removed ranges. */
    double offset_bytes;   /* The sum of the sizes of the ranges that precede the shifts. */
    double ms;             /* CPU time; NaN if unknown. */
    bool is_short;         /* `count` is unknown because each shift moves only a few elements. */
};

#endif
