#include "report/sections/unrecorded_ops.h"

char *format_unrecorded_ops(const struct run *run)
{
    const GArray *entries = run->metadata.unrecorded_ops;
    if (!entries->len)
        return nullptr;
    GString *text = g_string_new(
        "These ops were never recorded from the policy's runtime, which may differ on them: ");
    for (size_t i = 0; i < entries->len; i++) {
        const struct unrecorded_ops *ops = &g_array_index(entries, struct unrecorded_ops, i);
        g_string_append_printf(text, "%s%s (", i ? "; " : "", ops->description);
        for (size_t j = 0; j < ops->policy_labels->len; j++)
            g_string_append_printf(text, "%s%s", j ? ", " : "",
                                   (const char *)ops->policy_labels->pdata[j]);
        g_string_append_c(text, ')');
    }
    g_string_append_c(text, '.');
    return g_string_free(text, false);
}

void add_unrecorded_ops_warning(struct document *document, const struct run *run)
{
    g_autofree char *text = format_unrecorded_ops(run);
    if (text)
        document_add_warning(document, "Not recorded", text);
}
