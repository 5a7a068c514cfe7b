#include "driver/runner/environment.h"

#include "util/intern.h"
#include "util/subprocess.h"

#include <string.h>

/* With LD_TRACE_LOADED_OBJECTS, the dynamic loader lists a preloaded library only if it exists. */
static bool can_preload_library(const char *library)
{
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LD_PRELOAD", library, true);
    environment = g_environ_setenv(environment, "LD_TRACE_LOADED_OBJECTS", "1", true);
    const struct subprocess_options options = {.argv = (const char *[]){"true", nullptr},
                                               .environment = environment,
                                               .timeout_seconds = 10};
    g_autofree char *loaded_objects = subprocess_run(&options, nullptr, nullptr);
    return loaded_objects && strstr(loaded_objects, library);
}

/*
 * Returns the first of `allocator->library_names` that is installed. If none is, returns the last,
 * and the worker then reports the missing allocator.
 */
static const char *find_allocator_library(const struct allocator *allocator)
{
    static GMutex mutex;
    static GHashTable *libraries_by_allocator;
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
    if (!libraries_by_allocator)
        libraries_by_allocator = g_hash_table_new(nullptr, nullptr);
    if (!g_hash_table_contains(libraries_by_allocator, allocator)) {
        g_auto(GStrv) names = g_strsplit(allocator->library_names, " ", -1);
        size_t index = 0;
        while (names[index + 1] && !can_preload_library(names[index]))
            index++;
        g_hash_table_insert(libraries_by_allocator, (void *)allocator,
                            (void *)intern_string(names[index]));
    }
    return g_hash_table_lookup(libraries_by_allocator, allocator);
}

/*
 * Appends `entry` to the colon-separated variable `name`, and returns the updated `environment`. In
 * ASAN_OPTIONS and GLIBC_TUNABLES, a later entry takes precedence.
 */
static char **append_to_environment_variable(char **environment, const char *name,
                                             const char *entry)
{
    const char *old_value = g_environ_getenv(environment, name);
    g_autofree char *new_value =
        old_value && *old_value ? g_strconcat(old_value, ":", entry, nullptr) : g_strdup(entry);
    return g_environ_setenv(environment, name, new_value, true);
}

/*
 * Appends `libraries`, which must precede ASan's runtime, to LD_PRELOAD, and `tunable` to
 * GLIBC_TUNABLES. Returns the updated `environment`.
 */
static char **preload_interposer(char **environment, const char *libraries, const char *tunable)
{
    environment = append_to_environment_variable(environment, "LD_PRELOAD", libraries);
    environment =
        append_to_environment_variable(environment, "ASAN_OPTIONS", "verify_asan_link_order=0");
    return append_to_environment_variable(environment, "GLIBC_TUNABLES", tunable);
}

char **build_worker_environment(const struct allocator *allocator, bool tracks_heap)
{
    static const char *const inherited_names[] = {"PATH", "LD_LIBRARY_PATH", "GLIBC_TUNABLES",
                                                  "ASAN_OPTIONS", "UBSAN_OPTIONS"};
    char **environment = g_new0(char *, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(inherited_names); i++) {
        const char *value = g_getenv(inherited_names[i]);
        if (value)
            environment = g_environ_setenv(environment, inherited_names[i], value, true);
    }
    /*
     * libstdc++'s operator new calls malloc; a preloaded allocator's operator new would bypass
     * growbench-heap.so.
     */
    if (tracks_heap)
        environment = preload_interposer(environment, "./growbench-heap.so:libstdc++.so.6",
                                         "glibc.malloc.tcache_count=0");
#ifdef __SANITIZE_ADDRESS__
    /*
     * LeakSanitizer takes a third of a worker's time, so it is enabled only for PROBE_COUNTERS,
     * which runs the same ops.
     */
    if (!tracks_heap)
        environment = append_to_environment_variable(environment, "ASAN_OPTIONS", "detect_leaks=0");
#endif
    if (allocator->huge_pages == HUGE_PAGES_ALWAYS)
        environment =
            preload_interposer(environment, "./growbench-huge.so", "glibc.malloc.hugetlb=1");
    if (allocator->library_names)
        environment = append_to_environment_variable(environment, "LD_PRELOAD",
                                                     find_allocator_library(allocator));
    return environment;
}
