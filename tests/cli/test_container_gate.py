"""The check command on a user's container, in the user's git repository."""

import csv
import os
import re
import shutil
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from container_support import (
    ADAPTER_OPTION,
    EXAMPLE_DIRECTORY,
    GROWTH_EXPRESSION,
    REALLOC_ON_EVERY_PUSH,
    ContainerTestCase,
    make_environment,
)
from support import BUILD, SANITIZED, make_fixed_time_worker, read_metadata, slow

CHECK_AGAINST_HEAD = ["check", ADAPTER_OPTION, "--base-ref=HEAD"]
CHECK_COUNTERS = [*CHECK_AGAINST_HEAD, "--layer=counters", "-n", "100"]
DOUBLING_EXPRESSION = "capacity * 2"
# The change in the resize count for 100 appends if vec.h uses DOUBLING_EXPRESSION.
DOUBLING_CHANGE = "reallocs 9 -> 6"


class GateTestCase(ContainerTestCase):
    def setUp(self):
        super().setUp()
        self.commit_all_files()

    def create_external_directory(self):
        """Returns a new temporary directory outside the repository."""
        directory = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, directory)
        return directory

    def assert_doubling_detected(self, *arguments, **options):
        """Asserts that `check` fails with DOUBLING_CHANGE and modifies no file. Returns its row."""
        (row,) = self.call_and_assert_files_unchanged(
            self.capture_csv_rows, *CHECK_COUNTERS, *arguments, status=1, **options
        )
        self.assert_fields_equal(row, layer="counters", result="FAIL")
        self.assertIn(DOUBLING_CHANGE, row["change"])
        return row


