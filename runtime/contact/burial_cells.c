// Branch and bound within the buried triangles. The distance to one face is convex, so over a cell
// it is greatest at a corner, and no depth there is more. A cell is halved while that bound passes
// the level of a region that may be nearest to some of it.
//
// A region that is not nearest to any corner is a rival. It takes over where a cell crosses the
// plane midway between its nearest point and a corner's foot.
#include "contact/burial_peaks.h"

/// Of a depth that is within its allowance, the share that may be missed.
static const double ALLOWED_ACCURACY = 1.0 / 16;
/// What is shallower than this share of its allowance is not looked for.
static const double LEAST_ALLOWED_SHARE = 0.5;

/// The share of the size by which a depth may pass its level unseen.
static const double SLACK = 1e-4;

typedef struct effort {
  /// The rival's other faces may be nearer to some of a cell than the one that was found. So a cell
  /// is halved unless it leads by this share of its length, or is `finest` of the size.
  double lead, finest;
  /// Along a ridge or a plateau, bounds fall slowly. The cells of one region are halved at most
  /// this often, the largest first, and twice more for each that it starts with.
  size_t halvings;
} effort;

/// Allowances are made from the finest depths, so no later search may find what they missed.
static const effort USUAL = {1.0 / 8, 0x1p-7, 1024}, FINEST = {1.0 / 2, 0x1p-9, 16384};

typedef struct gz_burial_cell {
  uint32_t triangle;
  gz_burial_probe corners[3];
} cell;

/// For one of the buried regions.
typedef struct cell_search {
  gz_burial *burial;
  gz_burial_memory *memory;
  const gz_region_pairs *found;
  effort effort;
  uint32_t own;
  double lowest; ///< of the levels
  size_t halvings;
} cell_search;

/// Each pair may be known already, from a crossing, another patch, or the other way round.
static void set_known_depths(cell_search *s) {
  gz_burial_memory *memory = s->memory;
  for (size_t i = 0; i < memory->regions.count; i++) {
    memory->known.items[memory->regions.items[i]] = -1;
  }
  bool self = s->burial->own == s->burial->other;
  for (size_t i = 0; i < 2 * s->found->count; i++) {
    const graze_region_pair *pair = &s->found->items[i / 2];
    uint32_t own = i % 2 ? pair->b : pair->a, other = i % 2 ? pair->a : pair->b;
    if ((self || i % 2 == s->burial->side) && own == s->own && other < memory->known.count) {
      memory->known.items[other] = gz_max(memory->known.items[other], pair->depth);
    }
  }
}

/// The depth beneath a region that must not be passed unseen.
static double level_of(const cell_search *s, uint32_t other) {
  const gz_burial_peak *top = gz_find_peak(s->burial, s->own, other, s->burial->material);
  double depth = gz_max(s->memory->known.items[other], top ? top->depth : -1);
  double allowed = gz_allowed_burial(s->burial, s->own, other),
         accuracy = s->burial->goal->accuracy;
  double level =
      depth <= allowed
          ? gz_min(gz_max(depth * (1 + ALLOWED_ACCURACY), LEAST_ALLOWED_SHARE * allowed), allowed)
      : accuracy < INFINITY ? depth * (1 + accuracy)
                            : INFINITY;
  return gz_max(level, 0) + SLACK * s->burial->goal->size;
}

static void set_levels(cell_search *s) {
  s->lowest = INFINITY;
  for (size_t i = 0; i < s->memory->regions.count; i++) {
    uint32_t other = s->memory->regions.items[i];
    s->memory->levels.items[other] = level_of(s, other);
    s->lowest = gz_min(s->lowest, s->memory->levels.items[other]);
  }
}

