// Waves, bends and twists, for four vertices at a time. As in builtins.c, each adds a displacement.
#include "base/simd_double.h"
#include "deform/deformer.h"
#include "geometry/trig.h"

enum {
  RUN = 16 ///< groups of four whose sines are taken together, since each is a long chain
};

typedef struct points {
  gz_d4 x, y, z;
} points;

/// The part of the axis over which a bend or a twist is spread.
typedef struct span {
  double from, to;
  double anchor; ///< the cross-section that stays put: the one nearest to the origin
} span;

/// Four consecutive vertices of a batch. At its end, the spare lanes repeat the last.
typedef struct group {
  points from;
  gz_d4 s, weight; ///< along the axis, and in the region
  size_t first;
} group;

/// `ids` may be NULL.
GZ_INLINE points gather(const graze_vec3 *all, const uint32_t *ids, size_t first, size_t count) {
  const graze_vec3 *p[4];
  GZ_UNROLL
  for (size_t i = 0; i < 4; i++) {
    size_t place = first + i < count ? first + i : count - 1;
    p[i] = &all[ids ? ids[place] : place];
  }
  return (points){{p[0]->x, p[1]->x, p[2]->x, p[3]->x},
                  {p[0]->y, p[1]->y, p[2]->y, p[3]->y},
                  {p[0]->z, p[1]->z, p[2]->z, p[3]->z}};
}

GZ_INLINE gz_d4 choose(gz_l4 mask, gz_d4 yes, gz_d4 no) {
  return (gz_d4)((mask & (gz_l4)yes) | (~mask & (gz_l4)no));
}

GZ_INLINE points splat(graze_vec3 v) {
  return (points){gz_splat_double(v.x), gz_splat_double(v.y), gz_splat_double(v.z)};
}

GZ_INLINE points minus(points a, points b) {
  return (points){a.x - b.x, a.y - b.y, a.z - b.z};
}

