/* Tests libgrow's memory use in a process with resource limits, locked memory or plugins. */
#include "check.h"

#include <grow/small.h>

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define MIB ((size_t)1 << 20)

constexpr int WORDS_PER_MIB = MIB / sizeof(uint64_t);

/*
 * The resize method that create_empty_array() uses: GROW_MOVE_REMAP or GROW_MOVE_TIERED, which call
 * mmap.
 */
static enum grow_move resize_method;

/* Returns the value of `field` in /proc/self/status, in bytes. */
static size_t read_status_bytes(const char *field)
{
    char line[200];
    size_t bytes = 0;
    FILE *status = fopen("/proc/self/status", "r");
    CHECK(status);
    while (fgets(line, sizeof line, status)) {
        if (strncmp(line, field, strlen(field)) == 0)
            bytes = strtoul(line + strlen(field), nullptr, 10) * 1024;
    }
    CHECK(fclose(status) == 0 && bytes);
    return bytes;
}

static struct grow_array create_empty_array(void)
{
    struct grow_array array;
    grow_array_init(&array, grow_policy_find("tuned"), sizeof(uint64_t));
    array.memory = grow_memories[resize_method];
    return array;
}

/* Appends each element's index until `array` has `size` elements or an append fails. */
static enum grow_status append_until_size(struct grow_array *array, size_t size)
{
    enum grow_status status = GROW_OK;
    while (status == GROW_OK && array->size < size)
        status = GROW_APPEND(array, uint64_t, array->size);
    return status;
}

static void verify_and_free_array(struct grow_array *array)
{
    for (size_t i = 0; i < array->size; i++)
        CHECK(GROW_AT(array, uint64_t, i) == i);
    grow_array_free(array);
}

/* Sets RLIMIT_AS to the current address space size plus `extra_bytes`. */
static void limit_address_space(size_t extra_bytes)
{
    const rlim_t bytes = read_status_bytes("VmSize:") + extra_bytes;
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes}) == 0);
}

/* madvise or mlock on one page splits the mapping, which makes mremap fail. */
static void test_array_grows_after_mapping_is_split(void)
{
    const size_t initial_bytes = read_status_bytes("VmSize:"),
                 page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    for (int uses_mlock = 0; uses_mlock < 2; uses_mlock++) {
        struct grow_array array = create_empty_array();
        CHECK(append_until_size(&array, 32 * WORDS_PER_MIB) == GROW_OK);
        char *inner_page = (char *)array.data + 4 * page_bytes;
        CHECK((uses_mlock ? mlock(inner_page, page_bytes)
                          : madvise(inner_page, page_bytes, MADV_DONTFORK)) == 0);
        CHECK(mremap(array.data, 32 * MIB, 64 * MIB, MREMAP_MAYMOVE) == MAP_FAILED &&
              errno == EFAULT);
        CHECK(append_until_size(&array, 70 * WORDS_PER_MIB) == GROW_OK);
        verify_and_free_array(&array);
    }
    CHECK(read_status_bytes("VmSize:") <
          initial_bytes + 34 * MIB); /* glibc may retain the top of its heap. */
}

static void test_failed_growth_preserves_elements_without_leak(void)
{
    const size_t initial_bytes = read_status_bytes("VmSize:");
    limit_address_space(100 * MIB);
    struct grow_array array = create_empty_array();
    for (int attempt = 0; attempt < 3; attempt++)
        CHECK(append_until_size(&array, SIZE_MAX) == GROW_ENOMEM &&
              array.size == 64 * WORDS_PER_MIB);
    verify_and_free_array(&array);
    CHECK(read_status_bytes("VmSize:") < initial_bytes + MIB);
}

static void test_address_space_is_bounded_by_capacity(void)
{
    static struct grow_array arrays[100];
    const size_t size = 140000; /* 1.07 MiB of elements, in a capacity of 2 MiB. */
    const size_t initial_bytes = read_status_bytes("VmRSS:");
    limit_address_space(ARRAY_LENGTH(arrays) * 2 * MIB / 8 * 9);
    for (size_t i = 0; i < ARRAY_LENGTH(arrays); i++) {
        arrays[i] = create_empty_array();
        CHECK(append_until_size(&arrays[i], size) == GROW_OK);
    }
    CHECK(read_status_bytes("VmRSS:") - initial_bytes <
          ARRAY_LENGTH(arrays) * size * sizeof(uint64_t) / 4 * 5);
}