static graze_status probe(cell_search *s, uint32_t triangle, graze_vec3 point,
                          gz_burial_probe *found) {
  gz_burial *burial = s->burial;
  *found = (gz_burial_probe){
      point, GZ_DISPATCH(gz_nearest_on_patch)(burial->other, &burial->patch, point, 0)};
  if (found->foot.side != burial->material ||
      !gz_shell_may_hold(burial->other, burial->patch.shell, burial->material, point)) {
    return GRAZE_OK;
  }
  gz_prefer_allowed_region(burial, s->own, point, &found->foot);
  uint32_t other = found->foot.region;
  const gz_burial_peak *top = gz_find_peak(burial, s->own, other, burial->material);
  if (!top || found->foot.distance > top->depth) {
    GZ_TRY(gz_note_burial(burial, triangle, point, found->foot));
    set_levels(s);
  }
  return GRAZE_OK;
}

/// Nothing is deeper in a shell than in its box.
static double bound_by_box(const cell_search *s, const graze_vec3 *points, int count) {
  const gz_burial *burial = s->burial;
  if (burial->material != -burial->other->closure->shells[burial->patch.shell].winding ||
      burial->patch.region != GZ_ANY_REGION) {
    return INFINITY;
  }
  graze_bounds box = burial->other->shell_boxes.items[burial->patch.shell],
               own = gz_bounds_of_points(points, (size_t)count);
  graze_vec3 room = gz_vec_min(gz_sub(own.max, box.min), gz_sub(box.max, own.min));
  return gz_min(gz_min(room.x, room.y), room.z);
}

/// Two faces together bound the ridge between them, by their mean.
static double bound_of(const cell_search *s, const cell *own, const graze_vec3 points[3],
                       double longest) {
  double bound = bound_by_box(s, points, 3), distances[3][3];
  for (int i = 0; i < 3 && bound > s->lowest; i++) {
    const gz_patch_foot *foot = &own->corners[i].foot;
    const gz_face *face = gz_placed_face(s->burial->other, foot->triangle);
    for (int j = 0; j < 3; j++) {
      const gz_patch_foot *known = &own->corners[j].foot;
      distances[i][j] = known->triangle == foot->triangle
                            ? known->distance
                            : gz_distance_to_face(points[j], face, INFINITY);
    }
    for (int k = 0; k <= i; k++) {
      const double *a = distances[i], *b = distances[k];
      bound = gz_min(bound, gz_max(gz_max(a[0] + b[0], a[1] + b[1]), a[2] + b[2]) / 2);
    }
    bound = foot->side == -s->burial->material ? gz_min(bound, longest - foot->distance) : bound;
  }
  return bound;
}

static graze_status note_rival(cell_search *s, uint32_t other, double lead) {
  gz_burial_rival rival = {s->burial->side ? other : s->own, s->burial->side ? s->own : other,
                           lead};
  for (size_t i = 0; i < s->memory->rivals.count; i++) {
    gz_burial_rival *known = &s->memory->rivals.items[i];
    if (known->a == rival.a && known->b == rival.b) {
      known->lead = gz_min(known->lead, lead);
      return GRAZE_OK;
    }
  }
  return GZ_PUSH(&s->memory->rivals, rival);
}

typedef struct passing {
  const double *levels;
  double bound;
} passing;

static bool is_passed(const void *data, uint32_t region) {
  const passing *own = data;
  return own->levels[region] < own->bound;
}

