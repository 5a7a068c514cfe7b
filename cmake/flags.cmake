if(GROWBENCH_TOOL)
  enable_language(CXX)
endif()
set(CMAKE_C_STANDARD 23)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# CCACHE_BASEDIR makes paths relative, so the gate's checkout of a base commit shares cache entries.
find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_C_COMPILER_LAUNCHER)
  set(CMAKE_C_COMPILER_LAUNCHER env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" CCACHE_DEPEND=1
    "CCACHE_COMPILERCHECK=%compiler% -v" ${CCACHE})
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_C_COMPILER_LAUNCHER})
endif()

# These flags apply to every subject. They precede the user's flags, which can override them.
# Without the alignment flags, code placement can change a loop's run time by a third or more.
set(optimization_flags "-O2 -DNDEBUG -falign-functions=64 -falign-loops=64")
set(timing_flags "${optimization_flags}")
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
  # If a loop is entered by a jump, GCC aligns its head with -falign-jumps, not -falign-loops.
  string(APPEND timing_flags " -falign-jumps=64")
endif()
if(GROWBENCH_SANITIZE OR GROWBENCH_FUZZ)
  set(timing_flags "-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all")
endif()
if(GROWBENCH_FUZZ)
  string(APPEND timing_flags " -fsanitize=fuzzer-no-link")
endif()
string(STRIP "${timing_flags} ${CMAKE_C_FLAGS}" CMAKE_C_FLAGS)
set(CMAKE_CXX_FLAGS "${timing_flags} ${CMAKE_CXX_FLAGS}")

add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-missing-field-initializers
  $<$<BOOL:${GROWBENCH_WERROR}>:-Werror>)
