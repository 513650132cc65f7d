// The profiles of a nut and a screw: for each place across the thread, the least radius of the one
// and the greatest of the other.
//
// Planes through the axis cut each triangle into thin wedges. Within one, radius and place are all
// but linear, so the wedge's sides bound them, and are drawn into the profile as straight lines.
#include "base/simd.h"
#include "query/ccd/screw.h"

enum {
  BLOCKS = GZ_THREAD_BINS / GZ_LANES,
  MOST_SPLITS = 16,
  /// Past this many updates of a block for each triangle, the pitch is too fine for the mesh.
  BLOCKS_PER_TRIANGLE = 400,
};

/// In radians. A wedge's radius dips by at most WEDGE² / 8 of that at its sides.
static const double WEDGE = 1.0 / 24;
/// A triangle is split unless the tangents of its angles, about its middle, are within this.
static const double WIDEST = 0.3;
static const double BINS_PER_RADIAN = GZ_THREAD_BINS / (360 * GZ_RADIANS_PER_DEGREE);

/// Radii are in units of the screw's greatest.
typedef struct profile {
  gz_f8 least[BLOCKS]; ///< of the radius times `sign`
  double sign;         ///< 1 for the nut, and -1 for the screw
  double harmless;     ///< a signed radius past which nothing can touch
  double bins_per_length, margin;
  int64_t budget; ///< negative once it has given up
} profile;

/// A point, by its place in bins and its signed radius.
typedef struct profile_point {
  double place, radius;
} profile_point;

/// Lowers each bin that is within `pad` of a line to the least that the line is there.
GZ_INLINE void draw_line(profile *side, profile_point from, profile_point to, double pad) {
  double low = gz_min(from.place, to.place) - pad, high = gz_max(from.place, to.place) + pad;
  int64_t first = (int64_t)low / GZ_LANES, last = (int64_t)high / GZ_LANES;
  side->budget -= last - first + 1;
  double base = (double)(first * GZ_LANES), run = to.place - from.place;
  double slope = fabs(run) > 0x1p-10 ? (to.radius - from.radius) / run : 0;
  float least = (float)gz_min(from.radius, to.radius);
  float start = (float)(low - base - 1), end = (float)(high - base);
  // A bin's number stands for its lower side.
  double offset =
      slope == 0 ? least
                 : from.radius + slope * (base + 0.5 - from.place) - fabs(slope) * (0.501 + pad);
  gz_f8 bins = {0, 1, 2, 3, 4, 5, 6, 7};
  for (int64_t block = first; block <= last && side->budget >= 0; block++, bins += GZ_LANES) {
    gz_f8 line = gz_madd(bins, gz_splat((float)slope), gz_splat((float)offset));
    gz_i8 outside = gz_less(bins, gz_splat(start)) | gz_less(gz_splat(end), bins);
    gz_f8 *kept = &side->least[(uint64_t)block % BLOCKS];
    *kept = gz_select(outside, *kept, gz_min8(*kept, gz_max8(line, gz_splat(least))));
  }
}

/// A triangle that is turned about the axis to lie around the x axis.
typedef struct turned_facet {
  graze_vec3 corners[3]; ///< by ascending tangent, with z as the place at an angle of 0
  double tangents[3];    ///< y / x
  double pad;
} turned_facet;

/// Where an edge crosses the plane y = tangent · x.
GZ_INLINE graze_vec3 crossing(graze_vec3 from, graze_vec3 to, double tangent) {
  double before = tangent * from.x - from.y, after = to.y - tangent * to.x;
  return gz_lerp(from, to, before > 0 ? before / (before + gz_max(after, 0)) : 0);
}

