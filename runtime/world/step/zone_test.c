// The pair test of a zone and a body that it watches. It traces two contacts, with the zone's inner
// solid and with its outer surface, and reads the body's state off them.
#include "mesh/topology.h"
#include "query/inside.h"
#include "world/step/pair_test.h"
#include "world/zone.h"

enum {
  INNER,
  OUTER
};

/// Each of the two is a pair of a zone's shape and the body.
typedef struct zone_pairs {
  gz_instance zones[2], bodies[2];
  gz_swept_pair pairs[2];
  double skin;
} zone_pairs;

static void set_pairs(const gz_pair_test *test, zone_pairs *both) {
  int side = test->b->record->zone != NULL;
  const gz_zone *zone = (side ? test->b : test->a)->record->zone;
  both->skin = zone->skin;
  for (int i = INNER; i <= OUTER; i++) {
    both->zones[i] = test->instances[side];
    both->bodies[i] = test->instances[!side];
    both->zones[i].tree = (i == INNER ? zone->inner : zone->outer)->tree;
    both->zones[i].solid = i == INNER ? GZ_FILL_NEARLY_CLOSED : GZ_FILL_NONE;
    both->bodies[i].solid = i == INNER ? both->bodies[i].solid : GZ_FILL_NONE;
    both->pairs[i] = gz_swept_pair_of(test->worker->context, &both->zones[i], &both->bodies[i], 0);
  }
}

/// For a body that doesn't meet the outer surface: whether each of its shells is inside that.
static graze_status holds_every_shell(const zone_pairs *both, double fraction, bool *holds) {
  const gz_instance *body = &both->bodies[OUTER];
  const gz_topology *topology;
  graze_pose poses[2];
  GZ_TRY(gz_mesh_topology(body->tree->mesh, &topology));
  GZ_TRY(gz_instance_pose(&both->zones[OUTER], fraction, &poses[0]));
  GZ_TRY(gz_instance_pose(body, fraction, &poses[1]));
  gz_instance zone = {.tree = both->zones[OUTER].tree,
                      .transform = gz_transform_of(poses[0]),
                      .solid = GZ_FILL_NEARLY_CLOSED};
  gz_transform to_world = gz_transform_of(poses[1]);
  *holds = true;
  for (uint32_t i = 0; i < topology->shell_count && *holds; i++) {
    uint32_t triangle = topology->shell_triangles[topology->shells[i].first];
    graze_vec3 corner = gz_instance_triangle(body, triangle, fraction).corners[0];
    GZ_TRY(gz_contains(both->pairs[OUTER].context, &zone, gz_transform_point(&to_world, corner),
                       holds));
  }
  return GRAZE_OK;
}

static graze_status find_state(const zone_pairs *both, const bool meets[2], double fraction,
                               graze_zone_state *state) {
  bool within = meets[INNER] && !meets[OUTER];
  GZ_TRY(within ? holds_every_shell(both, fraction, &within) : GRAZE_OK);
  *state = within ? GRAZE_ZONE_WITHIN : meets[INNER] ? GRAZE_ZONE_CROSSING : GRAZE_ZONE_OUTSIDE;
  return GRAZE_OK;
}

graze_status gz_test_standing_zone(const gz_pair_test *test) {
  zone_pairs both;
  set_pairs(test, &both);
  bool meets[2] = {false, false};
  for (int i = INNER; i <= (meets[INNER] ? OUTER : INNER); i++) {
    gz_touch touch;
    GZ_TRY(gz_find_touch(test->worker->context, 1, &both.zones[i], &both.bodies[i],
                         GRAZE_DETAIL_ANY, &(gz_warm_start){0}, &touch));
    meets[i] = gz_touches(&touch);
  }
  graze_zone_state state;
  GZ_TRY(find_state(&both, meets, 1, &state));
  gz_pair_interval interval = {state == test->before->zone ? -INFINITY : 1, INFINITY,
                               gz_kind_of_zone_state(state), .contact = NULL};
  return state == GRAZE_ZONE_OUTSIDE ? GRAZE_OK : gz_add_interval(test, interval);
}

static graze_status note_end(void *edges, double fraction) {
  return GZ_PUSH((gz_distance_list *)edges, fraction);
}

static graze_status note_start(void *edges, const gz_impact *impact) {
  return note_end(edges, impact->fraction);
}

/// Lists the fractions at which a contact begins and ends, in turn. It starts afresh, so no state
/// but the body's own is kept from step to step.
static graze_status list_edges(const gz_segment *segment, const gz_swept_pair *pair,
                               gz_distance_list *edges) {
  gz_within within = {.pair = pair,
                      .enter = note_start,
                      .leave = note_end,
                      .data = edges,
                      .disturbed = true,
                      .detail = GRAZE_DETAIL_ANY,
                      .threads = 1,
                      .warm = &(gz_warm_start){0},
                      .end_pairs = &segment->test->worker->end_pairs,
                      .witness = &(uint64_t){0}};
  return gz_trace_within(&within, segment->interval);
}

graze_status gz_trace_zone(const gz_segment *segment) {
  const gz_pair_test *test = segment->test;
  gz_distance_list *edges = test->worker->zone_edges;
  zone_pairs both;
  set_pairs(test, &both);
  edges[INNER].count = edges[OUTER].count = 0;
  for (int i = INNER; i <= (edges[INNER].count ? OUTER : INNER); i++) {
    GZ_TRY(list_edges(segment, &both.pairs[i], &edges[i]));
  }
  size_t passed[2] = {0, 0};
  double next = segment->interval.from;
  while (next < INFINITY) {
    double at = next;
    bool meets[2];
    next = INFINITY;
    for (int i = INNER; i <= OUTER; i++) {
      while (passed[i] < edges[i].count && edges[i].items[passed[i]] <= at + GZ_MOMENT) {
        passed[i]++;
      }
      meets[i] = passed[i] % 2;
      next = passed[i] < edges[i].count ? gz_min(next, edges[i].items[passed[i]]) : next;
    }
    graze_zone_state state;
    GZ_TRY(find_state(&both, meets, (at + gz_min(next, segment->interval.to)) / 2, &state));
    gz_pair_interval *opened;
    if (state == GRAZE_ZONE_OUTSIDE) {
      gz_close_interval(test, gz_open_contact(test->result), at);
    } else {
      GZ_TRY(gz_open_interval(test, gz_kind_of_zone_state(state), 0, at, &opened));
    }
  }
  return GRAZE_OK;
}

graze_status gz_zone_ignores_sag(const gz_pair_test *test, bool *ignores) {
  zone_pairs both;
  set_pairs(test, &both);
  const gz_swept_pair *outer = &both.pairs[OUTER];
  gz_impact near;
  GZ_TRY(gz_sweep_within(outer->context, outer->a, outer->b, test->sag + both.skin, 0, 1, &near));
  GZ_TRY(near.found || near.apart ? GRAZE_OK
                                  : gz_sweep_within(outer->context, outer->a, outer->b,
                                                    test->sag + both.skin, 1, 1, &near));
  *ignores = !near.found;
  GZ_TRY(near.found ? gz_contact_lasts(outer, test->sag + both.skin, ignores) : GRAZE_OK);
  return GRAZE_OK;
}
