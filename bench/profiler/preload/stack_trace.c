#include "profiler/preload/stack_trace.h"

#include "profiler/preload/log_tree.h"
#include "profiler/preload/python/frames.h"
#include "profiler/preload/stack_cache.h"

/*
 * Once the log's `node_count` reaches this value, MAX_FRAMES_AFTER_BRANCH and
 * LARGE_LOG_STACK_BUDGET apply.
 */
constexpr int LARGE_LOG_NODE_COUNT = 1 << 14;
constexpr int MEMO_TABLE_BITS = 15;

/* The memoized properties of a stack prefix, and the unwind step from its outermost frame. */
union frame_memo {
    uint64_t bits;
    __extension__ struct {
        uint64_t node_id : LOG_NODE_ID_BITS, has_multiple_callers : 1, is_over_budget : 1;
        uint64_t is_bp_relative : 1, frame_words : 24, saved_bp_words : 16;
    };
};

/*
 * A direct-mapped, per-process cache, keyed by a hash of the prefix's return addresses. On a hit,
 * unwinding reads only this small table and no log node. Threads share the table without locks;
 * `checksum` detects an entry that two threads wrote concurrently.
 */
static struct {
    uint64_t checksum, bits;
} memo_table[1 << MEMO_TABLE_BITS];

static void store_frame_memo(uint64_t hash, union frame_memo memo)
{
    const size_t index = hash >> (64 - MEMO_TABLE_BITS);
    ATOMIC_STORE(memo_table[index].bits, memo.bits);
    ATOMIC_STORE(memo_table[index].checksum, memo.bits ^ hash);
}

/* Reads the memo for `hash` into `memo`. Returns false on a cache miss. */
static inline bool load_frame_memo(uint64_t hash, union frame_memo *memo)
{
    const size_t index = hash >> (64 - MEMO_TABLE_BITS);
    memo->bits = ATOMIC_LOAD(memo_table[index].bits);
    return (ATOMIC_LOAD(memo_table[index].checksum) ^ memo->bits) == hash;
}

/*
 * Finds or inserts the FRAME node for `return_address` under `parent_id`. Stores the node's memo
 * under `hash` and returns it. Also updates the parent's memo, which is under `parent_hash`.
 */
[[gnu::noinline]] static union frame_memo intern_frame(uint64_t parent_hash, uint32_t parent_id,
                                                       uint64_t hash, uintptr_t return_address)
{
    const struct frame_info *info = unwinder_get_frame_info(return_address);
    const bool is_interpreter = python_is_interpreter_code(return_address);
    const uint32_t id =
        unwinder_intern_frame(parent_id, info, is_interpreter ? FRAME_INTERPRETER : FRAME_NATIVE);
    union frame_memo parent_memo;
    if (load_frame_memo(parent_hash, &parent_memo) && !parent_memo.has_multiple_callers &&
        tree_get_node(parent_id)->has_multiple_children) {
        parent_memo.has_multiple_callers = true;
        store_frame_memo(parent_hash, parent_memo);
    }
    tree_sync_frame_flags(id);
    /* The stack ends at the interpreter, where python_extend_native_stack continues it. */
    const struct unwind_step step = is_interpreter ? (struct unwind_step){} : info->step;
    const union frame_memo memo = {.node_id = id % LOG_MAX_NODES,
                                   .has_multiple_callers = tree_get_node(id)->has_multiple_children,
                                   .is_bp_relative = step.is_bp_relative,
                                   .frame_words = step.frame_words % (1 << 24),
                                   .saved_bp_words = step.saved_bp_words};
    store_frame_memo(hash, memo);
    return memo;
}

void stack_evict_unloaded_code(void)
{
    if (!unwinder_evict_unloaded_code())
        return;
    stack_cache_clear();
    for (size_t i = 0; i < 1 << MEMO_TABLE_BITS; i++)
        ATOMIC_STORE(memo_table[i].checksum, 0);
}

