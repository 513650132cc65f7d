// Take a point of each triangle at each end of the interval, and let its corner weights run
// straight from the first to the last. It never leaves its triangle, so the distance of the two
// points bounds that of the triangles. Their offset strays from its own chord by at most a sag. The
// part of that sag which lies in a triangle's plane is harmless while the point has room to move
// there.
#include "query/intervals/witness.h"

#include "geometry/convex.h"
#include "query/round/round.h"

/// Two triangles in a's frame, by side and then by end of the interval.
typedef struct moving_triangles {
  gz_relative_motion *relative;
  gz_triangle at[2][2];
  double displacement; ///< of b's corners in its own frame, over the whole step
  double reach;        ///< the distance to stay within
  double tolerance, sag;
  bool self;
} moving_triangles;

/// A point of each, in the same order.
typedef struct moving_points {
  double weights[2][2][3];
} moving_points;

static graze_vec3 point_of(const gz_triangle *triangle, const double weights[3]) {
  const graze_vec3 *c = triangle->corners;
  return gz_add(c[0], gz_add(gz_scale(gz_sub(c[1], c[0]), weights[1]),
                             gz_scale(gz_sub(c[2], c[0]), weights[2])));
}

typedef struct offset_bound {
  double gap;       ///< the greater of the points' distances at the two ends
  graze_vec3 cross; ///< the sag that comes of the weights changing while the corners move
  double sag;       ///< in all
} offset_bound;

static offset_bound bound_offset(const moving_triangles *pair, const moving_points *points) {
  graze_vec3 at[2][2][2]; // by side, end of the weights, and end of the triangle
  for (int i = 0; i < 8; i++) {
    at[i / 4][i / 2 % 2][i % 2] =
        point_of(&pair->at[i / 4][i % 2], points->weights[i / 4][i / 2 % 2]);
  }
  offset_bound bound = {.gap = gz_max(gz_norm(gz_sub(at[1][0][0], at[0][0][0])),
                                      gz_norm(gz_sub(at[1][1][1], at[0][1][1])))};
  for (int side = 0; side < 2; side++) {
    graze_vec3 cross =
        gz_sub(gz_sub(at[side][1][1], at[side][1][0]), gz_sub(at[side][0][1], at[side][0][0]));
    bound.cross = gz_add(bound.cross, gz_scale(cross, side ? 0.25 : -0.25));
  }
  gz_motion_bound path =
      gz_relative_measure(pair->relative, GZ_ONE_TRIANGLE, (graze_vec3[]){at[1][0][1], at[1][1][1]},
                          2, pair->displacement);
  bound.sag = gz_norm(bound.cross) + path.acceleration / 8 + pair->sag;
  return bound;
}

static bool nearest_points_hold(const moving_triangles *pair) {
  moving_points points;
  for (int end = 0; end < 2; end++) {
    gz_nearest nearest = gz_nearest_triangles(&pair->at[0][end], &pair->at[1][end]);
    if (nearest.distance > pair->reach) {
      return false;
    }
    gz_corner_weights(&pair->at[0][end], nearest.on_a, points.weights[0][end]);
    gz_corner_weights(&pair->at[1][end], nearest.on_b, points.weights[1][end]);
  }
  offset_bound bound = bound_offset(pair, &points);
  return bound.gap + bound.sag <= pair->reach;
}

/// The middle of the part of `guest` that is over the face and within `height` of it.
static bool find_middle(const gz_face *face, const gz_triangle *guest, double height, double slop,
                        graze_vec3 *middle) {
  gz_convex part = gz_convex_of(guest);
  graze_vec3 origin = face->triangle.corners[0];
  gz_convex_cut(&part, &(gz_half_space){origin, face->normal, height}, 0, NULL);
  gz_convex_cut(&part, &(gz_half_space){origin, gz_scale(face->normal, -1), height}, 0, NULL);
  if (part.count == 0) {
    return false;
  }
  gz_half_space walls[GZ_PRISM_WALLS];
  gz_prism_walls(face, walls);
  for (int i = 0; i < GZ_PRISM_WALLS && part.count > 0; i++) {
    gz_convex_cut(&part, &walls[i], slop, NULL);
  }
  graze_vec3 sum = {0, 0, 0};
  for (int i = 0; i < part.count; i++) {
    sum = gz_add(sum, gz_sub(part.corners[i], origin));
  }
  *middle = gz_add(origin, gz_scale(sum, part.count ? 1.0 / part.count : 0));
  return part.count > 0;
}

/// How far a point is from the triangle's nearest edge. `normal` is the unit one, or zero.
static double room_around(const gz_triangle *triangle, const double weights[3],
                          graze_vec3 *normal) {
  const graze_vec3 *c = triangle->corners;
  graze_vec3 area = gz_cross(gz_sub(c[1], c[0]), gz_sub(c[2], c[0]));
  double twice_area = gz_norm(area), room = twice_area > 0 ? INFINITY : 0;
  *normal = gz_scale(area, twice_area > 0 ? 1 / twice_area : 0);
  for (int i = 0; i < 3 && twice_area > 0; i++) {
    room = gz_min(room, weights[i] * twice_area / gz_norm(gz_sub(c[(i + 1) % 3], c[(i + 2) % 3])));
  }
  return room;
}

