#include "lua/bindings.h"

static int euler(lua_State *L) {
  double roll = gz_lua_check_number(L, 1, "roll");
  double pitch = gz_lua_check_number(L, 2, "pitch");
  double yaw = gz_lua_check_number(L, 3, "yaw");
  gz_lua_push_quat(L, graze_quat_euler(roll, pitch, yaw));
  return 1;
}

static int axis_angle(lua_State *L) {
  graze_vec3 axis = gz_lua_check_vec3(L, 1, "axis");
  double degrees = gz_lua_check_number(L, 2, "the angle");
  if (axis.x == 0 && axis.y == 0 && axis.z == 0) {
    gz_lua_fail(L, "axis must not be {0, 0, 0}");
  }
  gz_lua_push_quat(L, graze_quat_axis_angle(axis, degrees));
  return 1;
}

static int compose(lua_State *L) {
  graze_quat second = gz_lua_check_quat(L, 1, "the first rotation");
  graze_quat first = gz_lua_check_quat(L, 2, "the second rotation");
  gz_lua_push_quat(L, graze_quat_multiply(second, first));
  return 1;
}

static int rotate(lua_State *L) {
  graze_pose pose = {.rotation = gz_lua_check_quat(L, 1, "rotation")};
  gz_lua_push_vec3(L, graze_pose_apply(pose, gz_lua_check_vec3(L, 2, "the point")));
  return 1;
}

static int push_sine_or_cosine(lua_State *L, int which) {
  double values[2];
  graze_sin_cos(gz_lua_check_number(L, 1, "the angle"), &values[0], &values[1]);
  lua_pushnumber(L, values[which] + 0.0);
  return 1;
}

static int sine(lua_State *L) {
  return push_sine_or_cosine(L, 0);
}

static int cosine(lua_State *L) {
  return push_sine_or_cosine(L, 1);
}

static int arc_tangent(lua_State *L) {
  double y = gz_lua_check_number(L, 1, "y");
  lua_pushnumber(L, graze_atan2(y, gz_lua_check_number(L, 2, "x")));
  return 1;
}

void gz_lua_open_pose(lua_State *L) {
  static const luaL_Reg functions[] = {{"euler", euler},       {"axis_angle", axis_angle},
                                       {"compose", compose},   {"rotate", rotate},
                                       {"sin", sine},          {"cos", cosine},
                                       {"atan2", arc_tangent}, {NULL, NULL}};
  luaL_setfuncs(L, functions, 0);
}
