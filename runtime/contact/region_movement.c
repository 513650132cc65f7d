// How far two regions move relative to each other. Each is fitted with a rigid motion, so what
// moves both alike, as one bone does, counts for nothing. The bound is the difference of the two
// motions over the box in which they can meet, plus what each fit leaves over, plus the sag.
#include "contact/region_query.h"

/// A parabola peaks at 9/8 of its height at a third of the way. This leaves room for one that isn't
/// quite.
static const double BULGE_MARGIN = 1.25;

static const gz_instance *instance_of(const gz_region_query *query, int side) {
  return side ? query->pair->b : query->pair->a;
}

static graze_vec3 field_at(const gz_affine_field *field, graze_vec3 point) {
  graze_vec3 arm = gz_sub(point, field->origin);
  return gz_add(field->shift, gz_vec(gz_dot(field->turn[0], arm), gz_dot(field->turn[1], arm),
                                     gz_dot(field->turn[2], arm)));
}

static double greatest_within(const gz_affine_field *field, graze_bounds box) {
  double most = 0;
  for (int i = 0; i < 8; i++) {
    graze_vec3 value =
        field_at(field, gz_vec((i & 1 ? box.max : box.min).x, (i & 2 ? box.max : box.min).y,
                               (i & 4 ? box.max : box.min).z));
    most = gz_max(most, gz_dot(value, value));
  }
  return sqrt(most);
}

static graze_status follow_guest(gz_region_query *query) {
  gz_smooth_parts parts;
  GZ_TRY(gz_smooth_parts_begin(query->pair->context, instance_of(query, query->host),
                               instance_of(query, !query->host), query->interval, &parts));
  double travel = 0, curve = 0;
  for (bool found;;) {
    GZ_TRY(gz_smooth_parts_next(&parts, &found));
    if (!found) {
      break;
    }
    query->guest[0] = parts.count == 1 ? parts.relative->start : query->guest[0];
    query->guest[1] = parts.relative->end;
    if (parts.relative->moving_joints > 0) {
      gz_motion_bound bound = gz_measure_guest(parts.relative);
      travel += bound.speed;
      curve = parts.count == 1 ? bound.acceleration / 8 : INFINITY; // a corner has no such bound
    }
  }
  query->sag = query->bulges[0].shift.x = gz_min(curve, travel / 2);
  return GRAZE_OK;
}

static graze_status begin(gz_region_query *query, gz_interval interval) {
  const gz_instance *a = query->pair->a, *b = query->pair->b;
  gz_region_memory *memory = query->memory;
  for (int side = 0; side < 2; side++) {
    GZ_TRY(GZ_RESERVE(&memory->motions[side], query->sets[side]->count));
    for (uint32_t region = 0; region < query->sets[side]->count; region++) {
      memory->motions[side].items[region].known = false;
    }
  }
  // Straight lines in the host's frame are exact, so the one that deforms is the better host.
  query->host = a->deforming != b->deforming
                    ? b->deforming
                    : gz_mesh_size(b->tree->mesh) > gz_mesh_size(a->tree->mesh);
  query->interval = interval;
  query->guest[0] = query->guest[1] = gz_transform_identity();
  query->bulges[0] = query->bulges[1] = (gz_affine_field){0};
  query->sag = 0;
  return GRAZE_OK;
}

graze_status gz_begin_region_movement(gz_region_query *query, gz_interval interval) {
  GZ_TRY(begin(query, interval));
  return query->pair->a == query->pair->b ? GRAZE_OK : follow_guest(query);
}

static graze_status place_guest(const gz_region_query *query, double share, gz_transform *guest) {
  gz_interval interval = query->interval;
  double fraction =
      share == 1 ? interval.to : interval.from + share * (interval.to - interval.from);
  graze_pose poses[2];
  GZ_TRY(gz_instance_pose(instance_of(query, query->host), fraction, &poses[0]));
  GZ_TRY(gz_instance_pose(instance_of(query, !query->host), fraction, &poses[1]));
  gz_transform host = gz_transform_of(poses[0]), to_host = gz_transform_inverse(&host),
               own = gz_transform_of(poses[1]);
  *guest = gz_transform_compose(&to_host, &own);
  return GRAZE_OK;
}

