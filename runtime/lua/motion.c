#include "lua/bindings.h"

#include <math.h>

static const graze_vec3 zero = {0, 0, 0};

static graze_ease ease_option(lua_State *L) {
  static const char *const names[] = {"linear", "in", "out", "in_out", "step", "smooth", NULL};
  static const graze_ease eases[] = {GRAZE_EASE_LINEAR, GRAZE_EASE_IN,   GRAZE_EASE_OUT,
                                     GRAZE_EASE_IN_OUT, GRAZE_EASE_STEP, GRAZE_EASE_IN_OUT};
  return eases[gz_lua_choice_option(L, 1, "ease", names, 0)];
}

/// Opens a call whose one argument is a table of options.
static void check_call(lua_State *L, const char *call, const char *const names[]) {
  lua_settop(L, 1);
  gz_lua_check_options(L, 1, call, names);
}

static double required_number(lua_State *L, int index, const char *call, const char *name) {
  gz_lua_require_option(L, index, call, name);
  double value = gz_lua_check_number(L, -1, name);
  lua_pop(L, 1);
  return value;
}

static int linear(lua_State *L) {
  static const char *const names[] = {"velocity", "acceleration", NULL};
  check_call(L, "graze.motion.linear", names);
  if (!gz_lua_get_option(L, 1, "acceleration")) {
    gz_lua_require_option(L, 1, "graze.motion.linear", "velocity");
  }
  graze_vec3 velocity = gz_lua_vec3_option(L, 1, "velocity", zero);
  graze_vec3 acceleration = gz_lua_vec3_option(L, 1, "acceleration", zero);
  gz_lua_check_status(L, graze_motion_linear(velocity, acceleration, gz_lua_push_motion_slot(L)));
  return 1;
}

static int spin(lua_State *L) {
  static const char *const names[] = {"axis", "speed", "pivot", NULL};
  check_call(L, "graze.motion.spin", names);
  graze_vec3 axis = gz_lua_vec3_option(L, 1, "axis", (graze_vec3){0, 0, 1});
  double speed = required_number(L, 1, "graze.motion.spin", "speed");
  graze_vec3 pivot = gz_lua_vec3_option(L, 1, "pivot", zero);
  const graze_vec3 *given_pivot = gz_lua_get_option(L, 1, "pivot") ? &pivot : NULL;
  gz_lua_check_status(L, graze_motion_spin(axis, speed, given_pivot, gz_lua_push_motion_slot(L)));
  return 1;
}

static int oscillate(lua_State *L) {
  static const char *const names[] = {"amplitude", "period", NULL};
  check_call(L, "graze.motion.oscillate", names);
  gz_lua_require_option(L, 1, "graze.motion.oscillate", "amplitude");
  graze_vec3 amplitude = gz_lua_check_vec3(L, -1, "amplitude");
  double period = required_number(L, 1, "graze.motion.oscillate", "period");
  gz_lua_check_status(L, graze_motion_oscillate(amplitude, period, gz_lua_push_motion_slot(L)));
  return 1;
}

/// The options `position` and `rotation` of the table at `index`, of which one must be given.
static graze_keyframe check_target(lua_State *L, int index, const char *what) {
  graze_keyframe key = {.pose = graze_pose_identity()};
  int top = lua_gettop(L);
  if ((key.has_position = gz_lua_get_option(L, index, "position"))) {
    key.pose.position = gz_lua_check_vec3(L, top + 1, lua_pushfstring(L, "%s's position", what));
    lua_settop(L, top);
  }
  if ((key.has_rotation = gz_lua_get_option(L, index, "rotation"))) {
    key.pose.rotation = gz_lua_check_quat(L, top + 1, lua_pushfstring(L, "%s's rotation", what));
  } else if (!key.has_position) {
    gz_lua_fail(L, "%s needs the option \"position\" or \"rotation\"", what);
  }
  lua_settop(L, top);
  return key;
}

static int move_to(lua_State *L) {
  static const char *const names[] = {"position", "rotation", "duration", "ease", NULL};
  check_call(L, "graze.motion.move_to", names);
  graze_keyframe key = check_target(L, 1, "graze.motion.move_to");
  double duration = required_number(L, 1, "graze.motion.move_to", "duration");
  graze_ease ease = ease_option(L);
  gz_lua_check_status(L, graze_motion_move_to(key.has_position ? &key.pose.position : NULL,
                                              key.has_rotation ? &key.pose.rotation : NULL,
                                              duration, ease, gz_lua_push_motion_slot(L)));
  return 1;
}

