"""The exit status and output of `explain`. tests/unit/lint_test.c tests the individual checks."""

import re

from support import CommandTestCase


class ExplainTest(CommandTestCase):
    def capture_finding_names(self, *arguments, severity="FAULT", status):
        """Returns the names of the findings of `severity` that `explain` prints on stderr."""
        result = self.run_growbench("explain", *arguments, "--format=csv", status=status)
        return re.findall(f"^{severity}: (.*?): ", result.stderr, re.M)

    def test_lints_multiple_element_sizes_by_default(self):
        spec = "expr:elem > 8 ? need : MAX(need, cap * 2)"
        self.assertEqual(self.capture_finding_names(spec, "--elem-size=1", status=0), [])
        self.assertEqual(self.capture_finding_names(spec, status=1), ["quadratic growth"])

    def test_note_severity_findings_do_not_affect_exit_status(self):
        names = self.capture_finding_names("cpython", severity="note", status=0)
        self.assertLessEqual(
            {"quadratic reserve loop", "thrash near empty", "too large to allocate"}, set(names)
        )

    def test_each_finding_kind_prints_its_details(self):
        """Checks the text output, because the CSV output contains only the capacity sequence."""
        doubling = "MAX(need, cap * 2)"
        for expression, expected_pattern in [
            ("need < 4 ? 4 : cap + cap / 8", "FAULT no progress: .*need=5, cap=4"),
            ("(int)cap * 2", f"FAULT arithmetic wraps: .*need={2**30 + 1}, .* it is {2**31}"),
            ("need + 1000", "FAULT quadratic growth: .*step is 1001"),
            ("need + (size_t)__builtin_sqrt(need)", "FAULT quadratic growth: .*outgrows"),
            (f"{doubling}; shrink_below=cap / 2; shrink_to=cap / 2", "2 append and 2 pop"),
            (f"{doubling}; shrink_below=cap / 4; shrink_to=cap - 1", "shrink thrash: .*draining"),
            ("MAX(need, size < cap ? cap * 2 : cap + cap / 4)", "cap=2 and need=3 give 3"),
        ]:
            with self.subTest(expression):
                output = self.capture_output(
                    "explain", f"expr:{expression}", "--elem-size=1", status=(0, 1)
                )
                self.assertRegex(output, expected_pattern)

    def test_verdict_shows_max_size(self):
        output = self.capture_output("explain", "expr:MAX(need, cap * 2); max=(1 << 31) - 1")
        self.assertIn("2,147,483,647", output)

    def test_table_shows_diagram_and_costs(self):
        output = self.capture_output("explain", "doubling", "--up-to=1024")
        self.assertIn("5 / 8 [#####...] grew", output)
        self.assertIn("cannot be reused", output)
        self.assertIn("0.999", output)  # Copies per append: (1 + 2 + ... + 512) / 1024.

    def test_step_option_exit_status_indicates_overflow_or_invalid_input(self):
        spec = "expr:MAX(need, cap * 3 / 2)"
        for step, status in [("10", 0), (2**64 // 3 + 1, 1), ("10,10", 2)]:
            self.run_growbench("explain", spec, "--step", step, "--elem-size=1", status=status)
