// One piece of a hull: its box, its points and its planes.
#include "query/inside.h"
#include "robot/hull/draft.h"
#include "robot/hull/gjk.h"

enum {
  MOST_POINTS = 192,            ///< in a piece; more would cost as much as a walk of the trees
  MOST_THINNED = 1 << 16,       ///< more points than this at the root are not worth thinning
  MOST_THINNED_BELOW = 1 << 11, ///< likewise in a leaf, whose box is small
};

static void put_point(gz_point_block *block, size_t index, graze_vec3 point) {
  block->x[index % GZ_LANES] = (float)point.x;
  block->y[index % GZ_LANES] = (float)point.y;
  block->z[index % GZ_LANES] = (float)point.z;
}

static uint32_t blocks_for(size_t count) {
  return (uint32_t)((count + GZ_LANES - 1) / GZ_LANES);
}

/// Makes `point` a piece's last, at `index`.
static void append_point(gz_hull_piece *piece, size_t index, graze_vec3 point) {
  piece->point_blocks = blocks_for(index + 1);
  for (size_t i = index; i < (size_t)piece->point_blocks * GZ_LANES; i++) {
    put_point(&piece->points[i / GZ_LANES], i, point);
  }
}

static graze_status copy_points(const gz_hull_draft *draft, gz_hull_piece *piece) {
  piece->points = gz_alloc_aligned(blocks_for(draft->points.count), sizeof *piece->points);
  for (size_t i = 0; piece->points && i < draft->points.count; i++) {
    append_point(piece, i, draft->points.items[i]);
  }
  return piece->points ? GRAZE_OK : gz_out_of_memory();
}

static graze_vec3 farthest_of(const gz_hull_draft *draft, const gz_hull_piece *all,
                              graze_vec3 direction) {
  size_t index = GZ_DISPATCH(gz_farthest_point)(all, direction), last = draft->points.count - 1;
  return draft->points.items[index < last ? index : last];
}

static gz_hull_piece *last_piece(const gz_hull_draft *draft) {
  return &draft->hull->pieces.items[draft->hull->pieces.count - 1];
}

/// How far a point of the piece in hand may move as it becomes a float.
static double rounding_of(const gz_hull_draft *draft) {
  return 0x1p-22 * gz_length(gz_vec_max(gz_abs(draft->box.min), gz_abs(draft->box.max)));
}

graze_status gz_begin_piece(gz_hull_draft *draft) {
  draft->box = gz_bounds_of_points(draft->points.items, draft->points.count);
  graze_bounds box = gz_bounds_grow(draft->box, draft->sag + 2 * rounding_of(draft));
  gz_hull_piece piece = {.size = 1};
  for (int axis = 0; axis < 3; axis++) {
    piece.center[axis] = (float)gz_component(gz_bounds_center(box), axis);
    piece.half[axis] = (float)gz_component(gz_bounds_half(box), axis);
  }
  return GZ_PUSH(&draft->hull->pieces, piece);
}

/// Picks points of `all` until every other is within `tolerance` of their hull, and gives the
/// greatest such distance; or infinity if that takes too many.
static double pick_points(const gz_hull_draft *draft, const gz_hull_piece *all, float tolerance,
                          gz_hull_piece *picked) {
  gz_point_block origin = {0};
  gz_hull_piece dot = {.points = &origin, .point_blocks = 1};
  graze_vec3 center = gz_bounds_center(draft->box);
  size_t count = 0;
  double greatest = 0;
  append_point(picked, count++, draft->points.items[0]);
  for (size_t i = 1; i < draft->points.count;) {
    graze_vec3 p = draft->points.items[i];
    gz_float_pose pose = {{{1, 0, 0, (float)p.x}, {0, 1, 0, (float)p.y}, {0, 0, 1, (float)p.z}}};
    gz_gjk gjk = {&dot,      picked,
                  &pose,     1,
                  tolerance, .away = gz_equal(p, center) ? gz_vec(1, 0, 0) : gz_sub(p, center)};
    if (GZ_DISPATCH(gz_run_gjk)(&gjk) != GZ_PIECES_APART) {
      greatest = gz_max(greatest, gjk.distance);
      i++;
    } else if (count == MOST_POINTS) {
      return INFINITY;
    } else {
      append_point(picked, count++, farthest_of(draft, all, gjk.away));
    }
  }
  return greatest;
}

/// Gives the piece as few of many points as stand for them well, and *error for the rest.
static graze_status thin_points(const gz_hull_draft *draft, gz_hull_piece *piece, double *error) {
  gz_hull_piece all = {0};
  GZ_TRY(copy_points(draft, &all));
  piece->points = gz_alloc_aligned(blocks_for(MOST_POINTS), sizeof *piece->points);
  double size = gz_length(gz_bounds_half(draft->box));
  for (int shift = 9; piece->points && shift >= 3 && *error == INFINITY; shift--) {
    *error = pick_points(draft, &all, (float)ldexp(size, -shift), piece);
  }
  gz_free_aligned(all.points);
  return piece->points ? GRAZE_OK : gz_out_of_memory();
}

