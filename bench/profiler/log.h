/*
 * The profiler's log: a shared memory segment that growbench and every process of the profiled
 * command map. Processes write to it directly, so it is complete however they terminate. It stores
 * sizes, counts and code addresses in one prefix tree:
 *
 *   root ─┬─ FRAME ─ FRAME ... ─┬─ ALLOC_SITE ─ END
 *         │                     ├─ RESIZE_SITE ─ FIRST_BLOCK ─ RESIZE ... ─ END
 *         │                     └─ SHIFT_GROUP
 *         └─ TEXT ─ TEXT ...
 *
 * A path of FRAME nodes is a call stack, innermost frame first; the ID of the last node is the
 * stack ID. A path from FIRST_BLOCK is the resize history of an array, and arrays with equal
 * histories share the path. A node's ID is its index in `nodes`.
 */
#ifndef PROFILER_LOG_H
#define PROFILER_LOG_H

#include <stddef.h>
#include <stdint.h>

#define LOG_MAGIC                                                                            \
    UINT64_C(0x34676f6c776f7267) /* Identifies the binary layout of the log, and must change \
                                    whenever that layout does. */

constexpr int LOG_NODE_ID_BITS = 21;
constexpr int LOG_MAX_NODES = 1 << LOG_NODE_ID_BITS;
constexpr int LOG_MAX_FILES = 1024;
constexpr int LOG_COMMAND_FILE_INDEX = 0;
/* Counters are sharded by thread, to avoid contention. */
constexpr int LOG_SHARD_COUNT = 16;
constexpr int LOG_MAX_STACK_DEPTH = 20; /* In native frames. */
/* The maximum number of FRAME nodes in a call stack, including those that describe Python code. */
constexpr int LOG_MAX_FRAME_COUNT = LOG_MAX_STACK_DEPTH + 8;
constexpr int LOG_TEXT_CHUNK_BYTES = 24;
/* Every resize of a block of at least this size is timed. Smaller resizes are sampled. */
constexpr int LOG_LARGE_BLOCK_BYTES = 1 << 14;
/* Sizes and file addresses are less than 2^LOG_SIZE_BITS. */
constexpr int LOG_SIZE_BITS = 40;
constexpr int LOG_COPY_SPEED_BUCKETS = 32;
constexpr int LOG_FILL_BUDGET_BITS = 32 - LOG_NODE_ID_BITS;

/* A node whose kind is NODE_FIRST_BLOCK or greater is a history node. */
enum log_node_kind {
    NODE_UNUSED,
    NODE_FRAME,       /* See enum log_frame_type. */
    NODE_TEXT,        /* The next LOG_TEXT_CHUNK_BYTES of a UTF-8 string, padded with zeros. */
    NODE_SHIFT_GROUP, /* The parent call stack's shifts that have equal flags and size class. */
    NODE_ALLOC_SITE,  /* The blocks that the parent call stack allocated. */
    NODE_RESIZE_SITE, /* The arrays that the parent call stack resized first. */
    NODE_FIRST_BLOCK, /* An array's block before the first resize. */
    NODE_RESIZE,
    NODE_END, /* The block was freed, or the process terminated. */
};

/*
 * The `flags` of a FRAME node's key. In a Python process, a call stack consists of the native
 * frames of extension code, then Python frames, and last, after a hook, the container type.
 */
enum log_frame_type {
    FRAME_NATIVE,
    FRAME_INTERPRETER, /* A native frame in CPython, at which native unwinding stopped. */
    FRAME_PYTHON,
    FRAME_PYTHON_LIBRARY, /* A Python frame in the standard library. */
    FRAME_PYTHON_CONTAINER,
};

enum python_container {
    PYTHON_UNKNOWN,
    PYTHON_LIST,
    PYTHON_STR,
    PYTHON_BYTES,
    PYTHON_BYTEARRAY,
    PYTHON_ARRAY,
    PYTHON_CONTAINER_COUNT,
};

