"""User adapters and built-in containers in the run, verify and compare commands."""

import json
import re
import shutil
import unittest

from container_support import (
    ADAPTER_OPTION,
    REALLOC_ON_EVERY_PUSH,
    ContainerTestCase,
    make_environment,
)
from support import ORACLES, ROOT, SANITIZED, CommandTestCase, make_fixed_time_worker, read_metadata

SHORT_RUN_OPTIONS = ["-n", "1000", "--samples=2"]
RUN_ADAPTER = ["run", ADAPTER_OPTION, *SHORT_RUN_OPTIONS]
# The capacities of the example for 1,000 appends, computed by hand: 6, then x1.5 rounded down.
EXPECTED_CAPACITIES = [6, 9, 13, 19, 28, 42, 63, 94, 141, 211, 316, 474, 711, 1066]
EXAMPLE_POLICY = "geometric:factor=3/2,min=6"
CXX_ADAPTER = """#include <vector>
#define ARRAY std::vector<ITEM>
#define ARRAY_INIT(a) new (a) ARRAY()
#define ARRAY_FREE(a) std::destroy_at(a)
#define ARRAY_SIZE(a) (a)->size()
#define ARRAY_AT(a, index) (*(a))[index]
#define ARRAY_APPEND(a, item) (a)->push_back(*(item))
#define ARRAY_CAPACITY(a) (a)->capacity()
"""
# This container stores a pointer to its own inline storage, has an anonymous struct type, is
# read through a getter, and declares identifiers that could collide with those of the timed loops.
EDGE_CASE_ADAPTER = """typedef int bool; struct step { int x; }; struct program { int x; };
struct step_list { int x; };
#define GROW_ARRAY(type, block, count) (type *)realloc(block, sizeof(type) * (count))
#define SMALL(T) struct { T *data; size_t size, capacity; T storage[4]; }
#define push(v, x) do { size_t count = (v)->size, index = count; ITEM item = (x), element = item; \\
    if (count == (v)->capacity) { ITEM *a = (v)->data == (v)->storage ? NULL : (v)->data; \\
        (v)->data = GROW_ARRAY(ITEM, a, (v)->capacity *= 2); \\
        if (!a) memcpy((v)->data, (v)->storage, sizeof (v)->storage); } \\
    (v)->data[index] = element; (v)->size++; } while (0)
static ITEM get(const ITEM *elements, unsigned long index) { return elements[index]; }
#define ARRAY SMALL(ITEM)
#define ARRAY_INIT(a) ((a)->data = (a)->storage, (a)->size = 0, (a)->capacity = 4)
#define ARRAY_FREE(a) if ((a)->data != (a)->storage) free((a)->data)
#define ARRAY_SIZE(a) (a)->size
#define ARRAY_CAPACITY(a) (a)->capacity
#define ARRAY_AT(a, index) get((a)->data, index)
#define ARRAY_APPEND(a, item) push(a, *(item))
"""
# A replacement for realloc in vec.h. It passes lengths that are not multiples of the page size.
REMAP_FUNCTION = """#define _GNU_SOURCE
#include <stdint.h>
#include <sys/mman.h>
static void *remap_block(void *block, size_t new_bytes)
{
    if (!block)
        return mmap(0, new_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return mremap(block, 8 + 8 * ((uint32_t *)block)[1], new_bytes, MREMAP_MAYMOVE);
}
"""


def make_faulty_pop_macro(statement):
    """Returns a definition of ARRAY_POP that first runs `statement` if the size is 700."""
    return f"ARRAY_POP(a, out) if (vec_size(*(a)) == 700) {{ {statement} }} *(out) = vec_pop(*(a))"