graze_status gz_set_piece_points(gz_hull_draft *draft) {
  gz_hull_piece *piece = last_piece(draft);
  size_t count = draft->points.count;
  double error = INFINITY;
  if (count > MOST_POINTS &&
      count <= (draft->hull->pieces.count == 1 ? MOST_THINNED : MOST_THINNED_BELOW)) {
    GZ_TRY(thin_points(draft, piece, &error));
  }
  if (error == INFINITY) {
    for (int corner = 0; count > MOST_POINTS && corner < 8; corner++) {
      draft->points.items[corner] = gz_box_corner(draft->box, corner);
      draft->points.count = 8;
    }
    gz_free_aligned(piece->points);
    GZ_TRY(copy_points(draft, piece));
    error = 0;
  }
  piece->radius =
      (float)(draft->sag + error + rounding_of(draft) * (piece->point_blocks * GZ_LANES + 4));
  return GRAZE_OK;
}

graze_status gz_draft_is_convex(const gz_hull_draft *draft, size_t first, bool *convex) {
  *convex = draft->triangles.count - first <= GZ_MOST_PIECE_TRIANGLES;
  gz_hull_piece all = {0};
  GZ_TRY(*convex ? copy_points(draft, &all) : GRAZE_OK);
  for (size_t i = first; *convex && i < draft->triangles.count; i++) {
    gz_triangle triangle = gz_draft_triangle(draft, draft->triangles.items[i]);
    graze_vec3 normal = gz_normalize(gz_triangle_area(&triangle)), corner = triangle.corners[0];
    double above = gz_dot(normal, gz_sub(farthest_of(draft, &all, normal), corner));
    double below = gz_dot(normal, gz_sub(corner, farthest_of(draft, &all, gz_scale(normal, -1))));
    *convex = gz_min(above, below) <= draft->tolerance;
  }
  gz_free_aligned(all.points);
  return GRAZE_OK;
}

graze_status gz_draft_contains(const gz_hull_draft *draft, graze_vec3 point, bool *contains) {
  graze_vec3 in_mesh = gz_transform_point(&draft->frame, gz_scale(point, draft->hull->unit));
  return gz_contains(draft->context, &draft->instance, in_mesh, contains);
}

/// Makes the plane at `height` above `middle` a piece's last, at `index`.
static void append_plane(gz_hull_piece *piece, size_t index, graze_vec3 middle, graze_vec3 normal,
                         double height) {
  for (size_t i = index; i < (size_t)blocks_for(index + 1) * GZ_LANES; i++) {
    gz_plane_block *block = &piece->planes[i / GZ_LANES];
    put_point(&block->normals, i, normal);
    block->offsets[i % GZ_LANES] = (float)(-height - gz_dot(normal, middle));
  }
}

// The planes of the triangles and of the box cut out a convex cell around the piece's middle. No
// triangle enters that cell, so if the middle is within the body, all of it is. For one shell of
// several, the middle must be within that shell: so it is if all its triangles face the same way.
graze_status gz_set_piece_planes(gz_hull_draft *draft, size_t first, bool whole_shell) {
  size_t count = 0, facing_out = 0, triangles = draft->triangles.count - first;
  graze_vec3 middle = {0};
  for (size_t i = 0; i < draft->points.count; i++) {
    middle = gz_add(middle, gz_scale(draft->points.items[i], 1.0 / (double)draft->points.count));
  }
  bool sound = draft->hull->solid && triangles <= GZ_MOST_PIECE_TRIANGLES;
  GZ_TRY(sound ? gz_draft_contains(draft, middle, &sound) : GRAZE_OK);
  gz_hull_piece *piece = last_piece(draft);
  if (sound &&
      !(piece->planes = gz_alloc_aligned(blocks_for(triangles + 6), sizeof *piece->planes))) {
    return gz_out_of_memory();
  }
  for (size_t i = 0; sound && i < triangles; i++) {
    gz_triangle triangle = gz_draft_triangle(draft, draft->triangles.items[first + i]);
    graze_vec3 normal = gz_normalize(gz_triangle_area(&triangle));
    double heights[3];
    for (int k = 0; k < 3; k++) {
      heights[k] = gz_dot(normal, gz_sub(triangle.corners[k], middle));
    }
    // One without area is a line or a point, which parts no inside from an outside.
    if (gz_max_norm(normal) > 0) {
      double sign = heights[0] < 0 ? -1 : 1;
      double height = gz_min(gz_min(sign * heights[0], sign * heights[1]), sign * heights[2]);
      sound = height > draft->sag + rounding_of(draft);
      facing_out += sign > 0;
      append_plane(piece, count++, middle, gz_scale(normal, sign), height - draft->sag);
    }
  }
  sound &= !whole_shell || facing_out == 0 || facing_out == count;
  for (int face = 0; sound && face < 6; face++) {
    graze_vec3 normal = {0};
    *gz_part(&normal, face / 2) = face % 2 ? 1 : -1;
    double height = gz_dot(normal, gz_sub(face % 2 ? draft->box.max : draft->box.min, middle));
    append_plane(piece, count++, middle, normal, height - draft->sag);
  }
  piece->plane_blocks = sound ? blocks_for(count) : 0;
  return GRAZE_OK;
}
