/// Checks and pushes plain values. A check raises an error that names `what`, such as "position".
/// Tables are read raw, so that no Lua code runs, and nothing is freed, in the middle of a binding.
#ifndef GZ_LUA_VALUES_H
#define GZ_LUA_VALUES_H

#include "graze/pose.h"
#include "lua/support/error.h"

/// A finite number. A string that looks like one is refused.
double gz_lua_check_number(lua_State *L, int index, const char *what);
double gz_lua_check_positive(lua_State *L, int index, const char *what);
/// A finite number, or math.huge.
double gz_lua_check_bound(lua_State *L, int index, const char *what);
lua_Integer gz_lua_check_integer(lua_State *L, int index, const char *what, lua_Integer low,
                                 lua_Integer high);
bool gz_lua_check_boolean(lua_State *L, int index, const char *what);
/// A string that holds no zero byte.
const char *gz_lua_check_string(lua_State *L, int index, const char *what);
/// The position of the string among `names`, which ends with NULL.
int gz_lua_check_choice(lua_State *L, int index, const char *what, const char *const names[]);

/// A function, or something callable such as a spy.
bool gz_lua_is_callable(lua_State *L, int index);

graze_vec3 gz_lua_check_vec3(lua_State *L, int index, const char *what);
/// Normalised.
graze_quat gz_lua_check_quat(lua_State *L, int index, const char *what);
/// A number, or three.
graze_vec3 gz_lua_check_scale(lua_State *L, int index, const char *what);
/// `{ position =, rotation = }`, each optional; nil is the identity.
graze_pose gz_lua_check_pose(lua_State *L, int index, const char *what);

/// Checks that the value is nil, or a table with no keys but `names`, which ends with NULL.
/// `what` is the call, such as "graze.motion.spin". Bit i of the result says that names[i] is
/// given.
uint32_t gz_lua_check_options(lua_State *L, int index, const char *what, const char *const names[]);
/// The same for a table that is also a list, whose length it returns.
size_t gz_lua_check_list(lua_State *L, int index, const char *what, const char *const names[]);

/// Pushes an option and returns true, or pushes nothing if it, or the whole table, is nil.
bool gz_lua_get_option(lua_State *L, int index, const char *name);
/// Pushes an option that must be given.
void gz_lua_require_option(lua_State *L, int index, const char *what, const char *name);

double gz_lua_number_option(lua_State *L, int index, const char *name, double fallback);
bool gz_lua_boolean_option(lua_State *L, int index, const char *name, bool fallback);
int gz_lua_choice_option(lua_State *L, int index, const char *name, const char *const names[],
                         int fallback);
lua_Integer gz_lua_integer_option(lua_State *L, int index, const char *name, lua_Integer low,
                                  lua_Integer high, lua_Integer fallback);
graze_vec3 gz_lua_vec3_option(lua_State *L, int index, const char *name, graze_vec3 fallback);

void gz_lua_push_vec3(lua_State *L, graze_vec3 point);
void gz_lua_push_quat(lua_State *L, graze_quat rotation);
/// Each pushes two values, and returns 2.
int gz_lua_push_pose(lua_State *L, graze_pose pose);
int gz_lua_push_bounds(lua_State *L, graze_bounds bounds);

/// Each sets a field of the table on top of the stack.
void gz_lua_set_number(lua_State *L, const char *name, double value);
void gz_lua_set_integer(lua_State *L, const char *name, lua_Integer value);
void gz_lua_set_boolean(lua_State *L, const char *name, bool value);
void gz_lua_set_string(lua_State *L, const char *name, const char *value);
void gz_lua_set_vec3(lua_State *L, const char *name, graze_vec3 value);

#endif
