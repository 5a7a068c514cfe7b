#include "profiler/preload/file_table.h"

#include "profiler/preload/runtime.h"

#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>

constexpr size_t PATH_CAPACITY = sizeof runtime.log->files->path;

/*
 * Copies `path` to `result`. Prepends the working directory if `path` is relative and contains a
 * slash.
 */
static void make_absolute_path(const char *path, char result[static PATH_CAPACITY])
{
    long directory_bytes = 0; /* Includes the terminator. */
    if (*path != '/' && strchr(path, '/'))
        directory_bytes = TRY_SYSCALL(getcwd, (long)result, (long)PATH_CAPACITY - 1);
    char *prefix_end = directory_bytes > 0 ? stpcpy(result + directory_bytes - 1, "/") : result;
    *prefix_end = '\0';
    strncat(result, path, PATH_CAPACITY - 1 - strlen(result));
}

static const char *get_executable_path(void)
{
    static char path[PATH_CAPACITY];
    if (*path)
        return path;
    /* If AT_BASE is 0, the command ran the dynamic linker, and /proc/self/exe is the linker. */
    if (!getauxval(AT_BASE) ||
        TRY_SYSCALL(readlinkat, AT_FDCWD, (long)"/proc/self/exe", (long)path, sizeof path - 1) <= 0)
        make_absolute_path((const char *)getauxval(AT_EXECFN), path);
    return path;
}

uint32_t file_table_add_path(const char *path, uint32_t flags)
{
    struct log *log = runtime.log;
    char absolute_path[PATH_CAPACITY] = "";
    make_absolute_path(path, absolute_path);

    uint32_t file_count = ATOMIC_LOAD(log->header.file_count);
    for (uint32_t index = 0; index < LOG_MAX_FILES; index++) {
        struct log_file *file = &log->files[index];
        if (index == file_count &&
            ATOMIC_COMPARE_EXCHANGE(log->header.file_count, &file_count, file_count + 1))
            memcpy(file->path, absolute_path, sizeof absolute_path);
        else if (!ATOMIC_LOAD(file->flags) || strcmp(file->path, absolute_path) != 0)
            continue;
        __atomic_or_fetch(&file->flags, flags | FILE_HAS_PATH, __ATOMIC_RELEASE);
        return index;
    }
    return LOG_MAX_FILES;
}

uint32_t file_table_add_executable(uint32_t flags)
{
    return file_table_add_path(get_executable_path(), flags);
}
