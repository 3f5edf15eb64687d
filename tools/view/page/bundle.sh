#!/usr/bin/env bash
# bundle.sh [SCRIPT DEPFILE]: installs the page's packages if they have changed, and then makes one script of it all.
set -euo pipefail
page=$(cd "$(dirname "$0")" && pwd)

if [[ ! $page/node_modules/.package-lock.json -nt $page/package-lock.json ]]; then
    echo "Installing the viewer's packages with npm" >&2
    npm ci --prefix "$page" --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error >&2
fi
[[ $# -gt 0 ]] || exit 0

"$page/node_modules/.bin/esbuild" "$page/src/main.ts" --bundle --minify --format=esm --target=es2022 \
    --loader:.glsl=text --log-level=warning --outfile="$1"
{
    printf '%s:' "$1"
    find "$page/src" "$page/package-lock.json" -printf '%p\n' | sed 's/ /\\ /g; s/^/ /' | tr -d '\n'
    echo
} >"$2"