static void test_reserved_capacity_is_not_resident(void)
{
    const size_t initial_bytes = read_status_bytes("VmRSS:");
    for (size_t i = 0; i < 40; i++) {
        struct grow_array array = create_empty_array();
        CHECK(grow_array_reserve(&array, (i % 2 ? 2 : 40) * WORDS_PER_MIB) == GROW_OK);
        CHECK(append_until_size(&array, 100) == GROW_OK);
    }
    CHECK(read_status_bytes("VmRSS:") - initial_bytes < 2 * MIB);
}

static void test_peak_rss_is_bounded_by_bytes_written(void)
{
    const size_t initial_bytes = read_status_bytes("VmHWM:");
    struct grow_array array = create_empty_array();
    for (size_t mib = 4; mib <= 70; mib++) {
        CHECK(append_until_size(&array, mib * WORDS_PER_MIB + 1) == GROW_OK);
        CHECK_THAT(read_status_bytes("VmHWM:") - initial_bytes <= mib * MIB / 4 * 5, "at %zu MiB",
                   mib);
    }
    verify_and_free_array(&array);
}

static void test_mlockall_locks_only_capacity(void)
{
    const size_t initial_bytes = read_status_bytes("VmRSS:");
    struct grow_array array = create_empty_array();
    CHECK(mlockall(MCL_FUTURE) == 0);
    CHECK(append_until_size(&array, 140000) == GROW_OK);
    CHECK(read_status_bytes("VmRSS:") - initial_bytes < 3 * MIB);
}

/* The array count, 70,000, exceeds the kernel's default vm.max_map_count of 65,530. */
static void test_small_arrays_create_no_mappings(void)
{
    for (size_t i = 0; i < 70000; i++) {
        struct grow_array array = create_empty_array();
        array.policy = grow_policy_find("doubling");
        CHECK(append_until_size(&array, 600) == GROW_OK);
    }
}

/*
 * Creates arrays of `length` elements in `pool`, until they total `bytes` or an append fails.
 * Does not free them.
 */
static enum grow_status fill_pool(struct grow_pool *pool, size_t length, size_t bytes)
{
    enum grow_status status = GROW_OK;
    for (size_t total_bytes = 0; status == GROW_OK && total_bytes < bytes;
         total_bytes += length * sizeof(uint64_t)) {
        GROW_SMALL(uint64_t, 2) array = {};
        while (status == GROW_OK && GROW_SMALL_SIZE(&array) < length)
            status = GROW_SMALL_APPEND(&array, pool, GROW_SMALL_SIZE(&array));
        for (size_t i = 0; i < GROW_SMALL_SIZE(&array); i++)
            CHECK(GROW_SMALL_AT(&array, i) == i);
    }
    return status;
}

/*
 * `pool` must hold more than 64 MiB: a smaller pool frees its blocks without discarding their
 * pages, so that the next pool can reuse them.
 */
static void test_freeing_large_pool_releases_all_pages(void)
{
    const size_t initial_bytes = read_status_bytes("VmRSS:");
    struct grow_pool *pool = grow_pool_new(grow_policy_find("tuned"));
    for (size_t length = 3; length < 1000000; length *= 5)
        CHECK(fill_pool(pool, length, 5 * MIB) == GROW_OK);
    void *volatile heap_top_block = malloc(10000);
    CHECK(grow_pool_held(pool) > 64 * MIB);
    grow_pool_free(pool);
    CHECK(read_status_bytes("VmRSS:") < initial_bytes + MIB);
    free(heap_top_block);
}

static void test_trim_releases_cached_blocks_and_slack(void)
{
    GROW_SMALL(char, 0) arrays[4] = {};
    void *volatile block = malloc(30 * MIB); /* Freeing `block` raises glibc's mmap threshold. */
    free(block);
    const size_t initial_bytes = read_status_bytes("VmRSS:");
    struct grow_pool *pool = grow_pool_new(grow_policy_find("tuned"));
    for (size_t i = 0; i < ARRAY_LENGTH(arrays); i++)
        CHECK(GROW_SMALL_FILL(&arrays[i], pool, "x", 3 * MIB) == GROW_OK);
    for (size_t i = 0; i < ARRAY_LENGTH(arrays); i++)
        GROW_SMALL_FREE(&arrays[i], pool);
    CHECK(GROW_SMALL_FILL(&arrays[0], pool, "y", 100000) == GROW_OK);
    grow_pool_trim(pool);
    CHECK(read_status_bytes("VmRSS:") < initial_bytes + MIB);
    CHECK(GROW_SMALL_AT(&arrays[0], 0) == 'y' && GROW_SMALL_AT(&arrays[0], 99999) == 'y');
    grow_pool_free(pool);
}