class RunAdapterTest(ContainerTestCase):
    def test_reports_times_counters_and_heap_usage(self):
        (row,) = self.capture_csv_rows(*RUN_ADAPTER)
        self.assertGreater(float(row["ns_per_op"]), 0)
        self.assertGreater(float(row["cold_ns_per_op"]), 0)
        header_bytes, pointer_bytes = 8, 8
        self.assert_fields_equal(
            row,
            subject="file:adapter.c",
            reallocs=str(len(EXPECTED_CAPACITIES)),
            capacity="1066",
            wasted_bytes=str(66 * 8),
            requested_bytes=str(8 * sum(EXPECTED_CAPACITIES)),
            copy_bytes=str(8 * sum(EXPECTED_CAPACITIES[:-1])),
            shifted_bytes="",
            allocator_calls=str(len(EXPECTED_CAPACITIES)),
            heap_bytes=str(1066 * 8 + header_bytes + pointer_bytes),
            kept_bytes="0",
        )
        self.assertEqual(self.capture_csv_rows("report")[0], row)

    def test_counts_allocator_calls_that_do_not_change_capacity(self):
        self.replace_in_file("vec.h", *REALLOC_ON_EVERY_PUSH)
        (row,) = self.capture_csv_rows(*RUN_ADAPTER)
        self.assert_fields_equal(
            row, reallocs=str(len(EXPECTED_CAPACITIES)), allocator_calls="1000"
        )

    @unittest.skipIf(SANITIZED, "LeakSanitizer fails the worker first")
    def test_reports_leaked_memory(self):
        self.define_macro("ARRAY_FREE(a) (void)0")
        (row,) = self.capture_csv_rows(*RUN_ADAPTER)
        self.assert_fields_equal(row, kept_bytes=str(1066 * 8 + 8))
        self.assertIn("still holds 8.34 KiB", self.capture_output("report"))

    def test_measures_heap_independently_of_reported_capacity(self):
        self.define_macro("ARRAY_CAPACITY(a) (8 * vec_capacity(*(a)))")
        (row,) = self.capture_csv_rows(*RUN_ADAPTER)
        self.assert_fields_equal(
            row, peak_bytes=str(8 * 1066 * 8), peak_heap_bytes=str(1066 * 8 + 16)
        )

    def test_rounds_mapping_lengths_up_to_pages(self):
        self.replace_in_file("vec.h", "#include", REMAP_FUNCTION + "#include")
        self.replace_in_file("vec.h", "realloc(", "remap_block(")
        self.define_macro("ARRAY_FREE(a) munmap(vec_header(*(a)), 3 * 4096)")
        (row,) = self.capture_csv_rows(*RUN_ADAPTER)
        self.assert_fields_equal(
            row, heap_bytes=str(3 * 4096 + 8), kept_bytes="0", allocator_calls="14"
        )

    @unittest.skipIf(SANITIZED, "ASan must be the allocator")
    def test_glibc_tunables_apply_to_heap_measurement(self):
        environment = make_environment(
            GLIBC_TUNABLES="glibc.malloc.mmap_threshold=4096:glibc.malloc.top_pad=0"
        )
        (row,) = self.capture_csv_rows(
            "run", "--policy=doubling", "-n", "5000", "--samples=2", env=environment
        )
        self.assertGreater(int(row["allocator_slack_bytes"]), 4000)

    def test_ignores_output_of_adapter(self):
        logging = 'printf("{%u}\\n", size); fprintf(stderr, "%80s\\n", "resize");'
        growth = "capacity = capacity ?"
        self.replace_in_file("vec.h", growth, f"{logging} if (size > 9000) abort(); {growth}")
        self.replace_in_file("vec.h", "#include", "#include <stdio.h>\n#include")
        ok_row, failed_row = self.capture_csv_rows(*RUN_ADAPTER, "-n", "2e4", status=3)
        self.assert_fields_equal(ok_row, status="ok", allocator_calls="14")
        self.assertIn("crashed in ARRAY_APPEND", failed_row["reason"])
        best_row, *_ = self.capture_csv_rows("verify", ADAPTER_OPTION, "--up-to=5000")
        self.assert_fields_equal(best_row, policy=EXAMPLE_POLICY, mismatches="0")

    def test_compiles_cxx_adapter(self):
        self.write_file("vector.cc", CXX_ADAPTER)
        (row,) = self.capture_csv_rows(
            "run", "--peer=file:vector.cc", *SHORT_RUN_OPTIONS, "--elem-size=24"
        )
        self.assert_fields_equal(row, status="ok", reallocs="11", heap_bytes=str(1024 * 24 + 24))

    def test_uses_and_stores_cflags_and_ldlibs(self):
        self.use_external_growth_function("growth.c", "capacity * FACTOR")
        (self.directory / "my include").mkdir()
        shutil.move(self.directory / "vec.h", self.directory / "my include")
        environment = make_environment(
            CFLAGS="-I'my include' -DFACTOR=10 -Wall -Wpedantic -Werror", LDLIBS="growth.c"
        )
        (row,) = self.capture_csv_rows(*RUN_ADAPTER, env=environment)
        self.assert_fields_equal(row, reallocs="4", capacity="6000")
        containers = read_metadata(self.directory / "results/latest")["peers"]
        self.assertIn("LDLIBS=growth.c", containers["file:adapter.c"]["built_with"])

    def test_supports_self_referential_c99_container(self):
        self.write_file("small.c", EDGE_CASE_ADAPTER)
        trace = self.write_trace(
            "a,append,3", "b,append,9", "b,free", "c,append,1", "b,append,2", "a,free"
        )
        append_row, trace_row = self.capture_csv_rows(
            "run",
            "--peer=file:small.c",
            *SHORT_RUN_OPTIONS,
            "--workload=append",
            f"--workload={trace}",
            env=make_environment(CFLAGS="-std=gnu99"),
        )
        self.assert_fields_equal(append_row, status="ok", reallocs="8", capacity="1024")
        self.assert_fields_equal(
            trace_row, reallocs="2", capacity="8", peak_bytes=str(8 * 20), heap_bytes="112"
        )

    def use_logging_compiler(self):
        """Sets $CC to a wrapper, and returns the log to which it appends one line per call."""
        compiler = self.write_file("cc", '#!/bin/sh\necho >>compiler.log\nexec cc "$@"\n')
        compiler.chmod(0o755)
        self.set_environment(CC=f"'{compiler}'")
        return self.write_file("compiler.log", "")

    def test_compiles_once_per_element_size_and_not_for_report(self):
        log = self.use_logging_compiler()
        self.run_growbench("run", ADAPTER_OPTION, "-n", "10,20", "--elem-size=4,16", "--samples=2")
        self.run_growbench("report", "--focus=file:adapter.c")
        self.assertEqual(log.read_text(), "\n\n")

    def test_never_compiles_code_from_suite_file(self):
        log = self.use_logging_compiler()
        for suite in ["[a]\npeer=file:adapter.c\n", "[suite]\nfocus=expr:need\n[a]\nn=1\n"]:
            self.write_file("suite.ini", suite)
            self.assertIn("command line", self.capture_output("run", "--suite=suite.ini", status=2))
        self.assertEqual(log.read_text(), "")

    def test_skips_workload_that_needs_undefined_macro(self):
        (row,) = self.capture_csv_rows(*RUN_ADAPTER, "--workload=queue")
        self.assert_fields_equal(row, status="skipped")
        self.assertIn("pop_front (ARRAY_POP_FRONT)", row["reason"])


