/*
 * A breakpoint in the loop stops each iteration. Comparing the variables (registers and stack
 * words) of a few iterations identifies the cursor, and candidates for the end of the range. A
 * watchpoint skips to just before the nearest candidate, and the breakpoint then shows whether the
 * cursor jumps, which starts the next pass.
 */
#include "profiler/sampler/burst.h"

#include "profiler/sampler/threads.h"

#include <math.h>
#include <string.h>

constexpr size_t VARIABLE_COUNT = REGISTER_COUNT + 128;
constexpr size_t PROBE_COUNT = 5; /* The number of iterations that identify the cursor. */

struct loop_tracer {
    struct tracee *tracee;
    uint64_t breakpoint;
    size_t elem_size;                  /* 0 if unknown. */
    int64_t direction;                 /* 1 if the cursor ascends, otherwise -1. */
    int64_t variables[VARIABLE_COUNT]; /* At the last breakpoint. */
    int64_t steps[VARIABLE_COUNT];     /* The change per iteration; INT64_MAX if irregular. */
    size_t cursor_index;
    int64_t stride;            /* Positive. */
    double calibration_ns_sum; /* Of watchpoints that are only a few iterations ahead. */
    size_t calibration_count;
    bool has_short_pass; /* A pass ended within a few iterations. */
};

/* The addresses [low, high) of a pass, and the totals of its timed skips. */
struct pass_trace {
    int64_t low, high;
    double timed_bytes, timed_ns, skip_count;
};

static bool run_iteration(struct loop_tracer *tracer)
{
    struct tracee *tracee = tracer->tracee;
    if (!tracee_run_until(tracee, TRAP_ON_EXECUTION, tracer->breakpoint))
        return false;
    memcpy(tracer->variables, tracee->registers, sizeof tracee->registers);
    tracee_read_memory(tracee, tracee->registers[REGISTER_SP], tracer->variables + REGISTER_COUNT,
                       sizeof tracer->variables - sizeof tracee->registers);
    /* Zeroing values that are neither addresses nor counts prevents overflow. */
    for (size_t i = 0; i < VARIABLE_COUNT; i++) {
        if ((uint64_t)tracer->variables[i] >> 47)
            tracer->variables[i] = 0;
    }
    return true;
}

/* Returns whether the variable at `index` is an address that advances in the loop's direction. */
static bool is_advancing_pointer(const struct loop_tracer *tracer, size_t index)
{
    constexpr int64_t MAX_STRIDE = 1 << 16;
    const int64_t stride = tracer->steps[index] * tracer->direction;
    return stride > 0 && stride <= MAX_STRIDE &&
           tracee_read_memory(tracer->tracee, (uint64_t)tracer->variables[index], &(char){}, 1);
}

/* Returns whether the memory around `cursor` holds an address near `pointer`, outside itself. */
static bool is_element_value(const struct loop_tracer *tracer, int64_t pointer, int64_t cursor)
{
    constexpr int64_t RADIUS = 512;
    constexpr int64_t TOLERANCE = 64;
    uint64_t words[2 * RADIUS / 8] = {};
    if (llabs(pointer - cursor) <= RADIUS)
        return false;
    tracee_read_memory(tracer->tracee, (uint64_t)(cursor / 8 * 8 - RADIUS), words, sizeof words);
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (words[i] - (uint64_t)(pointer - TOLERANCE) <= 2 * TOLERANCE)
            return true;
    }
    return false;
}

