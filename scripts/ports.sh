#!/bin/sh
# Builds only libgrow and runs its tests on 32-bit x86, on musl, and on aarch64 under qemu-user.
# Usage: ports.sh BUILD_DIR [CMAKE_OPTION]...
set -eu
cd "$(dirname "$0")/.."
build_directory=$1
shift
export REALGCC=gcc # The compiler that the musl-gcc wrapper invokes.

# Debian's cross GCCs do not support C23, so Clang compiles and uses their libraries and linkers.
for port in i686 musl aarch64; do
    sysroot=/usr/$port-linux-gnu
    compiler="clang-22;--target=$port-linux-gnu"
    case $port in
    i686) emulator="$sysroot/lib/ld-linux.so.2;--library-path;$sysroot/lib" ;;
    musl) compiler=musl-gcc emulator= ;;
    aarch64) emulator="qemu-aarch64;-L;$sysroot" ;;
    esac
    echo "libgrow on $port"
    cmake -S . -B "$build_directory/$port" -DGROWBENCH_TOOL=OFF -DGROWBENCH_TESTS=ON -DCMAKE_SYSTEM_NAME=Linux \
        -DCMAKE_C_COMPILER="$compiler" -DCMAKE_CROSSCOMPILING_EMULATOR="$emulator" "$@" >/dev/null
    cmake --build "$build_directory/$port" -j "$(nproc)" >/dev/null
    ctest --test-dir "$build_directory/$port" -j "$(nproc)" --output-on-failure --no-tests=error
done
