// The deepest point of a surface within a solid: which triangles to clip, and how finely.
#include "base/sort.h"
#include "query/depth/search.h"
#include "query/overlap/collide.h"

/// Coarse rounds come first, so that only the deepest place is searched finely.
static const double ROUND_PRECISIONS[] = {0x1p-4, 0x1p-12, 0x1p-34};

typedef struct culler {
  gz_depth_search *s;
  graze_status *status;
} culler;

/// Minus a bound on the depth within a box, which the solid's bounds often give for nothing.
static double shallowness(const void *context, const gz_box *box) {
  const culler *cull = context;
  const gz_depth_search *s = cull->s;
  const gz_instance *solid = &s->solid->solid.instance;
  graze_bounds bounds = solid->tree->bounds;
  graze_vec3 local = gz_untransform_point(&solid->transform, box->center);
  graze_vec3 room = gz_sub(gz_bounds_half(bounds), gz_abs(gz_sub(local, gz_bounds_center(bounds))));
  double bound = INFINITY, depth = INFINITY;
  for (int axis = 0; axis < 3; axis++) {
    graze_vec3 along = gz_rotate(&solid->transform, gz_vec(axis == 0, axis == 1, axis == 2));
    bound = gz_min(bound, gz_component(room, axis) + gz_box_reach(box, along));
  }
  double radius = gz_norm(box->half), level = gz_max(s->floor, s->depth);
  if (bound >= level && *cull->status == GRAZE_OK) {
    // Only a distance within `level` of the radius needs to be known exactly.
    double distance =
        gz_boundary_nearest(s->solid, box->center, radius + level, radius - level).distance;
    bool within = true;
    if (distance >= radius - level) {
      *cull->status = gz_boundary_holds(s->context, s->solid, box->center, &within);
    }
    depth = !within ? -distance : distance < radius + level ? distance : INFINITY;
  }
  return -(gz_min(bound, depth + radius) + s->noise);
}

/// Finds the deepest vertex, and lists by id the triangles that may hold a deeper point. The list
/// depends on the tree, but only in triangles that change nothing.
static graze_status list_candidates(gz_depth_search *s, const gz_instance *surface) {
  gz_depth_memory *memory = s->context->depth;
  graze_status status = GRAZE_OK;
  culler cull = {s, &status};
  memory->candidates.count = 0;
  uint32_t tried[256] = {0}; // recent vertices, plus 1
  gz_iterator iterator;
  gz_iterator_begin(&iterator, surface, shallowness, &cull);
  for (uint32_t id;
       !gz_depth_is_settled(s) && gz_iterator_next(&iterator, -gz_max(s->floor, s->depth), &id);) {
    GZ_TRY(GZ_PUSH(&memory->candidates, id));
    // Against a fixed allowance there is no bound to raise, and clipping meets the corners anyway.
    for (size_t i = 0; i < 3 && (s->floor == 0 || memory->candidates.count <= 8); i++) {
      uint32_t vertex = surface->tree->mesh->indices[3 * (size_t)id + i];
      uint32_t *slot = &tried[vertex % GZ_COUNT_OF(tried)];
      GZ_TRY(*slot == vertex + 1 ? GRAZE_OK : gz_depth_try(s, gz_world_vertex(surface, vertex)));
      *slot = vertex + 1;
    }
    GZ_TRY(gz_check_interrupt());
  }
  GZ_TRY(status);
  GZ_TRY(GZ_RESERVE(&s->context->spare, memory->candidates.count));
  gz_sort_keys(memory->candidates.items, s->context->spare.items, memory->candidates.count);
  return GRAZE_OK;
}

/// Searches the pieces that the last round shelved, those with the greatest bounds first. They
/// share one budget of curved cuts, since along a ridge they are all much alike.
static graze_status search_shelved(gz_depth_search *s) {
  gz_depth_memory *memory = s->context->depth;
  gz_key_list *order = &memory->candidates;
  size_t count = memory->shelved.count;
  order->count = 0;
  for (uint32_t i = 0; i < count; i++) {
    double share = gz_min(memory->shelved.items[i].bound / (s->depth + s->noise) - 1, 1);
    GZ_TRY(share > 0 ? GZ_PUSH(order, gz_pair_key((uint32_t)((1 - share) * 0x1p31), i)) : GRAZE_OK);
  }
  GZ_TRY(gz_sort_unique(order, &s->context->spare));
  s->unproved = 0;
  s->curved_cuts = 0;
  for (size_t i = 0; i < order->count && !gz_depth_is_settled(s); i++) {
    gz_shelved_piece piece = memory->shelved.items[(uint32_t)order->items[i]];
    double highest;
    if (piece.bound > gz_depth_threshold(s) + 2 * s->noise) {
      GZ_TRY(gz_search_polygon(s, &piece.polygon, &highest));
    } else if (s->shelves && gz_depth_may_rise(s, piece.bound)) {
      GZ_TRY(GZ_PUSH(&memory->shelved, piece));
    }
  }
  memory->shelved.count -= count;
  if (count > 0) {
    memmove(memory->shelved.items, &memory->shelved.items[count],
            memory->shelved.count * sizeof(gz_shelved_piece));
  }
  return GRAZE_OK;
}

