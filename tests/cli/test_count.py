"""Tests `count` against values measured on real interpreters or calculated manually."""

import csv
import json
import unittest

from support import ORACLES, SANITIZED, CommandTestCase

POLICIES_SINCE_3_9 = ["cpython-3.9", "cpython-3.11", "cpython", "cpython-3.15"]
CPYTHON_POLICIES = ["cpython-3.6", *POLICIES_SINCE_3_9]


class CPythonPolicyTest(CommandTestCase):
    def test_appends_match_measured_resize_count_and_capacity(self):
        for n, expected_3_6, expected_since_3_9 in [
            ("1000", (27, 1120), (28, 1100)),
            ("1e6", (85, 1087175), (86, 1056084)),
            ("1e7", (104, 10190999), (106, 11136888)),
            ("1e15", (261, 1094372231913251), (262, 1063063214122272)),
        ]:
            for policy in CPYTHON_POLICIES:
                row = self.capture_counters(policy, "-n", n)
                expected = expected_since_3_9 if policy in POLICIES_SINCE_3_9 else expected_3_6
                self.assertEqual((row["reallocs"], row["capacity"]), expected)

    def test_new_list_has_exact_capacity_and_repeated_list_overallocates(self):
        for policy in CPYTHON_POLICIES:
            self.assert_fields_equal(
                self.capture_counters(policy, "-n", "10", workload="presize"), capacity=10
            )
            repeated = self.capture_counters(policy, "-n", "10", workload="repeat")
            self.assert_fields_equal(repeated, capacity=12 if policy in POLICIES_SINCE_3_9 else 17)

    def test_append_and_pop_on_empty_list_always_resize(self):
        trace = self.write_trace(*["a,append,1", "a,pop,1"] * 100)
        for policy in CPYTHON_POLICIES:
            self.assert_fields_equal(self.capture_counters(policy, workload=trace), reallocs=200)

    def test_pops_match_measured_capacity_sequence(self):
        common_capacities = [1100, 620, 352, 200, 116, 68, 40, 24, 16, 12, 8, 4, 0]
        expected_by_policy = {
            "cpython-3.6": [1120, 634, 361, 207, 120, 72, 45, 29, 20, 16, 10, 7, 5, 4, 0],
            "cpython-3.15": [1100, 620, 352, 200, 116, 68, 40, 24, 0],
            **dict.fromkeys(["cpython-3.9", "cpython-3.11", "cpython"], common_capacities),
        }
        workloads = [f"--workload=pop-tail:pops={pop_count}" for pop_count in range(1001)]
        for policy, capacities in expected_by_policy.items():
            rows = self.capture_csv_rows("count", "--policy", policy, "-n", "1000", *workloads)
            self.assertEqual(list(dict.fromkeys(int(row["capacity"]) for row in rows)), capacities)

    def test_resolves_version_to_policy(self):
        for version, expected_policy in [
            ("3.8", "cpython-3.6"),
            ("3.10", "cpython-3.11"),
            ("3.10.4", "cpython-3.9"),
            ("3.13.2", "cpython"),
            ("3.15.0", "cpython"),
            ("3.15.1", "cpython-3.15"),
        ]:
            self.assert_fields_equal(
                self.capture_counters(f"CPython-{version}", "-n", "1"), subject=expected_policy
            )


