// The nearest point of a patch. Floats bound the distances of eight boxes or triangles at a time,
// and doubles decide. The order of the search settles ties, so no arithmetic here is fused, and
// both builds round alike.
#include "contact/placed_surface.h"

/// Faces whose distances agree to this share meet at the nearest edge or vertex.
static const double TIE = 1e-9;
/// A point is over a face if the way to it has this cosine with the normal. Past a rim it is less.
static const double LEAST_STEEPNESS = 0.5;

/// No float bound is over the truth by more than this share of itself, plus this share of the
/// coordinates. The first covers the angle between a face's normal and those across its edges.
static const float RELATIVE_ERROR = 0x1p-9f, ABSOLUTE_ERROR = 0x1p-18f;
/// A triangle whose first angle has a smaller squared sine is bounded by its box alone.
static const float SLIVER = 0x1p-20f;

GZ_INLINE gz_f8 dot(const gz_f8 a[3], const gz_f8 b[3]) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

GZ_INLINE void cross(const gz_f8 a[3], const gz_f8 b[3], gz_f8 out[3]) {
  for (int i = 0; i < 3; i++) {
    out[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
  }
}

GZ_INLINE void load_corners(const gz_placed_surface *surface, size_t leaf, gz_f8 corners[3][4]) {
  const uint32_t *faces = &surface->order->faces[leaf * GZ_LANES];
  for (size_t k = 0; k < 3; k++) {
    const void *from[GZ_LANES];
    for (int lane = 0; lane < GZ_LANES; lane++) {
      from[lane] = &surface->points.items[surface->order->corners[faces[lane]][k]];
    }
    gz_gather4(from, 0, corners[k]);
  }
}

GZ_INLINE void box_corners(gz_f8 corners[3][4], gz_eight_boxes *boxes) {
  for (int axis = 0; axis < 3; axis++) {
    gz_store(boxes->min[axis],
             gz_min8(gz_min8(corners[0][axis], corners[1][axis]), corners[2][axis]));
    gz_store(boxes->max[axis],
             gz_max8(gz_max8(corners[0][axis], corners[1][axis]), corners[2][axis]));
  }
}

/// Sets a box of a level to hold eight others. It fills the lanes after it too, until they are set.
GZ_INLINE void enclose(const gz_eight_boxes *inner, gz_eight_boxes *level, size_t place) {
  gz_eight_boxes *outer = &level[place / GZ_LANES];
  gz_i8 rest = gz_less(gz_splat((float)(place % GZ_LANES) - 1), (gz_f8){0, 1, 2, 3, 4, 5, 6, 7});
  for (int axis = 0; axis < 3; axis++) {
    gz_f8 low = gz_splat(gz_lowest(gz_load(inner->min[axis]))),
          high = gz_splat(gz_highest(gz_load(inner->max[axis])));
    gz_store(outer->min[axis],
             place % GZ_LANES ? gz_select(rest, low, gz_load(outer->min[axis])) : low);
    gz_store(outer->max[axis],
             place % GZ_LANES ? gz_select(rest, high, gz_load(outer->max[axis])) : high);
  }
}

void GZ_KERNEL(gz_fit_surface_boxes)(gz_placed_surface *surface) {
  gz_eight_boxes *all = surface->boxes.items;
  const uint32_t *starts = surface->level_starts;
  for (size_t leaf = 0; leaf < surface->order->shell_starts[surface->closure->shell_count];
       leaf++) {
    gz_f8 corners[3][4];
    gz_eight_boxes boxes;
    load_corners(surface, leaf, corners);
    box_corners(corners, &boxes);
    enclose(&boxes, all, leaf);
  }
  for (int level = 1; starts[level] - starts[level - 1] > 1; level++) {
    for (size_t group = starts[level - 1]; group < starts[level]; group++) {
      enclose(&all[group], &all[starts[level]], group - starts[level - 1]);
    }
  }
}

static void make_prisms(const gz_placed_surface *surface, size_t leaf, gz_leaf_prisms *prisms) {
  gz_f8 corners[3][4], edges[3][3], normals[4][3];
  load_corners(surface, leaf, corners);
  box_corners(corners, &prisms->boxes);
  for (int i = 0; i < 9; i++) {
    edges[i / 3][i % 3] = corners[(i / 3 + 1) % 3][i % 3] - corners[i / 3][i % 3];
  }
  cross(edges[0], edges[1], normals[0]);
  gz_i8 sound = gz_less(SLIVER * dot(edges[0], edges[0]) * dot(edges[1], edges[1]) + 0x1p-80f,
                        dot(normals[0], normals[0]));
  for (int i = 0; i < 4; i++) {
    if (i > 0) {
      cross(edges[i - 1], normals[0], normals[i]);
    }
    gz_f8 scale =
        gz_select(sound, 1 / gz_sqrt8(dot(normals[i], normals[i]) + 0x1p-120f), gz_splat(0));
    for (int axis = 0; axis < 3; axis++) {
      normals[i][axis] *= scale;
      gz_store(prisms->normals[i][axis], normals[i][axis]);
    }
    gz_f8 first = dot(normals[i], corners[0]), second = dot(normals[i], corners[1]),
          third = dot(normals[i], corners[2]);
    gz_store(prisms->highs[i], gz_max8(gz_max8(first, second), third));
    if (i == 0) {
      gz_store(prisms->low, gz_min8(gz_min8(first, second), third));
    }
  }
}

GZ_INLINE const gz_leaf_prisms *prisms_of(const gz_placed_surface *surface, size_t leaf) {
  if (!surface->has_prisms.items[leaf]) {
    make_prisms(surface, leaf, &surface->prisms.items[leaf]);
    surface->has_prisms.items[leaf] = true;
  }
  return &surface->prisms.items[leaf];
}

typedef struct foot_search {
  gz_f8 lanes[3];     ///< the point
  float error, reach; ///< nothing matters whose squared bound is past `reach`
  const gz_placed_surface *surface;
  const gz_patch_query *query;
  graze_vec3 point, foot;
  uint32_t triangle;
  double distance, steepness, floor;
} foot_search;

static void set_distance(foot_search *search, double distance) {
  float reach = (float)gz_min(distance * search->surface->per_unit, 0x1p60) * (1 + RELATIVE_ERROR) +
                search->error;
  search->distance = distance;
  search->reach = distance < search->floor ? -1 : reach * reach;
}

/// A triangle that is no nearer now than this is still a neighbour: half its distance at rest.
static double fold_reach(const foot_search *search, uint32_t id) {
  const graze_mesh *mesh = search->surface->mesh;
  gz_triangle at_rest = gz_closure_face(search->surface->closure, mesh, mesh->vertices, id);
  double slack = TIE * gz_bounds_reach(mesh->bounds);
  return gz_nearest_point_triangle(*search->query->rest_point, &at_rest).distance / 2 - slack;
}

/// Most triangles near a point are shown to be its neighbours by a corner of theirs alone.
static bool is_neighbour(const foot_search *search, uint32_t id, double distance) {
  const graze_mesh *mesh = search->surface->mesh;
  for (size_t k = 0; k < 3; k++) {
    graze_vec3 way =
        gz_sub(mesh->vertices[search->surface->order->corners[id][k]], *search->query->rest_point);
    if (4 * distance * distance >= gz_dot(way, way)) {
      return true;
    }
  }
  return distance >= fold_reach(search, id);
}

GZ_INLINE bool is_in_patch(const foot_search *search, uint32_t id) {
  const gz_placed_surface *surface = search->surface;
  const gz_patch_query *query = search->query;
  return surface->closure->senses[id] && id < surface->face_count &&
         surface->closure->shell_of[id] == query->shell &&
         (query->region == GZ_ANY_REGION || gz_placed_region(surface, id) == query->region) &&
         (!query->takes || query->takes(query->data, gz_placed_region(surface, id)));
}

static void try_triangle(foot_search *search, uint32_t id) {
  const gz_placed_surface *surface = search->surface;
  const gz_patch_query *query = search->query;
  if (!is_in_patch(search, id)) {
    return;
  }
  int sense = (int)surface->closure->senses[id];
  const gz_face *face = gz_placed_face(surface, id);
  gz_nearest near = gz_nearest_point_face(search->point, face);
  if (near.distance > search->distance * (1 + TIE) ||
      (query->rest_point && is_neighbour(search, id, near.distance))) {
    return;
  }
  // Of the faces at an edge or a vertex, the one that faces the point most squarely has its side.
  double height = sense * gz_dot(gz_sub(search->point, near.on_b), face->normal);
  double steepness = near.distance > 0 ? height / near.distance : 0;
  if (near.distance < search->distance * (1 - TIE) || fabs(steepness) > fabs(search->steepness)) {
    search->triangle = id;
    search->foot = near.on_b;
    set_distance(search, near.distance);
    search->steepness = steepness;
  }
}

GZ_INLINE gz_f8 squared_gaps(const foot_search *search, const gz_eight_boxes *boxes) {
  gz_f8 gaps[3];
  for (int axis = 0; axis < 3; axis++) {
    gaps[axis] = gz_max8(gz_max8(gz_load(boxes->min[axis]) - search->lanes[axis],
                                 search->lanes[axis] - gz_load(boxes->max[axis])),
                         gz_splat(0));
  }
  return dot(gaps, gaps);
}

/// Takes the nearest of some lanes out of them. False if none is within reach.
GZ_INLINE bool take_nearest(const foot_search *search, gz_f8 bounds, unsigned *lanes,
                            unsigned *nearest) {
  *lanes &= ~gz_bits(gz_less(gz_splat(search->reach), bounds));
  if (!*lanes) {
    return false;
  }
  *nearest = (unsigned)__builtin_ctz(*lanes);
  for (unsigned rest = *lanes & (*lanes - 1); rest; rest &= rest - 1) {
    unsigned lane = (unsigned)__builtin_ctz(rest);
    *nearest = bounds[lane] < bounds[*nearest] ? lane : *nearest;
  }
  *lanes ^= 1u << *nearest;
  return true;
}

static void search_leaf(foot_search *search, size_t leaf) {
  const gz_placed_surface *surface = search->surface;
  const gz_leaf_prisms *prisms = prisms_of(surface, leaf);
  gz_f8 over = gz_splat(0), beside = over;
  for (int i = 0; i < 4; i++) {
    gz_f8 height =
        dot(search->lanes, (gz_f8[]){gz_load(prisms->normals[i][0]), gz_load(prisms->normals[i][1]),
                                     gz_load(prisms->normals[i][2])});
    gz_f8 beyond = height - gz_load(prisms->highs[i]);
    over = i ? over : gz_max8(gz_max8(beyond, gz_load(prisms->low) - height), over);
    beside = i ? gz_max8(beyond, beside) : beside;
  }
  gz_f8 bounds = gz_max8(over * over + beside * beside, squared_gaps(search, &prisms->boxes));
  const uint32_t *triangles = &surface->order->faces[leaf * GZ_LANES];
  unsigned lanes = ~gz_bits(gz_less(gz_splat(search->reach), bounds)) & GZ_ALL_LANES;
  for (unsigned rest = search->query->takes ? lanes : 0; rest; rest &= rest - 1) {
    lanes ^= is_in_patch(search, triangles[__builtin_ctz(rest)]) ? 0 : rest & -rest;
  }
  for (unsigned lane; take_nearest(search, bounds, &lanes, &lane);) {
    if (triangles[lane] != search->query->hint &&
        (lane == 0 || triangles[lane] != triangles[lane - 1])) {
      try_triangle(search, triangles[lane]);
    }
  }
}

/// The boxes of a group that hold some of a shell. Each box of a level holds 8 ^ level leaves.
GZ_INLINE unsigned lanes_of_shell(const gz_placed_surface *surface, uint32_t shell, int level,
                                  size_t group) {
  const uint32_t *leaves = &surface->order->shell_starts[shell];
  size_t base = group * GZ_LANES, first = leaves[0] >> 3 * level,
         last = (leaves[1] - 1) >> 3 * level;
  return gz_first_lanes(last + 1 - base) & ~gz_first_lanes(first > base ? first - base : 0);
}

/// The lowest group that holds all of a shell.
GZ_INLINE size_t root_of_shell(const gz_placed_surface *surface, uint32_t shell, int *level) {
  const uint32_t *leaves = &surface->order->shell_starts[shell];
  size_t first = leaves[0] / GZ_LANES, last = (leaves[1] - 1) / GZ_LANES;
  for (*level = 0; first != last; ++*level) {
    first /= GZ_LANES;
    last /= GZ_LANES;
  }
  return first;
}

static void search_group(foot_search *search, int level, size_t group) {
  const gz_placed_surface *surface = search->surface;
  size_t base = group * GZ_LANES;
  unsigned lanes = lanes_of_shell(surface, search->query->shell, level, group);
  if (search->query->region_bits) {
    const uint64_t *bits =
        &surface->region_bits.items[(size_t)surface->level_starts[level] * GZ_LANES + base];
    for (unsigned lane = 0; lane < GZ_LANES; lane++) {
      lanes &= ~((unsigned)!(bits[lane] & search->query->region_bits) << lane);
    }
  }
  gz_f8 bounds = squared_gaps(search, &surface->boxes.items[surface->level_starts[level] + group]);
  for (unsigned lane; take_nearest(search, bounds, &lanes, &lane);) {
    if (level > 0) {
      search_group(search, level - 1, base + lane);
    } else {
      search_leaf(search, base + lane);
    }
  }
}

gz_patch_foot GZ_KERNEL(gz_nearest_on_patch)(const gz_placed_surface *surface,
                                             gz_patch_query *query, graze_vec3 point,
                                             double floor) {
  graze_vec3 own = gz_scale(gz_sub(point, surface->origin), surface->per_unit);
  foot_search search = {{gz_splat((float)own.x), gz_splat((float)own.y), gz_splat((float)own.z)},
                        ABSOLUTE_ERROR * (float)(gz_max_norm(own) + 1),
                        .surface = surface,
                        .query = query,
                        .point = point,
                        .triangle = query->hint,
                        .floor = floor};
  set_distance(&search, query->rest_point ? gz_max(fold_reach(&search, query->hint), 0)
                        : query->takes    ? query->limit
                                          : INFINITY);
  try_triangle(&search, query->hint);
  int level;
  size_t root = root_of_shell(surface, query->shell, &level);
  search_group(&search, level, root);
  query->hint = search.triangle;
  int side = (search.steepness > LEAST_STEEPNESS) - (search.steepness < -LEAST_STEEPNESS);
  return (gz_patch_foot){search.triangle, gz_placed_region(surface, search.triangle),
                         search.distance, search.foot, search.distance < floor ? 0 : side};
}

typedef struct crosser_search {
  const gz_placed_surface *surface;
  uint32_t shell;
  const gz_triangle *face;
  float min[3], max[3]; ///< its box, with room for rounding
  gz_node_list *found;
} crosser_search;

GZ_INLINE unsigned boxes_met(const crosser_search *search, const gz_eight_boxes *boxes) {
  unsigned lanes = GZ_ALL_LANES;
  for (int axis = 0; axis < 3; axis++) {
    lanes &= ~gz_bits(gz_less(gz_splat(search->max[axis]), gz_load(boxes->min[axis])) |
                      gz_less(gz_load(boxes->max[axis]), gz_splat(search->min[axis])));
  }
  return lanes;
}

static graze_status list_in_leaf(const crosser_search *search, size_t leaf) {
  const gz_placed_surface *surface = search->surface;
  const uint32_t *faces = &surface->order->faces[leaf * GZ_LANES];
  for (unsigned rest = boxes_met(search, &prisms_of(surface, leaf)->boxes); rest;
       rest &= rest - 1) {
    int lane = __builtin_ctz(rest);
    gz_triangle own = gz_placed_triangle(surface, faces[lane]);
    if (faces[lane] < surface->mesh->triangle_count &&
        (lane == 0 || faces[lane] != faces[lane - 1]) &&
        gz_triangles_intersect(&own, search->face)) {
      GZ_TRY(GZ_PUSH(search->found, faces[lane]));
    }
  }
  return GRAZE_OK;
}

static graze_status list_in_group(const crosser_search *search, int level, size_t group) {
  const gz_placed_surface *surface = search->surface;
  unsigned rest = lanes_of_shell(surface, search->shell, level, group) &
                  boxes_met(search, &surface->boxes.items[surface->level_starts[level] + group]);
  for (; rest; rest &= rest - 1) {
    size_t child = group * GZ_LANES + (size_t)__builtin_ctz(rest);
    GZ_TRY(level > 0 ? list_in_group(search, level - 1, child) : list_in_leaf(search, child));
  }
  return GRAZE_OK;
}

graze_status GZ_KERNEL(gz_list_crossers)(const gz_placed_surface *surface, uint32_t shell,
                                         const gz_triangle *face, gz_node_list *found) {
  crosser_search search = {surface, shell, face, .found = found};
  graze_bounds box = gz_bounds_of_points(face->corners, 3);
  for (int axis = 0; axis < 3; axis++) {
    // The surface's own floats are all within 1.
    double origin = gz_component(surface->origin, axis), unit = surface->per_unit;
    search.min[axis] = (float)gz_min(gz_max((gz_component(box.min, axis) - origin) * unit, -2), 2) -
                       ABSOLUTE_ERROR;
    search.max[axis] = (float)gz_min(gz_max((gz_component(box.max, axis) - origin) * unit, -2), 2) +
                       ABSOLUTE_ERROR;
  }
  int level;
  size_t root = root_of_shell(surface, shell, &level);
  return list_in_group(&search, level, root);
}
