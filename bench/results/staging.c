#include "results/staging.h"

#include "util/interrupt.h"
#include "util/paths.h"
#include "util/subprocess.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define TEMPORARY_DIRECTORY_PREFIX ".growbench-"

static const char *const data_files[] = {"meta.json", "measurements.csv", "ladders.csv", nullptr};
static const char *const report_files[] = {"summary.md", "report.html", "junit.xml", nullptr};

char *staging_format_marker(const char *name)
{
    return g_strdup_printf("<!-- growbench wrote %s -->\n", name);
}

static bool is_trace_file_name(const char *name)
{
    return g_regex_match_simple("^site-[0-9]+\\.csv$", name, G_REGEX_RAW, 0);
}

/* Returns a new NULL-terminated array of the entries of `path`; the array is empty on an error. */
static char **list_directory(const char *path)
{
    g_autoptr(GStrvBuilder) entries = g_strv_builder_new();
    g_autoptr(GDir) directory = g_dir_open(path, 0, nullptr);
    const char *entry = directory ? g_dir_read_name(directory) : nullptr;
    for (; entry; entry = g_dir_read_name(directory))
        g_strv_builder_add(entries, entry);
    return g_strv_builder_end(entries);
}

static bool is_generated_file(const char *directory, const char *name)
{
    const bool is_data_file = g_strv_contains(data_files, name);
    g_autofree char *path = g_build_filename(directory, is_data_file ? "meta.json" : name, nullptr);
    const int fd = open(path, O_RDONLY | O_NONBLOCK);
    if (fd < 0)
        return false;
    char prefix[1 << 14] = {};
    const ssize_t length = read(fd, prefix, sizeof prefix - 1);
    close(fd);
    if (length <= 0)
        return false;
    if (is_data_file)
        return g_regex_match_simple("\"generator\"\\s*:\\s*\"growbench\"", prefix, G_REGEX_RAW, 0);
    g_autofree char *marker = staging_format_marker(name);
    return strstr(prefix, marker) != nullptr;
}

bool staging_check_file_destination(const char *directory, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(directory, name, nullptr);
    struct stat status;
    if (lstat(path, &status) != 0)
        return true;
    if (S_ISDIR(status.st_mode) || !is_generated_file(directory, name))
        return FAIL(
            error, EXIT_USAGE,
            "%s already exists, and growbench did not write it; move it, or choose another --out",
            path);
    return true;
}

static bool check_writable_directory(const char *directory, GError **error)
{
    g_autofree char *ancestor = find_existing_ancestor(directory);
    if (!*directory || !is_writable_directory(ancestor))
        return FAIL(error, EXIT_USAGE,
                    "cannot write to '%s': %s is not a writable directory; choose another --out",
                    directory, ancestor);
    return true;
}

static bool check_files_can_be_overwritten(const char *directory, const char *const *names,
                                           GError **error)
{
    for (size_t i = 0; names[i]; i++) {
        if (!staging_check_file_destination(directory, names[i], error))
            return false;
    }
    return true;
}

bool staging_check_directory(const char *directory, GError **error)
{
    g_autofree char *charts_directory = g_build_filename(directory, "charts", nullptr);
    return check_writable_directory(directory, error) &&
           check_writable_directory(charts_directory, error) &&
           check_files_can_be_overwritten(directory, data_files, error) &&
           check_files_can_be_overwritten(directory, report_files, error);
}

bool staging_check_trace_destinations(const char *directory, GError **error)
{
    g_autofree char *traces_directory = g_build_filename(directory, "traces", nullptr);
    g_auto(GStrv) entries = list_directory(traces_directory);
    for (size_t i = 0; entries[i]; i++) {
        g_autofree char *name = g_strconcat("traces/", entries[i], nullptr);
        if (is_trace_file_name(entries[i]) &&
            !staging_check_file_destination(directory, name, error))
            return false;
    }
    return check_writable_directory(traces_directory, error);
}

/* Returns a descriptor that holds the lock on `directory`, or -1. `operation` is as for flock(). */
static int lock_directory(const char *directory, int operation)
{
    const int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0 && flock(fd, operation) != 0) {
        close(fd);
        return -1;
    }
    return fd;
}

static void unlock_directory(int lock_fd)
{
    if (lock_fd >= 0)
        close(lock_fd);
}

static bool is_staged_file_name(const char *name)
{
    for (size_t i = 0; data_files[i]; i++) {
        /* GLib's temporary file has the final name plus a suffix. */
        if (g_str_has_prefix(name, data_files[i]))
            return true;
    }
    return g_strv_contains(report_files, name) || g_str_has_suffix(name, ".svg") ||
           is_trace_file_name(name);
}

static bool contains_only_staged_files(const char *directory)
{
    g_auto(GStrv) entries = list_directory(directory);
    for (size_t i = 0; entries[i]; i++) {
        if (!is_staged_file_name(entries[i]))
            return false;
    }
    return true;
}

