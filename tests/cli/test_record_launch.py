"""Tests that `growbench record` profiles a program under any launcher, or reports why it cannot."""

import os
import re
import shutil
import subprocess

from profiler_support import LONG_ARRAY, ProfilerTestCase, needs_root
from support import BUILD

NOBODY_ID = 65534


class LaunchTestCase(ProfilerTestCase):
    def build_profiled_command(self, flags="-O2 -g"):
        """Returns a command for fork_exec.c, built with `flags`. Its call site is build_array."""
        return [self.build_program("fork_exec.c", flags), 0, "exit"]

    def build_statically_linked_command(self):
        return self.build_profiled_command("-O2 -static")


class LauncherTest(LaunchTestCase):
    def test_profiles_program_started_through_dynamic_linker(self):
        command = self.build_profiled_command()
        linker = re.search(rb"/[\w/-]+/ld-linux[\w.-]+", command[0].read_bytes())[0].decode()
        for launcher in [[linker], ["env", linker]]:
            self.run_record(*launcher, *command)
            self.assert_fields_equal(self.find_call_site("build_array (long_array.h"), **LONG_ARRAY)
            self.assertEqual(self.get_warnings(), "")

    def test_tracks_every_exec_and_spawn_function(self):
        functions = ["fexecve", "execveat", "posix_spawn", "system", "vfork", "_Fork"]
        environment = {**os.environ, "CLEAR_PRELOAD": "1"}
        for function in functions:
            with self.subTest(function):
                command = [self.build_program("launcher.c"), function, "/bin/true", "argument"]
                self.run_record(*command)
                self.assert_fields_equal(self.find_call_site("build_array"), **LONG_ARRAY)
                self.assertEqual(self.get_warnings(), "")
                self.run_record(*command, env=environment)
                self.assertIn("without LD_PRELOAD", self.get_warnings())

    def test_does_not_warn_about_failed_exec(self):
        self.write_file("script", "exit 0\n").chmod(0o755)
        self.run_record("sh", "-c", "./script; ./missing; /; true")
        self.assertEqual(self.get_warnings(), "")

    def test_warns_about_different_ipc_namespace(self):
        launcher = ["unshare", "--ipc", *(["--map-current-user"] if os.getuid() else [])]
        if subprocess.run([*launcher, "true"], capture_output=True, check=False).returncode:
            self.skipTest("needs namespaces")
        script = f"'{self.build_profiled_command()[0]}' 0 exit; \"$@\""
        self.run_record(
            "sh", "-c", script, "sh", *launcher, *self.build_profiled_command(), status=3
        )
        self.assertRegex(self.get_warnings(), "fork_exec .* IPC namespace")

    def test_warns_about_low_address_space_limit(self):
        self.run_record("prlimit", f"--as={100 << 20}", *self.build_profiled_command(), status=3)
        self.assertIn("RLIMIT_AS", self.get_warnings())

    def test_warns_about_failed_allocation_under_address_space_limit(self):
        command = [self.build_program("scratch_buffer.c"), "realloc", 200 << 20, 1]
        self.run_record("prlimit", f"--as={300 << 20}", "--core=0", *command, status=3)
        self.assertIn("RLIMIT_AS", self.get_warnings())

    def test_warns_about_missing_ld_preload(self):
        for option in ["-i", "LD_PRELOAD=libm.so.6"]:
            self.run_record("env", option, *self.build_profiled_command(), status=3)
            self.assertRegex(self.get_warnings(), "fork_exec .* without LD_PRELOAD")
            shutil.rmtree(self.directory / "out")  # A failed `record` would keep the old out/.

    def test_rejects_missing_or_nonexistent_command(self):
        self.assertIn("usage: growbench record", self.capture_output("record", status=2))
        self.assertIn(
            "cannot start no-such: No such file", self.capture_record_summary("no-such", status=3)
        )


