#include "geometry/neighbours.h"

#include "geometry/predicates.h"

/// A triangle's corners that the other one doesn't share.
typedef struct own_corners {
  graze_vec3 at[3];
  int count;
} own_corners;

static bool is_among(graze_vec3 point, const graze_vec3 *points, int count) {
  for (int i = 0; i < count; i++) {
    if (gz_equal(point, points[i])) {
      return true;
    }
  }
  return false;
}

static own_corners corners_apart_from(const gz_triangle *triangle, const graze_vec3 *shared,
                                      int shared_count) {
  own_corners own = {.count = 0};
  for (int i = 0; i < 3; i++) {
    if (!is_among(triangle->corners[i], shared, shared_count)) {
      own.at[own.count++] = triangle->corners[i];
    }
  }
  return own;
}

static bool segment_meets(graze_vec3 from, graze_vec3 to, const gz_triangle *triangle) {
  return gz_triangles_intersect(&(gz_triangle){{from, to, to}}, triangle);
}

// Whatever two triangles have in common beyond `tip` reaches the far side of one of them. That is
// its opposite edge or, for a needle with the tip in its middle, its two ends.
static bool far_side_meets(graze_vec3 tip, const own_corners *own, const gz_triangle *other) {
  graze_vec3 first = own->at[0], last = own->at[own->count - 1];
  if (!segment_meets(first, last, other)) {
    return false;
  }
  return !segment_meets(first, last, &(gz_triangle){{tip, tip, tip}}) ||
         segment_meets(first, first, other) || segment_meets(last, last, other);
}

/// Whether `direction` certainly leads from `tip` to each of the corners.
static bool leads_to(graze_vec3 direction, graze_vec3 tip, const own_corners *own) {
  for (int i = 0; i < own->count; i++) {
    graze_vec3 edge = gz_sub(own->at[i], tip);
    // Each term has four roundings of 2⁻⁵³; the constant covers underflow.
    if (!(gz_dot(direction, edge) >
          0x1p-50 * gz_dot(gz_abs(direction), gz_abs(edge)) + 0x1p-1000)) {
      return false;
    }
  }
  return true;
}

static graze_vec3 bisector(graze_vec3 tip, const own_corners *own) {
  graze_vec3 first = gz_sub(own->at[0], tip), last = gz_sub(own->at[own->count - 1], tip);
  return gz_add(gz_scale(first, 1 / gz_length(first)), gz_scale(last, 1 / gz_length(last)));
}

static bool meet_beyond_corner(graze_vec3 tip, const gz_triangle *a, const own_corners *own_a,
                               const gz_triangle *b, const own_corners *own_b) {
  // In a smooth fan, the plane between the two bisectors nearly always parts them.
  graze_vec3 toward_a = gz_sub(bisector(tip, own_a), bisector(tip, own_b));
  if (leads_to(toward_a, tip, own_a) && leads_to(gz_scale(toward_a, -1), tip, own_b)) {
    return false;
  }
  return far_side_meets(tip, own_a, b) || far_side_meets(tip, own_b, a);
}

/// For a point on the line of an edge: -1 before its start, 1 past its end, and 0 on it.
static int overhang(graze_vec3 start, graze_vec3 end, graze_vec3 point) {
  int axis = start.x != end.x ? 0 : start.y != end.y ? 1 : 2;
  double sense = gz_component(start, axis) < gz_component(end, axis) ? 1 : -1;
  double along = sense * gz_component(point, axis);
  return (along > sense * gz_component(end, axis)) - (along < sense * gz_component(start, axis));
}

static bool meet_beyond_edge(graze_vec3 start, graze_vec3 end, graze_vec3 apex_a,
                             graze_vec3 apex_b) {
  // They overlap if they are folded flat onto each other: then every view has both on one side.
  bool have_area = false;
  for (int axis = 2; axis >= 0; axis--) {
    gz_vec2 from = gz_drop_axis(start, axis), to = gz_drop_axis(end, axis);
    int side = gz_orient2d(from, to, gz_drop_axis(apex_a, axis));
    if (side != gz_orient2d(from, to, gz_drop_axis(apex_b, axis))) {
      return false;
    }
    have_area |= side != 0;
  }
  if (have_area) {
    return gz_orient3d(start, end, apex_a, apex_b) == 0;
  }
  int overhang_a = overhang(start, end, apex_a);
  return overhang_a != 0 && overhang_a == overhang(start, end, apex_b);
}

bool gz_neighbours_intersect(const gz_triangle *a, const uint32_t ids_a[3], const gz_triangle *b,
                             const uint32_t ids_b[3]) {
  graze_vec3 shared[3];
  int shared_count = 0;
  for (int i = 0; i < 3; i++) {
    for (int j = 0; j < 3; j++) {
      if (ids_a[i] == ids_b[j] && gz_equal(a->corners[i], b->corners[j]) &&
          !is_among(a->corners[i], shared, shared_count)) {
        shared[shared_count++] = a->corners[i];
      }
    }
  }
  if (shared_count == 0) {
    return gz_triangles_intersect(a, b);
  }
  if (shared_count == 3) {
    return !gz_triangle_is_degenerate(a);
  }
  own_corners own_a = corners_apart_from(a, shared, shared_count);
  own_corners own_b = corners_apart_from(b, shared, shared_count);
  if (own_a.count == 0 || own_b.count == 0) {
    return false;
  }
  return shared_count == 1 ? meet_beyond_corner(shared[0], a, &own_a, b, &own_b)
                           : meet_beyond_edge(shared[0], shared[1], own_a.at[0], own_b.at[0]);
}
