/*
 * Usage: configurable_policy NUMERATOR DENOMINATOR ADDEND INITIAL_CAPACITY ELEM_SIZE BY_COPY SEED
 * Grows arrays to capacity * NUMERATOR / DENOMINATOR + ADDEND, and prints the expected counts.
 */
#include "counting.h"

#include <string.h>

static size_t numerator, denominator, addend, initial_capacity, elem_size, resizes_by_copy;

static NOINLINE char *resize_block(char *block, size_t size, size_t capacity)
{
    if (!resizes_by_copy)
        return realloc(block, capacity * elem_size);
    char *new_block = malloc(capacity * elem_size);
    if (size)
        memcpy(new_block, block, size * elem_size);
    free(block);
    return new_block;
}

static NOINLINE void fill_array(uint64_t seed, struct expected_counts *counts)
{
    char *block = nullptr;
    size_t capacity = 0;
    const size_t length = generate_random_length(&seed);
    for (size_t size = 0; size < length; size++) {
        if (size == capacity) {
            capacity = capacity ? capacity * numerator / denominator + addend : initial_capacity;
            block = resize_block(block, size, capacity);
            counts->resize_count++;
        }
        for (size_t i = 0; i < elem_size; i++)
            block[size * elem_size + i] = (char)draw_uniform(&seed, 128);
    }
    counts->array_count++;
    counts->wasted_bytes += (capacity - length) * elem_size;
    free(escape_pointer(block));
}

int main(int argc, char **argv)
{
    size_t seed = 0;
    size_t *const parameters[] = {&numerator, &denominator,     &addend, &initial_capacity,
                                  &elem_size, &resizes_by_copy, &seed};
    const size_t parameter_count = sizeof parameters / sizeof *parameters;
    if ((size_t)argc != 1 + parameter_count)
        return 2;
    for (size_t i = 0; i < parameter_count; i++)
        *parameters[i] = strtoul(argv[1 + i], nullptr, 10);
    if (!denominator || !elem_size)
        return 2;

    struct expected_counts counts = {};
    for (size_t i = 0; i < 1000; i++)
        fill_array(seed * 1000 + i * i, &counts);
    print_expected_counts("fill_array", counts);
}
