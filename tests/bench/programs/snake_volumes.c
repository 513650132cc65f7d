// bench_snake_volumes MESH STEPS
// The Snake on other bounding volumes than the AABB, for each patch of a mesh that swims. A volume
// is slabs along some directions, and any three of those make a box for the Snake to shrink.
// Prints a JSON object for each kind of volume.
#include "program.h"
#include "tree/build.h"
#include "tree/refit/refit.h"

/// Three of a patch's slabs.
typedef struct slabs {
  graze_vec3 directions[3];
  graze_bounds box; ///< along those
  const uint32_t *ids;
  size_t count;
} slabs;

typedef enum volume {
  AABB,
  OBB,
  DOP18,
} volume;

static graze_vec3 along(const slabs *three, graze_vec3 point) {
  return gz_vec(gz_dot(three->directions[0], point), gz_dot(three->directions[1], point),
                gz_dot(three->directions[2], point));
}

static graze_bounds min_max(const slabs *three, const graze_vec3 *vertices) {
  graze_bounds box = gz_bounds_empty();
  for (size_t i = 0; i < three->count; i++) {
    box = gz_bounds_add(box, along(three, vertices[three->ids[i]]));
  }
  return box;
}

static void take_principal_axes(slabs *three, const graze_vec3 *vertices) {
  graze_vec3 mean = {0, 0, 0};
  for (size_t i = 0; i < three->count; i++) {
    mean = gz_add(mean, gz_scale(vertices[three->ids[i]], 1.0 / (double)three->count));
  }
  float covariance[3][3] = {{0}}, axes[3][3];
  for (size_t i = 0; i < three->count; i++) {
    graze_vec3 offset = gz_sub(vertices[three->ids[i]], mean);
    for (int k = 0; k < 9; k++) {
      covariance[k / 3][k % 3] +=
          (float)(gz_component(offset, k / 3) * gz_component(offset, k % 3));
    }
  }
  gz_principal_axes(covariance, axes);
  for (int k = 0; k < 3; k++) {
    three->directions[k] = gz_vec(axes[k][0], axes[k][1], axes[k][2]);
  }
}

static size_t make_volumes(const graze_tree *tree, volume kind, slabs *all) {
  static const graze_vec3 directions[3][3] = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                                              {{1, 1, 0}, {1, -1, 0}, {1, 0, 1}},
                                              {{0, 1, 1}, {0, 1, -1}, {1, 0, -1}}};
  const gz_patches *patches = &tree->refit->patches;
  size_t count = 0;
  for (const gz_upper_node *upper = patches->uppers; upper < patches->uppers + patches->upper_count;
       upper++) {
    for (int part = 0; !upper->left && part < (kind == DOP18 ? 3 : 1); part++) {
      slabs *three = &all[count++];
      three->ids = &patches->patch_vertices[upper->vertices.begin];
      three->count = upper->vertices.end - upper->vertices.begin;
      memcpy(three->directions, directions[part], sizeof three->directions);
      if (kind == OBB) {
        take_principal_axes(three, tree->vertices);
      }
      three->box = min_max(three, tree->vertices);
    }
  }
  return count;
}

/// Moves every vertex sideways, and gives the farthest that one moves.
static double swim(const graze_mesh *mesh, int step, graze_vec3 *vertices) {
  double farthest = 0;
  for (size_t i = 0; i < mesh->vertex_count; i++) {
    graze_vec3 rest = mesh->vertices[i];
    double y = rest.y + 0.05 * (1 - rest.x) * (sin(3 * rest.x + 0.1 * step) - sin(3 * rest.x));
    farthest = gz_max(farthest, fabs(y - vertices[i].y));
    vertices[i].y = y;
  }
  return farthest;
}

/// Grows the slabs by a sideways move of at most `travel`, and shrinks them with the Snake.
static void shrink(slabs *three, const graze_vec3 *vertices, double travel,
                   const gz_contour *contour) {
  graze_vec3 points[3 * GZ_PATCH_TRIANGLES];
  uint32_t places[3 * GZ_PATCH_TRIANGLES];
  for (uint32_t i = 0; i < three->count; i++) {
    points[i] = along(three, vertices[three->ids[i]]);
    places[i] = i;
  }
  graze_vec3 growth = gz_abs(along(three, gz_vec(0, travel + 1e-12, 0)));
  three->box = (graze_bounds){gz_sub(three->box.min, growth), gz_add(three->box.max, growth)};
  gz_snake_job job = {.contour = contour,
                      .vertices = points,
                      .ids = places,
                      .count = three->count,
                      .axes = (growth.x > 0) + 2u * (growth.y > 0) + 4u * (growth.z > 0),
                      .thinnest = 1e-9};
  GZ_DISPATCH(gz_snake_shrink)(&job, &three->box);
}

static void try_volume(const graze_tree *tree, volume kind, int steps) {
  const graze_mesh *mesh = tree->mesh;
  slabs *all = allocate(3 * (size_t)tree->refit->patches.upper_count, sizeof *all);
  size_t count = make_volumes(tree, kind, all), cuts = 0, moving_slabs = 0;
  graze_bounds *tight = allocate(count, sizeof *tight);
  graze_vec3 *vertices = gz_copy_vertices(mesh->vertices, mesh->vertex_count);
  gz_contour contour;
  gz_contour_init(&contour, 24, 32);
  double snake_ms = 0, min_max_ms = 0, excess = 0;
  for (int step = 1; step <= steps; step++) {
    double travel = swim(mesh, step, vertices), start = cpu_milliseconds();
    for (size_t i = 0; i < count; i++) {
      shrink(&all[i], vertices, travel, &contour);
    }
    double middle = cpu_milliseconds();
    for (size_t i = 0; i < count; i++) {
      tight[i] = min_max(&all[i], vertices);
    }
    min_max_ms += cpu_milliseconds() - middle;
    snake_ms += middle - start;
    for (size_t i = 0; i < 3 * count; i++) {
      graze_bounds box = all[i / 3].box, least = tight[i / 3];
      int axis = (int)(i % 3);
      double below = gz_component(gz_sub(least.min, box.min), axis);
      double above = gz_component(gz_sub(box.max, least.max), axis);
      cuts += below < 0 || above < 0;
      if (all[i / 3].directions[axis].y != 0) {
        excess += (below + above) / gz_component(gz_sub(least.max, least.min), axis);
        moving_slabs++;
      }
    }
  }
  printf("{\"volume\":\"%s\",\"snake\":%g,\"min_max\":%g,\"oversize\":%g,\"cuts\":%zu}\n",
         (const char *[]){"AABB", "OBB", "18-DOP"}[kind], snake_ms / steps, min_max_ms / steps,
         100 * excess / (double)moving_slabs, cuts);
  gz_free(vertices);
  free(tight);
  free(all);
}

int main(int count, char **arguments) {
  graze_tree *tree;
  require(gz_tree_new_deforming(load_mesh_argument(count, arguments), &tree));
  require(gz_tree_ensure_built(tree));
  for (volume kind = AABB; kind <= DOP18; kind++) {
    try_volume(tree, kind, (int)strtol(arguments[2], NULL, 10));
  }
  return 0;
}
