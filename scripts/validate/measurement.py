"""Measures the resize count, peak heap size and CPU time of a program, without using growbench."""

import os
import random
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from statistics import median, quantiles

ROUNDS_PER_PRECISION_CHECK = 60
BOOTSTRAP_RESAMPLE_COUNT = 1000


@dataclass(frozen=True)
class Invocation:
    arguments: list[str]
    environment: dict[str, str]


@dataclass(frozen=True)
class Counters:
    resize_count: int
    peak_heap_bytes: int  # Requested bytes, excluding allocator overhead.
    stdout: str


@dataclass(frozen=True)
class RelativeChange:
    """A change in CPU time as a fraction of the baseline time, with a 95% confidence interval."""

    estimate: float
    low: float
    high: float


def measure_counters(executable: Path, invocation: Invocation) -> Counters:
    """Runs `executable`, which programs.py has instrumented, under glibc's memusage profiler."""
    result = subprocess.run(
        [str(executable), *invocation.arguments],
        env=invocation.environment | {"LD_PRELOAD": "libmemusage.so"},
        capture_output=True,
        text=True,
        check=True,
    )
    (resize_count,) = re.findall(r"resize_counter (\d+)", result.stderr)
    (peak_heap_bytes,) = re.findall(r"heap peak: (\d+)", result.stderr)
    return Counters(int(resize_count), int(peak_heap_bytes), result.stdout)


def measure_cpu_ms(executable: Path, invocation: Invocation) -> float:
    """Runs `executable` pinned to one CPU, and returns its user plus system time in ms.

    `invocation` provides the arguments and the environment. Raises SystemExit if the run fails.
    """
    process = subprocess.Popen(
        [str(executable), *invocation.arguments],
        env=invocation.environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: os.sched_setaffinity(0, {max(os.sched_getaffinity(0))}),
    )
    _, wait_status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(wait_status)
    if process.returncode:
        raise SystemExit(f"{executable} failed with exit status {process.returncode}")
    return 1000 * float(usage.ru_utime + usage.ru_stime)


def estimate_relative_change(samples: list[float]) -> RelativeChange:
    """Returns the median of `samples`, with a percentile bootstrap confidence interval."""
    rng = random.Random(1)
    medians = [
        median(rng.choices(samples, k=len(samples))) for _ in range(BOOTSTRAP_RESAMPLE_COUNT)
    ]
    low, *_, high = quantiles(medians, n=40)
    return RelativeChange(median(samples), low, high)


def is_margin_of_error_within_limit(change: RelativeChange) -> bool:
    """Returns whether the margin of error of `change` is at most half of the CPU time tolerance.

    validate.py defines the tolerance.
    """
    return (change.high - change.low) / 2 <= max(0.01, abs(change.estimate) / 6)


def measure_cpu_time_changes(
    baseline: Path, variants: list[Path], invocation: Invocation, max_round_count: int
) -> tuple[float, list[RelativeChange]]:
    """Returns the median CPU time of `baseline` in ms, and the change for each of `variants`.

    Each of at most `max_round_count` rounds runs `baseline` and the pending variants in random
    order. After every ROUNDS_PER_PRECISION_CHECK rounds, a variant that satisfies
    `is_margin_of_error_within_limit` stops being pending.
    """
    rng = random.Random(1)
    baseline_times_ms: list[float] = []
    samples: dict[Path, list[float]] = {variant: [] for variant in variants}
    pending = variants
    while pending and len(baseline_times_ms) < max_round_count:
        order = rng.sample([baseline, *pending], len(pending) + 1)
        times_ms = {executable: measure_cpu_ms(executable, invocation) for executable in order}
        baseline_times_ms.append(times_ms[baseline])
        for variant in pending:
            samples[variant].append(times_ms[variant] / times_ms[baseline] - 1)
        if len(baseline_times_ms) % ROUNDS_PER_PRECISION_CHECK == 0:
            pending = [
                path
                for path in pending
                if not is_margin_of_error_within_limit(estimate_relative_change(samples[path]))
            ]
    return median(baseline_times_ms), [
        estimate_relative_change(samples[variant]) for variant in variants
    ]
