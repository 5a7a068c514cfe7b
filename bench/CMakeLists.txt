find_package(PkgConfig REQUIRED)
find_package(benchmark 1.7 REQUIRED)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0>=2.70)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(SMARTCOLS REQUIRED IMPORTED_TARGET smartcols)
pkg_check_modules(ELF REQUIRED IMPORTED_TARGET libdw libelf)
find_library(CSV_LIBRARY csv REQUIRED)
find_library(DEMANGLING_LIBRARY iberty REQUIRED)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(workers_directory ${CMAKE_INSTALL_LIBEXECDIR}/growbench)
set(data_directory ${CMAKE_INSTALL_DATADIR}/growbench)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/data ${PROJECT_BINARY_DIR}/data SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)

string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(STRIP "${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${build_type}}" flags)
string(REPLACE "\"" "'" flags "${flags}")
# A module's calls to its own code are direct, as a program's are.
set(module_compile_flags -fvisibility=hidden -fno-semantic-interposition)
set(module_link_flags -Wl,-Bsymbolic -Wl,--exclude-libs,ALL -Wl,--as-needed)
string(JOIN " " module_flags ${optimization_flags} -fPIC -shared ${module_compile_flags} ${module_link_flags})
foreach(part WORKERS:${workers_directory} DATA:${data_directory} HEADERS:${CMAKE_INSTALL_INCLUDEDIR})
  string(REPLACE ":" ";" part ${part})
  list(GET part 0 name)
  list(GET part 1 directory)
  cmake_path(ABSOLUTE_PATH directory BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  file(RELATIVE_PATH installed_${name} ${CMAKE_INSTALL_FULL_BINDIR} ${directory})
endforeach()
set(GROWBENCH_CHART_JS /usr/share/javascript/chart.js/chart.min.js CACHE FILEPATH "Chart.js 3, for report.html")
file(CONFIGURE OUTPUT build_config.h CONTENT [[
#define BUILD_VERSION "@PROJECT_VERSION@"
#define BUILD_COMPILER "@CMAKE_C_COMPILER_ID@ @CMAKE_C_COMPILER_VERSION@"
#define BUILD_FLAGS "@flags@"
#define BUILD_MODULE_FLAGS "@module_flags@"
#define BUILD_BENCHMARK_VERSION "@benchmark_VERSION@"
#define BUILD_CMAKE "@CMAKE_COMMAND@"
#define BUILD_CHART_JS "@GROWBENCH_CHART_JS@"
#define INSTALLED_WORKERS "@installed_WORKERS@"
#define INSTALLED_DATA "@installed_DATA@"
#define INSTALLED_HEADERS "@installed_HEADERS@"
]] @ONLY)
add_custom_target(build_commit BYPRODUCTS build_commit.h
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/build_commit.h
          -P ${PROJECT_SOURCE_DIR}/cmake/build_commit.cmake VERBATIM)

# Defines bench_NAME from the C files in and below the current directory, except in preload/. The
# remaining arguments are its dependencies. tests/cli/test_structure.py checks the includes.
function(add_bench_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
  list(FILTER sources EXCLUDE REGEX "^preload/")
  add_library(bench_${name} STATIC ${sources})
  target_link_libraries(bench_${name} PUBLIC ${ARGN})
endfunction()

# Defines a library for LD_PRELOAD. It interposes malloc, so it cannot use a sanitizer.
function(add_preload_library name)
  add_library(${name} MODULE ${ARGN})
  set_target_properties(${name} PROPERTIES PREFIX "")
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/bench)
  target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
  target_compile_options(${name} PRIVATE -fno-sanitize=all -fno-builtin)
  target_link_options(${name} PRIVATE -fno-sanitize=all)
  target_link_libraries(${name} PRIVATE ${CMAKE_DL_LIBS})
  install(TARGETS ${name} DESTINATION ${workers_directory})
endfunction()

# `make` builds `tool`, the gate builds `workers` of a base commit, and `make install` adds `modules`.
add_custom_target(tool)
add_custom_target(workers)
add_custom_target(modules)
add_dependencies(tool workers)

foreach(directory util protocol workload model policy subjects worker results analysis driver profiler
    report cli standalone)
  add_subdirectory(${directory})
endforeach()

install(DIRECTORY ${PROJECT_SOURCE_DIR}/data/ DESTINATION ${data_directory})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/scripts/record DESTINATION ${data_directory}
  USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
