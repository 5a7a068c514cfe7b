#!/usr/bin/env python3
"""Measures the gate's false positive rate and its detection rate for injected regressions.

Builds a clone of HEAD with each patch from gate_patches.py. Requires an idle machine, and takes
about 100 minutes, or 40 with --self-runs 20 --fault-runs 2.
"""

import argparse
import csv
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from gate_patches import (
    ALL_PATCHES,
    HARMLESS_PATCHES,
    NO_OP_PATCH,
    REGRESSION_PATCHES,
    Patch,
    compute_patched_text,
)

ROOT = Path(__file__).resolve().parent.parent
MIN_DETECTION_RATE = 0.9

# Exit statuses of `growbench check`.
STATUS_PASSED = 0
STATUS_FAILED = 1
STATUS_INCONCLUSIVE = 3


@dataclass(frozen=True)
class GateResult:
    exit_status: int
    wall_seconds: float
    failed_cases: dict[str, str]  # Maps a case name to its `ratio` cell, which may be empty.


def build_source(source_directory: Path, output_directory: Path) -> None:
    """Builds `source_directory` and copies the files that the gate needs to `output_directory`."""
    for arguments in (
        ["-S", ".", "-B", "build", "-DGROWBENCH_WORKERS_ALL_SIZES=ON"],
        ["--build", "build", "-j", "2", "--target", "growbench", "workers"],
    ):
        subprocess.run(["cmake", *arguments], cwd=source_directory, check=True, capture_output=True)
    output_directory.mkdir()
    for binary in (source_directory / "build").glob("growbench*"):
        shutil.copy(binary, output_directory)
    shutil.copytree(source_directory / "data", output_directory / "data")


def build_patched_source(source_directory: Path, patch: Patch, output_directory: Path) -> None:
    """Applies `patch`, calls `build_source`, and restores the file `patch.path`."""
    path = source_directory / patch.path
    original_text = path.read_text()
    path.write_text(compute_patched_text(patch, source_directory))
    try:
        build_source(source_directory, output_directory)
    finally:
        path.write_text(original_text)


def write_gate_baseline(build_directory: Path) -> None:
    command = [str(build_directory / "growbench"), "check", "--accept"]
    command += ["--baseline", str(build_directory / "baseline.csv")]
    subprocess.run(command, check=True, capture_output=True)


def get_case_name(row: dict[str, str]) -> str:
    """Returns the argument of --only in the `reproduce` command of the gate's CSV `row`."""
    return shlex.split(row["reproduce"].partition(" --only ")[2])[0]


def run_gate(head_build: Path, base_build: Path, patch: Patch) -> GateResult:
    """Runs `growbench check` once, comparing `head_build` with `base_build` on `patch.layer`.

    Logs inconclusive cases to stderr, and also failed cases if `patch.expected_case` is empty.
    """
    command = [str(head_build / "growbench"), "check", "--base", str(base_build), "--format", "csv"]
    command += ["--baseline", str(base_build / "baseline.csv"), "--out", str(head_build / "report")]
    if patch.layer:
        command += ["--layer", patch.layer]
    start_time = time.monotonic()
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    wall_seconds = time.monotonic() - start_time

    rows = list(csv.DictReader(result.stdout.splitlines()))
    if not rows:
        sys.exit(result.stderr)
    for row in rows:
        is_false_positive = row["result"] == "FAIL" and not patch.expected_case
        if is_false_positive or row["result"] == "TOO NOISY":
            print("   ", row["result"], row["reproduce"], row["change"], file=sys.stderr)
    failed_cases = {get_case_name(row): row["ratio"] for row in rows if row["result"] == "FAIL"}
    return GateResult(result.returncode, wall_seconds, failed_cases)


@contextmanager
def generate_background_load() -> Iterator[None]:
    """Runs a process that repeatedly allocates and fills 64 MiB, until the context exits."""
    script = "while True: bytearray(b'x') * (64 << 20)"
    with subprocess.Popen([sys.executable, "-c", script]) as process:
        try:
            yield
        finally:
            process.kill()


def select_true_positives(results: list[GateResult], expected_case: str) -> list[GateResult]:
    """Returns the `results` in which the gate failed and reported `expected_case`."""
    return [
        result
        for result in results
        if result.exit_status == STATUS_FAILED and expected_case in result.failed_cases
    ]


