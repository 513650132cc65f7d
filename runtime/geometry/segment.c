#include "geometry/segment.h"

#include "geometry/convex.h"

/// The overlap of two zero-area triangles on one line. Empty if they are not on one.
static gz_convex overlap_of_needles(const gz_face *longer, const gz_face *shorter,
                                    double tolerance) {
  const graze_vec3 *ends = longer->triangle.corners;
  gz_convex part = {2, {shorter->triangle.corners[0], shorter->triangle.corners[1]}};
  gz_convex_cut(&part, &(gz_half_space){ends[0], gz_scale(longer->along, -1), 0}, tolerance, NULL);
  gz_convex_cut(&part, &(gz_half_space){ends[1], longer->along, 0}, tolerance, NULL);
  for (int i = 0; i < part.count; i++) {
    if (gz_nearest_point_segment(part.corners[i], ends[0], ends[1]).distance > 2 * tolerance) {
      part.count = 0;
    }
  }
  return part;
}

static gz_convex part_on_face(const gz_face *face, const gz_face *other, double tolerance) {
  gz_convex part = gz_convex_of(&other->triangle);
  part.count = other->width > 0 ? 3 : 2;
  gz_half_space below = {face->triangle.corners[0], face->normal, 0};
  gz_half_space above = {below.origin, gz_scale(face->normal, -1), 0};
  gz_convex_cut(&part, &below, tolerance, NULL);
  gz_convex_cut(&part, &above, tolerance, NULL);
  gz_half_space walls[GZ_PRISM_WALLS];
  gz_prism_walls(face, walls);
  for (int i = 0; i < GZ_PRISM_WALLS; i++) {
    gz_convex_cut(&part, &walls[i], tolerance, NULL);
  }
  return part;
}

/// A cut along a level or upright edge lands a rounding away from that edge's own coordinate.
static graze_vec3 snapped(graze_vec3 point, const gz_triangle *a, const gz_triangle *b) {
  double values[3] = {point.x, point.y, point.z};
  double reach = 0x1p-50 * gz_min(gz_triangle_magnitude(a), gz_triangle_magnitude(b));
  for (int axis = 0; axis < 3; axis++) {
    double computed = values[axis], nearest = reach;
    for (int i = 0; i < 6; i++) {
      double given = gz_component((i < 3 ? a : b)->corners[i % 3], axis);
      if (fabs(given - computed) < nearest) {
        nearest = fabs(given - computed);
        values[axis] = given;
      }
    }
  }
  return gz_vec(values[0], values[1], values[2]);
}

graze_segment gz_common_segment(const gz_triangle *a, const gz_triangle *b) {
  gz_face face_a = gz_face_of(a), face_b = gz_face_of(b);
  double tolerance = GZ_NEAREST_ERROR * gz_max(gz_triangle_magnitude(a), gz_triangle_magnitude(b));
  // The wider one has the surer plane.
  bool a_cuts =
      face_a.width != face_b.width ? face_a.width > face_b.width : face_a.length >= face_b.length;
  const gz_face *cutter = a_cuts ? &face_a : &face_b, *other = a_cuts ? &face_b : &face_a;
  gz_convex part = cutter->width > 0 ? part_on_face(cutter, other, tolerance)
                                     : overlap_of_needles(cutter, other, tolerance);
  graze_segment common;
  if (part.count > 0) {
    gz_convex_diameter(&part, &common.from, &common.to);
  } else {
    // What rounding can cut away whole is a touch of edges.
    common.from = common.to = gz_nearest_features(a, b).on_a;
  }
  return (graze_segment){snapped(common.from, a, b), snapped(common.to, a, b)};
}
