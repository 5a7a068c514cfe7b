/* Quotes command-line arguments for a POSIX shell. */
#ifndef UTIL_SHELL_H
#define UTIL_SHELL_H

#include <glib.h>

/*
 * Appends a space and `argument`, quoted if necessary, to `command_line`. The appended text is safe
 * to publish: it is valid UTF-8, its only control character is newline, and "$HOME" replaces the
 * home directory, which contains the user name.
 */
void shell_append_argument(GString *command_line, const char *argument);

#endif
