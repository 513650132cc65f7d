#include "viewer/models.h"

#include <string.h>

#include "graze/refit.h"

enum {
  MOST_IDLE_PICTURES = 60
};

static void destroy(gz_model *model) {
  glDeleteVertexArrays(1, &model->array);
  glDeleteBuffers(2, model->buffers);
  gz_shaded_mesh_free(&model->surface);
  graze_tree_release(model->tree);
  graze_mesh_release(model->mesh);
  gz_free(model);
}

void gz_models_free(gz_models *models) {
  for (size_t i = 0; i < models->sorted.count; i++) {
    destroy(models->sorted.items[i]);
  }
  gz_free(models->sorted.items);
  gz_free(models->shaded.items);
  *models = (gz_models){0};
}

void gz_models_age(gz_models *models) {
  size_t kept = 0;
  for (size_t i = 0; i < models->sorted.count; i++) {
    gz_model *model = models->sorted.items[i];
    if (models->clock - model->last_used > MOST_IDLE_PICTURES) {
      destroy(model);
    } else {
      models->sorted.items[kept++] = model;
    }
  }
  models->sorted.count = kept;
  models->clock++;
}

static graze_status create(graze_mesh *mesh, uint32_t owner, gz_model **result) {
  gz_model *model = gz_alloc(1, sizeof *model);
  if (!model) {
    return gz_out_of_memory();
  }
  *model = (gz_model){.mesh = graze_mesh_retain(mesh), .owner = owner, .buffer_serial = UINT64_MAX};
  if (gz_shaded_mesh_build(mesh, &model->surface) != GRAZE_OK) {
    destroy(model);
    return GRAZE_ERROR_MEMORY;
  }
  glGenVertexArrays(1, &model->array);
  glGenBuffers(2, model->buffers);
  glBindVertexArray(model->array);
  glBindBuffer(GL_ARRAY_BUFFER, model->buffers[0]);
  glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, model->buffers[1]);
  glBufferData(GL_ELEMENT_ARRAY_BUFFER, model->surface.index_count * sizeof(uint32_t),
               model->surface.indices, GL_STATIC_DRAW);
  gz_gl_attribute(0, 3, GL_FLOAT, sizeof(gz_shaded_vertex), offsetof(gz_shaded_vertex, position));
  gz_gl_attribute(1, 3, GL_FLOAT, sizeof(gz_shaded_vertex), offsetof(gz_shaded_vertex, normal));
  *result = model;
  return GRAZE_OK;
}

static graze_status find(gz_models *models, const gz_frame_body *body, gz_model **model) {
  graze_mesh *mesh = body->look->mesh;
  uint32_t owner = body->shape ? body->id : 0;
  size_t low = 0, high = models->sorted.count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    gz_model *other = models->sorted.items[middle];
    if (other->mesh == mesh && other->owner == owner) {
      *model = other;
      return GRAZE_OK;
    }
    if (other->mesh == mesh ? other->owner < owner : (uintptr_t)other->mesh < (uintptr_t)mesh) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  GZ_TRY(GZ_RESERVE(&models->sorted, models->sorted.count + 1));
  GZ_TRY(create(mesh, owner, model));
  gz_model **place = &models->sorted.items[low];
  memmove(place + 1, place, (models->sorted.count++ - low) * sizeof *place);
  *place = *model;
  return GRAZE_OK;
}

static uint64_t serial_of(const gz_frame_body *body) {
  return body->shape ? body->shape->serial : 0;
}

static graze_status upload(gz_models *models, gz_model *model, const gz_frame_body *body) {
  size_t count = model->surface.vertex_count;
  GZ_TRY(GZ_RESERVE(&models->shaded, count));
  graze_bounds bounds = gz_frame_body_local_bounds(body);
  model->origin = gz_bounds_center(bounds);
  model->unit = gz_max(gz_length(gz_bounds_half(bounds)), 1e-150);
  gz_shaded_mesh_shade(&model->surface, gz_frame_body_vertices(body), model->origin, model->unit,
                       models->shaded.items);
  glBindBuffer(GL_ARRAY_BUFFER, model->buffers[0]);
  glBufferData(GL_ARRAY_BUFFER, count * sizeof(gz_shaded_vertex), models->shaded.items,
               model->owner ? GL_STREAM_DRAW : GL_STATIC_DRAW);
  model->buffer_serial = serial_of(body);
  return GRAZE_OK;
}

graze_status gz_models_get(gz_models *models, const gz_frame_body *body, gz_model **model) {
  GZ_TRY(find(models, body, model));
  (*model)->last_used = models->clock;
  return (*model)->buffer_serial == serial_of(body) ? GRAZE_OK : upload(models, *model, body);
}

graze_status gz_models_tree(gz_models *models, const gz_frame_body *body, graze_tree **tree) {
  gz_model *model;
  GZ_TRY(find(models, body, &model));
  model->last_used = models->clock;
  if (!model->tree) {
    GZ_TRY(graze_tree_create(model->mesh, &model->tree));
  }
  if (model->tree_serial != serial_of(body)) {
    graze_refit_def def = graze_refit_def_default();
    def.method = GRAZE_REFIT_BOTTOM_UP;
    GZ_TRY(graze_tree_refit(model->tree, gz_frame_body_vertices(body), NULL,
                            graze_mesh_vertex_count(model->mesh), &def, NULL));
    model->tree_serial = serial_of(body);
  }
  *tree = model->tree;
  return GRAZE_OK;
}

graze_status gz_models_pick(gz_models *models, const gz_frame *frame, graze_vec3 origin,
                            graze_vec3 direction, uint32_t *id, graze_tree_hit *nearest) {
  *nearest = (graze_tree_hit){.distance = INFINITY};
  for (size_t i = 0; i < frame->bodies.count; i++) {
    const gz_frame_body *body = &frame->bodies.items[i];
    if (!body->look->mesh || body->look->zone || body->hidden) {
      continue;
    }
    // A ray that misses the ball around a body needs no tree of it.
    graze_bounds box = gz_frame_body_bounds(body);
    graze_vec3 aside = gz_cross(gz_sub(gz_bounds_center(box), origin), gz_normalize(direction));
    if (gz_length(aside) > gz_length(gz_bounds_half(box))) {
      continue;
    }
    graze_tree *tree;
    graze_tree_hit hit;
    GZ_TRY(gz_models_tree(models, body, &tree));
    GZ_TRY(graze_tree_raycast(tree, body->pose, origin, direction, nearest->distance, &hit));
    if (hit.distance < nearest->distance) {
      *nearest = hit;
      *id = body->id;
    }
  }
  return GRAZE_OK;
}
