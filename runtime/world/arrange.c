// Choosing the pairs that need a look, in spawn order.
//
// In a large world every body that a pair names is a cache miss, so each loop here and in the
// stages that follow fetches some pairs ahead.
#include "world/boxes.h"
#include "world/world.h"

enum {
  /// With no more pairs than this for each changed body, taking them all beats following lists.
  PAIRS_PER_CHANGE = 2,
};

static graze_status add_all_pairs(graze_world *world) {
  gz_item_pairs *keys = &world->narrow.keys;
  GZ_TRY(GZ_RESERVE(&keys->keys, keys->keys.count + world->pairs.all.count));
  for (size_t i = 0; i < world->pairs.all.count; i++) {
    keys->keys.items[keys->keys.count++] = world->pairs.all.items[i].ranks;
  }
  return GRAZE_OK;
}

static graze_status add_pair(graze_world *world, const gz_pair *pair) {
  return GZ_PUSH(&world->narrow.keys.keys, world->pairs.all.items[pair->place].ranks);
}

static graze_status add_changed_and_staying_pairs(graze_world *world) {
  for (size_t i = 0; i < world->changed.count; i++) {
    uint32_t slot = world->changed.items[i];
    const gz_pair *pair = gz_body_at(world, slot)->record->first_pair;
    for (; pair; pair = pair->next[gz_side_of(pair, slot)]) {
      GZ_TRY(add_pair(world, pair));
    }
  }
  for (size_t i = 0; i < world->history.staying.count; i++) {
    GZ_TRY(add_pair(world, world->history.staying.items[i]));
  }
  return GRAZE_OK;
}

static graze_status find_keys(graze_world *world, bool every_contact) {
  gz_item_pairs *keys = &world->narrow.keys;
  keys->keys.count = 0;
  GZ_TRY(gz_broad_find(world, keys));
  for (size_t i = 0; world->has_self_collision && i < world->changed.count; i++) {
    const gz_body *body = gz_body_at(world, world->changed.items[i]);
    if (body->flags & GZ_SELF_COLLISION && body->shape) {
      GZ_TRY(GZ_PUSH(&keys->keys, gz_pair_key(body->rank, body->rank)));
    }
  }
  GZ_TRY(every_contact || world->pairs.all.count <= PAIRS_PER_CHANGE * world->changed.count
             ? add_all_pairs(world)
             : add_changed_and_staying_pairs(world));
  return gz_item_pairs_sort(keys);
}

static graze_status queue_tree(graze_world *world, gz_body *body) {
  gz_count_tree(world, body);
  graze_tree *tree = gz_body_tree(body);
  return gz_tree_is_built(tree) ? GRAZE_OK : GZ_PUSH(&world->narrow.unbuilt.keys, (uintptr_t)tree);
}

/// A pair that is not remembered came from the grid. For one that is, reading the grid's boxes
/// again would cost more than the test that they rarely save.
static bool may_meet(const gz_body *a, const gz_body *b) {
  return a->flags & b->flags & (a == b ? GZ_SELF_COLLISION : GZ_ALIVE);
}

/// Whether the rest shapes' own boxes settle that there is nothing to find. For a remembered pair
/// they seldom would, and one that lingers needs a closer look anyway.
static bool are_plainly_apart(const gz_meeting *meeting) {
  const gz_body *a = meeting->a, *b = meeting->b;
  return !meeting->before && !((a->flags | b->flags) & (GZ_SWEPT | GZ_DEFORMS)) &&
         GZ_DISPATCH(gz_boxes_are_apart)(a, b, meeting->verdict.clearance);
}

/// For neighbours that have changed, and that no rule ignores.
static graze_status plan_test(graze_world *world, gz_meeting *meeting) {
  gz_body *a = meeting->a, *b = meeting->b;
  GZ_TRY(queue_tree(world, a));
  GZ_TRY(queue_tree(world, b));
  world->stats.pairs_tested++;
  world->stats.pairs_swept +=
      (a->flags | b->flags) & GZ_SWEPT && a != b && !(meeting->before && meeting->before->touching);
  meeting->tested = !are_plainly_apart(meeting);
  meeting->large = meeting->tested && a != b && a->shape->mesh->triangle_count >= GZ_LARGE_BODY &&
                   b->shape->mesh->triangle_count >= GZ_LARGE_BODY;
  return GRAZE_OK;
}