class ModelTest(CommandTestCase):
    def test_counters_match_closed_forms_at_1e15(self):
        n = 10**15
        triangular_bytes = 8 * n * (n - 1) // 2
        self.assert_fields_equal(
            self.capture_counters("exact-fit", "-n", n),
            reallocs=n,
            copy_bytes=triangular_bytes,
            requested_bytes=triangular_bytes + 8 * n,
            peak_copy_bytes=8 * (2 * n - 1),
            largest_copy_bytes=8 * (n - 1),
        )
        self.assert_fields_equal(
            self.capture_counters("exact-fit", "-n", n, workload="pop-tail"),
            reallocs=n,
            copy_bytes=triangular_bytes,
            shifted_bytes=0,
        )
        self.assert_fields_equal(
            self.capture_counters("doubling", "-n", n),
            reallocs=51,
            capacity=2**50,
            copy_bytes=8 * (2**50 - 1),
        )
        for policy in ["cpython", "cpython-3.6", "doubling", "exact-fit", "ruby", "v8"]:
            self.assert_fields_equal(
                self.capture_counters(policy, "-n", n, workload="pop-head"),
                ops=n,
                size=0,
                shifted_bytes=triangular_bytes,
            )
        resize_count = n // 1000
        self.assert_fields_equal(
            self.capture_counters("linear:step=1000", "-n", n),
            reallocs=resize_count,
            mean_wasted_bytes=8 * 999 // 2,
            copy_bytes=8 * 1000 * resize_count * (resize_count - 1) // 2,
        )

    def test_counters_match_real_array_for_each_workload(self):
        workloads = [
            "append",
            "pop-tail",
            "pop-head:pops=70",
            "insert-head",
            "queue:rounds=900",
            "extend:chunk=7",
            "presize",
            "repeat",
            "thrash",
            "reserve-loop",
            "every-op",
            "lengths:lengths.csv",
            "trace:trace.csv",
        ]
        trace_lines = (ORACLES / "cpython-3.12.csv").read_text().splitlines()
        self.write_trace(*trace_lines[5:25], ",start", *trace_lines[25:57])
        self.write_file("lengths.csv", "length,arrays\n0,3\n1,5\n7,4\n90,3\n")
        flags = [f"--workload={workload}" for workload in workloads]
        flags += ["-n", "101", "--layout", "flat,offset,ring"]
        flags += ["--policy", "cpython,exact-fit,v8,php", "--policy", "linear:step=5"]
        self.run_growbench(
            "check", "--accept", "--layer", "counters", "--baseline", "measured.csv", *flags
        )
        lines = [
            line
            for line in (self.directory / "measured.csv").read_text().splitlines()
            if line[0] != "#"
        ]
        measured = {
            (row["subject"], row["layout"], row["workload"], row["metric"]): row["value"]
            for row in csv.DictReader(lines)
        }
        rows = self.capture_csv_rows("count", *flags)
        self.assertEqual(len(rows), 13 * 3 * 5)
        for row in rows:
            for metric in list(row)[7:]:
                key = (row["subject"], row["layout"], row["workload"], metric)
                self.assertEqual(row[metric], measured[key], key)

    def test_long_running_queue_has_bounded_memory_and_resize_count(self):
        for policy in ["cpython", "doubling", "tuned"]:
            for layout in ["offset", "ring"]:
                row = self.capture_counters(
                    policy, "-n", "1000", "--layout", layout, workload="queue:rounds=1e15"
                )
                self.assertLessEqual(row["peak_bytes"], 8 * 4096)
                self.assertLessEqual(row["shifted_bytes"], 2 * 8 * 10**15)
                self.assertLessEqual(row["reallocs"], 5)

    def test_tuned_policy_matches_calculated_capacities(self):
        self.assertEqual(
            self.capture_capacity_sequence("tuned", "--up-to=9000"),
            [4, 16, 64, 256, 1024, 4096, 8192, 16384],
        )
        self.assert_fields_equal(
            self.capture_counters("tuned", "-n", "1000", workload="reserve-loop"),
            reallocs=6,
            capacity=1024,
        )

    def test_geometric_policy_matches_calculated_capacities(self):
        spec = "geometric:factor=3/2,min=4,shrink=1/4"
        self.assertEqual(
            self.capture_capacity_sequence(
                "Geometric:shrink=0.25, factor=1.5,min=4", "--up-to", "20"
            ),
            [4, 6, 9, 13, 19, 28],
        )
        self.assert_fields_equal(
            self.capture_counters(spec, "-n", "20", workload="pop-tail:pops=13"),
            subject=spec,
            capacity=28,
        )
        self.assert_fields_equal(
            self.capture_counters(spec, "-n", "20", workload="pop-tail:pops=14"), capacity=9
        )

    def test_json_quotes_integers_above_2_pow_53(self):
        (row,) = json.loads(
            self.run_growbench("count", "--policy=exact-fit", "--size=1e15", "--format=json").stdout
        )
        self.assert_fields_equal(row, ops=10**15, copy_bytes=str(4 * 10**15 * (10**15 - 1)))

    def test_size_zero_produces_zero_counters(self):
        for workload in ["append", "pop-head", "queue", "thrash", "extend:chunk=3", "reserve-loop"]:
            self.assert_fields_equal(
                self.capture_counters("cpython", "-n", "0", workload=workload),
                ops=0,
                reallocs=0,
                mean_wasted_bytes=0,
            )

    def test_fails_when_iteration_limit_is_exceeded(self):
        self.assertIn(
            "budget", self.capture_output("count", "--policy", "expr:need", "-n", "1e12", status=3)
        )


