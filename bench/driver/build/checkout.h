/*
 * A copy of a commit's files in a temporary directory. checkout_new() does not modify the
 * repository, its index or its work tree.
 */
#ifndef DRIVER_BUILD_CHECKOUT_H
#define DRIVER_BUILD_CHECKOUT_H

#include "util/error.h"

struct checkout {
    char *ref;       /* The value of --base-ref. */
    char *commit;    /* The full commit hash. */
    char *work_tree; /* The top level of the user's work tree, with symbolic links resolved. */
    char *temporary_directory;
    char *root; /* The top level of the copy, inside `temporary_directory`. */
};

/*
 * Checks out `ref` from the repository of the working directory, or from the repository that
 * contains `adapter_path` if `adapter_path` is outside the working directory's repository. Returns
 * NULL and sets `error` on failure.
 */
struct checkout *checkout_new(const char *adapter_path, const char *ref, GError **error);

/* Frees `checkout`, and removes its temporary directory. */
void checkout_free(struct checkout *checkout);

typedef struct checkout Checkout;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Checkout, checkout_free)

/*
 * Returns a new string with the path in `checkout->root` that corresponds to `path`, whether or not
 * the file exists. Returns NULL if `path` is outside the work tree, or already inside
 * `checkout->root`.
 */
char *checkout_map_path(const struct checkout *checkout, const char *path);

/*
 * Creates a symbolic link in `checkout->root` to the work tree's file or directory `path`. Does
 * nothing if `checkout->root` already has an entry for `path`, or if `path` is outside the work
 * tree.
 */
bool checkout_link_path(const struct checkout *checkout, const char *path, GError **error);

#endif
