/* Reads and writes the `# recorded:` comment, which describes the call site of a profiled trace. */
#ifndef WORKLOAD_CALL_SITE_METADATA_H
#define WORKLOAD_CALL_SITE_METADATA_H

#include "util/error.h"

struct call_site_metadata {
    double program_ms;       /* The program's CPU time; 0 if the trace is not from a profile. */
    double heap_bytes;       /* The program's peak heap size. */
    double resize_count;     /* The trace's resize count under the call site's policy. */
    double scale;            /* The call site's array count divided by the trace's array count. */
    double copy_ns_per_byte; /* The measured copy cost, excluding page faults; 0 if unknown. */
    /* If not 0, consecutive append rows run round-robin, with this many appends per step. */
    double interleave_quantum;
    bool resizes_by_copy; /* The call site resizes by allocating, copying and freeing. */
};

/* Appends the comment line for `metadata` to `output`. */
void call_site_metadata_write(GString *output, const struct call_site_metadata *metadata);

/*
 * Parses `comment` into `metadata` if `comment` consists of `recorded:` and key=value pairs in any
 * order. Ignores a comment with fewer than two known keys, and ignores unrelated keys. Returns
 * false and sets `error` if a key is missing or misspelled, or if a value is invalid.
 */
bool call_site_metadata_read(const char *comment, struct call_site_metadata *metadata,
                             GError **error);

#endif
