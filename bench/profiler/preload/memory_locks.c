/*
 * Interposes mlockall. MCL_CURRENT would make the profiler's sparse mappings resident, and would
 * fail if they raise the address space above RLIMIT_MEMLOCK. The program's mappings are therefore
 * locked individually.
 */
#include "profiler/preload/file_table.h"
#include "profiler/preload/process.h"

#include <errno.h>

struct mapping_lock_state {
    bool should_populate;
    struct dl_find_object profiler_object;
    uintptr_t start, end; /* The mapping whose lines are being parsed. */
    long error_number;
};

static void lock_address_range(struct mapping_lock_state *state, uintptr_t start, uintptr_t end)
{
    if (start >= end || state->error_number)
        return;
    /*
     * mlockall fails if it exceeds RLIMIT_MEMLOCK, but ignores pages that cannot be populated. To
     * match that, the first mlock2 call locks the range and sets `error_number`, and the second
     * populates it and ignores errors.
     */
    state->error_number = -TRY_SYSCALL(mlock2, (long)start, (long)(end - start), MLOCK_ONFAULT);
    if (!state->error_number && state->should_populate)
        TRY_SYSCALL(mlock2, (long)start, (long)(end - start), 0);
}

/* A line visitor for /proc/self/smaps. Locks each of the program's mappings at its VmFlags line. */
static bool lock_mapping_from_smaps_line(const char *line, void *user_data)
{
    struct mapping_lock_state *state = user_data;
    char *number_end;
    const uintptr_t start = strtoul(line, &number_end, 16);
    if (*number_end == '-') {
        state->start = start;
        state->end = strtoul(number_end + 1, nullptr, 16);
    }
    if (strncmp(line, "VmFlags:", strlen("VmFlags:")) != 0)
        return true;
    /* mark_profiler_mapping sets these two flags. */
    const bool is_profiler_mapping = strstr(line, " rr") && strstr(line, " dd");
    const bool is_vsyscall_page = (intptr_t)state->start < 0; /* [vsyscall] is in kernel space. */
    if (is_profiler_mapping || is_vsyscall_page)
        return true;
    const uintptr_t profiler_start = (uintptr_t)state->profiler_object.dlfo_map_start;
    const uintptr_t profiler_end = (uintptr_t)state->profiler_object.dlfo_map_end;
    lock_address_range(state, state->start, MIN(state->end, profiler_start));
    lock_address_range(state, MAX(state->start, profiler_end), state->end);
    return !state->error_number;
}

/*
 * Emulates mlockall with `flags`, and sets `*status` to its result. Returns false, without changing
 * anything, if the system calls for listing and locking the mappings are unavailable.
 */
static bool lock_program_mappings(int flags, int *status)
{
    struct mapping_lock_state state = {.should_populate = !(flags & MCL_ONFAULT)};
    if (!syscalls_are_allowed(SYSCALL_BIT(mlock2) | SYSCALL_BIT(munlockall)) ||
        _dl_find_object((void *)lock_mapping_from_smaps_line, &state.profiler_object) != 0 ||
        !syscalls_read_lines("/proc/self/smaps", lock_mapping_from_smaps_line, &state))
        return false;
    if (state.error_number) {
        TRY_SYSCALL(munlockall);
        errno = (int)state.error_number;
        *status = -1;
    } else {
        *status = flags & MCL_FUTURE ? REAL(mlockall)(flags & ~MCL_CURRENT) : 0;
    }
    return true;
}

EXPORTED int mlockall(int flags)
{
    if (!process_is_profiled() || flags & ~(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT))
        return REAL(mlockall)(flags);
    runtime.locks_new_mappings |= (flags & MCL_FUTURE) != 0;
    int status;
    if (flags & MCL_CURRENT && lock_program_mappings(flags, &status))
        return status;
    status = REAL(mlockall)(flags);
    if (status != 0 && errno == ENOMEM)
        file_table_add_executable(FILE_FAILED_MLOCKALL);
    return status;
}
