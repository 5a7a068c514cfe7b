/* The values that identify one case, and its subject. */
#ifndef RESULTS_CASE_KEY_H
#define RESULTS_CASE_KEY_H

#include <glib.h>
#include <stdint.h>

/* The `n` of a workload that is read from a file. */
#define NO_SIZE SIZE_MAX

/* The strings are interned, so they compare by address. An axis that does not apply is "". */
struct case_key {
    const char *subject, *layout, *resize_method, *allocator, *workload;
    size_t n, elem_size;
};

/* A policy and a container may have the same `name`, which is interned. */
struct subject_id {
    const char *name;
    bool is_container;
};

static inline struct subject_id case_key_get_subject(const struct case_key *key)
{
    return (struct subject_id){key->subject, !*key->layout};
}

static inline bool case_key_has_subject(const struct case_key *key, struct subject_id subject)
{
    return key->subject == subject.name && !*key->layout == subject.is_container;
}

/* The GHashFunc and GEqualFunc for pointers to struct case_key. */
guint case_key_hash(const void *key);
gboolean case_key_equal(const void *a, const void *b);

/*
 * Orders `a` and `b` by workload and element size, then policies before containers, then by the
 * other axes.
 */
int case_key_compare(const struct case_key *a, const struct case_key *b);

/*
 * Returns a new string for `key`, such as "doubling append n=1000", followed by each non-default
 * axis.
 */
char *case_key_format(const struct case_key *key);

#endif
