#include "query/round/offset.h"

#include "query/depth/through.h"
#include "query/inside.h"

/// The share of the inradius that an offset may take. That of a solid stops short of its core,
/// since what reaches there may be passing through.
static const double DEEPEST = 1 - 0x1p-10, DEEPEST_IN_SOLID = (1 - 0x1p-10) / GZ_MIDDLE_GAIN;

bool gz_offset_applies(gz_offset_kind kind, const gz_round *round, bool solid) {
  return kind == GZ_ERODED || (kind == GZ_DILATED ? !solid : round->kind == GZ_CYLINDER) ||
         (kind == GZ_SHORTENED && round->kind == GZ_CONE);
}

gz_round gz_offset_round(const gz_round *round, bool solid, gz_offset offset) {
  double most = (solid ? DEEPEST_IN_SOLID : DEEPEST) * gz_round_inradius(round),
         depth = offset.depth / round->most_stretch;
  if (offset.kind == GZ_ERODED || !gz_offset_applies(offset.kind, round, solid)) {
    return gz_round_eroded(round, gz_min(offset.depth / gz_round_sharpness(round), most));
  }
  if (offset.kind == GZ_DILATED) {
    double room = round->kind == GZ_TORUS ? (round->ring_radius - round->radius) / 2 : INFINITY;
    return gz_round_eroded(round, -gz_min(depth, room));
  }
  gz_round moved = *round;
  depth = gz_min(depth, most);
  if (round->kind == GZ_CONE) {
    moved.center = gz_round_point(round, gz_vec(0, 0, depth));
  } else {
    *(offset.kind == GZ_NARROWED ? &moved.radius : &moved.half_height) -= depth;
  }
  return moved;
}

// Along a cone's tip or rim, a stride of half the depth gains half of 1 / sharpness. The nearest
// middle of a stretched ball is as deep as its least radius of curvature.
bool gz_offset_may_lose_middle(const gz_round *round, double depth) {
  if (round->kind == GZ_CONE) {
    return !round->even || 1 + 0.5 / gz_round_sharpness(round) <= GZ_MIDDLE_GAIN;
  }
  double least = round->least_stretch * (round->least_stretch / round->most_stretch);
  return !round->even && depth > DEEPEST_IN_SOLID * least * gz_round_inradius(round);
}

graze_status gz_other_holds(const gz_round_overlap *overlap, graze_vec3 point, bool *holds) {
  gz_instance other = *overlap->other;
  *holds = false;
  return other.solid &&
                 (overlap->kinds == GZ_ALL_ELEMENTS || gz_flat_instance(overlap->other, &other))
             ? gz_contains(overlap->context, &other, point, holds)
             : GRAZE_OK;
}

static graze_vec3 point_of(const gz_piece *piece) {
  return piece->round ? gz_piece_settle(piece, piece->round->center) : piece->triangle.corners[0];
}

/// `surface` is the other body, or its caps.
static graze_status meets_surface(const gz_round_overlap *overlap, const gz_round *round,
                                  const gz_instance *surface, bool *result) {
  gz_piece own;
  gz_set_whole_piece(&own, round);
  gz_element_iterator elements;
  gz_elements_begin(&elements, surface, overlap->kinds,
                    overlap->solid ? gz_box_height : gz_box_surface_gap, round);
  bool meets = false;
  double slack =
      4 * GZ_LOOSE_SHARE * gz_min(overlap->size, round->radius) + gz_box_margin(overlap->other);
  for (uint32_t id; !meets && gz_elements_next(&elements, slack, &id);) {
    gz_element partner;
    gz_place_element(&partner, surface, id);
    const gz_piece *piece = &partner.piece;
    gz_round_tolerance tolerance = gz_tolerance_of(&own, piece, overlap->size, 0);
    // Two convex solids meet if their hulls do, wherever their surfaces cross.
    if (overlap->solid && surface->solid && piece->round && gz_piece_is_convex(&own) &&
        gz_piece_is_convex(piece)) {
      gz_separation hulls;
      gz_separate(&own, piece,
                  &(gz_separation_goal){.near = tolerance.touch / 4, .far = tolerance.noise},
                  &hulls);
      meets = hulls.lower <= tolerance.noise;
      continue;
    }
    GZ_TRY(gz_pieces_within(&own, piece, tolerance, 0, &meets));
    meets = meets || (overlap->solid && gz_round_height(round, point_of(piece)) < 0);
  }
  *result = meets;
  return GRAZE_OK;
}

