#include "query/solid/closure.h"

#include "geometry/nearest.h"
#include "query/solid/repair.h"

/// A shell has a winding if at least this share of its area agrees. A few flipped faces leave it
/// one.
static const double LEAST_AGREEMENT = 0.75;

static void destroy(gz_closure *closure) {
  for (int fill = 0; fill <= GZ_FILL_ALL; fill++) {
    gz_free(atomic_load(&closure->nestings[fill]));
  }
  gz_free(closure->shells);
  gz_free(closure->shell_of);
  gz_free(closure->senses);
  gz_free(closure->caps);
  gz_free(closure);
}

/// Shells of a topology, and the mesh's triangles that it is a topology of.
typedef struct patch_source {
  const gz_topology *topology;
  const gz_index_list *triangles; ///< empty if it is the mesh's own
  const bool *left_out;           ///< for each shell
} patch_source;

static uint32_t triangle_in(const patch_source *from, uint32_t id) {
  return from->triangles->count ? from->triangles->items[id] : id;
}

static void add_patch(gz_repair *repair, const patch_source *from, const gz_shell *shell) {
  const graze_mesh *mesh = repair->mesh;
  const uint32_t *ids = &from->topology->shell_triangles[shell->first];
  double reversed = 0;
  for (uint32_t i = 0; i < shell->count; i++) {
    const uint32_t *corners = &mesh->indices[3 * (size_t)triangle_in(from, ids[i])];
    double area = shell->closed ? 0 : gz_norm(gz_twice_area(mesh->vertices, corners));
    reversed += from->topology->reversed[ids[i]] ? area : -area;
  }
  for (uint32_t i = 0; i < shell->count; i++) {
    uint32_t triangle = triangle_in(from, ids[i]);
    repair->closure->shell_of[triangle] = repair->patch_count;
    repair->closure->senses[triangle] = from->topology->reversed[ids[i]] == (reversed > 0) ? 1 : -1;
  }
  repair->twisted[repair->patch_count++] = !shell->orientable;
}

static graze_status add_patches(gz_repair *repair, const patch_source *from) {
  const gz_topology *topology = from->topology;
  for (uint32_t s = 0; s < topology->shell_count; s++) {
    if (!from->left_out[s]) {
      add_patch(repair, from, &topology->shells[s]);
    }
  }
  for (size_t i = 0; i < topology->open_edge_count; i++) {
    gz_loose_edge edge = topology->loose_edges[i];
    if (!from->left_out[topology->shell_of[edge.triangle]]) {
      uint32_t triangle = triangle_in(from, edge.triangle);
      bool forward = repair->closure->senses[triangle] > 0;
      GZ_TRY(GZ_PUSH(&repair->edges,
                     (gz_rim_edge){forward ? edge.from : edge.to, forward ? edge.to : edge.from,
                                   repair->closure->shell_of[triangle], triangle}));
    }
  }
  return GRAZE_OK;
}

/// Pairs the `kept` triangles afresh, as a mesh of their own.
static graze_status add_kept(gz_repair *repair, const gz_index_list *kept, bool *left_out) {
  const graze_mesh *mesh = repair->mesh;
  graze_mesh *draft;
  GZ_TRY(gz_mesh_begin(mesh->vertex_count, kept->count, &draft));
  memcpy(draft->vertices, mesh->vertices, mesh->vertex_count * sizeof *mesh->vertices);
  for (size_t i = 0; i < 3 * kept->count; i++) {
    draft->indices[i] = mesh->indices[3 * (size_t)kept->items[i / 3] + i % 3];
  }
  patch_source from = {.triangles = kept, .left_out = memset(left_out, 0, kept->count)};
  graze_status status = gz_mesh_topology(draft, &from.topology);
  status = status == GRAZE_OK ? add_patches(repair, &from) : status;
  graze_mesh_release(draft);
  return status;
}

/// Sound shells stay as the topology has them. `flags` has room for each triangle.
static graze_status find_patches(gz_repair *repair, bool *flags, gz_index_list *kept) {
  GZ_TRY(repair->topology->manifold ? GRAZE_OK : gz_drop_doubles(repair, flags, kept));
  GZ_TRY(add_patches(repair, &(patch_source){repair->topology, &(gz_index_list){0}, flags}));
  GZ_TRY(kept->count > 0 ? add_kept(repair, kept, flags) : GRAZE_OK);
  repair->forest = gz_forest_new(repair->patch_count);
  return repair->forest ? GRAZE_OK : gz_out_of_memory();
}

/// A shell's sums, with lengths in units of the mesh's size so that none overflows.
typedef struct shell_sums {
  graze_vec3 origin;
  double volume, agreeing;
} shell_sums;

