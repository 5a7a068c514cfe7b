/* Symbolizes a call stack, and truncates it to the frames that identify a call site. */
#ifndef PROFILER_SYMBOLIZE_CALL_STACK_H
#define PROFILER_SYMBOLIZE_CALL_STACK_H

#include "profiler/reader.h"
#include "profiler/sampler/shift_loop.h"
#include "profiler/symbolize/symbolizer.h"
#include "results/profile.h"

/* The strings are interned. Lists of frames are innermost first, and separated by " < ". */
struct call_stack {
    const char *call_site_key; /* Identifies the call site; shared by all of its call stacks. */
    const char *frames;
    /*
     * The frames outside the standard library and the allocation wrappers. Equals `frames` if there
     * are no such frames.
     */
    const char *user_frames;
    /* The ELF file of the first user frame if that file has no line tables; otherwise NULL. */
    const char *file_without_lines;
    /* The lowercase function and file names up to the first user frame, for policy inference. */
    const char *name_hints;
    /* The standard library function that the first user frame calls; "" if there is none. */
    const char *library_function;
    struct call_site_source source;
    /* The file and the line of the innermost Python frame; NULL and 0 if there is none. */
    const char *python_path;
    uint64_t python_line;
    bool is_in_sort; /* A standard library algorithm reorders the elements. */
    /* The stack is in CPython or its standard library, and no user code leads to it. */
    bool is_python_internal;
    bool starts_in_libc;
    bool starts_in_standard_library;
};

struct call_stack call_stack_symbolize(const struct profile_log *profile_log,
                                       struct symbolizer *symbolizer, uint32_t stack_id);

struct call_stack call_stack_symbolize_loop(const struct shift_loop *loop,
                                            struct symbolizer *symbolizer);

#endif
