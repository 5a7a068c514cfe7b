add_library(bench_subjects STATIC catalog.c)
target_link_libraries(bench_subjects PUBLIC bench_protocol)

# Every subject is a module that a worker loads, as a user's adapter is. growbench-NAME.so has the
# element sizes that the default commands use. Each other size is a module growbench-NAME.SIZE.so,
# which `make` omits, and which driver/build/builtin_modules.c builds when a case first needs it.
set(default_suite_path ${PROJECT_SOURCE_DIR}/data/suites/default.ini)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ../protocol/element_sizes.def containers/all.def ${default_suite_path})
file(STRINGS ../protocol/element_sizes.def all_sizes REGEX "^ELEMENT_SIZE")
list(TRANSFORM all_sizes REPLACE "ELEMENT_SIZE.([0-9]+).*" "\\1")
file(STRINGS ${default_suite_path} default_subjects REGEX "^(peer|layout)=")
string(REPLACE ":" "-" default_subjects "${default_subjects}")
string(REGEX REPLACE "[=,]" ";" default_subjects "${default_subjects}")
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND NOT GROWBENCH_SANITIZE)
  # GCC inlines less in a large translation unit. A built-in module has several element sizes, and
  # must be optimized like a user's module, which has one.
  list(APPEND module_compile_flags --param=large-unit-insns=1000000)
endif()
if(GROWBENCH_SANITIZE)
  # Without inlining, the sanitizers instrument each op once instead of once per loop.
  list(APPEND module_compile_flags -Og -fno-inline "-DSUBJECT_INLINE=static inline")
endif()

# Adds the target growbench-MODULE. The remaining arguments are its element sizes.
function(add_module module adapter dependencies)
  list(TRANSFORM ARGN REPLACE ".+" "#define ITEM_BYTES \\0\n#include \"subjects/instantiate_loops.h\"\n")
  list(JOIN ARGN "" instantiations)
  cmake_path(GET adapter EXTENSION extension)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/modules/${module}${extension})
  file(CONFIGURE OUTPUT ${source} CONTENT "#include \"subjects/${adapter}\" // NOLINT\n${instantiations}")
  add_library(growbench-${module} MODULE ${source})
  set_target_properties(growbench-${module} PROPERTIES PREFIX "")
  target_include_directories(growbench-${module} PRIVATE ..)
  target_compile_options(growbench-${module} PRIVATE ${module_compile_flags})
  target_link_options(growbench-${module} PRIVATE ${module_link_flags})
  target_link_libraries(growbench-${module} PRIVATE grow PkgConfig::GLIB ${dependencies})
  add_dependencies(modules growbench-${module})
  install(TARGETS growbench-${module} DESTINATION ${workers_directory} OPTIONAL)
endfunction()

# Adds the modules of a subject. Sets `extra_modules` to the targets of its on-demand sizes.
function(add_subject name adapter dependencies)
  if(name MATCHES "^(flat|reference)$")
    set(default_sizes ${all_sizes}) # Flat policies and adapters need no on-demand build.
  elseif(name IN_LIST default_subjects)
    set(default_sizes 1 4 8)
  else()
    set(default_sizes 8)
  endif()
  set(extra_sizes ${all_sizes})
  list(REMOVE_ITEM extra_sizes ${default_sizes})

  add_module(${name} ${adapter} "${dependencies}" ${default_sizes})
  add_dependencies(tool growbench-${name})
  foreach(size IN LISTS extra_sizes)
    add_module(${name}.${size} ${adapter} "${dependencies}" ${size})
    set_target_properties(growbench-${name}.${size} PROPERTIES LINK_DEPENDS $<TARGET_FILE:growbench-${name}>)
    add_dependencies(growbench-${name}.${size} growbench-${name})
  endforeach()
  list(TRANSFORM extra_sizes PREPEND growbench-${name}. OUTPUT_VARIABLE extra_modules)
  set_property(DIRECTORY APPEND PROPERTY on_demand_modules ${extra_modules})
  # The on-demand modules have the same inputs as the default one, so relinking it invalidates them.
  list(TRANSFORM extra_modules REPLACE ".+" "${PROJECT_BINARY_DIR}/\\0.so" OUTPUT_VARIABLE files)
  add_custom_command(TARGET growbench-${name} POST_BUILD COMMAND rm -f ${files} VERBATIM)
  return(PROPAGATE extra_modules)
endfunction()

file(GLOB layouts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} layouts/*.c)
foreach(adapter ${layouts} reference.c)
  cmake_path(GET adapter STEM name)
  add_subject(${name} ${adapter} "")
  add_dependencies(workers growbench-${name})
  if(GROWBENCH_WORKERS_ALL_SIZES AND extra_modules)
    add_dependencies(workers ${extra_modules})
  endif()
endforeach()

# Debian installs some libraries under a versioned prefix, such as /usr/lib/llvm-14.
file(GLOB versioned_include_directories LIST_DIRECTORIES true /usr/lib/*-[0-9]*/include)
list(SORT versioned_include_directories COMPARE NATURAL ORDER DESCENDING)

# Adds a built-in container, or removes its stale modules if `header` or `library` is not found.
function(add_container name adapter header library)
  if(header)
    find_path(include_directory ${header} PATHS ${versioned_include_directories} ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES} NO_CACHE)
    if(library AND include_directory)
      find_library(archive ${library} HINTS ${include_directory}/../lib NO_CACHE)
    endif()
    if(NOT include_directory OR (library AND NOT archive))
      file(GLOB stale_modules ${PROJECT_BINARY_DIR}/growbench-${name}.*)
      file(REMOVE ${PROJECT_BINARY_DIR}/growbench-${name}.so ${stale_modules})
      return()
    endif()
  endif()
  add_library(container-${name} INTERFACE)
  target_include_directories(container-${name} SYSTEM INTERFACE ${include_directory})
  target_link_libraries(container-${name} INTERFACE ${archive})
  target_compile_options(container-${name} INTERFACE -Wno-cpp) # Debian's Abseil includes <ciso646>.
  add_subject(${name} containers/${adapter} container-${name})
endfunction()

set(quoted "\"([^\"]*)\"")
file(STRINGS containers/all.def rows REGEX "^CONTAINER")
foreach(row IN LISTS rows)
  if(NOT row MATCHES "^CONTAINER.${quoted}, ${quoted}, [A-Z]+, ${quoted}, [A-Z]+, ${quoted}, ${quoted}, ${quoted},")
    message(FATAL_ERROR "cannot parse this row of containers/all.def: ${row}")
  endif()
  add_container(${CMAKE_MATCH_1} ${CMAKE_MATCH_2} "${CMAKE_MATCH_5}" "${CMAKE_MATCH_6}")
endforeach()

get_property(on_demand_modules DIRECTORY PROPERTY on_demand_modules)
list(JOIN on_demand_modules "\n" on_demand_modules)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/on-demand-modules.txt CONTENT "${on_demand_modules}\n")

# The headers that a user's adapter is compiled with.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/adapter)
foreach(directory subjects protocol)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/bench/${directory} ${PROJECT_BINARY_DIR}/adapter/${directory} SYMBOLIC)
endforeach()
install(FILES instantiate_loops.h fail.h element_type.h loops.h ops.h subject.h DESTINATION ${data_directory}/adapter/subjects)
install(FILES layouts/small.h DESTINATION ${data_directory}/adapter/subjects/layouts)
install(FILES ../protocol/step.h ../protocol/steps.def DESTINATION ${data_directory}/adapter/protocol)