GZ_INLINE gz_d4 dot(points a, points b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

GZ_INLINE points shifted(points point, points direction, gz_d4 distance) {
  return (points){point.x + direction.x * distance, point.y + direction.y * distance,
                  point.z + direction.z * distance};
}

GZ_INLINE gz_d4 clamp_to(const span *spread, gz_d4 s) {
  return gz_min_doubles(gz_max_doubles(s, gz_splat_double(spread->from)),
                        gz_splat_double(spread->to));
}

static span span_of(const graze_deformation *d, graze_bounds rest) {
  double middle = gz_dot(gz_sub(gz_bounds_center(rest), d->origin), d->axis);
  double half = gz_dot(gz_bounds_half(rest), gz_abs(d->axis));
  span spread = {isinf(d->from) ? middle - half : d->from, isinf(d->to) ? middle + half : d->to, 0};
  spread.anchor = gz_min(gz_max(0, spread.from), spread.to);
  return spread;
}

/// A wave's phase, or the point's share of a twist's angle or of half a bend's.
GZ_INLINE gz_d4 degrees_at(graze_deformation_kind kind, const graze_deformation *d, double time,
                           const span *spread, gz_d4 s) {
  if (kind == GRAZE_DEFORM_WAVE) {
    return (d->phase - 360 * (time / d->period)) + 360 / d->wavelength * s;
  }
  gz_d4 arc = clamp_to(spread, s) - spread->anchor;
  return (kind == GRAZE_DEFORM_BEND ? d->angle / 2 : d->angle) *
         (arc / (spread->to - spread->from));
}

// The axis becomes a circular arc of the same length, and goes straight on beyond the span. Half
// angles keep this accurate for the gentlest bend.
GZ_INLINE points bend(const graze_deformation *d, const span *spread, const group *four,
                      gz_d4 half_sine, gz_d4 half_cosine) {
  double half_curvature = d->angle / 2 * GZ_RADIANS_PER_DEGREE / (spread->to - spread->from);
  gz_d4 height = dot(minus(four->from, splat(d->origin)), splat(d->direction));
  gz_d4 arc = clamp_to(spread, four->s) - spread->anchor,
        beyond = four->s - clamp_to(spread, four->s);
  gz_d4 chord = choose(gz_abs_doubles(half_sine) > 0x1p-30, half_sine / half_curvature, arc);
  gz_d4 sine = 2 * half_sine * half_cosine, versine = 2 * half_sine * half_sine;
  points point = shifted(four->from, splat(d->axis),
                         chord * half_cosine - arc - height * sine - beyond * versine);
  return shifted(point, splat(d->direction), chord * half_sine - height * versine + beyond * sine);
}

GZ_INLINE points twist(const graze_deformation *d, const group *four, gz_d4 sine, gz_d4 cosine) {
  points axis = splat(d->axis), arm = shifted(minus(four->from, splat(d->origin)), axis, -four->s);
  points across = {axis.y * arm.z - axis.z * arm.y, axis.z * arm.x - axis.x * arm.z,
                   axis.x * arm.y - axis.y * arm.x};
  return shifted(shifted(four->from, arm, cosine - 1), across, sine);
}

/// As gz_region_weight, to the bit.
GZ_INLINE gz_d4 weigh(const graze_region *region, points rest) {
  gz_d4 inside;
  if (region->kind == GRAZE_REGION_BOX) {
    points low = minus(rest, splat(region->box.min)), high = minus(splat(region->box.max), rest);
    inside =
        gz_min_doubles(gz_min_doubles(gz_min_doubles(low.x, high.x), gz_min_doubles(low.y, high.y)),
                       gz_min_doubles(low.z, high.z));
  } else {
    points offset = minus(rest, splat(region->center));
    gz_d4 squares = dot(offset, offset);
    inside = region->radius -
             (gz_d4){sqrt(squares[0]), sqrt(squares[1]), sqrt(squares[2]), sqrt(squares[3])};
  }
  gz_d4 part = inside / region->falloff;
  gz_d4 weight =
      choose(inside >= region->falloff, gz_splat_double(1), part * part * (3 - 2 * part));
  return choose(inside >= 0, weight, gz_splat_double(0));
}

GZ_INLINE gz_d4 blend(gz_d4 from, gz_d4 to, gz_d4 weight) {
  return choose(weight == 1, to, choose(weight == 0, from, from + (to - from) * weight));
}

GZ_INLINE void store(const graze_vertex_batch *batch, const group *four, points to) {
  if (gz_nonzero_doubles(four->weight - 1)) {
    to = (points){blend(four->from.x, to.x, four->weight), blend(four->from.y, to.y, four->weight),
                  blend(four->from.z, to.z, four->weight)};
  }
  GZ_UNROLL
  for (size_t i = 0; i < 4; i++) {
    if (four->first + i < batch->count) {
      batch->positions[four->first + i] = gz_vec(to.x[i], to.y[i], to.z[i]);
    }
  }
}

/// `kind` is the moment's, as a constant.
GZ_INLINE bool curve(graze_deformation_kind kind, const gz_deformer_state *moment, span spread,
                     graze_vertex_batch batch) {
  const graze_deformation numbers = moment->numbers, *d = &numbers; // which no store can change
  const double time = moment->time;
  bool reached = false;
  for (size_t first = 0; first < batch.count;) {
    group run[RUN];
    gz_d4 degrees[RUN], sines[RUN], cosines[RUN];
    size_t count = 0;
    for (; first < batch.count && count < RUN; first += 4) {
      gz_d4 weight = d->region.kind == GRAZE_REGION_ALL
                         ? gz_splat_double(1)
                         : weigh(&d->region, gather(batch.rest, batch.ids, first, batch.count));
      if (gz_nonzero_doubles(weight)) {
        points from = gather(batch.positions, NULL, first, batch.count);
        run[count] =
            (group){from, dot(minus(from, splat(d->origin)), splat(d->axis)), weight, first};
        degrees[count] = degrees_at(kind, d, time, &spread, run[count].s);
        count++;
      }
    }
    reached |= count > 0;
    count = kind == GRAZE_DEFORM_WAVE || spread.from < spread.to ? count : 0;
    GZ_KERNEL(gz_sin_cos_many)((double *)degrees, 4 * count, (double *)sines, (double *)cosines);
    for (size_t i = 0; i < count; i++) {
      store(&batch, &run[i],
            kind == GRAZE_DEFORM_WAVE
                ? shifted(run[i].from, splat(d->direction), d->amplitude * sines[i])
            : kind == GRAZE_DEFORM_BEND ? bend(d, &spread, &run[i], sines[i], cosines[i])
                                        : twist(d, &run[i], sines[i], cosines[i]));
    }
  }
  return reached;
}

bool GZ_KERNEL(gz_curve_batch)(const gz_deformer_state *moment, graze_bounds rest_bounds,
                               const graze_vertex_batch *batch) {
  span spread = span_of(&moment->numbers, rest_bounds);
  graze_deformation_kind kind = moment->numbers.kind;
  assert(gz_is_curving(kind));
  return kind == GRAZE_DEFORM_WAVE   ? curve(GRAZE_DEFORM_WAVE, moment, spread, *batch)
         : kind == GRAZE_DEFORM_BEND ? curve(GRAZE_DEFORM_BEND, moment, spread, *batch)
                                     : curve(GRAZE_DEFORM_TWIST, moment, spread, *batch);
}
