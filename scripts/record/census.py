#!/usr/bin/env python3
"""Writes a length,arrays,reserved histogram of live Python lists, for --workload lengths:FILE.

Run a script or a module, and count the lists that are alive when it exits:
    python3 census.py lengths.csv your_script.py [ARGUMENT...]
    python3 census.py lengths.csv -m your_module [ARGUMENT...]
Or import this file, and call write_census("lengths.csv") at any point in the program.
"""

import gc
import os
import runpy
import struct
import sys
from bisect import bisect_left
from collections import Counter
from typing import Any

MIN_EXPECTED_LIST_COUNT = 500  # Approximate list count from module imports alone.


def get_capacity(elements: "list[Any]") -> int:
    return (elements.__sizeof__() - [].__sizeof__()) // struct.calcsize("P")


class CapacitySequence:
    """The capacities that this interpreter allocates for repeated appends to `initial_list`."""

    def __init__(self, initial_list: "list[Any]") -> None:
        self.probe_list = initial_list
        self.initial_capacity = get_capacity(initial_list)
        self.capacities = [self.initial_capacity]

    def find_capacity(self, length: int) -> int:
        """Returns the first entry >= `length` of `self.capacities`, which it extends as needed."""
        while self.capacities[-1] < length:
            for _ in range(self.capacities[-1] + 1 - len(self.probe_list)):
                self.probe_list.append(None)
            self.capacities.append(get_capacity(self.probe_list))
        return self.capacities[bisect_left(self.capacities, length)]


def count_live_lists() -> "Counter[tuple[int, int]]":
    """Returns the number of live lists for each (length, capacity) pair."""
    gc.collect()
    return Counter((len(obj), get_capacity(obj)) for obj in gc.get_objects() if type(obj) is list)


def infer_initial_capacity(length: int, capacity: int, sequences: "list[CapacitySequence]") -> int:
    """Returns the initial capacity of the first of `sequences` that has `capacity` at `length`.

    If none matches, assumes that the list was preallocated, and returns `capacity`.
    """
    for sequence in sequences:
        if sequence.find_capacity(length) == capacity:
            return sequence.initial_capacity
    return capacity


def write_census(path: str) -> int:
    """Writes the histogram to `path`, and returns the number of live lists."""
    list_counts = count_live_lists()
    # str.split preallocates its result, whose capacity sequence therefore differs from that of [].
    sequences = [CapacitySequence([]), CapacitySequence(sys.version.split("\0"))]
    histogram: Counter[tuple[int, int]] = Counter()
    total_length = 0
    total_capacity = 0
    for (length, capacity), count in list_counts.items():
        histogram[length, infer_initial_capacity(length, capacity, sequences)] += count
        total_length += length * count
        total_capacity += capacity * count
    list_count = sum(list_counts.values())
    with open(path, "w", encoding="utf-8") as file:
        file.write(f"# Python {sys.version.split()[0]}: all live lists\n")
        file.write(
            f"# measured: arrays={list_count} slots_used={total_length} "
            f"slots_allocated={total_capacity}\n"
        )
        file.write("length,arrays,reserved\n")
        for (length, initial_capacity), count in sorted(histogram.items()):
            file.write(f"{length},{count},{initial_capacity}\n")
    return list_count


def run_program(arguments: "list[str]") -> "dict[str, object]":
    """Runs the script or `-m MODULE` in `arguments` as __main__, and returns its globals.

    The caller must retain the result, so that the program's lists are not garbage collected.
    """
    if arguments[0] == "-m":
        sys.argv = arguments[1:]
        sys.path[0] = os.getcwd()
        return runpy.run_module(arguments[1], run_name="__main__", alter_sys=True)
    sys.argv = arguments
    sys.path[0] = os.path.dirname(os.path.abspath(arguments[0]))
    return runpy.run_path(arguments[0], run_name="__main__")


def write_census_at_exit(path: str, initial_list_count: int) -> None:
    """Writes the histogram to `path`, and warns if the program created few of the lists.

    Warns if the list count is below `initial_list_count` + MIN_EXPECTED_LIST_COUNT.
    """
    if hasattr(gc, "unfreeze"):  # Python 3.7 and later.
        gc.unfreeze()  # gc.get_objects omits frozen objects.
    new_list_count = max(0, write_census(path) - initial_list_count)
    if new_list_count < MIN_EXPECTED_LIST_COUNT:
        print(
            f"census: few lists outlive the program ({new_list_count}), so the histogram mostly "
            "describes the interpreter's lists.\nTo include short-lived lists, use: "
            "growbench record -- python3 ...",
            file=sys.stderr,
        )


def parse_arguments() -> "tuple[str, list[str]]":
    """Returns the absolute output path and the program's command line. Exits if one is invalid."""
    arguments = sys.argv[2:]
    if arguments in ([], ["-m"]) or sys.argv[1].endswith(".py") or sys.argv[1].startswith("-"):
        sys.exit(f"census: expected an output file, then a script or -m MODULE.\n\n{__doc__}")
    output_path = os.path.abspath(sys.argv[1])
    output_directory = os.path.dirname(output_path)
    if not os.path.isdir(output_directory):
        sys.exit(f"census: output directory {output_directory} does not exist")
    if arguments[0] != "-m" and not os.path.exists(arguments[0]):
        sys.exit(f"census: script {arguments[0]} does not exist; for a module, use -m MODULE")
    return output_path, arguments


def main() -> None:
    output_path, arguments = parse_arguments()
    initial_list_count = sum(count_live_lists().values())
    try:
        _program_globals = run_program(arguments)
    except (SystemExit, KeyboardInterrupt):  # Any other exception leaves the output file unchanged.
        write_census_at_exit(output_path, initial_list_count)
        raise
    write_census_at_exit(output_path, initial_list_count)


if __name__ == "__main__":
    main()
