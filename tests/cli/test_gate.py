"""End-to-end tests of `check`. Times come from stub workers, so no test depends on CPU speed.

tests/unit/gate_test.c checks the thresholds and the outcome of each kind of check.
"""

import csv
import os
import re
import shlex
import shutil
import unittest
from xml.etree import ElementTree

from support import BUILD, FIXTURE, ROOT, SANITIZED, CommandTestCase, make_fixed_time_worker

CASE_OPTIONS = ["--policy=doubling", "-n", "1000", "--baseline=baseline.csv"]
CRASH_SCRIPT = "kill -SEGV $$"

# A policy that returns 2 * `request->need`, plus 1 if `request->op` is CHANGED_OP. The test
# replaces CHANGED_OP with an op constant.
POLICY_TEMPLATE = """#include <grow/policy.h>
static size_t get_capacity(const struct grow_policy *policy, const struct grow_request *request)
{
    return 2 * request->need + (request->op == CHANGED_OP);
}
static size_t get_shrink_threshold(const struct grow_policy *policy, size_t capacity,
                                   size_t elem_size)
{
    return capacity / 4;
}
const struct grow_policy rule = {.capacity = get_capacity, .shrink_below = get_shrink_threshold};
"""

# A preload library that turns the function named by $LEAKING_CALL into a no-op.
LEAK_SOURCE = """#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>
void __libc_free(void *);
void free(void *block) { if (*getenv("LEAKING_CALL") != 'f') __libc_free(block); }
int munmap(void *address, size_t length)
{
    return *getenv("LEAKING_CALL") == 'm' ? 0 : syscall(SYS_munmap, address, length);
}
"""


def get_column_values(rows, name):
    return [row[name] for row in rows]


