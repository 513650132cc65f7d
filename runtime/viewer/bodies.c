#include "viewer/bodies.h"

#include <stdlib.h>

#define SEE_THROUGH_ALPHA 0.35f
#define GHOST_ALPHA 0.4f
#define COVERED_ALPHA 0.4f
#define CUT_DEPTH_STEPS 1000.0f
/// Stripes mark a contact on a body that is orange anyway, and for eyes that see no colour.
#define STRIPE_DEPTH 0.27f
/// The radius of the ground's pool of light, by the height of the view at the camera's target.
#define GROUND_REACH 1.3

/// In the order that they are drawn. Floors follow what stands on them, which hides part of them.
typedef enum layer {
  LAYER_OPAQUE,
  LAYER_FLOOR,
  LAYER_CLEAR,
  LAYER_FIRST_ISOLATED,
  LAYER_SECOND_ISOLATED,
} layer;

struct gz_drawn_body {
  gz_draw_instance instance;
  const gz_model *model;
  layer layer;
  double depth;   ///< along the view
  uint32_t order; ///< its model's, so that no address decides the picture
};

typedef struct drawing {
  gz_body_renderer *renderer;
  gz_models *models;
  const gz_camera *camera;
  const gz_body_style *style;
  gz_shadows shadows;
  size_t triangles;
} drawing;

static void lay_over(float color[4], gz_color over, float thickness) {
  for (int i = 0; i < 3; i++) {
    color[i] = glm_lerp(color[i], gz_color_channel(over, i), thickness * gz_color_channel(over, 3));
  }
}

static void choose_color(const gz_body_style *style, const gz_frame_body *body, float color[4]) {
  graze_color own = body->look->color;
  glm_vec4_copy((vec4){own.red, own.green, own.blue, own.alpha}, color);
  if (glm_vec4_eq(color, 0)) {
    gz_color usual = style->palette[(body->id - 1) % style->palette_count];
    lay_over(color, body->floor ? style->floor : usual, 1);
    color[3] = 1;
  }
  // A floor fills the picture, and at full strength would drown what touches it.
  float thickness = body->floor ? 0.25f : 1;
  if (body->touching) {
    lay_over(color, body->smaller ? style->touching : style->touched, thickness);
  } else if (body->near) {
    lay_over(color, style->near, body->smaller ? thickness : thickness / 3);
  } else if (body->id == style->selected_id) {
    lay_over(color, style->selected, thickness);
  }
  if (body->hollow || (style->see_through && !body->floor)) {
    color[3] = glm_min(color[3], SEE_THROUGH_ALPHA);
  }
}

/// `role` is LAYER_CLEAR for a ghost, the layer of an isolated body, or else LAYER_OPAQUE.
static graze_status add_body(drawing *scene, const gz_frame_body *body, graze_pose pose,
                             layer role) {
  gz_model *model;
  GZ_TRY(gz_models_get(scene->models, body, &model));
  const gz_camera *camera = scene->camera;
  gz_transform transform = gz_transform_of(pose);
  graze_vec3 center = gz_transform_point(&transform, model->origin);
  // The margin keeps most of those whose shadows are in view.
  if (!gz_camera_sees(camera, center, model->unit + camera->distance * camera->slope / 2)) {
    return GRAZE_OK;
  }
  center = gz_camera_to_stage(camera, center);
  gz_drawn_body drawn = {.model = model, .depth = gz_dot(center, camera->forward)};
  for (int row = 0; row < 3; row++) {
    gz_to_floats(gz_scale(transform.rows[row], model->unit / camera->distance),
                 drawn.instance.rows[row]);
    drawn.instance.rows[row][3] = (float)gz_component(center, row);
  }
  float *color = drawn.instance.color;
  choose_color(scene->style, body, color);
  drawn.instance.stripes =
      body->touching && scene->style->touching && !body->floor ? STRIPE_DEPTH : 0;
  color[3] = role == LAYER_CLEAR ? GHOST_ALPHA : color[3];
  drawn.layer = color[3] < 1 ? LAYER_CLEAR : body->floor ? LAYER_FLOOR : LAYER_OPAQUE;
  if (scene->style->isolated[0].id) {
    gz_color plain = role == LAYER_OPAQUE
                         ? scene->style->faded
                         : scene->style->isolated[role == LAYER_SECOND_ISOLATED].color;
    for (int i = 0; i < 4; i++) {
      color[i] = gz_color_channel(plain, i);
    }
    drawn.instance.stripes = 0;
    drawn.instance.faded = role == LAYER_OPAQUE;
    drawn.layer = role;
  }
  if (model->order == 0) {
    model->order = body->id;
  }
  drawn.order = model->order;
  scene->triangles += model->surface.index_count / 3;
  return GZ_PUSH(&scene->renderer->drawn, drawn);
}

