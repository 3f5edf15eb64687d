#!/bin/sh
# embed.sh NAME FILE...: prints a C array of Lua modules, so that none is needed at run time.
set -eu
echo "const char *const $1[] = {"
shift
for file in "$@"; do
    echo "\"brine/${file##*lua/brine/}\"," | sed -e 's|\(/init\)\?\.lua"|"|' -e 's|/|.|g'
    sed -e 's/[\\"?]/\\&/g' -e 's/^/"/' -e 's/$/\\n"/' "$file"
    echo ','
done
echo '0};'
