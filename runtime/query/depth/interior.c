// Peaks of depth within the other figure, which no point of its surface shows: the middle of a
// duplicate, or of a solid that the other swallows.
#include "mesh/topology.h"
#include "query/depth/sounding.h"
#include "query/inside.h"
#include "query/ray.h"

enum {
  SEEDS = 12,        ///< from the contact, and as many from all the triangles
  SEEDS_ALONE = 256, ///< when there is no other figure
  SEEDED_SHELLS = 64,
  MOST_CELLS = 4000,
  /// Cells this many times smaller than the whole are split only if the depth is of their size.
  COARSEST = 12,
  FOOTHILLS = 8,
};

static const double CELL_PRECISION = 0x1p-6;

static graze_status holds(const gz_sounding *s, const gz_figure *figure, graze_vec3 point,
                          bool *within) {
  *within = true;
  return figure ? gz_contains(s->scratch, figure, point, within) : GRAZE_OK;
}

static graze_status try_behind(gz_sounding *s, uint32_t id) {
  const gz_placed *solid = &s->solid->placed;
  gz_triangle triangle = gz_world_triangle(solid, id);
  gz_face face = gz_face_of(&triangle);
  const graze_vec3 *corners = triangle.corners;
  graze_vec3 middle = gz_lerp(gz_lerp(corners[0], corners[1], 0.5), corners[2], 1.0 / 3);
  for (int side = -1; side <= 1 && face.width > 0 && !gz_sounding_is_over(s); side += 2) {
    graze_vec3 inward = gz_scale(face.normal, side);
    graze_vec3 start = gz_add(middle, gz_scale(inward, gz_sounding_level(s)));
    bool within;
    GZ_TRY(holds(s, s->other, start, &within));
    GZ_TRY(within ? holds(s, s->solid, start, &within) : GRAZE_OK);
    double chord = within ? gz_raycast(solid, start, inward, INFINITY).distance : INFINITY;
    if (chord == INFINITY) {
      continue;
    }
    // Midway, or else nearer, where the other figure is likelier to be.
    graze_vec3 point = gz_lerp(middle, gz_add(start, gz_scale(inward, chord)), 0.5);
    GZ_TRY(holds(s, s->other, point, &within));
    GZ_TRY(within ? holds(s, s->solid, point, &within) : GRAZE_OK);
    point = within ? point : start;
    gz_sounding_note(s, point, gz_nearest_on_surface(solid, point).distance);
  }
  return gz_check_interrupt();
}

graze_status gz_sound_contact(gz_sounding *s, const uint64_t *pairs, size_t count,
                              bool solid_is_a) {
  double before = s->depth;
  for (size_t i = 0, seeds = count < SEEDS ? count : SEEDS; i < seeds; i++) {
    graze_triangle_pair pair = gz_pair_of_key(pairs[i * count / seeds]);
    GZ_TRY(try_behind(s, solid_is_a ? pair.a : pair.b));
  }
  return s->depth > before ? gz_climb(s, s->point) : GRAZE_OK;
}

graze_status gz_sound_seeds(gz_sounding *s) {
  graze_mesh *mesh = s->solid->placed.tree->mesh;
  const gz_topology *topology;
  GZ_TRY(gz_mesh_topology(mesh, &topology));
  uint64_t seeds = s->other ? SEEDS : SEEDS_ALONE, total = mesh->triangle_count;
  seeds = total < seeds ? total : seeds;
  for (uint64_t i = 0; i < seeds; i++) {
    GZ_TRY(try_behind(s, (uint32_t)(i * total / seeds)));
  }
  for (uint32_t i = 1; i < topology->shell_count && i < SEEDED_SHELLS; i++) {
    GZ_TRY(try_behind(s, topology->shell_triangles[topology->shells[i].first]));
  }
  return s->has_point ? gz_climb(s, s->point) : GRAZE_OK;
}

/// Where a peak that matters may be, in the solid's frame.
static graze_bounds region_of(const gz_sounding *s) {
  const gz_placed *solid = &s->solid->placed;
  graze_bounds region =
      gz_bounds_grow(gz_tight_bounds(solid->tree), -gz_max(s->floor, s->depth) - s->noise);
  if (s->other) {
    const gz_placed *other = &s->other->placed;
    gz_transform relative = gz_transform_of(
        graze_pose_compose(graze_pose_inverse(solid->transform.pose), other->transform.pose));
    graze_bounds around = gz_transform_bounds(&relative, gz_tight_bounds(other->tree));
    region = (graze_bounds){gz_vec_max(region.min, around.min), gz_vec_min(region.max, around.max)};
  }
  return region;
}

