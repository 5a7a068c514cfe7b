#ifndef RESULTS_JSON_TEXT_H
#define RESULTS_JSON_TEXT_H

#include <jansson.h>

/*
 * Returns `value` as a new string with every control character escaped; release it with g_free().
 * `flags` are those of json_dumps().
 */
char *format_json(const json_t *value, size_t flags);

#endif
