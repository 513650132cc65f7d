// The vertices that stand for a smooth deformer when its path between steps is measured.
#include "geometry/nearest.h"
#include "world/deform.h"

/// How far the layer may move a vertex, beside the others.
static double strength_at(const gz_shape *shape, const gz_layer *layer, uint32_t id) {
  graze_vec3 rest = shape->mesh->vertices[id], scale = shape->scale;
  double weight = gz_region_weight(&layer->next.numbers.region, rest);
  const graze_vec3 *targets = layer->deformer->def.target;
  if (!targets) {
    return weight;
  }
  graze_vec3 target = {targets[id].x * scale.x, targets[id].y * scale.y, targets[id].z * scale.z};
  return weight * gz_norm(gz_sub(target, rest));
}

/// Lists the vertices that the layer moves at all, and finds the one with the greatest strength.
static graze_status list_moved(gz_shape *shape, const gz_layer *layer, gz_id_list *ids,
                               uint32_t *peak) {
  gz_edit within;
  GZ_TRY(gz_list_vertices_within(shape, layer->next.reach, ids, &within));
  GZ_TRY(GZ_RESERVE(ids, within.count));
  double most = 0;
  ids->count = 0;
  for (size_t i = 0; i < within.count; i++) {
    uint32_t id = ids->items[ids->count] = gz_edit_id(&within, i);
    double strength = strength_at(shape, layer, id);
    ids->count += strength > 0;
    *peak = strength > most ? id : *peak;
    most = gz_max(most, strength);
  }
  return GRAZE_OK;
}

/// The lowest of the listed vertices along an axis, for an even `side`, and else the highest.
static uint32_t find_outermost(const graze_mesh *mesh, const gz_id_list *ids, int side) {
  uint32_t best = ids->items[0];
  for (size_t i = 1; i < ids->count; i++) {
    double beyond =
        gz_component(gz_sub(mesh->vertices[ids->items[i]], mesh->vertices[best]), side / 2);
    best = (side % 2 ? beyond > 0 : beyond < 0) ? ids->items[i] : best;
  }
  return best;
}

graze_status gz_choose_probes(gz_deform_room *room, gz_shape *shape, gz_layer *layer) {
  gz_probes *probes = &layer->probes;
  if (probes->known) {
    return GRAZE_OK;
  }
  const gz_id_list *moved = &room->part_ids;
  GZ_TRY(list_moved(shape, layer, &room->part_ids, &probes->ids[0]));
  probes->known = true;
  probes->are_all = moved->count < GZ_COUNT_OF(probes->ids);
  probes->count = moved->count > 0;
  for (size_t i = 0; i < (probes->are_all ? moved->count : GZ_SPREAD); i++) {
    probes->ids[probes->count++] =
        moved->items[probes->are_all ? i : gz_spread_place(i, moved->count)];
  }
  for (int side = 0; side < 6 && !probes->are_all; side++) {
    probes->ids[probes->count++] = find_outermost(shape->mesh, moved, side);
  }
  assert(probes->count <= GZ_COUNT_OF(probes->ids));
  return GRAZE_OK;
}
