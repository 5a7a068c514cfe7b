/*
 * Usage: growth_scenarios SCENARIO [ARRAY_COUNT], or growth_scenarios plugins LIBRARY...
 * Each scenario grows arrays in one way, and prints the expected counts of its call sites.
 */
#include "counting.h"

#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifndef FACTOR_NUMERATOR
#define FACTOR_NUMERATOR 3
#define FACTOR_DENOMINATOR 2
#endif

constexpr size_t INITIAL_CAPACITY = 6;

struct test_vector {
    char *data;
    size_t size, capacity;
};

static char **library_paths;
static size_t array_count = 3000;
static thread_local struct expected_counts counts;

static NOINLINE void *xrealloc(void *block, size_t bytes)
{
    block = realloc(block, bytes);
    if (!block)
        abort();
    counts.resize_count++;
    return block;
}

/* Appends an element whose first word is its index + 1 to `vector`, which must not be full. */
static void store_element(struct test_vector *vector, size_t elem_size)
{
    const uint64_t element[] = {vector->size + 1, 7, 9};
    memcpy(vector->data + vector->size * elem_size, element, elem_size);
    vector->size++;
}

static NOINLINE void push_element(struct test_vector *vector, size_t elem_size)
{
    if (vector->size == vector->capacity) {
        vector->capacity = vector->capacity
                               ? vector->capacity * FACTOR_NUMERATOR / FACTOR_DENOMINATOR
                               : INITIAL_CAPACITY;
        vector->data = xrealloc(vector->data, vector->capacity * elem_size);
    }
    store_element(vector, elem_size);
}

static void add_vector_to_counts(const struct test_vector *vector, size_t elem_size)
{
    counts.array_count++;
    counts.wasted_bytes += (vector->capacity - vector->size) * elem_size;
    escape_pointer(vector->data);
}

static void count_and_free_vector(struct test_vector *vector, size_t elem_size)
{
    add_vector_to_counts(vector, elem_size);
    free(vector->data);
}

static void print_and_reset_counts(const char *stack_pattern)
{
    print_expected_counts(stack_pattern, counts);
    counts = (struct expected_counts){};
}

#define DEFINE_FILL_FUNCTION(name, elem_size, finish_vector)     \
    static NOINLINE void name(uint64_t seed)                     \
    {                                                            \
        for (size_t i = 0; i < array_count; i++) {               \
            struct test_vector vector = {};                      \
            const size_t length = generate_random_length(&seed); \
            while (vector.size < length)                         \
                push_element(&vector, elem_size);                \
            finish_vector(&vector, elem_size);                   \
        }                                                        \
    }
DEFINE_FILL_FUNCTION(fill_words, 8, count_and_free_vector)
DEFINE_FILL_FUNCTION(fill_triples, 24, count_and_free_vector)
DEFINE_FILL_FUNCTION(fill_and_leak_arrays, 4, add_vector_to_counts)

/*
 * Allocates `block_count` blocks with varying sizes and equal contents. Frees each block
 * immediately after allocating the next block.
 */
static NOINLINE void allocate_similar_blocks(size_t block_count)
{
    uint64_t seed = 5;
    char *old_block = nullptr;
    for (size_t i = 0; i < block_count; i++) {
        const size_t bytes = i % 3 ? 1 + draw_uniform(&seed, 200) : (size_t)16 << i % 7;
        char *new_block = escape_pointer(memset(malloc(bytes), 'x', bytes));
        free(old_block);
        old_block = new_block;
    }
    free(old_block);
}

/*
 * Allocates blocks of 256 or 512 bytes with random contents. Frees each block immediately after
 * allocating the next block.
 */
static NOINLINE void allocate_messages(void)
{
    uint64_t seed = 1;
    char *old_message = nullptr;
    for (size_t i = 0; i < 20000; i++) {
        const size_t length = 130 + draw_uniform(&seed, 380);
        char *new_message = malloc(length < 256 ? 256 : 512);
        for (size_t j = 0; j < length; j++)
            new_message[j] = (char)('a' + draw_uniform(&seed, 26));
        free(old_message);
        old_message = escape_pointer(new_message);
    }
    free(old_message);
}

static void grow_arrays_through_wrapper(void)
{
    allocate_similar_blocks(20000);
    fill_words(1);
    print_and_reset_counts("fill_words");
    fill_triples(2);
    print_and_reset_counts("fill_triples");
    fill_and_leak_arrays(3);
    print_and_reset_counts("fill_and_leak_arrays");
}

