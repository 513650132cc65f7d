// A rigid tree's boxes again, eight to a node and unpacked, for the many small queries of a depth
// search: a point, a ray or a triangle against one tree. Floats only rule triangles out, so each
// answer is the one that the walk in doubles gives.
#ifndef GZ_QUERY_TRAVERSE_WIDE_TREE_H
#define GZ_QUERY_TRAVERSE_WIDE_TREE_H

#include "base/cpu.h"
#include "geometry/nearest.h"
#include "query/traverse/context.h"

enum {
  GZ_WIDTH = 8
};

/// Node 0 is the root.
typedef struct gz_wide_node {
  float center[3][GZ_WIDTH], axes[3][3][GZ_WIDTH], half[3][GZ_WIDTH];
  uint32_t first[GZ_WIDTH]; ///< a leaf's first slot, or another wide node
  uint8_t count[GZ_WIDTH];  ///< a leaf's triangles, or 0
  unsigned lanes;           ///< that hold a box
} gz_wide_node;

/// Gives the tree one, unless it deforms. Any thread may call it.
graze_status gz_tree_widen(graze_tree *tree);

/// A query in the tree's frame.
typedef struct gz_wide_query {
  const graze_tree *tree;
  const gz_wide_node *nodes;
  float points[3][3];
  float error; ///< of any length, a leaf's steps aside
} gz_wide_query;

/// For up to three world points. False if the tree has not been widened, or they are too far away.
bool gz_wide_begin(const gz_instance *instance, const graze_vec3 *points, int count,
                   gz_wide_query *query);

/// Lists, in no order, the triangles that may come within `margin` of a face.
graze_status gz_list_near_face(const gz_instance *instance, const gz_face *face, double margin,
                               gz_key_list *triangles);

/// Likewise for those that a ray may meet, which runs along a world axis, with a `sense` of ±1.
graze_status gz_list_along_axis(const gz_instance *instance, graze_vec3 point, int axis,
                                double sense, gz_key_list *triangles);

/// The triangles that may be nearest to points[0], within `cutoff`.
typedef struct gz_wide_nearest {
  const int8_t *wanted; ///< as in gz_iterator
  float cutoff;
  float enough; ///< it stops once one is sure to be nearer than this
  int count;    ///< past the room below, the query has failed
  struct {
    float bound;
    uint32_t triangle;
  } found[64];
} gz_wide_nearest;

GZ_DECLARE_KERNEL(void, gz_wide_find_nearest,
                  (const gz_wide_query *query, gz_wide_nearest *nearest));

/// The ray runs from points[0] along axes[0]. The three axes are unit, and at right angles.
GZ_DECLARE_KERNEL(graze_status, gz_wide_list_along,
                  (const gz_wide_query *query, float axes[3][3], gz_key_list *triangles));

/// The axes are the triangle's normal, and one across each of its edges; each is unit or zero.
GZ_DECLARE_KERNEL(graze_status, gz_wide_list_near,
                  (const gz_wide_query *query, float axes[4][3], gz_key_list *triangles));

#endif
