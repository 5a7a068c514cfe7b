#include "report/chart/gnuplot_script.h"

void gnuplot_script_init(struct gnuplot_script *script)
{
    *script =
        (struct gnuplot_script){.source = g_string_new(nullptr),
                                .texts = g_ptr_array_new_with_free_func(g_free),
                                .layers = g_array_new(false, false, sizeof(struct plot_layer))};
}

void gnuplot_script_clear(struct gnuplot_script *script)
{
    g_string_free(script->source, true);
    g_ptr_array_unref(script->texts);
    g_array_unref(script->layers);
}

void gnuplot_append_source(struct gnuplot_script *script, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(script->source, format, arguments);
    va_end(arguments);
}

void gnuplot_append_text(struct gnuplot_script *script, const char *text, size_t max_length)
{
    const size_t length = (size_t)g_utf8_strlen(text, -1), quote_offset = script->source->len;
    const bool is_truncated = length > max_length;
    g_autofree char *prefix =
        g_utf8_substring(text, 0, (glong)(is_truncated ? max_length - 1 : length));
    gnuplot_append_source(script, "'~%u~", script->texts->len);
    g_ptr_array_add(script->texts, g_strconcat(prefix, is_truncated ? "\u2026" : "", nullptr));
    while (script->source->len - quote_offset <= MIN(length, max_length))
        g_string_append_c(script->source, 'x');
    g_string_append(script->source, "' ");
}

void gnuplot_register_layer(struct gnuplot_script *script, struct plot_layer layer)
{
    g_array_append_val(script->layers, layer);
}
