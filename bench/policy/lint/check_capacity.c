/* Lint checks of the capacity that a policy returns for one request or for a pair of requests. */
#include "policy/lint/checks.h"

/* The result of classify_request_defect() for a valid capacity. */
constexpr enum lint_kind NO_DEFECT = LINT_KIND_COUNT;

/*
 * The families of requests to probe. make_pattern_request() defines each as a function of a scale.
 */
enum request_pattern {
    PATTERN_APPEND,
    PATTERN_INSERT,
    PATTERN_EXTEND_EMPTY,
    PATTERN_EXTEND_SINGLETON,
    PATTERN_EXTEND_BY_TWO,
    PATTERN_EXTEND_TO_TRIPLE,
    PATTERN_EXTEND_HALF_FULL,
    PATTERN_REPEAT,
    PATTERN_NEW,
    PATTERN_RESERVE,
    PATTERN_RESERVE_EMPTY,
    PATTERN_POP_AT_THRESHOLD,
    PATTERN_POP_FRONT_AT_THRESHOLD,
    PATTERN_REMOVE_HALF,
    PATTERN_REMOVE_ALL,
    PATTERN_SHRINK_TO_FIT,
    PATTERN_COUNT
};

bool lint_has_overflow(const struct policy_spec *spec, const struct grow_request *request,
                       size_t new_capacity)
{
    if (!spec->wide_functions)
        return false;
    const wide_int exact_capacity = spec->wide_functions->compute_capacity(request);
    if (new_capacity == SIZE_MAX)
        return exact_capacity < (wide_int)SIZE_MAX;
    return exact_capacity != (wide_int)new_capacity;
}

/*
 * Infers an overflow in a policy that has no 128-bit functions, such as a file: policy. Returns
 * whether `request.need` is at least 2^30, and `spec` returns more than `new_capacity` for a
 * request of half the size.
 */
static bool is_probable_overflow(const struct policy_spec *spec, struct grow_request request,
                                 size_t new_capacity)
{
    if (spec->wide_functions || request.need < (size_t)1 << 30 || !grow_op_adds(request.op))
        return false;
    request.capacity /= 2;
    request.size /= 2;
    request.need = request.need / 2 + 1;
    const size_t half_size_result = spec->policy->capacity(spec->policy, &request);
    return half_size_result >= request.need && half_size_result > new_capacity;
}

/*
 * Sets `*new_capacity` to the result of `context->spec->policy` for `request`. Returns the kind of
 * defect in `*new_capacity`, or NO_DEFECT.
 */
static enum lint_kind classify_request_defect(const struct lint_context *context,
                                              const struct grow_request *request,
                                              size_t *new_capacity)
{
    const enum grow_status status = grow_query_policy(context->spec->policy, request, new_capacity);
    if (lint_has_overflow(context->spec, request, *new_capacity))
        return LINT_OVERFLOW;
    if (status == GROW_EOVERFLOW)
        return LINT_TOO_LARGE;
    if (status != GROW_EPOLICY)
        return NO_DEFECT;
    if (is_probable_overflow(context->spec, *request, *new_capacity))
        return LINT_OVERFLOW;
    const bool adds_one_to_capacity =
        grow_op_adds(request->op) && request->need == request->capacity + 1;
    return adds_one_to_capacity && *new_capacity == request->capacity ? LINT_NO_PROGRESS
                                                                      : LINT_BELOW_NEED;
}

/*
 * Fills `*request` from `op`, `size`, `need` and `capacity`. Returns false if `need` exceeds
 * `context->max_size`.
 */
static bool init_grow_request(const struct lint_context *context, struct grow_request *request,
                              enum grow_op op, size_t size, size_t need, size_t capacity)
{
    *request = (struct grow_request){.op = op,
                                     .has_buffer = capacity > 0,
                                     .size = size,
                                     .need = need,
                                     .capacity = capacity,
                                     .elem_size = context->elem_size};
    return need <= context->max_size;
}

/*
 * Fills `*request` with the pop `op` that crosses the shrink threshold for `capacity`. Returns
 * false if that threshold is 0, or if `request->need` exceeds `context->max_size`.
 */
