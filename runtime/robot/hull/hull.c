// Choosing a hull's pieces. A convex body is one piece, and a few convex shells are one each. Any
// other is cut by a k-d tree until the part in each cell is nearly convex.
//
// A cell's part of a solid lies within the convex hull of the surface in the cell, and of the
// cell's corners that are inside: from any point of it, go along one axis after another until the
// surface or a wall stops you.
#include "robot/hull/draft.h"
#include "tree/build.h"

enum {
  MOST_SHELLS = 16, ///< more are left to the k-d tree, which sorts them in space
  MOST_DEPTH = 10,
  MOST_CLIPPED = 16, ///< corners of a clipped triangle; it has 9 at most, but for rounding
};

/// A piece may reach past the plane of one of its triangles by this share of the body's size, or of
/// two units if that is less. The plane of a small triangle overstates how concave it is.
static const double TOLERANCE = 1.0 / 24;
/// A cut along a face passes it by this share of the tolerance, so that the face is on one side.
static const double CUT_OFFSET = 1.0 / 1024;

typedef struct polygon {
  graze_vec3 corners[MOST_CLIPPED];
  int count;
} polygon;

/// Keeps what is at or below `limit` along an axis, or with the sign -1, at or above it.
static void clip(polygon *shape, int axis, double sign, double limit) {
  polygon kept;
  kept.count = 0;
  for (int i = 0; i < shape->count && kept.count + 2 <= MOST_CLIPPED; i++) {
    graze_vec3 from = shape->corners[i], to = shape->corners[(i + 1) % shape->count];
    double over = sign * (gz_component(from, axis) - limit);
    double next_over = sign * (gz_component(to, axis) - limit);
    if (over <= 0) {
      kept.corners[kept.count++] = from;
    }
    if ((over <= 0) != (next_over <= 0)) {
      kept.corners[kept.count++] = gz_lerp(from, to, over / (over - next_over));
    }
  }
  *shape = kept;
}

static bool holds(graze_bounds box, graze_vec3 point) {
  return gz_bounds_overlap(box, (graze_bounds){point, point});
}

/// Adds to the draft's points those of a triangle's part in a cell, and lists it if there is one.
static graze_status take_triangle(gz_hull_draft *draft, uint32_t index, graze_bounds cell) {
  gz_triangle triangle = gz_draft_triangle(draft, index);
  int within = 0;
  for (int i = 0; i < 3; i++) {
    uint32_t vertex = draft->topology->welded[gz_draft_corners(draft, index)[i]];
    if (holds(cell, triangle.corners[i])) {
      within++;
      GZ_TRY(draft->seen_in[vertex] == draft->visit ? GRAZE_OK
                                                    : GZ_PUSH(&draft->points, triangle.corners[i]));
      draft->seen_in[vertex] = draft->visit;
    }
  }
  if (within == 3 || !gz_bounds_overlap(cell, gz_bounds_of_points(triangle.corners, 3))) {
    return within == 3 ? GZ_PUSH(&draft->triangles, index) : GRAZE_OK;
  }
  polygon shape = {{triangle.corners[0], triangle.corners[1], triangle.corners[2]}, 3};
  for (int axis = 0; axis < 3; axis++) {
    clip(&shape, axis, 1, gz_component(cell.max, axis));
    clip(&shape, axis, -1, gz_component(cell.min, axis));
  }
  for (int i = 0; i < shape.count; i++) {
    graze_vec3 point = shape.corners[i];
    bool taken = false;
    for (int k = 0; k < 3; k++) {
      taken |= gz_equal(point, triangle.corners[k]) && holds(cell, point);
    }
    GZ_TRY(taken ? GRAZE_OK : GZ_PUSH(&draft->points, point));
  }
  return shape.count > 0 ? GZ_PUSH(&draft->triangles, index) : GRAZE_OK;
}

static void begin_visit(gz_hull_draft *draft) {
  draft->visit++;
  draft->points.count = 0;
}

/// Likewise for a run of the topology's shell_triangles, uncut. Past those come the caps.
static graze_status take_run(gz_hull_draft *draft, uint32_t first, uint32_t count) {
  graze_vec3 far = {INFINITY, INFINITY, INFINITY};
  begin_visit(draft);
  draft->triangles.count = 0;
  for (uint32_t i = first; i < first + count; i++) {
    GZ_TRY(take_triangle(
        draft, i < draft->hull->mesh->triangle_count ? draft->topology->shell_triangles[i] : i,
        (graze_bounds){gz_scale(far, -1), far}));
  }
  return GRAZE_OK;
}

typedef struct cut {
  int axis; ///< -1 for none
  double at;
} cut;