/* Every 2,000th element of `arrays` is not freed, so no large chunk becomes entirely free. */
static void test_trim_releases_pages_between_live_arrays(void)
{
    static GROW_SMALL(uint64_t, 0) arrays[80000];
    memset(arrays, 0, sizeof arrays);
    const size_t initial_bytes = read_status_bytes("VmRSS:");
    struct grow_pool *pool = grow_pool_new(grow_policy_find("tuned"));
    for (size_t i = 0; i < ARRAY_LENGTH(arrays); i++)
        CHECK(GROW_SMALL_FILL(&arrays[i], pool, &(uint64_t){i}, 32) == GROW_OK);
    for (size_t i = 0; i < ARRAY_LENGTH(arrays); i++) {
        if (i % 2000)
            GROW_SMALL_FREE(&arrays[i], pool);
    }
    grow_pool_trim(pool);
    CHECK(read_status_bytes("VmRSS:") < initial_bytes + 2 * MIB);
    for (size_t i = 0; i < ARRAY_LENGTH(arrays); i += 2000)
        CHECK(GROW_SMALL_AT(&arrays[i], 0) == i && GROW_SMALL_AT(&arrays[i], 31) == i);
    grow_pool_free(pool);
}

static void test_pool_frees_cached_blocks_before_failing(void)
{
    struct grow_pool *pool = grow_pool_new(grow_policy_find("doubling"));
    GROW_SMALL(char, 0) spare = {};
    CHECK(GROW_SMALL_RESERVE(&spare, pool, 30 * MIB) == GROW_OK);
    GROW_SMALL_FREE(&spare, pool);
    limit_address_space(MIB);
    CHECK(fill_pool(pool, 16, 20 * MIB) == GROW_OK);
    CHECK(fill_pool(pool, 100000, SIZE_MAX) == GROW_ENOMEM);
    CHECK(fill_pool(pool, 16, SIZE_MAX) == GROW_ENOMEM);
    grow_pool_free(pool);
}

static void exhaust_heap(void)
{
    void *volatile block; /* Prevents the compiler from removing the malloc calls. */
    do {
        block = malloc(1000);
    } while (block);
}

static void test_pool_recovers_from_allocation_failure(void)
{
    static GROW_SMALL(char, 0) arrays[40000];
    struct grow_pool *pool = grow_pool_new(grow_policy_find("doubling"));
    size_t array_count = 0;
    limit_address_space(32 * MIB);
    while (GROW_SMALL_RESERVE(&arrays[array_count], pool, 1024) == GROW_OK)
        array_count++;
    exhaust_heap();
    while (--array_count)
        GROW_SMALL_FREE(&arrays[array_count], pool);
    CHECK(GROW_SMALL_RESERVE(&arrays[1], pool, 2048) == GROW_OK);
    CHECK(GROW_SMALL_RESERVE(&arrays[2], pool, 20 * MIB) == GROW_OK);
}

static size_t count_mappings(void)
{
    size_t line_count = 0;
    FILE *maps = fopen("/proc/self/maps", "r");
    CHECK(maps);
    for (int character = getc(maps); character != EOF; character = getc(maps))
        line_count += character == '\n';
    CHECK(fclose(maps) == 0);
    return line_count;
}

static void test_medium_pool_arrays_create_no_mappings(void)
{
    static GROW_SMALL(char, 0) arrays[6000];
    struct grow_pool *pool = grow_pool_new(grow_policy_find("exact-fit"));
    for (size_t i = 0; i < ARRAY_LENGTH(arrays); i++)
        CHECK(GROW_SMALL_RESERVE(&arrays[i], pool, 20000) == GROW_OK);
    for (size_t i = 0; i < ARRAY_LENGTH(arrays); i += 2)
        GROW_SMALL_FREE(&arrays[i], pool);
    grow_pool_trim(pool);
    CHECK(count_mappings() < 1000);
}

static bool mmap_fails;

/*
 * The linker's --wrap option redirects libgrow's mmap calls to __wrap_mmap(), but not those of the
 * C library.
 */
// NOLINTBEGIN(bugprone-reserved-identifier)
void *__real_mmap(void *address, size_t bytes, int protection, int flags, int fd, off_t offset);
void *__wrap_mmap(void *address, size_t bytes, int protection, int flags, int fd, off_t offset)
{
    return mmap_fails ? MAP_FAILED : __real_mmap(address, bytes, protection, flags, fd, offset);
}
// NOLINTEND(bugprone-reserved-identifier)

