#include "worker/scratch.h"

#include "subjects/fail.h"

#include <sys/mman.h>

/* Returns `bytes` + 1, because mmap rejects a length of 0. */
static size_t get_mapping_bytes(size_t bytes)
{
    return bytes + 1;
}

void *scratch_allocate(size_t bytes)
{
    void *block = mmap(nullptr, get_mapping_bytes(bytes), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (block == MAP_FAILED)
        subject_fail(GROW_ENOMEM);
    return block;
}

void scratch_free(void *block, size_t bytes)
{
    munmap(block, get_mapping_bytes(bytes));
}
