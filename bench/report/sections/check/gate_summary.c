#include "report/sections/check/gate_summary.h"

#include "report/text.h"

static const char *get_accept_instructions(const struct gate_metadata *metadata)
{
    if (metadata->is_base_compiled)
        return "There is no baseline to update: an intended change becomes the base once it is "
               "merged.";
    if (metadata->is_run_by_make)
        return "If the change is intended, run make baseline and commit the diff; for a loss of "
               "time alone, add ARGS=\"--slower 'CASE'\".";
    return "If the change is intended, run this again with --accept and commit the diff; for a "
           "loss of time alone, add --slower 'CASE'.";
}

/*
 * Returns a new string that lists the layers set in `gate->is_layer_measured`, such as " (counters,
 * time)", or "" if there are none.
 */
static char *format_measured_layers(const struct gate_result *gate)
{
    GString *text = g_string_new(nullptr);
    for (enum layer layer = 0; layer < LAYER_COUNT; layer++) {
        if (gate->is_layer_measured[layer])
            g_string_append_printf(text, "%s%s", text->len ? ", " : " (", layer_names[layer]);
    }
    if (text->len)
        g_string_append_c(text, ')');
    return g_string_free(text, false);
}

static void add_no_verdict_finding(struct document *document, const struct gate_result *gate)
{
    const size_t unmeasured_count = gate->outcome_counts[OUTCOME_UNMEASURED];
    const size_t inconclusive_count = gate->outcome_counts[OUTCOME_INCONCLUSIVE];
    if (gate->totals.no_verdict_count)
        document_add_finding(document, "No verdict",
                             "%zu check%s could not be measured, and %zu were too noisy to tell.%s",
                             unmeasured_count, get_plural_suffix(unmeasured_count),
                             inconclusive_count,
                             inconclusive_count ? " Run those again on a quieter machine." : "");
    else if (gate->checked_nothing)
        document_add_finding(document, "No verdict", "%s",
                             gate->checks->len ? "Every case was skipped."
                                               : "These layers check none of these cases.");
}

void add_gate_summary(struct document *document, const struct run *run,
                      const struct gate_result *gate)
{
    const struct check_totals *totals = &gate->totals;
    g_autofree char *layers = format_measured_layers(gate);
    if (totals->failed_count)
        document_add_finding(document, "Failed", "%zu of %zu checks%s. %s", totals->failed_count,
                             totals->failed_count + totals->no_verdict_count + totals->passed_count,
                             layers, get_accept_instructions(&run->metadata.gate));
    add_no_verdict_finding(document, gate);
    if (gate->outcome_counts[OUTCOME_ACCEPTED])
        document_add_finding(document, "Accepted",
                             "%zu checks got slower, as the baseline's diff allows.",
                             gate->outcome_counts[OUTCOME_ACCEPTED]);
    if (gate->is_passed && gate->checks->len)
        document_add_finding(document, "Passed", "%zu check%s%s; %zu new.", totals->passed_count,
                             get_plural_suffix(totals->passed_count), layers,
                             gate->outcome_counts[OUTCOME_NEW]);
}
