/*
 * Usage: entry_points FUNCTION. Allocates 200 blocks with FUNCTION. Frees each of the first 100
 * immediately, and leaves the others live.
 */
#include "counting.h"

#include <malloc.h>
#include <string.h>

typeof(malloc) libc_malloc __asm__("__libc_malloc");
typeof(memalign) libc_memalign __asm__("__libc_memalign");

static void *allocate_block(const char *function, size_t bytes)
{
    if (strcmp(function, "valloc") == 0)
        return valloc(bytes);
    if (strcmp(function, "pvalloc") == 0)
        return pvalloc(bytes);
    return strcmp(function, "__libc_malloc") == 0 ? libc_malloc(bytes) : libc_memalign(64, bytes);
}

int main(int, char **argv)
{
    for (size_t i = 0; i < 200; i++) {
        void *block = escape_pointer(allocate_block(argv[1], 400 << 10));
        if (i < 100)
            free(block);
    }
}
