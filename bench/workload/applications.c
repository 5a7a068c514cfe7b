#include "workload/applications.h"

#include "workload/distributions.h"

struct application_generator {
    const struct step_sink *sink;
    GError **error;
    size_t remaining_element_count;
    struct rng rng;
    bool has_failed; /* The sink returned an error. Later steps are discarded. */
};

static struct application_generator create_application_generator(size_t element_count,
                                                                 uint64_t seed,
                                                                 const struct step_sink *sink,
                                                                 GError **error)
{
    return (struct application_generator){
        .sink = sink, .error = error, .remaining_element_count = element_count, .rng = {seed}};
}

static bool should_generate_more_steps(const struct application_generator *generator)
{
    return generator->remaining_element_count && !generator->has_failed;
}

static void emit_step(struct application_generator *generator, struct grow_step step)
{
    const struct step_sink *sink = generator->sink;
    if (!generator->has_failed)
        generator->has_failed = !sink->emit_step(sink->user_data, &step, nullptr, generator->error);
}

/* Emits an `op` that adds MIN(`requested_count`, `remaining_element_count`) elements. */
static void emit_addition_step(struct application_generator *generator, enum grow_op op,
                               size_t array_index, size_t requested_count)
{
    const size_t element_count = MIN(requested_count, generator->remaining_element_count);
    generator->remaining_element_count -= element_count;
    emit_step(generator, make_step(op, (uint32_t)array_index, 0, element_count));
}

static void emit_read_and_free_steps(struct application_generator *generator, uint32_t array_index,
                                     size_t array_count)
{
    struct grow_step step = {
        .array_index = array_index, .array_count = array_count, .round_count = 1};
    step.kind = STEP_READ_ENDS;
    emit_step(generator, step);
    step.kind = GROW_OP_FREE;
    emit_step(generator, step);
}

static void emit_read_all_arrays_step(struct application_generator *generator)
{
    emit_step(generator, (struct grow_step){.kind = STEP_READ, .round_count = 1});
}

bool stream_tree(const struct workload *, size_t n, const struct step_sink *sink, GError **error)
{
    struct application_generator generator = create_application_generator(n, 1, sink, error);
    while (should_generate_more_steps(&generator)) {
        emit_addition_step(&generator, GROW_OP_APPEND, 0, draw_node_length(&generator.rng));
        emit_step(&generator, (struct grow_step){.kind = STEP_NEW_ARRAYS});
    }
    emit_read_all_arrays_step(&generator);
    return !generator.has_failed;
}

bool stream_scratch(const struct workload *, size_t n, const struct step_sink *sink, GError **error)
{
    struct application_generator generator = create_application_generator(n, 2, sink, error);
    while (should_generate_more_steps(&generator)) {
        emit_addition_step(&generator, GROW_OP_APPEND, 0, draw_scratch_length(&generator.rng));
        emit_addition_step(&generator, GROW_OP_APPEND, 1, draw_scratch_length(&generator.rng));
        emit_read_and_free_steps(&generator, 1, 1);
        emit_read_and_free_steps(&generator, 0, 1);
    }
    return !generator.has_failed;
}

bool stream_strings(const struct workload *, size_t n, const struct step_sink *sink, GError **error)
{
    struct application_generator generator = create_application_generator(n, 3, sink, error);
    while (should_generate_more_steps(&generator)) {
        const size_t piece_count = draw_string_piece_count(&generator.rng);
        for (size_t i = 0; i < piece_count && generator.remaining_element_count; i++)
            emit_addition_step(&generator, GROW_OP_EXTEND, 0,
                               draw_string_piece_length(&generator.rng));
        emit_step(&generator, (struct grow_step){.kind = STEP_NEW_ARRAYS});
    }
    return !generator.has_failed;
}

bool stream_index(const struct workload *, size_t n, const struct step_sink *sink, GError **error)
{
    struct application_generator generator = create_application_generator(n, 4, sink, error);
    const size_t array_count = get_index_array_count(n);
    /*
     * Appending 0 elements at the last array index creates all `array_count` arrays, including the
     * arrays that receive no element.
     */
    emit_addition_step(&generator, GROW_OP_APPEND, array_count - 1, 0);
    while (should_generate_more_steps(&generator))
        emit_addition_step(&generator, GROW_OP_APPEND,
                           draw_zipf_array_index(&generator.rng, array_count), 1);
    emit_read_all_arrays_step(&generator);
    return !generator.has_failed;
}

bool stream_columns(const struct workload *, size_t n, const struct step_sink *sink, GError **error)
{
    struct application_generator generator = create_application_generator(n, 5, sink, error);
    while (should_generate_more_steps(&generator)) {
        /*
         * If `remaining_element_count` is below TABLE_COLUMN_COUNT, the last table has one row of
         * `remaining_element_count` columns.
         */
        const size_t column_count = MIN(generator.remaining_element_count, TABLE_COLUMN_COUNT);
        const size_t row_count = grow_min(draw_table_row_count(&generator.rng, n),
                                          generator.remaining_element_count / column_count);
        generator.remaining_element_count -= column_count * row_count;
        const struct grow_step step = {.kind = GROW_OP_APPEND,
                                       .array_count = column_count,
                                       .round_count = row_count,
                                       .count = 1};
        emit_step(&generator, step);
        emit_read_and_free_steps(&generator, 0, column_count);
    }
    return !generator.has_failed;
}
