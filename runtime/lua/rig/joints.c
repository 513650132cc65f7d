// A robot's joints: libgraze's graze_model, with the joints known by name. They count from 1.
#include <assert.h>
#include <math.h>

#include "lua/rig/joints.h"

#define JOINTS "graze.Joints"

gz_lua_joints *gz_lua_check_joints(lua_State *L) {
  gz_lua_check_handle(L, 1, JOINTS, NULL);
  gz_lua_joints *self = lua_touserdata(L, 1);
  if (self->owner->closed) {
    gz_lua_fail(L, "the world has been closed");
  }
  self->owner->host->L = L;
  return self;
}

uint32_t gz_lua_check_joint_name(lua_State *L, const gz_lua_joints *self, int index) {
  index = lua_absindex(L, index);
  size_t length = 0;
  const char *name = lua_type(L, index) == LUA_TSTRING ? lua_tolstring(L, index, &length) : NULL;
  uint32_t joint =
      name && strlen(name) == length ? graze_model_find_joint(self->model, name) : GRAZE_NO_JOINT;
  if (joint == GRAZE_NO_JOINT) {
    const char *given = gz_lua_push_description(L, index);
    gz_lua_fail(L, "the model has no moving joint %s%s", given,
                name ? gz_lua_push_suggestion(L, name, self->names) : ": a joint goes by its name");
  }
  return joint;
}

/// Reads `{ name = number }` at index 2 into self->chosen and self->values, and gives their count.
static size_t read_values(lua_State *L, gz_lua_joints *self, const char *what) {
  if (!lua_istable(L, 2)) {
    gz_lua_fail_value(L, 2, what, "a table");
  }
  size_t count = 0;
  for (lua_pushnil(L); lua_next(L, 2); lua_pop(L, 1)) {
    // Lua keeps one copy of a short string, and like tables give their keys in like order. So the
    // last call's joint in this place is nearly always the one.
    const char *name = lua_type(L, -2) == LUA_TSTRING ? lua_tostring(L, -2) : NULL;
    if (count == self->count || name != self->names[self->chosen[count]]) {
      if (!name) {
        gz_lua_fail(L, "the model has no moving joint %s: give { name = value }",
                    gz_lua_push_description(L, lua_absindex(L, -2)));
      }
      uint32_t joint = gz_lua_check_joint_name(L, self, -2);
      assert(count < self->count); // keys differ
      self->chosen[count] = joint;
    }
    double value = lua_tonumber(L, -1);
    if (lua_type(L, -1) != LUA_TNUMBER || !isfinite(value)) {
      gz_lua_check_number(L, lua_gettop(L), lua_tostring(L, -2));
    }
    self->values[count++] = value;
  }
  return count;
}

/// set_joints(joints, values [, { jump }]): true, unless the model has been removed. It is no
/// method, and makes that check itself, because each call between Lua and C shows in its time.
static int set(lua_State *L) {
  gz_lua_joints *self = gz_lua_check_joints(L);
  if (!graze_body_exists(self->owner->world, self->root)) {
    return 0;
  }
  bool jump = gz_lua_wants_jump(L, 3, "model:set_joints");
  size_t count = read_values(L, self, "the joint values");
  gz_lua_check_status(L, (jump ? graze_model_jump_joints : graze_model_set_joints)(
                             self->model, self->chosen, count, self->values));
  lua_pushboolean(L, true);
  return 1;
}

/// joints:check(values [, { jump }]): raises what set_joints would, and sets nothing.
static int check(lua_State *L) {
  gz_lua_joints *self = gz_lua_check_joints(L);
  gz_lua_wants_jump(L, 3, "model:set_joints");
  size_t count = read_values(L, self, "the joint values");
  graze_pose pose;
  gz_lua_check_status(
      L, graze_model_body_pose(self->model, self->chosen, count, self->values, self->root, &pose));
  return 0;
}

/// joints:set_offsets(offsets)
static int set_offsets(lua_State *L) {
  gz_lua_joints *self = gz_lua_check_joints(L);
  size_t count = read_values(L, self, "the offsets");
  gz_lua_check_status(L, graze_model_set_offsets(self->model, self->chosen, count, self->values));
  return 0;
}

/// joints:get(index): the value that it has reached, its offset, and when a block stopped its link.
static int get(lua_State *L) {
  size_t count;
  const graze_model *model = gz_lua_check_joints(L)->model;
  const graze_joint *joints = graze_model_joints(model, &count);
  uint32_t joint = (uint32_t)gz_lua_check_integer(L, 2, "the joint", 1, (lua_Integer)count) - 1;
  double value, stop_time;
  gz_lua_check_status(L, graze_model_joint_reached(model, joint, &value, &stop_time));
  lua_pushnumber(L, value);
  lua_pushnumber(L, joints[joint].offset);
  lua_pushnumber(L, stop_time);
  return 3;
}

