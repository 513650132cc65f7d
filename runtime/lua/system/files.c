#include "lua/system/system.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/// Linux's own limit on a chain of symbolic links.
#define MOST_LINKS 40

static int push_failure(lua_State *L, const char *path, int error) {
  lua_pushnil(L);
  lua_pushfstring(L, "%s: %s", path, strerror(error));
  return 2;
}

static int push_outcome(lua_State *L, const char *path, int error) {
  if (error) {
    return push_failure(L, path, error);
  }
  lua_pushboolean(L, true);
  return 1;
}

static int real_path(lua_State *L) {
  const char *path = gz_lua_check_string(L, 1, "the path");
  char resolved[PATH_MAX];
  if (!realpath(path, resolved)) {
    return push_failure(L, path, errno);
  }
  lua_pushstring(L, resolved);
  return 1;
}

static int file_status(lua_State *L) {
  const char *path = gz_lua_check_string(L, 1, "the path");
  struct stat status;
  if (stat(path, &status) != 0) {
    return push_failure(L, path, errno);
  }
  const char *kind = S_ISREG(status.st_mode) ? "file" : "other";
  lua_createtable(L, 0, 3);
  gz_lua_set_string(L, "kind", S_ISDIR(status.st_mode) ? "folder" : kind);
  gz_lua_set_integer(L, "size", status.st_size);
  gz_lua_set_number(L, "modified",
                    (double)status.st_mtim.tv_sec + ((double)status.st_mtim.tv_nsec * 1e-9));
  return 1;
}

/// Writes the list of strings at index 2, and closes the file. Returns 0 or an errno.
static int write_pieces(lua_State *L, FILE *file, bool durable) {
  int error = 0;
  lua_Integer count = (lua_Integer)lua_rawlen(L, 2);
  for (lua_Integer i = 1; i <= count && !error; i++) {
    size_t length = 0;
    const char *piece = lua_rawgeti(L, 2, i) == LUA_TSTRING ? lua_tolstring(L, -1, &length) : NULL;
    if (!piece) {
      error = EINVAL;
    } else if (fwrite(piece, 1, length, file) != length) {
      error = errno;
    }
    lua_pop(L, 1);
  }
  if (!error && (fflush(file) != 0 || (durable && fsync(fileno(file)) != 0 && errno != EINVAL))) {
    error = errno;
  }
  return fclose(file) != 0 && !error ? errno : error;
}

/// Pushes the path that a chain of symbolic links ends at, which need not exist.
static const char *push_link_target(lua_State *L, const char *path) {
  path = lua_pushstring(L, path);
  char target[PATH_MAX];
  for (int i = 0; i < MOST_LINKS; i++) {
    ssize_t length = readlink(path, target, sizeof target);
    if (length <= 0) {
      break;
    }
    const char *slash = strrchr(path, '/');
    lua_pushlstring(L, path, slash && target[0] != '/' ? (size_t)(slash + 1 - path) : 0);
    lua_pushlstring(L, target, (size_t)length);
    lua_concat(L, 2);
    lua_remove(L, -2);
    path = lua_tostring(L, -1);
  }
  return path;
}

/// Writes beside the file, then renames. No Lua runs in between, so no interrupt comes either.
static int replace_file(lua_State *L, const char *path, const struct stat *old) {
  const char *slash = strrchr(path, '/');
  const char *folder = lua_pushlstring(L, path, slash ? (size_t)(slash + 1 - path) : 0);
  FILE *file = NULL;
  const char *temporary = NULL;
  for (int attempt = 0; !file; attempt++) {
    temporary = lua_pushfstring(L, "%s.graze-%d-%d.tmp", folder, (int)getpid(), attempt);
    file = fopen(temporary, "wbxe");
    if (!file && errno != EEXIST) {
      return errno;
    }
    lua_replace(L, 3);
  }
  if (old) {
    fchmod(fileno(file), old->st_mode & 0777);
  }
  int error = write_pieces(L, file, true);
  if (!error && rename(temporary, path) != 0) {
    error = errno;
  }
  if (error) {
    unlink(temporary);
  }
  return error;
}

static bool is_standard_output(const struct stat *status) {
  struct stat output;
  return fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == status->st_dev &&
         output.st_ino == status->st_ino;
}

/// Devices, pipes and the file behind standard output can't be replaced, so they are written to.
static int write_in_place(lua_State *L, const char *path, const struct stat *status) {
  (void)fflush(stdout);
  FILE *file = is_standard_output(status) ? fdopen(dup(STDOUT_FILENO), "wb") : fopen(path, "wbe");
  return file ? write_pieces(L, file, false) : errno;
}

static int write_file(lua_State *L) {
  const char *path = gz_lua_check_string(L, 1, "the path");
  luaL_checktype(L, 2, LUA_TTABLE);
  lua_settop(L, 3); // a slot that keeps the temporary file's name
  struct stat status;
  bool exists = stat(path, &status) == 0;
  if (!exists && errno != ENOENT) {
    return push_failure(L, path, errno);
  }
  if (exists && (!S_ISREG(status.st_mode) || is_standard_output(&status))) {
    return push_outcome(L, path, write_in_place(L, path, &status));
  }
  if (exists && access(path, W_OK) != 0) {
    return push_failure(L, path, errno);
  }
  return push_outcome(L, path, replace_file(L, push_link_target(L, path), exists ? &status : NULL));
}

/// 64-bit FNV-1a: it shows that an asset changed, and is no defence against forgery.
static int hash_file(lua_State *L) {
  const char *path = gz_lua_check_string(L, 1, "the path");
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) {
    return push_failure(L, path, errno);
  }
  uint64_t hash = UINT64_C(0xcbf29ce484222325);
  unsigned char block[1 << 16];
  ssize_t length = 0;
  while ((length = read(file, block, sizeof block)) > 0) {
    for (ssize_t i = 0; i < length; i++) {
      hash = (hash ^ block[i]) * UINT64_C(0x100000001b3);
    }
  }
  int error = errno;
  close(file);
  if (length < 0) {
    return push_failure(L, path, error);
  }
  char text[32];
  (void)snprintf(text, sizeof text, "fnv1a64:%016" PRIx64, hash);
  lua_pushstring(L, text);
  return 1;
}

void gz_lua_open_files(lua_State *L) {
  static const luaL_Reg functions[] = {{"real_path", real_path},
                                       {"status", file_status},
                                       {"write_file", write_file},
                                       {"hash_file", hash_file},
                                       {NULL, NULL}};
  luaL_setfuncs(L, functions, 0);
}
