#include "driver/runner/workers.h"

#include "driver/build/builtin_modules.h"
#include "driver/cases/budget.h"
#include "driver/runner/environment.h"
#include "driver/runner/replies.h"
#include "driver/runner/worker_command.h"
#include "util/interrupt.h"
#include "util/memory_file.h"
#include "util/paths.h"
#include "util/subprocess.h"
#include "workload/step_list_writer.h"

#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

constexpr int DESIRED_OPEN_FILE_LIMIT = 1 << 16;

/*
 * Without --timeout, the timeout is MIN_TIMEOUT_SECONDS plus TIMEOUT_FACTOR times the estimated
 * time.
 */
constexpr double MIN_TIMEOUT_SECONDS = 10;
constexpr double TIMEOUT_FACTOR = 50;
constexpr double CALLGRIND_TIMEOUT_FACTOR = 2000; /* Callgrind runs about 50 times slower. */
constexpr double CLOCK_READ_SECONDS = 1e-8;       /* The pause probe reads a clock for each op. */

bool workers_check_directory(const char *directory, GError **error)
{
    static const char *const names[] = {TIMED_WORKER, ONCE_WORKER};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename(directory, names[i], nullptr);
        if (access(path, X_OK) != 0)
            return FAIL(
                error, EXIT_USAGE,
                "%s is not a growbench build directory: it has no %s; run make in that checkout",
                directory, names[i]);
    }
    return true;
}

/*
 * Raises RLIMIT_NOFILE, because `step_list_fds` holds an open file descriptor for each distinct
 * step list.
 */
static void raise_open_file_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return;
    limit.rlim_cur = MAX(limit.rlim_cur, MIN(limit.rlim_max, DESIRED_OPEN_FILE_LIMIT));
    setrlimit(RLIMIT_NOFILE, &limit);
}

static void close_step_list_fd(void *fd)
{
    close(GPOINTER_TO_INT(fd));
}

struct workers *workers_new(double timeout_seconds, GError **error)
{
    g_autofree char *directory = get_workers_directory();
    if (!workers_check_directory(directory, error)) {
        (*error)->code = EXIT_UNMEASURED; /* A broken installation is not a usage error. */
        return nullptr;
    }
    raise_open_file_limit();
    install_interrupt_handlers();

    struct workers *workers = g_new0(struct workers, 1);
    workers->directory = g_steal_pointer(&directory);
    workers->timeout_seconds = timeout_seconds;
    workers->base_label = "the base";
    workers->step_list_fds =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, close_step_list_fd);
    workers->checksums = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_mutex_init(&workers->cache_mutex);
    return workers;
}

void workers_free(struct workers *workers)
{
    g_hash_table_unref(workers->step_list_fds);
    g_hash_table_unref(workers->checksums);
    g_mutex_clear(&workers->cache_mutex);
    g_free(workers->directory);
    g_free(workers->hyperfine_error);
    g_free(workers);
}

/*
 * Returns a new string with the path of the step list of `workload` at size `n`, which is written
 * on first use. The caller must hold `workers->cache_mutex`.
 */
static char *ensure_step_list_locked(struct workers *workers, const struct workload *workload,
                                     size_t n, GError **error)
{
    g_autofree char *key = g_strdup_printf("%s %zu %d %zu", workload->name, n,
                                           workload->has_parameter, workload->parameter);
    int fd = GPOINTER_TO_INT(g_hash_table_lookup(workers->step_list_fds, key));
    if (fd == 0) {
        fd = step_list_write(workload, n, error);
        if (fd < 0)
            return nullptr;
        g_hash_table_insert(workers->step_list_fds, g_steal_pointer(&key), GINT_TO_POINTER(fd));
    }
    return memory_file_get_path(fd);
}

static char *ensure_step_list(struct workers *workers, const struct bench_case *bench_case,
                              GError **error)
{
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&workers->cache_mutex);
    return ensure_step_list_locked(workers, bench_case->workload, bench_case->n, error);
}

