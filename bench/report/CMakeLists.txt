add_bench_library(report bench_analysis PkgConfig::SMARTCOLS)
