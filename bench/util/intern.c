#include "util/intern.h"

#include <glib.h>

/* Avoids g_intern_string, whose memory use is quadratic in the number of strings. */
const char *intern_string(const char *text)
{
    static GMutex mutex;
    static GStringChunk *strings;
    g_mutex_lock(&mutex);
    if (!strings)
        strings = g_string_chunk_new(4096);
    const char *interned = g_string_chunk_insert_const(strings, text);
    g_mutex_unlock(&mutex);
    return interned;
}
