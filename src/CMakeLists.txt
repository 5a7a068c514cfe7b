file(GLOB sources CONFIGURE_DEPENDS *.c memory/*.c policies/*.c pool/*.c)
function(grow_add_library name visibility)
  add_library(${name} STATIC ${sources})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON C_STANDARD 23
    C_VISIBILITY_PRESET ${visibility})
  target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
  target_compile_options(${name} PRIVATE -fno-semantic-interposition -fno-plt)
  target_include_directories(${name} PUBLIC
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endfunction()

# A shared library that links libgrow exports none of its symbols.
grow_add_library(grow hidden)
add_library(grow::grow ALIAS grow)
if(GROWBENCH_TOOL)
  # The command and the workers export the symbols to the policy and layout modules that they load.
  grow_add_library(grow_exported default)
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

# Both package files derive the prefix from their own path, so an installation is relocatable.
include(CMakePackageConfigHelpers)
file(RELATIVE_PATH prefix_from_pc "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_PREFIX}")
# An absolute CMAKE_INSTALL_INCLUDEDIR replaces the prefix.
cmake_path(APPEND include_from_pc "\${prefix}" "${CMAKE_INSTALL_INCLUDEDIR}")
string(REPLACE " " "\\ " include_from_pc "${include_from_pc}")
string(REPLACE " " "\\ " prefix_from_pc "${prefix_from_pc}")
configure_file(../packaging/grow.pc.in grow.pc @ONLY)
write_basic_package_version_file(grow-config-version.cmake COMPATIBILITY SameMajorVersion)
install(TARGETS grow EXPORT grow)
install(DIRECTORY include/grow TYPE INCLUDE)
install(EXPORT grow FILE grow-config.cmake NAMESPACE grow:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/grow)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/grow-config-version.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/grow)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/grow.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
