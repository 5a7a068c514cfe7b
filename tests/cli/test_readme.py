"""Recomputes the numbers in README.md from the raw samples of the committed reference run."""

import csv
import math
import re
import statistics
from collections import defaultdict

from support import (
    APPLICATION_WORKLOADS,
    CORE_POLICIES,
    REFERENCE,
    ROOT,
    CommandTestCase,
    read_directory_contents,
    read_metadata,
)

TIME_METRIC = "ns_per_op"
HEAP_METRIC = "peak_held_bytes"
# A subject key is the tuple of the CSV columns subject, layout and move.
SMALL_ARRAY = ("tuned", "inline:2", "pool")
LLVM_SMALL_VECTOR = ("llvm-small-vector", "", "")
DOUBLING = ("doubling", "flat", "realloc")


def make_subject_key(policy):
    return (policy, "flat", "realloc")


def read_medians():
    """Returns the medians of the reference run, indexed as [subject key, workload, metric][n]."""
    samples = defaultdict(lambda: defaultdict(list))
    with (REFERENCE / "measurements.csv").open() as file:
        for row in csv.DictReader(file):
            key = (row["subject"], row["layout"], row["move"]), row["workload"], row["metric"]
            samples[key][int(row["n"])].append(float(row["value"]))
    return {
        key: {n: statistics.median(values) for n, values in samples_by_size.items()}
        for key, samples_by_size in samples.items()
    }


def read_unwrapped_text(path):
    return " ".join(path.read_text().split())


MEDIANS = read_medians()
README = read_unwrapped_text(ROOT / "README.md")


def get_policy_metric_median(policy, workload, metric, n):
    return MEDIANS[make_subject_key(policy), workload, metric][n]


def compute_median_ratio(subject, baseline, workload, metric):
    """Returns the `metric` median of `subject` divided by that of `baseline`.

    `workload` must be an application workload, which has only one size.
    """
    (subject_median,) = MEDIANS[subject, workload, metric].values()
    (baseline_median,) = MEDIANS[baseline, workload, metric].values()
    return subject_median / baseline_median


def compute_geometric_mean_ratio(subject, baseline, metric):
    """Returns the geometric mean over APPLICATION_WORKLOADS of `metric`, `subject` / `baseline`."""
    return statistics.geometric_mean(
        compute_median_ratio(subject, baseline, workload, metric)
        for workload in APPLICATION_WORKLOADS
    )


def fit_complexity_exponent(policy, workload):
    """Returns the log-log slope of ns per op over n >= 1000, for `policy` on `workload`."""
    ns_by_size = MEDIANS[make_subject_key(policy), workload, TIME_METRIC]
    sizes = [n for n in ns_by_size if n >= 1000]
    log_sizes = [math.log(n) for n in sizes]
    log_times = [math.log(ns_by_size[n]) for n in sizes]
    return statistics.linear_regression(log_sizes, log_times).slope


def format_ns(ns):
    """Formats `ns` with three significant digits, as in the README's table."""
    digits = f"{ns:#.3g}".rstrip(".")
    return f"{float(digits):,.0f} ns" if "e" in digits else f"{digits} ns"


