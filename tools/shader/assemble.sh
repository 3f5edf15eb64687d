#!/usr/bin/env bash
# assemble.sh GLSLANG SPIRV_OPT PRELUDE FOLDER: prints the two modules of engine/device/shader.h, as C.
# Variables become values, which leaves a driver less to read. Nothing is inlined, so that kernels can be taken out.
set -euo pipefail

echo '#include "engine/device/shader.h"'
for kind in DOUBLES PAIRS; do
    module=$4/$kind.spv
    "$1" --quiet --target-env vulkan1.2 -S comp -D$kind -I"$4" "$3" -o "$module" >&2
    "$2" --target-env=vulkan1.2 --skip-validation --eliminate-local-single-block --eliminate-local-single-store \
        --ssa-rewrite --eliminate-dead-code-aggressive "$module" -o "$module"
    echo "static const char ${kind}[] ="
    gzip -n <"$module" | od -An -v -to1 | sed -e 's/ /\\/g' -e 's/.*/"&"/'
    echo ';'
done
echo 'const brine_spirv brine_shader_modules[] = {{DOUBLES, sizeof DOUBLES - 1}, {PAIRS, sizeof PAIRS - 1}};'
