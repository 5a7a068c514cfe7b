#include "workload/microbenchmarks.h"

/* The fields of a struct grow_step that vary between microbenchmarks. */
struct step_template {
    uint32_t kind;
    size_t round_count;
    size_t count; /* The operand of a bulk op; 1 for any other step kind. */
};

static bool emit_steps_from_templates(const struct step_sink *sink,
                                      const struct step_template *templates, size_t step_count,
                                      GError **error)
{
    for (size_t i = 0; i < step_count; i++) {
        const struct grow_step step = {.kind = templates[i].kind,
                                       .array_count = 1,
                                       .round_count = templates[i].round_count,
                                       .count = templates[i].count};
        if (!sink->emit_step(sink->user_data, &step, nullptr, error))
            return false;
    }
    return true;
}

/*
 * Defines the stream function `name` from a list of step_template initializers. The initializers
 * can use `n`, the size, and `k`, the workload's parameter, which defaults to `n`.
 */
#define DEFINE_STREAM(name, ...)                                                             \
    bool name(const struct workload *workload, size_t n, const struct step_sink *sink,       \
              GError **error)                                                                \
    {                                                                                        \
        [[maybe_unused]] const size_t k = workload->has_parameter ? workload->parameter : n; \
        const struct step_template templates[] = {__VA_ARGS__};                              \
        return emit_steps_from_templates(sink, templates, G_N_ELEMENTS(templates), error);   \
    }

// clang-format off
#define END_SETUP {STEP_END_SETUP, 0, 0}

DEFINE_STREAM(stream_append,       {GROW_OP_APPEND, n, 1})
DEFINE_STREAM(stream_pop_tail,     {GROW_OP_APPEND, n, 1}, END_SETUP, {GROW_OP_POP, MIN(k, n), 1})
DEFINE_STREAM(stream_pop_head,     {GROW_OP_APPEND, n, 1}, END_SETUP,
                                   {GROW_OP_POP_FRONT, MIN(k, n), 1})
DEFINE_STREAM(stream_insert_head,  {GROW_OP_INSERT, n, 1})
DEFINE_STREAM(stream_queue,        {GROW_OP_APPEND, n, 1}, END_SETUP, {STEP_QUEUE, k, 1})
DEFINE_STREAM(stream_extend,       {GROW_OP_EXTEND, n / k, k}, {GROW_OP_EXTEND, n % k > 0, n % k})
DEFINE_STREAM(stream_presize,      {GROW_OP_NEW, 1, n})
DEFINE_STREAM(stream_repeat,       {GROW_OP_NEW, 1, 1}, END_SETUP, {GROW_OP_REPEAT, 1, n})
DEFINE_STREAM(stream_thrash,       {GROW_OP_APPEND, n, 1}, {STEP_FILL, 1, 1}, END_SETUP,
                                   {STEP_THRASH, k, 1})
DEFINE_STREAM(stream_reserve_loop, {STEP_RESERVE_LOOP, n, 1})
DEFINE_STREAM(stream_read_random,  {GROW_OP_APPEND, n, 1}, END_SETUP,
                                   {STEP_READ_RANDOM, n ? k : 0, 1})
// clang-format on
