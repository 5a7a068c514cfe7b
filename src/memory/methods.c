/* The built-in resize methods. */
#include "mapped.h"

#include <grow/memory.h>

#include <stdlib.h>
#include <string.h>

/* A method's `context` points to its mmap threshold: the size from which it maps blocks. */
static const size_t disabled_mmap_threshold = SIZE_MAX;
/* By default a process is limited to 65,530 mappings, so blocks below this size are not mapped. */
static const size_t remap_mmap_threshold = 128 << 10;
static const size_t tiered_mmap_threshold = MAX_HEAP_BLOCK_BYTES;

/* The largest block in glibc's thread cache. malloc uses the thread cache, but realloc does not. */
constexpr int MAX_TCACHE_BYTES = 1024;

static void *reallocate_block(void *, void *block, size_t bytes, size_t, size_t, size_t)
{
    return realloc(block, bytes);
}

static void *resize_block_by_copying(void *, void *block, size_t bytes, size_t,
                                     size_t preserved_bytes, size_t)
{
    void *new_block = malloc(bytes);
    if (new_block && block) {
        memcpy(new_block, block, preserved_bytes);
        free(block);
    }
    return new_block;
}

static void *resize_block_by_remapping(void *context, void *block, size_t bytes, size_t old_bytes,
                                       size_t preserved_bytes, size_t used_bytes)
{
    const size_t mmap_threshold = *(const size_t *)context;
    return grow_max(bytes, old_bytes) < mmap_threshold
               ? realloc(block, bytes)
               : grow_mapped_resize_block_(mmap_threshold, block, bytes, old_bytes, preserved_bytes,
                                           used_bytes);
}

static void *resize_tiered_block(void *context, void *block, size_t bytes, size_t old_bytes,
                                 size_t preserved_bytes, size_t used_bytes)
{
    if (grow_max(bytes, old_bytes) > MAX_TCACHE_BYTES)
        return resize_block_by_remapping(context, block, bytes, old_bytes, preserved_bytes,
                                         used_bytes);
    return block ? resize_block_by_copying(context, block, bytes, old_bytes, preserved_bytes,
                                           used_bytes)
                 : malloc(bytes);
}

static void release_block(void *context, void *block, size_t bytes)
{
    const size_t mmap_threshold = *(const size_t *)context;
    if (bytes < mmap_threshold)
        free(block);
    else
        grow_mapped_release_block_(mmap_threshold, block, bytes);
}

static size_t get_usable_size(void *context, void *block, size_t bytes)
{
    return grow_mapped_get_usable_size_(*(const size_t *)context, block, bytes);
}

static const struct grow_memory realloc_method = {
    .resize = reallocate_block,
    .release = release_block,
    .usable = get_usable_size,
    .context = (void *)&disabled_mmap_threshold,
};
static const struct grow_memory copy_method = {
    .resize = resize_block_by_copying,
    .release = release_block,
    .usable = get_usable_size,
    .context = (void *)&disabled_mmap_threshold,
};
static const struct grow_memory remap_method = {
    .resize = resize_block_by_remapping,
    .release = release_block,
    .usable = get_usable_size,
    .context = (void *)&remap_mmap_threshold,
};
static const struct grow_memory tiered_method = {
    .resize = resize_tiered_block,
    .release = release_block,
    .usable = get_usable_size,
    .context = (void *)&tiered_mmap_threshold,
};

const struct grow_memory *const grow_memories[GROW_MOVE_COUNT] = {
    [GROW_MOVE_REALLOC] = &realloc_method,
    [GROW_MOVE_COPY] = &copy_method,
    [GROW_MOVE_REMAP] = &remap_method,
    [GROW_MOVE_TIERED] = &tiered_method,
};