class InvalidAdapterTest(ContainerTestCase):
    def test_names_missing_required_macro(self):
        source = (self.directory / "adapter.c").read_text()
        for name in ["ARRAY", "ARRAY_INIT", "ARRAY_FREE", "ARRAY_SIZE", "ARRAY_AT", "ARRAY_APPEND"]:
            self.write_file("adapter.c", re.sub(rf"#define {name}\b.*", "", source))
            output = self.capture_output("run", ADAPTER_OPTION, status=2)
            self.assertRegex(output, rf"does not define {name}\b")

    def test_reports_location_of_compile_error(self):
        self.replace_in_file("adapter.c", "vec_push(", "vec_typo(")
        output = self.capture_output("run", ADAPTER_OPTION, status=2)
        self.assertRegex(output, r"adapter\.c:8:\d+: .*vec_typo")

    def test_suggests_ldlibs_for_undefined_symbol(self):
        self.replace_in_file("adapter.c", "vec_push(", "vec_append(")
        self.replace_in_file("adapter.c", "\n\n", "\nvoid vec_append(ITEM *, ITEM);\n")
        output = self.capture_output("verify", ADAPTER_OPTION, status=2)
        self.assertRegex(output, r"undefined .*vec_append.*LDLIBS")

    def test_rejects_invalid_adapter_argument(self):
        for option, expected_pattern in [
            ("--peer=file:missing.c", "No such file"),
            ("--peer=file:.", "is a directory"),
            ("--peer=adapter.c", r"file:adapter\.c"),
            ("--policy=file:adapter.c", "use --peer"),
        ]:
            with self.subTest(option):
                self.assertRegex(self.capture_output("run", option, status=2), expected_pattern)

    def test_failure_reason_names_faulty_macro(self):
        location = "in ARRAY_POP, on an array of 700"
        for definition, expected_pattern in [
            (make_faulty_pop_macro("*(volatile int *)8 = 1;"), f"crashed {location}"),
            (make_faulty_pop_macro("abort();"), f"crashed {location}"),
            (make_faulty_pop_macro("exit(0);"), f"called exit {location}"),
            (make_faulty_pop_macro('for (;;) __asm__ volatile("");'), f"hung {location}"),
            (make_faulty_pop_macro("(*(a))[699]++;"), "checksum: ARRAY_POP .* 700"),
            (make_faulty_pop_macro("(void)vec_pop(*(a));"), "ARRAY_POP .* 700 .*ARRAY_SIZE is 698"),
            ("ARRAY_APPEND(a, item) vec_push(*(a), (uint8_t)*(item))", "after ARRAY_APPEND"),
            ("ARRAY_INIT(a) (void)0", "after ARRAY_INIT"),
            ("ARRAY_CAPACITY(a) 5", "ARRAY_CAPACITY is 5, for 6 "),
        ]:
            with self.subTest(definition):
                self.define_macro(definition)
                policy_row, adapter_row = self.capture_csv_rows(
                    *RUN_ADAPTER, "--policy=doubling", "--workload=pop-tail", status=3
                )
                self.assert_fields_equal(policy_row, status="ok")
                self.assert_fields_equal(adapter_row, status="failed", ns_per_op="", reallocs="")
                self.assertRegex(adapter_row["reason"], expected_pattern)

    def test_suggests_elem_size_if_elements_are_truncated(self):
        self.define_macro("ARRAY_APPEND(a, item) vec_push(*(a), (uint32_t)*(item))")
        (row,) = self.capture_csv_rows(*RUN_ADAPTER, status=3)
        self.assertIn("--elem-size", row["reason"])
        self.run_growbench(*RUN_ADAPTER, "--elem-size=4")

    def test_verify_names_macro_that_crashed(self):
        self.define_macro(make_faulty_pop_macro("abort();"))
        self.assertIn(
            "crashed in ARRAY_POP", self.capture_output("verify", ADAPTER_OPTION, status=3)
        )


