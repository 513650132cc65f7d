#include "contact/burial_peaks.h"

enum {
  CLIMB_HALVINGS = 8,
  MOST_CLIMB_MOVES = 24,
};

gz_burial_peak *gz_find_peak(const gz_burial *burial, uint32_t own, uint32_t other, int side) {
  for (size_t i = burial->memory->peaks.count; i-- > 0;) {
    gz_burial_peak *known = &burial->memory->peaks.items[i];
    if (known->own == own && known->other == other && known->side == side) {
      return known;
    }
  }
  return NULL;
}

static gz_burial_peak *peak_at(const gz_burial *burial, uint32_t triangle, gz_patch_foot foot) {
  return gz_find_peak(burial, burial->own->regions[triangle], foot.region, foot.side);
}

double gz_allowed_burial(const gz_burial *burial, uint32_t own, uint32_t other) {
  const gz_burial_goal *goal = burial->goal;
  return !goal->allowance ? -1
         : burial->side   ? goal->allowance(goal->data, other, own)
                          : goal->allowance(goal->data, own, other);
}

typedef struct buried_point {
  const gz_burial *burial;
  uint32_t own;
  double depth;
} buried_point;

static bool allows_point(const void *data, uint32_t other) {
  const buried_point *point = data;
  return gz_allowed_burial(point->burial, point->own, other) >= point->depth;
}

void gz_prefer_allowed_region(const gz_burial *burial, uint32_t own, graze_vec3 point,
                              gz_patch_foot *foot) {
  buried_point buried = {burial, own, foot->distance};
  if (!burial->goal || burial->goal->lenience == 0 || allows_point(&buried, foot->region)) {
    return;
  }
  gz_patch_query query = burial->patch;
  query.takes = allows_point;
  query.data = &buried;
  query.limit = foot->distance * (1 + burial->goal->lenience);
  gz_patch_foot other = GZ_DISPATCH(gz_nearest_on_patch)(burial->other, &query, point, 0);
  foot->region = other.distance < query.limit ? other.region : foot->region;
}

gz_patch_foot gz_probe_burial(gz_burial *burial, uint32_t triangle, graze_vec3 point,
                              double floor) {
  if (!gz_shell_may_hold(burial->other, burial->patch.shell, burial->material, point)) {
    return (gz_patch_foot){0};
  }
  graze_vec3 at_rest;
  if (burial->folded) {
    gz_surface_point place = {.triangle = triangle};
    gz_triangle corners = gz_placed_triangle(burial->own, triangle);
    gz_corner_weights(&corners, point, place.weights);
    at_rest = gz_rest_point(burial->own->mesh, &place);
  }
  burial->patch.rest_point = burial->folded ? &at_rest : NULL;
  gz_patch_foot foot =
      GZ_DISPATCH(gz_nearest_on_patch)(burial->other, &burial->patch, point, floor);
  burial->patch.rest_point = NULL;
  foot.side = burial->material == 0 || foot.side == burial->material ? foot.side : 0;
  if (foot.side && burial->material != 0 && !burial->folded) {
    gz_prefer_allowed_region(burial, burial->own->regions[triangle], point, &foot);
  }
  // The rim only lessens a depth, so it is of no account where that is no record anyway.
  const gz_burial_peak *known = burial->material == 0 ? peak_at(burial, triangle, foot) : NULL;
  if (burial->material == 0 && foot.side && !(known && foot.distance <= known->depth)) {
    foot.distance = gz_distance_to_rim(burial->other, &foot);
  }
  return foot;
}

graze_status gz_note_burial(gz_burial *burial, uint32_t triangle, graze_vec3 point,
                            gz_patch_foot foot) {
  if (foot.side == 0) {
    return GRAZE_OK;
  }
  gz_burial_peak found = {burial->own->regions[triangle],
                          foot.region,
                          triangle,
                          foot.side,
                          foot.distance,
                          point,
                          {point, point},
                          false};
  gz_burial_peak *known = peak_at(burial, triangle, foot);
  if (!known) {
    return GZ_PUSH(&burial->memory->peaks, found);
  }
  found.bounds = known->bounds = gz_bounds_add(known->bounds, point);
  *known = found.depth > known->depth ? found : *known;
  return GRAZE_OK;
}

void gz_climb_peak(gz_burial *burial, gz_burial_peak *top) {
  gz_triangle triangle = gz_placed_triangle(burial->own, top->triangle);
  double weights[3], stride = 0.25;
  gz_corner_weights(&triangle, top->point, weights);
  for (int halvings = 0, moves = 0; halvings < CLIMB_HALVINGS && moves < MOST_CLIMB_MOVES;) {
    bool moved = false;
    for (int way = 0; way < 6 && !moved; way++) {
      int from = way % 3, to = (from + 1 + way / 3) % 3;
      double share = gz_min(stride, weights[from]);
      graze_vec3 point =
          gz_add(top->point, gz_scale(gz_sub(triangle.corners[to], triangle.corners[from]), share));
      gz_patch_foot foot = share > 0 ? gz_probe_burial(burial, top->triangle, point, top->depth)
                                     : (gz_patch_foot){0};
      moved = foot.side == top->side && foot.distance > top->depth && foot.region == top->other;
      if (moved) {
        weights[from] -= share;
        weights[to] += share;
        top->point = point;
        top->depth = foot.distance;
      }
    }
    moves += moved;
    halvings += !moved;
    stride = moved ? stride : stride / 2;
  }
}
