#include "profiler/preload/python/containers.h"

constexpr int OWNER_CACHE_BITS = 12;
constexpr int TESTED_PAGE_COUNT = 32;
constexpr int MAX_SCANNED_WORDS = 160;

/* A direct-mapped cache. Threads share it without locks; a data race can mislabel one call. */
static struct owner_cache_entry {
    uint64_t call_hash;
    uint32_t call_count;
    uint8_t container; /* An enum python_container. */
    bool is_certain;
} owner_cache[1 << OWNER_CACHE_BITS];

/*
 * The pages that the calling thread's current search has tested, as a direct-mapped cache. The low
 * bit of an element is set if the page is readable.
 */
static THREAD_LOCAL uintptr_t tested_pages[TESTED_PAGE_COUNT];

/* Like runtime_is_address_readable, but makes at most one system call for most pages. */
static bool is_address_readable(uintptr_t address)
{
    constexpr int MAX_ADDRESS_BITS = 48;
    const uintptr_t page = address & -runtime.page_bytes;
    if (!page || page >> MAX_ADDRESS_BITS)
        return false;
    uintptr_t *entry = &tested_pages[(page * HASH_MULTIPLIER >> 32) % TESTED_PAGE_COUNT];
    if (*entry >> 1 != page >> 1)
        *entry = page | runtime_is_address_readable((void *)page);
    return *entry & 1;
}

/* Returns the word at `address`, which may be any value, or 0 if the word cannot be read. */
static uintptr_t read_untrusted_word(uintptr_t address)
{
    const bool is_readable = address % sizeof address == 0 && is_address_readable(address);
    return is_readable ? *(const uintptr_t *)address : 0;
}

static bool is_array_type_name(uintptr_t address)
{
    static const char expected_name[] = "array.array";
    return is_address_readable(address) &&
           is_address_readable(address + sizeof expected_name - 1) &&
           memcmp((const void *)address, expected_name, sizeof expected_name) == 0;
}

/* Returns the container that the possible type object at `type` is, or is derived from. */
static enum python_container classify_type(uintptr_t type)
{
    constexpr int MAX_INHERITANCE_DEPTH = 8;
    for (int depth = 0; type && depth < MAX_INHERITANCE_DEPTH; depth++) {
        const uintptr_t fields = (uintptr_t)python_get_variable_fields((void *)type);
        if (type == (uintptr_t)&PyList_Type)
            return PYTHON_LIST;
        if (type == (uintptr_t)&PyByteArray_Type)
            return PYTHON_BYTEARRAY;
        if (is_array_type_name(read_untrusted_word(fields)))
            return PYTHON_ARRAY;
        type = read_untrusted_word(fields + offsetof(struct python_type_fields, base));
    }
    return PYTHON_UNKNOWN;
}

/* Returns the type of the possible object at `object` if it owns `address`, or PYTHON_UNKNOWN. */
static enum python_container match_buffer_owner(uintptr_t object, uintptr_t address)
{
    /* From Python 3.15 on, the buffer of a bytearray follows the header of a bytes object. */
    constexpr size_t MAX_BYTES_HEADER_BYTES = 48;
    const uintptr_t type = read_untrusted_word(object + python.header_bytes - sizeof(void *));
    const enum python_container container = classify_type(type);
    if (container == PYTHON_UNKNOWN)
        return PYTHON_UNKNOWN;
    /* A list or an array stores its buffer and then its capacity. A bytearray has the reverse. */
    const uintptr_t fields = (uintptr_t)python_get_variable_fields((void *)object);
    const uintptr_t first = read_untrusted_word(fields);
    const uintptr_t second = read_untrusted_word(fields + sizeof(void *));
    const bool is_bytearray = container == PYTHON_BYTEARRAY;
    const uintptr_t buffer = is_bytearray ? second : first;
    if (!address || !buffer)
        return address == buffer ? container : PYTHON_UNKNOWN;
    const size_t header_bytes = MAX_BYTES_HEADER_BYTES * is_bytearray;
    const size_t max_buffer_bytes = is_bytearray ? first : second * sizeof(void *);
    return address + header_bytes - buffer <= header_bytes + max_buffer_bytes ? container
                                                                              : PYTHON_UNKNOWN;
}

/* Searches the words from `start` to `end` for a pointer to the owner of `address`. */
static enum python_container scan_words(uintptr_t start, uintptr_t end, const void *address)
{
    for (size_t i = 0; i < MAX_SCANNED_WORDS && start + i * sizeof start < end; i++) {
        const uintptr_t object = read_untrusted_word(start + i * sizeof start) & ~PYTHON_TAG_MASK;
        const enum python_container container = match_buffer_owner(object, (uintptr_t)address);
        if (container != PYTHON_UNKNOWN)
            return container;
    }
    return PYTHON_UNKNOWN;
}

/* Calls scan_words for the stack from this function's frame to `stack_end`. */
[[gnu::noinline]] static enum python_container scan_stack(const void *address, uintptr_t stack_end)
{
    return scan_words((uintptr_t)__builtin_frame_address(0), stack_end, address);
}

/* Stores all callee-saved registers on the stack, and then searches for the owner of `address`. */
[[gnu::noinline]] static void update_owner_entry(struct owner_cache_entry *entry,
                                                 const void *address, uintptr_t stack_end,
                                                 const struct python_frame *frame)
{
    __builtin_unwind_init();
    memset(tested_pages, 0, sizeof tested_pages);
    enum python_container container = scan_stack(address, stack_end);
    if (container == PYTHON_UNKNOWN && frame)
        container = scan_words((uintptr_t)frame, UINTPTR_MAX, address);
    entry->container = (uint8_t)container;
    /* A null `address` also matches an unrelated empty container. */
    entry->is_certain = address && container != PYTHON_UNKNOWN;
}

enum python_container python_find_buffer_owner(uint64_t call_hash, const void *address,
                                               uintptr_t stack_end,
                                               const struct python_frame *frame)
{
    struct owner_cache_entry *entry = &owner_cache[call_hash >> (64 - OWNER_CACHE_BITS)];
    if (entry->call_hash != call_hash) /* The adjacent entry resolves most collisions. */
        entry = &owner_cache[(size_t)(entry - owner_cache) ^ (entry->call_hash != 0)];
    if (entry->call_hash != call_hash)
        *entry = (struct owner_cache_entry){.call_hash = call_hash};
    if (LIKELY(entry->is_certain))
        return entry->container;
    const uint32_t call_count = ++entry->call_count;
    const bool is_power_of_two = !(call_count & (call_count - 1));
    if (is_power_of_two && syscalls_are_allowed(SYSCALL_BIT(rt_sigprocmask)))
        update_owner_entry(entry, address, stack_end, frame);
    return entry->container;
}

enum python_container python_identify_string(const void *address)
{
    const struct python_object *type = python_get_type(address);
    if (type == &PyUnicode_Type)
        return PYTHON_STR;
    return type == &PyBytes_Type ? PYTHON_BYTES : PYTHON_UNKNOWN;
}
