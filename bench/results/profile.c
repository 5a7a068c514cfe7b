#include "results/profile.h"

const char *const change_kind_names[CHANGE_KIND_COUNT + 1] = {
    "factor", "first capacity", "reserve",        "inline slots",
    "deque",  "shrink to fit",  "remove reserve", "join"};

const char *const source_language_names[LANGUAGE_COUNT + 1] = {"C", "C++", "Rust", "Python"};

const char *const container_type_names[CONTAINER_TYPE_COUNT + 1] = {
    [CONTAINER_UNKNOWN] = "",
    [CONTAINER_STD_VECTOR] = "std::vector",
    [CONTAINER_STD_STRING] = "std::string",
    [CONTAINER_STD_DEQUE] = "std::deque",
    [CONTAINER_RUST_VEC] = "Vec",
    [CONTAINER_RUST_STRING] = "String",
    [CONTAINER_RUST_VEC_DEQUE] = "VecDeque",
    [CONTAINER_PYTHON_LIST] = "list",
    [CONTAINER_PYTHON_STR] = "str",
    [CONTAINER_PYTHON_BYTES] = "bytes",
    [CONTAINER_PYTHON_BYTEARRAY] = "bytearray",
    [CONTAINER_PYTHON_ARRAY] = "array.array",
};

const char *const shift_op_names[SHIFT_OP_COUNT + 1] = {"removal", "insert", "head pop",
                                                        "head insert"};

static void clear_call_site(void *element)
{
    struct call_site *call_site = element;
    g_array_unref(call_site->changes);
}

GArray *call_sites_new(void)
{
    GArray *call_sites = g_array_new(false, false, sizeof(struct call_site));
    g_array_set_clear_func(call_sites, clear_call_site);
    return call_sites;
}

void profile_clear(struct profile *profile)
{
    g_clear_pointer(&profile->warnings, g_ptr_array_unref);
    g_clear_pointer(&profile->call_sites, g_array_unref);
}

double profile_compute_cost_share(const struct profile *profile, double ms, double bytes)
{
    return ms / MAX(profile->cpu_ms, 1) + bytes / MAX((double)profile->peak_rss_bytes, 1);
}
