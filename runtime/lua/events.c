// A step's events and closest approaches, for the log.
#include <stdlib.h>

#include "lua/bindings.h"

/// Sets a field of the table on top of the stack to a body's name. `bodies` is an index.
static void set_name(lua_State *L, const char *field, int bodies, graze_body_id id) {
  lua_rawgeti(L, bodies, (lua_Integer)id.index + 1);
  lua_getiuservalue(L, -1, GZ_LUA_BODY_NAME);
  lua_setfield(L, -3, field);
  lua_pop(L, 1);
}

static graze_status set_contact_fields(lua_State *L, const graze_event *event) {
  graze_contact_info info = graze_contact_get_info(event->contact);
  gz_lua_set_string(L, "kind", gz_lua_kind_names[info.kind]);
  if (event->timed) {
    gz_lua_set_number(L, event->type == GRAZE_EVENT_ENTER ? "impact_time" : "parting_time",
                      event->time);
  }
  if (event->type != GRAZE_EVENT_ENTER || info.detail == GRAZE_DETAIL_ANY) {
    return GRAZE_OK;
  }
  gz_lua_set_integer(L, "count", (lua_Integer)info.count);
  graze_vec3 point;
  graze_vec3 normal;
  graze_status status = graze_contact_point(event->contact, &point, &normal);
  if (status == GRAZE_OK) {
    gz_lua_set_vec3(L, "point", point);
    gz_lua_set_vec3(L, "normal", normal);
  }
  return status;
}

/// Pushes an event as plain data, which lacks its point and normal if those fail.
static graze_status push_record(lua_State *L, const graze_world *world, int bodies,
                                const graze_event *event) {
  lua_createtable(L, 0, event->type == GRAZE_EVENT_ENTER ? 10 : 8);
  gz_lua_set_string(L, "type", gz_lua_event_names[event->type]);
  gz_lua_set_integer(L, "step", graze_world_step_index(world));
  gz_lua_set_number(L, "time", graze_world_time(world));
  set_name(L, "a", bodies, event->a);
  set_name(L, "b", bodies, event->b);
  if (event->contact) {
    return set_contact_fields(L, event);
  }
  if (event->timed) {
    gz_lua_set_number(L, "crossing_time", event->time);
  }
  if (event->type == GRAZE_EVENT_ZONE) {
    set_name(L, "zone", bodies, event->b_is_zone ? event->b : event->a);
    gz_lua_set_string(L, "state", gz_lua_zone_state_names[event->state]);
    return GRAZE_OK;
  }
  gz_lua_set_number(L, "clearance", event->clearance);
  if (event->type == GRAZE_EVENT_NEAR) {
    gz_lua_set_number(L, "distance", event->distance);
  }
  return GRAZE_OK;
}

/// Appends all but the stays to the list on top of the stack. A failure loses no event.
static graze_status append_records(lua_State *L, const graze_world *world,
                                   const graze_event *events, size_t count) {
  graze_status outcome = GRAZE_OK;
  int list = lua_gettop(L);
  lua_Integer length = (lua_Integer)lua_rawlen(L, list);
  lua_getiuservalue(L, 1, GZ_LUA_WORLD_BODIES);
  for (size_t i = 0; i < count; i++) {
    if (events[i].type != GRAZE_EVENT_STAY) {
      graze_status status = push_record(L, world, list + 1, &events[i]);
      outcome = status == GRAZE_OK ? outcome : status;
      lua_rawseti(L, list, ++length);
    }
  }
  return outcome;
}