static void test_falls_back_to_heap_when_mmap_fails(void)
{
    const size_t initial_bytes = read_status_bytes("VmSize:");
    for (int mmap_recovers = 0; mmap_recovers < 2; mmap_recovers++) {
        struct grow_array array = create_empty_array();
        mmap_fails = true;
        CHECK(append_until_size(&array, 33 * WORDS_PER_MIB) == GROW_OK);
        CHECK(array.memory->usable(array.memory->context, array.data, 64 * MIB) >= 64 * MIB);
        mmap_fails = !mmap_recovers;
        CHECK(append_until_size(&array, 65 * WORDS_PER_MIB) == GROW_OK);
        CHECK(grow_array_remove(&array, 10, array.size - 10) == GROW_OK);
        CHECK(grow_array_shrink(&array) == GROW_OK && array.capacity == 10);
        verify_and_free_array(&array);
    }
    CHECK(read_status_bytes("VmSize:") < initial_bytes + 66 * MIB);
}

/*
 * Returns a handle to a new copy of PLUGIN_PATH. The copy is needed because dlopen loads each file
 * only once.
 */
static void *load_plugin(void)
{
    static char contents[1 << 22];
    char path[40];
    const int plugin_fd = open(PLUGIN_PATH, O_RDONLY);
    const int copy_fd = memfd_create("plugin", 0);
    const ssize_t length = read(plugin_fd, contents, sizeof contents);
    CHECK(length > 0 && write(copy_fd, contents, (size_t)length) == length &&
          close(plugin_fd) == 0);
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", copy_fd);
    void *plugin = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    CHECK_THAT(plugin, "%s", dlerror());
    return plugin;
}

static void test_unloaded_plugins_leak_no_memory(void)
{
    void *plugins[12];
    const size_t initial_bytes = read_status_bytes("VmSize:");
    for (size_t i = 0; i < ARRAY_LENGTH(plugins); i++)
        plugins[i] = load_plugin();
    for (size_t i = 0; i < ARRAY_LENGTH(plugins); i++) {
        bool (*fill_array)(const char *, size_t) =
            (bool (*)(const char *, size_t))dlsym(plugins[i], "plugin_fill_array");
        CHECK(fill_array("doubling", 100) && fill_array("tuned", 17 * WORDS_PER_MIB));
        CHECK(dlclose(plugins[i]) == 0);
    }
    CHECK(read_status_bytes("VmSize:") < initial_bytes + 64 * MIB);
}

/*
 * Returns whether the test runs under qemu-user, which ignores RLIMIT_AS and adds its own
 * memory to every measurement.
 */
static bool is_running_under_qemu(void)
{
    struct rlimit old_limit, new_limit;
    CHECK(getrlimit(RLIMIT_AS, &old_limit) == 0);
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){old_limit.rlim_cur / 2, old_limit.rlim_max}) == 0);
    CHECK(getrlimit(RLIMIT_AS, &new_limit) == 0 && setrlimit(RLIMIT_AS, &old_limit) == 0);
    return new_limit.rlim_cur == old_limit.rlim_cur;
}

static void run_in_child_process(void (*test)(void))
{
    int status = 1;
    if (fork() == 0) {
        /* In THP mode "always", huge pages also back malloc's heap, which inflates the RSS. */
        char mode[80] = "";
        int fd = open("/sys/kernel/mm/transparent_hugepage/enabled", O_RDONLY);
        if (read(fd, mode, sizeof mode - 1) > 0 && strstr(mode, "[always]"))
            prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
        test();
        _exit(0);
    }
    CHECK_THAT(wait(&status) > 0 && status == 0, "the child failed with resize method %d",
               (int)resize_method);
}

int main(void)
{
    static void (*const memory_usage_tests[])(void) = {
        test_array_grows_after_mapping_is_split,
        test_failed_growth_preserves_elements_without_leak,
        test_address_space_is_bounded_by_capacity,
        test_reserved_capacity_is_not_resident,
        test_peak_rss_is_bounded_by_bytes_written,
        test_mlockall_locks_only_capacity,
        test_small_arrays_create_no_mappings,
    };
    run_in_child_process(test_unloaded_plugins_leak_no_memory);
    if (!is_running_under_qemu()) {
        run_in_child_process(test_freeing_large_pool_releases_all_pages);
        run_in_child_process(test_trim_releases_cached_blocks_and_slack);
        run_in_child_process(test_trim_releases_pages_between_live_arrays);
        run_in_child_process(test_pool_recovers_from_allocation_failure);
        run_in_child_process(test_medium_pool_arrays_create_no_mappings);
        run_in_child_process(test_pool_frees_cached_blocks_before_failing);
    }
    for (resize_method = GROW_MOVE_REMAP; resize_method <= GROW_MOVE_TIERED; resize_method++) {
        run_in_child_process(test_falls_back_to_heap_when_mmap_fails);
        for (size_t i = 0; i < ARRAY_LENGTH(memory_usage_tests) && !is_running_under_qemu(); i++)
            run_in_child_process(memory_usage_tests[i]);
    }
    return 0;
}