class VerifyContainerTest(ContainerTestCase):
    def test_fits_policy_to_adapter(self):
        output = self.capture_output("verify", ADAPTER_OPTION)
        self.assertRegex(output, rf"fitted: {EXAMPLE_POLICY} .*all \d+ rows")

    def test_exit_status_shows_whether_policy_matches(self):
        self.run_growbench("verify", ADAPTER_OPTION, f"--policy={EXAMPLE_POLICY}")
        self.run_growbench("verify", ADAPTER_OPTION, "--policy=doubling", status=1)

    def test_identifies_policy_of_builtin_container(self):
        for container, elem_size, expected_policy in [
            ("std-vector", 8, "libstdcxx"),
            ("stb-ds", 12, "stb-ds"),
            ("garray", 24, "glib"),
        ]:
            with self.subTest(container):
                options = [f"--peer={container}", f"--elem-size={elem_size}", "--format=json"]
                rows = json.loads(self.run_growbench("verify", *options).stdout)
                matching_policies = [row["policy"] for row in rows if row["mismatches"] == 0]
                self.assertEqual(matching_policies, [expected_policy])

    def test_up_to_option_keeps_size_below_container_limit(self):
        self.replace_in_file("vec.h", "UINT32_MAX", "UINT16_MAX")
        output = self.capture_output("verify", ADAPTER_OPTION, status=3)
        self.assertIn("crashed in ARRAY_APPEND", output)
        best_row, *_ = self.capture_csv_rows("verify", ADAPTER_OPTION, "--up-to=1e4")
        self.assert_fields_equal(best_row, policy=EXAMPLE_POLICY, mismatches="0")

    def test_rejects_container_without_capacity(self):
        self.assertIn("ARRAY_CAPACITY", self.capture_output("verify", "--peer=std-deque", status=2))

    def test_requires_either_trace_or_container(self):
        for arguments in [[], [ADAPTER_OPTION, "vec.h"]]:
            self.assertRegex(self.capture_output("verify", *arguments, status=2), "TRACE.*--peer")


