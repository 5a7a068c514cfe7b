"""Tests that `growbench record` finds the element shifts of C, C++ and Rust programs."""

import csv
import shutil
import unittest

from profiler_support import ProfilerTestCase, find_marked_location
from support import slow


class CShiftTest(ProfilerTestCase):
    def profile_shifts(self, flags):
        """Compares each function's call site with the totals that it prints. Returns the sites."""
        output = self.run_record(self.build_program("shifts.c", flags)).stdout
        call_sites = {}
        for name, count, shifted_bytes in csv.reader(output.splitlines()):
            (call_sites[name],) = [row for row in self.get_call_sites() if name in row["where"]]
            self.assert_shifts_close(call_sites[name], int(count), int(shifted_bytes))
        self.assertEqual(len(self.get_call_sites()), 5)
        return call_sites

    def test_recommends_a_deque_only_for_long_shifts_at_the_head(self):
        call_sites = self.profile_shifts("-O2 -g")
        self.assertEqual(
            {name: (row["diagnosis"], row["change"]) for name, row in call_sites.items()},
            {
                "drain_heap_queue": ("element_shift", "deque"),
                "drain_static_queue": ("element_shift", "deque"),
                "insert_at_head": ("element_shift", "deque"),
                "insert_in_middle": ("element_shift", ""),
                "rotate_short_queue": ("", ""),
            },
        )

    def test_counts_fortified_memmove_at_the_callers_line(self):
        program = self.build_program("shifts.c", "-O2 -g -D_FORTIFY_SOURCE=2")
        self.assertIn(b"__memmove_chk", program.read_bytes())
        for call_site in self.profile_shifts("-O2 -g -D_FORTIFY_SOURCE=2").values():
            self.assertRegex(call_site["source_location"], r"^shifts\.c:\d+$")

    def test_traces_replay_the_shifted_bytes(self):
        for call_site in self.profile_shifts("-O2 -g").values():
            self.assert_trace_replays_shifts(call_site)


class VectorShiftTest(ProfilerTestCase):
    def profile_scenario(self, scenario, length):
        self.run_record(self.build_program("shifts.cc"), scenario, length)
        return self.find_marked_call_site("shifts.cc", scenario)

    def test_finds_erase_at_the_head(self):
        call_site = self.profile_scenario("erase_integers", 40000)
        self.assert_linear_shifts(call_site, 40000, 8)
        self.assert_fields_equal(call_site, container="std::vector", elem_size=8, reallocs=0)

        # The trace is a sample of 6.4 GB of shifts, of which a ring buffer makes none.
        self.assertEqual(call_site["is_sample"], 1)
        self.assert_trace_replays_shifts(call_site)
        ring = self.capture_counters(
            "libstdcxx", "--layout=ring", workload=f"trace:out/{call_site['trace']}"
        )
        self.assertEqual(ring["shifted_bytes"], 0)

    def test_recommends_removing_a_reserve_in_a_loop(self):
        call_site = self.profile_scenario("reserve_in_loop", 3000)
        # libstdc++ doubles from 3 to 12,288 elements in 13 reallocs, for each of 20 vectors.
        self.assert_fields_equal(
            call_site,
            diagnosis="quadratic_growth",
            change="remove reserve",
            reallocs=60000,
            saved_reallocs=60000 - 20 * 13,
        )

    def test_finds_repeated_string_concatenation(self):
        call_site = self.profile_scenario("concatenate_strings", 2000)
        self.assert_fields_equal(
            call_site, container="std::string", diagnosis="quadratic_growth", change="join"
        )

    def test_ignores_the_moves_of_a_sort(self):
        self.run_record(self.build_program("shifts.cc"), "sort_integers", 1000)
        self.assertEqual(self.get_call_sites(), [])

    @unittest.skipUnless(shutil.which("rustc"), "needs rustc")
    def test_finds_rust_remove_at_the_head(self):
        summary = self.capture_record_summary(self.build_program("shifts.rs", "-O -g"), 20000)
        call_site = self.find_marked_call_site("shifts.rs", "remove_head")
        self.assert_linear_shifts(call_site, 20000, 8)
        self.assertEqual(call_site["container"], "Vec")
        self.assertIn(f"1. {find_marked_location('shifts.rs', 'remove_head')} in ", summary)
        self.assertIn("VecDeque", summary)


@slow
class ShiftLoopTest(ProfilerTestCase):
    def profile_loop(self, scenario, length):
        self.run_record(self.build_program("shifts.cc"), scenario, length)
        if not self.read_metadata()["program"]["has_shift_loop_data"]:
            self.skipTest("needs ptrace on x86-64")
        return self.find_marked_call_site("shifts.cc", scenario)

    def test_finds_the_loop_that_shifts_strings(self):
        # The figures are estimated from samples, so the test takes the median of three runs.
        call_sites = [self.profile_loop("erase_strings", 30000) for _ in range(3)]
        call_site = sorted(call_sites, key=lambda row: row["shifted_bytes"] or 0)[1]
        self.assert_linear_shifts(call_site, 30000, 32, relative_tolerance=0.1)
        self.assertEqual(call_site["container"], "std::vector")

    def test_short_queue_gets_no_advice(self):
        call_site = self.profile_loop("rotate_short_queue", 30_000_000)
        self.assert_fields_equal(call_site, diagnosis="", change="", shift_count="")
