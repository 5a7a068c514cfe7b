/* Writes a worker's reply to the driver: one line of JSON on stdout, or an error on stderr. */
#ifndef WORKER_REPLY_H
#define WORKER_REPLY_H

#include "protocol/metrics.h"
#include "util/number.h"

enum skip_cause {
    SKIP_UNAVAILABLE,    /* This machine or build cannot measure the case. */
    SKIP_UNSUPPORTED_OP, /* The subject cannot run the case on any machine. */
};

/*
 * Redirects stdout to /dev/null, so that a subject's output cannot corrupt the reply. The other
 * functions write to the original stdout.
 */
void reply_redirect_stdout(void);

[[gnu::format(printf, 1, 2)]] void reply_printf(const char *format, ...);

/*
 * Starts the reply with `checksum` and `start_size`. `section` is the key of the JSON object that
 * will contain the metrics.
 */
void reply_begin(uint64_t checksum, size_t start_size, const char *section);

/* Adds `value` to the reply as a JSON number, under the name of `metric`. */
void reply_add_measurement(enum metric_id metric, double value);

/*
 * Adds `value` to the reply under the name of `metric`, as a JSON string, which preserves all 128
 * bits.
 */
void reply_add_counter(enum metric_id metric, u128 value);

/* Adds "slot_size" to the metrics object. `slot_size` is in bytes, or 0 if unknown. */
void reply_add_slot_size(size_t slot_size);

/* Terminates and flushes the reply. */
void reply_end(void);

/*
 * Replies that the case is skipped for `cause`, and exits with status 0. The printf-style reason
 * `format` is not JSON-escaped.
 */
[[noreturn, gnu::format(printf, 2, 3)]] void reply_exit_with_skip_reason(enum skip_cause cause,
                                                                         const char *format, ...);

/* Prints the printf-style message `format` to stderr, and exits with status EXIT_UNMEASURED. */
[[noreturn, gnu::format(printf, 1, 2)]] void reply_exit_with_error(const char *format, ...);

#endif
