// The graze program: starts Lua, finds the graze package, and hands over to graze.cli.
#include "chunks.h"
#include "interrupt.h"
#include "state.h"

#include <errno.h>
#include <lauxlib.h>
#include <limits.h>
#include <lualib.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/// Where the Lua files and the C modules may be, relative to the program's folder.
static const struct {
  const char *scripts, *modules;
} layouts[] = {
    {"graze-lib/scripts", "graze-lib"},
    {GZ_INSTALLED_SCRIPTS, GZ_INSTALLED_MODULES},
};

static bool resolve(lua_State *L, const char *folder, const char *relative, char *resolved) {
  bool found = realpath(lua_pushfstring(L, "%s/%s", folder, relative), resolved) != NULL;
  lua_pop(L, 1);
  return found;
}

/// Puts the string on top of the stack before package[field].
static void prepend_path(lua_State *L, const char *field) {
  lua_getglobal(L, "package");
  lua_insert(L, -2);
  lua_getfield(L, -2, field);
  lua_concat(L, 2);
  lua_setfield(L, -2, field);
  lua_pop(L, 1);
}

/// The table for graze.program is on top of the stack.
static void find_package(lua_State *L, const char *program) {
  const char *folder = lua_pushlstring(L, program, (size_t)(strrchr(program, '/') - program));
  for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++) {
    char scripts[PATH_MAX];
    char modules[PATH_MAX];
    char entry[PATH_MAX];
    if (resolve(L, folder, layouts[i].scripts, scripts) &&
        resolve(L, scripts, "graze/cli/init.lua", entry) &&
        resolve(L, folder, layouts[i].modules, modules)) {
      lua_pushfstring(L, "%s/?.lua;%s/?/init.lua;", scripts, scripts);
      prepend_path(L, "path");
      lua_pushfstring(L, "%s/?.so;", modules);
      prepend_path(L, "cpath");
      const char *archive = lua_pushfstring(L, "%s/graze/chunks", modules);
      lua_pushvalue(L, -3);
      gz_chunks_open(L, archive);
      lua_pop(L, 2);
      break;
    }
  }
  lua_pop(L, 1);
}

/// Offers the program's own path, its compiled chunks and its interrupts as `require
/// "graze.program"`.
static void open_program(lua_State *L, const char *program) {
  luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
  lua_newtable(L);
  lua_pushstring(L, program);
  lua_setfield(L, -2, "path");
  find_package(L, program);
  gz_interrupt_open(L);
  lua_setfield(L, -2, "graze.program");
  lua_pop(L, 1);
}

static int run(lua_State *L) {
  char **arguments = (char **)lua_touserdata(L, 1);
  char program[PATH_MAX];
  if (!realpath("/proc/self/exe", program) && !realpath(arguments[0], program)) {
    return luaL_error(L, "cannot find the program's own file: %s", strerror(errno));
  }
  luaL_openlibs(L);
  open_program(L, program);

  lua_getglobal(L, "require");
  lua_pushliteral(L, "graze.cli");
  lua_call(L, 1, 1);
  lua_getfield(L, -1, "main");
  lua_newtable(L);
  for (int i = 1; arguments[i]; i++) {
    lua_pushstring(L, arguments[i]);
    lua_rawseti(L, -2, i);
  }
  lua_call(L, 1, 1);
  return 1;
}

/// Output that was lost must not look like success, also when a script calls os.exit.
static void check_output(void) {
  bool failed = fflush(stdout) != 0;
  if (failed || ferror(stdout)) {
    (void)fprintf(stderr, "graze: cannot write to standard output%s%s\n", failed ? ": " : "",
                  failed ? strerror(errno) : "");
    (void)fflush(NULL);
    _exit(GZ_EXIT_ERROR);
  }
}

int main(int argc, char **argv) {
  lua_State *L = argc > 0 ? gz_new_state() : NULL;
  if (!L || atexit(check_output) != 0) {
    (void)fputs("graze: cannot start Lua\n", stderr);
    return GZ_EXIT_ERROR;
  }
  lua_pushcfunction(L, run);
  lua_pushlightuserdata(L, (void *)argv);
  int status = GZ_EXIT_ERROR;
  if (lua_pcall(L, 1, 1, 0) == LUA_OK) {
    status = (int)lua_tointeger(L, -1);
  } else {
    const char *message = lua_tostring(L, -1);
    (void)fprintf(stderr, "graze: %s\n", message ? message : "an error that has no message");
  }
  gz_interrupt_poll(L);
  gz_interrupt_close();
  lua_close(L);
  return status;
}
