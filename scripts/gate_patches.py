"""The source patches that evaluate_gate.py applies: harmless changes and injected regressions.

tests/cli/test_scripts.py checks that every patch applies to the current sources.
"""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Patch:
    name: str
    path: str  # Relative to the repository root.
    old_text: str
    new_text: str
    expected_case: str = ""  # The case that must fail the gate; empty for a harmless patch.
    layer: str = ""  # The argument of `check --layer`; empty to run every layer.


def compute_patched_text(patch: Patch, source_directory: Path) -> str:
    """Returns the patched contents of `patch.path` in `source_directory`, without writing them.

    Raises ValueError unless `patch.old_text` occurs exactly once in the file.
    """
    text = (source_directory / patch.path).read_text()
    match_count = text.count(patch.old_text)
    if match_count != 1:
        raise ValueError(
            f"cannot apply patch {patch.name!r}: {patch.old_text!r} occurs {match_count} times "
            f"in {patch.path}, expected 1; update scripts/gate_patches.py"
        )
    return text.replace(patch.old_text, patch.new_text)


def make_padding_patch(name: str, path: str, anchor: str, padding_bytes: int) -> Patch:
    """Returns a patch that inserts an uncalled function of `padding_bytes` before `anchor`."""
    padding = f'__attribute__((used)) static void pad(void) {{ __asm__(".skip {padding_bytes}"); }}'
    return Patch(name, path, anchor, f"{padding}\n{anchor}")


def make_slow_append_patch(name: str, layer: str) -> Patch:
    """Returns a patch that adds one cycle and six instructions per 21 elements of new capacity.

    The overhead is 5% of both the time and the instruction count of an append.
    """
    resize_call = "    data = memory->resize(memory->context, bytes ? data : nullptr,"
    delay_loop = (
        "    for (size_t i = (new_capacity - capacity) / 21; i; i--)\n"
        '        __asm__ volatile("nop; nop; nop; nop");\n'
    )
    return Patch(
        name,
        path="src/array.c",
        old_text=resize_call,
        new_text=delay_loop + resize_call,
        expected_case="cpython append n=100000",
        layer=layer,
    )


TAIL_POP_STATEMENT = "*grow_out_ = GROW_AT(grow_pop_array_, T, --grow_pop_array_->size);"
LINEAR_SCAN_LOOP = (
    " for (size_t i_ = 0; i_ < grow_pop_array_->size; i_ += 64)"
    " (void)*(volatile char *)&GROW_AT(grow_pop_array_, T, i_);"
)
QUADRUPLING_CONDITION = "    if (old_capacity * elem_size <= QUADRUPLING_LIMIT_BYTES / 4)"

# The gate skips timing if both builds are identical. To measure the false positive rate, this
# patch edits an error message that is never printed, and preserves its length.
NO_OP_PATCH = Patch("none", "bench/worker/timed.c", "gave no result", "gave no output")

HARMLESS_PATCHES = [
    make_padding_patch(
        "padding before the array's code", "src/array.c", "const char *grow_status_text(", 1000
    ),
    make_padding_patch(
        "padding before the allocator's",
        "src/memory/methods.c",
        "static void *reallocate_block(",
        200,
    ),
    make_padding_patch(
        "padding before the timed loops",
        "bench/subjects/layouts/flat.c",
        "#define ARRAY struct grow_array",
        4200,
    ),
    Patch(
        "another link order",
        path="bench/worker/CMakeLists.txt",
        old_text="allocator_check.c config.c module.c reply.c",
        new_text="reply.c module.c config.c allocator_check.c",
    ),
    Patch(
        "the library's files reversed",
        path="src/CMakeLists.txt",
        old_text="function(grow_add_library",
        new_text="list(REVERSE sources)\nfunction(grow_add_library",
    ),
]

REGRESSION_PATCHES = [
    Patch(
        "a changed growth constant",
        path="src/policies/cpython.c",
        old_text="{1, 8}, .add",
        new_text="{1, 7}, .add",
        expected_case="cpython append n=1000",
    ),
    Patch(
        "a lost shrink",
        path="src/policies/doubling.c",
        old_text="return capacity / 4;",
        new_text="return capacity * 0;",
        expected_case="doubling pop-tail n=2000",
    ),
    make_slow_append_patch("a 5% slower append, by instructions", layer="instructions"),
    make_slow_append_patch("a 5% slower append, by time", layer="time"),
    Patch(
        "a tail pop made O(n)",
        path="src/include/grow/array.h",
        old_text=TAIL_POP_STATEMENT,
        new_text=TAIL_POP_STATEMENT + LINEAR_SCAN_LOOP,
        expected_case="doubling pop-tail n=2000",
    ),
    Patch(
        "realloc swapped for allocate and copy",
        path="src/memory/methods.c",
        old_text="[GROW_MOVE_REALLOC] = &realloc_method",
        new_text="[GROW_MOVE_REALLOC] = &copy_method",
        expected_case="doubling append n=1000000",
    ),
    Patch(
        "a build at -O0",
        path="cmake/flags.cmake",
        old_text='"-O2 ',
        new_text='"-O0 ',
        expected_case="doubling append n=1000",
    ),
    Patch(
        "rust's reserve made exact",
        path="src/policies/rust.c",
        old_text="compute_amortized_capacity(",
        new_text="compute_vector_capacity(",
        expected_case="rust reserve-loop n=1000",
    ),
    Patch(
        "tuned growing by 1 for 4-byte items",
        path="src/policies/tuned.c",
        old_text=QUADRUPLING_CONDITION,
        new_text="    if (elem_size == 4) return old_capacity + 1;\n" + QUADRUPLING_CONDITION,
        expected_case="tuned every-op n=100000 elem=4 move=tiered",
    ),
    Patch(
        "the deque's tail pop always on its slow path",
        path="src/include/grow/deque.h",
        old_text="!grow_pop_deque_->tail)",
        new_text="1)",
        expected_case="rust pop-tail n=200 layout=ring",
    ),
    Patch(
        "fill copying one item at a time",
        path="src/array.c",
        old_text="repeat_elements(array, *head, 1);",
        new_text="for (size_t i = 1; i < array->size; i++)\n"
        "    store_elements(array, *head, i, elements, 1);",
        expected_case="doubling presize n=3000",
    ),
    Patch(
        "munmap removed",
        path="src/memory/mapped.c",
        old_text="munmap(block, bytes) != 0",
        new_text="!block",
        expected_case="tuned append n=140000 elem=256 move=tiered",
    ),
]

ALL_PATCHES = [NO_OP_PATCH, *HARMLESS_PATCHES, *REGRESSION_PATCHES]
