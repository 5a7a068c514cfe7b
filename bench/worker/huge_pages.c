/*
 * growbench-huge.so: applies MADV_HUGEPAGE to every anonymous mapping that a subject creates. The
 * tunable glibc.malloc.hugetlb does the same for malloc's mappings. Together they emulate a kernel
 * whose transparent huge page mode is `always`.
 */
#include <errno.h>
#include <malloc.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The worker looks up this symbol to verify that the library is loaded. */
const char growbench_huge_pages = 1;

[[gnu::noinline]] static void clear_stack(void)
{
    char stack_region[16384];
    explicit_bzero(stack_region, sizeof stack_region);
}

/*
 * glibc 2.36 reads the kernel's mode into a stack buffer that it does not NUL-terminate, so it
 * ignores the tunable unless the stack is zeroed. This constructor runs before any other library
 * can initialize malloc.
 */
[[gnu::constructor]] static void initialize_malloc(void)
{
    clear_stack();
    malloc_trim(0);
}

void *mmap(void *address, size_t bytes, int protection, int flags, int fd, off_t offset)
{
    /* MAP_POPULATE is deferred, because pages populated before madvise() would be small pages. */
    const bool is_anonymous = flags & MAP_ANONYMOUS;
    const int deferred_flags = is_anonymous && protection & PROT_WRITE ? flags & MAP_POPULATE : 0;
    char *block =
        (char *)syscall(SYS_mmap, address, bytes, protection, flags & ~deferred_flags, fd, offset);
    if (block == MAP_FAILED || !is_anonymous)
        return block;
    const int saved_errno = errno;
    madvise(block, bytes, MADV_HUGEPAGE);
    errno = saved_errno;
    if (deferred_flags) {
        for (size_t i = 0; i < bytes; i += (size_t)getpagesize())
            ((volatile char *)block)[i] = 0;
    }
    return block;
}

void *mmap64(void *address, size_t bytes, int protection, int flags, int fd, off64_t offset)
{
    return mmap(address, bytes, protection, flags, fd, offset);
}