/* Returns the timeout in seconds for one worker process of `request`. */
static double compute_timeout_seconds(const struct workers *workers,
                                      const struct probe_request *request)
{
    if (workers->timeout_seconds > 0)
        return workers->timeout_seconds;
    const double op_count = (double)request->bench_case->simulation->counters[METRIC_OPS];
    const double estimated_seconds =
        case_estimate_warm_sample_seconds(request->bench_case) + CLOCK_READ_SECONDS * op_count;
    const double factor =
        request->kind == PROBE_INSTRUCTIONS ? CALLGRIND_TIMEOUT_FACTOR : TIMEOUT_FACTOR;
    return MIN_TIMEOUT_SECONDS + factor * estimated_seconds;
}

/*
 * Runs `argv` under `allocator`, with the directory, timeout and CPU affinity for `request`. The
 * return value, `stderr_output` and `error` are those of subprocess_run().
 */
static char *run_worker(const struct workers *workers, const struct probe_request *request,
                        char **argv, const struct allocator *allocator, char **stderr_output,
                        GError **error)
{
    const enum probe_kind kind = request->kind;
    g_auto(GStrv) environment = build_worker_environment(allocator, kind == PROBE_COUNTERS);
    const struct subprocess_options options = {
        .argv = (const char *const *)argv,
        .environment = environment,
        .working_directory =
            request->worker_directory ? request->worker_directory : workers->directory,
        .timeout_seconds = compute_timeout_seconds(workers, request) *
                           (double)MAX(1, request->hyperfine_run_count),
        .is_pinned = kind == PROBE_WARM || kind == PROBE_COLD || kind == PROBE_PAUSE,
    };
    return subprocess_run(&options, stderr_output, error);
}

/* Like run_worker(), but returns the output as a new JSON array of replies. */
static json_t *collect_replies(const struct workers *workers, const struct probe_request *request,
                               char **argv, const struct allocator *allocator, char **stderr_output,
                               GError **error)
{
    g_autofree char *output = run_worker(workers, request, argv, allocator, stderr_output, error);
    return output ? parse_replies(output, error) : nullptr;
}

static const char *get_reply_string(const json_t *reply, const char *key)
{
    return json_string_value(json_object_get(reply, key));
}

/*
 * Returns the reference subject's checksum for the steps of `bench_case`, which `workers` caches,
 * or NULL with `error` set. `start_size` is the subject's array size after the setup.
 */
static const char *ensure_reference_checksum(struct workers *workers,
                                             const struct bench_case *bench_case, size_t start_size,
                                             GError **error)
{
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&workers->cache_mutex);
    struct workload workload = *bench_case->workload;
    size_t n = bench_case->n;
    /*
     * The reference subject has no unused capacity for STEP_FILL to fill, so its workload uses
     * `start_size` as `n`.
     */
    if (workload.kind->fills_to_capacity) {
        workload = workload_copy_with_fixed_parameter(bench_case->workload, n);
        n = start_size;
    }
    g_autofree char *step_list_path = ensure_step_list_locked(workers, &workload, n, error);
    if (!step_list_path)
        return nullptr;
    g_autofree char *key = g_strdup_printf("%s %zu", step_list_path, bench_case->key.elem_size);
    const char *cached_checksum = g_hash_table_lookup(workers->checksums, key);
    if (cached_checksum)
        return cached_checksum;

    const struct probe_request request = {.bench_case = bench_case, .kind = PROBE_COLD};
    g_auto(GStrv) argv = build_reference_command(bench_case, step_list_path);
    g_autoptr(json_t) replies =
        collect_replies(workers, &request, argv, &allocators[0], nullptr, error);
    if (!replies)
        return nullptr;
    char *checksum = g_strdup(get_reply_string(json_array_get(replies, 0), "checksum"));
    if (!checksum)
        return FAIL_NULL(error, EXIT_UNMEASURED, "the reference subject's reply has no checksum");
    g_hash_table_insert(workers->checksums, g_steal_pointer(&key), checksum);
    return checksum;
}

/*
 * Reruns the case of `failed_request` in lockstep with the reference subject. Returns a new string
 * that describes the first incorrect op, or NULL if the rerun finds none.
 */
