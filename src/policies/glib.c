/* GLib's GArray without a zero terminator. The buffer size in bytes is a power of two. */
#include "common.h"

static size_t compute_capacity(const struct grow_policy *, const struct grow_request *request)
{
    size_t bytes = round_up_to_power_of_two(grow_mul_saturating(request->need, request->elem_size));
    size_t grown_capacity = grow_max(16, bytes) / request->elem_size;
    if (request->op == GROW_OP_NEW && request->need > 0)
        return grown_capacity;
    return compute_vector_capacity(request, grown_capacity);
}

const struct grow_policy grow_policy_glib = {
    .name = "glib",
    .summary = "a power of two in bytes, from 16",
    .capacity = compute_capacity,
    .shrink_below = grow_never_shrink,
    .evidence = "GArray, GLib 2.74.6",
    .unrecorded = "repeat, reserve, shrink",
};
