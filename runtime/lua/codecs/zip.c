// graze.zip: the files in a ZIP archive, through libzip. A fault returns nil and its cause.
#include <zip.h>

#include "lua/codecs/rows.h"
#include "lua/support/class.h"

#define ARCHIVE "graze.Archive"

GZ_LUA_EXPORT int luaopen_graze_zip(lua_State *L);

static int push_refusal(lua_State *L, zip_error_t *error) {
  char reason[200];
  (void)snprintf(reason, sizeof reason, "%s", zip_error_strerror(error));
  zip_error_fini(error);
  lua_pushnil(L);
  lua_pushstring(L, reason);
  return 2;
}

/// open(bytes)
static int open_archive(lua_State *L) {
  size_t size = 0;
  const char *bytes = luaL_checklstring(L, 1, &size);
  zip_t **archive = gz_lua_new_object(L, ARCHIVE, sizeof *archive, 1);
  lua_pushvalue(L, 1);
  lua_setiuservalue(L, -2, 1);
  zip_error_t error;
  zip_error_init(&error);
  zip_source_t *source = zip_source_buffer_create(bytes, size, 0, &error);
  *archive = source ? zip_open_from_source(source, ZIP_RDONLY, &error) : NULL;
  if (!*archive) {
    zip_source_free(source);
    return push_refusal(L, &error);
  }
  return 1;
}

/// archive:find(name): the entry's index and the size that it claims, or nothing. Case is ignored.
static int find_entry(lua_State *L) {
  zip_stat_t entry;
  if (zip_stat(gz_lua_check_handle(L, 1, ARCHIVE, NULL), luaL_checkstring(L, 2), ZIP_FL_NOCASE,
               &entry) != 0) {
    return 0;
  }
  lua_pushinteger(L, (lua_Integer)entry.index);
  lua_pushinteger(L, entry.size < LUA_MAXINTEGER ? (lua_Integer)entry.size : LUA_MAXINTEGER);
  return 2;
}

/// archive:read(index, size): the entry's bytes, which must be that many and match their checksum.
static int read_entry(lua_State *L) {
  zip_t *archive = gz_lua_check_handle(L, 1, ARCHIVE, NULL);
  zip_uint64_t index = (zip_uint64_t)luaL_checkinteger(L, 2);
  zip_int64_t size = gz_lua_check_integer(L, 3, "the size", 0, INT32_MAX);
  luaL_Buffer buffer;
  char *bytes = luaL_buffinitsize(L, &buffer, (size_t)size + 1);
  zip_file_t *file = zip_fopen_index(archive, index, 0);
  // The checksum is tested by the read that finds the end.
  bool whole = file && zip_fread(file, bytes, (zip_uint64_t)size) == size &&
               zip_fread(file, bytes + size, 1) == 0;
  int code = zip_error_code_zip(file ? zip_file_get_error(file) : zip_get_error(archive));
  if (file) {
    zip_fclose(file);
  }
  if (!whole) {
    zip_error_t error;
    zip_error_init_with_code(&error, code != ZIP_ER_OK ? code : ZIP_ER_INCONS);
    return push_refusal(L, &error);
  }
  luaL_pushresultsize(&buffer, (size_t)size);
  return 1;
}

static int release(lua_State *L) {
  zip_t *archive = gz_lua_take_handle(L, ARCHIVE);
  if (archive) {
    zip_discard(archive);
  }
  return 0;
}

int luaopen_graze_zip(lua_State *L) {
  static const luaL_Reg methods[] = {{"find", find_entry}, {"read", read_entry}, {NULL, NULL}};
  static const gz_lua_class class = {.name = ARCHIVE, .methods = methods, .release = release};
  static const luaL_Reg functions[] = {
      {"open", open_archive}, {"take_rows", gz_lua_take_rows}, {NULL, NULL}};
  gz_lua_define_class(L, &class);
  luaL_newlib(L, functions);
  return 1;
}