static void allocate_blocks_without_growth(void)
{
    allocate_similar_blocks(200000);
    allocate_messages();
    void *block = escape_pointer(memset(xrealloc(nullptr, 900), 1, 900));
    free(xrealloc(block, 30));
}

static NOINLINE void grow_arrays_linearly(void)
{
    uint64_t seed = 1;
    for (size_t i = 0; i < array_count / 100; i++) {
        struct test_vector vector = {};
        const size_t length = 1 + draw_uniform(&seed, 40000);
        while (vector.size < length) {
            if (vector.size == vector.capacity) {
                vector.capacity += 100;
                vector.data = xrealloc(vector.data, vector.capacity * 4);
            }
            store_element(&vector, 4);
        }
        count_and_free_vector(&vector, 4);
    }
    print_and_reset_counts(__func__);
}

static NOINLINE void grow_arrays_by_one_element(void)
{
    for (size_t length = 1; length < 300000; length = 3 * length + 1) {
        struct test_vector vector = {};
        while (vector.size < length) {
            vector.capacity++;
            vector.data = xrealloc(vector.data, vector.capacity * 24);
            store_element(&vector, 24);
        }
        count_and_free_vector(&vector, 24);
    }
    print_and_reset_counts(__func__);
}

static NOINLINE void push_element_by_copy(struct test_vector *vector)
{
    if (vector->size == vector->capacity) {
        vector->capacity = vector->size ? 2 * vector->size : 10;
        char *new_data = malloc(vector->capacity * 8);
        if (vector->size)
            memcpy(new_data, vector->data, vector->size * 8);
        free(vector->data);
        vector->data = new_data;
        counts.resize_count++;
    }
    store_element(vector, 8);
}

static NOINLINE void grow_arrays_by_copy(void)
{
    uint64_t seed = 1;
    for (size_t i = 0; i < array_count; i++) {
        struct test_vector vector = {};
        const size_t length = generate_random_length(&seed);
        while (vector.size < length)
            push_element_by_copy(&vector);
        count_and_free_vector(&vector, 8);
    }
    print_and_reset_counts(__func__);
}

/* A thread function. Frees each pointer that it reads from the descriptor at `read_fd`. */
static void *free_received_blocks(void *read_fd)
{
    void *block;
    while (read(*(int *)read_fd, &block, sizeof block) > 0)
        free(block);
    return nullptr;
}

static NOINLINE void free_arrays_in_other_thread(void)
{
    int pipe_fds[2];
    pthread_t thread;
    if (pipe(pipe_fds) != 0 ||
        pthread_create(&thread, nullptr, free_received_blocks, &pipe_fds[0]) != 0)
        abort();
    uint64_t seed = 1;
    for (size_t i = 0; i < 10 * array_count; i++) {
        struct test_vector vector = {};
        const size_t length = generate_random_length(&seed);
        while (vector.size < length)
            push_element_by_copy(&vector);
        add_vector_to_counts(&vector, 8);
        if (write(pipe_fds[1], &vector.data, sizeof vector.data) < 0)
            abort();
    }
    close(pipe_fds[1]);
    pthread_join(thread, nullptr);
    print_and_reset_counts(__func__);
}

static NOINLINE void init_vector(struct test_vector *vector)
{
    *vector =
        (struct test_vector){.data = malloc(INITIAL_CAPACITY * 8), .capacity = INITIAL_CAPACITY};
    counts.resize_count++;
}

/*
 * Grows arrays whose first block is allocated by init_vector, so that the allocation and the
 * resizes have different call stacks.
 */
static NOINLINE void grow_preallocated_arrays(void)
{
    uint64_t seed = 1;
    for (size_t i = 0; i < array_count; i++) {
        struct test_vector vector;
        init_vector(&vector);
        const size_t length = generate_random_length(&seed);
        while (vector.size < length)
            push_element(&vector, 8);
        count_and_free_vector(&vector, 8);
    }
    print_and_reset_counts(__func__);
}

static NOINLINE void grow_first_half(struct test_vector *vectors, size_t vector_count)
{
    for (size_t i = 0; i < vector_count / 2; i++) {
        while (vectors[i].size < 20)
            push_element(&vectors[i], 8);
    }
}

static NOINLINE void grow_second_half(struct test_vector *vectors, size_t vector_count)
{
    for (size_t i = vector_count / 2; i < vector_count; i++) {
        while (vectors[i].size < 30)
            push_element(&vectors[i], 8);
    }
}

