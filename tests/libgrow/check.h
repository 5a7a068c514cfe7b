/* Assertions for libgrow's tests, which use only the C library so that they run on every port. */
#ifndef CHECK_H
#define CHECK_H

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define ARRAY_LENGTH(array) (sizeof(array) / sizeof(array)[0])

[[noreturn, gnu::format(printf, 4, 5)]] static inline void
abort_test(const char *file, int line, const char *function, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)fprintf(stderr, "%s:%d: %s: ", file, line, function);
    (void)vfprintf(stderr, format, arguments);
    (void)fputc('\n', stderr);
    va_end(arguments);
    abort();
}

/* Aborts with a printf-style message if `condition` is false. */
#define CHECK_THAT(condition, ...) \
    ((condition) ? (void)0 : abort_test(__FILE__, __LINE__, __func__, __VA_ARGS__))
#define CHECK(condition) CHECK_THAT(condition, "%s", #condition)

#endif
