#include "profiler/sampler/recognition.h"

#include <string.h>

/* Without optimization, the move assignment of an element is up to about 10 calls deep. */
constexpr size_t MAX_SEARCH_DEPTH = 18;

enum function_role {
    ROLE_OTHER,
    ROLE_WRAPPER, /* May lie between a member function of vector and its loop. */
    ROLE_FORWARD_LOOP,
    ROLE_BACKWARD_LOOP,
    ROLE_ERASE,
    ROLE_INSERT,
};

/* Classifies a function of libstdc++ or libc++. The first matching pattern applies. */
static enum function_role get_function_role(const struct source_frame *frame)
{
    static const struct {
        const char *pattern;
        enum function_role role;
    } roles[] = {
        {"std::*vector::*erase", ROLE_ERASE},
        {"std::*vector::_M_realloc*", ROLE_OTHER},
        {"std::*vector::*insert*", ROLE_INSERT},
        {"std::*vector::*emplace", ROLE_INSERT},
        {"std::*vector::_M_emplace_aux", ROLE_INSERT},
        {"std::*vector::__move_range", ROLE_INSERT},
        {"std::*uninit*", ROLE_OTHER},
        {"std::*__copy_move_backward*", ROLE_BACKWARD_LOOP},
        {"std::*__move_backward*", ROLE_BACKWARD_LOOP},
        {"std::*__copy_move_unwrap_iters", ROLE_WRAPPER},
        {"std::*__copy_move*", ROLE_FORWARD_LOOP},
        {"std::*__move_impl::*", ROLE_FORWARD_LOOP},
        {"std::*__move_loop::*", ROLE_FORWARD_LOOP},
        {"std::*move*", ROLE_WRAPPER},
        {"std::*copy*", ROLE_WRAPPER},
    };
    if (!frame->function_name || !frame->is_standard_library)
        return ROLE_OTHER;
    g_autofree char *name = g_strdup(frame->short_name);
    name[strcspn(name, "[")] = '\0'; /* Removes an ABI tag. */
    for (size_t i = 0; i < G_N_ELEMENTS(roles); i++) {
        if (g_pattern_match_simple(roles[i].pattern, name))
            return roles[i].role;
    }
    return ROLE_OTHER;
}

/*
 * Returns whether `frame`, which has no debug information, is a function that consists of little
 * but an inlined loop. A callee in libc is memmove of the whole range, except for strings.
 */
static bool has_inlined_loop(const struct source_frame *frame, bool calls_libc)
{
    const char *name = frame->function_name;
    return !frame->has_line && (!calls_libc || strstr(name, "basic_string")) &&
           (strstr(name, "::_M_erase") || strstr(name, "::_M_insert_aux"));
}

/* `source_frames` are those of the frame at `match->vector_index`. */
static char *format_loop_key(const struct stack_snapshot *snapshot, const GArray *source_frames,
                             const struct loop_match *match)
{
    const struct source_frame *frames = (const struct source_frame *)source_frames->data;
    GString *key = g_string_new(frames[match->inline_depth].function_name);
    for (size_t i = match->inline_depth + 1; i < source_frames->len; i++)
        g_string_append(key, frames[i].label);
    const size_t end = MIN(snapshot->frame_count, match->vector_index + LOG_MAX_STACK_DEPTH);
    for (size_t i = match->vector_index + 1; i < end; i++)
        g_string_append_printf(key, " %p+%" G_GUINT64_FORMAT, (void *)snapshot->frames[i].path,
                               snapshot->frames[i].return_address);
    return g_string_free(key, false);
}

char *recognize_shift_loop(struct symbolizer *symbolizer, const struct stack_snapshot *snapshot,
                           struct loop_match *match)
{
    enum function_role loop_role = ROLE_OTHER; /* Of the innermost loop in a chain of wrappers. */
    bool calls_libc = false;
    for (size_t i = 0; i < MIN(snapshot->frame_count, MAX_SEARCH_DEPTH); i++) {
        const struct sampled_frame *frame = &snapshot->frames[i];
        if (g_str_has_suffix(frame->path, "/growbench-record.so"))
            return nullptr;
        if (strstr(frame->path, "/libc.so")) {
            calls_libc = true;
            continue;
        }
        if (snapshot->is_stripped[i]) { /* Loading its dynamic symbols would be wasted. */
            calls_libc = false;
            continue;
        }
        const GArray *source_frames =
            symbolizer_resolve_address(symbolizer, frame->path, frame->return_address);
        for (size_t j = 0; j < source_frames->len; j++, calls_libc = false) {
            const struct source_frame *source =
                &g_array_index(source_frames, struct source_frame, j);
            const enum function_role role = get_function_role(source);
            const bool is_loop = role == ROLE_FORWARD_LOOP || role == ROLE_BACKWARD_LOOP;
            if (is_loop && calls_libc && source->has_line)
                return nullptr; /* The callee is memmove of the whole range. */
            if (role == ROLE_ERASE || role == ROLE_INSERT) {
                match->is_ambiguous = i == 0 && j == 0 && source->has_line;
                if (match->is_ambiguous ||
                    (loop_role == ROLE_OTHER && has_inlined_loop(source, calls_libc)))
                    match->loop_index = i;
                else if (loop_role != (role == ROLE_ERASE ? ROLE_FORWARD_LOOP : ROLE_BACKWARD_LOOP))
                    return nullptr;
                match->vector_index = i;
                match->inline_depth = j;
                match->elem_size = source->class_argument_size;
                match->is_insert = role == ROLE_INSERT;
                return format_loop_key(snapshot, source_frames, match);
            }
            if (role == ROLE_OTHER) {
                loop_role = ROLE_OTHER;
            } else if (is_loop && loop_role == ROLE_OTHER) {
                loop_role = role;
                match->loop_index = i;
            }
        }
    }
    return nullptr;
}
