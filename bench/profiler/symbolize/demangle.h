/* Demangles and classifies C++ and Rust function names. */
#ifndef PROFILER_SYMBOLIZE_DEMANGLE_H
#define PROFILER_SYMBOLIZE_DEMANGLE_H

/*
 * Returns the demangled `symbol`, without parameters or a version suffix, as a new UTF-8 string;
 * the caller frees it. Also accepts a symbol that is not mangled.
 */
char *demangle_symbol(const char *symbol);

/*
 * Returns a copy of `function_name` without template or generic arguments; the caller frees it. For
 * example, "std::vector<int>::push_back" becomes "std::vector::push_back".
 */
char *strip_type_arguments(const char *function_name);

bool is_rust_symbol(const char *symbol);

/* Returns whether the demangled `function_name` belongs to the C++ or Rust standard library. */
bool is_standard_library_function(const char *function_name);

#endif
