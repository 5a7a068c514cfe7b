"""Tests that `growbench record` reports the lines of Python scripts.

GROWBENCH_TEST_PYTHONS is a colon-separated list of further interpreters for the slow tests.
"""

import os
import sys
import unittest
from pathlib import Path

from profiler_support import PROGRAMS_DIRECTORY, ProfilerTestCase, find_marked_location
from support import slow

SOURCE = "python_mistakes.py"
SCRIPT = PROGRAMS_DIRECTORY / SOURCE
SYSTEM_PYTHON = "/usr/bin/python3"
OTHER_PYTHONS = [path for path in os.environ.get("GROWBENCH_TEST_PYTHONS", "").split(":") if path]
LENGTH = 10000


class PythonTestCase(ProfilerTestCase):
    python = SYSTEM_PYTHON

    def setUp(self):
        super().setUp()
        if not os.path.exists(self.python):
            self.skipTest(f"needs {self.python}")

    def profile_scenarios(self, *scenarios, length=LENGTH, arguments=(SCRIPT,), **options):
        """Profiles the `scenarios` of SCRIPT. Returns a dict from each location to its first row."""
        result = self.run_record(self.python, "-B", *arguments, length, *scenarios, **options)
        self.assertEqual(result.stdout, f"{len(scenarios)}\n")
        self.assertEqual(self.get_warnings(), "")
        return {row["source_location"]: row for row in reversed(self.get_call_sites())}

    def assert_finds_head_pops(self, rows):
        self.assert_linear_shifts(rows[find_marked_location(SOURCE, "pop_head")], LENGTH, 8)

    def check_element_shifts(self):
        head_shifts = ["pop_head", "insert_head", "delete_head", "remove_head", "pop_array_head"]
        other_scenarios = ["insert_bytearray_head", "insert_sorted", "rotate_short_queue"]
        rows = self.profile_scenarios(*head_shifts, *other_scenarios, "sort_values")
        rows_by_name = {
            name: rows[find_marked_location(SOURCE, name)] for name in head_shifts + other_scenarios
        }
        for name in head_shifts:
            self.assert_linear_shifts(rows_by_name[name], LENGTH, 8)
            expected_container = "array.array" if name == "pop_array_head" else "list"
            self.assertEqual(rows_by_name[name]["container"], expected_container)
            self.assert_trace_replays_shifts(rows_by_name[name])
        self.assertRegex(
            rows_by_name["pop_head"]["where"],
            r"^pop_head \(python_mistakes.py:\d+\) < .*<module> \(python_mistakes.py:\d+\)$",
        )
        self.assert_fields_equal(
            rows_by_name["insert_bytearray_head"],
            container="bytearray",
            shift_count=LENGTH,
            change="deque",
        )
        self.assert_fields_equal(
            rows_by_name["insert_sorted"], diagnosis="element_shift", change=""
        )
        self.assert_fields_equal(
            rows_by_name["rotate_short_queue"], shift_count=LENGTH, diagnosis="", change=""
        )
        self.assertNotIn(find_marked_location(SOURCE, "sort_values"), rows)

    def check_growth(self):
        lists = ["group_values", "build_rows"]
        strings = ["concatenate_attribute", "concatenate_local", "concatenate_bytes"]
        length = 4000
        others = ["append_to_buffers", "join_repeatedly", "grow_literals"]
        rows = self.profile_scenarios(*lists, *strings, *others, length=length)

        def assert_row_equal(name, **expected):
            self.assert_fields_equal(rows[find_marked_location(SOURCE, name)], **expected)

        # Appends give a list the capacities 4, 8, 16, 24, 32 and 40.
        for name, array_count, resize_count, unused_count in [
            ("group_values", 15 * length, 1, 4 - 1),
            ("build_rows", length, 6, 40 - 33),
        ]:
            assert_row_equal(
                name,
                container="list",
                arrays=array_count,
                reallocs=array_count * resize_count,
                wasted_bytes=array_count * unused_count * 8,
                change="shrink to fit",
            )
        for name, container in zip(strings, ["str", "str", "bytes"], strict=True):
            assert_row_equal(name, container=container, diagnosis="quadratic_growth", change="join")
        assert_row_equal("join_repeatedly", diagnosis="quadratic_growth", change="")
        assert_row_equal("extend_bytearray", container="bytearray", is_quadratic=0, change="")
        assert_row_equal("append_to_array", container="array.array", is_quadratic=0, change="")
        self.assertIn("factor=17/16", rows[find_marked_location(SOURCE, "append_to_array")]["rule"])

    def check_threads_and_processes(self):
        self.profile_scenarios("pop_head_in_thread", "pop_head_in_processes")
        location = find_marked_location(SOURCE, "pop_head")
        rows = [row for row in self.get_call_sites() if row["source_location"] == location]
        self.assertEqual(sum(row["shift_count"] for row in rows), 4 * (LENGTH - 1))


