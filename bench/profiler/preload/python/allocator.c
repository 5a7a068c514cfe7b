/*
 * Wraps Python's allocators, which serve small blocks without calling malloc. Every list buffer is
 * tracked once it is resized. Other blocks are tracked from MIN_TRACKED_BYTES on.
 */
#include "profiler/preload/block_tracking.h"
#include "profiler/preload/copy_detection.h"
#include "profiler/preload/heap_peak.h"
#include "profiler/preload/python/containers.h"
#include "profiler/preload/python/frames.h"
#include "profiler/preload/python/hooks.h"
#include "profiler/preload/python/list_allocators.h"

/* The values of PyMemAllocatorDomain: buffers such as a list's, and objects such as a str. */
constexpr int BUFFER_DOMAIN = 1;
constexpr int OBJECT_DOMAIN = 2;

constexpr size_t MIN_TRACKED_BYTES = 512;
static_assert(MIN_TRACKED_BYTES <= PACKED_SIZE_LIMIT);
/* In a free-threaded build, the elements of a list follow a word that holds its capacity. */
constexpr size_t LIST_HEADER_BYTES = sizeof(size_t);

struct hooked_domain {
    struct block_allocator allocator; /* Must be first; see get_real_allocator. */
    struct python_allocator real;
};

static struct hooked_domain buffer_domain, object_domain;
static struct python_arena_allocator real_arena_allocator;

#define CALL_REAL_ALLOCATOR(statement)                          \
    do {                                                        \
        const bool was_inside = tracking_is_in_outer_allocator; \
        tracking_is_in_outer_allocator = true;                  \
        statement;                                              \
        tracking_is_in_outer_allocator = was_inside;            \
    } while (0)

static const struct python_allocator *get_real_allocator(const struct block_allocator *allocator)
{
    return &((const struct hooked_domain *)allocator)->real;
}

/*
 * Returns the size to request for a tracked block of `bytes`. The shadow memory has one entry for
 * every 32 bytes, and the fill pattern is written in words.
 */
static size_t pad_tracked_size(size_t bytes)
{
    return MAX(32, round_up_to_word(bytes));
}

static void *call_real_realloc(const struct block_allocator *allocator, void *address, size_t bytes)
{
    const struct python_allocator *real = get_real_allocator(allocator);
    CALL_REAL_ALLOCATOR(address = real->realloc(real->context, address, pad_tracked_size(bytes)));
    return address;
}

static inline void call_real_free(const struct block_allocator *allocator, void *address)
{
    const struct python_allocator *real = get_real_allocator(allocator);
    CALL_REAL_ALLOCATOR(real->free(real->context, address));
}

/*
 * With the GIL, the heap size already includes the block's arena or malloc chunk. A free-threaded
 * build maps its own memory, so there the heap size is that of the tracked blocks.
 */
static int64_t get_heap_bytes(const void *, size_t bytes)
{
    return python.layout.is_free_threaded ? (int64_t)bytes : 0;
}

static uint32_t capture_resize_stack(const struct block_allocator *allocator, const void *address,
                                     const struct frame_registers *caller)
{
    const bool is_object = address && allocator == &object_domain.allocator;
    return python_capture_buffer_stack(
        caller, address, is_object ? python_identify_string(address) : PYTHON_UNKNOWN);
}

/* A new object has no type yet when it is allocated, so `old_block` determines the container. */
static uint32_t get_object_copy_stack(const struct block_info *old_block,
                                      const struct block_info *new_block)
{
    return python_replace_container(new_block->node_id, python_identify_string(old_block->address));
}

static bool is_readable_pointer(const void *pointer)
{
    return (uintptr_t)pointer % sizeof pointer == 0 && runtime_is_address_readable(pointer);
}

/*
 * Returns the stack of `new_block`, with the container PYTHON_LIST if the first word of `old_block`
 * may point to an object: to memory that has a readable type pointer.
 */
static uint32_t get_buffer_copy_stack(const struct block_info *old_block,
                                      const struct block_info *new_block)
{
    if (old_block->flags & BLOCK_IS_ZERO_PADDED ||
        !syscalls_are_allowed(SYSCALL_BIT(rt_sigprocmask)))
        return new_block->node_id;
    const uintptr_t object = (uintptr_t)python_read_pointer(old_block->address, 0);
    const bool is_list =
        is_readable_pointer((void *)(object + python.header_bytes - sizeof(void *))) &&
        is_readable_pointer(python_get_type((void *)object));
    return is_list ? python_replace_container(new_block->node_id, PYTHON_LIST) : new_block->node_id;
}

