// How far two surfaces without an inside reach through each other.
//
// Cutting the edges that meet the other surface parts a surface into flaps. At a crossing it has a
// flap on each side, and the lesser is the one that reaches less far from the other surface.
#include "geometry/segment.h"
#include "mesh/topology.h"
#include "query/depth/search.h"

#define NO_FLAP UINT32_MAX

/// One of the two surfaces, and the other as its cutter.
typedef struct surface {
  const gz_instance *own, *cutter;
  int side; ///< 0 if it is a in the pairs
  const uint64_t *pairs;
  size_t count;
  const gz_topology *topology;
  gz_flap *flaps;  ///< for each vertex
  gz_sides *sides; ///< for each of the cutter's triangles that is in a pair
} surface;

/// The pair with this surface's triangle as a.
static graze_triangle_pair pair_at(const surface *s, size_t index) {
  graze_triangle_pair pair = gz_pair_of_key(s->pairs[index]);
  return s->side ? (graze_triangle_pair){pair.b, pair.a} : pair;
}

static uint32_t flap_of(const surface *s, uint32_t vertex) {
  gz_flap *flaps = s->flaps;
  for (vertex = s->topology->welded[vertex]; flaps[vertex].parent != vertex;) {
    vertex = flaps[vertex].parent = flaps[flaps[vertex].parent].parent;
  }
  return vertex;
}

static uint32_t flap_at(const surface *s, uint32_t triangle, int corner) {
  return flap_of(s, s->own->tree->mesh->indices[3 * (size_t)triangle + (size_t)corner % 3]);
}

static void mark_cut_edges(const surface *s, uint8_t *cut) {
  memset(cut, 0, s->own->tree->mesh->triangle_count);
  for (size_t i = 0; i < s->count; i++) {
    graze_triangle_pair pair = pair_at(s, i);
    gz_triangle own = gz_world_triangle(s->own, pair.a);
    gz_triangle cutter = gz_world_triangle(s->cutter, pair.b);
    for (int k = 0; k < 3; k++) {
      gz_triangle edge = {{own.corners[k], own.corners[k], own.corners[(k + 1) % 3]}};
      if (!(cut[pair.a] >> k & 1) && gz_triangles_intersect(&edge, &cutter)) {
        cut[pair.a] |= (uint8_t)(1 << k);
      }
    }
  }
}

static void join_flaps(const surface *s, const uint8_t *cut) {
  const graze_mesh *mesh = s->own->tree->mesh;
  for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
    s->flaps[vertex] = (gz_flap){.parent = vertex};
  }
  for (uint32_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
    for (int k = 0; k < 3; k++) {
      if (!(cut[triangle] >> k & 1)) {
        uint32_t from = flap_at(s, triangle, k), to = flap_at(s, triangle, k + 1);
        s->flaps[from > to ? from : to].parent = from > to ? to : from;
      }
    }
  }
  for (size_t i = 0; i < 2 * s->topology->open_edge_count; i++) {
    s->flaps[flap_of(s, s->topology->open_edges[i / 2][i % 2])].has_rim = true;
  }
  for (size_t i = 0; i < 3 * s->count; i++) {
    s->flaps[flap_at(s, pair_at(s, i / 3).a, (int)(i % 3))].needed = true;
  }
}

static graze_status measure_flaps(const surface *s, double flush, double cap) {
  graze_vec3 last_foot = {INFINITY, 0, 0};
  for (uint32_t vertex = 0; vertex < s->own->tree->mesh->vertex_count; vertex++) {
    gz_flap *flap = &s->flaps[flap_of(s, vertex)];
    graze_vec3 point = gz_world_vertex(s->own, vertex);
    // The last vertex's foot often shows that this one is no farther.
    if (flap->needed && flap->reach < cap &&
        gz_norm(gz_sub(point, last_foot)) + flush > flap->reach) {
      gz_foot foot = gz_nearest_within(s->cutter, point, cap, flap->reach);
      last_foot = foot.distance < cap ? foot.point : last_foot;
      flap->reach = gz_max(flap->reach, foot.distance);
      GZ_TRY(gz_check_interrupt());
    }
  }
  return GRAZE_OK;
}

static void find_sides(const surface *s, double flush) {
  for (size_t i = 0; i < s->count; i++) {
    s->sides[pair_at(s, i).b] = (gz_sides){{NO_FLAP, NO_FLAP}};
  }
  for (size_t i = 0; i < s->count; i++) {
    graze_triangle_pair pair = pair_at(s, i);
    gz_triangle own = gz_world_triangle(s->own, pair.a);
    gz_triangle cutter = gz_world_triangle(s->cutter, pair.b);
    graze_vec3 normal = gz_face_of(&cutter).normal;
    for (int k = 0; k < 3; k++) {
      double height = gz_dot(gz_sub(own.corners[k], cutter.corners[0]), normal);
      uint32_t flap = flap_at(s, pair.a, k), *known = &s->sides[pair.b].flaps[height > 0];
      if (fabs(height) > flush &&
          (*known == NO_FLAP || s->flaps[flap].reach > s->flaps[*known].reach)) {
        *known = flap;
      }
    }
  }
}

