# Benchmarks of libgrow's public API that do not use the harness. `make standalone` runs them.
add_executable(append-benchmark EXCLUDE_FROM_ALL append_benchmark.cc ../worker/aging.c)
target_include_directories(append-benchmark PRIVATE ..)
target_link_libraries(append-benchmark PRIVATE grow PkgConfig::GLIB)

add_executable(api-benchmark EXCLUDE_FROM_ALL api_benchmark.c pool_benchmark.c pool_patterns.c)
target_compile_definitions(api-benchmark PRIVATE _GNU_SOURCE)
target_link_libraries(api-benchmark PRIVATE grow m)

add_executable(application-benchmark EXCLUDE_FROM_ALL application_benchmark.cc)
target_link_libraries(application-benchmark PRIVATE grow)
target_compile_options(application-benchmark PRIVATE -Wno-cpp) # Debian's Abseil includes <ciso646>.

if(TARGET container-llvm-small-vector)
  target_link_libraries(append-benchmark PRIVATE container-llvm-small-vector)
  target_link_libraries(application-benchmark PRIVATE container-llvm-small-vector)
endif()