class CounterLayerTest(CommandTestCase):
    def setUp(self):
        super().setUp()
        self.baseline_path = self.directory / "baseline.csv"
        self.write_counter_baseline(*CASE_OPTIONS)

    def write_counter_baseline(self, *options):
        self.run_growbench("check", *options, "--accept", "--layer=counters")

    def assert_command_reproduces(self, failed_row):
        arguments = shlex.split(failed_row["reproduce"])[1:]
        self.assertEqual(self.capture_csv_rows(*arguments, status=1), [failed_row])

    def test_arrays_match_model_for_every_policy_op_and_layout(self):
        self.write_file(
            "all.ini",
            "[all]\npolicy=*\nworkload=every-op\nlayout=flat,offset,ring,segmented,inline:2\nn=300\n",
        )
        options = ["--suite=all.ini", "--elem-size=12"]
        self.write_counter_baseline(*options, "--baseline=all.csv")
        baseline = (self.directory / "all.csv").read_text()
        measured = re.findall(r"^(.*?),([\w:]+),.*,copy_bytes,0,(\d+)", baseline, re.M)
        modelled = [
            (row["subject"], row["layout"], row["copy_bytes"])
            for row in self.capture_csv_rows("count", *options)
        ]
        self.assertEqual(sorted(measured), sorted(modelled))

    def test_committed_baseline_matches_model(self):
        """Checks only the model, because `make check` compares the baseline with real arrays."""
        with (ROOT / "results/baseline.csv").open() as file:
            rows = list(csv.reader(line for line in file if not line.startswith("#")))
        # Each key is the case's seven columns, followed by the counter's name.
        accepted = {(*row[:7], row[8]): row[10] for row in rows[1:]}
        modelled = {
            (*list(row.values())[:7], counter): row[counter]
            for row in self.capture_csv_rows("count", "--suite=gate")
            for counter in list(row)[7:]
        }
        self.assertEqual({key[:7] for key in modelled}, {key[:7] for key in accepted})
        self.assertEqual({key for key in modelled if modelled[key] != accepted[key]}, set())

    def test_case_over_budget_is_unmeasured_and_reason_names_no_option(self):
        baseline = f"--baseline={ROOT}/results/baseline.csv"
        for options in [
            ["--policy=doubling", "-n", "1e10"],
            ["--policy=exact-fit", "--move=copy", "-n", "2e6"],
        ]:
            (row,) = self.capture_csv_rows("check", baseline, *options, status=3)
            self.assertEqual(row["result"], "NOT MEASURED")
            self.assertNotIn("--", row["change"])

    def test_baseline_case_that_exceeds_budget_fails(self):
        command = ["check", "--move=copy", "-n", "1e6", "--layer=counters", "--baseline=large.csv"]
        self.run_growbench(*command, "--policy=expr:need * 2; name=custom", "--accept")
        (row,) = self.capture_csv_rows(*command, "--policy=expr:need; name=custom", status=1)
        self.assertEqual(row["result"], "FAIL")

    def test_case_options_select_subset_of_suite_baseline(self):
        self.write_file("suite.ini", "[a]\npolicy=rust,go,java\nn=10,20\n")
        command = ["check", "--suite=suite.ini", "--layer=counters", "--baseline=suite.csv"]
        self.run_growbench(*command, "--accept")
        rows = self.capture_csv_rows(*command, "--policy=go")
        self.assertEqual(get_column_values(rows, "result"), ["ok"] * 2)

        self.write_file("suite.ini", "[a]\npolicy=rust,go\nn=10,20\n")
        rows = self.capture_csv_rows(*command, status=1)
        self.assertEqual([row["subject"] for row in rows if row["result"] == "FAIL"], ["java"] * 2)

    def test_gate_suite_covers_every_policy_layout_and_element_size(self):
        usage_error = self.capture_output("run", "--elem-size=7", status=2)
        elem_sizes = re.search(r"one of ([\d ]+) ", usage_error)[1].split()
        policies = get_column_values(self.capture_csv_rows("list", "--policies"), "name")
        actual = {
            (row["subject"], row["layout"], row["elem_size"])
            for row in self.capture_csv_rows("count", "--suite=gate")
            if row["workload"] == "every-op"
        }
        # The flat, offset and ring layouts expose every capacity that a policy returns. The code
        # specific to the segmented and inline layouts does not depend on the element size.
        sizes_by_layout = {
            **dict.fromkeys(["flat", "offset", "ring"], elem_sizes),
            **dict.fromkeys(["segmented", "inline:2"], ("8",)),
        }
        expected = {
            (policy, layout, size)
            for policy in policies
            for layout, sizes in sizes_by_layout.items()
            for size in sizes
        }
        self.assertEqual(actual, expected)

    def test_every_op_affects_counters(self):
        def capture_counters_with_changed_op(op):
            self.write_file("policy.c", POLICY_TEMPLATE.replace("CHANGED_OP", op))
            return self.capture_counters("file:policy.c", "-n", "400", workload="every-op")

        unchanged_counters = capture_counters_with_changed_op("GROW_OP_FREE")
        header = (ROOT / "src/include/grow/policy.h").read_text()
        ops = re.findall(r"^    GROW_OP_(\w+),$", header, re.M)
        self.assertEqual(len(ops), 11)
        for op in ops:
            self.assertNotEqual(
                capture_counters_with_changed_op(f"GROW_OP_{op}"), unchanged_counters, op
            )

    @unittest.skipIf(SANITIZED, "the leak check reads the statistics of glibc's malloc")
    def test_memory_leak_fails_counter_layer(self):
        self.write_file("leak.c", LEAK_SOURCE)
        self.run_command("cc", "-shared", "-fPIC", "leak.c", "-o", "leak.so")
        for leaking_call, extra_options in [("munmap", ["--move=remap"]), ("free", [])]:
            options = ["--policy=doubling", "-n", "1e5", "--baseline=large.csv", *extra_options]
            self.write_counter_baseline(*options)
            script = f'LEAKING_CALL={leaking_call} LD_PRELOAD=./leak.so exec "$REAL" "$@"'
            build = self.create_fake_build(f"leaking-{leaking_call}", once=script)
            shutil.copy(self.directory / "leak.so", build)
            output = self.run_command(
                build / "growbench", "check", *options, "--format=csv", status=1
            ).stdout
            (row,) = csv.DictReader(output.splitlines())
            self.assert_fields_equal(row, result="FAIL")
            self.assertRegex(row["change"], r"1,0\d\d,\d+ bytes of memory are still held")

    def test_reproduce_command_quotes_shell_and_make_metacharacters(self):
        name = "it's $HOME $(touch hit) `touch hit` $(shell touch hit) \\ \"#!x"
        options = ["-n", "9", "--baseline=my $b.csv"]
        self.write_counter_baseline("--policy", f"expr:need * 2; name={name}", *options)
        (row,) = self.capture_csv_rows(
            "check", "--policy", f"expr:need * 3; name={name}", *options, "--base-ref=abc", status=1
        )
        (self.directory / "scripts").mkdir()
        self.write_file(
            "scripts/check.sh",
            f'#!/bin/sh\nshift; "{self.executable}" check --base-ref "$BASE" "$@" --format=csv\n',
        ).chmod(0o755)
        command = row["reproduce"].replace("make", f"make -s -f '{ROOT}/Makefile' -o all", 1)
        self.set_environment(MAKEFLAGS="")
        output = self.run_command("sh", "-c", command, status=2).stdout
        self.assertEqual(list(csv.DictReader(output.splitlines())), [row])
        self.assertFalse((self.directory / "hit").exists())

    def test_changed_counter_fails_in_every_output_format(self):
        baseline = self.baseline_path.read_text()
        self.baseline_path.write_text(baseline.replace("reallocs,0,11", "reallocs,0,12"))
        (row,) = self.capture_csv_rows("check", *CASE_OPTIONS, status=1)
        self.assert_fields_equal(row, result="FAIL", change="reallocs 12 -> 11")
        output_directory = self.directory / "results/check"
        self.assertIn("reallocs 12 -&gt; 11", (output_directory / "summary.md").read_text())
        junit = ElementTree.parse(output_directory / "junit.xml").getroot()
        self.assertEqual(junit.get("failures"), "1")
        self.assertEqual(junit.find("testcase/failure").get("message"), "reallocs 12 -> 11")
        self.assert_command_reproduces(row)

    def test_added_case_is_new_and_removed_case_fails(self):
        rows = self.capture_csv_rows("check", *CASE_OPTIONS, "-n", "5")
        self.assertEqual(get_column_values(rows, "result"), ["new", "ok"])
        removed_row, _ = self.capture_csv_rows(
            "check", "--policy=doubling", "-n", "5", "--baseline=baseline.csv", status=1
        )
        self.assert_fields_equal(removed_row, n="1000", result="FAIL")
        self.assertIn("vanished", removed_row["change"])
        self.assert_command_reproduces(removed_row)

    def test_baseline_without_newer_counters_passes_with_warning(self):
        old_baseline = FIXTURE.with_name("format-1-baseline.csv")
        command = ["check", "--policy=doubling,cpython", "-n", "1000", "--baseline", old_baseline]
        self.assertEqual(get_column_values(self.capture_csv_rows(*command), "result"), ["ok", "ok"])
        self.assertRegex(
            self.capture_output(*command), "Not compared .* allocator_calls, heap_bytes"
        )

    def test_rejects_baseline_with_missing_row(self):
        self.write_counter_baseline(*CASE_OPTIONS, "-n", "2000")
        baseline = self.baseline_path.read_text()
        for counter, row_count in [("reallocs", 2), ("heap_bytes", 1)]:
            self.baseline_path.write_text(
                re.sub(f".*,{counter},.*\n", "", baseline, count=row_count)
            )
            self.assertIn(
                f"the {counter} row", self.capture_output("check", *CASE_OPTIONS, status=2)
            )

    def test_unobserved_heap_is_unmeasured(self):
        self.use_stub_workers(once='LD_PRELOAD= exec "$REAL" "$@"', name="head")
        rows = self.capture_csv_rows("check", *CASE_OPTIONS, status=3)
        self.assert_fields_equal(rows[0], result="NOT MEASURED")

    def test_worker_crash_fails_check_and_is_not_accepted(self):
        self.use_stub_workers(once=CRASH_SCRIPT, name="head")
        (row,) = self.capture_csv_rows("check", *CASE_OPTIONS, status=1)
        self.assertIn("crashed", row["change"])
        baseline = self.baseline_path.read_text()
        self.run_growbench("check", *CASE_OPTIONS, "--accept", status=3)
        self.assertEqual(self.baseline_path.read_text(), baseline)

    def test_rejects_baseline_truncated_between_cases(self):
        options = [*CASE_OPTIONS, "-n", "2000"]
        self.write_counter_baseline(*options)
        baseline = self.baseline_path.read_text()
        second_case_offset = baseline.index("doubling,flat,realloc,system,append,2000")
        self.baseline_path.write_text(baseline[:second_case_offset])
        self.assertIn("truncated", self.capture_output("check", *options, status=2))

    def test_accept_does_not_overwrite_unrelated_file(self):
        self.baseline_path.write_text("my notes")
        self.run_growbench("check", *CASE_OPTIONS, "--accept", status=2)
        self.assertEqual(self.baseline_path.read_text(), "my notes")

    def test_rejects_invalid_base_and_invalid_baseline(self):
        self.assertIn("run make", self.capture_output("check", *CASE_OPTIONS, "--base=.", status=2))
        header = self.baseline_path.read_text().splitlines()[2]
        for text in ["", header, "<<<<<<< HEAD\n", header + "\ndoubling,flat"]:
            self.baseline_path.write_text(text)
            self.assertIn("make baseline", self.capture_output("check", *CASE_OPTIONS, status=2))


