#include "worker/config.h"

#include "policy/spec.h"
#include "protocol/step_names.h"
#include "subjects/catalog.h"
#include "subjects/fail.h"
#include "util/names.h"
#include "worker/allocator_check.h"
#include "worker/module.h"
#include "worker/reply.h"
#include "worker/scratch.h"
#include "worker/step_cursor.h"
#include "worker/watchdog.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Indexes into argv. */
enum {
    ARG_PROTOCOL = 1,
    ARG_MODE,
    ARG_STEP_LIST_FILE,
    ARG_SUBJECT_KIND,
    ARG_SUBJECT,
    ARG_LAYOUT,
    ARG_RESIZE_METHOD,
    ARG_ALLOCATOR,
    ARG_ELEM_SIZE,
    ARG_COUNT
};

/*
 * Returns the index of `name` in `names`. Skips the case if `names` lacks `name`, as in an older
 * build.
 */
static size_t find_name_or_skip(const char *name, const char *const *names, const char *kind)
{
    const int index = name_find_index(name, names);
    if (index < 0)
        reply_exit_with_skip_reason(SKIP_UNAVAILABLE, "this build does not support the case's %s",
                                    kind);
    return (size_t)index;
}

static const struct grow_step_list *map_step_list(const char *path)
{
    struct stat metadata;
    const int fd = open(path, O_RDONLY);
    if (fd < 0 || fstat(fd, &metadata) != 0 ||
        (size_t)metadata.st_size < sizeof(struct grow_step_list))
        reply_exit_with_error("cannot read the step list file %s\n", path);
    const struct grow_step_list *step_list =
        mmap(nullptr, (size_t)metadata.st_size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd, 0);
    if (step_list == MAP_FAILED)
        subject_fail(GROW_ENOMEM);
    close(fd);
    return step_list;
}

/* Returns `pool`. Exits with an out-of-memory error if `pool` is NULL. */
static struct grow_pool *require_pool(struct grow_pool *pool)
{
    if (!pool)
        subject_fail(GROW_ENOMEM);
    return pool;
}

void worker_set_resize_method(struct worker_config *config, const struct grow_memory *memory)
{
    struct subject_context *context = &config->context;
    context->memory = memory;
    if (context->pool != config->pool)
        grow_pool_free(context->pool);
    if (config->is_small_array) {
        /*
         * A small array always requires a pool. If `memory` is not the memory of `config->pool`, a
         * new pool is created on top of `memory`.
         */
        const bool is_pool_method = config->pool && memory == grow_pool_memory(config->pool);
        context->pool =
            is_pool_method ? config->pool : require_pool(grow_pool_new_on(context->policy, memory));
    }
    config->loops->bind_context(context);
}

/* Sets the policy, the layout flags and the resize method of `config` from `argv`. */
static void configure_policy(struct worker_config *config, char **argv)
{
    static union policy_storage storage;
    const char *spec = argv[ARG_SUBJECT];
    const struct grow_policy *policy = *spec == '/'
                                           ? policy_load_compiled(spec, nullptr)
                                           : policy_parse_builtin(spec, &storage, nullptr, nullptr);
    if (!policy)
        reply_exit_with_skip_reason(SKIP_UNAVAILABLE,
                                    "this build does not support the case's policy");
    config->context.policy = policy;

    const int layout = name_find_index(argv[ARG_LAYOUT], layout_names);
    config->is_small_array = layout < 0;
    config->is_segmented = layout == GROW_LAYOUT_SEGMENTED;

    /*
     * "own" selects the policy's default in this build, so `growbench check` detects a changed
     * default.
     */
    const char *method_name = argv[ARG_RESIZE_METHOD];
    const size_t method =
        strcmp(method_name, "own") == 0
            ? policy->move
            : find_name_or_skip(method_name, resize_method_names, "resize method");
    config->pool = method == RESIZE_METHOD_POOL ? require_pool(grow_pool_new(policy)) : nullptr;
    worker_set_resize_method(config,
                             config->pool ? grow_pool_memory(config->pool) : grow_memories[method]);
}

static const struct subject_loops *load_loops_or_skip(const char *name, size_t elem_size)
{
    const struct subject_loops *loops = module_load(name, elem_size);
    if (loops)
        return loops;
    const struct subject *container = &builtin_containers[find_name_or_skip(
        name, builtin_container_names, "container or layout")];
    reply_exit_with_skip_reason(
        SKIP_UNAVAILABLE, "%s was not built; install %s and build again", name,
        *container->package ? container->package : "a compiler that provides it");
}

