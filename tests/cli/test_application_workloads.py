"""Tests of application workloads, histograms with reserves, bundled traces and the warm heap."""

import math
import random
import shutil
import unittest
from pathlib import Path

from container_support import EXAMPLE_DIRECTORY
from support import (
    APPLICATION_WORKLOADS,
    ROOT,
    SANITIZED,
    CommandTestCase,
    make_fixed_time_worker,
    read_metadata,
)

# This policy allocates once per array, so `reallocs` is the number of non-empty arrays.
SINGLE_ALLOCATION_POLICY = "linear:step=1e8"


class ApplicationWorkloadTest(CommandTestCase):
    def test_n_is_total_element_count(self):
        rng = random.Random(1)
        for n in [0, 1, 11, 12, 13, *(rng.randrange(50000) for _ in range(4))]:
            for workload in APPLICATION_WORKLOADS:
                counters = self.capture_counters("exact-fit", "-n", n, workload=workload)
                self.assertEqual(
                    counters["size"], 0 if workload in ("scratch", "columns") else n, workload
                )
                if workload != "strings":
                    self.assertEqual(counters["reallocs"], n, workload)

    def test_default_size_and_elem_size_depend_on_workload(self):
        rows = self.capture_csv_rows(
            "count", "--policy=doubling", "--workload", ",".join(APPLICATION_WORKLOADS)
        )
        self.assertEqual([row["elem_size"] for row in rows], ["8", "8", "1", "4", "8"])
        self.assertTrue(all(int(row["n"]) >= 1e5 for row in rows))
        self.assertEqual(
            self.capture_counters("doubling", "--elem-size=16", workload="index")["elem_size"], 16
        )
        self.assertIn(
            "at most 1e8", self.capture_output("count", "--workload=tree", "-n", "1e15", status=2)
        )

    def test_tree_lengths_match_bundled_histogram(self):
        histogram_path = self.directory / "heap.csv"
        lines = (ROOT / "data/suites/lengths-ast.csv").read_text().splitlines()
        histogram_path.write_text(
            "\n".join(line.rpartition(",")[0] for line in lines if line[0] != "#")
        )
        for policy in [SINGLE_ALLOCATION_POLICY, "doubling", "linear:step=4"]:
            histogram_counters, tree_counters = (
                self.capture_counters(policy, workload=f"lengths:{histogram_path}"),
                self.capture_counters(policy, workload="tree"),
            )
            rates = [
                counters["reallocs"] / counters["size"]
                for counters in (histogram_counters, tree_counters)
            ]
            self.assertAlmostEqual(*rates, delta=0.08 * rates[0], msg=policy)

    def test_scratch_lengths_are_log_normal(self):
        array_count = self.capture_counters(SINGLE_ALLOCATION_POLICY, workload="scratch")[
            "reallocs"
        ]
        for length, deviations in [(8, 0.035), (1024, 2.8)]:
            policy = f"expr:cap ? 1 << 30 : {length}"
            longer_fraction = (
                self.capture_counters(policy, workload="scratch")["reallocs"] / array_count - 1
            )
            expected = math.erfc(deviations / math.sqrt(2)) / 2
            self.assertAlmostEqual(longer_fraction, expected, delta=0.03 * math.sqrt(expected))

    def test_strings_workload_averages_4_extends_of_1_to_24_bytes(self):
        counters = self.capture_counters(SINGLE_ALLOCATION_POLICY, workload="strings")
        self.assertAlmostEqual(counters["size"] / counters["ops"], 12.5, delta=0.1)
        self.assertAlmostEqual(counters["ops"] / counters["reallocs"], 4, delta=0.1)

    def test_index_workload_lengths_follow_zipfs_law(self):
        max_length = (
            self.capture_counters("exact-fit", "-n", "1e6", workload="index")["largest_copy_bytes"]
            / 4
        )
        expected = 1e6 / sum(1 / rank for rank in range(1, 50002))
        self.assertAlmostEqual(max_length, expected, delta=0.02 * expected)

    def test_columns_workload_has_12_arrays_of_up_to_1e6_elements(self):
        counters = self.capture_counters("exact-fit", "-n", "1e8", workload="columns")
        max_length = counters["largest_copy_bytes"] // 8 + 1
        self.assertIn(max_length, range(500000, 1000001))
        self.assertEqual(counters["peak_bytes"], 12 * 8 * max_length)


