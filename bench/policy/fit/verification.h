/* Checks policies against a trace, and fits one if none matches, for `growbench verify`. */
#ifndef POLICY_FIT_VERIFICATION_H
#define POLICY_FIT_VERIFICATION_H

#include "policy/fit/replay.h"

struct verification {
    struct trace_replay replay; /* Includes `fitted_spec` as a candidate. */
    bool is_ranking;            /* The candidates are all the built-in policies. */
    size_t match_count; /* The number of candidates with no mismatch, excluding `fitted_spec`. */
    const struct policy_spec *fitted_spec; /* NULL unless `is_ranking` and `match_count` is 0. */
};

/*
 * Replays `trace` under `spec_texts`, a NULL-terminated array of specs from the command line. If
 * `spec_texts` is NULL, ranks the built-in policies instead. Returns false and sets `error` if a
 * spec or `trace` is invalid. The caller clears `verification` in either case.
 */
bool verification_run(struct verification *verification, const struct workload *trace,
                      char *const *spec_texts, size_t elem_size, GError **error);
void verification_clear(struct verification *verification);

typedef struct verification Verification;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Verification, verification_clear)

/*
 * Returns whether every requested policy of `verification` matches, or for a ranking, whether a
 * built-in policy does. With `accepts_fitted_policy`, a fitted policy with no mismatch also passes
 * a ranking.
 */
bool verification_is_successful(const struct verification *verification,
                                bool accepts_fitted_policy);

#endif
