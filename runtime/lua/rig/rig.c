// Rigs. Nodes and slots count from 1.
#include <string.h>

#include "base/status.h"
#include "lua/rig/module.h"

#define RIG "graze.Rig"

gz_rig *gz_lua_check_rig(lua_State *L, int index) {
  return gz_lua_check_handle(L, index, RIG, "the rig");
}

GZ_LUA_RELEASE(collect, RIG, gz_rig_release)

/// `nodes` holds each node's parent (0 for none) and number of operations, and `operations` each
/// one's kind and slot.
static void read_structure(lua_State *L, gz_rig *rig, const double *nodes,
                           const double *operations) {
  uint32_t next = 0;
  for (uint32_t i = 0; i < rig->node_count; i++, nodes += 2) {
    luaL_argcheck(
        L, gz_is_index(nodes[0], i + 1) && gz_is_index(nodes[1], rig->operation_count - next + 1),
        1, "a faulty node");
    rig->nodes[i] = (gz_rig_node){.parent = (int32_t)nodes[0] - 1,
                                  .first_operation = next,
                                  .operation_count = (uint32_t)nodes[1]};
    next += rig->nodes[i].operation_count;
  }
  for (uint32_t i = 0; i < rig->operation_count; i++, operations += 2) {
    double slot = operations[1] - 1;
    luaL_argcheck(L, gz_is_index(operations[0], GZ_STRETCH + 1), 1, "an unknown operation");
    gz_operation_kind kind = (gz_operation_kind)operations[0];
    luaL_argcheck(L, slot >= 0 && slot + gz_operation_width(kind) <= rig->slot_count, 1,
                  "an operation without slots");
    rig->operations[i] = (gz_operation){.kind = kind, .slot = (uint32_t)slot};
  }
}

/// { slot, rotation, times, values, segments, handles, rates }
static graze_status read_curve(lua_State *L, int index, gz_rig *rig) {
  uint32_t slot = (uint32_t)gz_lua_integer_option(L, index, "slot", 1, rig->slot_count, 1) - 1;
  gz_numbers times = gz_lua_numbers_field(L, index, "times");
  gz_numbers values = gz_lua_numbers_field(L, index, "values");
  gz_numbers handles = gz_lua_numbers_field(L, index, "handles");
  gz_numbers rates = gz_lua_numbers_field(L, index, "rates");
  bool is_rotation = gz_lua_boolean_option(L, index, "rotation", false);
  gz_lua_require_option(L, index, "a curve", "segments");
  size_t segment_count = 0;
  const char *segments = luaL_checklstring(L, -1, &segment_count);
  if (values.count != times.count * (is_rotation ? 4 : 1) || segment_count != times.count ||
      (handles.items && handles.count != 4 * times.count) ||
      (rates.items && rates.count * sizeof(double) != times.count * sizeof(gz_rates))) {
    return graze_fail(GRAZE_ERROR_FORMAT, "a curve has %zu times, but not as many values",
                      times.count);
  }
  gz_curve curve = {.count = times.count,
                    .is_rotation = is_rotation,
                    .times = (double *)times.items,
                    .values = (double *)values.items,
                    .segments = (char *)segments,
                    .handles = (gz_handles *)handles.items,
                    .rates = (gz_rates *)rates.items};
  return gz_rig_set_curve(rig, slot, &curve);
}

/// new { nodes, operations, values, curves, speed, start, duration, loop }
static int new_rig(lua_State *L) {
  gz_numbers nodes = gz_lua_numbers_field(L, 1, "nodes");
  gz_numbers operations = gz_lua_numbers_field(L, 1, "operations");
  gz_numbers values = gz_lua_numbers_field(L, 1, "values");
  luaL_argcheck(L, values.items && nodes.count + operations.count + values.count < INT32_MAX, 1,
                "no values, or too many");
  gz_rig **slot = gz_lua_new_object(L, RIG, sizeof *slot, 0);
  int result = lua_gettop(L);
  gz_rig *rig = *slot = gz_rig_begin((uint32_t)nodes.count / 2, (uint32_t)operations.count / 2,
                                     (uint32_t)values.count);
  if (!rig) {
    gz_lua_fail(L, "not enough memory");
  }
  memcpy(rig->values, values.items, values.count * sizeof *values.items);
  read_structure(L, rig, nodes.items, operations.items);
  rig->clock.speed = gz_lua_number_option(L, 1, "speed", 1);
  rig->clock.start = gz_lua_number_option(L, 1, "start", 0);
  rig->clock.duration = gz_lua_number_option(L, 1, "duration", 0);
  rig->clock.loop = gz_lua_boolean_option(L, 1, "loop", false) && rig->clock.duration > 0;
  size_t curve_count = gz_lua_get_option(L, 1, "curves") ? lua_rawlen(L, -1) : 0;
  for (size_t i = 1; i <= curve_count; i++) {
    lua_rawgeti(L, result + 1, (lua_Integer)i);
    if (read_curve(L, result + 2, rig) != GRAZE_OK) {
      return gz_lua_push_failure(L);
    }
    lua_settop(L, result + 1);
  }
  lua_settop(L, result);
  gz_lua_note_memory(L, rig->node_count * sizeof(gz_rig_node) + 2 * values.count * sizeof(double));
  return gz_rig_finish(rig) == GRAZE_OK ? 1 : gz_lua_push_failure(L);
}

