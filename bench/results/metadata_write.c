/* Implements metadata_write_json() of results/metadata_json.h. */
#include "results/metadata_json.h"

#include <math.h>

/*
 * Stores each non-empty element of `values` in `object` under the corresponding element of `keys`.
 * `keys` is NULL-terminated.
 */
static void write_json_string_fields(json_t *object, const char *const *keys,
                                     const char *const *values)
{
    for (size_t i = 0; keys[i]; i++) {
        if (*values[i])
            json_object_set_new(object, keys[i], json_string(values[i]));
    }
}

/* Returns the object under `key` in `parent`, and adds an empty one if there is none. */
static json_t *get_or_create_json_object(json_t *parent, const char *key)
{
    if (!json_object_get(parent, key))
        json_object_set_new(parent, key, json_object());
    return json_object_get(parent, key);
}

/* Returns a new JSON object that maps each member of `set` to true. */
static json_t *encode_string_set(const GPtrArray *set)
{
    json_t *object = json_object();
    for (size_t i = 0; i < set->len; i++)
        json_object_set_new(object, set->pdata[i], json_true());
    return object;
}

static void write_subject_metadata(json_t *object, const struct subject_metadata *subject)
{
    json_t *entry = json_pack("{ss ss* ss* ss* ss* ss*}", "role", role_names[subject->role], //
                              "label", subject->label,                                       //
                              "like", subject->model_policy,                                 //
                              "summary", subject->summary,                                   //
                              "move", subject->default_resize_method,                        //
                              "built_with", subject->build_flags);
    if (!subject->id.is_container) {
        json_t *elem_sizes = json_array();
        for (size_t i = 0; i < subject->elem_sizes->len; i++) {
            const size_t elem_size = g_array_index(subject->elem_sizes, size_t, i);
            json_array_append_new(elem_sizes, json_integer((json_int_t)elem_size));
        }
        json_object_set_new(entry, "elem_sizes", elem_sizes);
    }
    json_t *section =
        get_or_create_json_object(object, subject->id.is_container ? "peers" : "policies");
    json_object_set_new(section, subject->id.name, entry);
}

static void write_workload_metadata(json_t *object, const struct workload_metadata *workload)
{
    if (workload->application_summary)
        json_object_set_new(get_or_create_json_object(object, "jobs"), workload->name,
                            json_string(workload->application_summary));
    if (!isnan(workload->program_ms))
        json_object_set_new(get_or_create_json_object(object, "recorded_sites"), workload->name,
                            json_pack("{sf sf sf sf}", "program_ms", workload->program_ms,
                                      "heap_bytes", workload->heap_bytes, "scale", workload->scale,
                                      "copy_ns_per_byte", workload->copy_ns_per_byte));
}

static void write_comparison_metadata(json_t *object, const struct comparison_metadata *comparison)
{
    const struct subject_id a = comparison->subjects[0], b = comparison->subjects[1];
    json_t *ambiguous_sides = json_array();
    if (comparison->is_name_ambiguous[0])
        json_array_append_new(ambiguous_sides, json_string("a"));
    if (comparison->is_name_ambiguous[1])
        json_array_append_new(ambiguous_sides, json_string("b"));
    json_object_set_new(object, "a", json_string(a.name));
    json_object_set_new(object, "a_is_peer", json_boolean(a.is_container));
    json_object_set_new(object, "b", json_string(b.name));
    json_object_set_new(object, "b_is_peer", json_boolean(b.is_container));
    json_object_set_new(object, "two_meanings", ambiguous_sides);
    if (comparison->layouts[0])
        json_object_set_new(
            object, "compared_layouts",
            json_pack("{ss ss}", "a", comparison->layouts[0], "b", comparison->layouts[1]));
}

