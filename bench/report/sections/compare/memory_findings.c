#include "report/sections/compare/memory_findings.h"

#include "analysis/memory_comparison.h"
#include "report/sections/case_names.h"
#include "report/sections/series_labels.h"

#include <math.h>

struct memory_phrases {
    const char *topic;
    const char *bytes_name, *calls_name;
    const char *source; /* A phrase that describes how the metrics were obtained. */
};

static const struct memory_phrases basis_phrases[] = {
    [MEMORY_BASIS_HEAP] = {.topic = "Heap",
                           .bytes_name = "peak heap",
                           .calls_name = "allocator calls",
                           .source = "observed, with headers and the array's own object"},
    [MEMORY_BASIS_CAPACITY] = {.topic = "Memory",
                               .bytes_name = "mean waste",
                               .calls_name = "reallocs",
                               .source = "exact"},
};

static void append_metric_difference(GString *text, const struct metric_difference *difference,
                                     const char *metric_name)
{
    if (isfinite(difference->ratio))
        g_string_append_printf(text, "%sx the %s", format_real(difference->ratio).text,
                               metric_name);
    else
        g_string_append_printf(text, "%s where A has none", metric_name);

    if (!difference->counterexample)
        return;
    const struct short_string size = format_size(difference->counterexample->key.n);
    if (isfinite(difference->counterexample_ratio))
        g_string_append_printf(text, " (but %sx at n = %s)",
                               format_real(difference->counterexample_ratio).text, size.text);
    else
        g_string_append_printf(text, " (but more at n = %s)", size.text);
}

static void append_memory_difference(GString *text, const struct memory_difference *difference,
                                     const struct memory_phrases *phrases)
{
    if (difference->bytes.is_different)
        append_metric_difference(text, &difference->bytes, phrases->bytes_name);
    if (difference->bytes.is_different && difference->calls.is_different)
        g_string_append(text, " and ");
    if (difference->calls.is_different)
        append_metric_difference(text, &difference->calls, phrases->calls_name);
    g_string_append_printf(text, " on %s", format_group_title(difference->group));
    const struct series *series = difference->series;
    if (!series->is_container && !series->is_flat && !run_compares_layouts(series->run))
        g_string_append_printf(text, " as %s", series->key->layout);
}

/*
 * Returns a new string that states the result when `memory->differences` is empty; the caller frees
 * it.
 */
static char *format_no_difference_statement(const struct memory_comparison *memory)
{
    if (!memory->counted_count)
        return g_strdup("There is no verdict");
    const struct memory_phrases *phrases = &basis_phrases[memory->basis];
    char *text = g_strdup_printf("%s%s and %s are the same",
                                 memory->uncounted_results->len ? "in the counted cases, " : "",
                                 phrases->bytes_name, phrases->calls_name);
    text[0] = g_ascii_toupper(text[0]);
    return text;
}

static void add_memory_comparison_finding(struct document *document, const struct run *run,
                                          const struct memory_comparison *memory)
{
    const struct memory_phrases *phrases = &basis_phrases[memory->basis];
    g_autoptr(GString) text = g_string_new(nullptr);
    for (size_t i = 0; i < memory->differences->len; i++) {
        g_string_append(text, i ? "; " : "B has ");
        append_memory_difference(
            text, &g_array_index(memory->differences, struct memory_difference, i), phrases);
    }
    if (!memory->differences->len) {
        g_autofree char *statement = format_no_difference_statement(memory);
        g_string_assign(text, statement);
    }
    if (memory->counted_count)
        g_string_append_printf(text, " (%s)", phrases->source);
    for (size_t i = 0; i < memory->uncounted_results->len; i++) {
        g_autofree char *case_name =
            format_shared_case_name(run, memory->uncounted_results->pdata[i]);
        g_string_append(text, i ? ", " : ". Left out, as A or B could not be counted: ");
        g_string_append(text, case_name);
    }
    document_add_finding(document, phrases->topic, "%s.", text->str);
}

/*
 * Appends to `text` a sentence about the cases of `comparison` in which `side` retains more memory
 * than the opposite side, if there are any.
 */
static void append_retained_memory_sentence(GString *text,
                                            const struct subject_comparison *comparison,
                                            enum side side)
{
    const struct excess_retention retention = find_excess_retention(comparison, side);
    if (!retention.worst)
        return;
    g_autofree char *case_name = format_shared_case_name(comparison->run, retention.worst->result);
    g_string_append_printf(
        text, "%s %s in %zu case%s: %s against A's %s on %s",
        text->len ? ". It keeps" : "At the end, B keeps", side == SIDE_HEAD ? "more" : "less",
        retention.case_count, retention.case_count == 1 ? "" : "s, most of all",
        format_bytes(retention.worst->retained_bytes[SIDE_HEAD]).text,
        format_bytes(retention.worst->retained_bytes[SIDE_BASE]).text, case_name);
}

void add_memory_findings(struct document *document, const struct subject_comparison *comparison)
{
    g_auto(MemoryComparison) heap = compare_subject_memory(comparison, MEMORY_BASIS_HEAP);
    g_auto(MemoryComparison) capacity = compare_subject_memory(comparison, MEMORY_BASIS_CAPACITY);
    if (heap.counted_count)
        add_memory_comparison_finding(document, comparison->run, &heap);
    /* If neither basis has a counted case, this finding states that there is no verdict. */
    if (capacity.counted_count || !heap.counted_count)
        add_memory_comparison_finding(document, comparison->run, &capacity);

    g_autoptr(GString) retention = g_string_new(nullptr);
    append_retained_memory_sentence(retention, comparison, SIDE_HEAD);
    append_retained_memory_sentence(retention, comparison, SIDE_BASE);
    if (retention->len)
        document_add_finding(document, "Keeps", "%s.", retention->str);
}
