/* Resolves code addresses to functions, source files and lines, using only local ELF files. */
#ifndef PROFILER_SYMBOLIZE_SYMBOLIZER_H
#define PROFILER_SYMBOLIZE_SYMBOLIZER_H

#include <glib.h>
#include <stdint.h>

/* A source-level stack frame. With inlining, one address has several. The strings are interned. */
struct source_frame {
    const char *function_name; /* Demangled, with type arguments; NULL if it is unknown. */
    /* One of the forms "push (vec.c:12)", "push (libvec.so+0x1a2)" and "libvec.so+0x1a2". */
    const char *label;
    const char *short_name; /* `function_name` without type arguments; "" if it is unknown. */
    const char *location; /* The form "vec.c:12" if `has_line`, and otherwise "libvec.so+0x1a2". */
    size_t class_argument_size; /* sizeof(T) in a member function of std::vector<T>, or 0. */
    bool has_line;
    bool module_has_lines; /* The executable or shared library has debug information. */
    bool is_standard_library;
    bool is_libc;
    bool is_rust;
};

/*
 * Returns a new symbolizer, which caches opened ELF files and resolved addresses; the caller frees
 * it.
 */
struct symbolizer *symbolizer_new(void);
void symbolizer_free(struct symbolizer *symbolizer);

/*
 * Returns a nonempty array of struct source_frame for `return_address` in the ELF file at `path`,
 * innermost first. `symbolizer` owns the array. `path` is "" if the file is unknown.
 */
const GArray *symbolizer_resolve_address(struct symbolizer *symbolizer, const char *path,
                                         uint64_t return_address);

#endif