static bool init_shrink_threshold_request(const struct lint_context *context,
                                          struct grow_request *request, enum grow_op op,
                                          size_t capacity)
{
    if (!capacity)
        return false;
    const size_t threshold =
        grow_get_policy_shrink_threshold(context->spec->policy, capacity, context->elem_size);
    return threshold && init_grow_request(context, request, op, threshold, threshold - 1, capacity);
}

/* Sets `*request` to the request of `pattern` at scale `n`. Returns false if there is none. */
static bool make_pattern_request(const struct lint_context *context, enum request_pattern pattern,
                                 size_t n, struct grow_request *request)
{
    switch (pattern) {
    case PATTERN_APPEND:
        return init_grow_request(context, request, GROW_OP_APPEND, n, n + 1, n);
    case PATTERN_INSERT:
        return init_grow_request(context, request, GROW_OP_INSERT, n, n + 1, n);
    case PATTERN_EXTEND_EMPTY:
        return init_grow_request(context, request, GROW_OP_EXTEND, 0, n + 1, 0);
    case PATTERN_EXTEND_SINGLETON:
        return init_grow_request(context, request, GROW_OP_EXTEND, 1, n + 2, 1);
    case PATTERN_EXTEND_BY_TWO:
        return init_grow_request(context, request, GROW_OP_EXTEND, n, n + 2, n);
    case PATTERN_EXTEND_TO_TRIPLE:
        return init_grow_request(context, request, GROW_OP_EXTEND, n,
                                 grow_add_saturating(grow_mul_saturating(n, 3), 2), n);
    case PATTERN_EXTEND_HALF_FULL:
        return init_grow_request(context, request, GROW_OP_EXTEND, n / 2, n + 1, n);
    case PATTERN_REPEAT:
        return init_grow_request(context, request, GROW_OP_REPEAT, n + 1, 2 * (n + 1), n + 1);
    case PATTERN_NEW:
        return init_grow_request(context, request, GROW_OP_NEW, 0, n + 1, 0);
    case PATTERN_RESERVE:
        return init_grow_request(context, request, GROW_OP_RESERVE, n, n + 1, n);
    case PATTERN_RESERVE_EMPTY:
        return init_grow_request(context, request, GROW_OP_RESERVE, 0, n + 1, 0);
    case PATTERN_POP_AT_THRESHOLD:
        return init_shrink_threshold_request(context, request, GROW_OP_POP, n);
    case PATTERN_POP_FRONT_AT_THRESHOLD:
        return init_shrink_threshold_request(context, request, GROW_OP_POP_FRONT, n);
    case PATTERN_REMOVE_HALF:
        return init_grow_request(context, request, GROW_OP_REMOVE, n + 1, n / 2, n + 1);
    case PATTERN_REMOVE_ALL:
        return init_grow_request(context, request, GROW_OP_REMOVE, n + 1, 0, n + 1);
    case PATTERN_SHRINK_TO_FIT:
        return init_grow_request(context, request, GROW_OP_SHRINK, n / 2, n / 2, n + 1);
    case PATTERN_COUNT:
        break;
    }
    return false;
}

/* Returns the defect of the request of `pattern` at `scale`, or NO_DEFECT. */
static enum lint_kind classify_pattern_defect(const struct lint_context *context,
                                              enum request_pattern pattern, size_t scale)
{
    struct grow_request request;
    size_t new_capacity;
    if (!make_pattern_request(context, pattern, scale, &request))
        return NO_DEFECT;
    return classify_request_defect(context, &request, &new_capacity);
}

/* Bisects (`good_scale`, `bad_scale`] for the first scale at which `pattern` has defect `kind`. */
static size_t find_first_defective_scale(const struct lint_context *context,
                                         enum request_pattern pattern, enum lint_kind kind,
                                         size_t good_scale, size_t bad_scale)
{
    while (bad_scale - good_scale > 1) {
        const size_t middle = good_scale + (bad_scale - good_scale) / 2;
        if (classify_pattern_defect(context, pattern, middle) == kind)
            bad_scale = middle;
        else
            good_scale = middle;
    }
    return bad_scale;
}

static size_t get_request_magnitude(const struct grow_request *request)
{
    return MAX(request->need, request->capacity);
}

