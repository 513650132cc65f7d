// Uphill to a peak of depth. Near a point, depth is the least of the distances to a few faces, and
// the highest place under their planes is a linear program in position and depth. The dual simplex
// method solves it, taking as each new constraint the face nearest to the last solution.
#include "query/depth/search.h"
#include "query/inside.h"

enum {
  MOST_STRIDES = 40, ///< each may deepen by half, so these span a ratio of ten million
  SHORT_STRIDES = 4, ///< that together go as far as one
  MOST_PIVOTS = 48,  ///< a finely cut ball, with a new face at each, needs about 30
  MOST_ROUNDS = 96,  ///< of a climb within two shapes, whose strides double or shrink fourfold
};

/// Lengths are in units of the depth where a stride starts. So this keeps it within the solid.
static const double STRIDE = 0.5;

/// Between parallel faces a whole plane is deepest, and the method could cycle among its corners.
/// This slight tilt of the objective singles one out.
static const double TILT[3] = {0.36 * 0x1p-36, 0.48 * 0x1p-36, 0.8 * 0x1p-36};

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
    b.columns[axis][axis] = gz_component(uphill, axis) + TILT[axis] < 0 ? -1 : 1;
    b.columns[axis][3] = b.columns[axis][axis] * gz_component(uphill, axis);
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

/// What easing one of the constraints would gain.
static double price(const basis *b, int i) {
  const double *column = b->columns[i];
  return column[3] + (TILT[0] * column[0] + TILT[1] * column[1] + TILT[2] * column[2]);
}