class SystemPythonTest(PythonTestCase):
    def test_finds_element_shifts(self):
        self.check_element_shifts()

    def test_finds_growth_and_offers_changes_that_a_script_can_make(self):
        self.check_growth()

    def test_profiles_threads_and_processes(self):
        self.check_threads_and_processes()

    def test_profiles_isolated_mode_modules_and_other_allocators(self):
        self.assert_finds_head_pops(self.profile_scenarios("pop_head", arguments=["-I", SCRIPT]))
        module_arguments = ["-m", Path(SOURCE).stem]
        for allocator in ["default", "malloc", "debug"]:
            variables = {"PYTHONPATH": str(PROGRAMS_DIRECTORY), "PYTHONMALLOC": allocator}
            rows = self.profile_scenarios(
                "pop_head", "build_rows", arguments=module_arguments, env=os.environ | variables
            )
            self.assert_finds_head_pops(rows)
            self.assertEqual(rows[find_marked_location(SOURCE, "build_rows")]["arrays"], LENGTH)

    def test_profiles_a_virtual_environment(self):
        self.run_command(self.python, "-m", "venv", "--without-pip", "environment")
        self.python = self.directory / "environment/bin/python"
        self.assert_finds_head_pops(self.profile_scenarios("pop_head"))

    def test_attributes_standard_library_lists_to_the_scripts_line(self):
        self.write_file("wrap.py", "import textwrap\ntextwrap.wrap('word ' * 5000)\n")
        self.run_record(self.python, "wrap.py")
        self.assertTrue(
            [
                site
                for site in self.read_metadata()["sites"]
                if site["source_location"] == "wrap.py:2"
                and site["library_location"].startswith("textwrap.py:")
            ]
        )

    def test_distinguishes_code_objects_that_reuse_an_address(self):
        self.write_file(
            "names.py",
            "queue = list(range(100))\n"
            "for name in 'aéд語😀':\n"
            "    exec(compile('queue.pop(0)', name * 30 + '.py', 'exec'))\n",
        )
        self.run_record(self.python, "names.py")
        self.assertCountEqual(
            [
                row["source_location"]
                for row in self.get_call_sites()
                if row["shift_count"] and "names.py" in row["where"]
            ],
            [name * 30 + ".py:1" for name in "aéд語😀"],
        )

    def test_shows_native_frames_of_extension_code(self):
        library = self.build_program("python_extension.c", "-O2 -g -shared -fPIC")
        self.write_file("call.py", f"import ctypes\nctypes.CDLL('{library}').drain_queue(8192)\n")
        self.run_record(self.python, "call.py")
        for name in ["grow", "shift"]:
            call_site = self.find_marked_call_site("python_extension.c", name)
            self.assertRegex(call_site["where"], r"^drain_queue .* < <module> \(call.py:2\)$")
        self.assertEqual(call_site["shift_count"], 8190)

    def test_native_option_profiles_the_interpreter(self):
        self.run_growbench(
            "record", "--native", "--out=out", "--", self.python, SCRIPT, LENGTH, "pop_head"
        )
        self.assertEqual(self.get_warnings(), "")
        call_sites = self.get_call_sites()
        self.assertEqual(call_sites[0]["diagnosis"], "element_shift")
        self.assertFalse([row for row in call_sites if SOURCE in row["where"]])

    def test_unknown_version_falls_back_to_native_frames(self):
        library = self.write_file("version.c", "const unsigned long Py_Version = 0x036300f0;\n")
        self.write_file("main.c", "int Py_IsInitialized(void) { return 1; }\nint main() {}\n")
        self.run_command("cc", "-rdynamic", library, "main.c", "-o", "python3.99")
        self.run_record("./python3.99")
        self.assertIn("python3.99 is not a release of CPython", self.get_warnings())


@slow
class OtherPythonTest(PythonTestCase):
    python = sys.executable

    @unittest.skipUnless(OTHER_PYTHONS, "needs GROWBENCH_TEST_PYTHONS")
    def test_profiles_each_interpreter(self):
        for path in OTHER_PYTHONS:
            with self.subTest(path):
                self.python = path
                self.check_element_shifts()
                self.check_growth()
                self.check_threads_and_processes()
