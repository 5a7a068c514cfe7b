#include "profiler/preload/python/hooks.h"

#include "profiler/preload/python/frames.h"
#include "profiler/preload/python/names.h"

static void (*real_dealloc_code)(struct python_object *code);

static void dealloc_code(struct python_object *code)
{
    python_invalidate_frame_cache();
    /* A module's code object is freed as soon as its import completes. */
    if (python_code_has_path_suffix(code, "/bisect.py") && python_get_current_frame())
        python_hook_bisect_functions();
    real_dealloc_code(code);
}

void python_install_hooks_if_ready(void)
{
    static bool is_installed;
    if (LIKELY(ATOMIC_LOAD(is_installed)) || !Py_IsInitialized() || !PyGILState_Check() ||
        __atomic_exchange_n(&is_installed, true, __ATOMIC_ACQ_REL))
        return;
    struct python_type_fields *code_type = python_get_type_fields(&PyCode_Type);
    real_dealloc_code = code_type->dealloc;
    code_type->dealloc = dealloc_code;
    python_invalidate_frame_cache();
    python_hook_allocators();
    python_hook_list_methods();
}
