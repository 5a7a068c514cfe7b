#!/usr/bin/env python3
"""Measures the overhead of `growbench record` and of other profilers on five real programs.

Requires git, jq, sqlite3, clang, Debian's python3 and heaptrack, and an idle machine. Generates
the inputs, and fails if profiling changes a program's output. Reports the minimum time over all
runs. Python is compared with memray if the interpreter has it, and otherwise with tracemalloc.
"""

import argparse
import hashlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from sample_programs import PREPARE_FUNCTIONS, PYTHON_ENVIRONMENT

ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Measurement:
    wall_seconds: float
    peak_rss_mib: float  # Maximum over the command's processes, not their sum.
    stdout_digest: str


@dataclass(frozen=True)
class ProgramResult:
    """Each list has one measurement per run, or none if the options exclude its command."""

    unprofiled: list[Measurement]
    profiled: list[Measurement]
    earlier: list[Measurement]  # Under the executable of --earlier.
    other: list[Measurement]  # Under `other_name`.
    other_name: str


def measure_command(command: list[str], directory: Path) -> Measurement:
    """Runs `command` once in `directory`. Exits if the command fails."""
    # A direct child would inherit this process's peak RSS, so GNU time measures it instead.
    peak_rss_path = directory / "peak-rss"
    timed_command = ["/usr/bin/time", "-f", "%M", "-o", str(peak_rss_path), *command]
    with (directory / "stdout").open("w+b") as stdout_file:
        start_time = time.monotonic()
        result = subprocess.run(
            timed_command,
            stdout=stdout_file,
            stderr=subprocess.PIPE,
            env=os.environ | PYTHON_ENVIRONMENT,
            cwd=directory,
            check=False,
        )
        wall_seconds = time.monotonic() - start_time
        if result.returncode:
            sys.exit(f"{command[0]} failed: {result.stderr.decode()}")
        stdout_file.seek(0)
        stdout_digest = hashlib.file_digest(stdout_file, "sha256").hexdigest()
    return Measurement(wall_seconds, int(peak_rss_path.read_text()) / 1024, stdout_digest)


def get_other_profiler(name: str, command: list[str]) -> tuple[str, list[str]]:
    """Returns the name of the profiler to compare with on program `name`, and its command."""
    if name != "python3":
        return "heaptrack", ["heaptrack", *command]
    python, *arguments = command
    if subprocess.run([python, "-c", "import memray"], capture_output=True, check=False).returncode:
        return "tracemalloc", [python, "-X", "tracemalloc", *arguments]
    memray = ["-m", "memray", "run", "--quiet", "--force", "--output=memray.bin"]
    return "memray", [python, *memray, "--trace-python-allocators", *arguments]


def measure_profiler_overhead(name: str, options: argparse.Namespace) -> ProgramResult:
    """Measures program `name` with and without the profilers, in interleaved runs."""
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        command = PREPARE_FUNCTIONS[name](directory, options.scale)
        if name == "python3" and options.python:
            command[0] = options.python
        other_name, other_command = get_other_profiler(name, command)
        result = ProgramResult([], [], [], [], other_name)
        for _ in range(options.runs):
            result.unprofiled.append(measure_command(command, directory))
            for executable, output_directory, measurements in [
                (options.growbench, "profile", result.profiled),
                (options.earlier, "earlier-profile", result.earlier),
            ]:
                if executable:
                    record = [str(executable), "record", "--out", output_directory, "--"]
                    measurements.append(measure_command([*record, *command], directory))
            if result.profiled[-1].stdout_digest != result.unprofiled[-1].stdout_digest:
                sys.exit(f"the output of {name} differs under growbench record")
            if not options.alone:
                result.other.append(measure_command(other_command, directory))
    return result


def get_min_seconds(measurements: list[Measurement]) -> float:
    return min(measurement.wall_seconds for measurement in measurements)


def compute_median_rss_mib(measurements: list[Measurement]) -> float:
    return statistics.median(measurement.peak_rss_mib for measurement in measurements)


def format_overhead_row(name: str, result: ProgramResult) -> str:
    base_seconds = get_min_seconds(result.unprofiled)
    profiled_seconds = get_min_seconds(result.profiled)
    other_cells = ["", ""]
    if result.other:
        other_seconds = get_min_seconds(result.other)
        overhead_ratio = (profiled_seconds - base_seconds) / (other_seconds - base_seconds)
        other_cells = [
            f"{result.other_name}, {other_seconds / base_seconds:.2f}x",
            f"{overhead_ratio:.2f}",
        ]
    base_mib = compute_median_rss_mib(result.unprofiled)
    profiled_mib = compute_median_rss_mib(result.profiled)
    cells = [
        name,
        f"{base_seconds:.2f} s",
        f"{profiled_seconds / base_seconds:.2f}x",
        *other_cells,
        f"{base_mib:.0f} to {profiled_mib:.0f} MiB",
    ]
    if result.earlier:
        cells.append(f"{profiled_seconds / get_min_seconds(result.earlier):.2f}x")
    return f"| {' | '.join(cells)} |"


def main() -> None:
    names = list(PREPARE_FUNCTIONS)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", default=names, help=", ".join(names))
    parser.add_argument("--scale", type=int, default=1, help="multiplier for the amount of work")
    parser.add_argument("--runs", type=int, default=5, help="number of runs of each command")
    parser.add_argument("--alone", action="store_true", help="run no other profiler")
    parser.add_argument("--python", help="interpreter to use instead of /usr/bin/python3")
    parser.add_argument("--earlier", help="also compare with this growbench executable")
    parser.add_argument("--growbench", default=ROOT / "build" / "growbench", help="executable path")
    options = parser.parse_args()

    columns = ["Program", "Bare", "Recorded", "Other profiler", "Added, over its", "Peak memory"]
    if options.earlier:
        columns.append("Over the earlier growbench")
    print(f"| {' | '.join(columns)} |")
    print("|---" + "|---:" * (len(columns) - 1) + "|")
    for name in options.programs:
        print(format_overhead_row(name, measure_profiler_overhead(name, options)), flush=True)


if __name__ == "__main__":
    main()
