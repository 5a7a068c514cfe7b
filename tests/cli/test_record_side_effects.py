"""Tests that `growbench record` preserves the program's behavior and reports missing data."""

import errno
import os
import resource
from pathlib import Path

from profiler_support import LONG_ARRAY, ProfilerTestCase
from support import read_directory_contents


class TransparencyTest(ProfilerTestCase):
    def test_passes_streams_and_options_to_command(self):
        result = self.run_growbench("record", "sh", "-c", 'cat; echo "$0" >&2', "--out", input="in")
        self.assertEqual(result.stdout, "in")
        self.assertRegex(result.stderr, r"^--out\n\S")
        self.assertTrue((self.directory / "results/record/report.html").exists())

    def test_preserves_file_descriptors_and_signal_state(self):
        for command in [["ls", "/proc/self/fd"], ["grep", "^Sig[BI]", "/proc/self/status"]]:
            self.assertEqual(self.run_record(*command).stdout, self.run_command(*command).stdout)

    def test_stores_no_arguments_heap_data_or_environment(self):
        secret = "hunter2hunter2"
        environment = {**os.environ, "GLIBC_TUNABLES": secret, "TOKEN": secret}
        self.run_record("sh", "-c", f"yes {secret} | head -n 9999 | sort", env=environment)
        for name, contents in read_directory_contents(self.directory / "out").items():
            self.assertNotIn(secret.encode(), contents, name)

    def test_edge_case_programs_succeed_when_profiled(self):
        library = self.build_program("edge_cases.c", "-O2 -shared -fPIC -DLIBRARY")
        program = self.build_program("edge_cases.c")
        cases = [["error-state"], ["protected-pages"], ["switched-stack"], ["plugin", library]]
        for arguments in cases:
            with self.subTest(arguments):
                self.run_command(program, *arguments)
                self.run_record(program, *arguments, timeout=60)

    def test_sampling_does_not_interrupt_system_calls_or_unblock_signals(self):
        self.run_record(self.build_program("blocking_calls.cc", "-O2 -g -std=c++26"), timeout=120)

    def test_distinguishes_libraries_loaded_at_same_address(self):
        variants = [
            "-O2 -g -shared -fPIC",
            "-O0 -shared -fPIC -DFACTOR_NUMERATOR=2 -DFACTOR_DENOMINATOR=1",
        ]
        libraries = [self.build_program(flags=flags) for flags in variants]
        self.run_record(self.build_program(), "plugins", *libraries)
        policies = {call_site["rule"] for call_site in self.get_call_sites()}
        self.assertEqual({"geometric:factor=3/2,min=6", "geometric:factor=2,min=6"}, policies)

    def test_stores_profile_of_killed_program(self):
        call_sites = self.assert_exact_counts(self.build_program(), "killed", status=3)
        self.assertEqual(call_sites["fill_and_leak_arrays"]["unfinished_arrays"], 3000)
        self.assertIn("signal 9", self.read_metadata()["program"]["failure"])

    def test_exits_with_status_3_if_command_fails(self):
        summary = self.capture_record_summary(
            "sh", "-c", f"'{self.build_program()}' linear; exit 7", status=3
        )
        self.assertIn("sh exited with status 7", summary)
        self.assertTrue(any(call_site["is_quadratic"] for call_site in self.get_call_sites()))

    def test_stores_or_prints_totals_when_disk_is_full(self):
        def make_file_size_limiter(max_bytes):
            return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (max_bytes, max_bytes))

        self.run_record(self.build_program(), "wrapper", preexec_fn=make_file_size_limiter(50000))
        self.assertEqual(
            [(call_site["arrays"], call_site["trace"]) for call_site in self.get_call_sites()],
            [(3000, "")] * 3,
        )
        summary = self.capture_record_summary(
            self.build_program(), "linear", preexec_fn=make_file_size_limiter(100), status=3
        )
        self.assertRegex(summary, "5,793.* cannot write meta.json, so out is unchanged")
        self.assertEqual(len(self.get_call_sites()), 3)


class InterpositionTest(ProfilerTestCase):
    def test_intercepts_free_resolved_outside_global_scope(self):
        plugin = self.build_program("plugin_host.c", "-O0 -g -shared -fPIC -DPLUGIN")
        host = self.build_program("plugin_host.c", "-O0 -g")
        cases = [
            ("now", 1 << 20),
            ("lazy", 40 << 20),
            ("libc-handle", 200000),
            ("next", 1 << 20),
            ("alias", 100000),
        ]
        for binding, size in cases:
            with self.subTest(binding):
                self.run_record(host, binding, size, plugin)
                self.assert_fields_equal(self.find_call_site("build_array_in_plugin"), **LONG_ARRAY)
                self.assertLess(self.read_metadata()["program"]["peak_heap_bytes"], 2 * size)

    def test_counts_every_allocation_function_in_peak_heap(self):
        expected_bytes = 100 * (400 << 10)
        for function in ["valloc", "pvalloc", "__libc_malloc", "__libc_memalign"]:
            with self.subTest(function):
                self.run_record(self.build_program("entry_points.c"), function)
                peak_bytes = self.read_metadata()["program"]["peak_heap_bytes"]
                self.assertAlmostEqual(peak_bytes, expected_bytes, delta=expected_bytes / 50)