/// The greatest sag, 4u(1 - u) times which stays below a room that runs straight between these.
static double sag_within(const double room[2]) {
  double root = sqrt(room[0]) + sqrt(room[1]);
  return root * root / 4;
}

static bool middles_hold(const moving_triangles *pair, int host) {
  moving_points points;
  double room[2][2];
  graze_vec3 normals[2][2];
  for (int end = 0; end < 2; end++) {
    gz_face face = gz_face_of(&pair->at[host][end]);
    graze_vec3 middle;
    if (face.width == 0 ||
        !find_middle(&face, &pair->at[!host][end], pair->reach - pair->tolerance / 2,
                     pair->tolerance / 4, &middle)) {
      return false;
    }
    for (int side = 0; side < 2; side++) {
      gz_corner_weights(&pair->at[side][end], middle, points.weights[side][end]);
      room[side][end] =
          room_around(&pair->at[side][end], points.weights[side][end], &normals[side][end]);
    }
    // Neighbours in one mesh always touch at what they share.
    if (pair->self && room[host][end] <= pair->tolerance) {
      return false;
    }
  }
  offset_bound bound = bound_offset(pair, &points);
  double slack = pair->reach - bound.gap;
  if (slack < 0 || bound.sag <= slack) {
    return slack >= 0;
  }
  double rise = 0;
  for (int end = 0; end < 2; end++) {
    graze_vec3 normal = normals[host][end];
    rise = gz_max(rise,
                  fabs(gz_dot(bound.cross, normal)) +
                      gz_relative_acceleration_along(pair->relative, GZ_ONE_TRIANGLE, normal) / 8);
  }
  rise += pair->sag + bound.sag * gz_length(gz_sub(normals[host][0], normals[host][1]));
  // What lifts it off the host, the guest's point takes back by moving down its own slope. Half of
  // the sine of that slope leaves room for its change along the way.
  graze_vec3 first = gz_cross(normals[0][0], normals[1][0]),
             last = gz_cross(normals[0][1], normals[1][1]);
  double slope = gz_dot(first, last) > 0 ? gz_min(gz_length(first), gz_length(last)) / 2 : 0;
  double descent = rise <= slack ? 0 : slope > 0 ? (rise - slack) / slope : INFINITY;
  return descent <= sag_within(room[!host]) && bound.sag + descent <= sag_within(room[host]);
}

static bool holds(const gz_swept_pair *pair, const gz_witness_goal *goal,
                  gz_relative_motion *relative, uint64_t key) {
  graze_triangle_pair ids = gz_pair_of_key(key);
  moving_triangles moving = {.relative = relative,
                             .displacement = relative->vertices_b.displacement,
                             .reach = goal->distance + pair->tolerance,
                             .tolerance = pair->tolerance,
                             .sag = goal->sag,
                             .self = pair->a == pair->b};
  if (moving.self && ids.a == ids.b) {
    return false;
  }
  for (int end = 0; end < 2; end++) {
    double fraction = end ? relative->interval.to : relative->interval.from;
    moving.at[0][end] = gz_instance_triangle(pair->a, ids.a, fraction);
    moving.at[1][end] = gz_transform_triangle(end ? &relative->end : &relative->start,
                                              gz_instance_triangle(pair->b, ids.b, fraction));
    if (!gz_bounds_overlap(
            gz_bounds_grow(gz_bounds_of_points(moving.at[0][end].corners, 3), moving.reach),
            gz_bounds_of_points(moving.at[1][end].corners, 3))) {
      return false;
    }
  }
  if (goal->distance > 0 || (gz_triangle_is_degenerate(&moving.at[0][0]) && !moving.self)) {
    if (nearest_points_hold(&moving)) {
      return true;
    }
  }
  return middles_hold(&moving, 0) || middles_hold(&moving, 1);
}

static graze_status try_key(const gz_swept_pair *pair, const gz_witness_goal *goal,
                            gz_relative_motion *relative, uint64_t key, bool *lasts) {
  if (gz_is_round_pair(pair->a, pair->b, gz_pair_of_key(key))) {
    return gz_round_contact_lasts(pair->context, pair->a, pair->b, gz_pair_of_key(key),
                                  relative->interval, goal->distance + pair->tolerance - goal->sag,
                                  lasts);
  }
  *lasts = holds(pair, goal, relative, key);
  return GRAZE_OK;
}

graze_status gz_find_witness(const gz_swept_pair *pair, const gz_witness_goal *goal,
                             const uint64_t *keys, size_t count, uint64_t *witness, bool *lasts) {
  gz_smooth_parts parts;
  GZ_TRY(gz_smooth_parts_begin(pair->context, pair->a, pair->b, goal->interval, &parts));
  for (*lasts = true; *lasts;) {
    bool found;
    GZ_TRY(gz_smooth_parts_next(&parts, &found));
    if (!found) {
      break;
    }
    GZ_TRY(try_key(pair, goal, parts.relative, *witness, lasts));
    for (size_t i = 0; i < count && !*lasts; i++) {
      bool tried = gz_same_elements(pair->a, pair->b, keys[i], *witness);
      for (size_t j = 0; j < i && !tried; j++) {
        tried = gz_same_elements(pair->a, pair->b, keys[i], keys[j]);
      }
      GZ_TRY(tried ? GRAZE_OK : try_key(pair, goal, parts.relative, keys[i], lasts));
      *witness = *lasts ? keys[i] : *witness;
    }
  }
  return GRAZE_OK;
}
