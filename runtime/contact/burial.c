// A flood fill over vertices, from each crossing, for as long as they stay beneath the patch that
// was crossed. A coarse triangle may pass through with no vertex buried, so the middle of its
// crossing is tried too. The deepest point of each pair of regions is then improved by a pattern
// search in its triangle. Every depth is that of a real point.
//
// A sheet has no inside. Both of its sides are filled, and the one that reaches less far counts.
// What is near its rim could slip out sideways, and is no deeper than that.
#include "contact/burial.h"

#include <stdlib.h>

enum {
  CLIMB_HALVINGS = 8,
  MOST_CLIMB_MOVES = 24,
};

/// A triangle that crosses a patch, or that starts a shell which the patch may have swallowed.
typedef struct gz_burial_seed {
  uint32_t side, shell, region, folded; ///< the patch, which is on the other side
  uint32_t triangle, crossed;
  size_t place; ///< among the seeds, so that sorting leaves nothing to chance
  graze_vec3 middle;
} seed;

/// The deepest point so far of one region beneath another.
typedef struct gz_burial_peak {
  uint32_t own, other, triangle;
  int side;
  double depth;
  graze_vec3 point;
  graze_bounds bounds;
} peak;

typedef struct flood {
  const gz_placed_surface *own, *other;
  gz_patch_query patch;
  bool folded;
  int material; ///< see gz_material_side
  uint32_t stamp;
  gz_burial_memory *memory;
} flood;

static peak *find_peak(const flood *f, uint32_t triangle, gz_patch_foot foot) {
  for (size_t i = f->memory->peaks.count; i-- > 0;) {
    peak *known = &f->memory->peaks.items[i];
    if (known->own == f->own->regions[triangle] &&
        known->other == gz_placed_region(f->other, foot.triangle) && known->side == foot.side) {
      return known;
    }
  }
  return NULL;
}

/// A point that is no deeper than `floor` may be given no side.
static gz_patch_foot probe(flood *f, uint32_t triangle, graze_vec3 point, double floor) {
  uint32_t shell = f->patch.shell;
  if (f->material != 0 && f->material == -f->other->closure->shells[shell].winding &&
      !gz_bounds_overlap(f->other->shell_boxes.items[shell], (graze_bounds){point, point})) {
    return (gz_patch_foot){0};
  }
  graze_vec3 at_rest;
  if (f->folded) {
    gz_surface_point place = {.triangle = triangle};
    gz_triangle corners = gz_placed_triangle(f->own, triangle);
    gz_corner_weights(&corners, point, place.weights);
    at_rest = gz_rest_point(f->own->mesh, &place);
  }
  f->patch.rest_point = f->folded ? &at_rest : NULL;
  gz_patch_foot foot = GZ_DISPATCH(gz_nearest_on_patch)(f->other, &f->patch, point, floor);
  f->patch.rest_point = NULL;
  foot.side = f->material == 0 || foot.side == f->material ? foot.side : 0;
  // The rim only lessens a depth, so it is of no account where that is no record anyway.
  const peak *known = f->material == 0 ? find_peak(f, triangle, foot) : NULL;
  if (f->material == 0 && foot.side && !(known && foot.distance <= known->depth)) {
    foot.distance = gz_distance_to_rim(f->other, &foot);
  }
  return foot;
}

static graze_status note(flood *f, uint32_t triangle, graze_vec3 point, gz_patch_foot foot) {
  if (foot.side == 0) {
    return GRAZE_OK;
  }
  peak found = {f->own->regions[triangle],
                gz_placed_region(f->other, foot.triangle),
                triangle,
                foot.side,
                foot.distance,
                point,
                {point, point}};
  peak *known = find_peak(f, triangle, foot);
  if (!known) {
    return GZ_PUSH(&f->memory->peaks, found);
  }
  found.bounds = known->bounds = gz_bounds_add(known->bounds, point);
  *known = found.depth > known->depth ? found : *known;
  return GRAZE_OK;
}