class OverheadTest(ProfilerTestCase):
    def test_forked_child_does_not_access_inherited_arrays(self):
        program = self.build_program("fork_exec.c")
        for exit_function in ["exec", "_exit", "exit"]:
            with self.subTest(exit_function):
                baseline_fault_count = int(self.run_record(program, 1, exit_function).stdout)
                fault_count = int(self.run_record(program, 100000, exit_function).stdout)
                self.assertLess(fault_count, baseline_fault_count + 100)
                self.assert_fields_equal(self.find_call_site("build_array"), **LONG_ARRAY)

    def test_limits_fill_pattern_writes_to_scratch_buffers(self):
        cases = [("realloc", 4000000, 100), ("realloc", 300000, 5000), ("grown", 1000000, 3000)]
        for mode, capacity, length in cases:
            with self.subTest(mode=mode, capacity=capacity):
                result = self.run_record(
                    self.build_program("scratch_buffer.c"), mode, capacity, length
                )
                self.assertLess(int(result.stdout) * capacity, 64 << 20)

    def test_measures_length_of_partially_filled_scratch_buffer(self):
        self.run_record(self.build_program("scratch_buffer.c"), "grown", 1000000, 3000)
        call_site = self.find_call_site("allocate_buffer")
        self.assert_fields_equal(call_site, arrays=2000, wasted_bytes=1998 * (1000000 - 3000))


class MemoryLockTest(ProfilerTestCase):
    MCL_CURRENT, MCL_FUTURE, MCL_ONFAULT = 1, 2, 4
    LIMIT_BYTES = 8 << 20

    def setUp(self):
        super().setUp()
        if resource.getrlimit(resource.RLIMIT_MEMLOCK)[1] in range(self.LIMIT_BYTES):
            self.skipTest("needs an RLIMIT_MEMLOCK of 8 MiB")

    def test_mlockall_locks_only_program_memory(self):
        current_and_future = self.MCL_CURRENT | self.MCL_FUTURE
        for flags in [
            current_and_future,
            self.MCL_CURRENT,
            self.MCL_FUTURE,
            current_and_future | self.MCL_ONFAULT,
        ]:
            with self.subTest(flags):
                command = [self.build_program("mlockall.c"), flags, self.LIMIT_BYTES]
                expected_kib = int(self.run_command(*command).stdout)
                self.assertAlmostEqual(
                    int(self.run_record(*command).stdout), expected_kib, delta=256
                )
                self.assert_fields_equal(self.find_call_site("build_array"), **LONG_ARRAY)
                self.assertEqual(self.get_warnings(), "")

    def test_mlockall_fails_above_memlock_limit(self):
        self.run_record(self.build_program("mlockall.c"), self.MCL_CURRENT, 1 << 16, status=3)
        self.assertEqual(
            self.read_metadata()["program"]["failure"], f"exited with status {errno.ENOMEM}"
        )


class SeccompTest(ProfilerTestCase):
    def assert_sandbox_arrays_profiled(self):
        call_sites = [
            call_site
            for call_site in self.read_metadata()["sites"]
            if "build_array" in call_site["where"]
        ]
        for name, value in LONG_ARRAY.items():
            self.assertEqual(sum(call_site[name] for call_site in call_sites), 5000 * value, name)
        self.assert_fields_equal(
            self.find_call_site("grow_large_buffer"), wasted_bytes=(1 << 20) - 300000
        )

    def test_bpf_interpreter_matches_kernel(self):
        program = self.build_program(
            "bpf_differential.c", "-O1 -Ibench bench/profiler/preload/bpf.c"
        )
        self.assertEqual(int(self.run_command(program).stdout), 300)

    def test_profiles_program_that_installs_seccomp_filter(self):
        for name in ["allow-mappings", "allow-heap", "deny-mincore"]:
            with self.subTest(name):
                self.run_record(self.build_program("sandbox.c"), name)
                self.assert_sandbox_arrays_profiled()

    def test_profiles_seccomp_strict_mode_without_timing(self):
        if "Seccomp:\t0" not in Path("/proc/self/status").read_text():
            self.skipTest("a process with a filter cannot enter strict mode")
        self.run_record(self.build_program("sandbox.c"), "strict")
        self.assert_sandbox_arrays_profiled()
        self.assertIn("clock", self.get_warnings())

    def test_profiles_under_filter_inherited_through_exec(self):
        sandbox = self.build_program("sandbox.c")
        self.run_record(sandbox, "deny-mincore", "env", sandbox, "deny-shmat")
        self.assert_sandbox_arrays_profiled()

    def test_profiles_under_filter_inherited_by_growbench(self):
        sandbox = self.build_program("sandbox.c")
        command = ["record", "--out=out", "--", sandbox, "deny-shmat"]
        self.run_command(sandbox, "deny-mincore", self.executable, *command)
        self.assert_sandbox_arrays_profiled()

    def test_runs_program_unprofiled_if_filter_denies_shmat(self):
        for flags, cause in [("-O2 -g", "seccomp"), ("-O2 -static", "statically")]:
            with self.subTest(flags):
                sandbox = self.build_program("sandbox.c", flags)
                result = self.run_record(sandbox, "deny-shmat", "echo", "ok", status=3)
                self.assertEqual(result.stdout, "ok\n")
                self.assertIn(cause, result.stderr)
