// A flood fill over vertices, from each crossing, for as long as they stay beneath the patch that
// was crossed. A coarse triangle may pass through with no vertex buried, so the middle of its
// crossing is tried too. Those depths start the search within the triangles, in burial_cells.c.
// Every depth is that of a real point.
//
// A sheet has no inside. Both of its sides are filled, and the one that reaches less far counts.
// What is near its rim could slip out sideways, and is no deeper than that.
#include <stdlib.h>

#include "contact/burial_peaks.h"

enum {
  MANY_CROSSINGS = 6,
  ALL_CORNERS = 7, ///< as bits
};

/// A triangle that crosses a patch, or that starts a shell which the patch may have swallowed.
typedef struct gz_burial_seed {
  uint32_t shell, region, folded; ///< the patch
  uint32_t triangle, crossed;
  size_t place; ///< among the seeds, so that sorting leaves nothing to chance
  graze_segment line;
} seed;

/// A fill keeps to the `side` that it started on; 0 starts one.
static graze_status visit_corners(gz_burial *burial, uint32_t triangle, int side) {
  const gz_placed_surface *own = burial->own;
  for (size_t corner = 0; corner < 3; corner++) {
    uint32_t vertex = own->mesh->indices[3 * (size_t)triangle + corner];
    uint32_t welded = own->topology->welded[vertex];
    if (burial->memory->marks.items[welded].stamp != burial->stamp) {
      gz_patch_foot foot = gz_probe_burial(burial, triangle, own->vertices.items[vertex], 0);
      foot.side = foot.side == -side ? 0 : foot.side;
      burial->memory->probes.items[welded] = (gz_burial_probe){own->vertices.items[vertex], foot};
      burial->memory->marks.items[welded] = (gz_burial_mark){burial->stamp, foot.side};
      GZ_TRY(gz_note_burial(burial, triangle, own->vertices.items[vertex], foot));
      GZ_TRY(foot.side ? GZ_PUSH(&burial->memory->queues[foot.side > 0], welded) : GRAZE_OK);
    }
  }
  return GRAZE_OK;
}

static int buried_side(const gz_burial *burial) {
  if (burial->material) {
    return burial->material;
  }
  double reach[2] = {0, 0};
  for (size_t i = 0; i < burial->memory->peaks.count; i++) {
    double *own = &reach[burial->memory->peaks.items[i].side > 0];
    *own = gz_max(*own, burial->memory->peaks.items[i].depth);
  }
  return reach[1] < reach[0] ? 1 : -1;
}

static graze_vec3 middle_of(graze_segment line) {
  return gz_lerp(line.from, line.to, 0.5);
}

static bool is_searched(const gz_burial *burial) {
  return burial->goal && burial->material != 0 && !burial->folded;
}

/// A bit for each, once they have been visited.
static unsigned buried_corners(const gz_burial *burial, uint32_t triangle) {
  unsigned buried = 0;
  for (unsigned k = 0; k < 3; k++) {
    uint32_t vertex = burial->own->topology->welded[burial->own->order->corners[triangle][k]];
    buried |= (unsigned)(burial->memory->marks.items[vertex].side != 0) << k;
  }
  return buried;
}

/// Only the side that counts is filled to its end. The other has reached farther by then.
static graze_status spread(gz_burial *burial) {
  const gz_placed_surface *own = burial->own;
  for (;;) {
    int side = buried_side(burial);
    gz_node_list *queue = &burial->memory->queues[side > 0];
    if (queue->count == 0) {
      return GRAZE_OK;
    }
    uint32_t vertex = queue->items[--queue->count];
    for (uint32_t i = own->order->fan_starts[vertex]; i < own->order->fan_starts[vertex + 1]; i++) {
      uint32_t triangle = own->order->fans[i];
      GZ_TRY(visit_corners(burial, triangle, side));
      GZ_TRY(is_searched(burial) &&
                     own->topology->welded[own->order->corners[triangle][0]] == vertex &&
                     buried_corners(burial, triangle) == ALL_CORNERS
                 ? GZ_PUSH(&burial->memory->buried, triangle)
                 : GRAZE_OK);
    }
    GZ_TRY(gz_check_interrupt());
  }
}

