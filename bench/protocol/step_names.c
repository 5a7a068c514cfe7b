/* Name tables generated from steps.def, and compile-time checks of its rows. */
#include "protocol/step_names.h"

const char *const step_op_names[] = {
#define STEP_OP(kind, name, macro) #name,
#define STEP_SEQUENCE(...)
#include "protocol/steps.def"
};

const char *const step_op_macros[] = {
#define STEP_OP(kind, name, macro) #macro,
#define STEP_SEQUENCE(...)
#include "protocol/steps.def"
};

enum {
#define STEP_OP(kind, name, ...) ROW_INDEX_##name,
#define STEP_SEQUENCE STEP_OP
#include "protocol/steps.def"
};

#define STEP_OP(kind, name, ...) \
    static_assert((int)(kind) == ROW_INDEX_##name, #name " is out of order in steps.def");
#define STEP_SEQUENCE(kind, name, ...)                                                     \
    static_assert((int)(kind) == ROW_INDEX_##name, #name " is out of order in steps.def"); \
    static_assert(STEP_COUNT_OPS(__VA_ARGS__) <= STEP_MAX_OPS, #name " has too many ops");
#include "protocol/steps.def"

static_assert(STEP_END_SETUP <= 32, "a subject's kind_mask must fit in an unsigned int");
