"""The `container` suite of the check command, and the suite keys that it depends on."""

import csv
import shutil
import unittest

from container_support import ADAPTER_OPTION, GROWTH_EXPRESSION, ContainerTestCase
from support import ROOT, SANITIZED, CommandTestCase

CHECK_AGAINST_HEAD = ["check", ADAPTER_OPTION, "--base-ref=HEAD"]
OPTIONAL_SUITE = "[required]\nn=100\n[other sizes]\noptional=true\nelem-size=1,24\nn=100\n"
SUITE_OPTIONS = ["--suite=suite.ini", "--layer=counters"]


def select_cases_by_result(rows, result):
    """Returns the set of (workload, n, elem_size) of the `rows` that have `result`."""
    return {
        (row["workload"], int(row["n"]), int(row["elem_size"]))
        for row in rows
        if row["result"] == result
    }


class DefaultSuiteTest(ContainerTestCase):
    """Injects regressions that affect only specific workloads, array sizes or element sizes."""

    is_optimized = True

    @unittest.skipIf(SANITIZED, "valgrind cannot run ASan")
    def test_detects_random_read_regression(self):
        self.commit_all_files()
        wrapped_index = "((index) % vec_size(*(a)) + vec_size(*(a))) % vec_size(*(a))"
        self.define_macro(f"ARRAY_AT(a, index) (*(a))[{wrapped_index}]")
        options = ["--elem-size=8", "--only=file:adapter.c read-random n=2000"]
        (row,) = self.capture_csv_rows(
            *CHECK_AGAINST_HEAD, *options, "--layer=instructions", status=1
        )
        self.assert_fields_equal(row, result="FAIL", layer="instructions")

    @unittest.skipIf(SANITIZED, "ASan's realloc copies, so linear growth takes quadratic time")
    def test_detects_linear_growth_at_each_element_size_and_array_size(self):
        self.commit_all_files()
        linear_growth = """
            if (capacity && sizeof(ITEM) > 1024)
                capacity += 1;
            else if (capacity && sizeof(ITEM) > 8 && capacity < 500)
                capacity += 1;
            else if (sizeof(ITEM) == 1 && capacity > 32 << 20)
                capacity += 4096;
            else
        """
        growth = f"capacity = capacity ? {GROWTH_EXPRESSION}"
        self.replace_in_file("vec.h", growth, linear_growth + growth)
        rows = self.capture_csv_rows(*CHECK_AGAINST_HEAD, "--layer=counters", status=1)
        failed_cases = select_cases_by_result(rows, "FAIL")
        self.assertLessEqual({("append", 100, 4096), ("append", 300, 24)}, failed_cases)
        self.assertEqual(
            {(workload, n, elem_size) for workload, n, elem_size in failed_cases if elem_size <= 8},
            {("append", 70_000_000, 1)},
        )


class OptionalCaseTest(ContainerTestCase):
    def capture_check_results_by_elem_size(self, status):
        """Checks OPTIONAL_SUITE against HEAD. Returns each non-"ok" result by element size."""
        self.write_file("suite.ini", OPTIONAL_SUITE)
        rows = self.capture_csv_rows(*CHECK_AGAINST_HEAD, *SUITE_OPTIONS, status=status)
        return {row["elem_size"]: row["result"] for row in rows if row["result"] != "ok"}

    def restrict_to_eight_byte_elements(self):
        """Makes the adapter crash for 1-byte elements, and fail to compile for 24-byte elements."""
        append = "if (sizeof(ITEM) == 1) abort(); vec_push(*(a), *(item) + 0)"
        self.define_macro(f"ARRAY_APPEND(a, item) {append}")

    def test_skips_element_size_that_neither_base_nor_head_supports(self):
        self.restrict_to_eight_byte_elements()
        self.commit_all_files()
        self.assertEqual(
            self.capture_check_results_by_elem_size(status=0), {"1": "skipped", "24": "skipped"}
        )

    def test_fails_element_size_that_only_base_supports(self):
        self.commit_all_files()
        self.restrict_to_eight_byte_elements()
        self.assertEqual(
            self.capture_check_results_by_elem_size(status=1), {"1": "FAIL", "24": "FAIL"}
        )

    def test_element_size_that_only_head_supports_is_new(self):
        self.restrict_to_eight_byte_elements()
        self.commit_all_files()
        self.define_macro("UNUSED")  # Resets adapter.c, which removes the 8-byte restriction.
        self.assertEqual(
            self.capture_check_results_by_elem_size(status=0), {"1": "new", "24": "new"}
        )

    def test_accept_removes_unsupported_cases_from_baseline(self):
        self.write_file("suite.ini", OPTIONAL_SUITE)
        command = ["check", ADAPTER_OPTION, *SUITE_OPTIONS, "--baseline=baseline.csv"]
        optional_cases = {("append", 100, 1), ("append", 100, 24)}
        self.run_growbench(*command, "--accept")
        self.restrict_to_eight_byte_elements()
        rows = self.capture_csv_rows(*command, status=1)
        self.assertEqual(select_cases_by_result(rows, "FAIL"), optional_cases)
        self.run_growbench(*command, "--accept")
        self.assertEqual(
            select_cases_by_result(self.capture_csv_rows(*command), "skipped"), optional_cases
        )

    def test_skips_large_array_of_boxed_elements(self):
        shutil.copy(ROOT / "tests/fixtures/containers/string_elements.cc", self.directory)
        self.write_file("suite.ini", "[a]\noptional=true\nelem-size=1\nn=1000,7e7\n")
        options = ["--peer=file:string_elements.cc", "--baseline=baseline.csv", "--accept"]
        self.run_growbench("check", *SUITE_OPTIONS, *options)
        lines = (self.directory / "baseline.csv").read_text().splitlines()
        rows = csv.DictReader(line for line in lines if not line.startswith("#"))
        self.assertEqual({row["n"] for row in rows}, {"1000"})


class SizeInBytesTest(CommandTestCase):
    def test_divides_suite_size_by_element_size(self):
        self.write_file("suite.ini", "[a]\npolicy=rust\nn-in-bytes=true\nn=4800\nelem-size=1,24\n")
        for options, expected_sizes in [
            ([], ["4800", "200"]),
            (["--elem-size=16"], ["300"]),
            (["--elem-size=16", "-n", "5"], ["5"]),
        ]:
            rows = self.capture_csv_rows("count", "--suite=suite.ini", *options)
            self.assertEqual([row["n"] for row in rows], expected_sizes)
