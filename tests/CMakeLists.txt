if(GROWBENCH_TESTS)
  add_subdirectory(libgrow)
endif()
if(NOT GROWBENCH_TOOL)
  return()
endif()
set(bench_libraries bench_driver bench_profiler bench_report)

if(GROWBENCH_TESTS)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
  file(GLOB units CONFIGURE_DEPENDS unit/*_test.c)
  foreach(source ${units})
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE ${bench_libraries} PkgConfig::CMOCKA)
    add_test(NAME ${name} COMMAND ${name})
  endforeach()
  target_link_libraries(model_test PRIVATE libgrow_test_support)

  find_program(PYTHON python3 REQUIRED)
  # With `mode` slow, a module runs only its tests that are marked @slow; with quick, the others.
  function(add_cli_test name module mode)
    add_test(NAME ${name} COMMAND ${PYTHON} -B run_tests.py ${mode} ${module}
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/cli)
    file(SIZE ${CMAKE_CURRENT_SOURCE_DIR}/cli/${module}.py cost) # The largest modules start first.
    set_tests_properties(${name} PROPERTIES TIMEOUT 900 COST ${cost} LABELS ${mode} ENVIRONMENT
      "GROWBENCH_BUILD=${PROJECT_BINARY_DIR};GROWBENCH_SANITIZED=$<BOOL:${GROWBENCH_SANITIZE}>")
  endfunction()

  file(GLOB scripts CONFIGURE_DEPENDS cli/test_*.py)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scripts})
  if(GROWBENCH_SANITIZE)
    # Exclude tests of the build, the scripts and the docs, and tests that preload an allocator,
    # which ASan does not support.
    list(FILTER scripts EXCLUDE REGEX "test_(install|browser|trace_scripts|scripts|docs|readme|libgrow_clients|structure|build|headers)\\.py$")
    # Exclude modules that test only code that test_count, test_policy_specs and test_record cover.
    list(FILTER scripts EXCLUDE REGEX "test_(policy_scenarios|prediction)\\.py$")
  endif()
  foreach(script ${scripts})
    cmake_path(GET script STEM module)
    file(STRINGS ${script} slow_marks REGEX "^ *@slow")
    if(NOT module STREQUAL test_browser)
      add_cli_test(${module} ${module} quick)
    endif()
    if(slow_marks AND NOT GROWBENCH_SANITIZE)
      add_cli_test(${module}_slow ${module} slow)
    endif()
  endforeach()

  get_property(libgrow_targets DIRECTORY libgrow PROPERTY BUILDSYSTEM_TARGETS)
  get_property(unit_targets DIRECTORY PROPERTY BUILDSYSTEM_TARGETS)
  add_custom_target(tests)
  add_dependencies(tests tool ${libgrow_targets} ${unit_targets})
endif()

# Without libFuzzer the targets are still compiled, so that compilers and linters check them.
add_custom_target(fuzzers)
foreach(name trace policy_fit histogram spec measurements log)
  if(GROWBENCH_FUZZ)
    add_executable(fuzz_${name} fuzz/${name}.c)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT fuzz/${name}.c)
  endif()
  target_link_libraries(fuzz_${name} PRIVATE ${bench_libraries})
  add_dependencies(fuzzers fuzz_${name})
endforeach()

# The CLI tests compile programs/*.c at run time. This target provides the flags for the linters.
file(GLOB programs CONFIGURE_DEPENDS programs/*.c)
add_library(test_programs OBJECT EXCLUDE_FROM_ALL ${programs})
target_compile_features(test_programs PRIVATE c_std_23)
target_compile_definitions(test_programs PRIVATE _GNU_SOURCE)
