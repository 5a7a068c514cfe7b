/* Error handling for the built-in subjects. */
#ifndef SUBJECTS_FAIL_H
#define SUBJECTS_FAIL_H

#include <grow/array.h>

/*
 * Prints the text of `status` and terminates the worker. The worker defines this function, and a
 * module may be loaded by the worker of an older build, so the symbol name must not change.
 */
__attribute__((noreturn, cold)) void subject_fail(enum grow_status status);

/* Calls subject_fail() unless `call` returns GROW_OK. */
#define SUBJECT_CHECK_STATUS(call)             \
    do {                                       \
        enum grow_status status_ = (call);     \
        if (GROW_UNLIKELY(status_ != GROW_OK)) \
            subject_fail(status_);             \
    } while (0)

#endif
