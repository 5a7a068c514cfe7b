#include "profiler/preload/stride.h"

/*
 * Finds the `lag` with the lowest `mismatch_count`. That is usually the element size, because
 * adjacent elements tend to have equal high bytes or equal fields.
 */
size_t estimate_stride(const struct block_info *block, size_t used_bytes, size_t other_block_bytes)
{
    constexpr size_t MAX_WINDOW_BYTES = 1024;
    constexpr size_t MAX_STRIDE_BYTES = 256;
    const size_t window_bytes = MIN(used_bytes, MAX_WINDOW_BYTES);
    const char *end = block->address + used_bytes;
    size_t stride = 0;
    size_t min_mismatch_count = window_bytes / 2 * 7 / 10; /* 70% of the compared bytes. */
    for (size_t lag = 1; lag <= MAX_STRIDE_BYTES && lag <= window_bytes / 4; lag++) {
        if (block->requested_bytes % lag || other_block_bytes % lag)
            continue;
        size_t mismatch_count = 0;
        for (const char *byte = end - window_bytes / 2; byte < end; byte++)
            mismatch_count += *byte != *(byte - lag);
        /*
         * `lag` replaces a nonzero `stride` only if `mismatch_count` is below 75% of
         * `min_mismatch_count`.
         */
        if (mismatch_count * 4 < min_mismatch_count * (stride ? 3 : 4)) {
            stride = lag;
            min_mismatch_count = mismatch_count;
        }
    }
    if (min_mismatch_count > 0)
        return stride;
    /* An exactly repeating sequence without a zero byte is as likely to be text as elements. */
    return stride > 1 && __builtin_memchr(end - stride, 0, stride) ? stride : 0;
}
