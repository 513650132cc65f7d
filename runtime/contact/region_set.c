#include "contact/region_set.h"

#include <stdio.h>

#include "base/text.h"
#include "geometry/vec.h"
#include "mesh/round_parts.h"
#include "query/traverse/context.h"

static graze_status check_def(const graze_mesh *mesh, const graze_regions_def *def) {
  for (uint32_t region = 0; region < def->count; region++) {
    if (!def->names || !def->names[region]) {
      return graze_fail(GRAZE_ERROR_ARGUMENT, "region %u has no name", region);
    }
  }
  for (uint32_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
    if (def->regions[triangle] >= def->count) {
      return graze_fail(GRAZE_ERROR_ARGUMENT, "triangle %u is in region %u, but there are %u",
                        triangle, def->regions[triangle], def->count);
    }
  }
  return GRAZE_OK;
}

/// Lists each region with each of its vertices, as sorted keys.
static graze_status list_members(const graze_mesh *mesh, const uint32_t *regions,
                                 gz_key_list *members, gz_key_list *spare) {
  for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++) {
    GZ_TRY(GZ_PUSH(members, gz_pair_key(regions[i / 3], mesh->indices[i])));
  }
  return gz_sort_unique(members, spare);
}

/// The vertex that is farthest from a point, or with an `axis`, from the line along that.
static uint32_t farthest(const graze_vec3 *vertices, const uint32_t *ids, size_t count,
                         graze_vec3 point, const graze_vec3 *axis) {
  uint32_t best = ids[0];
  double most = 0;
  for (size_t i = 0; i < count; i++) {
    graze_vec3 offset = gz_sub(vertices[ids[i]], point);
    offset = axis ? gz_cross(offset, *axis) : offset;
    if (gz_dot(offset, offset) > most) {
      most = gz_dot(offset, offset);
      best = ids[i];
    }
  }
  return best;
}

static gz_region_extent extent_of(const graze_vec3 *vertices, const uint32_t *ids, size_t count) {
  gz_region_extent extent = {.bounds = gz_bounds_empty()};
  for (size_t i = 0; i < count; i++) {
    extent.bounds = gz_bounds_add(extent.bounds, vertices[ids[i]]);
  }
  if (count > 0) {
    extent.anchors[0] = farthest(vertices, ids, count, gz_bounds_center(extent.bounds), NULL);
    graze_vec3 first = vertices[extent.anchors[0]];
    extent.anchors[1] = farthest(vertices, ids, count, first, NULL);
    graze_vec3 axis = gz_sub(vertices[extent.anchors[1]], first);
    extent.anchors[2] = farthest(vertices, ids, count, first, &axis);
  }
  return extent;
}

static bool cuts_round_part(const graze_mesh *mesh, const uint32_t *regions) {
  for (uint32_t i = 0; mesh->round && i < mesh->round->count; i++) {
    const gz_round_part *part = &mesh->round->parts[i];
    for (uint32_t k = 1; k < part->triangle_count; k++) {
      if (regions[part->first_triangle + k] != regions[part->first_triangle]) {
        return true;
      }
    }
  }
  return false;
}

static gz_region_set *make_block(const graze_mesh *mesh, const graze_regions_def *def,
                                 const gz_key_list *members) {
  size_t names = def->names ? def->count : 0, text_size = 0;
  for (size_t i = 0; i < names; i++) {
    text_size += strlen(def->names[i]) + 1;
  }
  size_t numbers = (size_t)mesh->triangle_count + def->count + 1 + members->count;
  gz_region_set *set =
      gz_alloc_zeroed(1, sizeof *set + def->count * sizeof(gz_region_extent) +
                             names * sizeof(char *) + numbers * sizeof(uint32_t) + text_size);
  if (!set) {
    return NULL;
  }
  set->extents = (gz_region_extent *)(set + 1);
  char **pointers = (char **)(set->extents + def->count);
  set->count = def->count;
  set->cuts_round = cuts_round_part(mesh, def->regions);
  set->names = names ? pointers : NULL;
  set->of_triangle =
      memcpy((void *)(pointers + names), def->regions, mesh->triangle_count * sizeof *def->regions);
  set->vertex_starts = set->of_triangle + mesh->triangle_count;
  set->vertices = set->vertex_starts + def->count + 1;
  for (size_t i = 0; i < members->count; i++) {
    set->vertex_starts[(members->items[i] >> 32) + 1]++;
    set->vertices[i] = (uint32_t)members->items[i];
  }
  for (uint32_t region = 0; region < def->count; region++) {
    uint32_t first = set->vertex_starts[region], count = set->vertex_starts[region + 1];
    set->vertex_starts[region + 1] += first;
    set->filled += count > 0;
    set->extents[region] = extent_of(mesh->vertices, &set->vertices[first], count);
  }
  char *text = (char *)(set->vertices + members->count);
  for (size_t i = 0; i < names; i++) {
    size_t size = strlen(def->names[i]) + 1;
    pointers[i] = memcpy(text, def->names[i], size);
    text += size;
  }
  return set;
}

graze_status gz_region_set_create(graze_mesh *mesh, const graze_regions_def *def,
                                  gz_region_set **set) {
  graze_regions_def shells = {0};
  GZ_TRY(def->regions ? check_def(mesh, def)
                      : graze_mesh_shells(mesh, &shells.regions, &shells.count));
  def = def->regions ? def : &shells;
  gz_key_list members = {0}, spare = {0};
  graze_status status = list_members(mesh, def->regions, &members, &spare);
  if (status == GRAZE_OK && !(*set = make_block(mesh, def, &members))) {
    status = gz_out_of_memory();
  }
  gz_free(members.items);
  gz_free(spare.items);
  return status;
}

bool gz_region_matches(const gz_region_set *set, uint32_t region, const char *glob) {
  char shell[16];
  if (glob && !set->names) {
    snprintf(shell, sizeof shell, "shell%u", region + 1);
  }
  return !glob || gz_glob_matches(glob, set->names ? set->names[region] : shell);
}
