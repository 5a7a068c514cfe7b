/* Collects the properties of the build and of the machine for meta.json. */
#ifndef DRIVER_RUNNER_MACHINE_H
#define DRIVER_RUNNER_MACHINE_H

#include "results/run.h"

/*
 * Sets the `kind`, properties and tool versions of `run`. `arguments` is the NULL-terminated
 * command line after the command's name. A property that cannot be read stays empty.
 */
void store_machine_metadata(struct run *run, enum run_kind kind, char **arguments);

/*
 * Returns a new string with the CPU model in `cpuinfo`, the contents of /proc/cpuinfo. Returns NULL
 * if `cpuinfo` is NULL or has no model.
 */
char *parse_cpu_name(const char *cpuinfo);

#endif
