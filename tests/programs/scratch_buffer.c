/*
 * Usage: scratch_buffer realloc|grown CAPACITY LENGTH. Allocates and frees 2,000 buffers of
 * CAPACITY bytes. Fills the first two completely, and writes LENGTH bytes to each of the others.
 * Prints the number of buffers that the profiler filled to the end, which is a measure of its
 * overhead.
 */
#include "counting.h"

#include <limits.h>
#include <malloc.h>
#include <string.h>

static NOINLINE char *allocate_buffer(bool should_grow, size_t capacity)
{
    return escape_pointer(
        realloc(escape_pointer(should_grow ? memset(malloc(16), 1, 16) : nullptr), capacity));
}

int main(int, char **argv)
{
    const size_t capacity = strtoul(argv[2], nullptr, 10);
    const size_t length = strtoul(argv[3], nullptr, 10);
    mallopt(M_MMAP_MAX, 0); /* Every buffer must reuse the same memory. */
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    size_t overwritten_count = 0;
    for (size_t i = 0; i < 2000; i++) {
        char *buffer = allocate_buffer(strcmp(argv[1], "grown") == 0, capacity);
        volatile char *marker = buffer + capacity - 100;
        overwritten_count += *marker != 'm';
        free(escape_pointer(memset(buffer, 1, i < 2 ? capacity : length)));
        *marker = 'm'; /* Before the free, this write would count toward the used length. */
    }
    printf("%zu\n", overwritten_count);
}
