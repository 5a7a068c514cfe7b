/* Parses the values of --layout. */
#ifndef DRIVER_CASES_LAYOUT_H
#define DRIVER_CASES_LAYOUT_H

#include "util/error.h"

#include <grow/deque.h>

struct layout {
    const char *name; /* Interned. */
    enum grow_layout kind;
    bool is_inline;         /* The layout is inline:K, whose `kind` is GROW_LAYOUT_FLAT. */
    size_t inline_capacity; /* K, or 0 for any other layout. */
};

struct layout make_layout(enum grow_layout kind);
struct layout make_inline_layout(size_t inline_capacity);

/*
 * Parses `text`, a layout name or inline:K, into `*layout`. Returns false and sets `error` if
 * `text` is neither.
 */
bool layout_parse(const char *text, struct layout *layout, GError **error);

/*
 * Returns the interned name of the prebuilt module of `layout`. Of the inline:K layouts, only
 * inline:2 has a prebuilt module.
 */
const char *layout_get_module_name(const struct layout *layout);

#endif
