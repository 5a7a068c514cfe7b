add_library(bench_worker OBJECT allocator_check.c config.c module.c reply.c scratch.c step_cursor.c timer.c watchdog.c)
target_link_libraries(bench_worker PUBLIC bench_policy bench_subjects)
# Symbols are bound at startup, so that lazy binding is never part of a cold measurement.
target_link_options(bench_worker INTERFACE LINKER:-z,now LINKER:--as-needed)
# Every subject's process loads the C++ runtime, so that their memory metrics are comparable.
target_link_libraries(bench_worker INTERFACE "-Wl,--push-state,--no-as-needed,-lstdc++,-lm,-lgcc_s,--pop-state")
# A small-array module that is compiled on demand resolves its libgrow symbols in the worker.
target_link_options(bench_worker INTERFACE LINKER:--undefined=grow_small_expand_for_append_)

add_executable(growbench-timed timed.c aging.c shim.cc)
target_link_libraries(growbench-timed PRIVATE bench_worker benchmark::benchmark)
set_target_properties(growbench-timed PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

add_executable(growbench-once once.c counters.c lockstep.c memory_usage.c slot_size.c stepper.c)
target_link_libraries(growbench-once PRIVATE bench_worker)
set_target_properties(growbench-once PROPERTIES LINKER_LANGUAGE CXX)

add_preload_library(growbench-heap heap_tracker.c)
add_preload_library(growbench-huge huge_pages.c)
# The library's constructor must be the first caller of malloc, on a stack that lazy binding has
# not written to.
target_link_options(growbench-huge PRIVATE LINKER:-z,initfirst LINKER:-z,now)

add_dependencies(workers growbench-timed growbench-once growbench-heap growbench-huge)
install(TARGETS growbench-timed growbench-once DESTINATION ${workers_directory})
