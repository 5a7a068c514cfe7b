#include "pages.h"

#include <grow/policy.h>

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/*
 * A mapping uses huge pages once its elements fill MIN_USED_HUGE_PAGE_COUNT huge pages. Each end of
 * a ring may be in a nearly empty huge page, so eight pages limit the overhead to 25%.
 */
constexpr int MIN_USED_HUGE_PAGE_COUNT = 8;
/*
 * A lower bound on the size of a huge page, in base pages, which avoids reading sysfs for small
 * mappings.
 */
constexpr int MIN_PAGES_PER_HUGE_PAGE = 256;

size_t grow_get_page_size_(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

/* Returns the size of a transparent huge page in bytes, or 0 if the kernel has none. */
static size_t read_huge_page_size(void)
{
    char text[24] = {};
    int fd = open("/sys/kernel/mm/transparent_hugepage/hpage_pmd_size", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    bool has_text = read(fd, text, sizeof text - 1) > 0;
    close(fd);
    return has_text ? strtoul(text, nullptr, 10) : 0;
}

void grow_advise_huge_pages_(void *mapping, size_t bytes, size_t old_bytes, size_t used_bytes)
{
    const size_t max_huge_page_bytes = grow_max(used_bytes, old_bytes) / MIN_USED_HUGE_PAGE_COUNT;
    const size_t huge_page_bytes =
        max_huge_page_bytes >= MIN_PAGES_PER_HUGE_PAGE * grow_get_page_size_()
            ? read_huge_page_size()
            : 0;
    /*
     * Advises MADV_NOHUGEPAGE if `old_bytes`, but not `used_bytes`, reaches
     * MIN_USED_HUGE_PAGE_COUNT huge pages, because an earlier call may have advised MADV_HUGEPAGE.
     */
    if (huge_page_bytes && max_huge_page_bytes >= huge_page_bytes)
        madvise(mapping, bytes,
                used_bytes / MIN_USED_HUGE_PAGE_COUNT >= huge_page_bytes ? MADV_HUGEPAGE
                                                                         : MADV_NOHUGEPAGE);
}

void grow_discard_pages_(void *start, size_t bytes)
{
    const size_t page_bytes = grow_get_page_size_(), padding_bytes = -(uintptr_t)start % page_bytes;
    if (bytes >= padding_bytes + page_bytes)
        madvise((char *)start + padding_bytes, (bytes - padding_bytes) / page_bytes * page_bytes,
                MADV_DONTNEED);
}
