// Selectors and rules. scripts/graze/world/rules.lua checks their arguments first.
#include "lua/bindings.h"

#include <math.h>

/// Reads a list of patterns and bodies. Pushes the memory that it returns.
static const graze_term *check_terms(lua_State *L, int index, const gz_lua_world *owner,
                                     size_t *count) {
  luaL_checktype(L, index, LUA_TTABLE);
  *count = lua_rawlen(L, index);
  graze_term *terms = gz_lua_push_scratch(L, *count, sizeof *terms);
  for (size_t i = 0; i < *count; i++) {
    if (lua_rawgeti(L, index, (lua_Integer)i + 1) == LUA_TSTRING) {
      terms[i] = (graze_term){.pattern = gz_lua_check_string(L, -1, "a selector")};
    } else {
      terms[i] = (graze_term){.body = gz_lua_check_member(L, -1, "a selector", owner)};
    }
    lua_pop(L, 1);
  }
  return terms;
}

static int new_selector(lua_State *L) {
  const gz_lua_world *owner = gz_lua_check_world(L, 1);
  size_t count = 0;
  const graze_term *terms = check_terms(L, 2, owner, &count);
  graze_selector selector = GRAZE_EVERY_BODY;
  gz_lua_check_status(L, graze_world_select(owner->world, terms, count, &selector));
  lua_pushinteger(L, selector);
  return 1;
}

static graze_selector to_selector(lua_State *L, int index) {
  return (graze_selector)luaL_checkinteger(L, index);
}

/// True, or nil and why the selector is of no use.
static int check_selector(lua_State *L) {
  const graze_world *world = gz_lua_check_world(L, 1)->world;
  if (graze_selector_check(world, to_selector(L, 2)) != GRAZE_OK) {
    return gz_lua_push_failure(L);
  }
  lua_pushboolean(L, true);
  return 1;
}

/// The bodies that match a list of terms, or nil and why not.
static int list_bodies(lua_State *L) {
  const gz_lua_world *owner = gz_lua_check_world(L, 1);
  size_t term_count = 0;
  const graze_term *terms = check_terms(L, 2, owner, &term_count);
  const graze_body_id *bodies = NULL;
  size_t count = 0;
  lua_newtable(L); // first, as a finalizer that ran now could replace the array
  if (graze_world_bodies(owner->world, terms, term_count, &bodies, &count) != GRAZE_OK) {
    return gz_lua_push_failure(L);
  }
  for (size_t i = 0; i < count; i++) {
    gz_lua_push_body(L, 1, bodies[i]);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

static int ignore(lua_State *L) {
  graze_world *world = gz_lua_check_world(L, 1)->world;
  gz_lua_check_status(L, graze_world_ignore_during(world, to_selector(L, 2), to_selector(L, 3),
                                                   luaL_optnumber(L, 4, -INFINITY),
                                                   luaL_optnumber(L, 5, INFINITY)));
  return 0;
}

static int allow(lua_State *L) {
  graze_world *world = gz_lua_check_world(L, 1)->world;
  graze_allow_def def = graze_allow_def_default();
  def.depth = luaL_optnumber(L, 4, INFINITY);
  def.from = luaL_optnumber(L, 5, def.from);
  def.to = luaL_optnumber(L, 6, def.to);
  gz_lua_check_status(L, graze_world_allow(world, to_selector(L, 2), to_selector(L, 3), &def));
  return 0;
}

static int clearance(lua_State *L) {
  graze_world *world = gz_lua_check_world(L, 1)->world;
  double distance = luaL_checknumber(L, 4);
  gz_lua_check_status(L, graze_world_clearance_during(world, to_selector(L, 2), to_selector(L, 3),
                                                      distance, luaL_optnumber(L, 5, -INFINITY),
                                                      luaL_optnumber(L, 6, INFINITY)));
  return 0;
}

static int block(lua_State *L) {
  graze_world *world = gz_lua_check_world(L, 1)->world;
  gz_lua_check_status(L, graze_world_block(world, to_selector(L, 2), to_selector(L, 3)));
  return 0;
}

/// make_zone(world, frame, mesh, selector)
static int make_zone(lua_State *L) {
  graze_world *world = gz_lua_check_world(L, 1)->world;
  gz_lua_check_status(L,
                      graze_body_make_zone(world, gz_lua_check_body(L, 2, "the frame")->id,
                                           gz_lua_check_mesh(L, 3, "the mesh"), to_selector(L, 4)));
  return 0;
}

static int report_stays(lua_State *L) {
  graze_world *world = gz_lua_check_world(L, 1)->world;
  gz_lua_check_status(L, graze_world_report_stays(world, to_selector(L, 2), to_selector(L, 3)));
  return 0;
}

void gz_lua_open_rules(lua_State *L) {
  static const luaL_Reg functions[] = {{"select", new_selector},
                                       {"check_selector", check_selector},
                                       {"bodies", list_bodies},
                                       {"ignore", ignore},
                                       {"allow", allow},
                                       {"block", block},
                                       {"make_zone", make_zone},
                                       {"clearance", clearance},
                                       {"report_stays", report_stays},
                                       {NULL, NULL}};
  luaL_setfuncs(L, functions, 0);
}
