#include "results/case_key.h"

#include <string.h>

guint case_key_hash(const void *key)
{
    const struct case_key *case_key = key;
    const uint64_t fields[] = {(uintptr_t)case_key->subject,
                               (uintptr_t)case_key->layout,
                               (uintptr_t)case_key->resize_method,
                               (uintptr_t)case_key->allocator,
                               (uintptr_t)case_key->workload,
                               case_key->n,
                               case_key->elem_size};
    uint64_t hash = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        hash = (hash ^ hash >> 32 ^ fields[i]) * UINT64_C(0x9e3779b97f4a7c15);
    return (guint)(hash >> 32);
}

gboolean case_key_equal(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct case_key)) == 0;
}

int case_key_compare(const struct case_key *a, const struct case_key *b)
{
    const int workload_order = strcmp(a->workload, b->workload);
    if (workload_order)
        return workload_order;
    if (a->elem_size != b->elem_size)
        return a->elem_size < b->elem_size ? -1 : 1;
    const bool a_is_container = case_key_get_subject(a).is_container;
    if (a_is_container != case_key_get_subject(b).is_container)
        return a_is_container ? 1 : -1;

    const char *const axis_pairs[][2] = {{a->subject, b->subject},
                                         {a->layout, b->layout},
                                         {a->resize_method, b->resize_method},
                                         {a->allocator, b->allocator}};
    for (size_t i = 0; i < G_N_ELEMENTS(axis_pairs); i++) {
        const int order = strcmp(axis_pairs[i][0], axis_pairs[i][1]);
        if (order)
            return order;
    }
    return (a->n > b->n) - (a->n < b->n);
}

static void append_non_default_axis(GString *text, const char *name, const char *value,
                                    const char *default_value)
{
    if (*value && strcmp(value, default_value) != 0)
        g_string_append_printf(text, " %s=%s", name, value);
}

char *case_key_format(const struct case_key *key)
{
    GString *text = g_string_new(nullptr);
    g_string_printf(text, "%s %s", key->subject, key->workload);
    if (key->n != NO_SIZE)
        g_string_append_printf(text, " n=%zu", key->n);
    if (key->elem_size != 8)
        g_string_append_printf(text, " elem=%zu", key->elem_size);
    append_non_default_axis(text, "layout", key->layout, "flat");
    append_non_default_axis(text, "move", key->resize_method, "realloc");
    append_non_default_axis(text, "malloc", key->allocator, "system");
    return g_string_free(text, false);
}
