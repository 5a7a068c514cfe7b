/* Resolves a policy spec: a built-in name, a family with parameters, or C code to compile. */
#ifndef POLICY_SPEC_H
#define POLICY_SPEC_H

#include "model/simulation.h"
#include "policy/formula.h"
#include "policy/guard.h"

/* Storage for a policy that has parameters. */
union policy_storage {
    struct grow_geometric geometric;
    struct grow_cpython cpython;
    struct formula formula;
};

struct policy_spec {
    const char *text;                 /* The canonical spec; interned. */
    const char *label;                /* The value of name=; `text` if absent. Interned. */
    const struct grow_policy *policy; /* Wrapped by guard_init() if `is_compiled`. */
    /* Identifies the policy to a worker: `text`, or the shared library's path. */
    char *worker_argument;
    const struct wide_policy *wide_functions; /* NULL unless the policy is an expr: policy. */
    bool is_compiled;
    union policy_storage storage;
};

/*
 * Returns the policy that `text` specifies. The result is valid until the process exits, and
 * equivalent specs return the same pointer. expr: and file: specs require `allows_compilation`,
 * which must be true only for text from the command line. Returns NULL and sets `error` on failure.
 */
const struct policy_spec *policy_spec_open(const char *text, bool allows_compilation,
                                           GError **error);

/* Returns the value of max= for elements of `elem_size` bytes, or SIZE_MAX if `spec` has none. */
size_t policy_get_max_size(const struct policy_spec *spec, size_t elem_size);

/*
 * Returns the initial state of a simulation of `spec` on arrays with `elem_size`, `layout` and
 * `inline_capacity`.
 */
struct simulation policy_init_simulation(const struct policy_spec *spec, size_t elem_size,
                                         enum grow_layout layout, size_t inline_capacity);

/*
 * Returns the policy for `text`, a spec that needs no compiler. The result may point into
 * `storage`. Sets `*canonical_text` to a new string, unless `canonical_text` is NULL. Returns NULL
 * and sets `error` on failure.
 */
const struct grow_policy *policy_parse_builtin(const char *text, union policy_storage *storage,
                                               char **canonical_text, GError **error);

/*
 * Loads the compiled policy in the shared library `path`. Unless `wide` is NULL, sets `*wide` to
 * the library's 128-bit functions, or to NULL if it has none. Returns NULL on failure; see
 * dlerror().
 */
const struct grow_policy *policy_load_compiled(const char *path, const struct wide_policy **wide);

#endif
