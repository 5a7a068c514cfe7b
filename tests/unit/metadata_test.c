/* The JSON in these tests has the keys that released versions wrote to meta.json. */
#include "results/metadata_json.h"
#include "results/migration.h"
#include "results/run.h"
#include "unit.h"

#include <math.h>

/* Parses `text`, which uses single quotes for double quotes. Returns a new JSON reference. */
static json_t *parse_json(const char *text)
{
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    json_t *object = json_loads(json, 0, nullptr);
    assert_non_null(object);
    return object;
}

/*
 * Returns a new run with the metadata in `text`. Checks that serializing the run's metadata
 * reproduces the JSON of `text`.
 */
static struct run *parse_metadata_and_check_round_trip(const char *text)
{
    json_auto_t *expected = parse_json(text);
    struct run *run = run_new();
    metadata_read_json(&run->metadata, expected);
    json_auto_t *actual = json_object();
    metadata_write_json(&run->metadata, actual);
    if (!json_equal(actual, expected))
        fail_msg("%s was written as %s", text, json_dumps(actual, 0));
    return run;
}

TEST(test_benchmark_metadata_round_trips)
{
    g_autoptr(Run) run = parse_metadata_and_check_round_trip(
        "{'kind': 'run', 'cpu': 'Zen', 'warm_heap': 'aged', 'tools': {'gnuplot': '5.4'},"
        " 'policies': {'x': {'role': 'policy', 'label': 'mine', 'summary': 's', 'move': 'copy', "
        "'elem_sizes': [8, 1]}},"
        " 'peers': {'x': {'role': 'reference', 'like': 'y', 'built_with': ''}},"
        " 'jobs': {'tree': 'nodes'}, 'unrecorded': {'clear in tree': {'mine': true}},"
        " 'focus': 'x', 'focus_is_peer': true, 'brief': true}");
    assert_string_equal(run->metadata.properties[PROPERTY_CPU], "Zen");
    assert_string_equal(run->metadata.properties[PROPERTY_KERNEL], "");
    assert_string_equal(run->metadata.tool_versions[TOOL_GNUPLOT], "5.4");
    assert_string_equal(run_get_policy_label(run, "x"), "mine");
    assert_string_equal(run_get_default_resize_method(run, "x"), "copy");
    assert_int_equal(run_get_subject_role(run, run->metadata.focus), ROLE_REFERENCE);
    assert_string_equal(run_get_subject_label(run, run->metadata.focus), "x library");
    assert_true(run_is_application_workload(run, "tree"));
    assert_false(run_is_application_workload(run, "append"));
    assert_false(run_is_brief(run));
}

TEST(test_comparison_metadata_round_trips)
{
    g_autoptr(Run) run = parse_metadata_and_check_round_trip(
        "{'kind': 'compare', 'tools': {}, 'peers': {}, 'a': 'x', 'a_is_peer': true, 'b': 'y', "
        "'b_is_peer': false,"
        " 'two_meanings': ['b'], 'own_moves': true, 'pairs': 10, 'interval_tail': 0.5,"
        " 'recorded_sites': {'t': {'program_ms': 1.5, 'heap_bytes': 2.5, 'scale': 3.5, "
        "'copy_ns_per_byte': 0.5}}}");
    assert_string_equal(run_get_compared_subject(run, SIDE_BASE).name, "x");
    assert_string_equal(run_get_compared_subject(run, SIDE_HEAD).name, "y");
    assert_true(run->metadata.comparison.is_name_ambiguous[1]);
    assert_int_equal(run->metadata.pair_design.block_size, 10);
    assert_true(metadata_get_workload(&run->metadata, "t")->scale == 3.5);
    assert_true(isnan(metadata_get_workload(&run->metadata, "append")->scale));
}

TEST(test_gate_metadata_round_trips)
{
    g_autoptr(Run) run = parse_metadata_and_check_round_trip(
        "{'kind': 'check', 'tools': {}, 'peers': {}, 'rerun': 'r', "
        "'make_args': 'm', 'base_ref': 'main', 'by_make': true,"
        " 'layers': {'counters': true, 'instructions': false, 'time': "
        "true}, 'formulas': {'f': true}, 'same_code': true,"
        " 'base_is_compiled': true, 'base_commit': 'abc', 'borrowed': "
        "{'v.h': true}, 'only_adapter': true}");
    const struct gate_metadata *gate = &run->metadata.gate;
    assert_true(gate->has_layer[LAYER_TIME] && !gate->has_layer[LAYER_INSTRUCTIONS]);
    assert_true(string_set_has_member(gate->shared_paths, "v.h"));
    assert_string_equal(gate->make_arguments, "m");
}

TEST(test_tuning_metadata_round_trips)
{
    g_autoptr(Run) run = parse_metadata_and_check_round_trip(
        "{'kind': 'tune', 'tools': {}, 'peers': {}, 'own_moves': false, 'present': {'p': true},"
        " 'expressions': {'g': 'cap * 2'}, 'searched': 7, 'inline_rule': 'g'}");
    assert_string_equal(metadata_find_tuned_policy(&run->metadata, "g")->expression, "cap * 2");
    assert_null(metadata_find_tuned_policy(&run->metadata, "p"));
}

TEST(test_migration_sets_defaults_for_first_release_metadata)
{
    json_auto_t *object =
        parse_json("{'kind': 'check', 'tools': {}, 'pairs': 20, 'jobs': {'tree': true}}");
    migrate_metadata_json(object);
    g_autoptr(Run) run = run_new();
    metadata_read_json(&run->metadata, object);
    assert_string_equal(run->metadata.properties[PROPERTY_WARM_HEAP], "empty");
    assert_true(run->metadata.pair_design.tail_probability == 0.025);
    assert_true(run->metadata.gate.is_run_by_make);
    assert_int_equal(run_get_subject_role(run, (struct subject_id){"limit", true}), ROLE_REFERENCE);
    assert_true(run_is_application_workload(run, "tree"));
    assert_null(run_get_application_workload_summary(run, "tree"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_benchmark_metadata_round_trips),
        cmocka_unit_test(test_comparison_metadata_round_trips),
        cmocka_unit_test(test_gate_metadata_round_trips),
        cmocka_unit_test(test_tuning_metadata_round_trips),
        cmocka_unit_test(test_migration_sets_defaults_for_first_release_metadata)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
