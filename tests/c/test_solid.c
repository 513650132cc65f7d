// Damaged meshes against their sound originals, unions against the same shape in one piece, and
// passing through against closed forms.
// label: threads
#include "base/pool.h"
#include "query/depth/depth.h"
#include "query/inside.h"
#include "query/solid/convex.h"
#include "query/traverse/iterator.h"
#include "support/figures.h"

#define V gz_vec

typedef GZ_ARRAY(gz_triangle) triangle_list;

static bool contains(gz_instance shape, graze_vec3 point) {
  bool within;
  assert_ok(gz_contains(&test_context, &shape, point, &within));
  return within;
}

static double depth_of(gz_instance a, gz_instance b) {
  double depth;
  assert_ok(gz_depth(&test_context, &a, &b, &depth));
  return depth;
}

static bool reported(gz_instance a, gz_instance b, double allowed) {
  bool deeper;
  assert_ok(gz_deeper_than(&test_context, &a, &b, allowed, &deeper));
  return deeper;
}

static void add(triangle_list *list, graze_vec3 a, graze_vec3 b, graze_vec3 c) {
  assert_ok(GZ_PUSH(list, (gz_triangle){{a, b, c}}));
}

/// Frees the list.
static gz_instance figure_from(triangle_list *list) {
  uint32_t *indices = gz_alloc(3 * list->count, sizeof *indices);
  for (uint32_t i = 0; i < 3 * list->count; i++) {
    indices[i] = i;
  }
  graze_mesh *mesh;
  assert_ok(graze_mesh_create(list->items->corners, 3 * list->count, indices, list->count, &mesh));
  gz_free(indices);
  gz_free(list->items);
  return figure_of(mesh);
}

static gz_instance turned(const double (*points)[2], size_t count, uint32_t segments) {
  graze_mesh *mesh;
  assert_ok(graze_mesh_lathe(&(graze_outline){points, count}, segments, &mesh));
  return figure_of(mesh);
}

static gz_instance drawn(const double (*points)[2], size_t count, double height) {
  graze_mesh *mesh;
  assert_ok(graze_mesh_extrude(&(graze_outline){points, count}, 1, height, &mesh));
  return figure_of(mesh);
}

static gz_instance tube(double inner, double outer, double half_length, uint32_t segments) {
  const double points[][2] = {
      {inner, -half_length}, {outer, -half_length}, {outer, half_length}, {inner, half_length}};
  return turned(points, 4, segments);
}

/// About 2 across: convex, with a handle, with a cavity, or with an insert.
static gz_instance sound_figure(int kind) {
  graze_mesh *torus;
  gz_instance box = figure_fine_box(V(-1, -0.8, -0.7), V(1, 0.8, 0.7), 7);
  gz_instance ball = figure_ball(V(0.1, 0, 0), 0.5, 20);
  switch (kind % 5) {
  case 0:
    return box;
  case 1:
    return figure_ball(V(0, 0, 0), 1, 24);
  case 2:
    assert_ok(graze_mesh_torus(0.7, 0.35, 24, 12, &torus));
    return figure_of(torus);
  default:
    return figure_joined((gz_instance[]){box, kind % 5 == 3 ? figure_inside_out(ball) : ball}, 2);
  }
}

enum {
  CRACKS = 1,
  T_JUNCTIONS = 2,
  DOUBLES = 4,
  FLIPS = 8,
  HOLES = 16
};

/// Each kind of damage strikes a triangle with this chance; holes, with a fifth of it.
static gz_instance damaged(gz_instance sound, unsigned kinds, double chance, rng *random) {
  triangle_list list = {0};
  for (uint32_t t = 0; t < triangles_in(&sound); t++) {
    gz_triangle at = gz_world_triangle(&sound, t);
    unsigned struck = 0;
    for (unsigned kind = CRACKS; kind <= HOLES; kind *= 2) {
      struck |= rng_real(random, 0, kind == HOLES ? 5 : 1) < chance ? kind & kinds : 0;
    }
    for (int i = 0; i < 3 && struck & CRACKS; i++) {
      at.corners[i] = gz_add(at.corners[i], rng_point(random, i ? 1e-7 : 1e-4));
    }
    graze_vec3 a = at.corners[0], b = at.corners[struck & FLIPS ? 2 : 1];
    graze_vec3 c = at.corners[struck & FLIPS ? 1 : 2],
               cut = gz_lerp(a, b, rng_real(random, 0.2, 0.8));
    for (int copy = struck & HOLES ? 2 : 0; copy < (struck & DOUBLES ? 2 : 1); copy++) {
      bool back = copy > 0 && t % 2;
      add(&list, a,
          back                   ? c
          : struck & T_JUNCTIONS ? cut
                                 : b,
          !back                  ? c
          : struck & T_JUNCTIONS ? cut
                                 : b);
      if (struck & T_JUNCTIONS) {
        add(&list, cut, back ? c : b, back ? b : c);
      }
    }
  }
  return figure_from(&list);
}

