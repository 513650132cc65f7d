// What scripts/graze/world/regions.lua builds on.
#include "lua/support/regions.h"

#include "contact/contact.h"
#include "lua/bindings.h"

#include <math.h>

static const graze_vec3 *check_vertices(lua_State *L, int index, const graze_mesh *mesh) {
  size_t size = 0;
  const void *vertices = luaL_optlstring(L, index, NULL, &size);
  luaL_argcheck(L, !vertices || size == graze_mesh_vertex_count(mesh) * sizeof(graze_vec3), index,
                "not the mesh's vertices");
  return vertices;
}

/// region_pairs(contact, measure, a's regions, b's, a's vertices, b's): the last four are packed.
static int region_pairs(lua_State *L) {
  graze_contact *contact = gz_lua_check_contact(L);
  graze_region_map maps[2];
  for (int side = 0; side < 2; side++) {
    const graze_mesh *mesh = contact->sides[side].mesh;
    maps[side] = (graze_region_map){gz_lua_check_regions(L, 3 + side, mesh),
                                    check_vertices(L, 5 + side, mesh)};
  }
  gz_lua_push_region_pairs(L, contact, maps, lua_toboolean(L, 2));
  return 1;
}

/// contact_depth(contact): nothing unless it is of two rigid bodies.
static int contact_depth(lua_State *L) {
  double depth;
  gz_lua_check_status(L, graze_contact_depth(gz_lua_check_contact(L), &depth));
  lua_pushnumber(L, depth);
  return !isnan(depth);
}

/// deforms(contact): whether a did then, and whether b did.
static int deforms(lua_State *L) {
  const graze_contact *contact = gz_lua_check_contact(L);
  lua_pushboolean(L, contact->sides[0].deforms);
  lua_pushboolean(L, contact->sides[1].deforms);
  return 2;
}

/// shells(mesh): how many it has, and each triangle's as packed `<I4`.
static int shells(lua_State *L) {
  graze_mesh *mesh = gz_lua_check_mesh(L, 1, "the mesh");
  const uint32_t *shell_of;
  uint32_t count;
  gz_lua_check_status(L, graze_mesh_shells(mesh, &shell_of, &count));
  lua_pushinteger(L, count);
  lua_pushlstring(L, (const char *)shell_of, graze_mesh_triangle_count(mesh) * sizeof *shell_of);
  return 2;
}

/// logged_events(world): the objects of the last step's events but the stays, as the log has them.
static int logged_events(lua_State *L) {
  size_t count = 0;
  const graze_event *events = graze_world_events(gz_lua_check_world(L, 1)->world, &count);
  lua_createtable(L, (int)count, 0);
  for (size_t i = 0, kept = 0; i < count; i++) {
    if (events[i].type != GRAZE_EVENT_STAY) {
      gz_lua_push_event(L, 1, &events[i], false);
      lua_rawseti(L, -2, (lua_Integer)++kept);
    }
  }
  return 1;
}

/// selects(world, selector, body)
static int selects(lua_State *L) {
  const gz_lua_body *body = gz_lua_check_object(L, 3, GZ_LUA_BODY, "the body");
  lua_pushboolean(L, graze_selector_matches(gz_lua_check_world(L, 1)->world,
                                            (graze_selector)luaL_checkinteger(L, 2), body->id));
  return 1;
}

/// set_regions(body, regions, names): the regions are packed, and the names a list. With neither,
/// they are the shells.
static int set_regions(lua_State *L) {
  const gz_lua_body *body = gz_lua_check_body(L, 1, "the body");
  graze_body_info info;
  gz_lua_check_status(L, graze_body_get_info(body->owner->world, body->id, &info));
  graze_regions_def def = {.regions = info.mesh ? gz_lua_check_regions(L, 2, info.mesh) : NULL};
  if (def.regions) {
    luaL_checktype(L, 3, LUA_TTABLE);
    def.count = (uint32_t)lua_rawlen(L, 3);
    const char **names = gz_lua_push_scratch(L, def.count, sizeof *names);
    for (uint32_t i = 0; i < def.count; i++, lua_pop(L, 1)) {
      lua_rawgeti(L, 3, (lua_Integer)i + 1);
      names[i] = gz_lua_check_string(L, -1, "a region's name");
    }
    def.names = names;
  }
  gz_lua_check_status(L, graze_body_set_regions(body->owner->world, body->id, &def));
  return 0;
}

