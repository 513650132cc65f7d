// Each step finds the point nearest the origin of a simplex in the set of differences b - a. Where
// one piece is far larger than the gap, rounding hides which face of the simplex is nearest, but
// not which one's direction proves the widest gap, and that is the same face.
#include "query/round/gjk.h"

enum {
  /// A curved hull gains two bits a step, or one where it is curved both ways.
  MOST_STEPS = 96
};

typedef struct corner {
  graze_vec3 at; ///< a point of b's core less one of a's, scaled to about 1
  graze_vec3 on_a, on_b;
} corner;

typedef struct simplex {
  int count;
  corner corners[4]; ///< the newest first
} simplex;

/// The point of one face that is nearest the origin.
typedef struct simplex_foot {
  double weights[4];
  graze_vec3 direction; ///< unit, toward it
  double proven;        ///< the gap from the origin to the whole simplex along that
  bool is_best;         ///< no other corner is nearer along it
} simplex_foot;

static graze_vec3 without(graze_vec3 v, graze_vec3 edge, double squared) {
  return gz_sub(v, gz_scale(edge, gz_dot(v, edge) / squared));
}

static void offer(const simplex *s, graze_vec3 toward, simplex_foot *face, simplex_foot *best) {
  double length = gz_length(toward), own = INFINITY, others = INFINITY;
  face->direction = gz_scale(toward, length > 0x1p-400 ? 1 / length : 0);
  for (int i = 0; i < s->count; i++) {
    double *least = face->weights[i] > 0 ? &own : &others;
    *least = gz_min(*least, gz_dot(face->direction, s->corners[i].at));
  }
  face->proven = gz_min(own, others);
  face->is_best = own <= others;
  if (face->proven > best->proven) {
    *best = *face;
  }
}

static void offer_edge(const simplex *s, int other, simplex_foot *best) {
  graze_vec3 first = s->corners[0].at, second = s->corners[other].at, edge = gz_sub(second, first);
  double before = -gz_dot(first, edge), after = gz_dot(second, edge), squared = gz_dot(edge, edge);
  if (before > 0 && after > 0) {
    simplex_foot face = {.weights = {after / (before + after)}};
    face.weights[other] = before / (before + after);
    // The second time removes what cancellation left along the edge.
    offer(s, without(without(before < after ? first : second, edge, squared), edge, squared), &face,
          best);
  }
}

static void offer_triangle(const simplex *s, int second, int third, simplex_foot *best) {
  const int ids[3] = {0, second, third};
  graze_vec3 edges[3]; // each faces the corner of its number
  int longest = 0;
  for (int i = 0; i < 3; i++) {
    edges[i] = gz_sub(s->corners[ids[(i + 2) % 3]].at, s->corners[ids[(i + 1) % 3]].at);
    longest = gz_dot(edges[i], edges[i]) > gz_dot(edges[longest], edges[longest]) ? i : longest;
  }
  graze_vec3 normal = without(gz_cross(edges[(longest + 1) % 3], edges[(longest + 2) % 3]),
                              edges[longest], gz_dot(edges[longest], edges[longest]));
  double areas[3];
  for (int i = 0; i < 3; i++) {
    areas[i] = gz_dot(normal, gz_cross(s->corners[ids[(i + 1) % 3]].at, edges[i]));
    if (!(areas[i] > 0)) {
      return;
    }
  }
  simplex_foot face = {0};
  for (int i = 0; i < 3; i++) {
    face.weights[ids[i]] = areas[i] / (areas[0] + areas[1] + areas[2]);
  }
  offer(s, gz_scale(normal, gz_dot(normal, s->corners[0].at) < 0 ? -1 : 1), &face, best);
}

/// The last step's face was the best without the newest corner, so the best one now has it.
static simplex_foot nearest_face(const simplex *s) {
  simplex_foot best = {.weights = {1}, .proven = -INFINITY};
  for (int i = 1; i < s->count; i++) {
    for (int j = i + 1; j < s->count && !best.is_best; j++) {
      offer_triangle(s, i, j, &best);
    }
  }
  for (int i = 1; i < s->count && !best.is_best; i++) {
    offer_edge(s, i, &best);
  }
  if (!best.is_best) {
    offer(s, s->corners[0].at, &(simplex_foot){.weights = {1}}, &best);
  }
  return best;
}

/// Whether a tetrahedron seems to hold the origin, and with what weights.
static bool holds_origin(const simplex *s, double weights[4]) {
  double total = 0;
  for (int i = 0; i < 4; i++) {
    graze_vec3 base = s->corners[(i + 1) % 4].at;
    graze_vec3 normal = gz_cross(gz_sub(s->corners[(i + 2) % 4].at, base),
                                 gz_sub(s->corners[(i + 3) % 4].at, base));
    weights[i] = (i % 2 ? -1 : 1) * gz_dot(normal, base);
    total += weights[i];
  }
  for (int i = 0; i < 4; i++) {
    weights[i] /= total;
    if (!(weights[i] >= 0 && weights[i] <= 1)) {
      return false;
    }
  }
  return true;
}