enum log_key_flag {
    KEY_UNMEASURED = 1 << 0,     /* `used_bytes` could not be measured. */
    KEY_APPROXIMATE = 1 << 1,    /* `used_bytes` may omit written zeros or include stale bytes. */
    KEY_INHERITED = 1 << 2,      /* The first block was inherited through fork. */
    KEY_TRUNCATED = 1 << 3,      /* The history reached MAX_HISTORY_LENGTH before the free. */
    KEY_COPIED_AT_PEAK = 1 << 4, /* The old and the new block were both live at a heap peak. */
};

/*
 * The identity of a node. In RESIZE and END nodes, `used_bytes` and `slack_bytes` describe the old
 * block: the one that was resized or freed.
 */
struct log_key {
    uint32_t parent_id;
    uint8_t kind; /* An enum log_node_kind. */
    /* A mask of enum log_key_flag. FRAME: an enum log_frame_type. SHIFT_GROUP: enum shift_flag. */
    uint8_t flags;
    uint16_t slack_bytes; /* The result of malloc_usable_size, minus the requested size. */
    union {
        uint64_t requested_bytes; /* History nodes: the size passed to the allocator. */
        uint64_t file_address;    /* FRAME: the return address, minus its file's load address. */
        uint64_t shard_index;     /* ALLOC_SITE, RESIZE_SITE and SHIFT_GROUP. */
        uint64_t line;            /* A Python frame: the line number. */
        uint64_t container;       /* FRAME_PYTHON_CONTAINER: an enum python_container. */
    };
    union {
        uint64_t used_bytes;     /* RESIZE and END: the length up to the last written byte. */
        uint64_t file_index;     /* FRAME: an index into the log's `files`, or LOG_MAX_FILES. */
        uint64_t alloc_stack_id; /* FIRST_BLOCK: the call stack that allocated the block. */
        uint64_t path_text_id;   /* A Python frame: the last TEXT node of the file's path. */
        uint64_t size_class;     /* SHIFT_GROUP: see compute_size_class in preload/shifts.c. */
    };
    union {
        /* RESIZE: if nonzero, the number of small growths merged into the node. */
        uint64_t run_length;
        uint64_t name_text_id; /* A Python frame: the last TEXT node of the function's name. */
    };
};

/* The chunk of a TEXT node occupies the last three fields of its key. */
constexpr size_t LOG_TEXT_CHUNK_OFFSET = offsetof(struct log_key, requested_bytes);
static_assert(LOG_TEXT_CHUNK_OFFSET + LOG_TEXT_CHUNK_BYTES == sizeof(struct log_key));

/*
 * The flags of a FRAME node. A flag is set if it applies to any call stack that includes the node.
 */
enum log_frame_flag {
    FRAME_ALLOCATES_ARRAYS = 1 << 0,
    FRAME_GROWS_BY_COPY = 1 << 1, /* Arrays grow by allocate, copy and free, not by realloc. */
};

struct log_node {
    struct log_key key;
    /* A node's children form a digital search tree on their key hashes, rooted at `child_id`. */
    uint32_t child_id, sibling_ids[2];
    uint8_t frame_flags; /* A mask of enum log_frame_flag. */
    bool has_multiple_children;
    uint16_t peak_epoch;
    /* History nodes: the number of arrays. FRAME: the profiling cost of non-array allocations. */
    uint64_t count;
    /* The part of `count` whose old block was live at the heap peak of `peak_epoch`. */
    uint64_t count_at_peak;
};

/* The totals of an ALLOC_SITE node, which are stored in the slot after the node. */
struct log_alloc_totals {
    uint64_t block_count;
    uint64_t resized_count;   /* The number of blocks attributed to a resize site. */
    uint64_t wasted_bytes;    /* The total final unused capacity of the unresized blocks. */
    uint64_t estimated_count; /* The part of `block_count` that is extrapolated from a sample. */
    uint64_t last_requested_bytes;
    uint64_t padding;
    uint64_t history_node_count;
    uint64_t is_sampled; /* Nonzero if the end of any block was not stored as an END node. */
};