static bool pivot(basis *b, const constraint *entering) {
  double shares[4] = {0};
  int leaving = -1;
  for (int i = 0; i < 4; i++) {
    for (int k = 0; k < 4; k++) {
      shares[i] += entering->row[k] * b->columns[i][k];
    }
    if (shares[i] > 0x1p-30 &&
        (leaving < 0 || price(b, i) * shares[leaving] < price(b, leaving) * shares[i])) {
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

/// A stride in units of `unit`, which is at most the start's depth.
static gz_depth_sample stride(const gz_boundary *solid, gz_depth_sample start, double unit,
                              double noise) {
  const gz_transform *frame = &solid->solid.instance.transform;
  gz_depth_sample best = start;
  basis b = first_basis(gz_unrotate(frame, start.uphill));
  for (int pivots = 0; pivots < MOST_PIVOTS; pivots++) {
    graze_vec3 step = gz_vec(solution(&b, 0), solution(&b, 1), solution(&b, 2));
    double hoped = solution(&b, 3) * unit + (start.depth - unit);
    constraint broken;
    if (!oversteps(step, &broken)) {
      gz_depth_sample tried =
          gz_sample_depth(solid, gz_add(start.point, gz_rotate(frame, gz_scale(step, unit))));
      best = tried.depth > best.depth ? tried : best;
      broken = under_plane(step, (tried.depth - (start.depth - unit)) / unit,
                           gz_unrotate(frame, tried.uphill));
    }
    if (best.depth >= hoped - noise / 16 || !pivot(&b, &broken)) {
      break;
    }
  }
  return best;
}

gz_depth_sample gz_stride(const gz_boundary *solid, gz_depth_sample start, double enough,
                          double noise) {
  gz_depth_sample best = stride(solid, start, start.depth, noise), here = start;
  // Behind a concave edge the depth curves up from its planes, which then cut off deeper points.
  // The error falls with the square of a stride's length.
  for (int i = 0; i < SHORT_STRIDES && best.depth <= enough; i++) {
    double before = here.depth;
    here = stride(solid, here, start.depth / SHORT_STRIDES, noise / SHORT_STRIDES);
    best = here.depth > best.depth ? here : best;
    if (here.depth <= before + noise / SHORT_STRIDES) {
      break;
    }
  }
  return best;
}

graze_status gz_climb(gz_depth_search *s, graze_vec3 from) {
  gz_depth_sample here = gz_sample_depth(s->solid, from);
  if (here.depth <= 4 * s->noise) {
    return GRAZE_OK;
  }
  for (int strides = 0; strides < MOST_STRIDES && !gz_depth_is_settled(s); strides++) {
    gz_depth_sample next = stride(s->solid, here, here.depth, s->noise);
    bool in_other = next.depth > here.depth;
    if (in_other) {
      GZ_TRY(gz_contains(s->context, s->other, next.point, &in_other));
    }
    // A peak beyond the other shape is no matter: the way there crosses its surface.
    if (!in_other) {
      break;
    }
    gz_depth_note(s, next.point, next.depth);
    if (next.depth <= here.depth + s->noise) {
      break;
    }
    here = next;
    GZ_TRY(gz_check_interrupt());
  }
  return GRAZE_OK;
}

typedef struct overlap_climb {
  gz_context *context;
  const gz_boundary *solid;
  const gz_instance *other;
  double tolerance;
} overlap_climb;

/// A stride in units of `unit`, and depths from the start's. A solution that is not in the other
/// shape is cut off by the plane at its foot, so the planes are true only for a short stride.
static graze_status stride_in_overlap(const overlap_climb *c, double unit, gz_depth_sample *best) {
  const gz_transform *frame = &c->solid->solid.instance.transform;
  gz_depth_sample start = *best;
  basis b = first_basis(gz_unrotate(frame, start.uphill));
  for (int pivots = 0; pivots < MOST_PIVOTS / 2; pivots++) {
    graze_vec3 step = gz_vec(solution(&b, 0), solution(&b, 1), solution(&b, 2));
    double hoped = solution(&b, 3);
    constraint broken;
    if (!oversteps(step, &broken)) {
      gz_depth_sample tried;
      GZ_TRY(gz_sample_overlap(c->context, c->solid, c->other,
                               gz_add(start.point, gz_rotate(frame, gz_scale(step, unit))),
                               &tried));
      *best = tried.depth > best->depth ? tried : *best;
      graze_vec3 foot = gz_scale(gz_unrotate(frame, gz_sub(tried.point, start.point)), 1 / unit);
      graze_vec3 off = gz_sub(step, foot), away = gz_normalize(off);
      broken = under_plane(foot, 1 + (tried.depth - start.depth) / unit,
                           gz_unrotate(frame, tried.uphill));
      double excess =
          hoped - broken.limit + gz_dot(step, gz_vec(broken.row[0], broken.row[1], broken.row[2]));
      if (gz_length(off) > excess || tried.depth == 0) {
        broken = (constraint){{away.x, away.y, away.z, 0}, gz_dot(away, foot)};
      }
    }
    // Most of what there is to gain will do, since another stride follows.
    double left = start.depth + (hoped - 1) * unit - best->depth;
    if (left <= gz_max(c->tolerance / 4, (best->depth - start.depth) / 4) || !pivot(&b, &broken)) {
      break;
    }
  }
  return GRAZE_OK;
}

graze_status gz_climb_overlap(gz_context *context, const gz_boundary *solid,
                              const gz_instance *other, double tolerance, gz_depth_sample *here) {
  overlap_climb climb = {context, solid, other, tolerance};
  double unit = gz_max(here->depth, 16 * tolerance);
  for (int round = 0; round < MOST_ROUNDS && here->depth > 0 && unit > tolerance; round++) {
    gz_depth_sample before = *here;
    GZ_TRY(stride_in_overlap(&climb, unit, here));
    bool went_far = 4 * gz_norm(gz_sub(here->point, before.point)) > unit;
    unit *= went_far && here->depth > before.depth + tolerance * 0x1p-12 ? 2 : 0.25;
    GZ_TRY(gz_check_interrupt());
  }
  return GRAZE_OK;
}

graze_status gz_finish_peak(gz_depth_search *s) {
  double flush = 8 * s->noise;
  if (!s->has_point || !s->other->solid ||
      gz_nearest_within(s->other, s->point, flush, flush).distance < flush) {
    return GRAZE_OK;
  }
  gz_depth_sample here = gz_sample_depth(s->solid, s->point);
  GZ_TRY(gz_climb_overlap(s->context, s->solid, s->other, 0x1p-34 * here.depth + s->noise, &here));
  if (here.depth > s->depth + flush) {
    gz_depth_note(s, here.point, here.depth);
  }
  return GRAZE_OK;
}
