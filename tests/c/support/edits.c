#include "support/edits.h"

#include <stdlib.h>
#include <string.h>

typedef enum edit_kind {
  DENT,
  SPIKE,
  NOISE,
  TO_POINT,
  TO_PLANE,
  GROW,
  SHIFT,
  TO_REST,
} edit_kind;

editor editor_create(const graze_mesh *mesh) {
  size_t count = graze_mesh_vertex_count(mesh);
  editor edits = {.rest = graze_mesh_vertices(mesh),
                  .vertex_count = count,
                  .shape = malloc(count * sizeof(graze_vec3)),
                  .size = gz_max_norm(gz_bounds_half(graze_mesh_bounds(mesh))),
                  .positions = malloc(count * sizeof(graze_vec3)),
                  .id_room = malloc(count * sizeof(uint32_t))};
  memcpy(edits.shape, edits.rest, count * sizeof(graze_vec3));
  return edits;
}

void editor_free(editor *edits) {
  free(edits->shape);
  free(edits->positions);
  free(edits->id_room);
}

typedef struct edit_plan {
  edit_kind kind;
  graze_vec3 center, push;
  double factor;
  int axis;
} edit_plan;

static graze_vec3 edited(const editor *edits, const edit_plan *plan, size_t id, rng *random) {
  graze_vec3 at = edits->shape[id];
  switch (plan->kind) {
  case DENT:
  case SHIFT:
    return gz_add(at, plan->push);
  case SPIKE:
    return gz_add(edits->rest[id], gz_scale(plan->push, pow(plan->factor, 12)));
  case NOISE:
    return gz_add(at, rng_point(random, 0.05 * edits->size));
  case TO_POINT:
    return plan->center;
  case TO_PLANE:
    *gz_part(&at, plan->axis) = gz_component(plan->center, plan->axis);
    return at;
  case GROW:
    return gz_add(plan->center, gz_scale(gz_sub(edits->rest[id], plan->center), plan->factor));
  case TO_REST:
    break;
  }
  return edits->rest[id];
}

void editor_next(editor *edits, rng *random) {
  static const edit_kind kinds[] = {DENT,     DENT, DENT,  DENT,    SPIKE,   NOISE,  TO_POINT,
                                    TO_PLANE, GROW, SHIFT, TO_REST, TO_REST, TO_REST};
  edit_plan plan = {.kind = kinds[rng_int(random, 0, sizeof kinds / sizeof *kinds - 1)]};
  plan.center = edits->rest[rng_int(random, 0, (int)edits->vertex_count - 1)];
  plan.push = rng_point(random, (plan.kind == SHIFT ? 2 : 0.2) * edits->size);
  plan.factor = exp(rng_real(random, -1, 2.5));
  plan.axis = rng_int(random, 0, 2);
  if (rng_int(random, 0, 2) == 0) {
    *gz_part(&plan.push, plan.axis) = 0;
  }
  bool local = plan.kind == DENT || (plan.kind != TO_REST && rng_int(random, 0, 1));
  double radius = plan.kind == SPIKE ? 0
                  : local            ? rng_real(random, 0, 0.5) * edits->size
                                     : INFINITY;
  edits->count = 0;
  for (size_t id = 0; id < edits->vertex_count; id++) {
    if (gz_max_norm(gz_sub(edits->rest[id], plan.center)) <= radius) {
      edits->positions[edits->count] = edits->shape[id] = edited(edits, &plan, id, random);
      edits->id_room[edits->count++] = (uint32_t)id;
    }
  }
  edits->ids = edits->id_room;
  if (rng_int(random, 0, 2) == 0) {
    edits->ids = NULL;
    edits->count = edits->vertex_count;
    memcpy(edits->positions, edits->shape, edits->count * sizeof(graze_vec3));
  }
}

graze_mesh *unwelded(graze_mesh *mesh) {
  size_t corners = 3 * (size_t)graze_mesh_triangle_count(mesh);
  graze_vec3 *vertices = malloc(corners * sizeof *vertices);
  uint32_t *indices = malloc(corners * sizeof *indices);
  for (uint32_t i = 0; i < corners; i++) {
    vertices[i] = graze_mesh_vertices(mesh)[graze_mesh_indices(mesh)[i]];
    indices[i] = i;
  }
  graze_mesh_release(mesh);
  assert_ok(graze_mesh_create(vertices, corners, indices, corners / 3, &mesh));
  free(vertices);
  free(indices);
  return mesh;
}