/// Bodies that met between two steps are also shown where they met.
static graze_status add_ghosts(drawing *scene, const gz_frame *frame,
                               const gz_frame_contact *touch) {
  graze_contact_info info = graze_contact_get_info(touch->contact);
  for (int side = 0; side < 2; side++) {
    const gz_frame_body *body = gz_frame_find(frame, side ? info.b.generation : info.a.generation);
    graze_pose pose = side ? info.pose_b : info.pose_a;
    if (body && !body->hidden && !gz_pose_equal(pose, body->pose)) {
      GZ_TRY(add_body(scene, body, pose, LAYER_CLEAR));
    }
  }
  return GRAZE_OK;
}

/// They are drawn where they met, if that was between two steps.
static graze_status add_isolated(drawing *scene, const gz_frame *frame) {
  const gz_isolated *pair = scene->style->isolated;
  graze_contact *contact = gz_frame_contact_of(frame, pair[0].id, pair[1].id);
  for (int side = 0; side < 2; side++) {
    const gz_frame_body *body = gz_frame_find(frame, pair[side].id);
    if (body && body->look->mesh) {
      graze_pose pose = body->pose;
      if (contact) {
        graze_contact_info info = graze_contact_get_info(contact);
        pose = info.a.generation == body->id ? info.pose_a : info.pose_b;
      }
      GZ_TRY(add_body(scene, body, pose, side ? LAYER_SECOND_ISOLATED : LAYER_FIRST_ISOLATED));
    }
  }
  return GRAZE_OK;
}

/// Opaque bodies go by model and then from near to far; clear ones from far to near.
static int compare_drawn(const void *first, const void *second) {
  const gz_drawn_body *a = first, *b = second;
  if (a->layer != b->layer) {
    return a->layer < b->layer ? -1 : 1;
  }
  if (a->layer != LAYER_CLEAR && a->order != b->order) {
    return a->order < b->order ? -1 : 1;
  }
  int nearer = (a->depth > b->depth) - (a->depth < b->depth);
  return a->layer == LAYER_CLEAR ? -nearer : nearer;
}

static graze_status gather(drawing *scene, const gz_frame *frame) {
  gz_body_renderer *renderer = scene->renderer;
  renderer->drawn.count = 0;
  for (size_t i = 0; i < frame->bodies.count; i++) {
    const gz_frame_body *body = &frame->bodies.items[i];
    GZ_TRY(body->look->mesh && !body->hidden ? add_body(scene, body, body->pose, LAYER_OPAQUE)
                                             : GRAZE_OK);
  }
  bool isolates = scene->style->isolated[0].id != 0;
  GZ_TRY(isolates ? add_isolated(scene, frame) : GRAZE_OK);
  for (size_t i = 0; !isolates && i < frame->touches.count; i++) {
    const gz_frame_contact *touch = &frame->touches.items[i];
    GZ_TRY(touch->passed ? add_ghosts(scene, frame, touch) : GRAZE_OK);
  }
  size_t count = renderer->drawn.count;
  if (count > 0) {
    qsort(renderer->drawn.items, count, sizeof(gz_drawn_body), compare_drawn);
  }
  if (!renderer->buffer) {
    glGenBuffers(1, &renderer->buffer);
    glGenVertexArrays(1, &renderer->empty_array);
  }
  glBindBuffer(GL_ARRAY_BUFFER, renderer->buffer);
  glBufferData(GL_ARRAY_BUFFER, count * sizeof(gz_drawn_body), renderer->drawn.items,
               GL_STREAM_DRAW);
  return GRAZE_OK;
}

static void set_constant_color(gz_color color) {
  glDisableVertexAttribArray(5);
  glVertexAttrib4Nub(5, color >> 24, color >> 16 & 0xff, color >> 8 & 0xff, color & 0xff);
}

