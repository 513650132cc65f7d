// A skin that follows a rig, as a body's deformer.
#include <stdlib.h>

#include "base/status.h"
#include "model/skin.h"

typedef struct playing_skin {
  gz_skin *skin;
  gz_rig *rig;
} playing_skin;

/// What the deformers before it did to a vertex is kept, so its place in the stack is free.
static graze_status apply(void *state, double time, const graze_vertex_batch *batch) {
  const playing_skin *playing = state;
  const graze_vec3 *posed = gz_skin_pose(playing->skin, playing->rig, time);
  for (size_t i = 0; i < batch->count; i++) {
    size_t vertex = batch->ids ? batch->ids[i] : i;
    batch->positions[i] = gz_add(posed[vertex], gz_sub(batch->positions[i], batch->rest[vertex]));
  }
  return GRAZE_OK;
}

static bool is_still(void *state, double from, double to) {
  const playing_skin *playing = state;
  return gz_min(from, to) >= gz_clock_end(playing->rig->clock);
}

static double next_corner(void *state, double time) {
  const gz_rig *rig = ((const playing_skin *)state)->rig;
  double corner = INFINITY;
  for (uint32_t slot = 0; slot < rig->slot_count; slot++) {
    corner = rig->curves[slot]
                 ? gz_min(corner, gz_curve_next_breakpoint(rig->curves[slot], rig->clock, time))
                 : corner;
  }
  return corner;
}

static void destroy(void *state) {
  playing_skin *playing = state;
  gz_skin_release(playing->skin);
  gz_rig_release(playing->rig);
  free(playing);
}

graze_status gz_skin_deformer(gz_skin *skin, gz_rig *rig, graze_deformer **deformer) {
  playing_skin *playing = malloc(sizeof *playing);
  if (!playing) {
    return gz_out_of_memory();
  }
  atomic_fetch_add(&skin->references, 1);
  *playing = (playing_skin){skin, gz_rig_retain(rig)};
  graze_deformer_def def = graze_deformer_def_default(GRAZE_DEFORM_CUSTOM);
  def.vertex_count = graze_mesh_vertex_count(skin->mesh);
  def.state = playing;
  def.apply = apply;
  def.is_still = is_still;
  def.next_corner = next_corner;
  def.duration = gz_rig_duration(rig);
  def.destroy = destroy;
  graze_status status = graze_deformer_create(&def, deformer);
  if (status != GRAZE_OK) {
    destroy(playing);
  }
  return status;
}
