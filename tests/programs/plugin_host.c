/*
 * Usage: plugin_host BINDING BYTES PLUGIN. Passes buffers of BYTES bytes to a `free` that is not
 * resolved in the global scope. PLUGIN is this file, built with -DPLUGIN.
 */
#include "long_array.h"

#include <dlfcn.h>
#include <string.h>

#ifdef PLUGIN
void free_buffer(void *buffer)
{
    free(buffer);
}

void free_buffer_through_rtld_next(void *buffer)
{
    ((typeof(free) *)dlsym(RTLD_NEXT, "free"))(buffer);
}

long *build_array_in_plugin(void)
{
    return build_array();
}
#else
typeof(free) libc_free __asm__("__libc_free");

static typeof(free) *find_free_function(const char *binding, void *plugin)
{
    if (strcmp(binding, "libc-handle") == 0)
        return dlsym(dlopen("libc.so.6", RTLD_NOW), "free");
    if (strcmp(binding, "alias") == 0)
        return libc_free;
    return dlsym(plugin,
                 strcmp(binding, "next") == 0 ? "free_buffer_through_rtld_next" : "free_buffer");
}

int main(int, char **argv)
{
    const int mode = strcmp(argv[1], "lazy") == 0 ? RTLD_LAZY : RTLD_NOW;
    void *plugin = dlopen(argv[3], mode | RTLD_DEEPBIND);
    typeof(free) *free_function = find_free_function(argv[1], plugin);
    for (size_t i = 0; i < 20; i++) {
        char *name = escape_pointer(strdup("request"));
        free_function(strcpy(malloc(strtoul(argv[2], nullptr, 10)), name));
        free(name);
    }
    free_function(((typeof(build_array) *)dlsym(plugin, "build_array_in_plugin"))());
}
#endif