/* Tracks the new block of `bytes` at `address`, and sets ACTIVITY_PROGRAM. */
static void track_new_block(void *address, size_t bytes, struct stack_sample sample,
                            enum allocation_kind kind, uint8_t flags, uint64_t start_ns)
{
    allocator_call_count++;
    tracking_add_block(address, bytes, sample, kind, BLOCK_IS_PYTHON | flags, start_ns);
    heap_peak_add_bytes(get_heap_bytes(address, bytes));
    runtime_set_activity(ACTIVITY_PROGRAM);
}

/* Allocates and tracks a block of `bytes`. `is_list` is true only in a free-threaded build. */
[[gnu::noinline]] static void *allocate_tracked_block(const struct hooked_domain *domain,
                                                      size_t bytes, bool is_zeroed, bool is_list,
                                                      const struct frame_registers *caller)
{
    runtime_set_activity(ACTIVITY_PROFILER);
    struct stack_sample sample = {
        .stack_id = python_capture_stack(caller, is_list ? PYTHON_LIST : PYTHON_UNKNOWN)};
    const uint64_t start_ns = start_copy_timer(sample, bytes);
    const struct python_allocator *real = &domain->real;
    const size_t padded_bytes = pad_tracked_size(bytes);
    char *address;
    RUN_AS_PROGRAM(CALL_REAL_ALLOCATOR(address = is_zeroed
                                                     ? real->calloc(real->context, 1, padded_bytes)
                                                     : real->malloc(real->context, padded_bytes)));
    /* Any other block has an exact size, and enters the log only if it is resized. */
    sample.is_skipped = !is_list;
    const size_t header_bytes = is_list ? LIST_HEADER_BYTES : 0;
    if (address)
        track_new_block(address + header_bytes, bytes - header_bytes, sample,
                        ALLOCATION_INITIALIZED, is_list ? BLOCK_IS_ZERO_PADDED : 0, start_ns);
    return address;
}

static inline void *allocate_block(const struct hooked_domain *domain, size_t bytes, bool is_zeroed,
                                   const struct frame_registers *caller)
{
    if (!LIKELY(bytes < MIN_TRACKED_BYTES))
        return allocate_tracked_block(domain, bytes, is_zeroed, false, caller);
    const struct python_allocator *real = &domain->real;
    void *address;
    CALL_REAL_ALLOCATOR(address = is_zeroed ? real->calloc(real->context, 1, bytes)
                                            : real->malloc(real->context, bytes));
    /*
     * The size is needed if the buffer is resized later. Blocks of at most `min_bytes` can share a
     * shadow entry, so they all store the same size, beyond which the fill pattern overwrites no
     * data.
     */
    const size_t min_bytes = python.layout.is_free_threaded ? 32 : 16;
    if (domain == &buffer_domain && address)
        block_table_set_entry(address, block_pack_entry(0, MAX(bytes, min_bytes)));
    return address;
}

/* Returns whether the block at `address` has an ID, and if so stores its flags in `flags`. */
static inline bool find_block_flags(const void *address, uint8_t *flags)
{
    if (LIKELY(!block_table_has_id(address)))
        return false;
    /* The entry is 0 while another thread has it locked, which only happens briefly. */
    const uint32_t entry = block_table_get_entry(address);
    *flags = is_block_id(entry) ? block_table_get_info(entry)->flags : BLOCK_IS_PYTHON;
    return true;
}

[[gnu::noinline]] static void free_tracked_block(const struct hooked_domain *domain, void *address)
{
    runtime_set_activity(ACTIVITY_PROFILER);
    const uint32_t entry = block_table_remove_entry(address);
    if (!is_block_id(entry)) {
        RUN_AS_PROGRAM(call_real_free(&domain->allocator, address));
        return;
    }
    allocator_call_count++;
    heap_peak_add_bytes(-get_heap_bytes(address, block_table_get_info(entry)->requested_bytes));
    tracking_free_block(&domain->allocator, address, entry);
}

