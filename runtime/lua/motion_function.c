// A Lua function as a motion.
#include "lua/bindings.h"

#include <stdlib.h>

typedef struct function_motion {
  gz_lua_host *host;
} function_motion;

typedef struct evaluation {
  double time;
  graze_pose pose; ///< at first the start, which stands in for a result that is nil
} evaluation;

static int read_results(lua_State *L) {
  evaluation *call = lua_touserdata(L, 1);
  if (lua_isnil(L, 2) && lua_isnil(L, 3)) {
    gz_lua_fail(L, "a motion must return a position, a rotation or both, not nothing");
  }
  if (!lua_isnil(L, 2)) {
    call->pose.position = gz_lua_check_vec3(L, 2, "the motion's position");
  }
  if (!lua_isnil(L, 3)) {
    call->pose.rotation = gz_lua_check_quat(L, 3, "the motion's rotation");
  }
  return 0;
}

static int call_function(lua_State *L) {
  evaluation *call = lua_touserdata(L, 2);
  lua_pushcfunction(L, read_results);
  lua_pushvalue(L, 2);
  lua_pushvalue(L, 1);
  lua_pushnumber(L, call->time);
  lua_call(L, 1, 2);
  if (lua_pcall(L, 3, 0, 0) != LUA_OK) {
    gz_lua_fail_result(L, 1, call->time);
  }
  return 0;
}

static graze_status evaluate(void *state, const graze_pose *start, double time, graze_pose *pose) {
  evaluation call = {time, *start};
  const function_motion *motion = state;
  graze_status status = gz_lua_call_back(motion->host, motion, call_function, &call);
  *pose = call.pose;
  return status;
}

static void wrap_function(lua_State *L, int index) {
  gz_lua_host *host = gz_lua_get_host(L);
  graze_motion **slot = gz_lua_push_motion_slot(L);
  lua_pushvalue(L, index);
  lua_setiuservalue(L, -2, 1);
  function_motion *state = malloc(sizeof *state);
  if (!state) {
    gz_lua_fail(L, "not enough memory");
  }
  state->host = host;
  graze_motion_def def = {.state = state, .evaluate = evaluate, .destroy = free};
  graze_status status = graze_motion_create(&def, slot);
  if (status != GRAZE_OK) {
    free(state);
    gz_lua_fail_status(L, status);
  }
  gz_lua_bind_callback(L, state, index);
  lua_replace(L, index);
}

graze_motion *gz_lua_check_motion(lua_State *L, int index, const char *what) {
  index = lua_absindex(L, index);
  if (gz_lua_is_callable(L, index)) {
    wrap_function(L, index);
  } else if (!luaL_testudata(L, index, GZ_LUA_MOTION)) {
    gz_lua_fail_value(L, index, what, "a function of time, or one of graze.motion's");
  }
  return gz_lua_check_handle(L, index, GZ_LUA_MOTION, what);
}
