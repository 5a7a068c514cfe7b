"""Tests the report of a profile, on constructed meta.json files."""

import json
import shutil

from support import ROOT, CommandTestCase, read_metadata

PROFILE_FIXTURE = ROOT / "tests/fixtures/format-1-recording"
MIB = 1 << 20


def make_change(kind, value=0, saved_ms=0, saved_bytes=0):
    return {
        "kind": kind,
        "value": value,
        "rule": "",
        "saved_reallocs": 0,
        "saved_ms": saved_ms,
        "saved_wasted_bytes": saved_bytes,
        "saved_heap_bytes": saved_bytes,
        "saved_resident_bytes": saved_bytes,
    }


def make_call_site(*changes, **fields):
    """Returns a call site on a Python list with `changes`, in which `fields` replace defaults."""
    return read_metadata(PROFILE_FIXTURE)["sites"][0] | {
        "source_location": "search.py:8",
        "source_function": "search",
        "language": "Python",
        "container": "list",
        "is_quadratic": 0,
        "shift_count": 0,
        "shifted_bytes": 0,
        "shift_ms": 0,
        "changes": changes,
        **fields,
    }


def make_shifting_call_site(**fields):
    defaults = {
        "arrays": 0,
        "reallocs": 0,
        "ms": 0,
        "shift_count": 150_000,
        "shifted_bytes": 90_000_000_000,
        "shift_ms": 2160,
        "avoidable_shift_ms": 2100,
        "shift_op": "head pop",
    }
    return make_call_site(make_change("deque", saved_ms=2100), **defaults | fields)


