// A contact's regions, and its depth.
#include "contact/contact.h"
#include "contact/region_query.h"

graze_status graze_mesh_shells(graze_mesh *mesh, const uint32_t **shells, uint32_t *count) {
  gz_closure *closure;
  GZ_TRY(gz_mesh_closure(mesh, &closure));
  *shells = closure->shell_of;
  *count = closure->shell_count;
  return GRAZE_OK;
}

static bool is_own_contact(const graze_contact *contact) {
  return contact->sides[0].id.generation == contact->sides[1].id.generation;
}

static bool is_rigid_pair(const graze_contact *contact) {
  return !is_own_contact(contact) && !contact->sides[0].deforms && !contact->sides[1].deforms;
}

graze_status graze_contact_depth(const graze_contact *contact, double *depth) {
  *depth = NAN;
  if (!is_rigid_pair(contact)) {
    return GRAZE_OK;
  }
  gz_instance instances[2];
  for (int side = 0; side < 2; side++) {
    instances[side] = (gz_instance){.transform = gz_transform_of(contact->sides[side].pose),
                                    .solid = contact->sides[side].solid};
    GZ_TRY(gz_tree_shared(contact->sides[side].mesh, &instances[side].tree));
  }
  gz_context context = {0};
  graze_status status = gz_true_depth(&context, &instances[0], &instances[1], depth);
  gz_context_free(&context);
  return status;
}

/// Whether some vertices are those that a deforming body's kept triangles came from.
static bool are_of_that_moment(const gz_crossings *crossings, int side) {
  const gz_contact_side *own = &crossings->sides[side];
  for (size_t i = 0; i < 3 * crossings->count; i++) {
    size_t triangle = side ? crossings->pairs[i / 3].b : crossings->pairs[i / 3].a;
    if (!gz_equal(own->triangles[i / 3].corners[i % 3],
                  crossings->maps[side].vertices[own->mesh->indices[3 * triangle + i % 3]])) {
      return false;
    }
  }
  return true;
}

/// Leaves it with no vertices if they are not to be had.
static graze_status complete_map(gz_crossings *crossings, int side) {
  const gz_contact_side *own = &crossings->sides[side];
  graze_region_map *map = &crossings->maps[side];
  if (!own->deforms) {
    map->vertices = own->mesh->vertices;
  } else if (map->vertices && !are_of_that_moment(crossings, side)) {
    map->vertices = NULL;
  }
  uint32_t shell_count;
  return map->regions ? GRAZE_OK : graze_mesh_shells(own->mesh, &map->regions, &shell_count);
}

static graze_status sort_contact(graze_contact *contact, gz_crossings *crossings,
                                 gz_region_sorter *sorter, bool *measure) {
  GZ_TRY(graze_contact_triangles(contact, &crossings->pairs, &crossings->count));
  GZ_TRY(*measure ? graze_contact_segments(contact, &crossings->segments, &crossings->count)
                  : GRAZE_OK);
  GZ_TRY(complete_map(crossings, 0));
  GZ_TRY(complete_map(crossings, 1));
  *measure = *measure && crossings->maps[0].vertices && crossings->maps[1].vertices;
  GZ_TRY(gz_sort_by_regions(sorter, crossings, *measure));
  if (*measure && !sorter->has_sheets && is_rigid_pair(contact)) {
    double depth;
    GZ_TRY(graze_contact_depth(contact, &depth));
    gz_fit_to_true_depth(&sorter->found, depth);
  }
  return GRAZE_OK;
}

graze_status graze_contact_regions(graze_contact *contact, const graze_region_map maps[2],
                                   bool measure, graze_region_visitor *visit, void *context) {
  // A reversed contact's kept triangles are in the order of its original.
  int turned = contact->other != NULL;
  graze_contact *original = turned ? contact->other : contact;
  gz_crossings crossings = {
      original->sides, {maps[turned], maps[!turned]}, .self = is_own_contact(original)};
  double size =
      gz_min(gz_mesh_size(original->sides[0].mesh), gz_mesh_size(original->sides[1].mesh));
  crossings.goal = &(gz_burial_goal){size, .accuracy = GZ_FINEST_ACCURACY};
  gz_region_sorter sorter = {0};
  graze_status status = sort_contact(original, &crossings, &sorter, &measure);
  for (size_t i = 0; status == GRAZE_OK && i < sorter.found.count; i++) {
    graze_region_pair pair = sorter.found.items[i];
    pair = turned ? gz_reversed_regions(pair) : pair;
    pair.measured = measure;
    visit(context, &pair);
  }
  gz_region_sorter_free(&sorter);
  return status;
}
