#ifndef UTIL_INTERN_H
#define UTIL_INTERN_H

/* Returns the canonical copy of `text`, which is valid until the process exits. Thread-safe. */
const char *intern_string(const char *text);

#endif
