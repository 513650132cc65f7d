// The C half of suites/lua.lua: the calls of programs/calls.lua, on the same scenes.
// Usage: bench_calls UNITS. Prints the least CPU time of each, in microseconds for one unit.
#include <graze/graze.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define PAIRS 200
#define PASSES 5

static graze_world *world;
static graze_mesh *cube;
static graze_tree *tree;
static graze_query *query;
static graze_body_id fixed, moved, carrier;
static volatile double sink;

static void must(graze_status status) {
  if (status != GRAZE_OK) {
    (void)fprintf(stderr, "%s\n", graze_last_error());
    exit(1);
  }
}

static graze_pose at(double x, double y, double z) {
  return (graze_pose){{x, y, z}, {0, 0, 0, 1}};
}

static graze_body_id spawn(graze_mesh *mesh, graze_body_id parent, graze_pose pose) {
  graze_body_def def = graze_body_def_default();
  graze_body_id body;
  def.mesh = mesh;
  def.parent = parent;
  def.pose = pose;
  must(graze_world_spawn(world, &def, &body));
  return body;
}

/// A row of cubes, each with one from the carrier's row across its corner.
static void make_world(int pairs) {
  graze_world_def def = graze_world_def_default();
  def.threads = 1;
  def.continuous = false;
  graze_world_destroy(world);
  must(graze_world_create(&def, &world));
  carrier = spawn(NULL, (graze_body_id){0}, at(0, 0, 0));
  for (int i = pairs - 1; i >= 0; i--) {
    fixed = spawn(cube, (graze_body_id){0}, at(3 * i, 0, 0));
    moved = spawn(cube, carrier, at((3 * i) + 0.7, 0.8, 0.9));
  }
}

static void set_pose(int round) {
  must(graze_body_set_pose(world, moved, at(0.7, 0.8, round)));
}

static void world_pose(int round) {
  graze_pose pose;
  must(graze_body_world_pose(world, moved, &pose));
  sink = pose.position.x + round;
}

static void intersects(int round) {
  bool hit = false;
  must(graze_body_intersects(world, fixed, moved, &hit));
  sink = hit + round;
}

static void raycast(int round) {
  graze_ray_hit hit;
  must(graze_world_raycast(world, (graze_vec3){-2, 0.1, 0.2}, (graze_vec3){1, 0, 0}, INFINITY,
                           &hit));
  sink = hit.distance + round;
}

static void run_query(int round) {
  graze_query_def def = graze_query_def_default();
  graze_query_result result;
  def.detail = GRAZE_DETAIL_ANY;
  must(graze_query_run(query, tree, at(0, 0, 0), tree, at(0.7, 0.8, 0.9), &def, &result));
  sink = result.hit + round;
}

/// Steps, and reads what a log or a handler would.
static void step(int round) {
  size_t count = 0;
  must(graze_world_step(world));
  const graze_event *events = graze_world_events(world, &count);
  for (size_t i = 0; i < count; i++) {
    graze_vec3 point = {0};
    graze_vec3 normal;
    if (events[i].type == GRAZE_EVENT_ENTER) {
      must(graze_contact_point(events[i].contact, &point, &normal));
    }
    sink = (double)graze_contact_get_info(events[i].contact).count + point.x + round;
  }
}

static void contacts(int round) {
  graze_contact *const *list = NULL;
  size_t count = 0;
  must(graze_world_contacts(world, GRAZE_DETAIL_ALL, &list, &count));
  for (size_t i = 0; i < count; i++) {
    sink = (double)graze_contact_get_info(list[i]).count + round;
  }
}

static void toggle(int round) {
  must(graze_body_set_pose(world, carrier, at(0, 0, round % 2 * 9)));
  step(round);
}

static void report_stays(void) {
  must(graze_world_report_stays(world, GRAZE_EVERY_BODY, GRAZE_EVERY_BODY));
}

static graze_status rise(void *state, const graze_pose *start, double time, graze_pose *pose) {
  (void)state;
  *pose = at(start->position.x, 9, time);
  return GRAZE_OK;
}

static void set_motions(void) {
  const graze_body_id *bodies = NULL;
  size_t count = 0;
  graze_motion *motion = NULL;
  must(graze_motion_create(&(graze_motion_def){.evaluate = rise}, &motion));
  must(graze_world_bodies(world, NULL, 0, &bodies, &count));
  for (size_t i = 2; i < count; i += 2) {
    must(graze_body_set_motion(world, bodies[i], motion));
  }
  graze_motion_release(motion);
}

static const struct {
  const char *name;
  int pairs;
  void (*call)(int round);
  void (*prepare)(void);
} cases[] = {
    {"set_pose", 1, set_pose, NULL},        {"world_pose", 1, world_pose, NULL},
    {"intersects", 1, intersects, NULL},    {"raycast", 1, raycast, NULL},
    {"query", 1, run_query, NULL},          {"step", 1, step, NULL},
    {"motion", PAIRS, step, set_motions},   {"contacts", PAIRS, contacts, NULL},
    {"handler", PAIRS, step, report_stays}, {"log", PAIRS, toggle, NULL},
};

int main(int argc, char **argv) {
  int units = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0;
  must(graze_mesh_box((graze_vec3){1, 1, 1}, 1, &cube));
  must(graze_tree_create(cube, &tree));
  must(graze_query_create(&query));
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    double least = INFINITY;
    for (int pass = 0; pass < PASSES; pass++) {
      make_world(cases[i].pairs);
      if (cases[i].prepare) {
        cases[i].prepare();
      }
      cases[i].call(0);
      clock_t start = clock();
      for (int round = 1; round <= units / cases[i].pairs; round++) {
        cases[i].call(round);
      }
      least = fmin(least, (double)(clock() - start) / CLOCKS_PER_SEC);
    }
    printf("{\"name\":\"%s\",\"microseconds\":%g}\n", cases[i].name, least * 1e6 / units);
  }
  return 0;
}
