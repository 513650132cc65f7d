// No sum here is fused with its product, so both builds take the same way to the same answer.
#include "robot/hull/gjk.h"
#include "robot/hull/simplex.h"

enum {
  MOST_ROUNDS = 24, ///< of the search; curved pieces take under ten
  MOST_NUDGES = 6,  ///< of a common point, away from the planes that it lies on
};

/// The search ends when a round brings it no nearer than this share of the squared distance.
static const double LEAST_PROGRESS = 0x1p-12;

typedef struct farthest {
  uint32_t index;
  double height;
} farthest;

/// The greatest of direction · point, plus each plane's offset if these are planes. An item's
/// number takes the place of its height's lowest bits, so that one maximum finds both. That changes
/// the height by under 2⁻²² of itself times the count of items, which a piece's radius allows for.
GZ_INLINE farthest find_farthest(const void *blocks, uint32_t count, bool are_planes,
                                 graze_vec3 direction) {
  gz_f8 x = gz_splat((float)direction.x), y = gz_splat((float)direction.y);
  gz_f8 z = gz_splat((float)direction.z), best = gz_splat(-INFINITY);
  uint32_t index_bits = UINT32_MAX >> __builtin_clz(count * GZ_LANES - 1);
  gz_i8 numbers = {0, 1, 2, 3, 4, 5, 6, 7}, kept = gz_splat_int((int32_t)~index_bits);
  for (uint32_t i = 0; i < count; i++, numbers += GZ_LANES) {
    const gz_plane_block *planes = are_planes ? (const gz_plane_block *)blocks + i : NULL;
    const gz_point_block *points = planes ? &planes->normals : (const gz_point_block *)blocks + i;
    gz_f8 heights = gz_load(points->x) * x + gz_load(points->y) * y + gz_load(points->z) * z;
    if (are_planes) {
      heights += gz_load(planes->offsets);
    }
    best = gz_max8(best, (gz_f8)(((gz_i8)heights & kept) | numbers));
  }
  float height = gz_highest(best);
  uint32_t bits;
  memcpy(&bits, &height, sizeof bits);
  return (farthest){bits & index_bits, height};
}

GZ_INLINE graze_vec3 point_of(const gz_point_block *block, uint32_t index) {
  uint32_t lane = index % GZ_LANES;
  return gz_vec(block->x[lane], block->y[lane], block->z[lane]);
}

GZ_INLINE graze_vec3 row_of(const gz_float_pose *pose, int row) {
  return gz_vec(pose->rows[row][0], pose->rows[row][1], pose->rows[row][2]);
}

GZ_INLINE graze_vec3 position_of(const gz_float_pose *pose) {
  return gz_vec(pose->rows[0][3], pose->rows[1][3], pose->rows[2][3]);
}

GZ_INLINE graze_vec3 rotate(const gz_float_pose *pose, graze_vec3 v) {
  return gz_vec(gz_dot(row_of(pose, 0), v), gz_dot(row_of(pose, 1), v), gz_dot(row_of(pose, 2), v));
}

GZ_INLINE graze_vec3 unrotate(const gz_float_pose *pose, graze_vec3 v) {
  return gz_add(gz_add(gz_scale(row_of(pose, 0), v.x), gz_scale(row_of(pose, 1), v.y)),
                gz_scale(row_of(pose, 2), v.z));
}

uint32_t GZ_KERNEL(gz_farthest_point)(const gz_hull_piece *piece, graze_vec3 direction) {
  return find_farthest(piece->points, piece->point_blocks, false, direction).index;
}

/// Whether a point in a piece's frame is beneath all its inner planes by the margin. If not, `push`
/// takes it from just outside them to just within.
GZ_INLINE bool lies_within(const gz_hull_piece *piece, double margin, graze_vec3 point,
                           graze_vec3 *push) {
  farthest highest = find_farthest(piece->planes, piece->plane_blocks, true, point);
  graze_vec3 normal = point_of(&piece->planes[highest.index / GZ_LANES].normals, highest.index);
  *push = gz_scale(normal, -(highest.height + 4 * margin));
  return highest.height < -margin;
}

