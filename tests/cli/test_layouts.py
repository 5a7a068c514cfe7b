"""The inline:K, segmented and deque layouts, the pool, and tune's inline capacity search."""

import random

from support import CommandTestCase, make_fixed_time_worker, read_metadata


def compute_doubling_sequence(capacity, length):
    """Returns the capacities after each doubling, from `capacity` until `length` elements fit."""
    capacities = []
    while capacity < length:
        capacity = max(1, 2 * capacity)
        capacities.append(capacity)
    return capacities


class InlineLayoutTest(CommandTestCase):
    def test_first_heap_allocation_grows_from_inline_capacity(self):
        for n, capacity, reallocs, copied_count in [
            (0, 3, 0, 0),
            (3, 3, 0, 0),
            (4, 6, 1, 3),
            (13, 24, 3, 21),
        ]:
            counters = self.capture_counters("doubling", "--layout=inline:3", "-n", n)
            self.assert_fields_equal(
                counters, capacity=capacity, reallocs=reallocs, copy_bytes=8 * copied_count
            )

    def test_counters_are_exact_for_huge_sizes(self):
        n = 10**15
        counters = self.capture_counters("exact-fit", "--layout=inline:5", "-n", n, "--elem-size=1")
        self.assert_fields_equal(counters, reallocs=n - 5, copy_bytes=(n - 1) * n // 2 - 10)
        counters = self.capture_counters(
            "exact-fit", "--layout=inline:5", "-n", n, workload="pop-tail"
        )
        self.assert_fields_equal(counters, reallocs=n - 5, capacity=5)

    def test_zero_inline_capacity_equals_flat_layout(self):
        for policy in ["cpython", "v8", "ruby", "java"]:
            flat_counters, inline_counters = (
                self.capture_counters(policy, f"--layout={layout}", "-n", 3000, workload="every-op")
                for layout in ["flat", "inline:0"]
            )
            self.assertEqual(inline_counters, flat_counters | {"layout": "inline:0"})

    def test_empty_histogram_arrays_count_inline_capacity(self):
        rng = random.Random(1)
        for inline_capacity in [1, 4, 7]:
            histogram = {
                length: rng.randrange(1, 50) for length in [0, *rng.sample(range(1, 40), 6)]
            }
            self.write_file(
                "h.csv",
                "length,arrays\n"
                + "".join(f"{length},{count}\n" for length, count in histogram.items()),
            )
            counters = self.capture_counters(
                "doubling", f"--layout=inline:{inline_capacity}", workload="lengths:h.csv"
            )
            sequences = {
                length: compute_doubling_sequence(inline_capacity, length) for length in histogram
            }
            capacity = sum(
                max([inline_capacity, *sequences[length]]) * count
                for length, count in histogram.items()
            )
            reallocs = sum(len(sequences[length]) * count for length, count in histogram.items())
            self.assert_fields_equal(
                counters, reallocs=reallocs, capacity=capacity, peak_bytes=8 * capacity
            )

    def test_free_releases_inline_capacity(self):
        trace = self.write_trace(
            "a,append,1,,,", "b,append,1,,,", "a,free,,,,", "b,free,,,,", "c,append,2,,,"
        )
        counters = self.capture_counters("doubling", "--layout=inline:4", workload=trace)
        self.assert_fields_equal(counters, capacity=4, peak_bytes=64, reallocs=0)

    def test_normalizes_and_validates_layout_spec(self):
        rows = self.capture_csv_rows(
            "count", "--policy=rust", "-n", 9, "--layout=flat, INLINE: 04,inline:4"
        )
        self.assertEqual([row["layout"] for row in rows], ["flat", "inline:4"])
        for layout in ["inline", "inline:", "inline:-1", "inline:x", "inline:1e6"]:
            self.assertIn(
                "as in inline:4", self.capture_output("count", f"--layout={layout}", status=2)
            )
        output = self.capture_output(
            "run", "--layout=inline:999", "--elem-size=4096", "-n", 1, status=2
        )
        self.assertIn("counted but not timed", output)


class SegmentedLayoutTest(CommandTestCase):
    def test_growth_adds_segment_without_copying(self):
        counters = self.capture_counters("doubling", "--layout=segmented", "-n", 1000)
        self.assert_fields_equal(
            counters, reallocs=11, capacity=1024, copy_bytes=0, largest_copy_bytes=0
        )
        self.assert_fields_equal(counters, requested_bytes=8192, peak_copy_bytes=8192)

    def test_counters_are_exact_for_huge_sizes(self):
        counters = self.capture_counters("linear:step=1000", "--layout=segmented", "-n", "1e15")
        self.assert_fields_equal(
            counters, reallocs=10**12, requested_bytes=8 * 10**15, copy_bytes=0
        )

    def test_shrink_reduces_capacity_but_pop_does_not(self):
        rows = ["a,append,100,,,", "a,pop,99,,,"]
        for last_rows, capacity in [([], 128), (["a,shrink,,,,"], 1), (["a,clear,,,,"], 0)]:
            workload = self.write_trace(*rows, *last_rows)
            counters = self.capture_counters("doubling", "--layout=segmented", workload=workload)
            self.assert_fields_equal(
                counters, capacity=capacity, copy_bytes=0, requested_bytes=8 * 128
            )


class DequeLayoutTest(CommandTestCase):
    def count_resizes(self, policies, layout, workload):
        flags = [f"--layout={layout}", f"--workload={workload}", "-n", 10000]
        rows = self.capture_csv_rows(
            "count", *(f"--policy={policy}" for policy in policies), *flags
        )
        return {row["subject"]: int(row["reallocs"]) for row in rows}

    def test_head_pops_resize_as_often_as_tail_pops(self):
        policies = [row["name"] for row in self.capture_csv_rows("list", "--policies")]
        # Ruby's Array#shift never shrinks the buffer, so its expected resize count is 0.
        expected = self.count_resizes(policies, "flat", "pop-tail") | {"ruby": 0}
        self.assertLess(expected["v8-14"], 30)
        for layout in ["ring", "offset"]:
            self.assertEqual(self.count_resizes(policies, layout, "pop-head"), expected)
        self.assertEqual(max(self.count_resizes(policies, "segmented", "pop-head").values()), 0)


class MeasuredLayoutTest(CommandTestCase):
    def measure_cases(self, *arguments):
        """Returns the CSV rows of `run` with `arguments`. Fails on a checksum or model mismatch."""
        rows = self.capture_csv_rows("run", "--samples=2", *arguments)
        self.assertTrue(all(row["ns_per_op"] for row in rows), rows)
        return rows

    def test_measured_counters_match_model(self):
        self.write_file("h.csv", "length,arrays,reserved\n0,9,\n1,5,\n6,3,\n0,2,4\n9,1,4\n")
        workloads = ["--workload=every-op,tree,scratch,index,columns", "--workload=lengths:h.csv"]
        rows = self.measure_cases(
            "--policy=cpython", "--layout=inline:2,segmented", "--move=pool", "-n", 500, *workloads
        )
        self.assertEqual(len(rows), 12)

    def test_object_size_matches_inline_capacity(self):
        rows = self.measure_cases(
            "--policy=doubling", "--layout=inline:2,inline:5,segmented", "-n", 5
        )
        rows_by_layout = {row["layout"]: row for row in rows}
        self.assert_fields_equal(
            rows_by_layout["inline:5"], heap_bytes="48", allocator_calls="0", kept_bytes="0"
        )
        self.assert_fields_equal(
            rows_by_layout["inline:2"], heap_bytes=str(24 + 64), allocator_calls="2"
        )
        self.assert_fields_equal(rows_by_layout["segmented"], moves="0")

    def test_counts_each_random_read_as_one_op(self):
        flags = ["--policy=doubling", "--layout=segmented", "--peer=std-deque", "-n", 1000]
        for row in self.measure_cases(*flags, "--workload=read-random:reads=3000"):
            self.assert_fields_equal(row, ops="3000", size="1000")
        self.assert_fields_equal(
            self.capture_counters("doubling", "-n", 0, workload="read-random:reads=5"), ops=0
        )


class InlineCapacitySearchTest(CommandTestCase):
    def test_tune_includes_inline_storage_in_memory_cost(self):
        self.disable_optimization()
        self.use_stub_workers(timed=make_fixed_time_worker(100))
        # For 3 elements, inline:4 uses 40 bytes; inline:2 uses 24, plus a 32-byte heap block.
        self.write_file("h.csv", "length,arrays\n2,100\n3,3000\n")
        flags = ["--workload=lengths:h.csv", "--samples=2", "--policy=doubling", "--max-waste=5%"]
        self.assert_fields_equal(
            self.capture_csv_rows("tune", *flags)[0], leanest_layout="inline:4"
        )
        metadata = read_metadata(self.directory / "results/tune")
        self.assertEqual(metadata["inline_rule"], "doubling")
        self.assertRegex(
            self.capture_output("report", "results/tune"), "Inline .* doubling.* inline:4"
        )
        self.write_file("h.csv", "length,arrays\n1,3000\n4,300\n")
        self.assert_fields_equal(
            self.capture_csv_rows("tune", *flags)[0], leanest_layout="inline:1"
        )
        self.write_file("h.csv", "length,arrays\n1,2\n16,300\n")
        self.assert_fields_equal(
            self.capture_csv_rows("tune", *flags[:-1])[0], leanest_layout="inline:16"
        )
