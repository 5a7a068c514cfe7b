"""Tests `growbench record` against programs that print their own exact counts."""

import csv
import os
import random
import shutil
import unittest

from profiler_support import PROGRAMS_DIRECTORY, ProfilerTestCase
from support import ROOT, make_fixed_time_worker, read_directory_contents

# The policy of push_element in growth_scenarios.c.
DEFAULT_POLICY = "geometric:factor=3/2,min=6"


def find_simulated_change(call_site, kind, value=0):
    """Returns the only entry of `call_site["changes"]` that has `kind` and `value`."""
    (change,) = [
        change
        for change in call_site["changes"]
        if (change["kind"], change["value"]) == (kind, value)
    ]
    return change


def measure_list_capacities(length):
    """Returns this interpreter's list capacities, from 0, for appends up to `length` elements."""
    elements, capacities = [], [0]
    while len(elements) < length:
        elements.append(0)
        capacity = (elements.__sizeof__() - [].__sizeof__()) // 8
        if capacity != capacities[-1]:
            capacities.append(capacity)
    return capacities


class ExactCountsTest(ProfilerTestCase):
    def profile_scenario(self, scenario, flags="-O2 -g", **options):
        """Profiles `scenario`, checks its counts, and returns its call sites by function name."""
        return self.assert_exact_counts(self.build_program(flags=flags), scenario, **options)

    def profile_single_call_site(self, scenario):
        (call_site,) = self.profile_scenario(scenario).values()
        return call_site

    def test_separates_call_sites_behind_realloc_wrapper(self):
        elem_sizes = {"fill_words": 8, "fill_triples": 24, "fill_and_leak_arrays": 4}
        for flags in ["-O2 -g", "-O0 -g", "-O2 -no-pie"]:
            call_sites = self.profile_scenario("wrapper", flags=flags)
            for function, elem_size in elem_sizes.items():
                self.assert_fields_equal(
                    call_sites[function], rule=DEFAULT_POLICY, elem_size=elem_size
                )
                self.assert_fields_equal(
                    call_sites[function], move="realloc", guessed="", is_quadratic=0
                )

    def test_call_stack_has_files_and_lines_innermost_first(self):
        lines = (PROGRAMS_DIRECTORY / "growth_scenarios.c").read_text().splitlines()
        line_number = next(i for i, line in enumerate(lines, 1) if "= realloc(" in line)
        frames = self.profile_scenario("wrapper")["fill_words"]["where"].split(" < ")
        self.assertEqual(frames[0], f"xrealloc (growth_scenarios.c:{line_number})")
        self.assertEqual(
            [frame.split()[0] for frame in frames],
            ["xrealloc", "push_element", "fill_words", "grow_arrays_through_wrapper", "main"],
        )

    def test_stripped_program_has_offsets_and_names_file_without_lines(self):
        summary = self.capture_record_summary(self.build_program(flags="-O2 -s"), "wrapper")
        self.assertIn("debug symbols", summary)
        call_sites = self.get_call_sites()
        self.assertEqual(len(call_sites), 3)
        for call_site in call_sites:
            self.assert_fields_equal(call_site, file_without_lines="growth_scenarios")
            self.assertRegex(call_site["where"], r"^(growth_scenarios\+0x[0-9a-f]+( < |$)){2}")

    def test_non_array_allocations_have_no_call_site(self):
        summary = self.capture_record_summary(self.build_program(), "no_growth")
        self.assertIn("Nothing is worth changing", summary)
        self.assertEqual(self.get_call_sites(), [])
        self.assertEqual(self.get_warnings(), "")

    def test_reports_linear_growth_as_quadratic_cost(self):
        call_site = self.profile_single_call_site("linear")
        self.assert_fields_equal(call_site, rule="linear:step=100", is_quadratic=1)

    def test_infers_exact_fit_from_one_resize_per_element(self):
        call_site = self.profile_single_call_site("exact_fit")
        self.assert_fields_equal(
            call_site, rule="exact-fit", elem_size=24, is_quadratic=1, is_sample=0
        )

    def test_infers_element_size_after_header(self):
        call_site = self.profile_single_call_site("header")
        self.assert_fields_equal(call_site, rule="geometric:factor=2,min=4", elem_size=24)

    def test_tracks_array_after_failed_exec(self):
        call_site = self.profile_single_call_site("failed_exec")
        self.assert_fields_equal(
            call_site, rule="geometric:factor=2,min=16", elem_size=4, longest_length=1001000
        )

    def test_detects_growth_by_copy(self):
        call_site = self.profile_single_call_site("copy")
        self.assert_fields_equal(call_site, rule="geometric:factor=2,min=10", move="copy")
        self.assertEqual(call_site["moves"], call_site["reallocs"] - call_site["arrays"])
        self.assertEqual(call_site["moved_bytes"], self.replay_trace(call_site)["copy_bytes"])

    def test_attributes_unresized_arrays_to_resizing_call_site(self):
        self.assert_fields_equal(self.profile_single_call_site("preallocated"), rule=DEFAULT_POLICY)

    def test_attribution_between_tied_call_sites_is_reproducible(self):
        for _ in range(6):
            self.run_record(self.build_program(), "tied_sites")
            self.assertEqual(self.find_call_site("grow_first_half")["arrays"], 200)
            self.assertEqual(self.find_call_site("grow_second_half")["arrays"], 100)

    def test_samples_trace_past_row_limit_with_exact_totals(self):
        call_site = self.profile_single_call_site("late_growth")
        lines = (self.directory / "out" / call_site["trace"]).read_text().splitlines()
        self.assertEqual(call_site["is_sample"], 1)
        self.assertRegex(lines[1], r"# A sample: \d+ of about 300001 arrays")
        self.assertLess(len(lines), 500010)
        lengths = [int(row[2]) for row in csv.reader(lines[4:]) if row[1] == "append"]
        for length in range(1, 7):
            self.assertAlmostEqual(lengths.count(length) / len(lengths), 1 / 6, delta=0.001)

    def test_preserves_elements_between_requested_and_usable_size(self):
        """The program fills malloc_usable_size bytes, and aborts if an element is corrupted."""
        call_site = self.profile_single_call_site("usable_size")
        self.assert_fields_equal(call_site, rule="geometric:factor=2,add=1,min=3")

    def test_reconstructs_shrink_as_inferred_pops(self):
        self.assert_fields_equal(
            self.profile_single_call_site("shrink"), rule=DEFAULT_POLICY, guessed="pops"
        )

    def test_merges_counts_of_threads(self):
        self.assert_fields_equal(self.profile_single_call_site("threads"), rule=DEFAULT_POLICY)

    def test_counts_arrays_freed_by_another_thread(self):
        self.assert_fields_equal(self.profile_single_call_site("cross_thread_free"), move="copy")

    def test_counts_arrays_inherited_through_fork(self):
        self.assertEqual(len(self.profile_scenario("fork")), 4)

    def test_counts_arrays_before_and_after_exec(self):
        self.assertEqual(
            set(self.profile_scenario("exec")), {"fill_and_leak_arrays", "grow_arrays_linearly"}
        )

    def test_measures_large_blocks_without_making_them_resident(self):
        self.profile_scenario("sparse", relative_tolerance=0.001)
        program = self.read_metadata()["program"]
        self.assertLess(program["peak_bytes"], 200 << 20)
        self.assertGreater(program["peak_heap_bytes"], 500 << 20)

    def test_infers_seeded_random_policies(self):
        factors = [(1, 1), (5, 4), (4, 3), (3, 2), (7, 4), (2, 1), (3, 1)]
        program = self.build_program("configurable_policy.c")
        for seed in range(int(os.environ.get("RECORD_SEEDS", 25))):
            rng = random.Random(seed)
            numerator, denominator = rng.choice(factors)
            is_linear = numerator == denominator
            addend = rng.randint(1, 20) if is_linear else rng.choice([0, 0, 1, 4, 16])
            initial_capacity = rng.randint(4, 20)
            elem_size = rng.choice([1, 2, 4, 8, 12, 16, 24, 40, 136])
            by_copy = rng.randint(0, 1)
            arguments = [numerator, denominator, addend, initial_capacity, elem_size, by_copy, seed]
            expected_capacities = [initial_capacity]
            while expected_capacities[-1] < 900:
                capacity = expected_capacities[-1] * numerator // denominator + addend
                expected_capacities.append(capacity)
            with self.subTest(arguments):
                call_sites = self.assert_exact_counts(program, *arguments, relative_tolerance=0.02)
                call_site = call_sites["fill_array"]
                self.assertEqual(call_site["elem_size"], elem_size)
                capacities = self.capture_capacity_sequence(
                    call_site["rule"], "--up-to=900", f"--elem-size={elem_size}", status=(0, 1)
                )
                self.assertEqual(capacities, expected_capacities)

    def test_infers_policy_and_element_size_of_std_vector(self):
        elem_sizes = {
            "fill_ints": 4,
            "fill_zeros": 8,
            "fill_padded_structs": 16,
            "fill_strings": 32,
            "fill_pointers": 8,
            "fill_deep_copies": 8,
        }
        for flags in ["-O2 -g", "-O0 -g", "-O2"]:
            program = self.build_program("vectors.cc", flags)
            call_sites = self.assert_exact_counts(program, relative_tolerance=0.002)
            for function, elem_size in elem_sizes.items():
                self.assert_fields_equal(
                    call_sites[function], rule="libstdcxx", elem_size=elem_size, move="copy"
                )
            if "-g" in flags:
                self.assertIn("< std::vector::push_back (", call_sites["fill_ints"]["where"])

    @unittest.skipUnless(shutil.which("rustc"), "needs rustc")
    def test_infers_policy_and_element_size_of_rust_vec(self):
        for flags in ["-O -g", "-g"]:
            call_sites = self.assert_exact_counts(self.build_program("vectors.rs", flags))
            self.assert_fields_equal(call_sites["fill_words"], rule="rust", elem_size=8)
            self.assert_fields_equal(call_sites["fill_bytes"], rule="rust", elem_size=1)
            self.assertIn("vectors::fill_words (vectors.rs:", call_sites["fill_words"]["where"])


