#include "profiler/preload/python/frames.h"

#include "profiler/preload/log_tree.h"
#include "profiler/preload/python/containers.h"
#include "profiler/preload/python/names.h"

constexpr int MAX_USER_FRAMES = 4;
constexpr int MAX_VISITED_FRAMES = 48;
constexpr int FRAME_INSTRUCTION_OFFSET = 56; /* `prev_instr` or `instr_ptr`. */
/* From this `owner` on, a frame is on the C stack and marks an entry into the evaluation loop. */
constexpr int MIN_ENTRY_FRAME_OWNER = 3;
constexpr int FRAME_CACHE_BITS = 14;

/* A stack also has a frame in the standard library and a container type. */
static_assert(LOG_MAX_STACK_DEPTH + MAX_USER_FRAMES + 2 <= LOG_MAX_FRAME_COUNT);

/* The result of appending a Python frame to a stack. */
union cached_frame {
    uint64_t bits;
    struct {
        uint32_t stack_id;
        bool is_user_frame;
    };
};

/* A direct-mapped cache. `checksum` detects an entry that two threads wrote concurrently. */
static struct {
    uint64_t checksum, bits;
} frame_cache[1 << FRAME_CACHE_BITS];

/* Part of each key of `frame_cache`, because a freed code object's address may be reused. */
static uint64_t freed_code_count;

void python_invalidate_frame_cache(void)
{
    ATOMIC_ADD(freed_code_count, 1);
}

/* Returns the structure that has the calling thread's `current_frame`, or NULL. */
static const void *get_frame_holder(void)
{
    /* During finalization, the interpreter frees the states and frames of daemon threads. */
    if (Py_IsFinalizing ? Py_IsFinalizing() : _Py_IsFinalizing())
        return nullptr;
    const void *thread_state = PyGILState_GetThisThreadState();
    return thread_state && python.layout.cframe
               ? python_read_pointer(thread_state, python.layout.cframe)
               : thread_state;
}

static const struct python_frame *get_held_frame(const void *holder)
{
    return holder ? python_read_pointer(holder, python.layout.current_frame) : nullptr;
}

const struct python_frame *python_get_current_frame(void)
{
    return get_held_frame(get_frame_holder());
}

static const struct python_frame *get_calling_frame(const struct python_frame *frame)
{
    return python_read_pointer(frame, python.layout.frame_previous);
}

static bool is_entry_frame(const struct python_frame *frame)
{
    return ((const uint8_t *)frame)[python.layout.frame_owner] >= MIN_ENTRY_FRAME_OWNER;
}

static const struct python_object *get_frame_code(const struct python_frame *frame)
{
    return (void *)((uintptr_t)python_read_pointer(frame, python.layout.frame_code) &
                    ~PYTHON_TAG_MASK);
}

/* Returns the current line of `frame`, or a value below 1 if its instruction has no line. */
static int get_frame_line(const struct python_frame *frame)
{
    if (PyUnstable_InterpreterFrame_GetLine)
        return PyUnstable_InterpreterFrame_GetLine(frame);
    const struct python_object *code = get_frame_code(frame);
    const char *instruction = python_read_pointer(frame, FRAME_INSTRUCTION_OFFSET);
    return PyCode_Addr2Line(
        code, (int)(instruction - ((const char *)code + python.layout.code_instructions)));
}

/*
 * Appends `frame` to `stack_id`. Omits a frame without a line, and a frame in the standard library
 * unless it is the innermost Python frame.
 */