class VerdictTest(GateTestCase):
    @slow
    def test_example_workflow_runs_with_installed_growbench(self):
        prefix = self.create_external_directory()
        self.run_command("cmake", "--install", BUILD, "--prefix", prefix)
        workflow = (EXAMPLE_DIRECTORY / ".github/workflows/growbench.yml").read_text()
        (command,) = re.findall(r"run: (growbench check .*)", workflow)
        environment = make_environment(
            PATH=f"{prefix}/bin:{os.environ['PATH']}", RUNNER_TEMP=str(prefix)
        )

        def run_workflow(old, new, extra_options, status):
            """Replaces `old` with `new` in vec.h, commits, and runs `command`.

            Appends `extra_options` to `command`, and asserts the exit `status`.
            """
            self.replace_in_file("vec.h", old, new)
            self.commit_all_files()
            result = self.run_command(
                "sh", "-c", f"{command} {extra_options}", status=status, env=environment
            )
            self.assertNotIn("make ", result.stdout)
            self.assertEqual(self.run_git("status", "--porcelain", "--ignored"), "")

        run_workflow("#define VEC_H", "#define VEC_H /* A comment. */", "", status=0)
        self.assert_fields_equal(read_metadata(prefix / "report"), same_code=True)

        case_options = "--layer counters -n 1000 --workload append,presize"
        for edit, expected_change in [
            ((GROWTH_EXPRESSION, DOUBLING_EXPRESSION), "reallocs 14 -> 9"),
            (REALLOC_ON_EVERY_PUSH, "allocator_calls 9 -> 1000"),
        ]:
            run_workflow(*edit, case_options, status=1)
            junit = ElementTree.parse(prefix / "report/junit.xml")
            (failure,) = junit.findall("testcase/failure")
            self.assertIn(expected_change, failure.get("message"))
            self.assertTrue(junit.findall("testcase/skipped"))

    def test_reproduce_command_includes_compiler_flags(self):
        self.replace_in_file("vec.h", GROWTH_EXPRESSION, "capacity * FACTOR")
        self.run_git("add", "vec.h")
        row = self.assert_doubling_detected(env=make_environment(CFLAGS="-DFACTOR=2"))
        environment = make_environment(PATH=f"{BUILD}:{os.environ['PATH']}")
        command = row["reproduce"] + " --format=csv"
        output = self.run_command("sh", "-c", command, status=1, env=environment).stdout
        (reproduced_row,) = csv.DictReader(output.splitlines())
        self.assert_fields_equal(reproduced_row, result="FAIL", change=row["change"])

    def assert_only_instructions_layer_fails(self):
        rows = self.capture_csv_rows(*CHECK_COUNTERS, "--layer=instructions", status=1)
        self.assertEqual(
            [(row["layer"], row["result"]) for row in rows],
            [("instructions", "FAIL"), ("counters", "ok")],
        )

    @unittest.skipIf(SANITIZED, "valgrind cannot run ASan")
    def test_append_regression_fails_instructions_layer(self):
        delay_loop = "for (volatile int i = 0; i < 9; i++);"
        self.replace_in_file("vec.h", "if (size <", f"{delay_loop}\n    if (size <")
        self.assert_only_instructions_layer_fails()

    @unittest.skipIf(SANITIZED, "valgrind cannot run ASan")
    def test_free_regression_fails_instructions_layer(self):
        self.define_macro("ARRAY_FREE(a) for (volatile int i = 0; i < 99; i++); vec_free(*(a))")
        self.assert_only_instructions_layer_fails()

    def test_time_layer_compares_work_tree_with_base_commit(self):
        # The stub worker reports a longer time for the module that contains the string MARKER.
        self.replace_in_file(
            "vec.h", GROWTH_EXPRESSION, f"{GROWTH_EXPRESSION} + 0 * is_marker_unset()"
        )
        self.replace_in_file(
            "vec.h",
            "static inline",
            'static int is_marker_unset(void) { return !getenv("MARKER"); }\nstatic inline',
        )
        script = 'grep -q MARKER "$5" && ns=1500 || ns=100; ' + make_fixed_time_worker("$ns")
        self.use_stub_workers(timed=script)
        (row,) = self.capture_csv_rows(*CHECK_AGAINST_HEAD, "--layer=time", "-n", "100", status=1)
        self.assert_fields_equal(row, result="FAIL", ratio="15")

    def test_passes_if_counters_only_decrease(self):
        self.replace_in_file("vec.h", *REALLOC_ON_EVERY_PUSH)
        self.commit_all_files()
        self.run_git("checkout", "HEAD^", "--", "vec.h")
        (row,) = self.capture_csv_rows(*CHECK_COUNTERS)
        self.assert_fields_equal(row, result="better", change="allocator_calls 100 -> 9")

    def test_fails_if_macro_was_removed(self):
        self.replace_in_file("adapter.c", "#define ARRAY_POP", "#define UNUSED")
        (row,) = self.capture_csv_rows(*CHECK_COUNTERS, "--workload=pop-tail", status=1)
        self.assert_fields_equal(row, result="FAIL")
        self.assertRegex(row["change"], "vanished.*ARRAY_POP")

    def test_has_no_verdict_if_no_layer_applies(self):
        self.replace_in_file("vec.h", GROWTH_EXPRESSION, "capacity + 1")
        self.write_file("suite.ini", "[a]\ncounters-only=true\nn=100\n")
        options = ["--suite=suite.ini", "--only=file:adapter.c append n=100", "--layer=time"]
        self.assertEqual(self.capture_csv_rows(*CHECK_AGAINST_HEAD, *options, status=3), [])

    def test_has_no_verdict_if_heap_is_not_observed(self):
        self.use_stub_workers(once='LD_PRELOAD= exec "$REAL" "$@"')
        (row,) = self.capture_csv_rows(*CHECK_COUNTERS, status=3)
        self.assert_fields_equal(row, layer="counters", result="NOT MEASURED")

    def test_has_no_verdict_if_every_case_is_skipped(self):
        (row,) = self.capture_csv_rows(*CHECK_COUNTERS, "--workload=presize", status=3)
        self.assert_fields_equal(row, result="skipped")

    def insert_abort_into_container(self):
        self.replace_in_file("vec.h", "if (size <", "if (size == 50)\n abort();\n if (size <")

    def test_check_fails_if_head_container_crashes(self):
        self.insert_abort_into_container()
        (row,) = self.capture_csv_rows(*CHECK_COUNTERS, status=1)
        self.assert_fields_equal(row, result="FAIL")
        self.assertIn("crashed in ARRAY_APPEND", row["change"])

    def test_check_has_no_verdict_if_base_container_crashes(self):
        self.insert_abort_into_container()
        self.commit_all_files()
        self.run_git("checkout", "HEAD^", "--", "vec.h")
        (row,) = self.capture_csv_rows(*CHECK_COUNTERS, status=3)
        self.assert_fields_equal(row, layer="worker", result="NOT MEASURED")


