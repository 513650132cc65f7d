// Capping holes. The rim edges are traced into simple loops. A flat loop that runs the other way
// within another is an island in that hole, as at the end of a pipe. Each hole gets the smaller of
// two caps: ears clipped as it is seen along its normal, or a strip zipped between its two sides.
#include <stdlib.h>

#include "base/sort.h"
#include "geometry/nearest.h"
#include "query/solid/repair.h"

/// A loop is flat if it leaves its plane by no more than this share of its size.
static const double FLATNESS = 1.0 / 128;

enum {
  /// Islands are sought in this many of the largest holes, which keeps the cost linear.
  MOST_OUTLINES = 256,
  NONE = -1,
};

typedef struct loop {
  uint32_t first, count; ///< in the corners, which run as the edges of `patch` do
  uint32_t patch;
  graze_vec3 normal; ///< unit
  double area, slack;
  bool flat, is_island;
  graze_bounds bounds;
  int64_t next_island; ///< a chain from the loop around them
} loop;

/// An edge, and the vertex from which the walk took it.
typedef struct walked_edge {
  uint32_t edge, start;
} walked_edge;

typedef struct capping {
  gz_repair *repair;
  const graze_vec3 *vertices;
  gz_key_list ends; ///< a vertex << 32 | an edge at it, sorted
  bool *used;       ///< for each edge
  uint32_t *cursor; ///< for each vertex, its first end that may be unused
  uint32_t *place;  ///< for each vertex, 1 + its place in the path, or 0
  GZ_ARRAY(walked_edge) path;
  GZ_ARRAY(loop) loops;
  GZ_ARRAY(gz_ring) rings;
  gz_index_list corners, clipped, zipped;
} capping;

static gz_ring ring_of(const capping *c, const loop *l) {
  return (gz_ring){&c->corners.items[l->first], l->count};
}

static bool is_backward(const capping *c, walked_edge step) {
  return c->repair->edges.items[step.edge].from != step.start;
}

/// Makes a loop of the path from a place on, and takes that off the path.
static graze_status close_loop(capping *c, size_t from) {
  const gz_rim_edge *edges = c->repair->edges.items;
  const walked_edge *steps = &c->path.items[from];
  loop made = {(uint32_t)c->corners.count, (uint32_t)(c->path.count - from),
               edges[steps[0].edge].patch, .bounds = gz_bounds_empty(), .next_island = NONE};
  bool backward = is_backward(c, steps[0]);
  for (uint32_t i = 0; i < made.count; i++) {
    walked_edge step = steps[backward ? made.count - 1 - i : i];
    gz_join_patches(c->repair, made.patch, edges[step.edge].patch,
                    is_backward(c, step) != backward);
    c->place[step.start] = 0;
    made.bounds = gz_bounds_add(made.bounds, c->vertices[step.start]);
    GZ_TRY(GZ_PUSH(&c->corners, step.start));
  }
  c->path.count = from;
  gz_ring ring = ring_of(c, &made);
  graze_vec3 normal = gz_ring_normal(c->vertices, ring);
  made.normal = gz_normalize(normal);
  made.area = gz_norm(normal);
  made.slack = FLATNESS * gz_norm(gz_bounds_half(made.bounds));
  made.flat = made.area > 0;
  for (uint32_t i = 1; i < made.count; i++) {
    graze_vec3 offset = gz_sub(c->vertices[ring.corners[i]], c->vertices[ring.corners[0]]);
    made.flat &= fabs(gz_dot(offset, made.normal)) <= made.slack;
  }
  return GZ_PUSH(&c->loops, made);
}

