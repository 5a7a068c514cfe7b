"""Tests of `growbench report`. The format-1 fixtures must never be regenerated."""

import csv
import json
import random
import re
import shutil
import statistics
import xml.etree.ElementTree as xml

from support import (
    FIXTURE,
    ROOT,
    CommandTestCase,
    make_fixed_time_worker,
    read_directory_contents,
    read_metadata,
)

FINDING_TOPICS = [
    "Tail pop", "Head pop", "Append", "Real work", "Libraries", "Speed", "Memory", "Fast rule",
    "Lean rule", "Race", "One array", "Its waste", "Queues", "Small arrays", "Real lists",
    "Yardstick", "In short",
]  # fmt: skip


class StoredRunTest(CommandTestCase):
    def setUp(self):
        super().setUp()
        self.run_directory = shutil.copytree(FIXTURE, self.directory / "run")

    def render_report(self):
        """Runs `report`, and returns the contents of the files that it generates, by path."""
        self.run_growbench("report", "run")
        return {
            name: data
            for name, data in read_directory_contents(self.run_directory).items()
            if not (FIXTURE / name).exists()
        }

    def read_fixture_rows(self):
        with (FIXTURE / "measurements.csv").open() as file:
            return list(csv.reader(file))

    def write_measurements(self, rows, **dialect):
        with (self.run_directory / "measurements.csv").open(
            "w", encoding="utf-8-sig", newline=""
        ) as file:
            csv.writer(file, **dialect).writerows(rows)

    def update_metadata(self, run_directory, **fields):
        metadata = read_metadata(run_directory)
        (run_directory / "meta.json").write_text(json.dumps({**metadata, **fields}))

    def test_csv_has_median_of_every_stored_metric(self):
        samples = {}
        for row in self.read_fixture_rows()[1:]:
            samples.setdefault((*row[:7], row[8]), []).append(float(row[10]))
        rows = {tuple(row.values())[:7]: row for row in self.capture_csv_rows("report", "run")}
        for (*key, metric), values in samples.items():
            if metric != "mean_live_bytes":
                self.assertAlmostEqual(
                    float(rows[tuple(key)][metric]),
                    statistics.median(values),
                    delta=max(values) * 1e-5,
                )
        self.assertEqual(sum(row["status"] == "skipped" for row in rows.values()), 1)

    def test_report_is_deterministic_and_needs_no_worker(self):
        first_files = self.render_report()
        self.use_stub_workers(timed="exit 1", once="exit 1")
        self.assertEqual(self.render_report(), first_files)
        for name in [
            "capacity",
            "append-warm",
            "append-cold",
            "pop-head-against-tail",
            "append-reallocs",
            "append-wasted",
            "append-time-against-waste",
        ]:
            self.assertIn(
                "doubling", "".join(xml.fromstring(first_files[f"charts/{name}.svg"]).itertext())
            )

    def test_accepts_measurements_saved_by_spreadsheet(self):
        expected_files = self.render_report()
        header, *rows = self.read_fixture_rows()
        random.Random(1).shuffle(rows)
        for row in rows:
            row[5] = row[5] and f"{int(row[5]):.2E}".replace(".", ",")
            row[10] = row[10].replace(".", ",")
        self.write_measurements(
            [["Results"], [], [name.title() for name in header], *rows], delimiter=";"
        )
        self.assertEqual(self.render_report(), expected_files)
        self.write_measurements(
            [row[::-1] for row in self.read_fixture_rows()], quoting=csv.QUOTE_ALL
        )
        self.assertEqual(self.render_report(), expected_files)

    def test_speed_finding_uses_stored_times(self):
        rows = self.read_fixture_rows()
        for row in rows:
            if row[8] == "ns_per_op":
                row[10] = {"cpython": 2, "doubling": 5}.get(row[0], 9)
        self.write_measurements(rows)
        self.assertRegex(
            self.capture_output("report", "run"),
            r"Speed cpython .* 2\.00 ns .* 2\.50x [^.]* doubling",
        )

    def test_full_run_renders_every_section(self):
        output = self.run_growbench("report", ROOT / "results/full", "--out=out").stdout
        for topic in FINDING_TOPICS:
            self.assertRegex(output, f"(?m)^{topic}  ")
        page = (self.directory / "out/report.html").read_text()
        for chapter in ["Real work", "Why", "Size by size", "Races", "Every case"]:
            self.assertIn(f">{chapter}</h2>", page)

    def test_rejects_corrupt_run_directory_with_cause(self):
        rows = self.read_fixture_rows()
        for damaged_rows, cause in [
            (rows[:-9], "damaged"),
            ([], "empty"),
            ([*rows, rows[-1]], "twice"),
            ([*rows[:-1], [*rows[-1][:-1], "NaN"]], f"measurements.csv:{len(rows)}: value 'NaN'"),
        ]:
            self.write_measurements(damaged_rows)
            self.assertIn(cause, self.capture_output("report", "run", status=2))
        self.update_metadata(self.run_directory, format=2)
        self.assertIn("newer", self.capture_output("report", "run", status=2))
        self.write_file("run/meta.json", '{"format": 1,')
        self.assertIn("damaged", self.capture_output("report", "run", status=2))
        self.assertIn("not a run directory", self.capture_output("report", "nowhere", status=2))

    def test_run_comparison_reports_time_ratio_and_different_cpu(self):
        other_directory = shutil.copytree(FIXTURE, self.directory / "other")
        self.write_measurements(
            [
                [*row[:-1], float(row[-1]) * 2] if row[8] == "ns_per_op" else row
                for row in self.read_fixture_rows()
            ]
        )
        output = self.capture_output("report", "other", "run")
        self.assertIn("B takes 2.00x the warm time of A", output)
        self.assertNotIn("different machines", output)
        self.update_metadata(other_directory, cpu="Another CPU")
        self.assertIn("different machines", self.capture_output("report", "other", "run"))
        self.assertIn(
            "Another CPU", (self.directory / "results/side-by-side/report.html").read_text()
        )


