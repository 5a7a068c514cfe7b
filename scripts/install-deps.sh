#!/bin/sh
# Installs the missing Debian or Ubuntu packages of the named groups.
# With NO_INSTALL=1, or without apt-get, only lists the missing packages.
# Usage: install-deps.sh [tool] [peers] [tests] [browsers] [package] [validate] [ports] [ci]
set -eu

# Lists the optional packages that failed to install. They are not retried until `make clean`.
unavailable_packages_file=${BUILD:-build}/unavailable-packages

# Prints one line per package: GROUP PACKAGE PROBE_TYPE [PROBE_ARGUMENT]. A probe detects the
# dependency even if apt did not install it. If the name differs between releases, PACKAGE has the
# alternatives separated by |, newest first.
print_package_table() {
    cat <<'LIST'
tool gcc command cc
tool g++ command c++
tool libc6-dev header stdio.h
tool cmake command cmake
tool pkg-config command pkg-config
tool libbenchmark-dev benchmark
tool libglib2.0-dev module glib-2.0
tool libjansson-dev module jansson
tool libsmartcols-dev module smartcols
tool libcsv-dev header csv.h
tool libdw-dev module libdw
tool libiberty-dev header libiberty/demangle.h
tool hyperfine command hyperfine
tool gnuplot-nox command gnuplot
peers ninja-build command ninja
peers ccache command ccache
peers libjs-chart.js file /usr/share/javascript/chart.js/chart.min.js
peers valgrind command valgrind
peers libjemalloc2 library libjemalloc.so.2
peers libmimalloc3|libmimalloc2.0 library libmimalloc.so.
peers libtcmalloc-minimal4t64|libtcmalloc-minimal4 library libtcmalloc_minimal.so.4
tests libcmocka-dev module cmocka
tests python3 python
tests git command git
tests jq command jq
package dpkg-dev command dpkg-shlibdeps
package file command file
validate python3 python
validate dpkg-dev command dpkg-source
validate debian-archive-keyring file /usr/share/keyrings/debian-archive-keyring.gpg
ports clang-22 command clang-22
ports musl-tools command musl-gcc
ports gcc-i686-linux-gnu command i686-linux-gnu-gcc
ports libc6-dev-i386-cross file /usr/i686-linux-gnu/include/stdio.h
ports gcc-aarch64-linux-gnu command aarch64-linux-gnu-gcc
ports libc6-dev-arm64-cross file /usr/aarch64-linux-gnu/include/stdio.h
ports qemu-user command qemu-aarch64
ci ninja-build command ninja
ci php-cli command php
ci clang-22 command clang-22
ci libclang-rt-22-dev fuzzer
ci clang-format-22 command clang-format-22
ci clang-tidy-22 command clang-tidy-22
ci shellcheck command shellcheck
ci mypy command mypy
ci rustc command rustc
browsers chromium browser chromium google-chrome
browsers chromium-driver command chromedriver
browsers firefox-esr browser firefox-esr firefox
LIST
    sed -n 's/^CONTAINER(\([^,]*, \)\{5\}"\([^"][^"]*\)", "\([^"]*\)".*/peers \2 header \3/p' \
        "${0%/*}/../bench/subjects/containers/all.def"
}

# Succeeds if header $1 is on the include path, or under a versioned prefix like /usr/lib/llvm-22.
has_header() {
    for header_path in /usr/lib/*-[0-9]*/include/"$1"; do
        if [ -f "$header_path" ]; then
            return 0
        fi
    done
    printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$1" | ${CC:-cc} -E - >/dev/null 2>&1
}

