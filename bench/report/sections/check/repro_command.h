/* Formats the shell command that reproduces one check. */
#ifndef REPORT_SECTIONS_CHECK_REPRO_COMMAND_H
#define REPORT_SECTIONS_CHECK_REPRO_COMMAND_H

#include "analysis/gate.h"

/* Returns the shell command that reruns only `check`. The caller frees the string. */
char *format_repro_command(const struct run *run, const struct check_result *check);

#endif