/*
 * Every allocation from a stack that has never allocated an array is recorded until the stack's
 * cost exceeds get_stack_cost_budget; later allocations are sampled. An allocation costs 1, plus 1
 * for every BYTES_PER_COST_UNIT. `process_cost` is the total cost over all such stacks, and stops
 * increasing at PROCESS_BUDGET.
 */
constexpr int BYTES_PER_COST_UNIT = 512;
constexpr int INITIAL_STACK_BUDGET = 1 << 15;
constexpr int PROCESS_BUDGET = 1 << 17;
constexpr int REDUCED_STACK_BUDGET = 512; /* Applies once `process_cost` reaches PROCESS_BUDGET. */
constexpr int LARGE_LOG_STACK_BUDGET = 16;

static uint64_t process_cost;

static uint64_t get_stack_cost_budget(const struct log_node *frame)
{
    if (runtime.log->header.node_count >= LARGE_LOG_NODE_COUNT &&
        !(tree_get_node(frame->key.parent_id)->frame_flags & FRAME_GROWS_BY_COPY))
        return LARGE_LOG_STACK_BUDGET;
    return process_cost < PROCESS_BUDGET ? INITIAL_STACK_BUDGET : REDUCED_STACK_BUDGET;
}

/*
 * Adds the cost of an allocation of `bytes` to the `count` of the FRAME node `memo.node_id`.
 * Returns whether `count` then exceeds get_stack_cost_budget.
 */
[[gnu::noinline]] static bool charge_allocation_to_stack_budget(uint64_t hash,
                                                                union frame_memo memo, size_t bytes)
{
    struct log_node *frame = tree_get_node(memo.node_id);
    const uint64_t budget = get_stack_cost_budget(frame);
    const uint64_t cost = 1 + bytes / BYTES_PER_COST_UNIT;
    frame->count += cost;
    memo.is_over_budget = frame->count > budget;
    if (memo.is_over_budget)
        store_frame_memo(hash, memo);
    else if (process_cost < PROCESS_BUDGET)
        process_cost += cost;
    return memo.is_over_budget;
}

/*
 * Sets `sample_shift` and, at random, `is_skipped` in `sample`. The sampling rate starts at
 * 2^-MIN_SHIFT, and halves for every NODES_PER_SHIFT nodes in the log.
 */
static inline void draw_sampling_decision(struct stack_sample *sample)
{
    constexpr int MIN_SHIFT = 8;
    constexpr int NODES_PER_SHIFT = LOG_MAX_NODES / 8;
    sample->sample_shift = (uint8_t)(MIN_SHIFT + runtime.log->header.node_count / NODES_PER_SHIFT);
    sample->is_skipped = runtime_generate_random_u32() >> (32 - sample->sample_shift);
    if (!sample->is_skipped)
        tree_sync_frame_flags(sample->stack_id);
}

/*
 * The minimum `sampling_depth`. Shallower frames may be allocator wrappers, which all call sites
 * share.
 */
constexpr size_t MIN_SAMPLING_DEPTH = 3;
constexpr size_t NO_SAMPLING = SIZE_MAX;

/*
 * Unwinds from `caller`, and caches the result. The sampling decision for an allocation of `bytes`
 * is made at the first frame that has never allocated an array, and is at `sampling_depth` or
 * deeper or is the last frame. Unwinding stops there if the allocation is skipped.
 */
