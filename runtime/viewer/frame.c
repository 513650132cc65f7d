#include "viewer/frame.h"

#include <stdlib.h>
#include <string.h>

/// A floor's height is less than this part of its width.
#define FLATNESS 0.15

enum {
  /// Generous allowances for a contact, and for each of its triangle pairs with its details.
  CONTACT_BYTES = 1024,
  PAIR_BYTES = 256,
  /// A world with GRAZE_DETAIL_ANY is asked for the details of this many contacts at a step.
  MOST_DETAILED = 16,
};

static size_t held_bytes;
static uint64_t last_serial;

size_t gz_frames_bytes(void) {
  return held_bytes;
}

static void release_look(gz_look *look) {
  if (look && --look->references == 0) {
    held_bytes -= look->bytes;
    graze_mesh_release(look->mesh);
    gz_free(look);
  }
}

static void release_shape(gz_frame_shape *shape) {
  if (shape && --shape->references == 0) {
    held_bytes -= shape->bytes;
    gz_free(shape);
  }
}

void gz_frame_destroy(gz_frame *frame) {
  if (!frame) {
    return;
  }
  for (size_t i = 0; i < frame->bodies.count; i++) {
    release_look(frame->bodies.items[i].look);
    release_shape(frame->bodies.items[i].shape);
  }
  for (size_t i = 0; i < frame->touches.count; i++) {
    graze_contact_release(frame->touches.items[i].contact);
  }
  held_bytes -= frame->bytes;
  gz_free(frame->bodies.items);
  gz_free(frame->touches.items);
  gz_free(frame->approaches.items);
  gz_free(frame->warm_starts.items);
  gz_free(frame);
}

static int compare_ids(const void *id, const void *body) {
  uint32_t a = *(const uint32_t *)id, b = ((const gz_frame_body *)body)->id;
  return (a > b) - (a < b);
}

gz_frame_body *gz_frame_find(const gz_frame *frame, uint32_t id) {
  if (!frame || frame->bodies.count == 0) {
    return NULL;
  }
  return bsearch(&id, frame->bodies.items, frame->bodies.count, sizeof(gz_frame_body), compare_ids);
}

graze_contact *gz_frame_contact_of(const gz_frame *frame, uint32_t a, uint32_t b) {
  for (size_t i = 0; i < frame->touches.count; i++) {
    graze_contact_info info = graze_contact_get_info(frame->touches.items[i].contact);
    if (info.a.generation == (a < b ? a : b) && info.b.generation == (a < b ? b : a)) {
      return frame->touches.items[i].contact;
    }
  }
  return NULL;
}

static const graze_color ZONE_COLOR = {0.3f, 0.8f, 0.65f, 0.14f};

static bool looks_like(const gz_look *look, const graze_body_info *info) {
  graze_color a = look->color, b = info->color;
  bool same = look->parent == info->parent.generation && look->solid == info->solid &&
              look->tag_count == info->tag_count && a.red == b.red && a.green == b.green &&
              a.blue == b.blue && a.alpha == b.alpha;
  const char *word = look->words;
  for (size_t i = 0; same && i < info->tag_count; i++) {
    word += strlen(word) + 1;
    same = strcmp(word, info->tags[i]) == 0;
  }
  return same;
}

static graze_status take_look(gz_frame_body *body, const gz_frame_body *before,
                              const graze_body_info *info) {
  if (before && looks_like(before->look, info)) {
    body->look = before->look;
    body->look->references++;
    return GRAZE_OK;
  }
  size_t bytes = sizeof(gz_look) + strlen(info->name) + 1;
  for (size_t i = 0; i < info->tag_count; i++) {
    bytes += strlen(info->tags[i]) + 1;
  }
  gz_look *look = body->look = gz_alloc(bytes, 1);
  if (!look) {
    return gz_out_of_memory();
  }
  *look = (gz_look){.references = 1,
                    .bytes = bytes,
                    .mesh = info->scaled_mesh ? graze_mesh_retain(info->scaled_mesh) : NULL,
                    .zone = info->zone != NULL,
                    .color = info->color,
                    .parent = info->parent.generation,
                    .solid = info->solid,
                    .tag_count = info->tag_count};
  char *end = stpcpy(look->words, info->name);
  for (size_t i = 0; i < info->tag_count; i++) {
    end = stpcpy(end + 1, info->tags[i]);
  }
  held_bytes += bytes;
  return GRAZE_OK;
}

