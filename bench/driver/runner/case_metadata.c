#include "driver/runner/case_metadata.h"

#include "driver/build/adapter.h"
#include "model/capacity_sequence.h"
#include "util/intern.h"

/* The maximum step count and the maximum array size of a stored capacity sequence. */
constexpr size_t MAX_GROWTH_STEP_COUNT = 1024;
constexpr size_t MAX_GROWTH_SIZE = 1000000000;

static void store_growth_steps(struct run *run, const struct bench_case *bench_case)
{
    const size_t elem_size = bench_case->key.elem_size;
    const size_t policy_max_size = policy_get_max_size(bench_case->policy_spec, elem_size);
    struct capacity_sequence sequence = {.policy = bench_case->policy_spec->policy,
                                         .elem_size = elem_size,
                                         .max_size = MIN(MAX_GROWTH_SIZE, policy_max_size),
                                         .max_step_count = MAX_GROWTH_STEP_COUNT};
    while (capacity_sequence_advance(&sequence)) {
        const struct growth_step step = {.subject = bench_case->key.subject,
                                         .elem_size = elem_size,
                                         .size = sequence.size,
                                         .capacity = sequence.capacity};
        g_array_append_val(run->growth_steps, step);
    }
}

static void store_workload_metadata(struct run *run, const struct workload *workload)
{
    if (workload->kind->application_default_n)
        metadata_ensure_workload(&run->metadata, workload->name)->application_summary =
            workload->kind->summary;
    const struct call_site_metadata *call_site = &workload->call_site;
    if (call_site->program_ms > 0) {
        struct workload_metadata *metadata =
            metadata_ensure_workload(&run->metadata, workload->name);
        metadata->program_ms = call_site->program_ms;
        metadata->heap_bytes = call_site->heap_bytes;
        metadata->scale = call_site->scale;
        metadata->copy_ns_per_byte = call_site->copy_ns_per_byte;
    }
}

static void set_container_metadata(struct subject_metadata *metadata, const struct subject *subject)
{
    metadata->model_policy = subject->model_policy;
    metadata->summary = subject->summary;
    if (subject->adapter_path) {
        g_autofree char *variables = adapter_format_build_variables(subject);
        metadata->build_flags = intern_string(variables);
    }
}

static void set_policy_metadata(struct subject_metadata *metadata,
                                const struct policy_spec *policy_spec)
{
    metadata->label = policy_spec->label;
    metadata->summary = policy_spec->policy->summary;
    metadata->default_resize_method = resize_method_names[policy_spec->policy->move];
}

static bool has_elem_size(const struct subject_metadata *metadata, size_t elem_size)
{
    for (size_t i = 0; i < metadata->elem_sizes->len; i++) {
        if (g_array_index(metadata->elem_sizes, size_t, i) == elem_size)
            return true;
    }
    return false;
}

void store_case_metadata(struct run *run, const struct bench_case *bench_case)
{
    store_workload_metadata(run, bench_case->workload);
    struct subject_metadata *metadata =
        metadata_ensure_subject(&run->metadata, subject_get_id(bench_case->subject));
    metadata->role = bench_case->subject->role;
    if (case_is_container(bench_case)) {
        set_container_metadata(metadata, bench_case->subject);
        return;
    }
    if (!metadata->label)
        set_policy_metadata(metadata, bench_case->policy_spec);
    if (!has_elem_size(metadata, bench_case->key.elem_size)) {
        g_array_append_val(metadata->elem_sizes, bench_case->key.elem_size);
        store_growth_steps(run, bench_case);
    }
}

void store_unrecorded_ops(struct run *run, const struct bench_case *bench_case)
{
    if (case_is_container(bench_case))
        return;
    g_autofree char *op_names = simulation_format_unrecorded_ops(bench_case->simulation);
    if (!op_names)
        return;
    g_autofree char *valid_op_names = g_utf8_make_valid(op_names, -1);
    g_autofree char *description =
        g_strconcat(valid_op_names, " in ", bench_case->key.workload, nullptr);
    metadata_add_unrecorded_ops(&run->metadata, description, bench_case->policy_spec->label);
}

void store_model_results(struct run *run, const struct bench_case *bench_case,
                         struct case_result *result, enum side side)
{
    store_case_metadata(run, bench_case);
    store_unrecorded_ops(run, bench_case);
    /* A container's simulation only estimates its cost; a worker observes its counters. */
    if (case_is_container(bench_case) || bench_case->simulation->error)
        return;
    for (enum metric_id id = 0; id < METRIC_COUNT; id++) {
        if (metric_descriptors[id].source == SOURCE_MODEL)
            case_result_set_counter(result, side, id, SAMPLE_SOURCE_MODEL,
                                    bench_case->simulation->counters[id]);
    }
}
