#include "profiler/preload/copy_detection.h"

#include "profiler/preload/block_history.h"
#include "profiler/preload/log_tree.h"
#include "profiler/preload/stack_trace.h"

#include <string.h>

constexpr int RING_CAPACITY = 8;
constexpr int LONG_LIVED_INDEX = RING_CAPACITY;
constexpr int MIN_LIFETIME_CALLS = 8;
constexpr size_t MAX_COMPARED_BYTES = 256;
/* The minimum `old_used_bytes` at which equal, nonuniform contents alone indicate a copy. */
constexpr int MIN_DISTINCTIVE_BYTES = 16;

THREAD_LOCAL uint64_t allocator_call_count, max_copy_deadline;

/*
 * A ring buffer of the last RING_CAPACITY allocations, followed by the candidate at
 * LONG_LIVED_INDEX: the largest allocation from a stack with FRAME_GROWS_BY_COPY. That candidate is
 * stored separately because a copy that allocates for each element would evict it from the ring
 * buffer.
 */
static THREAD_LOCAL struct copy_candidate candidates[RING_CAPACITY + 1];
static THREAD_LOCAL size_t newest_index;

/* Returns whether the call stack that allocated `block` has FRAME_GROWS_BY_COPY. */
static bool allocation_stack_grows_by_copy(const struct block_info *block)
{
    return tree_get_node(block->node_id)->frame_flags & FRAME_GROWS_BY_COPY;
}

void copy_detection_add_candidate(const struct block_info *block, uint32_t block_id,
                                  uint64_t start_ns)
{
    const bool expects_copy = allocation_stack_grows_by_copy(block);
    const uint64_t min_deadline = allocator_call_count + MIN_LIFETIME_CALLS;
    const struct copy_candidate candidate = {
        .address = block->address,
        .requested_bytes = block->requested_bytes,
        .block_id = block_id,
        .unrelated_deadline = min_deadline,
        .deadline = min_deadline + (expects_copy ? block->requested_bytes / sizeof(void *) : 0),
        .start_ns = start_ns};
    newest_index = (newest_index + 1) % RING_CAPACITY;
    candidates[newest_index] = candidate;
    struct copy_candidate *long_lived = &candidates[LONG_LIVED_INDEX];
    if (expects_copy && (candidate.requested_bytes >= long_lived->requested_bytes ||
                         long_lived->deadline < allocator_call_count))
        *long_lived = candidate;
    max_copy_deadline = MAX(candidate.deadline, long_lived->deadline);
}

static bool is_active_timed_candidate(const struct copy_candidate *candidate)
{
    return candidate->start_ns && candidate->deadline >= allocator_call_count;
}

bool copy_detection_has_timed_candidate(void)
{
    return is_active_timed_candidate(&candidates[newest_index]) ||
           is_active_timed_candidate(&candidates[LONG_LIVED_INDEX]);
}

/*
 * Returns the number of leading bytes to ignore in data of `length` bytes, because they may be an
 * array's header.
 */
static size_t get_max_header_bytes(size_t length)
{
    if (length >= 128)
        return 32;
    return length >= 40 ? 16 : 0;
}

/*
 * Returns whether the first `used_bytes` of `old_data` and `new_data` are equal, comparing at most
 * MAX_COMPARED_BYTES at each end. Ignores a possible header and a string terminator, which the
 * growth may have changed. On a match, sets `*is_nonuniform` to whether the leading compared bytes
 * have more than one value.
 */
static bool has_equal_elements(const char *old_data, const char *new_data, size_t used_bytes,
                               bool *is_nonuniform)
{
    const bool has_terminator = used_bytes > 1 && !old_data[used_bytes - 1];
    const size_t end = used_bytes - has_terminator;
    const size_t start = get_max_header_bytes(end);
    const size_t length = MIN(end - start, MAX_COMPARED_BYTES);
    if (old_data[start] != new_data[start] ||
        memcmp(old_data + start, new_data + start, length) != 0 ||
        memcmp(old_data + end - length, new_data + end - length, length) != 0)
        return false;
    *is_nonuniform = memcmp(old_data + start, old_data + start + 1, length - 1) != 0;
    return true;
}

/*
 * Returns whether `old_block` is consistent with a C++ move of its elements to `new_data`. Each
 * word of a moved-from element is null, points into the old block, or is unchanged except for its
 * first byte, where an emptied string has its terminator.
 */
