#include "profiler/preload/unwinder.h"

#include "profiler/preload/file_table.h"
#include "profiler/preload/log_tree.h"

#include <link.h>
#include <unwind.h>

constexpr int FRAME_CACHE_BITS = 16;
constexpr int FRAME_CACHE_CAPACITY = 1 << FRAME_CACHE_BITS;
constexpr int MAX_PROBE_COUNT = 16;

/* A hash table with linear probing, keyed by return address. */
static struct frame_info frame_cache[FRAME_CACHE_CAPACITY];

#ifdef __x86_64__
constexpr int DWARF_BP = 6;
constexpr int DWARF_SP = 7;
constexpr int DWARF_RETURN_ADDRESS = 16;
constexpr int DWARF_COLUMN_COUNT = 18;
constexpr int REG_SAVED_OFFSET = 1; /* libgcc's code for a register that is saved on the stack. */

/* The result type of libgcc's __frame_state_for. Its layout has not changed since GCC 2. */
struct libgcc_frame_state {
    void *cfa, *eh_ptr;
    long cfa_offset, args_size, reg_or_offset[DWARF_COLUMN_COUNT];
    unsigned short cfa_reg, retaddr_column;
    char saved[DWARF_COLUMN_COUNT];
};
struct libgcc_frame_state *
libgcc_get_frame_state(void *address,
                       struct libgcc_frame_state *state) __asm__("__frame_state_for");

/*
 * Parses the unwind table at `return_address`. Returns a zeroed step, which ends unwinding, if
 * there is no table or a struct unwind_step cannot represent the frame.
 */
static struct unwind_step compute_unwind_step(uintptr_t return_address)
{
    constexpr int WORD_BYTES = sizeof(void *);
    constexpr int SAVED_BP_WORDS_LIMIT = 1 << 15;
    constexpr int FRAME_WORDS_LIMIT = 1 << 24;
    struct libgcc_frame_state state;
    if (!libgcc_get_frame_state((void *)(return_address - 1), &state))
        return (struct unwind_step){};
    const unsigned long frame_words = (unsigned long)state.cfa_offset / WORD_BYTES;
    const unsigned long saved_bp_words =
        state.saved[DWARF_BP] ? (unsigned long)-state.reg_or_offset[DWARF_BP] / WORD_BYTES : 0;
    const bool is_representable = state.saved[DWARF_RETURN_ADDRESS] == REG_SAVED_OFFSET &&
                                  state.reg_or_offset[DWARF_RETURN_ADDRESS] == -WORD_BYTES &&
                                  (state.cfa_reg == DWARF_SP || state.cfa_reg == DWARF_BP) &&
                                  state.saved[DWARF_BP] <= REG_SAVED_OFFSET &&
                                  frame_words < FRAME_WORDS_LIMIT &&
                                  saved_bp_words < SAVED_BP_WORDS_LIMIT;
    if (!is_representable)
        return (struct unwind_step){};
    return (struct unwind_step){.frame_words = (uint32_t)frame_words,
                                .saved_bp_words = (uint16_t)saved_bp_words,
                                .is_bp_relative = state.cfa_reg == DWARF_BP};
}

THREAD_LOCAL struct readable_range unwinder_readable_range;

bool unwinder_extend_readable_range(uintptr_t start, uintptr_t end)
{
    constexpr int MAX_DOWNWARD_BYTES = 1 << 20;
    constexpr int MAX_FRAME_BYTES = 1 << 24;
    struct readable_range *range = &unwinder_readable_range;
    /*
     * The pages between two stack pointers may include the guard page of another stack, so the
     * range grows downward only if each page can be verified.
     */
    while (start < range->start && range->start - start < MAX_DOWNWARD_BYTES &&
           syscalls_are_allowed(SYSCALL_BIT(rt_sigprocmask)) &&
           runtime_is_address_readable((void *)(range->start - 1)))
        range->start -= runtime.page_bytes;
    if (start < range->start || start > range->end) {
        range->end = start & -runtime.page_bytes;
        range->start = range->end;
    }
    const uintptr_t last_address = end > start ? end - 1 : end;
    while (range->end <= last_address && end - start < MAX_FRAME_BYTES &&
           runtime_is_address_readable((void *)range->end))
        range->end += runtime.page_bytes;
    return end <= range->end;
}
#else
static struct unwind_step compute_unwind_step(uintptr_t)
{
    return (struct unwind_step){};
}

