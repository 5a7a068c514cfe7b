"""The base class and constants for the tests of `growbench record`."""

import atexit
import csv
import functools
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import ROOT, CommandTestCase, read_metadata

PROGRAMS_DIRECTORY = ROOT / "tests" / "programs"
COMPILERS = {
    ".c": ["cc", "-std=gnu23", "-D_GNU_SOURCE", "-pthread"],
    ".cc": ["c++"],
    ".rs": ["rustc"],
}

# The expected fields of the call site of build_array in long_array.h.
LONG_ARRAY = {"arrays": 1, "reallocs": 9, "wasted_bytes": 3392, "unfinished_arrays": 0}

needs_root = unittest.skipUnless(os.getuid() == 0, "needs root")


@functools.cache
def compile_program(source, flags):
    """Compiles `source` once per `flags`, and returns the path of a world-executable file."""
    directory = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, directory)
    directory.chmod(0o755)
    path = directory / Path(source).stem
    compiler = COMPILERS[Path(source).suffix]
    subprocess.run(
        [*compiler, *flags.split(), PROGRAMS_DIRECTORY / source, "-o", path], check=True, cwd=ROOT
    )
    path.chmod(0o755)
    return path


def find_marked_location(source, name):
    """Returns the `file:line` of the comment `site: name` in the test program `source`."""
    lines = (PROGRAMS_DIRECTORY / source).read_text().splitlines()
    (number,) = [i for i, line in enumerate(lines, 1) if line.endswith(f" site: {name}")]
    return f"{source}:{number}"


class ProfilerTestCase(CommandTestCase):
    def build_program(self, source="growth_scenarios.c", flags="-O2 -g"):
        return compile_program(source, flags)

    def run_record(self, *command, **options):
        return self.run_growbench("record", "--out=out", "--", *command, **options)

    def capture_record_summary(self, *command, **options):
        """Profiles `command`, and returns the standard error with whitespace collapsed."""
        return " ".join(self.run_record(*command, **options).stderr.split())

    def get_call_sites(self):
        """Returns the rows of the CSV report, with nonnegative integers converted to int."""
        return [
            {column: int(cell) if cell.isdigit() else cell for column, cell in row.items()}
            for row in self.capture_csv_rows("report", "out")
        ]

    def find_marked_call_site(self, source, name):
        """Returns the costliest CSV row whose location is the comment `site: name` in `source`."""
        location = find_marked_location(source, name)
        rows = [row for row in self.get_call_sites() if row["source_location"] == location]
        self.assertTrue(rows, f"no call site at {location}")
        return rows[0]

    def assert_shifts_close(self, call_site, count, shifted_bytes, relative_tolerance=0.02):
        for column, expected in [("shift_count", count), ("shifted_bytes", shifted_bytes)]:
            self.assertAlmostEqual(
                call_site[column], expected, delta=relative_tolerance * expected, msg=call_site
            )

    def assert_linear_shifts(self, call_site, length, elem_size, relative_tolerance=0.02):
        """Asserts that `call_site` drains or fills an array of `length` at its head."""
        self.assert_shifts_close(
            call_site, length, elem_size * length * (length - 1) // 2, relative_tolerance
        )
        self.assert_fields_equal(call_site, diagnosis="element_shift", change="deque")

    def read_metadata(self):
        return read_metadata(self.directory / "out")

    def find_call_site(self, function):
        """Returns the only call site in meta.json whose call stack contains `function`."""
        (call_site,) = [
            call_site
            for call_site in self.read_metadata()["sites"]
            if function in call_site["where"]
        ]
        return call_site

    def get_warnings(self):
        """Returns the warnings (`program.gaps`) in meta.json, joined by spaces."""
        return " ".join(self.read_metadata()["program"]["gaps"])

    def replay_trace(self, call_site, policy=None):
        """Returns the counters of `call_site`'s trace. `policy` defaults to the inferred policy."""
        return self.capture_counters(
            policy or call_site["rule"], workload=f"trace:out/{call_site['trace']}"
        )

    def assert_exact_counts(self, *command, relative_tolerance=0.0, **options):
        """Profiles `command`, and asserts that its call sites match the counts that it prints.

        Each count may differ by `relative_tolerance`. Returns a dict from each printed pattern to
        the first call site that matches the pattern, and validates the traces of those call sites.
        """
        output_lines = self.run_record(*command, **options).stdout.splitlines()
        unmatched_call_sites = self.get_call_sites()
        call_sites_by_pattern = {}
        for pattern, *expected_counts in csv.reader(output_lines):
            call_sites = [
                call_site
                for call_site in unmatched_call_sites
                if re.search(pattern + r"\b", call_site["where"])
            ]
            self.assertTrue(call_sites, f"{pattern} matches none of {unmatched_call_sites}")
            columns = ["arrays", "reallocs", "wasted_bytes"]
            for column, expected in zip(columns, map(int, expected_counts), strict=True):
                actual = sum(call_site[column] for call_site in call_sites)
                self.assertAlmostEqual(
                    actual, expected, delta=relative_tolerance * expected, msg=call_sites
                )
            call_sites_by_pattern[pattern] = call_sites[0]
            unmatched_call_sites = [
                call_site for call_site in unmatched_call_sites if call_site not in call_sites
            ]
        self.assertTrue(call_sites_by_pattern)
        self.assertEqual(
            unmatched_call_sites, [], "non-array allocations were reported as call sites"
        )
        for call_site in call_sites_by_pattern.values():
            self.assert_trace_matches_policy(call_site)
        return call_sites_by_pattern

    def assert_trace_replays_shifts(self, call_site):
        """Asserts that the trace of `call_site`, times its `scale`, shifts the site's bytes."""
        trace = (self.directory / "out" / call_site["trace"]).read_text()
        scale = float(re.search(r"scale=(\S+)", trace)[1])
        counters = self.replay_trace(call_site)
        self.assertEqual(scale > 1, bool(call_site["is_sample"]))
        self.assertAlmostEqual(
            counters["shifted_bytes"] * scale / call_site["shifted_bytes"], 1, delta=0.02
        )
        self.assertEqual(counters["reallocs"], call_site["trace_reallocs"])

    def assert_trace_matches_policy(self, call_site):
        self.assertEqual(self.replay_trace(call_site)["reallocs"], call_site["trace_reallocs"])
        self.run_growbench("verify", "--policy", call_site["rule"], f"out/{call_site['trace']}")
        if not call_site["is_sample"]:
            self.assertEqual(call_site["trace_reallocs"], call_site["reallocs"])
