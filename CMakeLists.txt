cmake_minimum_required(VERSION 4.4)
project(growbench VERSION 1.0.0 LANGUAGES C
  DESCRIPTION "A benchmark suite for dynamic-array resize strategies")

if((CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_C_COMPILER_VERSION VERSION_LESS 16)
   OR (CMAKE_C_COMPILER_ID STREQUAL "Clang" AND CMAKE_C_COMPILER_VERSION VERSION_LESS 22))
  message(FATAL_ERROR "growbench needs GCC 16 or Clang 22, and ${CMAKE_C_COMPILER} is "
    "${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}. Run make clean, and name another in CC and CXX.")
endif()

# Inside another project, only libgrow is built, and it needs nothing but the C library.
option(GROWBENCH_TOOL "Build the command and its workers" ${PROJECT_IS_TOP_LEVEL})
option(GROWBENCH_TESTS "Build the tests" OFF)
option(GROWBENCH_WORKERS_ALL_SIZES "Make the target workers build every element size of every layout" OFF)
option(GROWBENCH_WERROR "Treat warnings as errors" OFF)
option(GROWBENCH_SANITIZE "Build with ASan and UBSan" OFF)
option(GROWBENCH_FUZZ "Build the libFuzzer targets (Clang only)" OFF)

include(GNUInstallDirs)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/flags.cmake)
endif()

add_subdirectory(src)
if(GROWBENCH_TOOL)
  add_subdirectory(bench)
  include(cmake/package.cmake)
endif()
if(GROWBENCH_TESTS OR GROWBENCH_FUZZ)
  enable_testing()
  add_subdirectory(tests)
endif()