static char *diagnose_checksum_mismatch(const struct workers *workers,
                                        const struct probe_request *failed_request,
                                        const char *step_list_path)
{
    struct probe_request request = *failed_request;
    request.kind = PROBE_DIAGNOSIS;
    request.hyperfine_run_count = 0;
    g_auto(GStrv) argv = build_probe_command(&request, step_list_path);
    g_autofree char *stderr_output = nullptr;
    g_autofree char *output =
        run_worker(workers, &request, argv, request.bench_case->allocator, &stderr_output, nullptr);
    if (output || !stderr_output || !*g_strchomp(stderr_output))
        return nullptr;
    const char *last_newline = strrchr(stderr_output, '\n');
    return g_utf8_make_valid(last_newline ? last_newline + 1 : stderr_output, -1);
}

static bool verify_checksum(struct workers *workers, const struct probe_request *request,
                            const char *step_list_path, const json_t *reply, GError **error)
{
    const char *checksum = get_reply_string(reply, "checksum");
    if (!checksum)
        return FAIL(error, EXIT_UNMEASURED, "the worker's reply has no checksum");
    const size_t start_size = (size_t)json_integer_value(json_object_get(reply, "start_size"));
    const char *expected =
        ensure_reference_checksum(workers, request->bench_case, start_size, error);
    if (!expected)
        return false;
    if (strcmp(checksum, expected) == 0)
        return true;

    g_autofree char *diagnosis = diagnose_checksum_mismatch(workers, request, step_list_path);
    if (diagnosis)
        return FAIL(error, EXIT_UNMEASURED, "wrong checksum: %.600s", diagnosis);
    return FAIL(error, EXIT_UNMEASURED, "wrong checksum: %.20s, but the reference subject's is %s",
                checksum, expected);
}

/*
 * Returns whether hyperfine can time `true`. If it can, a later failure under hyperfine is
 * attributed to the worker. Runs the test only on the first call. Sets `workers->hyperfine_error`
 * if the test fails.
 */
static bool is_hyperfine_usable(struct workers *workers, const struct bench_case *bench_case)
{
    if (workers->has_tested_hyperfine)
        return !workers->hyperfine_error;
    workers->has_tested_hyperfine = true;

    const struct probe_request request = {
        .bench_case = bench_case, .kind = PROBE_COLD, .hyperfine_run_count = 2};
    g_auto(GStrv) argv =
        build_hyperfine_command((char *[]){"true", nullptr}, request.hyperfine_run_count);
    g_autoptr(GError) error = nullptr;
    g_autoptr(json_t) replies =
        collect_replies(workers, &request, argv, &allocators[0], nullptr, &error);
    if (json_array_size(find_hyperfine_runs(replies)) > 0)
        return true;
    workers->hyperfine_error = g_strconcat(
        "process_ms, which needs hyperfine: ", error ? error->message : "its export has no times",
        nullptr);
    return false;
}

/*
 * Reruns a failed PROBE_INSTRUCTIONS without valgrind, and replaces `error` with the new outcome.
 * If the rerun succeeds, valgrind caused the failure, and only the instruction count is missing.
 */
static json_t *retry_probe_without_valgrind(struct workers *workers,
                                            const struct probe_request *request,
                                            const char *step_list_path, GError **error)
{
    g_autoptr(GError) valgrind_error = g_steal_pointer(error);
    g_auto(GStrv) argv = build_worker_command(request, PROBE_COLD, step_list_path);
    json_t *replies =
        collect_replies(workers, request, argv, request->bench_case->allocator, nullptr, error);
    if (replies)
        mark_instruction_count_missing(request, valgrind_error->message);
    return replies;
}

/*
 * Returns a new string with `cause`, prefixed with `workers->base_label` if `request->side` is
 * SIDE_BASE.
 */
static char *format_status_reason(const struct workers *workers,
                                  const struct probe_request *request, const char *cause)
{
    if (request->side == SIDE_BASE)
        return g_strconcat(workers->base_label, ": ", cause, nullptr);
    return g_strdup(cause);
}

static void mark_result_skipped(const struct workers *workers, const struct probe_request *request,
                                const char *cause, bool lacks_op)
{
    g_autofree char *reason = format_status_reason(workers, request, cause);
    request->result->is_base_error = request->side == SIDE_BASE;
    request->result->lacks_op = lacks_op;
    case_result_mark_skipped(request->result, reason);
}

