#include "util/memory_file.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int memory_file_new(const void *contents, size_t length, GError **error)
{
    const int fd = memfd_create("growbench", MFD_CLOEXEC);
    if (fd < 0) {
        g_set_error(error, BENCH_ERROR, EXIT_UNMEASURED, "cannot create a temporary file: %s",
                    g_strerror(errno));
        return -1;
    }
    if (!memory_file_append(fd, contents, length, error)) {
        close(fd);
        return -1;
    }
    return fd;
}

bool memory_file_append(int fd, const void *contents, size_t length, GError **error)
{
    for (size_t offset = 0; offset < length;) {
        const ssize_t written_bytes = write(fd, (const char *)contents + offset, length - offset);
        if (written_bytes < 0)
            return FAIL(error, EXIT_UNMEASURED, "cannot write a temporary file: %s",
                        g_strerror(errno));
        offset += (size_t)written_bytes;
    }
    return true;
}

char *memory_file_get_path(int fd)
{
    /* The length is fixed, because the size of a worker's arguments affects its stack addresses. */
    constexpr size_t PATH_LENGTH = 32;
    g_autofree char *path = g_strdup_printf("proc/%d/fd/%d", (int)getpid(), fd);
    g_autofree char *padding = g_strnfill(PATH_LENGTH - strlen(path), '/');
    return g_strconcat(padding, path, nullptr);
}
