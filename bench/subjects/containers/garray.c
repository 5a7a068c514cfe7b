/* ARRAY_RESERVE is not defined, because a GArray can reserve capacity only when it is created. */
#include "fill.h"

#include <glib.h>

/* GLib has no capacity accessor. This struct mirrors the start of its private GRealArray. */
struct __attribute__((may_alias)) garray_private_prefix {
    gchar *data;
    guint len;
    guint capacity; /* In bytes before GLib 2.72, and in elements since. */
};
#define GET_RAW_CAPACITY(a) (((const struct garray_private_prefix *)(void *)*(a))->capacity)

#define ARRAY GArray *
#define ARRAY_INIT(a) (*(a) = g_array_new(FALSE, FALSE, sizeof(ITEM)))
#define ARRAY_FREE(a) g_array_free(*(a), TRUE)
#define ARRAY_DATA(a) ((*(a))->data)
#define ARRAY_SIZE(a) ((*(a))->len)
#define ARRAY_CAPACITY(a) \
    (glib_minor_version < 72 ? GET_RAW_CAPACITY(a) / sizeof(ITEM) : GET_RAW_CAPACITY(a))
#define ARRAY_AT(a, index) g_array_index(*(a), ITEM, index)
#define ARRAY_APPEND(a, item) g_array_append_val(*(a), *(item))
#define ARRAY_POP(a, out) \
    (*(out) = ARRAY_AT(a, ARRAY_SIZE(a) - 1), g_array_remove_index_fast(*(a), ARRAY_SIZE(a) - 1))
#define ARRAY_POP_FRONT(a, out) (*(out) = ARRAY_AT(a, 0), g_array_remove_index(*(a), 0))
#define ARRAY_INSERT(a, index, item) g_array_insert_val(*(a), (guint)(index), *(item))
#define ARRAY_EXTEND(a, items, count) g_array_append_vals(*(a), items, (guint)(count))
#define ARRAY_REMOVE(a, index, count) \
    if (count)                        \
    g_array_remove_range(*(a), (guint)(index), (guint)(count))
#define ARRAY_NEW(a, item, count)           \
    g_array_set_size(*(a), (guint)(count)); \
    FILL_ELEMENTS((ITEM *)(void *)ARRAY_DATA(a), item, count)
#define ARRAY_CLEAR(a) g_array_set_size(*(a), 0)
