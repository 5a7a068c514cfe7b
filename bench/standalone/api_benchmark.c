/*
 * Times each operation of the C API in four scenarios: short arrays, one long array, a million live
 * arrays, and large elements.
 */
#include "pool_benchmark.h"
#include "require_ok.h"

#include <grow/deque.h>
#include <grow/segmented.h>
#include <grow/small.h>

#include <math.h>
#include <stdio.h>
#include <time.h>

constexpr int SAMPLE_COUNT = 3;

struct page_element {
    char bytes[4096];
};

enum api_operation {
    API_APPEND,
    API_AT,
    API_POP,
    API_POP_FRONT,
    API_INSERT,
    API_REMOVE,
    API_EXTEND,
    API_RESERVE,
    API_FILL,
    API_REPEAT,
    API_CLEAR,
    API_SHRINK,
    API_FREE,
    /* The remaining operations apply only to a deque. */
    API_RING_QUEUE,
    API_OFFSET_QUEUE,
    API_RING_INSERT,
    API_TIMED_COUNT,
    API_DEQUE_APPEND /* This operation is used only for setup, and is not timed. */
};

static const char *const operation_names[API_TIMED_COUNT] = {
    [API_APPEND] = "append",
    [API_AT] = "at",
    [API_POP] = "pop",
    [API_POP_FRONT] = "pop_front",
    [API_INSERT] = "insert at 0",
    [API_REMOVE] = "remove half",
    [API_EXTEND] = "extend by as many",
    [API_RESERVE] = "reserve twice as many",
    [API_FILL] = "fill",
    [API_REPEAT] = "repeat twice",
    [API_CLEAR] = "clear",
    [API_SHRINK] = "shrink",
    [API_FREE] = "free",
    [API_RING_QUEUE] = "ring append + pop_front",
    [API_OFFSET_QUEUE] = "offset append + pop_front",
    [API_RING_INSERT] = "ring insert at 0",
};

enum api_array_type { TYPE_FLAT, TYPE_SMALL, TYPE_SEGMENTED, TYPE_COUNT };

static const char *const type_names[TYPE_COUNT] = {"flat", "small, K = 0", "segmented"};

union api_array {
    struct grow_deque deque; /* TYPE_FLAT uses only `deque.array`. */
    struct grow_segmented segmented;
    GROW_SMALL(uint64_t, 0) words;
    GROW_SMALL(struct page_element, 0) pages;
};

struct api_scenario {
    const char *name;
    size_t array_count, element_count, elem_size;
};

static struct grow_pool *pool;
static union api_array arrays[1000000];
static char source_elements[32 << 20];

static double read_clock_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static bool is_deque_operation(enum api_operation operation)
{
    return operation >= API_RING_QUEUE;
}

/*
 * The following macros are for the body of DEFINE_OPERATION_RUNNER, whose variables they use.
 *
 * REPEAT_AND_RETURN runs `statement` `call_count` times, and returns `call_count`. An optimization
 * barrier follows each call.
 */
#define REPEAT_AND_RETURN(call_count, statement)           \
    for (size_t i = 0; i < (call_count); i++) {            \
        statement;                                         \
        __asm__ volatile("" : : "r"(&element) : "memory"); \
    }                                                      \
    return (call_count)

/* Runs `flat_statement`, `small_statement` or `segmented_statement`, according to `type`. */
#define DISPATCH_ON_TYPE(flat_statement, small_statement, segmented_statement) \
    if (type == TYPE_FLAT)                                                     \
        flat_statement;                                                        \
    else if (type == TYPE_SMALL)                                               \
        small_statement;                                                       \
    else                                                                       \
        segmented_statement
#define CALL_CHECKED(flat_call, small_call, segmented_call)                       \
    DISPATCH_ON_TYPE(require_ok_status(flat_call), require_ok_status(small_call), \
                     require_ok_status(segmented_call))