/*
 * The totals of a RESIZE_SITE node, which are stored in the slots after the node. The fields before
 * `stride_bytes` are additive across nodes.
 */
struct log_resize_totals {
    uint64_t array_count;
    uint64_t inherited_count; /* The number of arrays inherited through fork. */
    uint64_t growth_count, shrink_count;
    uint64_t relocation_count; /* The number of resizes that changed the array's address. */
    uint64_t relocated_bytes;
    uint64_t wasted_bytes; /* The final unused capacity of the arrays. */
    uint64_t copy_count;   /* The number of growths by malloc, copy and free. */
    /*
     * The sum of the `score` of each struct copy_match: CERTAIN_COPY_SCORE for a high-confidence
     * match, and 0 or -1 otherwise.
     */
    int64_t copy_score;
    /*
     * The count and total time of the resizes of blocks smaller than LOG_LARGE_BLOCK_BYTES,
     * extrapolated from a sample.
     */
    uint64_t small_timed_count, small_ns;
    /*
     * The count, total time and total old size of the resizes of blocks of LOG_LARGE_BLOCK_BYTES or
     * more.
     */
    uint64_t large_timed_count, large_ns, large_bytes;
    /*
     * The number of growth intervals, and the sum of their base-2 logarithms. An interval is the
     * increase in `growth_count` between two consecutive growths of one array.
     */
    uint64_t growth_interval_count, growth_interval_log2_sum;
    uint64_t copy_speed_histogram[LOG_COPY_SPEED_BUCKETS]; /* See get_bucket_max_ps_per_byte. */
    uint64_t history_node_count;
    uint64_t is_sampled; /* Nonzero if the history of any array is missing or incomplete. */
    /* The period of the blocks' contents, an estimate of the element size; 0 if unknown. */
    uint64_t stride_bytes;
    /* The `used_bytes` of the block on which `stride_bytes` was measured. */
    uint64_t stride_sample_bytes;
    uint64_t padding[4];
};

/* The totals of a SHIFT_GROUP node, which are stored in the slot after the node. */
struct log_shift_totals {
    uint64_t count, shifted_bytes, distance_bytes, offset_bytes; /* As in struct shift_group. */
    uint64_t timed_bytes, timed_ns; /* The size and the time of the shifts that were timed. */
    uint64_t size_gcd;              /* The GCD of the sizes and distances of those shifts. */
    uintptr_t last_address;         /* The lowest address that the latest shift accessed. */
};

constexpr int CERTAIN_COPY_SCORE = 8;

/*
 * Returns the upper bound of `bucket` in `copy_speed_histogram`, in picoseconds per byte: 16, 20,
 * 24, 28, 32, 40 and so on.
 */
static inline uint64_t get_bucket_max_ps_per_byte(size_t bucket)
{
    return (uint64_t)(4 + bucket % 4) << (2 + bucket / 4);
}

/* Returns the number of elements of `nodes` that a node of `kind` occupies, with its totals. */
static inline uint32_t get_log_node_slot_count(enum log_node_kind kind)
{
    switch (kind) {
    case NODE_ALLOC_SITE:
        return 1 + sizeof(struct log_alloc_totals) / sizeof(struct log_node);
    case NODE_SHIFT_GROUP:
        return 1 + sizeof(struct log_shift_totals) / sizeof(struct log_node);
    case NODE_RESIZE_SITE:
        return 1 + sizeof(struct log_resize_totals) / sizeof(struct log_node);
    default:
        return 1;
    }
}