/// Whether a region whose level is below the bound may be nearest to some of the cell.
static graze_status look_for_rival(cell_search *s, const cell *own, double bound, double longest,
                                   bool *open) {
  const gz_burial *burial = s->burial;
  const gz_burial_probe *corners = own->corners;
  graze_vec3 middle =
      gz_lerp(corners[0].point, gz_lerp(corners[1].point, corners[2].point, 0.5), 2.0 / 3);
  gz_patch_query query = burial->patch;
  query.takes = is_passed;
  query.data = &(passing){s->memory->levels.items, bound};
  for (size_t i = 0; i < s->memory->regions.count; i++) {
    uint32_t other = s->memory->regions.items[i];
    query.region_bits |= is_passed(query.data, other) ? gz_region_bit(other) : 0;
  }
  query.limit = bound + 2 * longest / 3 + 2 * GZ_GREATEST_LEAD * burial->goal->size;
  assert(s->memory->regions.count > 1);
  gz_patch_foot rival = GZ_DISPATCH(gz_nearest_on_patch)(burial->other, &query, middle, 0);
  *open = false;
  if (rival.distance >= query.limit) {
    return GRAZE_OK;
  }
  const gz_face *face = gz_placed_face(burial->other, rival.triangle);
  double lead = INFINITY;
  for (int i = 0; i < 3; i++) {
    gz_nearest near = gz_nearest_point_face(corners[i].point, face);
    double depth = corners[i].foot.distance,
           apart = gz_norm(gz_sub(near.on_b, corners[i].foot.point));
    lead = gz_min(lead,
                  apart > 0 ? (near.distance - depth) * (near.distance + depth) / (2 * apart) : 0);
  }
  *open = lead < s->effort.lead * longest && longest > s->effort.finest * burial->goal->size;
  uint32_t other = rival.region;
  double deepest = 0;
  for (int i = 0; i < 3; i++) {
    deepest =
        gz_max(deepest, corners[i].foot.side == burial->material ? corners[i].foot.distance : 0);
  }
  return *open ? GRAZE_OK
               : note_rival(s, other,
                            gz_max(lead, gz_allowed_burial(s->burial, s->own, other) - deepest));
}

/// Queues its halves, if it has to have any.
static graze_status search_cell(cell_search *s, cell own) {
  graze_vec3 points[3] = {own.corners[0].point, own.corners[1].point, own.corners[2].point};
  int edge = 0;
  double longest = 0;
  for (int i = 0; i < 3; i++) {
    graze_vec3 way = gz_sub(points[(i + 1) % 3], points[i]);
    edge = gz_dot(way, way) > longest ? i : edge;
    longest = gz_max(longest, gz_dot(way, way));
  }
  longest = sqrt(longest);
  double bound = bound_of(s, &own, points, longest);
  if (bound <= s->lowest) {
    return GRAZE_OK;
  }
  bool open = false;
  for (int i = 0; i < 3; i++) {
    uint32_t other = own.corners[i].foot.region;
    open |= bound > s->memory->levels.items[other];
  }
  s->burial->patch.hint = own.corners[edge].foot.triangle;
  GZ_TRY(open ? GRAZE_OK : look_for_rival(s, &own, bound, longest, &open));
  if (!open || s->halvings == 0 || longest <= SLACK * s->burial->goal->size) {
    return GRAZE_OK;
  }
  s->halvings--;
  cell other = own;
  GZ_TRY(probe(s, own.triangle, gz_lerp(points[edge], points[(edge + 1) % 3], 0.5),
               &own.corners[edge]));
  other.corners[(edge + 1) % 3] = own.corners[edge];
  GZ_TRY(GZ_PUSH(&s->memory->cells, own));
  return GZ_PUSH(&s->memory->cells, other);
}

static graze_status search_part(cell_search *s, const gz_buried_part *part) {
  const gz_convex *polygon = &part->polygon;
  const gz_face *face = gz_placed_face(s->burial->other, part->near);
  double farthest = 0;
  for (int i = 0; i < polygon->count; i++) {
    farthest = gz_max(farthest, gz_distance_to_face(polygon->corners[i], face, s->lowest));
  }
  if (farthest <= s->lowest || bound_by_box(s, polygon->corners, polygon->count) <= s->lowest) {
    return GRAZE_OK;
  }
  s->burial->patch.hint = part->near;
  gz_burial_probe corners[GZ_MAX_CORNERS];
  for (int i = 0; i < polygon->count; i++) {
    GZ_TRY(probe(s, part->triangle, polygon->corners[i], &corners[i]));
  }
  for (int i = 1; i == 1 || i + 1 < polygon->count; i++) {
    s->halvings += 2;
    GZ_TRY(search_cell(
        s, (cell){part->triangle,
                  {corners[0], corners[i % polygon->count], corners[(i + 1) % polygon->count]}}));
  }
  return GRAZE_OK;
}

