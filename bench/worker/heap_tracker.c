/*
 * growbench-heap.so: interposes malloc and mmap to count their calls and bytes. No timed process
 * loads it.
 */
#include "worker/heap_tracker.h"

#include <dlfcn.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdckdint.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

constexpr size_t INITIAL_TABLE_CAPACITY = 1024;

struct block_entry {
    uintptr_t address; /* 0 in an empty entry. */
    size_t requested_bytes;
};

/* A linear-probing hash table of the live blocks, keyed by address. It is at most half full. */
static struct {
    struct block_entry *entries;
    size_t capacity, entry_count;
} table;

/* False inside the allocator, so that its internal mmap calls are not attributed to the subject. */
static thread_local __attribute__((tls_model("initial-exec"))) bool is_tracking;

static void (*next_free)(void *block);

static void start_tracking(void);
static void stop_tracking(void);
static void add_external_bytes(ptrdiff_t bytes);

struct heap_tracker tracker __asm__(HEAP_TRACKER_SYMBOL) = {
    .start_tracking = start_tracking,
    .stop_tracking = stop_tracking,
    .add_external_bytes = add_external_bytes,
};

/*
 * Returns `bytes`, or 0 if `bytes` has underflowed. A total underflows if the subject unmaps memory
 * that was mapped before tracking started.
 */
static size_t clamp_underflow(size_t bytes)
{
    return (ptrdiff_t)bytes < 0 ? 0 : bytes;
}

/*
 * Adds `requested_delta` and `usable_delta` to `tracker.current`, and updates `tracker.peak`. A
 * negative delta is passed in two's complement.
 */
static void update_heap_usage(size_t requested_delta, size_t usable_delta)
{
    struct heap_usage *current = &tracker.current, *peak = &tracker.peak;
    current->requested_bytes = clamp_underflow(current->requested_bytes + requested_delta);
    current->usable_bytes = clamp_underflow(current->usable_bytes + usable_delta);
    if (current->requested_bytes > peak->requested_bytes)
        peak->requested_bytes = current->requested_bytes;
    if (current->usable_bytes > peak->usable_bytes)
        peak->usable_bytes = current->usable_bytes;
}

static void invoke_block_callback(const void *block, size_t bytes, bool is_freed)
{
    if (tracker.block_callback)
        tracker.block_callback(tracker.user_data, block, bytes, is_freed);
}

/* Returns the table index at which the probe sequence for `address` starts. */
static size_t hash_address(uintptr_t address)
{
    return (size_t)(address * UINT64_C(0x9e3779b97f4a7c15) >> 32) & (table.capacity - 1);
}

/* Returns the entry for `address`, or the empty entry in which it would be inserted. */
static struct block_entry *find_block_entry(uintptr_t address)
{
    size_t index = hash_address(address);
    while (table.entries[index].address && table.entries[index].address != address)
        index = (index + 1) & (table.capacity - 1);
    return &table.entries[index];
}

/*
 * Rehashes `table` into `new_capacity` entries, a power of two. A `new_capacity` of 0 frees
 * `table.entries`.
 */
