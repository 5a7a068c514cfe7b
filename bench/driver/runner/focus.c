#include "driver/runner/focus.h"

#include "util/names.h"

const struct subject *find_default_focus_subject(const struct case_list *list)
{
    const struct subject *first_policy = nullptr;
    bool has_suite_focus = false, has_container = false;
    for (size_t i = 0; i < list->cases->len; i++) {
        const struct bench_case *bench_case = list->cases->pdata[i];
        const struct subject *subject = bench_case->subject;
        if (subject->adapter_path)
            return subject;
        has_suite_focus |= subject == list->focus;
        if (subject_is_container(subject))
            has_container = true;
        else if (!first_policy)
            first_policy = subject;
    }
    if (has_suite_focus)
        return list->focus;
    return has_container && !list->is_brief ? first_policy : nullptr;
}

/* The forms of a subject's name that --focus accepts, in descending order of precedence. */
enum subject_name_form { NAME_FORM_LABEL, NAME_FORM_PREFIXED, NAME_FORM_FULL, NAME_FORM_COUNT };

static char *format_subject_name(const struct run *run, struct subject_id subject,
                                 enum subject_name_form form)
{
    if (form == NAME_FORM_FULL)
        return g_strdup(subject.name);
    if (form == NAME_FORM_PREFIXED && subject.is_container)
        return g_strconcat("peer:", subject.name, nullptr);
    return g_strdup(run_get_subject_label(run, subject));
}

bool set_focus_subject_by_name(struct run *run, const char *name, GError **error)
{
    /* Parallel arrays: each distinct name, and the subject that it identifies. */
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) subjects = g_array_new(false, false, sizeof(struct subject_id));
    for (enum subject_name_form form = 0; form < NAME_FORM_COUNT; form++) {
        for (size_t i = 0; i < run->results->len; i++) {
            const struct case_result *result = run->results->pdata[i];
            const struct subject_id subject = case_key_get_subject(&result->key);
            g_autofree char *subject_name = format_subject_name(run, subject, form);
            if (g_ptr_array_find_with_equal_func(names, subject_name, g_str_equal, nullptr))
                continue;
            g_ptr_array_add(names, g_steal_pointer(&subject_name));
            g_array_append_val(subjects, subject);
        }
    }
    g_ptr_array_add(names, nullptr);

    const int index = name_require_index("focus", name, (const char *const *)names->pdata, error);
    if (index < 0)
        return false;
    run->metadata.focus = g_array_index(subjects, struct subject_id, index);
    return true;
}
