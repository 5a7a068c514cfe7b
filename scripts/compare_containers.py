#!/usr/bin/env python3
"""Prints a Markdown table of the small array's speedup over the fastest third-party container.

Each row is one run of application-benchmark with a different allocator or page size.
Usage: compare_containers.py BUILD_DIR
"""

import csv
import io
import os
import subprocess
import sys
from ctypes.util import find_library
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean

WORKLOADS = ["tree", "scratch", "strings", "index", "columns"]
COMPETITORS = ["std-vector", "absl-inlined-vector", "llvm-small-vector"]
SMALL_ARRAY = "inline:2"
IDEAL_ARRAY = "limit"
HOLDOUT_SEED = 7  # Differs from the seed that was used to tune the small array.


@dataclass(frozen=True)
class Configuration:
    label: str
    flags: list[str] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=dict)


def list_allocator_configurations(build_directory: Path) -> list[Configuration]:
    """Returns configurations for glibc (three page settings) and other installed allocators."""
    huge_page_environment = {
        "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
        "LD_PRELOAD": f"{build_directory}/growbench-huge.so",
    }
    configurations = [
        Configuration("glibc"),
        Configuration("huge pages off", flags=["--small-pages"]),
        Configuration("huge pages for all", environment=huge_page_environment),
    ]
    for label, library_name in [("tcmalloc", "tcmalloc_minimal"), ("mimalloc", "mimalloc")]:
        library = find_library(library_name)
        if library:
            configurations.append(Configuration(label, environment={"LD_PRELOAD": library}))
    return configurations


def list_benchmark_configurations(build_directory: Path) -> list[Configuration]:
    """Returns one configuration per table row, in table order."""
    allocators = list_allocator_configurations(build_directory)
    return [
        *(
            Configuration(f"Fresh, {a.label}", ["--fresh", *a.flags], a.environment)
            for a in allocators
        ),
        Configuration("Fresh, glibc, four times the items", ["--fresh", "--scale=4"]),
        *(Configuration(f"Warm, {a.label}", a.flags, a.environment) for a in allocators),
        Configuration("Warm, glibc, a pool that is never empty", ["--pinned"]),
    ]


def run_benchmark(build_directory: Path, configuration: Configuration) -> dict[str, dict[str, str]]:
    """Runs application-benchmark with `configuration`, and returns its CSV rows by subject."""
    command = [str(build_directory / "application-benchmark"), f"--seed={HOLDOUT_SEED}"]
    command += [*configuration.flags, *COMPETITORS, SMALL_ARRAY, IDEAL_ARRAY]
    output = subprocess.check_output(command, env=os.environ | configuration.environment, text=True)
    return {row["subject"]: row for row in csv.DictReader(io.StringIO(output))}


def compute_mean_over_workloads(row: dict[str, str], column_suffix: str = "") -> float:
    """Returns the geometric mean of `row[workload + column_suffix]` over WORKLOADS."""
    return geometric_mean(float(row[workload + column_suffix]) for workload in WORKLOADS)


def format_speedup_row(configuration: Configuration, rows: dict[str, dict[str, str]]) -> str:
    speedups = [
        min(float(rows[name][workload]) for name in COMPETITORS)
        / float(rows[SMALL_ARRAY][workload])
        for workload in WORKLOADS
    ]
    best_competitor_mean = min(compute_mean_over_workloads(rows[name]) for name in COMPETITORS)
    for name in (SMALL_ARRAY, IDEAL_ARRAY):
        speedups.append(best_competitor_mean / compute_mean_over_workloads(rows[name]))

    memory_cell = ""
    if "--fresh" in configuration.flags:  # The benchmark reports peak RSS only with --fresh.
        small_array_mib = compute_mean_over_workloads(rows[SMALL_ARRAY], "_mib")
        vector_mib = compute_mean_over_workloads(rows["std-vector"], "_mib")
        memory_cell = f"{small_array_mib / vector_mib:.2f}x"
    cells = [configuration.label, *(f"{speedup:.2f}x" for speedup in speedups), memory_cell]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    build_directory = Path(sys.argv[1]).resolve()
    print(f"| Speed over the best library's | {' | '.join(WORKLOADS)} | Mean | Limit | Memory |")
    print("|---|" + "---:|" * (len(WORKLOADS) + 3))
    for configuration in list_benchmark_configurations(build_directory):
        print(
            format_speedup_row(configuration, run_benchmark(build_directory, configuration)),
            flush=True,
        )


if __name__ == "__main__":
    main()