/// joints:values(): those of all the joints, as numbers. They outlast the world.
static int values(lua_State *L) {
  size_t count;
  const graze_joint *joints = graze_model_joints(gz_lua_check_handle(L, 1, JOINTS, NULL), &count);
  luaL_Buffer buffer;
  luaL_buffinit(L, &buffer);
  for (size_t i = 0; i < count; i++) {
    luaL_addlstring(&buffer, (const char *)&joints[i].value, sizeof joints[i].value);
  }
  luaL_pushresult(&buffer);
  return 1;
}

static double number_field(lua_State *L, int index, const char *name, double fallback) {
  double value = lua_getfield(L, index, name) == LUA_TNUMBER ? lua_tonumber(L, -1) : fallback;
  lua_pop(L, 1);
  return value;
}

/// { name, body, node, value, lower, upper, leader, factor, shift }. The node's last operation is
/// the joint, and those before it make the origin.
static graze_joint read_joint(lua_State *L, int index, const gz_rig *rig, gz_lua_world *owner) {
  graze_joint joint = graze_joint_default();
  lua_getfield(L, index, "name");
  joint.name = gz_lua_check_string(L, lua_gettop(L), "name");
  lua_getfield(L, index, "body");
  joint.body = gz_lua_check_member(L, lua_gettop(L), "body", owner);
  lua_pop(L, 2);
  joint.value = number_field(L, index, "value", 0);
  joint.lower = number_field(L, index, "lower", joint.lower);
  joint.upper = number_field(L, index, "upper", joint.upper);
  joint.factor = number_field(L, index, "factor", 1);
  joint.shift = number_field(L, index, "shift", 0);
  joint.leader = (uint32_t)gz_lua_integer_option(L, index, "leader", 1, INT32_MAX, 0) - 1;
  uint32_t node = (uint32_t)gz_lua_integer_option(L, index, "node", 1, rig->node_count, 1) - 1;
  const gz_operation *last = gz_rig_joint(rig, node);
  luaL_argcheck(L, last, 4, "a node that ends in no joint");
  gz_node_map origin = gz_rig_origin(rig, node);
  joint.origin = origin.pose;
  joint.axis = gz_vec_at(&rig->values[last->slot]);
  if (last->kind == GZ_SLIDE) {
    joint.type = GRAZE_JOINT_PRISMATIC;
    joint.axis = gz_linear_apply(&origin.stretch, joint.axis);
  }
  return joint;
}

/// joints(world, root, rig, list)
static int new_joints(lua_State *L) {
  gz_lua_world *owner = gz_lua_check_world(L, 1);
  graze_body_id root = gz_lua_check_member(L, 2, "the root", owner);
  const gz_rig *rig = gz_lua_check_rig(L, 3);
  luaL_checktype(L, 4, LUA_TTABLE);
  size_t count = lua_rawlen(L, 4);
  graze_joint *joints = gz_lua_push_scratch(L, count, sizeof *joints);
  for (size_t i = 0; i < count; i++) {
    luaL_argcheck(L, lua_rawgeti(L, 4, (lua_Integer)i + 1) == LUA_TTABLE, 4, "a faulty joint");
    joints[i] = read_joint(L, lua_gettop(L), rig, owner);
    lua_pop(L, 1);
  }
  size_t room = (count + 1) * (sizeof(double) + sizeof(char *) + sizeof(uint32_t));
  gz_lua_joints *self = gz_lua_new_object(L, JOINTS, sizeof *self + room, GZ_LUA_JOINTS_LIST);
  lua_pushvalue(L, 1);
  lua_setiuservalue(L, -2, GZ_LUA_JOINTS_WORLD);
  lua_pushvalue(L, 4);
  lua_setiuservalue(L, -2, GZ_LUA_JOINTS_LIST);
  self->owner = owner;
  self->root = root;
  self->count = count;
  self->names = (const char **)(self->values + count);
  self->chosen = (uint32_t *)(self->names + count + 1);
  for (size_t i = 0; i < count; i++) {
    self->names[i] = joints[i].name;
  }
  graze_status status = graze_model_create(owner->world, root, joints, count, &self->model);
  return status == GRAZE_OK ? 1 : gz_lua_push_failure(L);
}

static int collect(lua_State *L) {
  graze_model_destroy(gz_lua_take_handle(L, JOINTS));
  return 0;
}

void gz_lua_open_joints(lua_State *L) {
  static const luaL_Reg methods[] = {{"set_offsets", set_offsets},
                                     {"get", get},
                                     {"check", check},
                                     {"values", values},
                                     {"check_poses", gz_lua_test_poses},
                                     {"check_paths", gz_lua_test_paths},
                                     {NULL, NULL}};
  static const gz_lua_class class = {.name = JOINTS, .methods = methods, .release = collect};
  gz_lua_define_class(L, &class);
  gz_lua_define_hits(L);
  lua_pushcfunction(L, set);
  lua_setfield(L, -2, "set_joints");
  lua_pushcfunction(L, new_joints);
  lua_setfield(L, -2, "joints");
}