/// Keeps the two points with these weights, if they are the nearest yet.
static void note_points(const simplex *s, const double weights[4], const double margins[2],
                        gz_separation *result) {
  const corner *first = s->corners;
  graze_vec3 on_a = first->on_a, on_b = first->on_b;
  for (int i = 1; i < s->count; i++) {
    on_a = gz_add(on_a, gz_scale(gz_sub(s->corners[i].on_a, first->on_a), weights[i]));
    on_b = gz_add(on_b, gz_scale(gz_sub(s->corners[i].on_b, first->on_b), weights[i]));
  }
  graze_vec3 between = gz_sub(on_b, on_a);
  double distance = gz_norm(between), both = margins[0] + margins[1];
  if (gz_max(distance - both, 0) < result->upper) {
    // Margins that overlap share the way between the cores.
    graze_vec3 step = gz_scale(between, both > 0 ? 1 / gz_max(distance, both) : 0);
    result->upper = gz_max(distance - both, 0);
    result->on_a = gz_add(on_a, gz_scale(step, margins[0]));
    result->on_b = gz_sub(on_b, gz_scale(step, margins[1]));
  }
}

static graze_vec3 point_of(const gz_piece *piece) {
  return piece->round ? piece->round->center : piece->triangle.corners[0];
}

static graze_vec3 facing_normal(const gz_piece *a, const gz_piece *b) {
  if (a->round && b->round) {
    return gz_vec(0, 0, 0);
  }
  const graze_vec3 *corners = (a->round ? b : a)->triangle.corners;
  graze_vec3 normal = gz_cross(gz_sub(corners[1], corners[0]), gz_sub(corners[2], corners[0]));
  double length = gz_norm(normal), side = gz_dot(normal, gz_sub(point_of(b), point_of(a)));
  return gz_scale(normal, length > 0x1p-1000 ? (side < 0 ? -1 : 1) / length : 0);
}

graze_vec3 gz_first_direction(const gz_piece *a, const gz_piece *b) {
  graze_vec3 direction = facing_normal(a, b);
  if (gz_max_norm(direction) > 0) {
    return direction;
  }
  direction = gz_sub(point_of(b), point_of(a));
  double length = gz_norm(direction);
  return length > 0x1p-1000 ? gz_scale(direction, 1 / length) : gz_vec(0, 0, 1);
}

graze_vec3 gz_second_direction(const gz_piece *a, const gz_piece *b) {
  const gz_piece *round = a->round ? a : b, *flat = a->round ? b : a;
  if (flat->round || round->patch.has_profile || round->patch.has_turn) {
    return gz_vec(0, 0, 0);
  }
  const graze_vec3 *corners = flat->triangle.corners;
  double heights[3];
  for (int i = 0; i < 3; i++) {
    heights[i] = gz_round_height(round->round, corners[i]);
  }
  int lowest = heights[1] < heights[0];
  lowest = heights[2] < heights[lowest] ? 2 : lowest;
  return gz_scale(gz_round_foot_of(round->round, corners[lowest]).normal, a->round ? 1 : -1);
}

/// Whether the second direction shows a gap beyond the goal's.
static bool is_far_beside(const gz_piece *a, const gz_piece *b, const gz_separation_goal *goal,
                          gz_separation *result) {
  graze_vec3 direction = goal->far < INFINITY ? gz_second_direction(a, b) : gz_vec(0, 0, 0);
  double gap = gz_max_norm(direction) > 0 ? gz_gap_along(a, b, direction) : -INFINITY;
  if (gap > goal->far) {
    result->lower = gap;
    result->direction = direction;
  }
  return gap > goal->far;
}

static bool is_met(const gz_separation_goal *goal, const gz_separation *found) {
  return found->upper <= goal->near || found->lower > goal->far ||
         found->upper - found->lower <=
             goal->precision + goal->share * gz_max(found->lower - goal->near, 0);
}

/// Puts a new corner before those that have weight. False if it is one of them.
static bool add_corner(simplex *s, const double weights[4], const corner *newest) {
  int kept = 0;
  for (int i = 0; i < s->count; i++) {
    if (weights[i] > 0) {
      if (gz_equal(s->corners[i].at, newest->at)) {
        return false;
      }
      s->corners[kept++] = s->corners[i];
    }
  }
  s->corners[kept] = s->corners[0];
  s->corners[0] = *newest;
  s->count = kept + 1;
  return true;
}

void gz_separate(const gz_piece *a, const gz_piece *b, const gz_separation_goal *goal,
                 gz_separation *result) {
  const double margins[2] = {gz_piece_margin(a), gz_piece_margin(b)};
  simplex_foot face = {.direction = gz_first_direction(a, b)};
  *result = (gz_separation){-INFINITY, INFINITY, face.direction, point_of(a), point_of(b)};
  simplex s;
  s.count = 0;
  s.corners[0] = (corner){0};
  double scale = 0;
  for (int step = 0; step < MOST_STEPS && gz_max_norm(face.direction) > 0; step++) {
    corner next = {.on_a = gz_piece_support(a, face.direction),
                   .on_b = gz_piece_support(b, gz_scale(face.direction, -1))};
    graze_vec3 between = gz_sub(next.on_b, next.on_a);
    double gap = gz_dot(between, face.direction) - margins[0] - margins[1];
    if (gap > result->lower) {
      result->lower = gap;
      result->direction = face.direction;
    }
    if (is_met(goal, result) || (step == 0 && is_far_beside(a, b, goal, result))) {
      return;
    }
    if (step == 0) {
      const gz_round *round = a->round ? a->round : b->round;
      scale = 1 / (gz_sum_norm(between) + round->radius + round->half_height + 0x1p-1000);
    }
    next.at = gz_scale(between, scale);
    if (!add_corner(&s, face.weights, &next)) {
      return;
    }
    if (s.count == 4 && holds_origin(&s, face.weights)) {
      note_points(&s, face.weights, margins, result);
    }
    if (result->upper > goal->near) {
      face = nearest_face(&s);
      note_points(&s, face.weights, margins, result);
    }
    if (is_met(goal, result)) {
      return;
    }
  }
}
