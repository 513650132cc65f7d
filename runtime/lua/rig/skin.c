// Skins. Bones and slots count from 1; a file's vertices and joints, from 0.
#include <string.h>

#include "base/status.h"
#include "lua/rig/module.h"
#include "model/skin.h"

#define SKIN "graze.Skin"

/// The rig is the second argument.
static gz_skin *check_skin(lua_State *L) {
  gz_skin *skin = gz_lua_check_handle(L, 1, SKIN, NULL);
  luaL_argcheck(L, gz_skin_fits(skin, gz_lua_check_rig(L, 2)), 1, "not the rig's skin");
  return skin;
}

GZ_LUA_RELEASE(collect, SKIN, gz_skin_release)

/// `bones` holds each one's node, and the bone above it or 0.
static void read_bones(lua_State *L, gz_skin *skin, gz_numbers bones) {
  for (size_t i = 0; i < bones.count / 2; i++) {
    double node = bones.items[2 * i] - 1, above = bones.items[2 * i + 1];
    luaL_argcheck(L, gz_is_index(node, INT32_MAX) && gz_is_index(above, i + 1), 1, "a faulty bone");
    skin->bones[skin->bone_count++] =
        (gz_bone){.node = (uint32_t)node, .above = (int32_t)above - 1};
  }
}

/// `joints` holds bones, the mesh's own first; `binds` a matrix for each of the others, if any; and
/// `shape` one that comes before all of those.
static void read_joints(lua_State *L, gz_skin *skin, gz_numbers joints) {
  gz_numbers binds = gz_lua_numbers_field(L, 1, "binds");
  gz_numbers shape = gz_lua_numbers_field(L, 1, "shape");
  bool by_columns = gz_lua_boolean_option(L, 1, "by_columns", false);
  gz_affine first = {.linear = gz_diagonal(gz_vec(1, 1, 1))};
  if (shape.count >= 16) {
    first = gz_affine_of_matrix(shape.items, by_columns);
  }
  for (size_t i = 0; i < joints.count; i++) {
    luaL_argcheck(L, gz_is_index(joints.items[i] - 1, skin->bone_count), 1, "a faulty joint");
    gz_joint joint = {.bone = (uint32_t)joints.items[i] - 1, .bind = first};
    if (i > 0 && 16 * i <= binds.count) {
      gz_affine bind = gz_affine_of_matrix(&binds.items[16 * (i - 1)], by_columns);
      joint.bind = gz_affine_multiply(&bind, &first);
    }
    skin->joints[skin->joint_count++] = joint;
  }
}

static size_t first_vertex(lua_State *L, int index) {
  return (size_t)gz_lua_integer_option(L, index, "first", 0, UINT32_MAX, 0);
}

/// { first, sizes, joints, values }: for each vertex from `first` on, as many joints and weights as
/// `sizes` says, or else four. Joint -1 is the mesh's own node.
static graze_status read_weights(lua_State *L, int index, gz_skin *skin) {
  gz_numbers sizes = gz_lua_numbers_field(L, index, "sizes");
  gz_numbers joints = gz_lua_numbers_field(L, index, "joints");
  gz_numbers weights = gz_lua_numbers_field(L, index, "values");
  size_t first = first_vertex(L, index), count = sizes.items ? sizes.count : weights.count / 4;
  if (first + count > graze_mesh_vertex_count(skin->mesh) || joints.count != weights.count) {
    return graze_fail(GRAZE_ERROR_FORMAT, "the skin's weights don't match its vertices");
  }
  for (size_t vertex = 0, next = 0; vertex < count; vertex++) {
    double size = sizes.items ? sizes.items[vertex] : 4;
    if (!gz_is_index(size, weights.count - next + 1)) {
      return graze_fail(GRAZE_ERROR_FORMAT, "the skin's weights end at vertex %zu", vertex);
    }
    for (size_t end = next + (size_t)size; next < end; next++) {
      double joint = joints.items[next] + 1, weight = weights.items[next];
      if (weight == 0) {
        continue;
      }
      if (!gz_is_index(joint, skin->joint_count) || !(weight > 0 && weight < INFINITY)) {
        return graze_fail(GRAZE_ERROR_FORMAT,
                          "vertex %zu gives joint %g the weight %g, in a skin of %zu joints",
                          vertex, joint - 1, weight, skin->joint_count - 1);
      }
      skin->influences[skin->influence_count++] =
          (gz_influence){(uint32_t)(first + vertex), (uint32_t)joint, weight};
    }
  }
  return GRAZE_OK;
}

