#include "profiler/preload/fill_pattern.h"

#include <string.h>
#include <wchar.h>

#define FILL_PATTERN UINT64_C(0xfbf7f9f5fbf7f9f5) /* None of these bytes occurs in valid UTF-8. */

constexpr int MAX_PAGES_PER_QUERY = 512;

/*
 * The cost of filling and scanning is proportional to a block's capacity, whereas the program's own
 * cost is proportional to the bytes that it writes. Each call stack therefore accumulates, in
 * `debt_bytes`, the capacity in excess of MAX_FILL_RATIO times the written bytes. While
 * `debt_bytes` exceeds FILL_BUDGET_BYTES, only a prefix of each block is filled. Each such block
 * decreases `debt_bytes`, so that a whole block is still filled periodically.
 */
constexpr size_t ALWAYS_FILLED_BYTES = 4096;
constexpr int64_t FILL_BUDGET_BYTES = 32 << 20;
constexpr int64_t MAX_FILL_RATIO = 4;
constexpr size_t MIN_PREFIX_BYTES = 1024;

/* The result of mincore for the pages from `start` to `end`. */
struct page_residency {
    char *start, *end;
    unsigned char pages[MAX_PAGES_PER_QUERY];
};

static char *get_page_start(const char *address)
{
    return (char *)((uintptr_t)address & -runtime.page_bytes);
}

/* Returns whether the words from `start` to `end` are all equal to `word`. */
static bool is_filled_with_word(const char *start, const char *end, uint64_t word)
{
    return memcmp(start, &word, sizeof word) == 0 &&
           memcmp(start, start + sizeof word, (size_t)(end - start) - sizeof word) == 0;
}

/*
 * Fills in `residency` for the pages from `start` to `end`. If mincore fails or is denied, an
 * all-zero page counts as not resident. Reading a page that is not resident allocates no memory.
 */
static void query_page_residency(struct page_residency *residency, char *start, char *end)
{
    residency->start = start;
    residency->end = end;
    if (TRY_SYSCALL(mincore, (long)start, end - start, (long)residency->pages) == 0)
        return;
    size_t index = 0;
    for (const char *page = start; page < end; page += runtime.page_bytes)
        residency->pages[index++] = !is_filled_with_word(page, page + runtime.page_bytes, 0);
}

static bool is_page_resident(const struct page_residency *residency, const char *page)
{
    return residency->pages[(size_t)(page - residency->start) / runtime.page_bytes] & 1;
}

static void write_fill_pattern(char *start, char *end)
{
    wmemset((wchar_t *)(void *)start, (wchar_t)FILL_PATTERN,
            (size_t)(end - start) / sizeof(wchar_t));
}

/*
 * Writes FILL_PATTERN to the resident pages from `start` to `end`. A write to any other page would
 * increase the program's memory use. Such a page reads as zeros, which also marks it as unwritten.
 * Sets BLOCK_HAS_UNFILLED_PAGES in `block` if any page is skipped.
 */
[[gnu::noinline]] static void fill_resident_pages(struct block_info *block, char *start, char *end)
{
    const size_t page_bytes = runtime.page_bytes;
    struct page_residency residency = {};
    for (char *page = get_page_start(start); page < end; page += page_bytes) {
        if (page >= residency.end)
            query_page_residency(&residency, page,
                                 MIN(page + MAX_PAGES_PER_QUERY * page_bytes, end));
        if (is_page_resident(&residency, page))
            write_fill_pattern(MAX(page, start), MIN(page + page_bytes, end));
        else
            block->flags |= BLOCK_HAS_UNFILLED_PAGES;
    }
}

static size_t get_fill_limit(const struct block_info *block)
{
    return block->fill_limit_bits ? (size_t)1 << block->fill_limit_bits : SIZE_MAX;
}

/*
 * Sets `fill_budget_index` and `fill_limit_bits` in `block`, for new capacity from `start_offset`
 * to `end_offset`.
 */
