"""Builds client programs against libgrow.a, and runs them, mostly under sanitizers."""

import re

from support import BUILD, ROOT, CommandTestCase

PROLOGUE = """#include <grow/deque.h>
#include <grow/small.h>
#include <pthread.h>
#include <stdlib.h>
static struct grow_array shared_array;
static void fill_array(struct grow_array *array, size_t count, int method)
{
    grow_array_init(array, grow_policy_find("tuned"), sizeof(void *));
    array->memory = grow_memories[method];
    for (size_t i = 0; i < count; i++)
        GROW_APPEND(array, void *, i % 100000 ? NULL : malloc(8));
}
"""


def read_documented_examples():
    """Returns the C code blocks of docs/c-api.md."""
    return re.findall(r"```c\n(.*?)```", (ROOT / "docs/c-api.md").read_text(), re.S)


class ClientProgramTest(CommandTestCase):
    def run_program_under_sanitizer(self, sanitizer, source, status):
        """Builds PROLOGUE + `source` as ./a.out, runs it, expects `status`, and returns stderr."""
        # libgrow itself is not instrumented, like an installed copy.
        self.write_file("main.c", PROLOGUE + source)
        flags = [f"-fsanitize={sanitizer}", "-pthread", "-g", f"-I{ROOT}/src/include"]
        self.run_command("cc", *flags, "main.c", BUILD / "src/libgrow.a")
        # Older TSan runtimes fail to start with the maximum ASLR entropy.
        launcher = ["setarch", "-R"] if sanitizer == "thread" else []
        return self.run_command(*launcher, "./a.out", status=status).stderr

    def test_leak_sanitizer_finds_pointers_in_large_array(self):
        for sanitizer in ["address", "leak"]:
            for method in ["GROW_MOVE_TIERED", "GROW_MOVE_REMAP"]:
                main = f"int main(void) {{ fill_array(&shared_array, 5000000, {method}); }}"
                self.assertEqual(self.run_program_under_sanitizer(sanitizer, main, 0), "")

    def test_asan_detects_use_after_resize_at_every_size(self):
        for count in [4, 1024, 1 << 22]:
            main = f"""int main(void) {{
                fill_array(&shared_array, {count}, GROW_MOVE_TIERED);
                void *volatile *stale = shared_array.data;
                GROW_APPEND(&shared_array, void *, NULL);
                return *stale != NULL;
            }}"""
            self.assertIn(
                "heap-use-after-free", self.run_program_under_sanitizer("address", main, 99)
            )

    def test_asan_detects_invalid_access_to_pool_blocks(self):
        main = """int main(int argc, char **argv) {
            struct grow_pool *pool = grow_pool_new(grow_policy_find("exact-fit"));
            GROW_SMALL(int, 0) first = {0}, second = {0};
            GROW_SMALL_APPEND(&first, pool, 1);
            GROW_SMALL_APPEND(&second, pool, 2);
            volatile int *element = GROW_SMALL_DATA(&first);
            int fault = argc > 1 ? *argv[1] : 0;
            if (fault == 'f') GROW_SMALL_FREE(&first, pool);
            if (fault == 'g') GROW_SMALL_APPEND(&first, pool, 3);
            int index = 0;
            if (fault == '>') index = 1;
            if (fault == '<') index = -1;
            int value = element[index];
            grow_pool_free(pool);
            return value - 1;
        }"""
        self.assertEqual(self.run_program_under_sanitizer("address", main, 0), "")
        for fault, expected_error in [
            ("f", "heap-use-after-free"),
            ("g", "heap-use-after-free"),
            (">", "heap-buffer-overflow"),
            ("<", "use-after-poison"),
        ]:
            self.assertIn(expected_error, self.run_command("./a.out", fault, status=99).stderr)

    def test_small_array_accepts_template_parameters(self):
        source = """#include <grow/segmented.h>
        #include <grow/small.h>
        #include <vector>
        struct point { int x = 1, y = 2; };
        template <class T, size_t K> bool test_element_type(grow_pool *pool, T element) {
            std::vector<GROW_SMALL(T, K)> arrays(3);
            const auto &const_array = arrays[1];
            for (int i = 0; i < 9; i++)
                if (GROW_SMALL_APPEND(&arrays[1], pool, element) ||
                    GROW_SMALL_EXTEND(&arrays[1], pool, &element, 1))
                    return false;
            return !GROW_SMALL_POP(&arrays[1], pool, &element) &&
                   !GROW_SMALL_SHRINK(&arrays[1], pool) &&
                   GROW_SMALL_SIZE(&const_array) == 17 &&
                   !memcmp(&GROW_SMALL_AT(&const_array, 16), &element, sizeof element);
        }
        int get_first(const GROW_SMALL(int, 2) * array) { return GROW_SMALL_AT(array, 0); }
        int main() {
            grow_pool *pool = grow_pool_new(grow_policy_find("tuned"));
            bool ok = test_element_type<char, 0>(pool, 'a') &&
                      test_element_type<point, 3>(pool, point());
            grow_pool_free(pool);
            return !ok;
        }"""
        flags = ["-std=c++11", "-O2", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"]
        files = [self.write_file("main.cc", source), BUILD / "src/libgrow.a"]
        self.run_command("c++", *flags, f"-I{ROOT}/src/include", *files)
        self.run_command("./a.out")

    def test_tsan_reports_race_only_for_shared_array(self):
        # Relaxed atomics serialize the threads without a happens-before edge that hides the race.
        main = """static long next_thread;
        static void *run_thread(void *thread_index) {
            struct grow_array local_array;
            while (__atomic_load_n(&next_thread, __ATOMIC_RELAXED) != (long)thread_index) continue;
            SHARED_ACCESS;
            __atomic_fetch_add(&next_thread, 1, __ATOMIC_RELAXED);
            while (__atomic_load_n(&next_thread, __ATOMIC_RELAXED) != 3) continue;
            for (size_t count = 3; count < 3000000; count *= 30) {
                fill_array(&local_array, count, count % 4 ? GROW_MOVE_TIERED : GROW_MOVE_REMAP);
                grow_array_free(&local_array);
            }
            return NULL;
        }
        int main(void) {
            pthread_t threads[3];
            fill_array(&shared_array, 100000, GROW_MOVE_REMAP);
            for (long i = 0; i < 3; i++) pthread_create(&threads[i], NULL, run_thread, (void *)i);
            for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
        }"""
        self.assertEqual(
            self.run_program_under_sanitizer("thread", main.replace("SHARED_ACCESS", ""), 0), ""
        )
        racy_main = main.replace(
            "SHARED_ACCESS", "GROW_AT(&shared_array, void *, 5) = &local_array"
        )
        self.assertIn("data race", self.run_program_under_sanitizer("thread", racy_main, 66))

    def test_documented_resize_method_enforces_budget(self):
        custom_method = read_documented_examples()[1]
        main = """int main(void) {
            grow_array_init(&shared_array, grow_policy_find("doubling"), 1);
            shared_array.memory = &budgeted;
            while (GROW_INSERT(&shared_array, char, shared_array.size, 1) == GROW_OK) continue;
            size_t size = shared_array.size;
            grow_array_free(&shared_array);
            return size != 1 << 20 || left != 1 << 20;
        }"""
        self.assertEqual(self.run_program_under_sanitizer("address", custom_method + main, 0), "")

    def test_documented_small_array_example_runs(self):
        example = read_documented_examples()[2]
        self.assertEqual(self.run_program_under_sanitizer("address", example, 0), "")
        self.assertEqual(self.run_command("./a.out").stdout, "last 999\n")

    def test_library_has_no_mutable_globals(self):
        symbols = self.run_command("objdump", "-t", BUILD / "src/libgrow.a").stdout.splitlines()
        rows = [line.replace(" .hidden ", " ").split() for line in symbols]
        writable_sections = {".bss", ".data", ".data.rel", ".data.rel.local", ".tbss", ".tdata"}
        names = {row[-1] for row in rows if len(row) > 3 and row[-3] in writable_sections}
        # `empty_buffer` is a sentinel: only its address is used.
        self.assertEqual(names - writable_sections, {"empty_buffer"})
