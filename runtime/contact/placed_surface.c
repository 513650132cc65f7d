#include "contact/placed_surface.h"

#include "base/sort.h"
#include "geometry/morton.h"

void gz_placed_surface_free(gz_placed_surface *surface) {
  gz_free(surface->vertices.items);
  gz_free(surface->boxes.items);
  gz_free(surface->shell_boxes.items);
  gz_free(surface->faces.items);
  gz_free(surface->has_face.items);
  gz_free(surface->points.items);
  gz_free(surface->prisms.items);
  gz_free(surface->has_prisms.items);
  gz_free(surface->region_bits.items);
}

/// A mesh with all its faces.
typedef struct closed_mesh {
  const graze_mesh *mesh;
  const uint32_t *welded;
  const gz_closure *closure;
  uint32_t face_count;
} closed_mesh;

/// Lists the faces by their Morton codes, so that neighbours in the list are so in space.
static void sort_by_place(const closed_mesh *closed, uint64_t *keys) {
  const graze_mesh *mesh = closed->mesh;
  for (uint32_t face = 0; face < closed->face_count; face++) {
    gz_triangle at_rest = gz_closure_face(closed->closure, mesh, mesh->vertices, face);
    graze_vec3 middle = gz_bounds_center(gz_bounds_of_points(at_rest.corners, 3));
    keys[face] = gz_morton_code(middle, mesh->extent) << 32 | face;
  }
  gz_sort_keys(keys, keys + closed->face_count, closed->face_count);
}

/// `places` has a zero for each shell.
static void sort_by_shell(const closed_mesh *closed, const uint64_t *keys, uint32_t *places,
                          gz_surface_order *order) {
  const gz_closure *closure = closed->closure;
  uint32_t *starts = order->shell_starts;
  for (uint32_t face = 0; face < closed->face_count; face++) {
    places[closure->shell_of[face]]++;
  }
  for (uint32_t shell = 0; shell < closure->shell_count; shell++) {
    starts[shell + 1] = starts[shell] + (places[shell] + GZ_LANES - 1) / GZ_LANES;
    places[shell] = starts[shell] * GZ_LANES;
  }
  for (uint32_t i = 0; i < closed->face_count; i++) {
    uint32_t face = (uint32_t)keys[i];
    order->faces[places[closure->shell_of[face]]++] = face;
  }
  for (uint32_t shell = 0; shell < closure->shell_count; shell++) {
    for (uint32_t place = places[shell]; place % GZ_LANES; place++) {
      order->faces[place] = order->faces[place - 1];
    }
  }
}

static void list_fans(const closed_mesh *closed, gz_surface_order *order) {
  const graze_mesh *mesh = closed->mesh;
  uint32_t *starts = order->fan_starts;
  for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++) {
    starts[closed->welded[mesh->indices[i]] + 2]++;
  }
  for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
    starts[vertex + 2] += starts[vertex + 1];
  }
  for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++) {
    order->fans[starts[closed->welded[mesh->indices[i]] + 1]++] = (uint32_t)(i / 3);
  }
}

/// Each cap goes to the first triangle of its shell at its first corner.
static void list_corners(const closed_mesh *closed, gz_surface_order *order) {
  const gz_closure *closure = closed->closure;
  uint32_t triangles = closed->mesh->triangle_count;
  memcpy(order->corners, closed->mesh->indices, triangles * sizeof *order->corners);
  for (uint32_t cap = 0; cap < closed->face_count - triangles; cap++) {
    memcpy(order->corners[triangles + cap], closure->caps[cap], sizeof *order->corners);
    uint32_t vertex = closed->welded[closure->caps[cap][0]], i = order->fan_starts[vertex];
    while (i + 1 < order->fan_starts[vertex + 1] &&
           closure->shell_of[order->fans[i]] != closure->shell_of[triangles + cap]) {
      i++;
    }
    order->cap_owners[cap] = order->fans[i];
  }
}

