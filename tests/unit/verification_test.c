/* Tests of checking policies against a trace, and of fitting a policy to a trace. */
#include "policy/fit/verification.h"
#include "unit.h"
#include "util/memory_file.h"
#include "util/subprocess.h"
#include "workload/file_workloads.h"

#include <string.h>
#include <unistd.h>

#define TRACE_HEADER "array,op,count,index,size,capacity\n"

/* The capacities of geometric:factor=3/2,min=6, which is not a built-in policy. */
#define CUSTOM_CAPACITIES "6\n9\n13\n19\n28\n42\n63\n94\n141\n211\n316\n474\n711\n1066\n"

/*
 * Verifies the trace `contents` against `spec_text`, or against every built-in policy if
 * `spec_text` is NULL.
 */
static struct verification verify_trace(const char *contents, const char *spec_text)
{
    const int fd = memory_file_new(contents, strlen(contents), nullptr);
    g_autofree char *path = memory_file_get_path(fd);
    g_autoptr(GError) error = nullptr;
    g_autoptr(Workload) trace = workload_open_capacity_trace(path, &error);
    assert_non_null(trace);
    char *const spec_texts[] = {(char *)spec_text, nullptr};
    struct verification verification;
    assert_true(
        verification_run(&verification, trace, spec_text ? spec_texts : nullptr, 8, &error));
    close(fd);
    return verification;
}

static const struct replay_candidate *get_best_candidate(const struct verification *verification)
{
    return replay_get_candidate(&verification->replay, 0);
}

TEST(test_capacity_mismatch_does_not_affect_later_rows)
{
    g_auto(Verification) verification = verify_trace(
        TRACE_HEADER "a,append,2,,2,2\na,append,1,,3,3\na,append,1,,4,6\n", "doubling");
    const struct replay_candidate *candidate = get_best_candidate(&verification);
    assert_int_equal(candidate->mismatch_count, 1);
    const struct replay_mismatch *mismatch = &candidate->first_mismatch;
    assert_int_equal(mismatch->kind, MISMATCH_CAPACITY);
    assert_int_equal(mismatch->line_number, 3);
    assert_string_equal(mismatch->array_name, "a");
    assert_int_equal(mismatch->recorded_capacity, 3);
    assert_int_equal(mismatch->expected_capacity, 4);
}

TEST(test_incorrect_size_counts_as_mismatch)
{
    g_auto(Verification) verification = verify_trace(TRACE_HEADER "a,append,1,,2,4\n", "cpython");
    const struct replay_mismatch *mismatch = &get_best_candidate(&verification)->first_mismatch;
    assert_int_equal(mismatch->kind, MISMATCH_SIZE);
    assert_int_equal(mismatch->recorded_size, 2);
    assert_int_equal(mismatch->expected_size, 1);
    assert_false(verification_is_successful(&verification, true));
}

TEST(test_skips_policy_fitting_if_builtin_policy_matches)
{
    g_auto(Verification) verification = verify_trace("4\n8\n16\n24\n32\n40\n52\n", nullptr);
    assert_true(verification.match_count > 0);
    assert_null(verification.fitted_spec);
    assert_true(verification_is_successful(&verification, false));
}

TEST(test_skips_policy_fitting_if_policy_is_specified)
{
    g_auto(Verification) verification = verify_trace(CUSTOM_CAPACITIES, "rust");
    assert_null(verification.fitted_spec);
    assert_false(verification_is_successful(&verification, true));
}

TEST(test_matching_fitted_policy_succeeds_only_if_accepted)
{
    g_auto(Verification) verification = verify_trace(CUSTOM_CAPACITIES, nullptr);
    assert_int_equal(verification.match_count, 0);
    assert_non_null(verification.fitted_spec);
    assert_string_equal(verification.fitted_spec->text, "geometric:factor=3/2,min=6");
    assert_true(verification_is_successful(&verification, true));
    assert_false(verification_is_successful(&verification, false));
}

TEST(test_inexact_fit_counts_remaining_mismatches)
{
    g_auto(Verification) verification = verify_trace(CUSTOM_CAPACITIES "2066\n3066\n", nullptr);
    const struct replay_candidate *best = get_best_candidate(&verification);
    assert_ptr_equal(best->spec, verification.fitted_spec);
    assert_string_equal(best->spec->text, "geometric:factor=3/2,min=6");
    assert_int_equal(verification.replay.observed_row_count, 16);
    assert_int_equal(best->mismatch_count, 2);
    assert_int_equal(best->mismatch_counts_by_op[GROW_OP_APPEND], 2);
    assert_int_equal(best->first_mismatch.line_number, 15);
    assert_false(verification_is_successful(&verification, true));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_capacity_mismatch_does_not_affect_later_rows),
        cmocka_unit_test(test_incorrect_size_counts_as_mismatch),
        cmocka_unit_test(test_skips_policy_fitting_if_builtin_policy_matches),
        cmocka_unit_test(test_skips_policy_fitting_if_policy_is_specified),
        cmocka_unit_test(test_matching_fitted_policy_succeeds_only_if_accepted),
        cmocka_unit_test(test_inexact_fit_counts_remaining_mismatches),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
