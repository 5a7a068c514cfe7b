#include "util/input.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct input *input_open(const char *path, GError **error)
{
    const bool is_stdin = strcmp(path, "-") == 0;
    const int fd = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat file_status;
    if (fd < 0 || fstat(fd, &file_status) != 0)
        return FAIL_NULL(error, EXIT_USAGE, "cannot read %s: %s", path, g_strerror(errno));

    g_autoptr(Input) input = g_new(struct input, 1);
    *input = (struct input){
        .name = g_strdup(is_stdin ? "standard input" : path), .fd = fd, .pipe_fd = -1};
    if (S_ISDIR(file_status.st_mode))
        return FAIL_NULL(error, EXIT_USAGE, "cannot read %s: it is a directory", path);
    if (!S_ISREG(file_status.st_mode) || lseek(fd, 0, SEEK_CUR) != 0) {
        g_autofree char *spool_path = nullptr;
        input->pipe_fd = fd;
        input->fd = g_file_open_tmp("growbench-XXXXXX", &spool_path, error);
        if (input->fd < 0)
            return nullptr;
        unlink(spool_path);
    }
    return g_steal_pointer(&input);
}

ssize_t input_read(struct input *input, char *buffer, size_t size, off_t offset)
{
    if (input->pipe_fd < 0 || offset < input->spooled_bytes)
        return pread(input->fd, buffer, size, offset);

    const ssize_t read_bytes = read(input->pipe_fd, buffer, size);
    for (ssize_t position = 0; position < read_bytes;) {
        const ssize_t written_bytes =
            write(input->fd, buffer + position, (size_t)(read_bytes - position));
        if (written_bytes < 0)
            return -1;
        position += written_bytes;
        input->spooled_bytes += written_bytes;
    }
    return read_bytes;
}

void input_free(struct input *input)
{
    if (!input)
        return;
    if (input->fd >= 0)
        close(input->fd);
    if (input->pipe_fd >= 0)
        close(input->pipe_fd);
    g_free(input->name);
    g_free(input);
}