/// Sets `doubts` of the log, which is argument 2, if the step added any.
static void log_doubts(lua_State *L, gz_lua_world *owner) {
  size_t count = 0;
  const graze_doubt *list = graze_world_doubts(owner->world, &count);
  if (count == owner->logged_doubts) {
    return;
  }
  lua_newtable(L);
  for (size_t i = 0; i < count; i++) {
    lua_createtable(L, 0, 3);
    gz_lua_set_integer(L, "inner", list[i].inner.generation);
    gz_lua_set_integer(L, "outer", list[i].outer.generation);
    gz_lua_set_integer(L, "step", list[i].step);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  lua_setfield(L, 2, "doubts");
  owner->logged_doubts = count;
}

/// Appends to the list at `index` what scripts/graze/log/allowed.lua reads.
static void append_allowed(lua_State *L, const graze_world *world, int index) {
  size_t count = 0;
  const graze_event *events = graze_world_allowed_events(world, &count);
  lua_Integer length = count > 0 ? (lua_Integer)lua_rawlen(L, index) : 0;
  for (size_t i = 0; i < count; i++, length += 4) {
    lua_pushinteger(L, events[i].type == GRAZE_EVENT_ENTER ? 0 : events[i].timed ? 1 : 2);
    lua_pushnumber(L, events[i].time);
    lua_pushinteger(L, events[i].b.generation);
    lua_pushinteger(L, events[i].a.generation);
    for (int j = 1; j <= 4; j++) {
      lua_rawseti(L, index, length + j);
    }
  }
}

/// step(world, log, allowed changes): takes a step, logs it, and returns its index and how many
/// events it had.
static int step(lua_State *L) {
  gz_lua_world *owner = gz_lua_check_world(L, 1);
  graze_world *world = owner->world;
  luaL_checktype(L, 3, LUA_TTABLE);
  lua_settop(L, 3);
  gz_lua_check_status(L, graze_world_step(world));
  append_allowed(L, world, 3);
  lua_settop(L, 2);
  log_doubts(L, owner);
  size_t count = 0;
  const graze_event *events = graze_world_events(world, &count);
  if (count > 0) {
    // so that the log is whole even if this fails
    gz_lua_set_integer(L, "steps", graze_world_step_index(world) + 1);
    gz_lua_set_number(L, "time", graze_world_time(world));
    lua_getfield(L, 2, "events");
    luaL_checktype(L, -1, LUA_TTABLE);
    gz_lua_check_status(L, append_records(L, world, events, count));
  }
  lua_pushinteger(L, graze_world_step_index(world));
  lua_pushinteger(L, (lua_Integer)count);
  return 2;
}

static void append_approach(lua_State *L, const graze_approach *approach) {
  lua_createtable(L, 0, 7);
  gz_lua_set_integer(L, "a", approach->a.generation);
  gz_lua_set_integer(L, "b", approach->b.generation);
  gz_lua_set_number(L, "distance", approach->distance);
  gz_lua_set_number(L, "time", approach->time);
  gz_lua_set_number(L, "clearance", approach->clearance);
  gz_lua_set_vec3(L, "point_a", approach->point_a);
  gz_lua_set_vec3(L, "point_b", approach->point_b);
  lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
}

static int compare_with_approach(const void *key, const void *item) {
  const graze_approach *approach = item;
  lua_Integer own = (lua_Integer)((uint64_t)approach->a.generation << 32 | approach->b.generation);
  return (*(const lua_Integer *)key > own) - (*(const lua_Integer *)key < own);
}

/// approaches(world, keys): the closest approaches, with their bodies by place in spawn order. If
/// `keys` lists pairs, each as a << 32 | b, then only theirs.
static int approaches(lua_State *L) {
  size_t count = 0;
  const graze_approach *list =
      graze_world_closest_approaches(gz_lua_check_world(L, 1)->world, &count);
  bool keyed = lua_istable(L, 2);
  lua_newtable(L);
  for (size_t i = 0; count > 0 && i < (keyed ? lua_rawlen(L, 2) : count); i++) {
    const graze_approach *approach = keyed ? NULL : &list[i];
    if (keyed) {
      lua_rawgeti(L, 2, (lua_Integer)i + 1);
      lua_Integer key = lua_tointeger(L, -1);
      lua_pop(L, 1);
      approach = bsearch(&key, list, count, sizeof *list, compare_with_approach);
    }
    if (approach) {
      append_approach(L, approach);
    }
  }
  return 1;
}

void gz_lua_open_events(lua_State *L) {
  static const luaL_Reg functions[] = {{"step", step}, {"approaches", approaches}, {NULL, NULL}};
  luaL_setfuncs(L, functions, 0);
}
