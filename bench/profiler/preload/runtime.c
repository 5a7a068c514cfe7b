#include "profiler/preload/runtime.h"

#include <errno.h>

struct profiler_runtime runtime;
THREAD_LOCAL struct log_activity *runtime_thread_activity;

static THREAD_LOCAL uint32_t shard_index_plus_one; /* 0 until a shard is assigned. */

uint32_t runtime_get_shard_index(void)
{
    if (!shard_index_plus_one)
        shard_index_plus_one =
            ATOMIC_ADD(runtime.log->header.thread_count, 1) % LOG_SHARD_COUNT + 1;
    return shard_index_plus_one - 1;
}

void runtime_reset_after_fork(void)
{
    runtime.fork_generation++;
    shard_index_plus_one = 0;
    runtime_thread_activity = nullptr;
}

uint32_t runtime_generate_random_u32(void)
{
    static THREAD_LOCAL uint64_t state;
    state = state * UINT64_C(6364136223846793005) + ((uintptr_t)&state | 1);
    return (uint32_t)(state >> 32);
}

/*
 * rt_sigprocmask reads its signal set before it validates `how`. With an invalid `how` it has no
 * effect, and fails with EFAULT instead of EINVAL if the set is unreadable.
 */
bool runtime_is_address_readable(const void *address)
{
    constexpr int INVALID_HOW = -1;
    constexpr int SIGNAL_SET_BYTES = 8;
    const uintptr_t page = (uintptr_t)address & -runtime.page_bytes;
    return page &&
           TRY_SYSCALL(rt_sigprocmask, INVALID_HOW, (long)page, 0, SIGNAL_SET_BYTES) != -EFAULT;
}
