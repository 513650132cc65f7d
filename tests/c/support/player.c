#include "support/player.h"

#include <stdio.h>

#include "geometry/vec.h"

/// Below `choices`. When the bytes run out, 0.
static unsigned pick(player *p, unsigned choices) {
  if (p->left == 0) {
    return 0;
  }
  p->left--;
  return *p->bytes++ % choices;
}

/// Mostly on a lattice, so that faces lie flush; now and then not a number at all.
static graze_vec3 pick_point(player *p, double reach) {
  unsigned kind = pick(p, 128);
  double step = reach * (kind % 4 ? 0.125 : 0.1);
  double x = pick(p, 17) - 8.0, y = pick(p, 17) - 8.0, z = pick(p, 9) - 4.0;
  return gz_vec(kind == 127 ? NAN : x * step, y * step, z * step);
}

static graze_pose pick_pose(player *p) {
  graze_pose pose = {.position = pick_point(p, 4)};
  double turn = pick(p, 2) ? 90 : 7, roll = turn * pick(p, 8), yaw = turn * pick(p, 8);
  pose.rotation = graze_quat_euler(roll, 0, yaw);
  return pose;
}

/// It may have been removed, or be no body.
static graze_body_id pick_body(player *p) {
  unsigned index = pick(p, (unsigned)p->body_count + 1);
  return index ? p->bodies[index - 1] : (graze_body_id){0};
}

static const char *const TAGS[] = {"red", "green", "blue"};

static graze_selector pick_selector(player *p) {
  static const char *const patterns[] = {"#red", "#green", "#blue", "a/*", "**1", "b/2", NULL};
  graze_term terms[2];
  size_t count = pick(p, 3);
  for (size_t i = 0; i < count; i++) {
    terms[i].pattern = patterns[pick(p, 7)];
    terms[i].body = pick_body(p);
  }
  graze_selector selector = GRAZE_EVERY_BODY;
  graze_status status;
  PLAY(p, status, graze_world_select(p->world, terms, count, &selector))
  return selector;
}

/// NULL for none.
static graze_motion *pick_simple_motion(player *p) {
  unsigned kind = pick(p, 6);
  graze_vec3 vector = pick_point(p, 4), pivot = pick_point(p, 2);
  graze_keyframe keys[] = {{0.25, pick_pose(p), true, false},
                           {1, {vector, {0, 0, 1, 1}}, true, true}};
  graze_ease ease = (graze_ease)pick(p, 5);
  graze_motion *motion = NULL;
  graze_status status;
  PLAY(p, status,
       kind == 0   ? graze_motion_linear(vector, gz_vec(0, 0, 0), &motion)
       : kind == 1 ? graze_motion_spin(vector, 90 * pivot.z, ease % 2 ? &pivot : NULL, &motion)
       : kind == 2 ? graze_motion_oscillate(vector, 0.75, &motion)
       : kind == 3 ? graze_motion_move_to(&vector, &keys[0].pose.rotation, 1, ease, &motion)
       : kind == 4 ? graze_motion_keyframes(keys, 2, ease, true, &motion)
                   : GRAZE_OK)
  return motion;
}

static graze_motion *pick_motion(player *p) {
  graze_sequence_part parts[] = {{pick_simple_motion(p), 0.6}, {NULL, 1}};
  if (pick(p, 4)) {
    return parts[0].motion;
  }
  parts[1].motion = pick_simple_motion(p);
  graze_motion *sequence;
  PLAY_OK(p, graze_motion_sequence(parts, 2, &sequence));
  graze_motion_release(parts[0].motion);
  graze_motion_release(parts[1].motion);
  return sequence;
}

static graze_status spawn(player *p) {
  static const graze_vec3 scales[] = {
      {1, 1, 1}, {1, 1, 1}, {-1, 1, 2}, {4, 4, 4}, {0.25, 0.25, 0.25}};
  char name[16];
  snprintf(name, sizeof name, "%c/%u", 'a' + p->body_count % 2, pick(p, 100));
  graze_body_def def = graze_body_def_default();
  unsigned mesh = pick(p, 2 * PLAYER_MESHES + 1), style = pick(p, 64);
  def.mesh = mesh ? p->meshes[mesh % PLAYER_MESHES] : NULL;
  def.name = style & 1 ? name : NULL;
  def.pose = pick_pose(p);
  def.scale = scales[pick(p, 5)];
  def.parent = style % 5 ? (graze_body_id){0} : pick_body(p);
  def.tags = &TAGS[style % 3];
  def.tag_count = style % 7 < 3;
  def.solid = style % 11 < 3 ? (graze_solidity)(style % 11) : GRAZE_SOLID_IF_CLOSED;
  def.self_collision = style > 48;
  def.motion = style % 4 ? NULL : pick_motion(p);
  graze_status status = GRAZE_ERROR_LIMIT;
  if (p->body_count < PLAYER_BODIES) {
    PLAY(p, status, graze_world_spawn(p->world, &def, &p->bodies[p->body_count]))
  }
  p->body_count += status == GRAZE_OK;
  graze_motion_release(def.motion);
  return status;
}