/* Sets `steps`, `cursor_index` and `stride`. Returns false if no variable is a cursor. */
static bool find_cursor(struct loop_tracer *tracer)
{
    for (size_t i = 0; i < PROBE_COUNT; i++) {
        int64_t previous[VARIABLE_COUNT];
        memcpy(previous, tracer->variables, sizeof previous);
        if (!run_iteration(tracer))
            return false;
        for (size_t j = 0; j < VARIABLE_COUNT; j++) {
            const int64_t change = tracer->variables[j] - previous[j];
            tracer->steps[j] = i <= 1 || change == tracer->steps[j] ? change : INT64_MAX;
        }
    }
    /* The pointers that the elements own also advance if they were allocated in order. */
    for (size_t i = 0; i < VARIABLE_COUNT; i++) {
        if (is_advancing_pointer(tracer, i) &&
            (!tracer->stride || is_element_value(tracer, tracer->variables[tracer->cursor_index],
                                                 tracer->variables[i]))) {
            tracer->cursor_index = i;
            tracer->stride = llabs(tracer->steps[i]);
        }
    }
    /* If no offset advances steadily either, the loop restarted between two probes. */
    tracer->has_short_pass = !tracer->stride;
    for (size_t i = 0; i < REGISTER_COUNT; i++)
        tracer->has_short_pass &= tracer->steps[i] == INT64_MAX || llabs(tracer->steps[i]) <= 1;
    return tracer->stride > 0;
}

/* Returns the bytes from the cursor to the nearest end that an invariant or a counter implies. */
static int64_t get_remaining_bytes(const struct loop_tracer *tracer)
{
    constexpr int64_t MAX_COUNTER = INT32_MAX;
    int64_t min_bytes = INT64_MAX;
    for (size_t i = 0; i < VARIABLE_COUNT; i++) {
        const int64_t value = tracer->variables[i], step = tracer->steps[i];
        int64_t bytes = INT64_MAX;
        if (step == 0)
            bytes = (value - tracer->variables[tracer->cursor_index]) * tracer->direction;
        else if (step < 0 && step >= -tracer->stride && value <= MAX_COUNTER)
            bytes = value / -step * tracer->stride;
        if (bytes > -2 * tracer->stride)
            min_bytes = MIN(min_bytes, bytes);
    }
    return min_bytes;
}

/*
 * Runs until the element `bytes` ahead of the cursor is accessed, and then to the breakpoint.
 * Returns the CPU time until the access, or NaN on failure.
 */
static double skip_bytes(struct loop_tracer *tracer, int64_t bytes)
{
    const int64_t address = tracer->variables[tracer->cursor_index] + bytes * tracer->direction;
    const double start_ns = thread_read_statistics(tracer->tracee->tid).cpu_ns;
    if (!tracee_run_until(tracer->tracee, TRAP_ON_ACCESS, (uint64_t)address))
        return NAN;
    const double ns = thread_read_statistics(tracer->tracee->tid).cpu_ns - start_ns;
    return run_iteration(tracer) ? ns : NAN;
}

/*
 * Runs from a breakpoint to the first breakpoint of the next pass, and sets `trace`. Returns false
 * on failure. If `should_calibrate`, also measures the cost of a trap.
 */
static bool finish_pass(struct loop_tracer *tracer, struct pass_trace *trace, bool should_calibrate)
{
    constexpr int MAX_STOP_COUNT = 48;
    const int64_t margin = 3 * tracer->stride + (int64_t)WATCHPOINT_BYTES;
    const int64_t *cursor = &tracer->variables[tracer->cursor_index];
    const int64_t start = *cursor;
    *trace = (struct pass_trace){};
    for (int i = 0; i < MAX_STOP_COUNT; i++) {
        const int64_t remaining_bytes = get_remaining_bytes(tracer);
        int64_t position = *cursor;
        int64_t max_advance = tracer->stride;
        if (remaining_bytes == INT64_MAX)
            return false;
        if (remaining_bytes < 4 * margin) {
            if (!run_iteration(tracer))
                return false;
        } else {
            const int64_t bytes = should_calibrate ? margin : remaining_bytes - margin;
            const double ns = skip_bytes(tracer, bytes);
            if (isnan(ns))
                return false;
            if (should_calibrate) {
                tracer->calibration_ns_sum += ns;
                tracer->calibration_count++;
            } else {
                trace->timed_bytes += (double)(bytes - margin);
                trace->timed_ns += ns;
                trace->skip_count++;
            }
            should_calibrate = false;
            max_advance = 2 * margin;
            position += (bytes - margin) * tracer->direction;
        }
        const int64_t advance = (*cursor - position) * tracer->direction;
        if (advance <= 0 || advance > MAX(remaining_bytes, 0) + 2 * margin) {
            trace->low = MIN(start, position);
            trace->high = MAX(start, position) + tracer->stride;
            return true;
        }
        if (advance > max_advance) /* The breakpoint is in a conditional branch. */
            return false;
    }
    return false;
}

