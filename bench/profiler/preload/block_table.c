#include "profiler/preload/block_table.h"

#include "profiler/preload/mappings.h"

/* The shadow memory is a two-level table: a region's entries are mapped at their first use. */
constexpr int GRANULE_BITS = 5; /* glibc's blocks are at least 32 bytes apart. */
constexpr int REGION_BITS = 26;
constexpr int REGION_COUNT = 1 << (48 - REGION_BITS);
constexpr int MIN_PAGE_BITS = 12;
constexpr int MIN_PAGE_BYTES = 1 << MIN_PAGE_BITS;

/* A block ID is a slab index, followed by SLAB_BITS bits of index within the slab. */
constexpr int SLAB_BITS = 12;
constexpr int BLOCKS_PER_SLAB = 1 << SLAB_BITS;
constexpr int MAX_SLABS = 1 << 17;

/*
 * A locked entry equals this value plus `runtime.fork_generation`. A child process inherits locked
 * entries that no thread will unlock, and must distinguish them from the entries that it has
 * locked.
 */
constexpr int LOCKED_ENTRY_BASE = MAX_SLABS << SLAB_BITS;

struct shadow_region {
    uint32_t entries[1 << (REGION_BITS - GRANULE_BITS)];
    uint8_t id_bitmap[1 << (REGION_BITS - GRANULE_BITS - 3)]; /* Set if the entry is a block ID. */
    bool is_page_protected[1 << (REGION_BITS - MIN_PAGE_BITS)];
    struct shadow_region *next; /* The region that was mapped before this one. */
};

struct block_slab {
    struct block_info blocks[BLOCKS_PER_SLAB];
};

/*
 * Slabs are mapped in chunks of 2 MiB. All but the first SMALL_PAGE_CHUNK_COUNT chunks use huge
 * pages, which reduces the size of the page tables that fork must copy.
 */
constexpr int SLABS_PER_CHUNK = (2 << 20) / sizeof(struct block_slab);
constexpr int SMALL_PAGE_CHUNK_COUNT = 2;

static struct shadow_region **regions;
static struct shadow_region *region_list_head;
static bool has_protected_pages;

static struct block_slab *chunks[MAX_SLABS / SLABS_PER_CHUNK];
static struct block_slab *slabs[MAX_SLABS]; /* Index 0 is unused, so that no block ID is 0. */
static uint8_t slab_shard_indexes[MAX_SLABS];
/*
 * The last fork generation that stored a block in each slab. block_table_remove_live_blocks skips
 * the slabs of other generations.
 */
static uint8_t slab_generations[MAX_SLABS];
static uint32_t last_slab_index;

static struct block_id_pool {
    alignas(64) bool is_locked;
    uint32_t free_list_head; /* The list is linked through `node_id`. */
    uint32_t next_unused_id; /* A multiple of BLOCKS_PER_SLAB if a new slab is needed. */
} id_pools[LOG_SHARD_COUNT];

bool block_table_init(void)
{
    regions = allocate_profiler_mapping(REGION_COUNT * sizeof *regions);
    return regions;
}

void block_table_reset_after_fork(void)
{
    for (size_t i = 0; i < LOG_SHARD_COUNT; i++) {
        if (id_pools[i].is_locked)
            id_pools[i] = (struct block_id_pool){};
    }
}

static inline struct shadow_region **get_region_slot(const void *address)
{
    return &regions[((uintptr_t)address >> REGION_BITS) % REGION_COUNT];
}

static inline size_t get_region_offset(const void *address)
{
    return (uintptr_t)address % (1 << REGION_BITS);
}

/* Returns a pointer to the entry for `address`, or NULL if its region is not mapped. */
static inline uint32_t *find_entry_slot(const void *address)
{
    struct shadow_region *region = ATOMIC_LOAD(*get_region_slot(address));
    return region ? &region->entries[get_region_offset(address) >> GRANULE_BITS] : nullptr;
}

/*
 * Maps the shadow region of `address`. Returns a pointer to the entry for `address`, or NULL on
 * failure.
 */