static bool has_moved_from_elements(const struct block_info *old_block, const char *new_data,
                                    size_t used_bytes)
{
    const char *old_data = old_block->address;
    const size_t length = MIN(used_bytes, MAX_COMPARED_BYTES);
    for (size_t offset = 0; offset + sizeof(uintptr_t) <= length; offset += sizeof(uintptr_t)) {
        uintptr_t old_word;
        memcpy(&old_word, old_data + offset, sizeof old_word);
        if (old_word && old_word - (uintptr_t)old_data >= old_block->requested_bytes &&
            memcmp(old_data + offset + 1, new_data + offset + 1, sizeof old_word - 1) != 0)
            return false;
    }
    return used_bytes >= sizeof(uintptr_t);
}

/*
 * Returns whether a pointer into `old_block` reappears in `new_data`, adjusted to the new address.
 * A C++ string with the small-string optimization has such a pointer, and a move adjusts it.
 */
static bool has_relocated_pointer(const struct block_info *old_block, const char *new_data,
                                  size_t used_bytes)
{
    const char *old_data = old_block->address;
    const size_t length = MIN(used_bytes, MAX_COMPARED_BYTES);
    for (size_t offset = 0; offset + sizeof(uintptr_t) <= length; offset += sizeof(uintptr_t)) {
        uintptr_t old_word, new_word;
        memcpy(&old_word, old_data + offset, sizeof old_word);
        memcpy(&new_word, new_data + offset, sizeof new_word);
        const uintptr_t target_offset = old_word - (uintptr_t)old_data;
        if (target_offset < old_block->requested_bytes &&
            new_word - (uintptr_t)new_data == target_offset)
            return true;
    }
    return false;
}

/*
 * Returns whether `new_block` is larger than `old_block`, is safe to read, and has neither
 * BLOCK_IS_ARRAY nor BLOCK_IS_FROM_REALLOC.
 */
static bool is_eligible_copy_destination(const struct block_info *old_block,
                                         const struct block_info *new_block)
{
    constexpr int MMAP_THRESHOLD_BYTES = 128 << 10;
    if (new_block->flags & (BLOCK_IS_ARRAY | BLOCK_IS_FROM_REALLOC) ||
        (new_block->flags ^ old_block->flags) & BLOCK_IS_PYTHON ||
        new_block->requested_bytes <= old_block->requested_bytes)
        return false;
    if (new_block->requested_bytes >= MMAP_THRESHOLD_BYTES &&
        !block_is_mapped(new_block, &(uintptr_t){}))
        return false;
    return !block_table_has_protected_page(new_block->address, new_block->requested_bytes);
}

/*
 * Returns whether the first `used_bytes` of the Python block `old_block` reappear at the start of
 * `new_block`, or at its end as in s = x + s. Ignores the header and terminator of a string.
 */
static bool is_python_concatenation(const struct block_info *old_block, size_t used_bytes,
                                    const struct block_info *new_block)
{
    constexpr size_t MAX_HEADER_BYTES = 96;
    const size_t length = MIN(used_bytes, MAX_COMPARED_BYTES);
    if (old_block->flags & BLOCK_IS_ZERO_PADDED ||
        used_bytes < MAX_HEADER_BYTES + length + sizeof(uint32_t))
        return memcmp(old_block->address, new_block->address, length) == 0;
    const size_t last_offset = used_bytes - length - sizeof(uint32_t);
    const size_t displacements[] = {0, new_block->requested_bytes - old_block->requested_bytes};
    for (size_t i = 0; i < sizeof displacements / sizeof *displacements; i++) {
        const char *old_data = old_block->address;
        const char *new_data = new_block->address + displacements[i];
        if (memcmp(old_data + MAX_HEADER_BYTES, new_data + MAX_HEADER_BYTES, length) == 0 &&
            memcmp(old_data + last_offset, new_data + last_offset, length) == 0)
            return true;
    }
    return false;
}

/*
 * Returns whether `new_block` is likely the destination of a growth by copy of `old_block`. If so,
 * sets `is_confident` and `score` in `match`. Unless `allows_unrelated_stack`, both blocks must
 * have related call stacks.
 */
static bool match_copy_destination(const struct block_info *old_block, size_t old_used_bytes,
                                   const struct block_info *new_block, bool allows_unrelated_stack,
                                   struct copy_match *match)
{
    if (!is_eligible_copy_destination(old_block, new_block))
        return false;
    if (old_block->flags & BLOCK_IS_PYTHON) {
        match->is_confident = is_python_concatenation(old_block, old_used_bytes, new_block);
        match->score = CERTAIN_COPY_SCORE;
        return match->is_confident;
    }
    const size_t old_bytes = old_block->requested_bytes;
    const size_t new_bytes = new_block->requested_bytes;
    bool is_nonuniform = false;
    const bool is_equal =
        has_equal_elements(old_block->address, new_block->address, old_used_bytes, &is_nonuniform);
    /*
     * If `is_equal` is false, a match requires that `old_block` is more than half full and that
     * `new_bytes` is at most twice `old_bytes`.
     */
    const bool is_typical_growth = old_used_bytes > old_bytes / 2 && new_bytes <= 2 * old_bytes &&
                                   old_block->flags & BLOCK_IS_FILLED;
    if (!is_equal && !is_typical_growth)
        return false;

