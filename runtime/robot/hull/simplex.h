// The point of a simplex that is nearest to the origin, by Voronoi regions.
#ifndef GZ_ROBOT_HULL_SIMPLEX_H
#define GZ_ROBOT_HULL_SIMPLEX_H

#include "geometry/vec.h"

/// Its last corner is the newest, which the nearest point always depends on.
typedef struct gz_simplex {
  graze_vec3 corners[4];
  int count;
} gz_simplex;

typedef struct gz_simplex_point {
  graze_vec3 point;
  double weights[4]; ///< of the corners, to within a common factor
} gz_simplex_point;

static inline gz_simplex_point gz_nearest_on_edge(const gz_simplex *simplex, int newest,
                                                  int other) {
  graze_vec3 a = simplex->corners[newest], edge = gz_sub(simplex->corners[other], a);
  double along = -gz_dot(a, edge), square = gz_dot(edge, edge);
  double share = along <= 0 ? 0 : along >= square ? 1 : along / square;
  gz_simplex_point nearest = {.point = gz_add(a, gz_scale(edge, share))};
  nearest.weights[newest] = 1 - share;
  nearest.weights[other] = share;
  return nearest;
}

static inline gz_simplex_point gz_nearest_on_face(const gz_simplex *simplex, int newest, int second,
                                                  int third) {
  graze_vec3 a = simplex->corners[newest];
  graze_vec3 ab = gz_sub(simplex->corners[second], a), ac = gz_sub(simplex->corners[third], a);
  graze_vec3 normal = gz_cross(ab, ac), across = gz_cross(normal, a);
  double square = gz_dot(normal, normal);
  double of_b = -gz_dot(across, ac), of_c = gz_dot(across, ab);
  if (of_b <= 0 || of_c <= 0 || of_b + of_c > square) {
    // Past the edge of b, or of c; behind the newest corner, whichever of those leads nearer.
    bool by_b = of_c <= 0 && (of_b > 0 || gz_dot(a, ab) < 0);
    return gz_nearest_on_edge(simplex, newest, by_b ? second : third);
  }
  gz_simplex_point nearest = {.point = gz_scale(normal, gz_dot(normal, a) / square)};
  nearest.weights[newest] = square - of_b - of_c;
  nearest.weights[second] = of_b;
  nearest.weights[third] = of_c;
  return nearest;
}

static inline gz_simplex_point gz_nearest_in_tetrahedron(const gz_simplex *simplex) {
  graze_vec3 a = simplex->corners[3], edges[3];
  for (int i = 0; i < 3; i++) {
    edges[i] = gz_sub(simplex->corners[i], a);
  }
  double volume = gz_dot(edges[0], gz_cross(edges[1], edges[2])), sign = volume < 0 ? -1 : 1;
  gz_simplex_point inside = {.weights[3] = sign * volume}, nearest = {0};
  double least = INFINITY;
  for (int i = 0; i < 3; i++) {
    int next = (i + 1) % 3, last = (i + 2) % 3;
    inside.weights[i] = -sign * gz_dot(a, gz_cross(edges[next], edges[last]));
    inside.weights[3] -= inside.weights[i];
    if (inside.weights[i] <= 0) {
      gz_simplex_point on_face = gz_nearest_on_face(simplex, 3, next, last);
      double square = gz_dot(on_face.point, on_face.point);
      nearest = square < least ? on_face : nearest;
      least = gz_min(square, least);
    }
  }
  return least < INFINITY ? nearest : inside;
}

static inline gz_simplex_point gz_nearest_on_simplex(const gz_simplex *simplex) {
  switch (simplex->count) {
  case 1:
    return (gz_simplex_point){simplex->corners[0], {1}};
  case 2:
    return gz_nearest_on_edge(simplex, 1, 0);
  case 3:
    return gz_nearest_on_face(simplex, 2, 0, 1);
  default:
    return gz_nearest_in_tetrahedron(simplex);
  }
}

#endif
