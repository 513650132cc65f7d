#include "lua/support/values.h"

#include <math.h>
#include <string.h>

double gz_lua_check_number(lua_State *L, int index, const char *what) {
  double value = lua_tonumber(L, index);
  if (lua_type(L, index) != LUA_TNUMBER || !isfinite(value)) {
    gz_lua_fail_value(L, index, what, "a finite number");
  }
  return value;
}

double gz_lua_check_positive(lua_State *L, int index, const char *what) {
  double value = gz_lua_check_number(L, index, what);
  if (value <= 0) {
    gz_lua_fail_value(L, index, what, "greater than 0");
  }
  return value;
}

double gz_lua_check_bound(lua_State *L, int index, const char *what) {
  bool endless = lua_type(L, index) == LUA_TNUMBER && lua_tonumber(L, index) == INFINITY;
  return endless ? INFINITY : gz_lua_check_number(L, index, what);
}

lua_Integer gz_lua_check_integer(lua_State *L, int index, const char *what, lua_Integer low,
                                 lua_Integer high) {
  int whole = 0;
  lua_Integer value = lua_tointegerx(L, index, &whole);
  if (lua_type(L, index) != LUA_TNUMBER || !whole) {
    gz_lua_fail_value(L, index, what, "a whole number");
  }
  if (value < low || value > high) {
    gz_lua_fail(L, "%s must be from %I to %I, not %I", what, low, high, value);
  }
  return value;
}

bool gz_lua_check_boolean(lua_State *L, int index, const char *what) {
  if (!lua_isboolean(L, index)) {
    gz_lua_fail_value(L, index, what, "true or false");
  }
  return lua_toboolean(L, index);
}

const char *gz_lua_check_string(lua_State *L, int index, const char *what) {
  if (lua_type(L, index) != LUA_TSTRING) {
    gz_lua_fail_value(L, index, what, "a string");
  }
  size_t length = 0;
  const char *text = lua_tolstring(L, index, &length);
  if (strlen(text) != length) {
    gz_lua_fail(L, "%s must not hold a zero byte", what);
  }
  return text;
}

static int find_name(const char *word, const char *const names[]) {
  for (int i = 0; names && names[i]; i++) {
    if (word[0] == names[i][0] && strcmp(word, names[i]) == 0) {
      return i;
    }
  }
  return -1;
}

/// Pushes `"a", "b" or "c"`.
static const char *push_names(lua_State *L, const char *const names[]) {
  lua_pushfstring(L, "\"%s\"", names[0]);
  for (int i = 1; names[i]; i++) {
    lua_pushfstring(L, "%s\"%s\"", names[i + 1] ? ", " : " or ", names[i]);
    lua_concat(L, 2);
  }
  return lua_tostring(L, -1);
}

int gz_lua_check_choice(lua_State *L, int index, const char *what, const char *const names[]) {
  const char *word = lua_type(L, index) == LUA_TSTRING ? lua_tostring(L, index) : "";
  int found = find_name(word, names);
  if (found < 0) {
    const char *given = gz_lua_push_description(L, index);
    const char *expected = push_names(L, names);
    gz_lua_fail(L, "%s must be %s, not %s%s", what, expected, given,
                gz_lua_push_suggestion(L, word, names));
  }
  return found;
}

bool gz_lua_is_callable(lua_State *L, int index) {
  if (lua_istable(L, index) && luaL_getmetafield(L, index, "__call") != LUA_TNIL) {
    lua_pop(L, 1);
    return true;
  }
  return lua_isfunction(L, index);
}

static void check_numbers(lua_State *L, int index, const char *what, const char *shape, int count,
                          double *numbers) {
  if (!lua_istable(L, index)) {
    gz_lua_fail_value(L, index, what, shape);
  }
  if (lua_rawlen(L, index) != (size_t)count) {
    gz_lua_fail(L, "%s must be %s, a list of %d numbers, not of %I", what, shape, count,
                (lua_Integer)lua_rawlen(L, index));
  }
  index = lua_absindex(L, index);
  for (int i = 0; i < count; i++) {
    int type = lua_rawgeti(L, index, i + 1);
    numbers[i] = lua_tonumber(L, -1);
    if (type != LUA_TNUMBER || !isfinite(numbers[i])) {
      gz_lua_check_number(L, -2, lua_pushfstring(L, "%s[%d]", what, i + 1));
    }
  }
  lua_pop(L, count);
}

