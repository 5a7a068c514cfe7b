#include "chunks.h"

#include "../memory/mapped.h"
#include "../memory/pages.h"

#include <stdlib.h>

/*
 * The header of a chunk. It is followed by a bitmap with one bit per granule, which only coalescing
 * uses, and then by the blocks. An entry of `free_spans` starts with the same struct.
 */
struct pool_chunk {
    struct pool_chunk *next;
    size_t bytes; /* Includes this header. */
};

constexpr int INITIAL_CHUNK_BYTES = 1 << 10; /* The largest block in glibc's thread cache. */
constexpr int MIN_CHUNK_BYTES = 4 << 10;     /* The minimum size after the first chunk. */
constexpr int MAX_CHUNK_BYTES = 8 << 20;
constexpr int STACK_SORT_BUFFER_CAPACITY = 64;
constexpr int WORD_BITS = 64;

static uint64_t *get_free_granule_bitmap(struct pool_chunk *chunk)
{
    return (uint64_t *)(void *)((char *)chunk + GRANULE_BYTES);
}

/* Returns the size of the header and the bitmap of a chunk of `chunk_bytes`. */
static size_t compute_metadata_bytes(size_t chunk_bytes)
{
    return (2 + chunk_bytes / GRANULE_BYTES / (8 * GRANULE_BYTES)) * GRANULE_BYTES;
}

static char *get_first_block(struct pool_chunk *chunk)
{
    return (char *)chunk + compute_metadata_bytes(chunk->bytes);
}

static size_t get_size_class_bytes(size_t class_index)
{
    if (class_index < 4)
        return (class_index + 1) * GRANULE_BYTES;
    return (class_index % 4 + 5) * GRANULE_BYTES << (class_index / 4 - 1);
}

/*
 * Adds the span at `start` to `free_spans` if `bytes` exceeds MAX_SMALL_BYTES. Otherwise splits the
 * span into as few blocks as possible, and adds them to the free lists.
 */
static void add_free_span(struct grow_pool *pool, char *start, size_t bytes)
{
    if (bytes > MAX_SMALL_BYTES) {
        struct pool_chunk *span = (struct pool_chunk *)(void *)start;
        *span = (struct pool_chunk){.next = pool->free_spans, .bytes = bytes};
        pool->free_spans = span;
        return;
    }
    while (bytes) {
        struct pool_size_class size_class = get_size_class(bytes);
        if (size_class.bytes > bytes)
            size_class = get_size_class(get_size_class_bytes(size_class.index - 1));
        bytes -= size_class.bytes;
        pool_push_free_block(pool, start + bytes, size_class);
    }
}

/*
 * Frees the remainder of the current span, and points `top` and `end` at the `bytes` at `start`,
 * which may be NULL.
 */
static void set_current_span(struct grow_pool *pool, void *start, size_t bytes)
{
    add_free_span(pool, pool->top, (size_t)((uintptr_t)pool->end - (uintptr_t)pool->top));
    pool->top = start;
    pool->end = start ? pool->top + bytes : nullptr;
}

/* Makes the first unused chunk of `pool` the current span. */
static void activate_unused_chunk(struct grow_pool *pool)
{
    struct pool_chunk *chunk = pool->unused_chunks;
    pool->unused_chunks = chunk->next;
    set_current_span(pool, get_first_block(chunk),
                     chunk->bytes - compute_metadata_bytes(chunk->bytes));
}

/*
 * Unlinks and frees the chunk `*link`. If `discards_pages` is true, releases its pages to the
 * kernel.
 */
static void free_chunk(struct grow_pool *pool, struct pool_chunk **link, bool discards_pages)
{
    struct pool_chunk *chunk = *link;
    *link = chunk->next;
    pool->chunk_count--;
    pool->chunk_bytes -= chunk->bytes;
    if (discards_pages)
        grow_mapped_purge_block_(CHUNK_MMAP_THRESHOLD, chunk, chunk->bytes);
    else
        grow_mapped_release_block_(CHUNK_MMAP_THRESHOLD, chunk, chunk->bytes);
}

