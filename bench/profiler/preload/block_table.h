/*
 * The profiler's metadata for each live heap block. It is stored in shadow memory, with one 32-bit
 * entry for every 32 bytes of address space, instead of in block headers. The allocator therefore
 * returns the same blocks as it would without the profiler.
 */
#ifndef PROFILER_PRELOAD_BLOCK_TABLE_H
#define PROFILER_PRELOAD_BLOCK_TABLE_H

#include "profiler/preload/runtime.h"

enum block_flag {
    BLOCK_IS_ARRAY = 1 << 0,           /* The block has been attributed to a resize site. */
    BLOCK_IS_FILLED = 1 << 1,          /* The fill pattern was written to the new capacity. */
    BLOCK_HAS_UNFILLED_PAGES = 1 << 2, /* Filling skipped pages that were not resident. */
    BLOCK_MAY_USE_SLACK = 1 << 3,      /* The program has called malloc_usable_size on the block. */
    BLOCK_IS_FROM_REALLOC = 1 << 4,
    /* The block is from Python's allocator. Its usable size is round_up_to_word(`requested_bytes`).
     */
    BLOCK_IS_PYTHON = 1 << 5,
    BLOCK_IS_ZERO_PADDED = 1 << 6, /* The program zeroes the unused capacity, and only that. */
};

struct block_info {
    char *address;
    __extension__ uint64_t requested_bytes : LOG_SIZE_BITS;
    /* The number of growths in the pending run; see history_extends_growth_run. */
    __extension__ uint64_t run_length : 64 - LOG_SIZE_BITS;
    /*
     * With BLOCK_IS_ARRAY, the ID of the RESIZE_SITE node. Without that flag, the ID of the
     * ALLOC_SITE node. May be 0.
     */
    uint32_t call_site_id : LOG_NODE_ID_BITS;
    uint32_t fill_budget_index : LOG_FILL_BUDGET_BITS; /* An index into the log's `fill_budgets`. */
    /*
     * With BLOCK_IS_ARRAY, the ID of the last history node. Without that flag, the stack ID of the
     * allocation. May be 0.
     */
    uint32_t node_id;
    uint16_t peak_epoch;     /* The value of heap_peak_epoch when the block was last counted. */
    uint16_t history_length; /* The number of steps that were appended to the history. */
    uint8_t flags;           /* A mask of enum block_flag. */
    uint8_t sample_shift;    /* The block represents 2^sample_shift blocks. */
    /*
     * The value of `runtime.fork_generation` in the process that allocated the block or made it an
     * array.
     */
    uint8_t fork_generation;
    uint8_t fill_limit_bits; /* If nonzero, only the first 2^fill_limit_bits bytes were filled. */
};
static_assert(sizeof(struct block_info) == 32);

/*
 * A shadow entry is 0, a block ID that refers to a struct block_info, or a packed entry. A packed
 * entry holds the partial stack ID and the size of a block that sampling skipped and that is
 * smaller than PACKED_SIZE_LIMIT.
 */
#define ENTRY_IS_PACKED (UINT32_C(1) << 31)
constexpr int PACKED_SIZE_BITS = 31 - LOG_NODE_ID_BITS;
constexpr int PACKED_SIZE_LIMIT = 1 << PACKED_SIZE_BITS;

/*
 * Returns the packed entry for `stack_id` and `bytes`. `bytes` must be less than PACKED_SIZE_LIMIT.
 */
static inline uint32_t block_pack_entry(uint32_t stack_id, size_t bytes)
{
    return ENTRY_IS_PACKED | stack_id << PACKED_SIZE_BITS | (uint32_t)bytes;
}

/* Expands the packed `entry` of the block at `address`. */
static inline struct block_info block_unpack_entry(void *address, uint32_t entry)
{
    return (struct block_info){.address = address,
                               .requested_bytes = entry % PACKED_SIZE_LIMIT,
                               .node_id = (entry & ~ENTRY_IS_PACKED) >> PACKED_SIZE_BITS,
                               .fork_generation = runtime.fork_generation};
}

