/* Encodes 1,000 map tiles as PNG with stb_image_write, and prints a checksum of the output. */
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

enum { TILE_SIZE_PIXELS = 64, TILE_COUNT = 1000, CHANNEL_COUNT = 3 };

static void update_checksum(void *checksum, void *bytes, int byte_count)
{
    for (int i = 0; i < byte_count; i++)
        *(unsigned *)checksum = *(unsigned *)checksum * 31 + ((unsigned char *)bytes)[i];
}

int main(void)
{
    static unsigned char pixels[TILE_SIZE_PIXELS * TILE_SIZE_PIXELS * CHANNEL_COUNT];
    unsigned checksum = 0, rng_state = 1;
    for (unsigned tile = 0; tile < TILE_COUNT; tile++) {
        for (unsigned i = 0; i < sizeof pixels; i++) {
            rng_state = rng_state * 1664525 + 1013904223;
            pixels[i] = (unsigned char)(tile + i / 200 + (rng_state >> 29));
        }
        stbi_write_png_to_func(update_checksum, &checksum, TILE_SIZE_PIXELS, TILE_SIZE_PIXELS,
                               CHANNEL_COUNT, pixels, 0);
    }
    printf("%08x\n", checksum);
}