class CompareContainerTest(ContainerTestCase):
    CASE_OPTIONS = ["-n", "1000", "--workload=append"]

    def setUp(self):
        """Uses a stub worker that reports 150 ns per op for a container and 100 ns for a policy."""
        super().setUp()
        script = '[ "$4" = peer ] && ns=150 || ns=100; ' + make_fixed_time_worker("$ns")
        self.use_stub_workers(timed=script)

    def test_accepts_adapter_as_either_subject(self):
        (row,) = self.capture_csv_rows(
            "compare", "doubling", "peer:file:adapter.c", *self.CASE_OPTIONS
        )
        self.assert_fields_equal(
            row, verdict="slower", base_reallocs="11", reallocs="14", allocator_calls="14"
        )
        (row,) = self.capture_csv_rows(
            "compare", "peer:file:adapter.c", "doubling", *self.CASE_OPTIONS
        )
        self.assert_fields_equal(row, verdict="faster", base_reallocs="14", reallocs="11")

    def test_compares_only_heap_usage_if_one_subject_has_no_capacity(self):
        output = self.capture_output(
            "compare", "std-deque", "peer:file:adapter.c", *self.CASE_OPTIONS
        )
        self.assertRegex(output, r"\S+x the peak heap and \S+x the allocator calls")
        self.assertNotIn("Memory", output)

    def test_distinguishes_policy_and_container_with_same_name(self):
        output = self.capture_output("compare", "stb-ds", "peer:stb-ds", *self.CASE_OPTIONS)
        self.assertRegex(output, "A is the policy stb-ds.*peer:stb-ds.*B is the library")
        self.assert_fields_equal(
            read_metadata(self.directory / "results/compare"),
            a_is_peer=False,
            b_is_peer=True,
            two_meanings=["a", "b"],
        )
        (row,) = self.capture_csv_rows("report", "results/compare")
        self.assert_fields_equal(row, workload="append", verdict="slower", ratio="1.5")

    def test_skips_workload_that_base_does_not_support(self):
        output = self.capture_output(
            "compare", "peer:file:adapter.c", "rust", "-n", "99", "--workload=append,presize"
        )
        (skipped_case,) = read_metadata(self.directory / "results/compare")["skipped"]
        self.assert_fields_equal(
            skipped_case, workload="presize", n=99, in_base=True, lacks_op=True
        )
        self.assertRegex(output, r"file:adapter\.c presize n=99 A: .*\(ARRAY_NEW\)")


class BuiltinContainerTest(CommandTestCase):
    def test_observed_counters_match_model_on_oracle_traces(self):
        key_column_count = 7
        counter_names = list(self.capture_counters("rust", "-n", "1"))[key_column_count:]
        counter_names.remove("shifted_bytes")
        self.write_file("suite.ini", "[a]\npolicy=\n")
        for container, policy, oracle_name in [
            ("std-vector", "libstdcxx", "libstdcxx"),
            ("stb-ds", "stb-ds", "stb-ds"),
            ("garray", "glib", "glib"),
            ("garray", "glib", "glib.e1"),
            ("garray", "glib", "glib.e24"),
        ]:
            with self.subTest(oracle_name):
                trace = f"trace:{ORACLES / oracle_name}.csv"
                options = [f"--peer={container}", f"--workload={trace}", "--samples=2"]
                (row,) = self.capture_csv_rows("run", "--suite=suite.ini", *options)
                expected = self.capture_counters(policy, workload=trace)
                self.assert_fields_equal(
                    row, **{name: str(expected[name]) for name in counter_names}
                )

    def test_skip_reasons_name_unsupported_macros(self):
        ops = "insert,1,0 extend,2 repeat,2 pop,1 pop_front,1 remove,1,0 reserve,9 clear shrink"
        self.write_trace("b,new,1", "a,append,5", *[f"a,{op}" for op in ops.split()])
        optional_macros = {"NEW"} | {op.split(",")[0].upper() for op in ops.split()}
        expected_macros = {
            "std-vector": {"REPEAT"},
            "std-deque": {"REPEAT", "RESERVE", "CAPACITY"},
            "std-pmr-vector": {"REPEAT"},
            "boost-vector": {"REPEAT"},
            "boost-small-vector": {"REPEAT"},
            "llvm-small-vector": {"REPEAT", "SHRINK"},
            "absl-inlined-vector": {"REPEAT"},
            "stb-ds": {"REPEAT", "SHRINK"},
            "utarray": {"REPEAT", "SHRINK"},
            "garray": {"REPEAT", "RESERVE", "SHRINK"},
            "inline-doubling": optional_macros - {"POP"},
            "limit": optional_macros | {"CAPACITY"},
        }
        containers = [row["name"] for row in self.capture_csv_rows("list") if row["kind"] == "peer"]
        self.assertEqual(containers, [*expected_macros, "file:ADAPTER.c"])

        self.write_file(
            "suite.ini",
            f"[a]\npeer={','.join(expected_macros)}\nworkload=trace:trace.csv;thrash\nn=9\n",
        )
        actual_macros = {container: set() for container in expected_macros}
        for row in self.capture_csv_rows("run", "--suite=suite.ini", "--samples=2"):
            actual_macros[row["subject"]].update(re.findall(r"\(ARRAY_(\w+)", row["reason"]))
        self.assertEqual(actual_macros, expected_macros)

    def test_heap_bytes_include_headers_and_array_objects(self):
        self.write_file("lengths.csv", "length,arrays\n0,7\n3,100\n")
        policy_row, llvm_row, stb_row = self.capture_csv_rows(
            "run",
            "--policy=doubling",
            "--peer=stb-ds,llvm-small-vector",
            "--workload=lengths:lengths.csv",
            "--samples=2",
        )
        self.assert_fields_equal(
            policy_row, heap_bytes=str(107 * 56 + 100 * 32), allocator_calls="300"
        )
        self.assert_fields_equal(
            stb_row, heap_bytes=str(107 * 8 + 100 * (32 + 32)), allocator_calls="100"
        )
        self.assert_fields_equal(
            llvm_row, heap_bytes=str(107 * 48), allocator_calls="0", capacity=str(107 * 4)
        )

    def test_heap_bytes_include_mappings(self):
        (row,) = self.capture_csv_rows(
            "run", "--policy=doubling", "--move=remap", "-n", "1e5", "--samples=2"
        )
        self.assert_fields_equal(row, heap_bytes=str(8 * 2**17 + 56), kept_bytes="0")

    @unittest.skipIf(SANITIZED, "ASan must be the allocator")
    def test_observes_operator_new_on_every_allocator(self):
        self.write_file(
            "suite.ini", "[a]\npeer=std-vector\nmalloc=system,jemalloc,mimalloc,tcmalloc\n"
        )
        rows = self.capture_csv_rows("run", "--suite=suite.ini", *SHORT_RUN_OPTIONS)
        self.assertEqual(len(rows), 4)
        for row in rows:
            self.assert_fields_equal(
                row, allocator_calls="21", heap_bytes="8216", peak_heap_bytes="12312"
            )

    def test_docs_list_every_adapter_macro(self):
        header = (ROOT / "bench/subjects/instantiate_loops.h").read_text()
        public_section = header.split("For growbench")[0]
        macros = re.findall(r"^ \*   (ARRAY\w*(?:\(.*?\))?)", public_section, re.M)
        self.assertEqual(len(macros), 18)
        page = (ROOT / "docs/your-own-container.md").read_text()
        for macro in macros:
            self.assertIn(f"`{macro}`", page)


