#include <math.h>

#include "lua/bindings.h"

static graze_body_info get_info(lua_State *L, const gz_lua_body *body) {
  graze_body_info info;
  gz_lua_check_status(L, graze_body_get_info(body->owner->world, body->id, &info));
  return info;
}

static const gz_lua_body *check_self(lua_State *L) {
  return gz_lua_check_body(L, 1, NULL);
}

static graze_body_id check_other(lua_State *L, const gz_lua_body *body) {
  return gz_lua_check_member(L, 2, "the other body", body->owner);
}

static int body_pose(lua_State *L) {
  const gz_lua_body *body = check_self(L);
  graze_pose pose;
  gz_lua_check_status(L, graze_body_pose(body->owner->world, body->id, &pose));
  return gz_lua_push_pose(L, pose);
}

static int body_world_pose(lua_State *L) {
  const gz_lua_body *body = check_self(L);
  graze_pose pose;
  gz_lua_check_status(L, graze_body_world_pose(body->owner->world, body->id, &pose));
  return gz_lua_push_pose(L, pose);
}

static int body_set_pose(lua_State *L) {
  const gz_lua_body *body = gz_lua_check_movable(L);
  int options = gz_lua_options_place(L, 3);
  bool jump = gz_lua_wants_jump(L, options, "body:set_pose");
  bool has_rotation = options > 3 && !lua_isnoneornil(L, 3);
  bool has_position = !lua_isnoneornil(L, 2) || !has_rotation;
  graze_pose pose;
  if (!has_position || !has_rotation) {
    gz_lua_check_status(L, graze_body_pose(body->owner->world, body->id, &pose));
  }
  if (has_position) {
    pose.position = gz_lua_check_vec3(L, 2, "position");
  }
  if (has_rotation) {
    pose.rotation = gz_lua_check_quat(L, 3, "rotation");
  }
  gz_lua_check_status(
      L, (jump ? graze_body_jump_to : graze_body_set_pose)(body->owner->world, body->id, pose));
  return 0;
}

static int transform(lua_State *L,
                     graze_status (*call)(graze_world *, graze_body_id, graze_vec3, graze_vec3 *)) {
  const gz_lua_body *body = check_self(L);
  graze_vec3 point = gz_lua_check_vec3(L, 2, "the point");
  gz_lua_check_status(L, call(body->owner->world, body->id, point, &point));
  gz_lua_push_vec3(L, point);
  return 1;
}

static int body_to_local(lua_State *L) {
  return transform(L, graze_body_to_local);
}

static int body_to_world(lua_State *L) {
  return transform(L, graze_body_to_world);
}

static int body_bounds(lua_State *L) {
  const gz_lua_body *body = check_self(L);
  graze_bounds bounds;
  gz_lua_check_status(L, graze_body_bounds(body->owner->world, body->id, &bounds));
  return gz_lua_push_bounds(L, bounds);
}

static int body_vertices(lua_State *L) {
  graze_body_info info = get_info(L, check_self(L));
  if (!info.mesh) {
    gz_lua_fail(L, "the body \"%s\" is a bare frame, and has no vertices", info.name);
  }
  gz_lua_push_points(L, info.vertices, info.vertex_count,
                     gz_lua_wants_packed(L, 2, "body:vertices"));
  return 1;
}

static int body_world_vertices(lua_State *L) {
  const gz_lua_body *body = check_self(L);
  bool packed = gz_lua_wants_packed(L, 2, "body:world_vertices");
  size_t count = get_info(L, body).vertex_count;
  graze_vec3 *vertices = gz_lua_push_scratch(L, count, sizeof *vertices);
  gz_lua_check_status(L, graze_body_world_vertices(body->owner->world, body->id, vertices));
  gz_lua_push_points(L, vertices, count, packed);
  return 1;
}

static int body_tree(lua_State *L) {
  const gz_lua_body *body = check_self(L);
  graze_tree **slot = gz_lua_push_tree_slot(L);
  graze_tree *tree = NULL;
  gz_lua_check_status(L, graze_body_tree(body->owner->world, body->id, &tree));
  *slot = graze_tree_retain(tree);
  lua_pushvalue(L, 1);
  lua_setiuservalue(L, -2, 1);
  return 1;
}

static int body_intersects(lua_State *L) {
  const gz_lua_body *body = check_self(L);
  graze_body_id other = check_other(L, body);
  bool intersects = false;
  gz_lua_check_status(L, graze_body_intersects(body->owner->world, body->id, other, &intersects));
  lua_pushboolean(L, intersects);
  return 1;
}

