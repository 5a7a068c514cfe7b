"""Tests of report presentation: terminal width, chart titles and data, and page headers."""

import json
import os
import re
import statistics
import xml.etree.ElementTree as xml

from support import CORE_POLICIES, FIXTURE, REFERENCE, CommandTestCase, make_fixed_time_worker


class TerminalOutputTest(CommandTestCase):
    def capture_output_lines(self, *arguments, **options):
        """Runs growbench with `arguments`. Returns stdout's lines, which must fit 100 columns."""
        lines = self.run_growbench(*arguments, **options).stdout.splitlines()
        self.assertEqual([line for line in lines if len(line) > 100], [])
        return lines

    def test_default_summary_starts_with_core_policy_table(self):
        lines = self.capture_output_lines("report", REFERENCE, "--out=out")
        self.assertLessEqual(len(lines), 45)
        first_lines = "\n".join(lines[:16])
        self.assertRegex(first_lines, r"rule +append .* reallocs +waste +tail pop +head pop")
        self.assertEqual(re.findall(r"^(\S+) .* ns$", first_lines, re.M), CORE_POLICIES)
        self.assertRegex(first_lines, r"Tail pop +O\(1\).*n\^.*\nHead pop +O\(n\).*n\^")
        self.assertNotRegex(first_lines, "tuned|Yardstick|Race")

    def test_count_and_list_fit_terminal_width(self):
        self.assertRegex(
            "\n".join(
                self.capture_output_lines(
                    "count", "--workload=append,pop-head", "-n", "10,1e6,1e15"
                )
            ),
            r"exact-fit append n=1e6 +1,000,000 +3.64 TiB",  # Copied: 8 * n * (n - 1) / 2 bytes.
        )
        for flags in [[], ["--policies"]]:
            self.assertTrue(
                any(
                    line.startswith("doubling ")
                    for line in self.capture_output_lines("list", *flags)
                )
            )

    def test_explain_ends_with_verdict(self):
        for policy, status, verdict in [
            ("doubling", 0, "This rule is sound"),
            ("expr:cap * 3 / 2", 1, "Do not ship this rule"),
        ]:
            last_paragraph = "\n".join(
                self.capture_output_lines("explain", policy, status=status)
            ).split("\n\n")[-1]
            self.assertRegex(last_paragraph, f"^Verdict +{verdict}")
            self.assertNotRegex(last_paragraph, r"\d{8}")


class AppendComplexityTest(CommandTestCase):
    def test_stored_growth_sequence_shows_linear_growth_beyond_measured_size(self):
        self.use_stub_workers(timed=make_fixed_time_worker(100))
        capped = "--policy=expr:MAX(need, MIN(cap * 2, cap + 1000000)); name=capped"
        flags = ["--workload=append,pop-tail,pop-head", "-n", "3000", "--samples=2"]
        output = self.capture_output("run", capped, "--policy=doubling", *flags)
        self.assertIn("O(n) under capped, though it takes more appends to show", output)