/// { slot, first, values, absolute }: how the vertices from `first` on move, or where to.
static graze_status read_morph(lua_State *L, int index, gz_skin *skin) {
  gz_numbers values = gz_lua_numbers_field(L, index, "values");
  uint32_t slot = (uint32_t)gz_lua_integer_option(L, index, "slot", 1, INT32_MAX, 1) - 1;
  bool absolute = gz_lua_boolean_option(L, index, "absolute", false);
  size_t first = first_vertex(L, index);
  if (first + values.count / 3 > graze_mesh_vertex_count(skin->mesh)) {
    return graze_fail(GRAZE_ERROR_FORMAT, "a morph target has more vertices than its mesh");
  }
  for (size_t i = 0; i < values.count / 3; i++) {
    graze_vec3 delta = gz_vec_at(&values.items[3 * i]);
    delta = absolute ? gz_sub(delta, graze_mesh_vertices(skin->mesh)[first + i]) : delta;
    if (!gz_within_limits(delta)) {
      return graze_fail(GRAZE_ERROR_FORMAT, "vertex %zu of a morph target is not finite", i);
    }
    if (gz_max_norm(delta) > 0) {
      skin->shifts[skin->shift_count++] = (gz_shift){(uint32_t)(first + i), slot, delta};
    }
  }
  return GRAZE_OK;
}

/// Pushes one of the definition's lists, and counts the numbers in its entries' `values`.
static size_t push_list(lua_State *L, const char *name) {
  gz_lua_require_option(L, 1, "a skin", name);
  luaL_checktype(L, -1, LUA_TTABLE);
  size_t total = 0;
  for (size_t i = lua_rawlen(L, -1); i > 0; i--) {
    lua_rawgeti(L, -1, (lua_Integer)i);
    total += gz_lua_numbers_field(L, lua_gettop(L), "values").count;
    lua_pop(L, 1);
  }
  return total;
}

static graze_status read_list(lua_State *L, int index, gz_skin *skin,
                              graze_status (*read)(lua_State *L, int index, gz_skin *skin)) {
  for (size_t i = 1; i <= lua_rawlen(L, index); i++) {
    lua_rawgeti(L, index, (lua_Integer)i);
    GZ_TRY(read(L, lua_gettop(L), skin));
    lua_pop(L, 1);
  }
  return GRAZE_OK;
}

/// skin { mesh, bones, joints, binds, shape, by_columns, weights, morphs }
static int new_skin(lua_State *L) {
  lua_settop(L, 1);
  size_t weight_count = push_list(L, "weights"), shift_count = push_list(L, "morphs") / 3;
  gz_lua_require_option(L, 1, "a skin", "mesh");
  graze_mesh *mesh = gz_lua_check_mesh(L, -1, "mesh");
  gz_numbers bones = gz_lua_numbers_field(L, 1, "bones");
  gz_numbers joints = gz_lua_numbers_field(L, 1, "joints");
  luaL_argcheck(L, joints.count > 0, 1, "no joints");
  gz_skin **slot = gz_lua_new_object(L, SKIN, sizeof *slot, 0);
  gz_skin *skin = *slot =
      gz_skin_begin(mesh, bones.count / 2, joints.count, weight_count, shift_count);
  if (!skin) {
    gz_lua_fail(L, "not enough memory");
  }
  read_bones(L, skin, bones);
  read_joints(L, skin, joints);
  if (read_list(L, 2, skin, read_weights) != GRAZE_OK ||
      read_list(L, 3, skin, read_morph) != GRAZE_OK) {
    return gz_lua_push_failure(L);
  }
  gz_skin_finish(skin);
  gz_lua_note_memory(L, (skin->influence_count + skin->shift_count) * sizeof(gz_shift));
  return 1;
}

