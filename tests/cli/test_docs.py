"""Runs the commands in the documentation, and checks its reference sections and links."""

import os
import re
import shutil
import sys
import unittest

from support import ROOT, CommandTestCase, make_fixed_time_worker, read_metadata, slow

sys.path.insert(0, str(ROOT / "scripts"))
import write_docs  # noqa: E402

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def read_code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.S)


def read_anchors(page):
    """Returns the anchors that GitHub generates for the headings of `page`."""
    headings = re.findall(r"^#+ (.*)", page.read_text().lower(), re.M)
    return [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def substitute_fast_make_command(command):
    """Replaces a make `command` with a fast equivalent that uses the project's Makefile.

    Returns any other `command` unchanged.
    """
    if command.startswith("make bench"):
        return (
            f"make -f '{ROOT}/Makefile' -o all bench ARGS='-n 1000 --workload append --samples 2'"
        )
    if command.startswith("make "):
        # Uses a dry run (-n), because `make test` would run this test recursively.
        return f"make -n -C '{ROOT}' {command.removeprefix('make ')}"
    return command


class DocumentedCommandTest(CommandTestCase):
    def setUp(self):
        """Adds to $PATH a growbench build with fixed times and a one-case `container` suite."""
        super().setUp()
        build = self.create_fake_build("build", timed=make_fixed_time_worker(100))
        (build / "data").unlink()
        shutil.copytree(ROOT / "data", build / "data")
        self.write_file("build/data/suites/container.ini", "[appends]\nn=1000\n")
        (self.directory / "scripts").symlink_to(ROOT / "scripts")
        self.set_environment(
            PATH=f"{build}:{os.environ['PATH']}",
            MAKEFLAGS="",
            GIT_AUTHOR_NAME="a",
            GIT_AUTHOR_EMAIL="a",
            GIT_COMMITTER_NAME="a",
            GIT_COMMITTER_EMAIL="a",
        )
        self.disable_optimization()

    def run_shell_blocks(self, page):
        """Runs each line of the sh code blocks of `page`.

        The expected exit status is 1 if the line's comment contains "exits 1", and 0 otherwise.
        """
        lines = "".join(read_code_blocks(page, "sh")).replace("\\\n", "").splitlines()
        self.assertTrue(lines)
        for line in lines:
            command, _, comment = line.partition("  # ")
            expected_status = 1 if "exits 1" in comment else 0
            with self.subTest(line):
                self.run_command(
                    "sh", "-ec", substitute_fast_make_command(command), status=expected_status
                )

    @slow
    def test_readme_commands_succeed(self):
        shutil.copytree(ROOT / "examples", self.directory / "examples")
        self.run_command("sh", "-ec", "git init -q; git add examples; git commit -qm examples")
        self.run_shell_blocks(ROOT / "README.md")
        self.assertTrue((self.directory / "results/latest/report.html").exists())
        script = (ROOT / "examples/program/search.py").read_text()
        self.assertEqual(read_code_blocks(ROOT / "README.md", "python"), [script])
        problem = re.search(r"^   (list: .*)", (ROOT / "README.md").read_text(), re.M)[1]
        self.assertIn(problem, self.capture_output("report", "results/record"))

    def test_amortization_page_commands_succeed(self):
        self.run_shell_blocks(ROOT / "docs/why-amortised.md")

    @slow
    def test_policy_tutorial_writes_comparison_summary(self):
        self.run_shell_blocks(ROOT / "docs/your-own-rule.md")
        self.assertIn("| case |", (self.directory / "results/compare/summary.md").read_text())

    @slow
    def test_container_tutorial_matches_example(self):
        page = ROOT / "docs/your-own-container.md"
        shutil.copytree(ROOT / "examples/container", self.directory, dirs_exist_ok=True)
        self.run_shell_blocks(page)
        self.assertIn(read_code_blocks(page, "c")[0], (self.directory / "adapter.c").read_text())

    @slow
    @unittest.skipUnless(os.path.exists("/usr/include/stb/stb_image_write.h"), "needs libstb-dev")
    def test_profiler_tutorial_quotes_measured_counts(self):
        page = ROOT / "docs/your-own-program.md"
        shutil.copy(ROOT / "examples/program/tiles.c", self.directory)
        shutil.copy(ROOT / "examples/program/search.py", self.directory)
        self.run_shell_blocks(page)
        original_rows = self.capture_csv_rows("report", "results/record")
        patched_rows = self.capture_csv_rows("report", "results/patched")
        array_count = int(original_rows[0]["arrays"])
        original_resize_count = max(int(row["reallocs"]) for row in original_rows)
        patched_resize_count = max(int(row["reallocs"]) for row in patched_rows)
        self.assertIn(f"| {array_count:,} | {original_resize_count:,} |", page.read_text())
        self.assertIn(f"now makes {patched_resize_count:,} reallocs", page.read_text())

        metadata = read_metadata(self.directory / "results/record")
        predicted_savings = {
            (change["kind"], change["value"]): change["saved_reallocs"]
            for change in metadata["sites"][0]["changes"]
        }
        self.assertEqual(
            predicted_savings["first capacity", 8], original_resize_count - patched_resize_count
        )


class ReferenceTest(CommandTestCase):
    def test_every_call_site_column_is_documented(self):
        row, *_ = self.capture_csv_rows(
            "report", ROOT / "tests/fixtures/format-1-recording", "--out=out"
        )
        page = (ROOT / "docs/record.md").read_text()
        for column in row:
            self.assertIn(f"`{column}`", page)

    def test_generated_files_are_up_to_date(self):
        for path, expected_text in write_docs.generate_doc_contents(self.executable).items():
            self.assertEqual(path.read_text(), expected_text, "run scripts/write_docs.py")

    def test_every_option_is_in_command_reference_and_man_page(self):
        command_reference = (ROOT / "docs/commands.md").read_text()
        man_page = (ROOT / "packaging/growbench.1").read_text().replace("\\-", "-")
        for command in re.findall(r"^  (\w+) ", self.run_growbench("--help").stdout, re.M):
            help_text = self.run_growbench(command, "--help").stdout
            for option in re.findall(r"^ +(?:-\w, )?(--[\w-]+)", help_text, re.M):
                self.assertIn(option, command_reference)
                self.assertIn(option, man_page)

    def test_relative_links_resolve(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page.name}: {path}")
                if anchor:
                    self.assertIn(anchor, read_anchors(target), page.name)
