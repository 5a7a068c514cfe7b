"""Defines how to patch, build and run CPython, jq and Lua with alternative growth policies."""

import json
import os
import random
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from commands import run_command
from debian_sources import fetch_source

WORKLOAD_DIRECTORY = Path(__file__).resolve().parent / "workloads"
COMPILER_FLAGS = ["-O2", "-g", "-falign-functions=64", "-falign-loops=64"]

# Prepended to the patched file of every build, including the baseline, to report resizes at exit.
COUNTER_SOURCE = """
static unsigned long resize_counter;
__attribute__((destructor)) static void print_resize_counter(void)
{
    extern int dprintf(int, const char *, ...);
    dprintf(2, "resize_counter %lu\\n", resize_counter);
}
"""

# Maps a regular expression, which must match exactly once, to its replacement.
Substitutions = dict[str, str]


@dataclass(frozen=True)
class Variant:
    """A build of a program with one growth policy."""

    name: str
    policy_spec: str  # The equivalent value of growbench's --policy.
    substitutions: Substitutions


@dataclass(frozen=True)
class Program:
    name: str
    debian_package: str
    policy_path: str  # The source file that implements the growth policy.
    call_site_pattern: str  # A regular expression for the call stacks that use the policy.
    instrumentation: Substitutions  # Inserts the increments of `resize_counter`.
    baseline: Variant  # The program's original policy.
    variants: list[Variant]
    # Compiles the given source directory and returns the executable's path.
    compile_source: Callable[[Path], Path]
    # Writes any input files to the given directory and returns the command-line arguments.
    prepare_workload: Callable[[Path], list[str]]
    environment: dict[str, str] = field(default_factory=dict)


def patch_source(program: Program, variant: Variant, original_text: str) -> str:
    """Returns COUNTER_SOURCE followed by the patched `original_text`.

    Applies `program.instrumentation` and `variant.substitutions`.
    """
    text = original_text
    for pattern, replacement in (program.instrumentation | variant.substitutions).items():
        text, match_count = re.subn(pattern, replacement, text)
        if match_count != 1:
            raise SystemExit(
                f"{program.policy_path}: '{pattern}' matches {match_count} times, expected 1"
            )
    return COUNTER_SOURCE + text


def build_variant(program: Program, variant: Variant, work_directory: Path) -> Path:
    """Returns the executable of `variant`, which is rebuilt only if the patched source changed."""
    source_directory = fetch_source(program.debian_package, work_directory)
    policy_path = source_directory / program.policy_path
    backup_path = policy_path.with_suffix(".original")
    if not backup_path.exists():
        shutil.copy(policy_path, backup_path)
    patched_text = patch_source(program, variant, backup_path.read_text())

    # All variants have paths of equal length. CPython locates its standard library relative to
    # the executable, which must therefore be in the source directory.
    variant_index = [program.baseline, *program.variants].index(variant)
    executable = source_directory / f"built-{variant_index}"
    stamp_path = executable.with_suffix(".stamp")
    if not stamp_path.exists() or stamp_path.read_text() != patched_text:
        policy_path.write_text(patched_text)
        shutil.copy(program.compile_source(source_directory), executable)
        stamp_path.write_text(patched_text)
    return executable


def compile_cpython(source_directory: Path) -> Path:
    if not (source_directory / "Makefile").exists():
        flags = " ".join(["-DNDEBUG", "-fwrapv", *COMPILER_FLAGS])
        run_command(["./configure", f"OPT={flags}"], source_directory)
    run_command(["make", f"-j{os.cpu_count()}", "python", "pybuilddir.txt"], source_directory)
    return source_directory / "python"


def compile_c_files(source_directory: Path, excluded_stems: set[str], flags: list[str]) -> Path:
    """Compiles src/*.c, except `excluded_stems`, into one executable and returns its path."""
    paths = sorted(
        str(path) for path in source_directory.glob("src/*.c") if path.stem not in excluded_stems
    )
    command = ["cc", *COMPILER_FLAGS, "-w", *paths, *flags, "-lm", "-o", "program"]
    run_command(command, source_directory)
    return source_directory / "program"


def compile_jq(source_directory: Path) -> Path:
    lines = (source_directory / "src/builtin.jq").read_text().splitlines(keepends=True)
    (source_directory / "src/builtin.inc").write_text("\n".join(map(json.dumps, lines)))
    (source_directory / "src/version.h").write_text('#define JQ_VERSION "rebuilt"\n')
    flags = ["-I.", "-D_GNU_SOURCE", "-DIEEE_8087"]
    return compile_c_files(source_directory, {"inject_errors"}, flags)


def compile_lua(source_directory: Path) -> Path:
    (source_directory / "src/lua5.4-deb-multiarch.h").write_text('#define DEB_HOST_MULTIARCH ""\n')
    return compile_c_files(source_directory, {"luac"}, ["-DLUA_USE_POSIX", "-Dluai_makeseed(L)=1"])


def prepare_python_workload(_directory: Path) -> list[str]:
    return ["-S", str(WORKLOAD_DIRECTORY / "concordance.py")]


