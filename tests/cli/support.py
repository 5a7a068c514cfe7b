"""Paths and the base class for the command-line tests."""

import csv
import io
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from unittest import mock

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("GROWBENCH_BUILD", ROOT / "build"))
# The build directory of the real workers that stub workers call. It needs no sanitizer, because
# tests with stub workers test only the driver.
PLAIN_BUILD = Path(os.environ.get("GROWBENCH_PLAIN_BUILD", BUILD))
SANITIZED = os.environ.get("GROWBENCH_SANITIZED") == "1"
ORACLES = ROOT / "tests" / "oracles"
FIXTURE = ROOT / "tests" / "fixtures" / "format-1"
REFERENCE = ROOT / "results" / "reference"
CORE_POLICIES = ["cpython", "cpython-3.6", "doubling", "exact-fit"]
APPLICATION_WORKLOADS = ["tree", "scratch", "strings", "index", "columns"]
TRACE_HEADER = "array,op,count,index,size,capacity\n"

# A sanitizer error exits with status 99, which differs from every growbench exit status.
os.environ["ASAN_OPTIONS"] = "exitcode=99:allocator_may_return_null=1:detect_leaks=1"
os.environ["UBSAN_OPTIONS"] = "exitcode=99"


def slow(test):
    """Restricts `test`, a method or class, to `make test-all`.

    Use it for tests that need a browser, real time measurements or a long build.
    """
    test.is_slow = True
    return test


def read_metadata(run_directory):
    return json.loads((run_directory / "meta.json").read_text())


def read_directory_contents(directory):
    """Returns the bytes of every file under `directory`, by relative path."""
    return {
        str(p.relative_to(directory)): p.read_bytes() for p in directory.rglob("*") if p.is_file()
    }


class CommandTestCase(unittest.TestCase):
    executable = BUILD / "growbench"

    def setUp(self):
        self.directory = Path(tempfile.mkdtemp(prefix="grow bench "))
        self.addCleanup(shutil.rmtree, self.directory)

    def run_command(self, *command, status=0, **options):
        options = {"cwd": self.directory, "timeout": 600, **options}
        result = subprocess.run(
            [str(argument) for argument in command],
            capture_output=True,
            text=True,
            errors="replace",
            **options,
        )
        expected_statuses = status if isinstance(status, tuple) else (status,)
        self.assertIn(
            result.returncode, expected_statuses, f"{command}\n{result.stdout}\n{result.stderr}"
        )
        return result

    def run_growbench(self, *arguments, **options):
        return self.run_command(self.executable, *arguments, **options)

    def capture_output(self, *arguments, **options):
        """Runs growbench with `arguments`. Returns stdout and stderr with whitespace collapsed."""
        result = self.run_growbench(*arguments, **options)
        return " ".join((result.stdout + result.stderr).split())

    def capture_csv_rows(self, *arguments, **options):
        output = self.run_growbench(*arguments, "--format", "csv", **options).stdout
        return list(csv.DictReader(io.StringIO(output)))

    def capture_counters(self, policy, *arguments, workload="append"):
        (row,) = self.capture_csv_rows(
            "count", "--policy", policy, "--workload", workload, *arguments
        )
        return {name: int(value) if value.isdigit() else value for name, value in row.items()}

    def assert_fields_equal(self, row, **expected):
        self.assertEqual({name: row[name] for name in expected}, expected)

    def set_environment(self, **variables):
        patch = mock.patch.dict(os.environ, **variables)
        patch.start()
        self.addCleanup(patch.stop)

    def disable_optimization(self):
        """Adds -Og to compiler commands, so that adapters and inline:K layouts compile faster."""
        flags = "-Og '-DSUBJECT_INLINE=static inline'"
        directory = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, directory)
        for name in ["cc", "c++"]:
            (directory / name).write_text(f'#!/bin/sh\nexec {shutil.which(name)} "$@" {flags}\n')
            (directory / name).chmod(0o755)
        self.set_environment(PATH=f"{directory}:{os.environ['PATH']}")

    def write_file(self, name, text):
        path = self.directory / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def write_trace(self, *rows):
        self.write_file("trace.csv", TRACE_HEADER + "\n".join(rows) + "\n")
        return "trace:trace.csv"

    def capture_capacity_sequence(self, policy, *arguments, status=0):
        return [
            int(row["capacity"])
            for row in self.capture_csv_rows("explain", policy, *arguments, status=status)
        ]

    def create_fake_build(self, name, timed=None, once=None):
        """Creates the build directory `name`, whose workers are shell scripts. Returns its path.

        `timed` and `once` are the script bodies of growbench-timed and growbench-once. In each,
        $REAL is the path of the real worker.
        """
        directory = self.directory / name
        directory.mkdir()
        shutil.copy(BUILD / "growbench", directory)
        (directory / "data").symlink_to(ROOT / "data")
        (directory / "include").symlink_to(ROOT / "src" / "include")
        for path in [*PLAIN_BUILD.glob("growbench-*.so"), BUILD / "adapter"]:
            (directory / path.name).symlink_to(path)
        for worker, script in (("growbench-timed", timed), ("growbench-once", once)):
            body = script or 'exec "$REAL" "$@"'
            (directory / worker).write_text(f"#!/bin/sh\nREAL='{PLAIN_BUILD / worker}'\n{body}\n")
            (directory / worker).chmod(0o755)
        return directory

    def use_stub_workers(self, timed=None, once=None, name="fake"):
        """Sets `self.executable` to the growbench in `create_fake_build(name, timed, once)`."""
        self.executable = self.create_fake_build(name, timed, once) / "growbench"


def make_fixed_time_worker(ns_per_op):
    """Returns a worker script that reports the time `ns_per_op` with the real worker's checksum.

    `ns_per_op` is inserted into the script as a shell word.
    """
    return f"ns_per_op={ns_per_op}; . '{ROOT}/tests/cli/fixed_time_worker.sh'"
