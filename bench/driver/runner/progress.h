/*
 * Prints progress and the remaining time to standard error. On a terminal it updates one line in
 * place; otherwise it prints a line every LOG_INTERVAL_SECONDS.
 */
#ifndef DRIVER_RUNNER_PROGRESS_H
#define DRIVER_RUNNER_PROGRESS_H

struct progress {
    const char *label;
    double total_cost, completed_cost; /* Estimated costs, both in the same arbitrary unit. */
    double start_seconds, last_update_seconds; /* From get_monotonic_seconds(). */
};

/* Returns a progress indicator whose timer starts now. `label` must outlive the returned value. */
struct progress progress_start(const char *label, double total_cost);

/*
 * Adds `cost` to `progress->completed_cost`, and prints the progress if the update interval has
 * elapsed.
 */
void progress_add_cost(struct progress *progress, double cost);

/* Erases the progress line from a terminal. */
void progress_finish(const struct progress *progress);

#endif