static graze_status search_region(cell_search *s) {
  gz_burial_memory *memory = s->memory;
  const gz_placed_surface *own = s->burial->own;
  set_known_depths(s);
  set_levels(s);
  memory->cells.count = 0;
  s->halvings = s->effort.halvings;
  for (size_t i = 0; i < memory->buried.count && s->lowest < INFINITY; i++) {
    cell whole = {.triangle = memory->buried.items[i]};
    if (own->regions[whole.triangle] == s->own) {
      for (int k = 0; k < 3; k++) {
        uint32_t vertex = own->order->corners[whole.triangle][k];
        whole.corners[k] = memory->probes.items[own->topology->welded[vertex]];
      }
      s->halvings += 2;
      GZ_TRY(search_cell(s, whole));
    }
  }
  for (size_t i = 0; i < memory->parts.count && s->lowest < INFINITY; i++) {
    const gz_buried_part *part = &memory->parts.items[i];
    GZ_TRY(own->regions[part->triangle] == s->own ? search_part(s, part) : GRAZE_OK);
  }
  for (size_t i = 0; i < memory->cells.count; i++) {
    GZ_TRY(search_cell(s, memory->cells.items[i]));
  }
  return gz_check_interrupt();
}

static graze_status add_once(gz_node_list *list, uint32_t region) {
  for (size_t i = list->count; i-- > 0;) {
    if (list->items[i] == region) {
      return GRAZE_OK;
    }
  }
  return GZ_PUSH(list, region);
}

graze_status gz_list_patch_regions(const gz_burial *burial) {
  gz_burial_memory *memory = burial->memory;
  const gz_surface_order *order = burial->other->order;
  const uint32_t *leaves = &order->shell_starts[burial->patch.shell];
  uint32_t last = GZ_ANY_REGION, greatest = 0;
  memory->regions.count = 0;
  for (size_t i = (size_t)leaves[0] * GZ_LANES; i < (size_t)leaves[1] * GZ_LANES; i++) {
    uint32_t region = gz_placed_region(burial->other, order->faces[i]);
    if (region != last &&
        (burial->patch.region == GZ_ANY_REGION || region == burial->patch.region)) {
      GZ_TRY(add_once(&memory->regions, last = region));
      greatest = region > greatest ? region : greatest;
    }
  }
  size_t count = (size_t)greatest + 1;
  GZ_TRY(GZ_RESERVE(&memory->known, count));
  memset(memory->known.items, 0, count * sizeof(double));
  memory->known.count = count;
  return GZ_RESERVE(&memory->levels, count);
}

graze_status gz_search_buried_cells(gz_burial *burial, const gz_region_pairs *found) {
  assert(burial->material != 0 && !burial->folded);
  gz_burial_memory *memory = burial->memory;
  if (memory->buried.count + memory->parts.count == 0) {
    return GRAZE_OK;
  }
  GZ_TRY(gz_list_patch_regions(burial));
  GZ_TRY(memory->regions.count > 1 ? gz_mark_surface_regions(burial->other) : GRAZE_OK);
  gz_node_list *owns = &memory->queues[0];
  owns->count = 0;
  for (size_t i = 0; i < memory->buried.count; i++) {
    GZ_TRY(add_once(owns, burial->own->regions[memory->buried.items[i]]));
  }
  for (size_t i = 0; i < memory->parts.count; i++) {
    GZ_TRY(add_once(owns, burial->own->regions[memory->parts.items[i].triangle]));
  }
  for (size_t i = 0; i < owns->count; i++) {
    GZ_TRY(search_region(&(cell_search){
        burial, memory, found, burial->goal->accuracy <= GZ_FINEST_ACCURACY ? FINEST : USUAL,
        .own = owns->items[i]}));
  }
  return GRAZE_OK;
}
