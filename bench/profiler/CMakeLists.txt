add_bench_library(profiler bench_policy bench_results PkgConfig::ELF ${DEMANGLING_LIBRARY})

file(GLOB_RECURSE preload_sources CONFIGURE_DEPENDS preload/*.c)
add_preload_library(growbench-record ${preload_sources})
target_compile_options(growbench-record PRIVATE -fvisibility=hidden -fno-plt)
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
  set_target_properties(growbench-record PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON)
endif()
# -static-libgcc: a private unwinder shares no lock with the program's exception handling.
# -Bsymbolic-functions: `malloc` in the profiler is its own, even if the program defines one.
target_link_options(growbench-record PRIVATE -static-libgcc LINKER:-z,now LINKER:-Bsymbolic-functions)
