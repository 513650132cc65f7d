#include "contact/region_sweep.h"

#include "query/ccd/advance.h"
#include "query/intervals/within.h"
#include "query/round/elements.h"
#include "query/self/self.h"
#include "query/solid/faces.h"

/// With more pairs of regions than this, listing those that are taken costs more than it saves.
static const uint64_t MOST_LISTED_PAIRS = 1 << 12;

typedef struct filtered {
  const gz_region_query *query;
  gz_region_filter regions;
  uint64_t partners[2][GZ_FACE_CLASSES];
  gz_face_filter faces;
} filtered;

static bool takes_regions(gz_region_filter filter, uint64_t key) {
  return !filter.takes || filter.takes(filter.data, key);
}

static bool takes_faces(const void *data, uint32_t a, uint32_t b) {
  const filtered *sweep = data;
  const gz_swept_pair *pair = sweep->query->pair;
  if (pair->a == pair->b && (gz_is_cap(pair->a, a) || gz_is_cap(pair->a, b))) {
    // A cap always touches its own shell.
    const gz_closure *closure = atomic_load(&pair->a->tree->mesh->closure);
    if (closure->shell_of[a] == closure->shell_of[b]) {
      return false;
    }
  }
  return takes_regions(sweep->regions, gz_regions_of(sweep->query, a, b));
}

static unsigned class_of(const void *data, int side, uint32_t face) {
  return gz_region_of(((const filtered *)data)->query, side, face) % GZ_FACE_CLASSES;
}

/// False if it takes no pair.
static bool make_filter(const gz_region_query *query, gz_region_filter regions, filtered *sweep) {
  const gz_region_set *const *sets = query->sets;
  sweep->query = query;
  sweep->regions = regions;
  sweep->faces = (gz_face_filter){takes_faces, class_of, sweep,
                                  (const uint64_t(*)[GZ_FACE_CLASSES])sweep->partners,
                                  .serial = (uint64_t)sets[0]->serial + 1};
  bool any = !regions.takes || (uint64_t)sets[0]->filled * sets[1]->count > MOST_LISTED_PAIRS;
  memset(sweep->partners, any ? 0xff : 0, sizeof sweep->partners);
  for (uint32_t a = 0, end = any ? 0 : sets[0]->count; a < end; a++) {
    for (uint32_t b = 0; gz_region_has_triangles(sets[0], a) && b < sets[1]->count; b++) {
      if (gz_region_has_triangles(sets[1], b) &&
          takes_regions(regions, gz_region_key(query, a, b))) {
        sweep->partners[0][a % GZ_FACE_CLASSES] |= (uint64_t)1 << b % GZ_FACE_CLASSES;
        sweep->partners[1][b % GZ_FACE_CLASSES] |= (uint64_t)1 << a % GZ_FACE_CLASSES;
        any = true;
      }
    }
  }
  return any;
}

/// Adds the pairs of an impact that the list lacks. `first` is added to each of its keys.
static graze_status list_overlaps(const gz_region_query *query, gz_region_filter filter,
                                  const gz_impact *impact, uint64_t first,
                                  gz_region_overlap_list *found) {
  const gz_instance *instances[2] = {query->pair->a, query->pair->b};
  for (size_t i = 0; impact->found && i < impact->pair_count; i++) {
    graze_triangle_pair faces = gz_pair_of_key(first + impact->pairs[i]);
    gz_region_overlap overlap = {gz_regions_of(query, faces.a, faces.b), GZ_TOUCHES,
                                 .bend = INFINITY};
    if (gz_find_in_region_overlaps(found, overlap.key) || !takes_regions(filter, overlap.key)) {
      continue;
    }
    gz_nearest nearest;
    GZ_TRY(gz_nearest_at(instances, faces, impact->fraction, &nearest));
    overlap.point = nearest.on_a;
    GZ_TRY(GZ_PUSH(found, overlap));
    size_t place = found->count - 1;
    for (; place > 0 && found->items[place - 1].key > overlap.key; place--) {
      found->items[place] = found->items[place - 1];
    }
    found->items[place] = overlap;
  }
  return GRAZE_OK;
}

/// The first touch so far, of several sweeps.
typedef struct first_touch {
  const gz_region_query *query;
  gz_interval interval;
  gz_region_overlap_list *found;
  double fraction;
} first_touch;

static graze_status note_impact(first_touch *touch, const gz_impact *impact, uint64_t first) {
  if (impact->found && (touch->found->count == 0 ||
                        gz_comes_before(touch->interval, impact->fraction, touch->fraction))) {
    touch->found->count = 0;
    touch->fraction = impact->fraction;
  }
  return impact->fraction == touch->fraction
             ? list_overlaps(touch->query, (gz_region_filter){0}, impact, first, touch->found)
             : GRAZE_OK;
}

static graze_status sweep_surfaces(first_touch *touch, const gz_instance *a, const gz_instance *b,
                                   gz_face_filter filter, uint64_t first) {
  gz_context *context = touch->query->pair->context;
  double stray = touch->query->stray;
  filter.first_faces[0] = gz_pair_of_key(first).a;
  filter.first_faces[1] = gz_pair_of_key(first).b;
  gz_impact impact;
  GZ_TRY(a == b ? gz_sweep_self_among(context, a, &filter, stray, touch->interval, &impact)
                : gz_sweep_surfaces(context, a, b, &filter, stray, touch->interval, &impact));
  return note_impact(touch, &impact, first);
}

static graze_status sweep_caps(first_touch *touch, gz_face_filter filter) {
  const gz_swept_pair *pair = touch->query->pair;
  gz_cap_pairs caps;
  GZ_TRY(gz_cap_pairs_of(pair->a, pair->b, &caps));
  if (pair->a == pair->b && caps.count > 0) {
    // The other pairings are the same again, or have no triangle.
    caps.count = atomic_load(&pair->a->tree->mesh->closure)->shell_count > 1;
  }
  for (int i = 0; i < caps.count; i++) {
    GZ_TRY(sweep_surfaces(touch, caps.items[i].a, caps.items[i].b, filter, caps.items[i].first));
  }
  return GRAZE_OK;
}

graze_status gz_sweep_regions(gz_region_query *query, gz_region_filter filter, gz_interval interval,
                              gz_region_overlap_list *found, double *fraction) {
  const gz_instance *a = query->pair->a, *b = query->pair->b;
  first_touch touch = {query, interval, found, INFINITY};
  filtered sweep;
  found->count = 0;
  if (make_filter(query, filter, &sweep)) {
    GZ_TRY(sweep_surfaces(&touch, a, b, sweep.faces, 0));
    // Of a round part's regions, that sweep finds only the first to touch each of the other's
    // elements.
    if (gz_either_is_round(a, b) && (query->sets[0]->cuts_round || query->sets[1]->cuts_round)) {
      gz_instance drawn[2] = {gz_faceted(a), gz_faceted(b)};
      GZ_TRY(sweep_surfaces(&touch, &drawn[0], &drawn[1], sweep.faces, 0));
    }
    GZ_TRY(a != b || query->buries ? sweep_caps(&touch, sweep.faces) : GRAZE_OK);
  }
  *fraction = touch.fraction;
  return GRAZE_OK;
}

graze_status gz_find_near_regions(gz_region_query *query, gz_region_filter filter, double fraction,
                                  gz_region_overlap_list *found) {
  gz_impact impact;
  GZ_TRY(gz_find_lingering(query->pair, fraction, &impact));
  found->count = 0;
  return list_overlaps(query, filter, &impact, 0, found);
}
