#!/usr/bin/env bash
# Usage: prefix.sh PREFIX
#
# Checks an installed copy: the program, the package in stock Lua, the library's name and symbols,
# and the C example, built through pkg-config and through CMake.
set -euo pipefail
prefix=$1
here=$(cd "$(dirname "$0")" && pwd)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
trap 'echo "prefix.sh:$LINENO: failed: $BASH_COMMAND" >&2' ERR
cd "$folder"
unset LUA_PATH LUA_CPATH LUA_PATH_5_4 LUA_CPATH_5_4 LD_LIBRARY_PATH

"$here/use.sh" "$prefix/bin/graze"

library=$(find "$prefix" -name libgraze.so)
lib=$(dirname "$library")
echo 'print(package.searchpath("graze", package.path))
      require "graze"
      io.write(io.open("/proc/self/maps"):read("a"))' >loaded.lua
"$prefix/bin/graze" lua loaded.lua >loaded
LUA_PATH="$prefix/share/lua/5.4/?.lua;$prefix/share/lua/5.4/?/init.lua;;" \
  LUA_CPATH="$lib/lua/5.4/?.so;;" lua5.4 loaded.lua >>loaded
# Whatever either of them loads of graze comes from the prefix.
grep -q libgraze loaded
[[ -z $(grep graze loaded | grep -vF "$prefix/" || true) ]]

[[ $(readelf -d "$library") =~ soname:\ \[libgraze\.so\.[0-9]+\] ]]
nm -D --defined-only --format=just-symbols "$library" | sort >exported
cat "$prefix"/include/graze/*.h | tr '\n' ' ' | grep -oP 'GRAZE_API [^(;#]*?\K\bgraze_\w+(?=\()' |
  sort | diff - exported

example=$prefix/share/doc/graze/docs/example
mapfile -t flags < <(PKG_CONFIG_PATH=$lib/pkgconfig pkg-config --cflags --libs graze | xargs -n 1)
"${CC:-cc}" -std=c11 -Wall -Wextra -Werror "$example/drop.c" "${flags[@]}" -o drop
[[ $(LD_LIBRARY_PATH=$lib ./drop) == "crate meets floor at 2 s" ]]
cmake -S "$example" -B build -G Ninja -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build build >/dev/null
[[ $(build/drop) == "crate meets floor at 2 s" ]]

[[ -n $(find "$prefix/share/lua/5.4/graze" -name '*.d.lua') ]]
grep -q '^\.TH GRAZE 1' "$prefix/share/man/man1/graze.1"
for script in bash-completion/completions/graze.bash zsh/vendor-completions/_graze \
  fish/vendor_completions.d/graze.fish; do
  grep -q fail-on-contact "$prefix/share/$script"
done
