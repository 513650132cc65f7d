rockspec_format = "3.0"
package = "graze"
version = "0.1.0-1"

-- `luarocks make` builds the checkout that it is run in, and doesn't read this.
source = { url = "git+file://." }

description = {
  summary = "An exact, Lua-scriptable collision sandbox",
  detailed = [[
Lua scenarios spawn triangle meshes, move and deform them, and log their collisions.
They run headless, as busted specs, or in a window.]],
}

supported_platforms = { "linux" }
dependencies = {
  "lua >= 5.4, < 5.5", "argparse >= 0.7", "busted >= 2.0", "luaexpat >= 1.4", "luafilesystem",
  "lyaml >= 6.2",
}

-- CMake lays the files out as they will lie in a rock tree, where each finds the others by a
-- relative path. A tree has no place for libraries, so libgraze goes among the modules.
build = {
  type = "command",
  build_command = [[
    cmake -S . -B build-rock -DCMAKE_INSTALL_LIBDIR:PATH=lib/lua/5.4/graze \
      -DGRAZE_LUA_MODULE_DIR=lib/lua/5.4 &&
    cmake --build build-rock --parallel "`nproc`"]],
  install_command = [[
    rm -rf build-rock/tree &&
    cmake --install build-rock --component runtime --prefix build-rock/tree &&
    cmake --install build-rock --component step --prefix build-rock/tree &&
    cd build-rock/tree && mkdir -p "$(BINDIR)" && cp bin/graze "$(BINDIR)" &&
    cp -R share/lua/5.4/graze "$(LUADIR)" && cp -RL lib/lua/5.4/graze "$(LIBDIR)" &&
    rm "$(LIBDIR)"/graze/libgraze.so.*.*]],
}
