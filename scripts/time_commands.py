#!/usr/bin/env python3
"""Times growbench's commands on small and large inputs, and prints a Markdown table.

Requires build/growbench; run make first.
"""

import json
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
GROWBENCH = str(ROOT / "build" / "growbench")


def measure_median_seconds(command: list[str], run_count: int) -> float:
    """Returns the median wall time of `run_count` runs of `command`. Exits on a status above 1."""
    durations = []
    for _ in range(run_count):
        start_time = time.perf_counter()
        status = subprocess.run(command, capture_output=True, check=False).returncode
        durations.append(time.perf_counter() - start_time)
        if status > 1:
            raise SystemExit(f"exit status {status} from {command}")
    return statistics.median(durations)


def time_growbench(
    label: str, arguments: list[str], run_count: int = 5, baseline_seconds: float = 0
) -> float:
    """Times growbench with `arguments`, prints a table row, and returns the median in seconds.

    The row's ratio cell is relative to `baseline_seconds`, and is empty if that is 0.
    """
    seconds = measure_median_seconds([GROWBENCH, *arguments], run_count)
    time_cell = f"{seconds * 1e3:.1f} ms" if seconds < 0.1 else f"{seconds:.2f} s"
    ratio_cell = f"{seconds / baseline_seconds:.2f}x" if baseline_seconds else ""
    print(f"| {label} | {time_cell} | {ratio_cell} |", flush=True)
    return seconds


def write_random_trace(
    path: Path, row_count: int, array_count: int = 1000, max_element_count: int = 3
) -> None:
    """Writes to `path` a trace of `row_count` random ops on `array_count` arrays.

    Each op is an append, a pop or an extend of 1 to `max_element_count` elements.
    """
    rng = random.Random(row_count)
    sizes = [0] * array_count
    with path.open("w") as file:
        file.write("array,op,count,index,size,capacity\n")
        for _ in range(row_count):
            array_index = rng.randrange(array_count)
            element_count = rng.randint(1, max_element_count)
            op_selector = rng.random()
            if op_selector > 0.9:
                op = "extend"
            elif op_selector < 0.4 and sizes[array_index] >= element_count:
                op = "pop"
            else:
                op = "append"
            sizes[array_index] += -element_count if op == "pop" else element_count
            file.write(f"a{array_index},{op},{element_count},,,\n")


def copy_run_with_duplicate_subjects(
    run_directory: Path, output_directory: Path, factor: int
) -> None:
    """Copies `run_directory` to `output_directory`, adding `factor` - 1 copies of each subject."""
    shutil.copytree(run_directory, output_directory)
    suffixes = [f"-{index}" for index in range(factor - 1)]
    for file_name in ("measurements.csv", "ladders.csv"):
        header, *rows = (run_directory / file_name).read_text().splitlines(keepends=True)
        # The subject name is the first column.
        duplicates = [row.replace(",", f"{suffix},", 1) for suffix in suffixes for row in rows]
        (output_directory / file_name).write_text("".join([header, *rows, *duplicates]))
    metadata = json.loads((run_directory / "meta.json").read_text())
    metadata["policies"] |= {
        name + suffix: {"move": policy["move"]}
        for name, policy in metadata["policies"].items()
        for suffix in suffixes
    }
    (output_directory / "meta.json").write_text(json.dumps(metadata))


def time_count_command_against_awk(trace_path: Path, label_suffix: str) -> None:
    """Times `count` on `trace_path`, relative to awk summing one column of the same file."""
    awk_seconds = measure_median_seconds(["awk", "-F,", "{n+=$3}", str(trace_path)], 3)
    arguments = ["count", "--workload", f"trace:{trace_path}"]
    time_growbench(f"`count`, 1e7 rows{label_suffix}, against awk", arguments, 3, awk_seconds)
    time_growbench("the same with one policy", [*arguments, "--policy", "cpython"], 3, awk_seconds)


