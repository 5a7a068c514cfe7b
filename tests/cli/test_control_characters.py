"""Tests that growbench escapes control characters from user input in all output and files."""

import json
import re

from support import ROOT, CommandTestCase, read_directory_contents

UNSAFE_NAME = "a\x1b[31m\x07\x7f\x9b\\x1bz"
CONTROL_CHARACTER = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
FORMAT_FLAGS = ["--format=table", "--format=csv", "--format=json"]
TRACE = f"array,op,count,index,size,capacity\n{UNSAFE_NAME},append,900,,900,901\n"


class ControlCharacterTest(CommandTestCase):
    def assert_printable(self, text, source):
        self.assertIsNone(CONTROL_CHARACTER.search(text), source)

    def capture_printable_output(self, *arguments, status=0):
        """Runs growbench with `arguments` and returns stdout. Fails on any control character."""
        result = self.run_growbench(*arguments, status=status)
        self.assert_printable(result.stdout + result.stderr, arguments)
        return result.stdout

    def assert_files_printable(self, directory):
        files = read_directory_contents(self.directory / directory)
        self.assertIn("summary.md", files)
        for name, contents in files.items():
            self.assert_printable(contents.decode(), name)

    def test_run_directory_escapes_and_preserves_names(self):
        self.write_file(f"{UNSAFE_NAME}.csv", TRACE)
        policy_source = (ROOT / "src/policies/doubling.c").read_text()
        self.write_file(
            f"{UNSAFE_NAME}.c", policy_source.replace('.summary = "', '.summary = "\\033[1m')
        )
        case_flags = [f"--policy=file:{UNSAFE_NAME}.c", f"--workload=trace:{UNSAFE_NAME}.csv"]
        self.capture_printable_output("run", *case_flags, "--samples=2", f"--out={UNSAFE_NAME}")
        self.assert_files_printable(UNSAFE_NAME)
        self.capture_printable_output("report", UNSAFE_NAME, "--format=csv")
        (row,) = json.loads(self.capture_printable_output("report", UNSAFE_NAME, "--format=json"))
        self.assert_fields_equal(
            row, subject=f"file:{UNSAFE_NAME}.c", workload=f"trace:{UNSAFE_NAME}.csv"
        )

    def test_check_matches_escaped_case_name_in_baseline(self):
        self.write_file(f"{UNSAFE_NAME}.csv", TRACE)
        check_arguments = [
            "check",
            "--policy=rust",
            f"--workload=trace:{UNSAFE_NAME}.csv",
            "--layer=counters",
        ]
        self.capture_printable_output(*check_arguments, f"--baseline={UNSAFE_NAME}", "--accept")
        self.assert_printable((self.directory / UNSAFE_NAME).read_text(), "baseline")
        self.capture_printable_output(*check_arguments, f"--baseline={UNSAFE_NAME}")
        self.write_file(f"{UNSAFE_NAME}.csv", TRACE.replace("900", "9000"))
        self.capture_printable_output(
            *check_arguments, f"--baseline={UNSAFE_NAME}", "--out=out", status=1
        )
        self.assert_files_printable("out")

    def test_verify_count_and_explain_escape_output(self):
        self.write_file(f"{UNSAFE_NAME}.csv", TRACE)
        for format_flag in FORMAT_FLAGS:
            self.capture_printable_output("verify", f"{UNSAFE_NAME}.csv", format_flag, status=1)
            self.capture_printable_output(
                "count", f"--workload=trace:{UNSAFE_NAME}.csv", format_flag
            )
        self.capture_printable_output("count", f"--workload=trace:{UNSAFE_NAME}.missing", status=2)
        policy_source = (ROOT / "src/policies/doubling.c").read_text()
        self.write_file(
            f"{UNSAFE_NAME}.c",
            policy_source.replace(
                "(new_capacity, new_capacity)", "(new_capacity, new_capacity / (new_capacity - 4))"
            ),
        )
        self.capture_printable_output("explain", f"file:{UNSAFE_NAME}.c", status=1)
