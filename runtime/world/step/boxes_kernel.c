// A vector holds x, y and z. Its fourth lane means nothing, but for a quaternion's w.
#include "base/simd_double.h"
#include "world/step/boxes.h"

typedef struct axes {
  gz_d4 x, y, z;
} axes;

// A pose's rotation is unit to 2⁻⁴⁹, so its matrix needs no division: each entry is within 2⁻⁴⁷ of
// the one that world vertices use. This share of the coordinates covers that and all rounding.
static const double PADDING = 0x1p-42, LEAST_PADDING = 0x1p-1020;

GZ_INLINE axes axes_of(gz_d4 q) {
  gz_d4 a = (gz_d4){q[1], q[0], q[3], q[2]} * (gz_d4){-2, 2, -2, 0};
  gz_d4 b = (gz_d4){q[2], q[3], q[0], q[1]} * (gz_d4){-2, 2, 2, 0};
  gz_d4 c = (gz_d4){q[3], q[2], q[1], q[0]} * (gz_d4){-2, -2, 2, 0};
  return (axes){(gz_d4){1, 0, 0, 0} + q[1] * a + q[2] * b,
                (gz_d4){0, 1, 0, 0} - q[0] * a + q[2] * c,
                (gz_d4){0, 0, 1, 0} - q[0] * b - q[1] * c};
}

GZ_INLINE axes sizes_of(axes turn) {
  return (axes){gz_abs_doubles(turn.x), gz_abs_doubles(turn.y), gz_abs_doubles(turn.z)};
}

GZ_INLINE gz_d4 combine(axes turn, graze_vec3 weights) {
  return turn.x * weights.x + turn.y * weights.y + turn.z * weights.z;
}

GZ_INLINE graze_vec3 vec_of(gz_d4 v) {
  return gz_vec(v[0], v[1], v[2]);
}

/// The vector must be followed by another double.
GZ_INLINE gz_d4 lanes_of(const graze_vec3 *v) {
  return gz_load_doubles(v);
}

/// Gives how far the box has moved outward along each axis.
GZ_INLINE gz_d4 set_box(const gz_shape *shape, const graze_pose *pose, double margin,
                        graze_bounds *box) {
  axes turn = axes_of(gz_load_doubles(&pose->rotation));
  gz_d4 position = lanes_of(&pose->position), radius = {0};
  gz_d4 middle = position + combine(turn, shape->center);
  gz_d4 reach = gz_min_doubles(combine(sizes_of(turn), shape->half), radius + shape->radius) +
                (PADDING * (gz_abs_doubles(position) + shape->reach) + (LEAST_PADDING + margin));
  gz_d4 low = middle - reach, high = middle + reach;
  gz_d4 advance = gz_max_doubles(lanes_of(&box->min) - low, high - gz_doubles_of(box->max));
  memcpy(box, &low, sizeof low);
  box->max = vec_of(high);
  return advance;
}

size_t GZ_KERNEL(gz_box_rigid_bodies)(const gz_bodies *bodies, const gz_slot_list *list,
                                      size_t first, gz_boxing *boxing) {
  gz_d4 most = gz_splat_double(boxing->advance);
  graze_bounds *boxes = boxing->boxes;
  const gz_body *slots = bodies->slots.items;
  const uint32_t *listed = list->items;
  size_t place = first;
  for (size_t count = list->count; place < count; place++) {
    const gz_body *body = &slots[listed[place]];
    const gz_shape *shape = body->shape;
    double margin = 0;
    if (place + 4 * GZ_FETCH_AHEAD < count) {
      __builtin_prefetch(&slots[listed[place + 4 * GZ_FETCH_AHEAD]].flags);
      __builtin_prefetch(&boxes[slots[listed[place + 2 * GZ_FETCH_AHEAD]].rank], 1);
    }
    if (!shape || body->flags & (GZ_DEFORMS | GZ_CARRIED | GZ_HAS_PARENT)) {
      gz_fetch_listed(bodies, list, place, GZ_CARRIED | GZ_HAS_PARENT, GZ_PLACEMENT);
      if (!shape) {
        boxes[body->rank] = gz_bounds_empty();
        continue;
      }
      margin = gz_swept_margin(body);
      if (body->flags & GZ_DEFORMS || !(4 * margin <= gz_least_component(shape->half))) {
        break;
      }
      if (body->flags & GZ_CARRIED) {
        assert(boxing->stretched->count < boxing->stretched->capacity);
        boxing->stretched->items[boxing->stretched->count++] = body->rank;
      }
    }
    most = gz_max_doubles(most, set_box(shape, gz_world_pose(body), margin, &boxes[body->rank]));
  }
  boxing->advance = gz_max(gz_max(most[0], most[1]), most[2]);
  return place;
}

