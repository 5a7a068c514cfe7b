/* Interposes mprotect, so that the profiler never scans a block with an unreadable page. */
#include "profiler/preload/block_table.h"
#include "profiler/preload/process.h"

EXPORTED int mprotect(void *address, size_t bytes, int protection)
{
    if (process_is_profiling_active && !(protection & PROT_READ))
        block_table_mark_protected_pages(address, bytes);
    return REAL(mprotect)(address, bytes, protection);
}

/*
 * Marks the pages as protected if `key` is positive, because a thread can revoke its access to a
 * protection key without a system call.
 */
EXPORTED int pkey_mprotect(void *address, size_t bytes, int protection, int key)
{
    if (process_is_profiling_active && (!(protection & PROT_READ) || key > 0))
        block_table_mark_protected_pages(address, bytes);
    return REAL(pkey_mprotect)(address, bytes, protection, key);
}