def prepare_jq_workload(directory: Path) -> list[str]:
    rng = random.Random(1)
    readings = [
        [rng.randrange(100) for _ in range(min(2000, int(rng.lognormvariate(3.5, 1.2))))]
        for _ in range(8000)
    ]
    input_path = directory / "readings.json"
    input_path.write_text(json.dumps(readings))
    return ["-c", "-f", str(WORKLOAD_DIRECTORY / "readings.jq"), str(input_path)]


def prepare_lua_workload(directory: Path) -> list[str]:
    rng = random.Random(1)
    script_path = directory / "rules.lua"
    with script_path.open("w") as file:
        print("local rules = {}", file=file)
        for index in range(1, 12001):
            print(f"rules[{index}] = function(row)", file=file)
            for _ in range(1 + min(400, int(rng.lognormvariate(2, 1.1)))):
                column = rng.randrange(300)
                threshold = rng.randrange(1000) / 8
                print(f"  if row.c{column} > {threshold} then return {column} end", file=file)
            print("end", file=file)
        print("print(#rules)", file=file)
    return [str(script_path)]


def make_python_policy_variant(
    name: str, policy_spec: str, overallocation: str, multiple: int
) -> Variant:
    """Returns a variant that adds the C expression `overallocation` to the required size.

    The capacity is rounded down to a multiple of `multiple`. For a large extend, which CPython
    does not overallocate, the required size is rounded up instead.
    """
    rounding = f"/ {multiple}UL * {multiple};"
    substitutions = {
        r"(new_allocated = ).*>> 3.*;": rf"\g<1>(newsize + {overallocation}) {rounding}",
        r"(new_allocated = ).*\+ 3\).*;": rf"\g<1>(newsize + {multiple - 1}) {rounding}",
    }
    return Variant(name, policy_spec, substitutions)


def make_jq_policy_variant(name: str, formula: str) -> Variant:
    """Returns a variant whose capacity is `formula`, a C expression in the required size `n`."""
    # jq's array header is the size of one element, so the profiler counts it as an element.
    policy_spec = "expr:1 + " + formula.replace("n", "(MAX(need, 2) - 1)")
    return Variant(name, policy_spec, {r"(define ARRAY_SIZE_ROUND_UP\(n\)).*": rf"\1 ({formula})"})


def make_lua_policy_variant(name: str, formula: str) -> Variant:
    """Returns a variant whose capacity is `formula`, a C expression in the old capacity `size`."""
    policy_spec = f"expr:MAX(4, {formula.replace('size', 'cap')})"
    return Variant(name, policy_spec, {r"size \*= 2;": f"size = {formula};"})


PROGRAMS = [
    Program(
        name="CPython",
        debian_package="python3.11",
        policy_path="Objects/listobject.c",
        call_site_pattern=r"\blist_resize\b",
        instrumentation={
            r"(?=self->allocated = new_allocated;)": (
                "resize_counter += allocated != new_allocated; "
            ),
            r"(?=self->allocated = size;)": "resize_counter++; ",
            r"(?=op->ob_item = \(PyObject \*\*\) PyMem_Calloc)": "resize_counter++; ",
        },
        baseline=Variant("an eighth more", "cpython:share=1/8", {}),
        variants=[
            make_python_policy_variant(
                "a quarter more", "cpython:share=1/4", "newsize / 4UL + 6", 4
            ),
            make_python_policy_variant("twice the need", "cpython:share=1", "newsize + 6", 4),
            make_python_policy_variant("exact fit", "cpython:share=0,add=0,round=1", "0", 1),
        ],
        compile_source=compile_cpython,
        prepare_workload=prepare_python_workload,
        # pymalloc would hide small lists from the profiler.
        environment={"PYTHONMALLOC": "malloc", "PYTHONHASHSEED": "0"},
    ),
    Program(
        name="jq",
        debian_package="jq",
        policy_path="src/jv.c",
        call_site_pattern=r"\bjvp_array_write\b",
        instrumentation={r"(?=return a;\n}\n\nstatic jv jvp_array_new)": "resize_counter++; "},
        baseline=make_jq_policy_variant("x1.5", "n * 3 / 2"),
        variants=[
            make_jq_policy_variant("x2", "n * 2"),
            make_jq_policy_variant("x1.125", "n * 9 / 8"),
            make_jq_policy_variant("4 more", "n + 4"),
        ],
        compile_source=compile_jq,
        prepare_workload=prepare_jq_workload,
    ),
    Program(
        name="Lua",
        debian_package="lua5.4",
        policy_path="src/lmem.c",
        call_site_pattern=r"\bluaM_growaux_\b",
        instrumentation={
            r"(?=\*psize = size;)": "resize_counter++; ",
            r"(?=\*size = final_n;)": "resize_counter += *size != final_n; ",
        },
        baseline=make_lua_policy_variant("x2", "size * 2"),
        variants=[
            make_lua_policy_variant("x4", "size * 4"),
            make_lua_policy_variant("x1.25", "size + size / 4"),
            make_lua_policy_variant("1 more", "size + 1"),
        ],
        compile_source=compile_lua,
        prepare_workload=prepare_lua_workload,
    ),
]