static void choose_fill_limit(struct block_info *block, size_t start_offset, size_t end_offset,
                              uint32_t stack_id)
{
    block->fill_budget_index =
        (uint32_t)(stack_id * HASH_MULTIPLIER >> (64 - LOG_FILL_BUDGET_BITS)) &
        ((1U << LOG_FILL_BUDGET_BITS) - 1);
    const struct log_fill_budget *budget = &runtime.log->fill_budgets[block->fill_budget_index];
    const size_t max_expected_bytes = 2 * TRUNCATE_SIZE(budget->mean_used_bytes);
    const size_t prefix_bytes = MAX(start_offset, max_expected_bytes) + MIN_PREFIX_BYTES;
    const uint8_t limit_bits = (uint8_t)(64 - __builtin_clzll(prefix_bytes - 1));
    const bool is_limited =
        budget->debt_bytes > FILL_BUDGET_BYTES && (size_t)2 << limit_bits <= end_offset;
    block->fill_limit_bits = is_limited ? limit_bits : 0;
}

void fill_new_capacity(struct block_info *block, size_t start_offset, uint32_t stack_id)
{
    const size_t usable_bytes = block_get_usable_bytes(block);
    const size_t old_limit = get_fill_limit(block);
    if (old_limit <= start_offset && fill_pattern_measure_usage(block).used_bytes < old_limit)
        return; /* The used length is still below `old_limit`. */
    block->flags |= BLOCK_IS_FILLED;
    block->fill_limit_bits = 0;
    if (block->requested_bytes > ALWAYS_FILLED_BYTES)
        choose_fill_limit(block, start_offset, usable_bytes, stack_id);
    char *start = block->address + start_offset;
    char *end = block->address + (block->fill_limit_bits ? get_fill_limit(block) : usable_bytes);
    /*
     * Only a whole page needs a residency query. A page that is shared with an adjacent block
     * contains a malloc header, and is therefore resident.
     */
    if (get_page_start(start + runtime.page_bytes - 1) < get_page_start(end))
        fill_resident_pages(block, start, end);
    else if (end > start)
        write_fill_pattern(start, end);
}

/*
 * Returns the address after the last byte that differs from the repeated word `pattern`, or `start`
 * if there is no such byte. `start` and `end` must be word-aligned.
 */
static inline const char *trim_trailing_pattern(const char *start, const char *end,
                                                uint64_t pattern)
{
    constexpr int CHUNK_BYTES = 512;
    while (end - start >= CHUNK_BYTES && is_filled_with_word(end - CHUNK_BYTES, end, pattern))
        end -= CHUNK_BYTES;
    for (; end > start; end -= sizeof pattern) {
        uint64_t word;
        __builtin_memcpy(&word, end - sizeof word, sizeof word);
        if (word != pattern) {
            const int matching_bits = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
                                          ? __builtin_clzll(word ^ pattern)
                                          : __builtin_ctzll(word ^ pattern);
            return end - matching_bits / 8;
        }
    }
    return start;
}

/*
 * Like trim_trailing_pattern, for a block with unfilled pages, where trailing zeros may also be
 * unwritten. Resident pages of zeros count as written, unless an adjacent block or a huge page
 * could have made them resident. Adds KEY_APPROXIMATE to `*flags` if any zeros are skipped.
 */
[[gnu::noinline]] static const char *trim_unwritten_pages(const char *start, const char *end,
                                                          uint8_t *flags)
{
    const size_t page_bytes = runtime.page_bytes;
    const char *const block_end = end;
    struct page_residency residency = {.start = get_page_start(end - 1) + page_bytes};
    size_t resident_zero_bytes = 0;
    while (end > start) {
        char *page = get_page_start(end - 1);
        const char *scan_start = MAX(page, start);
        if (page < residency.start) {
            const size_t max_distance = (MAX_PAGES_PER_QUERY - 1) * page_bytes;
            char *query_start = (size_t)(scan_start - start) > max_distance ? page - max_distance
                                                                            : get_page_start(start);
            query_page_residency(&residency, query_start, page + page_bytes);
        }
        const char *written_end = is_page_resident(&residency, page)
                                      ? trim_trailing_pattern(scan_start, end, FILL_PATTERN)
                                      : scan_start;
        if (written_end == end) {
            written_end = trim_trailing_pattern(scan_start, end, 0);
            if (end != block_end)
                resident_zero_bytes += page_bytes;
            if (written_end != end)
                *flags |= KEY_APPROXIMATE;
            if (written_end == scan_start && resident_zero_bytes >= runtime.log->header.fault_bytes)
                return end + resident_zero_bytes - page_bytes;
        }
        if (written_end > scan_start)
            return written_end;
        end = scan_start;
    }
    return start;
}

