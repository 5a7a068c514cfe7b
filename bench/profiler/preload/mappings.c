#include "profiler/preload/mappings.h"

#include "profiler/preload/runtime.h"

constexpr size_t ARENA_BYTES = 256 << 20;

static char *arena;

void mark_profiler_mapping(void *start, size_t bytes)
{
    TRY_SYSCALL(madvise, (long)start, (long)bytes, MADV_DONTDUMP);
    TRY_SYSCALL(madvise, (long)start, (long)bytes, MADV_RANDOM);
}

void mappings_reserve_arena(void)
{
    if (!arena)
        ATOMIC_STORE(arena, allocate_profiler_mapping(ARENA_BYTES));
}

static void *allocate_from_arena(size_t bytes)
{
    static size_t allocated_bytes;
    const size_t rounded_bytes = (bytes + runtime.page_bytes - 1) & -runtime.page_bytes;
    const size_t end_offset = ATOMIC_ADD(allocated_bytes, rounded_bytes);
    if (!ATOMIC_LOAD(arena) || end_offset > ARENA_BYTES)
        return nullptr;
    return arena + end_offset - rounded_bytes;
}

/* Returns the address of a new anonymous mapping of `bytes`, or a negated error number. */
static long map_anonymous_memory(long bytes)
{
    return TRY_SYSCALL(mmap, 0, bytes, PROT_READ | PROT_WRITE, PRIVATE_MAP_FLAGS, -1);
}

/*
 * Like map_anonymous_memory, for use under MCL_FUTURE, which locks every new mapping. An unlocked
 * mapping stays unlocked when it grows, so this function maps one page, unlocks it and then extends
 * it.
 */
static long map_unlocked_memory(long bytes)
{
    const long page_bytes = (long)runtime.page_bytes;
    const long first_page = map_anonymous_memory(page_bytes);
    if (first_page < 0)
        return first_page;
    TRY_SYSCALL(munlock, first_page, page_bytes);
    const long address = TRY_SYSCALL(mremap, first_page, page_bytes, bytes, MREMAP_MAYMOVE);
    if (address < 0)
        TRY_SYSCALL(munmap, first_page, page_bytes);
    return address;
}

void *allocate_profiler_mapping(size_t bytes)
{
    if (!syscalls_are_allowed(SYSCALL_BIT(mmap)))
        return allocate_from_arena(bytes);
    const bool should_unlock = runtime.locks_new_mappings &&
                               syscalls_are_allowed(SYSCALL_BIT(munlock) | SYSCALL_BIT(mremap));
    const long address =
        should_unlock ? map_unlocked_memory((long)bytes) : map_anonymous_memory((long)bytes);
    if (address < 0)
        return nullptr;
    TRY_SYSCALL(madvise, address, (long)bytes, MADV_NOHUGEPAGE);
    mark_profiler_mapping((void *)address, bytes);
    return (void *)address;
}
