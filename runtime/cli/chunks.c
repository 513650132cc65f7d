// Lua 5.4 writes a chunk's name once, before its code. So the head of one dump and the body of
// another make a chunk that has the right name, wherever the package has been moved.
#include "chunks.h"

#include <fcntl.h>
#include <lauxlib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/// At `place` in the archive is a file's text, and after it the body of its dump.
typedef struct entry {
  uint32_t place, text_size, body_size;
} entry;

typedef struct archive_start {
  uint32_t size, count;
  entry entries[];
} archive_start;

typedef struct piece {
  const char *bytes;
  size_t size;
} piece;

static bool has_text(int file, const char *text, size_t size) {
  char block[8192];
  for (size_t done = 0; done < size;) {
    ssize_t count = pread(file, block, sizeof block, (off_t)done);
    if (count <= 0 || (size_t)count > size - done ||
        memcmp(block, text + done, (size_t)count) != 0) {
      return false;
    }
    done += (size_t)count;
  }
  return true;
}

static piece find_body(const archive_start *archive, const char *path) {
  piece body = {0};
  struct stat status;
  int file = open(path, O_RDONLY | O_CLOEXEC);
  uint32_t count = file >= 0 && fstat(file, &status) == 0 ? archive->count : 0;
  for (const entry *at = archive->entries; at < archive->entries + count && !body.bytes; at++) {
    if (at->text_size == status.st_size &&
        (uint64_t)at->place + at->text_size + at->body_size <= archive->size) {
      const char *text = (const char *)archive + at->place;
      body =
          has_text(file, text, at->text_size) ? (piece){text + at->text_size, at->body_size} : body;
    }
  }
  if (file >= 0) {
    close(file);
  }
  return body;
}

static int write_piece(lua_State *L, const void *bytes, size_t size, void *buffer) {
  (void)L;
  luaL_addlstring(buffer, bytes, size);
  return 0;
}

static const char *read_piece(lua_State *L, void *cursor, size_t *size) {
  (void)L;
  const piece *next = (*(const piece **)cursor)++;
  *size = next->size;
  return next->bytes;
}

/// Says whether it has left the chunk on top of the stack, perhaps above other values.
static bool load_compiled(lua_State *L, const archive_start *archive, const char *path) {
  piece body = find_body(archive, path);
  if (!body.bytes) {
    return false;
  }
  const char *name = lua_pushfstring(L, "@%s", path);
  luaL_Buffer empty;
  luaL_buffinit(L, &empty);
  // The buffer would move to the stack if it grew, and the function must stay on top.
  luaL_prepbuffsize(&empty, strlen(name) + LUAL_BUFFERSIZE / 2);
  if (luaL_loadbuffer(L, "", 0, name) != LUA_OK || lua_dump(L, write_piece, &empty, false) != 0) {
    return false;
  }
  const char *head = luaL_buffaddr(&empty);
  const char *found = memmem(head, luaL_bufflen(&empty), name, strlen(name));
  piece pieces[] = {{head, found ? (size_t)(found - head) + strlen(name) : 0}, body, {0}};
  const piece *cursor = pieces;
  return lua_load(L, read_piece, (void *)&cursor, name, "b") == LUA_OK;
}

static int load_file(lua_State *L) {
  const char *path = luaL_checkstring(L, 1);
  if (load_compiled(L, lua_touserdata(L, lua_upvalueindex(1)), path) ||
      luaL_loadfile(L, path) == LUA_OK) {
    return 1;
  }
  lua_pushnil(L);
  lua_insert(L, -2);
  return 2;
}

/// Stands in for Lua's own searcher of package.path. Its upvalues are the archive, `package`, and
/// that searcher, which takes any file that is not in the archive.
static int search(lua_State *L) {
  lua_settop(L, 1);
  lua_getfield(L, lua_upvalueindex(2), "searchpath");
  lua_pushvalue(L, 1);
  lua_getfield(L, lua_upvalueindex(2), "path");
  lua_call(L, 2, 2);
  if (!lua_isstring(L, 2)) {
    return 1;
  }
  if (load_compiled(L, lua_touserdata(L, lua_upvalueindex(1)), lua_tostring(L, 2))) {
    lua_pushvalue(L, 2);
  } else {
    lua_pushvalue(L, lua_upvalueindex(3));
    lua_pushvalue(L, 1);
    lua_call(L, 1, 2);
  }
  return 2;
}

/// It stays mapped. The build replaces the file, and never writes into it.
static archive_start *map_archive(const char *path) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) {
    return NULL;
  }
  struct stat status;
  archive_start start;
  bool whole = fstat(file, &status) == 0 && read(file, &start, sizeof start) == sizeof start &&
               start.size == status.st_size &&
               sizeof start + (uint64_t)start.count * sizeof(entry) <= start.size;
  void *mapped = whole ? mmap(NULL, start.size, PROT_READ, MAP_PRIVATE, file, 0) : MAP_FAILED;
  close(file);
  return mapped == MAP_FAILED ? NULL : mapped;
}

void gz_chunks_open(lua_State *L, const char *archive) {
  archive_start *mapped = map_archive(archive);
  if (!mapped) {
    return;
  }
  lua_pushlightuserdata(L, mapped);
  lua_pushcclosure(L, load_file, 1);
  lua_setfield(L, -2, "loadfile");
  lua_getglobal(L, "package");
  lua_getfield(L, -1, "searchers");
  lua_pushlightuserdata(L, mapped);
  lua_pushvalue(L, -3);
  lua_rawgeti(L, -3, 2);
  lua_pushcclosure(L, search, 3);
  lua_rawseti(L, -2, 2);
  lua_pop(L, 2);
}
