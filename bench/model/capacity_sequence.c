#include "model/capacity_sequence.h"

#include "plan.h"

bool capacity_sequence_advance(struct capacity_sequence *sequence)
{
    if (sequence->capacity >= sequence->max_size ||
        sequence->step_count >= sequence->max_step_count)
        return false;
    const struct grow_request request =
        grow_make_append_request(sequence->capacity, sequence->elem_size);
    size_t new_capacity;
    if (grow_query_policy(sequence->policy, &request, &new_capacity) != GROW_OK)
        return false;

    sequence->step_count++;
    sequence->old_capacity = sequence->capacity;
    sequence->size = request.need;
    sequence->capacity = new_capacity;
    return true;
}