/// The depth so far of the regions of two triangles, on the side that has less.
static double known_depth(const gz_burial *burial, uint32_t triangle, uint32_t crossed) {
  double depths[2] = {0, 0};
  for (size_t i = 0; i < burial->memory->peaks.count; i++) {
    const gz_burial_peak *top = &burial->memory->peaks.items[i];
    if (top->own == burial->own->regions[triangle] &&
        top->other == gz_placed_region(burial->other, crossed)) {
      depths[top->side > 0] = top->depth;
    }
  }
  return burial->material ? depths[burial->material > 0] : gz_min(depths[0], depths[1]);
}

/// The middle of a triangle's crossing. Where no search follows, also the points halfway from there
/// to its buried corners.
static graze_status visit_middle(gz_burial *burial, uint32_t triangle, uint32_t crossed,
                                 graze_vec3 middle) {
  double floor = known_depth(burial, triangle, crossed);
  burial->patch.hint = crossed;
  gz_triangle corners = gz_placed_triangle(burial->own, triangle);
  for (int k = is_searched(burial) ? 3 : 0; k < 4; k++) {
    if (k < 3 && !(buried_corners(burial, triangle) >> k & 1)) {
      continue;
    }
    graze_vec3 point = k < 3 ? gz_lerp(middle, corners.corners[k], 0.5) : middle;
    GZ_TRY(
        gz_note_burial(burial, triangle, point, gz_probe_burial(burial, triangle, point, floor)));
  }
  return GRAZE_OK;
}

/// A triangle that crosses many faces may have several peaks. Where no search follows, it is tried
/// from each crossing, to either side, in strides that double for as long as it deepens.
static graze_status visit_beside(gz_burial *burial, const seed *from) {
  const gz_face *face = gz_placed_face(burial->own, from->triangle);
  graze_vec3 way = gz_cross(face->normal, gz_sub(from->line.to, from->line.from));
  for (int sign = -1; sign <= 1; sign += 2) {
    burial->patch.hint = from->crossed;
    gz_patch_foot last = {0};
    for (int doublings = -2;; doublings++) {
      graze_vec3 aim = gz_add(middle_of(from->line), gz_scale(way, ldexp(sign, doublings)));
      graze_vec3 point = gz_nearest_point_face(aim, face).on_b;
      gz_patch_foot foot = gz_probe_burial(burial, from->triangle, point, last.distance);
      if (!foot.side || foot.side == -last.side || foot.distance <= last.distance) {
        break;
      }
      GZ_TRY(gz_note_burial(burial, from->triangle, point, last = foot));
    }
  }
  return GRAZE_OK;
}

static void widen_to(gz_half_space *half, graze_vec3 point) {
  half->offset = gz_max(half->offset, gz_dot(half->normal, gz_sub(point, half->origin)));
}

/// What is buried of a triangle lies within the hull of its crossings and its buried corners. It is
/// cut down to that, along lines parallel to its edges.
static graze_status add_part(gz_burial *burial, const seed *seeds, size_t count) {
  unsigned buried = buried_corners(burial, seeds->triangle);
  if (buried == ALL_CORNERS) {
    return GRAZE_OK; // the fill has it whole
  }
  gz_triangle whole = gz_placed_triangle(burial->own, seeds->triangle);
  gz_buried_part part = {seeds->triangle, seeds->crossed, gz_convex_of(&whole)};
  const graze_vec3 *corners = whole.corners;
  graze_vec3 normal = gz_cross(gz_sub(corners[1], corners[0]), gz_sub(corners[2], corners[0]));
  double tolerance = GZ_NEAREST_ERROR * gz_triangle_magnitude(&whole);
  for (int edge = 0; edge < 3; edge++) {
    graze_vec3 across =
        gz_normalize(gz_cross(gz_sub(corners[(edge + 1) % 3], corners[edge]), normal));
    for (int sign = -1; sign <= 1; sign += 2) {
      gz_half_space half = {corners[0], gz_scale(across, sign), -INFINITY};
      for (size_t i = 0; i < count; i++) {
        widen_to(&half, seeds[i].line.from);
        widen_to(&half, seeds[i].line.to);
      }
      for (unsigned rest = buried; rest; rest &= rest - 1) {
        widen_to(&half, corners[__builtin_ctz(rest)]);
      }
      gz_convex_cut(&part.polygon, &half, tolerance, NULL);
    }
  }
  return part.polygon.count > 0 ? GZ_PUSH(&burial->memory->parts, part) : GRAZE_OK;
}

static graze_status add_pair(const gz_burial *burial, const gz_burial_peak *top,
                             gz_region_pairs *found) {
  bool on_a = burial->side == 0;
  return GZ_PUSH(found,
                 (graze_region_pair){on_a ? top->own : top->other, on_a ? top->other : top->own, 0,
                                     true, on_a, top->depth, top->point, top->bounds, false});
}