static void assert_convexity(gz_instance shape, bool expected, double least_chord) {
  bool convex;
  double chord;
  assert_ok(gz_is_convex(&shape, &convex));
  assert_ok(gz_least_chord(&shape, &chord));
  assert_int_equal(convex, expected);
  assert_near(chord, least_chord, 1e-12);
}

TEST(convex_solids_and_their_least_chords_are_known) {
  rng random = rng_seeded();
  gz_instance box = figure_fine_box(V(0, 0, 0), V(3, 0.5, 2), 3);
  gz_instance tilted = figure_moved(box, random_pose(&random, 3));
  assert_convexity(box, true, 0.5);
  assert_convexity(figure_joined(&tilted, 1), true, 0.5);
  assert_convexity(figure_rewound(box, &random), true, 0.5);
  assert_convexity(figure_hollow(box), false, 0);
  assert_convexity(figure_sheet(V(0, 0, 0), 1, 2), false, 0);
  gz_instance two[] = {box, figure_shifted(box, V(4, 0, 0))};
  assert_convexity(figure_joined(two, 2), false, 0);
  // A cone is as thin as you like at its rim, and a spool's waist is concave by a millionth.
  assert_convexity(turned((const double[][2]){{0, 0}, {1, 0}, {0, 1}}, 3, 12), true, 0);
  assert_convexity(
      turned((const double[][2]){{0, 0}, {1, 0}, {1 - 1e-6, 1}, {1, 2}, {0, 2}}, 5, 12), false, 0);
}

TEST(a_damaged_mesh_holds_what_the_sound_one_does) {
  rng random = rng_seeded();
  for (int round = 0; round < share_of(62); round++) {
    unsigned kinds = 1 + (unsigned)round % 31;
    graze_pose pose = random_pose(&random, 3);
    gz_instance sound = figure_moved(sound_figure(round), pose);
    gz_instance broken = damaged(sound, kinds, 0.04, &random);
    assert_int_equal(broken.solid, GZ_FILL_NEARLY_CLOSED);
    // A cap may cut a corner, as far as the shape bends across its hole.
    double margin = kinds & HOLES ? 0.1 : 1e-3;
    for (int i = 0; i < 150; i++) {
      graze_vec3 point = gz_add(pose.position, rng_point(&random, 1.1));
      if (gz_nearest_on_surface(&sound, point).distance > margin) {
        assert_int_equal(contains(broken, point), contains(sound, point));
      }
    }
    gz_instance peg =
        figure_moved(figure_box(V(0, 0, 0), V(0.3, 0.2, 0.4)), random_pose(&random, 0.6));
    peg = figure_moved(peg, pose);
    assert_near(depth_of(broken, peg), depth_of(sound, peg), margin / 3);
    figures_teardown(NULL);
  }
}

TEST(a_mesh_whose_every_edge_is_cracked_or_every_face_doubled_is_solid) {
  rng random = rng_seeded();
  for (int round = 0; round < share_of(9); round++) {
    gz_instance sound = sound_figure(round % 3);
    gz_instance broken =
        damaged(sound, (unsigned[]){CRACKS, DOUBLES, T_JUNCTIONS}[round / 3], 1, &random);
    assert_true(contains(broken, V(0.7, 0, 0)));
    assert_int_equal(contains(broken, V(0, 0, 0)), round % 3 != 2);
    assert_false(contains(broken, V(0.95, 0.79, 0.71)));
  }
}

