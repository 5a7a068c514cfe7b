#include "profiler/analyze/container_policy.h"

const struct grow_policy *get_container_policy(enum container_type container,
                                               int python_minor_version)
{
    switch (container) {
    case CONTAINER_STD_VECTOR:
        return grow_policy_find("libstdcxx");
    case CONTAINER_RUST_VEC:
    case CONTAINER_RUST_STRING:
        return grow_policy_find("rust");
    case CONTAINER_PYTHON_LIST:
        if (python_minor_version == 11)
            return grow_policy_find("cpython-3.11");
        return grow_policy_find(python_minor_version >= 15 ? "cpython-3.15" : "cpython");
    default:
        return grow_policy_find("doubling");
    }
}
