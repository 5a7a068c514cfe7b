/* Parses the output of workers, hyperfine and callgrind, and stores it in a probe's result. */
#ifndef DRIVER_RUNNER_REPLIES_H
#define DRIVER_RUNNER_REPLIES_H

#include "driver/runner/probe.h"

#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/*
 * Returns a new JSON array of the objects in `output`, in order. Returns NULL and sets `error` if
 * there is none, or if one is malformed.
 */
json_t *parse_replies(const char *output, GError **error);

/*
 * Stores the metrics of the worker's `reply` in `request->result`. Returns false and sets `error`
 * if a value is invalid, or if a counter differs from the value that the model computed.
 */
bool store_reply_metrics(const struct probe_request *request, json_t *reply, GError **error);

/*
 * Parses the instruction count in `callgrind_stderr`, and stores it in `request->result`. Marks
 * `request->result` incomplete if there is no positive count.
 */
void store_instruction_count(const struct probe_request *request, const char *callgrind_stderr);

/* Marks `request->result` incomplete because `cause` prevented counting instructions. */
void mark_instruction_count_missing(const struct probe_request *request, const char *cause);

/* Returns hyperfine's array with one entry per run, from the last of `replies`, or NULL. */
const json_t *find_hyperfine_runs(const json_t *replies);

/*
 * Stores hyperfine's times from `replies` as process_ms, or marks `request->result` incomplete if a
 * time is missing.
 */
void store_process_times(const struct probe_request *request, const json_t *replies);

#endif