class SpeedLayerTest(CommandTestCase):
    def create_head_and_base_builds(self, head_script, base_script=None):
        """Creates builds whose timed workers run `head_script` and `base_script`.

        Sets `self.executable` to the head's growbench, and returns the base build's directory.
        """
        self.use_stub_workers(timed=head_script, name="head")
        return self.create_fake_build("base", timed=base_script or make_fixed_time_worker(100))

    def run_time_check(self, head_script, status, base_script=None):
        """Runs the time layer with `head_script` as the head's worker, and returns its CSV row.

        Asserts the exit `status`. If `base_script` is None, the base reports 100 ns per op.
        """
        base = self.create_head_and_base_builds(head_script, base_script)
        (row,) = self.capture_csv_rows(
            "check", *CASE_OPTIONS, "--layer=time", "--base", base, status=status
        )
        return row

    def install_stub_valgrind(self, script):
        self.write_file("valgrind", f"#!/bin/sh\n{script}\n").chmod(0o755)
        self.set_environment(PATH=f"{self.directory}:{os.environ['PATH']}")

    def copy_worker_binaries(self, name):
        directory = self.directory / name
        directory.mkdir()
        for file_name in ["timed", "once", "flat.so", "ring.so"]:
            shutil.copy(BUILD / f"growbench-{file_name}", directory)
        return directory

    def test_five_percent_slowdown_fails_after_second_block(self):
        row = self.run_time_check(make_fixed_time_worker(105), status=1)
        self.assert_fields_equal(row, result="FAIL", ratio="1.05")
        self.assertIn("40 pairs", row["change"])

    def test_check_passes_if_only_first_block_has_slowdown(self):
        worker = make_fixed_time_worker("$(($(wc -l < calls) <= 20 ? 104 : 100))")
        self.assert_fields_equal(
            self.run_time_check("echo >> calls; " + worker, status=0), result="ok"
        )

    def test_high_variance_times_are_inconclusive(self):
        worker = make_fixed_time_worker("$(($(wc -l < calls) % 2 ? 150 : 60))")
        row = self.run_time_check("echo >> calls; " + worker, status=3)
        self.assert_fields_equal(row, result="TOO NOISY")

    def test_identical_code_is_not_timed(self):
        row = self.run_time_check(CRASH_SCRIPT, status=0, base_script=CRASH_SCRIPT)
        self.assert_fields_equal(row, result="ok", layer="time", ratio="")

    def test_identical_code_does_not_run_valgrind(self):
        self.install_stub_valgrind("exit 1")
        options = [
            "--layer=instructions",
            "--layer=time",
            "--base",
            self.copy_worker_binaries("base"),
        ]
        rows = self.capture_csv_rows("check", *CASE_OPTIONS, *options)
        self.assertEqual(get_column_values(rows, "result"), ["ok"])

    def test_times_only_cases_whose_loaded_code_differs(self):
        base = self.copy_worker_binaries("base")
        self.run_command("strip", base / "growbench-timed", base / "growbench-flat.so")
        self.assertNotEqual(
            (base / "growbench-timed").read_bytes(), (BUILD / "growbench-timed").read_bytes()
        )
        # An invalid module fails at the first sample, so no measured duration affects the result.
        self.write_file("base/growbench-ring.so", "no module")
        rows = self.capture_csv_rows(
            "check", *CASE_OPTIONS, "--layout=flat,ring", "--layer=time", "--base", base, status=3
        )
        self.assertEqual(
            {row["layout"]: row["result"] for row in rows}, {"flat": "ok", "ring": "NOT MEASURED"}
        )
        self.assertEqual(get_column_values(rows, "ratio"), ["", ""])

    def test_nan_time_fails_time_layer(self):
        self.assertIn("NaN", self.run_time_check(make_fixed_time_worker("NaN"), status=1)["change"])

    def test_base_with_other_protocol_version_is_unmeasured(self):
        row = self.run_time_check(
            make_fixed_time_worker(100), status=3, base_script='shift; exec "$REAL" 0 "$@"'
        )
        self.assertIn("protocol", row["change"])

    @unittest.skipIf(SANITIZED, "valgrind cannot run ASan")
    def test_instruction_count_is_deterministic(self):
        (row,) = self.capture_csv_rows(
            "check", *CASE_OPTIONS, "--layer=instructions", "--base", BUILD
        )
        self.assert_fields_equal(row, result="ok", ratio="1")
        instruction_count = int(row["change"].split()[0])
        self.assertTrue(3000 < instruction_count < 100000, "the count must exclude process startup")

    def test_time_threshold_depends_on_instruction_counts(self):
        # The valgrind stub prints the instruction count from the file `count` in the worker's
        # directory.
        self.install_stub_valgrind('shift 4; cat count >&2; exec "$@"')
        base = self.create_head_and_base_builds(make_fixed_time_worker(118))
        self.write_file("base/count", "Collected : 10000\n")
        command = ["check", *CASE_OPTIONS, "--layer=instructions", "--layer=time", "--base", base]

        self.write_file("head/count", "Collected : 10000\n")
        self.assertEqual(get_column_values(self.capture_csv_rows(*command), "result"), ["ok", "ok"])

        self.write_file("head/count", "Collected : 10210\n")
        time_row, instruction_row = self.capture_csv_rows(*command, status=1)
        self.assert_fields_equal(time_row, layer="time", result="FAIL", ratio="1.18")
        self.assertIn("--layer instructions --layer time", time_row["reproduce"])
        self.assert_fields_equal(
            instruction_row, layer="instructions", result="FAIL", ratio="1.021"
        )
        self.assertIn("10000 -> 10210", instruction_row["change"])

    def test_valgrind_failure_is_unmeasured_but_worker_crash_fails(self):
        command = ["check", *CASE_OPTIONS, "--layer=instructions", "--base", BUILD]
        for script in ["echo no tool >&2; exit 1", "kill -ILL $$", 'shift 4; exec "$@"']:
            self.install_stub_valgrind(script)
            (row,) = self.capture_csv_rows(*command, status=3)
            self.assert_fields_equal(row, result="NOT MEASURED", layer="instructions")
            self.run_growbench("check", *CASE_OPTIONS, "--accept", status=3)
        self.use_stub_workers(once=CRASH_SCRIPT, name="head")
        (row,) = self.capture_csv_rows(*command, status=1)
        self.assertIn("crashed", row["change"])

    def test_accepts_slowdown_only_for_cases_changed_in_baseline(self):
        options = [*CASE_OPTIONS, "-n", "2000"]
        accept_command = ["check", *options, "--accept", "--layer=counters"]
        baseline_path = self.directory / "baseline.csv"
        self.run_growbench(*accept_command)
        instruction_row = "doubling,flat,realloc,system,append,1000,8,warm,instructions,0,10000\n"
        old_baseline = baseline_path.read_text() + instruction_row
        self.write_file("old.csv", old_baseline)
        base = self.create_fake_build("base", timed=make_fixed_time_worker(100))
        head = self.create_fake_build("head", timed=make_fixed_time_worker(150)) / "growbench"

        def capture_non_failing_sizes():
            gate_options = ["--layer=time", "--base", base, "--base-baseline=old.csv"]
            process = self.run_command(
                head, "check", *options, *gate_options, "--format=csv", status=1
            )
            rows = csv.DictReader(process.stdout.splitlines())
            return [row["n"] for row in rows if row["result"] != "FAIL"]

        for baseline, expected_sizes in [
            (
                old_baseline.replace("Accepted 2", "Accepted 3").replace("0,10000\n", "0,10100\n"),
                [],
            ),
            (old_baseline.replace("0,10000\n", "0,10300\n"), ["1000"]),
            (old_baseline.replace("reallocs,0,12", "reallocs,0,13"), ["2000"]),
        ]:
            baseline_path.write_text(baseline)
            self.assertEqual(capture_non_failing_sizes(), expected_sizes)

        self.run_growbench(*accept_command, "--slower=doubling append n=2000")
        self.run_growbench(*accept_command)
        self.assertEqual(capture_non_failing_sizes(), ["2000"])
        shutil.copy(baseline_path, self.directory / "old.csv")
        self.assertEqual(capture_non_failing_sizes(), [])
        self.assertIn("no case 'x'", self.capture_output(*accept_command, "--slower=x", status=2))

    def test_suite_groups_select_their_layers(self):
        suite = "[a]\nn=1\ncounters-only=True\n[b]\nn=2\nuntimed=YES\n[c]\nn=3\ncounters-only=no\n"
        self.write_file("suite.ini", suite)
        base = self.create_fake_build("base", timed=make_fixed_time_worker(100))
        self.executable = base / "growbench"
        rows = self.capture_csv_rows(
            "check", "--policy=rust", "--suite=suite.ini", "--layer=time", "--base", base
        )
        self.assertEqual(get_column_values(rows, "n"), ["3"])

    @unittest.skipIf(SANITIZED, "valgrind cannot run ASan")
    def test_head_pop_without_resize_has_similar_cost_under_every_policy(self):
        command = [
            "check",
            "--layout=ring,offset",
            "-n",
            "1e3",
            "--baseline=counts.csv",
            "--accept",
        ]
        for options in [
            ["--policy=rust,ruby,v8", "--workload=pop-head:pops=300"],
            ["--policy=rust,ruby", "--workload=pop-head"],
        ]:
            self.run_growbench(*command, *options)
            baseline = (self.directory / "counts.csv").read_text()
            counts = [int(count) for count in re.findall(r",instructions,0,(\d+)", baseline)]
            self.assertLess(max(counts), 1.2 * min(counts))
