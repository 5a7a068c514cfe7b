#include "worker/allocator_check.h"

#include "worker/reply.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

static bool are_huge_pages_enabled(void)
{
    const int fd = open("/sys/kernel/mm/transparent_hugepage/enabled", O_RDONLY);
    if (fd < 0)
        return false;
    char mode[64] = "";
    const ssize_t length = read(fd, mode, sizeof mode - 1);
    close(fd);
    if (length <= 0 || strstr(mode, "[never]"))
        return false;
    return prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0) <= 0;
}

static void require_huge_pages(void)
{
    if (!are_huge_pages_enabled())
        reply_exit_with_skip_reason(SKIP_UNAVAILABLE,
                                    "transparent huge pages are disabled on this machine");
    if (!dlsym(RTLD_DEFAULT, "growbench_huge_pages"))
        reply_exit_with_error("growbench-huge.so is not loaded\n");
}

const char *find_malloc_library(void)
{
    Dl_info info;
    return dladdr(dlsym(RTLD_DEFAULT, "malloc_usable_size"), &info) ? info.dli_fname : nullptr;
}

void require_allocator(const struct allocator *expected)
{
    /* If LD_PRELOAD fails, the process still runs, with libc's malloc. */
    const char *library_path = find_malloc_library();
    if (!library_path)
        reply_exit_with_error("cannot determine which library provides malloc\n");
    if (expected->library_names && !strstr(library_path, expected->name))
        reply_exit_with_skip_reason(SKIP_UNAVAILABLE, "%s is not installed; its package is %s",
                                    expected->name, expected->package);
    for (const struct allocator *other = allocators; other->name; other++) {
        if (other != expected && other->library_names && strstr(library_path, other->name))
            reply_exit_with_error("malloc is provided by %s, but the case requires %s\n",
                                  other->name, expected->name);
    }
    if (expected->huge_pages == HUGE_PAGES_NEVER && prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0) != 0)
        reply_exit_with_skip_reason(SKIP_UNAVAILABLE,
                                    "this kernel cannot disable huge pages for one process");
    if (expected->huge_pages == HUGE_PAGES_ALWAYS)
        require_huge_pages();
}