    const bool is_related =
        stacks_share_innermost_frames(history_get_stack_id(old_block), new_block->node_id);
    if (!is_related) {
        if (!allows_unrelated_stack)
            return false;
        if (!is_equal && !has_relocated_pointer(old_block, new_block->address, old_used_bytes))
            return false;
    }

    const size_t new_used_bytes = fill_pattern_measure_usage(new_block).used_bytes;
    const bool expects_copy = allocation_stack_grows_by_copy(new_block);
    /*
     * After a growth, more than 1/8 of `new_bytes` is unused, and `new_used_bytes` is between about
     * 1 and 2 times `old_used_bytes`.
     */
    const bool has_typical_length = new_used_bytes + new_bytes / 8 < new_bytes &&
                                    new_used_bytes <= 2 * old_used_bytes &&
                                    new_used_bytes + sizeof(void *) >= old_used_bytes;
    if (is_equal) {
        /* Uniform contents count if the array has already matched once, and they are not zeros. */
        const bool is_repeated_match = is_related && old_block->flags & BLOCK_IS_ARRAY &&
                                       old_block->address[old_used_bytes / 2];
        match->is_confident = 2 * old_used_bytes > old_bytes &&
                              (is_nonuniform || has_typical_length || is_repeated_match);
        match->score = match->is_confident ? CERTAIN_COPY_SCORE : 0;
        return is_related || expects_copy || has_typical_length ||
               (is_nonuniform && old_used_bytes >= MIN_DISTINCTIVE_BYTES);
    }

    const bool is_moved = new_used_bytes > old_used_bytes &&
                          has_moved_from_elements(old_block, new_block->address, old_used_bytes);
    const bool was_full =
        old_used_bytes + sizeof(void *) > old_bytes && new_used_bytes <= old_bytes + old_bytes / 2;
    match->is_confident = has_typical_length && (is_moved || was_full);
    /*
     * Unrelated message buffers can satisfy `was_full` by coincidence, but rarely twice in
     * succession, so `old_block` must already be an array unless `is_moved` is true.
     */
    const bool is_certain = match->is_confident && (is_moved || old_block->flags & BLOCK_IS_ARRAY);
    match->score = is_certain ? CERTAIN_COPY_SCORE : -1;
    return match->is_confident || is_moved || (expects_copy && new_used_bytes >= old_used_bytes);
}

/* Prevents the matched `candidate`, and any long-lived duplicate of it, from matching again. */
static void expire_copy_candidate(struct copy_candidate *candidate)
{
    struct copy_candidate *long_lived = &candidates[LONG_LIVED_INDEX];
    if (long_lived->address == candidate->address)
        long_lived->deadline = 0;
    candidate->deadline = 0;
    max_copy_deadline = MAX(long_lived->deadline, candidate->unrelated_deadline);
}

struct copy_match copy_detection_find_destination(const struct block_info *old_block,
                                                  struct block_usage old_usage)
{
    struct copy_match match = {};
    if (!old_usage.used_bytes)
        return match;
    for (size_t age = 0; age <= RING_CAPACITY; age++) {
        const size_t index = age < RING_CAPACITY
                                 ? (newest_index + RING_CAPACITY - age) % RING_CAPACITY
                                 : LONG_LIVED_INDEX;
        struct copy_candidate *candidate = &candidates[index];
        if (candidate->address == old_block->address)
            break; /* The remaining candidates were allocated before `old_block`. */
        if (candidate->requested_bytes <= old_block->requested_bytes ||
            candidate->deadline < allocator_call_count ||
            !block_table_try_lock_entry(candidate->address, candidate->block_id))
            continue;
        if (!block_table_has_protected_page(old_block->address, old_block->requested_bytes) &&
            match_copy_destination(old_block, old_usage.used_bytes,
                                   block_table_get_info(candidate->block_id),
                                   allocator_call_count <= candidate->unrelated_deadline, &match)) {
            match.destination = *candidate;
            expire_copy_candidate(candidate);
            break;
        }
        block_table_set_entry(candidate->address, candidate->block_id);
    }
    return match;
}