class FindingsTest(CommandTestCase):
    def render_profile(self, *call_sites, **program_fields):
        """Stores a profile of `call_sites` in out/, and returns its terminal report."""
        shutil.copytree(PROFILE_FIXTURE, self.directory / "out", dirs_exist_ok=True)
        metadata = read_metadata(PROFILE_FIXTURE)
        metadata["sites"] = call_sites
        metadata["program"] |= {
            "cpu_ms": 2400,
            "peak_bytes": 100 * MIB,
            "has_shift_data": True,
            "has_shift_loop_data": True,
            **program_fields,
        }
        self.write_file("out/meta.json", json.dumps(metadata))
        return self.run_growbench("report", "out").stdout

    def render_collapsed(self, *call_sites, **program_fields):
        """Like render_profile, with whitespace collapsed. Asserts that each line fits."""
        report = self.render_profile(*call_sites, **program_fields)
        self.assertLessEqual(max(map(len, report.splitlines())), 100, report)
        return " ".join(report.split())

    def test_finding_follows_title_in_every_format(self):
        self.assertEqual(
            self.render_profile(make_shifting_call_site()).splitlines()[2:5],
            [
                "1. search.py:8 in search()                        90% of CPU time",
                "   list: 150,000 head pops shifted 90.0 GB. Each is O(n).",
                "   Fix: use collections.deque and popleft().      saves about 2.1 s",
            ],
        )
        for name in "summary.md", "report.html":
            self.assertRegex(
                (self.directory / "out" / name).read_text(),
                r"(?s)search.py:8 in search\(\).*90% of CPU.*150,000.*Fix: .*2\.1 s.*Examined",
            )

    def test_data_formats_end_with_source_and_shift_columns(self):
        self.render_profile(make_shifting_call_site(), make_shifting_call_site(shift_count=None))
        expected_fields = {
            "source_location": "search.py:8",
            "container": "list",
            "diagnosis": "element_shift",
            "shift_count": "150000",
            "shifted_bytes": "90000000000",
            "shift_ms": "2160",
        }
        row, _ = self.capture_csv_rows("report", "out")
        self.assertEqual(list(row.items())[-6:], list(expected_fields.items()))
        self.assertEqual(row["change"], "deque")
        rows = json.loads(self.run_growbench("report", "out", "--format=json").stdout)
        self.assertEqual([row["shift_count"] for row in rows], [150_000, None])

    def test_shift_finding_is_worded_for_container_and_op(self):
        cases = [
            ({"shift_op": "head insert"}, "appendleft()"),
            ({"language": "C++", "container": "std::vector"}, "std::deque and pop_front()"),
            ({"language": "Rust", "container": "Vec"}, "VecDeque and pop_front()"),
            ({"language": "C++", "container": "std::string"}, "an offset"),
            ({"language": "C", "container": ""}, "an offset"),
            ({"shift_op": "insert"}, "a heap or a tree. saves up to 2.1 s"),
            ({"shift_op": "removal"}, "a dict or set. saves up to 2.1 s"),
            ({"shift_count": None, "shifted_bytes": None}, "list: head pops shift the rest"),
            ({"source_function": "<module>"}, "1. search.py:8 in <module> 90%"),
            ({"library_location": "queue.py:9"}, "in the standard library, at queue.py:9"),
            ({"source_location": ""}, "1. linear (growing.c:119) 90%"),
        ]
        for fields, expected_text in cases:
            with self.subTest(fields):
                report = self.render_collapsed(make_shifting_call_site(**fields))
                self.assertIn(expected_text, report)

    def test_growth_finding_is_worded_for_container_and_change(self):
        cases = [
            ("str", "join", 0, '"".join()'),
            ("bytes", "join", 0, "bytearray"),
            ("list", "join", 0, "instead of a = a + b"),
            ("std::vector", "remove reserve", 0, "remove the reserve"),
            ("std::vector", "first capacity", 8, "reserve(8)"),
            ("Vec", "first capacity", 8, "Vec::with_capacity(8)"),
            ("", "first capacity", 8, "initial capacity of 8"),
            ("", "factor", 1.5, "factor of 1.5"),
        ]
        for container, kind, value, expected_text in cases:
            with self.subTest(container=container, kind=kind):
                change = make_change(kind, value, saved_ms=344)
                report = self.render_collapsed(
                    make_call_site(change, container=container, language="C")
                )
                self.assertIn(expected_text, report)
                self.assertIn("saves about 340 ms", report)

    def test_memory_finding_gives_share_of_peak_and_time_cost(self):
        change = make_change("shrink to fit", saved_ms=-12, saved_bytes=14 * MIB)
        report = self.render_collapsed(make_call_site(change, peak_wasted_bytes=14 * MIB))
        self.assertIn("14% of peak memory", report)
        self.assertIn("tuple. saves 14.0 MiB, costs about 12 ms", report)

    def test_counts_omitted_findings(self):
        call_sites = [make_shifting_call_site(source_location=f"a.py:{i}") for i in range(10)]
        self.assertIn("2 more findings", self.render_collapsed(*call_sites))

    def test_report_without_findings_says_what_was_examined(self):
        call_site = make_call_site(make_change("factor", 2, saved_ms=1000))
        cases = [
            ({}, "by memmove, Python lists and std::vector loops: 0.00 ms"),
            ({"has_shift_loop_data": False}, "by hand-written loops, or by std::vector loops."),
            ({"has_shift_data": False}, "Not examined Element shifts: "),
        ]
        for fields, expected_text in cases:
            report = self.render_collapsed(call_site, **fields)
            self.assertIn("Nothing is worth changing", report)
            self.assertIn(expected_text, report)
        self.assertIn("| factor 2 |", (self.directory / "out/summary.md").read_text())

    def test_escapes_source_names(self):
        name = "<script>alert(1)</script>**[x](y)|\x1b[2J\n# %s"
        report = self.render_profile(
            make_shifting_call_site(
                source_location=name, source_function=name, library_location=name
            )
        )
        markdown = (self.directory / "out/summary.md").read_text()
        page = (self.directory / "out/report.html").read_text()
        for text in report, markdown, page:
            self.assertNotIn("\x1b", text)
        for text in markdown, page:
            self.assertNotIn("<script>alert", text)
        for text in report, markdown:
            self.assertNotIn("\n# %s", text)
        self.assertNotIn("[x](y)", markdown)