class FirstReleaseRunTest(CommandTestCase):
    """Tests first-release run directories, which lack roles, the focus and base error flags."""

    def capture_fixture_report_rows(self, kind):
        return self.capture_csv_rows("report", FIXTURE.with_name(f"format-1-{kind}"), "--out=out")

    def test_migrates_roles_and_focus(self):
        output = self.capture_output("report", FIXTURE.with_name("format-1-peers"), "--out=out")
        self.assertRegex(
            output, r"Race tuned runs append at \S+ the speed of its fastest rival, utarray"
        )
        self.assertRegex(output, r"Yardstick tuned takes .* of limit")
        self.assertNotIn("limit is fastest", output)
        self.assertIn("wasted peak RSS tuned 1,000", output)
        self.assertIn(
            "Rival's peak RSS over that of tuned", (self.directory / "out/summary.md").read_text()
        )

    def test_migrates_base_failure_of_check(self):
        row, *_ = self.capture_fixture_report_rows("check")
        self.assert_fields_equal(row, layer="worker", result="NOT MEASURED")
        self.assertRegex(row["change"], "^the base: ")
        self.assertRegex(row["reproduce"], "^make check BASE=abc ")

    def test_reads_compare_and_tune_runs(self):
        (row,) = self.capture_fixture_report_rows("compare")
        self.assert_fields_equal(
            row, subject="rust", verdict="faster", base_reallocs="11", reallocs="9"
        )
        row, *_ = self.capture_fixture_report_rows("tune")
        self.assert_fields_equal(row, subject="geometric:factor=17/16,min=4", reallocs="51")


class RankingOutputTest(CommandTestCase):
    def setUp(self):
        super().setUp()
        self.use_stub_workers(timed=make_fixed_time_worker("$((${#5} * 40))"))

    def test_finding_and_chart_show_same_mean(self):
        self.write_file("s.ini", "[a]\npolicy=cpython,doubling\nn=10,33,300,1e3\n"
                   "[b]\npeer=std-vector,garray\nn=10,1e3\n")  # fmt: skip
        output = self.capture_output("run", "--suite=s.ini", "--samples=2")
        reported_percent = re.search(r"cpython leaves the least unused: ([\d.]+)%", output)[1]
        chart = (self.directory / "results/latest/charts/append-time-against-waste.svg").read_text()
        charted_percent = float(re.search(r"<title>cpython\n.*: ([\d.]+)", chart)[1])
        self.assertAlmostEqual(float(reported_percent), charted_percent, delta=0.05)
        # The mean is over n = 10 and 1000, the only sizes that all four subjects have.
        unused_fractions = [
            row["mean_wasted_bytes"] / (row["mean_wasted_bytes"] + 4 * (row["n"] + 1))
            for row in (self.capture_counters("cpython", "-n", n) for n in (10, 1000))
        ]
        self.assertAlmostEqual(charted_percent, 50 * sum(unused_fractions), places=2)
        self.assertIn("n = 10 and 1e3", chart)


class UserInputTest(CommandTestCase):
    def test_escapes_special_characters_in_policy_name(self):
        name = "=1+1 <script>`touch hit`\"'&|~0~"
        policy = f"expr:MAX(need, cap * 2); name={name}"
        self.run_growbench(
            "run",
            "--policy",
            policy,
            "--policy=cpython",
            "-n",
            "100,1000",
            "--samples=2",
            "--out=out",
        )
        files = read_directory_contents(self.directory / "out")
        for path, data in files.items():
            if path.endswith(".svg"):
                self.assertIn(name[:20], "".join(xml.fromstring(data).itertext()))
            if not path.endswith((".csv", ".json")):
                self.assertNotIn(b"<script>`", data)
        self.assertIn(r"&lt;script&gt;\`touch hit\`", files["summary.md"].decode())
        self.assertEqual(list(self.directory.rglob("hit")), [])

        flags = ["check", "--policy", policy, "-n", "10", "--layer=counters", "--baseline=b.csv"]
        self.run_growbench(*flags, "--accept")
        (row,) = self.capture_csv_rows(*flags)
        self.assert_fields_equal(row, subject="'" + name, result="ok")
        self.assertIn(
            name, xml.parse(self.directory / "results/check/junit.xml").find("testcase").get("name")
        )

    def test_subject_labels_are_unique(self):
        output = self.capture_output(
            "run", "--policy=stb-ds", "--peer=stb-ds", "-n", "100", "--samples=2"
        )
        self.assertRegex(output, "stb-ds 100 .* stb-ds library 100 ")
        duplicate_flags = ["--policy=expr:need * 2; name=x", "--policy=expr:need * 3; name=x"]
        self.assertIn("both named 'x'", self.capture_output("run", *duplicate_flags, status=2))

    def test_report_does_not_run_compiler(self):
        self.run_growbench("run", "--policy=expr:need * 2", "-n", "100", "--samples=2")
        compiler = self.write_file("cc", "#!/bin/sh\ntouch compiled\n")
        compiler.chmod(0o755)
        self.run_command("env", f"CC='{compiler}'", self.executable, "report")
        self.assertFalse((self.directory / "compiled").exists())
        self.run_command(
            "env", f"CC='{compiler}'", self.executable, "count", "--policy=expr:need", status=3
        )
        self.assertTrue((self.directory / "compiled").exists())
