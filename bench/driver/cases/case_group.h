/* Expands a group of axes into cases: their Cartesian product. */
#ifndef DRIVER_CASES_CASE_GROUP_H
#define DRIVER_CASES_CASE_GROUP_H

#include "driver/cases/axes.h"
#include "driver/cases/case_list.h"

struct case_group {
    struct axes axes;
    /* The base directory of relative paths in `axes`; NULL for the working directory. */
    const char *directory;
    enum layer last_layer; /* See struct bench_case. */
    bool is_optional;      /* See struct bench_case. */
    bool has_byte_sizes;   /* AXIS_N is in bytes instead of elements. */
};

/* A group with default axes, whose cases the gate checks in every layer. */
#define CASE_GROUP_INIT ((struct case_group){.last_layer = LAYER_TIME})

/*
 * Adds the cases of `group` to `list`. Each axis that is set in `overrides`, the command-line
 * values, replaces the same axis of `group`. An axis that is set in neither has its default values.
 * Returns false and sets `error` if a value is invalid.
 */
bool case_group_expand(const struct case_group *group, const struct axes *overrides,
                       struct case_list *list, GError **error);

#endif