/// Along the largest face that is square to an axis and has some of the piece on each side. That
/// takes a bin or a shelf apart into its walls.
static graze_status find_face_cut(const gz_hull_draft *draft, size_t first, cut *found) {
  double offset = CUT_OFFSET * draft->tolerance, step = draft->tolerance / 4, largest = 0;
  graze_vec3 beside = {0};
  *found = (cut){.axis = -1};
  for (size_t i = first; i < draft->triangles.count; i++) {
    gz_triangle triangle = gz_draft_triangle(draft, draft->triangles.items[i]);
    graze_bounds box = gz_bounds_of_points(triangle.corners, 3);
    double area = gz_sum_norm(gz_triangle_area(&triangle));
    for (int axis = 0; axis < 3 && area > largest; axis++) {
      double low = gz_component(box.min, axis), high = gz_component(box.max, axis);
      if (high - low < offset / 2 && low - step > gz_component(draft->box.min, axis) &&
          high + step < gz_component(draft->box.max, axis)) {
        largest = area;
        *found = (cut){axis, low + offset};
        beside = gz_lerp(gz_lerp(triangle.corners[0], triangle.corners[1], 0.5),
                         triangle.corners[2], 1.0 / 3);
        *gz_part(&beside, axis) = found->at;
      }
    }
  }
  // A small face, as on a curved surface, says nothing of the piece's shape.
  graze_vec3 size = gz_sub(draft->box.max, draft->box.min);
  int axis = found->axis;
  if (axis >= 0 &&
      16 * largest < gz_component(size, (axis + 1) % 3) * gz_component(size, (axis + 2) % 3)) {
    found->axis = -1;
  }
  bool solid_above = false;
  GZ_TRY(found->axis >= 0 && draft->hull->solid ? gz_draft_contains(draft, beside, &solid_above)
                                                : GRAZE_OK);
  found->at -= solid_above ? 2 * offset : 0;
  return GRAZE_OK;
}

static graze_status choose_cut(const gz_hull_draft *draft, size_t first, cut *chosen) {
  GZ_TRY(find_face_cut(draft, first, chosen));
  bool convex = false;
  GZ_TRY(chosen->axis < 0 ? gz_draft_is_convex(draft, first, &convex) : GRAZE_OK);
  if (chosen->axis < 0 && !convex) {
    graze_vec3 half = gz_bounds_half(draft->box);
    int axis = half.x >= half.y && half.x >= half.z ? 0 : half.y >= half.z ? 1 : 2;
    *chosen = (cut){axis, gz_component(gz_bounds_center(draft->box), axis)};
  }
  return GRAZE_OK;
}

static graze_status add_cell(gz_hull_draft *draft, size_t above, size_t end, graze_bounds cell,
                             int depth);

/// Makes the last piece a leaf, or adds the pieces below it. Its triangles start at `first`.
static graze_status finish_piece(gz_hull_draft *draft, size_t first, int depth) {
  GZ_TRY(gz_check_interrupt());
  cut chosen = {.axis = -1};
  GZ_TRY(depth < MOST_DEPTH ? choose_cut(draft, first, &chosen) : GRAZE_OK);
  GZ_TRY(chosen.axis < 0 ? gz_set_piece_planes(draft, first, false) : GRAZE_OK);
  GZ_TRY(chosen.axis < 0 || depth == 0 ? gz_set_piece_points(draft) : GRAZE_OK);
  if (chosen.axis < 0) {
    return GRAZE_OK;
  }
  size_t index = draft->hull->pieces.count - 1, end = draft->triangles.count;
  graze_bounds low = draft->box, high = draft->box;
  *gz_part(&low.max, chosen.axis) = *gz_part(&high.min, chosen.axis) = chosen.at;
  GZ_TRY(add_cell(draft, first, end, low, depth + 1));
  GZ_TRY(add_cell(draft, first, end, high, depth + 1));
  draft->hull->pieces.items[index].size = (uint32_t)(draft->hull->pieces.count - index);
  return GRAZE_OK;
}

/// Adds the piece of a cell, unless that is empty. Its parent's triangles are from `above` to
/// `end`.
static graze_status add_cell(gz_hull_draft *draft, size_t above, size_t end, graze_bounds cell,
                             int depth) {
  // The cells overlap by more than the rounding of a clipped point, so that no face slips between.
  cell = gz_bounds_grow(cell, 0x1p-36 * draft->hull->reach);
  begin_visit(draft);
  draft->triangles.count = end;
  for (size_t i = above; i < end; i++) {
    GZ_TRY(take_triangle(draft, draft->triangles.items[i], cell));
  }
  for (int corner = 0; draft->hull->solid && corner < 8; corner++) {
    bool inside;
    GZ_TRY(gz_draft_contains(draft, gz_box_corner(cell, corner), &inside));
    GZ_TRY(inside ? GZ_PUSH(&draft->points, gz_box_corner(cell, corner)) : GRAZE_OK);
  }
  if (draft->points.count == 0) {
    return GRAZE_OK;
  }
  GZ_TRY(gz_begin_piece(draft));
  return finish_piece(draft, end, depth);
}

