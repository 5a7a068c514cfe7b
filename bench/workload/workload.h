/* Opens built-in workloads and file workloads from their specs. */
#ifndef WORKLOAD_WORKLOAD_H
#define WORKLOAD_WORKLOAD_H

#include "workload/stream.h"

/* The workload kinds that a spec can name. The last entry has a NULL `name`. */
extern const struct workload_kind workload_kinds[];

/*
 * Returns a new workload for `spec`, such as "append" or "trace:data.csv". Resolves a relative path
 * against `base_directory`, or against the working directory if `base_directory` is NULL. Returns
 * NULL and sets `error` on failure.
 */
struct workload *workload_open(const char *spec, const char *base_directory, GError **error);

/*
 * Returns a new workload for the file at `path`, which may be a trace or a capacity sequence.
 * Returns NULL and sets `error` on failure.
 */
struct workload *workload_open_capacity_trace(const char *path, GError **error);

void workload_free(struct workload *workload);

typedef struct workload Workload;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workload, workload_free)

/*
 * Returns a shallow copy of `workload` whose `parameter` is set to the default, `n`, unless
 * `workload->has_parameter` is true. `parameter` is then independent of the size at which the
 * result runs.
 */
struct workload workload_copy_with_fixed_parameter(const struct workload *workload, size_t n);

#endif
