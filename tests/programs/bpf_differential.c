/*
 * Runs random seccomp filters in the profiler's BPF interpreter and in the kernel. Prints the
 * number of filters for which both return the same action.
 */
#include "../../bench/profiler/preload/bpf.h"
#include "counting.h"

#include <errno.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr size_t RANDOM_INSTRUCTION_COUNT = 24;

static struct sock_filter generate_instruction(uint64_t *seed, size_t max_jump)
{
    static const uint16_t operations[] = {BPF_ADD, BPF_SUB, BPF_MUL, BPF_AND, BPF_OR,
                                          BPF_XOR, BPF_LSH, BPF_RSH, BPF_DIV};
    static const uint16_t conditions[] = {BPF_JEQ, BPF_JGT, BPF_JGE, BPF_JSET};
    const uint32_t constant = 1 + (uint32_t)draw_uniform(seed, 31);
    const uint8_t jump = (uint8_t)draw_uniform(seed, max_jump + 1);
    const uint16_t source = draw_uniform(seed, 2) ? BPF_X : BPF_K;
    const struct sock_filter choices[] = {
        BPF_STMT(BPF_ALU | operations[draw_uniform(seed, 6)] | source, constant),
        BPF_STMT(BPF_ALU | operations[draw_uniform(seed, 9)], constant),
        BPF_STMT(BPF_ALU | BPF_NEG, 0),
        BPF_JUMP(BPF_JMP | conditions[draw_uniform(seed, 4)] | source, constant, jump, jump / 2),
        BPF_STMT(BPF_JMP | BPF_JA, jump),
        BPF_STMT(BPF_LD | BPF_ABS, offsetof(struct seccomp_data, args) + 4 * (constant % 2)),
        BPF_STMT((source ? BPF_LD : BPF_LDX) | BPF_IMM, constant),
        BPF_STMT((source ? BPF_LD : BPF_LDX) | BPF_LEN, 0),
        BPF_STMT((source ? BPF_LD : BPF_LDX) | BPF_MEM, 3),
        BPF_STMT(source ? BPF_ST : BPF_STX, 3),
        BPF_STMT(BPF_MISC | (source ? BPF_TAX : BPF_TXA), 0),
    };
    return choices[draw_uniform(seed, sizeof choices / sizeof *choices)];
}

/*
 * Generates a filter from `seed` that makes getppid fail with a computed error number. Installs it,
 * and returns whether the kernel's error number equals the interpreter's.
 */
static bool is_interpreter_result_correct(uint64_t seed)
{
    struct sock_filter code[4 + RANDOM_INSTRUCTION_COUNT + 3] = {
        BPF_STMT(BPF_LD | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_STMT(BPF_ST, 3),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_getppid, 1, 0),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
        [4 + RANDOM_INSTRUCTION_COUNT] = BPF_STMT(BPF_ALU | BPF_AND, 0x7ff),
        BPF_STMT(BPF_ALU | BPF_OR, SECCOMP_RET_ERRNO | 0x800),
        BPF_STMT(BPF_RET | BPF_A, 0)};
    for (size_t i = 0; i < RANDOM_INSTRUCTION_COUNT; i++)
        code[4 + i] = generate_instruction(&seed, (RANDOM_INSTRUCTION_COUNT - 1 - i) % 4);
    const struct sock_fprog filter = {sizeof code / sizeof *code, code};
    const uint32_t action =
        bpf_run_filter(&filter, &(struct seccomp_data){.nr = SYS_getppid, .args = {seed}});
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0)
        return false;
    return syscall(SYS_getppid, seed) == -1 && action == (SECCOMP_RET_ERRNO | (uint32_t)errno);
}

int main(void)
{
    size_t match_count = 0;
    for (uint64_t seed = 0; seed < 300; seed++) {
        if (fork() == 0)
            _exit(!is_interpreter_result_correct(seed));
        int status;
        match_count += wait(&status) > 0 && status == 0;
    }
    printf("%zu\n", match_count);
}
