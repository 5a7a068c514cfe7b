#include "profiler/sampler/threads.h"

#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

constexpr size_t MAX_FILE_BYTES = 4096;

/* Reads the start of `path` into `text`, which is "" after a failure. Returns `text`. */
static char *read_text(const char *path, char text[static MAX_FILE_BYTES])
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t length = fd < 0 ? 0 : read(fd, text, MAX_FILE_BYTES - 1);
    if (fd >= 0)
        close(fd);
    text[MAX(0, length)] = '\0';
    return text;
}

static char *read_thread_file(pid_t tid, const char *name, char text[static MAX_FILE_BYTES])
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task/%d/%s", tid, tid, name);
    return read_text(path, text);
}

uint64_t thread_read_status_field(pid_t tid, const char *name, unsigned base)
{
    char text[MAX_FILE_BYTES];
    g_autofree char *key = g_strdup_printf("\n%s:", name);
    const char *line = strstr(read_thread_file(tid, "status", text), key);
    return line ? g_ascii_strtoull(line + strlen(key), nullptr, base) : 0;
}

struct scheduler_statistics thread_read_statistics(pid_t tid)
{
    char text[MAX_FILE_BYTES];
    char *field = read_thread_file(tid, "schedstat", text);
    const double cpu_ns = *field ? g_ascii_strtod(field, &field) : NAN;
    return (struct scheduler_statistics){.cpu_ns = cpu_ns,
                                         .queued_ns = g_ascii_strtod(field, nullptr)};
}

/* Returns the start time of `tid` and sets `state` to its state letter, or returns 0. */
static uint64_t read_start_time(pid_t tid, char *state)
{
    constexpr int START_TIME_INDEX = 20; /* Counted from the command name. */
    char text[MAX_FILE_BYTES];
    const char *field = strrchr(read_thread_file(tid, "stat", text), ')');
    if (field && field[1])
        *state = field[2];
    for (int i = 0; field && i < START_TIME_INDEX; i++)
        field = strchr(field + 1, ' ');
    return field ? g_ascii_strtoull(field, nullptr, 10) : 0;
}

bool thread_is_runnable(const struct thread *thread)
{
    char state = 0;
    return read_start_time(thread->tid, &state) == thread->start_time && state == 'R';
}

/* Returns the index of the thread `tid` in `list`, or -1. */
static int thread_list_find(const struct thread_list *list, pid_t tid)
{
    for (guint i = 0; i < list->threads->len; i++) {
        if (g_array_index(list->threads, struct thread, i).tid == tid)
            return (int)i;
    }
    return -1;
}

static void add_thread(struct thread_list *list, pid_t pid, pid_t tid)
{
    const struct thread thread = {
        .pid = pid, .tid = tid, .start_time = read_start_time(tid, &(char){})};
    g_array_append_val(list->threads, thread);
}

struct thread_list thread_list_create(pid_t pid)
{
    struct thread_list list = {.threads = g_array_new(false, false, sizeof(struct thread)),
                               .last_ids = {pid, pid, pid, pid}};
    add_thread(&list, pid, pid);
    return list;
}

static bool has_process(const struct thread_list *list, pid_t pid)
{
    const int index = thread_list_find(list, pid);
    return index >= 0 && read_start_time(pid, &(char){}) ==
                             g_array_index(list->threads, struct thread, index).start_time;
}

/*
 * The kernel allocates IDs in ascending order, so only the new ones are examined. Each is examined
 * in several updates, because /proc lists a thread some time after its ID is allocated.
 */
void thread_list_update(struct thread_list *list)
{
    constexpr pid_t MAX_NEW_ID_COUNT = 4096;
    char text[MAX_FILE_BYTES];
    const char *last_field = strrchr(read_text("/proc/loadavg", text), ' ');
    const pid_t last_id = last_field ? (pid_t)g_ascii_strtoll(last_field, nullptr, 10) : 0;
    const pid_t old_id = list->last_ids[0] <= last_id ? list->last_ids[0] : 0;
    for (pid_t tid = MAX(old_id, last_id - MAX_NEW_ID_COUNT) + 1; tid <= last_id; tid++) {
        if (thread_list_find(list, tid) >= 0)
            continue;
        const pid_t pid = (pid_t)thread_read_status_field(tid, "Tgid", 10);
        if (pid &&
            has_process(list, pid == tid ? (pid_t)thread_read_status_field(tid, "PPid", 10) : pid))
            add_thread(list, pid, tid);
    }
    memmove(list->last_ids, list->last_ids + 1, sizeof list->last_ids - sizeof last_id);
    list->last_ids[G_N_ELEMENTS(list->last_ids) - 1] = last_id;
}