/// How far each point is from its chord at a share of the interval, by where it starts.
static gz_affine_field bulge_at(const gz_transform ends[2], double share,
                                const gz_transform *then) {
  graze_vec3 chord = gz_lerp(ends[0].pose.position, ends[1].pose.position, share);
  gz_affine_field bulge = {ends[0].pose.position,
                           .shift = gz_scale(gz_sub(then->pose.position, chord), BULGE_MARGIN)};
  for (int row = 0; row < 3; row++) {
    graze_vec3 miss = gz_sub(then->rows[row], gz_lerp(ends[0].rows[row], ends[1].rows[row], share));
    bulge.turn[row] = gz_scale(gz_rotate(&ends[0], miss), BULGE_MARGIN);
  }
  return bulge;
}

graze_status gz_sample_region_movement(gz_region_query *query, gz_interval interval) {
  GZ_TRY(begin(query, interval));
  const gz_instance *a = query->pair->a, *b = query->pair->b;
  if (a == b) {
    return GRAZE_OK;
  }
  GZ_TRY(place_guest(query, 0, &query->guest[0]));
  GZ_TRY(place_guest(query, 1, &query->guest[1]));
  graze_bounds box = gz_transform_bounds(&query->guest[0],
                                         gz_swept_local_bounds(instance_of(query, !query->host)));
  for (int i = 0; i < 2 && a->link != b->link; i++) {
    gz_transform then;
    GZ_TRY(place_guest(query, (i + 1) / 3.0, &then));
    query->bulges[i] = bulge_at(query->guest, (i + 1) / 3.0, &then);
    query->sag = gz_max(query->sag, greatest_within(&query->bulges[i], box));
  }
  return GRAZE_OK;
}

/// A region's vertices through the interval, in the host's frame.
typedef struct moving_region {
  const graze_vec3 *first, *last; ///< at the ends of the step
  gz_interval interval;
  const gz_transform *frames; ///< at the ends of the interval; NULL for the host
  const uint32_t *ids, *end;
} moving_region;

static moving_region moving_region_of(const gz_region_query *query, int side, uint32_t region) {
  const gz_region_set *set = query->sets[side];
  const gz_instance *own = instance_of(query, side);
  const graze_vec3 *last = own->tree->vertices;
  bool is_guest = side != query->host && query->pair->a != query->pair->b;
  return (moving_region){own->deforming ? gz_tree_vertex_motion(own->tree).start : last,
                         last,
                         query->interval,
                         is_guest ? query->guest : NULL,
                         &set->vertices[set->vertex_starts[region]],
                         &set->vertices[set->vertex_starts[region + 1]]};
}

static inline graze_vec3 own_vertex(const moving_region *region, uint32_t id, int end) {
  return gz_lerp(region->first[id], region->last[id],
                 end ? region->interval.to : region->interval.from);
}

static inline graze_vec3 vertex_at(const moving_region *region, uint32_t id, int end) {
  graze_vec3 point = own_vertex(region, id, end);
  return region->frames ? gz_transform_point(&region->frames[end], point) : point;
}

/// False if the three vertices are nearly in line.
static bool make_axes(const moving_region *region, const uint32_t anchors[3], int end,
                      graze_vec3 axes[3]) {
  graze_vec3 first = vertex_at(region, anchors[0], end);
  axes[0] = gz_normalize(gz_sub(vertex_at(region, anchors[1], end), first));
  graze_vec3 normal =
      gz_cross(axes[0], gz_normalize(gz_sub(vertex_at(region, anchors[2], end), first)));
  axes[1] = gz_normalize(normal);
  axes[2] = gz_cross(axes[0], axes[1]);
  return gz_dot(normal, normal) > 0x1p-40;
}

static void fit(gz_region_motion *motion, const moving_region *region, const uint32_t anchors[3]) {
  gz_affine_field *rigid = &motion->rigid;
  rigid->origin = vertex_at(region, anchors[0], 0);
  rigid->shift = gz_sub(vertex_at(region, anchors[0], 1), rigid->origin);
  graze_vec3 before[3], after[3];
  bool turns = make_axes(region, anchors, 0, before) && make_axes(region, anchors, 1, after);
  for (int i = 0; turns && i < 9; i++) {
    double change = gz_component(gz_sub(after[i % 3], before[i % 3]), i / 3);
    rigid->turn[i / 3] = gz_add(rigid->turn[i / 3], gz_scale(before[i % 3], change));
  }
  // The anchors of a body that doesn't deform move as all of it does.
  double most = 0;
  for (const uint32_t *id = region->ids;
       (region->first != region->last || !turns) && id < region->end; id++) {
    graze_vec3 from = vertex_at(region, *id, 0);
    graze_vec3 miss = gz_sub(gz_sub(vertex_at(region, *id, 1), from), field_at(rigid, from));
    most = gz_max(most, gz_dot(miss, miss));
  }
  motion->residue = sqrt(most);
}