/*
 * Updates `smallest_requests[kind]` for each defect that `pattern` reproduces with a smaller
 * request. An entry whose `elem_size` is 0 is empty.
 */
static void find_smallest_failing_requests(const struct lint_context *context,
                                           enum request_pattern pattern,
                                           struct grow_request smallest_requests[LINT_KIND_COUNT])
{
    bool is_found[LINT_KIND_COUNT] = {};
    for (size_t i = 0; i < context->capacity_count; i++) {
        const enum lint_kind kind =
            classify_pattern_defect(context, pattern, context->capacities[i]);
        if (kind == NO_DEFECT || is_found[kind])
            continue;
        is_found[kind] = true;
        const size_t previous_scale = i ? context->capacities[i - 1] : 0;
        const size_t scale = find_first_defective_scale(context, pattern, kind, previous_scale,
                                                        context->capacities[i]);
        struct grow_request request = {};
        make_pattern_request(context, pattern, scale, &request);
        struct grow_request *smallest = &smallest_requests[kind];
        if (!smallest->elem_size ||
            get_request_magnitude(&request) < get_request_magnitude(smallest))
            *smallest = request;
    }
}

/* Adds a finding of `kind` for `request`, if the policy reproduces that defect. */
static void add_invalid_capacity_finding(const struct lint_context *context, enum lint_kind kind,
                                         const struct grow_request *request)
{
    struct lint_invalid_capacity detail = {.request = *request};
    if (classify_request_defect(context, request, &detail.new_capacity) != kind)
        return;
    if (kind == LINT_OVERFLOW && context->spec->wide_functions) {
        detail.has_exact_capacity = true;
        detail.exact_capacity = context->spec->wide_functions->compute_capacity(request);
    }
    if (kind == LINT_NO_PROGRESS)
        detail.affects_next_capacity =
            classify_pattern_defect(context, PATTERN_APPEND, request->capacity + 1) == kind;
    lint_add_finding(context, kind,
                     (struct lint_finding){.detail_type = LINT_DETAIL_INVALID_CAPACITY,
                                           .invalid_capacity = detail});
}

static void check_request_patterns(const struct lint_context *context)
{
    struct grow_request smallest_requests[LINT_KIND_COUNT] = {};
    for (enum request_pattern pattern = 0; pattern < PATTERN_COUNT; pattern++)
        find_smallest_failing_requests(context, pattern, smallest_requests);
    for (enum lint_kind kind = 0; kind < LINT_KIND_COUNT; kind++) {
        if (smallest_requests[kind].elem_size)
            add_invalid_capacity_finding(context, kind, &smallest_requests[kind]);
    }
}

/*
 * Returns the capacity after an append to a full array of `capacity`, or 0 if
 * classify_request_defect() reports a defect.
 */
static size_t compute_validated_next_capacity(const struct lint_context *context, size_t capacity)
{
    const struct grow_request request = grow_make_append_request(capacity, context->elem_size);
    size_t new_capacity;
    return classify_request_defect(context, &request, &new_capacity) == NO_DEFECT ? new_capacity
                                                                                  : 0;
}

/*
 * Bisects for the first capacity above `start` that grows to at least `target`. Returns 0 if there
 * is none.
 */
static size_t find_first_capacity_reaching_target(const struct lint_context *context, size_t start,
                                                  size_t target)
{
    size_t low = start;
    /*
     * A full array of capacity `target` must grow to more than `target`, so `target` is an upper
     * bound for the search.
     */
    size_t high = MAX(start, MIN(target, context->max_size - 1));
    while (high - low > 1) {
        const size_t middle = low + (high - low) / 2;
        if (compute_validated_next_capacity(context, middle) >= target)
            high = middle;
        else
            low = middle;
    }
    return compute_validated_next_capacity(context, high) >= target ? high : 0;
}

/*
 * Adds a finding for the adjacent capacities in [`low`, `high`] between which the policy's result
 * decreases.
 */