static int follow_regions(lua_State *L) {
  static const char *const names[] = {[GRAZE_FOLLOW_RULES] = "rules",
                                      [GRAZE_FOLLOW_NAMED] = "named",
                                      [GRAZE_FOLLOW_DEPTHS] = "depths",
                                      [GRAZE_FOLLOW_MAXIMA] = "maxima",
                                      NULL};
  gz_lua_check_status(
      L, graze_world_follow_regions(gz_lua_check_world(L, 1)->world,
                                    (graze_following)luaL_checkoption(L, 2, NULL, names)));
  return 0;
}

static graze_region_selector check_region_selector(lua_State *L, int index) {
  return (graze_region_selector){(graze_selector)luaL_checkinteger(L, index),
                                 luaL_optstring(L, index + 1, NULL)};
}

/// allow_regions(world, selector, glob, selector, glob, depth, from, to)
static int allow_regions(lua_State *L) {
  graze_allow_def def = {luaL_optnumber(L, 6, INFINITY), luaL_optnumber(L, 7, -INFINITY),
                         luaL_optnumber(L, 8, INFINITY)};
  gz_lua_check_status(L, graze_world_allow_regions(gz_lua_check_world(L, 1)->world,
                                                   check_region_selector(L, 2),
                                                   check_region_selector(L, 4), &def));
  return 0;
}

/// Pushes a table with the bodies `a` and `b`, which may have just been removed.
static void push_pair(lua_State *L, graze_body_id a, graze_body_id b) {
  lua_createtable(L, 0, 8);
  lua_getiuservalue(L, 1, GZ_LUA_WORLD_BODIES);
  lua_rawgeti(L, -1, (lua_Integer)a.index + 1);
  lua_setfield(L, -3, "a");
  lua_rawgeti(L, -1, (lua_Integer)b.index + 1);
  lua_setfield(L, -3, "b");
  lua_pop(L, 1);
}

/// allow_present(world, margin): the rules that it made.
static int allow_present(lua_State *L) {
  const graze_present_rule *rules = NULL;
  size_t count = 0;
  gz_lua_check_status(L, graze_world_allow_present(gz_lua_check_world(L, 1)->world,
                                                   luaL_checknumber(L, 2), &rules, &count));
  lua_createtable(L, (int)count, 0);
  for (size_t i = 0; i < count; i++) {
    push_pair(L, rules[i].a, rules[i].b);
    gz_lua_set_number(L, "depth", rules[i].depth);
    if (rules[i].of_regions) {
      gz_lua_set_integer(L, "region_a", rules[i].region_a);
      gz_lua_set_integer(L, "region_b", rules[i].region_b);
    }
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

/// region_spans(world): the last step's, each with just the fields that hold; nothing for none.
static int region_spans(lua_State *L) {
  size_t count = 0;
  const graze_region_span *spans =
      graze_world_region_spans(gz_lua_check_world(L, 1)->world, &count);
  if (count == 0) {
    return 0;
  }
  lua_createtable(L, (int)count, 0);
  for (const graze_region_span *span = spans; span < spans + count; span++) {
    push_pair(L, span->a, span->b);
    gz_lua_set_integer(L, "region_a", span->region_a);
    gz_lua_set_integer(L, "region_b", span->region_b);
    gz_lua_set_boolean(L, "timed", span->timed);
    gz_lua_set_boolean(L, "a_enters", span->a_enters);
    gz_lua_set_vec3(L, "point", span->point);
    if (span->begins) {
      gz_lua_set_number(L, "from", span->from);
    }
    if (span->ends) {
      gz_lua_set_number(L, "to", span->to);
    }
    if (span->deepens) {
      gz_lua_set_number(L, "depth", span->depth);
      gz_lua_set_number(L, "deepest_time", span->deepest_time);
    }
    lua_rawseti(L, -2, span - spans + 1);
  }
  return 1;
}

void gz_lua_open_regions(lua_State *L) {
  static const luaL_Reg functions[] = {{"region_pairs", region_pairs},
                                       {"contact_depth", contact_depth},
                                       {"deforms", deforms},
                                       {"shells", shells},
                                       {"logged_events", logged_events},
                                       {"selects", selects},
                                       {"set_regions", set_regions},
                                       {"follow_regions", follow_regions},
                                       {"allow_regions", allow_regions},
                                       {"allow_present", allow_present},
                                       {"region_spans", region_spans},
                                       {NULL, NULL}};
  luaL_setfuncs(L, functions, 0);
}