/// Lists, sorted, each triangle of the other shape with each of the solid's faces that it meets.
static graze_status list_crossings(gz_depth_search *s) {
  gz_context *context = s->context;
  gz_depth_memory *memory = context->depth;
  const gz_solid *solid = &s->solid->solid;
  GZ_TRY(gz_find_met(s));
  memory->crossings.count = context->hits.count = 0;
  for (size_t i = 0; i < memory->met.count; i++) {
    uint64_t key = memory->met.items[i];
    GZ_TRY(GZ_PUSH(&memory->crossings, s->solid_is_a ? key << 32 | key >> 32 : key));
  }
  GZ_TRY(solid->caps.tree ? gz_collide(context, s->other, &solid->caps, GRAZE_DETAIL_ALL)
                          : GRAZE_OK);
  for (size_t i = 0; i < context->hits.count; i++) {
    GZ_TRY(GZ_PUSH(&memory->crossings,
                   context->hits.items[i] + solid->instance.tree->mesh->triangle_count));
  }
  return gz_sort_unique(&memory->crossings, &context->spare);
}

/// Recent vertices of the other shape, as twice their number plus 2, and 1 more if within the
/// solid.
typedef uint64_t known_sides[512];

/// A triangle that meets no face is on the side of any of its corners.
static graze_status is_within(gz_depth_search *s, uint32_t id, known_sides known, bool *within) {
  const uint32_t *corners = &s->other->tree->mesh->indices[3 * (size_t)id];
  size_t size = sizeof(known_sides) / sizeof *known;
  int i = 0;
  while (i < 3 && known[corners[i] % size] / 2 != (uint64_t)corners[i] + 1) {
    i++;
  }
  *within = i < 3 && known[corners[i] % size] % 2;
  graze_vec3 point = gz_world_vertex(s->other, corners[0]);
  GZ_TRY(i == 3 && gz_may_hold(&s->solid->solid.instance, point)
             ? gz_in_material(s->context, &s->solid->solid, point, within)
             : GRAZE_OK);
  for (i = 0; i < 3; i++) {
    known[corners[i] % size] = 2 * ((uint64_t)corners[i] + 1) + *within;
  }
  return GRAZE_OK;
}

static graze_status search_own_triangles(gz_depth_search *s) {
  gz_depth_memory *memory = s->context->depth;
  GZ_TRY(list_crossings(s));
  const gz_key_list *crossings = &memory->crossings;
  known_sides known = {0};
  for (size_t i = 0, end = 0; i < memory->candidates.count && !gz_depth_is_settled(s); i++) {
    uint32_t id = (uint32_t)memory->candidates.items[i];
    size_t first = end;
    for (; end < crossings->count && crossings->items[end] >> 32 <= id; end++) {
      first += crossings->items[end] >> 32 < id;
    }
    bool matters = true;
    GZ_TRY(first == end ? is_within(s, id, known, &matters) : GRAZE_OK);
    if (matters) {
      gz_triangle triangle = gz_world_triangle(s->other, id);
      s->curved_cuts = 0;
      GZ_TRY(gz_search_triangle(s, &triangle, first < end ? &crossings->items[first] : NULL,
                                end - first));
    }
  }
  return GRAZE_OK;
}

static graze_status search_caps(gz_depth_search *s, const gz_instance *caps) {
  const gz_key_list *candidates = &s->context->depth->candidates;
  for (size_t i = 0; i < candidates->count && !gz_depth_is_settled(s); i++) {
    gz_triangle triangle = gz_world_triangle(caps, (uint32_t)candidates->items[i]);
    gz_convex whole = gz_convex_of(&triangle);
    double highest;
    s->curved_cuts = 0;
    GZ_TRY(gz_search_polygon(s, &whole, &highest));
  }
  return GRAZE_OK;
}

static graze_status search_triangles(gz_depth_search *s, const gz_instance *surface) {
  GZ_TRY(list_candidates(s, surface));
  gz_depth_memory *memory = s->context->depth;
  size_t last = GZ_COUNT_OF(ROUND_PRECISIONS) - 1, round = s->floor > 0 ? last : 0;
  s->precision = ROUND_PRECISIONS[round];
  s->shelves = round < last;
  memory->shelved.count = 0;
  if (memory->candidates.count > 0 && !gz_depth_is_settled(s)) {
    GZ_TRY(surface == s->other ? search_own_triangles(s) : search_caps(s, surface));
  }
  while (++round <= last) {
    s->precision = ROUND_PRECISIONS[round];
    s->shelves = round < last;
    GZ_TRY(search_shelved(s));
  }
  gz_depth_concede(s);
  return GRAZE_OK;
}

graze_status gz_search_surface(gz_depth_search *s) {
  gz_solid other = {0};
  GZ_TRY(s->other->solid ? gz_solid_of(s->other, &other) : GRAZE_OK);
  GZ_TRY(search_triangles(s, s->other));
  return other.caps.tree ? search_triangles(s, &other.caps) : GRAZE_OK;
}