class WhatIfTest(ProfilerTestCase):
    def measure_resizes_and_unused_bytes(self, flags, array_count):
        """Returns a dict from function name to [resize count, unused bytes], without profiling.

        Builds growth_scenarios.c with `flags`, and runs its "wrapper" scenario with `array_count`.
        """
        output = self.run_command(self.build_program(flags=flags), "wrapper", array_count).stdout
        return {row[0]: [int(cell) for cell in row[2:]] for row in csv.reader(output.splitlines())}

    def profile_cxx_source(self, source):
        self.write_file("program.cc", source)
        self.run_command("c++", "program.cc", "-o", "program")
        self.run_record("./program")

    def test_predicted_factor_change_matches_rebuilt_program(self):
        for array_count in [3000, 100000]:
            self.run_record(self.build_program(), "wrapper", array_count)
            for factor, flags in [
                (2, "-DFACTOR_NUMERATOR=2 -DFACTOR_DENOMINATOR=1"),
                (1.25, "-DFACTOR_NUMERATOR=5 -DFACTOR_DENOMINATOR=4"),
            ]:
                expected_counts = self.measure_resizes_and_unused_bytes(f"-O2 {flags}", array_count)
                self.assertEqual(len(self.read_metadata()["sites"]), len(expected_counts))
                for function, (resize_count, wasted_bytes) in expected_counts.items():
                    call_site = self.find_call_site(function)
                    change = find_simulated_change(call_site, "factor", factor)
                    self.assertEqual(call_site["reallocs"] - change["saved_reallocs"], resize_count)
                    self.assertEqual(
                        call_site["wasted_bytes"] - change["saved_wasted_bytes"], wasted_bytes
                    )
                    counters = self.replay_trace(call_site, change["rule"])
                    self.assertEqual(counters["reallocs"], resize_count)

    def test_reserve_saves_memory_only_for_arrays_live_at_peak(self):
        summary = self.capture_record_summary(self.build_program(), "wrapper", 100000)
        self.assertRegex(summary, r" 1\. [^%]*push_element.* Fix: ")
        for call_site in self.read_metadata()["sites"]:
            reserve = find_simulated_change(call_site, "reserve")
            expected_bytes = (
                call_site["wasted_bytes"] if "fill_and_leak_arrays" in call_site["where"] else 0
            )
            self.assertAlmostEqual(
                reserve["saved_heap_bytes"], expected_bytes, delta=expected_bytes / 50 + 20000
            )
            self.assertEqual(reserve["saved_reallocs"], call_site["reallocs"] - call_site["arrays"])

    def test_copy_at_heap_peak_counts_both_blocks(self):
        """The last resize has 2 live copies of 2^20 elements. A reserve eliminates 1 copy."""
        self.profile_cxx_source("""
            #include <vector>
            struct Point { double x, y, z; };
            int main() {
                std::vector<Point> points;
                while (points.size() <= 1 << 20)
                    points.push_back({1.0 * points.size(), 2, 3});
            }""")
        (call_site,) = self.get_call_sites()
        self.assert_fields_equal(call_site, rule="libstdcxx", elem_size=24, change="reserve")
        self.assertAlmostEqual(call_site["saved_resident_bytes"], 24 << 20, delta=1 << 14)

    def test_inline_capacity_increases_memory_of_every_array(self):
        """Lengths 2, 3 and 5 require 2, 3 and 4 resizes, and end at capacities 2, 4 and 8."""
        self.profile_cxx_source("""
            #include <vector>
            int main() {
                const int lengths[] = {3, 5, 2};
                std::vector<std::vector<long>> vectors(3000);
                for (int i = 0; i < 3000; i++)
                    for (int value = lengths[i % 3]; value > 0; value--)
                        vectors[i].push_back(value);
            }""")
        (call_site,) = self.read_metadata()["sites"]
        change = find_simulated_change(call_site, "inline slots", 4)
        self.assertEqual(change["saved_reallocs"], 1000 * (2 + 3 + 3))
        extra_bytes = 1000 * 8 * (3 * 4 - 2 - 4)
        self.assertAlmostEqual(change["saved_heap_bytes"], -extra_bytes, delta=extra_bytes / 10)

    def test_compare_and_tune_accept_trace_from_profile(self):
        self.run_record(self.build_program(), "wrapper", 20)
        call_site = self.get_call_sites()[0]
        workload_option = f"--workload=trace:out/{call_site['trace']}"
        self.use_stub_workers(timed=make_fixed_time_worker(100))
        (row,) = self.capture_csv_rows("compare", call_site["rule"], "doubling", workload_option)
        self.assert_fields_equal(
            row, base_reallocs=str(call_site["reallocs"]), base_ns_per_op="100"
        )
        self.assert_fields_equal(
            row, reallocs=str(self.replay_trace(call_site, "doubling")["reallocs"]), ns_per_op="100"
        )
        rows = self.capture_csv_rows(
            "tune", "--policy", call_site["rule"], workload_option, "--samples=2", "--layout=flat"
        )
        (current_policy_row,) = [row for row in rows if row["present"] == "yes"]
        self.assert_fields_equal(
            current_policy_row, reallocs=str(call_site["reallocs"]), ns_per_op="100"
        )


