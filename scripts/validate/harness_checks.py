"""Checks that growbench's timing harness does not distort its results."""

import subprocess
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import geometric_mean

from commands import CsvRow, parse_csv, run_growbench

BASELINE = "std-vector"
CONTAINERS = [BASELINE, "std-pmr-vector", "utarray", "absl-inlined-vector", "llvm-small-vector"]

MAX_HARNESS_DISCREPANCY = 1.25  # Ratio of the mean relative times with and without the harness.
MAX_DISCONTINUITY = 3  # Ratio of the times per append at adjacent sizes.
MAX_COPY_SLOWDOWN = 8  # Ratio of the times with the copy and realloc resize methods.
MIN_LISTED_DISCONTINUITY_COUNT = 3

Times = dict[str, dict[str, float]]  # Indexed by subject, then by workload.


def measure_standalone_times(build_directory: Path) -> Times:
    command = [str(build_directory / "application-benchmark"), *CONTAINERS, "tuned", "inline:2"]
    times: Times = {}
    for row in parse_csv(subprocess.check_output(command, text=True)):
        subject = row.pop("subject")
        times[subject] = {workload: float(cell) for workload, cell in row.items()}
    return times


def measure_harness_times(build_directory: Path, output_directory: Path) -> Times:
    flags = ["--suite=jobs", "--policy=tuned", f"--peer={','.join(CONTAINERS)}", "--samples=15"]
    times: Times = {}
    for row in run_growbench(build_directory, "run", *flags, f"--out={output_directory}"):
        # application-benchmark identifies the pooled small array by its layout name.
        subject = row["layout"] if row["move"] == "pool" else row["subject"]
        times.setdefault(subject, {})[row["workload"]] = float(row["ns_per_op"])
    return times


def compute_relative_times(times: Times, subject: str, workloads: list[str]) -> list[float]:
    """Returns the time ratio `subject` / BASELINE for each of `workloads`.

    Appends the geometric mean of the ratios as the last element.
    """
    ratios = [times[subject][workload] / times[BASELINE][workload] for workload in workloads]
    return [*ratios, geometric_mean(ratios)]


def check_harness_against_standalone_times(build_directory: Path, work_directory: Path) -> int:
    """Compares `growbench run` with application-benchmark, which does not use the harness.

    Prints a table. Returns the number of subjects whose discrepancy exceeds
    MAX_HARNESS_DISCREPANCY.
    """
    standalone_times = measure_standalone_times(build_directory)
    harness_times = measure_harness_times(build_directory, work_directory / "jobs")
    workloads = list(standalone_times[BASELINE])
    print(f"| Time over {BASELINE}'s: alone, in `run` | {' | '.join(workloads)} | Mean | Apart |")
    print("|---|" + "---:|" * (len(workloads) + 2))
    failure_count = 0
    for subject in standalone_times:
        if subject == BASELINE:
            continue
        standalone_ratios = compute_relative_times(standalone_times, subject, workloads)
        harness_ratios = compute_relative_times(harness_times, subject, workloads)
        cells = [
            f"{a:.2f}, {b:.2f}" for a, b in zip(standalone_ratios, harness_ratios, strict=True)
        ]
        means = standalone_ratios[-1], harness_ratios[-1]
        discrepancy = max(means) / min(means)
        failure_marker = ""
        if discrepancy > MAX_HARNESS_DISCREPANCY:
            failure_count += 1
            failure_marker = " (miss)"
        print(f"| `{subject}` | {' | '.join(cells)} | {discrepancy:.2f}x{failure_marker} |")
    return failure_count


@dataclass(frozen=True, order=True)
class Discontinuity:
    """The change in time per append between two adjacent sizes of one subject."""

    time_ratio: float  # The greater time divided by the lesser.
    unexplained_ratio: float  # `time_ratio` divided by any increase in resize work per append.
    description: str


def compute_value_per_element(row: CsvRow, column: str) -> float:
    return float(row[column]) / float(row["n"])


