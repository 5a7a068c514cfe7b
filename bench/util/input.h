/* An input file that can be read repeatedly. A pipe is spooled to a temporary file. */
#ifndef UTIL_INPUT_H
#define UTIL_INPUT_H

#include "util/error.h"

#include <sys/types.h>

struct input {
    char *name;  /* The name to use in error messages. */
    int fd;      /* The input file, or the spool file if `pipe_fd` is not -1. */
    int pipe_fd; /* The source that is being spooled, or -1. */
    off_t spooled_bytes;
};

/* Opens `path`, or standard input for "-". Returns NULL and sets `error` on failure. */
struct input *input_open(const char *path, GError **error);

/*
 * Reads up to `size` bytes of `input` into `buffer`, like pread(2). `offset` must not exceed the
 * end of the data that was already read.
 */
ssize_t input_read(struct input *input, char *buffer, size_t size, off_t offset);

void input_free(struct input *input);

typedef struct input Input;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Input, input_free)

#endif