/* Returns whether `address` follows the header of a glibc malloc chunk that extends to `end`. */
static bool is_block_start(const struct tracee *tracee, uint64_t address, uint64_t end)
{
    constexpr uint64_t PREV_INUSE = 1;
    constexpr uint64_t IS_MMAPPED = 2;
    constexpr uint64_t FLAG_MASK = 7;
    constexpr uint64_t MIN_CHUNK_BYTES = 32;
    constexpr uint64_t PAGE_BYTES = 4096;
    constexpr uint64_t MAX_CHUNK_BYTES = 1ULL << 40;
    uint64_t header = 0, next_header = 0;
    if (address % 16 || !tracee_read_memory(tracee, address - 8, &header, 8))
        return false;
    const uint64_t size = header & ~FLAG_MASK;
    if (size % 16 || size > MAX_CHUNK_BYTES || address + size < end)
        return false;
    if (header & IS_MMAPPED)
        return address % PAGE_BYTES == 16 && size % PAGE_BYTES == 0;
    tracee_read_memory(tracee, address - 8 + size, &next_header, 8);
    return (next_header & (8 | IS_MMAPPED | PREV_INUSE)) == PREV_INUSE &&
           next_header >= MIN_CHUNK_BYTES && next_header < MAX_CHUNK_BYTES;
}

/*
 * Returns the size of the part of the array that precedes `trace`. The array starts just before it
 * or at the address in a variable. If it does neither, assumes that the shift is in the middle.
 */
static int64_t find_offset_bytes(const struct loop_tracer *tracer, const struct pass_trace *trace)
{
    constexpr int64_t MAX_SCAN_BYTES = 1024;
    constexpr int64_t MAX_OFFSET_BYTES = 1LL << 32;
    /* The cursor may point into, or just after, the source or the destination element. */
    const int64_t tolerance = 3 * tracer->stride;
    const uint64_t end = (uint64_t)(trace->high - tolerance);
    const int64_t first_address = (trace->low + tracer->stride) / 16 * 16;
    for (int64_t bytes = 0; bytes <= MIN(tolerance + tracer->stride, MAX_SCAN_BYTES); bytes += 16) {
        if (is_block_start(tracer->tracee, (uint64_t)(first_address - bytes), end))
            return 0;
    }
    int64_t min_bytes = MAX_OFFSET_BYTES;
    for (size_t i = 0; i < VARIABLE_COUNT; i++) {
        const int64_t bytes = trace->low - tracer->variables[i];
        if (bytes >= -tolerance && bytes < min_bytes &&
            is_block_start(tracer->tracee, (uint64_t)tracer->variables[i], end))
            min_bytes = bytes;
    }
    if (min_bytes == MAX_OFFSET_BYTES)
        return trace->high - trace->low;
    return min_bytes <= tolerance ? 0 : min_bytes;
}

/* Returns the mask of the frames of `snapshot` whose return address is among the variables. */
static uint64_t find_return_addresses(const struct loop_tracer *tracer,
                                      const struct stack_snapshot *snapshot, size_t first_frame)
{
    uint64_t mask = 0;
    for (size_t i = first_frame; i < snapshot->frame_count; i++) {
        for (size_t j = REGISTER_COUNT; j < VARIABLE_COUNT; j++)
            mask |= (uint64_t)((uint64_t)tracer->variables[j] == snapshot->resume_addresses[i])
                    << i;
    }
    return mask;
}

/* Returns whether `burst` has a pass comparable to the sampled one, of `min_bytes` or more. */
static bool is_representative(const struct burst *burst, double min_bytes)
{
    for (size_t i = 0; i < burst->pass_count; i++) {
        if (2 * burst->passes[i].shifted_bytes >= min_bytes)
            return true;
    }
    return false;
}

