/*
 * Usage: sandbox FILTER [COMMAND...]. Installs the named seccomp filter, which kills the process on
 * a denied system call. Then executes COMMAND, or grows arrays if there is none.
 */
#include "long_array.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define ARRAY_LENGTH(array) (sizeof(array) / sizeof *(array))

static const int heap_calls[] = {SYS_brk, SYS_write, SYS_exit_group};
static const int mapping_calls[] = {SYS_brk,    SYS_write,  SYS_mmap,
                                    SYS_munmap, SYS_mremap, SYS_exit_group};
static const int mincore_calls[] = {SYS_mincore}, shmat_calls[] = {SYS_shmat};

static long install_filter(const int *calls, size_t count, bool is_allow_list, bool uses_prctl)
{
    const uint32_t actions[] = {SECCOMP_RET_KILL_PROCESS, SECCOMP_RET_ALLOW};
    struct sock_filter code[32] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))};
    for (size_t i = 0; i < count; i++)
        code[1 + i] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, (uint32_t)calls[i],
                                                   (uint8_t)(count - i), 0);
    code[1 + count] = (struct sock_filter)BPF_STMT(BPF_RET, actions[!is_allow_list]);
    code[2 + count] = (struct sock_filter)BPF_STMT(BPF_RET, actions[is_allow_list]);
    const struct sock_fprog filter = {(uint16_t)(count + 3), code};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    return uses_prctl
               ? prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)
               : syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &filter);
}

static long enter_sandbox(const char *name)
{
    if (strcmp(name, "allow-mappings") == 0)
        return install_filter(mapping_calls, ARRAY_LENGTH(mapping_calls), true, true);
    if (strcmp(name, "deny-mincore") == 0)
        return install_filter(mincore_calls, 1, false, false);
    if (strcmp(name, "deny-shmat") == 0)
        return install_filter(shmat_calls, 1, false, true);
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
    if (strcmp(name, "allow-heap") == 0)
        return install_filter(heap_calls, ARRAY_LENGTH(heap_calls), true, false);
    free(escape_pointer(calloc(1, 64 << 20)));
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT);
}

/*
 * Calls build_array at each of `depth` + 1 recursion levels. `frame` puts each level on a stack
 * page that no earlier allocation has used.
 */
static NOINLINE void grow_arrays(size_t depth) // NOLINT(misc-no-recursion)
{
    char frame[1 << 13];
    if (depth)
        grow_arrays(depth - 1);
    for (size_t i = 0; i < 500; i++)
        build_array();
    escape_pointer(frame);
}

static NOINLINE void grow_large_buffer(void)
{
    escape_pointer(
        memset(realloc(escape_pointer(memset(malloc(100), 1, 100)), 1 << 20), 1, 300000));
}

int main(int argc, char **argv)
{
    /* The first malloc calls getrandom, which a filter may deny. */
    free(escape_pointer(malloc(1)));
    if (enter_sandbox(argv[1]) != 0)
        return 2;
    if (argc > 2)
        return execvp(argv[2], argv + 2);
    grow_arrays(9);
    grow_large_buffer();
    if (strcmp(argv[1], "strict") == 0)
        syscall(SYS_exit, 0);
}
