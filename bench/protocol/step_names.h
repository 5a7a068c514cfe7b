#ifndef PROTOCOL_STEP_NAMES_H
#define PROTOCOL_STEP_NAMES_H

#include "protocol/step.h"

/* The name of each op in a trace file, indexed by enum grow_op. */
extern const char *const step_op_names[STEP_LAST_OP + 1];

/* The name of the adapter macro that implements each op, indexed by enum grow_op. */
extern const char *const step_op_macros[STEP_LAST_OP + 1];

#endif
