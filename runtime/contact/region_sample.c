// The pairs of regions that meet at one moment of a step.
#include <stdlib.h>

#include "contact/region_query.h"
#include "query/depth/depth.h"
#include "query/solid/faces.h"
#include "query/touch.h"

void gz_region_history_free(gz_region_history *history) {
  gz_free(history->pairs.items);
  gz_free(history->ended.items);
}

static void destroy_memory(gz_region_memory *memory) {
  gz_region_sorter_free(&memory->sorter);
  gz_free(memory->pairs.items);
  gz_free(memory->segments.items);
  gz_free(memory->overlaps.items);
  gz_free(memory->touches.items);
  gz_free(memory->partings.items);
  gz_free(memory->vanished.items);
  gz_free(memory->motions[0].items);
  gz_free(memory->motions[1].items);
  gz_free(memory->merged.items);
  gz_region_history_free(&memory->history);
  gz_free(memory);
}

graze_status gz_begin_region_query(gz_region_query *query) {
  gz_context *context = query->pair->context;
  if (!context->regions && !(context->regions = gz_alloc_zeroed(1, sizeof *context->regions))) {
    return gz_out_of_memory();
  }
  context->destroy_regions = destroy_memory;
  query->memory = context->regions;
  query->memory->overlaps.count = query->memory->pairs.count = 0;
  query->cached = 0;
  query->accuracy = GZ_FINEST_ACCURACY;
  query->lenience = 0;
  for (int side = 0; side < 2; side++) {
    const gz_instance *own = side ? query->pair->b : query->pair->a;
    gz_closure *closure;
    const gz_surface_order *order;
    GZ_TRY(gz_filled_closure(own, &closure));
    GZ_TRY(closure && closure->cap_counts[own->solid] > 0
               ? gz_mesh_surface_order(own->tree->mesh, &order) // for gz_owner_of_face
               : GRAZE_OK);
  }
  return GRAZE_OK;
}

gz_region_allowance gz_allowance_of(gz_region_query *query, uint64_t key) {
  if (!query->allowance) {
    return (gz_region_allowance){GZ_NOT_ALLOWED, GZ_NOT_ALLOWED};
  }
  size_t place = (key * 0x9e3779b97f4a7c15 >> 48) % GZ_CACHED_ALLOWANCES;
  struct gz_cached_allowance *entry = &query->cache[place];
  if (!(query->cached >> place & 1) || entry->key != key) {
    *entry = (struct gz_cached_allowance){
        key, query->allowance(query->data, (uint32_t)(key >> 32), (uint32_t)key)};
    query->cached |= (uint64_t)1 << place;
  }
  return entry->allowance;
}

typedef struct frozen_crossings {
  const gz_frozen_pair *frozen;
  const graze_triangle_pair *pairs;
} frozen_crossings;

static void world_triangles(const void *context, size_t index, gz_triangle *a, gz_triangle *b) {
  const frozen_crossings *at = context;
  *a = gz_world_triangle(at->frozen->a, at->pairs[index].a);
  *b = gz_world_triangle(at->frozen->b, at->pairs[index].b);
}

static double allowed_depth(void *query, uint32_t a, uint32_t b) {
  return gz_allowance_of(query, gz_region_key(query, a, b)).depth;
}

/// For the context's hits.
static graze_status sort_hits(gz_region_query *query, const gz_frozen_pair *frozen, bool measure,
                              bool closely) {
  gz_context *context = query->pair->context;
  gz_region_memory *memory = query->memory;
  GZ_TRY(gz_sort_unique(&context->hits, &context->spare));
  size_t count = context->hits.count;
  GZ_TRY(GZ_RESERVE(&memory->pairs, count));
  GZ_TRY(GZ_RESERVE(&memory->segments, count));
  memory->pairs.count = count;
  for (size_t i = 0; i < count; i++) {
    memory->pairs.items[i] = gz_pair_of_key(context->hits.items[i]);
  }
  gz_contact_faces faces = {.pairs = memory->pairs.items,
                            .count = count,
                            .triangles = world_triangles,
                            .context = &(frozen_crossings){frozen, memory->pairs.items}};
  gz_crossings crossings = {faces.sides, .self = frozen->a == frozen->b, .pairs = faces.pairs,
                            .segments = memory->segments.items, .count = count};
  gz_burial_goal goal = {query->pair->size, query->accuracy, query->lenience, allowed_depth, query};
  crossings.goal = closely ? &goal : NULL;
  for (int side = 0; side < 2; side++) {
    const gz_instance *own = &frozen->instances[side];
    faces.sides[side] = (gz_contact_side){.mesh = own->tree->mesh,
                                          .pose = own->transform.pose,
                                          .solid = own->solid,
                                          .deforms = own->tree->refit};
    crossings.maps[side] = (graze_region_map){query->sets[side]->of_triangle, own->tree->vertices};
  }
  GZ_TRY(count > 0 ? gz_contact_segments(&faces, memory->segments.items) : GRAZE_OK);
  return gz_sort_by_regions(&memory->sorter, &crossings, measure);
}

