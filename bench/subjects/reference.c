/*
 * The reference container, which produces the checksum that every other subject must match. It
 * shares no container code with the other subjects.
 */
#include "subjects/fail.h"

#include <stdlib.h>

/* A double-ended byte buffer. Its contents are [begin, end), within [block, block_end). */
struct reference_buffer {
    char *block, *begin, *end, *block_end;
};

static size_t get_size_bytes(const struct reference_buffer *buffer)
{
    return (size_t)(buffer->end - buffer->begin);
}

/*
 * Ensures that `front_bytes` are unused before `buffer->begin`, and `back_bytes` after
 * `buffer->end`.
 */
static void reserve_bytes(struct reference_buffer *buffer, size_t front_bytes, size_t back_bytes)
{
    const size_t old_offset = (size_t)(buffer->begin - buffer->block);
    if (buffer->block && old_offset >= front_bytes &&
        (size_t)(buffer->block_end - buffer->end) >= back_bytes)
        return;
    const size_t size_bytes = get_size_bytes(buffer);
    const size_t new_offset = front_bytes ? front_bytes + size_bytes : 0;
    const size_t block_bytes = new_offset + size_bytes + back_bytes + size_bytes / 4 + 1;
    if (buffer->block && new_offset < old_offset)
        memmove(buffer->block + new_offset, buffer->begin, size_bytes);
    buffer->block = realloc(buffer->block, block_bytes);
    if (!buffer->block)
        subject_fail(GROW_ENOMEM);
    if (new_offset > old_offset)
        memmove(buffer->block + new_offset, buffer->block + old_offset, size_bytes);
    buffer->begin = buffer->block + new_offset;
    buffer->end = buffer->begin + size_bytes;
    buffer->block_end = buffer->block + block_bytes;
}

GROW_INLINE void append_bytes(struct reference_buffer *buffer, const void *source,
                              size_t byte_count)
{
    if (!buffer->block || (size_t)(buffer->block_end - buffer->end) < byte_count)
        reserve_bytes(buffer, 0, byte_count);
    memcpy(buffer->end, source, byte_count);
    buffer->end += byte_count;
}

static void insert_bytes(struct reference_buffer *buffer, size_t offset, const void *source,
                         size_t byte_count)
{
    reserve_bytes(buffer, byte_count, 0);
    buffer->begin = memmove(buffer->begin - byte_count, buffer->begin, offset);
    memcpy(buffer->begin + offset, source, byte_count);
}

static void remove_bytes(struct reference_buffer *buffer, size_t offset, size_t byte_count)
{
    if (byte_count)
        buffer->begin = memmove(buffer->begin + byte_count, buffer->begin, offset);
}

static void repeat_contents(struct reference_buffer *buffer, size_t factor)
{
    const size_t size_bytes = get_size_bytes(buffer);
    reserve_bytes(buffer, 0, size_bytes * factor);
    for (size_t i = 1; size_bytes && i < factor; i++)
        memcpy(buffer->begin + i * size_bytes, buffer->begin, size_bytes);
    buffer->end = buffer->begin + size_bytes * factor;
}

#define ARRAY struct reference_buffer
#define ARRAY_INIT(a) (*(a) = (struct reference_buffer){0})
#define ARRAY_FREE(a) free((a)->block)
#define ARRAY_SIZE(a) (get_size_bytes(a) / sizeof(ITEM))
#define ARRAY_CAPACITY(a) ARRAY_SIZE(a)
#define ARRAY_AT(a, index) (((ITEM *)(void *)(a)->begin)[index])
#define ARRAY_APPEND(a, item) append_bytes(a, item, sizeof(ITEM))
#define ARRAY_POP(a, out) memcpy(out, (a)->end -= sizeof(ITEM), sizeof(ITEM))
#define ARRAY_POP_FRONT(a, out) (*(out) = ARRAY_AT(a, 0), (a)->begin += sizeof(ITEM))
#define ARRAY_INSERT(a, index, item) insert_bytes(a, (index) * sizeof(ITEM), item, sizeof(ITEM))
#define ARRAY_EXTEND(a, items, count) append_bytes(a, items, (count) * sizeof(ITEM))
#define ARRAY_REMOVE(a, index, count) \
    remove_bytes(a, (index) * sizeof(ITEM), (count) * sizeof(ITEM))
#define ARRAY_NEW(a, item, count)           \
    for (size_t i_ = 0; i_ < (count); i_++) \
    ARRAY_APPEND(a, item)
#define ARRAY_REPEAT(a, factor) repeat_contents(a, factor)
#define ARRAY_RESERVE(a, total) (void)0
#define ARRAY_CLEAR(a) ((a)->end = (a)->begin)
#define ARRAY_SHRINK(a) (void)0
