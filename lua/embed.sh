#!/bin/sh
# Prints C that holds the given Lua files, so that the library needs none at run time.
set -eu
echo 'const char *const brine_lua_modules[] = {'
for file in "$@"; do
    echo "\"$(basename "$file" .lua)\","
    sed -e 's/[\\"?]/\\&/g' -e 's/^/"/' -e 's/$/\\n"/' "$file"
    echo ','
done
echo '0};'