class BaseCommitTest(GateTestCase):
    def test_reports_compile_error_in_base(self):
        self.write_file("vec.h", "#error broken\n")
        self.commit_all_files()
        self.run_git("checkout", "HEAD^", "--", "vec.h")
        self.assertRegex(self.capture_output(*CHECK_COUNTERS, status=2), r"HEAD: .*HEAD/vec\.h:1")
        (row,) = self.capture_csv_rows(*CHECK_COUNTERS, "--base-ref=HEAD^")
        self.assert_fields_equal(row, result="ok")

    def test_prefix_of_compiler_wrapper_is_not_a_system_directory(self):
        prefix = self.directory.with_name(self.directory.name + " prefix")
        self.addCleanup(shutil.rmtree, prefix)
        for name, text in {"bin/cc": '#!/bin/sh\nexec cc "$@"\n', "include/extra.h": ""}.items():
            (prefix / name).parent.mkdir(parents=True)
            (prefix / name).write_text(text)
        (prefix / "bin/cc").chmod(0o755)
        self.set_environment(CC=f"'{prefix}/bin/cc'")
        (row,) = self.capture_csv_rows(*CHECK_COUNTERS)
        self.assert_fields_equal(row, result="ok")

        self.set_environment(CFLAGS=f"-include '{prefix}/include/extra.h'")
        self.assertRegex(self.capture_output(*CHECK_COUNTERS, status=2), r"would read .*extra\.h")

    def test_redirects_include_paths_to_base_commit(self):
        for name in ["include", "bench"]:
            (self.directory / name).mkdir()
        self.run_git("mv", "vec.h", "include")
        self.run_git("mv", "adapter.c", "bench")
        self.write_file(".gitattributes", "include export-ignore\n")
        self.commit_all_files()
        self.replace_in_file("include/vec.h", GROWTH_EXPRESSION, DOUBLING_EXPRESSION)
        cwd = self.directory / "bench"
        for cflags in ["-I../include", f"-I '{self.directory}/include'", "-isystem ../include"]:
            with self.subTest(cflags):
                self.assert_doubling_detected(cwd=cwd, env=make_environment(CFLAGS=cflags))

        # `check` does not redirect $CPATH to the base commit, so the base build would include the
        # header from the work tree.
        self.set_environment(CPATH=f"{self.directory}/include")
        output = self.capture_output(*CHECK_COUNTERS, status=2, cwd=cwd)
        self.assertRegex(output, r"would read .*vec\.h.* HEAD")

    def test_checks_out_submodules(self):
        submodule = self.directory / "submodule"
        submodule.mkdir()
        shutil.move(self.directory / "vec.h", submodule)
        self.commit_all_files(cwd=submodule)
        self.replace_in_file("adapter.c", '"vec.h"', '"submodule/vec.h"')
        self.commit_all_files()
        self.replace_in_file("submodule/vec.h", GROWTH_EXPRESSION, DOUBLING_EXPRESSION)
        self.assert_doubling_detected()

    def untrack_files(self, *names):
        """Commits the removal of `names`, and keeps the files in the work tree."""
        self.run_git("rm", "-q", "--cached", *names)
        self.run_git("commit", "-qm", "Untrack files")

    def test_shares_adapter_that_is_missing_from_base(self):
        self.untrack_files("adapter.c")
        self.replace_in_file("vec.h", GROWTH_EXPRESSION, DOUBLING_EXPRESSION)
        run_directory = self.create_external_directory()
        self.assert_doubling_detected("--out", run_directory)
        self.assert_fields_equal(read_metadata(run_directory), borrowed={"adapter.c": True})

    def test_rejects_base_without_container(self):
        self.untrack_files("adapter.c", "vec.h")
        self.assertRegex(
            self.capture_output(*CHECK_COUNTERS, status=2), r"HEAD: .*vec\.h.* --shared"
        )
        output = self.capture_output(*CHECK_COUNTERS, "--shared=vec.h", status=2)
        self.assertIn("nothing to compare", output)

    def change_growth_in_source_file(self):
        """Commits old.c with GROWTH_EXPRESSION, then edits old.c to use DOUBLING_EXPRESSION."""
        self.use_external_growth_function("old.c", GROWTH_EXPRESSION)
        self.commit_all_files()
        self.replace_in_file("old.c", GROWTH_EXPRESSION, DOUBLING_EXPRESSION)

    def test_rejects_uncommitted_link_input_unless_shared(self):
        self.change_growth_in_source_file()
        external_directory = self.create_external_directory()
        object_file = external_directory / "old.o"
        external_library = external_directory / "libvec.a"
        self.run_command("cc", "-c", "-fPIC", "old.c", "-o", object_file)
        self.run_command("ar", "rc", "lib.a", object_file)
        shutil.copy(self.directory / "lib.a", external_library)
        shutil.copy(self.directory / "old.c", self.directory / "generated.c")
        for variables, expected_pattern in [
            ({"LDLIBS": str(external_library)}, r"would read .*libvec\.a"),
            (
                {"LDLIBS": "-lvec", "LIBRARY_PATH": str(external_directory)},
                r"would read .*libvec\.a",
            ),
            ({"LDLIBS": "-Wl,--whole-archive,lib.a,--no-whole-archive"}, r"would read .*lib\.a"),
            ({"LDLIBS": "lib.a"}, r"HEAD: .*lib\.a"),
            ({"LDLIBS": "generated.c"}, "HEAD: .*undefined .*compute_capacity"),
        ]:
            with self.subTest(variables["LDLIBS"]):
                environment = make_environment(**variables)
                output = self.capture_output(*CHECK_COUNTERS, status=2, env=environment)
                self.assertRegex(output, expected_pattern)

        # The check passes although the code changed, so the report must name the shared file.
        self.set_environment(LDLIBS=str(external_library))
        self.assertIn(
            "libvec.a", self.capture_output(*CHECK_COUNTERS, "--shared", external_directory)
        )

    def test_omits_source_file_that_is_missing_from_base(self):
        self.change_growth_in_source_file()
        self.run_git("mv", "old.c", "new.c")
        self.write_file("old.c", "int unrelated;\n")
        self.assert_doubling_detected(
            env=make_environment(LDLIBS="old.c new.c", CFLAGS="-MMD -MF deps.d")
        )

    def test_base_ldlibs_names_renamed_source_file(self):
        self.change_growth_in_source_file()
        self.run_git("mv", "old.c", "new.c")
        self.assert_doubling_detected(env=make_environment(LDLIBS="new.c", BASE_LDLIBS="old.c"))

    def test_generated_header_requires_shared_option(self):
        (self.directory / "out").mkdir()
        self.write_file(".gitignore", "out\n")
        self.write_file("out/config.h", "")
        self.replace_in_file("vec.h", "#include", '#include "config.h"\n#include')
        self.commit_all_files()
        self.set_environment(CFLAGS="-Iout")
        self.assertIn("--shared", self.capture_output(*CHECK_COUNTERS, status=2))

        self.replace_in_file("vec.h", GROWTH_EXPRESSION, DOUBLING_EXPRESSION)
        for shared_path in ["out", "out/config.h"]:
            with self.subTest(shared_path):
                run_directory = self.create_external_directory()
                self.assert_doubling_detected("--shared", shared_path, "--out", run_directory)
                self.assert_fields_equal(
                    read_metadata(run_directory), borrowed={"out/config.h": True}
                )