void grow_chunks_reset_allocator_(struct grow_pool *pool)
{
    if (pool->top == get_first_block(pool->chunks) && pool->unused_chunks == pool->chunks->next &&
        pool->end == (char *)pool->chunks + pool->chunks->bytes)
        return;
    /*
     * Free a first chunk below MIN_CHUNK_BYTES, because the arrays would exhaust it again after
     * every reset.
     */
    if (pool->chunks->bytes < MIN_CHUNK_BYTES && pool->chunks->next)
        free_chunk(pool, &pool->chunks, false);
    memset(pool->free_lists, 0, sizeof pool->free_lists);
    pool->free_spans = nullptr;
    pool->hole_class_limit = 0;
    pool->top = pool->end = nullptr;
    pool->unused_chunks = pool->chunks;
    pool->released_bytes_at_coalescing = pool->released_bytes;
    activate_unused_chunk(pool);
}

static int compare_chunk_addresses(const void *a, const void *b)
{
    const uintptr_t address_a = (uintptr_t)*(struct pool_chunk *const *)a;
    const uintptr_t address_b = (uintptr_t)*(struct pool_chunk *const *)b;
    return (address_a > address_b) - (address_a < address_b);
}

/* Returns the chunk that contains `block`, by a binary search of `sorted_chunks`. */
static struct pool_chunk *find_chunk_containing_block(struct pool_chunk *const *sorted_chunks,
                                                      size_t chunk_count, const void *block)
{
    for (size_t count = chunk_count; count > 1; count -= count / 2)
        sorted_chunks += (uintptr_t)sorted_chunks[count / 2] < (uintptr_t)block ? count / 2 : 0;
    return *sorted_chunks;
}

/* Sets the bits for the `bytes` at `block` in the bitmap of `chunk`. */
static void mark_granules_free(struct pool_chunk *chunk, const void *block, size_t bytes)
{
    size_t granule = ((uintptr_t)block - (uintptr_t)chunk) / GRANULE_BYTES;
    size_t remaining_count = bytes / GRANULE_BYTES;
    while (remaining_count) {
        const size_t bit_count = grow_min(remaining_count, WORD_BITS - granule % WORD_BITS);
        const uint64_t mask = UINT64_MAX >> (WORD_BITS - bit_count);
        get_free_granule_bitmap(chunk)[granule / WORD_BITS] |= mask << granule % WORD_BITS;
        remaining_count -= bit_count;
        granule += bit_count;
    }
}

/*
 * Returns the index of the first bit of `bitmap` from `index` that equals `value`, or `bit_count`
 * if none does.
 */
static size_t find_next_bit(const uint64_t *bitmap, size_t index, size_t bit_count, bool value)
{
    for (; index < bit_count; index = (index / WORD_BITS + 1) * WORD_BITS) {
        const uint64_t word = bitmap[index / WORD_BITS];
        const uint64_t matches = (value ? word : ~word) >> index % WORD_BITS;
        if (matches)
            return grow_min(bit_count, index + (size_t)__builtin_ctzll(matches));
    }
    return bit_count;
}

/*
 * Passes each run of free granules in `chunk` to add_free_span(), and returns true. Returns false,
 * and adds nothing, if the whole chunk is free.
 */
static bool collect_free_spans(struct grow_pool *pool, struct pool_chunk *chunk,
                               bool discards_pages)
{
    const size_t granule_count = chunk->bytes / GRANULE_BYTES;
    size_t end = 0;
    while (true) {
        const size_t first =
            find_next_bit(get_free_granule_bitmap(chunk), end, granule_count, true);
        if (first >= granule_count)
            return true;
        end = find_next_bit(get_free_granule_bitmap(chunk), first, granule_count, false);
        char *start = (char *)chunk + first * GRANULE_BYTES;
        if (start == get_first_block(chunk) && end == granule_count)
            return false;
        if (discards_pages)
            grow_discard_pages_(start, (end - first) * GRANULE_BYTES);
        add_free_span(pool, start, (end - first) * GRANULE_BYTES);
    }
}

/*
 * Marks each block of `free_lists` and `free_spans` in the bitmaps of `sorted_chunks`, and then
 * clears those lists.
 */
