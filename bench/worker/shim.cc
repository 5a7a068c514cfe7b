#include "worker/shim.h"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <limits>
#include <vector>

namespace
{

/*
 * Uses only the API that Google Benchmark 1.7 and 1.9 have in common. A skipped run is detected by
 * its missing counter.
 */
struct ResultCollector : benchmark::BenchmarkReporter {
    shim_result result{};
    int result_count = 0;

    bool ReportContext(const Context & /*context*/) override
    {
        return true;
    }

    void ReportRuns(const std::vector<Run> &reports) override
    {
        for (const Run &report : reports) {
            auto counter = report.counters.find("min_ns");
            if (counter != report.counters.end()) {
                result = {report.GetAdjustedRealTime(), counter->second.value};
                result_count++;
            }
        }
    }
};

struct BatchCallback {
    double (*run_batch)(void *);
    void *user_data;
} batch_callback;

void run_batches(benchmark::State &state)
{
    double min_ns = std::numeric_limits<double>::infinity();
    while (state.KeepRunning()) {
        const double batch_ns = batch_callback.run_batch(batch_callback.user_data);
        state.SetIterationTime(batch_ns * 1e-9);
        min_ns = std::min(min_ns, batch_ns);
    }
    state.counters["min_ns"] = min_ns;
}

} // namespace

bool shim_measure_batches(double (*run_batch)(void *), void *user_data, size_t batch_count,
                          shim_result *result)
{
    batch_callback = {run_batch, user_data};
    benchmark::RegisterBenchmark("case", run_batches)
        ->UseManualTime()
        ->Unit(benchmark::kNanosecond)
        ->Iterations(static_cast<benchmark::IterationCount>(batch_count));
    ResultCollector collector;
    benchmark::RunSpecifiedBenchmarks(&collector, ".");
    *result = collector.result;
    return collector.result_count == 1;
}
