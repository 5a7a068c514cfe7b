/* A lower bound on append time: the same stores, with no capacity check, to prefaulted memory. */
#include "subjects/fail.h"
#include "subjects/subject.h"

struct preallocated_array {
    void *data;
    size_t size;
};

static void *arena;

/* Maps and prefaults memory for every append in `step_list`. Returns a skip reason, or NULL. */
static const char *allocate_arena(const struct grow_step_list *step_list, size_t elem_size)
{
    if (step_list->array_count > 1 || step_list->setup_step_count ||
        step_list->kind_mask != 1U << GROW_OP_APPEND)
        return "this subject only appends to a single array, with no setup steps";
    const size_t arena_bytes = step_list->op_count * elem_size;
    const struct grow_memory *remap = grow_memories[GROW_MOVE_REMAP];
    arena = remap->resize(remap->context, NULL, arena_bytes, 0, 0, arena_bytes);
    if (!arena)
        subject_fail(GROW_ENOMEM);
    memset(arena, 1, arena_bytes);
    return NULL;
}

#define ARRAY struct preallocated_array
#define ARRAY_PREPARE allocate_arena
#define ARRAY_INIT(a) (*(a) = (struct preallocated_array){arena, 0})
#define ARRAY_FREE(a) (void)(a)
#define ARRAY_SIZE(a) ((a)->size)
#define ARRAY_AT(a, index) (((ITEM *)(a)->data)[index])
#define ARRAY_APPEND(a, item) (ARRAY_AT(a, (a)->size++) = *(item))