static graze_status prepare(gz_depth_memory *memory, surface *s, double flush, double cap) {
  graze_mesh *mesh = s->own->tree->mesh;
  GZ_TRY(gz_mesh_topology(mesh, &s->topology));
  GZ_TRY(GZ_RESERVE(&memory->cut_edges, mesh->triangle_count));
  GZ_TRY(GZ_RESERVE(&memory->flaps[s->side], mesh->vertex_count));
  GZ_TRY(GZ_RESERVE(&memory->sides[s->side], s->cutter->tree->mesh->triangle_count));
  s->flaps = memory->flaps[s->side].items;
  s->sides = memory->sides[s->side].items;
  mark_cut_edges(s, memory->cut_edges.items);
  join_flaps(s, memory->cut_edges.items);
  GZ_TRY(measure_flaps(s, flush, cap));
  find_sides(s, flush);
  return GRAZE_OK;
}

typedef struct flap_crossing {
  bool crosses;
  bool parted; ///< the two sides are different flaps
  const gz_flap *lesser;
} flap_crossing;

static flap_crossing crossing_at(const surface *s, size_t index) {
  const uint32_t *flaps = s->sides[pair_at(s, index).b].flaps;
  if (flaps[0] == NO_FLAP || flaps[1] == NO_FLAP) {
    return (flap_crossing){0};
  }
  const gz_flap *below = &s->flaps[flaps[0]], *above = &s->flaps[flaps[1]];
  return (flap_crossing){true, below != above, above->reach < below->reach ? above : below};
}

/// A flap with a rim has been pushed through, so the shortest such counts. Two without one are a
/// bump and the patch that it covers, and the bump reaches farther.
static const gz_flap *deeper_of_both(const gz_flap *a, const gz_flap *b) {
  if (a->has_rim != b->has_rim) {
    return a->has_rim ? a : b;
  }
  return a->has_rim == (a->reach < b->reach) ? a : b;
}

static graze_status measure_crossing(gz_depth_memory *memory, const gz_instance *a,
                                     const gz_instance *b, const uint64_t *pairs, size_t count,
                                     double flush, double cap, gz_surface_crossing *crossing) {
  surface surfaces[2] = {{.own = a, .cutter = b, .side = 0, .pairs = pairs, .count = count},
                         {.own = b, .cutter = a, .side = 1, .pairs = pairs, .count = count}};
  GZ_TRY(prepare(memory, &surfaces[0], flush, cap));
  GZ_TRY(prepare(memory, &surfaces[1], flush, cap));
  graze_bounds slit = gz_bounds_empty(), all = slit;
  double slit_reach = 0;
  for (size_t i = 0; i < count; i++) {
    graze_triangle_pair pair = gz_pair_of_key(pairs[i]);
    gz_triangle on_a = gz_world_triangle(a, pair.a), on_b = gz_world_triangle(b, pair.b);
    flap_crossing of_a = crossing_at(&surfaces[0], i), of_b = crossing_at(&surfaces[1], i);
    // A needle has no sides for the other surface to be on, and need only cross it.
    if (!(of_a.crosses || of_b.crosses) || (!of_a.crosses && gz_face_of(&on_b).width > 0) ||
        (!of_b.crosses && gz_face_of(&on_a).width > 0)) {
      continue;
    }
    graze_segment segment = gz_common_segment(&on_a, &on_b);
    all = gz_bounds_add(gz_bounds_add(all, segment.from), segment.to);
    if (of_a.parted || of_b.parted) {
      const gz_flap *flap = of_a.parted && of_b.parted ? deeper_of_both(of_a.lesser, of_b.lesser)
                                                       : (of_a.parted ? of_a : of_b).lesser;
      crossing->has_rim = flap->reach > crossing->depth ? flap->has_rim : crossing->has_rim;
      crossing->depth = gz_max(crossing->depth, flap->reach);
    } else {
      slit = gz_bounds_add(gz_bounds_add(slit, segment.from), segment.to);
      slit_reach = gz_max(slit_reach, (of_a.crosses ? of_a : of_b).lesser->reach);
    }
  }
  // Where neither is parted they are slotted into each other, as far as the slit is long.
  if (crossing->depth == 0 && slit_reach > 0) {
    crossing->depth = gz_min(slit_reach, gz_norm(gz_sub(slit.max, slit.min)));
    crossing->has_rim = true;
  }
  crossing->width = crossing->depth > 0 ? gz_norm(gz_sub(all.max, all.min)) : 0;
  return GRAZE_OK;
}

graze_status gz_cross_surfaces(gz_context *context, const gz_instance *a, const gz_instance *b,
                               double flush, double cap, gz_surface_crossing *crossing) {
  *crossing = (gz_surface_crossing){0};
  gz_closure *of_a, *of_b;
  GZ_TRY(gz_filled_closure(a, &of_a));
  GZ_TRY(gz_filled_closure(b, &of_b));
  if ((a->solid && !gz_has_sheets(of_a, a->solid)) ||
      (b->solid && !gz_has_sheets(of_b, b->solid))) {
    return GRAZE_OK;
  }
  GZ_TRY(gz_list_pairs_met(context, a, b));
  size_t count = 0;
  for (size_t i = 0; i < context->hits.count; i++) {
    graze_triangle_pair pair = gz_pair_of_key(context->hits.items[i]);
    context->hits.items[count] = context->hits.items[i];
    count += gz_is_sheet(of_a, a->solid, pair.a) && gz_is_sheet(of_b, b->solid, pair.b);
  }
  GZ_TRY(gz_reserve_depth_memory(context));
  return count > 0 ? measure_crossing(context->depth, a, b, context->hits.items, count, flush, cap,
                                      crossing)
                   : GRAZE_OK;
}
