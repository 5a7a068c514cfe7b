#include "profiler/preload/python/list_allocators.h"

constexpr size_t MAX_CALLER_COUNT = 256;

/* A hash table with linear probing. */
static struct malloc_caller {
    uintptr_t return_address;
    bool allocates_lists;
} callers[MAX_CALLER_COUNT];

/* The arguments of python_add_pending_caller; `address` is NULL if no caller is pending. */
static THREAD_LOCAL struct pending_caller {
    uintptr_t return_address;
    const size_t *address;
    size_t capacity;
} pending_caller;

/* Returns the element of `callers` for `return_address`, an unused element, or NULL. */
static struct malloc_caller *find_caller(uintptr_t return_address)
{
    const size_t first_index = return_address * HASH_MULTIPLIER >> 32;
    for (size_t i = 0; i < MAX_CALLER_COUNT; i++) {
        struct malloc_caller *caller = &callers[(first_index + i) % MAX_CALLER_COUNT];
        if (caller->return_address == return_address || !caller->return_address)
            return caller;
    }
    return nullptr;
}

bool python_is_list_allocator(uintptr_t return_address)
{
    const struct malloc_caller *caller = find_caller(return_address);
    return caller && caller->allocates_lists;
}

void python_add_pending_caller(uintptr_t return_address, size_t *address, size_t capacity)
{
    constexpr size_t MIN_DISTINCTIVE_CAPACITY = 2; /* A reference count also starts at 1. */
    const struct malloc_caller *caller = find_caller(return_address);
    if (!address || !caller || caller->return_address || capacity < MIN_DISTINCTIVE_CAPACITY)
        return;
    *address = 0;
    pending_caller = (struct pending_caller){return_address, address, capacity};
}

void python_classify_pending_caller(void)
{
    const size_t *address = pending_caller.address;
    if (LIKELY(!address))
        return;
    pending_caller.address = nullptr;
    struct malloc_caller *caller = find_caller(pending_caller.return_address);
    if (caller && runtime_is_address_readable(address)) /* Another thread may have freed it. */
        *caller = (struct malloc_caller){pending_caller.return_address,
                                         *address == pending_caller.capacity};
}
