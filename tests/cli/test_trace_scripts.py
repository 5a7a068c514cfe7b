"""Tests the scripts in scripts/record/ with the installed language runtimes."""

import shutil
import sys
import unittest

from support import ROOT, CommandTestCase

RECORDER_DIRECTORY = ROOT / "scripts" / "record"


class RecorderTest(CommandTestCase):
    def identify_policy(self, *recorder_command):
        """Returns the policy that `verify` ranks first for the output of `recorder_command`.

        Asserts that no other policy matches.
        """
        trace = self.run_command(*recorder_command).stdout
        best_row, second_row, *_ = self.capture_csv_rows("verify", "-", input=trace)
        self.assertNotEqual(second_row["mismatches"], "0")
        return best_row["policy"]

    def test_python_trace_matches_interpreter_policy(self):
        version_alias = "cpython-{}.{}.{}".format(*sys.version_info)
        expected_policy = self.capture_counters(version_alias, "-n", "1")["subject"]
        policy = self.identify_policy(sys.executable, RECORDER_DIRECTORY / "record.py")
        self.assertEqual(policy, expected_policy)

    def test_cxx_trace_matches_libstdcxx_policy(self):
        self.run_command("c++", RECORDER_DIRECTORY / "record.cc", "-o", "record")
        self.assertEqual(self.identify_policy("./record"), "libstdcxx")

    @unittest.skipUnless(shutil.which("rustc"), "rustc is not installed")
    def test_rust_trace_matches_rust_policy(self):
        self.run_command("rustc", "-Dwarnings", RECORDER_DIRECTORY / "record.rs")
        self.assertEqual(self.identify_policy("./record"), "rust")

    @unittest.skipUnless(shutil.which("php"), "PHP is not installed")
    def test_php_trace_matches_php_policy(self):
        self.assertEqual(self.identify_policy("php", RECORDER_DIRECTORY / "record.php"), "php")

    @unittest.skipUnless(shutil.which("node"), "Node.js is not installed")
    def test_node_trace_matches_v8_policy(self):
        self.assertEqual(self.identify_policy("node", RECORDER_DIRECTORY / "record.js"), "v8-14")


class CensusTest(CommandTestCase):
    def run_census(self, source, arguments=("program.py",), status=0):
        """Writes `source` to program.py, and runs census.py with heap.csv as the output file."""
        self.write_file("program.py", source)
        script = RECORDER_DIRECTORY / "census.py"
        return self.run_command(sys.executable, "-B", script, "heap.csv", *arguments, status=status)

    def read_histogram_lines(self):
        return (self.directory / "heap.csv").read_text().splitlines()

    def test_counts_lists_of_script_or_module_after_return_exit_or_gc_freeze(self):
        source = "import sys\nlists = [[0] * 7771 for _ in range(int(sys.argv[1]))]\n"
        for arguments in [["program.py", "13"], ["-m", "program", "13"]]:
            for last_statement in ["", "raise SystemExit", "import gc; gc.freeze()"]:
                self.run_census(source + last_statement, arguments)
                self.assertIn("7771,13,7771", self.read_histogram_lines())

    def test_simulated_capacity_matches_interpreter_capacity(self):
        policy = "cpython-{}.{}".format(*sys.version_info)
        for list_expression, expected_initial_capacity in [
            ("[i for i in range(n)]", 0),
            ("[0] * n", 45),
            ("('a ' * n).split()", 12),
        ]:
            result = self.run_census(
                "import sys\n"
                f"lists = tuple({list_expression} for n in range(60) for _ in range(300))\n"
                "print(sum(sys.getsizeof(x) - sys.getsizeof([]) for x in lists) // 8)"
            )
            self.assertEqual(result.stderr, "")
            self.assertIn(f"45,300,{expected_initial_capacity}", self.read_histogram_lines())
            capacity = self.capture_counters(policy, workload="lengths:heap.csv")["capacity"]
            self.assertAlmostEqual(
                capacity, int(result.stdout), delta=0.03 * capacity, msg=list_expression
            )

    def test_suggests_record_command_if_live_list_count_is_below_minimum(self):
        result = self.run_census("def main():\n    lists = [[] for _ in range(9999)]\nmain()\n")
        self.assertRegex(result.stderr, r"few lists outlive.*\n.*growbench record")

    def test_writes_no_output_if_script_or_module_is_missing(self):
        self.assertIn("typo.py does not exist", self.run_census("", ["typo.py"], status=1).stderr)
        self.assertIn("No module named typo", self.run_census("", ["-m", "typo"], status=1).stderr)
        self.assertFalse((self.directory / "heap.csv").exists())