static void draw_triangles(const drawing *scene, const gz_drawn_body *drawn, size_t copies) {
  const gz_isolated *part = &scene->style->isolated[drawn->layer == LAYER_SECOND_ISOLATED];
  size_t count = drawn->model->surface.index_count / 3;
  if (drawn->layer < LAYER_FIRST_ISOLATED || !part->regions) {
    glDrawElementsInstanced(GL_TRIANGLES, (GLsizei)(3 * count), GL_UNSIGNED_INT, NULL,
                            (GLsizei)copies);
    return;
  }
  for (size_t first = 0, end = 0; first < count; first = end) {
    while (end < count && part->regions[end] == part->regions[first]) {
      end++;
    }
    if (part->regions[first] == part->region) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes an offset as a pointer
      const void *offset = (const void *)(3 * first * sizeof(uint32_t));
      glDrawElementsInstanced(GL_TRIANGLES, (GLsizei)(3 * (end - first)), GL_UNSIGNED_INT, offset,
                              1);
    }
  }
}

/// A `color` other than 0 replaces the bodies' own.
static void draw_layers(const drawing *scene, layer from, layer to, gz_color color) {
  const gz_body_renderer *renderer = scene->renderer;
  const gz_drawn_body *drawn = renderer->drawn.items;
  for (size_t first = 0, end = 0; first < renderer->drawn.count; first = end) {
    while (end < renderer->drawn.count && drawn[end].model == drawn[first].model &&
           drawn[end].layer == drawn[first].layer) {
      end++;
    }
    if (drawn[first].layer < from || drawn[first].layer > to) {
      continue;
    }
    glBindVertexArray(drawn[first].model->array);
    for (GLuint i = 0; i < 5; i++) {
      gz_gl_attribute(2 + i, i < 4 ? 4 : 2, GL_FLOAT, sizeof *drawn,
                      first * sizeof *drawn + i * sizeof(vec4));
      glVertexAttribDivisor(2 + i, 1);
    }
    if (color) {
      set_constant_color(color);
    }
    bool culls = scene->style->cull && drawn[first].layer < LAYER_CLEAR &&
                 drawn[first].model->surface.faces_out;
    if (culls) {
      glEnable(GL_CULL_FACE);
    }
    draw_triangles(scene, &drawn[first], end - first);
    if (culls) {
      glDisable(GL_CULL_FACE);
    }
  }
}

static graze_status use(const drawing *scene, gz_pass pass) {
  return gz_shading_use(&scene->renderer->shading, pass, scene->shadows, scene->camera);
}

static graze_status cast_shadows(const drawing *scene) {
  GZ_TRY(use(scene, GZ_PASS_DEPTH));
  GLint picture;
  glGetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &picture);
  gz_shading_bind_shadow_map(&scene->renderer->shading, scene->shadows);
  draw_layers(scene, LAYER_OPAQUE, LAYER_OPAQUE, 0);
  glBindFramebuffer(GL_FRAMEBUFFER, (GLuint)picture);
  return GRAZE_OK;
}

static graze_status draw_ground(const drawing *scene) {
  const gz_camera *camera = scene->camera;
  float height = (scene->style->ground_height - camera->target.z) / camera->distance;
  if (height > -camera->forward.z) {
    return GRAZE_OK; // the eye is beneath it
  }
  GZ_TRY(use(scene, GZ_PASS_GROUND));
  float reach = GROUND_REACH * 2 * camera->slope;
  glBindVertexArray(scene->renderer->empty_array);
  glVertexAttrib4f(2, reach, 0, 0, 0);
  glVertexAttrib4f(3, 0, reach, 0, 0);
  glVertexAttrib4f(4, 0, 0, 0, height);
  set_constant_color(scene->style->ground);
  // At the far plane it lies behind every body, even one that has sunk below it.
  glDepthRange(1, 1);
  glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
  glDepthRange(0, 1);
  return GRAZE_OK;
}

static graze_status draw_wires(const drawing *scene) {
  GZ_TRY(use(scene, GZ_PASS_PLAIN));
  glPolygonMode(GL_FRONT_AND_BACK, GL_LINE);
  glEnable(GL_POLYGON_OFFSET_LINE);
  glPolygonOffset(-1, -2);
  draw_layers(scene, LAYER_OPAQUE, LAYER_CLEAR, scene->style->wire);
  glPolygonMode(GL_FRONT_AND_BACK, GL_FILL);
  return GRAZE_OK;
}