/* One call stack allocates 300 arrays, and two other call stacks resize 100 of them each. */
static NOINLINE void grow_arrays_at_tied_call_sites(void)
{
    static struct test_vector vectors[300];
    for (size_t i = 0; i < 300; i++)
        init_vector(&vectors[i]);
    grow_second_half(vectors, 200);
    grow_first_half(vectors, 200);
}

/*
 * Creates `short_array_count` arrays that fit in INITIAL_CAPACITY, and then one array that grows.
 */
static NOINLINE void grow_last_array(void)
{
    const size_t short_array_count = 100 * array_count;
    for (size_t i = 0; i <= short_array_count; i++) {
        struct test_vector vector = {};
        const size_t length = i < short_array_count ? 1 + i % INITIAL_CAPACITY : 1000;
        while (vector.size < length)
            push_element(&vector, 8);
        count_and_free_vector(&vector, 8);
    }
    print_and_reset_counts(__func__);
}

/*
 * Grows arrays whose capacity is based on malloc_usable_size. Aborts if any element is corrupted.
 */
static NOINLINE void fill_arrays_to_usable_size(void)
{
    uint64_t seed = 1;
    for (size_t i = 0; i < array_count; i++) {
        struct test_vector vector = {};
        const size_t length = generate_random_length(&seed);
        while (vector.size < length) {
            if (vector.size == vector.capacity) {
                vector.data = xrealloc(vector.data, vector.size ? 2 * vector.size * 8 : 8);
                vector.capacity = malloc_usable_size(vector.data) / 8;
            }
            store_element(&vector, 8);
        }
        const uint64_t *elements = (void *)vector.data;
        for (size_t j = 0; j < vector.size; j++) {
            if (elements[j] != j + 1)
                abort();
        }
        count_and_free_vector(&vector, 8);
    }
    print_and_reset_counts(__func__);
}

static NOINLINE void grow_and_shrink_arrays(void)
{
    uint64_t seed = 1;
    for (size_t i = 0; i < array_count; i++) {
        struct test_vector vector = {};
        const size_t length = generate_random_length(&seed);
        while (vector.size < length)
            push_element(&vector, 8);
        if (vector.size < vector.capacity) {
            vector.capacity = vector.size;
            vector.data = xrealloc(vector.data, vector.capacity * 8);
        }
        count_and_free_vector(&vector, 8);
    }
    print_and_reset_counts(__func__);
}

struct fill_task {
    pthread_t thread;
    uint64_t seed;
    struct expected_counts counts;
};

static void *run_fill_task(void *argument)
{
    struct fill_task *task = argument;
    fill_words(task->seed);
    task->counts = counts;
    return nullptr;
}

static void grow_arrays_in_threads(void)
{
    constexpr size_t THREAD_COUNT = 24;
    struct fill_task tasks[THREAD_COUNT];
    for (size_t i = 0; i < THREAD_COUNT; i++) {
        tasks[i].seed = i;
        pthread_create(&tasks[i].thread, nullptr, run_fill_task, &tasks[i]);
    }
    for (size_t i = 0; i < THREAD_COUNT; i++) {
        pthread_join(tasks[i].thread, nullptr);
        counts.array_count += tasks[i].counts.array_count;
        counts.resize_count += tasks[i].counts.resize_count;
        counts.wasted_bytes += tasks[i].counts.wasted_bytes;
    }
    print_and_reset_counts("fill_words");
}

static NOINLINE void extend_inherited_vectors(struct test_vector *vectors, size_t vector_count)
{
    for (size_t i = 0; i < vector_count; i++) {
        for (size_t j = 0; j < 50 + i; j++)
            push_element(&vectors[i], 8);
        count_and_free_vector(&vectors[i], 8);
    }
}

static NOINLINE void grow_arrays_across_fork(void)
{
    constexpr size_t VECTOR_COUNT = 100;
    static struct test_vector vectors[VECTOR_COUNT];
    for (size_t i = 0; i < 10 * VECTOR_COUNT; i++)
        push_element(&vectors[i / 10], 8);
    for (size_t i = 0; i < VECTOR_COUNT; i++)
        add_vector_to_counts(&vectors[i], 8);
    print_and_reset_counts("push_element [^<]*< grow_arrays_across_fork");
    if (fork() == 0) {
        extend_inherited_vectors(vectors, VECTOR_COUNT);
        print_and_reset_counts("extend_inherited_vectors");
        fill_and_leak_arrays(3);
        print_and_reset_counts("fill_and_leak_arrays");
        _exit(0);
    }
    wait(nullptr);
    fill_triples(2);
    print_and_reset_counts("fill_triples");
}

