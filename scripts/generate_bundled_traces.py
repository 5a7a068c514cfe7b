#!/usr/bin/env python3
"""Regenerates the traces in data/recordings/ by profiling four programs from sample_programs.py.

Each trace is a sample of the arrays of one call site. Requires git, jq, clang, Debian's python3
and build/growbench.
"""

import json
import os
import random
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sample_programs import PREPARE_FUNCTIONS, PYTHON_ENVIRONMENT

ROOT = Path(__file__).resolve().parent.parent
TARGET_ROW_COUNT = 12000


@dataclass(frozen=True)
class BundledTrace:
    name: str
    program: str  # A key of PREPARE_FUNCTIONS.
    description: str
    policy_prefix: str = ""  # Required prefix of the call site's inferred policy.


BUNDLED_TRACES = [
    BundledTrace("clang", "clang", "compiles C++ with -O2"),
    BundledTrace("git", "git", "prints a log with patches"),
    BundledTrace("jq", "jq", "groups and filters JSON"),
    BundledTrace("python", "python3", "indexes the names in its library, in lists", "cpython"),
]


def sample_arrays(rows: list[str]) -> list[str]:
    """Returns about TARGET_ROW_COUNT of `rows`: every row of a seeded random sample of the arrays.

    The sampled arrays are renumbered from 1. An array ID may recur in `rows` after its `free`.
    """
    rng = random.Random(1)
    probability = TARGET_ROW_COUNT / len(rows)
    new_ids: dict[str, int | None] = {}  # The new ID of each live array; None if not sampled.
    sampled_rows = []
    sampled_array_count = 0
    for row in rows:
        old_id, op, count, index, *_ = row.split(",")
        if old_id not in new_ids:
            new_ids[old_id] = None
            if rng.random() < probability:
                sampled_array_count += 1
                new_ids[old_id] = sampled_array_count
        if new_ids[old_id] is not None:
            sampled_rows.append(f"{new_ids[old_id]},{op},{count},{index}")
        if op == "free":
            del new_ids[old_id]
    return sampled_rows


def find_most_resized_call_site(run_directory: Path, policy_prefix: str) -> dict[str, Any]:
    """Returns the call site with the most resizes, excluding initial allocations.

    Considers the call sites in `run_directory`/meta.json whose "rule" starts with `policy_prefix`.
    """
    call_sites: list[dict[str, Any]] = json.loads((run_directory / "meta.json").read_text())[
        "sites"
    ]
    if policy_prefix:
        call_sites = [
            call_site for call_site in call_sites if call_site["rule"].startswith(policy_prefix)
        ]
    return max(call_sites, key=lambda call_site: int(call_site["reallocs"] - call_site["arrays"]))


def capture_program_version(executable: str) -> str:
    result = subprocess.run([executable, "--version"], capture_output=True, text=True, check=True)
    return str(re.findall(r"\d+\.\d+[.\d]*", result.stdout)[0])


def generate_trace(trace: BundledTrace, temp_directory: Path) -> str:
    """Profiles `trace.program` in `temp_directory`, and returns the contents of the trace file."""
    command = PREPARE_FUNCTIONS[trace.program](temp_directory, 1)
    run_directory = temp_directory / "run"
    subprocess.run(
        [
            str(ROOT / "build/growbench"),
            "record",
            "--native",
            f"--out={run_directory}",
            "--",
            *command,
        ],
        env=os.environ | PYTHON_ENVIRONMENT | {"PYTHONMALLOC": "malloc"},
        capture_output=True,
        check=True,
    )
    call_site = find_most_resized_call_site(run_directory, trace.policy_prefix)
    lines = (run_directory / call_site["trace"]).read_text().splitlines()
    rows = sample_arrays([line for line in lines if line[0].isdigit()])
    version = capture_program_version(command[0])
    header = [
        f"# Debian's {trace.program} {version} {trace.description}. "
        "This is a sample of its busiest site:",
        f"# {call_site['arrays']} arrays in all, by the rule {call_site['rule']}",
        # Timings are machine-specific. Writing them as 0 disables CPU time prediction.
        f"# recorded: move={call_site['move']} reallocs=0 program_ms=0 heap_bytes=0 scale=1 "
        "copy_ns_per_byte=0",
        f"# elem_size={call_site['elem_size']}",
        "array,op,count,index",
    ]
    return "\n".join([*header, *rows, ""])


def main() -> None:
    for trace in BUNDLED_TRACES:
        with tempfile.TemporaryDirectory() as directory_name:
            contents = generate_trace(trace, Path(directory_name))
        (ROOT / f"data/recordings/{trace.name}.csv").write_text(contents)


if __name__ == "__main__":
    main()