/* Removes the unlocked temporary directories in `directory`, which killed processes created. */
static void remove_stale_temporary_directories(const char *directory)
{
    g_auto(GStrv) entries = list_directory(directory);
    for (size_t i = 0; entries[i]; i++) {
        g_autofree char *path = g_build_filename(directory, entries[i], nullptr);
        if (!g_pattern_match_simple(TEMPORARY_DIRECTORY_PREFIX "??????", entries[i]) ||
            g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            continue;
        const int lock_fd = lock_directory(path, LOCK_EX | LOCK_NB);
        if (lock_fd >= 0 && contains_only_staged_files(path))
            remove_directory_recursively(path);
        unlock_directory(lock_fd);
    }
}

/*
 * Creates and locks a temporary directory in `directory`, and returns a new struct staging for it.
 * The caller holds the lock on `directory`, so no other process can observe the new temporary
 * directory unlocked.
 */
static struct staging *create_staging_directory(const char *directory, GError **error)
{
    g_autofree char *path =
        g_build_filename(directory, TEMPORARY_DIRECTORY_PREFIX "XXXXXX", nullptr);
    if (!g_mkdtemp(path))
        return FAIL_NULL(error, EXIT_UNMEASURED, "cannot write to %s: %s", directory,
                         g_strerror(errno));
    struct staging *staging = g_new(struct staging, 1);
    *staging = (struct staging){.directory = g_strdup(directory),
                                .temporary_directory = g_strdup(path),
                                .names = g_ptr_array_new_with_free_func(g_free),
                                .lock_fd = lock_directory(path, LOCK_EX)};
    return staging;
}

struct staging *staging_open(const char *directory, GError **error)
{
    install_interrupt_handlers();
    if (g_mkdir_with_parents(directory, 0777) != 0)
        return FAIL_NULL(error, EXIT_UNMEASURED, "cannot write to %s: %s", directory,
                         g_strerror(errno));

    const int lock_fd = lock_directory(directory, LOCK_EX);
    remove_stale_temporary_directories(directory);
    struct staging *staging = create_staging_directory(directory, error);
    unlock_directory(lock_fd);
    return staging;
}

/*
 * Returns a new path: the base name of `name` in `staging->temporary_directory`, which has no
 * subdirectories.
 */
static char *build_staged_file_path(const struct staging *staging, const char *name)
{
    g_autofree char *base_name = g_path_get_basename(name);
    return g_build_filename(staging->temporary_directory, base_name, nullptr);
}

bool staging_add_file(struct staging *staging, const char *name, const GString *contents,
                      GError **error)
{
    if (!staging_check_file_destination(staging->directory, name, error))
        return false;
    g_autofree char *path = build_staged_file_path(staging, name);
    const GFileSetContentsFlags flags =
        g_strv_contains(data_files, name)
            ? G_FILE_SET_CONTENTS_DURABLE | G_FILE_SET_CONTENTS_CONSISTENT
            : G_FILE_SET_CONTENTS_NONE;
    g_autoptr(GError) write_error = nullptr;
    if (!g_file_set_contents_full(path, contents->str, (gssize)contents->len, flags, 0666,
                                  &write_error)) {
        unlink(path);
        return FAIL(error, EXIT_UNMEASURED, "cannot write %s, so %s is unchanged: %s", name,
                    staging->directory, write_error->message);
    }
    g_ptr_array_add(staging->names, g_strdup(name));
    return true;
}

static void remove_generated_file(const char *directory, const char *name)
{
    g_autofree char *path = g_build_filename(directory, name, nullptr);
    if (is_generated_file(directory, name))
        unlink(path);
}

static void remove_generated_files(const char *directory, const char *subdirectory)
{
    g_autofree char *path = g_build_filename(directory, subdirectory, nullptr);
    g_auto(GStrv) entries = list_directory(path);
    for (size_t i = 0; entries[i]; i++) {
        g_autofree char *name = g_build_filename(subdirectory, entries[i], nullptr);
        remove_generated_file(directory, name);
    }
}

static bool move_staged_files(const struct staging *staging, GError **error)
{
    for (size_t i = 0; i < staging->names->len; i++) {
        g_autofree char *path =
            g_build_filename(staging->directory, staging->names->pdata[i], nullptr);
        g_autofree char *parent = g_path_get_dirname(path);
        if (g_mkdir_with_parents(parent, 0777) != 0)
            return FAIL(error, EXIT_UNMEASURED, "cannot create the directory %s: %s", parent,
                        g_strerror(errno));
    }

    /*
     * Reports are removed first, so that an interruption never leaves new data with a stale report.
     */
    remove_generated_files(staging->directory, "charts");
    for (size_t i = 0; report_files[i]; i++)
        remove_generated_file(staging->directory, report_files[i]);
    if (g_ptr_array_find_with_equal_func(staging->names, "meta.json", g_str_equal, nullptr))
        remove_generated_files(staging->directory, "traces");

    for (size_t i = 0; i < staging->names->len; i++) {
        const char *name = staging->names->pdata[i];
        g_autofree char *source = build_staged_file_path(staging, name);
        g_autofree char *destination = g_build_filename(staging->directory, name, nullptr);
        if (rename(source, destination) != 0)
            return FAIL(error, EXIT_UNMEASURED, "cannot write %s: %s", destination,
                        g_strerror(errno));
    }
    return true;
}

bool staging_commit(struct staging *staging, GError **error)
{
    /* The lock serializes concurrent commits to one directory. */
    const int lock_fd = lock_directory(staging->directory, LOCK_EX);
    const bool ok = check_not_interrupted(error) && move_staged_files(staging, error);
    unlock_directory(lock_fd);
    return ok;
}

void staging_free(struct staging *staging)
{
    remove_directory_recursively(staging->temporary_directory);
    unlock_directory(staging->lock_fd);
    g_free(staging->directory);
    g_free(staging->temporary_directory);
    g_ptr_array_unref(staging->names);
    g_free(staging);
}
