#include "worker/module.h"

#include "subjects/catalog.h"
#include "worker/reply.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <unistd.h>

/* Opens the module `name` in the worker's directory. Returns the file descriptor, or -1. */
static int open_builtin_module(const char *name, size_t elem_size)
{
    char directory[PATH_MAX] = "", path[PATH_MAX];
    const ssize_t length = readlink("/proc/self/exe", directory, PATH_MAX - 1);
    char *last_slash = length > 0 ? strrchr(directory, '/') : nullptr;
    if (!last_slash)
        reply_exit_with_error("cannot determine the worker's directory from /proc/self/exe\n");
    *last_slash = '\0';
    catalog_find_module(path, directory, name, elem_size);
    return open(path, O_RDONLY);
}

const struct subject_loops *module_load(const char *name, size_t elem_size)
{
    const int fd = *name == '/' ? open(name, O_RDONLY) : open_builtin_module(name, elem_size);
    if (fd < 0)
        return nullptr;
    /* dlopen copies the path to the heap. This path has the same length for every subject. */
    char fd_path[32];
    (void)snprintf(fd_path, sizeof fd_path, "/proc/self/fd/%d", fd);
    void *module = dlopen(fd_path, RTLD_NOW | RTLD_LOCAL);
    if (!module)
        reply_exit_with_error("the module cannot be loaded: %s\n", dlerror());

    char symbol_name[32];
    (void)snprintf(symbol_name, sizeof symbol_name, "growbench_loops_%zu", elem_size);
    const struct subject_loops *loops = dlsym(module, symbol_name);
    if (!loops)
        reply_exit_with_error(
            "growbench-%s.%zu.so is missing; build the CMake target `modules` in the "
            "worker's build directory\n",
            name, elem_size);
    return loops;
}

struct prefault_context {
    uintptr_t module_address; /* Any address inside the subject's module. */
    size_t module_bytes;      /* Output: the size of that module's prefaulted segments. */
};

/* A dl_iterate_phdr() callback that reads from each readable, file-backed segment of `object`. */
__attribute__((no_sanitize_address)) static int
prefault_shared_object(struct dl_phdr_info *object, [[maybe_unused]] size_t info_size,
                       void *user_data)
{
    constexpr int FAULT_AROUND_BYTES = 1 << 16;
    struct prefault_context *context = user_data;
    size_t object_bytes = 0;
    bool is_module = false;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_R) || !segment->p_filesz)
            continue;
        const uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        for (size_t offset = 0; offset < segment->p_filesz; offset += FAULT_AROUND_BYTES)
            (void)*(const volatile char *)(start + offset);
        (void)*(const volatile char *)(start + segment->p_filesz - 1);
        object_bytes += grow_round_up(segment->p_filesz, (size_t)getpagesize());
        is_module |= context->module_address - start < segment->p_filesz;
    }
    if (is_module)
        context->module_bytes += object_bytes;
    return 0;
}

size_t module_prefault_code(const struct subject_loops *loops)
{
    struct prefault_context context = {.module_address = (uintptr_t)loops->run_steps};
    dl_iterate_phdr(prefault_shared_object, &context);
    return context.module_bytes;
}
