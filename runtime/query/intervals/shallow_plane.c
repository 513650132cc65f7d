// If all of the host near the guest is below a plane, and all of the guest is above it but for a
// depth, then no common point is deeper than that in either.
#include "query/inside.h"
#include "query/intervals/shallow.h"
#include "query/round/round.h"
#include "query/solid/faces.h"

enum {
  /// Up to this many vertices, a look at each is quicker than a walk of the tree.
  FEW_VERTICES = 256,
  /// With an interval cut this often, a whole turn's sag is below a proof's slack.
  MOST_HALVINGS = 12,
};

/// In the host's frame. The guest is on the side that the normal points to.
typedef struct plane_proof {
  gz_context *context;
  gz_relative_motion *relative;
  graze_vec3 origin, normal;
  double floor;        ///< the least height that the guest may have
  double acceleration; ///< of the guest along the normal, in the present part
  double ceiling;      ///< the greatest height that the host may have
  graze_bounds region; ///< where the guest goes in the present part
} plane_proof;

static double height_of(const plane_proof *proof, graze_vec3 point) {
  return gz_dot(gz_sub(point, proof->origin), proof->normal);
}

static double bottom_of_box(const void *proof, const gz_box *box) {
  return height_of(proof, box->center) - gz_box_reach(box, ((const plane_proof *)proof)->normal);
}

/// The height of the guest's lowest point, or some height below `enough`.
static graze_status find_lowest(const plane_proof *proof, double progress, double enough,
                                double *lowest) {
  const gz_relative_motion *relative = proof->relative;
  gz_instance guest = {.tree = relative->b->tree};
  GZ_TRY(gz_relative_transform(relative, progress, &guest.transform));
  const graze_vec3 *start = relative->vertices_b.start, *end = guest.tree->vertices;
  *lowest = INFINITY;
  if (start || guest.tree->mesh->vertex_count <= FEW_VERTICES) {
    graze_vec3 up = gz_unrotate(&guest.transform, proof->normal);
    double fraction = gz_relative_fraction(relative, progress);
    for (uint32_t i = 0; i < guest.tree->mesh->vertex_count; i++) {
      *lowest = gz_min(*lowest, gz_dot(up, start ? gz_lerp(start[i], end[i], fraction) : end[i]));
    }
    *lowest += height_of(proof, guest.transform.pose.position);
    return GRAZE_OK;
  }
  gz_iterator iterator;
  gz_iterator_begin(&iterator, &guest, bottom_of_box, proof);
  for (uint32_t id; *lowest >= enough && gz_iterator_next(&iterator, *lowest, &id);) {
    gz_triangle triangle = gz_world_triangle(&guest, id);
    for (int i = 0; i < 3; i++) {
      *lowest = gz_min(*lowest, height_of(proof, triangle.corners[i]));
    }
  }
  return GRAZE_OK;
}

/// `heights` are the guest's lowest at the two ends of `part`, which is in progress.
static graze_status guest_stays_above(const plane_proof *proof, gz_interval part,
                                      const double heights[2], int halvings, bool *proved) {
  double length = part.to - part.from, lowest = gz_min(heights[0], heights[1]);
  *proved = lowest - proof->acceleration * length * length / 8 >= proof->floor;
  if (*proved || lowest < proof->floor || halvings == MOST_HALVINGS) {
    return GRAZE_OK;
  }
  double middle = part.from + length / 2, height;
  GZ_TRY(find_lowest(proof, middle, proof->floor, &height));
  GZ_TRY(guest_stays_above(proof, (gz_interval){part.from, middle}, (double[]){heights[0], height},
                           halvings + 1, proved));
  return *proved ? guest_stays_above(proof, (gz_interval){middle, part.to},
                                     (double[]){height, heights[1]}, halvings + 1, proved)
                 : GRAZE_OK;
}

static double may_rise_in_region(const void *data, const gz_box *box) {
  const plane_proof *proof = data;
  bool rises = height_of(proof, box->center) + gz_box_reach(box, proof->normal) > proof->ceiling;
  return rises ? gz_box_meets_bounds(&proof->region, box) : INFINITY;
}

/// `faces` are the host's triangles, or its caps.
static bool stays_below(const plane_proof *proof, const gz_instance *faces) {
  const gz_relative_motion *relative = proof->relative;
  graze_bounds all = gz_swept_local_bounds(relative->a);
  if (height_of(proof, gz_bounds_center(all)) +
          gz_dot(gz_bounds_half(all), gz_abs(proof->normal)) <=
      proof->ceiling) {
    return true;
  }
  gz_instance host = {.tree = faces->tree, .transform = gz_transform_identity()};
  gz_iterator iterator;
  gz_iterator_begin_with_margin(&iterator, &host, relative->vertices_a.displacement,
                                may_rise_in_region, proof);
  for (uint32_t id; gz_iterator_next(&iterator, 0, &id);) {
    graze_bounds box = gz_bounds_empty();
    double top = -INFINITY;
    for (int end = 0; end < 2; end++) {
      gz_triangle triangle = gz_instance_triangle(faces, id, gz_relative_fraction(relative, end));
      for (int i = 0; i < 3; i++) {
        box = gz_bounds_add(box, triangle.corners[i]);
        top = gz_max(top, height_of(proof, triangle.corners[i]));
      }
    }
    if (top > proof->ceiling && gz_bounds_overlap(box, proof->region)) {
      return false;
    }
  }
  return true;
}

