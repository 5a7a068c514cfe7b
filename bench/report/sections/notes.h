/* Sentences that several charts and tables have in their notes. */
#ifndef REPORT_SECTIONS_NOTES_H
#define REPORT_SECTIONS_NOTES_H

#define POLICY_TIMING_NOTE                                                                         \
    "A rule is timed in growbench's own array, not in the language or library it is named after. " \
    " "
#define SAMPLE_RANGE_NOTE "Points are medians, and bars span all samples. "

#endif
