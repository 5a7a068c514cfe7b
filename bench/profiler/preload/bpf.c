#include "profiler/preload/bpf.h"

#include <string.h>

static uint32_t execute_alu_operation(uint16_t code, uint32_t left, uint32_t right)
{
    switch (BPF_OP(code)) {
    case BPF_ADD:
        return left + right;
    case BPF_SUB:
        return left - right;
    case BPF_MUL:
        return left * right;
    case BPF_DIV:
        return right ? left / right : 0;
    case BPF_AND:
        return left & right;
    case BPF_OR:
        return left | right;
    case BPF_XOR:
        return left ^ right;
    case BPF_LSH:
        return left << right % 32;
    case BPF_RSH:
        return left >> right % 32;
    default: /* BPF_NEG */
        return -left;
    }
}

static uint32_t compute_jump_offset(const struct sock_filter *instruction, uint32_t left,
                                    uint32_t right)
{
    switch (BPF_OP(instruction->code)) {
    case BPF_JEQ:
        return left == right ? instruction->jt : instruction->jf;
    case BPF_JGT:
        return left > right ? instruction->jt : instruction->jf;
    case BPF_JGE:
        return left >= right ? instruction->jt : instruction->jf;
    case BPF_JSET:
        return left & right ? instruction->jt : instruction->jf;
    default: /* BPF_JA */
        return instruction->k;
    }
}

static uint32_t load_bpf_operand(const struct sock_filter *instruction,
                                 const struct seccomp_data *call,
                                 const uint32_t memory[static BPF_MEMWORDS])
{
    uint32_t word = 0;
    switch (BPF_MODE(instruction->code)) {
    case BPF_ABS:
        if (instruction->k <= sizeof *call - sizeof word)
            memcpy(&word, (const char *)call + instruction->k, sizeof word);
        return word;
    case BPF_MEM:
        return memory[instruction->k % BPF_MEMWORDS];
    case BPF_LEN:
        return sizeof *call;
    default: /* BPF_IMM */
        return instruction->k;
    }
}

uint32_t bpf_run_filter(const struct sock_fprog *filter, const struct seccomp_data *call)
{
    uint32_t accumulator = 0, index_register = 0, memory[BPF_MEMWORDS] = {};
    for (size_t pc = 0; pc < filter->len; pc++) {
        const struct sock_filter *instruction = &filter->filter[pc];
        const uint16_t code = instruction->code;
        const uint32_t operand = BPF_SRC(code) == BPF_X ? index_register : instruction->k;
        switch (BPF_CLASS(code)) {
        case BPF_LD:
            accumulator = load_bpf_operand(instruction, call, memory);
            break;
        case BPF_LDX:
            index_register = load_bpf_operand(instruction, call, memory);
            break;
        case BPF_ST:
            memory[instruction->k % BPF_MEMWORDS] = accumulator;
            break;
        case BPF_STX:
            memory[instruction->k % BPF_MEMWORDS] = index_register;
            break;
        case BPF_ALU:
            accumulator = execute_alu_operation(code, accumulator, operand);
            break;
        case BPF_JMP:
            pc += compute_jump_offset(instruction, accumulator, operand);
            break;
        case BPF_RET:
            return BPF_RVAL(code) == BPF_A ? accumulator : instruction->k;
        default: /* BPF_MISC */
            if (BPF_MISCOP(code) == BPF_TAX)
                index_register = accumulator;
            else
                accumulator = index_register;
        }
    }
    return SECCOMP_RET_KILL;
}
