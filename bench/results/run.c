#include "results/run.h"

#include "util/intern.h"

static void free_case_result(void *result)
{
    case_result_free(result);
}

struct run *run_new(void)
{
    struct run *run = g_new0(struct run, 1);
    metadata_init(&run->metadata);
    run->results = g_ptr_array_new_with_free_func(free_case_result);
    run->results_by_key = g_hash_table_new(case_key_hash, case_key_equal);
    run->growth_steps = g_array_new(false, false, sizeof(struct growth_step));
    return run;
}

void run_free(struct run *run)
{
    metadata_clear(&run->metadata);
    g_ptr_array_unref(run->results);
    g_hash_table_unref(run->results_by_key);
    g_array_unref(run->growth_steps);
    profile_clear(&run->profile);
    g_free(run);
}

struct case_result *run_find_result(const struct run *run, const struct case_key *key)
{
    return g_hash_table_lookup(run->results_by_key, key);
}

struct case_result *run_ensure_result(struct run *run, const struct case_key *key)
{
    struct case_result *result = run_find_result(run, key);
    if (!result) {
        result = case_result_new(key);
        g_ptr_array_add(run->results, result);
        g_hash_table_insert(run->results_by_key, &result->key, result);
    }
    return result;
}

static int compare_result_keys(const void *a, const void *b)
{
    const struct case_result *const *first = a, *const *second = b;
    return case_key_compare(&(*first)->key, &(*second)->key);
}

void run_sort_results(struct run *run)
{
    g_ptr_array_sort(run->results, compare_result_keys);
}

bool run_has_metric(const struct run *run, enum metric_id id)
{
    for (size_t i = 0; run && i < run->results->len; i++) {
        if (case_result_find_metric(run->results->pdata[i], id))
            return true;
    }
    return false;
}

bool run_has_times(const struct run *run)
{
    return run_has_metric(run, METRIC_NS_PER_OP) || run_has_metric(run, METRIC_COLD_NS_PER_OP);
}

static const struct subject_metadata *get_policy_metadata(const struct run *run, const char *spec)
{
    return metadata_get_subject(&run->metadata, (struct subject_id){.name = spec});
}

const char *run_get_policy_label(const struct run *run, const char *spec)
{
    const char *label = get_policy_metadata(run, spec)->label;
    return label ? label : spec;
}

const char *run_get_subject_label(const struct run *run, struct subject_id subject)
{
    if (!subject.is_container)
        return run_get_policy_label(run, subject.name);
    const bool is_also_policy = get_policy_metadata(run, subject.name)->default_resize_method;
    g_autofree char *label = g_strconcat(subject.name, is_also_policy ? " library" : "", nullptr);
    return intern_string(label);
}

const char *run_get_side_label(const struct run *run, enum side side)
{
    const char *subject_label = run_get_subject_label(run, run_get_compared_subject(run, side));
    if (!run_compares_layouts(run))
        return subject_label;
    g_autofree char *label =
        g_strjoin(" ", subject_label, run_get_compared_layout(run, side), nullptr);
    return intern_string(label);
}

const char *run_get_default_resize_method(const struct run *run, const char *spec)
{
    const char *resize_method = get_policy_metadata(run, spec)->default_resize_method;
    return resize_method ? resize_method : "realloc";
}
