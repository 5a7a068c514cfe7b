/* The table of metrics that the model, the workers, run directories and reports share. */
#ifndef PROTOCOL_METRICS_H
#define PROTOCOL_METRICS_H

enum metric_id {
#define METRIC(id, ...) METRIC_##id,
#include "protocol/metrics.def"
    METRIC_COUNT
};

enum metric_unit { UNIT_COUNT, UNIT_BYTES, UNIT_NS, UNIT_MS };

enum metric_source {
    SOURCE_MODEL, /* Exact: computed for a policy, and observed for a container. */
    SOURCE_HEAP,  /* Exact: counted from the calls that reach the allocator. */
    SOURCE_WARM,  /* Measured over repetitions in one process. */
    SOURCE_COLD,  /* Measured once in a new process. */
};

enum metric_direction { BETTER_NEITHER, BETTER_LOWER };

struct metric_descriptor {
    enum metric_id id;
    const char *name;
    enum metric_unit unit;
    enum metric_source source;
    enum metric_direction direction;
    /* The column heading in human-readable tables; "" if those tables omit the metric. */
    const char *heading;
};

extern const struct metric_descriptor metric_descriptors[METRIC_COUNT];

/* Returns the descriptor of the metric `name`, or NULL if there is none. */
const struct metric_descriptor *metric_find_descriptor(const char *name);

static inline bool metric_is_counter(const struct metric_descriptor *descriptor)
{
    return descriptor->source == SOURCE_MODEL || descriptor->source == SOURCE_HEAP;
}

/*
 * The typical time in ns per byte of a memcpy within the CPU cache. Converts METRIC_COPY_BYTES to a
 * time.
 */
constexpr double MEMCPY_NS_PER_BYTE = 0.02;

/* The stored reason for a case whose SOURCE_HEAP metrics are missing. */
#define HEAP_NOT_OBSERVED "the heap: malloc does not pass through growbench-heap.so"

#endif