class UsageErrorTest(CommandTestCase):
    def test_rejects_invalid_arguments_with_cause(self):
        for command_line, expected_error in [
            ("count --policy dubling", "did you mean doubling"),
            ("count --workload pop-haed", "pop-head"),
            ("run --peer std-vectr", "std-vector"),
            ("run --suite quik", "quick"),
            ("cuont", "count"),
            ("count -n -5", "negative"),
            ("count -n 1.5", "whole"),
            ("count -n 1e30", "overflow"),
            ("count -n 2e18", "overflow"),
            ("count -n 1,000", "ambiguous"),
            ("count --elem-size 0", "at least 1"),
            ("count --workload extend", "chunk="),
            ("count --workload extend:chunk=0", "out of range"),
            ("count --policy geometric:factor=1", "above 1"),
            ("count --workload trace:none.csv", "none.csv"),
            ("count --format xml", "csv"),
            ("count stray", "stray"),
            ("run --elem-size 7", "4096"),
            ("tune --max-waste 25", "25%"),
        ]:
            with self.subTest(command_line):
                result = self.run_growbench(*command_line.split(), status=2)
                self.assertIn(expected_error, result.stderr)
                self.assertEqual(result.stdout, "")

    def test_rejects_compiled_policy_in_suite_file(self):
        self.write_file("custom.ini", "[one]\npolicy=expr:need\n")
        self.assertIn(
            "command line", self.capture_output("count", "--suite", "custom.ini", status=2)
        )

    def test_flag_overrides_one_suite_axis(self):
        rows = self.capture_csv_rows("count", "--suite", "quick", "-n", "7")
        self.assertEqual({row["n"] for row in rows}, {"7"})
        self.assertEqual({row["workload"] for row in rows}, {"append", "pop-tail", "pop-head"})

    @unittest.skipIf(SANITIZED, "checks only the suite files, and takes a minute under ASan")
    def test_expands_every_builtin_suite(self):
        for suite in [
            row["name"] for row in self.capture_csv_rows("list") if row["kind"] == "suite"
        ]:
            # To limit the run time, `flags` overrides either the sizes or the subjects. Together,
            # the two runs parse both axes of the suite.
            for flags in [["-n", "10"], ["--policy=rust", "--layout=flat"]]:
                self.assertTrue(self.capture_csv_rows("count", "--suite", suite, *flags))

    @unittest.skipIf(SANITIZED, "ASan cannot run under an address space limit")
    def test_reports_out_of_memory_as_error(self):
        self.write_trace(*(f"a{i},append,1,,1,4" for i in range(900000)))
        count_arguments = ["count", "--workload=trace:trace.csv"]
        for arguments in [
            ["verify", "trace.csv"],
            count_arguments,
            [*count_arguments, "--policy=cpython"],
        ]:
            for limit_kib in [30000, 41000, 52000]:
                wrapper = ["sh", "-c", f'ulimit -v {limit_kib}; exec "$@"', "sh"]
                result = self.run_command(*wrapper, self.executable, *arguments, status=3)
                self.assertIn("out of memory", result.stderr)


class SuiteFileTest(CommandTestCase):
    def expand_suite(self, text):
        """Returns the (subject, n) pair of each case in the suite file `text`."""
        self.write_file("custom.ini", text)
        return [
            (row["subject"], row["n"])
            for row in self.capture_csv_rows("count", "--suite=custom.ini")
        ]

    def test_accepts_suite_file_syntax_variants(self):
        expected = [(policy, n) for policy in ["rust", "go"] for n in ["1", "2"]]
        for text in [
            "[a]\npolicy=rust;go;\nn=1,2,\n",
            "\ufeff[Suite]\r\nBudget = 5\r\n\r\n; mine\r\n[ a ]\r\n Policy = rust; go\r\nN = 1;2;\r\n",
            "[a]\npolicy=rust\nn=1,2\nCounters_Only=Yes\n[b]\npolicy=go\nn=1,2",
        ]:
            self.assertEqual(self.expand_suite(text), expected)

    def test_resolves_include_relative_to_suite_file(self):
        (self.directory / "sub").mkdir()
        self.write_file("sub/inner.ini", "[a]\npolicy=go\nn=3\n")
        self.write_file("sub/outer.ini", "[suite]\ninclude=inner.ini;\n")
        (row,) = self.capture_csv_rows("count", "--suite=sub/outer.ini")
        self.assert_fields_equal(row, subject="go", n="3")

    def test_rejects_duplicate_unknown_and_malformed_entries(self):
        for text, expected_error in [
            ("[a]\nn=1\n[a]\nn=2\n", ":3: duplicate group [a]"),
            ("[a]\nn=1\nN=2\n", ":3: n is given twice"),
            ("[suite]\nbugdet=5\n[a]\n", ":2: unknown key 'bugdet'"),
            ("[suite]\npolicy=rust\n[a]\n", ":2: unknown key 'policy'"),
            ("[a]\ncounter-only=true\n", "did you mean counters-only"),
            ("[a]\nn[de]=5\n", ":2: unknown key"),
            ("[a]\ncounters-only=maybe\n", "write true or false"),
            ("[a]\nworkload=\n[b]\n", ":2: workload has no value"),
            ("My suite\n[a]\n", ":1: 'My suite' is not"),
            ("[a]\n".encode("utf-16"), "UTF-8"),
        ]:
            self.write_file("custom.ini", text)
            self.assertIn(
                expected_error, self.capture_output("count", "--suite=custom.ini", status=2)
            )
