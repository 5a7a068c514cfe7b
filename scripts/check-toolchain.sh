#!/bin/sh
# Prints one line if CMake or a COMPILER is below its minimum version, and nothing otherwise.
# A tool that is not installed is ignored, since scripts/install-deps.sh reports or installs it.
# Usage: check-toolchain.sh [COMPILER]...
set -eu
outdated_tools=

# Usage: append_tool_if_outdated COMMAND PRODUCT VERSION MIN_VERSION
# Appends a description of COMMAND to $outdated_tools if VERSION is less than MIN_VERSION.
append_tool_if_outdated() {
    printf '%s\n' "$4" "$3" | sort -CV || outdated_tools="${outdated_tools:+$outdated_tools, }$1 is $2 $3"
}

for compiler; do
    # shellcheck disable=SC2086 # A compiler command may include arguments, as in "ccache gcc".
    macros=$(${compiler:-false} -dM -E -x c /dev/null 2>/dev/null) || continue
    clang_version=$(echo "$macros" | sed -n 's/^#define __clang_major__ //p')
    if [ -n "$clang_version" ]; then
        append_tool_if_outdated "$compiler" Clang "$clang_version" 22
    else
        append_tool_if_outdated "$compiler" GCC \
            "$(echo "$macros" | sed -n 's/^#define __GNUC__ //p')" 16
    fi
done
cmake_version=$(cmake --version 2>/dev/null | sed -n '1s/.* version //p')
[ -z "$cmake_version" ] || append_tool_if_outdated cmake version "$cmake_version" 4.4

[ -z "$outdated_tools" ] || echo "growbench needs GCC 16 (or Clang 22) and CMake 4.4, but $outdated_tools"