/// Whether a pair's deepest point is in a sheet's way, or as deep as it can get where it is.
static graze_status reaches_middle(const gz_frozen_pair *frozen, const gz_region_overlap *overlap,
                                   bool *reaches) {
  const gz_instance *host = overlap->a_enters ? frozen->b : frozen->a;
  gz_closure *closure;
  gz_foot foot, deeper;
  GZ_TRY(gz_filled_closure(host, &closure));
  GZ_TRY(gz_nearest_face(host, overlap->point, &foot));
  graze_vec3 beyond = gz_lerp(foot.point, overlap->point, 1.25);
  GZ_TRY(gz_nearest_face(host, beyond, &deeper));
  // Just inside an edge, a point is hemmed in too, but not by faces that look away from each other.
  bool opposed = gz_dot(gz_sub(foot.point, beyond), gz_sub(deeper.point, beyond)) <
                 -0.25 * foot.distance * deeper.distance;
  *reaches = overlap->depth > 0 && ((deeper.distance < 1.125 * foot.distance && opposed) ||
                                    gz_is_sheet(closure, host->solid, foot.triangle));
  return GRAZE_OK;
}

static bool is_at_stake(gz_region_query *query, const gz_region_overlap *overlap) {
  gz_region_allowance allowed = gz_allowance_of(query, overlap->key);
  return allowed.through < overlap->depth &&
         overlap->depth <= allowed.depth + 2 * query->pair->tolerance;
}

/// The bodies' own test says whether anything passes through. It is quick for a small depth, so it
/// is given one that the regions have shown to be more than enough.
static graze_status mark_through(gz_region_query *query, const gz_frozen_pair *frozen,
                                 gz_region_overlap *first, const gz_region_overlap *end) {
  double enough = gz_forgiven_depth(frozen->a, frozen->b) + 2 * query->pair->tolerance;
  bool any = false, all = true, through = false;
  for (const gz_region_overlap *each = first; each < end; each++) {
    bool at_stake = is_at_stake(query, each);
    enough = gz_max(
        enough, gz_max(2 * each->depth, at_stake ? gz_allowance_of(query, each->key).depth : 0));
    any |= at_stake;
    all &= at_stake;
  }
  GZ_TRY(any ? gz_deeper_than(query->pair->context, frozen->a, frozen->b, enough, &through)
             : GRAZE_OK);
  for (gz_region_overlap *each = first; through && each < end; each++) {
    each->through = is_at_stake(query, each);
    GZ_TRY(each->through && !all ? reaches_middle(frozen, each, &each->through) : GRAZE_OK);
  }
  return GRAZE_OK;
}

static graze_status fit_to_bodies(gz_region_query *query, const gz_frozen_pair *frozen) {
  gz_region_sorter *sorter = &query->memory->sorter;
  bool named = query->sets[0]->serial || query->sets[1]->serial || query->allowance;
  if (frozen->a->tree->refit || frozen->b->tree->refit || (named && sorter->has_sheets)) {
    return GRAZE_OK;
  }
  double depth;
  GZ_TRY(gz_true_depth(query->pair->context, frozen->a, frozen->b, &depth));
  gz_fit_to_true_depth(&sorter->found, depth);
  return GRAZE_OK;
}

static void choose_witnesses(const gz_region_query *query, const gz_region_sample *sample) {
  for (size_t i = 0; i < query->memory->pairs.count; i++) {
    graze_triangle_pair witness = query->memory->pairs.items[i];
    gz_region_overlap *own =
        gz_find_region_overlap(query, sample, gz_regions_of(query, witness.a, witness.b));
    own->has_witness = true;
    own->witness = witness;
  }
}