@needs_root
class UserChangeTest(LaunchTestCase):
    SETPRIV = ("setpriv", f"--reuid={NOBODY_ID}")

    def install_growbench(self, mode):
        """Copies growbench to a new directory with permissions `mode`, and sets self.executable."""
        directory = self.directory.with_name(self.directory.name.replace(" ", "-"))
        directory.mkdir()
        self.addCleanup(shutil.rmtree, directory)
        for name in ["growbench", "growbench-record.so"]:
            shutil.copy(BUILD / name, directory)
        for name in ["growbench-timed", "data"]:
            (directory / name).symlink_to(BUILD / name)
        directory.chmod(mode)
        self.executable = directory / "growbench"

    def test_profiles_program_run_as_other_user(self):
        self.install_growbench(0o755)
        for launcher in [self.SETPRIV, ("runuser", "-u", "nobody", "--")]:
            with self.subTest(launcher):
                self.run_record(*launcher, *self.build_profiled_command())
                self.assert_fields_equal(self.find_call_site("build_array"), **LONG_ARRAY)

    def test_warns_if_user_cannot_read_profiler_library(self):
        self.install_growbench(0o700)
        self.run_record(*self.SETPRIV, *self.build_profiled_command(), status=3)
        self.assertRegex(self.get_warnings(), "fork_exec .* cannot read growbench-record.so")

    def test_warns_about_different_effective_group(self):
        self.run_record(
            "setpriv",
            f"--egid={NOBODY_ID}",
            "--keep-groups",
            *self.build_profiled_command(),
            status=3,
        )
        self.assertRegex(self.get_warnings(), "fork_exec .* effective")

    def test_warns_about_setuid_program(self):
        program = shutil.copy(self.build_profiled_command()[0], self.directory)
        os.chown(program, NOBODY_ID, NOBODY_ID)
        os.chmod(program, 0o4755)
        self.assertIn(
            "fork_exec is setuid", self.capture_record_summary(program, 0, "exit", status=3)
        )


class BinaryTypeTest(LaunchTestCase):
    def test_warns_about_static_program(self):
        for launcher in [[], ["env"], ["bash", "-c", 'true; "$@"; true', "bash"]]:
            summary = self.capture_record_summary(
                *launcher, *self.build_statically_linked_command(), status=3
            )
            self.assertIn("fork_exec is linked statically", summary)
            self.assertNotIn("Nothing is worth", summary)

    def test_succeeds_if_only_some_programs_are_static(self):
        static, dynamic = (
            self.build_statically_linked_command()[0],
            self.build_profiled_command()[0],
        )
        self.run_record("sh", "-c", '"$0" 0 exit; "$1" 0 exit; exec "$0" 0 exit', static, dynamic)
        self.assert_fields_equal(self.find_call_site("build_array"), **LONG_ARRAY)
        self.assertIn("linked statically", self.get_warnings())

    def test_warns_about_custom_allocator(self):
        self.write_file(
            "bump.c",
            "static char heap[1 << 20], *top = heap;\n"
            "void *malloc(unsigned long bytes) { return (top += bytes + 16) - bytes - 16; }\n"
            "void free(void *block) {}\nint main(void) {}\n",
        )
        self.run_command("cc", "bump.c", "-o", "bump")
        self.assertIn(
            "bump has a custom allocator", self.capture_record_summary("./bump", status=3)
        )

    def test_profiles_program_that_takes_address_of_malloc(self):
        self.write_file(
            "malloc_pointer.c",
            "#include <stdlib.h>\nvoid *(*volatile f)(size_t);\nint main(void) { f = malloc; }\n",
        )
        self.run_command("cc", "-no-pie", "-fno-pic", "malloc_pointer.c", "-o", "malloc_pointer")
        self.run_record("./malloc_pointer")

    def test_reports_name_of_each_sanitizer(self):
        cases = [
            ("-fsanitize=address", "AddressSanitizer"),
            ("-fsanitize=address -static-libasan -s", "AddressSanitizer"),
            ("-fsanitize=thread", "ThreadSanitizer"),
            ("-fsanitize=leak", "LeakSanitizer"),
        ]
        for flags, name in cases:
            with self.subTest(flags):
                summary = self.capture_record_summary(*self.build_profiled_command(flags), status=3)
                self.assertIn(f"fork_exec is built with {name}", summary)

    def test_runs_sanitized_child_unprofiled(self):
        result = self.run_record(
            "env", *self.build_profiled_command("-fsanitize=address"), status=3
        )
        self.assertRegex(result.stdout, r"^\d+\n$")
        self.assertIn("AddressSanitizer", self.get_warnings())
