"""The installed growbench command, and libgrow as a dependency of other projects."""

import os
import re
import shutil

from support import BUILD, ROOT, CommandTestCase, read_metadata

C_CLIENT = re.search(r"```c\n(.*?)```", (ROOT / "docs/c-api.md").read_text(), re.S)[1]
C_CLIENT_OUTPUT = "1000 of 1100, last 999\n"
CXX_CLIENT = """#include <grow/deque.h>
#include <grow/families.h>
int main() {
    grow_deque queue;
    grow_array array;
    int out = 0;
    grow_deque_init(&queue, grow_policy_find("tuned"), sizeof out, GROW_LAYOUT_RING);
    grow_array_init(&array, grow_policy_find("tuned"), sizeof out);
    return GROW_DEQUE_APPEND(&queue, int, 7) || GROW_DEQUE_INSERT(&queue, int, 0, 5) ||
           GROW_DEQUE_POP_FRONT(&queue, int, &out) || GROW_APPEND_FROM(&array, int, &out) ||
           GROW_DEQUE_POP(&queue, int, &out) || GROW_INSERT(&array, int, 0, out) ||
           GROW_POP(&array, int, &out) || out != 5 || GROW_AT(&array, int, 0) != 7;
}
"""
# Sources the completion file $0, and prints the completions of the command line in "$@".
COMPLETION_SCRIPT = """source "$0"
COMP_WORDS=("$@")
COMP_CWORD=$(($# - 1))
_growbench
echo "${COMPREPLY[@]}"
"""


class InstallTestCase(CommandTestCase):
    def install_and_relocate_prefix(self):
        """Installs BUILD, renames the prefix to test relocatability, and returns the new prefix."""
        prefix = self.directory / "original"
        self.run_command("cmake", "--install", BUILD, "--prefix", prefix)
        return prefix.rename(self.directory / "relocated")


class InstalledCommandTest(InstallTestCase):
    def setUp(self):
        super().setUp()
        self.prefix = self.install_and_relocate_prefix()
        self.executable = self.prefix / "bin/growbench"

    def test_installed_command_locates_installed_files(self):
        self.assertRegex(self.capture_output("--version"), r"^growbench \d")
        rows = self.capture_csv_rows(
            "run", "--suite=quick", "--policy=expr:need * 2", "-n", "1000", "--samples=2"
        )
        self.assertEqual({row["status"] for row in rows}, {"ok"})
        self.run_growbench("report")
        self.run_growbench("record", "--", "sh", "-c", "ls / | sort")
        program = read_metadata(self.directory / "results/record")["program"]
        self.assert_fields_equal(program, name="sh", lacks_a_program=False)

    def test_bash_completes_commands_options_and_values(self):
        completion_file = self.prefix / "share/bash-completion/completions/growbench"
        for words, expected_completion in [
            (["expl"], "explain"),
            (["run", "--su"], "--suite"),
            (["run", "--peer", "std-v"], "std-vector"),
        ]:
            result = self.run_command(
                "bash", "-c", COMPLETION_SCRIPT, completion_file, self.executable, *words
            )
            self.assertEqual(result.stdout.strip(), expected_completion)


class PkgConfigTest(InstallTestCase):
    def build_and_run_client(self, compile_command, pkg_config_directory):
        # pkg-config escapes the spaces in paths, and eval removes the escapes.
        script = f'eval {compile_command} "$(pkg-config --cflags --libs grow)" && ./a.out'
        environment = {**os.environ, "PKG_CONFIG_PATH": str(pkg_config_directory)}
        self.run_command("sh", "-c", script, env=environment)

    def test_c_and_cxx_clients_compile_without_warnings(self):
        (pc_file,) = self.install_and_relocate_prefix().rglob("grow.pc")
        for compiler, name, source in [
            ("cc -std=c11", "main.c", C_CLIENT),
            ("c++ -std=c++11", "main.cc", CXX_CLIENT),
        ]:
            self.write_file(name, source)
            self.build_and_run_client(
                f"{compiler} -O2 -Wall -Wextra -Wpedantic -Werror {name}", pc_file.parent
            )

    def test_supports_absolute_install_directories(self):
        self.write_file("main.c", C_CLIENT)
        prefix, library_directory = self.directory / "prefix", self.directory / "my lib"
        common_options = [
            "-DGROWBENCH_TOOL=OFF",
            "-DCMAKE_C_FLAGS=-O0",
            f"-DCMAKE_INSTALL_PREFIX:PATH={prefix}",
            f"-DCMAKE_INSTALL_LIBDIR:PATH={library_directory}",
        ]
        for extra_options in [[], [f"-DCMAKE_INSTALL_INCLUDEDIR:PATH={self.directory}/my include"]]:
            self.run_command("cmake", "-S", ROOT, "-B", "build", *common_options, *extra_options)
            self.run_command("cmake", "--build", "build", "-j2", "--target", "install")
            self.build_and_run_client("cc main.c", library_directory / "pkgconfig")
            shutil.rmtree(prefix, ignore_errors=True)


class CMakeClientTest(InstallTestCase):
    def build_and_run_client(self, import_commands, *cmake_options):
        """Builds C_CLIENT in a CMake project in which `import_commands` provide grow::grow."""
        self.write_file("main.c", C_CLIENT)
        self.write_file(
            "CMakeLists.txt",
            "cmake_minimum_required(VERSION 4.4)\n"
            "project(client C)\n"
            f"{import_commands}\n"
            "add_executable(main main.c)\n"
            "target_link_libraries(main grow::grow)\n",
        )
        self.run_command("cmake", "-S", ".", "-B", "build", *cmake_options)
        self.run_command("cmake", "--build", "build", "-j2")
        self.assertEqual(self.run_command("build/main").stdout, C_CLIENT_OUTPUT)

    def test_find_package_imports_installed_library(self):
        prefix = self.install_and_relocate_prefix()
        self.build_and_run_client("find_package(grow 1 REQUIRED)", f"-DCMAKE_PREFIX_PATH={prefix}")

    def test_fetch_content_needs_only_library_sources(self):
        shutil.copytree(ROOT / "src", self.directory / "fetched/src")
        shutil.copy(ROOT / "CMakeLists.txt", self.directory / "fetched")
        self.build_and_run_client(
            "include(FetchContent)\n"
            'FetchContent_Declare(grow SOURCE_DIR "${CMAKE_SOURCE_DIR}/fetched")\n'
            "FetchContent_MakeAvailable(grow)"
        )
