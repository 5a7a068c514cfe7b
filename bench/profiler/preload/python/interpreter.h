/*
 * The parts of CPython's ABI that the profiler uses. One binary serves all supported versions, so
 * it is built without Python's headers, and `python` holds the offsets of the running version.
 */
#ifndef PROFILER_PRELOAD_PYTHON_INTERPRETER_H
#define PROFILER_PRELOAD_PYTHON_INTERPRETER_H

#include "profiler/preload/runtime.h"

struct python_object {
    char opaque;
};
struct python_frame; /* _PyInterpreterFrame. */

/* From Python 3.14 on, a frame stores a tag in these bits of each pointer to an object. */
constexpr uintptr_t PYTHON_TAG_MASK = 3;

/* PyMethodDef. */
struct python_method {
    const char *name;
    void *function;
    int flags;
    const char *documentation;
};

/* PyTypeObject, from `tp_name` on. */
struct python_type_fields {
    const char *name;
    size_t basic_size, item_size;
    void (*dealloc)(struct python_object *object);
    void *unused_before_mapping[7];
    struct {
        void *length, *subscript;
        int (*assign_subscript)(struct python_object *self, struct python_object *key,
                                struct python_object *value);
    } *mapping;
    void *unused_before_methods[14];
    struct python_method *methods;
    void *unused_before_base[2];
    struct python_object *base;
};

/* PyMemAllocatorEx. */
struct python_allocator {
    void *context;
    void *(*malloc)(void *context, size_t bytes);
    void *(*calloc)(void *context, size_t count, size_t elem_size);
    void *(*realloc)(void *context, void *address, size_t bytes);
    void (*free)(void *context, void *address);
};

/* PyObjectArenaAllocator. */
struct python_arena_allocator {
    void *context;
    void *(*allocate)(void *context, size_t bytes);
    void (*free)(void *context, void *address, size_t bytes);
};

/* Declares a function of the interpreter. Its address is NULL if the process lacks it. */
#define PYTHON_SYMBOL extern __attribute__((weak, visibility("default")))
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
PYTHON_SYMBOL const unsigned long Py_Version;
PYTHON_SYMBOL struct python_object PyList_Type, PyUnicode_Type, PyBytes_Type, PyByteArray_Type,
    PyCode_Type, PyLong_Type, PyModule_Type;
PYTHON_SYMBOL int Py_IsInitialized(void), Py_IsFinalizing(void), _Py_IsFinalizing(void),
    PyGILState_Check(void);
PYTHON_SYMBOL void _Py_DecRefShared(struct python_object *object); /* Free-threaded builds only. */
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
PYTHON_SYMBOL void Py_IncRef(struct python_object *object), Py_DecRef(struct python_object *object);
PYTHON_SYMBOL const void *PyModule_GetDef(struct python_object *module);
PYTHON_SYMBOL const char *PyGILState_GetThisThreadState(void);
PYTHON_SYMBOL int PyUnstable_InterpreterFrame_GetLine(const struct python_frame *frame);
PYTHON_SYMBOL int PyCode_Addr2Line(const struct python_object *code, int offset);
PYTHON_SYMBOL ssize_t PyUnicode_GetLength(const struct python_object *text);
PYTHON_SYMBOL uint32_t PyUnicode_ReadChar(const struct python_object *text, ssize_t index);
PYTHON_SYMBOL long PyLong_AsLongAndOverflow(struct python_object *number, int *has_overflowed);
PYTHON_SYMBOL struct python_object *PyImport_GetModuleDict(void);
PYTHON_SYMBOL struct python_object *PyDict_GetItemString(struct python_object *dictionary,
                                                         const char *key);
PYTHON_SYMBOL void PyMem_GetAllocator(int domain, struct python_allocator *allocator),
    PyMem_SetAllocator(int domain, struct python_allocator *allocator);
PYTHON_SYMBOL void PyObject_GetArenaAllocator(struct python_arena_allocator *allocator),
    PyObject_SetArenaAllocator(struct python_arena_allocator *allocator);

/* The byte offsets that vary between versions. */
struct python_layout {
    uint8_t minor_version;
    bool is_free_threaded;
    uint8_t cframe; /* In PyThreadState; 0 if `current_frame` is in PyThreadState itself. */
    uint8_t current_frame;
    uint8_t frame_code, frame_previous, frame_owner;
    uint8_t code_instructions; /* `co_code_adaptive`, which is also the code type's basic size. */
};

extern struct python_interpreter {
    struct python_layout layout;
    size_t header_bytes; /* The size of PyObject. Its last word is the type. */
    /* The address range of the executable or libpython; empty unless the version is supported. */
    uintptr_t code_start, code_bytes;
    void (*install_hooks_if_ready)(void); /* Called whenever the interpreter calls malloc. */
} python;

enum python_support { PYTHON_IS_ABSENT, PYTHON_IS_UNSUPPORTED, PYTHON_IS_SUPPORTED };

/* Fills in `python` if the process has a supported CPython and `has_native_frames_only` is unset.
 */
enum python_support python_detect_interpreter(void (*install_hooks_if_ready)(void));

static inline bool python_is_interpreter_code(uintptr_t address)
{
    return address - python.code_start < python.code_bytes;
}

/* Returns the pointer that is stored `offset` bytes after `structure`. */
static inline void *python_read_pointer(const void *structure, size_t offset)
{
    return *(void *const *)(const void *)((const char *)structure + offset);
}

static inline struct python_object *python_get_type(const void *object)
{
    return python_read_pointer(object, python.header_bytes - sizeof(void *));
}

/* Returns the `ob_size` of `object`. */
static inline size_t python_get_length(const void *object)
{
    return (size_t)python_read_pointer(object, python.header_bytes);
}

/* Returns the address of the fields that follow the `ob_size` of `object`. */
static inline void *python_get_variable_fields(const void *object)
{
    return (void *)((uintptr_t)object + python.header_bytes + sizeof(size_t));
}

static inline struct python_type_fields *python_get_type_fields(const struct python_object *type)
{
    return python_get_variable_fields(type);
}

#endif