/* Returns the length up to the last written byte among the first `prefix_bytes` of `block`. */
static size_t measure_prefix_used_bytes(const struct block_info *block, size_t prefix_bytes,
                                        bool has_unfilled_pages, uint8_t *flags)
{
    const char *start = block->address;
    const char *end = start + round_up_to_word(prefix_bytes);
    const char *written_end = has_unfilled_pages ? trim_unwritten_pages(start, end, flags)
                                                 : trim_trailing_pattern(start, end, FILL_PATTERN);
    return MIN((size_t)(written_end - start), prefix_bytes);
}

struct block_usage fill_pattern_measure_usage(const struct block_info *block)
{
    const size_t usable_bytes = block->flags & BLOCK_MAY_USE_SLACK
                                    ? REAL(malloc_usable_size)(block->address)
                                    : block->requested_bytes;
    struct block_usage usage = {.used_bytes = usable_bytes,
                                .slack_bytes = (uint16_t)(usable_bytes - block->requested_bytes),
                                .flags = KEY_UNMEASURED};
    if (!(block->flags & (BLOCK_IS_FILLED | BLOCK_IS_ZERO_PADDED)) ||
        block_table_has_protected_page(block->address, usable_bytes))
        return usage;
    if (!(block->flags & BLOCK_IS_PYTHON) &&
        (int64_t)usable_bytes > get_malloc_chunk_bytes(block->address))
        return usage;
    usage.flags = 0;
    if (block->flags & BLOCK_IS_ZERO_PADDED) {
        const char *end = trim_trailing_pattern(block->address, block->address + usable_bytes, 0);
        usage.used_bytes = round_up_to_word((size_t)(end - block->address));
        return usage;
    }
    bool has_unfilled_pages = block->flags & BLOCK_HAS_UNFILLED_PAGES;
    for (size_t limit = get_fill_limit(block);; limit *= 2) {
        usage.used_bytes = measure_prefix_used_bytes(block, MIN(limit, usable_bytes),
                                                     has_unfilled_pages, &usage.flags);
        /*
         * Assume that the array ends before `limit` if the last quarter of that prefix is
         * unwritten.
         */
        if (limit >= usable_bytes || usage.used_bytes <= limit - limit / 4)
            return usage;
        /* Past the fill limit, stale data appears written, so the result is an upper bound. */
        usage.flags |= KEY_APPROXIMATE;
        has_unfilled_pages = true;
    }
}

/* This function updates `budget` non-atomically. A data race loses at most one update. */
struct block_usage fill_pattern_measure_final_usage(const struct block_info *block)
{
    constexpr int MOVING_AVERAGE_WEIGHT = 8;
    const struct block_usage usage = fill_pattern_measure_usage(block);
    if (block->requested_bytes <= ALWAYS_FILLED_BYTES || usage.flags & KEY_UNMEASURED)
        return usage;
    struct log_fill_budget *budget = &runtime.log->fill_budgets[block->fill_budget_index];
    const int64_t used_bytes = (int64_t)usage.used_bytes;
    const int64_t delta_bytes = block->fill_limit_bits
                                    ? -(used_bytes + (int64_t)MIN_PREFIX_BYTES) / MAX_FILL_RATIO
                                    : (int64_t)block->requested_bytes - MAX_FILL_RATIO * used_bytes;
    const int64_t debt_bytes = budget->debt_bytes + delta_bytes;
    budget->debt_bytes = MAX(debt_bytes, 0);
    budget->mean_used_bytes =
        (budget->mean_used_bytes * (MOVING_AVERAGE_WEIGHT - 1) + usage.used_bytes) /
        MOVING_AVERAGE_WEIGHT;
    return usage;
}