class UsageErrorTest(GateTestCase):
    def test_rejects_invalid_options_without_suggesting_make(self):
        command = ["check", ADAPTER_OPTION, "--layer=counters", "-n", "9"]
        for options, expected_pattern in [
            (["--base-ref=missing"], "ref 'missing'"),
            (["--base-ref=--output=x"], "ref '--output=x'"),
            (["--base-ref=HEAD", "--peer=garray"], "garray is not an adapter"),
            (["--base-ref=HEAD", "--accept"], "choose one"),
            ([], "--base-ref REF"),
            (["--base-ref=HEAD", "--base", BUILD], "--base-ref REF alone"),
            (["--base-ref=HEAD", "--shared=missing.h"], r"--shared.*missing\.h"),
            (["--layer=time"], "--base-ref REF"),
        ]:
            with self.subTest(options):
                output = self.call_and_assert_files_unchanged(
                    self.capture_output, *command, *options, status=2
                )
                self.assertRegex(output, expected_pattern)
                self.assertNotIn("make ", output)

    def test_base_ref_requires_git_repository(self):
        shutil.rmtree(self.directory / ".git")
        self.assertRegex(
            self.capture_output(*CHECK_COUNTERS, status=2), "--base-ref.* git repository"
        )


class BaselineFileTest(GateTestCase):
    def test_checks_adapter_against_baseline_file(self):
        self.write_file("suite.ini", "[a]\nworkload=append,pop-tail,presize\nn=1,100\n")
        options = ["--suite=suite.ini", "--layer=counters", "--baseline=baseline.csv"]
        command = ["check", ADAPTER_OPTION, *options]
        self.run_growbench(*command, "--accept")
        self.assertEqual(
            {row["result"] for row in self.capture_csv_rows(*command)}, {"ok", "skipped"}
        )
        self.replace_in_file("adapter.c", "#define ARRAY_POP", "#define UNUSED")
        self.assertRegex(
            self.capture_output(*command, status=1), "pop-tail n=1 vanished.* --accept"
        )

    def test_warns_that_expression_policy_tests_no_container_code(self):
        command = ["check", "--policy=expr:need * 2; name=custom", "-n", "9", "--layer=counters"]
        self.run_growbench(*command, "--accept")
        self.assertRegex(self.capture_output(*command), "Passed .*only the formula")
        self.assert_fields_equal(
            read_metadata(self.directory / "results/check"), formulas={"custom": True}
        )
        stderr_output = self.run_growbench(*command, "--format=csv").stderr
        self.assertRegex(stderr_output, "custom .*only the formula")