static void add_capacity_decrease_finding(const struct lint_context *context, size_t low,
                                          size_t high)
{
    while (high - low > 1) {
        const size_t middle = low + (high - low) / 2;
        if (compute_validated_next_capacity(context, middle) <
            compute_validated_next_capacity(context, low))
            high = middle;
        else
            low = middle;
    }
    struct lint_capacity_drop detail = {
        .smaller_capacity = low,
        .smaller_result = compute_validated_next_capacity(context, low),
        .larger_capacity = high,
        .larger_result = compute_validated_next_capacity(context, high)};
    detail.recovery_capacity =
        find_first_capacity_reaching_target(context, high, detail.smaller_result);
    /*
     * Without 128-bit functions, a decrease at a buffer size of at least PTRDIFF_MAX / 1024 bytes
     * counts as an overflow.
     */
    const bool is_overflow =
        !context->spec->wide_functions && low >= PTRDIFF_MAX / 1024 / context->elem_size;
    lint_add_finding(
        context, is_overflow ? LINT_OVERFLOW : LINT_NOT_MONOTONIC,
        (struct lint_finding){.detail_type = LINT_DETAIL_CAPACITY_DROP, .capacity_drop = detail});
}

static void check_monotonicity(const struct lint_context *context)
{
    size_t previous_capacity = 0, previous_result = 0;
    for (size_t i = 0; i < context->capacity_count; i++) {
        const size_t capacity = context->capacities[i];
        const size_t result = compute_validated_next_capacity(context, capacity);
        /*
         * Capacity above `max_size` is unusable, so a decrease is harmless if `result` is still at
         * least `max_size`.
         */
        if (result && result < MIN(previous_result, context->max_size)) {
            add_capacity_decrease_finding(context, previous_capacity, capacity);
            return;
        }
        previous_capacity = capacity;
        previous_result = capacity ? result : 0; /* A large initial capacity is not a defect. */
    }
}

static void check_threshold_overflow(const struct lint_context *context)
{
    const struct grow_policy *policy = context->spec->policy;
    const struct wide_policy *wide = context->spec->wide_functions;
    if (!wide)
        return;
    for (size_t i = 0; i < context->capacity_count; i++) {
        const size_t capacity = context->capacities[i];
        if (!capacity)
            continue;
        const size_t threshold = policy->shrink_below(policy, capacity, context->elem_size);
        if (wide->compute_shrink_threshold(capacity, context->elem_size) == (wide_int)threshold)
            continue;
        lint_add_finding(context, LINT_OVERFLOW,
                         (struct lint_finding){
                             .detail_type = LINT_DETAIL_THRESHOLD_OVERFLOW,
                             .threshold_overflow = {.capacity = capacity, .threshold = threshold}});
        return;
    }
}

/*
 * Returns whether the policy's result for an insert or an extend with `need` = `capacity` + 1
 * differs from its result for an append to a full array of `capacity`. Stores the request and both
 * results in `*detail`.
 */
static bool find_history_dependence(const struct lint_context *context, size_t capacity,
                                    struct lint_history_dependence *detail)
{
    const struct {
        enum grow_op op;
        size_t size;
    } alternatives[] = {{GROW_OP_INSERT, capacity},
                        {GROW_OP_EXTEND, capacity},
                        {GROW_OP_EXTEND, capacity ? capacity - 1 : 0},
                        {GROW_OP_EXTEND, capacity / 2},
                        {GROW_OP_EXTEND, 0}};
    detail->append_result = compute_validated_next_capacity(context, capacity);
    if (!detail->append_result)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(alternatives); i++) {
        init_grow_request(context, &detail->request, alternatives[i].op, alternatives[i].size,
                          capacity + 1, capacity);
        if (classify_request_defect(context, &detail->request, &detail->request_result) ==
                NO_DEFECT &&
            detail->request_result != detail->append_result)
            return true;
    }
    return false;
}

static void check_history_dependence(const struct lint_context *context)
{
    struct lint_finding finding = {.detail_type = LINT_DETAIL_HISTORY_DEPENDENCE};
    for (size_t i = 0; i < context->capacity_count; i++) {
        if (find_history_dependence(context, context->capacities[i], &finding.history_dependence)) {
            lint_add_finding(context, LINT_HISTORY_DEPENDENCE, finding);
            return;
        }
    }
}

void lint_check_capacities(const struct lint_context *context)
{
    check_threshold_overflow(context);
    check_request_patterns(context);
    check_monotonicity(context);
    check_history_dependence(context);
}
