#include "policy/fit/transitions.h"

#include <string.h>

constexpr int MAX_STRATUM_SIZE = 32;
constexpr int MAGNITUDE_COUNT = 64; /* The magnitude of a size is its number of bits. */
constexpr size_t RESERVOIR_SIZE = 1 << 17;
constexpr size_t UNKNOWN_CAPACITY = SIZE_MAX;

typedef void transition_visitor(const struct transition *transition, void *user_data);

struct transition_reader {
    transition_visitor *visit;
    void *user_data;
    GArray *extents; /* Of struct array_extent: the state of each array after its latest row. */
};

struct stratified_sampler {
    transition_predicate *filter;
    const void *user_data;
    /* Arrays of struct transition or NULL, by op, whether the row resizes, and size magnitude. */
    GArray *strata[STEP_LAST_OP][2][MAGNITUDE_COUNT];
};

struct transition_reservoir {
    GArray *transitions;
    size_t input_count;
    GRand *rng;
};

/*
 * A step_sink callback. Passes the transition for `step` to `reader->visit` if the capacities
 * before and after the row are known and valid.
 */
static bool convert_step_to_transition(void *user_data, const struct grow_step *step,
                                       const struct observation *observation, GError **)
{
    const struct transition_reader *reader = user_data;
    if (!observation)
        return true;
    if (step->array_index >= reader->extents->len)
        g_array_set_size(reader->extents, step->array_index + 1);
    struct array_extent *extent =
        &g_array_index(reader->extents, struct array_extent, step->array_index);
    if (step->kind == GROW_OP_FREE) {
        *extent = (struct array_extent){};
        return true;
    }

    const bool is_valid = observation->has_capacity && !observation->has_size_mismatch &&
                          observation->capacity >= observation->size;
    const struct transition transition = {
        .op = step->kind,
        .round_count = step->round_count,
        .index = step->index,
        .count = step->count,
        .before = *extent,
        .after = {.size = observation->size,
                  .capacity = is_valid ? observation->capacity : UNKNOWN_CAPACITY}};
    *extent = transition.after;
    if (is_valid && transition.before.capacity != UNKNOWN_CAPACITY)
        reader->visit(&transition, reader->user_data);
    return true;
}

static bool visit_transitions(const struct workload *trace, transition_visitor *visit,
                              void *user_data, GError **error)
{
    g_autoptr(GArray) extents = g_array_new(false, true, sizeof(struct array_extent));
    struct transition_reader reader = {.visit = visit, .user_data = user_data, .extents = extents};
    const struct step_sink sink = {.emit_step = convert_step_to_transition,
                                   .user_data = &reader,
                                   .accepts_size_mismatch = true};
    return trace->kind->stream_steps(trace, 0, &sink, error);
}

/*
 * Adds `transition` to its stratum, unless the stratum has MAX_STRATUM_SIZE entries or already
 * contains an equal transition.
 */
static void add_transition_to_stratum(const struct transition *transition, void *user_data)
{
    struct stratified_sampler *sampler = user_data;
    if (sampler->filter && !sampler->filter(transition, sampler->user_data))
        return;
    const bool is_resize = transition->before.capacity != transition->after.capacity;
    const size_t magnitude = g_bit_storage(transition->before.size) % MAGNITUDE_COUNT;
    GArray **stratum = &sampler->strata[transition->op][is_resize][magnitude];
    if (!*stratum)
        *stratum = g_array_new(false, false, sizeof *transition);
    if ((*stratum)->len >= MAX_STRATUM_SIZE)
        return;
    for (size_t i = 0; i < (*stratum)->len; i++) {
        if (memcmp(get_transition(*stratum, i), transition, sizeof *transition) == 0)
            return;
    }
    g_array_append_vals(*stratum, transition, 1);
}

/*
 * Appends the strata of `sampler` that match `is_resize` to `transitions`, and frees those strata.
 */
static void append_and_free_strata(struct stratified_sampler *sampler, bool is_resize,
                                   GArray *transitions)
{
    for (size_t op = 0; op < STEP_LAST_OP; op++) {
        for (size_t magnitude = 0; magnitude < MAGNITUDE_COUNT; magnitude++) {
            g_autoptr(GArray) stratum = g_steal_pointer(&sampler->strata[op][is_resize][magnitude]);
            if (stratum)
                g_array_append_vals(transitions, stratum->data, stratum->len);
        }
    }
}

bool transitions_add_sample(GArray *transitions, const struct workload *trace,
                            transition_predicate *filter, const void *user_data, GError **error)
{
    g_autofree struct stratified_sampler *sampler = g_new0(struct stratified_sampler, 1);
    sampler->filter = filter;
    sampler->user_data = user_data;
    const bool ok = visit_transitions(trace, add_transition_to_stratum, sampler, error);
    /*
     * Appends the resizing rows first, so that count_mispredicted_rows() exits early for a formula
     * that mispredicts resizes.
     */
    append_and_free_strata(sampler, true, transitions);
    append_and_free_strata(sampler, false, transitions);
    return ok;
}

/*
 * Runs one step of reservoir sampling (Algorithm R) for `transition`, unless `transition` is an
 * addition that does not resize.
 */
static void add_transition_to_reservoir(const struct transition *transition, void *user_data)
{
    struct transition_reservoir *reservoir = user_data;
    if (grow_op_adds((enum grow_op)transition->op) &&
        transition->after.capacity == transition->before.capacity)
        return;
    reservoir->input_count++;
    const size_t index = (size_t)(g_rand_double(reservoir->rng) * (double)reservoir->input_count);
    if (reservoir->transitions->len < RESERVOIR_SIZE)
        g_array_append_vals(reservoir->transitions, transition, 1);
    else if (index < RESERVOIR_SIZE)
        g_array_index(reservoir->transitions, struct transition, index) = *transition;
}

/* Compares the transitions `a` and `b`, ignoring `duplicate_count`. */
static int compare_transitions(const void *a, const void *b)
{
    return memcmp(a, b, offsetof(struct transition, duplicate_count));
}

static int compare_frequency_descending(const void *a, const void *b)
{
    const struct transition *left = a, *right = b;
    return (left->duplicate_count < right->duplicate_count) -
           (left->duplicate_count > right->duplicate_count);
}

bool transitions_add_weighted_sample(GArray *transitions, const struct workload *trace,
                                     GError **error)
{
    g_autoptr(GArray) sample = g_array_new(false, false, sizeof(struct transition));
    g_autoptr(GRand) rng = g_rand_new_with_seed(1);
    struct transition_reservoir reservoir = {.transitions = sample, .rng = rng};
    if (!visit_transitions(trace, add_transition_to_reservoir, &reservoir, error))
        return false;
    g_array_sort(sample, compare_transitions);
    for (size_t i = 0; i < sample->len; i++) {
        const struct transition *transition = get_transition(sample, i);
        if (i && compare_transitions(transition, transition - 1) == 0)
            g_array_index(transitions, struct transition, transitions->len - 1).duplicate_count++;
        else
            g_array_append_vals(transitions, transition, 1);
    }
    g_array_sort(transitions, compare_frequency_descending);
    return true;
}