static inline bool is_block_id(uint32_t entry)
{
    return entry && !(entry & ENTRY_IS_PACKED);
}

/*
 * Returns the size in glibc's chunk header for `address`. That header is already in the CPU cache,
 * whereas malloc_usable_size also reads the header of the next chunk.
 */
static inline int64_t get_malloc_chunk_bytes(const void *address)
{
    return (int64_t)(((const size_t *)address)[-1] & -(size_t)8);
}

static inline size_t round_up_to_word(size_t bytes)
{
    return (bytes + sizeof(uint64_t) - 1) & -sizeof(uint64_t);
}

/* Returns the number of bytes at `block->address` that the program may write. */
static inline size_t block_get_usable_bytes(const struct block_info *block)
{
    return block->flags & BLOCK_IS_PYTHON ? round_up_to_word(block->requested_bytes)
                                          : REAL(malloc_usable_size)(block->address);
}

/* Maps the top-level shadow table. Returns false if there is no memory for it. */
bool block_table_init(void);

/* In a child process, discards the free lists that other threads had locked during the fork. */
void block_table_reset_after_fork(void);

/*
 * Stores `entry` for `address`, which also unlocks the entry. Returns false if there is no memory.
 */
bool block_table_set_entry(const void *address, uint32_t entry);

/*
 * Returns whether the entry for `address` is a block ID. This reads a bitmap, which is far more
 * likely to be in the CPU cache than the entry. A packed entry need not be removed before a free.
 */
bool block_table_has_id(const void *address);

/*
 * Returns the entry for `address` and sets it to 0. Waits while another thread holds the entry's
 * lock. Only the thread that frees or resizes the block may call this.
 */
uint32_t block_table_remove_entry(const void *address);

/* Returns the entry for `address`, or 0 if the entry is locked. */
uint32_t block_table_get_entry(const void *address);

/*
 * Returns whether the entry for `address` equals `expected_entry`. If so, locks the entry, which
 * prevents other threads from freeing the block until the next block_table_set_entry.
 */
bool block_table_try_lock_entry(const void *address, uint32_t expected_entry);

/*
 * Sets `offset_bytes` to the offset of `address` in the block with an ID that contains it. Returns
 * false if no such block starts within `max_offset_bytes` before `address`. Async-signal-safe.
 */
bool block_table_find_offset(const void *address, size_t max_offset_bytes, size_t *offset_bytes);

/* Returns the ID of an uninitialized struct block_info, or 0 if there is no memory. */
uint32_t block_table_allocate_id(void);
void block_table_free_id(uint32_t block_id);
struct block_info *block_table_get_info(uint32_t block_id);

/*
 * Calls `visit` on each block that has an ID, is not being accessed by another thread and was not
 * inherited through fork. Sets the entries of those blocks to 0.
 */
void block_table_remove_live_blocks(void (*visit)(struct block_info *block));

/*
 * Returns false if the first or last page of `block` is unmapped, which means that the block was
 * freed without passing through the profiler. Makes no system call for the page
 * `*last_mapped_page`, and sets `*last_mapped_page` to the last page of `block`, or to 0 if the
 * result is false.
 */
bool block_is_mapped(const struct block_info *block, uintptr_t *last_mapped_page);

/*
 * Sets `is_page_protected` for the `bytes` at `address`, which the program has made unreadable, for
 * example as a guard page.
 */
void block_table_mark_protected_pages(const void *address, size_t bytes);

/*
 * Returns whether the `bytes` at `address` contain a page that was passed to
 * block_table_mark_protected_pages.
 */
bool block_table_has_protected_page(const void *address, size_t bytes);

/* Returns the total size in bytes of the resident shadow pages and of all slabs. */
size_t block_table_measure_resident_bytes(void);

#endif
