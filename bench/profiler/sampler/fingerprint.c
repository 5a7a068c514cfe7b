#include "profiler/sampler/fingerprint.h"

#include <glib.h>

constexpr size_t ELEMENT_COUNT = 16;

/*
 * Reads `size` bytes at the aligned `address`, and zeroes the pointers into `range`, because those
 * of short strings change when an element moves. Returns false on failure.
 */
static bool read_elements(const struct tracee *tracee, struct element_range range, uint64_t address,
                          uint64_t *words, size_t size)
{
    if (tracee_read_memory(tracee, address, words, size) != size)
        return false;
    for (size_t i = 0; i < size / sizeof *words; i++) {
        if (words[i] >= range.low && words[i] < range.high + range.elem_size)
            words[i] = 0;
    }
    return true;
}

void fingerprint_capture(struct fingerprint *fingerprint, const struct tracee *tracee,
                         struct element_range range)
{
    const size_t size = MIN(ELEMENT_COUNT * range.elem_size, sizeof fingerprint->words);
    /* An insert may already have moved the last elements. */
    const size_t end_distance = size + ELEMENT_COUNT * range.elem_size;
    fingerprint->address = (range.high - end_distance) / 8 * 8;
    const bool is_valid =
        range.high - range.low >= 2 * end_distance &&
        read_elements(tracee, range, fingerprint->address, fingerprint->words, size);
    fingerprint->size = is_valid ? size : 0;
}

/* Returns the number of bytes that differ, but at most `limit`. */
static size_t count_mismatches(const uint8_t *a, const uint8_t *b, size_t size, size_t limit)
{
    size_t count = 0;
    for (size_t i = 0; i < size && count < limit; i++)
        count += a[i] != b[i];
    return count;
}

/* The match is approximate, because a move does not copy padding and unused string buffers. */
size_t fingerprint_find_displacement(const struct fingerprint *fingerprint,
                                     const struct tracee *tracee, struct element_range range,
                                     bool is_insert)
{
    constexpr size_t MAX_DISPLACEMENT = 4096;
    constexpr size_t MAX_SEARCH_BYTES = 1 << 20;
    const uint64_t address = fingerprint->address;
    const size_t size = fingerprint->size;
    if (!size || address < range.low || (is_insert && address + size > range.high))
        return 0;
    const size_t available_bytes = is_insert ? range.high - size - address : address - range.low;
    const size_t max_displacement =
        MIN(MAX_DISPLACEMENT, MIN(available_bytes, MAX_SEARCH_BYTES) / range.elem_size) / 8 * 8;
    const size_t search_bytes = max_displacement * range.elem_size;
    g_autofree uint64_t *words = g_malloc(search_bytes + size);
    if (!read_elements(tracee, range, is_insert ? address : address - search_bytes, words,
                       search_bytes + size))
        return 0;
    size_t best_displacement = 0, best_count = size / 2, second_count = size / 2;
    for (size_t i = 0; i <= max_displacement; i++) {
        const size_t offset = is_insert ? i * range.elem_size : search_bytes - i * range.elem_size;
        const size_t count = count_mismatches((const uint8_t *)fingerprint->words,
                                              (const uint8_t *)words + offset, size, second_count);
        second_count = MAX(best_count, count);
        if (count < best_count) {
            best_count = count;
            best_displacement = i;
        }
    }
    const size_t min_difference = MAX(2, size / range.elem_size / 2);
    const bool is_unique = best_count + min_difference <= second_count;
    return is_unique && best_displacement < max_displacement ? best_displacement : 0;
}
