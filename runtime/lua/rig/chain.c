// Chains, for inverse kinematics. Values are lists, with a number for each of the chain's joints.
#include "model/chain.h"
#include "geometry/transform.h"
#include "lua/rig/joints.h"

#define CHAIN "graze.Chain"

static const gz_chain *check_chain(lua_State *L, double values[GZ_MAX_CHAIN_LINKS]) {
  const gz_chain *chain = gz_lua_check_object(L, 1, CHAIN, NULL);
  luaL_checktype(L, 2, LUA_TTABLE);
  for (uint32_t i = 0; i < chain->variable_count; i++) {
    lua_rawgeti(L, 2, i + 1);
    values[i] = gz_lua_check_number(L, lua_gettop(L), "a joint's value");
    lua_pop(L, 1);
  }
  return chain;
}

static gz_rotation_goal check_goal(lua_State *L, int index) {
  static const char *const goals[] = {"exact", "nearest", "free", NULL};
  return (gz_rotation_goal)gz_lua_check_choice(L, index, "the goal", goals);
}

/// (values, pose, goal): the values that it finds, whether they reach the pose, and the distance
/// and the angle by which they miss.
static int search(lua_State *L,
                  gz_miss (*method)(const gz_chain *, const gz_reach_goal *, double *)) {
  double values[GZ_MAX_CHAIN_LINKS];
  const gz_chain *chain = check_chain(L, values);
  gz_reach_goal target = {gz_lua_check_pose(L, 3, "the pose"), check_goal(L, 4)};
  gz_miss miss = method(chain, &target, values);
  lua_createtable(L, (int)chain->variable_count, 0);
  for (uint32_t i = 0; i < chain->variable_count; i++) {
    lua_pushnumber(L, values[i]);
    lua_rawseti(L, -2, i + 1);
  }
  lua_pushboolean(L, gz_chain_reaches(chain, miss));
  lua_pushnumber(L, miss.distance);
  lua_pushnumber(L, miss.angle);
  return 4;
}

static int descend(lua_State *L) {
  return search(L, gz_chain_descend);
}

static int solve(lua_State *L) {
  return search(L, gz_chain_solve);
}

/// chain:pose(values)
static int pose(lua_State *L) {
  double values[GZ_MAX_CHAIN_LINKS];
  const gz_chain *chain = check_chain(L, values);
  return gz_lua_push_pose(L, gz_chain_pose(chain, values, NULL));
}

/// chain:dexterity(values, goal)
static int dexterity(lua_State *L) {
  double values[GZ_MAX_CHAIN_LINKS];
  const gz_chain *chain = check_chain(L, values);
  lua_pushnumber(L, gz_chain_dexterity(chain, values, check_goal(L, 3)));
  return 1;
}

/// chain(joints, body): the chain, the list of its joints' indices, and its length.
static int new_chain(lua_State *L) {
  const gz_lua_joints *self = gz_lua_check_joints(L);
  graze_body_id body = gz_lua_check_member(L, 2, "the body", self->owner);
  gz_chain *chain = gz_lua_new_object(L, CHAIN, sizeof *chain, 0);
  gz_lua_check_status(L, gz_chain_make(self->owner->world, self->model, body, chain));
  lua_createtable(L, (int)chain->variable_count, 0);
  for (uint32_t i = 0; i < chain->variable_count; i++) {
    lua_pushinteger(L, chain->variables[i].joint + 1);
    lua_rawseti(L, -2, i + 1);
  }
  lua_pushnumber(L, chain->length);
  return 3;
}

/// slerp(from, to, fraction): the rotation, and the degrees between the two.
static int slerp(lua_State *L) {
  graze_quat from = gz_lua_check_quat(L, 1, "rotation"), to = gz_lua_check_quat(L, 2, "rotation");
  graze_vec3 axis;
  gz_lua_push_quat(L, graze_quat_slerp(from, to, luaL_optnumber(L, 3, 0)));
  lua_pushnumber(L, gz_shortest_turn(from, to, &axis));
  return 2;
}

void gz_lua_open_chains(lua_State *L) {
  static const luaL_Reg methods[] = {{"descend", descend},
                                     {"solve", solve},
                                     {"pose", pose},
                                     {"dexterity", dexterity},
                                     {NULL, NULL}};
  static const luaL_Reg functions[] = {{"chain", new_chain}, {"slerp", slerp}, {NULL, NULL}};
  static const gz_lua_class class = {.name = CHAIN, .methods = methods};
  gz_lua_define_class(L, &class);
  luaL_setfuncs(L, functions, 0);
}
