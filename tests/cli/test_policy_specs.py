"""Policy specs on the command line: expr:, file:, cpython:, geometric: and linear:."""

import random

from support import ORACLES, ROOT, CommandTestCase

POLICY_TEMPLATE = """#include <grow/policy.h>
static size_t grow_by_half(const struct grow_policy *policy, const struct grow_request *request)
{
    STATEMENTS
    return grow_usual_capacity(request, request->capacity + request->capacity / 2);
}
/* struct grow_policy commented_out = */
const struct grow_policy custom_policy = {.name = "half", .capacity = grow_by_half};
"""


class CompiledPolicyTest(CommandTestCase):
    def write_policy_file(self, statements=""):
        """Writes a policy that runs `statements` and then grows by 1.5. Returns its spec."""
        self.write_file("my policy.c", POLICY_TEMPLATE.replace("STATEMENTS", statements))
        return "file:my policy.c"

    def test_expression_has_same_counters_as_equivalent_builtin(self):
        spec = "expr: max( need,cap*2 ) ;shrink_to = cap/2; shrink_below=cap / 4"
        for workload in ["append", "pop-tail", "thrash"]:
            actual = self.capture_counters(spec, "-n", "5000", workload=workload)
            expected = self.capture_counters("doubling", "-n", "5000", workload=workload)
            self.assertEqual(
                actual.pop("subject"), "expr:MAX(need,cap*2); shrink_below=cap/4; shrink_to=cap/2"
            )
            self.assert_fields_equal(expected, **actual)

    def test_file_policy_produces_counters_and_times(self):
        spec = self.write_policy_file()
        self.assert_fields_equal(
            self.capture_counters(spec, "-n", "1000"), reallocs=18, capacity=1066
        )
        (row,) = self.capture_csv_rows("run", "--policy", spec, "-n", "1000", "--samples=2")
        self.assert_fields_equal(row, status="ok", reallocs="18")

    def test_lints_file_policy(self):
        spec = self.write_policy_file("if (request->op == GROW_OP_INSERT) return request->need;")
        output = self.capture_output("explain", spec, "--elem-size=1", status=1)
        self.assertIn("quadratic growth", output)

    def test_file_policy_can_call_libgrow(self):
        spec = self.write_policy_file(
            'policy = grow_policy_find("rust"); return policy->capacity(policy, request);'
        )
        (row,) = self.capture_csv_rows("run", "--policy", spec, "-n", "1000", "--samples=2")
        self.assert_fields_equal(row, status="ok", reallocs="9")

    def test_load_error_names_undefined_symbol(self):
        spec = self.write_policy_file("extern void missing_function(void); missing_function();")
        self.assertIn("missing_function", self.capture_output("count", "--policy", spec, status=2))

    def test_edited_copy_of_builtin_does_not_resolve_to_original(self):
        source = (ROOT / "src/policies/doubling.c").read_text()
        edited = source.replace("(new_capacity, new_capacity)", "(new_capacity, new_capacity / 2)")
        self.write_file("copy.c", edited)
        self.assert_fields_equal(self.capture_counters("file:copy.c", "-n", "1000"), capacity=1066)

    def test_compile_error_points_to_column_of_expression(self):
        stderr_output = self.run_growbench("explain", "expr:MAX(need, cpa * 2)", status=2).stderr
        self.assertIn("cpa", stderr_output.splitlines()[0].split("': ")[1])
        self.assertIn("\n    MAX(need, cpa * 2)\n              ^\n", stderr_output)

    def test_compile_error_points_to_line_of_file(self):
        spec = self.write_policy_file("undeclared_name;")
        self.assertIn("my policy.c:4", self.capture_output("explain", spec, status=2))

    def assert_policy_fails(self, spec, message_fragment):
        output = self.capture_output("count", "--policy", spec, "-n", "100", status=1)
        self.assertIn(message_fragment, output)

    def test_reports_policy_inputs_that_cause_division_by_zero(self):
        self.assert_policy_fails(
            "expr:need + 8 / (cap - 9) * 0", "divides by zero (or traps) for need=10, cap=9"
        )
        self.assert_policy_fails("expr:need; max=1/0", "max divides by zero")

    def test_reports_policy_inputs_that_cause_crash(self):
        spec = self.write_policy_file("if (request->need == 7) *(volatile int *)8 = 0;")
        self.assert_policy_fails(spec, "crashes for need=7, cap=6")

    def test_reports_policy_inputs_that_cause_infinite_loop(self):
        spec = self.write_policy_file('while (request->need == 7) __asm__ volatile("");')
        self.assert_policy_fails(spec, "(it hangs) for need=7")