# Succeeds if the probe of type $1, with the argument $2, detects the dependency.
is_dependency_installed() {
    case $1 in
    command) command -v "$2" >/dev/null ;;
    module) pkg-config --exists "$2" 2>/dev/null ;;
    file) [ -f "$2" ] ;;
    header) has_header "$2" ;;
    library) PATH=$PATH:/sbin ldconfig -p 2>/dev/null | grep -qF "$2" ;;
    benchmark) has_header benchmark/benchmark.h || [ -f "${CMAKE_PREFIX_PATH:-}/include/benchmark/benchmark.h" ] ;;
    python) python3 -c 'import unittest, json' 2>/dev/null ;;
    fuzzer) ls "$(clang-22 -print-runtime-dir 2>/dev/null)"/libclang_rt.fuzzer* >/dev/null 2>&1 ;;
    browser) command -v "${2% *}" >/dev/null || command -v "${2#* }" >/dev/null ;;
    esac
}

# Prints the missing packages of the groups in the arguments, each followed by a space.
list_missing_packages() {
    print_package_table | while read -r group package probe_type probe_argument; do
        case " $* " in
        *" $group "*) is_dependency_installed "$probe_type" "$probe_argument" || printf '%s ' "$package" ;;
        esac
    done
}

# Prints the missing packages of group `peers`, except duplicates and the packages that
# $unavailable_packages_file lists.
list_missing_optional_packages() {
    unique_packages=
    for package in $(list_missing_packages peers); do
        case " $unique_packages" in *" $package "*) continue ;; esac
        grep -qsxF "$package" "$unavailable_packages_file" || unique_packages="$unique_packages$package "
    done
    printf '%s' "$unique_packages"
}

run_as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# Prints the first of the |-separated names in $1 that has an apt candidate. If none has one,
# prints the last name.
resolve_package_name() {
    remaining_names=$1
    while [ "$remaining_names" != "${remaining_names#*|}" ]; do
        if LC_ALL=C apt-cache policy "${remaining_names%%|*}" 2>/dev/null | grep -q 'Candidate: [0-9]'; then
            break
        fi
        remaining_names=${remaining_names#*|}
    done
    echo "${remaining_names%%|*}"
}

# Installs the packages in the arguments. Prints apt-get's output only on failure.
install_packages() {
    for alternatives; do
        shift
        set -- "$@" "$(resolve_package_name "$alternatives")"
    done
    if ! apt_output=$(run_as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "$@" 2>&1); then
        echo "$apt_output" >&2
        return 1
    fi
}

mark_package_unavailable() {
    echo "Skipping optional package $1, which failed to install; run make clean to retry." >&2
    mkdir -p "${unavailable_packages_file%/*}"
    echo "$1" >>"$unavailable_packages_file"
}

# The group `peers` is optional: growbench skips the cases that need a missing package.
optional_packages=
case " $* " in *" peers "*) optional_packages=$(list_missing_optional_packages) ;; esac
required_packages=$(list_missing_packages "$(echo " $* " | sed 's/ peers / /')")
[ -n "$required_packages$optional_packages" ] || exit 0

if [ "${NO_INSTALL:-0}" != 0 ]; then
    failure_reason="NO_INSTALL is set"
elif ! command -v apt-get >/dev/null; then
    failure_reason="apt-get was not found"
elif [ "$(id -u)" -ne 0 ] && ! command -v sudo >/dev/null; then
    failure_reason="not running as root, and sudo was not found"
else
    echo "Installing: $required_packages$optional_packages(NO_INSTALL=1 only lists them)" >&2
    run_as_root apt-get update -qq >&2 || true
    # shellcheck disable=SC2086 # Word splitting turns each list into arguments.
    if install_packages $required_packages $optional_packages; then
        exit 0
    elif [ -n "$optional_packages" ] && install_packages $required_packages; then
        for package in $optional_packages; do
            install_packages "$package" || mark_package_unavailable "$package"
        done
        exit 0
    fi
    failure_reason="apt-get failed"
fi

[ -z "$optional_packages" ] || echo "Missing optional Debian packages: $optional_packages" >&2
[ -n "$required_packages" ] || exit 0
echo "Install these Debian packages or their equivalents ($failure_reason): $required_packages" >&2
exit 1
