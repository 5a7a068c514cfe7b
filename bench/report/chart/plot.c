#include "report/chart/plot.h"

#include "report/chart/layout.h"
#include "report/chart/svg.h"
#include "util/memory_file.h"
#include "util/subprocess.h"

#include <string.h>
#include <unistd.h>

constexpr int CHARTS_PER_THREAD = 8;

/* The charts that one gnuplot process renders: every `stride`th one, from `first_index`. */
struct plot_batch {
    GPtrArray *charts;
    size_t first_index, stride;
    GThread *thread;
    GError *error;
};

/*
 * Returns a new string with gnuplot's standard output for the script `source`, or NULL on an error.
 * The timeout is 60 + `chart_count` seconds.
 */
static char *run_gnuplot(const GString *source, size_t chart_count, GError **error)
{
    const int fd = memory_file_new(source->str, source->len, error);
    if (fd < 0)
        return nullptr;
    g_autofree char *path = memory_file_get_path(fd);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", true);
    const struct subprocess_options options = {
        .argv = (const char *[]){"gnuplot", "--default-settings", path, nullptr},
        .environment = environment,
        .timeout_seconds = 60 + (double)chart_count};
    char *output = subprocess_run(&options, nullptr, error);
    close(fd);
    return output;
}

/*
 * A GThreadFunc that renders the charts of `user_data`, a struct plot_batch. Sets the batch's
 * `error` on failure.
 */
static void *render_chart_batch(void *user_data)
{
    struct plot_batch *batch = user_data;
    g_autoptr(GArray) scripts = g_array_new(false, false, sizeof(struct gnuplot_script));
    g_array_set_clear_func(scripts, (GDestroyNotify)gnuplot_script_clear);
    g_autoptr(GString) source = g_string_new(nullptr);
    for (size_t i = batch->first_index; i < batch->charts->len; i += batch->stride) {
        const struct gnuplot_script script = chart_build_script(batch->charts->pdata[i]);
        g_string_append(source, script.source->str);
        g_array_append_val(scripts, script);
    }

    g_autofree char *output = run_gnuplot(source, scripts->len, &batch->error);
    const char *end = output;
    for (size_t i = 0; output && i < scripts->len; i++) {
        const char *start = strstr(end, "<svg");
        end = start ? strstr(start, "</svg>") : nullptr;
        if (!end) {
            g_set_error(&batch->error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED,
                        "gnuplot drew %zu of %u charts", i, scripts->len);
            break;
        }
        g_autofree char *svg = g_strndup(start, (size_t)(end - start) + strlen("</svg>"));
        chart_set_svg(batch->charts->pdata[batch->first_index + i * batch->stride],
                      &g_array_index(scripts, struct gnuplot_script, i), svg);
    }
    return nullptr;
}

bool plot_charts(GPtrArray *charts, GError **error)
{
    const size_t batch_count =
        MIN(g_get_num_processors(), (charts->len + CHARTS_PER_THREAD - 1) / CHARTS_PER_THREAD);
    g_autofree struct plot_batch *batches = g_new(struct plot_batch, batch_count);
    for (size_t i = 0; i < batch_count; i++) {
        batches[i] = (struct plot_batch){.charts = charts, .first_index = i, .stride = batch_count};
        batches[i].thread = g_thread_new("plot", render_chart_batch, &batches[i]);
    }
    bool ok = true;
    for (size_t i = 0; i < batch_count; i++) {
        g_thread_join(batches[i].thread);
        if (batches[i].error) {
            /* Propagates only the first error. */
            g_propagate_error(ok ? error : nullptr, batches[i].error);
            ok = false;
        }
    }
    return ok;
}
