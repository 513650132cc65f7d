// A hybrid tree: an axis-aligned root with oriented boxes below, over a mesh's triangles.
//
// Boxes and leaves are kept in the tree's own frame: tree = (mesh - origin) / unit, where `unit`
// is a power of two near the mesh's radius. So floats serve a mesh of any size, anywhere.
#ifndef GZ_TREE_TREE_H
#define GZ_TREE_TREE_H

#include <pthread.h>
#include <string.h>

#include "base/status.h"
#include "geometry/transform.h"
#include "geometry/triangle.h"
#include "graze/tree.h"
#include "mesh/mesh.h"

/// No tree has more levels, so a walk may use a fixed stack.
enum {
  GZ_MAX_DEPTH = 64
};

/// One box: eight words, which is one vector register. Siblings share a cache line.
/// The box holds its triangles exactly; a query pads only for its own rounding.
typedef struct gz_node {
  float center[3];
  int16_t rotation[4]; ///< x, y, z, w of a quaternion, not unit: the box's axes, exactly
  uint16_t half[3];    ///< the upper 16 bits of floats
  uint8_t count;       ///< a leaf's triangles; 0 for an inner node
  /// In a rigid tree, a bit for each of the mesh's axes along which all of a leaf has one
  /// coordinate.
  uint8_t level_axes;
  uint32_t first; ///< a leaf's first slot; an inner node's left child, which is even
} gz_node;

enum {
  /// Every node's quaternion is within 1.01 of this length.
  GZ_ROTATION_LENGTH = INT16_MAX - 1,
  /// The rotation (0, 0, 0, GZ_AABB_ROTATION) marks an AABB. No OBB has a component so large.
  GZ_AABB_ROTATION = INT16_MAX,
};

/// A leaf's corners are whole multiples of half / GZ_LEAF_STEPS along its box's axes. Each is off
/// by at most 0.52 of a step on each axis, and by a further u·(reach + 12·Σhalf), for u = 2⁻²⁴.
enum {
  GZ_LEAF_STEPS = 32767
};

typedef enum gz_freshness {
  GZ_FRESH,
  GZ_STALE,     ///< vertices below it may have moved since it was fitted
  GZ_REFITTING, ///< a thread is fitting it
} gz_freshness;

struct gz_refit;

/// What tree/refit does for a tree that deforms.
typedef struct gz_refit_methods {
  graze_status (*build)(graze_tree *tree);
  /// Refits nodes 2 * pair and 2 * pair + 1 if they are stale. Safe from any number of threads.
  void (*freshen)(graze_tree *tree, uint32_t pair);
  size_t (*bytes)(const graze_tree *tree);
  void (*destroy)(struct gz_refit *refit);
} gz_refit_methods;

/// Something that a query has worked out from a tree's present vertices, and left with the tree.
typedef struct gz_derived {
  void (*destroy)(struct gz_derived *derived);
  bool lasts;       ///< it stays when the vertices move
  atomic_int state; ///< for one that lasts: its owner's to use, and set to 0 when they do
} gz_derived;

enum {
  GZ_WIDE_SLOT = 0,
  GZ_CAPS_SLOT = 1, ///< this and the next have two each, one for each way to fill a solid
  GZ_BOUNDARY_SLOT = 3,
  GZ_DERIVED_SLOTS = 5
};

struct graze_tree {
  /// The root is node 0, and node 1 is unused. Children come after their parent, and the nodes and
  /// the slots below a node are consecutive.
  gz_node *nodes;
  uint32_t *slot_triangles; ///< the triangle in each slot
  /// A leaf's 9 * count values start at 9 * first: a row of `count` for each corner and axis.
  int16_t *leaf_corners;
  struct gz_small_mesh *small; ///< NULL unless it is rigid, and has only a few triangles
  uint32_t node_count, slot_count, depth;
  /// Set before the build, it gives every leaf eight slots, the spare ones repeating its last
  /// triangle. Vector loads and stores then stay within a leaf, so one may be refitted while
  /// another is read.
  bool padded;

  graze_vec3 origin;
  double unit;
  float reach; ///< no vertex, in the tree's frame, is farther from its origin

  graze_mesh *mesh;
  const graze_vec3 *vertices;      ///< the mesh's, or the tree's own once it deforms
  graze_bounds bounds;             ///< holds the vertices, in the mesh's frame
  struct gz_refit *refit;          ///< NULL while the tree is rigid
  const gz_refit_methods *methods; ///< set with `refit`
  atomic_uchar *freshness;         ///< once it deforms, a gz_freshness for each sibling pair
  _Atomic(gz_derived *) derived[GZ_DERIVED_SLOTS];

  /// query/self sets both when first needed, and holds `build_lock` while it uses the cache.
  struct gz_self_cache *self_cache;
  void (*destroy_self_cache)(struct gz_self_cache *cache);

  atomic_size_t references; ///< unused in a shared tree, whose references are its mesh's
  bool shared;
  atomic_bool built;
  pthread_mutex_t build_lock;
};

/// The tree that a mesh's rigid instances share, perhaps not yet built. The mesh owns it.
graze_status gz_tree_shared(graze_mesh *mesh, graze_tree **tree);

/// A tree with one reference, not yet built.
graze_status gz_tree_new(graze_mesh *mesh, graze_tree **tree);

/// For when its vertices move. No other thread may be using the tree.
void gz_tree_drop_derived(graze_tree *tree);

/// Leaves `made` in an empty slot. Threads that race each make one, and all get the first.
gz_derived *gz_tree_keep_derived(graze_tree *tree, int slot, gz_derived *made);

static inline bool gz_tree_is_built(graze_tree *tree) {
  return atomic_load_explicit(&tree->built, memory_order_acquire);
}

/// Builds the tree unless it is built. Safe from any number of threads.
graze_status gz_tree_ensure_built(graze_tree *tree);

/// Every walk reads nodes through this, so that a refit may wait for a node's first reader.
static inline const gz_node *gz_tree_node(graze_tree *tree, uint32_t index) {
  assert(index < tree->node_count);
  if (tree->freshness &&
      atomic_load_explicit(&tree->freshness[index / 2], memory_order_acquire) != GZ_FRESH) {
    tree->methods->freshen(tree, index / 2);
  }
  return &tree->nodes[index];
}

static inline float gz_node_half(const gz_node *node, int axis) {
  uint32_t bits = (uint32_t)node->half[axis] << 16;
  float half;
  memcpy(&half, &bits, sizeof half);
  return half;
}

/// From the box's frame to the tree's.
static inline gz_transform gz_node_transform(const gz_node *node) {
  const int16_t *q = node->rotation;
  return gz_transform_of(
      (graze_pose){{node->center[0], node->center[1], node->center[2]}, {q[0], q[1], q[2], q[3]}});
}

/// A triangle in the mesh's frame.
static inline gz_triangle gz_tree_triangle(const graze_tree *tree, uint32_t triangle) {
  const uint32_t *corners = &tree->mesh->indices[3 * (size_t)triangle];
  const graze_vec3 *vertices = tree->vertices;
  return (gz_triangle){{vertices[corners[0]], vertices[corners[1]], vertices[corners[2]]}};
}

#endif
