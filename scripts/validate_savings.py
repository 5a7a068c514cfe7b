#!/usr/bin/env python3
"""Compares the savings that `growbench record` predicts with those of the fixed programs.

Uses the programs in tests/programs/. Requires c++, rustc and an idle machine. Reports medians, and
exits with status 1 if a prediction differs from the measured saving by more than a third of it.
"""

import argparse
import csv
import resource
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = ROOT / "tests" / "programs"
MAX_RELATIVE_ERROR = 1 / 3


@dataclass(frozen=True)
class Scenario:
    name: str
    command: list[str]
    fixed_command: list[str]


def build_scenarios(directory: Path, python: str) -> list[Scenario]:
    """Compiles the native programs into `directory`, and returns all scenarios."""

    def compile_program(name: str, *command: str) -> str:
        subprocess.run([*command, "-o", directory / name], check=True)
        return str(directory / name)

    cxx = ["c++", "-O2", "-g", str(PROGRAMS / "shifts.cc")]
    vector = compile_program("vector", *cxx)
    fixed_vector = compile_program("fixed-vector", *cxx, "-DFIXED")
    scenarios = [
        Scenario(f"C++ {name}", [vector, name, length], [fixed_vector, name, length])
        for name, length in [
            ("erase_integers", "100000"),
            ("erase_strings", "30000"),
            ("reserve_in_loop", "3000"),
        ]
    ]
    rustc = ["rustc", "-O", "-g", str(PROGRAMS / "shifts.rs")]
    vec = compile_program("vec", *rustc)
    fixed_vec = compile_program("fixed-vec", *rustc, "--cfg", "fixed")
    scenarios.append(Scenario("Rust remove_head", [vec, "100000"], [fixed_vec, "100000"]))
    for name, length in [
        ("pop_head", "150000"),
        ("insert_head", "75000"),
        ("concatenate_attribute", "20000"),
        ("concatenate_local", "2000000"),
    ]:
        command = [python, str(PROGRAMS / "python_mistakes.py"), length]
        scenarios.append(Scenario(f"Python {name}", [*command, name], [*command, f"{name}_fixed"]))
    return scenarios


def measure_cpu_ms(command: list[str]) -> float:
    """Runs `command`, and returns its user and system time."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1000 * (after.ru_utime - before.ru_utime + after.ru_stime - before.ru_stime)


def predict_saved_ms(growbench: str, command: list[str], directory: Path) -> float:
    """Profiles `command`, and returns the `saved_ms` of its costliest call site."""
    output_directory = str(directory / "profile")
    record = [growbench, "record", "--out", output_directory, "--", *command]
    subprocess.run(record, capture_output=True, check=True)
    report = [growbench, "report", output_directory, "--format", "csv"]
    lines = subprocess.run(report, capture_output=True, text=True, check=True).stdout.splitlines()
    return float(next(csv.DictReader(lines))["saved_ms"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5, help="number of runs of each command")
    parser.add_argument("--python", default="/usr/bin/python3", help="interpreter")
    parser.add_argument("--growbench", default=str(ROOT / "build/growbench"), help="executable")
    options = parser.parse_args()

    print("| Program | Predicted | Measured | Ratio |")
    print("|---|---:|---:|---:|")
    errors = []
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        for scenario in build_scenarios(directory, options.python):
            predictions, savings = [], []
            for _ in range(options.runs):
                predictions.append(predict_saved_ms(options.growbench, scenario.command, directory))
                savings.append(
                    measure_cpu_ms(scenario.command) - measure_cpu_ms(scenario.fixed_command)
                )
            predicted_ms, saved_ms = statistics.median(predictions), statistics.median(savings)
            ratio = predicted_ms / saved_ms
            errors.append(abs(ratio - 1))
            cells = [
                scenario.name,
                f"{predicted_ms:,.0f} ms",
                f"{saved_ms:,.0f} ms",
                f"{ratio:.2f}",
            ]
            print(f"| {' | '.join(cells)} |", flush=True)
    sys.exit(max(errors) > MAX_RELATIVE_ERROR)


if __name__ == "__main__":
    main()