static void climb_peaks(gz_burial *burial, int side) {
  for (size_t i = 0; i < burial->memory->peaks.count; i++) {
    gz_burial_peak *top = &burial->memory->peaks.items[i];
    if (top->side == side && !top->climbed) {
      gz_climb_peak(burial, top);
      top->climbed = true;
    }
  }
}

/// All these seeds have one patch.
static graze_status fill_patch(gz_burial *burial, const seed *seeds, size_t count,
                               gz_region_pairs *found) {
  burial->patch = (gz_patch_query){seeds->shell, seeds->region, .hint = seeds->crossed};
  burial->folded = seeds->folded;
  burial->material = gz_material_side(burial->other, seeds->shell);
  burial->stamp++;
  gz_burial_memory *memory = burial->memory;
  memory->peaks.count = memory->queues[0].count = memory->queues[1].count = 0;
  memory->buried.count = memory->parts.count = 0;
  for (size_t i = 0; i < count; i++) {
    burial->patch.hint = seeds[i].crossed;
    GZ_TRY(visit_corners(burial, seeds[i].triangle, 0));
  }
  GZ_TRY(spread(burial));
  for (size_t first = 0, end = 0; first < count; first = end) {
    graze_vec3 middle = middle_of(seeds[first].line);
    for (end = first + 1; end < count && seeds[end].triangle == seeds[first].triangle; end++) {
      middle = gz_lerp(middle, middle_of(seeds[end].line), 1.0 / (double)(end - first + 1));
    }
    GZ_TRY(visit_middle(burial, seeds[first].triangle, seeds[first].crossed, middle));
    GZ_TRY(is_searched(burial) ? add_part(burial, &seeds[first], end - first) : GRAZE_OK);
    bool large = burial->goal && !is_searched(burial) && end - first >= MANY_CROSSINGS;
    for (size_t i = first; large && i < end; i++) {
      GZ_TRY(visit_beside(burial, &seeds[i]));
    }
  }
  // Those may have changed which side of a sheet counts, and so may a climb: one from the crossing
  // itself can go far up the greater side.
  int side;
  do {
    GZ_TRY(spread(burial));
    side = buried_side(burial);
    climb_peaks(burial, side);
  } while (side != buried_side(burial));
  GZ_TRY(is_searched(burial) ? gz_search_buried_cells(burial, found) : GRAZE_OK);
  climb_peaks(burial, side);
  if (burial->goal && !is_searched(burial) && memory->peaks.count > 0) {
    GZ_TRY(gz_list_patch_regions(burial));
    memory->has_unknown_rivals |= memory->regions.count > 1;
  }
  for (size_t i = 0; i < memory->peaks.count; i++) {
    const gz_burial_peak *top = &memory->peaks.items[i];
    GZ_TRY(top->side == side ? add_pair(burial, top, found) : GRAZE_OK);
  }
  return GRAZE_OK;
}

static double shell_size(const gz_placed_surface *surface, uint32_t shell) {
  return gz_norm(gz_bounds_half(surface->closure->shells[shell].bounds));
}

static graze_status add_crossing(gz_burial *burial, uint32_t triangle, uint32_t crossed,
                                 graze_segment line) {
  const gz_placed_surface *own = burial->own, *other = burial->other;
  uint32_t own_shell = own->closure->shell_of[triangle], shell = other->closure->shell_of[crossed];
  // Of two sheets, it is the smaller that reaches through.
  if (!gz_is_filled(&own->closure->shells[own_shell], own->fill) &&
      !gz_is_filled(&other->closure->shells[shell], other->fill) &&
      shell_size(own, own_shell) > shell_size(other, shell)) {
    return GRAZE_OK;
  }
  // A round shape may touch a sheet where its facets don't, and those reach through nothing.
  if (own->mesh->round && !gz_is_filled(&other->closure->shells[shell], other->fill)) {
    gz_triangle facet = gz_placed_triangle(own, triangle),
                face = gz_placed_triangle(other, crossed);
    if (!gz_triangles_intersect(&facet, &face)) {
      return GRAZE_OK;
    }
  }
  bool same_shell = own == other && own_shell == shell;
  // A shell that has not left its rest shape can tell its two sides only by their regions.
  bool folded = same_shell && (own->deforms || own->regions[triangle] == own->regions[crossed]);
  return GZ_PUSH(&burial->memory->seeds,
                 (seed){shell, same_shell && !folded ? other->regions[crossed] : GZ_ANY_REGION,
                        folded, triangle, crossed, burial->memory->seeds.count, line});
}