static graze_status remove_body(player *p) {
  return graze_world_remove(p->world, pick_body(p));
}

static graze_status jump(player *p) {
  graze_body_id body = pick_body(p);
  return graze_body_set_pose(p->world, body, pick_pose(p));
}

static graze_status set_motion(player *p) {
  graze_motion *motion = pick_motion(p);
  graze_status status = graze_body_set_motion(p->world, pick_body(p), motion);
  graze_motion_release(motion);
  return status;
}

static graze_status set_parent(player *p) {
  graze_body_id body = pick_body(p);
  return graze_body_set_parent(p->world, body, pick_body(p));
}

static graze_status set_properties(player *p) {
  graze_body_id body = pick_body(p);
  unsigned style = pick(p, 256);
  graze_solidity solid = (graze_solidity)(style % 3);
  bool self_collision = style & 8;
  graze_body_changes changes = {.tags = style & 16 ? &TAGS[style & 1] : NULL,
                                .tag_count = style / 64 % 3,
                                .solid = style & 32 ? &solid : NULL,
                                .self_collision = style & 4 ? &self_collision : NULL};
  graze_status status;
  PLAY(p, status, graze_body_set(p->world, body, &changes))
  return status;
}

static graze_status set_vertex(player *p) {
  graze_body_id body = pick_body(p);
  uint32_t id = pick(p, 12);
  graze_vec3 position = pick_point(p, 1);
  graze_status status;
  PLAY(p, status, graze_body_set_vertices(p->world, body, &position, &id, 1))
  return status;
}

static graze_status set_deformer(player *p) {
  graze_body_id body = pick_body(p);
  unsigned style = pick(p, 8);
  graze_deformer_def def =
      graze_deformer_def_default(style & 1 ? GRAZE_DEFORM_WAVE : GRAZE_DEFORM_DENT);
  graze_deformation *numbers = &def.deformation;
  numbers->origin = pick_point(p, 1);
  numbers->direction = gz_vec(0, 0, 1);
  numbers->axis = gz_vec(1, 0, 0);
  numbers->amplitude = numbers->depth = 0.2;
  numbers->wavelength = numbers->radius = numbers->period = 1.5;
  graze_deformer *deformer = NULL;
  graze_status status;
  PLAY(p, status, graze_deformer_create(&def, &deformer))
  if (deformer) {
    PLAY(p, status,
         style < 4 ? graze_body_add_deformer(p->world, body, deformer)
                   : graze_body_set_deformers(p->world, body, &deformer, style < 6))
  }
  graze_deformer_release(deformer);
  return status;
}

static graze_status add_rule(player *p) {
  static const double depths[] = {0, 0.03, 0.1, INFINITY};
  if (p->rule_count == PLAYER_RULES) {
    return GRAZE_OK;
  }
  player_rule *rule = &p->rules[p->rule_count++];
  rule->a = pick_selector(p);
  rule->b = pick_selector(p);
  rule->about = (graze_event_type)pick(p, 4);
  rule->length = rule->about == GRAZE_EVENT_NEAR ? 0.25 * (1 + pick(p, 4)) : depths[pick(p, 4)];
  rule->from = pick(p, 2) ? -INFINITY : graze_world_time(p->world) + 0.5;
  rule->to = rule->from < 0 ? INFINITY : rule->from + 1;
  graze_allow_def allow = {rule->length, rule->from, rule->to};
  PLAY_OK(p,
          rule->about == GRAZE_EVENT_NEAR
              ? graze_world_clearance(p->world, rule->a, rule->b, rule->length)
          : rule->about == GRAZE_EVENT_ENTER ? graze_world_allow(p->world, rule->a, rule->b, &allow)
          : rule->about == GRAZE_EVENT_STAY  ? graze_world_report_stays(p->world, rule->a, rule->b)
          : rule->a + rule->b > 0            ? graze_world_ignore(p->world, rule->a, rule->b)
                                             : GRAZE_OK);
  return GRAZE_OK;
}

