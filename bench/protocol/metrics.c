#include "protocol/metrics.h"

#include <string.h>

const struct metric_descriptor metric_descriptors[METRIC_COUNT] = {
#define METRIC(id, name, unit, source, direction, heading) \
    {METRIC_##id, name, UNIT_##unit, SOURCE_##source, BETTER_##direction, heading},
#include "protocol/metrics.def"
};

const struct metric_descriptor *metric_find_descriptor(const char *name)
{
    for (size_t i = 0; i < METRIC_COUNT; i++) {
        const struct metric_descriptor *descriptor = &metric_descriptors[i];
        if (descriptor->name[0] == name[0] && strcmp(descriptor->name, name) == 0)
            return descriptor;
    }
    return nullptr;
}
