add_bench_library(util grow_exported PkgConfig::GLIB ${CSV_LIBRARY} m)
target_include_directories(bench_util PUBLIC .. ${PROJECT_BINARY_DIR}/bench)
target_compile_definitions(bench_util PUBLIC _GNU_SOURCE)