/// Adds a meeting, unless nothing can be new about the pair and it was not in contact.
static graze_status arrange(graze_world *world, gz_body *a, gz_body *b) {
  gz_narrow *narrow = &world->narrow;
  gz_pair *before =
      a->flags & b->flags & GZ_PAIRED ? gz_pairs_find(&world->pairs, gz_key_of_bodies(a, b)) : NULL;
  bool outdated = gz_has_changed(world, a) || gz_has_changed(world, b) ||
                  (before && before->contact && narrow->detail != world->def.detail);
  bool neighbours = outdated && may_meet(a, b);
  if (!neighbours && !(before && (outdated || before->contact))) {
    return GRAZE_OK;
  }
  gz_meeting *meeting = &narrow->meetings.items[narrow->meetings.count];
  *meeting = (gz_meeting){a, b, before, GZ_NO_VERDICT, .outdated = outdated};
  if (world->rules.all.count > 0) {
    meeting->verdict = gz_judge(&world->rules, a, b, (double)narrow->step);
  }
  world->stats.grid_pairs += neighbours && a != b;
  GZ_TRY(neighbours && !meeting->verdict.ignored ? plan_test(world, meeting) : GRAZE_OK);
  narrow->meetings.count += meeting->tested || before;
  return GRAZE_OK;
}

static void fetch_bodies(const graze_world *world, uint64_t key) {
  gz_fetch(gz_body_of_rank(world, key >> 32), sizeof(gz_body));
  gz_fetch(gz_body_of_rank(world, (uint32_t)key), sizeof(gz_body));
}

static void fetch_pair(const graze_world *world, uint64_t key) {
  const gz_body *a = gz_body_of_rank(world, key >> 32), *b = gz_body_of_rank(world, (uint32_t)key);
  if (a->flags & b->flags & GZ_PAIRED) {
    gz_pairs_fetch(&world->pairs, gz_key_of_bodies(a, b));
  }
}

static graze_status arrange_nearnesses(gz_narrow *narrow) {
  gz_meeting *meetings = narrow->meetings.items;
  size_t count = 0;
  for (size_t i = 0; i < narrow->meetings.count; i++) {
    count += meetings[i].tested && meetings[i].verdict.clearance > 0;
  }
  GZ_TRY(GZ_RESERVE(&narrow->nearnesses, count));
  for (size_t i = 0, given = 0; given < count; i++) {
    if (meetings[i].tested && meetings[i].verdict.clearance > 0) {
      meetings[i].nearness = &narrow->nearnesses.items[given++];
    }
  }
  return GRAZE_OK;
}

graze_status gz_arrange_meetings(graze_world *world, bool every_contact) {
  gz_narrow *narrow = &world->narrow;
  GZ_TRY(find_keys(world, every_contact));
  const uint64_t *keys = narrow->keys.keys.items;
  size_t count = narrow->keys.keys.count;
  GZ_TRY(GZ_RESERVE(&narrow->meetings, count));
  narrow->unbuilt.keys.count = 0;
  for (size_t i = 0; i < count; i++) {
    if (i + 3 * GZ_FETCH_AHEAD < count) {
      __builtin_prefetch(&world->ranks.items[(uint32_t)keys[i + 3 * GZ_FETCH_AHEAD]]);
      fetch_bodies(world, keys[i + 2 * GZ_FETCH_AHEAD]);
      fetch_pair(world, keys[i + GZ_FETCH_AHEAD]);
    }
    GZ_TRY(arrange(world, gz_body_of_rank(world, keys[i] >> 32),
                   gz_body_of_rank(world, (uint32_t)keys[i])));
  }
  return world->rules.has_clearances && !every_contact ? arrange_nearnesses(narrow) : GRAZE_OK;
}
