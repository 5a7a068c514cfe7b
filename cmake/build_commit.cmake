# Writes the BUILD_COMMIT macro to OUTPUT. Runs at build time rather than configure time, so that
# meta.json records the commit that was measured.
execute_process(COMMAND git --no-optional-locks rev-parse --short=12 HEAD WORKING_DIRECTORY "${SOURCE}"
  OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
execute_process(COMMAND git --no-optional-locks status --porcelain -- src bench data cmake CMakeLists.txt
  WORKING_DIRECTORY "${SOURCE}" OUTPUT_VARIABLE uncommitted_changes ERROR_QUIET)
if(NOT EXISTS "${SOURCE}/.git")
  set(commit "")
elseif(commit AND uncommitted_changes)
  string(APPEND commit "-dirty")
endif()
file(CONFIGURE OUTPUT "${OUTPUT}" CONTENT "#define BUILD_COMMIT \"${commit}\"\n")
