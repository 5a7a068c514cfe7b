#include "profiler/sampler/sampler.h"

#include "profiler/sampler/burst.h"
#include "profiler/sampler/threads.h"
#include "util/clock.h"

#include <errno.h>
#include <math.h>
#include <string.h>

/* Until a loop is found, and afterwards: the minimum sampling interval and the maximum load. */
constexpr double SEARCH_INTERVAL_SECONDS = 0.005;
constexpr double SEARCH_LOAD = 0.01;
constexpr double LOOP_INTERVAL_SECONDS = 0.001;
constexpr double LOOP_LOAD = 0.05;
constexpr double MAX_INTERVAL_SECONDS = 0.1;
constexpr double BURST_LOAD = 0.1;     /* The maximum share of a thread's CPU time in traps. */
constexpr double MIN_THREAD_NS = 10e6; /* Threads with less CPU time are not sampled. */
constexpr size_t MIN_SAMPLE_COUNT = 3; /* Loops with fewer samples are not reported. */

struct process {
    struct module_map *map;    /* NULL if the process is not sampled. */
    double age_ns, map_age_ns; /* The process's sampled CPU time: now, and when `map` was read. */
    bool is_map_stale;         /* A sample was outside `map`, as happens after execve or dlopen. */
};

/* The samples of one loop in one thread. */
struct loop_samples {
    struct shift_loop loop;
    struct loop_match match; /* Of the sample in `loop.frames`. */
    size_t *sample_count;    /* In all threads. */
    double loop_ns;
    double next_burst_ns; /* The value of `loop_ns` at which a burst is due. */
    struct burst_history history;
    GArray *bursts;
};

struct loop_sampler {
    struct thread_list thread_list;
    GHashTable *processes_by_pid, *samples_by_key, *sample_counts_by_loop;
    GPtrArray *samples; /* The values of `samples_by_key`, in order of creation. */
    struct symbolizer *symbolizer;
    struct stack_snapshot snapshot;
    double next_sample_seconds, last_loop_seconds;
    double charged_cpu_seconds; /* The sampler's CPU time in past rounds and in bursts. */
    double last_round_seconds;  /* Its CPU time in the last round, except for bursts. */
    double trap_ns, overhead_ns;
    bool is_supported, was_attached, was_denied;
};

static double get_own_cpu_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void free_process(void *element)
{
    struct process *process = element;
    module_map_free(process->map);
    g_free(process);
}

static void clear_shift_loop(void *element)
{
    g_array_unref(((struct shift_loop *)element)->groups);
}

struct loop_sampler *loop_sampler_new(pid_t pid)
{
    struct loop_sampler *sampler = g_new0(struct loop_sampler, 1);
    sampler->thread_list = thread_list_create(pid);
    sampler->processes_by_pid = g_hash_table_new_full(nullptr, nullptr, nullptr, free_process);
    sampler->samples_by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    sampler->sample_counts_by_loop = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    sampler->samples = g_ptr_array_new_with_free_func(g_free);
    sampler->symbolizer = symbolizer_new();
    sampler->last_loop_seconds = -INFINITY;
    sampler->is_supported = tracee_is_supported();
    return sampler;
}

/* Returns the process of `thread`, which has run for `cpu_ns` more. Rereads its map ever more
 * rarely. */
static struct process *update_process(struct loop_sampler *sampler, const struct thread *thread,
                                      double cpu_ns)
{
    void *key = GINT_TO_POINTER(thread->pid);
    constexpr double MAX_MAP_AGE_NS = 250e6;
    struct process *process = g_hash_table_lookup(sampler->processes_by_pid, key);
    if (!process) {
        process = g_new0(struct process, 1);
        g_hash_table_insert(sampler->processes_by_pid, key, process);
    }
    process->age_ns += cpu_ns;
    const double lifetime_ns = process->is_map_stale ? MIN_THREAD_NS : MAX_MAP_AGE_NS;
    if (process->age_ns >= process->map_age_ns + MIN(3 * process->map_age_ns, lifetime_ns)) {
        module_map_free(process->map);
        process->map = module_map_read(thread->tid); /* The main thread may have exited. */
        process->is_map_stale = false;
        process->map_age_ns = process->age_ns;
    }
    return process;
}

/*
 * If the snapshot of `thread` is in a shift loop, adds `cpu_ns` to that loop, sets `match` and
 * returns the loop's samples. Otherwise returns NULL.
 */
