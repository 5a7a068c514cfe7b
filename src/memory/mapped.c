#include "mapped.h"

#include "pages.h"

#include <grow/policy.h>

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/*
 * A fallback block is a heap block that replaces a failed mapping. It starts at FALLBACK_OFFSET in
 * an allocation aligned to 2 * FALLBACK_OFFSET, so that, unlike a mapping, it is never
 * page-aligned.
 */
#define FALLBACK_OFFSET alignof(max_align_t)

/*
 * This weak symbol is defined by every sanitizer that intercepts malloc. Those sanitizers do not
 * track the contents of mappings.
 */
__attribute__((weak)) size_t __sanitizer_get_allocated_size(const volatile void *); // NOLINT

bool grow_is_sanitized_(void)
{
    return __sanitizer_get_allocated_size;
}

/* Returns whether a block of `bytes` is allocated directly with malloc. */
static bool is_malloc_block(size_t mmap_threshold, size_t bytes)
{
    return bytes < mmap_threshold || grow_is_sanitized_();
}

static bool is_fallback_block(const void *block)
{
    return (uintptr_t)block % (2 * FALLBACK_OFFSET);
}

/*
 * Returns a new mapping of at least `bytes` bytes, or a fallback block if mmap fails, or NULL if
 * both fail.
 */
static void *allocate_large_block(size_t bytes)
{
    void *block = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block != MAP_FAILED)
        return block;
    if (posix_memalign(&block, 2 * FALLBACK_OFFSET, bytes + FALLBACK_OFFSET) != 0)
        return nullptr;
    return (char *)block + FALLBACK_OFFSET;
}

void grow_mapped_release_block_(size_t mmap_threshold, void *block, size_t bytes)
{
    if (is_malloc_block(mmap_threshold, bytes))
        free(block);
    else if (is_fallback_block(block))
        free((char *)block - FALLBACK_OFFSET);
    else if (munmap(block, bytes) != 0) /* Splitting a mapping fails at vm.max_map_count. */
        grow_discard_pages_(block, bytes);
}

void grow_mapped_purge_block_(size_t mmap_threshold, void *block, size_t bytes)
{
    if (bytes < mmap_threshold)
        grow_discard_pages_(block, bytes);
    grow_mapped_release_block_(mmap_threshold, block, bytes);
}

/*
 * Copies `bytes` from `source` to `destination`, and discards the source pages after each
 * MAX_BATCH_BYTES, so that the elements are never resident twice.
 */
static void copy_and_discard_pages(char *destination, char *source, size_t bytes)
{
    constexpr int MAX_BATCH_BYTES = 1 << 20;
    if (bytes < MAX_BATCH_BYTES) {
        memcpy(destination, source, bytes);
        return;
    }
    for (size_t offset = 0; offset < bytes;) {
        const size_t batch_bytes = grow_min(
            bytes - offset, MAX_BATCH_BYTES - (uintptr_t)(source + offset) % MAX_BATCH_BYTES);
        memcpy(destination + offset, source + offset, batch_bytes);
        grow_discard_pages_(source + offset, batch_bytes);
        offset += batch_bytes;
    }
}

void *grow_mapped_resize_block_(size_t mmap_threshold, void *block, size_t bytes, size_t old_bytes,
                                size_t preserved_bytes, size_t used_bytes)
{
    const bool uses_malloc = is_malloc_block(mmap_threshold, bytes);
    const bool used_malloc = is_malloc_block(mmap_threshold, old_bytes);
    if (uses_malloc && used_malloc)
        return realloc(block, bytes);

    /* mremap fails if the program has called mlock or madvise on a part of the range. */
    void *new_block = uses_malloc || used_malloc || is_fallback_block(block)
                          ? MAP_FAILED
                          : mremap(block, old_bytes, bytes, MREMAP_MAYMOVE);
    const bool is_remapped = new_block != MAP_FAILED;
    if (!is_remapped)
        new_block = uses_malloc ? malloc(bytes) : allocate_large_block(bytes);
    if (new_block && !uses_malloc && !is_fallback_block(new_block))
        grow_advise_huge_pages_(new_block, bytes, is_remapped ? old_bytes : 0, used_bytes);
    if (new_block && !is_remapped && block) {
        copy_and_discard_pages(new_block, block, preserved_bytes);
        grow_mapped_release_block_(mmap_threshold, block, old_bytes);
    }
    return new_block;
}

size_t grow_mapped_truncate_block_(size_t mmap_threshold, void *block, size_t bytes,
                                   size_t old_bytes)
{
    if (bytes == old_bytes)
        return old_bytes;
    if (!is_malloc_block(mmap_threshold, bytes) && !is_fallback_block(block) &&
        mremap(block, old_bytes, bytes, 0) != MAP_FAILED)
        return bytes;
    grow_discard_pages_((char *)block + bytes, old_bytes - bytes);
    return old_bytes;
}

/*
 * glibc trims its heap when the free space at the top exceeds twice the largest mapped block freed
 * so far, so this function allocates and frees one such block without accessing it. Unlike mallopt,
 * this method does not override the program's own settings.
 */
void grow_raise_trim_threshold_([[maybe_unused]] size_t bytes)
{
#ifdef __GLIBC__
    constexpr size_t DEFAULT_MMAP_THRESHOLD = 128 << 10;
    if (bytes < DEFAULT_MMAP_THRESHOLD / 2 || grow_is_sanitized_())
        return;
    void *volatile block =
        malloc(grow_min(bytes, MAX_HEAP_BLOCK_BYTES - 2 * DEFAULT_MMAP_THRESHOLD) +
               DEFAULT_MMAP_THRESHOLD);
    free(block);
#endif
}

size_t grow_mapped_get_usable_size_(size_t mmap_threshold, void *block, size_t bytes)
{
    if (is_malloc_block(mmap_threshold, bytes))
        return malloc_usable_size(block);
    return is_fallback_block(block)
               ? malloc_usable_size((char *)block - FALLBACK_OFFSET) - FALLBACK_OFFSET
               : grow_round_up(bytes, grow_get_page_size_());
}
