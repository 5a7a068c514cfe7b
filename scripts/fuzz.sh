#!/bin/sh
# Runs each libFuzzer target for SECONDS (default 300), with one process per core.
# Usage: fuzz.sh [SECONDS]
set -eu
cd "$(dirname "$0")/.."
cmake -S . -B build-fuzz -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22 -DGROWBENCH_FUZZ=ON >/dev/null
cmake --build build-fuzz -j "$(nproc)" --target fuzzers >/dev/null

# shellcheck disable=SC2016 # The inner shell expands $0 (SECONDS) and $1 (the target name).
find tests/fuzz/seeds -mindepth 1 -type d -printf '%f\n' | xargs -P "$(nproc)" -n 1 sh -c '
    mkdir -p "build-fuzz/corpus/$1"
    if "build-fuzz/tests/fuzz_$1" -max_total_time="$0" -timeout=20 -max_len=2048 \
        -artifact_prefix=build-fuzz/ "build-fuzz/corpus/$1" "tests/fuzz/seeds/$1" 2>"build-fuzz/$1.log"; then
        echo "$1: $(tail -n 1 "build-fuzz/$1.log")"
    else
        tail -n 40 "build-fuzz/$1.log"
        exit 1
    fi' "${1:-300}"
