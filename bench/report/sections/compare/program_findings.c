#include "report/sections/compare/program_findings.h"

#include "report/cells.h"
#include "report/sections/case_names.h"
#include "report/text.h"

#include <math.h>

static void append_time_saving(GString *text, const struct program_saving *saving)
{
    const struct estimate ms = saving->cpu_ms;
    const double total_ms = saving->program_cpu_ms;
    if (!saving->is_time_significant) {
        g_string_append_printf(text, "makes no clear change to the CPU time (it saves %s to %s)",
                               format_ratio_as_percent(ms.low, total_ms).text,
                               format_ratio_as_percent(ms.high, total_ms).text);
        return;
    }
    const bool is_saving = ms.median > 0;
    g_string_append_printf(text, "%s about %s ms, which is %s of the CPU time (%s to %s)",
                           is_saving ? "saves" : "costs", format_ms(fabs(ms.median)).text,
                           format_ratio_as_percent(fabs(ms.median), total_ms).text,
                           format_ratio_as_percent(is_saving ? ms.low : -ms.high, total_ms).text,
                           format_ratio_as_percent(is_saving ? ms.high : -ms.low, total_ms).text);
}

static void append_heap_saving(GString *text, const struct program_saving *saving)
{
    const double changed_bytes = fabs(saving->heap_bytes);
    if (changed_bytes == 0)
        g_string_append(text, ", and leaves the peak heap as it is");
    else if (isfinite(changed_bytes))
        g_string_append_printf(
            text, ", and %s %s, which is %s of the peak heap",
            saving->heap_bytes > 0 ? "saves" : "costs", format_bytes(changed_bytes).text,
            format_ratio_as_percent(changed_bytes, saving->program_heap_bytes).text);
}

static void add_prediction_finding(struct document *document, const struct run *run,
                                   const struct case_comparison *compared_case)
{
    g_autoptr(GString) text = g_string_new("In the recorded program, B ");
    append_time_saving(text, &compared_case->saving);
    append_heap_saving(text, &compared_case->saving);
    g_string_append_c(text, '.');
    if (compared_case->saving.is_heap_change_large)
        g_string_append(text, " So large a change of the heap also changes the speed of the rest "
                              "of the program, which is left out.");
    g_autofree char *case_name = format_shared_case_name(run, compared_case->result);
    document_add_finding(document, "Program",
                         "%s This is a prediction for %s. Unlike the warm times, it includes page "
                         "faults and the program's own cost of copying. The range is the noise of "
                         "the replay alone.",
                         text->str, case_name);
}

void add_predicted_saving_findings(struct document *document,
                                   const struct subject_comparison *comparison)
{
    for (size_t i = 0; i < comparison->cases->len; i++) {
        const struct case_comparison *compared_case = comparison->cases->pdata[i];
        if (isfinite(compared_case->saving.cpu_ms.median))
            add_prediction_finding(document, comparison->run, compared_case);
    }
    const size_t mismatched_count = comparison->mismatched_base_count;
    if (mismatched_count)
        document_add_finding(
            document, "Program",
            "There is no prediction for %zu case%s of a recorded site. For one, A must be "
            "the site's own rule, which growbench report gives, with the site's item size "
            "and resize method, flat, on the system's allocator.",
            mismatched_count, get_plural_suffix(mismatched_count));
}
