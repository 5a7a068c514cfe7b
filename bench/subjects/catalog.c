#include "subjects/catalog.h"

#include <stdio.h>
#include <unistd.h>

const struct subject builtin_containers[] = {
#define CONTAINER(name_, adapter, role_, policy, layout, package_, header, library, summary_) \
    {.name = name_,                                                                           \
     .role = ROLE_##role_,                                                                    \
     .model_layout = GROW_LAYOUT_##layout,                                                    \
     .model_policy = policy,                                                                  \
     .module_name = name_,                                                                    \
     .package = package_,                                                                     \
     .summary = summary_},
#include "subjects/containers/all.def"
    {0},
};

const char *const builtin_container_names[] = {
#define CONTAINER(name, ...) name,
#include "subjects/containers/all.def"
    nullptr,
};

#define FOR_EACH_ALLOCATOR(X)                                                                     \
    X("system", nullptr, nullptr, DEFAULT, "the C library's malloc")                              \
    X("jemalloc", "libjemalloc.so.2", "libjemalloc2", DEFAULT, "jemalloc, preloaded")             \
    X("mimalloc", "libmimalloc.so.3 libmimalloc.so.2", "libmimalloc3 or libmimalloc2.0", DEFAULT, \
      "mimalloc, preloaded")                                                                      \
    X("tcmalloc", "libtcmalloc_minimal.so.4", "libtcmalloc-minimal4", DEFAULT,                    \
      "gperftools' tcmalloc, preloaded")                                                          \
    X("system-4k", nullptr, nullptr, NEVER,                                                       \
      "the C library's malloc, with huge pages switched off")                                     \
    X("system-huge", nullptr, nullptr, ALWAYS, "the C library's malloc, with huge pages for all")
#define DEFINE_ALLOCATOR(name, library, package, pages, summary) \
    {name, library, package, HUGE_PAGES_##pages, summary},
#define DEFINE_ALLOCATOR_NAME(name, ...) name,

const struct allocator allocators[] = {FOR_EACH_ALLOCATOR(DEFINE_ALLOCATOR){}};
const char *const allocator_names[] = {FOR_EACH_ALLOCATOR(DEFINE_ALLOCATOR_NAME) nullptr};

const char *const layout_names[] = {"flat", "offset", "ring", "segmented", nullptr};
const char *const resize_method_names[] = {"realloc", "copy", "remap", "tiered", "pool", nullptr};
const char *const layout_summaries[GROW_LAYOUT_COUNT] = {
    "one block, with the first item at its start",
    "one block; a head pop leaves a gap at its start", "one block, in which the items wrap round",
    "a new block at each growth, so that no item ever moves"};
const char *const resize_method_summaries[RESIZE_METHOD_POOL + 1] = {
    "the C library's realloc", "allocate, copy and free",
    "large blocks are mappings, which the kernel resizes",
    "realloc, but the largest blocks are mappings with huge pages",
    "blocks from a pool that the arrays share"};

static_assert(sizeof layout_names / sizeof *layout_names == GROW_LAYOUT_COUNT + 1,
              "layout_names must have an entry for each layout");
static_assert(sizeof resize_method_names / sizeof *resize_method_names == RESIZE_METHOD_POOL + 2,
              "resize_method_names must have an entry for each resize method");

void catalog_find_module(char path[static PATH_MAX], const char *directory, const char *name,
                         size_t elem_size)
{
    (void)snprintf(path, PATH_MAX, "%s/growbench-%s.%zu.so", directory, name, elem_size);
    if (access(path, F_OK) != 0)
        (void)snprintf(path, PATH_MAX, "%s/growbench-%s.so", directory, name);
}