/// Draws the wedges between two corners that are next in order.
GZ_INLINE void draw_wedges(profile *side, const turned_facet *shape, int corner) {
  const graze_vec3 *corners = shape->corners;
  double first = shape->tangents[corner], width = shape->tangents[corner + 1] - first;
  int count = (int)(width / WEDGE) + 1;
  double step = width / count, scale = side->sign > 0 ? 1 - step * step / 8 : -1;
  profile_point last[2];
  for (int i = 0; i <= count; i++) {
    // The series is within 2⁻²² of the arctangent.
    double s = first + i * step, q = s * s, secant = scale * sqrt(1 + q);
    double angle = s * (1 + q * (-1.0 / 3 + q * (1.0 / 5 + q * (-1.0 / 7 + q * (1.0 / 9)))));
    graze_vec3 points[2] = {crossing(corners[0], corners[2], s),
                            i == 0       ? corners[corner]
                            : i == count ? corners[corner + 1]
                                         : crossing(corners[corner], corners[corner + 1], s)};
    profile_point next[2];
    GZ_UNROLL
    for (int j = 0; j < 2; j++) {
      next[j] = (profile_point){points[j].z - BINS_PER_RADIAN * angle, points[j].x * secant};
      if (i > 0) {
        draw_line(side, last[j], next[j], shape->pad);
      }
      last[j] = next[j];
    }
    draw_line(side, next[0], next[1], shape->pad);
  }
}

static double radius_of(graze_vec3 point) {
  return sqrt(point.x * point.x + point.y * point.y);
}

static void draw_facet(profile *side, turned_facet *shape, double angle, double inner,
                       double outer) {
  double lowest = INFINITY, highest = -INFINITY;
  for (int i = 0; i < 3; i++) {
    double place = shape->corners[i].z * side->bins_per_length - BINS_PER_RADIAN * angle;
    shape->corners[i].z = place;
    lowest = gz_min(lowest, place);
    highest = gz_max(highest, place);
  }
  // The angle strays from linear as the radius varies. Points within the margin of each other
  // differ in their height and in their angle.
  double stray = WEDGE * (0.6 * (outer - inner) / inner + WEDGE * WEDGE) + 2 * side->margin / inner;
  shape->pad = BINS_PER_RADIAN * stray + side->margin * fabs(side->bins_per_length) + 0x1p-6;
  if (!(fabs(lowest) < 0x1p30 && highest - lowest + shape->pad < GZ_THREAD_BINS)) {
    side->budget = -1;
    return;
  }
  double pitches = (floor(lowest / GZ_THREAD_BINS) - 2) * GZ_THREAD_BINS; // keeps places positive
  for (int i = 0; i < 3; i++) {
    shape->corners[i].z -= pitches;
  }
  for (int pass = 0; pass < 3; pass++) {
    int i = pass % 2;
    if (shape->tangents[i] > shape->tangents[i + 1]) {
      turned_facet old = *shape;
      for (int j = 0; j < 2; j++) {
        shape->corners[i + j] = old.corners[i + 1 - j];
        shape->tangents[i + j] = old.tangents[i + 1 - j];
      }
    }
  }
  draw_wedges(side, shape, 0);
  draw_wedges(side, shape, 1);
}

static void draw_triangle(profile *side, const graze_vec3 corners[3], int splits_left) {
  graze_vec3 middle = gz_add(gz_add(corners[0], corners[1]), corners[2]);
  double length = radius_of(middle), inner = INFINITY, outer = 0;
  double cosine = length > 0x1p-100 ? middle.x / length : 1;
  double sine = length > 0x1p-100 ? middle.y / length : 0;
  turned_facet shape;
  bool narrow = true;
  for (int i = 0; i < 3; i++) {
    graze_vec3 p = corners[i];
    p = shape.corners[i] = gz_vec(cosine * p.x + sine * p.y, cosine * p.y - sine * p.x, p.z);
    shape.tangents[i] = p.y / p.x;
    narrow &= fabs(p.y) < WIDEST * p.x;
    inner = gz_min(inner, p.x);
    outer = gz_max(outer, radius_of(p));
  }
  if (side->budget < 0 || (side->sign > 0 ? inner : -outer) > side->harmless) {
    return;
  }
  if (narrow && outer < 1.25 * inner && outer < 2) {
    draw_facet(side, &shape, atan2(sine, cosine), inner, outer);
    return;
  }
  side->budget = splits_left > 0 ? side->budget - GZ_LANES : -1;
  int longest = 0;
  for (int i = 1; i < 3; i++) {
    double best = radius_of(gz_sub(corners[longest], corners[longest + 1]));
    longest = radius_of(gz_sub(corners[i], corners[(i + 1) % 3])) > best ? i : longest;
  }
  graze_vec3 from = corners[longest], to = corners[(longest + 1) % 3];
  graze_vec3 cut = gz_lerp(from, to, 0.5), apex = corners[(longest + 2) % 3];
  draw_triangle(side, (graze_vec3[]){from, cut, apex}, splits_left - 1);
  draw_triangle(side, (graze_vec3[]){cut, to, apex}, splits_left - 1);
}

