"""Subprocess helpers for the validation scripts."""

import csv
import io
import subprocess
from pathlib import Path

CsvRow = dict[str, str]


def run_command(command: list[str], directory: Path) -> None:
    """Runs `command` in `directory`. On failure, exits with the last 2,000 output characters."""
    result = subprocess.run(
        command, cwd=directory, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False
    )
    if result.returncode:
        output_tail = result.stdout.decode(errors="replace")[-2000:]
        raise SystemExit(f"{output_tail}\n{command[0]} failed in {directory}")


def parse_csv(text: str) -> list[CsvRow]:
    return list(csv.DictReader(io.StringIO(text)))


def run_growbench(build_directory: Path, *arguments: str) -> list[CsvRow]:
    """Runs growbench with `arguments` and --format=csv, and returns the rows. Exits on failure."""
    command = [str(build_directory / "growbench"), *arguments, "--format=csv"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        raise SystemExit(f"{result.stderr}\ngrowbench {arguments[0]} failed")
    return parse_csv(result.stdout)
