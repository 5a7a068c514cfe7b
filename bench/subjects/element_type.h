/*
 * Declares ITEM, the element type of ITEM_BYTES bytes. This header precedes the adapter, which may
 * use the type. It includes no other header, because the adapter may define feature test macros.
 */
#ifndef SUBJECT_ITEM_DECLARED
#define SUBJECT_ITEM_DECLARED

/*
 * SIZED(name) expands to growbench_NAME_BYTES. The prefix avoids collisions with the user's code in
 * the same translation unit, and the suffix lets a module contain several element sizes.
 */
#define SUBJECT_CONCAT_TOKENS_(name, bytes) name##bytes
#define SUBJECT_CONCAT_TOKENS(name, bytes) SUBJECT_CONCAT_TOKENS_(name, bytes)
#define SIZED(name) SUBJECT_CONCAT_TOKENS(growbench_##name##_, ITEM_BYTES)
#define ITEM SIZED(element)

#if ITEM_BYTES == 1
typedef __UINT8_TYPE__ ITEM;
#elif ITEM_BYTES == 2
typedef __UINT16_TYPE__ ITEM;
#elif ITEM_BYTES == 4
typedef __UINT32_TYPE__ ITEM;
#elif ITEM_BYTES == 8
typedef __UINT64_TYPE__ ITEM;
#elif ITEM_BYTES % 8
typedef struct {
    __UINT32_TYPE__ words[ITEM_BYTES / 4];
} ITEM;
#else
typedef struct {
    __UINT64_TYPE__ words[ITEM_BYTES / 8];
} ITEM;
#endif

#ifdef __cplusplus
static_assert(sizeof(ITEM) == ITEM_BYTES, "ITEM_BYTES is not a supported element size");
#else
_Static_assert(sizeof(ITEM) == ITEM_BYTES, "ITEM_BYTES is not a supported element size");
#endif
#endif
