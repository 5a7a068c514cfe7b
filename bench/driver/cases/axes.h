/* The axes of the case matrix, and their values from the command line or a suite file. */
#ifndef DRIVER_CASES_AXES_H
#define DRIVER_CASES_AXES_H

#include <glib.h>

enum axis {
    AXIS_POLICY,
    AXIS_CONTAINER,
    AXIS_WORKLOAD,
    AXIS_N,
    AXIS_ELEM_SIZE,
    AXIS_LAYOUT,
    AXIS_RESIZE_METHOD,
    AXIS_ALLOCATOR,
    AXIS_COUNT
};

/* The keys of the axes in a suite file, in the order of enum axis. */
#define AXIS_NAMES "policy", "peer", "workload", "n", "elem-size", "layout", "move", "malloc"

struct axes {
    /* NULL-terminated arrays; NULL for an unset axis. An entry may be a comma-separated list. */
    char **values[AXIS_COUNT];
};

void axes_clear(struct axes *axes);

typedef struct axes Axes;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Axes, axes_clear)

/* Returns whether every axis of `axes` is unset. */
bool axes_are_empty(const struct axes *axes);

/* Returns whether AXIS_CONTAINER of `axes` includes a file:ADAPTER spec. */
bool axes_have_adapter(const struct axes *axes);

/* Returns whether AXIS_N or AXIS_WORKLOAD is set in `axes`, and so determines the array sizes. */
bool axes_have_size_or_workload(const struct axes *axes);

/*
 * Returns a new NULL-terminated array of the values of `axis`, with comma-separated lists split.
 * The array is empty if `axis` is unset in `axes`.
 */
char **axes_split_values(const struct axes *axes, enum axis axis);

#endif