class ReadmeTest(CommandTestCase):
    def test_reference_run_is_complete_default_suite(self):
        metadata = read_metadata(REFERENCE)
        self.assertRegex(metadata["command"], r"^growbench run --suite default --out \S+$")
        self.assert_fields_equal(metadata, failed=[], skipped=[])
        self.assertIn(metadata["cpu"], README)

    def test_policy_table_matches_samples(self):
        for policy in CORE_POLICIES:
            wasted_bytes = get_policy_metric_median(policy, "append", "mean_wasted_bytes", 10**6)
            live_bytes = get_policy_metric_median(policy, "append", "mean_live_bytes", 10**6)
            cells = [
                format_ns(get_policy_metric_median(policy, "append", TIME_METRIC, 10**6)),
                f"{get_policy_metric_median(policy, 'append', 'reallocs', 10**6):,.0f}",
                f"{wasted_bytes / (wasted_bytes + live_bytes):.1%}",
                format_ns(get_policy_metric_median(policy, "pop-tail", TIME_METRIC, 30000)),
                format_ns(get_policy_metric_median(policy, "pop-head", TIME_METRIC, 30000)),
            ]
            self.assertRegex(
                README, rf"\| `{policy}` [^|]*\|[^|]*\| {re.escape(' | '.join(cells))}"
            )

    def test_cold_append_overhead_matches_samples(self):
        overheads_ns = [
            get_policy_metric_median(policy, "append", "cold_ns_per_op", 10**6)
            - get_policy_metric_median(policy, "append", TIME_METRIC, 10**6)
            for policy in CORE_POLICIES
        ]
        self.assertIn(f"takes {min(overheads_ns):.0f} to {max(overheads_ns):.0f} ns more", README)

    def test_summary_ratios_match_samples_and_report(self):
        report = self.capture_output("report", REFERENCE, "--out=out")
        self.assert_exact_fit_ratios(report)
        self.assert_cpython_ratios(report)
        self.assert_small_array_ratios(report)

    def assert_exact_fit_ratios(self, report):
        exact_fit = make_subject_key("exact-fit")
        mean_ratio = compute_geometric_mean_ratio(exact_fit, DOUBLING, TIME_METRIC)
        self.assertIn(f"`exact-fit` takes {mean_ratio:.1f} times as long", README)
        self.assertIn(f"takes {mean_ratio:.1f}x the time of doubling", report)

        ratios = {
            workload: compute_median_ratio(exact_fit, DOUBLING, workload, TIME_METRIC)
            for workload in APPLICATION_WORKLOADS
        }
        min_ratio, max_ratio = min(ratios.values()), max(ratios.values())
        self.assertLess(min_ratio, 1.03)
        self.assertIn(f"from no slower to {ratios['columns']:.0f} times as long", README)
        self.assertIn(f"({min_ratio:.1f}x to {max_ratio:.1f}x, by job)", report)

    def assert_cpython_ratios(self, report):
        old_cpython, new_cpython = make_subject_key("cpython-3.6"), make_subject_key("cpython")
        old_time = compute_geometric_mean_ratio(old_cpython, DOUBLING, TIME_METRIC)
        old_heap = compute_geometric_mean_ratio(old_cpython, DOUBLING, HEAP_METRIC)
        new_time = compute_geometric_mean_ratio(new_cpython, DOUBLING, TIME_METRIC)
        new_heap = compute_geometric_mean_ratio(new_cpython, DOUBLING, HEAP_METRIC)
        self.assertLess(max(old_time, new_time, 1 / old_time, 1 / new_time), 1.1)
        self.assertIn("within 10% of the time", README)
        self.assertIn(f"about {1 - max(old_heap, new_heap):.0%} less memory", README)
        self.assertIn(f"takes {old_time:.2f}x the time in {old_heap:.2f}x the memory", report)
        self.assertIn(f"cpython {new_time:.2f}x in {new_heap:.2f}x", report)

        columns_time = compute_median_ratio(old_cpython, DOUBLING, "columns", TIME_METRIC)
        tree_heap = compute_median_ratio(old_cpython, DOUBLING, "tree", HEAP_METRIC)
        self.assertIn(
            f"`cpython-3.6` takes {columns_time:.1f} times as long on long arrays, "
            f"and {tree_heap - 1:.0%} more",
            README,
        )
        self.assertIn(
            f"{columns_time:.2f}x the time on the job columns (4e6), "
            f"and {tree_heap:.2f}x the memory on the job tree",
            report,
        )

    def assert_small_array_ratios(self, report):
        llvm_time = compute_geometric_mean_ratio(LLVM_SMALL_VECTOR, DOUBLING, TIME_METRIC)
        self.assertIn(f"{1 - llvm_time:.0%} less time than `doubling`", README)
        self.assertIn(f"takes {llvm_time:.2f}x the time of doubling", report)

        speedup = compute_geometric_mean_ratio(LLVM_SMALL_VECTOR, SMALL_ARRAY, TIME_METRIC)
        heap_ratio = compute_geometric_mean_ratio(SMALL_ARRAY, LLVM_SMALL_VECTOR, HEAP_METRIC)
        self.assertIn(f"less time than `SmallVector`, and {heap_ratio - 1:.0%} more memory", README)
        self.assertIn(
            f"{speedup:.2f}x as fast as the next, llvm-small-vector, in {heap_ratio:.2f}x its",
            report,
        )

    def test_small_array_time_saving_is_median_of_documented_runs(self):
        results_page = read_unwrapped_text(ROOT / "docs/results.md")
        run_list = re.search(r"seven runs .*? which gave (.*?)\. ", results_page)[1]
        percentages = [int(percentage) for percentage in re.findall(r"(\d+)%", run_list)]
        self.assertEqual(len(percentages), 7)
        self.assertIn(f"typically takes {statistics.median(percentages)}% less time", README)
        self.assertIn(f"gave {min(percentages)}% to {max(percentages)}%", README)

    def test_tail_pop_is_constant_time_and_head_pop_is_linear(self):
        report = self.capture_output("report", REFERENCE, "--out=out")
        for workload, expected_exponent, expected_text in [
            ("pop-tail", 0, "tail pop is O(1)"),
            ("pop-head", 1, "head pop is O(n)"),
        ]:
            exponents = [fit_complexity_exponent(policy, workload) for policy in CORE_POLICIES]
            for exponent in exponents:
                self.assertAlmostEqual(exponent, expected_exponent, delta=0.25)
            self.assertIn(expected_text, README)
            self.assertIn(f"the fit is n^{min(exponents):.2f} to n^{max(exponents):.2f}", report)

    def test_policy_count_matches_list_command(self):
        policy_count = len(self.capture_csv_rows("list", "--policies"))
        self.assertIn(f"[{policy_count} built in]", README)

    def test_committed_charts_are_exactly_those_in_docs(self):
        pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
        text = "".join(page.read_text() for page in pages)
        linked_charts = set(re.findall(r"reference/charts/([\w.-]+)\)", text))
        self.assertEqual(linked_charts, set(read_directory_contents(REFERENCE / "charts")))

    def test_committed_summary_is_up_to_date(self):
        self.run_growbench("report", REFERENCE, "--out=out")
        self.assertEqual(
            (self.directory / "out/summary.md").read_text(),
            (REFERENCE / "summary.md").read_text(),
            "run make charts",
        )
