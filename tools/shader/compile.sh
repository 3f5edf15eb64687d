#!/usr/bin/env bash
# compile.sh CLANG ROOT SOURCE BITCODE DEPENDENCIES: compiles a file of kernels for the translator.
# It is preprocessed for this machine, whose headers it needs. It is then compiled for wasm64, which lays
# structs out in the same way, but does not pack their floats into integers to pass them.
set -euo pipefail
"$1" -std=c11 -E -MD -MF "$5" -MT "$4" -DBRINE_SHADER -DBRINE_KERNELS_ONLY -DNDEBUG -D_GNU_SOURCE \
    -I "$2" -I "$2/engine/include" "$3" |
    "$1" -std=c11 --target=wasm64 -O2 -Xclang -disable-llvm-passes -ffp-contract=off -fno-math-errno -w \
        -emit-llvm -c -x cpp-output - -o "$4"
