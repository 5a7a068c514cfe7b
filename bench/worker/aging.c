#include "worker/aging.h"

#include "util/random.h"

#include <stdlib.h>

constexpr int BLOCK_COUNT = 4096;
constexpr int LARGE_BLOCK_BYTES = 31 << 20;

/* Volatile, so that the compiler cannot eliminate the allocations of unused blocks. */
static void *volatile blocks[BLOCK_COUNT];

static size_t draw_block_bytes(struct rng *rng)
{
    const size_t percentile = rng_draw_uniform(rng, 100);
    if (percentile < 90)
        return rng_draw_zipf(rng, 16, 256);
    if (percentile < 99)
        return rng_draw_zipf(rng, 256, 4096);
    return rng_draw_zipf(rng, 4096, 128 << 10);
}

void age_heap(void)
{
    /*
     * Freeing a large block raises glibc's dynamic mmap and trim thresholds. Until then, glibc maps
     * every large block separately and returns free memory to the kernel eagerly.
     */
    blocks[0] = malloc(LARGE_BLOCK_BYTES);
    free(blocks[0]);

    struct rng rng = {1};
    for (size_t i = 0; i < BLOCK_COUNT; i++)
        blocks[i] = malloc(draw_block_bytes(&rng));
    /*
     * Free each block with probability 1/2. The last block remains allocated, so that no free block
     * coalesces with the top of the heap.
     */
    for (size_t i = 0; i < BLOCK_COUNT - 1; i++) {
        if (rng_draw_uniform(&rng, 2))
            free(blocks[i]);
    }
}
