/* Installs the profiler's hooks in a running CPython interpreter. */
#ifndef PROFILER_PRELOAD_PYTHON_HOOKS_H
#define PROFILER_PRELOAD_PYTHON_HOOKS_H

/*
 * Installs all hooks once, at the first call that holds the GIL of an initialized interpreter.
 * Initialization would replace an allocator that was installed earlier.
 */
void python_install_hooks_if_ready(void);

/* Wraps the PYMEM_DOMAIN_MEM, PYMEM_DOMAIN_OBJ and arena allocators. */
void python_hook_allocators(void);

/* Wraps list.insert, list.pop and `del list[index]`, which may shift elements without memmove. */
void python_hook_list_methods(void);

/* Wraps bisect.insort_left and bisect.insort_right, if the module _bisect has been imported. */
void python_hook_bisect_functions(void);

#endif