/// The triangles whose normals are nearly level, or else the others.
static void add_faces(triangle_list *list, gz_instance from, bool upright) {
  for (uint32_t t = 0; t < triangles_in(&from); t++) {
    gz_triangle at = gz_world_triangle(&from, t);
    if ((fabs(gz_face_of(&at).normal.z) < 0.5) == upright) {
      add(list, at.corners[0], at.corners[1], at.corners[2]);
    }
  }
}

TEST(faces_that_were_cut_differently_are_sewn_together) {
  for (uint32_t segments = 12; segments < 90; segments += segments / 2) {
    triangle_list list = {0};
    add_faces(&list, tube(0.5, 1, 0.5, segments), true);
    add_faces(&list, tube(0.5, 1, 0.5, segments * 4 / 3 + 1), false);
    gz_instance ring = figure_from(&list);
    assert_true(contains(ring, V(0.7, 0.1, 0)));
    assert_false(contains(ring, V(0.1, 0.1, 0)));
  }
}

TEST(a_pipe_without_its_end_faces_keeps_its_bore) {
  triangle_list list = {0};
  add_faces(&list, tube(0.8, 1, 3, 24), true);
  gz_instance pipe = figure_from(&list);
  assert_true(contains(pipe, V(0.9, 0.01, 0)));
  assert_false(contains(pipe, V(0.1, 0.1, 0)) || contains(pipe, V(0.1, 0.1, 3)));
}

TEST(two_layers_of_cloth_enclose_nothing) {
  gz_instance sheet = figure_sheet(V(0, 0, 0), 1, 4);
  for (int round = 0; round < share_of(4); round++) {
    gz_instance back = figure_sheet(V(0, 0, round % 2 * 0.002), 1, round < 2 ? 4 : 3);
    assert_false(figure_joined((gz_instance[]){sheet, figure_inside_out(back)}, 2).solid);
  }
}

TEST(a_wall_within_a_solid_leaves_both_sides_solid) {
  gz_instance box = figure_fine_box(V(-1, -1, -1), V(1, 1, 1), 2),
              wall = figure_sheet(V(0, 0, 0), 2, 2);
  gz_instance divided = figure_joined((gz_instance[]){wall, box}, 2);
  assert_true(contains(divided, V(0.1, 0.2, 0.5)) && contains(divided, V(0.1, 0.2, -0.5)));
  assert_near(depth_of(divided, figure_box(V(-0.1, -0.1, -0.1), V(0.1, 0.1, 2))), 1, 1e-12);
}

TEST(a_rod_that_reaches_in_by_a_hole_is_inside) {
  triangle_list list = {0};
  add_faces(&list, tube(0, 1, 30, 16), true);
  gz_instance pipe = figure_from(&list), rod = figure_box(V(0, 0, 29.75), V(0.1, 0.1, 40));
  gz_inside inside;
  assert_ok(gz_find_inside(&test_context, &rod, &pipe, &inside));
  assert_true(inside.found && inside.a_is_inner);
  assert_near(depth_of(pipe, rod), 0.25, 1e-12);
}

TEST(a_union_is_as_deep_as_the_same_shape_in_one_piece) {
  rng random = rng_seeded();
  const double tee[][2] = {{-2, 0},  {2, 0},    {2, 1},    {0.5, 1},
                           {0.5, 3}, {-0.5, 3}, {-0.5, 1}, {-2, 1}};
  for (int round = 0; round < share_of(60); round++) {
    // The stem overlaps the bar, rests on it, or stands a rounding clear of it.
    double foot = (double[]){0.3, 1, 1 + 1e-7}[round % 3];
    graze_pose pose = round % 2 ? random_pose(&random, 2) : graze_pose_identity();
    gz_instance parts[] = {
        figure_moved(figure_fine_box(V(-2, 0, -1), V(2, 1, 1), 1 + round % 4), pose),
        figure_moved(figure_box(V(-0.5, foot, -1), V(0.5, 3, 1)), pose)};
    gz_instance united = figure_joined(parts, 2), whole = figure_moved(drawn(tee, 8, 2), pose);
    gz_instance peg =
        figure_moved(figure_box(V(-0.1, -0.1, -0.1), V(0.1, 0.1, 2)), random_pose(&random, 0.3));
    peg = figure_moved(figure_shifted(peg, V(0, 1, 0)), pose);
    double depth = depth_of(whole, peg);
    assert_near(depth_of(united, peg), depth, round % 3 == 2 ? 1e-6 : 1e-9);
    assert_true(reported(united, peg, depth * 0.99));
    figures_teardown(NULL);
  }
}