static void mark_free_blocks(struct grow_pool *pool, struct pool_chunk *const *sorted_chunks,
                             size_t chunk_count)
{
    for (size_t index = 0; index < SIZE_CLASS_COUNT; index++) {
        for (const struct pool_free_block *block = pool->free_lists[index]; block;
             block = block->next)
            mark_granules_free(find_chunk_containing_block(sorted_chunks, chunk_count, block),
                               block, get_size_class_bytes(index));
        pool->free_lists[index] = nullptr;
    }
    for (const struct pool_chunk *span = pool->free_spans; span; span = span->next)
        mark_granules_free(find_chunk_containing_block(sorted_chunks, chunk_count, span), span,
                           span->bytes);
    pool->free_spans = nullptr;
}

/*
 * Merges adjacent free blocks of `pool`, and moves the chunks that are entirely free to
 * `unused_chunks`.
 */
static void coalesce_free_blocks(struct grow_pool *pool, bool discards_pages)
{
    struct pool_chunk *stack_buffer[STACK_SORT_BUFFER_CAPACITY];
    struct pool_chunk **const sorted_chunks = pool->sort_buffer ? pool->sort_buffer : stack_buffer;
    size_t chunk_count = 0;
    for (struct pool_chunk *chunk = pool->chunks; chunk != pool->unused_chunks;
         chunk = chunk->next) {
        sorted_chunks[chunk_count++] = chunk;
        memset(get_free_granule_bitmap(chunk), 0,
               compute_metadata_bytes(chunk->bytes) - GRANULE_BYTES);
    }
    if (!chunk_count)
        return;
    qsort(sorted_chunks, chunk_count, sizeof(struct pool_chunk *), compare_chunk_addresses);

    set_current_span(pool, nullptr, 0);
    mark_free_blocks(pool, sorted_chunks, chunk_count);
    struct pool_chunk **tail_link = &pool->chunks;
    for (size_t i = 0; i < chunk_count; i++) {
        struct pool_chunk *chunk = sorted_chunks[i];
        if (collect_free_spans(pool, chunk, discards_pages)) {
            *tail_link = chunk;
            tail_link = &chunk->next;
        } else {
            chunk->next = pool->unused_chunks;
            pool->unused_chunks = chunk;
        }
    }
    *tail_link = pool->unused_chunks;
    pool->hole_class_limit = SIZE_CLASS_COUNT;
    pool->released_bytes_at_coalescing = pool->released_bytes;
}

/*
 * Returns whether at least max(`chunk_bytes` / 8, MIN_CHUNK_BYTES) bytes were freed in `pool` since
 * the last coalescing, and at most 3/4 of `chunk_bytes` is live. These thresholds amortize
 * coalescing, which takes time linear in the number of free blocks.
 */
static bool should_coalesce_free_blocks(const struct grow_pool *pool)
{
    const size_t newly_released_bytes = pool->released_bytes - pool->released_bytes_at_coalescing;
    const size_t live_bytes = pool->allocated_bytes - pool->released_bytes;
    return newly_released_bytes >= grow_max(pool->chunk_bytes / 8, MIN_CHUNK_BYTES) &&
           live_bytes <= pool->chunk_bytes / 4 * 3;
}

/* Returns the link in the list `pool->chunks` that points to the first unused chunk. */
static struct pool_chunk **find_link_to_unused_chunks(struct grow_pool *pool)
{
    struct pool_chunk **link = &pool->chunks;
    while (*link != pool->unused_chunks)
        link = &(*link)->next;
    return link;
}

/*
 * Ensures that `pool->sort_buffer` has capacity for `chunk_count` + 1 chunks, so that coalescing
 * does not allocate. Returns false if allocation fails.
 */
static bool reserve_sort_buffer_entry(struct grow_pool *pool)
{
    if (pool->chunk_count < grow_max(pool->sort_buffer_capacity, STACK_SORT_BUFFER_CAPACITY))
        return true;
    const size_t capacity = 4 * pool->chunk_count;
    struct pool_chunk **buffer = realloc(pool->sort_buffer, capacity * sizeof(struct pool_chunk *));
    if (!buffer)
        return false;
    pool->sort_buffer = buffer;
    pool->sort_buffer_capacity = capacity;
    return true;
}