enum log_file_flag {
    FILE_HAS_PATH = 1 << 0, /* `path` is completely written. */
    FILE_WAS_STARTED = 1 << 1,
    FILE_HAS_CUSTOM_MALLOC = 1 << 2,
    FILE_IS_UNSUPPORTED_PYTHON = 1 << 3,
    FILE_DISABLED_CLOCK = 1 << 4,
    FILE_FAILED_MLOCKALL = 1 << 5,
    FILE_REACHED_ADDRESS_LIMIT = 1 << 6,
    /* The remaining flags are the likely causes of a positive `unacknowledged_start_count`. */
    FILE_LACKS_ENVIRONMENT = 1 << 7,
    FILE_UNDER_SECCOMP = 1 << 8,
    FILE_IN_OTHER_IPC_NAMESPACE = 1 << 9,
    FILE_HAS_OTHER_USER = 1 << 10,
    FILE_CANNOT_READ_PROFILER = 1 << 11,
    FILE_LACKS_ADDRESS_SPACE = 1 << 12,
    FILE_HAS_OTHER_EFFECTIVE_ID = 1 << 13,
};

/* An executable or a shared library. */
struct log_file {
    uint32_t flags; /* A mask of enum log_file_flag. */
    /* The number of executions of the file that did not attach the log. */
    int32_t unacknowledged_start_count;
    uint32_t allocator_file_index; /* With FILE_HAS_CUSTOM_MALLOC, the file that defines malloc. */
    char path[1012];
};

/* The cost of writing the fill pattern, for the call stacks that hash to this entry. */
struct log_fill_budget {
    int64_t debt_bytes;
    uint64_t mean_used_bytes;
};

struct log_header {
    uint64_t magic;
    uint64_t peak_heap_bytes; /* The maximum heap size of any one process. */
    uint64_t profiler_bytes;  /* The maximum size of the profiler's tables in any one process. */
    /* The number of allocations and resizes omitted because the log or a table was full. */
    uint64_t dropped_count;
    uint32_t fault_bytes; /* The size that one page fault makes resident: a page or a huge page. */
    /* The total CPU time and the maximum RSS of the profiled processes that have terminated. */
    uint32_t cpu_ms, max_rss_kib;
    uint32_t peak_epoch; /* Incremented whenever `peak_heap_bytes` increases. */
    uint32_t process_count, file_count, node_count;
    uint32_t thread_count;        /* The number of threads that have been assigned a shard. */
    bool has_native_frames_only;  /* Set by growbench: Python is profiled like any C program. */
    uint8_t python_minor_version; /* Of the last supported CPython that started; 0 if none did. */
    bool has_vdso_clock;          /* True if clock_gettime makes no system call. */
};

/*
 * Whether a shard's threads are running program code or profiler code. The overhead sampler in
 * growbench reads `state` periodically, and resets it to ACTIVITY_IDLE each time.
 */
enum { ACTIVITY_IDLE, ACTIVITY_PROGRAM, ACTIVITY_PROFILER };

struct log_activity {
    alignas(64) volatile uint32_t state;
};

struct log {
    struct log_header header;
    struct log_activity activities[LOG_SHARD_COUNT];
    struct log_file files[LOG_MAX_FILES];
    struct log_fill_budget fill_budgets[1 << LOG_FILL_BUDGET_BITS];
    struct log_node nodes[]; /* ID 0 is the root, and also the null ID. */
};

#define LOG_BYTES (sizeof(struct log) + LOG_MAX_NODES * sizeof(struct log_node))
/*
 * If RLIMIT_AS is below this value, a program may be unable to map the log and the profiler's
 * tables.
 */
#define LOG_MIN_ADDRESS_SPACE_BYTES (2 * LOG_BYTES)

static_assert(sizeof(struct log_node) == 64 && sizeof(struct log) % 64 == 0,
              "a node must fill one cache line");
static_assert(sizeof(struct log_resize_totals) % sizeof(struct log_node) == 0 &&
                  sizeof(struct log_shift_totals) % sizeof(struct log_node) == 0 &&
                  sizeof(struct log_alloc_totals) % sizeof(struct log_node) == 0,
              "totals must fill a whole number of node slots");

#endif
