#include "driver/cases/axes.h"

#include "driver/cases/subjects.h"

#include <string.h>

void axes_clear(struct axes *axes)
{
    for (size_t axis = 0; axis < AXIS_COUNT; axis++)
        g_clear_pointer(&axes->values[axis], g_strfreev);
}

bool axes_are_empty(const struct axes *axes)
{
    for (size_t axis = 0; axis < AXIS_COUNT; axis++) {
        if (axes->values[axis])
            return false;
    }
    return true;
}

bool axes_have_adapter(const struct axes *axes)
{
    g_auto(GStrv) specs = axes_split_values(axes, AXIS_CONTAINER);
    for (char **spec = specs; *spec; spec++) {
        if (is_file_spec(*spec))
            return true;
    }
    return false;
}

bool axes_have_size_or_workload(const struct axes *axes)
{
    return axes->values[AXIS_N] || axes->values[AXIS_WORKLOAD];
}

/*
 * Returns whether `entry` must not be split at commas, because it is a spec with parameters or the
 * path of an existing adapter.
 */
static bool is_single_axis_value(const char *entry, enum axis axis)
{
    const char *colon = strchr(entry, ':');
    if (axis == AXIS_CONTAINER)
        return is_file_spec(entry) && g_file_test(colon + 1, G_FILE_TEST_EXISTS);
    return axis != AXIS_LAYOUT && colon;
}

char **axes_split_values(const struct axes *axes, enum axis axis)
{
    g_autoptr(GStrvBuilder) values = g_strv_builder_new();
    for (char **entry = axes->values[axis]; entry && *entry; entry++) {
        g_auto(GStrv) parts = g_strsplit(*entry, ",", is_single_axis_value(*entry, axis) ? 1 : -1);
        if (!parts[0])
            g_strv_builder_add(values, "");
        for (size_t i = 0; parts[i]; i++) {
            const char *value = g_strstrip(parts[i]);
            const bool follows_trailing_comma = i > 0 && !*value && !parts[i + 1];
            if (!follows_trailing_comma)
                g_strv_builder_add(values, value);
        }
    }
    return g_strv_builder_end(values);
}
