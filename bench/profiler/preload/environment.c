#include "profiler/preload/environment.h"

#include "profiler/preload/runtime.h"

/* This function does not call getenv, because some programs override getenv. */
char *environment_find_variable(char *const *environment, const char *prefix)
{
    for (; environment && *environment; environment++) {
        if (strncmp(*environment, prefix, strlen(prefix)) == 0)
            return *environment + strlen(prefix);
    }
    return nullptr;
}

void environment_format_preload_config(uint32_t started_file_index,
                                       char value[static PRELOAD_CONFIG_VALUE_BYTES])
{
    const struct preload_config config = {.shm_id = runtime.shm_id,
                                          .started_file_index = started_file_index,
                                          .filter_count = syscalls_filter_count,
                                          .denied_syscalls = syscalls_denied_mask};
    preload_config_format(config, value);
}

char *environment_find_preload_config(char *const *environment)
{
    struct preload_config config;
    char *value = environment_find_variable(environment, PRELOAD_CONFIG_PREFIX);
    return preload_config_parse(value, &config) && config.shm_id == runtime.shm_id ? value
                                                                                   : nullptr;
}

void environment_update_preload_config(void)
{
    char *value = environment_find_preload_config(environ);
    if (value)
        environment_format_preload_config(LOG_MAX_FILES, value);
}
