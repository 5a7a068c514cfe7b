/*
 * A preloaded library takes precedence only in the global lookup scope. A plugin that is loaded
 * with RTLD_DEEPBIND, or dlsym with a handle or RTLD_NEXT, would resolve libc's functions, and
 * could then free blocks without passing through the profiler.
 */
#ifndef PROFILER_PRELOAD_REBINDING_H
#define PROFILER_PRELOAD_REBINDING_H

#include <link.h>

/*
 * Patches the dynamic symbol table of `libc`, so that each interposed symbol resolves to the
 * profiler's definition.
 */
void rebind_libc_symbols(const struct link_map *libc);

#endif
