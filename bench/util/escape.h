/* Escapes control characters (C0, DEL and C1) in user input. Each function returns a new string. */
#ifndef UTIL_ESCAPE_H
#define UTIL_ESCAPE_H

#include <glib.h>

/*
 * Returns a valid UTF-8 copy of `text` in which each control character that is not in
 * `allowed_characters` is written as \xNN. The function is idempotent.
 */
char *escape_control_characters(const char *text, const char *allowed_characters);

/*
 * Returns a copy of `text` that escapes every control character, and each backslash that would be
 * decoded as an escape.
 */
char *escape_control_characters_reversibly(const char *text);

/* Returns a copy of `text` with the escapes of escape_control_characters_reversibly decoded. */
char *unescape_control_characters(const char *text);

/*
 * Returns a copy of `json` that escapes DEL and C1, which serialized JSON may contain, as \u00NN.
 * Preserves the JSON value.
 */
char *escape_json_control_characters(const char *json);

#endif