graze_vec3 gz_lua_check_vec3(lua_State *L, int index, const char *what) {
  double numbers[3];
  check_numbers(L, index, what, "{x, y, z}", 3, numbers);
  return (graze_vec3){numbers[0], numbers[1], numbers[2]};
}

graze_quat gz_lua_check_quat(lua_State *L, int index, const char *what) {
  if (lua_istable(L, index) && lua_rawlen(L, index) == 3) {
    gz_lua_fail(L, "%s must be a quaternion {x, y, z, w} (did you mean graze.euler(...)?)", what);
  }
  double numbers[4];
  check_numbers(L, index, what, "a quaternion {x, y, z, w}", 4, numbers);
  graze_pose pose = {.rotation = {numbers[0], numbers[1], numbers[2], numbers[3]}};
  gz_lua_check_status(L, graze_pose_normalize(&pose));
  return pose.rotation;
}

graze_vec3 gz_lua_check_scale(lua_State *L, int index, const char *what) {
  if (lua_istable(L, index)) {
    return gz_lua_check_vec3(L, index, what);
  }
  double scale = gz_lua_check_number(L, index, what);
  return (graze_vec3){scale, scale, scale};
}

graze_pose gz_lua_check_pose(lua_State *L, int index, const char *what) {
  static const char *const names[] = {"position", "rotation", NULL};
  graze_pose pose = graze_pose_identity();
  uint32_t given = gz_lua_check_options(L, index, what, names);
  if (given & 1) {
    pose.position = gz_lua_vec3_option(L, index, "position", pose.position);
  }
  if (given & 2 && gz_lua_get_option(L, index, "rotation")) {
    pose.rotation = gz_lua_check_quat(L, -1, "rotation");
    lua_pop(L, 1);
  }
  return pose;
}

_Noreturn static void fail_key(lua_State *L, int key, const char *what, const char *const names[]) {
  const char *given = gz_lua_push_description(L, key);
  const char *word = lua_type(L, key) == LUA_TSTRING ? lua_tostring(L, key) : "";
  const char *hint = names ? gz_lua_push_suggestion(L, word, names) : "";
  if (!*hint && names && names[0]) {
    hint = lua_pushfstring(L, "; it takes %s", push_names(L, names));
  }
  gz_lua_fail(L, "%s has no option %s%s", what, given, hint);
}

/// Strings come first, in byte order, so that of several bad keys every run names the same one.
static bool is_named_first(lua_State *L, int key, int other) {
  if (lua_type(L, key) == LUA_TSTRING && lua_type(L, other) == LUA_TSTRING) {
    return strcmp(lua_tostring(L, key), lua_tostring(L, other)) < 0;
  }
  return lua_isnil(L, other) || lua_type(L, key) == LUA_TSTRING;
}

static uint32_t check_keys(lua_State *L, int index, const char *what, const char *const names[],
                           size_t length) {
  uint32_t given = 0;
  index = lua_absindex(L, index);
  lua_pushnil(L);
  int unknown = lua_gettop(L);
  lua_pushnil(L);
  while (lua_next(L, index)) {
    lua_pop(L, 1);
    int name = lua_type(L, -1) == LUA_TSTRING ? find_name(lua_tostring(L, -1), names) : -1;
    if (name >= 0) {
      given |= name < 32 ? UINT32_C(1) << name : 0;
    } else if ((!lua_isinteger(L, -1) || (size_t)lua_tointeger(L, -1) - 1 >= length) &&
               is_named_first(L, -1, unknown)) {
      lua_copy(L, -1, unknown);
    }
  }
  if (!lua_isnil(L, unknown)) {
    fail_key(L, unknown, what, names);
  }
  lua_pop(L, 1);
  return given;
}

uint32_t gz_lua_check_options(lua_State *L, int index, const char *what,
                              const char *const names[]) {
  int type = lua_type(L, index);
  if (type != LUA_TTABLE && type != LUA_TNIL && type != LUA_TNONE) {
    gz_lua_fail(L, "%s takes a table of options, not %s", what, gz_lua_push_description(L, index));
  }
  return type == LUA_TTABLE ? check_keys(L, index, what, names, 0) : 0;
}

