#!/usr/bin/env bash
# Animated files against Blender's reading of them. tools/validate runs it.
set -euo pipefail
script=$(realpath "$(dirname "$0")/blender_assets.py")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
blender --background --factory-startup --python-exit-code 1 --python "$script" | grep -E ',(pass|fail)$'
