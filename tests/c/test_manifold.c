// A contact's point and normal, in arrangements whose answers are plain.
#include "base/sort.h"
#include "contact/manifold.h"
#include "query/traverse/iterator.h"
#include "support/figures.h"

enum {
  MOST_PAIRS = 8192
};

typedef struct touch {
  gz_instance figures[2];
  graze_triangle_pair pairs[MOST_PAIRS];
  graze_segment segments[MOST_PAIRS];
} touch;

static void triangles_of(const void *context, size_t index, gz_triangle *a, gz_triangle *b) {
  const touch *t = context;
  *a = gz_world_triangle(&t->figures[0], t->pairs[index].a);
  *b = gz_world_triangle(&t->figures[1], t->pairs[index].b);
}

/// Also checks that the point is on both surfaces, and that its rest points are that same point.
static gz_manifold manifold_of(gz_instance a, gz_instance b) {
  static touch t;
  static uint64_t spare[MOST_PAIRS];
  gz_context *context = &test_context;
  context->hits.count = 0;
  assert_ok(gz_collide(context, &a, &b, GRAZE_DETAIL_ALL));
  assert_in_range(context->hits.count, 1, MOST_PAIRS);
  gz_sort_keys(context->hits.items, spare, context->hits.count);
  gz_contact_faces faces = {
      .pairs = t.pairs, .count = context->hits.count, .triangles = triangles_of, .context = &t};
  for (size_t i = 0; i < faces.count; i++) {
    t.pairs[i] = gz_pair_of_key(context->hits.items[i]);
  }
  for (int side = 0; side < 2; side++) {
    gz_instance f = t.figures[side] = side ? b : a;
    faces.sides[side] =
        (gz_contact_side){.mesh = f.tree->mesh, .pose = f.transform.pose, .solid = f.solid};
  }
  gz_contact_segments(&faces, t.segments);
  gz_manifold m;
  assert_ok(gz_surface_manifold(&faces, t.segments, &m));
  assert_near(gz_length(m.normal), 1, 1e-15);
  for (int side = 0; side < 2; side++) {
    const gz_instance *placed = &t.figures[side];
    graze_vec3 rest = gz_rest_point(placed->tree->mesh, side ? &m.on_b : &m.on_a);
    assert_vec_near(gz_transform_point(&placed->transform, rest), m.point, 1e-9);
  }
  return m;
}

/// In both orders, and however the faces are wound.
static void assert_normal(gz_instance a, gz_instance b, graze_vec3 expected, double tolerance,
                          rng *random) {
  assert_vec_near(manifold_of(a, b).normal, expected, tolerance);
  assert_vec_near(manifold_of(figure_rewound(b, random), figure_rewound(a, random)).normal,
                  gz_scale(expected, -1), tolerance);
}

TEST(the_normal_is_vertical_for_a_box_anywhere_on_a_floor) {
  rng random = rng_seeded();
  const double sinkings[] = {0, 1e-9, 0.01, 0.3, 0.7};
  const gz_instance floors[] = {figure_box(gz_vec(-5, -5, -1), gz_vec(5, 5, 0)),
                                figure_fine_box(gz_vec(-5, -5, -1), gz_vec(5, 5, 0), 20),
                                figure_sheet(gz_vec(0, 0, 0), 10, 7)};
  for (int round = 0; round < share_of(315); round++) {
    double sunk = sinkings[round % 5];
    int floor = round / 5 % 3;
    gz_instance box =
        figure_fine_box(gz_vec(-0.5, -0.5, 0), gz_vec(0.5, 0.5, 1), round % 2 ? 1 : 4);
    graze_pose pose = {rng_point(&random, 4), graze_quat_euler(0, 0, rng_int(&random, 0, 7) * 30)};
    pose.position.z = -sunk;
    if (round % 7 < 3 && sunk < 0.1) {
      // Flush with the edge, or hanging over it or over the corner.
      pose.position.x = round % 7 == 0 ? 4.5 : 5.2;
      pose.position.y = round % 7 == 2 ? -5 : pose.position.y;
    }
    // A sheet has no inside to say that a box more than half through came from above.
    double up = floor == 2 && sunk > 0.5 ? -1 : 1;
    assert_normal(floors[floor], figure_moved(box, pose), gz_vec(0, 0, up), 0, &random);
  }
  gz_instance buried = figure_box(gz_vec(0, 0, -0.5), gz_vec(0.5, 0.5, 0));
  assert_vec_near(manifold_of(floors[0], buried).normal, gz_vec(0, 0, 1), 0);
}