/* Skips the case if the step list of `config` requires an adapter macro that is not defined. */
static void require_supported_ops(const struct worker_config *config)
{
    const uint64_t missing_kinds = config->step_list->kind_mask & ~config->loops->kind_mask;
    if (!missing_kinds)
        return;
    GString *op_list = g_string_new(nullptr);
    for (size_t op = 0; op <= STEP_LAST_OP; op++) {
        if (missing_kinds >> op & 1)
            g_string_append_printf(op_list, ", %s (%s)", step_op_names[op], step_op_macros[op]);
    }
    if (missing_kinds >> STEP_FILL & 1)
        g_string_append(op_list, ", querying its capacity (ARRAY_CAPACITY)");
    reply_exit_with_skip_reason(SKIP_UNSUPPORTED_OP, "the container does not support %s",
                                op_list->str + strlen(", "));
}

/* Returns scratch memory with `element_count` elements of deterministic, pseudorandom content. */
static void *create_source_elements(size_t element_count, size_t elem_size)
{
    const size_t word_count = element_count * elem_size / sizeof(uint64_t) + 1;
    uint64_t *words = scratch_allocate(word_count * sizeof *words);
    for (size_t i = 0; i < word_count; i++)
        words[i] = (i + 1) * UINT64_C(0xd6e8feb86659fd93);
    return words;
}

void worker_init(struct worker_config *config, int argc, char **argv)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (argc != ARG_COUNT || strcmp(argv[ARG_PROTOCOL], WORKER_PROTOCOL) != 0)
        reply_exit_with_error("invalid arguments: this worker implements protocol " WORKER_PROTOCOL
                              ", and must be started by growbench\n");
    reply_redirect_stdout();
    watchdog_install_crash_handlers();
    require_allocator(
        &allocators[find_name_or_skip(argv[ARG_ALLOCATOR], allocator_names, "allocator")]);

    const size_t elem_size = strtoull(argv[ARG_ELEM_SIZE], nullptr, 10);
    const struct grow_step_list *step_list = map_step_list(argv[ARG_STEP_LIST_FILE]);
    *config = (struct worker_config){.mode = argv[ARG_MODE],
                                     .step_list = step_list,
                                     .is_policy = strcmp(argv[ARG_SUBJECT_KIND], "policy") == 0};
    config->loops =
        load_loops_or_skip(argv[config->is_policy ? ARG_LAYOUT : ARG_SUBJECT], elem_size);
    if (config->is_policy)
        configure_policy(config, argv);
    /* Mode "survey" omits the arrays with unsupported steps instead. */
    if (strcmp(config->mode, "survey") != 0)
        require_supported_ops(config);
    if (config->loops->prepare_workload) {
        const char *skip_reason = config->loops->prepare_workload(step_list, elem_size);
        if (skip_reason)
            reply_exit_with_skip_reason(SKIP_UNSUPPORTED_OP, "%s", skip_reason);
    }
    config->reports_capacity = config->loops->kind_mask >> STEP_FILL & 1;
    config->context.packed_steps = grow_step_list_get_packed_steps(step_list);
    config->context.source_elements = create_source_elements(
        grow_max(SUBJECT_PREBUILT_ELEMENT_COUNT, step_list->max_extend_count), elem_size);
}

void *worker_allocate_arrays(const struct worker_config *config, size_t copy_count)
{
    return scratch_allocate(copy_count * config->step_list->array_count *
                            config->loops->array_bytes);
}

size_t worker_estimate_element_count(const struct worker_config *config)
{
    constexpr size_t BASE_CAPACITY = 16;
    size_t element_count = BASE_CAPACITY * config->step_list->array_count;
    for (struct step_cursor cursor = step_cursor_create(config->step_list);
         step_cursor_advance(&cursor);) {
        const struct grow_step *step = &cursor.step;
        if (step->kind <= GROW_OP_REPEAT || step->kind == GROW_OP_NEW ||
            step->kind == GROW_OP_RESERVE || step->kind == STEP_PRESIZE)
            element_count = grow_add_saturating(
                element_count, grow_mul_saturating(step->round_count, step->count));
    }
    return element_count;
}

uint64_t worker_run_setup_steps(const struct worker_config *config, void *arrays, size_t copy_count)
{
    const struct grow_step_list *step_list = config->step_list;
    config->loops->init_arrays(&config->context, arrays, copy_count * step_list->array_count);
    return config->loops->run_steps(&config->context, arrays, step_list->array_count, copy_count,
                                    grow_step_list_get_steps(step_list),
                                    step_list->setup_step_count);
}

uint64_t worker_run_measured_steps(const struct worker_config *config, void *arrays,
                                   size_t copy_count)
{
    const struct grow_step_list *step_list = config->step_list;
    return config->loops->run_steps(&config->context, arrays, step_list->array_count, copy_count,
                                    grow_step_list_get_steps(step_list) +
                                        step_list->setup_step_count,
                                    step_list->step_count - step_list->setup_step_count);
}
