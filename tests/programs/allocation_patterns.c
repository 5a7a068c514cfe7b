/*
 * Usage: allocation_patterns interleaved|shrink_to_fit
 * Reproduces patterns of real programs that a trace must preserve to predict another policy.
 */
#include "counting.h"

#include <string.h>

#ifndef GROWTH_FACTOR
#define GROWTH_FACTOR 2
#endif

struct word_vector {
    uint64_t *elements;
    size_t size, capacity;
};

static struct expected_counts counts;

static NOINLINE void resize_vector(struct word_vector *vector, size_t capacity)
{
    counts.resize_count += capacity != vector->capacity;
    vector->capacity = capacity;
    vector->elements = realloc(vector->elements, capacity * sizeof *vector->elements);
    if (!vector->elements)
        abort();
}

static NOINLINE void push_element(struct word_vector *vector, bool zeroes_new_capacity)
{
    if (vector->size == vector->capacity) {
        resize_vector(vector, vector->capacity ? vector->capacity * GROWTH_FACTOR : 4);
        if (zeroes_new_capacity)
            memset(vector->elements + vector->size, 0,
                   (vector->capacity - vector->size) * sizeof *vector->elements);
    }
    vector->elements[vector->size] = vector->size + 1;
    vector->size++;
    escape_pointer(vector->elements);
}

/* Zeroes the unused capacity after each growth and finally shrinks to fit, as compilers do. */
static void build_zeroed_arrays(void)
{
    uint64_t seed = 1;
    for (size_t i = 0; i < 2000; i++) {
        struct word_vector vector = {};
        const size_t length = 1 + generate_random_length(&seed) % 40;
        while (vector.size < length)
            push_element(&vector, true);
        resize_vector(&vector, vector.size);
        free(vector.elements);
    }
}

/*
 * Builds TABLE_COUNT tables, appending to the COLUMN_COUNT arrays of each table in round-robin
 * order.
 */
static void build_interleaved_columns(void)
{
    constexpr size_t TABLE_COUNT = 20;
    constexpr size_t ROW_COUNT = 1000;
    constexpr size_t COLUMN_COUNT = 8;
    for (size_t table_index = 0; table_index < TABLE_COUNT; table_index++) {
        struct word_vector columns[COLUMN_COUNT] = {};
        for (size_t i = 0; i < ROW_COUNT * COLUMN_COUNT; i++)
            push_element(&columns[i % COLUMN_COUNT], false);
        for (size_t i = 0; i < COLUMN_COUNT; i++)
            free(columns[i].elements);
    }
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "interleaved") == 0)
        build_interleaved_columns();
    else
        build_zeroed_arrays();
    print_expected_counts("push_element", counts);
    return 0;
}
