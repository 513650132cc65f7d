// What a played world reports, against every pair of its bodies taken one by one.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "geometry/vec.h"
#include "support/player.h"

/// Sweeps and depths are inexact, by far less than this in a play's scenes.
static const double SLACK = 1e-3;

void player_abort(const char *condition, const char *file, int line) {
  fprintf(stderr, "%s:%d: not so: %s\nlast error: %s\n", file, line, condition, graze_last_error());
  abort();
}

void player_digest(player *p, const void *bytes, size_t size) {
  for (size_t i = 0; i < size; i++) {
    p->result.digest = (p->result.digest ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3;
  }
}

void player_digest_contact(player *p, graze_contact *contact) {
  graze_contact_info info = graze_contact_get_info(contact);
  uint64_t facts[] = {info.a.generation, info.b.generation, info.kind, info.count};
  player_digest(p, facts, sizeof facts);
  if (info.detail == GRAZE_DETAIL_ALL) {
    const graze_triangle_pair *pairs;
    const graze_segment *segments;
    size_t count;
    graze_vec3 vectors[3];
    PLAY_OK(p, graze_contact_triangles(contact, &pairs, &count));
    PLAY_OK(p, graze_contact_segments(contact, &segments, &count));
    PLAY_OK(p, graze_contact_point(contact, &vectors[0], &vectors[1]));
    PLAY_OK(p, graze_contact_rest_point(contact, info.b, &vectors[2]));
    REQUIRE((count == 0) == (info.kind == GRAZE_CONTACT_INSIDE));
    player_digest(p, pairs, count * sizeof *pairs);
    player_digest(p, segments, count * sizeof *segments);
    player_digest(p, vectors, sizeof vectors);
  }
}

static uint64_t order_of(graze_body_id a, graze_body_id b) {
  return (uint64_t)a.generation << 32 | b.generation;
}

static void follow(player *p, const graze_event *event) {
  size_t a = event->a.generation - 1, b = event->b.generation - 1;
  REQUIRE(a <= b && graze_body_name(p->world, event->a) && graze_body_name(p->world, event->b));
  if (event->contact) {
    REQUIRE(p->in_contact[a][b] == (event->type != GRAZE_EVENT_ENTER));
    p->in_contact[a][b] = event->type != GRAZE_EVENT_EXIT;
    player_digest_contact(p, event->contact);
  } else {
    p->breaches[a][b] += event->type == GRAZE_EVENT_NEAR ? 1 : -1;
    REQUIRE(p->breaches[a][b] >= 0);
  }
  double now = graze_world_time(p->world);
  REQUIRE(!event->has_impact ||
          (event->impact_time <= now && event->impact_time >= now - 1.001 / p->def.rate));
  double facts[] = {event->type, (double)order_of(event->a, event->b), event->time,
                    event->clearance, event->distance};
  player_digest(p, facts, sizeof facts);
  p->result.events[event->type]++;
}

static bool covers(const player *p, const player_rule *rule, graze_body_id a, graze_body_id b) {
  return graze_event_match(p->world, &(graze_event){.a = a, .b = b}, rule->a, rule->b);
}

static double allowed_depth(const player *p, graze_body_id a, graze_body_id b) {
  double allowed = -1, now = graze_world_time(p->world);
  for (const player_rule *rule = p->rules; rule < p->rules + p->rule_count; rule++) {
    if (rule->about == GRAZE_EVENT_ENTER && rule->from <= now && now <= rule->to &&
        covers(p, rule, a, b)) {
      allowed = fmax(allowed, rule->length);
    }
  }
  return allowed;
}

static double distance_of(player *p, graze_body_id a, graze_body_id b) {
  graze_separation gap;
  PLAY_OK(p, graze_body_distance(p->world, a, b, &gap));
  return gap.distance;
}

/// If their distance were greater by `error`.
static int count_breaches(player *p, graze_body_id a, graze_body_id b, double error) {
  unsigned quarters = 0; // a bit for each different distance
  double distance = NAN;
  for (const player_rule *rule = p->rules; rule < p->rules + p->rule_count; rule++) {
    if (rule->about == GRAZE_EVENT_NEAR && covers(p, rule, a, b)) {
      distance = isnan(distance) ? distance_of(p, a, b) : distance;
      quarters |= (unsigned)(distance + error < rule->length) << (int)(4 * rule->length);
    }
  }
  return __builtin_popcount(quarters);
}

/// Passing through takes a depth of a fair share of a solid's thickness, unless both are surfaces.
/// A vertex that has been dragged can make a fin of any thickness.
static bool may_pass_through(player *p, graze_body_id a, graze_body_id b, double depth) {
  bool may = depth > 0;
  for (int side = 0; side < 2; side++) {
    graze_body_info info;
    PLAY_OK(p, graze_body_get_info(p->world, side ? b : a, &info));
    graze_vec3 half = gz_bounds_half(gz_bounds_of_points(info.vertices, info.vertex_count));
    may &=
        !info.solid || info.shape_version > 0 || 5 * depth > gz_min(half.x, gz_min(half.y, half.z));
  }
  return may;
}

static void keep_deepest(void *depth, const graze_region_pair *pair) {
  *(double *)depth = fmax(*(double *)depth, pair->depth);
}

static double depth_in_itself(player *p, graze_body_id body) {
  graze_body_info info;
  graze_contact *contact;
  double depth = 0;
  PLAY_OK(p, graze_body_get_info(p->world, body, &info));
  PLAY_OK(p, graze_body_contact(p->world, body, body, &contact));
  graze_region_map maps[2] = {{NULL, info.vertices}, {NULL, info.vertices}};
  graze_status status = graze_contact_regions(contact, maps, true, keep_deepest, &depth);
  graze_contact_release(contact);
  PLAY_OK(p, status);
  return depth;
}

static void audit_contact(player *p, graze_body_id a, graze_body_id b, bool reported) {
  bool touching;
  PLAY_OK(p, graze_body_intersects(p->world, a, b, &touching));
  double allowed = allowed_depth(p, a, b), depth;
  if (!touching) {
    REQUIRE(!reported || (p->def.continuous && allowed < 0 && distance_of(p, a, b) < SLACK));
  } else if (allowed < 0 || allowed == INFINITY) {
    REQUIRE(reported == (allowed < 0));
  } else if (a.index == b.index) {
    depth = depth_in_itself(p, a);
    REQUIRE(reported == (depth > allowed) || fabs(depth - allowed) < 1e-3);
  } else {
    PLAY_OK(p, graze_body_depth(p->world, a, b, &depth));
    REQUIRE(reported == (depth > allowed) || (reported && may_pass_through(p, a, b, depth)) ||
            fabs(depth - allowed) < SLACK * (1 + 20 * depth));
  }
}

static void audit_pair(player *p, int first, int second) {
  graze_body_id a = p->bodies[first], b = p->bodies[second];
  graze_body_info info_a, info_b;
  bool tested = graze_body_exists(p->world, a) && graze_body_exists(p->world, b) &&
                graze_body_get_info(p->world, a, &info_a) == GRAZE_OK && info_a.mesh &&
                graze_body_get_info(p->world, b, &info_b) == GRAZE_OK && info_b.mesh &&
                (first == second ? info_a.self_collision : !graze_world_ignores(p->world, a, b));
  if (tested) {
    audit_contact(p, a, b, p->in_contact[first][second]);
  }
  REQUIRE(tested || !p->in_contact[first][second]);
  // A pair at the very distance of a rule keeps its state, whatever the rounding.
  int breaches = (uint8_t)p->breaches[first][second];
  REQUIRE(tested && first != second ? breaches >= count_breaches(p, a, b, 1e-12) &&
                                          breaches <= count_breaches(p, a, b, -1e-12)
                                    : breaches == 0);
}

static bool reports_stays(const player *p, graze_body_id a, graze_body_id b) {
  bool stays = false;
  for (const player_rule *rule = p->rules; rule < p->rules + p->rule_count; rule++) {
    stays |= rule->about == GRAZE_EVENT_STAY && covers(p, rule, a, b);
  }
  return stays;
}

static bool has_event(const player *p, uint64_t order) {
  size_t count;
  const graze_event *events = graze_world_events(p->world, &count);
  while (count > 0 && (order_of(events[count - 1].a, events[count - 1].b) != order ||
                       !events[count - 1].contact)) {
    count--;
  }
  return count > 0;
}

/// A kept contact must be what a fresh look gives.
static void audit_listed(player *p, graze_contact *listed, graze_body_id a, graze_body_id b) {
  graze_contact_info info = graze_contact_get_info(listed);
  REQUIRE(order_of(info.a, info.b) == order_of(a, b));
  REQUIRE(!reports_stays(p, a, b) || has_event(p, order_of(a, b)));
  graze_contact *fresh;
  PLAY_OK(p, graze_body_contact(p->world, a, b, &fresh));
  REQUIRE(!fresh || info.detail == GRAZE_DETAIL_ANY ||
          info.count == graze_contact_get_info(fresh).count);
  graze_contact_release(fresh);
}

static void audit_state(player *p) {
  size_t contact_count, approach_count, contact = 0, approach = 0;
  graze_contact *const *contacts = graze_world_step_contacts(p->world, &contact_count);
  const graze_approach *approaches = graze_world_step_approaches(p->world, &approach_count);
  for (int a = 0; a < p->body_count; a++) {
    for (int b = a; b < p->body_count; b++) {
      audit_pair(p, a, b);
      if (p->in_contact[a][b]) {
        REQUIRE(contact < contact_count);
        audit_listed(p, contacts[contact++], p->bodies[a], p->bodies[b]);
      }
      if (p->breaches[a][b]) {
        REQUIRE(approach < approach_count);
        REQUIRE(approaches[approach++].distance == distance_of(p, p->bodies[a], p->bodies[b]));
      }
    }
  }
  REQUIRE(contact == contact_count && approach == approach_count);
}

void audit_step(player *p) {
  size_t count;
  const graze_event *events = graze_world_events(p->world, &count);
  for (size_t i = 0; i < count; i++) {
    uint64_t last = i ? order_of(events[i - 1].a, events[i - 1].b) : 0;
    uint64_t order = order_of(events[i].a, events[i].b);
    // A contact that lingered parted some time ago, which is only known now.
    bool dated_back = events[i].type == GRAZE_EVENT_EXIT || events[i].type == GRAZE_EVENT_CLEAR;
    REQUIRE(last < order || (last == order && (dated_back || !events[i - 1].timed ||
                                               events[i - 1].time <= events[i].time)));
    follow(p, &events[i]);
  }
  const graze_approach *closest = graze_world_closest_approaches(p->world, &count);
  for (size_t i = 0; i < count; i++) {
    REQUIRE(i == 0 ||
            order_of(closest[i - 1].a, closest[i - 1].b) < order_of(closest[i].a, closest[i].b));
    player_digest(p, &closest[i], sizeof *closest);
  }
  if (p->options.audited) {
    audit_state(p);
  }
}