static void add_face(gz_closed_shell *shell, shell_sums *sums, const graze_vec3 *vertices,
                     const uint32_t corners[3], int sense, bool is_cap, double per_unit) {
  graze_vec3 at[3];
  if (shell->bounds.min.x == INFINITY) {
    sums->origin = vertices[corners[0]];
  }
  for (int i = 0; i < 3; i++) {
    shell->bounds = gz_bounds_add(shell->bounds, vertices[corners[i]]);
    at[i] = gz_scale(gz_sub(vertices[corners[i]], sums->origin), per_unit);
  }
  graze_vec3 normal = gz_twice_area(at, (uint32_t[]){0, 1, 2});
  double area = gz_length(normal) / 2;
  sums->volume += sense * gz_dot(at[0], normal) / 6;
  sums->agreeing += is_cap ? 0 : sense * area;
  *(is_cap ? &shell->cap_area : &shell->area) += area;
}

static void judge_shell(gz_closed_shell *shell, const shell_sums *sums, double per_unit) {
  double whole = shell->area + shell->cap_area;
  // A flat shell's volume is rounding: that of its coordinates, or of a file's if it was capped.
  double thinnest = (shell->cap_area > 0 ? 0x1p-21 : 0x1p-48) * gz_bounds_reach(shell->bounds);
  bool encloses = shell->oriented ? fabs(sums->volume) > thinnest * per_unit * whole : whole > 0;
  shell->fill = !encloses ? GZ_FILL_NONE
                : shell->cap_area <= GZ_MOST_HOLE_SHARE * (1 + 0x1p-20) * whole
                    ? GZ_FILL_NEARLY_CLOSED
                    : GZ_FILL_ALL;
  shell->faces_in = sums->volume < 0;
  if (shell->oriented && fabs(sums->agreeing) >= (2 * LEAST_AGREEMENT - 1) * shell->area) {
    shell->winding = (sums->volume > 0) == (sums->agreeing > 0) ? 1 : -1;
  }
}

/// Turns patches into shells, numbered in the order of their roots. `numbers` is for each patch.
static graze_status list_shells(gz_repair *repair, uint32_t *numbers) {
  gz_closure *closure = repair->closure;
  for (uint32_t patch = 0; patch < repair->patch_count; patch++) {
    uint32_t root = gz_forest_root(repair->forest, patch);
    numbers[patch] = root == patch ? closure->shell_count++ : numbers[root];
  }
  closure->shells = gz_alloc(closure->shell_count, sizeof *closure->shells);
  if (!closure->shells) {
    return gz_out_of_memory();
  }
  for (uint32_t s = 0; s < closure->shell_count; s++) {
    closure->shells[s] = (gz_closed_shell){
        .oriented = true, .triangle = GZ_NO_TRIANGLE, .bounds = gz_bounds_empty()};
  }
  for (uint32_t patch = 0; patch < repair->patch_count; patch++) {
    closure->shells[numbers[patch]].oriented &= !repair->twisted[patch];
  }
  return GRAZE_OK;
}

static int sense_of(const gz_repair *repair, uint32_t patch) {
  return gz_forest_find(repair->forest, patch) & 1 ? -1 : 1;
}

static void measure_shells(gz_repair *repair, const uint32_t *numbers, shell_sums *sums) {
  gz_closure *closure = repair->closure;
  const graze_mesh *mesh = repair->mesh;
  double per_unit = 1 / gz_max(gz_max_norm(gz_bounds_half(mesh->bounds)), 0x1p-1000);
  for (uint32_t t = 0; t < mesh->triangle_count; t++) {
    uint32_t patch = closure->shell_of[t], s = closure->shell_of[t] = numbers[patch];
    closure->senses[t] = (int8_t)(closure->senses[t] * sense_of(repair, patch));
    if (closure->senses[t] && closure->shells[s].triangle == GZ_NO_TRIANGLE) {
      closure->shells[s].triangle = t;
      closure->shells[s].part = gz_mesh_part_of(mesh, t);
    }
    if (closure->senses[t]) {
      add_face(&closure->shells[s], &sums[s], mesh->vertices, &mesh->indices[3 * (size_t)t],
               closure->senses[t], false, per_unit);
    }
  }
  for (size_t i = 0; i < repair->caps.count; i++) {
    const gz_cap *cap = &repair->caps.items[i];
    uint32_t s = numbers[cap->patch];
    add_face(&closure->shells[s], &sums[s], mesh->vertices, cap->corners,
             sense_of(repair, cap->patch), true, per_unit);
  }
  for (uint32_t s = 0; s < closure->shell_count; s++) {
    judge_shell(&closure->shells[s], &sums[s], per_unit);
    for (gz_fill fill = GZ_FILL_NEARLY_CLOSED; fill <= GZ_FILL_ALL; fill++) {
      closure->filled_counts[fill] += gz_is_filled(&closure->shells[s], fill);
    }
  }
}

