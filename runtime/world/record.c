// From what a meeting found to a contact that outlasts the step.
#include "world/world.h"

/// The fraction of the step that the meeting's contact describes.
static double moment_of(const gz_meeting *meeting) {
  return meeting->fleeting ? meeting->impact : 1;
}

/// Copies what a deforming body's next change would lose.
static void keep_triangles(graze_contact *contact, int side, const gz_body *body, double moment) {
  gz_mover mover = gz_body_mover(body);
  gz_triangle *kept = contact->parties[side].triangles;
  for (size_t i = 0; i < contact->count; i++) {
    graze_triangle_pair pair = contact->hits[i].pair;
    __builtin_prefetch(&mover.placed.tree->mesh->indices[3 * (size_t)(side ? pair.b : pair.a)]);
  }
  for (size_t i = 0; i < contact->count; i++) {
    uint32_t triangle = side ? contact->hits[i].pair.b : contact->hits[i].pair.a;
    kept[i] = moment == 1 ? gz_tree_triangle(mover.placed.tree, triangle)
                          : gz_mover_triangle(&mover, triangle, moment);
  }
}

static graze_status fill_party(graze_contact *contact, int side, const gz_body *body,
                               const gz_meeting *meeting) {
  gz_party *party = &contact->parties[side];
  if (party->triangles) {
    keep_triangles(contact, side, body, moment_of(meeting));
  }
  if (meeting->has_impact) {
    gz_mover mover = gz_body_mover(body);
    GZ_TRY(gz_mover_pose(&mover, meeting->impact, &contact->impact_poses[side]));
  }
  party->pose = meeting->fleeting ? contact->impact_poses[side] : *gz_world_pose(body);
  return GRAZE_OK;
}

/// Shares out the room after the pairs, and gives its size. With no contact, only measures it.
static size_t lay_out(graze_contact *contact, const gz_meeting *meeting, size_t count,
                      bool inside) {
  bool deforms[2] = {meeting->a->flags & GZ_DEFORMS, meeting->b->flags & GZ_DEFORMS};
  size_t sizes[] = {deforms[0] * count * sizeof(gz_triangle),
                    deforms[1] * count * sizeof(gz_triangle),
                    meeting->has_impact ? 2 * sizeof(graze_pose) : 0,
                    inside && (deforms[0] || deforms[1]) ? sizeof(gz_manifold) : 0};
  void *parts[GZ_COUNT_OF(sizes)];
  size_t total = count * sizeof(uint64_t);
  for (size_t i = 0; i < GZ_COUNT_OF(sizes); i++) {
    parts[i] = contact && sizes[i] ? (char *)contact->hits + total : NULL;
    total += sizes[i];
  }
  if (contact) {
    contact->parties[0].triangles = parts[0];
    contact->parties[1].triangles = parts[1];
    contact->impact_poses = parts[2];
    contact->inside_manifold = parts[3];
  }
  return total;
}

static graze_status fill_contact(graze_world *world, const gz_meeting *meeting) {
  graze_contact *contact = meeting->contact;
  if (contact->count > 0) {
    const gz_walker *walker = &world->narrow.walkers[meeting->examiner];
    memcpy(contact->hits, &walker->hits.items[meeting->first_hit],
           contact->count * sizeof(uint64_t));
  }
  if (contact->parties[0].triangles || contact->parties[1].triangles) {
    gz_item_pairs *room = &world->narrow.keys;
    GZ_TRY(GZ_RESERVE(&room->spare, contact->count));
    gz_contact_sort_with(contact, room->spare.items);
  }
  GZ_TRY(fill_party(contact, 0, meeting->a, meeting));
  GZ_TRY(fill_party(contact, 1, meeting->b, meeting));
  if (!contact->inside_manifold) {
    return GRAZE_OK;
  }
  gz_placed a = gz_body_placed(meeting->a), b = gz_body_placed(meeting->b);
  return gz_inside_manifold(&world->narrow.examiners->scratch, &a, &b, meeting->a_is_inner,
                            contact->inside_manifold);
}

graze_status gz_record_contact(graze_world *world, gz_meeting *meeting) {
  bool detailed = world->narrow.detail == GRAZE_DETAIL_ALL;
  bool inside = meeting->inside && !meeting->fleeting;
  size_t count = detailed ? meeting->hit_count : 0;
  graze_contact *contact =
      gz_contact_new(&world->contact_pool, lay_out(NULL, meeting, count, inside && detailed));
  if (!contact) {
    return gz_out_of_memory();
  }
  lay_out(contact, meeting, count, inside && detailed);
  contact->kind = inside ? GRAZE_CONTACT_INSIDE : GRAZE_CONTACT_SURFACE;
  contact->detail = (uint8_t)world->narrow.detail;
  contact->a_is_inner = meeting->a_is_inner;
  contact->count = count;
  const gz_body *bodies[2] = {meeting->a, meeting->b};
  for (int side = 0; side < 2; side++) {
    contact->solid[side] = bodies[side]->flags & GZ_SOLID;
    contact->parties[side].id = gz_id_of(world, bodies[side]);
    contact->parties[side].mesh = graze_mesh_retain(bodies[side]->shape->mesh);
  }
  meeting->contact = contact;
  return fill_contact(world, meeting);
}