static int body_contact(lua_State *L) {
  const gz_lua_body *body = check_self(L);
  graze_body_id other = check_other(L, body);
  lua_getiuservalue(L, 1, GZ_LUA_BODY_WORLD);
  int world = lua_gettop(L);
  gz_lua_push_empty_contact(L);
  graze_contact *contact = NULL;
  gz_lua_check_status(L, graze_body_contact(body->owner->world, body->id, other, &contact));
  if (contact) {
    gz_lua_fill_contact(L, world, contact);
  } else {
    lua_pushnil(L);
  }
  return 1;
}

static int body_distance(lua_State *L) {
  const gz_lua_body *body = check_self(L);
  graze_body_id other = check_other(L, body);
  graze_separation gap;
  gz_lua_check_status(L, graze_body_distance(body->owner->world, body->id, other, &gap));
  lua_pushnumber(L, gap.distance);
  if (isinf(gap.distance)) {
    return 1;
  }
  gz_lua_push_vec3(L, gap.point_a);
  gz_lua_push_vec3(L, gap.point_b);
  return 3;
}

static int body_depth(lua_State *L) {
  const gz_lua_body *body = check_self(L);
  graze_body_id other = check_other(L, body);
  double depth = 0;
  gz_lua_check_status(L, graze_body_depth(body->owner->world, body->id, other, &depth));
  lua_pushnumber(L, depth);
  return 1;
}

static int body_contains(lua_State *L) {
  const gz_lua_body *body = check_self(L);
  graze_vec3 point = gz_lua_check_vec3(L, 2, "the point");
  bool contains = false;
  gz_lua_check_status(L, graze_body_contains(body->owner->world, body->id, point, &contains));
  lua_pushboolean(L, contains);
  return 1;
}

// Those before PARENT outlast the body's removal.
enum {
  WORLD,
  NAME,
  MESH,
  ID,
  REMOVED,
  PARENT,
  TAGS,
  COLOR,
  SCALE,
  SOLID,
  SELF_COLLISION
};
static const char *const fields[] = {"world", "name",  "mesh",  "id",    "removed",        "parent",
                                     "tags",  "color", "scale", "solid", "self_collision", NULL};

static void push_property(lua_State *L, int field) {
  graze_body_info info = get_info(L, check_self(L));
  graze_color color = info.color;
  if (field == PARENT) {
    lua_getiuservalue(L, 1, GZ_LUA_BODY_WORLD);
    gz_lua_push_body(L, -1, info.parent);
  } else if (field == TAGS) {
    lua_createtable(L, (int)info.tag_count, 0);
    for (size_t i = 0; i < info.tag_count; i++) {
      lua_pushstring(L, info.tags[i]);
      lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
  } else if (field == COLOR && color.red + color.green + color.blue + color.alpha == 0) {
    lua_pushnil(L);
  } else if (field == COLOR) {
    gz_lua_push_quat(L, (graze_quat){color.red, color.green, color.blue, color.alpha});
  } else if (field == SCALE) {
    gz_lua_push_vec3(L, info.scale);
  } else {
    lua_pushboolean(L, field == SOLID ? info.solid : info.self_collision);
  }
}

static void push_field(lua_State *L, int field) {
  const gz_lua_body *body = lua_touserdata(L, 1);
  if (field <= MESH) {
    lua_getiuservalue(L, 1, GZ_LUA_BODY_WORLD + field);
  } else if (field == ID) {
    lua_pushinteger(L, body->id.generation);
  } else if (field == REMOVED) {
    lua_pushboolean(L, body->owner->closed || !graze_body_exists(body->owner->world, body->id));
  } else {
    push_property(L, field);
  }
}

static int describe(lua_State *L) {
  gz_lua_check_object(L, 1, GZ_LUA_BODY, NULL);
  lua_getiuservalue(L, 1, GZ_LUA_BODY_NAME);
  lua_pushfstring(L, "graze.Body (\"%s\")", lua_tostring(L, -1));
  return 1;
}

void gz_lua_open_body(lua_State *L) {
  static const luaL_Reg methods[] = {{"pose", body_pose},
                                     {"world_pose", body_world_pose},
                                     {"set_pose", body_set_pose},
                                     {"to_local", body_to_local},
                                     {"to_world", body_to_world},
                                     {"bounds", body_bounds},
                                     {"vertices", body_vertices},
                                     {"world_vertices", body_world_vertices},
                                     {"tree", body_tree},
                                     {"intersects", body_intersects},
                                     {"contact", body_contact},
                                     {"distance", body_distance},
                                     {"depth", body_depth},
                                     {"contains", body_contains},
                                     {NULL, NULL}};
  static const gz_lua_class class = {GZ_LUA_BODY, methods, fields, push_field, NULL, describe};
  gz_lua_define_class(L, &class);
  gz_lua_push_methods(L, GZ_LUA_BODY);
  lua_setfield(L, -2, "body_methods");
}