/// Keeps the caps of the shells that enclose something, in the order of their fills.
static graze_status store_caps(gz_repair *repair, const uint32_t *numbers) {
  gz_closure *closure = repair->closure;
  size_t triangles = repair->mesh->triangle_count, faces = triangles + repair->caps.count;
  uint32_t *shell_of = gz_realloc(closure->shell_of, faces, sizeof *shell_of), count = 0;
  closure->shell_of = shell_of ? shell_of : closure->shell_of;
  int8_t *senses = gz_realloc(closure->senses, faces, sizeof *senses);
  closure->senses = senses ? senses : closure->senses;
  closure->caps = gz_alloc(repair->caps.count, sizeof *closure->caps);
  if (!shell_of || !senses || !closure->caps) {
    return gz_out_of_memory();
  }
  for (gz_fill fill = GZ_FILL_NEARLY_CLOSED; fill <= GZ_FILL_ALL; fill++) {
    for (size_t i = 0; i < repair->caps.count; i++) {
      const gz_cap *cap = &repair->caps.items[i];
      if (closure->shells[numbers[cap->patch]].fill == fill) {
        shell_of[triangles + count] = numbers[cap->patch];
        senses[triangles + count] = (int8_t)sense_of(repair, cap->patch);
        memcpy(closure->caps[count++], cap->corners, sizeof cap->corners);
      }
    }
    closure->cap_counts[fill] = count;
  }
  return GRAZE_OK;
}

static graze_status finish(gz_repair *repair) {
  uint32_t *numbers = gz_alloc(repair->patch_count, sizeof *numbers);
  shell_sums *sums = gz_alloc_zeroed(repair->patch_count, sizeof *sums);
  graze_status status = numbers && sums ? list_shells(repair, numbers) : gz_out_of_memory();
  if (status == GRAZE_OK) {
    measure_shells(repair, numbers, sums);
    status = store_caps(repair, numbers);
  }
  gz_free(numbers);
  gz_free(sums);
  return status;
}

static graze_status run_repair(gz_repair *repair, bool *flags, gz_index_list *kept) {
  GZ_TRY(gz_mesh_topology(repair->mesh, &repair->topology));
  GZ_TRY(find_patches(repair, flags, kept));
  GZ_TRY(repair->edges.count > 0 ? gz_sew_cracks(repair) : GRAZE_OK);
  GZ_TRY(repair->edges.count > 0 ? gz_cap_holes(repair) : GRAZE_OK);
  return finish(repair);
}

static graze_status fill_in(graze_mesh *mesh, gz_closure *closure) {
  size_t count = mesh->triangle_count;
  closure->shell_of = gz_alloc_zeroed(count, sizeof *closure->shell_of);
  closure->senses = gz_alloc_zeroed(count, sizeof *closure->senses);
  gz_repair repair = {.mesh = mesh, .closure = closure, .twisted = gz_alloc(count, sizeof(bool))};
  bool *flags = gz_alloc_zeroed(count, sizeof *flags);
  gz_index_list kept = {0};
  graze_status status = closure->shell_of && closure->senses && repair.twisted && flags
                            ? run_repair(&repair, flags, &kept)
                            : gz_out_of_memory();
  gz_free(flags);
  gz_free(kept.items);
  gz_free(repair.twisted);
  gz_free(repair.forest);
  gz_free(repair.edges.items);
  gz_free(repair.caps.items);
  return status;
}

graze_status gz_mesh_closure(graze_mesh *mesh, gz_closure **closure) {
  *closure = atomic_load_explicit(&mesh->closure, memory_order_acquire);
  if (*closure) {
    return GRAZE_OK;
  }
  gz_closure *fresh = gz_alloc_zeroed(1, sizeof *fresh);
  if (!fresh) {
    return gz_out_of_memory();
  }
  graze_status status = fill_in(mesh, fresh);
  // Threads that race each work it out, and all keep the first result.
  if (status == GRAZE_OK && atomic_compare_exchange_strong(&mesh->closure, closure, fresh)) {
    mesh->destroy_closure = destroy;
    *closure = fresh;
  } else {
    destroy(fresh);
  }
  return status;
}

graze_status graze_mesh_get_enclosure(graze_mesh *mesh, graze_enclosure *enclosure) {
  gz_closure *closure;
  GZ_TRY(gz_mesh_closure(mesh, &closure));
  uint32_t solid = closure->filled_counts[GZ_FILL_NEARLY_CLOSED];
  uint32_t all = closure->filled_counts[GZ_FILL_ALL];
  *enclosure = (graze_enclosure){.solid_shells = solid,
                                 .open_shells = all - solid,
                                 .flat_shells = closure->shell_count - all,
                                 .doubled_triangles = closure->doubled_count};
  for (uint32_t s = 0; s < closure->shell_count; s++) {
    const gz_closed_shell *shell = &closure->shells[s];
    if (shell->fill != GZ_FILL_NONE) {
      double *share =
          shell->fill == GZ_FILL_ALL ? &enclosure->open_share : &enclosure->closed_share;
      *share = gz_max(*share, shell->cap_area / (shell->area + shell->cap_area));
    }
  }
  enclosure->sewn_edges = closure->sewn_count;
  enclosure->holes = closure->hole_count;
  return GRAZE_OK;
}