static uint32_t check_node(lua_State *L, const gz_rig *rig) {
  return (uint32_t)gz_lua_check_integer(L, 2, "the node", 1, rig->node_count) - 1;
}

/// rig:pose(node [, time]): its position and rotation in its parent.
static int pose(lua_State *L) {
  const gz_rig *rig = gz_lua_check_rig(L, 1);
  uint32_t node = check_node(L, rig);
  double time = luaL_optnumber(L, 3, 0);
  gz_linear inherited = gz_rig_inherited(rig, node, time);
  graze_pose found = gz_rig_map(rig, node, &inherited, time).pose;
  if (graze_pose_normalize(&found) != GRAZE_OK) {
    return gz_lua_push_failure(L);
  }
  gz_lua_push_vec3(L, found.position);
  gz_lua_push_quat(L, found.rotation);
  return 2;
}

/// rig:value(slot, time)
static int value(lua_State *L) {
  const gz_rig *rig = gz_lua_check_rig(L, 1);
  uint32_t slot = (uint32_t)gz_lua_check_integer(L, 2, "the slot", 1, rig->slot_count) - 1;
  lua_pushnumber(L, gz_rig_value(rig, slot, luaL_checknumber(L, 3)));
  return 1;
}

/// rig:set_offset(node, offset), for a node that ends in a joint.
static int set_offset(lua_State *L) {
  const gz_rig *rig = gz_lua_check_rig(L, 1);
  gz_operation *joint = gz_rig_joint(rig, check_node(L, rig));
  luaL_argcheck(L, joint, 2, "a node that ends in no joint");
  joint->offset = luaL_checknumber(L, 3);
  return 0;
}

/// rig:motion(node): nil if the node stays where it is.
static int motion(lua_State *L) {
  gz_rig *rig = gz_lua_check_rig(L, 1);
  uint32_t node = check_node(L, rig);
  if (rig->nodes[node].moving) {
    gz_lua_check_status(L, gz_rig_motion(rig, node, gz_lua_push_motion_slot(L)));
  } else {
    lua_pushnil(L);
  }
  return 1;
}

/// rig:stretch(node): as nine numbers, at time 0. Without -0, equal ones are equal strings.
static int stretch(lua_State *L) {
  const gz_rig *rig = gz_lua_check_rig(L, 1);
  gz_linear map = rig->nodes[check_node(L, rig)].stretch;
  for (int i = 0; i < 3; i++) {
    map.rows[i] = gz_add(map.rows[i], gz_vec(0, 0, 0));
  }
  lua_pushlstring(L, (const char *)&map, sizeof map);
  return 1;
}

/// rig:keeps_shape(node, rest): whether the node's stretch is always what it is in another rig.
static int keeps_shape(lua_State *L) {
  const gz_rig *rig = gz_lua_check_rig(L, 1), *rest = gz_lua_check_rig(L, 3);
  const gz_rig_node *node = &rig->nodes[check_node(L, rig)];
  const gz_linear *at_rest = &rest->nodes[check_node(L, rest)].stretch;
  lua_pushboolean(L, node->steady && gz_linear_near(at_rest, &node->stretch, GZ_SCALE_TOLERANCE));
  return 1;
}

void gz_lua_open_rigs(lua_State *L) {
  static const luaL_Reg methods[] = {
      {"pose", pose},     {"value", value},     {"set_offset", set_offset},
      {"motion", motion}, {"stretch", stretch}, {"keeps_shape", keeps_shape},
      {NULL, NULL}};
  static const gz_lua_class class = {.name = RIG, .methods = methods, .release = collect};
  gz_lua_define_class(L, &class);
  lua_pushcfunction(L, new_rig);
  lua_setfield(L, -2, "new");
}
