#!/usr/bin/env bash
# Builds against conda-forge's OpenVDB 13 and Embree 4, with the libraries that those link, and runs the tests.
set -euo pipefail
cd "$(dirname "$0")/../.."

command -v micromamba >/dev/null || { echo "This needs micromamba on the path." >&2; exit 1; }
prefix=$PWD/build-conda/libraries
[[ -d $prefix ]] || micromamba create -y -q -p "$prefix" --override-channels -c conda-forge \
    openvdb=13 embree=4 tbb-devel libboost-headers imath openexr zlib blosc

export C_INCLUDE_PATH=$prefix/include CPLUS_INCLUDE_PATH=$prefix/include LIBRARY_PATH=$prefix/lib
export LDFLAGS="-L$prefix/lib -Wl,-rpath,$prefix/lib" PKG_CONFIG_PATH=$prefix/lib/pkgconfig
tools/build build-conda -Dtests=true -Dwerror=true -Dgpu=disabled
linked=$(ldd build-conda/brine)
[[ $linked == *libopenvdb.so.13* && $linked == *libembree4* ]]
meson test -C build-conda --no-rebuild --print-errorlogs
