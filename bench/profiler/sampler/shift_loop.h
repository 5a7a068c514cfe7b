/* Element shifts that are loops with no call of memmove, as measured by sampling. */
#ifndef PROFILER_SAMPLER_SHIFT_LOOP_H
#define PROFILER_SAMPLER_SHIFT_LOOP_H

#include "profiler/log.h"
#include "profiler/shift.h"

#include <glib.h>
#include <stdint.h>

struct sampled_frame {
    const char *path; /* The interned path of an ELF file; "" if it is unknown. */
    /* A file address, as symbolizer_resolve_address takes it: pc + 1 for an interrupted frame. */
    uint64_t return_address;
};

/* The shifts of one call stack. Several of these may symbolize to the same call site. */
struct shift_loop {
    /* Innermost first, starting at the frame that contains the vector's shift code. */
    struct sampled_frame frames[LOG_MAX_STACK_DEPTH];
    size_t frame_count;
    size_t inline_depth; /* The number of functions inlined into the vector's in the first frame. */
    size_t elem_size;    /* 0 if unknown. */
    GArray *groups;      /* Of struct shift_group, split by size. */
};

#endif
