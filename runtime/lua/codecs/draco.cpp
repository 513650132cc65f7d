// graze.draco: glTF's KHR_draco_mesh_compression, through Draco. A fault returns nil and its cause.
// A Lua error skips destructors, so no Lua call is made while a C++ object that has one is alive.
#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

#include <cstring>
#include <lua.hpp>

namespace {

constexpr const char *MESH = "graze.DracoMesh";

struct claim {
  uint32_t vertices, triangles;
};

/// The counts at the head of a mesh, in version 2.2 of the bitstream, which is glTF's.
bool read_claim(const char *bytes, size_t size, claim *counts) noexcept try {
  draco::DecoderBuffer buffer;
  buffer.Init(bytes, size);
  draco::DracoHeader header;
  draco::GeometryMetadata metadata;
  if (!draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok() ||
      header.encoder_type != draco::TRIANGULAR_MESH || header.version_major != 2 ||
      header.version_minor != 2 ||
      ((header.flags & METADATA_FLAG_MASK) &&
       !draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata))) {
    return false;
  }
  if (header.encoder_method == draco::MESH_SEQUENTIAL_ENCODING) {
    return draco::DecodeVarint(&counts->triangles, &buffer) &&
           draco::DecodeVarint(&counts->vertices, &buffer);
  }
  uint8_t traversal = 0;
  return buffer.Decode(&traversal) && draco::DecodeVarint(&counts->vertices, &buffer) &&
         draco::DecodeVarint(&counts->triangles, &buffer);
} catch (const std::exception &) {
  return false;
}

draco::Mesh *read_mesh(const char *bytes, size_t size) noexcept try {
  draco::DecoderBuffer buffer;
  buffer.Init(bytes, size);
  auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
  return decoded.ok() ? std::move(decoded).value().release() : nullptr;
} catch (const std::exception &) {
  return nullptr;
}

int push_refusal(lua_State *L, const char *reason) {
  lua_pushnil(L);
  lua_pushstring(L, reason);
  return 2;
}

/// counts(bytes): the vertices and triangles that it claims, without decoding it.
int counts(lua_State *L) {
  size_t size = 0;
  const char *bytes = luaL_checklstring(L, 1, &size);
  claim found = {};
  if (!read_claim(bytes, size, &found)) {
    return push_refusal(L, "its data is not a mesh in version 2.2 of Draco's format");
  }
  lua_pushinteger(L, found.vertices);
  lua_pushinteger(L, found.triangles);
  return 2;
}

/// decode(bytes): a mesh, for a <close> variable.
int decode(lua_State *L) {
  size_t size = 0;
  const char *bytes = luaL_checklstring(L, 1, &size);
  auto **mesh = static_cast<draco::Mesh **>(lua_newuserdatauv(L, sizeof(draco::Mesh *), 0));
  *mesh = read_mesh(bytes, size);
  luaL_setmetatable(L, MESH);
  return *mesh ? 1 : push_refusal(L, "its Draco data is malformed or cut off");
}

const draco::Mesh &check_mesh(lua_State *L) {
  const draco::Mesh *mesh = *static_cast<draco::Mesh **>(luaL_checkudata(L, 1, MESH));
  luaL_argcheck(L, mesh, 1, "closed");
  return *mesh;
}

/// Pushes a layout for rig.decode.
void push_layout(lua_State *L, const char *type, lua_Integer width, lua_Integer count) {
  lua_createtable(L, 0, 3);
  lua_pushstring(L, type);
  lua_setfield(L, -2, "type");
  lua_pushinteger(L, width);
  lua_setfield(L, -2, "width");
  lua_pushinteger(L, count);
  lua_setfield(L, -2, "count");
}

/// mesh:corners(): the bytes of its triangles, and their layout.
int corners(lua_State *L) {
  const draco::Mesh &mesh = check_mesh(L);
  static_assert(sizeof(draco::Mesh::Face) == 3 * sizeof(uint32_t));
  const void *faces = mesh.num_faces() > 0 ? &mesh.face(draco::FaceIndex(0)) : nullptr;
  lua_pushlstring(L, static_cast<const char *>(faces),
                  mesh.num_faces() * sizeof(draco::Mesh::Face));
  push_layout(L, "u4", 3, mesh.num_faces());
  return 2;
}

const char *type_name(draco::DataType type) {
  static const std::pair<draco::DataType, const char *> names[] = {
      {draco::DT_INT8, "i1"},   {draco::DT_UINT8, "u1"},  {draco::DT_INT16, "i2"},
      {draco::DT_UINT16, "u2"}, {draco::DT_UINT32, "u4"}, {draco::DT_FLOAT32, "f4"}};
  for (const auto &name : names) {
    if (name.first == type) {
      return name.second;
    }
  }
  return nullptr;
}

/// mesh:attribute(id, width): the bytes of its value at each vertex, and their layout.
int attribute(lua_State *L) {
  const draco::Mesh &mesh = check_mesh(L);
  const draco::PointAttribute *found =
      mesh.GetAttributeByUniqueId(static_cast<uint32_t>(luaL_checkinteger(L, 2)));
  const char *type = found ? type_name(found->data_type()) : nullptr;
  if (!type || found->num_components() != luaL_checkinteger(L, 3) ||
      (!found->is_mapping_identity() && found->indices_map_size() < mesh.num_points())) {
    return push_refusal(L, "its Draco data has no such attribute");
  }
  size_t size = size_t{found->num_components()} * draco::DataTypeLength(found->data_type());
  luaL_Buffer buffer;
  char *values = luaL_buffinitsize(L, &buffer, size * mesh.num_points());
  for (uint32_t point = 0; point < mesh.num_points(); point++) {
    draco::AttributeValueIndex index = found->mapped_index(draco::PointIndex(point));
    if (index.value() >= found->size()) {
      return push_refusal(L, "its Draco data lacks a vertex");
    }
    std::memcpy(values + size * point, found->GetAddress(index), size);
  }
  luaL_pushresultsize(&buffer, size * mesh.num_points());
  push_layout(L, type, found->num_components(), mesh.num_points());
  return 2;
}

int release(lua_State *L) {
  delete std::exchange(*static_cast<draco::Mesh **>(luaL_checkudata(L, 1, MESH)), nullptr);
  return 0;
}

} // namespace

extern "C" __attribute__((visibility("default"))) int luaopen_graze_draco(lua_State *L) {
  static const luaL_Reg methods[] = {{"corners", corners},
                                     {"attribute", attribute},
                                     {"__gc", release},
                                     {"__close", release},
                                     {nullptr, nullptr}};
  static const luaL_Reg functions[] = {{"counts", counts}, {"decode", decode}, {nullptr, nullptr}};
  luaL_newmetatable(L, MESH);
  luaL_setfuncs(L, methods, 0);
  lua_pushvalue(L, -1);
  lua_setfield(L, -2, "__index");
  luaL_newlib(L, functions);
  return 1;
}
