// Peaks of depth within the other shape, which no point of its surface shows: the middle of a
// duplicate, or of a solid that the other swallows.
#include "query/depth/search.h"
#include "query/inside.h"

enum {
  SEEDS = 12, ///< from the contact, and as many from all the triangles
  SEEDED_SHELLS = 64,
  MOST_CELLS = 500,
  /// Cells this many times smaller than the whole are split only if the depth is of their size.
  COARSEST = 12,
  CLIMB_SEEDS = 8,
};

static graze_status both_hold(const gz_depth_search *s, graze_vec3 point, bool *within) {
  GZ_TRY(gz_contains(s->context, s->other, point, within));
  return *within ? gz_boundary_holds(s->context, s->solid, point, within) : GRAZE_OK;
}

/// Tries the middle of the chord that runs in from one of the mesh's triangles.
static graze_status try_behind(gz_depth_search *s, uint32_t id) {
  gz_triangle triangle = gz_world_triangle(&s->solid->solid.instance, id);
  gz_face face = gz_face_of(&triangle);
  const graze_vec3 *corners = triangle.corners;
  graze_vec3 middle = gz_lerp(gz_lerp(corners[0], corners[1], 0.5), corners[2], 1.0 / 3);
  for (int side = -1; side <= 1 && face.width > 0 && !gz_depth_is_settled(s); side += 2) {
    graze_vec3 inward = gz_scale(face.normal, side);
    graze_vec3 start = gz_add(middle, gz_scale(inward, gz_depth_threshold(s)));
    bool within = false;
    GZ_TRY(side == s->solid->facing[id] ? GRAZE_OK : both_hold(s, start, &within));
    double chord = within ? gz_boundary_ray(s->solid, start, inward, INFINITY) : INFINITY;
    if (chord == INFINITY) {
      continue;
    }
    // Midway, or else nearer, where the other shape is likelier to be.
    graze_vec3 point = gz_lerp(middle, gz_add(start, gz_scale(inward, chord)), 0.5);
    GZ_TRY(both_hold(s, point, &within));
    point = within ? point : start;
    gz_depth_note(s, point, gz_sample_depth(s->solid, point).depth);
  }
  return gz_check_interrupt();
}

graze_status gz_search_contact(gz_depth_search *s) {
  GZ_TRY(gz_find_met(s));
  const uint64_t *pairs = s->context->depth->met.items;
  size_t count = s->context->depth->met.count;
  double before = s->depth;
  for (size_t i = 0, seeds = count < SEEDS ? count : SEEDS; i < seeds; i++) {
    graze_triangle_pair pair = gz_pair_of_key(pairs[i * count / seeds]);
    GZ_TRY(try_behind(s, s->solid_is_a ? pair.a : pair.b));
  }
  return s->depth > before ? gz_climb(s, s->point) : GRAZE_OK;
}

graze_status gz_search_seeds(gz_depth_search *s) {
  const gz_closure *closure = s->solid->solid.closure;
  uint64_t total = s->solid->solid.instance.tree->mesh->triangle_count;
  for (uint64_t i = 0, seeds = total < SEEDS ? total : SEEDS; i < seeds; i++) {
    GZ_TRY(try_behind(s, (uint32_t)(i * total / seeds)));
  }
  for (uint32_t i = 1; i < closure->shell_count && i < SEEDED_SHELLS; i++) {
    GZ_TRY(try_behind(s, closure->shells[i].triangle));
  }
  return s->has_point ? gz_climb(s, s->point) : GRAZE_OK;
}

/// Where a peak that matters may be, in the solid's frame.
static graze_bounds region_of(const gz_depth_search *s) {
  const gz_instance *solid = &s->solid->solid.instance;
  graze_bounds own =
      gz_bounds_grow(gz_tight_bounds(solid->tree), -gz_max(s->floor, s->depth) - s->noise);
  gz_transform relative = gz_transform_of(
      graze_pose_compose(graze_pose_inverse(solid->transform.pose), s->other->transform.pose));
  graze_bounds around = gz_transform_bounds(&relative, gz_tight_bounds(s->other->tree));
  return (graze_bounds){gz_vec_max(own.min, around.min), gz_vec_min(own.max, around.max)};
}

/// The deepest cell centres so far, no two of them close: where the climbs start.
typedef struct seed_set {
  graze_vec3 points[CLIMB_SEEDS];
  double depths[CLIMB_SEEDS];
} seed_set;