static bool proves_overlap(const gz_gjk *gjk, graze_vec3 point) {
  for (int nudges = 0; nudges < MOST_NUDGES; nudges++) {
    graze_vec3 push;
    if (lies_within(gjk->b, gjk->margin, point, &push)) {
      graze_vec3 local = unrotate(gjk->poses, gz_sub(point, position_of(gjk->poses)));
      if (lies_within(gjk->a, gjk->margin, local, &push)) {
        return true;
      }
      push = rotate(gjk->poses, push);
    }
    point = gz_add(point, push);
  }
  return false;
}

GZ_INLINE graze_vec3 blend(const graze_vec3 *points, const double *weights, int count) {
  graze_vec3 sum = {0};
  double total = 0;
  for (int i = 0; i < count; i++) {
    sum = gz_add(sum, gz_scale(points[i], gz_max(weights[i], 0)));
    total += gz_max(weights[i], 0);
  }
  return total > 0 ? gz_scale(sum, 1 / total) : points[0];
}

/// The points of the two pieces that are nearest each other along `away`.
typedef struct support {
  graze_vec3 on_a, on_b;
  double gap; ///< along `away`, times its length
} support;

GZ_INLINE support find_support(const gz_gjk *gjk, graze_vec3 away) {
  const gz_hull_piece *a = gjk->a, *b = gjk->b;
  farthest of_b = find_farthest(b->points, b->point_blocks, false, away), of_a = {0};
  const gz_float_pose *pose = gjk->poses;
  double lowest = INFINITY;
  for (int i = 0; i < gjk->pose_count; i++) {
    const gz_float_pose *each = &gjk->poses[i];
    farthest found =
        find_farthest(a->points, a->point_blocks, false, unrotate(each, gz_scale(away, -1)));
    double height = gz_dot(position_of(each), away) - found.height;
    if (!(height >= lowest)) {
      lowest = height;
      of_a = found;
      pose = each;
    }
  }
  graze_vec3 on_a = rotate(pose, point_of(&a->points[of_a.index / GZ_LANES], of_a.index));
  return (support){gz_add(on_a, position_of(pose)),
                   point_of(&b->points[of_b.index / GZ_LANES], of_b.index), lowest - of_b.height};
}

gz_gjk_result GZ_KERNEL(gz_run_gjk)(gz_gjk *gjk) {
  double needed = (double)gjk->margin + gjk->a->radius + gjk->b->radius;
  bool seeks = gjk->seek_overlap && gjk->a->plane_blocks > 0 && gjk->b->plane_blocks > 0;
  double near_enough = seeks ? gjk->margin : needed, square = gz_dot(gjk->away, gjk->away);
  gz_simplex simplex;
  graze_vec3 on_b[4];
  simplex.count = 0;
  gjk->distance = INFINITY;
  // Past these lengths a direction is not safe in floats. NaN fails here too.
  for (int round = 0; round < MOST_ROUNDS && square > 0x1p-100 && square < 0x1p100; round++) {
    support found = find_support(gjk, gjk->away);
    if (found.gap > 0 && found.gap * found.gap > needed * needed * square) {
      return GZ_PIECES_APART;
    }
    if (round > 0 && square - found.gap <= LEAST_PROGRESS * square) {
      break;
    }
    on_b[simplex.count] = found.on_b;
    simplex.corners[simplex.count++] = gz_sub(found.on_a, found.on_b);
    gz_simplex_point nearest = gz_nearest_on_simplex(&simplex);
    square = gz_dot(nearest.point, nearest.point);
    if (square <= near_enough * near_enough) {
      gjk->distance = sqrt(square);
      if (simplex.count == 4) { // a flat tetrahedron may only seem to hold the origin
        gjk->distance = gz_length(blend(simplex.corners, nearest.weights, 4));
      }
      return seeks && proves_overlap(gjk, blend(on_b, nearest.weights, simplex.count))
                 ? GZ_PIECES_OVERLAP
                 : GZ_PIECES_CLOSE;
    }
    int kept = 0;
    for (int i = 0; i < simplex.count; i++) {
      on_b[kept] = on_b[i];
      simplex.corners[kept] = simplex.corners[i];
      kept += nearest.weights[i] > 0;
    }
    simplex.count = kept;
    gjk->away = nearest.point;
  }
  gjk->distance = simplex.count > 0 ? sqrt(square) : INFINITY;
  return GZ_PIECES_CLOSE;
}
