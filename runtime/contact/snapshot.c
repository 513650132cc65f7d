#include "contact/snapshot.h"

#include "query/ccd/sweep.h"

/// The parts of a contact's block that follow its pairs.
enum {
  TRIANGLES_A,
  TRIANGLES_B,
  IMPACT_POSES,
  INSIDE_MANIFOLD,
  PARTS
};

/// Copies what a deforming body's next change would lose.
static void keep_triangles(graze_contact *contact, int side, const gz_instance *instance,
                           double fraction) {
  for (size_t i = 0; i < contact->count; i++) {
    graze_triangle_pair pair = contact->hits[i].pair;
    __builtin_prefetch(&instance->tree->mesh->indices[3 * (size_t)(side ? pair.b : pair.a)]);
  }
  for (size_t i = 0; i < contact->count; i++) {
    uint32_t triangle = side ? contact->hits[i].pair.b : contact->hits[i].pair.a;
    contact->sides[side].triangles[i] = fraction == 1
                                            ? gz_tree_triangle(instance->tree, triangle)
                                            : gz_instance_triangle(instance, triangle, fraction);
  }
}

static graze_status fill(graze_contact *contact, gz_context *context, const gz_snapshot_def *def) {
  if (contact->count > 0) {
    memcpy(contact->hits, def->touch.pairs, contact->count * sizeof(uint64_t));
  }
  if (contact->impact_poses) {
    memcpy(contact->impact_poses, def->impact_poses, 2 * sizeof(graze_pose));
  }
  if (contact->sides[0].triangles || contact->sides[1].triangles) {
    GZ_TRY(GZ_RESERVE(&context->spare, contact->count));
    gz_contact_sort_with(contact, context->spare.items);
  }
  for (int side = 0; side < 2; side++) {
    GZ_TRY(gz_instance_pose(&def->instances[side], def->fraction, &contact->sides[side].pose));
    if (contact->sides[side].triangles) {
      keep_triangles(contact, side, &def->instances[side], def->fraction);
    }
  }
  return contact->inside_manifold
             ? gz_inside_manifold(context, &def->instances[0], &def->instances[1],
                                  contact->a_is_inner, contact->inside_manifold)
             : GRAZE_OK;
}

graze_status gz_take_snapshot(gz_contact_pool *pool, gz_context *context,
                              const gz_snapshot_def *def, graze_contact **contact) {
  bool detailed = def->detail == GRAZE_DETAIL_ALL;
  bool deforms[2] = {def->instances[0].tree->refit, def->instances[1].tree->refit};
  size_t count = detailed ? def->touch.count : 0, room = count * sizeof(uint64_t);
  size_t offsets[PARTS],
      sizes[PARTS] = {[TRIANGLES_A] = deforms[0] * count * sizeof(gz_triangle),
                      [TRIANGLES_B] = deforms[1] * count * sizeof(gz_triangle),
                      [IMPACT_POSES] = def->impact_poses ? 2 * sizeof(graze_pose) : 0,
                      [INSIDE_MANIFOLD] =
                          detailed && def->touch.inside && (deforms[0] || deforms[1])
                              ? sizeof(gz_manifold)
                              : 0};
  for (int part = 0; part < PARTS; room += sizes[part++]) {
    offsets[part] = room;
  }
  graze_contact *made = gz_contact_new(pool, room);
  if (!made) {
    return gz_out_of_memory();
  }
  void *parts[PARTS];
  for (int part = 0; part < PARTS; part++) {
    parts[part] = sizes[part] ? (char *)made->hits + offsets[part] : NULL;
  }
  made->kind = def->touch.inside ? GRAZE_CONTACT_INSIDE : GRAZE_CONTACT_SURFACE;
  made->detail = (uint8_t)def->detail;
  made->a_is_inner = def->touch.a_is_inner;
  made->count = count;
  made->impact_poses = parts[IMPACT_POSES];
  made->inside_manifold = parts[INSIDE_MANIFOLD];
  for (int side = 0; side < 2; side++) {
    made->sides[side].id = def->ids[side];
    made->sides[side].mesh = graze_mesh_retain(def->instances[side].tree->mesh);
    made->sides[side].solid = def->instances[side].solid;
    made->sides[side].deforms = deforms[side];
    made->sides[side].triangles = parts[TRIANGLES_A + side];
  }
  graze_status status = fill(made, context, def);
  if (status != GRAZE_OK) {
    graze_contact_release(made);
  }
  *contact = status == GRAZE_OK ? made : NULL;
  return status;
}
