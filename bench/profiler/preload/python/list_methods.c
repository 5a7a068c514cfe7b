/* Wraps the operations on a Python list that shift its elements. */
#include "profiler/preload/python/frames.h"
#include "profiler/preload/python/hooks.h"
#include "profiler/preload/shifts.h"

constexpr int METH_KEYWORDS = 0x2;
constexpr int METH_FASTCALL = 0x80;

typedef struct python_object *fast_method(struct python_object *self,
                                          struct python_object *const *arguments,
                                          ssize_t argument_count);
typedef struct python_object *keyword_method(struct python_object *self,
                                             struct python_object *const *arguments,
                                             ssize_t argument_count,
                                             struct python_object *keyword_names);

static fast_method *real_insert, *real_pop;
static int (*real_assign_subscript)(struct python_object *list, struct python_object *key,
                                    struct python_object *value);
static keyword_method *real_bisect_left, *real_bisect_right, *real_insort_left, *real_insort_right;

/*
 * Returns the shift that an insert or a removal at `index` makes in `list`. `shifted_bytes` is 0 if
 * no element moves, or if `index` is not a plain int, whose conversion could run Python code.
 */
static struct element_shift describe_list_shift(const struct python_object *list,
                                                struct python_object *index, bool is_insert)
{
    struct element_shift shift = {.is_insert = is_insert, .distance_bytes = sizeof(void *)};
    if (python_get_type(index) != &PyLong_Type)
        return shift;
    int has_overflowed;
    const long length = (long)python_get_length(list);
    long position = PyLong_AsLongAndOverflow(index, &has_overflowed);
    if (position < 0)
        position += length;
    if (is_insert)
        position = MAX(position, 0);
    if (has_overflowed || position < 0 || position >= length)
        return shift;
    shift.offset_bytes = (size_t)position * sizeof(void *);
    shift.shifted_bytes = (size_t)(length - position - !is_insert) * sizeof(void *);
    return shift;
}

/* Sets the `stack_id` of `shift`, and calls shift_start. */
static struct shift_timer start_list_shift(struct element_shift *shift,
                                           const struct frame_registers *caller)
{
    runtime_set_activity(ACTIVITY_PROFILER);
    shift->stack_id = python_capture_stack(caller, PYTHON_LIST);
    shift_is_in_progress = true;
    return shift_start(shift);
}

static void finish_list_shift(const struct element_shift *shift, struct shift_timer timer)
{
    shift_finish(shift, timer);
    shift_is_in_progress = false;
}

/* Calls `method`, which is `real_insert` or `real_pop`, and records its shift. */
static struct python_object *call_list_method(fast_method *method, struct python_object *list,
                                              struct python_object *const *arguments,
                                              ssize_t argument_count,
                                              const struct frame_registers *caller)
{
    struct element_shift shift = describe_list_shift(list, arguments[0], method == real_insert);
    if (!shift.shifted_bytes)
        return method(list, arguments, argument_count);
    const struct shift_timer timer = start_list_shift(&shift, caller);
    struct python_object *result = method(list, arguments, argument_count);
    finish_list_shift(&shift, timer);
    return result;
}

static struct python_object *insert_item(struct python_object *list,
                                         struct python_object *const *arguments,
                                         ssize_t argument_count)
{
    if (argument_count != 2)
        return real_insert(list, arguments, argument_count);
    return call_list_method(real_insert, list, arguments, 2, &GET_CALLER_REGISTERS());
}

static struct python_object *
pop_item(struct python_object *list, struct python_object *const *arguments, ssize_t argument_count)
{
    if (argument_count != 1)
        return real_pop(list, arguments, argument_count);
    return call_list_method(real_pop, list, arguments, 1, &GET_CALLER_REGISTERS());
}

/* Implements `list[key] = value`, or `del list[key]` if `value` is NULL. */
static int assign_subscript(struct python_object *list, struct python_object *key,
                            struct python_object *value)
{
    struct element_shift shift = {};
    if (!value)
        shift = describe_list_shift(list, key, false);
    if (!shift.shifted_bytes)
        return real_assign_subscript(list, key, value);
    /*
     * Holding a reference keeps the item's destructor out of the shift's time. Without the GIL,
     * another thread could free the buffer, so it must not be read.
     */
    struct python_object *item = nullptr;
    if (!python.layout.is_free_threaded) {
        item = python_read_pointer(python_read_pointer(python_get_variable_fields(list), 0),
                                   shift.offset_bytes);
        Py_IncRef(item); /* Like Py_DecRef, it accepts NULL. */
    }
    const struct shift_timer timer = start_list_shift(&shift, &GET_CALLER_REGISTERS());
    const int status = real_assign_subscript(list, key, nullptr);
    finish_list_shift(&shift, timer);
    Py_DecRef(item);
    return status;
}

