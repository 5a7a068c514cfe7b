#include "driver/runner/progress.h"

#include "util/clock.h"

#include <glib.h>
#include <math.h>
#include <unistd.h>

constexpr double TERMINAL_INTERVAL_SECONDS = 0.25;
constexpr double LOG_INTERVAL_SECONDS = 10;

#define ERASE_TO_END_OF_LINE "\033[K"

struct progress progress_start(const char *label, double total_cost)
{
    const double now = get_monotonic_seconds();
    return (struct progress){
        .label = label, .total_cost = total_cost, .start_seconds = now, .last_update_seconds = now};
}

void progress_add_cost(struct progress *progress, double cost)
{
    const bool is_terminal = isatty(STDERR_FILENO);
    const double interval_seconds = is_terminal ? TERMINAL_INTERVAL_SECONDS : LOG_INTERVAL_SECONDS;
    const double now = get_monotonic_seconds();
    progress->completed_cost += cost;
    if (now - progress->last_update_seconds < interval_seconds || progress->completed_cost <= 0)
        return;
    progress->last_update_seconds = now;

    const double fraction = fmin(1, progress->completed_cost / progress->total_cost);
    const double remaining_seconds = (now - progress->start_seconds) * (1 - fraction) / fraction;
    g_printerr("%s%s: %.0f%%, about %.0f s left%s", is_terminal ? "\r" : "", progress->label,
               100 * fraction, ceil(remaining_seconds), is_terminal ? ERASE_TO_END_OF_LINE : "\n");
}

void progress_finish(const struct progress *progress)
{
    const bool has_printed = progress->last_update_seconds > progress->start_seconds;
    if (has_printed && isatty(STDERR_FILENO))
        g_printerr("\r" ERASE_TO_END_OF_LINE);
}