TEST(the_normal_is_the_walls_for_anything_against_a_wall) {
  rng random = rng_seeded();
  gz_instance outer = figure_box(gz_vec(-9, -9, -9), gz_vec(9, 9, 21));
  gz_instance inner = figure_box(gz_vec(-8, -8, 0), gz_vec(8, 8, 20));
  const gz_instance walls[] = {figure_box(gz_vec(-8, -8, -3), gz_vec(8, 8, 0)),
                               figure_fine_box(gz_vec(-3, -3, -3), gz_vec(3, 3, 0), 24),
                               figure_joined((gz_instance[]){outer, inner}, 2),
                               figure_hollow(inner)};
  for (int round = 0; round < share_of(120); round++) {
    gz_instance thing = round % 3 ? figure_ball(gz_vec(0, 0, 0), 1, 24)
                                  : figure_box(gz_vec(-1, -1, -1), gz_vec(1, 1, 1));
    thing = figure_moved(thing, random_pose(&random, 0.5));
    graze_mesh *baked = figure_joined(&thing, 1).tree->mesh;
    double sunk = round % 5 ? rng_real(&random, 0, 0.4) : 1e-10;
    thing = figure_shifted(thing, gz_vec(0, 0, -baked->bounds.min.z - sunk));
    graze_pose frame = random_pose(&random, 10);
    gz_instance wall = figure_moved(walls[round % 4], frame);
    gz_transform turn = gz_transform_of(frame);
    assert_normal(figure_moved(thing, frame), wall, gz_rotate(&turn, gz_vec(0, 0, -1)), 1e-12,
                  &random);
  }
}

TEST(the_normal_of_two_balls_is_near_their_line_of_centres) {
  rng random = rng_seeded();
  gz_instance ball = figure_ball(gz_vec(0, 0, 0), 1, 32);
  for (int round = 0; round < share_of(40); round++) {
    graze_pose pose = random_pose(&random, 1);
    graze_vec3 way = gz_normalize(pose.position);
    pose.position = gz_scale(way, rng_real(&random, 1, 1.97));
    assert_normal(ball, figure_moved(ball, pose), way, 0.1, &random);
  }
}

TEST(the_normal_of_linked_rings_points_against_their_centres) {
  rng random = rng_seeded();
  graze_mesh *mesh;
  assert_ok(graze_mesh_torus(1, 0.2, 32, 16, &mesh));
  gz_instance ring = figure_of(mesh);
  gz_instance other = figure_moved(ring, (graze_pose){{1.62, 0, 0}, graze_quat_euler(90, 0, 0)});
  assert_normal(ring, other, gz_vec(-1, 0, 0), 0.1, &random);
}

TEST(the_point_is_near_the_middle_of_the_contact) {
  gz_instance floor = figure_box(gz_vec(-5, -5, -1), gz_vec(5, 5, 0));
  gz_manifold resting = manifold_of(floor, figure_box(gz_vec(2, -3, 0), gz_vec(3, -2, 1)));
  assert_vec_near(resting.point, gz_vec(2.5, -2.5, 0), 0);
  gz_instance blade = figure_triangle(gz_vec(1, 2, 0), gz_vec(3, 2, 0), gz_vec(9, 2, 5));
  assert_vec_near(manifold_of(floor, blade).point, gz_vec(2, 2, 0), 1e-14);
  gz_instance dot = figure_triangle(gz_vec(2, 2, 0), gz_vec(2, 2, 0), gz_vec(2, 2, 0));
  assert_vec_near(manifold_of(dot, dot).point, gz_vec(2, 2, 0), 0);
}

TEST(an_inside_contact_takes_the_nearest_points) {
  gz_instance block = figure_box(gz_vec(0, 0, 0), gz_vec(10, 10, 10));
  gz_instance bolt = figure_box(gz_vec(4, 4, 7), gz_vec(5, 5, 9));
  gz_manifold m;
  assert_ok(gz_inside_manifold(&test_context, &bolt, &block, true, &m));
  assert_vec_near(m.normal, gz_vec(0, 0, 1), 1e-15);
  assert_near(m.point.z, 9, 0);
  assert_near(gz_rest_point(block.tree->mesh, &m.on_b).z, 10, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIGURE_TEST(the_normal_is_vertical_for_a_box_anywhere_on_a_floor),
      FIGURE_TEST(the_normal_is_the_walls_for_anything_against_a_wall),
      FIGURE_TEST(the_normal_of_two_balls_is_near_their_line_of_centres),
      FIGURE_TEST(the_normal_of_linked_rings_points_against_their_centres),
      FIGURE_TEST(the_point_is_near_the_middle_of_the_contact),
      FIGURE_TEST(an_inside_contact_takes_the_nearest_points),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