#define CALL_WITH_ARGUMENTS(function, macro, ...)              \
    CALL_CHECKED(grow_array_##function(flat, __VA_ARGS__),     \
                 GROW_SMALL_##macro(small, pool, __VA_ARGS__), \
                 grow_segmented_##function(segmented, __VA_ARGS__))
#define CALL_WITHOUT_ARGUMENTS(function, macro)                                \
    CALL_CHECKED(grow_array_##function(flat), GROW_SMALL_##macro(small, pool), \
                 grow_segmented_##function(segmented))
#define CALL_TYPED_MACRO(macro, T, ...)                                                            \
    CALL_CHECKED(GROW_##macro(flat, T, __VA_ARGS__), GROW_SMALL_##macro(small, pool, __VA_ARGS__), \
                 GROW_SEGMENTED_##macro(segmented, T, __VA_ARGS__))

/*
 * Defines run_operation_on_MEMBER() for elements of type `T`. That function applies `operation` to
 * an array of `size` elements, and returns the number of API calls or queue rounds that it ran.
 */
#define DEFINE_OPERATION_RUNNER(member, T)                                                       \
    GROW_INLINE size_t run_operation_on_##member(enum api_array_type type,                       \
                                                 enum api_operation operation,                   \
                                                 union api_array *array, size_t size)            \
    {                                                                                            \
        static T element;                                                                        \
        struct grow_deque *deque = &array->deque;                                                \
        struct grow_array *flat = &deque->array;                                                 \
        struct grow_segmented *segmented = &array->segmented;                                    \
        auto small = &array->member;                                                             \
        switch (operation) {                                                                     \
        case API_APPEND:                                                                         \
            REPEAT_AND_RETURN(size, CALL_TYPED_MACRO(APPEND, T, element));                       \
        case API_AT:                                                                             \
            REPEAT_AND_RETURN(size,                                                              \
                              DISPATCH_ON_TYPE(element = GROW_AT(flat, T, i),                    \
                                               element = GROW_SMALL_AT(small, i),                \
                                               element = GROW_SEGMENTED_AT(segmented, T, i)));   \
        case API_POP:                                                                            \
            REPEAT_AND_RETURN(size, CALL_TYPED_MACRO(POP, T, &element));                         \
        case API_POP_FRONT:                                                                      \
            REPEAT_AND_RETURN(1, CALL_WITHOUT_ARGUMENTS(pop_front, POP_FRONT));                  \
        case API_INSERT:                                                                         \
            REPEAT_AND_RETURN(1, CALL_TYPED_MACRO(INSERT, T, 0, element));                       \
        case API_REMOVE:                                                                         \
            REPEAT_AND_RETURN(1, CALL_WITH_ARGUMENTS(remove, REMOVE, 0, size / 2));              \
        case API_EXTEND:                                                                         \
            REPEAT_AND_RETURN(                                                                   \
                1, CALL_WITH_ARGUMENTS(extend, EXTEND, (const void *)source_elements, size));    \
        case API_RESERVE:                                                                        \
            REPEAT_AND_RETURN(1, CALL_WITH_ARGUMENTS(reserve, RESERVE, 2 * size));               \
        case API_FILL:                                                                           \
            REPEAT_AND_RETURN(1, CALL_WITH_ARGUMENTS(fill, FILL, &element, size));               \
        case API_REPEAT:                                                                         \
            REPEAT_AND_RETURN(1, CALL_WITH_ARGUMENTS(repeat, REPEAT, 2));                        \
        case API_CLEAR:                                                                          \
            REPEAT_AND_RETURN(1, CALL_WITHOUT_ARGUMENTS(clear, CLEAR));                          \
        case API_SHRINK:                                                                         \
            REPEAT_AND_RETURN(1, CALL_WITHOUT_ARGUMENTS(shrink, SHRINK));                        \
        case API_FREE:                                                                           \
            REPEAT_AND_RETURN(1, DISPATCH_ON_TYPE(grow_array_free(flat),                         \
                                                  GROW_SMALL_FREE(small, pool),                  \
                                                  grow_segmented_free(segmented)));              \
        case API_DEQUE_APPEND:                                                                   \
            REPEAT_AND_RETURN(size, require_ok_status(GROW_DEQUE_APPEND(deque, T, element)));    \
        case API_RING_INSERT:                                                                    \
            REPEAT_AND_RETURN(size, require_ok_status(GROW_DEQUE_INSERT(deque, T, 0, element))); \
        default:                                                                                 \
            REPEAT_AND_RETURN(size, require_ok_status(GROW_DEQUE_APPEND(deque, T, element));     \
                              require_ok_status(GROW_DEQUE_POP_FRONT(deque, T, &element)));      \
        }                                                                                        \
    }
// NOLINTBEGIN(clang-analyzer-core.*): it cannot infer that a nonzero capacity implies a buffer.
DEFINE_OPERATION_RUNNER(words, uint64_t)
DEFINE_OPERATION_RUNNER(pages, struct page_element)
// NOLINTEND(clang-analyzer-core.*)

GROW_INLINE size_t run_operation_on_array(enum api_array_type type, enum api_operation operation,
                                          union api_array *array,
                                          const struct api_scenario *scenario)
{
    if (scenario->elem_size == sizeof(uint64_t))
        return run_operation_on_words(type, operation, array, scenario->element_count);
    return run_operation_on_pages(type, operation, array, scenario->element_count);
}

/* Applies `operation` to every array of `scenario`. Returns the total number of calls. */
static size_t run_operation_on_all_arrays(enum api_array_type type, enum api_operation operation,
                                          const struct api_scenario *scenario)
{
    size_t call_count = 0;
    for (union api_array *array = arrays; array < arrays + scenario->array_count; array++) {
        /* Each branch passes a constant, so that the inlined loops do not test `type`. */
        if (type == TYPE_FLAT)
            call_count += run_operation_on_array(TYPE_FLAT, operation, array, scenario);
        else if (type == TYPE_SMALL)
            call_count += run_operation_on_array(TYPE_SMALL, operation, array, scenario);
        else
            call_count += run_operation_on_array(TYPE_SEGMENTED, operation, array, scenario);
    }
    return call_count;
}

/*
 * Initializes the arrays of `scenario`, and appends `element_count` elements to each unless
 * `operation` is API_APPEND, API_FILL or API_RING_INSERT, which start from empty arrays.
 */
static void init_scenario_arrays(enum api_array_type type, enum api_operation operation,
                                 const struct api_scenario *scenario)
{
    const struct grow_policy *policy = grow_policy_find("tuned");
    const enum grow_layout layout =
        operation == API_OFFSET_QUEUE ? GROW_LAYOUT_OFFSET : GROW_LAYOUT_RING;
    for (union api_array *array = arrays; array < arrays + scenario->array_count; array++) {
        if (type == TYPE_SMALL)
            GROW_SMALL_INIT(&array->words);
        else if (type == TYPE_SEGMENTED)
            require_ok_status(grow_segmented_init(&array->segmented, policy, scenario->elem_size));
        else
            require_ok_status(grow_deque_init(&array->deque, policy, scenario->elem_size, layout));
    }
    if (operation != API_APPEND && operation != API_FILL && operation != API_RING_INSERT)
        run_operation_on_all_arrays(
            type, is_deque_operation(operation) ? API_DEQUE_APPEND : API_APPEND, scenario);
}

/*
 * Returns the minimum time in nanoseconds per call of `operation` on an array of `type` in
 * `scenario`, over SAMPLE_COUNT samples.
 */
static double measure_call_ns(enum api_array_type type, enum api_operation operation,
                              const struct api_scenario *scenario)
{
    double min_ns = INFINITY;
    for (int sample = 0; sample < SAMPLE_COUNT; sample++) {
        init_scenario_arrays(type, operation, scenario);
        const double start_ns = read_clock_ns();
        const size_t call_count = run_operation_on_all_arrays(type, operation, scenario);
        min_ns = fmin(min_ns, (read_clock_ns() - start_ns) / (double)call_count);
        run_operation_on_all_arrays(type, API_FREE, scenario);
    }
    return min_ns;
}

int main(void)
{
    static const struct api_scenario scenarios[] = {
        {"100 x 13", 100, 13, 8},
        {"1 x 3e6", 1, 3000000, 8},
        {"1e6 x 5", 1000000, 5, 8},
        {"4 KiB x 7e3", 1, 7000, sizeof(struct page_element)}};
    constexpr size_t SCENARIO_COUNT = sizeof scenarios / sizeof scenarios[0];
    run_pool_benchmark();
    memset(source_elements, 1, sizeof source_elements);
    pool = grow_pool_new(grow_policy_find("tuned"));
    printf("%-38s", "tuned, ns per call");
    for (size_t i = 0; i < SCENARIO_COUNT; i++)
        printf("%13s", scenarios[i].name);
    for (enum api_operation operation = 0; operation < API_TIMED_COUNT; operation++) {
        const bool is_deque = is_deque_operation(operation);
        for (enum api_array_type type = 0; type < (is_deque ? 1 : TYPE_COUNT); type++) {
            printf("\n%-26s%-12s", operation_names[operation], is_deque ? "" : type_names[type]);
            for (size_t i = 0; i < SCENARIO_COUNT; i++) {
                const double call_ns = measure_call_ns(type, operation, &scenarios[i]);
                printf(call_ns < 100 ? "%13.1f" : "%13.0f", call_ns);
            }
        }
    }
    printf("\n");
    grow_pool_free(pool);
    return 0;
}
