#include "pool_patterns.h"

#include <grow/small.h>

#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

typedef GROW_SMALL(uint64_t, 0) small_array;

static void require_condition(bool condition)
{
    if (!condition)
        abort();
}

static void fill_small_array(small_array *result, struct grow_pool *pool, size_t bytes)
{
    small_array array = {};
    for (uint64_t i = 0; i < bytes / sizeof i; i++)
        require_condition(GROW_SMALL_APPEND(&array, pool, i) == GROW_OK);
    *result = array;
}

static void fill_flat_array(struct grow_array *result, const struct grow_policy *policy,
                            size_t bytes)
{
    struct grow_array array;
    grow_array_init(&array, policy, sizeof(uint64_t));
    for (uint64_t i = 0; i < bytes / sizeof i; i++)
        require_condition(GROW_APPEND(&array, uint64_t, i) == GROW_OK);
    *result = array;
}

/*
 * Returns the index of the array that `round` retains. The retained arrays are stored after the
 * temporary arrays.
 */
static size_t get_retained_array_index(const struct pool_pattern *pattern, size_t round)
{
    return pattern->temporary_count + round % grow_max(pattern->retained_lifetime, 1);
}

static void run_rounds_in_pool(const struct pool_pattern *pattern, const struct grow_policy *policy,
                               small_array *arrays)
{
    struct grow_pool *pool = nullptr;
    for (size_t round = 0; round < pattern->round_count; round++) {
        if (!pool)
            pool = grow_pool_new(policy);
        for (size_t i = 0; i < pattern->temporary_count; i++)
            fill_small_array(&arrays[i], pool, pattern->temporary_bytes);
        if (pattern->retained_bytes) {
            for (size_t i = 0; i < pattern->temporary_count; i++)
                GROW_SMALL_FREE(&arrays[i], pool);
            small_array *retained = &arrays[get_retained_array_index(pattern, round)];
            if (pattern->retained_lifetime)
                GROW_SMALL_FREE(retained, pool);
            fill_small_array(retained, pool, pattern->retained_bytes);
        } else {
            grow_pool_free(pool);
            pool = nullptr;
        }
    }
}

static void run_rounds_with_malloc(const struct pool_pattern *pattern,
                                   const struct grow_policy *policy, struct grow_array *arrays)
{
    for (size_t round = 0; round < pattern->round_count; round++) {
        for (size_t i = 0; i < pattern->temporary_count; i++)
            fill_flat_array(&arrays[i], policy, pattern->temporary_bytes);
        for (size_t i = 0; i < pattern->temporary_count; i++)
            grow_array_free(&arrays[i]);
        struct grow_array *retained = &arrays[get_retained_array_index(pattern, round)];
        if (pattern->retained_lifetime)
            grow_array_free(retained);
        if (pattern->retained_bytes)
            fill_flat_array(retained, policy, pattern->retained_bytes);
    }
}

static struct pattern_cost read_process_resource_usage(void)
{
    struct timespec now;
    struct rusage usage;
    require_condition(clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now) == 0 &&
                      getrusage(RUSAGE_SELF, &usage) == 0);
    return (struct pattern_cost){(double)now.tv_sec + (double)now.tv_nsec / 1e9, usage.ru_minflt};
}

/*
 * Runs `pattern` and returns its cost. Call it only in a child process, because it leaks the
 * retained arrays.
 */
static struct pattern_cost run_allocation_pattern(const struct pool_pattern *pattern,
                                                  struct pattern_options options)
{
    const struct grow_policy *policy = grow_policy_find(options.policy);
    void *arrays = calloc(pattern->temporary_count + pattern->retained_lifetime + 1,
                          sizeof(struct grow_array));
    require_condition(policy && arrays);
    if (options.ages_heap) {
        void *volatile block = malloc(30 << 20);
        free(block);
    }
    const struct pattern_cost start = read_process_resource_usage();
    if (options.uses_pool)
        run_rounds_in_pool(pattern, policy, arrays);
    else
        run_rounds_with_malloc(pattern, policy, arrays);
    const struct pattern_cost end = read_process_resource_usage();
    free(arrays);
    return (struct pattern_cost){end.cpu_seconds - start.cpu_seconds,
                                 end.page_fault_count - start.page_fault_count};
}

struct pattern_cost measure_pattern(const struct pool_pattern *pattern,
                                    struct pattern_options options)
{
    struct pattern_cost cost;
    int pipe_fds[2], status;
    require_condition(pipe(pipe_fds) == 0);
    const pid_t child = fork();
    if (child == 0) {
        cost = run_allocation_pattern(pattern, options);
        _exit(write(pipe_fds[1], &cost, sizeof cost) != sizeof cost);
    }
    require_condition(child > 0 && waitpid(child, &status, 0) == child && status == 0);
    require_condition(read(pipe_fds[0], &cost, sizeof cost) == sizeof cost);
    close(pipe_fds[0]);
    close(pipe_fds[1]);
    return cost;
}