static void find_boxes(const gz_region_query *query, int side, uint32_t number,
                       gz_region_motion *motion) {
  moving_region region = moving_region_of(query, side, number);
  graze_bounds rest = query->sets[side]->extents[number].bounds, ends[2] = {rest, rest};
  if (instance_of(query, side)->tree->refit) {
    ends[0] = ends[1] = gz_bounds_empty();
    for (const uint32_t *id = region.ids; id < region.end; id++) {
      ends[0] = gz_bounds_add(ends[0], own_vertex(&region, *id, 0));
      ends[1] = gz_bounds_add(ends[1], own_vertex(&region, *id, 1));
    }
  }
  for (int end = 0; end < 2 && region.frames && region.ids < region.end; end++) {
    ends[end] = gz_transform_bounds(&region.frames[end], ends[end]);
  }
  *motion = (gz_region_motion){true, ends[0], gz_bounds_merge(ends[0], ends[1]), .residue = -1};
}

/// Its boxes, and if it is to be `fitted` the rest too.
static const gz_region_motion *motion_of(gz_region_query *query, int side, uint32_t number,
                                         bool fitted) {
  side = side && query->pair->a != query->pair->b;
  gz_region_motion *motion = &query->memory->motions[side].items[number];
  if (!motion->known) {
    find_boxes(query, side, number, motion);
  }
  if (fitted && motion->residue < 0) {
    moving_region region = moving_region_of(query, side, number);
    fit(motion, &region, query->sets[side]->extents[number].anchors);
  }
  return motion;
}

bool gz_regions_may_meet(gz_region_query *query, uint64_t key, double reach) {
  return gz_bounds_overlap(
      motion_of(query, 0, (uint32_t)(key >> 32), false)->swept,
      gz_bounds_grow(motion_of(query, 1, (uint32_t)key, false)->swept,
                     reach + query->pair->tolerance + query->sag + query->stray));
}

/// For the points of a box, with the residues left out.
static double movement_within(const gz_region_query *query, const gz_affine_field *difference,
                              graze_bounds box) {
  double sag = query->sag > 0 ? gz_max(greatest_within(&query->bulges[0], box),
                                       greatest_within(&query->bulges[1], box))
                              : 0;
  return greatest_within(difference, box) + 2 * sag;
}

double gz_region_movement(gz_region_query *query, uint64_t key, double depth) {
  if (!gz_regions_may_meet(query, key, depth)) {
    return 0;
  }
  const gz_region_motion *both[2] = {motion_of(query, 0, (uint32_t)(key >> 32), true),
                                     motion_of(query, 1, (uint32_t)key, true)};
  double reach = depth + query->pair->tolerance;
  gz_affine_field difference = both[0]->rigid;
  difference.shift = gz_sub(difference.shift, field_at(&both[1]->rigid, difference.origin));
  for (int row = 0; row < 3; row++) {
    difference.turn[row] = gz_sub(difference.turn[row], both[1]->rigid.turn[row]);
  }
  double besides = both[0]->residue + both[1]->residue + 2 * query->stray;
  double movement = besides + gz_min(movement_within(query, &difference, both[0]->start),
                                     movement_within(query, &difference, both[1]->start));
  // Only the points that start this near to the other region can take part.
  for (int side = 0; side < 2; side++) {
    graze_bounds own = both[side]->start,
                 near = gz_bounds_grow(both[!side]->start, movement + reach);
    if (!gz_bounds_overlap(own, near)) {
      return 0;
    }
    own = (graze_bounds){gz_vec_max(own.min, near.min), gz_vec_min(own.max, near.max)};
    movement = gz_min(movement, besides + movement_within(query, &difference, own));
  }
  return movement;
}
