#include "results/metadata.h"

#include "util/intern.h"

#include <math.h>

const char *const run_kind_names[] = {"run", "check", "compare", "tune", "record", nullptr};
const char *const run_property_names[PROPERTY_COUNT + 1] = {
    "command", "date", "version",        "commit",     "cpu",      "cores", "governor", "load",
    "kernel",  "libc", "glibc_tunables", "huge_pages", "compiler", "flags", "warm_heap"};
const char *const tool_names[TOOL_COUNT + 1] = {"google_benchmark", "hyperfine", "gnuplot",
                                                "valgrind"};
const char *const layer_names[LAYER_COUNT + 1] = {"counters", "instructions", "time"};

/* Indexed by `is_container`. */
static const struct subject_metadata default_subjects[2] = {{.role = ROLE_POLICY},
                                                            {.role = ROLE_LIBRARY}};
static const struct workload_metadata default_workload = {
    .program_ms = NAN, .heap_bytes = NAN, .scale = NAN, .copy_ns_per_byte = NAN};

static void free_subject_metadata(void *element)
{
    struct subject_metadata *subject = element;
    g_clear_pointer(&subject->elem_sizes, g_array_unref);
    g_free(subject);
}

static void clear_unrecorded_ops(void *element)
{
    struct unrecorded_ops *ops = element;
    g_ptr_array_unref(ops->policy_labels);
}

void metadata_init(struct run_metadata *metadata)
{
    const char *empty = intern_string("");
    *metadata = (struct run_metadata){
        .subjects = g_ptr_array_new_with_free_func(free_subject_metadata),
        .subjects_by_name = {g_hash_table_new(g_str_hash, g_str_equal),
                             g_hash_table_new(g_str_hash, g_str_equal)},
        .workloads = g_array_new(false, false, sizeof(struct workload_metadata)),
        .unrecorded_ops = g_array_new(false, false, sizeof(struct unrecorded_ops)),
        .focus = {.name = empty},
        .comparison = {.subjects = {{.name = empty}, {.name = empty}}},
        .gate = {.base_ref = empty,
                 .rerun_command = empty,
                 .make_arguments = empty,
                 .formula_labels = g_ptr_array_new(),
                 .base_commit = empty,
                 .shared_paths = g_ptr_array_new()},
        .tuning = {.frontier_policies = g_array_new(false, false, sizeof(struct tuned_policy)),
                   .current_specs = g_ptr_array_new()},
    };
    g_array_set_clear_func(metadata->unrecorded_ops, clear_unrecorded_ops);
    for (size_t i = 0; i < PROPERTY_COUNT; i++)
        metadata->properties[i] = empty;
    for (size_t i = 0; i < TOOL_COUNT; i++)
        metadata->tool_versions[i] = empty;
}

void metadata_clear(struct run_metadata *metadata)
{
    g_ptr_array_unref(metadata->subjects);
    g_hash_table_unref(metadata->subjects_by_name[false]);
    g_hash_table_unref(metadata->subjects_by_name[true]);
    g_array_unref(metadata->workloads);
    g_array_unref(metadata->unrecorded_ops);
    g_ptr_array_unref(metadata->gate.formula_labels);
    g_ptr_array_unref(metadata->gate.shared_paths);
    g_array_unref(metadata->tuning.frontier_policies);
    g_ptr_array_unref(metadata->tuning.current_specs);
}

struct subject_metadata *metadata_ensure_subject(struct run_metadata *metadata,
                                                 struct subject_id id)
{
    GHashTable *subjects_by_name = metadata->subjects_by_name[id.is_container];
    struct subject_metadata *subject = g_hash_table_lookup(subjects_by_name, id.name);
    if (subject)
        return subject;

    subject = g_memdup2(&default_subjects[id.is_container], sizeof *subject);
    subject->id = (struct subject_id){intern_string(id.name), id.is_container};
    if (!id.is_container)
        subject->elem_sizes = g_array_new(false, false, sizeof(size_t));
    g_ptr_array_add(metadata->subjects, subject);
    g_hash_table_insert(subjects_by_name, (char *)subject->id.name, subject);
    return subject;
}

const struct subject_metadata *metadata_get_subject(const struct run_metadata *metadata,
                                                    struct subject_id id)
{
    const struct subject_metadata *subject =
        g_hash_table_lookup(metadata->subjects_by_name[id.is_container], id.name);
    return subject ? subject : &default_subjects[id.is_container];
}

void metadata_merge_policies(struct run_metadata *metadata, const struct run_metadata *other)
{
    for (size_t i = 0; i < other->subjects->len; i++) {
        const struct subject_metadata *source = other->subjects->pdata[i];
        if (source->id.is_container)
            continue;
        struct subject_metadata *policy = metadata_ensure_subject(metadata, source->id);
        if (!policy->summary)
            policy->summary = source->summary;
        if (!policy->label)
            policy->label = source->label;
        if (!policy->default_resize_method)
            policy->default_resize_method = source->default_resize_method;
    }
}

static struct workload_metadata *find_workload_metadata(const struct run_metadata *metadata,
                                                        const char *name)
{
    for (size_t i = 0; i < metadata->workloads->len; i++) {
        struct workload_metadata *workload =
            &g_array_index(metadata->workloads, struct workload_metadata, i);
        if (g_str_equal(workload->name, name))
            return workload;
    }
    return nullptr;
}

struct workload_metadata *metadata_ensure_workload(struct run_metadata *metadata, const char *name)
{
    struct workload_metadata *existing = find_workload_metadata(metadata, name);
    if (existing)
        return existing;
    struct workload_metadata workload = default_workload;
    workload.name = intern_string(name);
    g_array_append_val(metadata->workloads, workload);
    return &g_array_index(metadata->workloads, struct workload_metadata,
                          metadata->workloads->len - 1);
}

const struct workload_metadata *metadata_get_workload(const struct run_metadata *metadata,
                                                      const char *name)
{
    const struct workload_metadata *workload = find_workload_metadata(metadata, name);
    return workload ? workload : &default_workload;
}

void metadata_add_unrecorded_ops(struct run_metadata *metadata, const char *description,
                                 const char *policy_label)
{
    GArray *entries = metadata->unrecorded_ops;
    description = intern_string(description);
    size_t index = 0;
    while (index < entries->len &&
           g_array_index(entries, struct unrecorded_ops, index).description != description)
        index++;
    if (index == entries->len) {
        const struct unrecorded_ops entry = {description, g_ptr_array_new()};
        g_array_append_val(entries, entry);
    }
    string_set_add_member(g_array_index(entries, struct unrecorded_ops, index).policy_labels,
                          policy_label);
}

const struct tuned_policy *metadata_find_tuned_policy(const struct run_metadata *metadata,
                                                      const char *spec)
{
    const GArray *policies = metadata->tuning.frontier_policies;
    for (size_t i = 0; i < policies->len; i++) {
        const struct tuned_policy *policy = &g_array_index(policies, struct tuned_policy, i);
        if (g_str_equal(policy->spec, spec))
            return policy;
    }
    return nullptr;
}

bool string_set_has_member(const GPtrArray *set, const char *text)
{
    return g_ptr_array_find((GPtrArray *)set, intern_string(text), nullptr);
}

void string_set_add_member(GPtrArray *set, const char *text)
{
    if (!string_set_has_member(set, text))
        g_ptr_array_add(set, (char *)intern_string(text));
}
