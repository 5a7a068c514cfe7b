add_bench_library(policy bench_model ${CMAKE_DL_LIBS})
# A compiled policy or subject resolves these symbols in the executable that loads it.
file(CONFIGURE OUTPUT exported.list CONTENT "{ grow_*; subject_fail; };\n")
target_link_options(bench_policy INTERFACE "LINKER:--dynamic-list=${CMAKE_CURRENT_BINARY_DIR}/exported.list")
