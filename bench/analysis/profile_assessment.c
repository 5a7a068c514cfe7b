#include "analysis/profile_assessment.h"

#include <math.h>

/* The shifts in a trace can resize its arrays, so only a trace without shifts must match. */
static bool has_mismatched_trace(const struct call_site *call_site)
{
    const bool has_shifts = call_site->shifts.count > 0 || call_site->shifts.ms > 0;
    return call_site->arrays && !has_shifts && !call_site->is_sample &&
           call_site->trace_reallocs != call_site->reallocs;
}

static struct profile_limitations collect_profile_limitations(const struct profile *profile)
{
    struct profile_limitations limitations = {};
    size_t file_count = 0;
    for (size_t i = 0; i < profile->call_sites->len; i++) {
        const struct call_site *call_site = profile_get_call_site(profile, i);
        limitations.unfinished_array_count += call_site->unfinished_arrays;
        limitations.estimated_array_count += call_site->estimated_arrays;
        if (!call_site_needs_trace(call_site, i))
            continue;
        limitations.trace_count++;
        limitations.guessed_trace_count += *call_site->guessed != '\0';
        limitations.sampled_trace_count += call_site->is_sample != 0;
        limitations.mismatched_trace_count += has_mismatched_trace(call_site);
        limitations.missing_trace_count += call_site->arrays && !*call_site->trace;
        const char *file = call_site->file_without_lines;
        if (i < PRIMARY_CALL_SITE_COUNT && *file &&
            !g_strv_contains(limitations.files_without_lines, file))
            limitations.files_without_lines[file_count++] = file;
    }
    return limitations;
}

static struct profile_totals compute_profile_totals(const struct profile *profile)
{
    struct profile_totals totals = {};
    for (size_t i = 0; i < profile->call_sites->len; i++) {
        const struct call_site *call_site = profile_get_call_site(profile, i);
        totals.resize_count += (double)call_site->reallocs;
        totals.resize_ms += call_site->ms;
        totals.peak_unused_bytes += (double)call_site->peak_wasted_bytes;
        if (!isnan(call_site->shifts.ms))
            totals.shift_ms += call_site->shifts.ms;
    }
    totals.resize_ms = fmin(totals.resize_ms, profile->cpu_ms);
    totals.shift_ms = fmin(totals.shift_ms, profile->cpu_ms);
    return totals;
}

/* Lists each of the sorted `recommendations` in `assessment`, or counts it as unlisted. */
static void list_recommendations(struct profile_assessment *assessment,
                                 const GArray *recommendations)
{
    size_t quadratic_count = 0;
    for (size_t i = 0; i < recommendations->len; i++) {
        const struct recommendation *recommendation =
            &g_array_index(recommendations, struct recommendation, i);
        const bool is_listed = recommendation->is_actionable
                                   ? assessment->actionable_count++ < MAX_LISTED_ACTIONABLE
                                   : quadratic_count++ < MAX_LISTED_QUADRATIC;
        if (is_listed)
            assessment->recommendations[assessment->listed_count++] = *recommendation;
        else
            assessment->unlisted_count++;
    }
}

static enum profile_verdict determine_profile_verdict(const struct profile_assessment *assessment,
                                                      const struct profile *profile)
{
    const bool is_incomplete = profile->warnings->len > 0;
    if (!profile->call_sites->len)
        return is_incomplete ? PROFILE_NO_DATA : PROFILE_NO_CALL_SITES;
    if (assessment->actionable_count)
        return PROFILE_HAS_ACTIONABLE_CHANGE;
    if (is_incomplete)
        return PROFILE_INCOMPLETE;
    return assessment->listed_count ? PROFILE_HAS_QUADRATIC_CALL_SITE
                                    : PROFILE_NO_ACTIONABLE_CHANGE;
}

struct profile_assessment assess_profile(const struct profile *profile)
{
    struct profile_assessment assessment = {.totals = compute_profile_totals(profile),
                                            .limitations = collect_profile_limitations(profile)};
    g_autoptr(GArray) recommendations = collect_recommendations(profile);
    list_recommendations(&assessment, recommendations);
    assessment.verdict = determine_profile_verdict(&assessment, profile);
    return assessment;
}
