/* Fuzzes `verify`: reads a trace or a capacity sequence, fits a policy, and parses the spec. */
#include "fuzz.h"
#include "policy/fit/fit.h"
#include "policy/spec.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = nullptr;
    g_autoptr(Workload) trace = workload_open_capacity_trace(write_input_file(data, size), &error);
    g_autofree char *spec = trace ? fit_policy_to_trace(trace, trace->elem_size, &error) : nullptr;
    check_error_contract(spec, error);
    union policy_storage storage;
    if (spec && !policy_parse_builtin(spec, &storage, nullptr, nullptr))
        abort();
    return 0;
}