class MaxSizeTest(CommandTestCase):
    SPEC = "expr:MAX(need, cap * 2); max=1000"

    def test_accepts_size_equal_to_max_size(self):
        self.assert_fields_equal(self.capture_counters(self.SPEC, "-n", "1000"), size=1000)

    def test_rejects_size_above_max_size(self):
        for n, workload in [(1001, "append"), (1000, "queue"), (1001, "presize")]:
            arguments = ["--policy", self.SPEC, "-n", n, "--workload", workload]
            for command in ["count", "run"]:
                output = self.capture_output(command, *arguments, status=2)
                self.assertRegex(output, r"\b1001 \w+.* max=1000")

    def test_suite_skips_case_above_max_size(self):
        self.write_file("sizes.ini", "[sizes]\nworkload=append\nn=10,1001\n")
        rows = self.capture_csv_rows(
            "run", "--suite=sizes.ini", "--policy", self.SPEC, "--samples=2"
        )
        self.assertEqual({row["n"]: row["status"] for row in rows}, {"10": "ok", "1001": "skipped"})

    def test_head_offset_counts_toward_max_size(self):
        spec = "expr:MIN(MAX(need, cap * 2), 1000); max=1000"
        arguments = ["--policy", spec, "--workload=queue", "--layout=offset", "-n", "900"]
        self.assertIn("max=1000", self.capture_output("count", *arguments, status=2))


class CPythonParametersTest(CommandTestCase):
    def test_one_quarter_overallocation_matches_patched_interpreter(self):
        rows = self.capture_csv_rows("count", "--policy=cpython:share=1/4", "-n", "10,1e3,1e6")
        self.assertEqual([row["reallocs"] for row in rows], ["2", "18", "49"])

    def test_defaults_match_interpreter_trace(self):
        for spec in ["cpython:share=1/8,add=6,round=4,min=0", "CPython: Share = 0.125", "cpython:"]:
            self.run_growbench("verify", "--policy", spec, ORACLES / "cpython-3.13.csv")

    def test_random_parameters_match_reference_formula(self):
        rng = random.Random(1)
        sizes = [0, 1, 2, 6, 7, 16]
        for _ in range(40):
            numerator, denominator = rng.randrange(4), rng.choice([1, 3, 4, 10, 16])
            addend = rng.choice(sizes)
            rounding = rng.choice(sizes) + 1
            min_capacity = rng.choice(sizes)
            capacities = [0]
            while capacities[-1] < 300:
                need = capacities[-1] + 1
                capacity = (need + need * numerator // denominator + addend) // rounding * rounding
                if capacity <= need:
                    capacity = (need + rounding - 1) // rounding * rounding
                capacities.append(max(min_capacity, capacity))
            spec = (
                f"cpython:share={numerator}/{denominator},"
                f"add={addend},round={rounding},min={min_capacity}"
            )
            self.assert_fields_equal(
                self.capture_counters(spec, "-n", 300),
                reallocs=len(capacities) - 1,
                requested_bytes=8 * sum(capacities),
            )

    def test_min_capacity_applies_only_to_growth(self):
        for workload, expected_capacity in [("presize", 3), ("pop-tail", 0), ("append", 32)]:
            counters = self.capture_counters("cpython:min=32", "-n", 3, workload=workload)
            self.assertEqual(counters["capacity"], expected_capacity, workload)


class FormulaParametersTest(CommandTestCase):
    def test_each_spec_key_produces_expected_capacity(self):
        for spec, rows, expected_capacity in [
            ("geometric:factor=3/2,add=24", ["a,append,25"], 60),
            ("geometric:factor=3/2,add=1/2,min=3", ["a,append,4"], 5),
            ("geometric:factor=3/2,add=-7,round=8,min=24", ["a,append,25"], 32),
            ("geometric:factor=2,of=need", ["a,extend,10"], 20),
            ("geometric:factor=2,of=size", ["a,reserve,9", "a,append,6", "a,extend,4"], 12),
            ("geometric:factor=2,first=8", ["a,reserve,2", "a,append,3"], 4),
            ("geometric:factor=2,min=3,bulk=repeat", ["a,extend,13"], 24),
            ("linear:add=10,bulk=repeat", ["a,extend,1000000000000001"], 10**15 + 10),
            ("linear:step=8,reserve=grow", ["a,reserve,9"], 16),
            ("linear:step=8,new=grow", ["a,new,9"], 16),
            ("linear:step=8,clear=keep", ["a,append,9", "a,clear"], 16),
            ("geometric:factor=2,shrink=1/4", ["a,append,16", "a,pop,12"], 16),
            ("geometric:factor=2,shrink=1/4,shrink_when=at", ["a,append,16", "a,pop,12"], 8),
            ("geometric:factor=2,shrink=1/4,shrink_to=half", ["a,append,16", "a,pop,13"], 8),
            ("geometric:factor=2,shrink=1/4,shrink_to=size", ["a,append,16", "a,pop,13"], 3),
        ]:
            counters = self.capture_counters(spec, workload=self.write_trace(*rows))
            self.assert_fields_equal(counters, subject=spec, capacity=expected_capacity)

    def test_worker_runs_same_policy_as_model(self):
        spec = "geometric:factor=3/2,add=2,round=4,shrink=1/3,clear=keep,shrink_to=half"
        (row,) = self.capture_csv_rows(
            "run", "--policy", spec, "--workload=every-op", "-n", "500", "--samples=2"
        )
        self.assert_fields_equal(row, status="ok")