[[gnu::noinline]] static uint32_t *create_entry_slot(const void *address)
{
    struct shadow_region *new_region = allocate_profiler_mapping(sizeof *new_region);
    if (new_region) {
        struct shadow_region *expected = nullptr;
        if (ATOMIC_COMPARE_EXCHANGE(*get_region_slot(address), &expected, new_region))
            new_region->next = __atomic_exchange_n(&region_list_head, new_region, __ATOMIC_ACQ_REL);
        else
            TRY_SYSCALL(munmap, (long)new_region, sizeof *new_region);
    }
    return find_entry_slot(address);
}

/* Returns the byte of `id_bitmap` that has the bit for `address`, and sets `*mask` to that bit. */
static inline uint8_t *locate_id_bit(struct shadow_region *region, const void *address,
                                     uint8_t *mask)
{
    const size_t index = get_region_offset(address) >> GRANULE_BITS;
    *mask = (uint8_t)(1 << index % 8);
    return &region->id_bitmap[index / 8];
}

bool block_table_has_id(const void *address)
{
    struct shadow_region *region = ATOMIC_LOAD(*get_region_slot(address));
    uint8_t mask;
    return region && ATOMIC_LOAD(*locate_id_bit(region, address, &mask)) & mask;
}

/*
 * Inverts the bit for `address` in `id_bitmap`. Only the thread that owns the block writes that
 * bit, so it cannot change between the caller's block_table_has_id and this call.
 */
static void toggle_id_bit(const void *address)
{
    uint8_t mask;
    uint8_t *byte = locate_id_bit(*get_region_slot(address), address, &mask);
    if (__libc_single_threaded)
        *byte ^= mask;
    else
        __atomic_xor_fetch(byte, mask, __ATOMIC_RELAXED);
}

bool block_table_set_entry(const void *address, uint32_t entry)
{
    uint32_t *slot = find_entry_slot(address);
    if (!LIKELY(slot)) {
        slot = create_entry_slot(address);
        if (!slot)
            return false;
    }
    if (is_block_id(entry)) {
        if (!block_table_has_id(address))
            toggle_id_bit(address);
        if (runtime.fork_generation)
            slab_generations[entry >> SLAB_BITS] = runtime.fork_generation;
    }
    ATOMIC_STORE(*slot, entry);
    return true;
}

/* Returns the value of an entry that this process has locked. */
static inline uint32_t get_locked_entry_value(void)
{
    return (uint32_t)LOCKED_ENTRY_BASE + runtime.fork_generation;
}

/* Returns whether `entry` was locked in any fork generation. */
static inline bool is_entry_locked(uint32_t entry)
{
    return entry - LOCKED_ENTRY_BASE <= UINT8_MAX;
}

uint32_t block_table_remove_entry(const void *address)
{
    uint32_t *slot = find_entry_slot(address);
    uint32_t entry = slot ? ATOMIC_LOAD(*slot) : 0;
    if (entry && (entry & ENTRY_IS_PACKED || __libc_single_threaded)) {
        ATOMIC_STORE(*slot, 0);
    } else if (entry) {
        while (entry == get_locked_entry_value() || !ATOMIC_COMPARE_EXCHANGE(*slot, &entry, 0)) {
            TRY_SYSCALL(sched_yield);
            entry = ATOMIC_LOAD(*slot);
        }
    }
    if (block_table_has_id(address))
        toggle_id_bit(address);
    return is_entry_locked(entry) ? 0 : entry;
}

uint32_t block_table_get_entry(const void *address)
{
    const uint32_t *slot = find_entry_slot(address);
    const uint32_t entry = slot ? ATOMIC_LOAD(*slot) : 0;
    return is_entry_locked(entry) ? 0 : entry;
}

bool block_table_try_lock_entry(const void *address, uint32_t expected_entry)
{
    uint32_t *slot = find_entry_slot(address);
    if (!slot || ATOMIC_LOAD(*slot) != expected_entry)
        return false;
    return __libc_single_threaded ||
           ATOMIC_COMPARE_EXCHANGE(*slot, &expected_entry, get_locked_entry_value());
}

/*
 * Returns the start of the last granule from `min_address` to `address` whose bit is set in
 * `id_bitmap`, or 0 if there is none.
 */