static void grow_arrays_across_exec(void)
{
    fill_and_leak_arrays(3);
    print_and_reset_counts("fill_and_leak_arrays");
    execl("/proc/self/exe", "growth_scenarios", "linear", nullptr);
}

static void grow_arrays_until_killed(void)
{
    fill_words(1);
    print_and_reset_counts("fill_words");
    fill_and_leak_arrays(3);
    counts.wasted_bytes = 0; /* After SIGKILL, the profiler cannot measure the live arrays. */
    print_and_reset_counts("fill_and_leak_arrays");
    (void)raise(SIGKILL);
}

/* Allocates 512 MiB in total, and writes about 1 MiB of it. */
static NOINLINE void grow_sparse_arrays(void)
{
    for (size_t i = 0; i < 64; i++) {
        struct test_vector vector = {.data = xrealloc(nullptr, 1 << 20), .capacity = 1 << 20};
        for (size_t j = 0; j < 1000; j++)
            store_element(&vector, 8);
        vector.data = xrealloc(vector.data, vector.capacity * 8);
        for (size_t j = 0; j < 1000 + i; j++)
            store_element(&vector, 8);
        add_vector_to_counts(&vector, 8);
    }
    print_and_reset_counts(__func__);
}

static NOINLINE void grow_arrays_with_header(void)
{
    constexpr size_t HEADER_BYTES = 16;
    uint64_t seed = 1;
    for (size_t i = 0; i < array_count; i++) {
        struct test_vector vector = {};
        char *block = nullptr;
        const size_t length = generate_random_length(&seed);
        while (vector.size < length) {
            if (vector.size == vector.capacity) {
                vector.capacity = vector.size ? 2 * vector.size : 4;
                block = xrealloc(block, HEADER_BYTES + vector.capacity * 24);
                memset(block, 0, HEADER_BYTES);
                vector.data = block + HEADER_BYTES;
            }
            store_element(&vector, 24);
        }
        add_vector_to_counts(&vector, 24);
        free(block);
    }
    print_and_reset_counts(__func__);
}

/*
 * Grows one array, and appends to it after a failed exec. Its length is even, so the profiler can
 * infer the element size of 4 only from its contents.
 */
static NOINLINE void grow_vector_across_failed_exec(void)
{
    struct test_vector vector = {};
    while (vector.size < 1000000) {
        if (vector.size == vector.capacity) {
            vector.capacity = vector.size ? 2 * vector.size : 16;
            vector.data = xrealloc(vector.data, vector.capacity * 4);
        }
        store_element(&vector, 4);
    }
    execlp("no-such-program", "no-such-program", nullptr);
    for (size_t i = 0; i < 1000; i++)
        store_element(&vector, 4);
    count_and_free_vector(&vector, 4);
    print_and_reset_counts(__func__);
}

/*
 * Loads, runs and unloads each of `library_paths`. Each shared library is a build of this file, and
 * is likely loaded at the same address as the previous library.
 */
static void run_plugins(void)
{
    for (char **path = library_paths; *path; path++) {
        void *library = dlopen(*path, RTLD_NOW);
        int (*library_main)(int, char **) = dlsym(library, "main");
        library_main(2, (char *[]){*path, "wrapper", nullptr});
        dlclose(library);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run_scenario)(void);
    } scenarios[] = {
        {"wrapper", grow_arrays_through_wrapper},
        {"no_growth", allocate_blocks_without_growth},
        {"linear", grow_arrays_linearly},
        {"exact_fit", grow_arrays_by_one_element},
        {"copy", grow_arrays_by_copy},
        {"cross_thread_free", free_arrays_in_other_thread},
        {"preallocated", grow_preallocated_arrays},
        {"tied_sites", grow_arrays_at_tied_call_sites},
        {"late_growth", grow_last_array},
        {"usable_size", fill_arrays_to_usable_size},
        {"shrink", grow_and_shrink_arrays},
        {"threads", grow_arrays_in_threads},
        {"fork", grow_arrays_across_fork},
        {"exec", grow_arrays_across_exec},
        {"killed", grow_arrays_until_killed},
        {"sparse", grow_sparse_arrays},
        {"header", grow_arrays_with_header},
        {"failed_exec", grow_vector_across_failed_exec},
        {"plugins", run_plugins},
    };
    if (argc < 2)
        return 2;
    library_paths = argv + 2;
    if (argc > 2)
        array_count = strtoul(argv[2], nullptr, 10);
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(argv[1], scenarios[i].name) == 0) {
            scenarios[i].run_scenario();
            return 0;
        }
    }
    return 2;
}
