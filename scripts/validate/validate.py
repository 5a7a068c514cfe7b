#!/usr/bin/env python3
"""Validates growbench's predictions and timings. Run it with `make validate` on an idle machine.

For each program, profiles the baseline build, predicts the effect of other growth policies, and
then builds and measures those policies. The parts `jobs` and `appends` check the timing harness.
Exits with status 1 if any result is outside its tolerance.
"""

import argparse
import json
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from commands import run_growbench
from harness_checks import check_append_times, check_harness_against_standalone_times
from measurement import (
    Counters,
    Invocation,
    RelativeChange,
    measure_counters,
    measure_cpu_time_changes,
)
from programs import PROGRAMS, Program, Variant, build_variant

PROFILE_COUNT = 7  # CPU time varies by up to 33% between runs, so the median run is used.
MIN_TIMED_RESIZE_COUNT = 500  # Call sites below this resize count are counted, but not timed.
HARNESS_CHECKS = {"jobs": check_harness_against_standalone_times, "appends": check_append_times}


@dataclass(frozen=True)
class CallSite:
    trace_path: Path
    resize_count: int
    sampling_scale: float  # Resizes in the program per resize in the trace; 1 if not sampled.


@dataclass(frozen=True)
class Prediction:
    resize_count: int
    heap_change_bytes: float
    cpu_change: RelativeChange


def get_work_directory(build_directory: Path) -> Path:
    return build_directory / "validate"


