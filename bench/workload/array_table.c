#include "workload/array_table.h"

#include "util/large_block.h"

#include <string.h>

constexpr int INITIAL_CAPACITY = 64;
constexpr int MAX_CACHED_CAPACITY = 16384; /* A table up to this capacity needs no prefetching. */
constexpr uint32_t OCCUPIED_FLAG = 2;      /* Makes the hash of every name nonzero. */

/*
 * Returns the hash of `name` up to `terminator` or a NUL. The result includes OCCUPIED_FLAG, and
 * LONG_NAME_FLAG if `name` does not fit in `short_name`.
 */
static uint32_t compute_name_hash(const char *name, char terminator)
{
    uint64_t hash = 1;
    size_t length = 0;
    for (; name[length] && name[length] != terminator; length++)
        hash = (hash ^ hash >> 29 ^ (unsigned char)name[length]) * UINT64_C(0x9e3779b97f4a7c15);
    const bool is_long = length >= sizeof((struct live_array){}.short_name);
    return ((uint32_t)(hash >> 32) & ~LONG_NAME_FLAG) | OCCUPIED_FLAG |
           (is_long ? LONG_NAME_FLAG : 0);
}

/*
 * Returns the first bucket of `table` to probe for `hash`. Uses the high bits of `hash`, so that a
 * rehash writes the new table sequentially.
 */
static size_t get_first_bucket(const struct array_table *table, uint32_t hash)
{
    return (size_t)((uint64_t)hash * table->capacity >> 32);
}

static size_t get_next_bucket(const struct array_table *table, size_t bucket)
{
    return (bucket + 1) & (table->capacity - 1);
}

struct live_array *array_table_find(const struct array_table *table, const char *name)
{
    if (!table->entry_count)
        return nullptr;
    const uint32_t hash = compute_name_hash(name, '\0');
    for (size_t bucket = get_first_bucket(table, hash); table->entries[bucket].hash;
         bucket = get_next_bucket(table, bucket)) {
        struct live_array *entry = &table->entries[bucket];
        if (entry->hash == hash && strcmp(live_array_get_name(entry), name) == 0)
            return entry;
    }
    return nullptr;
}

void array_table_prefetch(const struct array_table *table, const char *text, char separator)
{
    if (table->capacity <= MAX_CACHED_CAPACITY)
        return;
    const size_t bucket = get_first_bucket(table, compute_name_hash(text, separator));
    __builtin_prefetch(&table->entries[bucket]);
    __builtin_prefetch(&table->entries[get_next_bucket(table, bucket + 1)]);
}

/*
 * Copies `entry` to the first empty bucket of its probe sequence in `table`, and returns a pointer
 * to that bucket.
 */
static struct live_array *store_entry_in_empty_bucket(const struct array_table *table,
                                                      struct live_array entry)
{
    size_t bucket = get_first_bucket(table, entry.hash);
    while (table->entries[bucket].hash)
        bucket = get_next_bucket(table, bucket);
    table->entries[bucket] = entry;
    return &table->entries[bucket];
}

static void grow_and_rehash_table(struct array_table *table)
{
    const struct array_table old_table = *table;
    table->capacity = MAX(INITIAL_CAPACITY, 2 * old_table.capacity);
    table->entries = large_block_grow(nullptr, table->capacity * sizeof *table->entries, 0);
    for (size_t i = 0; i < old_table.capacity; i++) {
        if (old_table.entries[i].hash)
            store_entry_in_empty_bucket(table, old_table.entries[i]);
    }
    large_block_free(old_table.entries, old_table.capacity * sizeof *old_table.entries);
}

struct live_array *array_table_insert(struct array_table *table, const char *name,
                                      uint32_t array_index)
{
    if (table->entry_count >= table->capacity / 4 * 3)
        grow_and_rehash_table(table);
    table->entry_count++;
    struct live_array entry = {.array_index = array_index, .hash = compute_name_hash(name, '\0')};
    if (entry.hash & LONG_NAME_FLAG)
        entry.long_name = g_strdup(name);
    else
        memcpy(entry.short_name, name, strlen(name));
    return store_entry_in_empty_bucket(table, entry);
}

void array_table_remove(struct array_table *table, struct live_array *array)
{
    if (array->hash & LONG_NAME_FLAG)
        g_free(array->long_name);
    array->hash = 0;
    table->entry_count--;
    /* Reinsert the rest of the cluster, whose probe sequences may cross the emptied bucket. */
    for (size_t bucket = get_next_bucket(table, (size_t)(array - table->entries));
         table->entries[bucket].hash; bucket = get_next_bucket(table, bucket)) {
        const struct live_array entry = table->entries[bucket];
        table->entries[bucket].hash = 0;
        store_entry_in_empty_bucket(table, entry);
    }
}

void array_table_clear(struct array_table *table)
{
    for (size_t i = 0; i < table->capacity; i++) {
        if (table->entries[i].hash & LONG_NAME_FLAG)
            g_free(table->entries[i].long_name);
    }
    large_block_free(table->entries, table->capacity * sizeof *table->entries);
}