/// Only its nearest faces, so that a clear layer is as pale where it is many faces deep.
static graze_status draw_front(const drawing *scene, layer which) {
  glColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
  GZ_TRY(use(scene, GZ_PASS_PLAIN));
  draw_layers(scene, which, which, 0);
  glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
  GZ_TRY(use(scene, GZ_PASS_LIT));
  draw_layers(scene, which, which, 0);
  return GRAZE_OK;
}

/// Nothing else hides the pair, and the first shows through the second.
static graze_status draw_isolation(const drawing *scene) {
  GZ_TRY(use(scene, GZ_PASS_LIT));
  draw_layers(scene, LAYER_OPAQUE, LAYER_OPAQUE, 0);
  glClear(GL_DEPTH_BUFFER_BIT);
  draw_layers(scene, LAYER_FIRST_ISOLATED, LAYER_FIRST_ISOLATED, 0);
  glEnable(GL_BLEND);
  GZ_TRY(draw_front(scene, LAYER_SECOND_ISOLATED));
  // Once more, in part, or where it is covered the two colours would mix to grey.
  glClear(GL_DEPTH_BUFFER_BIT);
  glBlendColor(0, 0, 0, COVERED_ALPHA);
  glBlendFuncSeparate(GL_CONSTANT_ALPHA, GL_ONE_MINUS_CONSTANT_ALPHA, GL_ZERO, GL_ONE);
  graze_status status = draw_front(scene, LAYER_FIRST_ISOLATED);
  glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
  glDepthMask(GL_FALSE);
  return status;
}

/// A body's inside stands for the face of its cut. It is drawn again a little nearer, or it would
/// flicker against the parts that lie flush with it.
static void draw_cut_faces(const drawing *scene) {
  glEnable(GL_POLYGON_OFFSET_FILL);
  glPolygonOffset(-2, -CUT_DEPTH_STEPS);
  glCullFace(GL_FRONT);
  glEnable(GL_CULL_FACE);
  draw_layers(scene, LAYER_OPAQUE, LAYER_FLOOR, 0);
  glDisable(GL_CULL_FACE);
  glCullFace(GL_BACK);
  glDisable(GL_POLYGON_OFFSET_FILL);
}

static graze_status draw_all(const drawing *scene, const gz_frame *frame) {
  GZ_TRY(use(scene, GZ_PASS_LIT));
  draw_layers(scene, LAYER_OPAQUE, LAYER_FLOOR, 0);
  if (gz_max_norm(scene->camera->section_normal) > 0) {
    draw_cut_faces(scene);
  }

  glEnable(GL_BLEND);
  glDepthMask(GL_FALSE);
  if (scene->style->ground && !frame->has_floor) {
    GZ_TRY(draw_ground(scene));
    GZ_TRY(use(scene, GZ_PASS_LIT));
  }
  draw_layers(scene, LAYER_CLEAR, LAYER_CLEAR, 0);
  return scene->style->wire ? draw_wires(scene) : GRAZE_OK;
}

graze_status gz_draw_bodies(gz_body_renderer *renderer, gz_models *models, const gz_frame *frame,
                            const gz_camera *camera, const gz_body_style *style, int height) {
  drawing scene = {renderer, models, camera, style, style->shadows, 0};
  GZ_TRY(gather(&scene, frame));
  glEnable(GL_DEPTH_TEST);
  glDepthFunc(GL_LEQUAL);
  glDepthMask(GL_TRUE);
  glDisable(GL_BLEND);
  if (gz_max_norm(camera->section_normal) > 0) {
    glEnable(GL_CLIP_DISTANCE0);
  }
  if (scene.triangles > style->most_shadowed_triangles || style->isolated[0].id) {
    scene.shadows = GZ_SHADOWS_NONE;
  }
  graze_status status = scene.shadows == GZ_SHADOWS_NONE ? GRAZE_OK : cast_shadows(&scene);
  glViewport(0, height - camera->height, camera->width, camera->height);
  if (status == GRAZE_OK) {
    status = style->isolated[0].id ? draw_isolation(&scene) : draw_all(&scene, frame);
  }
  glDisable(GL_CLIP_DISTANCE0);
  return status;
}