class RealProgramTest(ProfilerTestCase):
    def profile_and_assert_output_unchanged(self, *command, **options):
        """Asserts that profiling `command` does not change its stdout. Returns the call sites."""
        if not shutil.which(command[0]):
            self.skipTest(f"needs {command[0]}")
        expected_output = self.run_command(*command, **options).stdout
        self.assertEqual(self.run_record(*command, **options).stdout, expected_output)
        self.assertTrue(expected_output)
        return self.get_call_sites()

    def test_infers_git_policy(self):
        self.write_file("notes.txt", "".join(f"line {'x' * (i % 300)}\n" for i in range(3000)))
        call_sites = self.profile_and_assert_output_unchanged(
            "git", "diff", "--no-index", "/dev/null", "notes.txt", status=(0, 1, 3)
        )
        self.assertIn(
            ("git", 1), [(call_site["rule"], call_site["elem_size"]) for call_site in call_sites]
        )

    def test_infers_jq_policy(self):
        call_sites = self.profile_and_assert_output_unchanged(
            "jq", "-nc", "range(300) | [range(.)] | length"
        )
        call_site = max(call_sites, key=lambda call_site: call_site["reallocs"])
        self.assert_fields_equal(call_site, move="copy", elem_size=16)
        self.assertRegex(call_site["rule"], "factor=3/2")

    def test_infers_cpython_policy(self):
        script = "for n in range(3000):\n a = []\n for i in range(n): a.append(i)\n print(len(a))"
        call_sites = self.profile_and_assert_output_unchanged("/usr/bin/python3", "-c", script)
        call_site = max(call_sites, key=lambda call_site: call_site["reallocs"])
        self.assertRegex(call_site["rule"], r"^cpython(-3\.1\d)?$")
        # A list is resized once for each capacity that its length exceeds.
        capacities = measure_list_capacities(3000)
        expected_count = sum(capacity < length for length in range(3000) for capacity in capacities)
        self.assertAlmostEqual(call_site["reallocs"], expected_count, delta=expected_count / 100)


