/* A plugin that links libgrow statically and has thread-local data. */
#include <grow/array.h>

static thread_local volatile char thread_local_data[4096];

/*
 * Appends `count` elements to a temporary array with the policy `policy_name`. Returns whether
 * every append succeeded.
 */
bool plugin_fill_array(const char *policy_name, size_t count)
{
    struct grow_array array;
    bool ok = grow_array_init(&array, grow_policy_find(policy_name), sizeof(uint64_t)) == GROW_OK;
    for (size_t i = 0; ok && i < count; i++)
        ok = GROW_APPEND(&array, uint64_t, i) == GROW_OK;
    grow_array_free(&array);
    thread_local_data[count % sizeof thread_local_data] = 1;
    return ok;
}