static bool same_box(graze_bounds a, graze_bounds b) {
  return gz_equal(a.min, b.min) && gz_equal(a.max, b.max);
}

/// Whether a shell could be a cavity, or have one.
static bool may_nest(const gz_topology *topology, const gz_shell *shell) {
  for (const gz_shell *other = topology->shells; other < topology->shells + topology->shell_count;
       other++) {
    graze_bounds both = gz_bounds_merge(shell->bounds, other->bounds);
    if (other != shell && other->part == shell->part &&
        (same_box(both, shell->bounds) || same_box(both, other->bounds))) {
      return true;
    }
  }
  return false;
}

static graze_status has_convex_shells(gz_hull_draft *draft, bool *convex) {
  const gz_topology *topology = draft->topology;
  *convex = topology->closed && topology->shell_count > 1 && topology->shell_count <= MOST_SHELLS;
  for (uint32_t i = 0; *convex && i < topology->shell_count; i++) {
    const gz_shell *shell = &topology->shells[i];
    *convex = !may_nest(topology, shell);
    GZ_TRY(*convex ? take_run(draft, shell->first, shell->count) : GRAZE_OK);
    GZ_TRY(*convex ? gz_draft_is_convex(draft, 0, convex) : GRAZE_OK);
  }
  return GRAZE_OK;
}

static graze_status add_shells(gz_hull_draft *draft) {
  for (uint32_t i = 0; i < draft->topology->shell_count; i++) {
    const gz_shell *shell = &draft->topology->shells[i];
    GZ_TRY(take_run(draft, shell->first, shell->count));
    GZ_TRY(gz_begin_piece(draft));
    GZ_TRY(gz_set_piece_planes(draft, 0, true));
    GZ_TRY(gz_set_piece_points(draft));
  }
  draft->hull->pieces.items->size = (uint32_t)draft->hull->pieces.count;
  return GRAZE_OK;
}

/// Adds the root's box, from the draft's points.
static graze_status begin_root(gz_hull_draft *draft) {
  GZ_TRY(gz_begin_piece(draft));
  gz_hull *hull = draft->hull;
  double reach = 0;
  for (size_t i = 0; i < draft->points.count; i++) {
    reach = gz_max(reach, gz_length(draft->points.items[i]));
  }
  hull->reach = (float)((reach + draft->sag) * (1 + 0x1p-22));
  for (int axis = 0; axis < 3; axis++) {
    hull->half[axis] = fabsf(hull->pieces.items->center[axis]) + hull->pieces.items->half[axis];
  }
  return GRAZE_OK;
}

/// The least box around a mesh along the axes of `rotation`, and half of its area.
static double fit_box(const graze_mesh *mesh, graze_quat rotation, graze_pose *frame) {
  gz_transform turn = gz_transform_of((graze_pose){.rotation = rotation});
  graze_bounds box = gz_bounds_empty();
  for (uint32_t i = 0; i < mesh->vertex_count; i++) {
    box = gz_bounds_add(box, gz_unrotate(&turn, mesh->vertices[i]));
  }
  *frame = (graze_pose){gz_rotate(&turn, gz_bounds_center(box)), rotation};
  graze_vec3 size = gz_sub(box.max, box.min);
  return size.x * size.y + size.y * size.z + size.z * size.x;
}

/// Along the mesh's own axes or its principal ones, whichever give the smaller box.
static graze_pose choose_frame(const graze_mesh *mesh) {
  graze_vec3 center = gz_bounds_center(mesh->bounds);
  double scale = 1 / gz_max(gz_max_norm(gz_bounds_half(mesh->bounds)), 0x1p-1000);
  float moments[3][3] = {0}, axes[3][3];
  for (uint32_t i = 0; i < mesh->vertex_count; i++) {
    graze_vec3 v = gz_scale(gz_sub(mesh->vertices[i], center), scale);
    for (int entry = 0; entry < 9; entry++) {
      moments[entry / 3][entry % 3] +=
          (float)(gz_component(v, entry / 3) * gz_component(v, entry % 3));
    }
  }
  gz_principal_axes(moments, axes);
  int16_t q[4];
  gz_quantize_rotation(axes[0], axes[1], axes[2], q);
  graze_pose own, principal = {.rotation = {q[0], q[1], q[2], q[3]}};
  bool turns = graze_pose_normalize(&principal) == GRAZE_OK;
  double area = fit_box(mesh, graze_pose_identity().rotation, &own);
  // Walls and faces are mostly square to the mesh's axes, so those win unless they are far worse.
  return turns && fit_box(mesh, principal.rotation, &principal) < 0.9 * area ? principal : own;
}