/* Returns whether the first two passes of `burst` are so similar that no more are needed. */
static bool is_uniform(const struct burst *burst, double min_bytes)
{
    constexpr double TOLERANCE = 0.02;
    return burst->pass_count == 2 && is_representative(burst, min_bytes) &&
           fabs(burst->passes[1].shifted_bytes / burst->passes[0].shifted_bytes - 1) < TOLERANCE;
}

static struct element_range get_element_range(const struct loop_tracer *tracer,
                                              const struct pass_trace *trace)
{
    return (struct element_range){.low = (uint64_t)trace->low,
                                  .high = (uint64_t)trace->high,
                                  .elem_size = tracer->elem_size ? tracer->elem_size
                                                                 : (size_t)tracer->stride};
}

/*
 * Traces passes into `burst`, and sets `last_trace` to the last. Returns whether the tracee is
 * stopped at the start of the pass after that one.
 */
static bool trace_passes(struct loop_tracer *tracer, struct burst *burst,
                         const struct stack_snapshot *snapshot, size_t caller_index,
                         struct pass_trace *last_trace)
{
    const uint64_t callers = find_return_addresses(tracer, snapshot, caller_index);
    struct pass_trace trace;
    struct fingerprint fingerprint = {};
    double skip_count = 0;
    bool is_tracing = finish_pass(tracer, &trace, false); /* This pass is incomplete. */
    const double min_bytes = (double)(trace.high - trace.low);
    for (size_t i = 0; is_tracing && i < BURST_MAX_PASSES && !is_uniform(burst, min_bytes); i++) {
        const bool has_same_callers =
            (find_return_addresses(tracer, snapshot, caller_index) & callers) == callers;
        is_tracing = finish_pass(tracer, &trace, has_same_callers);
        tracer->has_short_pass |= is_tracing && trace.skip_count == 0;
        if (!is_tracing || !has_same_callers || trace.skip_count == 0)
            continue;
        burst->passes[burst->pass_count++] =
            (struct pass){.shifted_bytes = (double)(trace.high - trace.low),
                          .offset_bytes = (double)find_offset_bytes(tracer, &trace)};
        burst->timed_bytes += trace.timed_bytes;
        burst->timed_ns += trace.timed_ns;
        skip_count += trace.skip_count;
        *last_trace = trace;
        const struct element_range range = get_element_range(tracer, &trace);
        if (i == 0)
            fingerprint_capture(&fingerprint, tracer->tracee, range);
        else if (i == 1)
            burst->distance = fingerprint_find_displacement(&fingerprint, tracer->tracee, range,
                                                            tracer->direction < 0);
    }
    if (!is_representative(burst, min_bytes)) {
        *burst = (struct burst){};
        return false;
    }
    burst->trap_ns = tracer->calibration_ns_sum / (double)tracer->calibration_count;
    burst->timed_ns -= skip_count * burst->trap_ns;
    return is_tracing;
}

void burst_trace_passes(struct burst *burst, struct burst_history *history, struct tracee *tracee,
                        const struct stack_snapshot *snapshot, const struct loop_match *match)
{
    if (!history->breakpoint)
        history->breakpoint = snapshot->resume_addresses[match->loop_index];
    struct loop_tracer tracer = {.tracee = tracee,
                                 .breakpoint = history->breakpoint,
                                 .elem_size = match->elem_size,
                                 .direction = match->is_insert ? -1 : 1};
    struct pass_trace trace = {};
    const bool is_between_passes =
        find_cursor(&tracer) &&
        trace_passes(&tracer, burst, snapshot, match->loop_index + 1, &trace);
    if (!burst->pass_count) {
        burst->is_short = tracer.has_short_pass;
        history->breakpoint = 0;
        return;
    }
    history->stride = (size_t)tracer.stride;
    if (!is_between_passes) {
        history->fingerprint.size = 0;
        return;
    }
    const struct element_range range = get_element_range(&tracer, &trace);
    burst->displacement =
        fingerprint_find_displacement(&history->fingerprint, tracee, range, match->is_insert);
    fingerprint_capture(&history->fingerprint, tracee, range);
}