/// The heights at which one body's triangles may meet the other.
static gz_interval heights_of(const gz_screw *screw, int body) {
  graze_bounds other = gz_transform_bounds(&screw->to_axis[!body], screw->trees[!body]->bounds);
  double advance = body ? screw->advance : -screw->advance;
  return (gz_interval){other.min.z + gz_min(advance, 0) - screw->margin,
                       other.max.z + gz_max(advance, 0) + screw->margin};
}

/// False for a triangle that is not at those heights.
GZ_INLINE bool place_triangle(const gz_screw *screw, int body, uint32_t triangle,
                              gz_interval heights, gz_triangle *placed) {
  *placed =
      gz_transform_triangle(&screw->to_axis[body], gz_tree_triangle(screw->trees[body], triangle));
  graze_bounds box = gz_bounds_of_points(placed->corners, 3);
  return box.min.z <= heights.to && box.max.z >= heights.from;
}

static double greatest_radius(const gz_screw *screw, int body) {
  gz_interval heights = heights_of(screw, body);
  double greatest = 0;
  for (uint32_t triangle = 0; triangle < screw->trees[body]->mesh->triangle_count; triangle++) {
    gz_triangle placed;
    bool counts = place_triangle(screw, body, triangle, heights, &placed);
    for (int i = 0; counts && i < 3; i++) {
      graze_vec3 p = placed.corners[i];
      greatest = gz_max(greatest, p.x * p.x + p.y * p.y);
    }
  }
  return sqrt(greatest);
}

/// False if it gave up.
static bool draw_body(const gz_screw *screw, int body, double unit, profile *side) {
  uint32_t count = screw->trees[body]->mesh->triangle_count;
  side->bins_per_length = BINS_PER_RADIAN * unit * screw->turn / screw->advance;
  side->margin = screw->margin / unit;
  side->budget = BLOCKS_PER_TRIANGLE * (int64_t)count + 256 * (int64_t)BLOCKS;
  for (int block = 0; block < BLOCKS; block++) {
    side->least[block] = gz_splat((float)side->harmless);
  }
  gz_interval heights = heights_of(screw, body);
  for (uint32_t triangle = 0; triangle < count && side->budget >= 0; triangle++) {
    gz_triangle placed;
    if (place_triangle(screw, body, triangle, heights, &placed)) {
      for (int i = 0; i < 3; i++) {
        placed.corners[i] = gz_scale(placed.corners[i], 1 / unit);
      }
      draw_triangle(side, placed.corners, MOST_SPLITS);
    }
  }
  return side->budget >= 0;
}

bool GZ_KERNEL(gz_screw_is_clear)(const gz_screw *screw) {
  double radii[2] = {greatest_radius(screw, 0), greatest_radius(screw, 1)};
  int inner_body = radii[1] < radii[0];
  double unit = radii[inner_body];
  if (!(unit > 0x1p-400 && unit > 16 * screw->margin)) {
    return false;
  }
  // A line's value in floats is off by a few roundings of a radius under 2, and of its own slope,
  // which draw_line allows for.
  float gap = (float)(screw->margin / unit) + 0x1p-19f;
  profile nut = {.sign = 1, .harmless = 1 + 2 * gap}, bolt = {.sign = -1};
  if (!draw_body(screw, !inner_body, unit, &nut)) {
    return false;
  }
  gz_f8 least = nut.least[0];
  for (int block = 1; block < BLOCKS; block++) {
    least = gz_min8(least, nut.least[block]);
  }
  bolt.harmless = 2 * gap - gz_lowest(least);
  bool clear = draw_body(screw, inner_body, unit, &bolt);
  for (int block = 0; clear && block < BLOCKS; block++) {
    clear = gz_bits(gz_less(gz_splat(gap), nut.least[block] + bolt.least[block])) == GZ_ALL_LANES;
  }
  return clear;
}
