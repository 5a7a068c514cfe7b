#include "results/json_text.h"

#include "util/escape.h"

#include <stdlib.h>

char *format_json(const json_t *value, size_t flags)
{
    char *json = json_dumps(value, flags);
    char *escaped = escape_json_control_characters(json);
    free(json);
    return escaped;
}