def profile_program(
    program: Program, executable: Path, invocation: Invocation, build_directory: Path
) -> Path:
    """Profiles `executable` PROFILE_COUNT times. Returns the run directory of median CPU time."""
    cpu_times_ms: dict[Path, float] = {}
    for index in range(PROFILE_COUNT):
        run_directory = get_work_directory(build_directory) / f"{program.name}-profile-{index}"
        command = [str(build_directory / "growbench"), "record", "--native"]
        command += [f"--out={run_directory}", "--"]
        command += [str(executable), *invocation.arguments]
        subprocess.run(command, env=invocation.environment, capture_output=True, check=True)
        metadata = json.loads((run_directory / "meta.json").read_text())
        cpu_times_ms[run_directory] = metadata["program"]["cpu_ms"]
    return sorted(cpu_times_ms, key=lambda path: cpu_times_ms[path])[PROFILE_COUNT // 2]


def read_call_sites(program: Program, run_directory: Path, build_directory: Path) -> list[CallSite]:
    """Returns the call sites in `run_directory` that match `program.call_site_pattern`."""
    call_sites = []
    for row in run_growbench(build_directory, "report", str(run_directory)):
        if not re.search(program.call_site_pattern, row["where"]):
            continue
        resize_count = int(row["reallocs"])
        sampling_scale = resize_count / int(row["trace_reallocs"]) if int(row["is_sample"]) else 1
        call_sites.append(CallSite(run_directory / row["trace"], resize_count, sampling_scale))
    return call_sites


def format_workload_flag(call_site: CallSite) -> str:
    return f"--workload=trace:{call_site.trace_path}"


def predict_variant_effect(
    program: Program, variant: Variant, call_sites: list[CallSite], build_directory: Path
) -> Prediction:
    """Predicts the effect of `variant` by `count` and `compare` on the traces of `call_sites`."""
    resize_count = 0.0
    for call_site in call_sites:
        flags = [f"--policy={variant.policy_spec}", format_workload_flag(call_site)]
        (row,) = run_growbench(build_directory, "count", *flags)
        resize_count += int(row["reallocs"]) * call_site.sampling_scale

    rows = run_growbench(
        build_directory,
        "compare",
        program.baseline.policy_spec,
        variant.policy_spec,
        *(format_workload_flag(s) for s in call_sites if s.resize_count >= MIN_TIMED_RESIZE_COUNT),
        f"--out={get_work_directory(build_directory)}/compare",
    )

    def sum_column(column: str) -> float:
        return sum(float(row[column]) for row in rows)

    # `compare` reports savings. Negating them gives changes, and swaps the interval's bounds.
    return Prediction(
        resize_count=round(resize_count),
        heap_change_bytes=-sum_column("saved_heap_bytes"),
        cpu_change=RelativeChange(
            estimate=-sum_column("saved_cpu_share"),
            low=-sum_column("saved_cpu_share_high"),
            high=-sum_column("saved_cpu_share_low"),
        ),
    )


def have_opposite_signs(a: RelativeChange, b: RelativeChange) -> bool:
    """Returns whether the confidence intervals of `a` and `b` are on opposite sides of 0."""
    return a.low > 0 > b.high or a.high < 0 < b.low


def find_failed_checks(
    prediction: Prediction, baseline: Counters, measured: Counters, cpu_change: RelativeChange
) -> list[str]:
    """Returns the names of the checks that `prediction` fails; see docs/validation.md."""
    heap_change_bytes = measured.peak_heap_bytes - baseline.peak_heap_bytes
    resize_error = abs(prediction.resize_count - measured.resize_count)
    heap_error_bytes = abs(prediction.heap_change_bytes - heap_change_bytes)
    cpu_error = abs(prediction.cpu_change.estimate - cpu_change.estimate)
    passed_checks = {
        "reallocs": resize_error <= measured.resize_count / 50,
        "heap": heap_error_bytes
        <= max(abs(heap_change_bytes) / 10, baseline.peak_heap_bytes / 100),
        "time": cpu_error <= max(abs(cpu_change.estimate) / 3, 0.02),
        "direction": not have_opposite_signs(prediction.cpu_change, cpu_change)
        and prediction.heap_change_bytes * heap_change_bytes >= 0,
    }
    return [name for name, has_passed in passed_checks.items() if not has_passed]


def format_variant_cells(
    prediction: Prediction, baseline: Counters, measured: Counters, cpu_change: RelativeChange
) -> list[str]:
    """Returns the predicted and measured cells for resize count, peak heap size and CPU time."""
    interval = f"{100 * cpu_change.low:+.1f} to {100 * cpu_change.high:+.1f}"
    return [
        f"{prediction.resize_count:,}",
        f"{measured.resize_count:,}",
        f"{prediction.heap_change_bytes / baseline.peak_heap_bytes:+.1%}",
        f"{measured.peak_heap_bytes / baseline.peak_heap_bytes - 1:+.1%}",
        f"{prediction.cpu_change.estimate:+.1%}",
        f"{cpu_change.estimate:+.1%} ({interval})",
    ]


def validate_program_predictions(
    program: Program, build_directory: Path, max_round_count: int
) -> int:
    """Prints the table rows for `program`, and returns the number of failed checks."""
    work_directory = get_work_directory(build_directory)
    print(f"Building {program.name}.", file=sys.stderr)
    baseline_executable = build_variant(program, program.baseline, work_directory)
    executables = [build_variant(program, variant, work_directory) for variant in program.variants]
    invocation = Invocation(program.prepare_workload(work_directory), program.environment)

    run_directory = profile_program(program, baseline_executable, invocation, build_directory)
    call_sites = read_call_sites(program, run_directory, build_directory)
    predictions = [
        predict_variant_effect(program, variant, call_sites, build_directory)
        for variant in program.variants
    ]

    baseline = measure_counters(baseline_executable, invocation)
    variant_counters = [measure_counters(executable, invocation) for executable in executables]
    for variant, counters in zip(program.variants, variant_counters, strict=True):
        if counters.stdout != baseline.stdout:
            sys.exit(f"{program.name}: the output of '{variant.name}' differs from the baseline's")
    baseline_ms, cpu_changes = measure_cpu_time_changes(
        baseline_executable, executables, invocation, max_round_count
    )

    profiled_resize_count = sum(call_site.resize_count for call_site in call_sites)
    print(
        f"| **{program.name}**, {program.baseline.name} | {profiled_resize_count:,} "
        f"| {baseline.resize_count:,} | | {baseline.peak_heap_bytes / 2**20:.1f} MiB "
        f"| | {baseline_ms:.0f} ms | |"
    )
    failure_count = 0
    for variant, prediction, counters, cpu_change in zip(
        program.variants, predictions, variant_counters, cpu_changes, strict=True
    ):
        failed_checks = find_failed_checks(prediction, baseline, counters, cpu_change)
        failure_count += len(failed_checks)
        cells = format_variant_cells(prediction, baseline, counters, cpu_change)
        print(f"| {variant.name} | {' | '.join(cells)} | {', '.join(failed_checks)} |", flush=True)
    return failure_count


def parse_arguments() -> argparse.Namespace:
    part_names = [*(program.name for program in PROGRAMS), *HARNESS_CHECKS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=part_names, help=", ".join(part_names))
    parser.add_argument("--build", type=Path, default=Path("build"), help="build directory")
    parser.add_argument("--rounds", type=int, default=420, help="maximum timed runs per executable")
    options = parser.parse_args()
    for part in options.parts:
        if part not in part_names:
            parser.error(f"unknown part '{part}'; expected one of: {', '.join(part_names)}")
    if options.rounds < 2:
        parser.error(f"--rounds {options.rounds}: the minimum is 2")
    return options


def main() -> int:
    options = parse_arguments()
    build_directory = options.build.resolve()
    work_directory = get_work_directory(build_directory)
    work_directory.mkdir(exist_ok=True)

    programs = [program for program in PROGRAMS if program.name in options.parts]
    if programs:
        print(
            "| Rule | Reallocs, predicted | measured | Peak heap, predicted | measured "
            "| CPU time, predicted | measured (95%) | Misses |\n|---|" + "---:|" * 6 + "---|"
        )
    failure_count = 0
    for program in programs:
        failure_count += validate_program_predictions(program, build_directory, options.rounds)
    for name, run_check in HARNESS_CHECKS.items():
        if name in options.parts:
            print()
            failure_count += run_check(build_directory, work_directory)
    return 1 if failure_count else 0


if __name__ == "__main__":
    sys.exit(main())