/// The deepest cell centres so far, no two of them close: where the climbs start.
typedef struct foothills {
  graze_vec3 points[FOOTHILLS];
  double depths[FOOTHILLS];
} foothills;

static void offer_foothill(foothills *hills, graze_vec3 point, double depth) {
  int rival = 0;
  for (int i = 0; i < FOOTHILLS; i++) {
    if (hills->depths[i] > 0 && gz_norm(gz_sub(point, hills->points[i])) < hills->depths[i] / 2) {
      rival = i;
      break;
    }
    rival = hills->depths[i] < hills->depths[rival] ? i : rival;
  }
  if (depth > hills->depths[rival]) {
    hills->points[rival] = point;
    hills->depths[rival] = depth;
  }
}

/// Notes the cell's centre. Depth changes no faster than position, which bounds the rest.
static graze_status may_hold_deeper(gz_sounding *s, graze_bounds cell, foothills *hills,
                                    bool *may) {
  graze_vec3 center = gz_transform_point(&s->solid->placed.transform, gz_bounds_center(cell));
  double radius = gz_norm(gz_bounds_half(cell)), in_other = 0;
  bool within;
  GZ_TRY(holds(s, s->solid, center, &within));
  double depth = within ? gz_nearest_on_surface(&s->solid->placed, center).distance
                        : -gz_nearest_within(&s->solid->placed, center, radius, 0).distance;
  *may = depth + radius > gz_sounding_level(s);
  within = false;
  GZ_TRY(*may || depth > s->depth ? holds(s, s->other, center, &within) : GRAZE_OK);
  if (within) {
    gz_sounding_note(s, center, depth);
    offer_foothill(hills, center, depth);
  } else if (*may) {
    in_other = -gz_nearest_within(&s->other->placed, center, radius, radius).distance;
  }
  *may = *may && in_other + radius > 0;
  return gz_check_interrupt();
}

static graze_status push_halves(gz_depth_memory *memory, graze_bounds cell) {
  graze_vec3 half = gz_bounds_half(cell);
  int axis = half.x >= half.y && half.x >= half.z ? 0 : half.y >= half.z ? 1 : 2;
  graze_vec3 shift = gz_scale(gz_vec(axis == 0, axis == 1, axis == 2), gz_component(half, axis));
  GZ_TRY(GZ_PUSH(&memory->cells, (graze_bounds){cell.min, gz_sub(cell.max, shift)}));
  return GZ_PUSH(&memory->cells, (graze_bounds){gz_add(cell.min, shift), cell.max});
}

graze_status gz_sound_cells(gz_sounding *s) {
  s->precision = CELL_PRECISION;
  graze_bounds region = region_of(s);
  double coarse = gz_norm(gz_bounds_half(region)) / COARSEST;
  // Under a small allowance a whole shell is one peak, and the seeds have tried it.
  bool left_to_seeds = s->other && s->floor > 0 && s->floor < coarse;
  gz_depth_memory *memory = s->scratch->depth;
  memory->cells.count = 0;
  if (gz_bounds_overlap(region, region) && !left_to_seeds) {
    GZ_TRY(GZ_PUSH(&memory->cells, region));
  }
  foothills hills = {0};
  for (size_t i = 0; i < memory->cells.count && i < MOST_CELLS && !gz_sounding_is_over(s); i++) {
    graze_bounds cell = memory->cells.items[i];
    double radius = gz_norm(gz_bounds_half(cell));
    bool may;
    GZ_TRY(may_hold_deeper(s, cell, &hills, &may));
    if (may && (radius > coarse || !s->other || 2 * gz_sounding_level(s) > radius)) {
      GZ_TRY(push_halves(memory, cell));
    }
  }
  GZ_TRY(s->has_point ? gz_climb(s, s->point) : GRAZE_OK);
  for (int i = 0; i < FOOTHILLS; i++) {
    GZ_TRY(hills.depths[i] > s->depth / 2 ? gz_climb(s, hills.points[i]) : GRAZE_OK);
  }
  return GRAZE_OK;
}
