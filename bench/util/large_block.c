#include "util/large_block.h"

#include "util/out_of_memory.h"

#include <grow/memory.h>

#include <string.h>

/*
 * Returns the length of the mapping for a block of `bytes` bytes. The kernel aligns a mapping for
 * huge pages only if its length is a multiple of a huge page.
 */
static size_t compute_mapping_bytes(size_t bytes)
{
    constexpr int HUGE_PAGE_BYTES = 2 << 20;
    return bytes < HUGE_PAGE_BYTES ? bytes : grow_round_up(bytes, HUGE_PAGE_BYTES);
}

void *large_block_grow(void *block, size_t new_bytes, size_t old_bytes)
{
    const struct grow_memory *remap = grow_memories[GROW_MOVE_REMAP];
    char *new_block = remap->resize(remap->context, block, compute_mapping_bytes(new_bytes),
                                    compute_mapping_bytes(old_bytes), old_bytes, new_bytes);
    if (!new_block)
        out_of_memory_exit();
    memset(new_block + old_bytes, 0, new_bytes - old_bytes);
    return new_block;
}

void large_block_free(void *block, size_t bytes)
{
    const struct grow_memory *remap = grow_memories[GROW_MOVE_REMAP];
    remap->release(remap->context, block, compute_mapping_bytes(bytes));
}
