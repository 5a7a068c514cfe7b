"""Tests that a container's byte counters use its slot size, which may differ from --elem-size."""

import os

from support import ROOT, CommandTestCase

FIXTURE_DIRECTORY = ROOT / "tests" / "fixtures" / "containers"
# The expected value of each byte counter, divided by the slot size,
# for 1,025 appends to an array that doubles from 1 to 2,048.
EXPECTED_SLOT_COUNTS = {
    "wasted_bytes": 1023,
    "peak_wasted_bytes": 1023,
    "requested_bytes": 4095,
    "copy_bytes": 2047,
    "largest_copy_bytes": 1024,
    "peak_bytes": 2048,
    "peak_copy_bytes": 3072,
}


class SlotSizeTest(CommandTestCase):
    def benchmark_adapter_fixture(self, file_name, macros="", elem_size=8, status=0):
        """Compiles `file_name` with `macros` defined, runs 1,025 appends, and returns the row."""
        flags = " ".join(["-O0", *(f"-D{macro}" for macro in macros.split())])
        (row,) = self.capture_csv_rows(
            "run",
            f"--peer=file:{FIXTURE_DIRECTORY / file_name}",
            "--size=1025",
            "--samples=2",
            f"--elem-size={elem_size}",
            env={**os.environ, "CFLAGS": flags},
            status=status,
        )
        return row

    def assert_slot_size(self, row, slot_size):
        self.assert_fields_equal(
            row, **{name: str(count * slot_size) for name, count in EXPECTED_SLOT_COUNTS.items()}
        )

    def test_counts_string_object_size_for_vector_of_strings(self):
        row = self.benchmark_adapter_fixture("string_elements.cc")
        self.assert_slot_size(row, 32)
        self.assert_fields_equal(row, moved_bytes=str(2047 * 32))

    def test_detects_slot_size_of_each_storage_type(self):
        self.disable_optimization()
        for macros, elem_size, slot_size in [
            ("SLOT_WRAPPED", 8, 24),
            ("SLOT_BOXED HAS_DATA", 64, 8),
            ("SLOT_NARROW", 64, 16),
            ("SLOT_DOUBLE", 4, 8),
            ("PARALLEL_ARRAY", 8, 10),
            ("SLOT_WRAPPED STATIC_ARENA", 256, 272),
        ]:
            with self.subTest(macros):
                row = self.benchmark_adapter_fixture("slot_types.c", macros, elem_size)
                self.assert_slot_size(row, slot_size)

    def test_omits_byte_counters_if_slot_size_is_unobservable(self):
        macros = "SLOT_BOXED STATIC_ARENA HAS_DATA MAX_SIZE=1025"
        row = self.benchmark_adapter_fixture("slot_types.c", macros, elem_size=16, status=(0, 3))
        self.assert_fields_equal(
            row, capacity="2048", moved_bytes="", **dict.fromkeys(EXPECTED_SLOT_COUNTS, "")
        )
        self.assertIn("slot size is unknown", self.capture_output("report", status=(0, 3)))