static struct loop_samples *add_sample(struct loop_sampler *sampler, struct thread *thread,
                                       struct process *process, double cpu_ns,
                                       struct loop_match *match)
{
    struct stack_snapshot *snapshot = &sampler->snapshot;
    stack_snapshot_unwind(snapshot, process->map);
    process->is_map_stale |= snapshot->frame_count == 0;
    g_autofree char *loop_key = recognize_shift_loop(sampler->symbolizer, snapshot, match);
    if (!loop_key)
        return nullptr;
    g_autofree char *key = g_strdup_printf("%d %s", thread->tid, loop_key);
    struct loop_samples *samples = g_hash_table_lookup(sampler->samples_by_key, key);
    if (!samples && match->is_ambiguous)
        return nullptr;
    thread->has_shifted = true;
    sampler->last_loop_seconds = get_monotonic_seconds();
    if (!samples) {
        samples = g_new0(struct loop_samples, 1);
        if (!g_hash_table_contains(sampler->sample_counts_by_loop, loop_key))
            g_hash_table_insert(sampler->sample_counts_by_loop, g_strdup(loop_key),
                                g_new0(size_t, 1));
        samples->sample_count = g_hash_table_lookup(sampler->sample_counts_by_loop, loop_key);
        samples->bursts = g_array_new(false, false, sizeof(struct burst));
        g_hash_table_insert(sampler->samples_by_key, g_steal_pointer(&key), samples);
        g_ptr_array_add(sampler->samples, samples);
    }
    /* Prefer an address that is not in an inlined assignment operator. */
    if (!samples->loop.frame_count || match->inline_depth < samples->match.inline_depth) {
        samples->match = *match;
        samples->loop.inline_depth = match->inline_depth;
        samples->loop.frame_count =
            MIN(snapshot->frame_count - match->vector_index, LOG_MAX_STACK_DEPTH);
        memcpy(samples->loop.frames, snapshot->frames + match->vector_index,
               samples->loop.frame_count * sizeof *snapshot->frames);
    }
    ++*samples->sample_count;
    samples->loop_ns += cpu_ns;
    return samples;
}

/* Traces a burst of the loop `samples`, and returns the CPU time that this adds to `tracee`. */
static double add_burst(struct loop_sampler *sampler, struct loop_samples *samples,
                        struct tracee *tracee, const struct loop_match *match)
{
    constexpr double FULL_LOAD_BURST_COUNT = 200; /* Later bursts are progressively rarer. */
    const double start_seconds = get_own_cpu_seconds(),
                 start_ns = thread_read_statistics(tracee->tid).cpu_ns;
    struct burst burst = {};
    burst_trace_passes(&burst, &samples->history, tracee, &sampler->snapshot, match);
    burst.loop_ns = samples->loop_ns;
    g_array_append_val(samples->bursts, burst);
    if (burst.trap_ns > 0)
        sampler->trap_ns =
            sampler->trap_ns > 0 ? fmin(burst.trap_ns, 1.1 * sampler->trap_ns) : burst.trap_ns;
    constexpr double DEFAULT_TRAP_NS = 15e3;
    const double trap_ns = sampler->trap_ns > 0 ? sampler->trap_ns : DEFAULT_TRAP_NS;
    const double overhead_ns = fmin(fmax(0, thread_read_statistics(tracee->tid).cpu_ns - start_ns),
                                    (double)tracee->trap_count * trap_ns);
    const double backoff = MAX(1, samples->bursts->len / FULL_LOAD_BURST_COUNT);
    samples->next_burst_ns = samples->loop_ns + backoff * overhead_ns / BURST_LOAD;
    sampler->charged_cpu_seconds += get_own_cpu_seconds() - start_seconds;
    sampler->overhead_ns += overhead_ns;
    return overhead_ns;
}

/* Attributes the CPU time of `thread` since its last sample. Returns false if it has exited. */
static bool sample_thread(struct loop_sampler *sampler, struct thread *thread,
                          const struct supervisor *supervisor)
{
    const struct scheduler_statistics before = thread_read_statistics(thread->tid);
    const double total_ns = before.cpu_ns;
    if (isnan(total_ns))
        return false;
    /* The CPU time decreases if another thread calls execve, and so takes the ID of `thread`. */
    thread->sampled_cpu_ns = fmin(thread->sampled_cpu_ns, total_ns);
    if (total_ns < MIN_THREAD_NS || total_ns == thread->sampled_cpu_ns ||
        !thread_is_runnable(thread))
        return true;
    /* After a stop, the CPU time is exact; for a running thread it lags by up to a timer tick. */
    struct process *process = update_process(sampler, thread, total_ns - thread->sampled_cpu_ns);
    struct tracee tracee = {.supervisor = supervisor, .pid = thread->pid, .tid = thread->tid};
    const int error_number = process->map ? tracee_attach(&tracee) : ENOEXEC;
    sampler->was_attached |= !error_number;
    sampler->was_denied |= error_number == EPERM;
    if (error_number) {
        thread->sampled_cpu_ns = total_ns;
        return true;
    }
    const struct scheduler_statistics after = thread_read_statistics(thread->tid);
    /* A thread that was asleep, or woken but still queued, leaves its time to the next sample. */
    if (tracee.was_blocked || (tracee.is_in_wait_call && after.queued_ns > before.queued_ns)) {
        tracee_detach(&tracee);
        return true;
    }
    stack_snapshot_capture(&sampler->snapshot, &tracee);
    const double cpu_ns = fmax(0, after.cpu_ns - thread->sampled_cpu_ns);
    thread->sampled_cpu_ns += cpu_ns;
    struct loop_match match;
    if (!thread->has_shifted) { /* No burst can follow, so the thread need not wait for symbols. */
        tracee_detach(&tracee);
        add_sample(sampler, thread, process, cpu_ns, &match);
        return true;
    }
    struct loop_samples *samples = add_sample(sampler, thread, process, cpu_ns, &match);
    if (samples && !match.is_ambiguous && samples->loop_ns >= samples->next_burst_ns)
        thread->sampled_cpu_ns += add_burst(sampler, samples, &tracee, &match);
    tracee_detach(&tracee);
    return true;
}

