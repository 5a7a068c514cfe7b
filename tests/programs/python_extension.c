/* A library for ctypes that grows and shifts a C array, while the GIL is released. */
#include <stdlib.h>
#include <string.h>

int drain_queue(size_t length);

int drain_queue(size_t length)
{
    long *queue = nullptr;
    for (size_t capacity = 1; capacity <= length; capacity *= 2) {
        long *new_queue = realloc(queue, capacity * sizeof *queue); // site: grow
        if (!new_queue)
            abort();
        queue = memset(new_queue, 0, capacity * sizeof *queue);
    }
    for (; length > 1; length--)
        memmove(queue, queue + 1, (length - 1) * sizeof *queue); // site: shift
    const int head = queue ? (int)queue[0] : 0;
    free(queue);
    return head;
}