TEST(a_shell_that_crosses_itself_has_no_hollow_and_no_buried_face) {
  // A prism whose outline runs twice around its middle, as a five-pointed star does.
  graze_vec3 tips[5];
  for (int i = 0; i < 5; i++) {
    graze_sin_cos(144 * i, &tips[i].y, &tips[i].x);
    tips[i].z = 0;
  }
  triangle_list list = {0};
  for (int i = 0; i < 5; i++) {
    add(&list, tips[i], tips[(i + 1) % 5], V(0, 0, 100));
    add(&list, tips[(i + 1) % 5], tips[i], V(0, 0, -100));
  }
  gz_instance star = figure_from(&list);
  assert_true(contains(star, V(0.02, 0.01, 0.01)));
  // The nearest outside is where two of the lines cross.
  assert_near(depth_of(star, figure_box(V(-0.1, -0.1, -0.1), V(0.1, 0.1, 0.1))), (3 - sqrt(5)) / 2,
              1e-4);
}

TEST(a_swallowed_part_is_found_however_small) {
  // Two combs, side by side and flush, but for one tooth that both have.
  gz_instance teeth[2][101];
  for (int i = 0; i < 200; i++) {
    teeth[i % 2][i / 2] = figure_box(V(i, 0, 0), V(i + 1, 1, 1));
  }
  teeth[0][100] = teeth[1][100] = figure_box(V(77, 2, 0), V(77.1, 2.1, 0.1));
  gz_instance a = figure_joined(teeth[0], 101), b = figure_joined(teeth[1], 101);
  bool exceeds;
  assert_ok(gz_depth_exceeds(&test_context, &a, &b, 0.049, &exceeds));
  assert_true(exceeds);
  assert_ok(gz_depth_exceeds(&test_context, &a, &b, 0.051, &exceeds));
  assert_false(exceeds);
}

static gz_instance bar(int kind) {
  const double prism[][2] = {{-0.1, -0.06}, {0.1, -0.06}, {0, 0.12}};
  return kind % 4 == 0   ? figure_box(V(-0.1, -0.1, -6), V(0.1, 0.1, 6))
         : kind % 4 == 1 ? figure_box(V(-0.01, -0.3, -6), V(0.01, 0.3, 6))
         : kind % 4 == 2 ? tube(0, 0.1, 6, 20)
                         : drawn(prism, 3, 12);
}

TEST(a_bar_through_a_wall_or_a_sheet_is_never_allowed) {
  rng random = rng_seeded();
  for (int round = 0; round < share_of(240); round++) {
    gz_instance walls[] = {figure_sheet(V(0, 0, 0), 30, 1 + round % 40),
                           figure_box(V(-15, -15, -0.01), V(15, 15, 0.01)),
                           figure_box(V(-15, -15, -0.2), V(15, 15, 0.2))};
    graze_pose frame = random_pose(&random, 5);
    graze_pose lean = {rng_point(&random, 0.05),
                       graze_quat_euler(0, rng_real(&random, 0, 84), rng_real(&random, 0, 360))};
    gz_instance spun = figure_moved(
        bar(round), (graze_pose){{0, 0, 0}, graze_quat_euler(0, 0, rng_real(&random, 0, 360))});
    assert_true(reported(figure_moved(walls[round % 3], frame),
                         figure_moved(figure_moved(spun, lean), frame), 100));
    figures_teardown(NULL);
  }
}

