"""Tests that replaying a profile's traces predicts the resize count under another policy."""

import csv
import re

from profiler_support import ProfilerTestCase


def parse_resize_count(output):
    """Returns the resize count in the one row that print_expected_counts wrote to `output`."""
    return int(output.split(",")[2])


class PredictionTest(ProfilerTestCase):
    def measure_resize_count(self, growth_factor, pattern):
        program = self.build_program(
            "allocation_patterns.c", f"-O2 -g -DGROWTH_FACTOR={growth_factor}"
        )
        return parse_resize_count(self.run_command(program, pattern).stdout)

    def test_predicts_resizes_of_zeroed_arrays_that_shrink_to_fit(self):
        self.run_record(self.build_program("allocation_patterns.c"), "shrink_to_fit")
        call_sites = self.get_call_sites()
        for factor in [2, 3, 8]:
            policy = f"geometric:factor={factor},min=4"
            predicted_count = sum(
                self.replay_trace(call_site, policy)["reallocs"] for call_site in call_sites
            )
            expected_count = self.measure_resize_count(factor, "shrink_to_fit")
            self.assertEqual(predicted_count, expected_count, factor)

    def test_interleaves_arrays_that_grew_concurrently(self):
        self.run_record(self.build_program("allocation_patterns.c"), "interleaved")
        (call_site,) = self.get_call_sites()
        self.assertEqual(
            self.replay_trace(call_site)["reallocs"], self.measure_resize_count(2, "interleaved")
        )
        lines = (self.directory / "out" / call_site["trace"]).read_text().splitlines()
        array_ids = [row[0] for row in csv.reader(lines) if row[0].isdigit()]
        self.assertIn(len(set(array_ids[:200])), range(6, 12))
        self.run_growbench("verify", "--policy", call_site["rule"], f"out/{call_site['trace']}")

    def test_trace_of_sequential_copies_has_resize_method_and_no_interleaving(self):
        self.run_record(self.build_program(), "copy")
        call_site = self.get_call_sites()[0]
        trace_path = f"out/{call_site['trace']}"
        self.assertEqual(self.replay_trace(call_site)["move"], "copy")
        counters = self.capture_counters(
            call_site["rule"], "--move=remap", workload=f"trace:{trace_path}"
        )
        self.assertEqual(counters["move"], "remap")
        trace = (self.directory / trace_path).read_text()
        self.assertLess(trace.count("\n"), 4 * call_site["arrays"])
        (program_ms,) = re.findall(r"program_ms=(\S+)", trace)
        expected_ms = self.read_metadata()["program"]["cpu_ms"]
        self.assertAlmostEqual(float(program_ms), expected_ms, places=2)

    def test_compare_and_tune_use_resize_method_of_call_site(self):
        workload_option = "--workload=recorded:clang"
        (row,) = self.capture_csv_rows("compare", "libstdcxx", "doubling", workload_option)
        self.assert_fields_equal(row, move="copy")  # `doubling` defaults to the realloc method.
        self.assertTrue(self.capture_csv_rows("tune", workload_option, "--samples=2"))

    def test_counts_resizes_of_reserved_vector_of_short_strings(self):
        output = self.run_record(self.build_program("reserved_vector.cc")).stdout
        resize_count = sum(call_site["reallocs"] for call_site in self.get_call_sites())
        self.assertEqual(resize_count, parse_resize_count(output))

    def test_interleave_quantum_runs_consecutive_appends_round_robin(self):
        metadata = "move=realloc reallocs=0 program_ms=0 heap_bytes=0 scale=1 copy_ns_per_byte=0"
        rows = "array,op,count\na,append,5\nb,append,3\na,free,\nb,append,2\n"
        self.write_file("interleaved.csv", f"# recorded: {metadata} turn=2\n{rows}")
        actual = self.capture_counters("doubling", workload="trace:interleaved.csv")
        appends = [("a", 2), ("b", 2), ("a", 2), ("b", 1), ("a", 1)]
        expanded_rows = [f"{array_id},append,{count},,," for array_id, count in appends]
        expected = self.capture_counters(
            "doubling", workload=self.write_trace(*expanded_rows, "a,free,,,,", "b,append,2,,,")
        )
        self.assertEqual({**actual, "workload": ""}, {**expected, "workload": ""})
