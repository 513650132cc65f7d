/// A contact's pairs of regions, for the world and the viewer.
#ifndef GZ_LUA_REGIONS_H
#define GZ_LUA_REGIONS_H

#include "graze/mesh.h"
#include "graze/regions.h"
#include "lua/support/bulk.h"

/// Nil, which gives NULL, or a region for each of a mesh's triangles as packed `<I4`.
const uint32_t *gz_lua_check_regions(lua_State *L, int index, const graze_mesh *mesh);

/// Pushes a list of `{ a, b, length, min, max }`, and where measured, `depth`, `point` and
/// `a_enters`.
void gz_lua_push_region_pairs(lua_State *L, graze_contact *contact, const graze_region_map maps[2],
                              bool measure);

#endif
