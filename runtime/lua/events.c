// A step's events: into the log, and out to the handlers.
#include "lua/bindings.h"

#define EVENT_TYPES (GRAZE_EVENT_CLEAR + 1)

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
  if (event->has_impact) {
    gz_lua_set_number(L, "impact_time", event->impact_time);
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
  lua_createtable(L, 0, event->type == GRAZE_EVENT_ENTER ? 10 : 7);
  gz_lua_set_string(L, "type", gz_lua_event_names[event->type]);
  gz_lua_set_integer(L, "step", graze_world_step_index(world));
  gz_lua_set_number(L, "time", graze_world_time(world));
  set_name(L, "a", bodies, event->a);
  set_name(L, "b", bodies, event->b);
  if (event->contact) {
    return set_contact_fields(L, event);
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

/// step(world, log): takes a step, logs it, and returns its index and how many events it had.
static int step(lua_State *L) {
  graze_world *world = gz_lua_check_world(L, 1)->world;
  lua_settop(L, 2);
  gz_lua_check_status(L, graze_world_step(world));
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

static graze_selector selector_at(lua_State *L, int handler, int place) {
  lua_rawgeti(L, handler, place);
  graze_selector selector = (graze_selector)lua_tointeger(L, -1);
  lua_pop(L, 1);
  return selector;
}

/// Calls the first `count` handlers of the list at index `list`. They share an event object.
static void call_handlers(lua_State *L, const graze_world *world, const graze_event *event,
                          int list, lua_Integer count) {
  int top = lua_gettop(L);
  int handler = top + 3;
  lua_settop(L, top + 2); // the event in order, and reversed
  for (lua_Integer i = 1; i <= count; i++) {
    lua_rawgeti(L, list, i);
    graze_match match =
        graze_event_match(world, event, selector_at(L, handler, 2), selector_at(L, handler, 3));
    if (match != GRAZE_MATCH_NONE && lua_rawgeti(L, handler, 1) != LUA_TBOOLEAN) {
      int object = match == GRAZE_MATCH_REVERSED ? top + 2 : top + 1;
      if (lua_isnil(L, object)) {
        gz_lua_push_event(L, 1, event, match == GRAZE_MATCH_REVERSED);
        lua_replace(L, object);
      }
      lua_pushvalue(L, object);
      lua_call(L, 1, 0);
    }
    lua_settop(L, top + 2);
  }
  lua_settop(L, top);
}

/// dispatch(world, handlers), where handlers[type] lists { function or false, selector, selector }.
/// The caller keeps the world from being stepped or closed meanwhile, so its events stay in place.
static int dispatch(lua_State *L) {
  const graze_world *world = gz_lua_check_world(L, 1)->world;
  lua_settop(L, 2);
  lua_Integer counts[EVENT_TYPES]; // a handler added from now on waits for the next step
  for (int type = 0; type < EVENT_TYPES; type++) {
    lua_getfield(L, 2, gz_lua_event_names[type]);
    counts[type] = (lua_Integer)lua_rawlen(L, -1);
  }
  size_t count = 0;
  const graze_event *events = graze_world_events(world, &count);
  for (size_t i = 0; i < count; i++) {
    if (counts[events[i].type] > 0) {
      call_handlers(L, world, &events[i], 3 + (int)events[i].type, counts[events[i].type]);
    }
  }
  return 0;
}

/// The closest approaches, with their bodies by place in spawn order.
static int approaches(lua_State *L) {
  size_t count = 0;
  const graze_approach *list =
      graze_world_closest_approaches(gz_lua_check_world(L, 1)->world, &count);
  lua_createtable(L, (int)count, 0);
  for (size_t i = 0; i < count; i++) {
    lua_createtable(L, 0, 7);
    gz_lua_set_integer(L, "a", list[i].a.generation);
    gz_lua_set_integer(L, "b", list[i].b.generation);
    gz_lua_set_number(L, "distance", list[i].distance);
    gz_lua_set_number(L, "time", list[i].time);
    gz_lua_set_number(L, "clearance", list[i].clearance);
    gz_lua_set_vec3(L, "point_a", list[i].point_a);
    gz_lua_set_vec3(L, "point_b", list[i].point_b);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

void gz_lua_open_events(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"step", step}, {"dispatch", dispatch}, {"approaches", approaches}, {NULL, NULL}};
  luaL_setfuncs(L, functions, 0);
}