/// A region may get inside through a hole, and cross no triangle. A cap of a body's own shell
/// always touches that, so it counts only for the others.
static graze_status add_cap_crossings(gz_burial *burial, gz_region_pairs *found) {
  const gz_placed_surface *own = burial->own, *other = burial->other;
  gz_node_list *crossers = &burial->memory->queues[0];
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
      graze_vec3 middle = middle_of(line);
      GZ_TRY(add_crossing(burial, triangle, cap, line));
      GZ_TRY(add_pair(burial,
                      &(gz_burial_peak){own->regions[triangle], gz_placed_region(other, cap),
                                        .point = middle, .bounds = {middle, middle}},
                      found));
    }
  }
  return GRAZE_OK;
}

static graze_status add_swallowed(gz_burial *burial) {
  const gz_placed_surface *own = burial->own, *other = burial->other;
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
        graze_vec3 corner = gz_placed_triangle(own, triangle).corners[0];
        GZ_TRY(GZ_PUSH(&burial->memory->seeds, (seed){shell,
                                                      GZ_ANY_REGION,
                                                      false,
                                                      triangle,
                                                      outer->triangle,
                                                      burial->memory->seeds.count,
                                                      {corner, corner}}));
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

static graze_status measure_side(gz_burial *burial, const graze_triangle_pair *pairs,
                                 const graze_segment *segments, size_t count,
                                 gz_region_pairs *found) {
  burial->memory->seeds.count = 0;
  for (size_t i = 0; i < count; i++) {
    GZ_TRY(add_crossing(burial, burial->side ? pairs[i].b : pairs[i].a,
                        burial->side ? pairs[i].a : pairs[i].b, segments[i]));
    // A body's own crossings are filled together, so that a sheet's two sides are seen whole.
    GZ_TRY(burial->own == burial->other ? add_crossing(burial, pairs[i].b, pairs[i].a, segments[i])
                                        : GRAZE_OK);
  }
  GZ_TRY(add_cap_crossings(burial, found));
  GZ_TRY(add_swallowed(burial));
  seed *seeds = burial->memory->seeds.items;
  if (burial->memory->seeds.count > 0) {
    qsort(seeds, burial->memory->seeds.count, sizeof *seeds, compare_seeds);
  }
  for (size_t first = 0, end = 0; first < burial->memory->seeds.count; first = end) {
    while (end < burial->memory->seeds.count && compare_patches(&seeds[first], &seeds[end]) == 0) {
      end++;
    }
    GZ_TRY(fill_patch(burial, &seeds[first], end - first, found));
  }
  return GRAZE_OK;
}

graze_status gz_measure_burial(gz_burial_memory *memory, const gz_burial_goal *goal,
                               gz_placed_surface *a, gz_placed_surface *b,
                               const graze_triangle_pair *pairs, const graze_segment *segments,
                               size_t count, gz_region_pairs *found) {
  memory->rivals.count = 0;
  memory->has_unknown_rivals = false;
  for (uint32_t side = 0; side < (a == b ? 1 : 2); side++) {
    gz_burial burial = {
        .own = side ? b : a, .other = side ? a : b, .side = side, .memory = memory, .goal = goal};
    GZ_TRY(GZ_RESERVE(&memory->marks, burial.own->mesh->vertex_count));
    GZ_TRY(GZ_RESERVE(&memory->probes, burial.own->mesh->vertex_count));
    memset(memory->marks.items, 0, burial.own->mesh->vertex_count * sizeof(gz_burial_mark));
    GZ_TRY(measure_side(&burial, pairs, segments, count, found));
  }
  return GRAZE_OK;
}

void gz_burial_memory_free(gz_burial_memory *memory) {
  gz_free(memory->marks.items);
  gz_free(memory->queues[0].items);
  gz_free(memory->queues[1].items);
  gz_free(memory->peaks.items);
  gz_free(memory->seeds.items);
  gz_free(memory->probes.items);
  gz_free(memory->buried.items);
  gz_free(memory->parts.items);
  gz_free(memory->cells.items);
  gz_free(memory->regions.items);
  gz_free(memory->known.items);
  gz_free(memory->levels.items);
  gz_free(memory->rivals.items);
}