static inline void free_block(const struct hooked_domain *domain, void *address)
{
    uint8_t flags;
    if (find_block_flags(address, &flags) && flags & BLOCK_IS_PYTHON)
        free_tracked_block(domain, address);
    else
        call_real_free(&domain->allocator, address);
}

/*
 * Removes the shadow entry of the buffer or tracked block at `address`. Returns the block's ID, or
 * 0 if its size is not certain, in which case filling it could overwrite data.
 */
static uint32_t detach_resized_block(const struct hooked_domain *domain, void *address,
                                     const struct frame_registers *caller)
{
    const uint32_t entry = block_table_remove_entry(address);
    if (is_block_id(entry) && block_table_get_info(entry)->address != address) {
        /* malloc_free_threaded_buffer mistook this block for a list, which it cannot be. */
        block_table_free_id(entry);
        return 0;
    }
    if (!(entry & ENTRY_IS_PACKED))
        return entry;
    /* A packed entry may be stale, except for the buffer of a container. */
    if (domain != &buffer_domain ||
        tree_get_node(capture_resize_stack(&domain->allocator, address, caller))->key.container ==
            PYTHON_UNKNOWN)
        return 0;
    return tracking_expand_entry(address, entry, BLOCK_IS_PYTHON);
}

/*
 * Implements realloc for a null address. Once code in the interpreter has allocated only scratch
 * buffers MAX_SCRATCH_COUNT times in a row, as the regular expression engine does for each match,
 * its later blocks are not tracked until they are resized.
 */
static void *allocate_by_realloc(const struct hooked_domain *domain, size_t bytes,
                                 const struct frame_registers *caller)
{
    constexpr int MAX_SCRATCH_COUNT = 256;
    constexpr int TABLE_BITS = 8;
    /* A direct-mapped table. A block for a container resets `scratch_count`. */
    static struct realloc_caller {
        uintptr_t return_address;
        int scratch_count;
    } callers[1 << TABLE_BITS];
    struct realloc_caller *entry =
        &callers[caller->return_address * HASH_MULTIPLIER >> (64 - TABLE_BITS)];
    if (entry->return_address != caller->return_address)
        *entry = (struct realloc_caller){.return_address = caller->return_address};
    void *address;
    if (entry->scratch_count >= MAX_SCRATCH_COUNT &&
        python_is_interpreter_code(caller->return_address)) {
        address = call_real_realloc(&domain->allocator, nullptr, bytes);
        if (address)
            block_table_set_entry(address, 0); /* Removes any stale size. */
        return address;
    }
    runtime_set_activity(ACTIVITY_PROFILER);
    const struct stack_sample sample = {
        .stack_id = capture_resize_stack(&domain->allocator, nullptr, caller)};
    const bool is_scratch = tree_get_node(sample.stack_id)->key.container == PYTHON_UNKNOWN;
    entry->scratch_count = is_scratch ? MIN(entry->scratch_count + 1, MAX_SCRATCH_COUNT) : 0;
    RUN_AS_PROGRAM(address = call_real_realloc(&domain->allocator, nullptr, bytes));
    if (address)
        track_new_block(address, MAX(1, bytes), sample, ALLOCATION_BY_REALLOC, 0, 0);
    return address;
}

static void *reallocate_block(const struct hooked_domain *domain, void *address, size_t bytes,
                              const struct frame_registers *caller)
{
    uint8_t flags = 0;
    const bool has_id = find_block_flags(address, &flags);
    /* A block that malloc tracked before the hooks were installed stays with malloc. */
    if (has_id ? !(flags & BLOCK_IS_PYTHON)
               : domain == &object_domain && bytes < MIN_TRACKED_BYTES) {
        CALL_REAL_ALLOCATOR(address = domain->real.realloc(domain->real.context, address, bytes));
        return address;
    }
    if (!address)
        return allocate_by_realloc(domain, bytes, caller);
    runtime_set_activity(ACTIVITY_PROFILER);
    const uint32_t block_id = detach_resized_block(domain, address, caller);
    if (block_id) /* A history cannot contain an empty block. */
        return tracking_reallocate_block(&domain->allocator, address, block_id, MAX(1, bytes),
                                         caller);

    /* The old block is untracked, so the result counts as a new allocation. */
    const struct stack_sample sample = {
        .stack_id = capture_resize_stack(&domain->allocator, address, caller), .is_skipped = true};
    RUN_AS_PROGRAM(address = call_real_realloc(&domain->allocator, address, bytes));
    if (address)
        track_new_block(address, MAX(1, bytes), sample, ALLOCATION_INITIALIZED, 0, 0);
    return address;
}

