# shellcheck shell=bash
# What each job needs, by Debian's names, and how to tell whether it is there.

declare -A package_groups=(
  [core]="gcc libc6-dev cmake ninja-build pkg-config libgmp-dev lua5.4 liblua5.4-dev lua-busted
          lua-argparse lua-filesystem"
  [model]="lua-expat"
  [yaml]="lua-yaml"
  [step]="g++ libocct-data-exchange-dev"
  [zip]="libzip-dev"
  [draco]="g++ libdraco-dev"
  [meshopt]="libmeshoptimizer-dev"
  [viewer]="libsdl2-dev libsdl2-ttf-dev libsdl2-image-dev libepoxy-dev libcglm-dev libegl1 libgl1
            libgl1-mesa-dri fonts-dejavu-core"
  [test]="libcmocka-dev libassimp-dev assimp-testmodels parallel zsh fish man-db groff-base
          gltfpack xvfb xdotool lua-dkjson lua-yaml"
  [oracle]="g++ libcgal-dev libcgal-demo"
  [peers]="libfcl-dev libembree-dev lua-dkjson"
)

# The packages of a group; any other name stands for itself.
packages_of() {
  echo "${package_groups[$1]:-$1}"
}

has_command() {
  command -v "$1" >/dev/null
}

# Whether pkg-config knows any of the names.
has_library() {
  local name
  for name; do
    pkg-config --exists "$name" 2>/dev/null && return
  done
  return 1
}

has_header() {
  compgen -G "/usr/include/$1" >/dev/null || compgen -G "/usr/local/include/$1" >/dev/null
}

has_lua_module() {
  lua5.4 -e "os.exit(package.searchpath('$1', package.path .. ';' .. package.cpath) ~= nil)" \
    2>/dev/null
}

# Looks for the thing itself, so that a copy from anywhere counts. What only dpkg can vouch for
# is taken on trust where there is no dpkg.
has_package() {
  case $1 in
    gcc) has_command "${CC:-cc}" ;;
    g++) has_command "${CXX:-c++}" ;;
    cmake | pkg-config | lua5.4 | clang-format | clang-tidy | shellcheck) has_command "$1" ;;
    libc6-dev) has_header stdio.h ;;
    ninja-build) has_command ninja ;;
    lua-check) has_command luacheck ;;
    lua-filesystem) has_lua_module lfs ;;
    lua-argparse | lua-busted | lua-dkjson) has_lua_module "${1#lua-}" ;;
    lua-yaml) has_lua_module yaml ;;
    lua-expat) has_lua_module lxp ;;
    liblua5.4-dev) has_library lua5.4 lua-5.4 lua54 "lua >= 5.4" ;;
    libgmp-dev) has_library gmp ;;
    libcmocka-dev) has_library cmocka ;;
    libassimp-dev) has_library assimp ;;
    libsdl2-dev) has_library sdl2 ;;
    libsdl2-ttf-dev) has_library SDL2_ttf ;;
    libsdl2-image-dev) has_library SDL2_image ;;
    libepoxy-dev) has_library epoxy ;;
    libcglm-dev) has_library cglm ;;
    libzip-dev) has_library libzip ;;
    libdraco-dev) has_library draco ;;
    libmeshoptimizer-dev) has_header meshoptimizer.h ;;
    libocct-data-exchange-dev) has_header opencascade/STEPControl_Reader.hxx ;;
    libfcl-dev) has_library fcl ;;
    libcgal-dev) has_header CGAL/version.h ;;
    libembree-dev) has_header 'embree[34]/rtcore.h' ;;
    *) ! has_command dpkg-query ||
      [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]] ;;
  esac
}
