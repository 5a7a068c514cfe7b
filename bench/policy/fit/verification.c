#include "policy/fit/verification.h"

#include "policy/fit/fit.h"

/*
 * Returns the spec at `index` of `spec_texts`, or of the built-in policies if `spec_texts` is NULL.
 * Returns NULL if `index` is the number of specs.
 */
static const char *get_spec_text(char *const *spec_texts, size_t index)
{
    if (spec_texts)
        return spec_texts[index];
    const struct grow_policy *policy = grow_policy_at(index);
    return policy ? policy->name : nullptr;
}

/*
 * Returns a new array of struct policy_spec pointers for `spec_texts`, or for the built-in policies
 * if `spec_texts` is NULL. Returns NULL and sets `error` if a spec is invalid.
 */
static GPtrArray *open_policy_specs(char *const *spec_texts, GError **error)
{
    g_autoptr(GPtrArray) specs = g_ptr_array_new();
    for (size_t i = 0; get_spec_text(spec_texts, i); i++) {
        const struct policy_spec *spec =
            policy_spec_open(get_spec_text(spec_texts, i), true, error);
        if (!spec)
            return nullptr;
        g_ptr_array_add(specs, (void *)spec);
    }
    return g_steal_pointer(&specs);
}

static size_t count_matching_candidates(const struct trace_replay *replay)
{
    size_t match_count = 0;
    for (size_t i = 0; i < replay->candidates->len; i++)
        match_count += replay_get_candidate(replay, i)->mismatch_count == 0;
    return match_count;
}

static bool add_fitted_candidate(struct verification *verification, const struct workload *trace,
                                 size_t elem_size, GError **error)
{
    g_autofree char *spec_text = fit_policy_to_trace(trace, elem_size, error);
    if (!spec_text)
        return false;
    verification->fitted_spec = policy_spec_open(spec_text, false, error);
    if (!verification->fitted_spec)
        return false;
    return replay_add_candidates(&verification->replay, &verification->fitted_spec, 1, trace,
                                 elem_size, error);
}

bool verification_run(struct verification *verification, const struct workload *trace,
                      char *const *spec_texts, size_t elem_size, GError **error)
{
    *verification = (struct verification){.replay = replay_new(), .is_ranking = !spec_texts};
    struct trace_replay *replay = &verification->replay;
    g_autoptr(GPtrArray) specs = open_policy_specs(spec_texts, error);
    if (!specs)
        return false;
    if (!replay_add_candidates(replay, (const struct policy_spec *const *)specs->pdata, specs->len,
                               trace, elem_size, error))
        return false;
    if (!replay->observed_row_count)
        return FAIL(error, EXIT_USAGE,
                    "%s has no observed capacities, so there is nothing to verify; fill in its "
                    "capacity column",
                    trace->input->name);

    verification->match_count = count_matching_candidates(replay);
    if (verification->is_ranking && !verification->match_count)
        return add_fitted_candidate(verification, trace, elem_size, error);
    return true;
}

void verification_clear(struct verification *verification)
{
    replay_clear(&verification->replay);
}

bool verification_is_successful(const struct verification *verification, bool accepts_fitted_policy)
{
    const struct trace_replay *replay = &verification->replay;
    if (!verification->is_ranking)
        return verification->match_count == replay->candidates->len;
    if (verification->fitted_spec && accepts_fitted_policy)
        return replay_get_candidate(replay, 0)->mismatch_count == 0;
    return verification->match_count > 0;
}
