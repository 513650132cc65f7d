// Frames, and what the panels read from them. A body is named by its place in spawn order.
#include "lua/viewer/viewer.h"

#include <string.h>

#include "lua/support/regions.h"

enum {
  MOST_BOXES = 400
};

const gz_frame *gz_lua_check_frame(lua_State *L, int index) {
  return gz_lua_check_handle(L, index, GZ_LUA_FRAME, "the frame");
}

static int capture(lua_State *L) {
  graze_world *world = gz_lua_check_world(L, 1)->world;
  const gz_frame *previous = lua_isnoneornil(L, 2) ? NULL : gz_lua_check_frame(L, 2);
  gz_frame **frame = (gz_frame **)gz_lua_new_object(L, GZ_LUA_FRAME, sizeof *frame, 0);
  gz_lua_check_status(L, gz_frame_capture(world, previous, frame));
  return 1;
}

static int frame_bytes(lua_State *L) {
  lua_pushinteger(L, (lua_Integer)gz_frames_bytes());
  return 1;
}

GZ_LUA_RELEASE(close_frame, GZ_LUA_FRAME, gz_frame_destroy)

static void set_bounds(lua_State *L, graze_bounds bounds) {
  gz_lua_set_vec3(L, "min", bounds.min);
  gz_lua_set_vec3(L, "max", bounds.max);
}

static int summary(lua_State *L) {
  const gz_frame *frame = gz_lua_check_frame(L, 1);
  lua_newtable(L);
  gz_lua_set_number(L, "ground", frame->ground);
  gz_lua_set_number(L, "cell_size", frame->cell_size);
  gz_lua_set_integer(L, "bodies", (lua_Integer)frame->bodies.count);
  gz_lua_set_integer(L, "contacts", (lua_Integer)frame->touches.count);
  gz_lua_set_integer(L, "approaches", (lua_Integer)frame->approaches.count);
  return 1;
}

/// The boxes that a view of the whole scene should hold. Of a floor, that is only what is under
/// the other bodies.
static int boxes(lua_State *L) {
  const gz_frame *frame = gz_lua_check_frame(L, 1);
  size_t group = frame->bodies.count / MOST_BOXES + 1;
  lua_newtable(L);
  graze_bounds box = gz_bounds_empty();
  for (size_t i = 0; i < frame->bodies.count; i++) {
    const gz_frame_body *body = &frame->bodies.items[i];
    if (body->look->mesh && !body->floor && !body->hidden) {
      box = gz_bounds_merge(box, gz_frame_body_bounds(body));
    }
    if (box.min.x <= box.max.x && (frame->bodies.count - 1 - i) % group == 0) {
      box.min.z = frame->has_floor ? gz_min(box.min.z, frame->ground) : box.min.z;
      lua_newtable(L);
      set_bounds(L, box);
      lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
      box = gz_bounds_empty();
    }
  }
  return 1;
}

static int find(lua_State *L) {
  const gz_frame *frame = gz_lua_check_frame(L, 1);
  const char *name = luaL_checkstring(L, 2);
  for (size_t i = 0; i < frame->bodies.count; i++) {
    if (strcmp(frame->bodies.items[i].look->words, name) == 0) {
      lua_pushinteger(L, frame->bodies.items[i].id);
      return 1;
    }
  }
  return 0;
}

static void set_name(lua_State *L, const char *key, const gz_frame *frame, uint32_t id) {
  const gz_frame_body *body = gz_frame_find(frame, id);
  if (body) {
    gz_lua_set_string(L, key, body->look->words);
  }
}

