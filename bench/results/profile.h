/* The result of `record`: a program's totals and its call sites. */
#ifndef RESULTS_PROFILE_H
#define RESULTS_PROFILE_H

#include <glib.h>
#include <stdint.h>

enum change_kind {
    CHANGE_FACTOR,
    CHANGE_INITIAL_CAPACITY,
    CHANGE_RESERVE,
    CHANGE_INLINE,
    CHANGE_DEQUE,          /* Replaces the shifts at the head with a deque or an offset. */
    CHANGE_SHRINK_TO_FIT,  /* For a Python list, a conversion to a tuple. */
    CHANGE_REMOVE_RESERVE, /* Removes an exact reserve that defeats amortized growth. */
    CHANGE_JOIN,           /* Replaces repeated concatenation with appends and one join. */
    CHANGE_KIND_COUNT
};

/* The values of the `change` column. NULL-terminated. */
extern const char *const change_kind_names[CHANGE_KIND_COUNT + 1];

/* A simulated change to a call site. A negative saving is a cost. */
struct call_site_change {
    enum change_kind kind;
    double value;            /* The growth factor, the initial capacity or the inline capacity. */
    const char *policy_spec; /* Interned. The new policy for CHANGE_FACTOR, and otherwise "". */
    double saved_reallocs, saved_ms, saved_wasted_bytes;
    double saved_heap_bytes, saved_resident_bytes; /* Both are measured at the program's peak. */
};

enum source_language { LANGUAGE_C, LANGUAGE_CXX, LANGUAGE_RUST, LANGUAGE_PYTHON, LANGUAGE_COUNT };

/* The values of `language` in meta.json. NULL-terminated. */
extern const char *const source_language_names[LANGUAGE_COUNT + 1];

/* The container types that the profiler recognizes. */
enum container_type {
    CONTAINER_UNKNOWN,
    CONTAINER_STD_VECTOR,
    CONTAINER_STD_STRING,
    CONTAINER_STD_DEQUE,
    CONTAINER_RUST_VEC,
    CONTAINER_RUST_STRING,
    CONTAINER_RUST_VEC_DEQUE,
    CONTAINER_PYTHON_LIST,
    CONTAINER_PYTHON_STR,
    CONTAINER_PYTHON_BYTES,
    CONTAINER_PYTHON_BYTEARRAY,
    CONTAINER_PYTHON_ARRAY,
    CONTAINER_TYPE_COUNT
};

/* The values of the `container` column. NULL-terminated. */
extern const char *const container_type_names[CONTAINER_TYPE_COUNT + 1];

/* The code that a call site belongs to. The strings are interned, and "" if they are unknown. */
struct call_site_source {
    const char *location;      /* The `file:line` of the innermost frame in the user's own code. */
    const char *function_name; /* The function of that frame. */
    /* The `file:line` of the operation if it is in a module of Python's standard library. */
    const char *library_location;
    enum source_language language; /* The language of the code that operates on the array. */
    enum container_type container;
};

enum shift_op { SHIFT_REMOVAL, SHIFT_INSERT, SHIFT_HEAD_POP, SHIFT_HEAD_INSERT, SHIFT_OP_COUNT };

/* The values of `shift_op` in meta.json. NULL-terminated. */
extern const char *const shift_op_names[SHIFT_OP_COUNT + 1];

/* The pops, inserts and removals that moved the rest of an array. NaN means unknown. */
struct call_site_shifts {
    double count, bytes, ms;
    /* The part of `ms` that is due to the length of the arrays, and not to the call itself. */
    double avoidable_ms;
    enum shift_op dominant_op; /* The op that has the largest share of `ms`. */
};

typedef const char *CALL_SITE_STRING; /* Interned. */
typedef uint64_t CALL_SITE_INTEGER;
typedef double CALL_SITE_REAL;

struct call_site {
#define CALL_SITE_FIELD(type, name) CALL_SITE_##type name;
#include "results/call_site_fields.def"
    struct call_site_source source;
    struct call_site_shifts shifts;
    GArray *changes; /* Of struct call_site_change. */
};

struct profile {
    const char *program_name; /* Interned. */
    const char *failure;      /* How the program failed, as a verb phrase; "" if it succeeded. */
    double cpu_ms;
    uint64_t peak_rss_bytes, peak_heap_bytes, process_count;
    GPtrArray *warnings; /* Owned strings that describe the data missing from the profile. */
    /* True if the command ran a program without the profiler, which is a failure. */
    bool has_unprofiled_program;
    /* Whether shifts by memmove, and shifts by a loop in std::vector, were measured. */
    bool has_shift_data, has_shift_loop_data;
    int stop_signal;    /* The signal that stopped the program normally, or 0. */
    GArray *call_sites; /* From call_sites_new(), in descending order of cost. */
};

/*
 * Returns whether `call_site`, at `index` in a profile's `call_sites`, gets a trace file. A Python
 * program has thousands of call sites, and their files would take longer to write than it runs.
 */
static inline bool call_site_needs_trace(const struct call_site *call_site, size_t index)
{
    constexpr size_t MAX_PYTHON_TRACE_COUNT = 64;
    return call_site->source.language != LANGUAGE_PYTHON || index < MAX_PYTHON_TRACE_COUNT;
}

/* Returns an empty array of struct call_site that owns each element's `changes`. */
GArray *call_sites_new(void);

void profile_clear(struct profile *profile);
typedef struct profile Profile;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Profile, profile_clear)

/*
 * Returns `ms` as a fraction of the program's CPU time, plus `bytes` as a fraction of its peak RSS,
 * as recorded in `profile`.
 */
double profile_compute_cost_share(const struct profile *profile, double ms, double bytes);

/* Rounds `value` to the nearest integer in [0, 2^62], which JSON can store. */
static inline uint64_t round_to_json_integer(double value)
{
    return (uint64_t)(CLAMP(value, 0, 0x1p62) + 0.5);
}

#endif
