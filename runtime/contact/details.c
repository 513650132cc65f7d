// A contact's details, which are worked out when first asked for.
#include "contact/contact.h"

typedef struct gz_details {
  bool has_manifold;
  gz_manifold manifold;
  graze_segment segments[];
} gz_details;

graze_status graze_contact_triangles(graze_contact *contact, const graze_triangle_pair **pairs,
                                     size_t *count) {
  if (contact->detail != GRAZE_DETAIL_ALL) {
    return graze_fail(GRAZE_ERROR_ARGUMENT,
                      "the contact was found with detail \"any\", so it has no details");
  }
  GZ_TRY(gz_contact_sort(contact));
  *pairs = &contact->hits[0].pair;
  *count = contact->count;
  return GRAZE_OK;
}

typedef struct placed_contact {
  const graze_contact *contact;
  gz_transform transforms[2];
} placed_contact;

static gz_triangle world_triangle(const placed_contact *then, int side, size_t index) {
  const gz_contact_side *own = &then->contact->sides[side];
  if (own->triangles) {
    return gz_transform_triangle(&then->transforms[side], own->triangles[index]);
  }
  graze_triangle_pair pair = then->contact->hits[index].pair;
  const uint32_t *corners = &own->mesh->indices[3 * (size_t)(side ? pair.b : pair.a)];
  const graze_vec3 *vertices = own->mesh->vertices;
  return gz_transform_triangle(
      &then->transforms[side],
      (gz_triangle){{vertices[corners[0]], vertices[corners[1]], vertices[corners[2]]}});
}

static void world_triangles(const void *then, size_t index, gz_triangle *a, gz_triangle *b) {
  *a = world_triangle(then, 0, index);
  *b = world_triangle(then, 1, index);
}

/// The result reads `then`.
static gz_contact_faces faces_of(const graze_contact *contact, placed_contact *then) {
  gz_contact_faces faces = {.pairs = &contact->hits[0].pair,
                            .count = contact->count,
                            .triangles = world_triangles,
                            .context = then};
  then->contact = contact;
  for (int side = 0; side < 2; side++) {
    faces.sides[side] = contact->sides[side];
    then->transforms[side] = gz_transform_of(contact->sides[side].pose);
  }
  return faces;
}

/// Where a pair is among a contact's, which has it.
static size_t place_of(const graze_contact *contact, uint64_t key) {
  size_t low = 0, high = contact->count - 1;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    graze_triangle_pair pair = contact->hits[middle].pair;
    if (gz_pair_key(pair.a, pair.b) < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/// A reversed contact takes them from its original, which must have them.
static graze_status find_segments(graze_contact *contact) {
  if (contact->details) {
    return GRAZE_OK;
  }
  const graze_triangle_pair *pairs;
  size_t count;
  GZ_TRY(graze_contact_triangles(contact, &pairs, &count));
  gz_details *details = gz_alloc(1, sizeof *details + count * sizeof(graze_segment));
  if (!details) {
    return gz_out_of_memory();
  }
  details->has_manifold = false;
  const graze_contact *original = contact->other;
  for (size_t i = 0; original && i < count; i++) {
    size_t place = place_of(original, gz_pair_key(pairs[i].b, pairs[i].a));
    details->segments[i] = original->details->segments[place];
  }
  if (!original && count > 0) {
    placed_contact then;
    gz_contact_faces faces = faces_of(contact, &then);
    graze_status status = gz_contact_segments(&faces, details->segments);
    if (status != GRAZE_OK) {
      gz_free(details);
      return status;
    }
  }
  contact->details = details;
  return GRAZE_OK;
}

graze_status graze_contact_segments(graze_contact *contact, const graze_segment **segments,
                                    size_t *count) {
  GZ_TRY(contact->other ? find_segments(contact->other) : GRAZE_OK);
  GZ_TRY(find_segments(contact));
  *segments = contact->details->segments;
  *count = contact->count;
  return GRAZE_OK;
}

static graze_status find_inside_manifold(const graze_contact *contact, gz_manifold *manifold) {
  if (contact->inside_manifold) {
    *manifold = *contact->inside_manifold;
    return GRAZE_OK;
  }
  gz_instance instances[2] = {0};
  for (int side = 0; side < 2; side++) {
    instances[side].transform = gz_transform_of(contact->sides[side].pose);
    instances[side].solid = contact->sides[side].solid;
    GZ_TRY(gz_tree_shared(contact->sides[side].mesh, &instances[side].tree));
  }
  gz_context context = {0};
  graze_status status =
      gz_inside_manifold(&context, &instances[0], &instances[1], contact->a_is_inner, manifold);
  gz_context_free(&context);
  return status;
}

static graze_status find_manifold(graze_contact *original) {
  GZ_TRY(find_segments(original));
  gz_details *details = original->details;
  if (!details->has_manifold) {
    placed_contact then;
    gz_contact_faces faces = faces_of(original, &then);
    GZ_TRY(original->kind == GRAZE_CONTACT_INSIDE
               ? find_inside_manifold(original, &details->manifold)
               : gz_surface_manifold(&faces, details->segments, &details->manifold));
    details->has_manifold = true;
  }
  return GRAZE_OK;
}

graze_status graze_contact_point(graze_contact *contact, graze_vec3 *point, graze_vec3 *normal) {
  graze_contact *original = contact->other ? contact->other : contact;
  GZ_TRY(find_manifold(original));
  const gz_manifold *manifold = &original->details->manifold;
  if (point) {
    *point = manifold->point;
  }
  if (normal) {
    // Subtracting from zero makes no negative zero.
    *normal = contact->other ? gz_sub(gz_vec(0, 0, 0), manifold->normal) : manifold->normal;
  }
  return GRAZE_OK;
}

graze_status graze_contact_rest_point(graze_contact *contact, graze_body_id body,
                                      graze_vec3 *point) {
  graze_contact *original = contact->other ? contact->other : contact;
  int side;
  GZ_TRY(gz_contact_side_of(original, body, &side));
  GZ_TRY(find_manifold(original));
  const gz_manifold *manifold = &original->details->manifold;
  *point = gz_rest_point(original->sides[side].mesh, side ? &manifold->on_b : &manifold->on_a);
  return GRAZE_OK;
}
