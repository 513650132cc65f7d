// Meshes and seeded poses for the comparisons with other libraries.
#ifndef TESTS_ORACLE_SHAPES_HPP
#define TESTS_ORACLE_SHAPES_HPP

#include <memory>
#include <random>
#include <string>

#include "graze/mesh.h"
#include "graze/tree.h"
#include "oracle.hpp"

/// Throws graze's last error unless `status` is GRAZE_OK.
void require(graze_status status);

/// Owns one of libgraze's objects.
template <class T> using Owned = std::unique_ptr<T, void (*)(T *)>;

/// Calls `make(arguments..., &object)`, and takes the result.
template <class T, class Make, class... Arguments>
Owned<T> make_owned(void (*release)(T *), Make make, Arguments... arguments) {
  T *object = nullptr;
  require(make(arguments..., &object));
  return {object, release};
}

Mesh copy_of(const graze_mesh *mesh);
Owned<graze_mesh> to_graze(const Mesh &mesh);
Owned<graze_tree> tree_of(const Mesh &mesh);

/// The mesh that one of graze's primitives or readers gives.
template <class Make, class... Arguments> Mesh mesh_from(Make make, Arguments... arguments) {
  return copy_of(make_owned(graze_mesh_release, make, arguments...).get());
}

/// NAME.off from the folder GRAZE_MESHES, with its coordinates as they are stored.
Mesh stored_mesh(const std::string &name);
/// The same, centred and scaled to radius 1.
Mesh named_mesh(const std::string &name);

/// The mesh with the world vertices that graze gives it at `pose`.
Mesh placed(Mesh mesh, graze_pose pose);

/// The same numbers from a seed with any standard library.
class Random {
public:
  explicit Random(uint64_t seed) : bits(seed) {}
  double real(double low, double high);
  /// In the cube from -reach to reach.
  graze_vec3 point(double reach);
  /// In any direction.
  graze_vec3 vector(double length);
  graze_quat rotation();

private:
  std::mt19937_64 bits;
};

#endif
