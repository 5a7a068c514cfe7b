"""Checks the structure of the source code against docs/architecture.md."""

import collections
import graphlib
import re

from support import ROOT, CommandTestCase

BENCH = ROOT / "bench"
LIBGROW = ROOT / "src"
# The headers that CMake generates in the build directory.
BUILD_HEADERS = {"build_config.h", "build_commit.h"}


def list_source_files(directory):
    paths = [path for path in directory.rglob("*") if path.suffix in (".c", ".cc", ".h", ".def")]
    assert paths, directory
    return paths


def read_source_without_comments(path):
    """Returns the contents of `path` without its comments."""
    return re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.S)


def read_source_without_comments_or_strings(path):
    return re.sub(r'"(?:\\.|[^"\\\n])*"', '""', read_source_without_comments(path))


def list_includes(path):
    """Returns the project files that `path` includes, except libgrow's public headers."""
    includes = []
    for quote, name in re.findall(
        r'^\s*#\s*include (["<])([^">]+)', read_source_without_comments(path), re.M
    ):
        candidates = [base / name for base in (path.parent, BENCH, LIBGROW)]
        matches = [candidate.resolve() for candidate in candidates if candidate.is_file()]
        assert matches or quote == "<" or name in BUILD_HEADERS, f"{path} includes {name}"
        includes += matches[:1]
    return [include for include in includes if not include.is_relative_to(LIBGROW / "include")]


def get_component_name(path):
    """Returns the name of the top-level directory of bench/ that holds `path`, or "src"."""
    return "src" if path.is_relative_to(LIBGROW) else path.relative_to(BENCH).parts[0]


def read_include_table():
    """Returns a dict from each component to its allowed includes, from docs/architecture.md."""
    manual = (ROOT / "docs/architecture.md").read_text()
    rows = re.findall(r"^\| `(?:bench/)?(\w+)/` \|[^|]*\|([^|]*)\|$", manual, re.M)
    return {name: set(re.findall(r"`(\w+)`", allowed)) for name, allowed in rows}


class IncludeTest(CommandTestCase):
    def test_dependency_table_is_complete_and_acyclic(self):
        table = read_include_table()
        directories = {get_component_name(path) for path in list_source_files(BENCH)}
        self.assertEqual(
            set(graphlib.TopologicalSorter(table).static_order()), {"src", *directories}
        )
        self.assertEqual(set(table), {"src", *directories})

    def test_includes_match_allowed_dependencies(self):
        table = read_include_table()
        violations = []
        for path in list_source_files(BENCH) + list_source_files(LIBGROW):
            component = get_component_name(path)
            allowed = {component, *table[component]} | (set() if component == "src" else {"util"})
            violations += [
                f"{path.relative_to(ROOT)} includes {include.relative_to(ROOT)}"
                for include in list_includes(path)
                if get_component_name(include) not in allowed
            ]
        self.assertEqual(violations, [])

    def test_modules_have_no_include_cycle(self):
        """A module is a header together with the source file of the same name."""
        dependencies = collections.defaultdict(set)
        for path in list_source_files(BENCH) + list_source_files(LIBGROW):
            module = path.with_suffix("")
            dependencies[module] |= {include.with_suffix("") for include in list_includes(path)} - {
                module
            }
        order = list(graphlib.TopologicalSorter(dependencies).static_order())
        self.assertLess(order.index(BENCH / "results/run"), order.index(BENCH / "report/report"))


class LayeringTest(CommandTestCase):
    def assert_pattern_absent(self, paths, pattern, read=read_source_without_comments_or_strings):
        matches = [
            f"{path.relative_to(ROOT)}: {match[0]}"
            for path in paths
            for match in re.finditer(pattern, read(path))
        ]
        self.assertEqual(matches, [])

    def test_report_component_references_no_exit_status(self):
        self.assert_pattern_absent(
            list_source_files(BENCH / "report"), r"\bEXIT_\w+|\w*exit_status|\bFAIL\w*\("
        )

    def test_report_sections_compute_no_statistic(self):
        statistics = [
            "compute_median_with_bounds",
            "geometric_mean_add_value",
            "mean_accumulator_add_estimate",
            "value_range_add_value",
            "evaluate_pairs",
            "estimates_are_tied",
        ]
        analysis_code = "".join(path.read_text() for path in (BENCH / "analysis").glob("*.h"))
        for name in statistics:
            self.assertIn(f" {name}(", analysis_code)
        functions = [*statistics, r"log\d*", "exp", "sqrt", "pow", "qsort", r"g_\w*array_sort\w*"]
        self.assert_pattern_absent(
            list_source_files(BENCH / "report/sections"), rf"\b({'|'.join(functions)})\("
        )

    def test_report_sections_apply_no_threshold(self):
        """A threshold is a comparison with a float literal or a bench/analysis constant."""
        analysis_code = "".join(
            map(read_source_without_comments, list_source_files(BENCH / "analysis"))
        )
        names = re.findall(r"(?:#define|constexpr double) (\w+)[ =]+\d", analysis_code)
        self.assertIn("MIN_EFFECT_RATIO", names)
        constant = rf"(?:\b\d+\.\d+|\b(?:{'|'.join(names)})\b)"
        self.assert_pattern_absent(
            list_source_files(BENCH / "report/sections"),
            rf" [<>]=? (?:1 / )?{constant}|{constant} [<>*]",
        )

    def test_only_results_component_parses_metadata_json(self):
        paths = list_source_files(BENCH / "analysis") + list_source_files(BENCH / "report/sections")
        self.assert_pattern_absent(paths + list_source_files(BENCH / "cli"), r"\bjson_\w+")

    def test_subject_names_appear_only_in_their_defining_files(self):
        rows = self.capture_csv_rows("list")
        names = {row["name"] for row in rows if row["kind"] in ("policy", "peer")}
        # "git" is exempt because it is also a command name. migration.c names the subjects of old
        # runs. parse.c and container_policy.c map runtimes and their containers to policy names.
        names = {name for name in names if ":" not in name} - {"git"}
        exempt_paths = {
            BENCH / "results/migration.c",
            BENCH / "policy/parse.c",
            BENCH / "profiler/analyze/container_policy.c",
        }
        paths = [
            path
            for path in BENCH.rglob("*.[ch]")
            if path not in exempt_paths and get_component_name(path) != "standalone"
        ]
        self.assert_pattern_absent(
            paths, '"(' + "|".join(map(re.escape, names)) + ')"', read_source_without_comments
        )


class NamingTest(CommandTestCase):
    def test_each_type_tag_is_defined_in_one_file(self):
        paths_by_tag = collections.defaultdict(set)
        for path in list_source_files(BENCH) + list_source_files(LIBGROW):
            for tag in re.findall(
                r"\b(?:struct|union|enum) (\w+) \{", read_source_without_comments(path)
            ):
                paths_by_tag[tag].add(str(path.relative_to(ROOT)))
        self.assertIn("case_result", paths_by_tag)
        self.assertEqual({tag: paths for tag, paths in paths_by_tag.items() if len(paths) > 1}, {})

    def test_manual_defines_every_metric(self):
        names = re.findall(
            r'^METRIC\(\w+, "(\w+)"',
            read_source_without_comments(BENCH / "protocol/metrics.def"),
            re.M,
        )
        self.assertIn("ns_per_op", names)
        manual = (ROOT / "docs/method.md").read_text()
        self.assertEqual([name for name in names if f"`{name}`" not in manual], [])