static graze_status sample_frozen(gz_region_query *query, const gz_frozen_pair *frozen,
                                  gz_measuring measuring, gz_region_sample *sample) {
  gz_region_memory *memory = query->memory;
  gz_touch touch;
  GZ_TRY(gz_find_touch(query->pair->context, 1, frozen->a, frozen->b, GRAZE_DETAIL_ALL,
                       &(gz_warm_start){0}, &touch));
  sample->measured = measuring != GZ_CROSSINGS_ONLY || touch.count == 0;
  if (!gz_touches(&touch)) {
    return GRAZE_OK;
  }
  query->pair->context->hits.count = touch.count;
  GZ_TRY(sort_hits(query, frozen, sample->measured, measuring >= GZ_TRUE_DEPTHS));
  bool two = frozen->a != frozen->b;
  if (two && measuring >= GZ_TRUE_DEPTHS) {
    GZ_TRY(gz_measure_beneath_rounds(query, frozen));
    GZ_TRY(fit_to_bodies(query, frozen));
  }
  for (size_t i = 0; i < memory->sorter.found.count; i++) {
    const graze_region_pair *pair = &memory->sorter.found.items[i];
    GZ_TRY(GZ_PUSH(&memory->overlaps,
                   (gz_region_overlap){gz_pair_key(pair->a, pair->b),
                                       pair->crosses ? GZ_CROSSES : GZ_BURIED, pair->a_enters,
                                       pair->depth, INFINITY, .point = pair->point}));
  }
  sample->end = memory->overlaps.count;
  if (measuring < GZ_TRUE_DEPTHS) {
    choose_witnesses(query, sample);
  }
  return two && measuring == GZ_PASSING_THROUGH && memory->overlaps.count > sample->first
             ? mark_through(query, frozen, &memory->overlaps.items[sample->first],
                            &memory->overlaps.items[memory->overlaps.count])
             : GRAZE_OK;
}

graze_status gz_sample_regions(gz_region_query *query, gz_measuring measuring,
                               gz_region_sample *sample) {
  sample->taken = true;
  sample->first = query->memory->overlaps.count;
  gz_frozen_pair frozen;
  GZ_TRY(gz_freeze(query->pair, sample->fraction, &frozen));
  graze_status status = sample_frozen(query, &frozen, measuring, sample);
  gz_thaw(&frozen);
  sample->end = query->memory->overlaps.count;
  sample->lead = gz_least_lead(query, sample);
  return status;
}

graze_status gz_add_region_overlaps(gz_region_query *query, gz_region_sample *sample,
                                    const gz_region_overlap *overlaps, size_t count) {
  gz_region_memory *memory = query->memory;
  size_t first = memory->overlaps.count, old = sample->first, added = 0;
  GZ_TRY(GZ_RESERVE(&memory->overlaps, first + (sample->end - sample->first) + count));
  gz_region_overlap *all = memory->overlaps.items;
  while (old < sample->end || added < count) {
    bool is_old = added == count || (old < sample->end && all[old].key <= overlaps[added].key);
    added += is_old && added < count && all[old].key == overlaps[added].key;
    all[memory->overlaps.count++] = is_old ? all[old++] : overlaps[added++];
  }
  sample->first = first;
  sample->end = memory->overlaps.count;
  return GRAZE_OK;
}

/// Both an overlap and a state start with their key.
static int compare_keys(const void *first, const void *second) {
  uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
  return (a > b) - (a < b);
}

gz_region_overlap *gz_find_in_region_overlaps(const gz_region_overlap_list *sorted, uint64_t key) {
  return sorted->count == 0
             ? NULL
             : bsearch(&key, sorted->items, sorted->count, sizeof *sorted->items, compare_keys);
}

gz_region_overlap *gz_find_region_overlap(const gz_region_query *query,
                                          const gz_region_sample *sample, uint64_t key) {
  size_t count = sample->end - sample->first;
  gz_region_overlap *first = count ? &query->memory->overlaps.items[sample->first] : NULL;
  return gz_find_in_region_overlaps(&(gz_region_overlap_list){first, count, count}, key);
}

gz_region_state *gz_find_region_state(const gz_region_states *states, uint64_t key) {
  return states->count == 0
             ? NULL
             : bsearch(&key, states->items, states->count, sizeof *states->items, compare_keys);
}

void gz_set_bends(const gz_region_query *query, const gz_region_states *from,
                  const gz_region_sample *middle, const gz_region_sample *to) {
  for (size_t i = middle->first; i < middle->end; i++) {
    gz_region_overlap *own = &query->memory->overlaps.items[i];
    const gz_region_state *first = gz_find_region_state(from, own->key);
    const gz_region_overlap *last = gz_find_region_overlap(query, to, own->key);
    own->bend =
        fabs(own->depth - ((first ? first->overlap.depth : 0) + (last ? last->depth : 0)) / 2);
  }
}