/* Appends a frame's return address to the cursor `user_data`. Skips the profiler's own frames. */
static _Unwind_Reason_Code append_return_address(struct _Unwind_Context *context, void *user_data)
{
    struct unwind_cursor *cursor = user_data;
    const uintptr_t address = _Unwind_GetIP(context);
    if (address > RESERVED_ADDRESS &&
        (cursor->frame_count || address == cursor->frame.return_address))
        cursor->return_addresses[cursor->frame_count++] = address;
    return cursor->frame_count < LOG_MAX_STACK_DEPTH ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void unwinder_init_cursor(struct unwind_cursor *cursor, struct frame_registers caller)
{
    *cursor = (struct unwind_cursor){.frame = caller};
    _Unwind_Backtrace(append_return_address, cursor);
}

bool unwinder_advance_cursor(struct unwind_cursor *cursor, struct unwind_step)
{
    cursor->frame_index++;
    if (cursor->frame_index >= cursor->frame_count)
        return false;
    cursor->frame.return_address = cursor->return_addresses[cursor->frame_index];
    return true;
}
#endif

/*
 * Returns the frame info for `return_address`. The result's `return_address` field is
 * RESERVED_ADDRESS, so other threads cannot match the entry while the caller copies it into
 * `frame_cache`.
 */
static struct frame_info compute_frame_info(uintptr_t return_address)
{
    struct frame_info info = {.return_address = RESERVED_ADDRESS, .file_index = LOG_MAX_FILES};
    struct dl_find_object lookup;
    if (_dl_find_object((void *)(return_address - 1), &lookup) != 0)
        return info;
    const struct link_map *object = lookup.dlfo_link_map;
    info.file_index =
        *object->l_name ? file_table_add_path(object->l_name, 0) : file_table_add_executable(0);
    info.file_address = (uint32_t)(return_address - object->l_addr);
    info.step = compute_unwind_step(return_address);
    return info;
}

/*
 * Each slot of `frame_cache` is written only once, so that a concurrent reader never reads a
 * partial entry.
 */
const struct frame_info *unwinder_get_frame_info(uintptr_t return_address)
{
    static THREAD_LOCAL struct frame_info uncached_info;
    const size_t first_index = return_address * HASH_MULTIPLIER >> (64 - FRAME_CACHE_BITS);
    for (size_t i = 0; i < MAX_PROBE_COUNT; i++) {
        struct frame_info *slot = &frame_cache[(first_index + i) % FRAME_CACHE_CAPACITY];
        uintptr_t slot_address = ATOMIC_LOAD(slot->return_address);
        if (!slot_address &&
            ATOMIC_COMPARE_EXCHANGE(slot->return_address, &slot_address, RESERVED_ADDRESS)) {
            *slot = compute_frame_info(return_address);
            ATOMIC_STORE(slot->return_address, return_address);
            return slot;
        }
        if (slot_address == return_address)
            return slot;
    }
    uncached_info = compute_frame_info(return_address);
    return &uncached_info;
}

uint32_t unwinder_intern_frame(uint32_t parent_id, const struct frame_info *info,
                               enum log_frame_type type)
{
    return tree_intern_node((struct log_key){.parent_id = parent_id,
                                             .kind = NODE_FRAME,
                                             .flags = (uint8_t)type,
                                             .file_address = info->file_address,
                                             .file_index = info->file_index},
                            nullptr);
}

bool unwinder_evict_unloaded_code(void)
{
    struct dl_find_object lookup;
    bool has_evicted = false;
    for (size_t i = 0; i < FRAME_CACHE_CAPACITY; i++) {
        const uintptr_t address = ATOMIC_LOAD(frame_cache[i].return_address);
        if (address > RESERVED_ADDRESS && _dl_find_object((void *)(address - 1), &lookup) != 0) {
            ATOMIC_STORE(frame_cache[i].return_address, RESERVED_ADDRESS);
            has_evicted = true;
        }
    }
    return has_evicted;
}