static int describe_body(lua_State *L) {
  const gz_frame *frame = gz_lua_check_frame(L, 1);
  const gz_frame_body *body = gz_frame_find(frame, (uint32_t)luaL_checkinteger(L, 2));
  if (!body) {
    return 0;
  }
  const gz_look *look = body->look;
  lua_newtable(L);
  gz_lua_set_integer(L, "id", body->id);
  set_name(L, "name", frame, body->id);
  set_name(L, "parent", frame, look->parent);
  gz_lua_set_vec3(L, "position", body->pose.position);
  gz_lua_push_quat(L, body->pose.rotation);
  lua_setfield(L, -2, "rotation");
  gz_lua_set_boolean(L, "solid", look->solid);
  gz_lua_set_boolean(L, "floor", body->floor);
  gz_lua_set_boolean(L, "deformed", body->shape != NULL);
  if (look->mesh) {
    gz_lua_set_integer(L, "triangles", graze_mesh_triangle_count(look->mesh));
    set_bounds(L, gz_frame_body_bounds(body));
  }
  lua_newtable(L);
  const char *word = look->words;
  for (size_t i = 1; i <= look->tag_count; i++) {
    word += strlen(word) + 1;
    lua_pushstring(L, word);
    lua_rawseti(L, -2, (lua_Integer)i);
  }
  lua_setfield(L, -2, "tags");
  return 1;
}

/// The first body that deformed since the frame `previous`, or else the first that ever did.
static int deforming(lua_State *L) {
  const gz_frame *frame = gz_lua_check_frame(L, 1);
  const gz_frame *previous = lua_isnoneornil(L, 2) ? NULL : gz_lua_check_frame(L, 2);
  lua_pushnil(L);
  for (size_t i = 0; i < frame->bodies.count; i++) {
    const gz_frame_body *body = &frame->bodies.items[i];
    const gz_frame_body *before = body->shape ? gz_frame_find(previous, body->id) : NULL;
    bool changed = body->shape && (!before || before->shape != body->shape);
    if (changed || (body->shape && lua_isnil(L, -1))) {
      lua_pushinteger(L, body->id);
    }
    if (changed) {
      break;
    }
  }
  return 1;
}

/// Pushes `{ a =, b = }` unless the body at index 2, if one is given, is neither.
static bool push_pair(lua_State *L, const gz_frame *frame, graze_body_id a, graze_body_id b) {
  lua_Integer wanted = luaL_optinteger(L, 2, a.generation);
  if (wanted != a.generation && wanted != b.generation) {
    return false;
  }
  lua_newtable(L);
  set_name(L, "a", frame, a.generation);
  set_name(L, "b", frame, b.generation);
  return true;
}

/// (frame, body or nil, most)
static int contacts(lua_State *L) {
  const gz_frame *frame = gz_lua_check_frame(L, 1);
  lua_Integer most = luaL_checkinteger(L, 3), count = 0;
  lua_newtable(L);
  for (size_t i = 0; i < frame->touches.count && count < most; i++) {
    graze_contact_info info = graze_contact_get_info(frame->touches.items[i].contact);
    if (push_pair(L, frame, info.a, info.b)) {
      gz_lua_set_boolean(L, "inside", info.kind == GRAZE_CONTACT_INSIDE);
      gz_lua_set_integer(L, "count", (lua_Integer)info.count);
      lua_rawseti(L, -2, ++count);
    }
  }
  return 1;
}

/// (frame, body or nil, most)
static int approaches(lua_State *L) {
  const gz_frame *frame = gz_lua_check_frame(L, 1);
  lua_Integer most = luaL_checkinteger(L, 3), count = 0;
  lua_newtable(L);
  for (size_t i = 0; i < frame->approaches.count && count < most; i++) {
    const graze_approach *approach = &frame->approaches.items[i];
    if (approach->distance > 0 && push_pair(L, frame, approach->a, approach->b)) {
      gz_lua_set_number(L, "distance", approach->distance);
      gz_lua_set_vec3(L, "from", approach->point_a);
      gz_lua_set_vec3(L, "to", approach->point_b);
      gz_lua_set_vec3(L, "middle", gz_lerp(approach->point_a, approach->point_b, 0.5));
      lua_rawseti(L, -2, ++count);
    }
  }
  return 1;
}