/// Every vertex has an even number of edges, so a walk can stop only where it began.
static graze_status walk_from(capping *c, uint32_t vertex) {
  for (;;) {
    uint32_t *at = &c->cursor[vertex];
    while (*at < c->ends.count && c->ends.items[*at] >> 32 == vertex &&
           c->used[(uint32_t)c->ends.items[*at]]) {
      ++*at;
    }
    if (*at == c->ends.count || c->ends.items[*at] >> 32 != vertex) {
      assert(c->path.count == 0);
      return GRAZE_OK;
    }
    uint32_t id = (uint32_t)c->ends.items[*at];
    const gz_rim_edge *edge = &c->repair->edges.items[id];
    c->used[id] = true;
    GZ_TRY(GZ_PUSH(&c->path, (walked_edge){id, vertex}));
    c->place[vertex] = (uint32_t)c->path.count;
    vertex = edge->from == vertex ? edge->to : edge->from;
    GZ_TRY(c->place[vertex] ? close_loop(c, c->place[vertex] - 1) : GRAZE_OK);
  }
}

static graze_status trace_loops(capping *c) {
  const gz_rim_edge *edges = c->repair->edges.items;
  size_t count = c->repair->edges.count;
  GZ_TRY(GZ_RESERVE(&c->ends, 4 * count));
  for (uint32_t i = 0; i < count; i++) {
    c->ends.items[c->ends.count++] = gz_pair_key(edges[i].from, i);
    c->ends.items[c->ends.count++] = gz_pair_key(edges[i].to, i);
  }
  gz_sort_keys(c->ends.items, c->ends.items + 2 * count, 2 * count);
  for (size_t i = 2 * count; i-- > 0;) {
    c->cursor[c->ends.items[i] >> 32] = (uint32_t)i;
  }
  for (size_t i = 0; i < count; i++) {
    GZ_TRY(walk_from(c, edges[i].from));
  }
  return GRAZE_OK;
}

static bool surrounds(const capping *c, const loop *outer, const loop *inner) {
  graze_bounds roomy = gz_bounds_grow(outer->bounds, outer->slack);
  gz_ring ring = ring_of(c, outer);
  graze_vec3 point = c->vertices[c->corners.items[inner->first]];
  if (!gz_equal(gz_vec_min(roomy.min, inner->bounds.min), roomy.min) ||
      !gz_equal(gz_vec_max(roomy.max, inner->bounds.max), roomy.max) || !outer->flat ||
      fabs(gz_dot(outer->normal, inner->normal)) < 1 - FLATNESS ||
      fabs(gz_dot(gz_sub(point, c->vertices[ring.corners[0]]), outer->normal)) > outer->slack) {
    return false;
  }
  int axis = gz_widest_view(outer->normal);
  gz_vec2 p = gz_drop_axis(point, axis);
  bool within = false;
  for (uint32_t i = 0; i < ring.count; i++) {
    gz_vec2 a = gz_drop_axis(c->vertices[ring.corners[i]], axis);
    gz_vec2 b = gz_drop_axis(c->vertices[ring.corners[(i + 1) % ring.count]], axis);
    within ^= (a.y > p.y) != (b.y > p.y) && (gz_orient2d(a, b, p) > 0) == (b.y > a.y);
  }
  return within;
}

static int largest_first(const void *left, const void *right) {
  const loop *a = left, *b = right;
  return a->area != b->area ? (a->area < b->area) - (a->area > b->area)
                            : (a->first > b->first) - (a->first < b->first);
}

static void find_islands(capping *c) {
  loop *loops = c->loops.items;
  qsort(loops, c->loops.count, sizeof *loops, largest_first);
  for (size_t i = 1; i < c->loops.count && loops[i].area > 0; i++) {
    size_t o = !loops[i].flat ? 0 : i < MOST_OUTLINES ? i : MOST_OUTLINES;
    while (o > 0 && !surrounds(c, &loops[o - 1], &loops[i])) {
      o--;
    }
    loop *outer = o > 0 ? &loops[o - 1] : NULL;
    // The rim of a second layer lies on the first one's, not within it.
    if (outer && !outer->is_island && gz_dot(outer->normal, loops[i].normal) < 0 &&
        loops[i].area < outer->area * (1 - 0x1p-12)) {
      loops[i].is_island = true;
      loops[i].next_island = outer->next_island;
      outer->next_island = (int64_t)i;
      gz_join_patches(c->repair, outer->patch, loops[i].patch, false);
    }
  }
}