[[gnu::noinline]] static union cached_frame intern_python_frame(uint32_t stack_id,
                                                                const struct python_frame *frame)
{
    union cached_frame result = {.bits = 0};
    result.stack_id = stack_id;
    const struct python_object *code = get_frame_code(frame);
    const int line = code && python_get_type(code) == &PyCode_Type ? get_frame_line(frame) : 0;
    if (line < 1)
        return result;
    const struct python_code_names names = python_intern_code_names(code);
    if (names.is_standard_library && tree_get_node(stack_id)->key.flags >= FRAME_PYTHON)
        return result;
    result.is_user_frame = !names.is_standard_library;
    result.stack_id = tree_intern_node(
        (struct log_key){.parent_id = stack_id,
                         .kind = NODE_FRAME,
                         .flags = names.is_standard_library ? FRAME_PYTHON_LIBRARY : FRAME_PYTHON,
                         .line = (uint64_t)line,
                         .path_text_id = names.path_text_id,
                         .name_text_id = names.name_text_id},
        nullptr);
    return result;
}

/* Calls intern_python_frame, unless `frame_cache` has its result. */
static inline union cached_frame append_python_frame(uint32_t stack_id,
                                                     const struct python_frame *frame)
{
    const uint64_t instruction = (uintptr_t)python_read_pointer(frame, FRAME_INSTRUCTION_OFFSET);
    const uint64_t context = (freed_code_count << LOG_NODE_ID_BITS | stack_id) * HASH_MULTIPLIER;
    const uint64_t hash = (context ^ instruction) * HASH_MULTIPLIER;
    const size_t index = hash >> (64 - FRAME_CACHE_BITS);
    union cached_frame result = {.bits = ATOMIC_LOAD(frame_cache[index].bits)};
    if (LIKELY((ATOMIC_LOAD(frame_cache[index].checksum) ^ result.bits) == hash))
        return result;
    result = intern_python_frame(stack_id, frame);
    ATOMIC_STORE(frame_cache[index].bits, result.bits);
    ATOMIC_STORE(frame_cache[index].checksum, result.bits ^ hash);
    return result;
}

/*
 * Appends `frame` and its callers to `stack_id`. Stops at a recursive call, because the outer
 * frames would only split one call site into several.
 */
static uint32_t append_python_frames(uint32_t stack_id, const struct python_frame *frame)
{
    const struct python_object *user_codes[MAX_USER_FRAMES];
    size_t user_frame_count = 0;
    for (int i = 0; frame && i < MAX_VISITED_FRAMES && user_frame_count < MAX_USER_FRAMES;
         i++, frame = get_calling_frame(frame)) {
        if (is_entry_frame(frame))
            continue;
        const struct python_object *code = get_frame_code(frame);
        for (size_t j = 0; j < user_frame_count; j++) {
            if (user_codes[j] == code)
                return stack_id;
        }
        const union cached_frame result = append_python_frame(stack_id, frame);
        stack_id = result.stack_id;
        if (result.is_user_frame)
            user_codes[user_frame_count++] = code;
    }
    return stack_id;
}

uint32_t python_append_current_frames(uint32_t stack_id)
{
    if (tree_get_node(stack_id)->key.flags != FRAME_INTERPRETER)
        return stack_id;
    python.install_hooks_if_ready();
    return append_python_frames(stack_id, python_get_current_frame());
}

/* The native frames between the profiler and the innermost Python frame. */
struct native_frames {
    const struct python_frame *python_frame; /* NULL if the thread runs no Python code. */
    uintptr_t stack_end;                     /* An address in the C frame of the evaluation loop. */
    uint64_t call_hash; /* A hash of the innermost HASHED_FRAME_COUNT return addresses. */
    uint32_t stack_id;  /* The frames that are outside the interpreter; 0 if there are none. */
};

/* Returns an address in the C frame that evaluates the innermost frame of `holder`, or 0. */
static uintptr_t find_evaluation_frame(const void *holder)
{
    if (python.layout.cframe)
        return (uintptr_t)holder;
    const struct python_frame *frame = get_held_frame(holder);
    for (int i = 0; frame && i < MAX_VISITED_FRAMES; i++, frame = get_calling_frame(frame)) {
        if (is_entry_frame(frame))
            return (uintptr_t)frame;
    }
    return 0;
}