TEST(what_stops_short_of_a_middle_is_allowed) {
  rng random = rng_seeded();
  for (int round = 0; round < share_of(20); round++) {
    graze_pose frame = random_pose(&random, 5);
    gz_instance wall = figure_moved(figure_box(V(-9, -9, -1), V(9, 9, 0)), frame);
    gz_instance sheet = figure_moved(figure_sheet(V(0, 0, 0), 18, 5), frame);
    for (int tenths = 4; tenths <= 6; tenths += 2) {
      gz_instance pin = figure_moved(figure_shifted(bar(round), V(1, 2, 6 - tenths / 10.0)), frame);
      assert_int_equal(reported(wall, pin, 100), tenths > 5);
      gz_instance chip =
          figure_shifted(figure_box(V(0, 0, 0), V(0.2, 0.2, 0.2)), V(0, 0, -tenths / 10.0));
      assert_int_equal(reported(wall, figure_moved(chip, frame), 100), tenths > 5);
      gz_instance crate =
          figure_shifted(figure_box(V(0, 0, 0), V(1, 1, 1)), V(0, 0, tenths > 5 ? -0.5 : -0.4));
      assert_int_equal(reported(sheet, figure_moved(crate, frame), 100), tenths > 5);
    }
    gz_instance block = figure_moved(figure_box(V(0, 0, -2), V(6, 6, 4)), frame);
    assert_false(reported(wall, block, 100));
    // A press fit: in a thin washer, and as one thin tube in another.
    gz_instance shaft = figure_moved(tube(round % 2 * 0.9, 1.02, 3, 24), frame);
    assert_false(reported(shaft, figure_moved(tube(1, 2, 0.01, 32), frame), 100));
    assert_false(reported(shaft, figure_moved(tube(1, 1.1, 2, 24), frame), 100));
    figures_teardown(NULL);
  }
}

TEST(two_sheets_may_overlap_a_little_but_not_cut_through) {
  gz_instance level = figure_sheet(V(0, 0, 0), 4, 7), card = figure_sheet(V(0, 0, 0), 1, 3);
  graze_pose upright = {{0.1, 0.05, 0.48}, graze_quat_euler(90, 0, 0)};
  assert_false(reported(level, figure_moved(card, upright), 100));
  upright.position.z = 0.1;
  assert_true(reported(level, figure_moved(card, upright), 100));
  assert_true(reported(level, figure_hollow(bar(0)), 100));
  assert_false(reported(level, card, 100));
}

typedef struct shared_depths {
  gz_instance solid, peg;
  gz_context contexts[4];
  double depths[16];
} shared_depths;

static graze_status measure_one(void *context, size_t index, int worker) {
  shared_depths *shared = context;
  return gz_depth(&shared->contexts[worker], &shared->solid, &shared->peg, &shared->depths[index]);
}

TEST(threads_may_race_to_mend_one_mesh) {
  rng random = rng_seeded();
  shared_depths shared = {damaged(sound_figure(3), CRACKS | HOLES, 0.04, &random),
                          figure_box(V(0.7, 0, 0), V(2, 0.1, 0.1)), .depths = {0}};
  assert_ok(gz_parallel_for(4, 16, measure_one, &shared));
  for (int i = 0; i < 16; i++) {
    assert_true(shared.depths[i] > 0.1 && shared.depths[i] == shared.depths[0]);
    gz_context_free(&shared.contexts[i % 4]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIGURE_TEST(convex_solids_and_their_least_chords_are_known),
      FIGURE_TEST(a_damaged_mesh_holds_what_the_sound_one_does),
      FIGURE_TEST(a_mesh_whose_every_edge_is_cracked_or_every_face_doubled_is_solid),
      FIGURE_TEST(faces_that_were_cut_differently_are_sewn_together),
      FIGURE_TEST(a_pipe_without_its_end_faces_keeps_its_bore),
      FIGURE_TEST(two_layers_of_cloth_enclose_nothing),
      FIGURE_TEST(a_wall_within_a_solid_leaves_both_sides_solid),
      FIGURE_TEST(a_rod_that_reaches_in_by_a_hole_is_inside),
      FIGURE_TEST(a_union_is_as_deep_as_the_same_shape_in_one_piece),
      FIGURE_TEST(a_shell_that_crosses_itself_has_no_hollow_and_no_buried_face),
      FIGURE_TEST(a_swallowed_part_is_found_however_small),
      FIGURE_TEST(a_bar_through_a_wall_or_a_sheet_is_never_allowed),
      FIGURE_TEST(what_stops_short_of_a_middle_is_allowed),
      FIGURE_TEST(two_sheets_may_overlap_a_little_but_not_cut_through),
      FIGURE_TEST(threads_may_race_to_mend_one_mesh),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