class StoredProfileTest(ProfilerTestCase):
    def test_report_reproduces_summary_and_leaves_directory_unchanged(self):
        record_result = self.run_record(self.build_program(), "wrapper")
        expected_contents = read_directory_contents(self.directory / "out")
        self.assertIn(self.run_growbench("report", "out").stdout, record_result.stderr)
        self.assertEqual(read_directory_contents(self.directory / "out"), expected_contents)

    def test_new_profile_replaces_only_generated_traces(self):
        traces_directory = self.directory / "out/traces"
        self.run_record(self.build_program(), "wrapper")
        shutil.copy(traces_directory / "site-3.csv", traces_directory / "user.csv")
        self.run_record(self.build_program(), "linear")
        self.assertEqual(set(os.listdir(traces_directory)), {"site-1.csv", "user.csv"})
        self.write_file("out/traces/site-2.csv", "user data")
        self.assertIn("did not write", self.capture_record_summary("touch", "marker", status=2))
        self.assertFalse((self.directory / "marker").exists())

    def test_rejects_corrupt_metadata(self):
        self.run_record(self.build_program(), "linear")
        metadata_path = self.directory / "out/meta.json"
        metadata_path.write_text(metadata_path.read_text().replace('"reallocs"', '"reallocz"'))
        self.assertIn("program and sites", self.capture_output("report", "out", status=2))

    def test_reads_profile_of_format_1(self):
        fixture = ROOT / "tests/fixtures/format-1-recording"
        (call_site,) = self.capture_csv_rows("report", fixture, "--out=out")
        self.assert_fields_equal(call_site, reallocs="5793", rule="linear:step=100")
        self.assert_fields_equal(
            call_site,
            source_location="",
            container="",
            shift_count="",
            shifted_bytes="",
            shift_ms="",
        )
        counters = self.capture_counters(
            call_site["rule"], workload=f"trace:{fixture / call_site['trace']}"
        )
        self.assertEqual(counters["reallocs"], 5793)

    def test_escapes_program_name_in_reports(self):
        program = shutil.copy(self.build_program(flags="-O2 -s"), self.directory / "=<b>|x*")
        self.run_record(program, "linear")
        self.assertNotIn("<b>", (self.directory / "out/report.html").read_text())
        self.assertNotIn("<b>|", (self.directory / "out/summary.md").read_text())
        self.assertTrue(self.get_call_sites()[0]["where"].startswith("'=<b>"))
