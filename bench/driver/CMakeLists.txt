add_bench_library(driver bench_analysis bench_policy bench_subjects PkgConfig::ELF)
add_dependencies(bench_driver build_commit)
