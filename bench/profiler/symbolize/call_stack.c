#include "profiler/symbolize/call_stack.h"

#include "profiler/symbolize/containers.h"
#include "util/intern.h"

#include <string.h>

constexpr int MAX_USER_FRAMES = 5;

struct call_stack_builder {
    GString *call_site_key, *frames, *user_frames, *name_hints;
    const char *user_frame_keys[MAX_USER_FRAMES]; /* See get_recursion_key. */
    size_t user_frame_count;
    bool has_all_native_frames; /* Set once add_frame_to_call_stack has returned false. */
    struct call_stack stack;
};

static void append_frame_label(GString *list, const char *label)
{
    if (list->len)
        g_string_append(list, " < ");
    g_string_append(list, label);
}

/* Returns an interned string that is equal for two frames only if the stack is recursive. */
static const char *get_recursion_key(const struct source_frame *frame)
{
    return frame->has_line && frame->function_name ? frame->function_name : frame->label;
}

static bool is_recursive_frame(const struct call_stack_builder *builder,
                               const struct source_frame *frame)
{
    for (size_t i = 0; i < builder->user_frame_count; i++) {
        if (builder->user_frame_keys[i] == get_recursion_key(frame))
            return true;
    }
    return false;
}

static bool is_allocation_wrapper(const struct source_frame *frame)
{
    return frame->function_name && g_str_has_suffix(frame->function_name, "alloc");
}

static bool is_main_function(const struct source_frame *frame)
{
    const char *name = frame->function_name;
    return name && (g_str_equal(name, "main") || g_str_has_suffix(name, "::main"));
}

static void append_name_hints(GString *hints, const struct source_frame *frame, const char *path)
{
    const char *last_slash = strrchr(path, '/');
    g_string_append_printf(hints, "%s %s %s ", frame->is_rust ? "rustc" : "", frame->label,
                           last_slash ? last_slash : path);
}

/* Updates `stack` for `frame`, which is the first user frame or is called by it. */
static void update_native_source(struct call_stack *stack, const struct source_frame *frame)
{
    struct call_site_source *source = &stack->source;
    if (frame->is_rust)
        source->language = LANGUAGE_RUST;
    else if (source->language == LANGUAGE_C && strstr(frame->short_name, "::"))
        source->language = LANGUAGE_CXX;
    if (frame->is_standard_library) {
        stack->library_function = frame->short_name;
        stack->is_in_sort |= is_sorting_function(frame);
        source->container = refine_container_type(source->container, frame);
    } else if (!is_allocation_wrapper(frame)) {
        source->location = frame->has_line ? frame->location : "";
        source->function_name = frame->short_name;
    }
}

/*
 * Adds `frame`, which is in the ELF file at `path`, to `builder`. Returns false if the outer frames
 * would only split one call site into several: in recursion, in libc, after main or after
 * MAX_USER_FRAMES.
 */
static bool add_frame_to_call_stack(struct call_stack_builder *builder,
                                    const struct source_frame *frame, const char *path)
{
    const bool has_user_frame = builder->user_frame_count > 0;
    if (is_recursive_frame(builder, frame) || (has_user_frame && frame->is_libc))
        return false;
    if (has_user_frame && frame->is_standard_library)
        return true;

    if (!builder->frames->len) {
        builder->stack.starts_in_libc = frame->is_libc;
        builder->stack.starts_in_standard_library = frame->is_standard_library;
    }
    append_frame_label(builder->frames, frame->label);
    /* A standard library makes an array's first allocation and its resizes on different lines. */
    const bool ignores_line = frame->is_standard_library && frame->function_name;
    append_frame_label(builder->call_site_key, ignores_line ? frame->function_name : frame->label);
    if (!has_user_frame) {
        append_name_hints(builder->name_hints, frame, path);
        update_native_source(&builder->stack, frame);
        if (frame->is_standard_library || is_allocation_wrapper(frame))
            return true;
        if (!frame->module_has_lines && *path)
            builder->stack.file_without_lines = intern_string(path);
    }
    append_frame_label(builder->user_frames, frame->label);
    builder->user_frame_keys[builder->user_frame_count++] = get_recursion_key(frame);
    return builder->user_frame_count < MAX_USER_FRAMES && !is_main_function(frame);
}

/* Adds the source frames at `return_address` in the ELF file at `path` to `builder`, except for the
 * innermost `skipped_count`. */
static void add_native_frames(struct call_stack_builder *builder, struct symbolizer *symbolizer,
                              const char *path, uint64_t return_address, size_t skipped_count)
{
    /* Like the interpreter, the C modules of Python's standard library are omitted. */
    if (builder->has_all_native_frames || strstr(path, "/lib-dynload/"))
        return;
    const GArray *frames = symbolizer_resolve_address(symbolizer, path, return_address);
    for (size_t i = skipped_count; i < frames->len && !builder->has_all_native_frames; i++)
        builder->has_all_native_frames =
            !add_frame_to_call_stack(builder, &g_array_index(frames, struct source_frame, i), path);
}