static graze_status take_shape(gz_frame_body *body, const gz_frame_body *before,
                               const graze_body_info *info) {
  if (before && before->shape && before->shape->version == info->shape_version) {
    body->shape = before->shape;
    body->shape->references++;
    return GRAZE_OK;
  }
  size_t vertex_bytes = info->vertex_count * sizeof(graze_vec3);
  gz_frame_shape *shape = body->shape = gz_alloc(sizeof *shape + vertex_bytes, 1);
  if (!shape) {
    return gz_out_of_memory();
  }
  *shape = (gz_frame_shape){.references = 1,
                            .bytes = sizeof *shape + vertex_bytes,
                            .version = info->shape_version,
                            .serial = ++last_serial,
                            .bounds = gz_bounds_of_points(info->vertices, info->vertex_count)};
  memcpy(shape->vertices, info->vertices, vertex_bytes);
  held_bytes += shape->bytes;
  return GRAZE_OK;
}

static graze_status capture_bodies(gz_frame *frame, graze_world *world, const gz_frame *previous) {
  const graze_body_id *ids;
  size_t count;
  GZ_TRY(graze_world_bodies(world, NULL, 0, &ids, &count));
  GZ_TRY(GZ_RESERVE(&frame->bodies, count));
  for (size_t i = 0; i < count; i++) {
    graze_body_info info;
    GZ_TRY(graze_body_get_info(world, ids[i], &info));
    gz_frame_body *body = &frame->bodies.items[frame->bodies.count++];
    *body =
        (gz_frame_body){.id = ids[i].generation, .index = ids[i].index, .grid_box = info.grid_box};
    GZ_TRY(graze_body_world_pose(world, ids[i], &body->pose));
    const gz_frame_body *before = gz_frame_find(previous, body->id);
    if (info.zone) {
      info.scaled_mesh = info.zone;
      info.color = info.color.alpha > 0 ? info.color : ZONE_COLOR;
      info.color.alpha = fminf(info.color.alpha, ZONE_COLOR.alpha);
    }
    GZ_TRY(take_look(body, before, &info));
    if (info.shape_version != 0) {
      GZ_TRY(take_shape(body, before, &info));
    }
  }
  return GRAZE_OK;
}

static double size_of(const gz_frame_body *body) {
  return gz_length(gz_bounds_half(gz_frame_body_local_bounds(body)));
}

/// Finds two bodies, the smaller first, and marks that one. False if either is missing.
static bool find_pair(const gz_frame *frame, graze_body_id a, graze_body_id b,
                      gz_frame_body *pair[2]) {
  gz_frame_body *one = gz_frame_find(frame, a.generation),
                *other = gz_frame_find(frame, b.generation);
  if (!one || !other) {
    return false;
  }
  pair[0] = size_of(one) < size_of(other) ? one : other;
  pair[1] = pair[0] == one ? other : one;
  pair[0]->smaller = true;
  return true;
}

static graze_status add_touch(gz_frame *frame, graze_world *world, graze_contact *contact,
                              bool passed) {
  GZ_TRY(GZ_RESERVE(&frame->touches, frame->touches.count + 1));
  graze_contact_info info = graze_contact_get_info(contact);
  graze_contact *detailed = NULL;
  if (info.detail == GRAZE_DETAIL_ANY && !passed && frame->touches.count < MOST_DETAILED) {
    // A contact too large to list is drawn without its details.
    (void)graze_body_contact(world, info.a, info.b, &detailed);
  }
  contact = detailed ? detailed : graze_contact_retain(contact);
  frame->touches.items[frame->touches.count++] = (gz_frame_contact){contact, passed};
  gz_frame_body *pair[2];
  if (find_pair(frame, info.a, info.b, pair)) {
    pair[0]->touching = pair[1]->touching = true;
    pair[1]->hollow |= info.kind == GRAZE_CONTACT_INSIDE;
  }
  return GRAZE_OK;
}

static bool is_pass(const graze_event *enter, const graze_event *next) {
  return enter->type == GRAZE_EVENT_ENTER && next->type == GRAZE_EVENT_EXIT &&
         enter->a.generation == next->a.generation && enter->b.generation == next->b.generation;
}

static graze_status capture_touches(gz_frame *frame, graze_world *world) {
  size_t count;
  graze_contact *const *contacts = graze_world_step_contacts(world, &count);
  for (size_t i = 0; i < count; i++) {
    GZ_TRY(add_touch(frame, world, contacts[i], false));
  }
  const graze_event *events = graze_world_events(world, &count);
  for (size_t i = 0; i + 1 < count; i++) {
    if (is_pass(&events[i], &events[i + 1])) {
      GZ_TRY(add_touch(frame, world, events[i].contact, true));
    }
  }
  return GRAZE_OK;
}

static graze_status capture_approaches(gz_frame *frame, graze_world *world) {
  size_t count;
  const graze_approach *approaches = graze_world_step_approaches(world, &count);
  for (size_t i = 0; i < count; i++) {
    GZ_TRY(GZ_PUSH(&frame->approaches, approaches[i]));
    gz_frame_body *pair[2];
    if (find_pair(frame, approaches[i].a, approaches[i].b, pair)) {
      pair[0]->near = pair[1]->near = true;
    }
  }
  return GRAZE_OK;
}

