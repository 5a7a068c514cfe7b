#include "report/sections/machine_table.h"

#include "report/sections/notes.h"

static const char profile_method_note[] =
    "Counts come from the program's own calls of malloc. What a change saves comes from "
    "replaying its arrays in growbench's model; the milliseconds scale the time that the "
    "real resizes took, so they are estimates. The recorder's own time is left out of "
    "the CPU time.";

static const char benchmark_method_note[] =
    "Each figure is the median of several samples. A sample is a fresh process on one "
    "core, whose result is checked. Google Benchmark repeats the work in batches for a "
    "warm time, which is that of the fastest batch. hyperfine starts the processes for "
    "the cold figures, and times each as a whole. Counts are exact. " POLICY_TIMING_NOTE
    "In the table, load is how many processes were busy, libc is the C library, "
    "huge_pages is the kernel's setting for them, and flags are the compiler's options. "
    "A warm_heap that is aged was first put to use, as a program's would be. gnuplot "
    "draws the chart files.";

/*
 * Adds a row for the property `name`. `other_value` is its value in run B, or NULL if the table has
 * only one run.
 */
static void add_property_row(struct table *table, const char *name, const char *value,
                             const char *other_value)
{
    table_add_cell(table, name);
    table_add_cell(table, value);
    if (other_value)
        table_add_cell(table, other_value);
}

static void add_adapter_rows(struct table *table, const GPtrArray *subjects)
{
    for (size_t i = 0; i < subjects->len; i++) {
        const struct subject_metadata *subject = subjects->pdata[i];
        const char *flags = subject->build_flags;
        if (!flags)
            continue;
        table_add_cell(table, subject->id.name);
        table_add_cellf(table, "built with the same flags%s%s", *flags ? ", and " : "", flags);
    }
}

void add_machine_table(struct document *document, const struct run *run,
                       const struct run *other_run)
{
    const struct run_metadata *metadata = &run->metadata;
    struct table *table = table_new(other_run ? "fact|A|B" : "fact|value");
    for (size_t i = 0; i < PROPERTY_COUNT; i++) {
        const char *other_value = other_run ? other_run->metadata.properties[i] : nullptr;
        if (*metadata->properties[i] || (other_value && *other_value))
            add_property_row(table, run_property_names[i], metadata->properties[i], other_value);
    }
    if (!other_run)
        add_adapter_rows(table, metadata->subjects);
    for (size_t i = 0; i < TOOL_COUNT; i++) {
        if (*metadata->tool_versions[i])
            add_property_row(table, tool_names[i], metadata->tool_versions[i],
                             other_run ? other_run->metadata.tool_versions[i] : nullptr);
    }
    document_select_chapter(document, "Method", nullptr);
    document_add_table(document, VISIBLE_IN_SUMMARY, "Machine and method",
                       run_is_profile(run) ? profile_method_note : benchmark_method_note, table);
}
