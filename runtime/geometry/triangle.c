#include "geometry/triangle.h"

#include <stdlib.h>

#include "geometry/predicates.h"

static const int NEXT[3] = {1, 2, 0}, PREVIOUS[3] = {2, 0, 1};

/// A triangle seen along an axis.
typedef struct shadow {
  gz_vec2 corners[3];
  int winding; ///< 0 if it is seen as a segment or a point
} shadow;

static inline shadow shadow_of(const gz_triangle *triangle, int axis) {
  gz_vec2 a = gz_drop_axis(triangle->corners[0], axis);
  gz_vec2 b = gz_drop_axis(triangle->corners[1], axis);
  gz_vec2 c = gz_drop_axis(triangle->corners[2], axis);
  return (shadow){{a, b, c}, gz_orient2d(a, b, c)};
}

bool gz_triangle_is_degenerate(const gz_triangle *triangle) {
  return !shadow_of(triangle, 0).winding && !shadow_of(triangle, 1).winding &&
         !shadow_of(triangle, 2).winding;
}

// The edges of a flat shadow run both ways along its line, so either side will do as the outside.
static bool has_separating_edge(const shadow *own, const shadow *other) {
  int outside = own->winding > 0 ? -1 : 1;
  for (int i = 0; i < 3; i++) {
    gz_vec2 from = own->corners[i], to = own->corners[NEXT[i]];
    if (gz_orient2d(from, to, other->corners[0]) == outside &&
        gz_orient2d(from, to, other->corners[1]) == outside &&
        gz_orient2d(from, to, other->corners[2]) == outside) {
      return true;
    }
  }
  return false;
}

static bool shadows_separate(const shadow *a, const shadow *b) {
  return has_separating_edge(a, b) || has_separating_edge(b, a);
}

// For six points in one plane, and boxes that overlap. Some axis sees that plane one to one, so it
// is enough that no view separates them; a view in which one has area is such an axis. Disjoint
// shadows on one line have no separating edge, but then the boxes are apart.
static bool coplanar_intersect(const gz_triangle *a, const gz_triangle *b, int first_axis) {
  for (int tried = 0, axis = first_axis; tried < 3; tried++, axis = NEXT[axis]) {
    shadow shadow_a = shadow_of(a, axis), shadow_b = shadow_of(b, axis);
    if (shadows_separate(&shadow_a, &shadow_b)) {
      return false;
    }
    if (shadow_a.winding || shadow_b.winding) {
      break;
    }
  }
  return true;
}

/// For a zero-area `needle` that reaches the plane of `face`, but does not lie in it.
static bool needle_pierces(const gz_triangle *needle, const int sides[3], const gz_triangle *face) {
  int other = sides[0] != sides[1] ? 1 : 2;
  bool left = false, right = false;
  for (int i = 0; i < 3; i++) {
    int turn = gz_orient3d(needle->corners[0], needle->corners[other], face->corners[i],
                           face->corners[NEXT[i]]);
    left |= turn > 0;
    right |= turn < 0;
  }
  return !(left && right);
}

static graze_vec3 corner_apart_from_first(const gz_triangle *triangle) {
  return triangle->corners[gz_equal(triangle->corners[0], triangle->corners[1]) ? 2 : 1];
}

/// The corner that the other plane parts from the other two, and the side it counts as being on.
static int lone_corner(const int sides[3], int *side) {
  // The usual case takes no branch on the signs, which would be a toss-up.
  if (sides[0] * sides[1] * sides[2] != 0) {
    int lone = (sides[0] == sides[2]) + 2 * (sides[0] == sides[1]);
    *side = sides[lone];
    return lone;
  }
  for (int i = 0; i < 3; i++) {
    if (sides[i] && sides[NEXT[i]] != sides[i] && sides[PREVIOUS[i]] != sides[i]) {
      *side = sides[i];
      return i;
    }
  }
  // One corner touches the plane, and the other two are on one side.
  int touching = sides[0] == 0 ? 0 : sides[1] == 0 ? 1 : 2;
  *side = -sides[NEXT[touching]];
  return touching;
}

// Each triangle meets the line common to both planes in an interval, whose ends lie on the two
// edges at its lone corner. Two signs say whether the intervals overlap (Guigue and Devillers).
static bool crossing_intersect(const gz_triangle *a, const int sides_a[3], const gz_triangle *b,
                               const int sides_b[3]) {
  int side_a, side_b;
  int i = lone_corner(sides_a, &side_a), j = lone_corner(sides_b, &side_b);
  graze_vec3 first_a = a->corners[(3 + i + side_b) % 3],
             second_a = a->corners[(3 + i - side_b) % 3];
  graze_vec3 first_b = b->corners[(3 + j + side_a) % 3],
             second_b = b->corners[(3 + j - side_a) % 3];
  return gz_orient3d(a->corners[i], first_a, b->corners[j], first_b) <= 0 &&
         gz_orient3d(a->corners[i], second_a, b->corners[j], second_b) >= 0;
}

/// Fills in the side of each corner, and says whether they are all strictly on one.
static bool beside_plane(const gz_triangle *triangle, const gz_triangle *face, int sides[3]) {
  gz_plane plane = gz_plane_through(face->corners[0], face->corners[1], face->corners[2]);
  for (int i = 0; i < 3; i++) {
    sides[i] = gz_plane_side(&plane, triangle->corners[i]);
  }
  return abs(sides[0] + sides[1] + sides[2]) == 3;
}

static graze_bounds bounds_of(const gz_triangle *triangle) {
  const graze_vec3 *corners = triangle->corners;
  return gz_bounds_add(gz_bounds_add((graze_bounds){corners[0], corners[0]}, corners[1]),
                       corners[2]);
}

bool gz_triangles_intersect(const gz_triangle *a, const gz_triangle *b) {
  graze_bounds box_a = bounds_of(a), box_b = bounds_of(b);
  if (!gz_bounds_overlap(box_a, box_b)) {
    return false;
  }
  // Faces that rest on each other are mostly level, or upright along an axis.
  graze_vec3 size = gz_sub(gz_vec_max(box_a.max, box_b.max), gz_vec_min(box_a.min, box_b.min));
  if (size.x == 0 || size.y == 0 || size.z == 0) {
    return coplanar_intersect(a, b, size.z == 0 ? 2 : size.y == 0 ? 1 : 0);
  }

  int sides_a[3], sides_b[3];
  if (beside_plane(a, b, sides_a) || beside_plane(b, a, sides_b)) {
    return false;
  }
  bool a_leaves_plane = sides_a[0] || sides_a[1] || sides_a[2];
  bool b_leaves_plane = sides_b[0] || sides_b[1] || sides_b[2];
  if (a_leaves_plane && b_leaves_plane) {
    return crossing_intersect(a, sides_a, b, sides_b);
  }
  // If only one leaves the other's plane, it has no plane of its own.
  if (a_leaves_plane || b_leaves_plane) {
    return a_leaves_plane ? needle_pierces(a, sides_a, b) : needle_pierces(b, sides_b, a);
  }
  // They are coplanar, unless they are two skew needles.
  return gz_orient3d(a->corners[0], corner_apart_from_first(a), b->corners[0],
                     corner_apart_from_first(b)) == 0 &&
         coplanar_intersect(a, b, 0);
}
