/* The out-of-line slow paths of <grow/small.h>. */
#include "array_internal.h"
#include "pool/pool.h"

/*
 * Grows `block` for `request`, which is an append or an extend. This path bypasses the planner for
 * speed, so it applies GROW_SMALL_LIMIT as the planner applies `max_capacity`.
 */
GROW_INLINE struct grow_resize_result_ expand_small_array_block(struct grow_pool *pool, void *block,
                                                                const struct grow_request *request)
{
    const size_t elem_size = request->elem_size, size = request->size, new_size = request->need;
    const size_t old_bytes = block ? request->capacity * elem_size : 0;
    if (GROW_UNLIKELY(new_size > GROW_SMALL_LIMIT || new_size <= size))
        return (struct grow_resize_result_){nullptr, GROW_EOVERFLOW};
    if (GROW_UNLIKELY(!pool))
        return (struct grow_resize_result_){nullptr, GROW_EINVAL};
    size_t new_capacity;
    const enum grow_status status = grow_query_policy(pool->header.policy, request, &new_capacity);
    if (GROW_UNLIKELY(status != GROW_OK))
        return (struct grow_resize_result_){nullptr, status};
    new_capacity = grow_min(new_capacity, GROW_SMALL_LIMIT);
    block = pool_resize_block(pool, old_bytes ? block : nullptr, new_capacity * elem_size,
                              old_bytes, old_bytes ? size * elem_size : 0, new_size * elem_size);
    return (struct grow_resize_result_){block, block ? new_capacity : GROW_ENOMEM};
}

struct grow_resize_result_ grow_small_expand_for_append_(struct grow_pool *pool, void *block,
                                                         size_t capacity, size_t elem_size)
{
    struct grow_request request = grow_make_append_request(capacity, elem_size);
    request.has_buffer |= block != nullptr;
    return expand_small_array_block(pool, block, &request);
}

struct grow_resize_result_ grow_small_expand_for_extend_(struct grow_pool *pool, void *block,
                                                         size_t capacity, size_t elem_size,
                                                         size_t size, size_t count)
{
    const struct grow_request request = {
        .op = GROW_OP_EXTEND,
        .has_buffer = capacity || block,
        .size = size,
        .need = size + count,
        .capacity = capacity,
        .elem_size = elem_size,
    };
    return expand_small_array_block(pool, block, &request);
}

void grow_small_release_block_(struct grow_pool *pool, void *block, size_t bytes)
{
    if (GROW_UNLIKELY(bytes > pool->max_small_bytes))
        pool->header.memory.release(pool->header.memory.context, block, bytes);
    else
        pool_release_small_block(pool, block, get_size_class(bytes));
}

void grow_small_cache_shrink_threshold_(struct grow_pool *pool, size_t capacity, size_t elem_size)
{
    pool->header.capacity = capacity;
    pool->header.elem_size = elem_size;
    pool->header.shrink_below =
        grow_get_policy_shrink_threshold(pool->header.policy, capacity, elem_size);
}

/* The context of a resize method that wraps `memory` and treats the inline storage as a block. */
struct inline_storage_adapter {
    const struct grow_memory *memory;
    void *inline_storage;
    size_t inline_bytes;
};

static void *adapter_resize_block(void *context, void *block, size_t bytes, size_t old_bytes,
                                  size_t preserved_bytes, size_t used_bytes)
{
    const struct inline_storage_adapter *adapter = context;
    const struct grow_memory *memory = adapter->memory;
    if (bytes == adapter->inline_bytes) {
        memcpy(adapter->inline_storage, block, preserved_bytes);
        memory->release(memory->context, block, old_bytes);
        return adapter->inline_storage;
    }
    if (block != adapter->inline_storage)
        return memory->resize(memory->context, block, bytes, old_bytes, preserved_bytes,
                              used_bytes);
    void *new_block = memory->resize(memory->context, nullptr, bytes, 0, 0, used_bytes);
    return new_block ? memcpy(new_block, block, preserved_bytes) : nullptr;
}

static void adapter_shift_bytes(void *context, void *destination, const void *source, size_t bytes)
{
    const struct inline_storage_adapter *adapter = context;
    adapter->memory->shift(adapter->memory->context, destination, source, bytes);
}

enum grow_status grow_small_apply_op_(struct grow_small_view_ *view, struct grow_pool *pool,
                                      void *inline_storage, size_t inline_capacity,
                                      size_t elem_size, enum grow_op op, size_t index, size_t count,
                                      const void *elements)
{
    if (!pool)
        return GROW_EINVAL;
    struct inline_storage_adapter adapter = {
        .memory = &pool->header.memory,
        .inline_storage = inline_storage,
        .inline_bytes = inline_capacity * elem_size,
    };
    const struct grow_memory adapted_memory = {
        .resize = adapter_resize_block,
        .shift = pool->header.memory.shift ? adapter_shift_bytes : nullptr,
        .context = &adapter,
    };
    struct grow_array array = {
        .data = view->data,
        .size = view->size,
        .capacity = view->capacity,
        .shrink_below = view->capacity > inline_capacity
                            ? grow_small_get_shrink_threshold_(pool, view->capacity, elem_size)
                            : 0,
        .elem_size = elem_size,
        .policy = pool->header.policy,
        .memory = inline_capacity ? &adapted_memory : &pool->header.memory,
    };
    const struct grow_operation operation = {.op = op, .index = index, .count = count};
    const enum grow_status status =
        grow_array_apply_small_op_(&array, inline_capacity, operation, elements);
    *view = (struct grow_small_view_){array.data, array.size, array.capacity};
    return status;
}
