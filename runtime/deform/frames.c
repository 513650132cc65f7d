// A deformer that plays stored frames. Each vertex goes from one to the next in a straight line.
#include <string.h>

#include "base/memory.h"
#include "deform/deformer.h"
#include "mesh/mesh.h"
#include "motion/curve.h"

/// Each frame and each repeat is a breakpoint for sweeps, so a step must hold a bounded number.
static const double MOST_FPS = 1e6, SHORTEST_LAP = 0.001;
/// How much longer or shorter a body's edges may be in all, in the frame that fits it best.
static const double MOST_STRETCH = 3;

typedef struct frames {
  gz_curve keys; ///< its times alone, which count frames
  gz_clock clock;
  size_t vertex_count;
  graze_vec3 *positions; ///< frame by frame
} frames;

static const graze_vec3 *frame_at(const frames *played, size_t frame) {
  return &played->positions[frame * played->vertex_count];
}

/// What the deformers before it did to a vertex is kept, as with a morph.
static graze_status apply(void *state, double time, const graze_vertex_batch *batch) {
  const frames *played = state;
  gz_curve_segment segment = gz_curve_segment_at(&played->keys, played->clock, time);
  const graze_vec3 *from = frame_at(played, segment.from), *to = frame_at(played, segment.to);
  double fraction = segment.from == segment.to ? 0 : gz_curve_fraction(&segment, time);
  graze_vec3 scale = batch->scale;
  for (size_t i = 0; i < batch->count; i++) {
    size_t vertex = batch->ids ? batch->ids[i] : i;
    graze_vec3 at = gz_lerp(from[vertex], to[vertex], fraction);
    batch->positions[i] = gz_add(gz_vec(at.x * scale.x, at.y * scale.y, at.z * scale.z),
                                 gz_sub(batch->positions[i], batch->rest[vertex]));
  }
  return GRAZE_OK;
}

static bool is_still(void *state, double from, double to) {
  const frames *played = state;
  return gz_min(from, to) >= gz_clock_end(played->clock);
}

static double next_corner(void *state, double time) {
  const frames *played = state;
  return gz_curve_next_breakpoint(&played->keys, played->clock, time);
}

static double edge_length(const graze_mesh *mesh, const graze_vec3 *vertices, graze_vec3 scale) {
  double length = 0;
  for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++) {
    size_t next = i % 3 == 2 ? i - 2 : i + 1;
    graze_vec3 edge = gz_sub(vertices[mesh->indices[i]], vertices[mesh->indices[next]]);
    length += gz_length(gz_vec(edge.x * scale.x, edge.y * scale.y, edge.z * scale.z));
  }
  return length;
}

/// Frames in another unit than the mesh, or with their vertices in another order, would give a
/// shape that nobody meant. Both show in the lengths of the edges.
static graze_status check_mesh(void *state, const graze_mesh *mesh, graze_vec3 scale) {
  const frames *played = state;
  double rest = edge_length(mesh, mesh->vertices, gz_vec(1, 1, 1));
  for (size_t frame = 0; frame < played->keys.count; frame++) {
    double length = edge_length(mesh, frame_at(played, frame), scale);
    if (length <= MOST_STRETCH * rest && rest <= MOST_STRETCH * length) {
      return GRAZE_OK;
    }
  }
  return graze_fail(GRAZE_ERROR_ARGUMENT,
                    "the frames make the mesh's edges %.3g times as long: they need its scale, and "
                    "its order of vertices",
                    edge_length(mesh, played->positions, scale) / rest);
}

static void destroy(void *state) {
  frames *played = state;
  gz_free(played->keys.times);
  gz_free(played->positions);
  gz_free(played);
}

static graze_status check_def(const graze_frames_def *def) {
  if (def->frame_count < 2 || def->vertex_count == 0) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "there must be at least two frames, and a vertex");
  }
  if (!(def->fps > 0 && def->fps <= MOST_FPS)) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "fps must be above 0 and at most %g, but is %g",
                      MOST_FPS, def->fps);
  }
  if (def->loop && (double)(def->frame_count - 1) / def->fps < SHORTEST_LAP) {
    return graze_fail(GRAZE_ERROR_ARGUMENT,
                      "the frames are too short to loop: a lap must take at least %g s",
                      SHORTEST_LAP);
  }
  for (size_t frame = 0; frame < def->frame_count; frame++) {
    for (size_t i = 0; i < def->vertex_count; i++) {
      if (!gz_within_limits(def->frames[frame][i])) {
        return gz_refuse_vertex(def->frames[frame][i], GRAZE_ERROR_ARGUMENT);
      }
    }
  }
  return GRAZE_OK;
}

static graze_status copy_frames(const graze_frames_def *def, frames *played) {
  size_t size = def->vertex_count * sizeof(graze_vec3);
  *played = (frames){
      .keys = {.count = def->frame_count, .times = gz_alloc(def->frame_count, sizeof(double))},
      .clock = {.speed = def->fps, .duration = (double)(def->frame_count - 1), .loop = def->loop},
      .vertex_count = def->vertex_count,
      .positions = gz_alloc(def->frame_count, size)};
  if (!played->keys.times || !played->positions) {
    return gz_out_of_memory();
  }
  for (size_t frame = 0; frame < def->frame_count; frame++) {
    played->keys.times[frame] = (double)frame;
    memcpy(&played->positions[frame * def->vertex_count], def->frames[frame], size);
  }
  return GRAZE_OK;
}

graze_status graze_deformer_frames(const graze_frames_def *def, graze_deformer **deformer) {
  GZ_TRY(check_def(def));
  frames *played = gz_alloc(1, sizeof *played);
  if (!played) {
    return gz_out_of_memory();
  }
  graze_status status = copy_frames(def, played);
  graze_deformer_def made = graze_deformer_def_default(GRAZE_DEFORM_CUSTOM);
  made.vertex_count = def->vertex_count;
  made.state = played;
  made.apply = apply;
  made.is_still = is_still;
  made.next_corner = next_corner;
  made.duration = def->loop ? 0 : gz_clock_end(played->clock);
  made.check_mesh = check_mesh;
  made.destroy = destroy;
  status = status == GRAZE_OK ? graze_deformer_create(&made, deformer) : status;
  if (status != GRAZE_OK) {
    destroy(played);
  }
  return status;
}
