#include "profiler/preload/stack_cache.h"

struct stack_cache_entry stack_cache[1 << STACK_CACHE_SET_BITS][STACK_CACHE_WAY_COUNT];

void stack_cache_insert_entry(const struct frame_registers *caller, struct stack_cache_entry *entry)
{
    struct stack_cache_entry *set = stack_cache_get_set(caller);
    entry->checksum = stack_cache_compute_checksum(caller, entry->sp_offsets, entry->result);
    if (!entry->checksum)
        return;
    /* An old entry that also matches the current stack is obsolete, and could shadow `entry`. */
    if (set[0].checksum != stack_cache_compute_checksum(caller, set[0].sp_offsets, set[0].result))
        set[1] = set[0];
    set[0] = *entry;
}

void stack_cache_clear(void)
{
    for (size_t set = 0; set < 1 << STACK_CACHE_SET_BITS; set++) {
        for (size_t way = 0; way < STACK_CACHE_WAY_COUNT; way++)
            ATOMIC_STORE(stack_cache[set][way].checksum, 0);
    }
}