[[gnu::noinline]] static struct stack_sample unwind_stack(const struct frame_registers *caller,
                                                          size_t bytes, size_t sampling_depth)
{
    /*
     * If `is_log_large`, the maximum number of frames to store after a frame with multiple callers.
     * This limits the node count.
     */
    constexpr int MAX_FRAMES_AFTER_BRANCH = 5;
    const bool is_log_large = runtime.log->header.node_count >= LARGE_LOG_NODE_COUNT;
    const bool is_sampling_enabled = sampling_depth != NO_SAMPLING;
    struct stack_sample sample = {};
    struct unwind_cursor cursor;
    unwinder_init_cursor(&cursor, *caller);
    struct stack_cache_entry cache_entry = {};
    uint64_t hash = 0;
    size_t max_depth = LOG_MAX_STACK_DEPTH;
    for (size_t depth = 1;; depth++) {
        const uint64_t parent_hash = hash;
        hash = ((hash ^ hash >> 29) + cursor.frame.return_address) * HASH_MULTIPLIER;
        union frame_memo memo;
        if (!LIKELY(load_frame_memo(hash, &memo)))
            memo = intern_frame(parent_hash, sample.stack_id, hash, cursor.frame.return_address);
        sample.stack_id = memo.node_id;
        if (is_log_large && memo.has_multiple_callers && depth > 1)
            max_depth = MIN(depth + MAX_FRAMES_AFTER_BRANCH, max_depth);

        const struct unwind_step step = {.frame_words = memo.frame_words,
                                         .saved_bp_words = memo.saved_bp_words,
                                         .is_bp_relative = memo.is_bp_relative};
        const bool is_last_frame =
            !sample.stack_id || depth == max_depth || !unwinder_advance_cursor(&cursor, step);
        if (sampling_depth <= (is_last_frame ? LOG_MAX_STACK_DEPTH : depth) &&
            !tree_is_array_frame(sample.stack_id)) {
            sampling_depth = NO_SAMPLING;
            if (memo.is_over_budget || charge_allocation_to_stack_budget(hash, memo, bytes))
                draw_sampling_decision(&sample);
        }
        const size_t sp_offset = (cursor.frame.sp - caller->sp) / sizeof(void *);
        cache_entry.sp_offsets[depth - 1] = sp_offset <= UINT16_MAX ? (uint16_t)sp_offset : 0;
        if (!is_last_frame && !sample.is_skipped)
            continue;

        cache_entry.result = (struct unwind_result){.stack_id = sample.stack_id % LOG_MAX_NODES,
                                                    .is_complete = is_last_frame,
                                                    .is_over_budget = sample.is_skipped,
                                                    .step_count = (depth - 1) % 32};
        if (!is_sampling_enabled || sample.is_skipped || tree_is_array_frame(sample.stack_id))
            stack_cache_insert_entry(caller, &cache_entry);
        return sample;
    }
}

uint32_t capture_complete_stack(const struct frame_registers *caller)
{
    const struct unwind_result cached = stack_cache_find_result(caller);
    return python_extend_native_stack(
        cached.is_complete ? cached.stack_id : unwind_stack(caller, 0, NO_SAMPLING).stack_id);
}

struct stack_sample stack_capture_allocation_sample(const struct frame_registers *caller,
                                                    size_t bytes, bool may_stop_early)
{
    const struct unwind_result cached = stack_cache_find_result(caller);
    struct stack_sample sample = {.stack_id = cached.stack_id};
    const bool allocates_arrays = tree_is_array_frame(cached.stack_id);
    if (!allocates_arrays && cached.is_over_budget && (may_stop_early || cached.is_complete)) {
        draw_sampling_decision(&sample);
        if (!sample.is_skipped)
            sample.stack_id = capture_complete_stack(caller);
    } else if (!allocates_arrays || !cached.is_complete) {
        sample =
            unwind_stack(caller, bytes, may_stop_early ? MIN_SAMPLING_DEPTH : LOG_MAX_STACK_DEPTH);
    }
    if (!sample.is_skipped)
        sample.stack_id = python_extend_native_stack(sample.stack_id);
    return sample;
}

/* Returns the ID of the stack that consists of at most the two innermost frames of `stack_id`. */
static uint32_t get_two_frame_prefix(uint32_t stack_id)
{
    for (;;) {
        const uint32_t parent_id = tree_get_node(stack_id)->key.parent_id;
        if (!parent_id || !tree_get_node(parent_id)->key.parent_id)
            return stack_id;
        stack_id = parent_id;
    }
}

bool stacks_share_innermost_frames(uint32_t stack_id, uint32_t other_stack_id)
{
    return stack_id == other_stack_id ||
           get_two_frame_prefix(stack_id) == get_two_frame_prefix(other_stack_id);
}
