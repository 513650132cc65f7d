// Making, changing and removing bodies. scripts/graze/world/bodies.lua logs what these do.
#include "lua/bindings.h"

#include <stdlib.h>
#include <string.h>

static const struct {
  const char *name, *code;
} named_colors[] = {
    {"red", "#d9453b"},   {"orange", "#ee8a2d"}, {"yellow", "#f0c63c"}, {"green", "#4aa65a"},
    {"teal", "#2fa6a0"},  {"blue", "#3f7fd6"},   {"purple", "#8d62c9"}, {"pink", "#e583b0"},
    {"brown", "#96683f"}, {"white", "#f2f2f0"},  {"gray", "#8b9097"},   {"grey", "#8b9097"},
    {"black", "#26282b"},
};
#define NAMED_COLORS (sizeof named_colors / sizeof *named_colors)

static graze_color color_from_text(lua_State *L, const char *text) {
  const char *names[NAMED_COLORS + 1] = {0};
  for (size_t i = 0; i < NAMED_COLORS; i++) {
    names[i] = named_colors[i].name;
    text = strcmp(text, names[i]) == 0 ? named_colors[i].code : text;
  }
  size_t digits = text[0] == '#' ? strspn(text + 1, "0123456789abcdefABCDEF") : 0;
  if ((digits != 6 && digits != 8) || text[digits + 1] != '\0') {
    gz_lua_fail(L, "color must be {r, g, b}, \"#rrggbb\" or a colour's name, not \"%s\"%s", text,
                gz_lua_push_suggestion(L, text, names));
  }
  unsigned long code = strtoul(text + 1, NULL, 16);
  code = digits == 6 ? (code << 8) | 255 : code;
  return (graze_color){(float)(code >> 24) / 255, (float)((code >> 16) & 255) / 255,
                       (float)((code >> 8) & 255) / 255, (float)(code & 255) / 255};
}

/// Reads the value on top of the stack.
static graze_color check_color(lua_State *L) {
  if (lua_type(L, -1) == LUA_TSTRING) {
    return color_from_text(L, gz_lua_check_string(L, -1, "color"));
  }
  int count = lua_istable(L, -1) ? (int)lua_rawlen(L, -1) : 0;
  if (count != 3 && count != 4) {
    gz_lua_fail_value(L, -1, "color", "{r, g, b}, {r, g, b, a}, \"#rrggbb\" or a colour's name");
  }
  float parts[4] = {0, 0, 0, 1};
  for (int i = 0; i < count; i++) {
    lua_rawgeti(L, -1, i + 1);
    double part = gz_lua_check_number(L, -1, "each part of color");
    if (part < 0 || part > 1) {
      gz_lua_fail_value(L, -1, "each part of color", "from 0 to 1");
    }
    parts[i] = (float)part;
    lua_pop(L, 1);
  }
  return (graze_color){parts[0], parts[1], parts[2], parts[3]};
}

/// Reads the list on top of the stack, or a lone tag. Pushes the memory that it returns.
static const char *const *check_tags(lua_State *L, size_t *count) {
  int index = lua_gettop(L);
  bool lone = lua_type(L, index) == LUA_TSTRING;
  *count = lone ? 1 : gz_lua_check_list(L, index, "tags", NULL);
  const char **tags = (const char **)gz_lua_push_scratch(L, *count + 1, sizeof(const char *));
  for (size_t i = 0; i < *count; i++) {
    if (!lone) {
      lua_rawgeti(L, index, (lua_Integer)i + 1);
    }
    tags[i] = gz_lua_check_string(L, lone ? index : -1, "a tag");
    lua_settop(L, index + 1);
  }
  return tags;
}

static graze_solidity check_solidity(lua_State *L) {
  return gz_lua_check_boolean(L, -1, "solid") ? GRAZE_SOLID_YES : GRAZE_SOLID_NO;
}

/// The options that are plain values. It leaves on the stack what `def` points into.
static void read_properties(lua_State *L, int options, graze_body_def *def) {
  if (gz_lua_get_option(L, options, "name")) {
    def->name = gz_lua_check_string(L, -1, "name");
  }
  def->pose.position = gz_lua_vec3_option(L, options, "position", def->pose.position);
  if (gz_lua_get_option(L, options, "rotation")) {
    def->pose.rotation = gz_lua_check_quat(L, -1, "rotation");
  }
  if (gz_lua_get_option(L, options, "scale")) {
    def->scale = gz_lua_check_scale(L, -1, "scale");
  }
  if (gz_lua_get_option(L, options, "tags")) {
    def->tags = check_tags(L, &def->tag_count);
  }
  if (gz_lua_get_option(L, options, "color")) {
    def->color = check_color(L);
  }
  if (gz_lua_get_option(L, options, "solid")) {
    def->solid = check_solidity(L);
  }
  def->self_collision = gz_lua_boolean_option(L, options, "self_collision", false);
}