static graze_status cover_mesh(gz_hull_draft *draft) {
  gz_hull *hull = draft->hull;
  graze_mesh *mesh = hull->mesh;
  GZ_TRY(gz_mesh_topology(mesh, &draft->topology));
  GZ_TRY(gz_filled_closure(&draft->instance, &draft->closure));
  GZ_TRY(hull->solid ? gz_tree_ensure_built(draft->instance.tree) : GRAZE_OK);
  hull->frame = choose_frame(mesh);
  draft->frame = gz_transform_of(hull->frame);
  draft->sag = mesh->sag / hull->unit;
  draft->tolerance = TOLERANCE * gz_min(gz_length(gz_bounds_half(mesh->bounds)) / hull->unit, 2);
  draft->vertices = gz_alloc(mesh->vertex_count, sizeof *draft->vertices);
  draft->seen_in = gz_alloc_zeroed(mesh->vertex_count, sizeof *draft->seen_in);
  if (!draft->vertices || !draft->seen_in) {
    return gz_out_of_memory();
  }
  for (uint32_t i = 0; i < mesh->vertex_count; i++) {
    draft->vertices[i] =
        gz_scale(gz_untransform_point(&draft->frame, mesh->vertices[i]), 1 / hull->unit);
  }
  bool by_shells;
  GZ_TRY(has_convex_shells(draft, &by_shells));
  GZ_TRY(
      take_run(draft, 0,
               mesh->triangle_count + (hull->solid ? draft->closure->cap_counts[hull->solid] : 0)));
  GZ_TRY(begin_root(draft));
  GZ_TRY(by_shells ? gz_set_piece_points(draft) : GRAZE_OK);
  return by_shells ? add_shells(draft) : finish_piece(draft, 0, 0);
}

static graze_status cover_bounds(gz_hull_draft *draft, graze_bounds bounds) {
  graze_vec3 center = gz_bounds_center(bounds);
  draft->hull->frame = (graze_pose){center, graze_pose_identity().rotation};
  for (int corner = 0; corner < 8; corner++) {
    graze_vec3 point = gz_sub(gz_box_corner(bounds, corner), center);
    GZ_TRY(GZ_PUSH(&draft->points, gz_scale(point, 1 / draft->hull->unit)));
  }
  GZ_TRY(begin_root(draft));
  return gz_set_piece_points(draft);
}

static graze_status finish_hull(gz_hull_draft *draft, graze_status status, gz_hull **hull) {
  gz_free(draft->vertices);
  gz_free(draft->seen_in);
  gz_free(draft->points.items);
  gz_free(draft->triangles.items);
  if (status != GRAZE_OK) {
    gz_hull_free(draft->hull);
    return status;
  }
  *hull = draft->hull;
  return GRAZE_OK;
}

graze_status gz_hull_of_bounds(graze_bounds bounds, double unit, gz_hull **hull) {
  gz_hull_draft draft = {.hull = gz_alloc(1, sizeof *draft.hull)};
  if (!draft.hull) {
    return gz_out_of_memory();
  }
  *draft.hull = (gz_hull){.unit = unit};
  return finish_hull(&draft, cover_bounds(&draft, bounds), hull);
}

graze_status gz_hull_of_instance(gz_context *context, const gz_instance *instance, double unit,
                                 gz_hull **hull) {
  gz_hull_draft draft = {gz_alloc(1, sizeof *draft.hull), context, .instance = *instance};
  if (!draft.hull) {
    return gz_out_of_memory();
  }
  *draft.hull = (gz_hull){graze_mesh_retain(instance->tree->mesh), instance->solid, .unit = unit};
  draft.instance.transform = gz_transform_identity();
  draft.instance.faceted = true;
  return finish_hull(&draft, cover_mesh(&draft), hull);
}

void gz_hull_free(gz_hull *hull) {
  if (hull) {
    for (size_t i = 0; i < hull->pieces.count; i++) {
      gz_free_aligned(hull->pieces.items[i].points);
      gz_free_aligned(hull->pieces.items[i].planes);
    }
    gz_free(hull->pieces.items);
    graze_mesh_release(hull->mesh);
    gz_free(hull);
  }
}
