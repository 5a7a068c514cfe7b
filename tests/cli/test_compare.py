"""End-to-end tests of `compare` and `tune`, whose times come from stub workers.

The unit tests of bench/analysis check the thresholds and the choice of the best and worst cases.
"""

import re
import unittest

from support import APPLICATION_WORKLOADS, SANITIZED, CommandTestCase, make_fixed_time_worker, slow


class StubTimeTestCase(CommandTestCase):
    def set_case_times(self, ns_by_pattern=None):
        """Sets each case's ns per op to its first match in `ns_by_pattern`, or to 100.

        The keys are shell patterns for "POLICY,ALLOCATOR,ELEM_SIZE": worker arguments 5, 8 and 9.
        """
        branches = {**(ns_by_pattern or {}), "*": 100}
        script = "".join(f"{pattern}) ns={ns} ;; " for pattern, ns in branches.items())
        self.use_stub_workers(f'case "$5,$8,$9" in {script}esac; ' + make_fixed_time_worker("$ns"))

    def read_output_file(self, relative_path):
        return (self.directory / "results" / relative_path).read_text()


class CompareTest(StubTimeTestCase):
    def write_call_site_trace(self, metadata):
        """Writes a trace of 1000 appends with call site `metadata`. Returns a --workload option."""
        self.write_file("site.csv", f"# recorded: {metadata}\narray,op,count\na,append,1000\n")
        return "--workload=trace:site.csv"

    def test_reports_time_difference_in_terminal_summary_and_chart(self):
        self.set_case_times({"doubling,*": 112})
        output = self.capture_output(
            "compare", "doubling", "msvc", "-n", "1000,2000", "--workload=append"
        )
        self.assertIn("12% faster on append at n = 1e3 to 2e3", output)
        self.assertIn(
            "| append n=1000 | 112 | 100 | 12 | 0.89 (0.89-0.89) | faster |",
            self.read_output_file("compare/summary.md"),
        )
        self.assertTrue((self.directory / "results/compare/charts/compare.svg").exists())

    def test_reports_retained_memory_and_missing_shrink(self):
        self.set_case_times()
        (row,) = self.capture_csv_rows(
            "compare", "doubling", "rust", "--workload=pop-tail", "-n", "3e5"
        )
        self.assert_fields_equal(
            row, end_bytes=str(8 * 2**19), saved_ns_per_op="0", saved_cpu_share=""
        )
        self.assertLess(int(row["base_end_bytes"]), 100)
        output = self.capture_output("report", "results/compare")
        self.assertRegex(output, r"Keeps .* 4\.00 MiB .* pop-tail n=300000")
        self.assertIn("B does not shrink on pop-tail", output)

    def test_times_application_workloads_by_default(self):
        # Only the workload `strings` has 1-byte elements.
        self.set_case_times({"msvc,*,1": 150, "msvc,*": 50})
        rows = self.capture_csv_rows("compare", "doubling", "msvc", "-n", "100")
        ratios = {row["workload"]: row["ratio"] for row in rows}
        self.assert_fields_equal(
            ratios, **dict.fromkeys(APPLICATION_WORKLOADS, "0.5") | {"strings": "1.5"}
        )

    def test_summary_reports_worst_case_excluded_from_mean(self):
        self.set_case_times({"exact-fit,*,1": 107, "exact-fit,*,8": 2770})
        self.run_growbench(
            "compare", "doubling", "exact-fit", "--workload=strings,append", "-n", "1e3"
        )
        self.assertRegex(
            self.read_output_file("compare/summary.md"),
            r"\*\*B takes 1\.07x .* on strings .* 27\.70x on append n=1000",
        )

    def test_named_application_workload_has_one_default_size(self):
        self.set_case_times()
        rows = self.capture_csv_rows("compare", "doubling", "rust", "--workload=Strings,presize")
        cases = [(row["workload"], int(row["n"])) for row in rows]
        default_sizes = [10, 33, 100, 300, 1000, 3000, 10000, 33000, 100000, 300000, 1000000]
        self.assertEqual(cases, [*(("presize", n) for n in default_sizes), ("strings", 600000)])

    @slow
    def test_detects_large_difference_with_real_workers(self):
        (row,) = self.capture_csv_rows(
            "compare", "doubling", "exact-fit", "--workload=append", "-n", "1e4"
        )
        self.assertEqual(row["verdict"], "slower")

    def test_predicts_saving_in_profiled_program(self):
        # The stub fails unless argument 7 is the call site's resize method.
        self.use_stub_workers(
            '[ "$7" = copy ] || exit 1; [ "$5" = rust ] && ns=30 || ns=50; '
            r'"$REAL" "$@" | sed "s/\"first_ns_per_op\":[^}]*/\"first_ns_per_op\":$ns/"'
        )
        workload = self.write_call_site_trace(
            "move=copy reallocs=1000 program_ms=10 heap_bytes=160000 scale=2 copy_ns_per_byte=1.02"
        )
        (row,) = self.capture_csv_rows("compare", "exact-fit", "rust", workload)
        saved_copy_bytes = 8 * (sum(range(1000)) - sum(2**power for power in range(2, 10)))
        expected_ms = 2 * (20 * 1000 + saved_copy_bytes) / 1e6
        self.assertAlmostEqual(float(row["saved_program_ms"]), expected_ms, places=4)
        self.assertAlmostEqual(float(row["saved_cpu_share"]), expected_ms / 10, places=4)
        self.assert_fields_equal(row, saved_heap_bytes=str(2 * 8 * (1000 - 1024)))
        self.assertRegex(
            self.capture_output("report", "results/compare"),
            r"Program .* saves about 8\.02 ms.* 80% .* costs 384 B.* 0\.2%",
        )

    def test_prediction_requires_base_to_match_call_site(self):
        self.set_case_times()
        workload = self.write_call_site_trace(
            "move=realloc reallocs=11 program_ms=10 heap_bytes=1e5 scale=1 copy_ns_per_byte=0"
        )
        for arguments, has_prediction in [
            (["geometric:factor=2", "cpython"], True),
            (["cpython", "doubling"], False),
            (["doubling", "cpython", "--elem-size=256"], False),
            (["doubling", "cpython", "--move=copy"], False),
        ]:
            (row,) = self.capture_csv_rows("compare", *arguments, workload)
            self.assertEqual(bool(row["saved_cpu_share"]), has_prediction, arguments)

    def test_finds_no_difference_between_identical_subjects(self):
        self.set_case_times()
        (row,) = self.capture_csv_rows(
            "compare", "doubling", "doubling", "-n", "1000", "--workload=append"
        )
        self.assert_fields_equal(row, verdict="same", base_reallocs="11", reallocs="11")
        self.assertEqual(row["base_mean_wasted_bytes"], row["mean_wasted_bytes"])

    @unittest.skipIf(SANITIZED, "it exhausts the model's budget five times; test_count does once")
    def test_case_without_counters_has_no_verdict(self):
        self.set_case_times()
        workload = "--workload=reserve-loop"
        output = self.capture_output("compare", "doubling", "rust", workload, "-n", "1e9", status=3)
        self.assertNotIn("the same", output)
        self.assertIn("under A, doubling: the model's budget", output)
        self.assertRegex(output, "Memory There is no verdict.*: reserve-loop n=1000000000")

        rows = self.capture_csv_rows("compare", "doubling", "rust", workload, "-n", "100,1e9")
        self.assertEqual([row["verdict"] for row in rows], ["same", "not timed"])
        self.assertEqual([row["base_reallocs"] for row in rows], ["100", ""])

        self.run_growbench("run", "--policy=doubling", workload, "-n", "100,1e9", "--samples=2")
        rows = self.capture_csv_rows("report", "results/latest", "results/latest")
        self.assertEqual([row["counters"] for row in rows], ["same", "not counted"])

    def test_reads_trace_from_stdin(self):
        self.set_case_times()
        trace = "array,op,count\na,append,1000\n"
        (row,) = self.capture_csv_rows(
            "compare", "doubling", "cpython", "--workload=trace:-", input=trace
        )
        self.assert_fields_equal(row, base_reallocs="11", reallocs="28", verdict="same")

    def test_times_each_allocator_separately(self):
        self.set_case_times({"msvc,system-4k,*": 150})
        options = ["-n", "1000", "--workload=append", "--malloc=system,system-4k"]
        rows = self.capture_csv_rows("compare", "doubling", "msvc", *options)
        self.assertEqual(
            {row["malloc"]: row["verdict"] for row in rows},
            {"system": "same", "system-4k": "slower"},
        )