graze_status gz_mesh_surface_order(graze_mesh *mesh, const gz_surface_order **found) {
  gz_surface_order *known = atomic_load_explicit(&mesh->surface_order, memory_order_acquire);
  if ((*found = known)) {
    return GRAZE_OK;
  }
  const gz_topology *topology;
  gz_closure *closure;
  GZ_TRY(gz_mesh_topology(mesh, &topology));
  GZ_TRY(gz_mesh_closure(mesh, &closure));
  size_t triangles = mesh->triangle_count, caps = closure->cap_counts[GZ_FILL_ALL];
  size_t faces = triangles + caps, shells = closure->shell_count;
  size_t places = faces + (GZ_LANES - 1) * shells;
  size_t numbers = places + 3 * faces + caps + 3 * triangles + shells + mesh->vertex_count + 3;
  gz_surface_order *order = gz_alloc_zeroed(1, sizeof *order + numbers * sizeof(uint32_t));
  uint64_t *keys = gz_alloc(faces, 2 * sizeof *keys);
  uint32_t *counts = gz_alloc_zeroed(shells, sizeof *counts);
  if (!order || !keys || !counts) {
    gz_free(order);
    gz_free(keys);
    gz_free(counts);
    return gz_out_of_memory();
  }
  order->corners = (uint32_t(*)[3])(order + 1);
  order->faces = (uint32_t *)(order->corners + faces);
  order->cap_owners = order->faces + places;
  order->fans = order->cap_owners + caps;
  order->shell_starts = order->fans + 3 * triangles;
  order->fan_starts = order->shell_starts + shells + 1;
  closed_mesh closed = {mesh, topology->welded, closure, (uint32_t)faces};
  sort_by_place(&closed, keys);
  sort_by_shell(&closed, keys, counts, order);
  list_fans(&closed, order);
  list_corners(&closed, order);
  gz_free(keys);
  gz_free(counts);
  // Threads that race each work it out, and all keep the first result.
  if (!atomic_compare_exchange_strong(&mesh->surface_order, &known, order)) {
    gz_free(order);
    order = known;
  }
  *found = order;
  return GRAZE_OK;
}

static graze_status make_room(gz_placed_surface *surface) {
  const graze_mesh *mesh = surface->mesh;
  uint32_t leaves = surface->order->shell_starts[surface->closure->shell_count], groups = 0;
  for (uint32_t level = 0, count = leaves; level < GZ_MOST_BOX_LEVELS; level++) {
    surface->level_starts[level] = groups;
    count = (count + GZ_LANES - 1) / GZ_LANES;
    groups += count;
  }
  GZ_TRY(GZ_RESERVE(&surface->vertices, mesh->vertex_count));
  GZ_TRY(GZ_RESERVE(&surface->points, mesh->vertex_count));
  GZ_TRY(GZ_RESERVE(&surface->boxes, groups));
  GZ_TRY(GZ_RESERVE(&surface->shell_boxes, surface->closure->shell_count));
  GZ_TRY(GZ_RESERVE(&surface->faces, surface->face_count));
  GZ_TRY(GZ_RESERVE(&surface->has_face, surface->face_count));
  GZ_TRY(GZ_RESERVE(&surface->prisms, leaves));
  GZ_TRY(GZ_RESERVE(&surface->has_prisms, leaves));
  surface->region_bits.count = 0;
  memset(surface->has_face.items, 0, surface->face_count * sizeof(bool));
  memset(surface->has_prisms.items, 0, leaves * sizeof(bool));
  return GRAZE_OK;
}

static graze_bounds fit_shell_boxes(gz_placed_surface *surface) {
  const gz_surface_order *order = surface->order;
  graze_bounds all = gz_bounds_empty();
  for (uint32_t shell = 0; shell < surface->closure->shell_count; shell++) {
    graze_bounds box = gz_bounds_empty();
    for (size_t i = (size_t)order->shell_starts[shell] * GZ_LANES;
         i < (size_t)order->shell_starts[shell + 1] * GZ_LANES; i++) {
      const uint32_t *corners = order->corners[order->faces[i]];
      for (int k = 0; k < 3; k++) {
        box = gz_bounds_add(box, surface->vertices.items[corners[k]]);
      }
    }
    surface->shell_boxes.items[shell] = box;
    all = gz_bounds_merge(all, box);
  }
  return all;
}

