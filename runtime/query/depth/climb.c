// Uphill to a peak of depth. Near a point, depth is the least of the distances to a few faces, and
// the highest place under their planes is a linear program in position and depth. The dual simplex
// method solves it, taking as each new constraint the face nearest to the last solution.
#include "query/depth/sounding.h"
#include "query/inside.h"

enum {
  MOST_STRIDES = 40,
  MOST_PIVOTS = 48,
};

/// Lengths are in units of the depth where a stride starts. So this keeps it within the solid.
static const double STRIDE = 0.5;

/// row · (x, y, z, depth) <= limit
typedef struct constraint {
  double row[4], limit;
} constraint;

/// Four constraints that hold with equality: their limits, and the columns of their inverse.
typedef struct basis {
  double limits[4], columns[4][4];
} basis;

/// Depth can't exceed the height over the plane that faces `point` from its foot.
static constraint under_plane(graze_vec3 point, double depth, graze_vec3 uphill) {
  return (constraint){{-uphill.x, -uphill.y, -uphill.z, 1}, depth - gz_dot(uphill, point)};
}

/// The stride's corner that is farthest uphill.
static basis first_basis(graze_vec3 uphill) {
  basis b = {.limits = {STRIDE, STRIDE, STRIDE, 1}, .columns[3][3] = 1};
  for (int axis = 0; axis < 3; axis++) {
    b.columns[axis][axis] = gz_component(uphill, axis) < 0 ? -1 : 1;
    b.columns[axis][3] = fabs(gz_component(uphill, axis));
  }
  return b;
}

static double solution(const basis *b, int variable) {
  double sum = 0;
  for (int i = 0; i < 4; i++) {
    sum += b->limits[i] * b->columns[i][variable];
  }
  return sum;
}

static bool pivot(basis *b, const constraint *entering) {
  double shares[4] = {0};
  int leaving = -1;
  for (int i = 0; i < 4; i++) {
    for (int k = 0; k < 4; k++) {
      shares[i] += entering->row[k] * b->columns[i][k];
    }
    if (shares[i] > 0x1p-30 &&
        (leaving < 0 || b->columns[i][3] * shares[leaving] < b->columns[leaving][3] * shares[i])) {
      leaving = i;
    }
  }
  if (leaving < 0) {
    return false;
  }
  b->limits[leaving] = entering->limit;
  for (int k = 0; k < 4; k++) {
    b->columns[leaving][k] /= shares[leaving];
    for (int i = 0; i < 4; i++) {
      b->columns[i][k] -= i == leaving ? 0 : shares[i] * b->columns[leaving][k];
    }
  }
  return true;
}

static bool oversteps(graze_vec3 step, constraint *wall) {
  for (int axis = 0; axis < 3; axis++) {
    if (fabs(gz_component(step, axis)) > STRIDE * (1 + 0x1p-20)) {
      *wall = (constraint){.limit = STRIDE};
      wall->row[axis] = gz_component(step, axis) < 0 ? -1 : 1;
      return true;
    }
  }
  return false;
}

typedef struct place {
  graze_vec3 point, uphill;
  double depth;
} place;

static place place_at(const gz_sounding *s, graze_vec3 point) {
  gz_foot foot = gz_nearest_on_surface(&s->solid->placed, point);
  return (place){point, gz_normalize(gz_sub(point, foot.point)), foot.distance};
}

static place stride_from(const gz_sounding *s, place start) {
  place best = start;
  basis b = first_basis(start.uphill);
  for (int pivots = 0; pivots < MOST_PIVOTS; pivots++) {
    graze_vec3 step = gz_vec(solution(&b, 0), solution(&b, 1), solution(&b, 2));
    double hoped = solution(&b, 3) * start.depth;
    constraint broken;
    if (!oversteps(step, &broken)) {
      place tried = place_at(s, gz_add(start.point, gz_scale(step, start.depth)));
      best = tried.depth > best.depth ? tried : best;
      broken = under_plane(step, tried.depth / start.depth, tried.uphill);
    }
    if (best.depth >= hoped - s->noise / 16 || !pivot(&b, &broken)) {
      break;
    }
  }
  return best;
}

graze_status gz_climb(gz_sounding *s, graze_vec3 from) {
  place here = place_at(s, from);
  if (here.depth <= 4 * s->noise) {
    return GRAZE_OK;
  }
  for (int strides = 0; strides < MOST_STRIDES && !gz_sounding_is_over(s); strides++) {
    place next = stride_from(s, here);
    bool in_other = next.depth > here.depth;
    if (in_other && s->other) {
      GZ_TRY(gz_contains(s->scratch, s->other, next.point, &in_other));
    }
    // A peak beyond the other figure is no matter: the way there crosses its surface.
    if (!in_other) {
      break;
    }
    gz_sounding_note(s, next.point, next.depth);
    if (next.depth <= here.depth + s->noise) {
      break;
    }
    here = next;
    GZ_TRY(gz_check_interrupt());
  }
  return GRAZE_OK;
}
