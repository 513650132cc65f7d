#include "viewer/models.h"

#include <string.h>

#include "graze/refit.h"

enum {
  MOST_IDLE_PICTURES = 60
};

static void destroy(gz_model *model) {
  glDeleteVertexArrays(1, &model->array);
  glDeleteBuffers(2, model->buffers);
  gz_surface_free(&model->surface);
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

static graze_status create(graze_mesh *mesh, uint32_t body, gz_model **result) {
  gz_model *model = gz_alloc(1, sizeof *model);
  if (!model) {
    return gz_out_of_memory();
  }
  *model = (gz_model){.mesh = graze_mesh_retain(mesh), .body = body, .buffer_serial = UINT64_MAX};
  if (gz_surface_build(mesh, &model->surface) != GRAZE_OK) {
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

static graze_status find(gz_models *models, const gz_figure *figure, gz_model **model) {
  graze_mesh *mesh = figure->look->mesh;
  uint32_t body = figure->shape ? figure->id : 0;
  size_t low = 0, high = models->sorted.count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    gz_model *other = models->sorted.items[middle];
    if (other->mesh == mesh && other->body == body) {
      *model = other;
      return GRAZE_OK;
    }
    if (other->mesh == mesh ? other->body < body : (uintptr_t)other->mesh < (uintptr_t)mesh) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  GZ_TRY(GZ_RESERVE(&models->sorted, models->sorted.count + 1));
  GZ_TRY(create(mesh, body, model));
  gz_model **place = &models->sorted.items[low];
  memmove(place + 1, place, (models->sorted.count++ - low) * sizeof *place);
  *place = *model;
  return GRAZE_OK;
}

static uint64_t serial_of(const gz_figure *figure) {
  return figure->shape ? figure->shape->serial : 0;
}

static graze_status upload(gz_models *models, gz_model *model, const gz_figure *figure) {
  size_t count = model->surface.vertex_count;
  GZ_TRY(GZ_RESERVE(&models->shaded, count));
  graze_bounds bounds = gz_figure_local_bounds(figure);
  model->origin = gz_bounds_center(bounds);
  model->unit = gz_max(gz_length(gz_bounds_half(bounds)), 1e-150);
  gz_surface_shade(&model->surface, gz_figure_vertices(figure), model->origin, model->unit,
                   models->shaded.items);
  glBindBuffer(GL_ARRAY_BUFFER, model->buffers[0]);
  glBufferData(GL_ARRAY_BUFFER, count * sizeof(gz_shaded_vertex), models->shaded.items,
               model->body ? GL_STREAM_DRAW : GL_STATIC_DRAW);
  model->buffer_serial = serial_of(figure);
  return GRAZE_OK;
}

graze_status gz_models_get(gz_models *models, const gz_figure *figure, gz_model **model) {
  GZ_TRY(find(models, figure, model));
  (*model)->last_used = models->clock;
  return (*model)->buffer_serial == serial_of(figure) ? GRAZE_OK : upload(models, *model, figure);
}

graze_status gz_models_tree(gz_models *models, const gz_figure *figure, graze_tree **tree) {
  gz_model *model;
  GZ_TRY(find(models, figure, &model));
  model->last_used = models->clock;
  if (!model->tree) {
    GZ_TRY(graze_tree_create(model->mesh, &model->tree));
  }
  if (model->tree_serial != serial_of(figure)) {
    graze_refit_def def = graze_refit_def_default();
    def.method = GRAZE_REFIT_BOTTOM_UP;
    GZ_TRY(graze_tree_refit(model->tree, gz_figure_vertices(figure), NULL,
                            graze_mesh_vertex_count(model->mesh), &def, NULL));
    model->tree_serial = serial_of(figure);
  }
  *tree = model->tree;
  return GRAZE_OK;
}
