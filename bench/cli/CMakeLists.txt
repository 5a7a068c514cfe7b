file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(growbench ${sources})
target_link_libraries(growbench PRIVATE bench_driver bench_profiler bench_report)
if(GROWBENCH_SANITIZE AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
  # Static runtimes start and fork faster. A worker cannot use them: growbench-heap.so must precede
  # ASan's malloc.
  target_link_options(growbench PRIVATE -static-libasan -static-libubsan)
endif()
add_dependencies(growbench growbench-record)
add_dependencies(tool growbench)
install(TARGETS growbench)