static void offer_seed(seed_set *seeds, graze_vec3 point, double depth) {
  int rival = 0;
  for (int i = 0; i < CLIMB_SEEDS; i++) {
    if (seeds->depths[i] > 0 && gz_norm(gz_sub(point, seeds->points[i])) < seeds->depths[i] / 2) {
      rival = i;
      break;
    }
    rival = seeds->depths[i] < seeds->depths[rival] ? i : rival;
  }
  if (depth > seeds->depths[rival]) {
    seeds->points[rival] = point;
    seeds->depths[rival] = depth;
  }
}

/// Notes the cell's centre. Depth changes no faster than position, which bounds the rest.
static graze_status may_hold_deeper(gz_depth_search *s, const gz_instance *caps, graze_bounds cell,
                                    seed_set *seeds, bool *may) {
  graze_vec3 center =
      gz_transform_point(&s->solid->solid.instance.transform, gz_bounds_center(cell));
  double radius = gz_norm(gz_bounds_half(cell)), threshold = gz_depth_threshold(s);
  bool within;
  GZ_TRY(gz_boundary_holds(s->context, s->solid, center, &within));
  // No distance is needed exactly that would not change what becomes of the cell.
  double depth =
      within ? gz_boundary_nearest(s->solid, center, INFINITY, threshold - radius).distance
      : radius > threshold
          ? -gz_boundary_nearest(s->solid, center, radius - threshold, radius - threshold).distance
          : 0;
  *may = depth + radius > threshold + s->noise;
  within = false;
  GZ_TRY(*may ? gz_contains(s->context, s->other, center, &within) : GRAZE_OK);
  if (within && depth > 0) {
    gz_depth_note(s, center, depth);
    offer_seed(seeds, center, depth);
  } else if (*may && !within) {
    *may = gz_nearest_within(s->other, center, radius, radius).distance < radius ||
           (caps->tree && gz_nearest_within(caps, center, radius, radius).distance < radius);
  }
  return gz_check_interrupt();
}

static graze_status push_halves(gz_depth_memory *memory, graze_bounds cell) {
  graze_vec3 half = gz_bounds_half(cell);
  int axis = half.x >= half.y && half.x >= half.z ? 0 : half.y >= half.z ? 1 : 2;
  graze_vec3 shift = gz_scale(gz_vec(axis == 0, axis == 1, axis == 2), gz_component(half, axis));
  GZ_TRY(GZ_PUSH(&memory->cells, (graze_bounds){cell.min, gz_sub(cell.max, shift)}));
  return GZ_PUSH(&memory->cells, (graze_bounds){gz_add(cell.min, shift), cell.max});
}

graze_status gz_search_cells(gz_depth_search *s, bool *proved) {
  s->precision = GZ_PEAK_PRECISION;
  graze_bounds region = region_of(s);
  double coarse = gz_norm(gz_bounds_half(region)) / COARSEST;
  *proved = !gz_bounds_overlap(region, region);
  // For a small depth, cells would have to follow every flush face.
  if (*proved || gz_max(s->floor, s->depth) < coarse) {
    return GRAZE_OK;
  }
  gz_solid other;
  GZ_TRY(gz_solid_of(s->other, &other));
  gz_depth_memory *memory = s->context->depth;
  memory->cells.count = 0;
  GZ_TRY(GZ_PUSH(&memory->cells, region));
  seed_set seeds = {0};
  bool left_some = false;
  for (size_t i = 0; i < memory->cells.count && i < MOST_CELLS && !gz_depth_is_settled(s); i++) {
    graze_bounds cell = memory->cells.items[i];
    double radius = gz_norm(gz_bounds_half(cell));
    bool may, splits = radius > coarse || 2 * gz_depth_threshold(s) > radius;
    GZ_TRY(may_hold_deeper(s, &other.caps, cell, &seeds, &may));
    GZ_TRY(may && splits ? push_halves(memory, cell) : GRAZE_OK);
    left_some |= may && !splits;
  }
  *proved = !left_some && memory->cells.count <= MOST_CELLS &&
            (s->floor == 0 || s->depth * (1 + s->precision) <= s->floor);
  GZ_TRY(s->has_point ? gz_climb(s, s->point) : GRAZE_OK);
  for (int i = 0; i < CLIMB_SEEDS; i++) {
    GZ_TRY(seeds.depths[i] > s->depth / 2 ? gz_climb(s, seeds.points[i]) : GRAZE_OK);
  }
  return GRAZE_OK;
}
