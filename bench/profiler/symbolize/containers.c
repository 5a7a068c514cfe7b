#include "profiler/symbolize/containers.h"

#include <string.h>

enum container_type refine_container_type(enum container_type inner_type,
                                          const struct source_frame *frame)
{
    /* A member of a template on a local type has no linkage name, so its file identifies it. */
    static const struct {
        const char *label_part;
        enum container_type type;
    } patterns[] = {
        {"::vector::", CONTAINER_STD_VECTOR},
        {"(stl_vector.h:", CONTAINER_STD_VECTOR},
        {"(vector.tcc:", CONTAINER_STD_VECTOR},
        {"::basic_string::", CONTAINER_STD_STRING},
        {"::deque::", CONTAINER_STD_DEQUE},
        {"(deque.tcc:", CONTAINER_STD_DEQUE},
        {"::VecDeque", CONTAINER_RUST_VEC_DEQUE},
        {"alloc::vec::", CONTAINER_RUST_VEC},
        {"alloc::string::String", CONTAINER_RUST_STRING},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
        if (!strstr(frame->label, patterns[i].label_part))
            continue;
        /* An outer container only copies its elements, except that a Rust String wraps a Vec. */
        const bool wraps_inner_type =
            inner_type == CONTAINER_RUST_VEC && patterns[i].type == CONTAINER_RUST_STRING;
        return inner_type == CONTAINER_UNKNOWN || wraps_inner_type ? patterns[i].type : inner_type;
    }
    return inner_type;
}

bool is_sorting_function(const struct source_frame *frame)
{
    static const char *const name_parts[] = {"sort", "merge", "partition", "select"};
    for (size_t i = 0; i < G_N_ELEMENTS(name_parts); i++) {
        if (strstr(frame->short_name, name_parts[i]))
            return true;
    }
    return false;
}

enum container_type convert_python_container(uint64_t container)
{
    static const enum container_type types[PYTHON_CONTAINER_COUNT] = {
        [PYTHON_UNKNOWN] = CONTAINER_UNKNOWN,
        [PYTHON_LIST] = CONTAINER_PYTHON_LIST,
        [PYTHON_STR] = CONTAINER_PYTHON_STR,
        [PYTHON_BYTES] = CONTAINER_PYTHON_BYTES,
        [PYTHON_BYTEARRAY] = CONTAINER_PYTHON_BYTEARRAY,
        [PYTHON_ARRAY] = CONTAINER_PYTHON_ARRAY};
    return types[container];
}
