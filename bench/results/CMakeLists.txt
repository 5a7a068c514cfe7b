add_bench_library(results bench_protocol PkgConfig::JANSSON)