class CompareLayoutsTest(StubTimeTestCase):
    CASE_OPTIONS = ("--workload=pop-head", "-n", "100")

    def setUp(self):
        super().setUp()
        # The warm and cold times are 20 ns per op for a ring or a std::deque, and otherwise 100.
        self.use_stub_workers(
            'case "$*" in *ring*|*std-deque*) ns=20 ;; *) ns=100 ;; esac; '
            f"({make_fixed_time_worker('$ns')}) | "
            r'sed "s/\"first_ns_per_op\":[^}]*/\"first_ns_per_op\":$ns/"'
        )

    def test_runs_base_in_first_layout_and_head_in_second(self):
        for base_layout, layout, ratio in [("flat", "ring", "0.2"), ("ring", "flat", "5")]:
            (row,) = self.capture_csv_rows(
                "compare", "rust", "rust", f"--layout={base_layout},{layout}", *self.CASE_OPTIONS
            )
            self.assert_fields_equal(row, base_layout=base_layout, layout=layout, ratio=ratio)

    def test_stored_run_names_both_layouts(self):
        self.run_growbench("compare", "rust", "rust", "--layout=flat,ring", *self.CASE_OPTIONS)
        self.run_growbench("report", "results/compare")
        summary = self.read_output_file("compare/summary.md")
        self.assertRegex(summary, r"(?s)A is rust flat .*B is rust ring ")
        self.assertIn("B (rust ring) takes 0.20x the time of A (rust flat) on pop-head", summary)
        self.assertNotIn("layout=ring", summary)
        self.assertRegex(
            self.read_output_file("compare/charts/compare.svg"), "rust ring.*rust flat"
        )

    def test_failed_case_names_layout_of_failed_side(self):
        self.use_stub_workers(
            'case "$*" in *flat*) exit 1 ;; esac; ' + make_fixed_time_worker("100"), name="failing"
        )
        output = self.capture_output(
            "compare", "rust", "rust", "--layout=flat,ring", *self.CASE_OPTIONS, status=3
        )
        self.assertIn("rust flat pop-head n=100", output)

    def test_other_arguments_compare_each_layout_separately(self):
        for head_policy, layouts in [
            ("msvc", ["flat", "ring"]),
            ("rust", ["flat", "offset", "ring"]),
            ("rust", ["ring", "ring"]),
        ]:
            rows = self.capture_csv_rows(
                "compare", "rust", head_policy, "--layout", ",".join(layouts), *self.CASE_OPTIONS
            )
            self.assertCountEqual([row["layout"] for row in rows], set(layouts))
            self.assertEqual({row["verdict"] for row in rows}, {"same"})
            self.assertNotIn("base_layout", rows[0])

    def test_predicts_scaled_saving_if_base_is_flat(self):
        self.write_file(
            "site.csv",
            "# recorded: move=copy reallocs=11 program_ms=10 heap_bytes=1e5 scale=20"
            " copy_ns_per_byte=0\narray,op,count\na,append,1000\na,pop_front,500\n",
        )
        expected_ms = f"{20 * (100 - 20) * 1500 / 1e6:g}"
        for arguments, saved_ms in [
            (["libstdcxx", "--layout=flat,ring"], expected_ms),
            (["libstdcxx", "--layout=ring,flat"], ""),
            (["peer:std-deque"], expected_ms),
        ]:
            (row,) = self.capture_csv_rows(
                "compare", "libstdcxx", *arguments, "--workload=trace:site.csv"
            )
            self.assertEqual(row["saved_program_ms"], saved_ms, arguments)