def is_accuracy_target_met(results: list[GateResult], expected_case: str) -> bool:
    """Returns whether `results` reach MIN_DETECTION_RATE for `expected_case`.

    If `expected_case` is empty, returns whether `results` contain no false positive.
    """
    if not expected_case:
        return all(result.exit_status != STATUS_FAILED for result in results)
    return len(select_true_positives(results, expected_case)) >= MIN_DETECTION_RATE * len(results)


def format_detection_cell(results: list[GateResult], expected_case: str) -> str:
    """Formats the detection count and the median ratio of `expected_case` in `results`."""
    if not expected_case:
        return ""
    detections = select_true_positives(results, expected_case)
    ratio_cells = [result.failed_cases[expected_case] for result in detections]
    ratios = [float(cell) for cell in ratio_cells if cell]
    suffix = f" ({statistics.median(ratios):.3f}x)" if ratios else ""
    return f"{len(detections)}: {expected_case}{suffix}"


def format_gate_result_row(label: str, results: list[GateResult], expected_case: str) -> str:
    statuses = [result.exit_status for result in results]
    cells = [
        label,
        len(results),
        statuses.count(STATUS_PASSED),
        statuses.count(STATUS_INCONCLUSIVE),
        statuses.count(STATUS_FAILED),
        format_detection_cell(results, expected_case),
        f"{max(result.wall_seconds for result in results):.0f} s",
    ]
    return f"| {' | '.join(map(str, cells))} |"


def evaluate_gate_on_build(
    label: str, head_build: Path, base_build: Path, patch: Patch, run_count: int
) -> bool:
    """Runs the gate `run_count` times and prints a row. Returns `is_accuracy_target_met`."""
    results = [run_gate(head_build, base_build, patch) for _ in range(run_count)]
    print(format_gate_result_row(label, results, patch.expected_case), flush=True)
    return is_accuracy_target_met(results, patch.expected_case)


def evaluate_gate_on_patches(
    temp_directory: Path, no_op_run_count: int, regression_run_count: int
) -> bool:
    """Prints a row per entry of ALL_PATCHES. Returns whether each meets its accuracy target.

    Runs the gate `no_op_run_count` times for NO_OP_PATCH, once for each of HARMLESS_PATCHES, and
    `regression_run_count` times for each of REGRESSION_PATCHES.
    """
    source_directory = temp_directory / "source"
    subprocess.run(["git", "clone", "-q", str(ROOT), str(source_directory)], check=True)
    try:
        for patch in ALL_PATCHES:  # Detects an outdated patch before any build starts.
            compute_patched_text(patch, source_directory)
    except ValueError as error:
        sys.exit(str(error))
    base_build = temp_directory / "base"
    build_source(source_directory, base_build)
    write_gate_baseline(base_build)

    print("| Change | Runs | Passed | Too noisy | Failed | Named the case | Longest |")
    print("|---|---:|---:|---:|---:|---|---:|")
    head_build = temp_directory / "head"
    build_patched_source(source_directory, NO_OP_PATCH, head_build)
    run_count = no_op_run_count // 2
    ok = evaluate_gate_on_build(NO_OP_PATCH.name, head_build, base_build, NO_OP_PATCH, run_count)
    with generate_background_load():
        label = f"{NO_OP_PATCH.name}, other core busy"
        ok &= evaluate_gate_on_build(label, head_build, base_build, NO_OP_PATCH, run_count)

    for index, patch in enumerate(HARMLESS_PATCHES + REGRESSION_PATCHES):
        head_build = temp_directory / f"head-{index}"
        build_patched_source(source_directory, patch, head_build)
        run_count = regression_run_count if patch.expected_case else 1
        ok &= evaluate_gate_on_build(patch.name, head_build, base_build, patch, run_count)
    return ok


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--self-runs",
        type=int,
        default=40,
        help="number of runs with a no-op patch, half of them under background load",
    )
    parser.add_argument(
        "--fault-runs", type=int, default=10, help="number of runs per injected regression"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory_name:
        ok = evaluate_gate_on_patches(Path(directory_name), options.self_runs, options.fault_runs)
    return 0 if ok else 1


if __name__ == "__main__":
    sys.exit(main())