/* Returns the interned `file:line` for `path`. Keeps the package of a file such as __init__.py. */
static const char *format_python_location(const char *path, uint64_t line)
{
    const char *slash = strrchr(path, '/');
    if (slash && g_str_has_prefix(slash, "/__"))
        slash = memrchr(path, '/', (size_t)(slash - path));
    g_autofree char *location =
        g_strdup_printf("%s:%" G_GUINT64_FORMAT, slash ? slash + 1 : path, line);
    return intern_string(location);
}

/* Adds the FRAME_PYTHON or FRAME_PYTHON_LIBRARY node with `key` to `builder`. */
static void add_python_frame(struct call_stack_builder *builder,
                             const struct profile_log *profile_log, const struct log_key *key)
{
    g_autofree char *path = profile_log_read_text(profile_log, key->path_text_id);
    g_autofree char *name = profile_log_read_text(profile_log, key->name_text_id);
    const char *location = format_python_location(path, key->line);
    g_autofree char *label = g_strdup_printf("%s (%s)", name, location);
    const bool is_library = key->flags == FRAME_PYTHON_LIBRARY;
    if (!builder->stack.python_path) {
        builder->stack.python_path = intern_string(path);
        builder->stack.python_line = key->line;
    }
    append_frame_label(builder->frames, label);
    append_frame_label(builder->call_site_key, label);
    g_string_append(builder->call_site_key, path);
    if (!is_library) {
        append_frame_label(builder->user_frames, label);
        builder->stack.is_python_internal = false;
    }
    /* An extension with line numbers is the user's own code, and keeps its location. */
    struct call_site_source *source = &builder->stack.source;
    if (*source->location && source->location != source->library_location)
        return;
    *source = (struct call_site_source){.location = location,
                                        .function_name = intern_string(name),
                                        .library_location =
                                            is_library ? location : source->library_location,
                                        .language = LANGUAGE_PYTHON};
    builder->stack.file_without_lines = nullptr;
    builder->stack.starts_in_standard_library = true;
}

static void add_log_frame(struct call_stack_builder *builder, const struct profile_log *profile_log,
                          struct symbolizer *symbolizer, const struct log_key *key)
{
    if (key->flags == FRAME_NATIVE) {
        const bool has_file = key->file_index < profile_log->header.file_count;
        add_native_frames(builder, symbolizer,
                          has_file ? profile_log->files[key->file_index].path : "",
                          key->file_address, 0);
        return;
    }
    builder->stack.is_python_internal = !builder->user_frames->len;
    if (key->flags == FRAME_PYTHON_CONTAINER) {
        builder->stack.source.container = convert_python_container(key->container);
        builder->stack.starts_in_standard_library = true;
        g_string_append_printf(builder->call_site_key, " %s",
                               container_type_names[builder->stack.source.container]);
    } else if (key->flags != FRAME_INTERPRETER) {
        add_python_frame(builder, profile_log, key);
    }
}

static const char *intern_and_free_string(GString *text)
{
    g_autofree char *contents = g_string_free(text, false);
    return intern_string(contents);
}

static struct call_stack_builder create_call_stack_builder(void)
{
    return (struct call_stack_builder){
        .call_site_key = g_string_new(nullptr),
        .frames = g_string_new(nullptr),
        .user_frames = g_string_new(nullptr),
        .name_hints = g_string_new(nullptr),
        .stack = {.library_function = "",
                  .source = {.location = "", .function_name = "", .library_location = ""}}};
}

/* Returns the call stack of `builder`, and frees the builder's strings. */
static struct call_stack finish_call_stack(struct call_stack_builder *builder)
{
    if (!builder->user_frames->len)
        g_string_assign(builder->user_frames, builder->frames->str);
    g_string_replace(builder->name_hints, "++", "xx", 0); /* As in the policy name "libstdcxx". */
    g_string_ascii_down(builder->name_hints);

    struct call_stack stack = builder->stack;
    stack.call_site_key = intern_and_free_string(builder->call_site_key);
    stack.frames = intern_and_free_string(builder->frames);
    stack.user_frames = intern_and_free_string(builder->user_frames);
    stack.name_hints = intern_and_free_string(builder->name_hints);
    return stack;
}

struct call_stack call_stack_symbolize(const struct profile_log *profile_log,
                                       struct symbolizer *symbolizer, uint32_t stack_id)
{
    struct call_stack_builder builder = create_call_stack_builder();
    uint32_t frame_ids[LOG_MAX_FRAME_COUNT];
    const size_t depth = profile_log_get_frames(profile_log, stack_id, frame_ids);
    for (size_t i = 0; i < depth; i++)
        add_log_frame(&builder, profile_log, symbolizer, &profile_log->nodes[frame_ids[i]].key);
    return finish_call_stack(&builder);
}

struct call_stack call_stack_symbolize_loop(const struct shift_loop *loop,
                                            struct symbolizer *symbolizer)
{
    struct call_stack_builder builder = create_call_stack_builder();
    builder.stack.source.container = CONTAINER_STD_VECTOR;
    for (size_t i = 0; i < loop->frame_count; i++)
        add_native_frames(&builder, symbolizer, loop->frames[i].path,
                          loop->frames[i].return_address, i ? 0 : loop->inline_depth);
    return finish_call_stack(&builder);
}