class FocusTest(ContainerTestCase):
    RUN_ARGUMENTS = [*RUN_ADAPTER, "--policy=cpython", "--peer=std-vector,limit"]

    def setUp(self):
        """Uses a stub worker that reports a fixed time for each subject, 20 ns for the adapter."""
        super().setUp()
        script = (
            'case "$5" in cpython) ns=10 ;; limit) ns=1 ;; std-vector) ns=40 ;; *) ns=20 ;; esac; '
            + make_fixed_time_worker("$ns")
        )
        self.use_stub_workers(timed=script)
        self.run_directory = self.directory / "results/latest"

    def test_adapter_is_default_focus_and_report_can_change_focus(self):
        output = self.capture_output(*self.RUN_ARGUMENTS)
        self.assertRegex(output, r"file:adapter\.c runs append at 0\.50x [^.]* cpython")
        summary = (self.run_directory / "summary.md").read_text()
        self.assertIn("| file:adapter.c | append | 1e3 | warm | cpython | 2.00x |", summary)
        metadata = read_metadata(self.run_directory)
        self.assert_fields_equal(metadata, focus="file:adapter.c", focus_is_peer=True)
        self.assertEqual(
            {name: container["role"] for name, container in metadata["peers"].items()},
            {"file:adapter.c": "library", "limit": "reference", "std-vector": "library"},
        )

        output = self.capture_output("report", "--focus=std-vector")
        self.assertIn("std-vector runs append at 0.25x", output)

    def test_focus_option_accepts_policy(self):
        self.run_growbench(*self.RUN_ARGUMENTS, "--focus=cpython")
        self.assert_fields_equal(
            read_metadata(self.run_directory), focus="cpython", focus_is_peer=False
        )

    def test_rejects_focus_that_is_not_in_run(self):
        output = self.capture_output(*self.RUN_ARGUMENTS, "--focus=rust", status=2)
        self.assertRegex(output, "focus.*'rust'")