/// skin:mesh(rig): its shape at time 0. Where the node mirrors it, it is wound the other way.
static int posed_mesh(lua_State *L) {
  gz_skin *skin = check_skin(L);
  const graze_vec3 *vertices = gz_skin_pose(skin, gz_lua_check_rig(L, 2), 0);
  size_t count = graze_mesh_triangle_count(skin->mesh);
  const uint32_t *source = graze_mesh_indices(skin->mesh);
  uint32_t *indices = gz_lua_push_scratch(L, count, 3 * sizeof *indices);
  const gz_linear *map = &skin->joints[skin->influences[0].joint].map.linear;
  size_t flip = gz_determinant(map) < 0;
  for (size_t i = 0; i < 3 * count; i += 3) {
    indices[i] = source[i];
    indices[i + 1] = source[i + 1 + flip];
    indices[i + 2] = source[i + 2 - flip];
  }
  graze_mesh **slot = gz_lua_push_mesh_slot(L);
  return gz_lua_return_mesh(
      L, graze_mesh_create(vertices, graze_mesh_vertex_count(skin->mesh), indices, count, slot),
      slot, graze_mesh_deflection(skin->mesh) * gz_greatest_stretch(map));
}

/// skin:regions(): for each triangle, the joint that weighs most at its corners, as packed `<I4`.
/// Joint 0 is the mesh's own node.
static int regions(lua_State *L) {
  const gz_skin *skin = gz_lua_check_handle(L, 1, SKIN, NULL);
  size_t vertex_count = graze_mesh_vertex_count(skin->mesh);
  size_t count = graze_mesh_triangle_count(skin->mesh);
  gz_influence *heaviest = gz_lua_push_scratch(L, vertex_count, sizeof *heaviest);
  uint32_t *joints = gz_lua_push_scratch(L, count, sizeof *joints);
  memset(heaviest, 0, vertex_count * sizeof *heaviest);
  for (size_t i = 0; i < skin->influence_count; i++) {
    gz_influence *known = &heaviest[skin->influences[i].vertex];
    *known = skin->influences[i].weight > known->weight ? skin->influences[i] : *known;
  }
  for (size_t i = 0; i < count; i++) {
    const uint32_t *corners = &graze_mesh_indices(skin->mesh)[3 * i];
    double most = -1;
    for (int k = 0; k < 3; k++) {
      uint32_t joint = heaviest[corners[k]].joint;
      double total = 0;
      for (int j = 0; j < 3; j++) {
        total += heaviest[corners[j]].joint == joint ? heaviest[corners[j]].weight : 0;
      }
      joints[i] = total > most ? joint : joints[i];
      most = gz_max(most, total);
    }
  }
  lua_pushlstring(L, (const char *)joints, count * sizeof *joints);
  return 1;
}

/// skin:deformer(rig)
static int deformer(lua_State *L) {
  gz_skin *skin = check_skin(L);
  gz_rig *rig = gz_lua_check_rig(L, 2);
  gz_lua_check_status(L, gz_skin_deformer(skin, rig, gz_lua_push_deformer_slot(L)));
  return 1;
}

void gz_lua_open_skins(lua_State *L) {
  static const luaL_Reg methods[] = {
      {"mesh", posed_mesh}, {"deformer", deformer}, {"regions", regions}, {NULL, NULL}};
  static const gz_lua_class class = {.name = SKIN, .methods = methods, .release = collect};
  gz_lua_define_class(L, &class);
  lua_pushcfunction(L, new_skin);
  lua_setfield(L, -2, "skin");
}
