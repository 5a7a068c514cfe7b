#ifndef ANALYSIS_EXIT_STATUS_H
#define ANALYSIS_EXIT_STATUS_H

#include "results/run.h"
#include "util/error.h"

/* Returns the exit status of the command that measured `run`. `run->results` must be sorted. */
enum exit_status evaluate_exit_status(const struct run *run);

#endif
