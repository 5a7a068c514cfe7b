/* Recognizes the shift loops of std::vector from the function names in a stack. */
#ifndef PROFILER_SAMPLER_RECOGNITION_H
#define PROFILER_SAMPLER_RECOGNITION_H

#include "profiler/sampler/stack_snapshot.h"
#include "profiler/symbolize/symbolizer.h"

struct loop_match {
    size_t loop_index;   /* The index of the frame that contains the loop. */
    size_t vector_index; /* The index of the frame that contains the member function of vector. */
    size_t inline_depth; /* The number of functions inlined into that function at the address. */
    size_t elem_size;    /* From the debug information; 0 if unknown. */
    bool is_insert;
    /* The address is in that function itself, to which a compiler may attribute part of a loop. */
    bool is_ambiguous;
};

/*
 * If the unwound `snapshot` is in a shift loop, sets `match` and returns a new string that is equal
 * for all samples of that loop under the same callers. Otherwise returns NULL.
 */
char *recognize_shift_loop(struct symbolizer *symbolizer, const struct stack_snapshot *snapshot,
                           struct loop_match *match);

#endif
