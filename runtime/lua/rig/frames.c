// Baked deformation, for scripts/graze/model/frames.lua.
#include "graze/deform.h"
#include "lua/rig/module.h"

/// frames({ positions, ... }, fps, loop): a deformer; or nil and the cause.
static int new_frames(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  graze_frames_def def = {
      .frame_count = lua_rawlen(L, 1), .fps = luaL_checknumber(L, 2), .loop = lua_toboolean(L, 3)};
  const graze_vec3 **frames =
      (const graze_vec3 **)gz_lua_push_scratch(L, def.frame_count, sizeof *frames);
  for (size_t i = 0; i < def.frame_count; i++) {
    lua_rawgeti(L, 1, (lua_Integer)i + 1);
    gz_numbers positions = gz_lua_check_numbers(L, -1);
    luaL_argcheck(L, i == 0 || positions.count == 3 * def.vertex_count, 1, "unequal frames");
    frames[i] = (const graze_vec3 *)positions.items;
    def.vertex_count = positions.count / 3;
    lua_pop(L, 1);
  }
  def.frames = frames;
  if (graze_deformer_frames(&def, gz_lua_push_deformer_slot(L)) != GRAZE_OK) {
    return gz_lua_push_failure(L);
  }
  gz_lua_note_memory(L, def.frame_count * def.vertex_count * sizeof(graze_vec3));
  return 1;
}

/// same_faces(a, b)
static int same_faces(lua_State *L) {
  lua_pushboolean(
      L, graze_mesh_same_faces(gz_lua_check_mesh(L, 1, "mesh"), gz_lua_check_mesh(L, 2, "mesh")));
  return 1;
}

void gz_lua_open_frames(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"frames", new_frames}, {"same_faces", same_faces}, {NULL, NULL}};
  luaL_setfuncs(L, functions, 0);
}
