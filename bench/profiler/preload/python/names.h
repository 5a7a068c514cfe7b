/* Copies the file and function names of Python code objects to the log. */
#ifndef PROFILER_PRELOAD_PYTHON_NAMES_H
#define PROFILER_PRELOAD_PYTHON_NAMES_H

#include "profiler/preload/python/interpreter.h"

struct python_code_names {
    uint32_t path_text_id, name_text_id; /* As in struct log_key; 0 if the log is full. */
    bool is_standard_library;
};

/* Interns the names of `code` as TEXT nodes. Calls nothing that allocates or needs the GIL. */
struct python_code_names python_intern_code_names(const struct python_object *code);

/* Returns whether the path of the source file of `code` ends with the ASCII string `suffix`. */
bool python_code_has_path_suffix(const struct python_object *code, const char *suffix);

#endif
