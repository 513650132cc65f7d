// The triangles of two rigid bodies in floats, and the filters that spare gz_advance nearly all of
// their pairs. Lengths are in the units of b's tree, and those of a are measured from a point near
// b, so a small part keeps its precision within a large machine. u is 2⁻²⁴.
#ifndef GZ_QUERY_CCD_FLOAT_PAIRS_H
#define GZ_QUERY_CCD_FLOAT_PAIRS_H

#include "base/simd.h"
#include "query/ccd/relative_motion.h"

/// A gap is off by less than this times the greatest coordinates of a, of b and of b's offset:
/// placing a corner of b takes 16u, and the heights of two corners along a unit vector 24u.
#define GZ_FLOAT_PAIR_ERROR (48 * 0x1p-24f)

typedef struct gz_float_triangle {
  float corners[3][3];
  uint32_t id;
  float error; ///< its share of a gap's, if it is of a; infinite if it is too large for floats
  float spare;
} gz_float_triangle;

typedef struct gz_float_pair {
  gz_float_triangle a, b;
} gz_float_pair;

typedef GZ_ARRAY(gz_float_pair) gz_float_pairs;

/// Eight boxes: along each unit axis, a middle, a half size, and the most that b's points
/// accelerate.
typedef struct gz_slab_lanes {
  gz_f8 axes[3][3], middle[3], half[3], acceleration[3];
} gz_slab_lanes;

/// A spin keeps each point's distance from its axis, and from a centre on the axis.
typedef enum gz_radius_kind {
  GZ_FROM_AXIS,
  GZ_FROM_CENTER,
} gz_radius_kind;

/// A leaf, as loaded for one interval. Spare lanes repeat its first triangle.
typedef struct gz_float_leaf {
  _Alignas(GZ_CACHE_LINE) gz_f8 corners[3][3];
  gz_f8 errors;
  gz_f8 inner[2], outer[2]; ///< for each gz_radius_kind, if there is a spin
  gz_slab_lanes each, all;  ///< for a: around each triangle, and in every lane around the leaf
  gz_float_triangle triangles[GZ_LANES];
  float least_inner[2], most_outer[2];
  unsigned lanes;
  bool has_boxes;
} gz_float_leaf;

typedef struct gz_leaf_tag {
  uint64_t search_number;
  uint32_t node;
} gz_leaf_tag;

/// One body's latest leaves, by the low bits of their nodes. Each meets dozens of the other's.
typedef struct gz_leaf_cache {
  gz_float_leaf *leaves;
  gz_leaf_tag *tags;
  uint32_t capacity; ///< a power of two
} gz_leaf_cache;

/// What holds for a whole interval.
typedef struct gz_float_frame {
  uint64_t search_number;
  graze_vec3 origins[2]; ///< of a and of b, each in its mesh's frame
  double per_unit;
  float margin;
  /// No point of b accelerates by more than these: along `axis`, square to it, and in all.
  float axis[3], along, across, acceleration;
  float spin_centers[2][3], spin_axes[2][3]; ///< in the frames of a and of b
  float spin_drifts[2]; ///< how much the other movement changes each gz_radius_kind
} gz_float_frame;

/// Where b is during a sub-interval.
typedef struct gz_float_motion {
  float ends[2][3][4]; ///< from b's frame to a's
  float margin;        ///< with the offsets' share of the error
  float sag;           ///< a point strays from its chord by this times its acceleration
  bool can_halve;
} gz_float_motion;

/// `side` is 0 for a, and 1 for b.
static inline gz_float_triangle gz_float_triangle_of(const gz_float_frame *frame, int side,
                                                     const graze_tree *tree, uint32_t id) {
  gz_triangle triangle = gz_tree_triangle(tree, id);
  gz_float_triangle result = {.id = id};
  double reach = 0;
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    graze_vec3 corner =
        gz_scale(gz_sub(triangle.corners[i], frame->origins[side]), frame->per_unit);
    result.corners[i][0] = (float)corner.x;
    result.corners[i][1] = (float)corner.y;
    result.corners[i][2] = (float)corner.z;
    reach = gz_max(reach, gz_max_norm(corner));
  }
  result.error = reach < 0x1p20 ? GZ_FLOAT_PAIR_ERROR * (float)reach : INFINITY;
  return result;
}

#endif