/// With no face of the host above the plane in the region, that part of it is all outside the host,
/// or all within. It is within for a thin guest that has sunk out of sight, and one point tells.
static graze_status is_open_above(const plane_proof *proof, bool *open) {
  const gz_relative_motion *relative = proof->relative;
  graze_bounds region = proof->region;
  graze_vec3 top = gz_vec(proof->normal.x > 0 ? region.max.x : region.min.x,
                          proof->normal.y > 0 ? region.max.y : region.min.y,
                          proof->normal.z > 0 ? region.max.z : region.min.z);
  *open = !relative->a->solid ||
          !gz_bounds_overlap(gz_swept_local_bounds(relative->a), (graze_bounds){top, top});
  // The tree has a deforming host's shape only as it ends.
  if (*open || (relative->vertices_a.start && gz_relative_fraction(relative, 1) < 1)) {
    return GRAZE_OK;
  }
  gz_instance host = {
      .tree = relative->a->tree, .transform = gz_transform_identity(), .solid = relative->a->solid};
  bool within;
  GZ_TRY(gz_contains(proof->context, &host, top, &within));
  *open = !within;
  return GRAZE_OK;
}

/// Faces the normal toward the guest, and sets how far the guest may dip.
static graze_status face_guest(plane_proof *proof, const gz_shallow_goal *goal, double *lowest) {
  gz_relative_motion *relative = proof->relative;
  graze_vec3 center = gz_bounds_center(relative->b->tree->bounds);
  double height = height_of(proof, gz_transform_point(&relative->start, center));
  proof->normal = gz_scale(proof->normal, height < 0 ? -1 : 1);
  GZ_TRY(find_lowest(proof, 0, -goal->depth - goal->slack, lowest));
  // A guest that dips much farther than it began, or than it stands tall, may be passing through.
  double dip = goal->thick ? goal->depth : gz_min(goal->depth, gz_max(-1.5 * *lowest, 0));
  dip = gz_min(dip, fabs(height) / 2);
  proof->floor = -dip - goal->slack * 3 / 4;
  proof->ceiling = goal->slack / 4;
  return GRAZE_OK;
}

static graze_status prove_part(plane_proof *proof, double first, bool *proved) {
  gz_relative_motion *relative = proof->relative;
  double heights[2] = {first};
  GZ_TRY(find_lowest(proof, 1, proof->floor, &heights[1]));
  gz_motion_bound bound = gz_measure_guest(relative);
  proof->acceleration = gz_relative_acceleration_along(relative, GZ_WHOLE_BODY, proof->normal);
  graze_bounds local = gz_swept_local_bounds(relative->b);
  proof->region = gz_bounds_grow(gz_bounds_merge(gz_transform_bounds(&relative->start, local),
                                                 gz_transform_bounds(&relative->end, local)),
                                 gz_min(bound.acceleration / 8, bound.speed) - proof->floor);
  gz_instance caps;
  GZ_TRY(gz_caps_of(relative->a, &caps));
  *proved = gz_min(heights[0], heights[1]) >= proof->floor && stays_below(proof, relative->a) &&
            (!caps.tree || stays_below(proof, &caps));
  GZ_TRY(*proved ? is_open_above(proof, proved) : GRAZE_OK);
  return *proved ? guest_stays_above(proof, (gz_interval){0, 1}, heights, 0, proved) : GRAZE_OK;
}

static graze_status prove_with_host(const gz_swept_pair *pair, const gz_shallow_goal *goal,
                                    bool host_is_b, uint32_t triangle, bool *proved) {
  const gz_instance *host = host_is_b ? pair->b : pair->a;
  gz_triangle corners = gz_instance_triangle(host, triangle, goal->interval.from);
  gz_face face = gz_face_of(&corners);
  gz_smooth_parts parts;
  GZ_TRY(gz_smooth_parts_begin(pair->context, host, host_is_b ? pair->a : pair->b, goal->interval,
                               &parts));
  plane_proof proof = {pair->context, parts.relative, .origin = corners.corners[0],
                       .normal = face.normal};
  for (*proved = face.width > 0; *proved;) {
    bool found;
    GZ_TRY(gz_smooth_parts_next(&parts, &found));
    if (!found) {
      break;
    }
    double lowest;
    GZ_TRY(parts.count == 1 ? face_guest(&proof, goal, &lowest)
                            : find_lowest(&proof, 0, proof.floor, &lowest));
    *proved = lowest >= proof.floor;
    GZ_TRY(*proved ? prove_part(&proof, lowest, proved) : GRAZE_OK);
  }
  return GRAZE_OK;
}

graze_status gz_stays_above_plane(const gz_swept_pair *pair, const gz_shallow_goal *goal,
                                  uint64_t triangles, bool *proved) {
  if (gz_either_is_round(pair->a, pair->b)) {
    *proved = false;
    return GRAZE_OK;
  }
  graze_triangle_pair ids = gz_pair_of_key(triangles);
  GZ_TRY(prove_with_host(pair, goal, false, ids.a, proved));
  return *proved ? GRAZE_OK : prove_with_host(pair, goal, true, ids.b, proved);
}
