#include "worker/memory_usage.h"

#include "worker/allocator_check.h"

#include <fcntl.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/*
 * Returns the value of `field` in /proc/self/status, converted from KiB to bytes, or 0 if `field`
 * is absent. The file is scanned with a sliding window, because the earlier Groups line has no
 * length limit.
 */
static size_t read_status_field_bytes(const char *field)
{
    constexpr size_t OVERLAP_BYTES = 64;
    constexpr size_t WINDOW_BYTES = 4096;
    const int fd = open("/proc/self/status", O_RDONLY);
    if (fd < 0)
        return 0;
    char window[WINDOW_BYTES + 1];
    size_t value_bytes = 0, carried_length = 0;
    while (!value_bytes) {
        const ssize_t read_length = read(fd, window + carried_length, WINDOW_BYTES - OVERLAP_BYTES);
        if (read_length <= 0)
            break;
        const size_t length = carried_length + (size_t)read_length;
        window[length] = '\0';
        const char *line = strstr(window, field);
        if (line && strchr(line, '\n'))
            value_bytes = strtoull(line + strlen(field), nullptr, 10) * 1024;
        carried_length = grow_min(length, OVERLAP_BYTES);
        memmove(window, window + length - carried_length, carried_length);
    }
    close(fd);
    return value_bytes;
}

size_t read_peak_rss_bytes(void)
{
    return read_status_field_bytes("VmHWM:");
}

size_t read_allocated_bytes(void)
{
    const char *library_path = find_malloc_library();
    if (!library_path || !strstr(library_path, "/libc.so"))
        return 0;
    /* The first malloc also allocates glibc's metadata, which every result must include. */
    void *volatile block = malloc(1);
    free(block);

    const size_t mapped_bytes = read_status_field_bytes("VmSize:");
    if (!mapped_bytes)
        return 0;
    const struct mallinfo2 heap = mallinfo2();
    return mapped_bytes - read_status_field_bytes("VmStk:") - heap.arena + heap.uordblks;
}
