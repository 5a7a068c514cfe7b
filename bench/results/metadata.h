/* The metadata of a run. results/metadata_json.h maps it to meta.json. */
#ifndef RESULTS_METADATA_H
#define RESULTS_METADATA_H

#include "protocol/role.h"
#include "results/case_key.h"

/* The command that produced a run. */
enum run_kind { RUN_KIND_RUN, RUN_KIND_CHECK, RUN_KIND_COMPARE, RUN_KIND_TUNE, RUN_KIND_RECORD };

/* Strings that describe the build and the machine, in the order in which reports list them. */
enum run_property {
    PROPERTY_COMMAND,
    PROPERTY_DATE,
    PROPERTY_VERSION,
    PROPERTY_COMMIT,
    PROPERTY_CPU,
    PROPERTY_CORES,
    PROPERTY_GOVERNOR,
    PROPERTY_LOAD,
    PROPERTY_KERNEL,
    PROPERTY_LIBC,
    PROPERTY_GLIBC_TUNABLES,
    PROPERTY_HUGE_PAGES,
    PROPERTY_COMPILER,
    PROPERTY_FLAGS,
    PROPERTY_WARM_HEAP,
    PROPERTY_COUNT
};

/* The external tools whose versions a run stores. */
enum tool_id { TOOL_GOOGLE_BENCHMARK, TOOL_HYPERFINE, TOOL_GNUPLOT, TOOL_VALGRIND, TOOL_COUNT };

/* The gate's layers. A case is checked by every layer up to the last layer of its suite group. */
enum layer { LAYER_COUNTERS, LAYER_INSTRUCTIONS, LAYER_TIME, LAYER_COUNT };

/* The names in meta.json, indexed by the enums above. Each array is NULL-terminated. */
extern const char *const run_kind_names[], *const run_property_names[], *const tool_names[],
                                                                            *const layer_names[];

/* The parameters of a paired comparison's statistical test. */
struct pair_design {
    size_t block_size;       /* The number of pairs that are tested together; 0 if none were run. */
    double tail_probability; /* The probability in each tail outside the confidence interval. */
};

struct subject_metadata {
    struct subject_id id;
    enum role role;
    const char *summary; /* May be NULL. */

    /* The next three fields are NULL unless the subject is a policy. */
    const char *label; /* The spec's name= value, or the spec if it has none. */
    const char *default_resize_method;
    GArray *elem_sizes; /* Of size_t: the element sizes for which the run has growth steps. */

    /* The next two fields are NULL unless the subject is a container. */
    const char *model_policy; /* The policy that predicts the container's cost. */
    /* The build flags of a user's adapter, possibly ""; NULL for a built-in container. */
    const char *build_flags;
};

/* A workload that is an application workload, or a profiled call site's trace. */
struct workload_metadata {
    const char *name;
    /*
     * The summary of an application workload, or "" if the run stored none; NULL for other
     * workloads.
     */
    const char *application_summary;

    /* From the trace's struct call_site_metadata; NaN for any other workload. */
    double program_ms, heap_bytes, scale, copy_ns_per_byte;
};

/* Ops that a run used although they were never recorded from some policies' runtimes. */
struct unrecorded_ops {
    const char *description; /* Has the form "OPS in WORKLOAD". */
    GPtrArray *policy_labels;
};

struct comparison_metadata {
    struct subject_id subjects[2]; /* A, then B. */
    bool is_name_ambiguous[2];     /* A policy and a built-in container both have the name. */
    /* The interned layouts of A and B if one policy is compared in two layouts; otherwise NULL. */
    const char *layouts[2];
};

struct gate_metadata {
    bool has_layer[LAYER_COUNT];
    const char *base_ref;
    const char *rerun_command; /* The command line without --only, --layer, --format and --out. */
    /* The arguments of `rerun_command`, without those that `make check` supplies. */
    const char *make_arguments;
    bool is_run_by_make;
    bool has_same_code;        /* No case's machine code differs between the two sides. */
    GPtrArray *formula_labels; /* The labels of the expr: and file: policies that were checked. */