static graze_status step(player *p) {
  int64_t before = graze_world_step_index(p->world);
  graze_status status;
  PLAY(p, status, graze_world_step(p->world))
  REQUIRE(graze_world_step_index(p->world) == before + (status == GRAZE_OK));
  if (status == GRAZE_OK) {
    audit_step(p);
  }
  return status;
}

/// Keeps one of the contacts, to be read long afterwards.
static graze_status list_contacts(player *p) {
  graze_detail detail = (graze_detail)pick(p, 2);
  graze_contact *const *contacts;
  size_t count = 0, choice = pick(p, 256);
  graze_status status;
  PLAY(p, status, graze_world_contacts(p->world, detail, &contacts, &count))
  player_digest(p, &count, sizeof count);
  graze_contact **kept = &p->kept[choice % PLAYER_KEPT];
  if (count > 0) {
    graze_contact_release(*kept);
    PLAY_OK(p, graze_contact_reverse(contacts[choice % count], kept));
  }
  return status;
}

static graze_status query(player *p) {
  graze_body_id a = pick_body(p), b = pick_body(p);
  graze_vec3 point = pick_point(p, 4), direction = pick_point(p, 1);
  graze_separation gap = {0};
  graze_ray_hit hit = {0};
  bool contains = false;
  double depth = 0;
  const graze_body_id *red;
  size_t red_count = 0;
  graze_status status;
  PLAY(p, status, graze_world_raycast(p->world, point, direction, 6, &hit))
  PLAY(p, status, graze_body_contains(p->world, a, point, &contains))
  PLAY(p, status, graze_body_distance(p->world, a, b, &gap))
  PLAY(p, status, graze_body_depth(p->world, a, b, &depth))
  PLAY(p, status,
       graze_world_bodies(p->world, &(graze_term){.pattern = "#red"}, 1, &red, &red_count))
  double answers[] = {hit.distance, hit.body.generation, hit.triangle, contains,
                      depth,        (double)red_count};
  player_digest(p, answers, sizeof answers);
  player_digest(p, &gap, sizeof gap);
  return status;
}

static void make_meshes(player *p) {
  static const graze_vec3 soup[] = {
      {0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0.25, 0.25, -0.5}, {0.25, 0.25, 0.5}};
  static const uint32_t crossing_and_flat[] = {0, 1, 2, 0, 3, 4, 1, 1, 4};
  PLAY_OK(p, graze_mesh_box(gz_vec(1, 1, 1), 1, &p->meshes[0]));
  PLAY_OK(p, graze_mesh_box(gz_vec(2, 1, 1.5), 2, &p->meshes[1]));
  PLAY_OK(p, graze_mesh_sphere(0.75, 8, 0, &p->meshes[2]));
  PLAY_OK(p, graze_mesh_torus(1, 0.5, 6, 4, &p->meshes[3]));
  PLAY_OK(p, graze_mesh_sheet(2, 2, 3, 0, &p->meshes[4]));
  PLAY_OK(p, graze_mesh_create(soup, 5, crossing_and_flat, 3, &p->meshes[5]));
}

play_result play_calls(const uint8_t *bytes, size_t size, play_options options) {
  static graze_status (*const calls[])(player *) = {
      spawn,      spawn,       spawn,          spawn,      spawn,        step,       step,
      step,       step,        step,           jump,       jump,         set_motion, query,
      set_parent, remove_body, set_properties, set_vertex, set_deformer, add_rule,   list_contacts};
  player p = {.bytes = bytes, .left = size, .options = options};
  unsigned style = pick(&p, 8);
  p.def = graze_world_def_default();
  p.def.rate = 4;
  p.def.threads = options.threads;
  p.def.cell_size = options.cell_size;
  p.def.detail = style < 6 ? GRAZE_DETAIL_ALL : GRAZE_DETAIL_ANY;
  p.def.continuous = style & 1;
  PLAY_OK(&p, graze_world_create(&p.def, &p.world));
  make_meshes(&p);
  while (p.left > 0) {
    graze_status status = calls[pick(&p, sizeof calls / sizeof *calls)](&p);
    player_digest(&p, &status, sizeof status);
  }
  graze_world_destroy(p.world);
  for (int i = 0; i < PLAYER_MESHES; i++) {
    graze_mesh_release(p.meshes[i]);
  }
  for (int i = 0; i < PLAYER_KEPT; i++) {
    if (p.kept[i]) {
      player_digest_contact(&p, p.kept[i]);
      graze_contact_release(p.kept[i]);
    }
  }
  return p.result;
}