static void sample_threads(struct loop_sampler *sampler, const struct supervisor *supervisor)
{
    thread_list_update(&sampler->thread_list);
    GArray *threads = sampler->thread_list.threads;
    for (guint i = threads->len; i--;) {
        struct thread *thread = &g_array_index(threads, struct thread, i);
        if (sample_thread(sampler, thread, supervisor))
            continue;
        g_hash_table_remove(sampler->processes_by_pid, GINT_TO_POINTER(thread->tid));
        g_array_remove_index_fast(threads, i);
    }
}

/* Returns the time in seconds until the next round that keeps the sampler's load in bounds. */
static double choose_interval(struct loop_sampler *sampler)
{
    constexpr double LOOP_TIMEOUT_SECONDS = 1;
    const double cpu_seconds = get_own_cpu_seconds();
    const double round_seconds = cpu_seconds - sampler->charged_cpu_seconds;
    /* One expensive round, which loads symbols, must not cause a long gap. */
    const double cost_seconds = fmin(round_seconds, sampler->last_round_seconds);
    sampler->charged_cpu_seconds = cpu_seconds;
    sampler->last_round_seconds = round_seconds;
    if (get_monotonic_seconds() - sampler->last_loop_seconds < LOOP_TIMEOUT_SECONDS)
        return CLAMP(cost_seconds / LOOP_LOAD, LOOP_INTERVAL_SECONDS, SEARCH_INTERVAL_SECONDS);
    return CLAMP(cost_seconds / SEARCH_LOAD, SEARCH_INTERVAL_SECONDS, MAX_INTERVAL_SECONDS);
}

struct timespec loop_sampler_run(struct loop_sampler *sampler, const struct supervisor *supervisor)
{
    if (!sampler->is_supported)
        return (struct timespec){.tv_sec = INT32_MAX};
    if (get_monotonic_seconds() >= sampler->next_sample_seconds) {
        sample_threads(sampler, supervisor);
        /* Jitter prevents aliasing with a periodic program. */
        const double interval = choose_interval(sampler) * g_random_double_range(0.5, 1.5);
        sampler->next_sample_seconds = get_monotonic_seconds() + interval;
    }
    const double seconds = fmax(0, sampler->next_sample_seconds - get_monotonic_seconds());
    return (struct timespec){.tv_nsec = (long)(seconds * 1e9)};
}

double loop_sampler_get_overhead_ms(const struct loop_sampler *sampler)
{
    return sampler->overhead_ns / 1e6;
}

bool loop_sampler_finish(struct loop_sampler *sampler, GArray *shift_loops)
{
    g_array_set_clear_func(shift_loops, clear_shift_loop);
    for (guint i = 0; i < sampler->samples->len; i++) {
        struct loop_samples *samples = sampler->samples->pdata[i];
        struct shift_loop *loop = &samples->loop;
        if (*samples->sample_count >= MIN_SAMPLE_COUNT) {
            loop->elem_size =
                samples->match.elem_size ? samples->match.elem_size : samples->history.stride;
            loop->groups = estimate_shift_groups(samples->bursts, samples->loop_ns, loop->elem_size,
                                                 samples->match.is_insert);
            g_array_append_val(shift_loops, *loop);
        }
        g_array_unref(samples->bursts);
    }
    const bool has_sampled =
        sampler->is_supported && (sampler->was_attached || !sampler->was_denied);
    symbolizer_free(sampler->symbolizer);
    g_ptr_array_unref(sampler->samples);
    g_hash_table_unref(sampler->samples_by_key);
    g_hash_table_unref(sampler->sample_counts_by_loop);
    g_hash_table_unref(sampler->processes_by_pid);
    g_array_unref(sampler->thread_list.threads);
    g_free(sampler);
    return has_sampled;
}