/* Python has already rejected a `count` and an `elem_size` whose product overflows. */
#define DEFINE_DOMAIN_HOOKS(name)                                                                \
    static void *malloc_##name(void *, size_t bytes)                                             \
    {                                                                                            \
        return allocate_block(&name##_domain, bytes, false, &GET_CALLER_REGISTERS());            \
    }                                                                                            \
    static void *calloc_##name(void *, size_t count, size_t elem_size)                           \
    {                                                                                            \
        return allocate_block(&name##_domain, count * elem_size, true, &GET_CALLER_REGISTERS()); \
    }                                                                                            \
    static void *realloc_##name(void *, void *address, size_t bytes)                             \
    {                                                                                            \
        return reallocate_block(&name##_domain, address, bytes, &GET_CALLER_REGISTERS());        \
    }                                                                                            \
    static void free_##name(void *, void *address)                                               \
    {                                                                                            \
        free_block(&name##_domain, address);                                                     \
    }
DEFINE_DOMAIN_HOOKS(buffer)
DEFINE_DOMAIN_HOOKS(object)

/* A free-threaded build resizes a list by malloc, copy and free, and never by realloc. */
static void *malloc_free_threaded_buffer(void *, size_t bytes)
{
    const struct frame_registers caller = GET_CALLER_REGISTERS();
    python_classify_pending_caller();
    if (bytes <= LIST_HEADER_BYTES || bytes % sizeof(void *))
        return allocate_block(&buffer_domain, bytes, false, &caller);
    if (python_is_list_allocator(caller.return_address))
        return allocate_tracked_block(&buffer_domain, bytes, false, true, &caller);
    void *address = allocate_block(&buffer_domain, bytes, false, &caller);
    python_add_pending_caller(caller.return_address, address,
                              (bytes - LIST_HEADER_BYTES) / sizeof(void *));
    return address;
}

static void free_free_threaded_buffer(void *, void *address)
{
    python_classify_pending_caller();
    free_block(&buffer_domain, address);
}

static void *allocate_arena(void *context, size_t bytes)
{
    void *address = real_arena_allocator.allocate(context, bytes);
    heap_peak_add_bytes(address ? (int64_t)bytes : 0);
    return address;
}

static void free_arena(void *context, void *address, size_t bytes)
{
    heap_peak_add_bytes(-(int64_t)bytes);
    real_arena_allocator.free(context, address, bytes);
}

/* Replaces the allocator of `domain_index` with `hooks`, and fills in `domain`. */
static void hook_domain(int domain_index, struct hooked_domain *domain,
                        struct python_allocator hooks)
{
    domain->allocator = (struct block_allocator){
        .reallocate = call_real_realloc,
        .free = call_real_free,
        .get_heap_bytes = get_heap_bytes,
        .capture_resize_stack = capture_resize_stack,
        .get_copy_stack = domain == &object_domain ? get_object_copy_stack : get_buffer_copy_stack};
    PyMem_GetAllocator(domain_index, &domain->real);
    hooks.context = domain->real.context; /* Another thread may read a mix of both structures. */
    PyMem_SetAllocator(domain_index, &hooks);
}

void python_hook_allocators(void)
{
    const bool is_free_threaded = python.layout.is_free_threaded;
    hook_domain(BUFFER_DOMAIN, &buffer_domain,
                (struct python_allocator){
                    .malloc = is_free_threaded ? malloc_free_threaded_buffer : malloc_buffer,
                    .calloc = calloc_buffer,
                    .realloc = realloc_buffer,
                    .free = is_free_threaded ? free_free_threaded_buffer : free_buffer});
    hook_domain(OBJECT_DOMAIN, &object_domain,
                (struct python_allocator){.malloc = malloc_object,
                                          .calloc = calloc_object,
                                          .realloc = realloc_object,
                                          .free = free_object});
    PyObject_GetArenaAllocator(&real_arena_allocator);
    PyObject_SetArenaAllocator(&(struct python_arena_allocator){
        .context = real_arena_allocator.context, .allocate = allocate_arena, .free = free_arena});
}
