/*
 * Usage: edge_cases error-state|protected-pages|switched-stack, or edge_cases plugin LIBRARY. Each
 * mode is a correct program that a naive preloaded profiler would crash, deadlock or alter. LIBRARY
 * is this file, built with -DLIBRARY.
 */
#include "counting.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void *allocate_grown_block(size_t bytes)
{
    return escape_pointer(realloc(escape_pointer(malloc(bytes / 2)), bytes));
}

#ifdef LIBRARY
static void *run_thread(void *unused)
{
    free(allocate_grown_block(100));
    return unused;
}

/* The dynamic linker holds its lock while this constructor waits for a thread that allocates. */
__attribute__((constructor)) static void wait_for_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, run_thread, NULL);
    pthread_join(thread, NULL);
}

void free_block(void *block)
{
    free(block);
}
#else
/* Returns 0 if an allocation preserves both errno and the pending dlerror. */
static int check_error_state(void)
{
    if (dlopen("no-such-library.so", RTLD_NOW) || dlopen("other-missing-library.so", RTLD_NOW))
        return 1;
    errno = EDOM;
    free(allocate_grown_block(100000));
    return errno != EDOM || !dlerror();
}

/* With RTLD_DEEPBIND, `library` resolves `free` in libc before any preloaded library. */
static int free_blocks_through_plugin(const char *path)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_DEEPBIND);
    void *blocks[1000];
    void (*free_block)(void *) = dlsym(library, "free_block");
    for (size_t i = 0; i < 1000; i++)
        blocks[i] = allocate_grown_block(2000);
    for (size_t i = 1000; i--;)
        free_block(blocks[i]);
    return 0;
}

/* Leaves live heap blocks with unreadable pages at exit. */
static int protect_heap_pages(void)
{
    const size_t page_bytes = (size_t)getpagesize();
    for (size_t page_count = 3; page_count < 20000; page_count *= 20) {
        char *block = memset(allocate_grown_block(page_count * page_bytes), 0, page_bytes);
        for (size_t offset = 0; offset < page_count * page_bytes; offset += page_bytes)
            *(volatile char *)&block[offset] = 0;
        mprotect(block + page_bytes - (uintptr_t)block % page_bytes, (page_count - 1) * page_bytes,
                 PROT_NONE);
    }
    return 0;
}

static void allocate_and_free_block(void)
{
    free(allocate_grown_block(100));
}

/*
 * Allocates on a stack that is switched to in assembly code. The unwind table does not describe the
 * switch, so unwinding reaches the guard page above that stack.
 */
static NOINLINE int allocate_block_on_switched_stack(void)
{
    const size_t page_bytes = (size_t)getpagesize();
    const size_t bytes = 64 * page_bytes;
    char *stack =
        mmap(NULL, bytes + page_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(stack + bytes, page_bytes, PROT_NONE);
#ifdef __x86_64__
    __asm__ volatile("mov %%rsp, %%rbx; mov %0, %%rsp; call *%1; mov %%rbx, %%rsp"
                     :
                     : "r"(stack + bytes), "r"(allocate_and_free_block)
                     : "rbx", "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11",
                       "memory");
#else
    allocate_and_free_block();
#endif
    return 0;
}

int main(int, char **argv)
{
    const char *mode = argv[1];
    if (strcmp(mode, "plugin") == 0)
        return free_blocks_through_plugin(argv[2]);
    if (strcmp(mode, "error-state") == 0)
        return check_error_state();
    if (strcmp(mode, "protected-pages") == 0)
        return protect_heap_pages();
    if (strcmp(mode, "switched-stack") == 0)
        return allocate_block_on_switched_stack();
    return 2;
}
#endif
