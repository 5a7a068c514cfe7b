/*
 * Shifts the elements of C arrays with memmove. Prints one CSV row for each function: its name, and
 * the number and total size of its shifts.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr size_t LENGTH = 20000;

static size_t shift_count, shifted_bytes;
static volatile size_t opaque_length = LENGTH;

/* A macro, so that the call site of memmove is in the function that uses it. */
#define SHIFT_ELEMENTS(destination, source, count)                \
    do {                                                          \
        memmove(destination, source, (count) * sizeof *(source)); \
        shift_count += (count) > 0;                               \
        shifted_bytes += (count) * sizeof *(source);              \
    } while (0)

static void print_totals(const char *function_name)
{
    printf("%s,%zu,%zu\n", function_name, shift_count, shifted_bytes);
    shift_count = 0;
    shifted_bytes = 0;
}

[[gnu::noinline]] static void drain_heap_queue(long *queue)
{
    for (size_t length = opaque_length; length; length--)
        SHIFT_ELEMENTS(queue, queue + 1, length - 1);
    print_totals(__func__);
}

/* With _FORTIFY_SOURCE, the known size of `queue` makes this function call __memmove_chk. */
[[gnu::noinline]] static void drain_static_queue(void)
{
    static long queue[LENGTH];
    for (size_t length = opaque_length; length; length--)
        SHIFT_ELEMENTS(queue, queue + 1, length - 1);
    print_totals(__func__);
}

[[gnu::noinline]] static void insert_at_head(long *array)
{
    for (size_t length = 0; length < opaque_length; length++)
        SHIFT_ELEMENTS(array + 1, array, length);
    print_totals(__func__);
}

[[gnu::noinline]] static void insert_in_middle(long *array)
{
    for (size_t length = 0; length < opaque_length; length++) {
        const size_t index = length / 2;
        SHIFT_ELEMENTS(array + index + 1, array + index, length - index);
    }
    print_totals(__func__);
}

[[gnu::noinline]] static void rotate_short_queue(long *queue)
{
    for (size_t i = 0; i < 10 * LENGTH; i++)
        SHIFT_ELEMENTS(queue, queue + 1, opaque_length / 4000);
    print_totals(__func__);
}

/* A memmove between disjoint ranges is not a shift. */
[[gnu::noinline]] static void copy_half(long *array)
{
    for (size_t i = 0; i < 100; i++)
        memmove(array, array + LENGTH / 2, opaque_length / 2 * sizeof *array);
}

int main(void)
{
    long *array = calloc(LENGTH, sizeof *array);
    if (!array)
        return 1;
    drain_heap_queue(array);
    drain_static_queue();
    insert_at_head(array);
    insert_in_middle(array);
    rotate_short_queue(array);
    copy_half(array);
    free(array);
}
