#include "model/op_coverage.h"

#include "util/names.h"

constexpr size_t LARGE_ELEMENT_THRESHOLD_BYTES = 1024;

/* The name of each feature in a policy's `unrecorded` list. The array is NULL-terminated. */
static const char *const feature_names[FEATURE_COUNT + 1] = {
#define STEP_OP(kind, name, macro) #name,
#define STEP_SEQUENCE(...)
#include "protocol/steps.def"
    [FEATURE_ANY_OP] = "any op",
    [FEATURE_INSERT_AT_END] = "insert at the end",
    [FEATURE_REMOVE_BEFORE_END] = "remove short of the end",
    [FEATURE_LARGE_HEAD_POP] = "pop_front past 16382 slots",
    [FEATURE_LARGE_ELEMENTS] = "items above 1 KiB",
    [FEATURE_SHRINK_TO_ZERO] = "use after a shrink to 0",
};

char *op_coverage_format_unrecorded(const struct grow_array_config *config, unsigned feature_mask)
{
    if (!config->policy->unrecorded || !feature_mask)
        return nullptr;
    feature_mask |= 1U << FEATURE_ANY_OP;
    if (config->elem_size > LARGE_ELEMENT_THRESHOLD_BYTES)
        feature_mask |= 1U << FEATURE_LARGE_ELEMENTS;

    g_auto(GStrv) entries = g_strsplit(config->policy->unrecorded, ",", -1);
    GString *used_entries = g_string_new(nullptr);
    for (char **entry = entries; *entry; entry++) {
        /* A file: policy can list an unknown feature, which may apply to any workload. */
        const int feature = name_find_index(g_strstrip(*entry), feature_names);
        if (feature < 0 || (feature_mask & 1U << feature))
            g_string_append_printf(used_entries, "%s%s", used_entries->len ? ", " : "", *entry);
    }
    const bool is_empty = used_entries->len == 0;
    return g_string_free(used_entries, is_empty);
}