    /* The fields below apply to a container whose base was compiled from the user's repository. */
    bool is_base_compiled;
    const char *base_commit;
    GPtrArray *shared_paths; /* The --shared files that the base's build read. */
    /* True if the base's build read no file of the commit other than the adapter. */
    bool base_reads_only_adapter;
};

/*
 * Returns the command that writes a baseline. If `is_run_by_make` is true, as in growbench's own
 * checkout, the command is a make target.
 */
static inline const char *get_accept_command(bool is_run_by_make)
{
    return is_run_by_make ? "make baseline" : "growbench check --accept";
}

struct tuned_policy {
    const char *spec;
    const char *expression; /* The policy as a C expression. */
};

struct tuning_metadata {
    size_t searched_count; /* The number of policies that were modeled. */
    /* Of struct tuned_policy: the policies that the search selected to time. */
    GArray *frontier_policies;
    GPtrArray *current_specs;  /* The user's --policy values. */
    const char *inline_policy; /* The spec under which inline capacities were timed, or NULL. */
};

/*
 * Every string is interned or static. An unknown string is "", unless its field's comment allows
 * NULL.
 */
struct run_metadata {
    enum run_kind kind;
    const char *properties[PROPERTY_COUNT];
    const char *tool_versions[TOOL_COUNT];

    GPtrArray *subjects;             /* Of struct subject_metadata, in insertion order. */
    GHashTable *subjects_by_name[2]; /* Indexed by `is_container`. */
    GArray *workloads;               /* Of struct workload_metadata. */
    GArray *unrecorded_ops;          /* Of struct unrecorded_ops. */

    struct subject_id focus;          /* The subject that the report compares with all others. */
    bool is_brief;                    /* The suite requests only the main findings and charts. */
    bool uses_default_resize_methods; /* For `compare` and `tune`: no --move was given. */
    struct pair_design pair_design;

    struct comparison_metadata comparison;
    struct gate_metadata gate;
    struct tuning_metadata tuning;
};

void metadata_init(struct run_metadata *metadata);
void metadata_clear(struct run_metadata *metadata);

/*
 * Returns the entry of `metadata` for subject `id`. If there is none, adds one with the default
 * role for the kind of `id`.
 */
struct subject_metadata *metadata_ensure_subject(struct run_metadata *metadata,
                                                 struct subject_id id);

/*
 * Returns the entry of `metadata` for subject `id`. If there is none, returns a static entry with
 * the default role and no strings.
 */
const struct subject_metadata *metadata_get_subject(const struct run_metadata *metadata,
                                                    struct subject_id id);

/*
 * Copies into `metadata` the policies that only `other` describes. For a policy in both, copies
 * each `summary`, `label` and `default_resize_method` that `metadata` lacks.
 */
void metadata_merge_policies(struct run_metadata *metadata, const struct run_metadata *other);

/*
 * Returns the entry of `metadata` for the workload `name`, and adds one if there is none. The
 * pointer is valid until the next call.
 */
struct workload_metadata *metadata_ensure_workload(struct run_metadata *metadata, const char *name);

/*
 * Returns the entry of `metadata` for the workload `name`. If there is none, returns a static entry
 * with no summary and NaN in its numeric fields.
 */
const struct workload_metadata *metadata_get_workload(const struct run_metadata *metadata,
                                                      const char *name);

void metadata_add_unrecorded_ops(struct run_metadata *metadata, const char *description,
                                 const char *policy_label);

/* Returns the entry of `frontier_policies` for `spec`, or NULL if there is none. */
const struct tuned_policy *metadata_find_tuned_policy(const struct run_metadata *metadata,
                                                      const char *spec);

/*
 * These functions treat `set`, an array of interned strings, as a set in insertion order. `text`
 * need not be interned.
 */
void string_set_add_member(GPtrArray *set, const char *text);
bool string_set_has_member(const GPtrArray *set, const char *text);

#endif