/*
 * Implements `insort` as `bisect` and then list.insert, which separates the time of the comparisons
 * from that of the shift. Forwards a call with keywords, or on anything but a plain list.
 */
static struct python_object *
insert_sorted_item(keyword_method *insort, keyword_method *bisect, struct python_object *module,
                   struct python_object *const *arguments, ssize_t argument_count,
                   struct python_object *keyword_names, const struct frame_registers *caller)
{
    constexpr int MAX_ARGUMENT_COUNT = 4;
    if (keyword_names || argument_count < 2 || argument_count > MAX_ARGUMENT_COUNT ||
        python_get_type(arguments[0]) != &PyList_Type)
        return insort(module, arguments, argument_count, keyword_names);
    struct python_object *index = bisect(module, arguments, argument_count, nullptr);
    if (!index)
        return nullptr;
    struct python_object *result = call_list_method(
        real_insert, arguments[0], (struct python_object *[]){index, arguments[1]}, 2, caller);
    Py_DecRef(index);
    return result;
}

#define DEFINE_INSORT_HOOK(side)                                                             \
    static struct python_object *insert_sorted_##side(                                       \
        struct python_object *module, struct python_object *const *arguments,                \
        ssize_t argument_count, struct python_object *keyword_names)                         \
    {                                                                                        \
        return insert_sorted_item(real_insort_##side, real_bisect_##side, module, arguments, \
                                  argument_count, keyword_names, &GET_CALLER_REGISTERS());   \
    }
DEFINE_INSORT_HOOK(left)
DEFINE_INSORT_HOOK(right)

/* Returns the element of `methods` that has `name` and exactly `flags`, or NULL. */
static struct python_method *find_method(struct python_method *methods, const char *name, int flags)
{
    for (struct python_method *method = methods; method && method->name; method++) {
        if (strcmp(method->name, name) == 0 && method->flags == flags)
            return method;
    }
    return nullptr;
}

void python_hook_list_methods(void)
{
    const struct python_type_fields *list_type = python_get_type_fields(&PyList_Type);
    struct python_method *insert = find_method(list_type->methods, "insert", METH_FASTCALL);
    struct python_method *pop = find_method(list_type->methods, "pop", METH_FASTCALL);
    if (!insert || !pop)
        return;
    real_insert = (fast_method *)insert->function;
    real_pop = (fast_method *)pop->function;
    real_assign_subscript = list_type->mapping->assign_subscript;
    insert->function = (void *)insert_item;
    pop->function = (void *)pop_item;
    list_type->mapping->assign_subscript = assign_subscript;
}

void python_hook_bisect_functions(void)
{
    constexpr int FLAGS = METH_FASTCALL | METH_KEYWORDS;
    constexpr int MODULE_METHODS_OFFSET = 48; /* In PyModuleDef, after the object header. */
    if (real_insort_left || !real_insert)
        return;
    struct python_object *module = PyDict_GetItemString(PyImport_GetModuleDict(), "_bisect");
    const void *definition =
        module && python_get_type(module) == &PyModule_Type ? PyModule_GetDef(module) : nullptr;
    if (!definition)
        return;
    struct python_method *methods =
        python_read_pointer(definition, python.header_bytes + MODULE_METHODS_OFFSET);
    const struct python_method *bisect_left = find_method(methods, "bisect_left", FLAGS);
    const struct python_method *bisect_right = find_method(methods, "bisect_right", FLAGS);
    struct python_method *insort_left = find_method(methods, "insort_left", FLAGS);
    struct python_method *insort_right = find_method(methods, "insort_right", FLAGS);
    if (!bisect_left || !bisect_right || !insort_left || !insort_right)
        return;
    real_bisect_left = (keyword_method *)bisect_left->function;
    real_bisect_right = (keyword_method *)bisect_right->function;
    real_insort_left = (keyword_method *)insort_left->function;
    real_insort_right = (keyword_method *)insort_right->function;
    insort_left->function = (void *)insert_sorted_left;
    insort_right->function = (void *)insert_sorted_right;
}
