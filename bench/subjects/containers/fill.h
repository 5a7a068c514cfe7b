/*
 * Stores `count` copies of `*item` at `first`, for containers with no fill operation. The loop
 * state is in locals, which cannot alias the elements, so the stores force no reloads.
 */
#define FILL_ELEMENTS(first, item, count)                                                          \
    for (ITEM *cursor_ = (first), *end_ = (count) ? cursor_ + (count) : cursor_, value_ = *(item); \
         cursor_ != end_; cursor_++)                                                               \
    *cursor_ = value_