class TuneTest(StubTimeTestCase):
    def test_results_satisfy_max_waste_option_and_match_their_expressions(self):
        self.set_case_times()
        for workload, mean_live_bytes in [("append", 8 * 3001 / 2), ("pop-tail", 8 * 2999 / 2)]:
            rows = self.capture_csv_rows(
                "tune", "-n", "3000", "--workload", workload, "--max-waste=40%", "--samples=2"
            )
            self.assertTrue(rows)
            for row in rows:
                spec_counters, expression_counters = (
                    self.capture_counters(policy, "-n", "3000", workload=workload)
                    for policy in (row["subject"], "expr:" + row["expression"])
                )
                del spec_counters["subject"]
                self.assert_fields_equal(expression_counters, **spec_counters)
                wasted_bytes = spec_counters["mean_wasted_bytes"]
                self.assertLessEqual(wasted_bytes / (wasted_bytes + mean_live_bytes), 0.4)
        self.assertIn("shrink=", rows[0]["subject"])

    def test_reports_fastest_policy_and_its_ties(self):
        self.set_case_times({"*factor=17/16*": 100, "*,*": 99})
        output = self.capture_output("tune", "--workload=append", "-n", "3000", "--samples=2")
        self.assertRegex(output, r"Fastest \S+ 99\.0 ns .*: geometric:factor=17/16")

    def test_lists_current_policies_with_pareto_frontier(self):
        self.set_case_times({"go,*": 300, "exact-fit,*": 900})
        options = ["--workload=append", "-n", "3000", "--samples=2", "--max-waste=5%"]
        rows = self.capture_csv_rows("tune", *options, "--policy=go,exact-fit")
        self.assertEqual(
            [(row["subject"], row["ns_per_op"]) for row in rows if row["present"] == "yes"],
            [("exact-fit", "900"), ("go", "300")],
        )
        output = self.capture_output("report", "results/tune")
        self.assertRegex(output, r"go: 300 ns .* geometric:\S+ is 3\.00x .* by copy")

    def test_defaults_to_application_workloads(self):
        self.set_case_times()
        self.run_growbench("tune", "-n", "2000", "--samples=2", "--layout=flat")
        measurements = self.read_output_file("tune/measurements.csv")
        self.assertCountEqual(
            set(re.findall(r",system,(\w+),2000,", measurements)), APPLICATION_WORKLOADS
        )

    def test_named_application_workload_has_default_size(self):
        self.set_case_times()
        self.run_growbench(
            "tune", "--workload=tree", "--layout=flat", "--samples=2", "--max-waste=9%"
        )
        measurements = self.read_output_file("tune/measurements.csv")
        self.assertEqual(set(re.findall(r",tree,(\d+),", measurements)), {"100000"})

    def test_rejects_unsatisfiable_max_waste_option(self):
        output = self.capture_output("tune", "-n", "1e5", "--max-waste=0.1%", status=2)
        self.assertIn("the minimum is", output)
