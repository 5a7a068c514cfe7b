/* An iterator over a range of a step list. It expands each STEP_PACKED into individual steps. */
#ifndef WORKER_STEP_CURSOR_H
#define WORKER_STEP_CURSOR_H

#include "protocol/step.h"

struct step_cursor {
    const struct grow_step_list *step_list;
    size_t index, end_index; /* The range of steps that remains. */
    size_t packed_offset;    /* The position within the step at `index`, if that is STEP_PACKED. */
    struct grow_step step;   /* The current step. */
};

/* Returns a cursor over all steps of `step_list`, positioned before the first step. */
static inline struct step_cursor step_cursor_create(const struct grow_step_list *step_list)
{
    return (struct step_cursor){.step_list = step_list, .end_index = step_list->step_count};
}

/* Stores the next step in `cursor->step`. Returns false at the end of the range. */
bool step_cursor_advance(struct step_cursor *cursor);

#endif
