/* The properties of an executable or library that determine whether it can be profiled. */
#ifndef PROFILER_BINARY_H
#define PROFILER_BINARY_H

struct binary_properties {
    bool is_static;
    bool has_foreign_abi; /* Whether the word size or libc is incompatible with the profiler. */
    bool is_privileged;   /* Whether exec changes the user ID, group ID or capabilities. */
    bool needs_libasan;
};

/* Searches PATH for `program`, and returns its properties. All are false if it is not found. */
struct binary_properties binary_inspect_program(const char *program);

/* Returns the name of the sanitizer whose runtime is linked into the file at `path`, or NULL. */
const char *binary_find_sanitizer(const char *path);

#endif
