"""Tests the built-in policies against the oracles: traces captured from real runtimes."""

import re

from support import ORACLES, CommandTestCase


def get_oracle_policy(trace_text):
    return re.search("# policy=(.*)", trace_text)[1]


class OracleTest(CommandTestCase):
    def test_each_oracle_matches_only_its_policy(self):
        paths = sorted(ORACLES.glob("*.csv"))
        self.assertGreaterEqual(len(paths), 36)
        for path in paths:
            with self.subTest(path.name):
                policy = get_oracle_policy(path.read_text())
                (row,) = self.capture_csv_rows("verify", "--policy", policy, path)
                self.assertEqual(row["mismatches"], "0")
                self.assertGreater(int(row["rows"]), 1000)
                best, second_best = self.capture_csv_rows("verify", path)[:2]
                self.assertEqual(best["policy"], policy)
                self.assertNotEqual(second_best["mismatches"], "0")

    def test_reports_first_capacity_mismatch(self):
        # Line 12 shrinks a list from 32 to 4 elements. CPython 3.6 keeps a capacity of 4 + 0 + 3.
        (row,) = self.capture_csv_rows(
            "verify", "--policy", "cpython-3.6", ORACLES / "cpython-3.12.csv", status=1
        )
        self.assert_fields_equal(
            row,
            first_line="12",
            first_mismatch="line 12, remove 28 on a5: capacity 8 recorded, 7 expected",
        )

    def test_fails_if_no_builtin_policy_matches(self):
        self.write_trace("a,append,1,,1,77")
        rows = self.capture_csv_rows("verify", "trace.csv", status=1)
        self.assertEqual({row["mismatches"] for row in rows if ":" not in row["policy"]}, {"1"})

    def test_reports_mismatches_of_inexact_fit(self):
        capacities = [6, 9, 13, 19, 28, 42, 63, 94, 141, 211, 316, 474, 711, 1066, 2066, 3066]
        output = self.capture_output("verify", "-", input="\n".join(map(str, capacities)), status=1)
        self.assertRegex(output, "line 15, .* No policy matches.* 2 of 16 rows")

    def test_rejects_trace_without_capacities(self):
        self.write_trace("a,append,1,,1,", "a,free,0,,0,0")
        for arguments in [[], ["--policy=cpython"]]:
            output = self.capture_output("verify", *arguments, "trace.csv", status=2)
            self.assertIn("no observed capacities", output)

    def test_policies_without_oracle_match_their_source_code(self):
        self.assertEqual(self.capture_capacity_sequence("git", "--up-to=100"), [24, 60, 114])
        self.assertEqual(
            self.capture_capacity_sequence("msvc", "--up-to=13"), [1, 2, 3, 4, 6, 9, 13]
        )
        source_only_names = {
            row["name"] for row in self.capture_csv_rows("list") if "source only" in row["source"]
        }
        self.assertEqual(source_only_names, {"git", "msvc"})

    def test_php_and_v8_policies_shrink_capacity_after_removals(self):
        for rows in [["a,remove,99000,1000"], ["a,pop,99001", "a,insert,1,0"]]:
            trace = self.write_trace("a,append,100000", *rows)
            self.assert_fields_equal(
                self.capture_counters("php", workload=trace), size=1000, capacity=1024
            )
        self.assert_fields_equal(
            self.capture_counters("v8", "-n", "1000", workload="pop-head:pops=990"), capacity=28
        )


class UnrecordedOpTest(CommandTestCase):
    """Tests the warnings about ops that occur in none of a policy's oracle traces."""

    def capture_count_warning(self, policy, *arguments):
        """Returns the stderr of `count` for `policy` and `arguments`, with whitespace collapsed."""
        return " ".join(self.run_growbench("count", "--policy", policy, *arguments).stderr.split())

    def test_warns_only_about_ops_absent_from_oracles(self):
        recorded_ops_by_policy = {}
        for path in ORACLES.glob("*.csv"):
            text = path.read_text()
            recorded_ops = recorded_ops_by_policy.setdefault(get_oracle_policy(text), set())
            recorded_ops.update(re.findall(r"^\w+,(\w+),", text, re.M))
        rows = ["insert,1,0", "extend,1", "repeat,2", "pop,1", "pop_front,1", "remove,1,4"]
        for row in [*rows, "reserve,9", "clear", "shrink"]:
            op = row.split(",")[0]
            arguments = ["--workload", self.write_trace("a,append,5", f"a,{row}")]
            for policy, recorded_ops in recorded_ops_by_policy.items():
                has_warning = f" {op} in " in self.capture_count_warning(policy, *arguments)
                self.assertEqual(has_warning, op not in recorded_ops, (policy, op))
            self.assertEqual(self.capture_count_warning("doubling", *arguments), "")
            self.assertIn("any op in", self.capture_count_warning("git", *arguments))

    def test_warns_about_partially_recorded_ops(self):
        for policy, rows, arguments, expected_fragment in [
            ("rust", ["a,append,1"], ["--elem-size=1025"], "above 1 KiB"),
            ("ruby", ["a,insert,1,0"], [], "insert at the end"),
            ("julia", ["a,append,5", "a,remove,1,0"], [], "remove short of the end"),
            ("v8", ["a,append,20000", "a,pop_front,1"], [], "pop_front past 16382"),
            (
                "java",
                ["a,append,1", "a,clear", "a,shrink", "a,append,1"],
                [],
                "after a shrink to 0",
            ),
        ]:
            warning = self.capture_count_warning(
                policy, "--workload", self.write_trace(*rows), *arguments
            )
            self.assertIn(expected_fragment, warning)

    def test_every_command_warns_about_unrecorded_op(self):
        case_arguments = ["--workload=repeat", "-n", "1000"]
        for command, run_directory in [
            (["run", "--policy=rust", "--samples=2"], "results/latest"),
            (["compare", "rust", "doubling"], "results/compare"),
        ]:
            result = self.run_growbench(*command, *case_arguments, "--format=json")
            self.assertIn("repeat in repeat (rust)", " ".join(result.stderr.split()))
            self.assertIn("never recorded", self.capture_output("report", run_directory))
            summary = (self.directory / run_directory / "summary.md").read_text()
            self.assertIn("never recorded", summary)
        check_command = ["check", "--policy=rust", "--layer=counters", "--baseline=b.csv"]
        self.run_growbench(*check_command, *case_arguments, "--accept")
        self.assertIn("never recorded", self.capture_output(*check_command, *case_arguments))
        self.assertIn(
            "not recorded from its runtime: repeat", self.capture_output("explain", "rust")
        )
