// Placed trees for the tests of the geometric queries.
#ifndef TESTS_SUPPORT_FIGURES_H
#define TESTS_SUPPORT_FIGURES_H

#include "query/traverse/context.h"
#include "support/check.h"

/// Shared by a whole test program, and freed by figures_teardown.
extern gz_context test_context;

/// A cmocka teardown that frees the context and every figure.
int figures_teardown(void **state);

#define FIGURE_TEST(name) cmocka_unit_test_teardown(name, figures_teardown)

/// Takes over the mesh. Solid if it is nearly closed.
gz_instance figure_of(graze_mesh *mesh);
gz_instance figure_box(graze_vec3 low, graze_vec3 high);
/// A box whose edges are cut into `segments`.
gz_instance figure_fine_box(graze_vec3 low, graze_vec3 high, uint32_t segments);
gz_instance figure_ball(graze_vec3 center, double radius, uint32_t segments);
/// Level, and centred on `center`.
gz_instance figure_sheet(graze_vec3 center, double side, uint32_t segments);
gz_instance figure_triangle(graze_vec3 a, graze_vec3 b, graze_vec3 c);

/// One mesh of one part from the world triangles of several figures.
gz_instance figure_joined(const gz_instance *figures, size_t count);
gz_instance figure_inside_out(gz_instance figure);
/// The same triangles in the same place, each wound at random.
gz_instance figure_rewound(gz_instance figure, rng *random);
/// A primitive or a heap of loose triangles, about `size` across.
gz_instance figure_random(rng *random, double size);

/// Carries the figure along with a frame that moves from the origin to `pose`.
gz_instance figure_moved(gz_instance figure, graze_pose pose);
gz_instance figure_shifted(gz_instance figure, graze_vec3 by);
gz_instance figure_hollow(gz_instance figure);

graze_pose random_pose(rng *random, double reach);

static inline uint32_t triangles_in(const gz_instance *figure) {
  return figure->tree->mesh->triangle_count;
}

/// By brute force, the pairs of triangles in which a mesh meets itself.
size_t count_self_pairs(const gz_instance *placed);

#endif