class ApplicationRunTest(CommandTestCase):
    def test_all_subject_kinds_pass_verification(self):
        flags = [
            "--policy=cpython",
            "--workload",
            ",".join(APPLICATION_WORKLOADS),
            "-n",
            "5003",
            "--samples=2",
        ]
        rows = self.capture_csv_rows(
            "run", *flags, "--layout=ring", "--peer=std-deque,stb-ds", "--elem-size=8"
        )
        rows += self.capture_csv_rows("run", *flags, "--elem-size=1,24")
        self.assertEqual([row["status"] for row in rows], ["ok"] * 25)

    def test_container_with_wrong_element_fails_every_workload(self):
        self.disable_optimization()
        shutil.copy(EXAMPLE_DIRECTORY / "vec.h", self.directory)
        adapter = (EXAMPLE_DIRECTORY / "adapter.c").read_text()
        self.write_file(
            "adapter.c",
            f"{adapter}#undef ARRAY_AT\n#define ARRAY_AT(a, index) (ITEM)((*(a))[index] + !(index))\n"
            "#undef ARRAY_EXTEND\n#define ARRAY_EXTEND(a, items, count) "
            "for (size_t i_ = 0; i_ < (count); i_++) ARRAY_APPEND(a, (items) + i_)\n",
        )
        flags = [
            "--peer=file:adapter.c",
            "--workload",
            ",".join(APPLICATION_WORKLOADS),
            "-n",
            "500",
            "--samples=2",
        ]
        rows = self.capture_csv_rows("run", *flags, status=3)
        self.assertEqual([row["status"] for row in rows], ["failed"] * 5)
        self.assertTrue(all("wrong" in row["reason"] for row in rows), rows)

    def test_findings_rank_subjects_and_list_outperformed_cases(self):
        script = """case "$5,$9" in
            doubling,1) ns=40 ;; doubling,*) ns=10 ;; std-vector,*) ns=20 ;; *) ns=80 ;; esac; """
        self.use_stub_workers(timed=script + make_fixed_time_worker("$ns"))
        flags = ["--policy=doubling,exact-fit", "--peer=std-vector", "-n", "2000", "--samples=2"]
        output = self.capture_output(
            "run", "--workload", ",".join(["append", *APPLICATION_WORKLOADS]), *flags
        )
        expected_margin = 20 / (40 * 10**4) ** 0.2
        self.assertRegex(
            output,
            rf"Speed doubling .* {expected_margin:.2f}x .* 2\.00x [^.]* std-vector on strings"
            r".* Memory .* One array doubling ",
        )

    def test_findings_name_size_elem_size_and_allocator(self):
        script = 'case "$5,$9" in doubling,24) ns=30 ;; doubling,*) ns=10 ;; *) ns=20 ;; esac; '
        self.use_stub_workers(timed=script + make_fixed_time_worker("$ns"))
        flags = ["--policy=doubling,cpython", "--elem-size=8,24", "--malloc=system,system-4k"]
        output = self.capture_output(
            "run", "--workload=tree", "-n", "100,200", "--samples=2", *flags
        )
        self.assertRegex(output, r"fastest on 4 cases of the jobs.*? with the system allocator\)")
        self.assertIn("1.50x the time of cpython on tree, 24-byte items (100);", output)

    def test_container_without_extend_skips_only_strings_workload(self):
        self.disable_optimization()
        options = [f"--peer=file:{EXAMPLE_DIRECTORY}/adapter.c", "-n", "2000", "--samples=2"]
        rows = self.capture_csv_rows("run", "--workload", ",".join(APPLICATION_WORKLOADS), *options)
        self.assertEqual(
            {row["workload"]: row["status"] for row in rows},
            dict.fromkeys(APPLICATION_WORKLOADS, "ok") | {"strings": "skipped"},
        )

    def test_bundled_trace_workloads_match_their_trace_files(self):
        for path in sorted((ROOT / "data/recordings").iterdir()):
            bundled_counters = self.capture_counters(
                "doubling", workload=f"recorded:{path.stem.upper()}"
            )
            self.assertEqual(bundled_counters.pop("workload"), f"recorded:{path.stem}")
            self.assert_fields_equal(
                self.capture_counters("doubling", workload=f"trace:{path}"), **bundled_counters
            )
            self.assertGreater(bundled_counters["reallocs"], 1000)
        self.assertIn("git", self.capture_output("count", "--workload=recorded:gti", status=2))