/* Returns whether `address` is in the profiler, whose hooks call into the interpreter. */
static bool is_profiler_code(uintptr_t address)
{
    extern const char profiler_start[] __asm__("__ehdr_start")
        __attribute__((visibility("hidden")));
    extern const char profiler_end[] __asm__("_etext") __attribute__((visibility("hidden")));
    return address >= (uintptr_t)profiler_start && address < (uintptr_t)profiler_end;
}

static struct native_frames unwind_to_evaluation_loop(const struct frame_registers *caller)
{
    constexpr int HASHED_FRAME_COUNT = 3;
    constexpr size_t MAX_DISTANCE_BYTES = 1 << 16;
    constexpr size_t DEFAULT_DISTANCE_BYTES = 128;
    const void *holder = get_frame_holder();
    struct native_frames frames = {.python_frame = get_held_frame(holder),
                                   .stack_end = find_evaluation_frame(holder)};
    /* Without the evaluation loop's frame, only `call_hash` can be computed. */
    const bool has_stack_end = frames.stack_end - caller->sp < MAX_DISTANCE_BYTES;
    if (!has_stack_end)
        frames.stack_end = caller->sp + DEFAULT_DISTANCE_BYTES;
    struct unwind_cursor cursor;
    unwinder_init_cursor(&cursor, *caller);
    for (int depth = 0; depth < (has_stack_end ? LOG_MAX_STACK_DEPTH : HASHED_FRAME_COUNT);
         depth++) {
        const uintptr_t return_address = cursor.frame.return_address;
        const struct frame_info *info = unwinder_get_frame_info(return_address);
        if (depth < HASHED_FRAME_COUNT)
            frames.call_hash = (frames.call_hash + return_address) * HASH_MULTIPLIER;
        if (has_stack_end && !python_is_interpreter_code(return_address) &&
            !is_profiler_code(return_address))
            frames.stack_id = unwinder_intern_frame(frames.stack_id, info, FRAME_NATIVE);
        if (!unwinder_advance_cursor(&cursor, info->step) ||
            (has_stack_end && cursor.frame.sp > frames.stack_end))
            break;
    }
    return frames;
}

/* Appends the FRAME_PYTHON_CONTAINER node for `container` to `stack_id`. */
static uint32_t append_container(uint32_t stack_id, enum python_container container)
{
    return tree_intern_node((struct log_key){.parent_id = stack_id,
                                             .kind = NODE_FRAME,
                                             .flags = FRAME_PYTHON_CONTAINER,
                                             .container = container},
                            nullptr);
}

static uint32_t complete_stack(const struct native_frames *frames, enum python_container container)
{
    return append_container(append_python_frames(frames->stack_id, frames->python_frame),
                            container);
}

uint32_t python_capture_stack(const struct frame_registers *caller, enum python_container container)
{
    const struct native_frames frames = unwind_to_evaluation_loop(caller);
    return complete_stack(&frames, container);
}

uint32_t python_capture_buffer_stack(const struct frame_registers *caller, const void *address,
                                     enum python_container default_container)
{
    const struct native_frames frames = unwind_to_evaluation_loop(caller);
    const enum python_container owner =
        python_find_buffer_owner(frames.call_hash, address, frames.stack_end, nullptr);
    return complete_stack(&frames, owner == PYTHON_UNKNOWN ? default_container : owner);
}

uint32_t python_capture_shift_stack(const struct frame_registers *caller, const void *address)
{
    const struct native_frames frames = unwind_to_evaluation_loop(caller);
    /* A method that only shifts need not keep its object in a register, unlike one that resizes. */
    const enum python_container owner =
        python_find_buffer_owner(frames.call_hash, address, frames.stack_end, frames.python_frame);
    return owner == PYTHON_UNKNOWN ? 0 : complete_stack(&frames, owner);
}

uint32_t python_replace_container(uint32_t stack_id, enum python_container container)
{
    return stack_id ? append_container(tree_get_node(stack_id)->key.parent_id, container) : 0;
}
