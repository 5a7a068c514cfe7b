#include "driver/cases/layout.h"

#include "subjects/catalog.h"
#include "util/intern.h"
#include "util/names.h"
#include "util/number.h"

#include <string.h>

constexpr int MAX_INLINE_CAPACITY = 65536;

struct layout make_layout(enum grow_layout kind)
{
    return (struct layout){.name = intern_string(layout_names[kind]), .kind = kind};
}

struct layout make_inline_layout(size_t inline_capacity)
{
    g_autofree char *name = g_strdup_printf("inline:%zu", inline_capacity);
    return (struct layout){.name = intern_string(name),
                           .kind = GROW_LAYOUT_FLAT,
                           .is_inline = true,
                           .inline_capacity = inline_capacity};
}

static bool parse_named_layout(const char *text, struct layout *layout, GError **error)
{
    /* `names` includes inline:K only for the error message; layout_parse() parses that form. */
    const char *names[GROW_LAYOUT_COUNT + 2] = {[GROW_LAYOUT_COUNT] = "inline:K"};
    memcpy(names, layout_names, GROW_LAYOUT_COUNT * sizeof *names);
    const int index = name_require_index("layout", text, names, error);
    if (index < 0)
        return false;
    *layout = make_layout((enum grow_layout)index);
    return true;
}

bool layout_parse(const char *text, struct layout *layout, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, ":", 2);
    if (!parts[0] || g_ascii_strcasecmp(g_strstrip(parts[0]), "inline") != 0)
        return parse_named_layout(text, layout, error);

    size_t inline_capacity;
    if (!parts[1] || parse_size(g_strstrip(parts[1]), &inline_capacity) ||
        inline_capacity > MAX_INLINE_CAPACITY)
        return FAIL(error, EXIT_USAGE,
                    "--layout %s: the inline capacity must be from 0 to %d, as in inline:4", text,
                    MAX_INLINE_CAPACITY);
    *layout = make_inline_layout(inline_capacity);
    return true;
}

const char *layout_get_module_name(const struct layout *layout)
{
    g_autofree char *name = g_strdelimit(g_strdup(layout->name), ":", '-');
    return intern_string(name);
}