static int spawn(lua_State *L) {
  static const char *const names[] = {"mesh",   "name",     "position",       "rotation", "scale",
                                      "parent", "tags",     "color",          "motion",   "solid",
                                      "refit",  "deformer", "self_collision", NULL};
  gz_lua_world *owner = gz_lua_check_world(L, 1);
  lua_settop(L, 2);
  gz_lua_check_options(L, 2, "world:spawn", names);
  gz_lua_body *body = gz_lua_new_object(L, GZ_LUA_BODY, sizeof *body, GZ_LUA_BODY_VALUES);
  body->owner = owner;
  lua_pushvalue(L, 1);
  lua_setiuservalue(L, 3, GZ_LUA_BODY_WORLD);

  graze_body_def def = graze_body_def_default();
  if (gz_lua_get_option(L, 2, "mesh")) {
    def.mesh = gz_lua_check_mesh(L, -1, "mesh");
    lua_setiuservalue(L, 3, GZ_LUA_BODY_MESH);
  }
  if (gz_lua_get_option(L, 2, "motion")) {
    def.motion = gz_lua_check_motion(L, -1, "motion");
    lua_setiuservalue(L, 3, GZ_LUA_BODY_MOTION);
  }
  if (gz_lua_get_option(L, 2, "deformer")) {
    def.deformers = gz_lua_check_deformers(L, -1, &def.deformer_count);
    lua_setiuservalue(L, 3, GZ_LUA_BODY_DEFORMERS);
  }
  graze_refit_def refit = owner->refit;
  if (gz_lua_get_option(L, 2, "refit")) {
    gz_lua_read_refit(L, -1, "refit", &refit);
    def.refit = &refit;
  }
  if (gz_lua_get_option(L, 2, "parent")) {
    def.parent = gz_lua_check_member(L, -1, "parent", owner);
  }
  read_properties(L, 2, &def);

  gz_lua_check_status(L, graze_world_spawn(owner->world, &def, &body->id));
  lua_settop(L, 3);
  lua_getiuservalue(L, 1, GZ_LUA_WORLD_BODIES);
  lua_pushvalue(L, 3);
  lua_rawseti(L, -2, (lua_Integer)body->id.index + 1);
  lua_pushstring(L, graze_body_name(owner->world, body->id));
  lua_setiuservalue(L, 3, GZ_LUA_BODY_NAME);
  lua_settop(L, 3);
  return 1;
}

static int set_properties(lua_State *L) {
  static const char *const names[] = {"tags", "color", "solid", "self_collision", "refit", NULL};
  const gz_lua_body *body = gz_lua_check_body(L, 1, NULL);
  lua_settop(L, 2);
  gz_lua_check_options(L, 2, "body:set", names);
  graze_body_changes changes = {0};
  graze_color color;
  graze_solidity solid;
  bool self_collision;
  if (gz_lua_get_option(L, 2, "tags")) {
    changes.tags = check_tags(L, &changes.tag_count);
  }
  if (gz_lua_get_option(L, 2, "color")) {
    color = check_color(L);
    changes.color = &color;
  }
  if (gz_lua_get_option(L, 2, "solid")) {
    solid = check_solidity(L);
    changes.solid = &solid;
  }
  if (gz_lua_get_option(L, 2, "self_collision")) {
    self_collision = gz_lua_check_boolean(L, -1, "self_collision");
    changes.self_collision = &self_collision;
  }
  graze_refit_def refit;
  if (gz_lua_get_option(L, 2, "refit")) {
    gz_lua_check_status(L, graze_body_get_refit(body->owner->world, body->id, &refit));
    gz_lua_read_refit(L, -1, "refit", &refit);
    changes.refit = &refit;
  }
  gz_lua_check_status(L, graze_body_set(body->owner->world, body->id, &changes));
  return 0;
}

static int set_parent(lua_State *L) {
  const gz_lua_body *body = gz_lua_check_movable(L);
  graze_body_id parent = {0};
  if (!lua_isnoneornil(L, 2)) {
    parent = gz_lua_check_member(L, 2, "the parent", body->owner);
  }
  gz_lua_check_status(L, graze_body_set_parent(body->owner->world, body->id, parent));
  return 0;
}

static int mark_bone(lua_State *L) {
  gz_lua_check_body(L, 1, NULL)->is_bone = lua_toboolean(L, 2);
  return 0;
}

static int set_motion(lua_State *L) {
  const gz_lua_body *body = gz_lua_check_movable(L);
  lua_settop(L, 2);
  graze_motion *motion = lua_isnil(L, 2) ? NULL : gz_lua_check_motion(L, 2, "the motion");
  gz_lua_check_status(L, graze_body_set_motion(body->owner->world, body->id, motion));
  lua_setiuservalue(L, 1, GZ_LUA_BODY_MOTION);
  return 0;
}

static int remove_body(lua_State *L) {
  const gz_lua_world *owner = gz_lua_check_world(L, 1);
  graze_body_id body = gz_lua_check_member(L, 2, "the body", owner);
  gz_lua_check_status(L, graze_world_remove(owner->world, body));
  return 0;
}

/// Raises unless the value is a body that is still there; `what` names it.
static int check_body(lua_State *L) {
  gz_lua_check_body(L, 1, lua_tostring(L, 2));
  return 0;
}

/// Gives a colour's red, green, blue and alpha.
static int color_parts(lua_State *L) {
  lua_settop(L, 1);
  graze_color color = check_color(L);
  lua_pushnumber(L, color.red);
  lua_pushnumber(L, color.green);
  lua_pushnumber(L, color.blue);
  lua_pushnumber(L, color.alpha);
  return 4;
}

void gz_lua_open_spawn(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"spawn", spawn},           {"set", set_properties},      {"set_parent", set_parent},
      {"set_motion", set_motion}, {"mark_bone", mark_bone},     {"remove", remove_body},
      {"check_body", check_body}, {"color_parts", color_parts}, {NULL, NULL}};
  luaL_setfuncs(L, functions, 0);
}
