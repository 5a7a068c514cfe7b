/* Renders junit.xml, which lists the gate's checks for a CI system. */
#include "report/markup.h"
#include "report/output/output.h"

static void append_test_case(GString *output, const struct test_result *test)
{
    static const char *const element_names[] = {[TEST_PASSED] = "system-out",
                                                [TEST_SKIPPED] = "skipped",
                                                [TEST_FAILED] = "failure",
                                                [TEST_ERROR] = "error"};
    const char *element = element_names[test->state];
    g_string_append_printf(output, "  <testcase classname=\"growbench.%s\" name=\"", test->layer);
    append_escaped_xml(output, test->name);
    g_string_append_printf(output, "\"><%s%s", element,
                           test->state == TEST_PASSED ? ">" : " message=\"");
    append_escaped_xml(output, test->detail);
    g_string_append(output, test->state == TEST_PASSED ? "" : "\">");
    if (test->state >= TEST_FAILED) {
        g_string_append_printf(output, "%s. To reproduce: ", test->result);
        append_escaped_xml(output, test->command);
    }
    g_string_append_printf(output, "</%s></testcase>\n", element);
}

GString *document_render_junit(const struct document *document)
{
    GString *output = g_string_new(nullptr);
    size_t state_counts[TEST_ERROR + 1] = {};
    for (size_t i = 0; i < document->tests->len; i++) {
        const struct test_result *test = &g_array_index(document->tests, struct test_result, i);
        state_counts[test->state]++;
        append_test_case(output, test);
    }
    g_autofree char *start_tag = g_strdup_printf(
        "<testsuite name=\"growbench\" tests=\"%u\" failures=\"%zu\" errors=\"%zu\">\n",
        document->tests->len, state_counts[TEST_FAILED], state_counts[TEST_ERROR]);
    return g_string_append(g_string_prepend(output, start_tag), "</testsuite>\n");
}