graze_status gz_place_surface(const gz_contact_side *side, const graze_vec3 *vertices,
                              const uint32_t *regions, gz_placed_surface *surface) {
  const graze_mesh *mesh = surface->mesh = side->mesh;
  surface->regions = regions;
  surface->fill = side->solid;
  surface->deforms = side->deforms;
  GZ_TRY(gz_mesh_topology(side->mesh, &surface->topology));
  GZ_TRY(gz_mesh_closure(side->mesh, &surface->closure));
  GZ_TRY(gz_mesh_surface_order(side->mesh, &surface->order));
  surface->face_count = mesh->triangle_count + surface->closure->cap_counts[surface->fill];
  GZ_TRY(make_room(surface));
  gz_transform transform = gz_transform_of(side->pose);
  for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
    surface->vertices.items[vertex] = gz_transform_point(&transform, vertices[vertex]);
  }
  graze_bounds all = fit_shell_boxes(surface);
  surface->origin = gz_bounds_center(all);
  surface->per_unit = 1 / (gz_max_norm(gz_bounds_half(all)) + 0x1p-900);
  for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
    graze_vec3 own =
        gz_scale(gz_sub(surface->vertices.items[vertex], surface->origin), surface->per_unit);
    surface->points.items[vertex] = (gz_f4){(float)own.x, (float)own.y, (float)own.z, 0};
  }
  GZ_DISPATCH(gz_fit_surface_boxes)(surface);
  return GRAZE_OK;
}

graze_status gz_mark_surface_regions(gz_placed_surface *surface) {
  if (surface->region_bits.count > 0) {
    return GRAZE_OK;
  }
  const uint32_t *starts = surface->level_starts;
  size_t count = (size_t)starts[GZ_MOST_BOX_LEVELS - 1] * GZ_LANES + GZ_LANES;
  GZ_TRY(GZ_RESERVE(&surface->region_bits, count));
  uint64_t *bits = memset(surface->region_bits.items, 0, count * sizeof *bits);
  surface->region_bits.count = count;
  size_t leaves = surface->order->shell_starts[surface->closure->shell_count];
  for (size_t i = 0; i < leaves * GZ_LANES; i++) {
    bits[i / GZ_LANES] |= gz_region_bit(gz_placed_region(surface, surface->order->faces[i]));
  }
  for (int level = 1; starts[level] - starts[level - 1] > 1; level++) {
    const uint64_t *below = &bits[(size_t)starts[level - 1] * GZ_LANES];
    for (size_t i = 0; i < (size_t)(starts[level] - starts[level - 1]) * GZ_LANES; i++) {
      bits[(size_t)starts[level] * GZ_LANES + i / GZ_LANES] |= below[i];
    }
  }
  return GRAZE_OK;
}

static double squared_gap(graze_bounds box, graze_vec3 point) {
  graze_vec3 gap =
      gz_vec_max(gz_vec_max(gz_sub(box.min, point), gz_sub(point, box.max)), gz_vec(0, 0, 0));
  return gz_dot(gap, gap);
}

double gz_distance_to_rim(const gz_placed_surface *surface, const gz_patch_foot *foot) {
  const uint32_t *shell_of = surface->closure->shell_of;
  double least = foot->distance;
  for (size_t i = 0; i < surface->topology->open_edge_count; i++) {
    const gz_loose_edge *edge = &surface->topology->loose_edges[i];
    graze_vec3 from = surface->vertices.items[edge->from], to = surface->vertices.items[edge->to];
    graze_bounds box = {gz_vec_min(from, to), gz_vec_max(from, to)};
    if (shell_of[edge->triangle] == shell_of[foot->triangle] &&
        squared_gap(box, foot->point) < least * least) {
      least = gz_min(least, gz_nearest_point_segment(foot->point, from, to).distance);
    }
  }
  return least;
}

static bool holds_box(graze_bounds outer, graze_bounds inner) {
  return squared_gap(outer, inner.min) == 0 && squared_gap(outer, inner.max) == 0;
}

int gz_material_side(const gz_placed_surface *surface, uint32_t shell) {
  const gz_closed_shell *shells = surface->closure->shells, *own = &shells[shell];
  if (!gz_is_filled(own, surface->fill)) {
    return 0;
  }
  for (uint32_t other = 0; own->winding < 0 && other < surface->closure->shell_count; other++) {
    if (shells[other].winding > 0 && shells[other].part == own->part &&
        holds_box(shells[other].bounds, own->bounds)) {
      return -1; // a cavity
    }
  }
  return -own->winding;
}
