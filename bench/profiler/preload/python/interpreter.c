#include "profiler/preload/python/interpreter.h"

struct python_interpreter python;

/* Each row is from `offsetof` on that version's headers, in a 64-bit build. */
static const struct python_layout layouts[] = {
    {11, false, 56, 8, 32, 48, 69, 184}, {12, false, 56, 0, 0, 8, 70, 192},
    {13, false, 0, 72, 0, 8, 70, 200},   {13, true, 0, 72, 0, 8, 70, 216},
    {14, false, 0, 72, 0, 8, 74, 208},   {14, true, 0, 72, 0, 8, 78, 232},
    {15, false, 0, 72, 0, 8, 74, 208},   {15, true, 0, 72, 0, 8, 78, 232},
};

/* Returns the row of `layouts` for the running interpreter, or NULL if there is none. */
static const struct python_layout *find_interpreter_layout(void)
{
    constexpr unsigned FINAL_RELEASE_LEVEL = 0xf;
    if (!&Py_Version || Py_Version >> 24 != 3 || (Py_Version >> 4 & 0xf) != FINAL_RELEASE_LEVEL)
        return nullptr;
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++) {
        if (layouts[i].minor_version == (Py_Version >> 16 & 0xff) &&
            layouts[i].is_free_threaded == (_Py_DecRefShared != nullptr))
            return &layouts[i];
    }
    return nullptr;
}

enum python_support python_detect_interpreter(void (*install_hooks_if_ready)(void))
{
    if (!Py_IsInitialized || runtime.log->header.has_native_frames_only)
        return PYTHON_IS_ABSENT;
    const struct python_layout *layout = find_interpreter_layout();
    struct dl_find_object lookup;
    if (!layout || _dl_find_object((void *)PyGILState_Check, &lookup) != 0)
        return PYTHON_IS_UNSUPPORTED;
    python.layout = *layout;
    python.install_hooks_if_ready = install_hooks_if_ready;
    python.header_bytes = layout->is_free_threaded ? 32 : 16;
    /* A build option, such as --with-trace-refs, can change the layout within a version. */
    const struct python_type_fields *code_type = python_get_type_fields(&PyCode_Type);
    if (code_type->basic_size != layout->code_instructions)
        return PYTHON_IS_UNSUPPORTED;
    python.code_start = (uintptr_t)lookup.dlfo_map_start;
    python.code_bytes = (uintptr_t)lookup.dlfo_map_end - python.code_start;
    runtime.log->header.python_minor_version = layout->minor_version;
    return PYTHON_IS_SUPPORTED;
}
