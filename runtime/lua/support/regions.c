#include "lua/support/regions.h"

const uint32_t *gz_lua_check_regions(lua_State *L, int index, const graze_mesh *mesh) {
  size_t size = 0;
  const void *regions = luaL_optlstring(L, index, NULL, &size);
  luaL_argcheck(L, !regions || size == graze_mesh_triangle_count(mesh) * sizeof(uint32_t), index,
                "not the mesh's regions");
  return regions;
}

typedef struct room {
  graze_region_pair *pairs;
  size_t count, capacity;
} room;

static void keep(void *context, const graze_region_pair *pair) {
  room *kept = context;
  if (kept->count < kept->capacity) {
    kept->pairs[kept->count] = *pair;
  }
  kept->count++;
}

void gz_lua_push_region_pairs(lua_State *L, graze_contact *contact, const graze_region_map maps[2],
                              bool measure) {
  // The visitor must not raise, so a list that outgrows its room is worked out again.
  graze_region_pair few[128];
  room kept = {few, 0, sizeof few / sizeof *few};
  gz_lua_check_status(L, graze_contact_regions(contact, maps, measure, keep, &kept));
  if (kept.count > kept.capacity) {
    kept = (room){gz_lua_push_scratch(L, kept.count, sizeof *few), 0, kept.count};
    gz_lua_check_status(L, graze_contact_regions(contact, maps, measure, keep, &kept));
  }
  lua_createtable(L, (int)kept.count, 0);
  for (size_t i = 0; i < kept.count; i++) {
    const graze_region_pair *pair = &kept.pairs[i];
    lua_createtable(L, 0, 7);
    gz_lua_set_integer(L, "a", pair->a);
    gz_lua_set_integer(L, "b", pair->b);
    gz_lua_set_number(L, "length", pair->length);
    gz_lua_set_vec3(L, "min", pair->bounds.min);
    gz_lua_set_vec3(L, "max", pair->bounds.max);
    if (pair->measured) {
      gz_lua_set_number(L, "depth", pair->depth);
      gz_lua_set_vec3(L, "point", pair->point);
      gz_lua_set_boolean(L, "a_enters", pair->a_enters);
    }
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
}