class ReservedHistogramTest(CommandTestCase):
    HISTOGRAM = "length,arrays,reserved\n3,10,\n5,2,0\n3,100,3\n0,7,12\n13,1,12\n"

    def test_counters_include_reserves(self):
        self.write_file("heap.csv", self.HISTOGRAM)
        self.assert_fields_equal(
            self.capture_counters("cpython", workload="lengths:heap.csv"),
            size=30 + 10 + 300 + 13,
            capacity=10 * 4 + 2 * 8 + 100 * 3 + 7 * 12 + 20,
            reallocs=10 + 2 * 2 + 100 + 7 + 2,
        )

    def test_container_without_reserve_ignores_reserved_column(self):
        self.write_file("heap.csv", self.HISTOGRAM)
        flags = ["--policy=doubling", "--peer=std-deque,std-vector", "--samples=2"]
        rows = self.capture_csv_rows("run", "--workload=lengths:heap.csv", *flags)
        self.assertEqual([(row["status"], row["size"]) for row in rows], [("ok", "353")] * 3)
        self.assertEqual(rows[2]["capacity"], str(10 * 4 + 2 * 8 + 100 * 3 + 7 * 12 + 24))

    def test_rejects_non_numeric_reserve(self):
        self.write_file("heap.csv", "length,arrays,reserved\n3,10,lots\n")
        self.assertIn(
            "reserved 'lots'", self.capture_output("count", "--workload=lengths:heap.csv", status=2)
        )

    def test_rejects_spreadsheet_error_as_length(self):
        self.write_file("heap.csv", "length,arrays,reserved\n#N/A,10,\n3,5,3\n")
        self.assertIn(
            "length '#N/A'", self.capture_output("count", "--workload=lengths:heap.csv", status=2)
        )

    def test_bundled_histograms_reproduce_cpython_capacity(self):
        for path in (ROOT / "data/suites").glob("lengths-*.csv"):
            capacity = self.capture_counters("cpython", workload=f"lengths:{path}")["capacity"]
            self.assertIn(f" slots_allocated={capacity}\n", path.read_text())


@unittest.skipIf(SANITIZED, "ASan replaces the glibc allocator")
class WarmHeapTest(CommandTestCase):
    # Logs the worker's name, whether glibc has over 100 free chunks, and whether it uses mmap
    # for an 8 MiB block.
    HEAP_PROBE_SOURCE = """#include <malloc.h>
#include <stdio.h>
extern char *program_invocation_short_name;
static void log_heap_state(void)
{
    static int call_count;
    if (call_count++)
        return;
    const struct mallinfo2 before = mallinfo2();
    void *volatile block = malloc(8 << 20);
    const size_t mapped = mallinfo2().hblks - before.hblks;
    FILE *log = fopen(LOG, "a");
    fprintf(log, "%s %d %zu\\n", program_invocation_short_name, before.ordblks > 100, mapped);
    fclose(log);
    free(block);
}
#undef ARRAY_INIT
#define ARRAY_INIT(a) (log_heap_state(), *(a) = NULL)
"""

    def test_only_warm_worker_fragments_heap(self):
        shutil.copy(EXAMPLE_DIRECTORY / "vec.h", self.directory)
        log_definition = f'#define LOG "{self.directory}/log"\n'
        self.write_file(
            "adapter.c",
            (EXAMPLE_DIRECTORY / "adapter.c").read_text() + log_definition + self.HEAP_PROBE_SOURCE,
        )
        self.run_growbench("run", "--peer=file:adapter.c", "-n", "100", "--samples=2")
        log_lines = set((self.directory / "log").read_text().splitlines())
        self.assertEqual(log_lines, {"growbench-timed 1 0", "growbench-once 0 1"})
        self.assert_fields_equal(read_metadata(self.directory / "results/latest"), warm_heap="aged")

    def test_huge_pages_reduce_page_faults_of_every_subject(self):
        mode_path = Path("/sys/kernel/mm/transparent_hugepage/enabled")
        if not mode_path.exists() or "[never]" in mode_path.read_text():
            self.skipTest("this kernel has no huge pages")
        self.write_file(
            "mapped.c",
            "#include <sys/mman.h>\n#define ARRAY struct { ITEM *items; size_t size; }\n"
            "#define ARRAY_INIT(a) ((a)->size = 0, (a)->items = mmap(0, 1 << 26, PROT_READ | "
            "PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))\n"
            "#define ARRAY_FREE(a) munmap((a)->items, 1 << 26)\n#define ARRAY_SIZE(a) (a)->size\n"
            "#define ARRAY_AT(a, index) (a)->items[index]\n"
            "#define ARRAY_APPEND(a, item) ((a)->items[(a)->size++] = *(item))\n",
        )
        flags = ["--peer=std-vector", "--peer=file:mapped.c", "-n", "4e6", "--samples=2"]
        rows = self.capture_csv_rows("run", *flags, "--malloc=system-4k,system-huge")
        faults = [float(row["page_faults"]) for row in rows]
        self.assertEqual([row["malloc"] for row in rows], ["system-4k", "system-huge"] * 2)
        for small_page_faults, huge_page_faults in zip(faults[::2], faults[1::2], strict=True):
            self.assertLess(huge_page_faults, small_page_faults / 3)