static uintptr_t find_previous_id_granule(uintptr_t address, uintptr_t min_address)
{
    constexpr int BYTES_PER_BITMAP_BYTE = 8 << GRANULE_BITS;
    while (address >= min_address) {
        struct shadow_region *region = ATOMIC_LOAD(*get_region_slot((void *)address));
        const uintptr_t group_start = address & -(uintptr_t)BYTES_PER_BITMAP_BYTE;
        uint8_t mask = 0;
        const unsigned byte =
            region ? ATOMIC_LOAD(*locate_id_bit(region, (void *)address, &mask)) : 0;
        const unsigned bits = byte & (2U * mask - 1);
        if (bits)
            return group_start + ((uintptr_t)(31 - __builtin_clz(bits)) << GRANULE_BITS);
        if (!group_start)
            break;
        address = group_start - 1;
    }
    return 0;
}

/* Like block_table_find_offset, for the block whose shadow entry is at `granule`. */
static bool find_offset_in_granule_block(uintptr_t granule, const void *address,
                                         size_t *offset_bytes)
{
    const uint32_t entry = granule ? block_table_get_entry((void *)granule) : 0;
    if (!is_block_id(entry))
        return false;
    const struct block_info *block = block_table_get_info(entry);
    const size_t offset = (uintptr_t)address - (uintptr_t)block->address;
    if (offset >= block->requested_bytes)
        return false;
    *offset_bytes = offset;
    return true;
}

bool block_table_find_offset(const void *address, size_t max_offset_bytes, size_t *offset_bytes)
{
    static THREAD_LOCAL uintptr_t last_granule;
    if (find_offset_in_granule_block(last_granule, address, offset_bytes))
        return true;
    const uintptr_t start = (uintptr_t)address;
    last_granule = find_previous_id_granule(start, start - MIN(start, max_offset_bytes));
    return find_offset_in_granule_block(last_granule, address, offset_bytes);
}

static struct block_id_pool *lock_id_pool(uint32_t shard_index)
{
    struct block_id_pool *pool = &id_pools[shard_index];
    while (!__libc_single_threaded && __atomic_test_and_set(&pool->is_locked, __ATOMIC_ACQUIRE))
        TRY_SYSCALL(sched_yield);
    return pool;
}

static void unlock_id_pool(struct block_id_pool *pool)
{
    ATOMIC_STORE(pool->is_locked, false);
}

struct block_info *block_table_get_info(uint32_t block_id)
{
    return &slabs[block_id >> SLAB_BITS]->blocks[block_id % BLOCKS_PER_SLAB];
}

/* Maps chunk `index` if necessary. Returns its first slab, or NULL if there is no memory. */
static struct block_slab *map_slab_chunk(uint32_t index)
{
    constexpr long CHUNK_BYTES = SLABS_PER_CHUNK * sizeof(struct block_slab);
    struct block_slab *chunk = ATOMIC_LOAD(chunks[index]);
    if (chunk)
        return chunk;
    struct block_slab *new_chunk = allocate_profiler_mapping(CHUNK_BYTES);
    if (!new_chunk)
        return nullptr;
    if (index >= SMALL_PAGE_CHUNK_COUNT)
        TRY_SYSCALL(madvise, (long)new_chunk, CHUNK_BYTES, MADV_HUGEPAGE);
    if (ATOMIC_COMPARE_EXCHANGE(chunks[index], &chunk, new_chunk))
        return new_chunk;
    TRY_SYSCALL(munmap, (long)new_chunk, CHUNK_BYTES);
    return chunk;
}

/* Assigns a new slab to `shard_index`. Returns its first block ID, or 0 if there is no memory. */
static uint32_t allocate_slab(uint32_t shard_index)
{
    uint32_t previous_index = ATOMIC_LOAD(last_slab_index);
    uint32_t index;
    struct block_slab *chunk;
    do {
        index = previous_index + 1;
        chunk = index < MAX_SLABS ? map_slab_chunk(index / SLABS_PER_CHUNK) : nullptr;
        if (!chunk)
            return 0;
    } while (!ATOMIC_COMPARE_EXCHANGE(last_slab_index, &previous_index, index));
    slab_shard_indexes[index] = (uint8_t)shard_index;
    ATOMIC_STORE(slabs[index], chunk + index % SLABS_PER_CHUNK);
    return index << SLAB_BITS;
}

