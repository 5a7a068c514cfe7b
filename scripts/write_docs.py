#!/usr/bin/env python3
"""Regenerates the man page and the tables in docs/policies.md and docs/glossary.md.

Requires build/growbench; run make first.
"""

import configparser
import json
import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

MAN_PAGE_TEMPLATE = r""".\" Written by scripts/write_docs.py, from growbench --help.
.TH GROWBENCH 1
.SH NAME
growbench \- measure how dynamic arrays grow and shrink
.SH SYNOPSIS
.B growbench
.I command
.RI [ option ...]
.SH DESCRIPTION
growbench counts and times the growth policies of dynamic arrays,
and compares them with real containers.
A workload is the sequence of operations that is measured.
A case is one policy or container on one workload at one size.
Results go to standard output, and progress to standard error.
.PP
{help_footer}
.SH COMMANDS
{command_sections}.SH ENVIRONMENT
.TP
.B CC
The compiler for expr: and file: policies, and for adapters in C.
An adapter is the file of macros through which growbench calls your container.
.TP
.B CXX, CPPFLAGS, CFLAGS, CXXFLAGS, LDFLAGS, LDLIBS
The rest of an adapter's command line.
.TP
.B PYTHONMALLOC
Set it to malloc to profile the Python interpreter with
.BR "record \\-\\-native" .
.SH SEE ALSO
The manual in
.I share/doc/growbench/docs
under the install prefix, and
.BR hyperfine (1).
"""


def run_growbench(executable: Path, *arguments: str) -> str:
    """Runs `executable` with `arguments` in the C.UTF-8 locale, and returns its stdout."""
    environment = os.environ | {"LC_ALL": "C.UTF-8"}
    return subprocess.check_output([executable, *arguments], text=True, env=environment)


def format_policy_table(executable: Path) -> str:
    lines = [
        "| Policy | Rule | Moves by | Checked against | Not recorded |",
        "|---|---|---|---|---|",
    ]
    for policy in json.loads(run_growbench(executable, "list", "--policies", "--format", "json")):
        names = ", ".join(f"`{name}`" for name in [policy["name"], *policy["aliases"].split()])
        cells = [policy[key] for key in ("summary", "move", "source", "unrecorded")]
        lines.append("| " + " | ".join([names, *cells]).replace("<", "&lt;") + " |")
    return "\n".join(lines) + "\n"


def format_glossary_table() -> str:
    terms = configparser.ConfigParser(interpolation=None)
    terms.read(ROOT / "data/report/terms.ini")
    rows = "".join(f"| {name} | {terms[name]['meaning']} |\n" for name in terms.sections())
    return "| Word | Meaning |\n|---|---|\n" + rows


def escape_roff(text: str) -> str:
    """Escapes `text` for roff, and removes the indentation of each line."""
    escaped = text.strip()
    for character, replacement in [("\\", r"\e"), ("-", r"\-"), ("…", "..."), ("'", r"\(aq")]:
        escaped = escaped.replace(character, replacement)
    # The zero-width prefix prevents roff from parsing a leading period as a request.
    return re.sub(r"^ *", lambda _: r"\&", escaped, flags=re.M)


def format_command_section(help_text: str) -> str:
    """Converts the output of `growbench COMMAND --help` to a man page subsection."""
    usage, summary, _, options, example = help_text.strip().split("\n\n")
    lines = [".SS", escape_roff(usage.splitlines()[1]), ".PP", escape_roff(summary)]
    for option, description in re.findall(r"^  (-.*?)  +(.*)", options, re.M):
        lines += [".TP", rf"\fB{escape_roff(option)}\fR", escape_roff(description)]
    return "\n".join([*lines, ".PP", escape_roff(example)]) + "\n"


def format_man_page(executable: Path) -> str:
    help_text = run_growbench(executable, "--help")
    command_sections = [
        format_command_section(run_growbench(executable, command, "--help"))
        for command in re.findall(r"^  (\w+) ", help_text, re.M)
    ]
    return MAN_PAGE_TEMPLATE.format(
        help_footer=escape_roff(help_text.split("\n\n")[-1]),
        command_sections="".join(command_sections),
    )


def replace_markdown_table(path: Path, table: str) -> str:
    """Returns the contents of `path`, with `table` replacing the table that has the same header."""
    header = table.splitlines()[0]
    pattern = rf"{re.escape(header)}\n(\|.*\n)*"
    text, match_count = re.subn(pattern, lambda _: table, path.read_text())
    if match_count != 1:
        raise SystemExit(f"{path}: expected 1 table with header {header!r}, found {match_count}")
    return text


def generate_doc_contents(executable: Path) -> dict[Path, str]:
    """Returns the up-to-date contents of each generated file, keyed by path. Writes nothing."""
    policies_path = ROOT / "docs/policies.md"
    glossary_path = ROOT / "docs/glossary.md"
    return {
        policies_path: replace_markdown_table(policies_path, format_policy_table(executable)),
        glossary_path: replace_markdown_table(glossary_path, format_glossary_table()),
        ROOT / "packaging/growbench.1": format_man_page(executable),
    }


def main() -> None:
    for path, contents in generate_doc_contents(ROOT / "build/growbench").items():
        path.write_text(contents)


if __name__ == "__main__":
    main()