def compute_time_discontinuity(
    label: str, smaller_row: CsvRow, larger_row: CsvRow
) -> Discontinuity:
    slow_row, fast_row = sorted((smaller_row, larger_row), key=lambda row: -float(row["ns_per_op"]))
    time_ratio = float(slow_row["ns_per_op"]) / float(fast_row["ns_per_op"])
    work_columns = ["reallocs", "copy_bytes"] if slow_row["move"] == "copy" else ["reallocs"]
    work_ratios = [
        compute_value_per_element(slow_row, column) / compute_value_per_element(fast_row, column)
        for column in work_columns
        if fast_row[column] not in ("", "0")
    ]
    return Discontinuity(
        time_ratio,
        unexplained_ratio=time_ratio / max([1, *work_ratios]),
        description=f"{label}, from n = {smaller_row['n']} to {larger_row['n']}",
    )


def measure_append_series(build_directory: Path, output_directory: Path) -> dict[str, list[CsvRow]]:
    """Returns the timed append cases in order of size, grouped by subject and resize method."""
    flags = [
        f"--peer={row['name']}"
        for row in run_growbench(build_directory, "list")
        if row["kind"] == "peer" and ":" not in row["name"]
    ]
    flags += ["--policy=cpython,cpython-3.6,doubling,exact-fit,tuned", "--move=own,copy"]
    flags += ["--budget=2", f"--out={output_directory}"]
    series: dict[str, list[CsvRow]] = {}
    for row in run_growbench(build_directory, "run", *flags):
        if row["ns_per_op"]:
            suffix = " by copy" if row["move"] == "copy" else ""
            series.setdefault(f"`{row['subject']}`{suffix}", []).append(row)
    return series


def check_copy_slowdown(series: dict[str, list[CsvRow]]) -> int:
    """Prints the maximum time ratio copy / realloc of the policy `doubling` in `series`.

    Returns 1 if the ratio exceeds MAX_COPY_SLOWDOWN, and 0 otherwise.
    """
    row_pairs = zip(series["`doubling` by copy"], series["`doubling`"], strict=True)
    slowdown, size = max(
        (float(copy_row["ns_per_op"]) / float(realloc_row["ns_per_op"]), copy_row["n"])
        for copy_row, realloc_row in row_pairs
    )
    print(
        f"\nWarm, `doubling` by copy takes at most {slowdown:.2f}x realloc's time, at n = {size}."
    )
    return int(slowdown > MAX_COPY_SLOWDOWN)


def check_time_discontinuities(series: dict[str, list[CsvRow]]) -> int:
    """Prints the discontinuities in `series` that have the largest `time_ratio`.

    Returns the number of discontinuities whose `unexplained_ratio` exceeds MAX_DISCONTINUITY.
    """
    discontinuities = [
        compute_time_discontinuity(label, smaller_row, larger_row)
        for label, rows in series.items()
        for smaller_row, larger_row in pairwise(rows)
    ]
    print(f"The largest jumps between neighbouring sizes, among {len(series)} subjects:\n")
    failure_count = 0
    for index, entry in enumerate(sorted(discontinuities, reverse=True)):
        failure_marker = ""
        if entry.unexplained_ratio > MAX_DISCONTINUITY:
            failure_count += 1
            failure_marker = " (miss)"
        if index < MIN_LISTED_DISCONTINUITY_COUNT or entry.time_ratio > MAX_DISCONTINUITY:
            print(
                f"- {entry.time_ratio:.2f}x, or {entry.unexplained_ratio:.2f}x beyond its rule's"
                f"{failure_marker}: {entry.description}"
            )
    return failure_count


def check_append_times(build_directory: Path, work_directory: Path) -> int:
    """Checks warm append times for anomalies, and returns the number of failed checks."""
    series = measure_append_series(build_directory, work_directory / "appends")
    return check_copy_slowdown(series) + check_time_discontinuities(series)