static int keyframes(lua_State *L) {
  static const char *const names[] = {"ease", "loop", NULL};
  static const char *const key_names[] = {"time", "position", "rotation", NULL};
  size_t count = gz_lua_check_list(L, 1, "graze.motion.keyframes", names);
  graze_ease ease = ease_option(L);
  bool loop = gz_lua_boolean_option(L, 1, "loop", false);
  graze_keyframe *keys = gz_lua_push_scratch(L, count, sizeof *keys);
  for (size_t i = 0; i < count; i++) {
    const char *what = lua_pushfstring(L, "keyframe %I", (lua_Integer)i + 1);
    lua_rawgeti(L, 1, (lua_Integer)i + 1);
    int key = lua_gettop(L);
    gz_lua_check_options(L, key, what, key_names);
    keys[i] = check_target(L, key, what);
    keys[i].time = required_number(L, key, what, "time");
    lua_pop(L, 2);
  }
  gz_lua_check_status(L,
                      graze_motion_keyframes(keys, count, ease, loop, gz_lua_push_motion_slot(L)));
  return 1;
}

/// Pushes a part's option, given by name or at `place`, or nil.
static bool get_part_option(lua_State *L, int part, const char *what, const char *name, int place) {
  bool placed = lua_rawgeti(L, part, place) != LUA_TNIL;
  if (!gz_lua_get_option(L, part, name)) {
    return placed;
  }
  if (placed) {
    gz_lua_fail(L, "%s gives its %s twice", what, name);
  }
  lua_replace(L, -2);
  return true;
}

/// Reads the part on top of the stack, and replaces it with its motion object, or nil.
static graze_sequence_part take_part(lua_State *L, const char *what, bool is_last) {
  static const char *const names[] = {"motion", "duration", NULL};
  int index = lua_gettop(L);
  if (!lua_istable(L, index) || gz_lua_check_list(L, index, what, names) > 2) {
    gz_lua_fail_value(L, index, what, "{ motion, duration }");
  }
  graze_sequence_part part = {NULL, INFINITY};
  if (get_part_option(L, index, what, "motion", 1)) {
    part.motion = gz_lua_check_motion(L, -1, "motion");
    part.duration = graze_motion_duration(part.motion);
  }
  if (get_part_option(L, index, what, "duration", 2)) {
    part.duration = gz_lua_check_bound(L, -1, "duration");
  } else if (isinf(part.duration) && !(is_last && part.motion)) {
    gz_lua_fail(L, "%s needs a duration", what);
  }
  lua_copy(L, -2, index);
  lua_settop(L, index);
  return part;
}

static int sequence(lua_State *L) {
  size_t count = gz_lua_check_list(L, 1, "graze.motion.sequence", NULL);
  graze_sequence_part *parts = gz_lua_push_scratch(L, count, sizeof *parts);
  graze_motion **motion = gz_lua_push_motion_slot(L);
  lua_createtable(L, (int)count, 0);
  for (size_t i = 0; i < count; i++) {
    const char *what = lua_pushfstring(L, "part %I of the sequence", (lua_Integer)i + 1);
    lua_rawgeti(L, 1, (lua_Integer)i + 1);
    parts[i] = take_part(L, what, i + 1 == count);
    lua_rawseti(L, -3, (lua_Integer)i + 1);
    lua_pop(L, 1);
  }
  lua_setiuservalue(L, -2, 1);
  gz_lua_check_status(L, graze_motion_sequence(parts, count, motion));
  return 1;
}

static int motion_evaluate(lua_State *L) {
  const graze_motion *motion = gz_lua_check_handle(L, 1, GZ_LUA_MOTION, NULL);
  double time = gz_lua_check_number(L, 2, "the time");
  graze_pose pose = gz_lua_check_pose(L, 3, "the starting pose");
  gz_lua_get_host(L);
  gz_lua_check_status(L, graze_motion_evaluate(motion, pose, time, &pose));
  return gz_lua_push_pose(L, pose);
}

static void push_duration(lua_State *L, int field) {
  (void)field;
  lua_pushnumber(L, graze_motion_duration(gz_lua_check_handle(L, 1, GZ_LUA_MOTION, NULL)));
}

GZ_LUA_RELEASE(release, GZ_LUA_MOTION, graze_motion_release)

void gz_lua_open_motion(lua_State *L) {
  static const luaL_Reg methods[] = {{"evaluate", motion_evaluate}, {NULL, NULL}};
  static const char *const fields[] = {"duration", NULL};
  static const gz_lua_class class = {GZ_LUA_MOTION, methods, fields, push_duration, release, NULL};
  static const luaL_Reg functions[] = {
      {"linear", linear},   {"spin", spin},           {"oscillate", oscillate},
      {"move_to", move_to}, {"keyframes", keyframes}, {"sequence", sequence},
      {NULL, NULL}};
  gz_lua_define_class(L, &class);
  luaL_newlib(L, functions);
  lua_setfield(L, -2, "motion");
}