uint32_t block_table_allocate_id(void)
{
    const uint32_t shard_index = runtime_get_shard_index();
    struct block_id_pool *pool = lock_id_pool(shard_index);
    uint32_t block_id = pool->free_list_head;
    if (block_id) {
        pool->free_list_head = block_table_get_info(block_id)->node_id;
    } else {
        block_id = pool->next_unused_id % BLOCKS_PER_SLAB ? pool->next_unused_id
                                                          : allocate_slab(shard_index);
        if (block_id)
            pool->next_unused_id = block_id + 1;
    }
    unlock_id_pool(pool);
    return block_id;
}

/*
 * Pushes `block_id` onto the free list of the shard that allocated it. Otherwise, IDs would
 * accumulate in the shard of a thread that only frees.
 */
void block_table_free_id(uint32_t block_id)
{
    struct block_id_pool *pool = lock_id_pool(slab_shard_indexes[block_id >> SLAB_BITS]);
    struct block_info *block = block_table_get_info(block_id);
    block->address = nullptr;
    block->node_id = pool->free_list_head;
    pool->free_list_head = block_id;
    unlock_id_pool(pool);
}

void block_table_remove_live_blocks(void (*visit)(struct block_info *block))
{
    for (uint32_t slab_index = 1; slab_index <= ATOMIC_LOAD(last_slab_index); slab_index++) {
        if (slab_generations[slab_index] != runtime.fork_generation)
            continue;
        for (uint32_t i = 0; ATOMIC_LOAD(slabs[slab_index]) && i < BLOCKS_PER_SLAB; i++) {
            const uint32_t block_id = slab_index << SLAB_BITS | i;
            struct block_info *block = block_table_get_info(block_id);
            const char *address = ATOMIC_LOAD(block->address);
            if (address && block->fork_generation == runtime.fork_generation &&
                block_table_try_lock_entry(address, block_id)) {
                visit(block);
                block_table_set_entry(address, 0);
            }
        }
    }
}

bool block_is_mapped(const struct block_info *block, uintptr_t *last_mapped_page)
{
    const uintptr_t start = (uintptr_t)block->address;
    const uintptr_t first_page = (start - 1) & -runtime.page_bytes; /* Includes the chunk header. */
    const uintptr_t last_page = (start + block->requested_bytes - 1) & -runtime.page_bytes;
    const bool is_mapped =
        (first_page == *last_mapped_page || runtime_is_address_readable((void *)first_page)) &&
        (last_page == first_page || runtime_is_address_readable((void *)last_page));
    *last_mapped_page = is_mapped ? last_page : 0;
    return is_mapped;
}

/* Returns the `is_page_protected` element for `address`, or NULL if its region is not mapped. */
static bool *find_protection_flag(const char *address)
{
    struct shadow_region *region = ATOMIC_LOAD(*get_region_slot(address));
    return region ? &region->is_page_protected[get_region_offset(address) >> MIN_PAGE_BITS]
                  : nullptr;
}

void block_table_mark_protected_pages(const void *address, size_t bytes)
{
    if (bytes > (size_t)REGION_COUNT << REGION_BITS)
        return;
    for (size_t offset = 0; offset < bytes;) {
        const char *page = (const char *)address + offset;
        bool *is_protected = find_protection_flag(page);
        if (is_protected) {
            *is_protected = true;
            has_protected_pages = true;
            offset += MIN_PAGE_BYTES;
        } else {
            offset += (1 << REGION_BITS) - get_region_offset(page);
        }
    }
}

bool block_table_has_protected_page(const void *address, size_t bytes)
{
    for (size_t end = MIN_PAGE_BYTES; has_protected_pages && end <= bytes; end += MIN_PAGE_BYTES) {
        const bool *is_protected = find_protection_flag((const char *)address + end - 1);
        if (is_protected && *is_protected)
            return true;
    }
    return false;
}

size_t block_table_measure_resident_bytes(void)
{
    size_t page_count = 0;
    for (struct shadow_region *region = ATOMIC_LOAD(region_list_head); region;
         region = region->next) {
        unsigned char residency[sizeof region->entries >> MIN_PAGE_BITS] = {};
        TRY_SYSCALL(mincore, (long)region, sizeof region->entries, (long)residency);
        for (size_t i = 0; i < sizeof residency; i++)
            page_count += residency[i] & 1;
    }
    return page_count * runtime.page_bytes +
           ATOMIC_LOAD(last_slab_index) * sizeof(struct block_slab);
}
