/* Copies the stack of a stopped thread, and unwinds the copy. */
#ifndef PROFILER_SAMPLER_STACK_SNAPSHOT_H
#define PROFILER_SAMPLER_STACK_SNAPSHOT_H

#include "profiler/sampler/shift_loop.h"
#include "profiler/sampler/tracee.h"

constexpr size_t SNAPSHOT_MAX_FRAMES = 32;

struct module_map;

struct stack_snapshot {
    uint64_t registers[REGISTER_COUNT];
    uint64_t words[4096]; /* The top of the stack. */
    size_t word_count;
    /* Set by stack_snapshot_unwind; innermost first. */
    struct sampled_frame frames[SNAPSHOT_MAX_FRAMES];
    uint64_t resume_addresses[SNAPSHOT_MAX_FRAMES]; /* The next instruction of each frame. */
    bool is_stripped[SNAPSHOT_MAX_FRAMES]; /* The frame is in a system file without symbols. */
    size_t frame_count;
};

/*
 * Returns the ELF files that are now mapped in the process of the thread `tid`; the caller frees
 * the result. Returns NULL unless the process has loaded both the profiler and a C++ standard
 * library.
 */
struct module_map *module_map_read(pid_t tid);
void module_map_free(struct module_map *map); /* Accepts NULL. */

void stack_snapshot_capture(struct stack_snapshot *snapshot, const struct tracee *tracee);

/* Sets the frames of `snapshot`, up to the first whose code is not in `map`. */
void stack_snapshot_unwind(struct stack_snapshot *snapshot, struct module_map *map);

#endif
