/*
 * Interposes the setuid family. Only the creator and the owner of the log's segment may attach it.
 * Before a process drops root privileges, set_log_owner makes the new user the segment's owner, so
 * that the programs that the process starts afterwards are profiled.
 */
#include "profiler/preload/process.h"

#include <sys/shm.h>

static void set_log_owner(uid_t uid)
{
    if (uid == (uid_t)-1 || uid == 0 || !process_is_profiled() || TRY_SYSCALL(geteuid) != 0)
        return;
    struct shmid_ds segment = {};
    if (TRY_SYSCALL(shmctl, runtime.shm_id, IPC_STAT, (long)&segment) != 0 ||
        segment.shm_segsz != LOG_BYTES)
        return;
    segment.shm_perm.uid = uid;
    TRY_SYSCALL(shmctl, runtime.shm_id, IPC_SET, (long)&segment);
}

#define INTERPOSE_SETUID(name, parameters, arguments) \
    EXPORTED int name parameters                      \
    {                                                 \
        set_log_owner(effective_uid);                 \
        return REAL(name) arguments;                  \
    }
INTERPOSE_SETUID(setuid, (uid_t effective_uid), (effective_uid))
INTERPOSE_SETUID(setreuid, (uid_t real_uid, uid_t effective_uid), (real_uid, effective_uid))
INTERPOSE_SETUID(setresuid, (uid_t real_uid, uid_t effective_uid, uid_t saved_uid),
                 (real_uid, effective_uid, saved_uid))
