#include "report/sections/case_names.h"

char *format_labeled_case_name(const struct run *run, struct case_key key,
                               struct subject_id subject)
{
    key.subject = run_get_subject_label(run, subject);
    return case_key_format(&key);
}

char *format_key_without_subject(struct case_key key)
{
    key.subject = "";
    return g_strchug(case_key_format(&key));
}

char *format_shared_case_name(const struct run *run, const struct case_result *result)
{
    struct case_key key = result->key;
    if (run->metadata.uses_default_resize_methods)
        key.resize_method = "";
    if (run_compares_layouts(run))
        key.layout = "";
    return format_key_without_subject(key);
}