GZ_INLINE gz_d4 next_axes(gz_d4 v) {
  return (gz_d4){v[1], v[2], v[0], v[3]};
}

enum {
  AXIS_GROUPS = 5 ///< of three separating axes: a's own, b's, and a's times each of b's
};

/// The gaps between two boxes along each axis, and against it.
typedef struct axis_gaps {
  gz_d4 along[AXIS_GROUPS], against[AXIS_GROUPS];
} axis_gaps;

GZ_INLINE void set_gaps(axis_gaps *gaps, int group, gz_d4 offset, gz_d4 reach) {
  gaps->along[group] = offset - reach;
  gaps->against[group] = -offset - reach;
}

/// For the products of a's three axes with one of b's, in the order z, x, y. b reaches `reach_b`
/// along them.
GZ_INLINE void set_edge_gaps(axis_gaps *gaps, int group, gz_d4 offset, gz_d4 half_a, gz_d4 axis_b,
                             gz_d4 reach_b) {
  gz_d4 next_b = next_axes(axis_b);
  gz_d4 reach_a = half_a * gz_abs_doubles(next_b) + next_axes(half_a) * gz_abs_doubles(axis_b);
  set_gaps(gaps, group, offset * next_b - next_axes(offset) * axis_b,
           reach_a + next_axes(next_axes(reach_b)));
}

GZ_INLINE void find_gaps(const gz_shape *a, const graze_pose *pose_a, const gz_shape *b,
                         const graze_pose *pose_b, axis_gaps *gaps) {
  const gz_d4 conjugate = {-1, -1, -1, 1};
  graze_quat relative = gz_quat_multiply(gz_conjugate(pose_a->rotation), pose_b->rotation);
  gz_d4 turn = {relative.x, relative.y, relative.z, relative.w};
  axes b_in_a = axes_of(turn), a_in_b = axes_of(turn * conjugate), sizes = sizes_of(b_in_a);
  gz_d4 offset = combine(axes_of(gz_load_doubles(&pose_a->rotation) * conjugate),
                         gz_sub(pose_b->position, pose_a->position)) +
                 (combine(b_in_a, b->center) - lanes_of(&a->center));
  gz_d4 half_a = lanes_of(&a->half);
  graze_vec3 half_b = b->half;
  set_gaps(gaps, 0, offset, half_a + combine(sizes, half_b));
  set_gaps(gaps, 1, combine(a_in_b, vec_of(offset)),
           lanes_of(&b->half) + combine(sizes_of(a_in_b), a->half));
  set_edge_gaps(gaps, 2, offset, half_a, b_in_a.x, sizes.z * half_b.y + sizes.y * half_b.z);
  set_edge_gaps(gaps, 3, offset, half_a, b_in_a.y, sizes.x * half_b.z + sizes.z * half_b.x);
  set_edge_gaps(gaps, 4, offset, half_a, b_in_a.z, sizes.y * half_b.x + sizes.x * half_b.y);
}

GZ_INLINE double widest_of(const axis_gaps *gaps) {
  gz_d4 widest = gz_splat_double(-INFINITY);
  GZ_UNROLL
  for (int group = 0; group < AXIS_GROUPS; group++) {
    widest = gz_max_doubles(widest, gz_max_doubles(gaps->along[group], gaps->against[group]));
  }
  return gz_max(widest[0], gz_max(widest[1], widest[2]));
}

// No axis is longer than 1, so a gap along it is never more than the distance.
double GZ_KERNEL(gz_gap_of_boxes)(const gz_body *a, const gz_body *b, const graze_pose *starts) {
  const graze_pose *pose_a = gz_world_pose(a), *pose_b = gz_world_pose(b);
  axis_gaps gaps;
  find_gaps(a->shape, pose_a, b->shape, pose_b, &gaps);
  if (starts) {
    axis_gaps first;
    find_gaps(a->shape, &starts[0], b->shape, &starts[1], &first);
    GZ_UNROLL
    for (int group = 0; group < AXIS_GROUPS; group++) {
      gaps.along[group] = gz_min_doubles(gaps.along[group], first.along[group]);
      gaps.against[group] = gz_min_doubles(gaps.against[group], first.against[group]);
    }
  }
  double magnitude = a->shape->reach + b->shape->reach +
                     gz_sum_norm(vec_of(gz_abs_doubles(lanes_of(&pose_a->position)) +
                                        gz_abs_doubles(lanes_of(&pose_b->position))));
  return widest_of(&gaps) - 4 * (PADDING * magnitude + LEAST_PADDING);
}
