"""The Makefile's toolchain version check, and the modules that are built on first use."""

import os
import shutil

from support import BUILD, ROOT, CommandTestCase, slow


class ToolchainVersionTest(CommandTestCase):
    def run_make(self, compiler_macros, cmake_version, status):
        """Runs `make -n` with stub tools that print `compiler_macros` and `cmake_version`."""
        for name, output in [
            ("cc", compiler_macros),
            ("c++", compiler_macros),
            ("cmake", f"cmake version {cmake_version}"),
        ]:
            self.write_file(name, f"#!/bin/sh\necho '{output}'\n").chmod(0o755)
        environment = {"PATH": f"{self.directory}:{os.environ['PATH']}"}
        arguments = ["-n", "--no-print-directory", "-C", ROOT, f"BUILD={self.directory}/build"]
        return self.run_command("make", *arguments, env=environment, status=status)

    def test_rejects_old_version_with_one_line_error(self):
        for compiler_macros, cmake_version, expected_cause in [
            ("#define __GNUC__ 12", "4.4.0", "cc is GCC 12"),
            ("#define __GNUC__ 9", "4.4.0", "cc is GCC 9"),
            ("#define __GNUC__ 4\n#define __clang_major__ 14", "4.4.0", "cc is Clang 14"),
            ("#define __GNUC__ 16", "3.25.1", "cmake is version 3.25.1"),
            ("#define __GNUC__ 16", "4.3.9", "cmake is version 4.3.9"),
        ]:
            result = self.run_make(compiler_macros, cmake_version, status=2)
            (line,) = (result.stdout + result.stderr).splitlines()
            self.assertRegex(line, f"GCC 16 .* CMake 4.4.* {expected_cause}")

    def test_accepts_minimum_and_newer_versions(self):
        for compiler_macros, cmake_version in [
            ("#define __GNUC__ 16", "4.4.0"),
            ("#define __GNUC__ 100", "4.10.2"),
            ("#define __GNUC__ 4\n#define __clang_major__ 22", "5.0.0-rc1"),
        ]:
            result = self.run_make(compiler_macros, cmake_version, status=0)
            self.assertIn("cmake --build", result.stdout)


class OnDemandModuleTest(CommandTestCase):
    def test_builds_missing_module_once(self):
        (BUILD / "growbench-limit.2.so").unlink(missing_ok=True)
        options = ["--peer=limit", "--policy=rust", "--elem-size=2", "-n", "99", "--samples=2"]
        self.assertIn("Compiling", self.run_growbench("run", *options).stderr)
        self.assertNotIn("Compiling", self.run_growbench("run", *options).stderr)
        self.assertEqual([row["status"] for row in self.capture_csv_rows("report")], ["ok", "ok"])

    def test_check_has_no_verdict_if_base_lacks_module(self):
        (self.directory / "base").mkdir()
        for name in ["growbench-timed", "growbench-once", "growbench-ring.so"]:
            shutil.copy(BUILD / name, self.directory / "base")
        options = ["--policy=rust", "--layout=ring", "--elem-size=12", "-n", "99", "--layer=time"]
        (row,) = self.capture_csv_rows("check", *options, "--base=base", status=3)
        self.assert_fields_equal(row, result="NOT MEASURED")
        self.assertIn("growbench-ring.12.so", row["change"])

    @slow
    def test_rebuild_deletes_stale_module(self):
        self.run_command("cmake", "-S", ROOT, "-B", "build", "-DCMAKE_C_FLAGS=-O0")
        self.run_command("cmake", "--build", "build", "-j2", "--target", "growbench-limit.2")
        module = self.directory / "build/growbench-limit.2.so"
        self.assertTrue(module.exists())
        (self.directory / "build/src/libgrow.a").touch()
        self.run_command("cmake", "--build", "build", "--target", "growbench-limit")
        self.assertFalse(module.exists())