/// A fill keeps to the `side` that it started on; 0 starts one.
static graze_status visit_corners(flood *f, uint32_t triangle, int side) {
  const gz_placed_surface *own = f->own;
  for (size_t corner = 0; corner < 3; corner++) {
    uint32_t vertex = own->mesh->indices[3 * (size_t)triangle + corner];
    uint32_t welded = own->topology->welded[vertex];
    if (f->memory->marks.items[welded].stamp != f->stamp) {
      gz_patch_foot foot = probe(f, triangle, own->vertices.items[vertex], 0);
      foot.side = foot.side == -side ? 0 : foot.side;
      f->memory->marks.items[welded] = (gz_burial_mark){f->stamp, foot.side};
      GZ_TRY(note(f, triangle, own->vertices.items[vertex], foot));
      GZ_TRY(foot.side ? GZ_PUSH(&f->memory->queues[foot.side > 0], welded) : GRAZE_OK);
    }
  }
  return GRAZE_OK;
}

static int buried_side(const flood *f) {
  if (f->material) {
    return f->material;
  }
  double reach[2] = {0, 0};
  for (size_t i = 0; i < f->memory->peaks.count; i++) {
    double *own = &reach[f->memory->peaks.items[i].side > 0];
    *own = gz_max(*own, f->memory->peaks.items[i].depth);
  }
  return reach[1] < reach[0] ? 1 : -1;
}

/// Only the side that counts is filled to its end. The other has reached farther by then.
static graze_status spread(flood *f) {
  const gz_placed_surface *own = f->own;
  for (;;) {
    int side = buried_side(f);
    gz_node_list *queue = &f->memory->queues[side > 0];
    if (queue->count == 0) {
      return GRAZE_OK;
    }
    uint32_t vertex = queue->items[--queue->count];
    for (uint32_t i = own->order->fan_starts[vertex]; i < own->order->fan_starts[vertex + 1]; i++) {
      GZ_TRY(visit_corners(f, own->order->fans[i], side));
    }
    GZ_TRY(gz_check_interrupt());
  }
}

/// The depth so far of the regions of two triangles, on the side that has less.
static double known_depth(const flood *f, uint32_t triangle, uint32_t crossed) {
  double depths[2] = {0, 0};
  for (size_t i = 0; i < f->memory->peaks.count; i++) {
    const peak *top = &f->memory->peaks.items[i];
    if (top->own == f->own->regions[triangle] &&
        top->other == gz_placed_region(f->other, crossed)) {
      depths[top->side > 0] = top->depth;
    }
  }
  return f->material ? depths[f->material > 0] : gz_min(depths[0], depths[1]);
}

/// The middle of a triangle's crossing, and the points halfway from there to its buried corners.
static graze_status visit_middle(flood *f, uint32_t triangle, uint32_t crossed, graze_vec3 middle) {
  double floor = known_depth(f, triangle, crossed);
  f->patch.hint = crossed;
  gz_triangle corners = gz_placed_triangle(f->own, triangle);
  for (int k = 0; k < 4; k++) {
    const uint32_t *vertices = &f->own->mesh->indices[3 * (size_t)triangle];
    if (k < 3 && !f->memory->marks.items[f->own->topology->welded[vertices[k]]].side) {
      continue;
    }
    graze_vec3 point = k < 3 ? gz_lerp(middle, corners.corners[k], 0.5) : middle;
    GZ_TRY(note(f, triangle, point, probe(f, triangle, point, floor)));
  }
  return GRAZE_OK;
}