/// (frame): each body's name, parent's name and whether it has a mesh, in spawn order.
static int list_bodies(lua_State *L) {
  const gz_frame *frame = gz_lua_check_frame(L, 1);
  lua_createtable(L, (int)frame->bodies.count, 0);
  for (size_t i = 0; i < frame->bodies.count; i++) {
    const gz_look *look = frame->bodies.items[i].look;
    lua_createtable(L, 0, 3);
    gz_lua_set_string(L, "name", look->words);
    set_name(L, "parent", frame, look->parent);
    gz_lua_set_boolean(L, "shaped", look->mesh != NULL);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

/// (frame, set of names)
static int hide(lua_State *L) {
  const gz_frame *frame = gz_lua_check_frame(L, 1);
  luaL_checktype(L, 2, LUA_TTABLE);
  for (size_t i = 0; i < frame->bodies.count; i++) {
    lua_getfield(L, 2, frame->bodies.items[i].look->words);
    frame->bodies.items[i].hidden = lua_toboolean(L, -1);
    lua_pop(L, 1);
  }
  return 0;
}

/// The contact of the bodies at indices 2 and 3, of which the first was spawned first; or NULL.
static graze_contact *find_contact(lua_State *L) {
  return gz_frame_contact_of(gz_lua_check_frame(L, 1), (uint32_t)luaL_checkinteger(L, 2),
                             (uint32_t)luaL_checkinteger(L, 3));
}

/// (frame, a, b): the depth of two rigid bodies' contact.
static int depth(lua_State *L) {
  graze_contact *contact = find_contact(L);
  double found = NAN;
  gz_lua_check_status(L, contact ? graze_contact_depth(contact, &found) : GRAZE_OK);
  lua_pushnumber(L, found);
  return !isnan(found);
}

/// (frame, a, b, a's regions, b's): the pairs of regions; and, packed, the triangles that cross and
/// their segments.
static int regions(lua_State *L) {
  graze_contact *contact = find_contact(L);
  if (!contact || graze_contact_get_info(contact).detail == GRAZE_DETAIL_ANY) {
    return 0;
  }
  graze_region_map maps[2];
  for (int side = 0; side < 2; side++) {
    const gz_frame_body *body =
        gz_frame_find(gz_lua_check_frame(L, 1), (uint32_t)lua_tointeger(L, 2 + side));
    if (!body) {
      return 0;
    }
    maps[side] = (graze_region_map){gz_lua_check_regions(L, 4 + side, body->look->mesh),
                                    gz_frame_body_vertices(body)};
  }
  const graze_triangle_pair *pairs;
  const graze_segment *segments;
  size_t count;
  gz_lua_check_status(L, graze_contact_triangles(contact, &pairs, &count));
  gz_lua_check_status(L, graze_contact_segments(contact, &segments, &count));
  gz_lua_push_region_pairs(L, contact, maps, true);
  lua_pushlstring(L, (const char *)pairs, count * sizeof *pairs);
  lua_pushlstring(L, (const char *)segments, count * sizeof *segments);
  return 3;
}

void gz_lua_open_frame(lua_State *L) {
  static const luaL_Reg methods[] = {{"close", close_frame},
                                     {"summary", summary},
                                     {"boxes", boxes},
                                     {"find", find},
                                     {"body", describe_body},
                                     {"deforming", deforming},
                                     {"contacts", contacts},
                                     {"approaches", approaches},
                                     {"bodies", list_bodies},
                                     {"hide", hide},
                                     {"depth", depth},
                                     {"regions", regions},
                                     {NULL, NULL}};
  static const gz_lua_class class = {GZ_LUA_FRAME, methods, .release = close_frame};
  static const luaL_Reg functions[] = {
      {"capture", capture}, {"frame_bytes", frame_bytes}, {NULL, NULL}};
  gz_lua_define_class(L, &class);
  luaL_setfuncs(L, functions, 0);
}
