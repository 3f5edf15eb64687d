#!/usr/bin/env bash
# The GPU's two suites in their long forms, on the best device that there is.
set -euo pipefail
cd "$(dirname "$0")/../.."

export BRINE_BUILD=$PWD/build BRINE_PROGRAM=$PWD/build/brine BRINE_SOURCE=$PWD BRINE_PATH=$PWD/tests/engine BRINE_THOROUGH=1
build/tests/engine_gpu
build/tests/engine_gpu_conformance