size_t gz_lua_check_list(lua_State *L, int index, const char *what, const char *const names[]) {
  if (!lua_istable(L, index)) {
    gz_lua_fail(L, "%s takes a list, not %s", what, gz_lua_push_description(L, index));
  }
  size_t length = lua_rawlen(L, index);
  check_keys(L, index, what, names, length);
  return length;
}

bool gz_lua_get_option(lua_State *L, int index, const char *name) {
  if (!lua_istable(L, index)) {
    return false;
  }
  index = lua_absindex(L, index);
  lua_pushstring(L, name);
  if (lua_rawget(L, index) == LUA_TNIL) {
    lua_pop(L, 1);
    return false;
  }
  return true;
}

void gz_lua_require_option(lua_State *L, int index, const char *what, const char *name) {
  if (!gz_lua_get_option(L, index, name)) {
    gz_lua_fail(L, "%s needs the option \"%s\"", what, name);
  }
}

double gz_lua_number_option(lua_State *L, int index, const char *name, double fallback) {
  if (gz_lua_get_option(L, index, name)) {
    fallback = gz_lua_check_number(L, -1, name);
    lua_pop(L, 1);
  }
  return fallback;
}

bool gz_lua_boolean_option(lua_State *L, int index, const char *name, bool fallback) {
  if (gz_lua_get_option(L, index, name)) {
    fallback = gz_lua_check_boolean(L, -1, name);
    lua_pop(L, 1);
  }
  return fallback;
}

int gz_lua_choice_option(lua_State *L, int index, const char *name, const char *const names[],
                         int fallback) {
  if (gz_lua_get_option(L, index, name)) {
    fallback = gz_lua_check_choice(L, -1, name, names);
    lua_pop(L, 1);
  }
  return fallback;
}

lua_Integer gz_lua_integer_option(lua_State *L, int index, const char *name, lua_Integer low,
                                  lua_Integer high, lua_Integer fallback) {
  if (gz_lua_get_option(L, index, name)) {
    fallback = gz_lua_check_integer(L, -1, name, low, high);
    lua_pop(L, 1);
  }
  return fallback;
}

graze_vec3 gz_lua_vec3_option(lua_State *L, int index, const char *name, graze_vec3 fallback) {
  if (gz_lua_get_option(L, index, name)) {
    fallback = gz_lua_check_vec3(L, -1, name);
    lua_pop(L, 1);
  }
  return fallback;
}

static void push_numbers(lua_State *L, const double *numbers, int count) {
  lua_createtable(L, count, 0);
  for (int i = 0; i < count; i++) {
    lua_pushnumber(L, numbers[i] + 0.0); // no -0, which would print as such
    lua_rawseti(L, -2, i + 1);
  }
}

void gz_lua_push_vec3(lua_State *L, graze_vec3 point) {
  push_numbers(L, (const double[]){point.x, point.y, point.z}, 3);
}

void gz_lua_push_quat(lua_State *L, graze_quat rotation) {
  push_numbers(L, (const double[]){rotation.x, rotation.y, rotation.z, rotation.w}, 4);
}

int gz_lua_push_pose(lua_State *L, graze_pose pose) {
  gz_lua_push_vec3(L, pose.position);
  gz_lua_push_quat(L, pose.rotation);
  return 2;
}

int gz_lua_push_bounds(lua_State *L, graze_bounds bounds) {
  gz_lua_push_vec3(L, bounds.min);
  gz_lua_push_vec3(L, bounds.max);
  return 2;
}

void gz_lua_set_number(lua_State *L, const char *name, double value) {
  lua_pushnumber(L, value);
  lua_setfield(L, -2, name);
}

void gz_lua_set_integer(lua_State *L, const char *name, lua_Integer value) {
  lua_pushinteger(L, value);
  lua_setfield(L, -2, name);
}

void gz_lua_set_boolean(lua_State *L, const char *name, bool value) {
  lua_pushboolean(L, value);
  lua_setfield(L, -2, name);
}

void gz_lua_set_string(lua_State *L, const char *name, const char *value) {
  lua_pushstring(L, value);
  lua_setfield(L, -2, name);
}

void gz_lua_set_vec3(lua_State *L, const char *name, graze_vec3 value) {
  gz_lua_push_vec3(L, value);
  lua_setfield(L, -2, name);
}