size_t grow_chunks_compute_next_size_(const struct grow_pool *pool, size_t block_bytes)
{
    /*
     * Requests up to 16 * `block_bytes`, so that the block, which is likely to grow, can be resized
     * in place.
     */
    const size_t bytes_for_block = grow_min(16 * block_bytes, 2 * MAX_SMALL_BYTES);
    const size_t bytes_for_pool =
        pool->chunks ? grow_max(pool->chunk_bytes / 16, MIN_CHUNK_BYTES) : INITIAL_CHUNK_BYTES;
    const size_t bytes = grow_min(grow_max(bytes_for_block, bytes_for_pool), MAX_CHUNK_BYTES);
    /* Round down to a power of two, so that the largest chunks consist of whole huge pages. */
    return (size_t)1 << (63 - __builtin_clzll(bytes));
}

bool grow_chunks_add_chunk_(struct grow_pool *pool, void *memory, size_t bytes)
{
    if (!reserve_sort_buffer_entry(pool))
        return false;
    struct pool_chunk *chunk = memory;
    *chunk = (struct pool_chunk){.next = pool->unused_chunks, .bytes = bytes};
    *find_link_to_unused_chunks(pool) = chunk;
    pool->unused_chunks = chunk;
    pool->chunk_count++;
    pool->chunk_bytes += bytes;
    activate_unused_chunk(pool);
    return true;
}

/*
 * Pops `*block` from the first non-empty free list in [`index`, `end_index`). Returns the block's
 * size in bytes, or 0 if those lists are all empty.
 */
static size_t pop_smallest_free_block(struct grow_pool *pool, size_t index, size_t end_index,
                                      char **block)
{
    while (index < end_index && !pool->free_lists[index])
        index++;
    if (index >= end_index)
        return 0;
    *block = (char *)pool->free_lists[index];
    pool->free_lists[index] = pool->free_lists[index]->next;
    return get_size_class_bytes(index);
}

void *grow_chunks_split_free_block_(struct grow_pool *pool, struct pool_size_class size_class)
{
    char *hole = nullptr;
    const size_t hole_bytes =
        pop_smallest_free_block(pool, size_class.index, pool->hole_class_limit, &hole);
    if (hole_bytes)
        add_free_span(pool, hole + size_class.bytes, hole_bytes - size_class.bytes);
    else
        pool->hole_class_limit = size_class.index;
    return hole;
}

/*
 * Makes a free block, a free span or an unused chunk of at least `min_bytes` the current span, in
 * that order of preference. Returns false if there is none.
 */
static bool activate_free_span(struct grow_pool *pool, size_t min_bytes)
{
    char *block;
    const size_t block_bytes =
        pop_smallest_free_block(pool, get_size_class(min_bytes).index, SIZE_CLASS_COUNT, &block);
    if (block_bytes) {
        set_current_span(pool, block, block_bytes);
        return true;
    }
    struct pool_chunk *span = pool->free_spans;
    if (span) {
        pool->free_spans = span->next;
        set_current_span(pool, span, span->bytes);
        return true;
    }
    while (pool->unused_chunks) {
        activate_unused_chunk(pool);
        if ((size_t)(pool->end - pool->top) >= min_bytes)
            return true;
    }
    return false;
}

bool grow_chunks_reuse_free_span_(struct grow_pool *pool, size_t bytes)
{
    if (activate_free_span(pool, bytes))
        return true;
    if (!should_coalesce_free_blocks(pool))
        return false;
    coalesce_free_blocks(pool, false);
    return activate_free_span(pool, bytes);
}

static void free_unused_chunks(struct grow_pool *pool, bool discards_pages)
{
    if (pool->unused_chunks)
        *find_link_to_unused_chunks(pool) = nullptr;
    while (pool->unused_chunks)
        free_chunk(pool, &pool->unused_chunks, discards_pages);
    if (!pool->chunks && pool->sort_buffer) {
        free(pool->sort_buffer);
        pool->sort_buffer = nullptr;
        pool->sort_buffer_capacity = 0;
    }
}

void grow_chunks_trim_memory_(struct grow_pool *pool, bool is_full_trim)
{
    if (is_full_trim || should_coalesce_free_blocks(pool))
        coalesce_free_blocks(pool, is_full_trim);
    free_unused_chunks(pool, is_full_trim);
}

void grow_chunks_free_all_(struct grow_pool *pool, bool discards_pages)
{
    pool->unused_chunks = pool->chunks;
    free_unused_chunks(pool, discards_pages);
}