static void write_gate_metadata(json_t *object, const struct gate_metadata *gate)
{
    json_object_set_new(object, "rerun", json_string(gate->rerun_command));
    json_object_set_new(object, "make_args", json_string(gate->make_arguments));
    json_object_set_new(object, "base_ref", json_string(gate->base_ref));
    json_object_set_new(object, "by_make", json_boolean(gate->is_run_by_make));
    for (size_t i = 0; i < LAYER_COUNT; i++)
        json_object_set_new(get_or_create_json_object(object, "layers"), layer_names[i],
                            json_boolean(gate->has_layer[i]));
    json_object_set_new(object, "formulas", encode_string_set(gate->formula_labels));
    json_object_set_new(object, "same_code", json_boolean(gate->has_same_code));
    if (!gate->is_base_compiled)
        return;
    json_object_set_new(object, "base_is_compiled", json_true());
    json_object_set_new(object, "base_commit", json_string(gate->base_commit));
    json_object_set_new(object, "borrowed", encode_string_set(gate->shared_paths));
    json_object_set_new(object, "only_adapter", json_boolean(gate->base_reads_only_adapter));
}

static void write_tuning_metadata(json_t *object, const struct tuning_metadata *tuning)
{
    json_object_set_new(object, "present", encode_string_set(tuning->current_specs));
    json_t *expressions = get_or_create_json_object(object, "expressions");
    for (size_t i = 0; i < tuning->frontier_policies->len; i++) {
        const struct tuned_policy *policy =
            &g_array_index(tuning->frontier_policies, struct tuned_policy, i);
        json_object_set_new(expressions, policy->spec, json_string(policy->expression));
    }
    json_object_set_new(object, "searched", json_integer((json_int_t)tuning->searched_count));
    if (tuning->inline_policy)
        json_object_set_new(object, "inline_rule", json_string(tuning->inline_policy));
}

void metadata_write_json(const struct run_metadata *metadata, json_t *object)
{
    json_object_set_new(object, "kind", json_string(run_kind_names[metadata->kind]));
    write_json_string_fields(object, run_property_names, metadata->properties);
    if (metadata->kind != RUN_KIND_RECORD)
        write_json_string_fields(get_or_create_json_object(object, "tools"), tool_names,
                                 metadata->tool_versions);

    /* results/migration.c identifies the oldest runs by the absence of this key. */
    get_or_create_json_object(object, "peers");
    for (size_t i = 0; i < metadata->subjects->len; i++)
        write_subject_metadata(object, metadata->subjects->pdata[i]);
    for (size_t i = 0; i < metadata->workloads->len; i++)
        write_workload_metadata(object,
                                &g_array_index(metadata->workloads, struct workload_metadata, i));
    for (size_t i = 0; i < metadata->unrecorded_ops->len; i++) {
        const struct unrecorded_ops *ops =
            &g_array_index(metadata->unrecorded_ops, struct unrecorded_ops, i);
        json_object_set_new(get_or_create_json_object(object, "unrecorded"), ops->description,
                            encode_string_set(ops->policy_labels));
    }

    if (*metadata->focus.name) {
        json_object_set_new(object, "focus", json_string(metadata->focus.name));
        json_object_set_new(object, "focus_is_peer", json_boolean(metadata->focus.is_container));
    }
    if (metadata->is_brief)
        json_object_set_new(object, "brief", json_true());
    const struct pair_design design = metadata->pair_design;
    if (design.block_size) {
        json_object_set_new(object, "pairs", json_integer((json_int_t)design.block_size));
        json_object_set_new(object, "interval_tail", json_real(design.tail_probability));
    }
    if (metadata->kind == RUN_KIND_COMPARE || metadata->kind == RUN_KIND_TUNE)
        json_object_set_new(object, "own_moves",
                            json_boolean(metadata->uses_default_resize_methods));

    if (metadata->kind == RUN_KIND_COMPARE)
        write_comparison_metadata(object, &metadata->comparison);
    else if (metadata->kind == RUN_KIND_CHECK)
        write_gate_metadata(object, &metadata->gate);
    else if (metadata->kind == RUN_KIND_TUNE)
        write_tuning_metadata(object, &metadata->tuning);
}
