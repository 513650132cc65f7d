// A sheet that goes flat through another never reaches beyond it, and so has no depth at any
// moment. It shows only by leaving on the other side from the one that it came from.
#include "query/depth/depth.h"
#include "query/distance/distance.h"
#include "query/round/round.h"
#include "world/step/pair_test.h"

/// The cosine from a face's normal within which a body is over that face, and not beside it.
static const double OVER_FACE = 0.9;

static bool are_allowed_sheets(const gz_segment *segment) {
  const gz_instance *a = segment->pair->a, *b = segment->pair->b;
  return segment->rule.allows && segment->rule.allowed_depth < INFINITY &&
         !segment->rule.by_regions && a != b && !a->solid && !b->solid && !gz_either_is_round(a, b);
}

/// The side that the smaller body is on. If it is over a face in the plane of `earlier`, that is
/// the face which the side is told by.
static graze_status find_side_at(const gz_segment *segment, const gz_frozen_pair *frozen,
                                 gz_sheet_side earlier, bool *apart, gz_sheet_side *side) {
  bool host_is_a = gz_mesh_size(frozen->a->tree->mesh) >= gz_mesh_size(frozen->b->tree->mesh);
  const gz_instance *host = host_is_a ? frozen->a : frozen->b;
  gz_gap gap;
  GZ_TRY(gz_surface_distance(segment->pair->context, host, host_is_a ? frozen->b : frozen->a,
                             INFINITY, &(gz_hint){0}, &gap));
  double rounding = gz_forgiven_depth(frozen->a, frozen->b) + segment->pair->tolerance;
  *apart = gap.distance > rounding;
  uint32_t id = earlier.sign ? earlier.triangle : gap.triangles.a;
  gz_triangle triangle = gz_world_triangle(host, id);
  graze_vec3 normal = gz_face_of(&triangle).normal;
  double height = gz_dot(gz_sub(gap.point_b, gap.point_a), normal);
  double off_plane = fabs(gz_dot(gz_sub(gap.point_a, triangle.corners[0]), normal));
  if (*apart && fabs(height) > OVER_FACE * gap.distance &&
      off_plane <= segment->rule.allowed_depth + rounding) {
    *side = (gz_sheet_side){id, height > 0 ? 1 : -1};
  }
  return GRAZE_OK;
}

/// Looks as near to a touch at `from` as shows them apart, toward an end of the segment.
static graze_status find_side(const gz_segment *segment, double from, double toward,
                              gz_sheet_side earlier, gz_sheet_side *side) {
  *side = (gz_sheet_side){0};
  bool apart = false;
  for (int halvings = 15; halvings >= 0 && !apart; halvings -= 3) {
    gz_frozen_pair frozen;
    GZ_TRY(gz_freeze(segment->pair, from + ldexp(toward - from, -halvings), &frozen));
    graze_status status = find_side_at(segment, &frozen, earlier, &apart, side);
    gz_thaw(&frozen);
    GZ_TRY(status);
  }
  return GRAZE_OK;
}

graze_status gz_note_arrival(const gz_segment *segment, double fraction) {
  gz_sheet_side *side = &segment->test->result->memory.arrival;
  *side = (gz_sheet_side){0};
  return are_allowed_sheets(segment)
             ? find_side(segment, fraction, segment->interval.from, (gz_sheet_side){0}, side)
             : GRAZE_OK;
}

graze_status gz_has_changed_sides(const gz_segment *segment, double fraction, bool *changed) {
  gz_sheet_side arrival = segment->test->result->memory.arrival, departure = {0};
  GZ_TRY(arrival.sign && are_allowed_sheets(segment)
             ? find_side(segment, fraction, segment->interval.to, arrival, &departure)
             : GRAZE_OK);
  *changed = arrival.sign * departure.sign < 0;
  return GRAZE_OK;
}
