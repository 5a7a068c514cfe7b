/* Tests of the policy linter. The expr: policies are compiled with the system's C compiler. */
#include "policy/lint/lint.h"
#include "unit.h"

#include <string.h>

#define DOUBLING "MAX(need, cap * 2)"

static const struct policy_spec *open_policy_spec(const char *text)
{
    g_autoptr(GError) error = nullptr;
    const struct policy_spec *spec = policy_spec_open(text, true, &error);
    if (!spec)
        fail_msg("%s", error->message);
    return spec;
}

/* Lints the spec `text` with 1-byte elements only. */
static struct lint_result lint_policy_spec(const char *text)
{
    return lint_policy(open_policy_spec(text), 1, false);
}

/* Lints the spec `text` with the element sizes that `growbench explain` uses by default. */
static struct lint_result lint_spec_with_default_sizes(const char *text)
{
    return lint_policy(open_policy_spec(text), 8, true);
}

/*
 * Returns the finding of `kind` in `result`. Asserts that the finding has `detail_type` and a
 * description.
 */
static struct lint_finding require_lint_finding(struct lint_result result, enum lint_kind kind,
                                                enum lint_detail_type detail_type)
{
    assert_int_equal(result.findings[kind].detail_type, detail_type);
    g_autofree char *description = lint_format_finding(&result, kind);
    assert_true(strlen(description) > 0);
    return result.findings[kind];
}

static struct lint_invalid_capacity require_invalid_capacity_finding(const char *text,
                                                                     enum lint_kind kind)
{
    return require_lint_finding(lint_policy_spec(text), kind, LINT_DETAIL_INVALID_CAPACITY)
        .invalid_capacity;
}

static struct lint_costly_growth require_quadratic_growth_finding(struct lint_result result)
{
    return require_lint_finding(result, LINT_QUADRATIC_GROWTH, LINT_DETAIL_COSTLY_GROWTH)
        .costly_growth;
}

static struct lint_quadratic_shrink require_quadratic_shrink_finding(struct lint_result result)
{
    return require_lint_finding(result, LINT_SHRINK_THRASH, LINT_DETAIL_QUADRATIC_SHRINK)
        .quadratic_shrink;
}

static void assert_no_faults(struct lint_result result, const char *spec_text)
{
    if (lint_count_faults(&result))
        fail_msg("unexpected fault in %s", spec_text);
}

TEST(test_builtin_policies_have_no_faults)
{
    for (size_t i = 0; grow_policy_at(i); i++) {
        const char *name = grow_policy_at(i)->name;
        if (strcmp(name, "exact-fit") != 0 && strcmp(name, "fbvector") != 0)
            assert_no_faults(lint_spec_with_default_sizes(name), name);
    }
}

TEST(test_correct_custom_policies_have_no_faults)
{
    static const char *const specs[] = {
        "geometric:factor=9/8,min=4,shrink=1/2",
        "geometric:factor=3/2,shrink=1/4",
        "expr:MAX(need, cap + cap / 100)",
        "expr:max(need, cap > SIZE_MAX / 4 ? SIZE_MAX : cap * 4)",
        "expr:(MAX(need, cap + cap / 2) + 15) & ~(size_t)15",
        "expr:MAX(need, (size_t)(cap * 1.5))",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(specs); i++)
        assert_no_faults(lint_policy_spec(specs[i]), specs[i]);
}

