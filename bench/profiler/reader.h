/*
 * Validates and parses the profiler's log. The profiled program can overwrite the log, so every
 * value in it is untrusted input.
 */
#ifndef PROFILER_READER_H
#define PROFILER_READER_H

#include "profiler/log.h"
#include "util/error.h"

/* A sequence of blocks, and the number of arrays that had exactly that sequence. */
struct array_history {
    /*
     * The ID of an END node. If no END node was recorded, the ID of the last block's node or of an
     * ALLOC_SITE node.
     */
    uint32_t last_node_id;
    /*
     * Whether the history is the prefix that arrays had reached at the heap peak. If so,
     * `array_count` is 0.
     */
    bool is_peak_snapshot;
    double array_count;
    double count_at_peak; /* The number of arrays whose last block was live at the heap peak. */
    bool is_copy_at_peak; /* Whether the last two blocks were both live at the heap peak. */
};

/* One block of an array history. */
struct history_block {
    size_t requested_bytes, slack_bytes, used_bytes; /* As in struct log_key. */
    size_t resize_count; /* The number of resizes from the previous block; at least 1. */
    uint8_t flags;       /* A mask of enum log_key_flag. */
};

/* An ALLOC_SITE or RESIZE_SITE node, with the histories in its subtree. */
struct log_call_site {
    uint32_t node_id, stack_id;
    const struct log_alloc_totals *alloc_totals;   /* NULL for a RESIZE_SITE node. */
    const struct log_resize_totals *resize_totals; /* NULL for an ALLOC_SITE node. */
    GArray *histories; /* Of struct array_history; NULL if there are none. */
};

/* The profile log: a validated, private copy of a struct log. */
struct profile_log {
    struct log_header header;
    struct log_file *files;
    struct log_node *nodes;
    GArray *call_sites;     /* Of struct log_call_site. */
    GArray *shift_node_ids; /* Of uint32_t: the IDs of the SHIFT_GROUP nodes. */
};

/*
 * Returns a new profile log, which the caller frees. Returns NULL and sets `error` if `log` is
 * corrupt or has more than `max_node_count` nodes.
 */
struct profile_log *profile_log_read(const struct log *log, size_t max_node_count, GError **error);
void profile_log_free(struct profile_log *profile_log);

typedef struct profile_log ProfileLog;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfileLog, profile_log_free)

/*
 * Replaces the contents of `blocks`, an array of struct history_block, with the blocks of `history`
 * in chronological order. The result has at least one block.
 */
void history_read_blocks(const struct profile_log *profile_log, const struct array_history *history,
                         GArray *blocks);

/* Returns whether the profiler did not observe the end of the arrays of `history`. */
bool history_is_unfinished(const struct profile_log *profile_log,
                           const struct array_history *history);

/*
 * Stores the node IDs of the call stack `stack_id` in `frame_ids`, innermost first, and returns
 * their number.
 */
size_t profile_log_get_frames(const struct profile_log *profile_log, uint32_t stack_id,
                              uint32_t frame_ids[LOG_MAX_FRAME_COUNT]);

/* Returns the string that ends at the TEXT node `text_id` as new UTF-8; "" if `text_id` is 0. */
char *profile_log_read_text(const struct profile_log *profile_log, uint64_t text_id);

#endif
