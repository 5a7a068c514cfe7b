/* Allocates large blocks as separate mappings, with a fallback to the heap when mmap fails. */
#ifndef GROW_MAPPED_H
#define GROW_MAPPED_H

#include <stddef.h>

/*
 * The mmap threshold of the `tiered` method and of a pool's large blocks. Below
 * MAX_HEAP_BLOCK_BYTES, glibc reuses the pages of freed blocks, which is faster than faulting in
 * huge pages.
 */
constexpr size_t MAX_HEAP_BLOCK_BYTES = 32 << 20;

/*
 * The functions of struct grow_memory, for a resize method that maps blocks of at least
 * `mmap_threshold` bytes and allocates smaller ones with malloc.
 */
void *grow_mapped_resize_block_(size_t mmap_threshold, void *block, size_t bytes, size_t old_bytes,
                                size_t preserved_bytes, size_t used_bytes);
void grow_mapped_release_block_(size_t mmap_threshold, void *block, size_t bytes);
size_t grow_mapped_get_usable_size_(size_t mmap_threshold, void *block, size_t bytes);

/*
 * Like grow_mapped_release_block_(), but first discards the pages of `block` if it is a heap block,
 * so that the pages do not stay resident.
 */
void grow_mapped_purge_block_(size_t mmap_threshold, void *block, size_t bytes);

/*
 * Releases the memory of `block` beyond `bytes`, without moving the block. Returns the block's
 * new size: `bytes` if it was truncated, or `old_bytes` if its pages could only be discarded.
 */
size_t grow_mapped_truncate_block_(size_t mmap_threshold, void *block, size_t bytes,
                                   size_t old_bytes);

/*
 * Raises glibc's trim threshold, so that malloc keeps `bytes` of freed memory resident, up to 2
 * * MAX_HEAP_BLOCK_BYTES. Does nothing with another C library.
 */
void grow_raise_trim_threshold_(size_t bytes);

/* Returns whether a sanitizer intercepts malloc. In that case no block is mapped. */
bool grow_is_sanitized_(void);

#endif