static void resize_block_table(size_t new_capacity)
{
    struct block_entry *old_entries = table.entries;
    const size_t old_capacity = table.capacity;
    table.capacity = new_capacity;
    table.entries = nullptr;
    if (new_capacity) {
        table.entries = mmap(nullptr, new_capacity * sizeof *old_entries, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (table.entries == MAP_FAILED)
            abort();
        for (size_t i = 0; i < old_capacity; i++) {
            if (old_entries[i].address)
                *find_block_entry(old_entries[i].address) = old_entries[i];
        }
    }
    if (old_entries)
        munmap(old_entries, old_capacity * sizeof *old_entries);
}

/* Removes `entry` by backward-shift deletion, which requires no tombstones. */
static void remove_block_entry(const struct block_entry *entry)
{
    const size_t mask = table.capacity - 1;
    size_t empty_index = (size_t)(entry - table.entries);
    for (size_t i = (empty_index + 1) & mask; table.entries[i].address; i = (i + 1) & mask) {
        const size_t probe_distance = (i - hash_address(table.entries[i].address)) & mask;
        if (probe_distance >= ((i - empty_index) & mask)) {
            table.entries[empty_index] = table.entries[i];
            empty_index = i;
        }
    }
    table.entries[empty_index].address = 0;
    table.entry_count--;
}

static void start_tracking(void)
{
    tracker = (struct heap_tracker){
        .start_tracking = start_tracking,
        .stop_tracking = stop_tracking,
        .add_external_bytes = add_external_bytes,
    };
    resize_block_table(INITIAL_TABLE_CAPACITY);
    is_tracking = true;
}

static void stop_tracking(void)
{
    is_tracking = false;
    table.entry_count = 0;
    resize_block_table(0);
}

static void add_external_bytes(ptrdiff_t bytes)
{
    update_heap_usage((size_t)bytes, (size_t)bytes);
}

static void track_block(void *block, size_t requested_bytes)
{
    table.entry_count++;
    if (table.entry_count > table.capacity / 2)
        resize_block_table(2 * table.capacity);
    *find_block_entry((uintptr_t)block) = (struct block_entry){(uintptr_t)block, requested_bytes};
    update_heap_usage(requested_bytes, malloc_usable_size(block));
    invoke_block_callback(block, requested_bytes, false);
}

/*
 * Removes the block at `address` from `table` and from `tracker.current`. Does nothing if the block
 * was allocated before tracking started.
 */
static void untrack_block(uintptr_t address, size_t usable_bytes)
{
    const struct block_entry *entry = find_block_entry(address);
    if (!entry->address)
        return;
    update_heap_usage(-entry->requested_bytes, -usable_bytes);
    invoke_block_callback((const void *)address, entry->requested_bytes, true);
    remove_block_entry(entry);
}

/*
 * Counts an allocator call, and suspends tracking until end_allocator_call(). Returns whether
 * tracking was on, that is, whether the subject made the call.
 */
static bool begin_allocator_call(void)
{
    /* dlsym may free its last error message, so free is resolved before any block exists. */
    if (!next_free)
        next_free = dlsym(RTLD_NEXT, "free");
    const bool was_tracking = is_tracking;
    is_tracking = false;
    if (was_tracking)
        tracker.call_count++;
    return was_tracking;
}

/*
 * Tracks `new_block`, which may be NULL, if `was_tracking` is true, and restores `is_tracking` to
 * `was_tracking`. Returns `new_block`.
 */
static void *end_allocator_call(bool was_tracking, void *new_block, size_t requested_bytes)
{
    if (was_tracking && new_block)
        track_block(new_block, requested_bytes);
    is_tracking = was_tracking;
    return new_block;
}

/* Expands to the interposed definition of the function `name`, which is resolved on first use. */
#define RESOLVE_NEXT(name)                   \
    __extension__({                          \
        static typeof(&name) next_;          \
        if (!next_)                          \
            next_ = dlsym(RTLD_NEXT, #name); \
        next_;                               \
    })

#define DEFINE_ALLOCATION_WRAPPER(name, parameters, arguments, requested_bytes)                 \
    void *name parameters                                                                       \
    {                                                                                           \
        const bool was_tracking = begin_allocator_call();                                       \
        return end_allocator_call(was_tracking, RESOLVE_NEXT(name) arguments, requested_bytes); \
    }
DEFINE_ALLOCATION_WRAPPER(malloc, (size_t bytes), (bytes), bytes)
DEFINE_ALLOCATION_WRAPPER(calloc, (size_t count, size_t bytes), (count, bytes), count *bytes)
DEFINE_ALLOCATION_WRAPPER(aligned_alloc, (size_t alignment, size_t bytes), (alignment, bytes),
                          bytes)
DEFINE_ALLOCATION_WRAPPER(memalign, (size_t alignment, size_t bytes), (alignment, bytes), bytes)
DEFINE_ALLOCATION_WRAPPER(valloc, (size_t bytes), (bytes), bytes)

int posix_memalign(void **block, size_t alignment, size_t bytes)
{
    const bool was_tracking = begin_allocator_call();
    const int status = RESOLVE_NEXT(posix_memalign)(block, alignment, bytes);
    end_allocator_call(was_tracking, status ? nullptr : *block, bytes);
    return status;
}

void *realloc(void *block, size_t bytes)
{
    const bool was_tracking = begin_allocator_call();
    const uintptr_t old_address = (uintptr_t)block;
    const size_t old_usable_bytes = was_tracking && block ? malloc_usable_size(block) : 0;
    void *new_block = RESOLVE_NEXT(realloc)(block, bytes);
    if (was_tracking && old_address && (new_block || !bytes))
        untrack_block(old_address, old_usable_bytes);
    return end_allocator_call(was_tracking, new_block, bytes);
}

void *reallocarray(void *block, size_t count, size_t elem_size)
{
    size_t bytes;
    return realloc(block, ckd_mul(&bytes, count, elem_size) ? SIZE_MAX : bytes);
}

void free(void *block)
{
    if (!block)
        return;
    const bool was_tracking = begin_allocator_call();
    if (was_tracking)
        untrack_block((uintptr_t)block, malloc_usable_size(block));
    next_free(block);
    end_allocator_call(was_tracking, nullptr, 0);
}

/* Rounds `bytes` up to a multiple of `alignment`, which is a power of two. */
static size_t align_size(size_t bytes, size_t alignment)
{
    return (bytes + alignment - 1) & -alignment;
}

/*
 * Counts a system call that resized a mapping from `old_bytes` to `new_bytes`, and returns its
 * `result`. A caller may or may not round a length to pages, so every length is rounded here.
 * `requested_bytes` is rounded to MIN_PAGE_BYTES, so that it is independent of the machine.
 */
static long track_mapping(long result, size_t new_bytes, size_t old_bytes)
{
    constexpr int MIN_PAGE_BYTES = 4096;
    if (is_tracking && result != -1) {
        const size_t page_bytes = (size_t)getpagesize();
        tracker.call_count++;
        update_heap_usage(align_size(new_bytes, MIN_PAGE_BYTES) -
                              align_size(old_bytes, MIN_PAGE_BYTES),
                          align_size(new_bytes, page_bytes) - align_size(old_bytes, page_bytes));
    }
    return result;
}

/* The mapping wrappers use syscall(), because an allocator may call them before dlsym is usable. */
void *mmap(void *address, size_t bytes, int protection, int flags, int fd, off_t offset)
{
    /* A MAP_FIXED mapping replaces part of a mapping that is already counted. */
    return (void *)track_mapping(syscall(SYS_mmap, address, bytes, protection, flags, fd, offset),
                                 flags & MAP_FIXED ? 0 : bytes, 0);
}

void *mmap64(void *address, size_t bytes, int protection, int flags, int fd, off64_t offset)
{
    return mmap(address, bytes, protection, flags, fd, offset);
}

void *mremap(void *address, size_t old_bytes, size_t new_bytes, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    void *new_address = flags & MREMAP_FIXED ? va_arg(arguments, void *) : nullptr;
    va_end(arguments);
    return (void *)track_mapping(
        syscall(SYS_mremap, address, old_bytes, new_bytes, flags, new_address), new_bytes,
        old_bytes);
}

int munmap(void *address, size_t bytes)
{
    return (int)track_mapping(syscall(SYS_munmap, address, bytes), 0, bytes);
}