static void mark_result_failed(const struct workers *workers, const struct probe_request *request,
                               const char *cause)
{
    g_autofree char *reason = format_status_reason(workers, request, cause);
    request->result->is_base_error = request->side == SIDE_BASE;
    case_result_mark_failed(request->result, reason);
}

/*
 * Runs one command for `request`, and stores its samples or skip reason. Returns false and sets
 * `error` if the worker fails or its reply is invalid.
 */
static bool execute_probe(struct workers *workers, const struct probe_request *request,
                          GError **error)
{
    const struct bench_case *bench_case = request->bench_case;
    if (strcmp(probe_get_subject_module(request), MODULE_NOT_COMPILED) == 0) {
        g_autofree char *cause = g_strdup_printf(
            "the adapter does not compile with --elem-size %zu", bench_case->key.elem_size);
        mark_result_skipped(workers, request, cause, true);
        return true;
    }
    g_autofree char *step_list_path = ensure_step_list(workers, bench_case, error);
    if (!step_list_path)
        return false;

    g_auto(GStrv) argv = build_probe_command(request, step_list_path);
    g_autofree char *stderr_output = nullptr;
    g_autoptr(json_t) replies =
        collect_replies(workers, request, argv, bench_case->allocator, &stderr_output, error);
    const bool has_callgrind_output = replies && request->kind == PROBE_INSTRUCTIONS;
    if (!replies && request->kind == PROBE_INSTRUCTIONS)
        replies = retry_probe_without_valgrind(workers, request, step_list_path, error);
    if (!replies)
        return false;

    const json_t *first_reply = json_array_get(replies, 0);
    const char *skip_reason = get_reply_string(first_reply, "skipped");
    if (skip_reason) {
        mark_result_skipped(workers, request, skip_reason,
                            json_is_true(json_object_get(first_reply, "lacks_op")));
        return true;
    }
    for (size_t i = 0; i < MAX(1, request->hyperfine_run_count); i++) {
        json_t *reply = json_array_get(replies, i);
        if (!verify_checksum(workers, request, step_list_path, reply, error) ||
            !store_reply_metrics(request, reply, error))
            return false;
    }
    if (has_callgrind_output)
        store_instruction_count(request, stderr_output);
    if (request->hyperfine_run_count)
        store_process_times(request, replies);
    return true;
}

bool workers_run_probe(struct workers *workers, const struct probe_request *request, GError **error)
{
    struct case_result *result = request->result;
    struct probe_request effective_request = *request;
    size_t repetition_count = 1;
    if (request->hyperfine_run_count && !is_hyperfine_usable(workers, request->bench_case)) {
        case_result_mark_incomplete(result, workers->hyperfine_error);
        repetition_count = request->hyperfine_run_count;
        effective_request.hyperfine_run_count = 0;
    }
    for (size_t i = 0; i < repetition_count && !is_result_skipped_or_failed(result); i++) {
        g_autoptr(GError) probe_error = nullptr;
        if (!execute_probe(workers, &effective_request, &probe_error))
            mark_result_failed(workers, request, probe_error->message);
    }
    return check_not_interrupted(error);
}

char *workers_collect_capacity_trace(struct workers *workers, const struct bench_case *bench_case,
                                     GError **error)
{
    g_autoptr(GPtrArray) cases = g_ptr_array_new();
    g_ptr_array_add(cases, (void *)bench_case);
    if (!builtin_modules_build_missing(cases, error))
        return nullptr;
    g_autofree char *step_list_path = ensure_step_list(workers, bench_case, error);
    if (!step_list_path)
        return nullptr;

    const struct probe_request request = {.bench_case = bench_case, .kind = PROBE_CAPACITY_TRACE};
    g_auto(GStrv) argv = build_probe_command(&request, step_list_path);
    g_autofree char *output =
        run_worker(workers, &request, argv, bench_case->allocator, nullptr, error);
    if (!output || *output != '{')
        return g_steal_pointer(&output);

    /* The worker prints a JSON reply instead of a trace if it skips the case. */
    g_autoptr(json_t) replies = parse_replies(output, error);
    if (!replies)
        return nullptr;
    const char *skip_reason = get_reply_string(json_array_get(replies, 0), "skipped");
    return FAIL_NULL(error, EXIT_USAGE, "%s",
                     skip_reason ? skip_reason : "the worker printed no trace");
}
