/* Implements metadata_read_json() of results/metadata_json.h. */
#include "results/metadata_json.h"
#include "util/intern.h"
#include "util/names.h"

#include <math.h>

/* Returns the interned string under `key` in `object`, or NULL. */
static const char *find_json_string(const json_t *object, const char *key)
{
    const char *value = json_string_value(json_object_get(object, key));
    return value ? intern_string(value) : nullptr;
}

/* Returns the interned string under `key` in `object`, or "" if there is none. */
static const char *get_json_string(const json_t *object, const char *key)
{
    const char *value = find_json_string(object, key);
    return value ? value : intern_string("");
}

static bool get_json_boolean(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

static size_t get_json_integer(const json_t *object, const char *key)
{
    return (size_t)json_integer_value(json_object_get(object, key));
}

/* Returns the number under `key` in `object`, or NaN if there is none. */
static double get_json_number(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

/* Stores the string that `object` has under each of the NULL-terminated `keys` in `values`. */
static void read_json_string_fields(const json_t *object, const char *const *keys,
                                    const char **values)
{
    for (size_t i = 0; keys[i]; i++)
        values[i] = get_json_string(object, keys[i]);
}

static void read_string_set(json_t *object, GPtrArray *set)
{
    const char *member;
    json_t *value;
    json_object_foreach(object, member, value) g_ptr_array_add(set, (char *)intern_string(member));
}

static void read_policy_metadata(struct run_metadata *metadata, json_t *policies)
{
    const char *name;
    json_t *entry;
    json_object_foreach(policies, name, entry)
    {
        struct subject_metadata *policy =
            metadata_ensure_subject(metadata, (struct subject_id){.name = name});
        policy->summary = find_json_string(entry, "summary");
        policy->label = find_json_string(entry, "label");
        policy->default_resize_method = find_json_string(entry, "move");
        const json_t *elem_sizes = json_object_get(entry, "elem_sizes");
        for (size_t i = 0; i < json_array_size(elem_sizes); i++) {
            const size_t elem_size = (size_t)json_integer_value(json_array_get(elem_sizes, i));
            g_array_append_val(policy->elem_sizes, elem_size);
        }
    }
}

static void read_container_metadata(struct run_metadata *metadata, json_t *containers)
{
    const char *name;
    json_t *entry;
    json_object_foreach(containers, name, entry)
    {
        struct subject_metadata *container =
            metadata_ensure_subject(metadata, (struct subject_id){name, .is_container = true});
        if (name_find_index(get_json_string(entry, "role"), role_names) == ROLE_REFERENCE)
            container->role = ROLE_REFERENCE;
        container->summary = find_json_string(entry, "summary");
        container->model_policy = find_json_string(entry, "like");
        container->build_flags = find_json_string(entry, "built_with");
    }
}

static void read_workload_metadata(struct run_metadata *metadata, json_t *object)
{
    const char *name;
    json_t *entry, *applications = json_object_get(object, "jobs");
    json_object_foreach(applications, name, entry) metadata_ensure_workload(metadata, name)
        ->application_summary = get_json_string(applications, name);

    json_object_foreach(json_object_get(object, "recorded_sites"), name, entry)
    {
        struct workload_metadata *workload = metadata_ensure_workload(metadata, name);
        workload->program_ms = get_json_number(entry, "program_ms");
        workload->heap_bytes = get_json_number(entry, "heap_bytes");
        workload->scale = get_json_number(entry, "scale");
        workload->copy_ns_per_byte = get_json_number(entry, "copy_ns_per_byte");
    }
}

static void read_unrecorded_ops(struct run_metadata *metadata, json_t *entries)
{
    const char *description, *label;
    json_t *labels, *value;
    json_object_foreach(entries, description, labels)
    {
        json_object_foreach(labels, label, value)
            metadata_add_unrecorded_ops(metadata, description, label);
    }
}

static void read_comparison_metadata(struct comparison_metadata *comparison, const json_t *object)
{
    comparison->subjects[0] =
        (struct subject_id){get_json_string(object, "a"), get_json_boolean(object, "a_is_peer")};
    comparison->subjects[1] =
        (struct subject_id){get_json_string(object, "b"), get_json_boolean(object, "b_is_peer")};
    const json_t *layouts = json_object_get(object, "compared_layouts");
    if (json_is_object(layouts)) {
        comparison->layouts[0] = get_json_string(layouts, "a");
        comparison->layouts[1] = get_json_string(layouts, "b");
    }
    const json_t *ambiguous_sides = json_object_get(object, "two_meanings");
    for (size_t i = 0; i < json_array_size(ambiguous_sides); i++) {
        const char *side = json_string_value(json_array_get(ambiguous_sides, i));
        comparison->is_name_ambiguous[0] |= g_strcmp0(side, "a") == 0;
        comparison->is_name_ambiguous[1] |= g_strcmp0(side, "b") == 0;
    }
}

static void read_gate_metadata(struct gate_metadata *gate, json_t *object)
{
    for (size_t i = 0; i < LAYER_COUNT; i++)
        gate->has_layer[i] = get_json_boolean(json_object_get(object, "layers"), layer_names[i]);
    gate->base_ref = get_json_string(object, "base_ref");
    gate->rerun_command = get_json_string(object, "rerun");
    gate->make_arguments = get_json_string(object, "make_args");
    gate->is_run_by_make = get_json_boolean(object, "by_make");
    gate->has_same_code = get_json_boolean(object, "same_code");
    read_string_set(json_object_get(object, "formulas"), gate->formula_labels);
    gate->is_base_compiled = get_json_boolean(object, "base_is_compiled");
    gate->base_commit = get_json_string(object, "base_commit");
    read_string_set(json_object_get(object, "borrowed"), gate->shared_paths);
    gate->base_reads_only_adapter = get_json_boolean(object, "only_adapter");
}

static void read_tuning_metadata(struct tuning_metadata *tuning, json_t *object)
{
    tuning->searched_count = get_json_integer(object, "searched");
    const char *spec;
    json_t *value, *expressions = json_object_get(object, "expressions");
    json_object_foreach(expressions, spec, value)
    {
        const struct tuned_policy policy = {intern_string(spec),
                                            get_json_string(expressions, spec)};
        g_array_append_val(tuning->frontier_policies, policy);
    }
    read_string_set(json_object_get(object, "present"), tuning->current_specs);
    tuning->inline_policy = find_json_string(object, "inline_rule");
}

void metadata_read_json(struct run_metadata *metadata, json_t *object)
{
    const int kind = name_find_index(get_json_string(object, "kind"), run_kind_names);
    metadata->kind = kind < 0 ? RUN_KIND_RUN : (enum run_kind)kind;
    read_json_string_fields(object, run_property_names, metadata->properties);
    read_json_string_fields(json_object_get(object, "tools"), tool_names, metadata->tool_versions);

    read_policy_metadata(metadata, json_object_get(object, "policies"));
    read_container_metadata(metadata, json_object_get(object, "peers"));
    read_workload_metadata(metadata, object);
    read_unrecorded_ops(metadata, json_object_get(object, "unrecorded"));

    metadata->focus = (struct subject_id){get_json_string(object, "focus"),
                                          get_json_boolean(object, "focus_is_peer")};
    metadata->is_brief = get_json_boolean(object, "brief");
    metadata->uses_default_resize_methods = get_json_boolean(object, "own_moves");
    metadata->pair_design.block_size = get_json_integer(object, "pairs");
    metadata->pair_design.tail_probability =
        json_number_value(json_object_get(object, "interval_tail"));

    read_comparison_metadata(&metadata->comparison, object);
    read_gate_metadata(&metadata->gate, object);
    read_tuning_metadata(&metadata->tuning, object);
}