static double span_of(const capping *c, gz_ring ring, uint32_t i, uint32_t j) {
  return gz_norm(
      gz_sub(c->vertices[ring.corners[i % ring.count]], c->vertices[ring.corners[j % ring.count]]));
}

/// Starts at one end of the loop, and advances on the side that gives the shorter diagonal.
static graze_status zip(capping *c, gz_ring ring) {
  uint32_t start = 0;
  for (uint32_t i = 1; i < ring.count; i++) {
    start = span_of(c, ring, 0, i) > span_of(c, ring, 0, start) ? i : start;
  }
  GZ_TRY(GZ_RESERVE(&c->zipped, c->zipped.count + 3 * (size_t)ring.count));
  for (uint32_t low = start, high = start + ring.count - 1; low + 1 < high;) {
    bool forward = span_of(c, ring, low + 1, high) <= span_of(c, ring, low, high - 1);
    uint32_t places[3] = {low, forward ? low + 1 : high - 1, high};
    for (int i = 0; i < 3; i++) {
      c->zipped.items[c->zipped.count++] = ring.corners[places[i] % ring.count];
    }
    low += forward;
    high -= !forward;
  }
  return GRAZE_OK;
}

static double area_of(const capping *c, const gz_index_list *triangles) {
  double area = 0;
  for (size_t i = 0; i < triangles->count; i += 3) {
    area += gz_norm(gz_twice_area(c->vertices, &triangles->items[i]));
  }
  return area;
}

static graze_status cap_hole(capping *c, const loop *hole) {
  c->rings.count = c->clipped.count = c->zipped.count = 0;
  for (const loop *l = hole; l;
       l = l->next_island == NONE ? NULL : &c->loops.items[l->next_island]) {
    GZ_TRY(GZ_PUSH(&c->rings, ring_of(c, l)));
    GZ_TRY(zip(c, ring_of(c, l)));
  }
  const gz_index_list *cap = &c->zipped;
  if (hole->area > 0 && c->zipped.count > 3) {
    graze_status status =
        gz_triangulate_rings(c->vertices, c->rings.items, c->rings.count, &c->clipped);
    GZ_TRY(status == GRAZE_ERROR_LIMIT ? GRAZE_OK : status);
    cap = status == GRAZE_OK && area_of(c, &c->clipped) <= area_of(c, cap) ? &c->clipped : cap;
  }
  for (const uint32_t *t = cap->items; t < cap->items + cap->count; t += 3) {
    GZ_TRY(GZ_PUSH(&c->repair->caps, (gz_cap){{t[0], t[2], t[1]}, hole->patch}));
  }
  c->repair->closure->hole_count++;
  return gz_check_interrupt();
}

static graze_status cap_all(capping *c) {
  GZ_TRY(trace_loops(c));
  find_islands(c);
  for (size_t i = 0; i < c->loops.count; i++) {
    GZ_TRY(c->loops.items[i].is_island ? GRAZE_OK : cap_hole(c, &c->loops.items[i]));
  }
  return GRAZE_OK;
}

graze_status gz_cap_holes(gz_repair *repair) {
  uint32_t vertex_count = repair->mesh->vertex_count;
  capping c = {.repair = repair,
               .vertices = repair->mesh->vertices,
               .used = gz_alloc_zeroed(repair->edges.count, sizeof *c.used),
               .cursor = gz_alloc(vertex_count, sizeof *c.cursor),
               .place = gz_alloc_zeroed(vertex_count, sizeof *c.place)};
  graze_status status = c.used && c.cursor && c.place ? cap_all(&c) : gz_out_of_memory();
  void *blocks[] = {c.used,        c.cursor,      c.place,         c.ends.items,    c.path.items,
                    c.loops.items, c.rings.items, c.corners.items, c.clipped.items, c.zipped.items};
  for (size_t i = 0; i < GZ_COUNT_OF(blocks); i++) {
    gz_free(blocks[i]);
  }
  return status;
}
