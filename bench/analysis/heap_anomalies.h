/* Detects heap measurements that misrepresent the memory use of a user's container. */
#ifndef ANALYSIS_HEAP_ANOMALIES_H
#define ANALYSIS_HEAP_ANOMALIES_H

#include "results/run.h"

enum heap_anomaly_kind {
    HEAP_ANOMALY_RETAINED,  /* Memory is still allocated after every array was freed. */
    HEAP_ANOMALY_UNOBSERVED /* The peak capacity exceeds the peak heap that was observed. */
};

struct heap_anomaly {
    enum heap_anomaly_kind kind;
    const struct case_result *result;
};

/*
 * Returns a new array of struct heap_anomaly, with at most one of each kind for each container that
 * has a user's adapter. Each `result` is the last affected case of `run`, which in a sorted run has
 * the largest n of its series.
 */
GArray *find_heap_anomalies(const struct run *run);

#endif