TEST(test_finds_smallest_request_with_invalid_capacity)
{
    static const struct {
        const char *spec;
        enum lint_kind kind;
        size_t need, capacity;
    } cases[] = {
        {"expr:need < 4 ? 4 : cap + cap / 8", LINT_NO_PROGRESS, 4, 3},
        {"expr:cap == 777777 ? cap : " DOUBLING, LINT_NO_PROGRESS, 777778, 777777},
        {"expr:cap * 2 + 1", LINT_BELOW_NEED, 2, 0},
        {"expr:MIN(" DOUBLING ", 5000000)", LINT_BELOW_NEED, 5000001, 0},
        {"expr:MAX(need, cap * 3 / 2)", LINT_OVERFLOW, SIZE_MAX / 3 + 2, SIZE_MAX / 3 + 1},
        {"expr:MAX(need, cap * 1618 / 1000)", LINT_OVERFLOW, SIZE_MAX / 1618 + 2,
         SIZE_MAX / 1618 + 1},
        {"expr:MAX(need, cap * 2 - 1)", LINT_OVERFLOW, 1, 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const struct grow_request request =
            require_invalid_capacity_finding(cases[i].spec, cases[i].kind).request;
        assert_int_equal(request.need, cases[i].need);
        assert_int_equal(request.capacity, cases[i].capacity);
    }
}

TEST(test_reports_whether_growth_fails_at_capacity_plus_one)
{
    assert_true(
        require_invalid_capacity_finding("expr:need < 4 ? 4 : cap + cap / 8", LINT_NO_PROGRESS)
            .affects_next_capacity);
    assert_false(
        require_invalid_capacity_finding("expr:cap == 777777 ? cap : " DOUBLING, LINT_NO_PROGRESS)
            .affects_next_capacity);
}

TEST(test_finds_shrink_below_required_capacity)
{
    const struct lint_invalid_capacity detail = require_invalid_capacity_finding(
        "expr:" DOUBLING "; shrink_below=cap / 2; shrink_to=cap / 4", LINT_BELOW_NEED);
    assert_true(grow_op_removes(detail.request.op));
    assert_int_equal(detail.new_capacity, detail.request.capacity / 4);
}

TEST(test_finds_reserve_below_required_capacity)
{
    const struct grow_request request =
        require_invalid_capacity_finding("expr:" DOUBLING "; reserve=cap + 1", LINT_BELOW_NEED)
            .request;
    assert_int_equal(request.op, GROW_OP_RESERVE);
    assert_int_equal(request.need, 2);
    assert_int_equal(request.capacity, 0);
}

TEST(test_finds_exact_capacity_where_growth_is_non_monotonic)
{
    const struct lint_capacity_drop drop =
        require_lint_finding(
            lint_policy_spec("expr:MAX(need, cap < 3 * 1000003 ? cap * 2 : cap + cap / 2)"),
            LINT_NOT_MONOTONIC, LINT_DETAIL_CAPACITY_DROP)
            .capacity_drop;
    assert_int_equal(drop.smaller_capacity, 3000008);
    assert_int_equal(drop.larger_capacity, 3000009);
    assert_int_equal(drop.recovery_capacity, 4000011); /* 4000011 * 3 / 2 = 2 * 3000008. */
}

TEST(test_finds_non_monotonic_growth_in_fbvector)
{
    const struct lint_capacity_drop drop =
        require_lint_finding(lint_spec_with_default_sizes("fbvector"), LINT_NOT_MONOTONIC,
                             LINT_DETAIL_CAPACITY_DROP)
            .capacity_drop;
    assert_int_equal(drop.smaller_capacity, 511);
    assert_int_equal(drop.smaller_result, 1022);
}

TEST(test_overflow_reports_exact_capacity)
{
    static const struct {
        const char *spec;
        size_t need, exact_capacity;
    } cases[] = {
        {"expr:(int)cap*2", (1UL << 30) + 1, 1UL << 31},
        {"expr:(uint32_t)(need + (need >> 1))", 2863311531, 1UL << 32},
        {"expr:(unsigned short)(need * 2)", 32768, 65536},
        {"expr:(need * 2 + 7) & ~7u", (1UL << 31) - 3, 1UL << 32},
        {"expr:1 << (64 - __builtin_clzll(need))", 1UL << 30, 1UL << 31},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const struct lint_invalid_capacity detail =
            require_invalid_capacity_finding(cases[i].spec, LINT_OVERFLOW);
        assert_int_equal(detail.request.need, cases[i].need);
        assert_true(detail.has_exact_capacity);
        assert_true(detail.exact_capacity == (wide_int)cases[i].exact_capacity);
    }
}

TEST(test_overflow_causes_no_secondary_faults)
{
    static const char *const specs[] = {"expr:(need * 2 + 7) & ~(size_t)7",
                                        "expr:MAX(need, cap * cap)"};
    for (size_t i = 0; i < G_N_ELEMENTS(specs); i++) {
        const struct lint_result result = lint_policy_spec(specs[i]);
        assert_true(lint_has_finding(&result, LINT_OVERFLOW));
        assert_int_equal(lint_count_faults(&result), 1);
    }
}

TEST(test_reports_no_false_overflow)
{
    static const char *const specs[] = {
        "expr:cap * 2 + 1",
        "expr:cap?cap*2:8",
        "expr:cap ? cap + cap / 2 + 1 : 64",
        "expr:cap < 9 ? 100 : cap * 2",
        "expr:cap > (size_t)-1 / 4 ? ~(size_t)0 : MAX(need, cap * 4)",
        "expr:cap * 8 / 8 != cap ? SIZE_MAX : MAX(need, cap * 8)",
        "expr:MAX(need, cap + cap / 2) + sizeof cap + sizeof(unsigned long) - 1u",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(specs); i++) {
        const struct lint_result result = lint_policy_spec(specs[i]);
        if (lint_has_finding(&result, LINT_OVERFLOW))
            fail_msg("unexpected overflow in %s", specs[i]);
    }
}

TEST(test_finds_overflow_in_shrink_threshold)
{
    const struct lint_finding finding =
        require_lint_finding(lint_policy_spec("expr:" DOUBLING "; shrink_below=cap / 4 - 1"),
                             LINT_OVERFLOW, LINT_DETAIL_THRESHOLD_OVERFLOW);
    assert_int_equal(finding.threshold_overflow.capacity, 1);
}

TEST(test_quadratic_growth_reports_constant_step)
{
    static const struct {
        const char *spec;
        size_t step;
    } cases[] = {
        {"linear:step=4096", 4096},
        {"expr:need + 1000", 1001},
        {"expr:MAX(need, cap + MIN(cap, (size_t)1 << 30))", 1 << 30},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_int_equal(
            require_quadratic_growth_finding(lint_policy_spec(cases[i].spec)).first_step,
            cases[i].step);
}

TEST(test_finds_sublinear_growth_step)
{
    require_quadratic_growth_finding(lint_policy_spec("expr:need + (size_t)__builtin_sqrt(need)"));
}

TEST(test_finds_quadratic_growth_within_capacity_range)
{
    static const struct {
        size_t low, high, step;
    } cases[] = {{65536, 262144, 1}, {5000, 5400, 1}, {1 << 20, 1 << 23, 1000}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *spec =
            g_strdup_printf("expr:cap < %zu ? MAX(need, MIN(cap * 2, %zu)) : "
                            "cap < %zu ? MAX(need, cap + %zu) : " DOUBLING,
                            cases[i].low, cases[i].low, cases[i].high, cases[i].step);
        assert_int_equal(require_quadratic_growth_finding(lint_policy_spec(spec)).first_step,
                         cases[i].step);
    }
}

TEST(test_finds_quadratic_extend_by_two)
{
    const struct lint_costly_growth growth = require_quadratic_growth_finding(
        lint_policy_spec("expr:need - size > 1 ? need : " DOUBLING));
    assert_int_equal(growth.op, GROW_OP_EXTEND);
    assert_int_equal(growth.batch_size, 2);
}

/*
 * Lints a doubling policy with max=`limit`, whose capacity is capped at the C expression that
 * concatenates `limit` and `offset`.
 */
static struct lint_result lint_capped_doubling(const char *limit, const char *offset)
{
    g_autofree char *spec =
        g_strdup_printf("expr:MAX(need, MIN(cap * 2, %s %s)); max=%s", limit, offset, limit);
    return lint_policy_spec(spec);
}

TEST(test_capacity_limit_is_a_fault_only_below_max_size)
{
    require_quadratic_growth_finding(lint_policy_spec("expr:MAX(need, MIN(cap * 2, 2147483647))"));
    static const char *const limits[] = {"2147483647", "INT_MAX / elem", "65535", "1000", "1e6"};
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        assert_no_faults(lint_capped_doubling(limits[i], ""), limits[i]);
        require_quadratic_growth_finding(lint_capped_doubling(limits[i], "/ 2"));
        require_quadratic_growth_finding(lint_capped_doubling(limits[i], "- 200"));
    }
}

/*
 * A policy that grows by a factor of 1.5, except for requests that have `op`, a `need` in
 * [`min_need`, `max_need`], and a `need` - `size` in [`min_batch_size`, `max_batch_size`].
 */
struct defective_policy {
    struct grow_policy policy; /* Must be the first member, to allow a downcast. */
    enum grow_op op;
    size_t min_need, max_need;             /* A `max_need` of 0 means no limit. */
    size_t min_batch_size, max_batch_size; /* A `max_batch_size` of 0 means no limit. */
    bool returns_old_size; /* Whether a matching request gets `size` instead of `need`. */
};

static bool is_in_range(size_t value, size_t min, size_t max)
{
    return value >= min && (!max || value <= max);
}

static size_t compute_defective_capacity(const struct grow_policy *policy,
                                         const struct grow_request *request)
{
    const struct defective_policy *defect = (const struct defective_policy *)policy;
    if (request->op == defect->op &&
        is_in_range(request->need, defect->min_need, defect->max_need) &&
        is_in_range(request->need - request->size, defect->min_batch_size, defect->max_batch_size))
        return defect->returns_old_size ? request->size : request->need;
    return grow_usual_capacity(request, request->capacity + request->capacity / 2);
}

/* Lints `defect` like a file: policy, whose spec has no constants that guide the probes. */
static struct lint_result lint_defective_policy(struct defective_policy defect)
{
    defect.policy.capacity = compute_defective_capacity;
    const struct policy_spec spec = {.text = "file:policy.c", .policy = &defect.policy};
    return lint_policy(&spec, 1, false);
}

TEST(test_finds_quadratic_growth_of_one_op)
{
    static const struct {
        struct defective_policy defect;
        size_t min_batch_size, max_batch_size;
    } cases[] = {
        {{.op = GROW_OP_INSERT}, 1, 1},
        {{.op = GROW_OP_INSERT, .min_need = 70001, .max_need = 79999}, 1, 1},
        {{.op = GROW_OP_EXTEND, .min_batch_size = 51}, 51, 59},
        {{.op = GROW_OP_EXTEND, .min_batch_size = 16, .max_batch_size = 16}, 16, 16},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const struct lint_costly_growth growth =
            require_quadratic_growth_finding(lint_defective_policy(cases[i].defect));
        assert_int_equal(growth.op, cases[i].defect.op);
        assert_in_range(growth.batch_size, cases[i].min_batch_size, cases[i].max_batch_size);
    }
}

TEST(test_finds_repeat_below_required_capacity)
{
    const struct defective_policy defect = {.op = GROW_OP_REPEAT, .returns_old_size = true};
    const struct lint_finding finding = require_lint_finding(
        lint_defective_policy(defect), LINT_BELOW_NEED, LINT_DETAIL_INVALID_CAPACITY);
    assert_int_equal(finding.invalid_capacity.request.op, GROW_OP_REPEAT);
}

TEST(test_finds_shrink_on_every_remove)
{
    const struct lint_quadratic_shrink drain = require_quadratic_shrink_finding(
        lint_defective_policy((struct defective_policy){.op = GROW_OP_REMOVE}));
    assert_int_equal(drain.removal_op, GROW_OP_REMOVE);
    assert_int_equal(drain.removals_per_shrink, 1);
}

TEST(test_finds_quadratic_shrink_by_pops)
{
    static const char *const specs[] = {"expr:" DOUBLING
                                        "; shrink_below=cap / 4; shrink_to=cap - 1",
                                        "geometric:factor=2,shrink=0.6"};
    for (size_t i = 0; i < G_N_ELEMENTS(specs); i++)
        assert_int_equal(require_quadratic_shrink_finding(lint_policy_spec(specs[i])).removal_op,
                         GROW_OP_POP);
}

TEST(test_thrashing_finding_reports_cycle_length)
{
    static const struct {
        const char *spec;
        size_t op_count;
    } cases[] = {
        {"expr:" DOUBLING "; shrink_below=cap / 2; shrink_to=cap / 2", 2},
        {"expr:" DOUBLING "; shrink_below=cap / 2 > 9 ? cap / 2 - 9 : 0; shrink_to=cap / 2", 11},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const struct lint_thrash thrash =
            require_lint_finding(lint_policy_spec(cases[i].spec), LINT_SHRINK_THRASH,
                                 LINT_DETAIL_THRASH)
                .thrash;
        assert_int_equal(thrash.removal_op, GROW_OP_POP);
        assert_int_equal(thrash.append_count, cases[i].op_count);
        assert_int_equal(thrash.removal_count, cases[i].op_count);
    }
}

TEST(test_history_dependence_is_not_a_fault)
{
    const char *spec = "expr:MAX(need, size < cap ? cap * 2 : cap + cap / 4)";
    const struct lint_result result = lint_spec_with_default_sizes(spec);
    assert_no_faults(result, spec);
    const struct lint_history_dependence detail =
        require_lint_finding(result, LINT_HISTORY_DEPENDENCE, LINT_DETAIL_HISTORY_DEPENDENCE)
            .history_dependence;
    assert_int_equal(detail.request.capacity, 2);
    assert_int_equal(detail.append_result, 3);
    assert_int_equal(detail.request_result, 4);

    const struct lint_result rust_result = lint_spec_with_default_sizes("rust");
    assert_false(lint_has_finding(&rust_result, LINT_HISTORY_DEPENDENCE));
}

TEST(test_cpython_has_informational_findings)
{
    const struct lint_result result = lint_spec_with_default_sizes("cpython");
    require_lint_finding(result, LINT_QUADRATIC_RESERVE_LOOP, LINT_DETAIL_COSTLY_GROWTH);
    require_lint_finding(result, LINT_SMALL_THRASH, LINT_DETAIL_THRASH);
    require_lint_finding(result, LINT_TOO_LARGE, LINT_DETAIL_INVALID_CAPACITY);
}

TEST(test_cpython_with_custom_constants_has_no_faults)
{
    const char *spec = "cpython:share=1/4,round=3";
    assert_no_faults(lint_spec_with_default_sizes(spec), spec);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_builtin_policies_have_no_faults),
        cmocka_unit_test(test_correct_custom_policies_have_no_faults),
        cmocka_unit_test(test_finds_smallest_request_with_invalid_capacity),
        cmocka_unit_test(test_reports_whether_growth_fails_at_capacity_plus_one),
        cmocka_unit_test(test_finds_shrink_below_required_capacity),
        cmocka_unit_test(test_finds_reserve_below_required_capacity),
        cmocka_unit_test(test_finds_exact_capacity_where_growth_is_non_monotonic),
        cmocka_unit_test(test_finds_non_monotonic_growth_in_fbvector),
        cmocka_unit_test(test_overflow_reports_exact_capacity),
        cmocka_unit_test(test_overflow_causes_no_secondary_faults),
        cmocka_unit_test(test_reports_no_false_overflow),
        cmocka_unit_test(test_finds_overflow_in_shrink_threshold),
        cmocka_unit_test(test_quadratic_growth_reports_constant_step),
        cmocka_unit_test(test_finds_sublinear_growth_step),
        cmocka_unit_test(test_finds_quadratic_growth_within_capacity_range),
        cmocka_unit_test(test_finds_quadratic_extend_by_two),
        cmocka_unit_test(test_capacity_limit_is_a_fault_only_below_max_size),
        cmocka_unit_test(test_finds_quadratic_growth_of_one_op),
        cmocka_unit_test(test_finds_repeat_below_required_capacity),
        cmocka_unit_test(test_finds_shrink_on_every_remove),
        cmocka_unit_test(test_finds_quadratic_shrink_by_pops),
        cmocka_unit_test(test_thrashing_finding_reports_cycle_length),
        cmocka_unit_test(test_history_dependence_is_not_a_fault),
        cmocka_unit_test(test_cpython_has_informational_findings),
        cmocka_unit_test(test_cpython_with_custom_constants_has_no_faults),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
