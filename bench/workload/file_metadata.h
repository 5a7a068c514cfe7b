/*
 * Reads the metadata in the comments and titles of a trace, histogram or capacity sequence.
 *
 * A file is read in two passes. The first reads the preamble, which is every line up to the first
 * row, and sets the metadata. The second reads the whole file, and rejects conflicting metadata.
 * Each function that returns bool returns false and sets `error` on invalid metadata.
 */
#ifndef WORKLOAD_FILE_METADATA_H
#define WORKLOAD_FILE_METADATA_H

#include "util/csv.h"
#include "workload/stream.h"

/* The `csv_format.synonyms` pattern of the elem_size column. */
#define ELEM_SIZE_SYNONYMS "^(elem|element|item)s?[-_. ]?(size|bytes)s?([-_]?(in[-_])?bytes)?$"

struct file_metadata {
    size_t elem_size;
    bool has_elem_size; /* The file declares `elem_size`; otherwise `elem_size` is the default. */
    bool is_final;      /* True in the second pass, in which the values must not change. */
    struct call_site_metadata call_site;
};

/*
 * Sets `elem_size` and `call_site` of `workload` from the preamble of its input, including the
 * first row's elem_size cell. Uses the columns of `format`, but not its callbacks.
 */
bool file_metadata_read_preamble(struct workload *workload, const struct csv_format *format,
                                 GError **error);

/* Returns the initial state for the second pass over `workload`. */
struct file_metadata file_metadata_get_final(const struct workload *workload);

/* Updates `metadata` from the comment or title `text`. Ignores text that holds no metadata. */
bool file_metadata_read_comment(struct file_metadata *metadata, const char *text, GError **error);

/*
 * Parses `text` into `metadata->elem_size`. Fails if the value conflicts with an earlier
 * declaration.
 */
bool file_metadata_set_elem_size(struct file_metadata *metadata, const char *text, GError **error);

/* Updates `metadata` from a row's elem_size `cell`, which may be empty. */
static inline bool file_metadata_read_cell(struct file_metadata *metadata, const char *cell,
                                           GError **error)
{
    return !*cell || file_metadata_set_elem_size(metadata, cell, error);
}

#endif