graze_status gz_round_misses(const gz_round_overlap *overlap, const gz_round *round, bool *misses) {
  gz_piece own;
  gz_set_whole_piece(&own, round);
  gz_instance caps;
  bool meets;
  GZ_TRY(gz_caps_of(overlap->other, &caps));
  GZ_TRY(meets_surface(overlap, round, overlap->other, &meets));
  GZ_TRY(meets || !caps.tree ? GRAZE_OK : meets_surface(overlap, round, &caps, &meets));
  GZ_TRY(meets ? GRAZE_OK : gz_other_holds(overlap, point_of(&own), &meets));
  *misses = !meets;
  return GRAZE_OK;
}

graze_status gz_round_is_shallow(const gz_round_overlap *overlap, const gz_round *round,
                                 double depth, bool *shallow) {
  *shallow = false;
  for (gz_offset_kind kind = 0; kind < GZ_OFFSET_KINDS && !*shallow; kind++) {
    if (gz_offset_applies(kind, round, overlap->solid)) {
      gz_round moved = gz_offset_round(round, overlap->solid, (gz_offset){kind, depth});
      GZ_TRY(gz_round_misses(overlap, &moved, shallow));
    }
  }
  return GRAZE_OK;
}

graze_status gz_offset_misses(gz_context *context, const gz_instance *a, const gz_instance *b,
                              gz_offset offset, bool *misses) {
  *misses = true;
  for (int side = 0; side < 2; side++) {
    const gz_instance *own = side ? b : a;
    const gz_round_parts *parts = gz_round_parts_of(own);
    gz_round_overlap overlap = {context, own->solid, side ? a : b, gz_partners_of(side),
                                gz_smaller_size(a, b)};
    for (uint32_t i = 0; parts && i < parts->count && *misses; i++) {
      gz_round placed, moved = gz_offset_round(&parts->parts[i].round, own->solid, offset);
      gz_place_round(&placed, &moved, &own->transform);
      GZ_TRY(gz_round_misses(&overlap, &placed, misses));
    }
  }
  return GRAZE_OK;
}

static bool changes_any(const gz_instance *instance, gz_offset_kind kind) {
  const gz_round_parts *parts = gz_round_parts_of(instance);
  bool changes = false;
  for (uint32_t i = 0; parts && i < parts->count && !changes; i++) {
    changes = gz_offset_applies(kind, &parts->parts[i].round, instance->solid);
  }
  return changes;
}

graze_status gz_round_shallow_until(gz_context *context, const gz_instance *const moving[2],
                                    const gz_instance *const at_start[2], double depth,
                                    gz_interval interval, double *fraction) {
  bool both = gz_round_parts_of(moving[0]) && gz_round_parts_of(moving[1]);
  *fraction = interval.from;
  for (int i = 0; i < 2 * GZ_OFFSET_KINDS && *fraction < INFINITY; i += both ? 1 : 2) {
    gz_offset offset = {i / 2, depth};
    bool misses = changes_any(moving[0], offset.kind) || changes_any(moving[1], offset.kind);
    GZ_TRY(misses ? gz_offset_misses(context, at_start[i % 2], at_start[!(i % 2)], offset, &misses)
                  : GRAZE_OK);
    double until = interval.from;
    GZ_TRY(misses
               ? gz_sweep_offset(context, moving[i % 2], moving[!(i % 2)], offset, interval, &until)
               : GRAZE_OK);
    *fraction = gz_max(*fraction, until);
  }
  return GRAZE_OK;
}