class ChartTest(CommandTestCase):
    def setUp(self):
        super().setUp()
        self.use_stub_workers(timed=make_fixed_time_worker(100))

    def run_benchmark(self, *flags):
        self.run_growbench("run", *flags, "--samples=2", "--out=out")

    def get_svg_text(self, chart):
        return " ".join(
            " ".join(
                xml.parse(self.directory / f"out/charts/{chart}.svg").getroot().itertext()
            ).split()
        )

    def get_figure_html(self, chart):
        page = (self.directory / "out/report.html").read_text()
        if "<figcaption>" not in page and os.environ.get("CI") != "true":
            self.skipTest("Chart.js is not installed")
        return re.search(f'<figure id="chart-{chart}">(.*?)</figure>', page, re.S)[1]

    def get_chart_points(self, chart):
        """Returns the [x, y, low, high, overlay] points of each line of `chart`, by label."""
        data = re.search("<script[^>]*>(.*)</script>", self.get_figure_html(chart), re.S)
        return {line["label"]: line["points"] for line in json.loads(data[1])["lines"]}

    def test_default_run_has_at_most_14_charts_with_findings_as_titles(self):
        self.run_growbench("report", REFERENCE, "--out=out")
        names = [path.stem for path in (self.directory / "out/charts").iterdir()]
        self.assertLessEqual(len(names), 14)
        self.assertIn("exact-fit copies 99.5 items per append", self.get_svg_text("amortised-cost"))
        self.assertIn(
            "cpython and cpython-3.6 mostly overlap", self.get_svg_text("append-reallocs")
        )
        for name in names:  # The <p> in the caption exists only if the chart has a finding.
            self.assertRegex(self.get_figure_html(name), r"<figcaption><h3>.+</h3>\s*<p>.+</p>")

    def test_copy_and_capacity_charts_match_nine_appends(self):
        self.run_benchmark("--policy=doubling,exact-fit", "-n", "9")
        for policy, copies, capacities in [
            ("doubling", [0, 1, 2, 0, 4, 0, 0, 0, 8], [1, 2, 4, 4, 8, 8, 8, 8, 16]),
            ("exact-fit", [0, 1, 2, 3, 4, 5, 6, 7, 8], [1, 2, 3, 4, 5, 6, 7, 8, 9]),
        ]:
            copy_points = self.get_chart_points("amortised-cost")[policy]
            self.assertEqual([point[1] for point in copy_points], copies)
            for size, *_, mean in copy_points:
                self.assertAlmostEqual(mean, statistics.mean(copies[: int(size)]), places=6)
            sizes_and_capacities = [
                (point[4], point[1]) for point in self.get_chart_points("slots")[policy]
            ]
            self.assertEqual(sizes_and_capacities, list(enumerate(capacities, 1)))

    def test_capacity_chart_ends_at_n(self):
        for n, capacity in [(50, 64), (3000, 4096)]:
            self.run_benchmark("--policy=doubling,exact-fit", "-n", n)
            last_points = {
                name: points[-1][:2] for name, points in self.get_chart_points("capacity").items()
            }
            self.assertEqual(last_points, {"doubling": [n, capacity], "exact-fit": [n, n]})

    def test_merges_equal_lines_and_labels_copy_method(self):
        self.run_benchmark("--policy=rust,dotnet,go", "-n", "100,1000")
        self.assertEqual(set(self.get_chart_points("capacity")), {"dotnet = rust", "go"})
        self.assertIn("go (by copy)", self.get_svg_text("append-warm"))
        self.assertNotIn("rust (by copy)", self.get_svg_text("append-warm"))

    def test_only_brief_suite_omits_secondary_charts(self):
        for brief in ["true", "false"]:
            self.write_file(
                "s.ini", f"[suite]\nbrief={brief}\n[a]\nworkload=append,pop-tail,pop-head\nn=3000\n"
            )
            self.run_benchmark("--suite=s.ini")
            has_chart = (self.directory / "out/charts/append-peak-rss.svg").exists()
            self.assertEqual(has_chart, brief == "false")


class ReportSummaryTest(CommandTestCase):
    def render_report_header(self, *run_directories):
        self.run_growbench("report", *run_directories, "--out=out")
        page = (self.directory / "out/report.html").read_text()
        self.assertNotRegex(page, r"</h2>\s*</section>")
        return re.search("<header>(.*)</header>", page, re.S)[1]

    def test_header_describes_each_run_kind(self):
        for kind, pattern in [
            ("compare", r"A is doubling.*B is rust.*Both ran the workload.*<strong>B takes"),
            ("tune", r"Each rule ran the workload.*<strong>"),
            ("check", "2 cases of cpython and doubling, on the workload append"),
        ]:
            self.assertRegex(
                self.render_report_header(FIXTURE.with_name(f"format-1-{kind}")), f"(?s){pattern}"
            )
        self.assertRegex(
            self.render_report_header(FIXTURE, REFERENCE),
            r"(?s)A is \S*format-1.*B is \S*reference",
        )

    def test_distinguishes_policy_and_container_with_same_name(self):
        for flag in ["policy", "peer"]:
            self.run_growbench(
                "run", f"--{flag}=stb-ds", "-n", "100", "--samples=2", f"--out={flag}"
            )
        rows = self.capture_csv_rows("report", "policy", "peer")
        self.assertEqual(
            [(row["layout"], row["counters"]) for row in rows if row["subject"] == "stb-ds"],
            [("flat", "only in A"), ("", "only in B")],
        )

    def test_compare_row_times_match_ratio_and_saving(self):
        self.use_stub_workers(timed=make_fixed_time_worker("$((100 + $$ * 37 % 90))"))
        self.run_growbench(
            "compare", "doubling", "rust", "--workload=append", "-n", "1000", "--out=out"
        )
        summary = (self.directory / "out/summary.md").read_text()
        row = re.search(r"\| append n=1000 \| (\S+) \| (\S+) \| (\S+) \| (\S+) ", summary)
        base_ns, head_ns, saving_ns, ratio = map(float, row.groups())
        self.assertAlmostEqual(head_ns / base_ns, ratio, delta=0.02)
        self.assertAlmostEqual(base_ns - head_ns, saving_ns, delta=1)
