// The nearest point of an unevenly scaled torus, by Newton's method in its two angles. Around the
// tube the distance has up to two minima, so it starts from each quarter.
#include "query/round/under.h"

enum {
  MOST_STEPS = 24,
  MOST_RETREATS = 8,
};

/// In radians. A step shorter than the second leaves under 2⁻³⁶ of the radius to gain.
static const double LONGEST_STEP = 0.7, SHORTEST_STEP = 0x1p-18;

/// A point of the surface, by its directions around the axis and around the tube.
typedef struct torus_point {
  gz_vec2 heading, tube;
  graze_vec3 offset; ///< from the point that is sought for, in units of the tube's radius
} torus_point;

typedef struct torus_search {
  const gz_round *torus;
  graze_vec3 center; ///< as an `offset`
  double ring;       ///< its radius, in the same units
} torus_search;

static graze_vec3 revolved(const torus_search *s, double across, double up, gz_vec2 heading) {
  return gz_round_vector(s->torus, gz_revolve((gz_vec2){across, up}, heading));
}

static torus_point place_at(const torus_search *s, gz_vec2 heading, gz_vec2 tube) {
  return (torus_point){heading, tube,
                       gz_add(s->center, revolved(s, s->ring + tube.x, tube.y, heading))};
}

static gz_vec2 turned(gz_vec2 v, double tangent) {
  return gz_unit2((gz_vec2){v.x - tangent * v.y, v.y + tangent * v.x});
}

/// Around the axis and around the tube. Where the distance curves downward, it still goes downhill.
static gz_vec2 newton_step(const torus_search *s, const torus_point *at) {
  graze_vec3 out = revolved(s, 1, 0, at->heading), up = s->torus->axes[2];
  graze_vec3 along = revolved(s, 1, 0, (gz_vec2){-at->heading.y, at->heading.x});
  double arm = s->ring + at->tube.x;
  graze_vec3 u = gz_scale(along, arm),
             v = gz_sub(gz_scale(up, at->tube.x), gz_scale(out, at->tube.y));
  double outward = gz_dot(at->offset, out), slope_u = gz_dot(at->offset, u);
  double uu = gz_max(gz_dot(u, u) - arm * outward, gz_dot(u, u) / 16 + 0x1p-200);
  double uv = gz_dot(u, v) - at->tube.y * gz_dot(at->offset, along);
  double vv = gz_dot(v, v) - at->tube.x * outward - at->tube.y * gz_dot(at->offset, up);
  double around = (uv * slope_u / uu - gz_dot(at->offset, v)) / (fabs(vv - uv * uv / uu) + 0x1p-40);
  around = gz_min(gz_max(around, -LONGEST_STEP), LONGEST_STEP);
  return (gz_vec2){gz_min(gz_max(-(slope_u + uv * around) / uu, -LONGEST_STEP), LONGEST_STEP),
                   around};
}

static torus_point descend(const torus_search *s, torus_point at) {
  for (int steps = 0; steps < MOST_STEPS; steps++) {
    gz_vec2 step = newton_step(s, &at);
    for (int retreats = 0;; retreats++) {
      if (fabs(step.x) + fabs(step.y) < SHORTEST_STEP || retreats == MOST_RETREATS) {
        return at;
      }
      torus_point next = place_at(s, turned(at.heading, step.x), turned(at.tube, step.y));
      if (gz_dot(next.offset, next.offset) < gz_dot(at.offset, at.offset)) {
        at = next;
        break;
      }
      step = (gz_vec2){step.x / 3, step.y / 3};
    }
  }
  return at;
}

gz_round_foot gz_foot_in_torus(const gz_round *torus, graze_vec3 point) {
  torus_search s = {torus, gz_scale(gz_sub(torus->center, point), 1 / torus->radius),
                    torus->ring_radius / torus->radius};
  graze_vec3 own = gz_round_own_vector(torus, gz_scale(s.center, -1));
  gz_vec2 heading = gz_unit2((gz_vec2){own.x, own.y});
  gz_vec2 tube = gz_unit2((gz_vec2){gz_norm2((gz_vec2){own.x, own.y}) - s.ring, own.z});
  graze_vec3 best = {INFINITY, 0, 0};
  for (int quarter = 0; quarter < 4; quarter++, tube = (gz_vec2){-tube.y, tube.x}) {
    graze_vec3 offset = descend(&s, place_at(&s, heading, tube)).offset;
    best = gz_dot(offset, offset) < gz_dot(best, best) ? offset : best;
  }
  gz_round_foot foot = gz_round_foot_of(torus, gz_add(point, gz_scale(best, torus->radius)));
  foot.height = -gz_norm(best) * torus->radius;
  return foot;
}
