"""Tests the compiler errors and warnings of libgrow's headers, and its symbol visibility."""

import re
import shutil

from support import BUILD, ROOT, CommandTestCase

PROLOGUE = """#include <grow/deque.h>
#include <grow/segmented.h>
#include <grow/small.h>
extern struct grow_array *array;
extern struct grow_deque *deque;
extern struct grow_segmented *segmented;
extern struct grow_pool *pool;
"""

# Each call uses the element type T and the variable `element`, of type T *.
TYPED_CALLS = [
    "GROW_APPEND(array, T, *element)",
    "GROW_APPEND_FROM(array, T, element)",
    "GROW_INSERT(array, T, 0, *element)",
    "GROW_POP(array, T, element)",
    "GROW_DEQUE_APPEND(deque, T, *element)",
    "GROW_DEQUE_INSERT(deque, T, 0, *element)",
    "GROW_DEQUE_POP(deque, T, element)",
    "GROW_DEQUE_POP_FRONT(deque, T, element)",
    "GROW_SEGMENTED_APPEND(segmented, T, *element)",
    "GROW_SEGMENTED_INSERT(segmented, T, 0, *element)",
    "GROW_SEGMENTED_POP(segmented, T, element)",
]
TYPED_USES = [
    *(f"(void){call}" for call in TYPED_CALLS),
    "*element = GROW_AT(array, T, 0)",
    "*element = GROW_DEQUE_AT(deque, T, 0)",
    "*element = GROW_SEGMENTED_AT(segmented, T, 0)",
    "GROW_SMALL(T, 2) small",
]
ARGUMENTS_BY_OP = {
    "extend": ", element, 1",
    "fill": ", element, 1",
    "reserve": ", 1",
    "repeat": ", 2",
    "remove": ", 0, 1",
    "pop_front": "",
    "clear": "",
    "shrink": "",
}
STATUS_CALLS = [
    *TYPED_CALLS,
    *(f"grow_array_{op}(array{arguments})" for op, arguments in ARGUMENTS_BY_OP.items()),
    *(f"grow_segmented_{op}(segmented{arguments})" for op, arguments in ARGUMENTS_BY_OP.items()),
    *(
        f"GROW_SMALL_{op.upper()}(small, pool{arguments})"
        for op, arguments in ARGUMENTS_BY_OP.items()
    ),
    "GROW_SMALL_APPEND(small, pool, *element)",
    "GROW_SMALL_INSERT(small, pool, 0, *element)",
    "GROW_SMALL_POP(small, pool, element)",
    "grow_deque_edit(deque, GROW_OP_CLEAR, 0, 0, NULL)",
]
C_COMPILERS = ["cc -xc -std=c11", "cc -xc -std=c23", "clang-22 -xc -std=c11"]
CXX_COMPILERS = ["c++ -xc++ -std=c++11", "clang-22 -xc++ -std=c++11"]


def select_installed_compilers(compilers):
    return [compiler for compiler in compilers if shutil.which(compiler.split()[0])]


class CompilerDiagnosticsTest(CommandTestCase):
    def capture_compiler_diagnostics(self, compiler, source, status):
        """Compiles PROLOGUE + `source`, expects the exit `status`, and returns the diagnostics."""
        flags = ["-fsyntax-only", "-Wall", "-Wextra", "-Wpedantic", f"-I{ROOT}/src/include"]
        path = self.write_file("source", PROLOGUE + source)
        return self.run_command(*compiler.split(), *flags, path, status=status).stderr

    def assert_element_type_rejected(self, compiler, definition, message):
        for use in TYPED_USES:
            with self.subTest(compiler=compiler, use=use):
                source = f"{definition}\nvoid use_api(T *element) {{ {use}; }}\n"
                self.assertIn(
                    message, self.capture_compiler_diagnostics(compiler, source, status=1)
                )

    def test_macros_reject_non_trivially_copyable_type(self):
        self.assert_element_type_rejected(
            "c++ -xc++", "struct T { ~T(); };", "not trivially copyable"
        )
        source = '#include <string>\nint append_string() { return GROW_APPEND(array, std::string, "text"); }\n'
        self.assertIn(
            "not trivially copyable",
            self.capture_compiler_diagnostics("c++ -xc++", source, status=1),
        )

    def test_macros_reject_over_aligned_type(self):
        definition = "typedef struct { char byte __attribute__((aligned(%d))); } T;"
        all_uses = f"void use_api(T *element) {{ {'; '.join(TYPED_USES)}; (void)small; }}\n"
        for compiler in ["cc -xc", "c++ -xc++"]:
            self.assertEqual(
                self.capture_compiler_diagnostics(compiler, definition % 16 + all_uses, status=0),
                "",
            )
            self.assert_element_type_rejected(compiler, definition % 32, "over-aligned")

    def compile_statements(self, compiler, statements):
        source = "typedef int T;\ntypedef GROW_SMALL(T, 2) small_array;\n"
        source += "void use_api(T *element, small_array *small) {\n"
        source += "".join(f"{statement};\n" for statement in statements) + "}\n"
        return self.capture_compiler_diagnostics(compiler, source, status=0)

    def test_ignored_status_causes_warning(self):
        for compiler in select_installed_compilers(C_COMPILERS + CXX_COMPILERS):
            with self.subTest(compiler=compiler):
                diagnostics = self.compile_statements(compiler, STATUS_CALLS)
                warnings = re.findall(r"warning: .*\[-W(.*)\]", diagnostics)
                self.assertEqual(warnings, ["unused-result"] * len(STATUS_CALLS))

    def test_void_cast_and_unchecked_init_cause_no_warning(self):
        statements = [
            *(f"(void){call}" for call in STATUS_CALLS),
            "grow_array_init(array, NULL, 1)",
            "grow_deque_init(deque, NULL, 1, GROW_LAYOUT_RING)",
            "grow_segmented_init(segmented, NULL, 1)",
        ]
        for compiler in select_installed_compilers(C_COMPILERS + CXX_COMPILERS):
            with self.subTest(compiler=compiler):
                self.assertEqual(self.compile_statements(compiler, statements), "")


class SymbolVisibilityTest(CommandTestCase):
    def test_shared_library_exports_no_libgrow_symbols(self):
        source = PROLOGUE + "int append_one(void) { return GROW_APPEND(array, int, 1); }\n"
        archive = ["-Wl,--whole-archive", BUILD / "src/libgrow.a", "-Wl,--no-whole-archive"]
        flags = ["-shared", "-fPIC", f"-I{ROOT}/src/include", "-o", "user.so"]
        self.run_command("cc", *flags, self.write_file("user.c", source), *archive)
        symbols = self.run_command("nm", "-D", "--defined-only", "-j", "user.so").stdout.split()
        self.assertEqual(symbols, ["append_one"])
