"""The base class for tests that run in a copy of examples/container."""

import os
import shutil

from support import ROOT, CommandTestCase, read_directory_contents

EXAMPLE_DIRECTORY = ROOT / "examples" / "container"
ADAPTER_OPTION = "--peer=file:adapter.c"
# The source text in vec.h that computes the next capacity.
GROWTH_EXPRESSION = "capacity * 3 / 2"
# The (old, new) text that makes vec.h call realloc on every push, with unchanged capacities.
REALLOC_ON_EVERY_PUSH = ("        return v;\n    capacity =", "        ;\n    else capacity =")


def make_environment(**variables):
    """Returns a copy of the process environment with `variables` set."""
    return {**os.environ, **variables}


class ContainerTestCase(CommandTestCase):
    # If true, adapters use the default optimization level, which increases the compile time.
    is_optimized = False

    def setUp(self):
        super().setUp()
        if not self.is_optimized:
            self.disable_optimization()
        shutil.copytree(EXAMPLE_DIRECTORY, self.directory, dirs_exist_ok=True)

    def replace_in_file(self, name, old, new):
        """Replaces the first `old` in the file `name` with `new`. Fails if `old` is absent."""
        text = (self.directory / name).read_text()
        self.assertIn(old, text)
        self.write_file(name, text.replace(old, new, 1))

    def define_macro(self, definition):
        """Resets adapter.c to the example, then defines or redefines the macro in `definition`."""
        name = definition.split("(")[0].split()[0]
        example = (EXAMPLE_DIRECTORY / "adapter.c").read_text()
        self.write_file("adapter.c", f"{example}#undef {name}\n#define {definition}\n")

    def use_external_growth_function(self, source_name, expression):
        """Makes vec.h call a function in the new file `source_name` that returns `expression`."""
        self.replace_in_file("vec.h", GROWTH_EXPRESSION, "compute_capacity(capacity)")
        struct_start = "struct vec_header {"
        self.replace_in_file(
            "vec.h", struct_start, f"uint64_t compute_capacity(uint64_t);\n{struct_start}"
        )
        self.write_file(
            source_name,
            f"unsigned long compute_capacity(unsigned long capacity) {{ return {expression}; }}\n",
        )

    def run_git(self, *arguments, **options):
        """Runs git with `arguments` and a fixed user name and email, and returns its stdout."""
        command = ["git"]
        for setting in ["user.name=A", "user.email=a@example.org", "protocol.file.allow=always"]:
            command += ["-c", setting]
        return self.run_command(*command, *arguments, **options).stdout

    def commit_all_files(self, **options):
        """Runs `git init` and commits every file. Passes `options` to `run_command`."""
        self.run_git("init", "-q", **options)
        self.run_git("add", "-A", **options)
        self.run_git("commit", "-qm", "A change", **options)

    def call_and_assert_files_unchanged(self, function, *arguments, **options):
        """Returns `function(*arguments, **options)`. Asserts that `self.directory` is unchanged."""
        contents_before = read_directory_contents(self.directory)
        result = function(*arguments, **options)
        self.assertEqual(read_directory_contents(self.directory), contents_before)
        return result
