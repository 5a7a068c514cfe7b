/*
 * The tables of built-in containers, allocators, layouts and resize methods that the driver and the
 * workers share. The catalog links no container code.
 */
#ifndef SUBJECTS_CATALOG_H
#define SUBJECTS_CATALOG_H

#include "protocol/role.h"

#include <grow/deque.h>

#include <limits.h>

/* Describes a policy or a container that can be benchmarked. */
struct subject {
    const char *name;
    enum role role;
    /* The layout and policy with which the model estimates the subject's time and memory. */
    enum grow_layout model_layout;
    const char *model_policy;
    const char *module_name;  /* The module that a worker loads. NULL for a user's adapter. */
    const char *adapter_path; /* The source file of a user's adapter, or NULL. */
    const char *package;      /* The Debian package that provides the container. */
    const char *summary;
};

struct allocator {
    const char *name;
    /* The space-separated sonames to preload, newest version first. NULL for libc's malloc. */
    const char *library_names;
    const char *package; /* The Debian package that provides the library. */
    enum { HUGE_PAGES_DEFAULT, HUGE_PAGES_NEVER, HUGE_PAGES_ALWAYS } huge_pages;
    const char *summary;
};

/*
 * Writes to `path` the file in `directory` that has the loops of module `name` for `elem_size`:
 * growbench-NAME.SIZE.so if that file exists, and otherwise growbench-NAME.so, which has the
 * default sizes.
 */
void catalog_find_module(char path[static PATH_MAX], const char *directory, const char *name,
                         size_t elem_size);

/* Extends enum grow_move. The pool is not in grow_memories[], because it is created at run time. */
#define RESIZE_METHOD_POOL GROW_MOVE_COUNT

/* Each of these tables ends with an entry whose name is NULL. */
extern const struct subject builtin_containers[];
extern const struct allocator allocators[];
extern const char *const builtin_container_names[], *const allocator_names[];

/* Indexed by enum grow_layout and by enum grow_move. The name tables are NULL-terminated. */
extern const char *const layout_names[], *const resize_method_names[];
extern const char *const layout_summaries[], *const resize_method_summaries[];

#endif