static graze_status capture_warm_starts(gz_frame *frame, const graze_world *world) {
  GZ_TRY(GZ_RESERVE(&frame->warm_starts, graze_world_warm_starts(world, NULL, 0)));
  frame->warm_starts.count =
      graze_world_warm_starts(world, frame->warm_starts.items, frame->warm_starts.capacity);
  return GRAZE_OK;
}

static bool is_flat(graze_bounds box) {
  graze_vec3 half = gz_bounds_half(box);
  return half.z < FLATNESS * gz_min(half.x, half.y);
}

static bool lies_under(graze_bounds flat, graze_bounds others) {
  graze_vec3 half = gz_bounds_half(flat), other_half = gz_bounds_half(others);
  return gz_bounds_center(flat).z < others.min.z + other_half.z / 4 &&
         half.x * half.y > other_half.x * other_half.y / 2;
}

/// Marks the bodies that are flat and under the others, and sets `ground` and `has_floor`.
static void find_floors(gz_frame *frame) {
  gz_frame_body *bodies = frame->bodies.items;
  graze_bounds upright = gz_bounds_empty();
  double lowest = INFINITY;
  for (size_t i = 0; i < frame->bodies.count; i++) {
    if (bodies[i].look->mesh) {
      graze_bounds box = gz_frame_body_bounds(&bodies[i]);
      bodies[i].floor = is_flat(box) && !bodies[i].shape;
      upright = bodies[i].floor ? upright : gz_bounds_merge(upright, box);
      lowest = gz_min(lowest, box.min.z);
    }
  }
  frame->ground = isfinite(lowest) ? lowest : 0;
  for (size_t i = 0; i < frame->bodies.count; i++) {
    if (bodies[i].floor) {
      graze_bounds box = gz_frame_body_bounds(&bodies[i]);
      bodies[i].floor = upright.min.x <= upright.max.x && lies_under(box, upright);
      frame->has_floor |= bodies[i].floor;
      frame->ground = bodies[i].floor ? gz_max(frame->ground, box.max.z) : frame->ground;
    }
  }
}

static bool uses_mesh(const gz_frame *frame, const graze_mesh *mesh) {
  for (size_t i = frame->bodies.count; i-- > 0;) {
    if (frame->bodies.items[i].look->mesh == mesh) {
      return true;
    }
  }
  return false;
}

/// Once a mesh's last body is removed, only the frames keep it, so it counts as theirs.
static void charge_removed_meshes(const gz_frame *frame, const gz_frame *previous) {
  const graze_mesh *settled = NULL;
  for (size_t i = 0; previous && i < previous->bodies.count; i++) {
    const gz_frame_body *body = &previous->bodies.items[i];
    const graze_mesh *mesh = body->look->mesh;
    if (!mesh || mesh == settled || gz_frame_find(frame, body->id)) {
      continue;
    }
    settled = mesh;
    if (!uses_mesh(frame, mesh)) {
      // Its vertices; and for each triangle, its indices and its share of a tree and of topology.
      size_t bytes = graze_mesh_vertex_count(mesh) * sizeof(graze_vec3) +
                     graze_mesh_triangle_count(mesh) * (size_t)64;
      body->look->bytes += bytes;
      held_bytes += bytes;
    }
  }
}

static size_t own_bytes(const gz_frame *frame) {
  size_t bytes = sizeof *frame + frame->bodies.capacity * sizeof(gz_frame_body) +
                 frame->touches.capacity * sizeof(gz_frame_contact) +
                 frame->approaches.capacity * sizeof(graze_approach) +
                 frame->warm_starts.capacity * sizeof(graze_pair_start);
  for (size_t i = 0; i < frame->touches.count; i++) {
    size_t pairs = graze_contact_get_info(frame->touches.items[i].contact).count;
    bytes += CONTACT_BYTES + pairs * PAIR_BYTES;
  }
  return bytes;
}

static graze_status capture(gz_frame *frame, graze_world *world, const gz_frame *previous) {
  frame->cell_size = graze_world_get_stats(world).cell_size;
  GZ_TRY(capture_bodies(frame, world, previous));
  GZ_TRY(capture_approaches(frame, world));
  GZ_TRY(capture_warm_starts(frame, world));
  return capture_touches(frame, world);
}

graze_status gz_frame_capture(graze_world *world, const gz_frame *previous, gz_frame **frame) {
  gz_frame *made = gz_alloc_zeroed(1, sizeof *made);
  graze_status status = made ? capture(made, world, previous) : gz_out_of_memory();
  if (status != GRAZE_OK) {
    gz_frame_destroy(made);
    return status;
  }
  find_floors(made);
  charge_removed_meshes(made, previous);
  made->bytes = own_bytes(made);
  held_bytes += made->bytes;
  *frame = made;
  return GRAZE_OK;
}
