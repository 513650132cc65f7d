// Distances between groups of bodies, now and over a run. scripts/graze/clearance builds on these.
#include <math.h>

#include "graze/study.h"
#include "lua/bindings.h"

static const char *const FILTERS[] = {[GRAZE_PAIRS_ALL] = "all",
                                      [GRAZE_PAIRS_TESTED] = "tested",
                                      [GRAZE_PAIRS_APART] = "apart",
                                      NULL};

/// Reads a list of bodies. Pushes the memory that it returns.
static const graze_body_id *check_members(lua_State *L, int index, size_t *count) {
  const gz_lua_world *owner = gz_lua_check_world(L, 1);
  luaL_checktype(L, index, LUA_TTABLE);
  *count = lua_rawlen(L, index);
  graze_body_id *ids = gz_lua_push_scratch(L, *count, sizeof *ids);
  for (size_t i = 0; i < *count; i++) {
    lua_rawgeti(L, index, (lua_Integer)i + 1);
    ids[i] = gz_lua_check_member(L, -1, "a body", owner);
    lua_pop(L, 1);
  }
  return ids;
}

/// distance(world, bodies, bodies, pairs): nothing if they make no pair.
static int group_distance(lua_State *L) {
  size_t a_count = 0, b_count = 0;
  const graze_body_id *a = check_members(L, 2, &a_count), *b = check_members(L, 3, &b_count);
  graze_pair_filter pairs = (graze_pair_filter)gz_lua_check_choice(L, 4, "pairs", FILTERS);
  graze_nearest_pair nearest;
  gz_lua_check_status(L, graze_world_distance(gz_lua_check_world(L, 1)->world, a, a_count, b,
                                              b_count, pairs, &nearest));
  if (nearest.a.generation == 0) {
    return 0;
  }
  lua_pushnumber(L, nearest.gap.distance);
  gz_lua_push_body(L, 1, nearest.a);
  gz_lua_push_body(L, 1, nearest.b);
  gz_lua_push_vec3(L, nearest.gap.point_a);
  gz_lua_push_vec3(L, nearest.gap.point_b);
  return 5;
}

/// Reads a pair as `studied` gives it.
static graze_studied_pair check_studied(lua_State *L, int index) {
  graze_vec3 zero = {0, 0, 0};
  return (graze_studied_pair){{0, (uint32_t)gz_lua_integer_option(L, index, "a", 1, UINT32_MAX, 0)},
                              {0, (uint32_t)gz_lua_integer_option(L, index, "b", 1, UINT32_MAX, 0)},
                              {gz_lua_number_option(L, index, "distance", 0),
                               gz_lua_vec3_option(L, index, "point_a", zero),
                               gz_lua_vec3_option(L, index, "point_b", zero)},
                              gz_lua_number_option(L, index, "time", 0),
                              gz_lua_boolean_option(L, index, "allowed", false),
                              gz_lua_boolean_option(L, index, "moves", false)};
}

/// study(world, selector, selector, { pairs, least_only, preview }, known)
static int study(lua_State *L) {
  graze_study_def def = {(graze_selector)luaL_checkinteger(L, 2),
                         (graze_selector)luaL_checkinteger(L, 3),
                         (graze_pair_filter)gz_lua_choice_option(L, 4, "pairs", FILTERS, 0),
                         gz_lua_boolean_option(L, 4, "least_only", false),
                         gz_lua_boolean_option(L, 4, "preview", false),
                         .known_count = gz_lua_check_list(L, 5, "a study", NULL)};
  graze_studied_pair *known = gz_lua_push_scratch(L, def.known_count, sizeof *known);
  for (size_t i = 0; i < def.known_count; i++) {
    lua_rawgeti(L, 5, (lua_Integer)i + 1);
    known[i] = check_studied(L, lua_gettop(L));
    lua_pop(L, 1);
  }
  def.known = known;
  gz_lua_check_status(L, graze_world_study(gz_lua_check_world(L, 1)->world, &def));
  return 0;
}

/// The pairs that were measured, with their bodies by place in spawn order.
static int studied(lua_State *L) {
  size_t count = 0;
  const graze_studied_pair *pairs =
      graze_world_studied_pairs(gz_lua_check_world(L, 1)->world, &count);
  lua_newtable(L);
  for (size_t i = 0; i < count; i++) {
    if (isfinite(pairs[i].gap.distance)) {
      lua_createtable(L, 0, 9);
      gz_lua_set_integer(L, "a", pairs[i].a.generation);
      gz_lua_set_integer(L, "b", pairs[i].b.generation);
      gz_lua_set_number(L, "distance", pairs[i].gap.distance);
      gz_lua_set_number(L, "time", pairs[i].time);
      gz_lua_set_vec3(L, "point_a", pairs[i].gap.point_a);
      gz_lua_set_vec3(L, "point_b", pairs[i].gap.point_b);
      gz_lua_set_boolean(L, "allowed", pairs[i].allowed);
      gz_lua_set_boolean(L, "moves", pairs[i].moves);
      lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
    }
  }
  return 1;
}

void gz_lua_open_study(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"distance", group_distance}, {"study", study}, {"studied", studied}, {NULL, NULL}};
  luaL_setfuncs(L, functions, 0);
}
