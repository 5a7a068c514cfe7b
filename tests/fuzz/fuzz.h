/* Shared functions for the libFuzzer targets. Each check aborts on failure. */
#ifndef FUZZ_H
#define FUZZ_H

#include "model/simulation.h"
#include "util/memory_file.h"

#include <stdlib.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Checks that `error` is set if and only if `ok` is false. */
static inline void check_error_contract(bool ok, const GError *error)
{
    if (ok == (error != nullptr))
        abort();
}

/*
 * Writes `size` bytes of `data` to an in-memory file, and returns the file's path. The next call
 * overwrites the file.
 */
static inline const char *write_input_file(const uint8_t *data, size_t size)
{
    static int fd = -1;
    static char *path;
    if (fd < 0) {
        fd = memory_file_new("", 0, nullptr);
        path = memory_file_get_path(fd);
    }
    if (ftruncate(fd, 0) != 0 || pwrite(fd, data, size, 0) != (ssize_t)size)
        abort();
    return path;
}

/*
 * Aborts if `simulation->error` has the exit status EXIT_FINDING, or if there is no error and
 * METRIC_SIZE exceeds METRIC_CAPACITY.
 */
static inline void check_simulation_result(const struct simulation *simulation)
{
    const bool is_valid =
        simulation->error
            ? error_get_exit_status(simulation->error) != EXIT_FINDING
            : simulation->counters[METRIC_SIZE] <= simulation->counters[METRIC_CAPACITY];
    if (!is_valid)
        abort();
}

/*
 * Opens the workload `spec`, and simulates it at size `n` with built-in policies. For any input
 * that the reader accepts, the model must compute valid counters or report an overflow.
 */
static inline void simulate_workload_spec(const char *spec, size_t n)
{
    g_autoptr(GError) error = nullptr;
    g_autoptr(Workload) workload = workload_open(spec, nullptr, &error);
    check_error_contract(workload, error);
    if (!workload)
        return;
    struct simulation simulations[] = {
        {.model.config = {grow_policy_find("cpython"), workload->elem_size, GROW_LAYOUT_FLAT}},
        {.model.config = {grow_policy_find("exact-fit"), workload->elem_size, GROW_LAYOUT_FLAT}},
        {.model.config = {grow_policy_find("doubling"), workload->elem_size, GROW_LAYOUT_RING}},
    };
    const bool ok = simulate_workload(workload, n, simulations, G_N_ELEMENTS(simulations), &error);
    check_error_contract(ok, error);
    for (size_t i = 0; i < G_N_ELEMENTS(simulations); i++) {
        check_simulation_result(&simulations[i]);
        simulation_clear(&simulations[i]);
    }
}

#endif