def time_count_command(temp_directory: Path) -> None:
    arguments = ["count", "--workload", "append,pop-tail,pop-head", "-n"]
    label = "`count`, three workloads, four policies, n = 1e3"
    small_seconds = time_growbench(label, [*arguments, "1e3"], 201)
    time_growbench("the same at n = 1e15, against 1e3", [*arguments, "1e15"], 201, small_seconds)

    trace_path = temp_directory / "trace.csv"
    arguments = ["count", "--workload", f"trace:{trace_path}"]
    write_random_trace(trace_path, 10**6)
    small_seconds = time_growbench("`count`, 1e6 rows", arguments, 3)
    write_random_trace(trace_path, 10**7)
    time_growbench("`count`, 1e7 rows, against 1e6 rows", arguments, 3, small_seconds)
    time_count_command_against_awk(trace_path, "")
    write_random_trace(trace_path, 10**7, max_element_count=40)
    time_count_command_against_awk(trace_path, " of up to 40 ops")
    write_random_trace(trace_path, 10**7, array_count=10**6)
    time_count_command_against_awk(trace_path, " on 1e6 live arrays")


def time_policy_commands(out_option: list[str]) -> None:
    trace_path = str(ROOT / "tests" / "oracles" / "cpython-3.12.csv")
    time_growbench("`verify`, 2,500 rows, ranking all policies", ["verify", trace_path])
    time_growbench("`explain cpython`", ["explain", "cpython"])
    time_growbench("`explain expr:`, with its compile", ["explain", "expr:MAX(need, cap + cap/2)"])
    time_growbench("`compare doubling cpython`", ["compare", "doubling", "cpython", *out_option], 1)
    time_growbench("`tune`", ["tune", *out_option], 1)


def create_modified_repository(repository: Path) -> None:
    """Commits a copy of examples/container in `repository`, then edits its vec.h."""
    shutil.copytree(ROOT / "examples" / "container", repository)
    git_command = ["git", "-C", str(repository), "-c", "user.name=a", "-c", "user.email=a"]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Add the container"]):
        subprocess.run([*git_command, *arguments], check=True)
    header_path = repository / "vec.h"
    header_path.write_text(header_path.read_text().replace("abort()", "exit(1)"))


def time_container_commands(temp_directory: Path, out_option: list[str]) -> None:
    """Times the commands that take an adapter. Durations include compiling the adapter."""
    c_adapter = ["--peer", f"file:{ROOT}/examples/container/adapter.c"]
    cxx_adapter = ["--peer", f"file:{ROOT}/bench/subjects/containers/boost_small_vector.cc"]
    time_growbench("`run`, the example container, 11 sizes", ["run", *c_adapter, *out_option], 3)
    time_growbench("the same for Boost's `small_vector`", ["run", *cxx_adapter, *out_option], 3)
    time_growbench("`verify --peer`, the example, with its fit", ["verify", *c_adapter], 3)

    repository = temp_directory / "container"
    create_modified_repository(repository)
    arguments = ["check", "--peer", f"file:{repository}/adapter.c", "--base-ref", "HEAD"]
    time_growbench("`check`, the example, after a harmless change", arguments, 3)


def time_report_command(temp_directory: Path, default_run: Path) -> None:
    time_growbench("`report`, default run", ["report", str(default_run)])
    full_run = temp_directory / "full"
    shutil.copytree(ROOT / "results" / "full", full_run)
    full_seconds = time_growbench("`report`, full run", ["report", str(full_run)])
    enlarged_run = temp_directory / "enlarged"
    copy_run_with_duplicate_subjects(full_run, enlarged_run, factor=10)
    arguments = ["report", str(enlarged_run)]
    time_growbench("`report`, ten times that, against it", arguments, 3, full_seconds)


def main() -> None:
    print("| Command | Time | Ratio |\n|---|---:|---:|")
    with tempfile.TemporaryDirectory() as directory_name:
        temp_directory = Path(directory_name)
        run_directory = temp_directory / "out"
        out_option = ["--out", str(run_directory)]
        time_growbench("`list`", ["list"], 51)
        time_count_command(temp_directory)
        time_policy_commands(out_option)
        time_container_commands(temp_directory, out_option)
        time_growbench("`run --suite quick`", ["run", "--suite", "quick", *out_option], 1)
        time_growbench("`run --suite default`", ["run", *out_option], 1)
        time_report_command(temp_directory, run_directory)


if __name__ == "__main__":
    main()
