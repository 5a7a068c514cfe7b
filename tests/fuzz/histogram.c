/* Fuzzes the histogram reader and the model. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *spec = g_strconcat("lengths:", write_input_file(data, size), nullptr);
    simulate_workload_spec(spec, 0);
    return 0;
}
