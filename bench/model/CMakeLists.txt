add_bench_library(model bench_workload)
target_include_directories(bench_model PUBLIC ${PROJECT_SOURCE_DIR}/src) # For the planner.
