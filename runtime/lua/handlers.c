// Hands a step's events to the handlers, which scripts/graze/world/handlers.lua files by their
// selectors. An event looks only at those of its two bodies' selectors.
#include <stdlib.h>
#include <string.h>

#include "lua/bindings.h"

enum {
  // Stack indices
  WORLD = 1,
  FILED,   ///< FILED[type][selector][selector] is a set of serial numbers
  ENTRIES, ///< ENTRIES[serial] is { function, selector, selector }, or nil once cancelled
  STORAGE, ///< of the serial numbers, once they have outgrown `own`
};

enum {
  BATCH = 16 ///< events
};

/// The serial numbers of an event's handlers, some perhaps twice.
typedef struct serials {
  lua_Integer *items;
  size_t count, capacity;
  lua_Integer newest; ///< a handler that is added during a step waits for the next
  lua_Integer own[32];
} serials;

static void add_set(lua_State *L, serials *found) {
  for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
    if (found->count == found->capacity) {
      found->capacity *= 2;
      found->items = memcpy(gz_lua_push_scratch(L, found->capacity, sizeof *found->items),
                            found->items, found->count * sizeof *found->items);
      lua_replace(L, STORAGE);
    }
    found->items[found->count] = lua_tointeger(L, -2);
    found->count += found->items[found->count] <= found->newest;
  }
}

/// GRAZE_EVERY_BODY, and then the body's others; or -1 past the last. It asks each time, since a
/// finalizer that runs meanwhile may change them.
static lua_Integer selector_of(const graze_world *world, graze_body_id body, size_t index) {
  size_t count = 0;
  const graze_selector *own = graze_body_selectors(world, body, &count);
  return index == 0 ? GRAZE_EVERY_BODY : index <= count ? (lua_Integer)own[index - 1] : -1;
}

/// Adds the handlers, of the type on top of the stack, that have the two bodies in this order.
static void find_handlers(lua_State *L, const graze_world *world, graze_body_id a, graze_body_id b,
                          serials *found) {
  lua_Integer first, second;
  for (size_t i = 0; (first = selector_of(world, a, i)) >= 0; i++, lua_pop(L, 1)) {
    bool any = lua_rawgeti(L, -1, first) == LUA_TTABLE;
    for (size_t j = 0; any && (second = selector_of(world, b, j)) >= 0; j++, lua_pop(L, 1)) {
      if (lua_rawgeti(L, -1, second) == LUA_TTABLE) {
        add_set(L, found);
      }
    }
  }
}

/// Whether the table on top of the stack has no selector but GRAZE_EVERY_BODY. If so, it is
/// replaced with what it has for that.
static bool take_only_entry(lua_State *L) {
  int table = lua_gettop(L), count = 0;
  for (lua_pushnil(L); count < 2 && lua_next(L, table); lua_pop(L, 1)) {
    count++;
  }
  lua_settop(L, table);
  if (count == 1 && lua_rawgeti(L, table, GRAZE_EVERY_BODY) == LUA_TTABLE) {
    lua_replace(L, table);
    return true;
  }
  lua_settop(L, table);
  return false;
}

static int compare_serials(const void *first, const void *second) {
  lua_Integer a = *(const lua_Integer *)first, b = *(const lua_Integer *)second;
  return (a > b) - (a < b);
}

static graze_selector selector_at(lua_State *L, int handler, int place) {
  lua_rawgeti(L, handler, place);
  graze_selector selector = (graze_selector)lua_tointeger(L, -1);
  lua_pop(L, 1);
  return selector;
}

/// Calls them in the order in which they were added. They share an event object.
static void call_handlers(lua_State *L, const graze_world *world, const graze_event *event,
                          const serials *found) {
  int top = lua_gettop(L), handler = top + 3;
  for (size_t i = 0; i < found->count; i++) {
    lua_settop(L, top + 2); // the event in order, and reversed
    if ((i > 0 && found->items[i] == found->items[i - 1]) ||
        lua_rawgeti(L, ENTRIES, found->items[i]) == LUA_TNIL) {
      continue;
    }
    graze_selector a = selector_at(L, handler, 2), b = selector_at(L, handler, 3);
    graze_match match = a == GRAZE_EVERY_BODY && b == GRAZE_EVERY_BODY
                            ? GRAZE_MATCH_IN_ORDER
                            : graze_event_match(world, event, a, b);
    if (match != GRAZE_MATCH_NONE) {
      int object = match == GRAZE_MATCH_REVERSED ? top + 2 : top + 1;
      if (lua_isnil(L, object)) {
        gz_lua_push_event(L, WORLD, event, match == GRAZE_MATCH_REVERSED);
        lua_replace(L, object);
      }
      lua_rawgeti(L, handler, 1);
      lua_pushvalue(L, object);
      lua_call(L, 1, 0);
    }
  }
}

/// Finds an event's handlers, in order. Says whether all events of its type have the same, which
/// spares a look at each body's selectors.
static bool list_handlers(lua_State *L, const graze_world *world, const graze_event *event,
                          serials *found) {
  bool for_all = true;
  found->count = 0;
  if (lua_getfield(L, FILED, gz_lua_event_names[event->type]) == LUA_TTABLE) {
    int of_type = lua_gettop(L);
    lua_pushvalue(L, of_type);
    for (int side = 0; side < 2; side++) {
      for_all = for_all && take_only_entry(L);
    }
    if (for_all) {
      add_set(L, found);
    } else {
      lua_settop(L, of_type);
      find_handlers(L, world, event->a, event->b, found);
      find_handlers(L, world, event->b, event->a, found);
    }
  }
  qsort(found->items, found->count, sizeof *found->items, compare_serials);
  return for_all;
}

/// In a large world, an event's contact and its bodies' places in Lua's list are cache misses.
/// Those of a batch can be waited for together.
static void fetch_batch(lua_State *L, const graze_event *events, size_t count) {
  lua_getiuservalue(L, WORLD, GZ_LUA_WORLD_BODIES);
  int bodies = lua_gettop(L);
  for (size_t i = 0; i < count && i < BATCH; i++) {
    __builtin_prefetch(events[i].contact);
    lua_rawgeti(L, bodies, (lua_Integer)events[i].a.index + 1);
    lua_rawgeti(L, bodies, (lua_Integer)events[i].b.index + 1);
  }
  lua_settop(L, bodies - 1);
}

/// dispatch(world, filed, entries, newest serial number). The caller keeps the world from
/// being stepped or closed meanwhile, so its events stay in place.
static int dispatch(lua_State *L) {
  const graze_world *world = gz_lua_check_world(L, WORLD)->world;
  serials found = {.capacity = sizeof found.own / sizeof *found.own,
                   .newest = luaL_checkinteger(L, 4)};
  found.items = found.own;
  size_t count = 0;
  const graze_event *events = graze_world_events(world, &count);
  bool for_all = false;
  luaL_checkstack(L, 2 * BATCH + LUA_MINSTACK, NULL);
  for (const graze_event *event = events; event < events + count; event++) {
    lua_settop(L, STORAGE);
    size_t done = (size_t)(event - events);
    if (done % BATCH == 0) {
      fetch_batch(L, event, count - done);
    }
    for_all = (for_all && event->type == event[-1].type) || list_handlers(L, world, event, &found);
    call_handlers(L, world, event, &found);
  }
  return 0;
}

void gz_lua_open_handlers(lua_State *L) {
  lua_pushcfunction(L, dispatch);
  lua_setfield(L, -2, "dispatch");
}
