/* Searches environment vectors, and writes this process's preload config variable into them. */
#ifndef PROFILER_PRELOAD_ENVIRONMENT_H
#define PROFILER_PRELOAD_ENVIRONMENT_H

#include "profiler/preload_config.h"

#define PRELOAD_CONFIG_PREFIX PRELOAD_CONFIG_VARIABLE "="

/*
 * Returns the text after `prefix` in the first entry of `environment` that starts with `prefix`, or
 * NULL if there is none.
 */
char *environment_find_variable(char *const *environment, const char *prefix);

/*
 * Returns the value of PRELOAD_CONFIG_VARIABLE in `environment`, or NULL if the variable is missing
 * or invalid, or its `shm_id` is not `runtime.shm_id`.
 */
char *environment_find_preload_config(char *const *environment);

/* Writes a preload config with `started_file_index` and the current seccomp state to `value`. */
void environment_format_preload_config(uint32_t started_file_index,
                                       char value[static PRELOAD_CONFIG_VALUE_BYTES]);

/*
 * Updates the preload config in `environ`, which the children of `system` and `popen` inherit, with
 * the current seccomp state and no `started_file_index`.
 */
void environment_update_preload_config(void);

#endif
