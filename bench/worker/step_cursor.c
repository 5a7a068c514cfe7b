#include "worker/step_cursor.h"

bool step_cursor_advance(struct step_cursor *cursor)
{
    if (cursor->index == cursor->end_index)
        return false;
    const struct grow_step *step = &grow_step_list_get_steps(cursor->step_list)[cursor->index];
    if (step->kind != STEP_PACKED) {
        cursor->step = *step;
        cursor->index++;
        return true;
    }
    const struct grow_packed_step *packed_steps =
        grow_step_list_get_packed_steps(cursor->step_list);
    cursor->step = grow_step_unpack(packed_steps[step->index + cursor->packed_offset],
                                    step->value + cursor->packed_offset * STEP_VALUE_STRIDE);
    cursor->packed_offset++;
    if (cursor->packed_offset == step->round_count) {
        cursor->packed_offset = 0;
        cursor->index++;
    }
    return true;
}
