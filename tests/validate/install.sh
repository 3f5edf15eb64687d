#!/usr/bin/env bash
# Installs the last commit from a git URL, and from a `meson dist` archive with the least that Brine needs.
# Each copy then simulates and renders a shot, with its source and its build gone.
set -euo pipefail

source=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# install_and_run FOLDER [MESON_OPTION...]
install_and_run() {
    local prefix=$scratch/prefix_$1
    "$1/tools/build" build --prefix "$prefix" -Dwerror=true "${@:2}"
    meson install -C "$1/build" --quiet
    rm -rf "$1"
    "$prefix/bin/brine" new foreign_cache "shot_$1"
    "$prefix/bin/brine" render "shot_$1/shot.lua" -o "$1.png" --frame 3 --size 96x54 --samples 4
    [[ -s $1.png ]]
}

git clone --quiet "file://$source" clone
meson setup packing clone
meson dist -C packing --no-tests --formats gztar
mkdir archive
tar -xf packing/meson-dist/*.tar.gz -C archive --strip-components 1

install_and_run clone
CC=clang CXX=clang++ install_and_run archive -Dmpi=disabled -Dgpu=disabled -Dinstruction_set=baseline
