#include "profiler/preload/python/names.h"

#include "profiler/preload/log_tree.h"

/* The offsets of `co_filename` and `co_qualname` after the object header. */
constexpr int CODE_PATH_OFFSET = 96;
constexpr int CODE_NAME_OFFSET = 112;

/* A longer name keeps its end, which has the file's base name. */
constexpr int MAX_TEXT_LENGTH = 200;
constexpr int MAX_UTF8_BYTES = 4;
constexpr int TEXT_CAPACITY = MAX_TEXT_LENGTH * MAX_UTF8_BYTES + LOG_TEXT_CHUNK_BYTES;

/*
 * Writes the Python string `text` to `result` as UTF-8, padded with zeros. PyUnicode_AsUTF8 would
 * allocate, and the C library's encoders depend on the program's locale.
 */
static void encode_text(const struct python_object *text, char result[static TEXT_CAPACITY])
{
    memset(result, 0, TEXT_CAPACITY);
    const ssize_t length = PyUnicode_GetLength(text);
    for (ssize_t i = MAX(0, length - MAX_TEXT_LENGTH); i < length; i++) {
        const uint32_t code_point = PyUnicode_ReadChar(text, i);
        int trailing_count = (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
        const uint32_t prefix = trailing_count ? 0xff80U >> trailing_count : 0;
        *result++ = (char)(prefix | code_point >> 6 * trailing_count);
        while (trailing_count--)
            *result++ = (char)(0x80 | (code_point >> 6 * trailing_count & 0x3f));
    }
}

/* Returns the ID of the last TEXT node of `text`, or 0 if `text` is empty or the log is full. */
static uint32_t intern_text(const char text[static TEXT_CAPACITY])
{
    uint32_t id = 0;
    for (const char *chunk = text; *chunk; chunk += LOG_TEXT_CHUNK_BYTES) {
        struct log_key key = {.parent_id = id, .kind = NODE_TEXT};
        memcpy((char *)&key + LOG_TEXT_CHUNK_OFFSET, chunk, LOG_TEXT_CHUNK_BYTES);
        id = tree_intern_node(key, nullptr);
        if (!id || !chunk[LOG_TEXT_CHUNK_BYTES - 1])
            break;
    }
    return id;
}

static bool is_standard_library_path(const char *path)
{
    if (strstr(path, "<frozen ") == path)
        return true;
    return (strstr(path, "/lib/python3.") || strstr(path, "/lib64/python3.")) &&
           !strstr(path, "-packages/");
}

struct python_code_names python_intern_code_names(const struct python_object *code)
{
    char text[TEXT_CAPACITY];
    encode_text(python_read_pointer(code, python.header_bytes + CODE_PATH_OFFSET), text);
    struct python_code_names names = {.path_text_id = intern_text(text),
                                      .is_standard_library = is_standard_library_path(text)};
    encode_text(python_read_pointer(code, python.header_bytes + CODE_NAME_OFFSET), text);
    names.name_text_id = intern_text(text);
    return names;
}

bool python_code_has_path_suffix(const struct python_object *code, const char *suffix)
{
    /* The path is NULL if the construction of `code` failed. */
    const struct python_object *path =
        python_read_pointer(code, python.header_bytes + CODE_PATH_OFFSET);
    const ssize_t suffix_length = (ssize_t)strlen(suffix);
    const ssize_t start = path ? PyUnicode_GetLength(path) - suffix_length : -1;
    for (ssize_t i = 0; start >= 0 && i < suffix_length; i++) {
        if (PyUnicode_ReadChar(path, start + i) != (unsigned char)suffix[i])
            return false;
    }
    return start >= 0;
}
