/*
 * A hash table of a trace's live arrays, keyed by name, with linear probing. With a million arrays,
 * each memory access of a lookup is a cache miss. A GHashTable lookup needs three accesses. This
 * table needs one access, because an entry stores the array's data and a short name inline.
 */
#ifndef WORKLOAD_ARRAY_TABLE_H
#define WORKLOAD_ARRAY_TABLE_H

#include <glib.h>
#include <stdint.h>

/* The bit of `live_array.hash` that is set if the entry uses `long_name`. */
constexpr uint32_t LONG_NAME_FLAG = 1;

struct live_array {
    size_t size;
    uint32_t array_index; /* The index by which steps refer to the array. */
    uint32_t hash;        /* 0 marks an empty entry. */
    union {
        char short_name[16];
        char *long_name;
    };
};

/* A zero-initialized table is empty. An insertion or a removal invalidates pointers to entries. */
struct array_table {
    struct live_array *entries;
    size_t capacity; /* 0 or a power of 2. */
    size_t entry_count;
};

/* Returns the entry of `table` for `name`, or NULL. */
struct live_array *array_table_find(const struct array_table *table, const char *name);

/* Prefetches the entry for the name that starts at `text` and ends at `separator` or a NUL. */
void array_table_prefetch(const struct array_table *table, const char *text, char separator);

/*
 * Inserts an entry with `array_index` and size 0 into `table`, and returns the entry. Copies
 * `name`, which must not be in `table`.
 */
struct live_array *array_table_insert(struct array_table *table, const char *name,
                                      uint32_t array_index);

void array_table_remove(struct array_table *table, struct live_array *array);

/* Frees the memory that `table` owns. `table` must not be used afterwards. */
void array_table_clear(struct array_table *table);

static inline const char *live_array_get_name(const struct live_array *array)
{
    return array->hash & LONG_NAME_FLAG ? array->long_name : array->short_name;
}

#endif
