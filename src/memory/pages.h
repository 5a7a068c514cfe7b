/* Page size queries and madvise calls. A failure of madvise is harmless, and is ignored. */
#ifndef GROW_PAGES_H
#define GROW_PAGES_H

#include <stddef.h>

size_t grow_get_page_size_(void);

/*
 * Enables or disables transparent huge pages for `mapping`, according to `used_bytes`. `bytes` is
 * the size of `mapping`. `old_bytes` is the previous size, or 0 for a new mapping.
 */
void grow_advise_huge_pages_(void *mapping, size_t bytes, size_t old_bytes, size_t used_bytes);

/*
 * Releases the whole pages in [`start`, `start` + `bytes`) to the kernel. Their contents are lost.
 */
void grow_discard_pages_(void *start, size_t bytes);

#endif