static void climb(flood *f, peak *top) {
  gz_triangle triangle = gz_placed_triangle(f->own, top->triangle);
  double weights[3], stride = 0.25;
  gz_corner_weights(&triangle, top->point, weights);
  for (int halvings = 0, moves = 0; halvings < CLIMB_HALVINGS && moves < MOST_CLIMB_MOVES;) {
    bool moved = false;
    for (int way = 0; way < 6 && !moved; way++) {
      int from = way % 3, to = (from + 1 + way / 3) % 3;
      double share = gz_min(stride, weights[from]);
      graze_vec3 point =
          gz_add(top->point, gz_scale(gz_sub(triangle.corners[to], triangle.corners[from]), share));
      gz_patch_foot foot =
          share > 0 ? probe(f, top->triangle, point, top->depth) : (gz_patch_foot){0};
      moved = foot.side == top->side && foot.distance > top->depth &&
              gz_placed_region(f->other, foot.triangle) == top->other;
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

static graze_status add_pair(uint32_t side, const peak *top, gz_region_pairs *found) {
  bool on_a = side == 0;
  return GZ_PUSH(found,
                 (graze_region_pair){on_a ? top->own : top->other, on_a ? top->other : top->own, 0,
                                     true, on_a, top->depth, top->point, top->bounds, false});
}

/// All these seeds have one patch.
static graze_status fill_patch(flood *f, const seed *seeds, size_t count, gz_region_pairs *found) {
  f->patch = (gz_patch_query){seeds->shell, seeds->region, .hint = seeds->crossed};
  f->folded = seeds->folded;
  f->material = gz_material_side(f->other, seeds->shell);
  f->stamp++;
  f->memory->peaks.count = f->memory->queues[0].count = f->memory->queues[1].count = 0;
  for (size_t i = 0; i < count; i++) {
    f->patch.hint = seeds[i].crossed;
    GZ_TRY(visit_corners(f, seeds[i].triangle, 0));
  }
  GZ_TRY(spread(f));
  for (size_t first = 0, end = 0; first < count; first = end) {
    graze_vec3 middle = seeds[first].middle;
    for (end = first + 1; end < count && seeds[end].triangle == seeds[first].triangle; end++) {
      middle = gz_lerp(middle, seeds[end].middle, 1.0 / (double)(end - first + 1));
    }
    GZ_TRY(visit_middle(f, seeds[first].triangle, seeds[first].crossed, middle));
  }
  GZ_TRY(spread(f)); // those may have changed which side counts
  int side = buried_side(f);
  for (peak *top = f->memory->peaks.items;
       top && top < f->memory->peaks.items + f->memory->peaks.count; top++) {
    if (top->side == side) {
      climb(f, top);
      GZ_TRY(add_pair(seeds->side, top, found));
    }
  }
  return GRAZE_OK;
}

static double shell_size(const gz_placed_surface *surface, uint32_t shell) {
  return gz_norm(gz_bounds_half(surface->closure->shells[shell].bounds));
}

static graze_status add_crossing(flood *f, uint32_t side, uint32_t triangle, uint32_t crossed,
                                 graze_vec3 middle) {
  const gz_placed_surface *own = f->own, *other = f->other;
  uint32_t own_shell = own->closure->shell_of[triangle], shell = other->closure->shell_of[crossed];
  // Of two sheets, it is the smaller that reaches through.
  if (!gz_is_filled(&own->closure->shells[own_shell], own->fill) &&
      !gz_is_filled(&other->closure->shells[shell], other->fill) &&
      shell_size(own, own_shell) > shell_size(other, shell)) {
    return GRAZE_OK;
  }
  bool same_shell = own == other && own_shell == shell;
  // A shell that has not left its rest shape can tell its two sides only by their regions.
  bool folded = same_shell && (own->deforms || own->regions[triangle] == own->regions[crossed]);
  return GZ_PUSH(&f->memory->seeds,
                 (seed){side, shell,
                        same_shell && !folded ? other->regions[crossed] : GZ_ANY_REGION, folded,
                        triangle, crossed, f->memory->seeds.count, middle});
}

/// A region may get inside through a hole, and cross no triangle. A cap of a body's own shell
/// always touches that, so it counts only for the others.
static graze_status add_cap_crossings(flood *f, uint32_t side, gz_region_pairs *found) {
  const gz_placed_surface *own = f->own, *other = f->other;
  gz_node_list *crossers = &f->memory->queues[0];
  for (uint32_t cap = other->mesh->triangle_count; cap < other->face_count; cap++) {
    gz_triangle face = gz_placed_triangle(other, cap);
    graze_bounds box = gz_bounds_of_points(face.corners, 3);
    crossers->count = 0;
    for (uint32_t shell = 0; shell < own->closure->shell_count; shell++) {
      GZ_TRY((own != other || shell != other->closure->shell_of[cap]) &&
                     gz_bounds_overlap(own->shell_boxes.items[shell], box)
                 ? GZ_DISPATCH(gz_list_crossers)(own, shell, &face, crossers)
                 : GRAZE_OK);
    }
    for (size_t i = 0; i < crossers->count; i++) {
      uint32_t triangle = crossers->items[i];
      gz_triangle corners = gz_placed_triangle(own, triangle);
      graze_segment line = gz_common_segment(&corners, &face);
      graze_vec3 middle = gz_lerp(line.from, line.to, 0.5);
      GZ_TRY(add_crossing(f, side, triangle, cap, middle));
      GZ_TRY(add_pair(side,
                      &(peak){own->regions[triangle], gz_placed_region(other, cap), .point = middle,
                              .bounds = {middle, middle}},
                      found));
    }
  }
  return GRAZE_OK;
}

static graze_status add_swallowed(flood *f, uint32_t side) {
  const gz_placed_surface *own = f->own, *other = f->other;
  for (uint32_t shell = 0; shell < other->closure->shell_count; shell++) {
    const gz_closed_shell *outer = &other->closure->shells[shell];
    for (uint32_t inner = 0; gz_is_filled(outer, other->fill) && inner < own->closure->shell_count;
         inner++) {
      graze_bounds box = other->shell_boxes.items[shell],
                   both = gz_bounds_merge(box, own->shell_boxes.items[inner]);
      bool is_own_cavity = own == other && own->closure->shells[inner].winding != outer->winding;
      if (gz_equal(both.min, box.min) && gz_equal(both.max, box.max) && !is_own_cavity &&
          (own != other || inner != shell)) {
        uint32_t triangle = own->closure->shells[inner].triangle;
        GZ_TRY(GZ_PUSH(&f->memory->seeds, (seed){side, shell, GZ_ANY_REGION, false, triangle,
                                                 outer->triangle, f->memory->seeds.count,
                                                 gz_placed_triangle(own, triangle).corners[0]}));
      }
    }
  }
  return GRAZE_OK;
}

static int compare_patches(const seed *a, const seed *b) {
  uint64_t x = gz_pair_key(2 * a->shell + a->folded, a->region),
           y = gz_pair_key(2 * b->shell + b->folded, b->region);
  return (x > y) - (x < y);
}

static int compare_seeds(const void *first, const void *second) {
  const seed *a = first, *b = second;
  int order = compare_patches(a, b);
  order = order ? order : (a->triangle > b->triangle) - (a->triangle < b->triangle);
  return order ? order : (a->place > b->place) - (a->place < b->place);
}

static graze_status measure_side(flood *f, uint32_t side, const graze_triangle_pair *pairs,
                                 const graze_segment *segments, size_t count,
                                 gz_region_pairs *found) {
  f->memory->seeds.count = 0;
  for (size_t i = 0; i < count; i++) {
    GZ_TRY(add_crossing(f, side, side ? pairs[i].b : pairs[i].a, side ? pairs[i].a : pairs[i].b,
                        gz_lerp(segments[i].from, segments[i].to, 0.5)));
    // A body's own crossings are filled together, so that a sheet's two sides are seen whole.
    GZ_TRY(f->own == f->other ? add_crossing(f, side, pairs[i].b, pairs[i].a,
                                             gz_lerp(segments[i].from, segments[i].to, 0.5))
                              : GRAZE_OK);
  }
  GZ_TRY(add_cap_crossings(f, side, found));
  GZ_TRY(add_swallowed(f, side));
  seed *seeds = f->memory->seeds.items;
  if (f->memory->seeds.count > 0) {
    qsort(seeds, f->memory->seeds.count, sizeof *seeds, compare_seeds);
  }
  for (size_t first = 0, end = 0; first < f->memory->seeds.count; first = end) {
    while (end < f->memory->seeds.count && compare_patches(&seeds[first], &seeds[end]) == 0) {
      end++;
    }
    GZ_TRY(fill_patch(f, &seeds[first], end - first, found));
  }
  return GRAZE_OK;
}

graze_status gz_measure_burial(gz_burial_memory *memory, const gz_placed_surface *a,
                               const gz_placed_surface *b, const graze_triangle_pair *pairs,
                               const graze_segment *segments, size_t count,
                               gz_region_pairs *found) {
  for (uint32_t side = 0; side < (a == b ? 1 : 2); side++) {
    flood f = {.own = side ? b : a, .other = side ? a : b, .memory = memory};
    GZ_TRY(GZ_RESERVE(&memory->marks, f.own->mesh->vertex_count));
    memset(memory->marks.items, 0, f.own->mesh->vertex_count * sizeof(gz_burial_mark));
    GZ_TRY(measure_side(&f, side, pairs, segments, count, found));
  }
  return GRAZE_OK;
}

void gz_burial_memory_free(gz_burial_memory *memory) {
  gz_free(memory->marks.items);
  gz_free(memory->queues[0].items);
  gz_free(memory->queues[1].items);
  gz_free(memory->peaks.items);
  gz_free(memory->seeds.items);
}
