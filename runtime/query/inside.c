#include "query/inside.h"

#include "query/probe.h"
#include "query/shells.h"

enum {
  /// The vertices of a piece that are held against the other body's bounds before a ray is cast.
  SAMPLES = 12,
};

static bool is_on_surface(const gz_placed *placed, graze_vec3 point) {
  gz_triangle dot = {{point, point, point}};
  graze_bounds bounds = {point, point};
  gz_probe probe;
  gz_probe_begin(&probe, placed, gz_box_meets_bounds, &bounds);
  for (uint32_t id; gz_probe_next(&probe, 0, &id);) {
    gz_triangle triangle = gz_world_triangle(placed, id);
    if (gz_triangles_intersect(&triangle, &dot)) {
      return true;
    }
  }
  return false;
}

/// The figure's bounds in its own frame, with room for the rounding of a point brought into it.
static graze_bounds roomy_bounds(const gz_placed *placed) {
  graze_bounds bounds = placed->tree->bounds;
  return gz_bounds_grow(bounds, 8 * gz_transform_error(&placed->transform, bounds));
}

static bool bounds_hold(const gz_placed *placed, graze_bounds roomy, graze_vec3 point) {
  graze_vec3 local = gz_untransform_point(&placed->transform, point);
  return gz_bounds_overlap(roomy, (graze_bounds){local, local});
}

graze_status gz_contains(gz_scratch *scratch, const gz_figure *figure, graze_vec3 point,
                         bool *contains) {
  const gz_placed *placed = &figure->placed;
  *contains = false;
  if (!bounds_hold(placed, roomy_bounds(placed), point)) {
    return GRAZE_OK;
  }
  if (!figure->solid) {
    *contains = is_on_surface(placed, point);
    return GRAZE_OK;
  }
  const gz_topology *topology;
  GZ_TRY(gz_mesh_topology(placed->tree->mesh, &topology));
  GZ_TRY(gz_enclosing_shells(scratch, placed, topology, point, NULL, contains));
  return *contains ? GRAZE_OK
                   : gz_shells_hold_material(scratch, placed->tree->mesh, topology, contains);
}

/// A piece that is inside has every vertex within the outer bounds.
static bool samples_fit(const gz_placed *inner, const gz_topology *topology, const gz_shell *shell,
                        const gz_placed *outer, graze_bounds roomy) {
  if (!bounds_hold(outer, roomy, gz_world_vertex(inner, shell->vertex))) {
    return false;
  }
  for (uint32_t i = 1; i < SAMPLES && i < shell->count; i++) {
    // Multiples of the golden ratio spread evenly, however few are taken.
    uint32_t spread = i * 0x9e3779b9u;
    size_t id = topology->shell_triangles[shell->first + ((uint64_t)spread * shell->count >> 32)];
    if (!bounds_hold(outer, roomy,
                     gz_world_vertex(inner, inner->tree->mesh->indices[3 * id + i % 3]))) {
      return false;
    }
  }
  return true;
}

typedef struct hunt {
  gz_scratch *scratch;
  const gz_placed *inner;
  const gz_figure *outer;
  const gz_topology *topology;
  graze_bounds roomy;
  gz_inside *inside;
} hunt;

static graze_status try_piece(const hunt *h, uint32_t index) {
  const gz_shell *shell = &h->topology->shells[index];
  uint32_t triangle = h->topology->shell_triangles[shell->first];
  if ((h->inside->found && h->inside->triangle < triangle) ||
      !samples_fit(h->inner, h->topology, shell, &h->outer->placed, h->roomy)) {
    return GRAZE_OK;
  }
  graze_vec3 point = gz_world_vertex(h->inner, shell->vertex);
  bool contains;
  GZ_TRY(gz_contains(h->scratch, h->outer, point, &contains));
  if (contains) {
    *h->inside = (gz_inside){.found = true, .triangle = triangle, .point = point};
  }
  return gz_check_interrupt();
}

/// Of many pieces, the tree finds the few that are near the other body.
static graze_status try_near_pieces(const hunt *h) {
  graze_bounds bounds = gz_world_bounds(&h->outer->placed);
  gz_probe probe;
  gz_probe_begin(&probe, h->inner, gz_box_meets_bounds, &bounds);
  for (uint32_t id; gz_probe_next(&probe, 0, &id);) {
    uint32_t shell = h->topology->shell_of[id];
    if (h->topology->shell_triangles[h->topology->shells[shell].first] == id) {
      GZ_TRY(try_piece(h, shell));
    }
  }
  return GRAZE_OK;
}

static graze_status find_piece(gz_scratch *scratch, const gz_placed *inner, const gz_figure *outer,
                               gz_inside *inside) {
  if (!outer->solid) {
    return GRAZE_OK;
  }
  hunt h = {scratch, inner, outer, NULL, roomy_bounds(&outer->placed), inside};
  GZ_TRY(gz_mesh_topology(inner->tree->mesh, &h.topology));
  uint32_t count = h.topology->shell_count;
  if (count > 256 && count > inner->tree->mesh->triangle_count / 256) {
    return try_near_pieces(&h);
  }
  for (uint32_t shell = 0; shell < count && !inside->found; shell++) {
    GZ_TRY(try_piece(&h, shell));
  }
  return GRAZE_OK;
}

graze_status gz_find_inside(gz_scratch *scratch, const gz_figure *a, const gz_figure *b,
                            gz_inside *inside) {
  *inside = (gz_inside){0};
  GZ_TRY(find_piece(scratch, &a->placed, b, inside));
  inside->a_is_inner = inside->found;
  return inside->found ? GRAZE_OK : find_piece(scratch, &b->placed, a, inside);
}
