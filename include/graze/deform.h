/// Deformers: a body's vertices as a function of the time since the deformer was added.
///
/// A body's deformers stack. The first starts from the rest shape, and each of the others from the
/// result of the one before. All work in the body's frame, and angles are in degrees.
#ifndef GRAZE_DEFORM_H
#define GRAZE_DEFORM_H

#include "graze/body.h"
#include "graze/refit.h"

typedef enum graze_region_kind {
  GRAZE_REGION_ALL,
  GRAZE_REGION_BOX,
  GRAZE_REGION_SPHERE,
} graze_region_kind;

/// The vertices that a deformer moves, chosen by their rest positions. It is closed.
typedef struct graze_region {
  graze_region_kind kind;
  graze_bounds box;
  graze_vec3 center; ///< of a sphere
  double radius;
  double falloff; ///< the effect fades smoothly to nothing over this distance inside the border
} graze_region;

/// Below, s is a vertex's distance from `origin` along `axis`.
typedef enum graze_deformation_kind {
  GRAZE_DEFORM_CUSTOM, ///< whatever graze_deformer_def.apply does
  /// Moves along `direction` by amplitude · sin(360° · (s / wavelength - time / period) + phase).
  GRAZE_DEFORM_WAVE,
  /// Curls the span from s = `from` to `to` toward `direction`, by `angle` in all.
  GRAZE_DEFORM_BEND,
  /// Turns that span about the axis, its one end by `angle` against the other.
  GRAZE_DEFORM_TWIST,
  /// Multiplies s by `factor`. With a `bulge` of 1, it widens across the axis to keep its volume.
  GRAZE_DEFORM_SQUASH,
  /// Moves along `direction` by depth · (1 - d² / radius²)², where d, the distance of the vertex's
  /// rest position from `origin`, is under `radius`.
  GRAZE_DEFORM_DENT,
  /// Adds weight · (target - rest position).
  GRAZE_DEFORM_MORPH,
} graze_deformation_kind;

/// A deformer's numbers at one moment. Each kind reads those that it names.
typedef struct graze_deformation {
  graze_deformation_kind kind;
  graze_region region;
  graze_vec3 origin;
  graze_vec3 axis, direction; ///< of any length but zero
  double amplitude, wavelength, phase;
  double period; ///< infinite for a wave that stands still
  double angle;
  double from, to; ///< infinite for the ends of the rest shape's box
  double factor, bulge;
  double radius, depth;
  double weight;
} graze_deformation;

/// Some of a body's vertices, for a deformer to move.
typedef struct graze_vertex_batch {
  graze_vec3 *positions; ///< `count` of them, to be changed in place
  const uint32_t *ids;   ///< which vertex each is; NULL if they are all of the body's, in order
  size_t count;
  const graze_vec3 *rest; ///< the whole rest shape, by id
  graze_vec3 scale;       ///< the body's, which `rest` and `positions` already have
} graze_vertex_batch;

/// The functions run on the stepping thread, and fail through graze_fail. To follow the shape
/// between steps, a world calls them for any time within the step, and for any of the vertices.
typedef struct graze_deformer_def {
  graze_deformation deformation;
  /// For a morph: the mesh's vertices in another shape, before the body's scale. They are copied.
  const graze_vec3 *target;
  size_t vertex_count; ///< that a body must have; 0 for any, but not for a morph

  void *state;
  /// Changes a copy of `deformation` to what it is at `time`, all but its kind. May be NULL.
  graze_status (*vary)(void *state, double time, graze_deformation *deformation);
  /// For GRAZE_DEFORM_CUSTOM. A vertex's result must not depend on what else is in the batch.
  graze_status (*apply)(void *state, double time, const graze_vertex_batch *batch);
  /// Whether `apply` does the same at both times, so that a step may skip it. May be NULL.
  bool (*is_still)(void *state, double from, double to);
  void (*destroy)(void *state); ///< may be NULL
  /// The first time after `time` at which the vertices' paths may bend sharply or jump, or
  /// infinity. It only makes following them quicker, and may be NULL.
  double (*next_corner)(void *state, double time);
  double duration; ///< after which `vary` and `apply` change nothing more; 0 if they never stop
  /// Fails for a body that it doesn't suit. `mesh` has the body's `scale` already. May be NULL.
  graze_status (*check_mesh)(void *state, const graze_mesh *mesh, graze_vec3 scale);
} graze_deformer_def;

GRAZE_API graze_deformer_def graze_deformer_def_default(graze_deformation_kind kind);

/// On success the deformer owns def->state.
GRAZE_API graze_status graze_deformer_create(const graze_deformer_def *def,
                                             graze_deformer **deformer);

/// Stored shapes, as a cloth simulation bakes them.
typedef struct graze_frames_def {
  const graze_vec3 *const
      *frames; ///< each one's positions, before the body's scale; all are copied
  size_t frame_count, vertex_count;
  double fps;
  bool loop; ///< jump back to the first frame on reaching the last, which otherwise holds
} graze_frames_def;

/// Adds (frame - rest position), going in a straight line from each frame to the next. It refuses a
/// body whose edges are in all over three times as long, or as short, in every frame.
GRAZE_API graze_status graze_deformer_frames(const graze_frames_def *def,
                                             graze_deformer **deformer);

GRAZE_API graze_deformer *graze_deformer_retain(graze_deformer *deformer);
/// Drops a reference. NULL is allowed.
GRAZE_API void graze_deformer_release(graze_deformer *deformer);

typedef enum graze_deformer_use {
  GRAZE_DEFORMER_UNUSED,  ///< it has not been applied
  GRAZE_DEFORMER_MISSED,  ///< no vertex has ever been in its region, and for a dent in its radius
  GRAZE_DEFORMER_REACHED, ///< one has, of some body
} graze_deformer_use;

/// One that has only missed has tested nothing: the mesh is too coarse, or the region misplaced.
GRAZE_API graze_deformer_use graze_deformer_get_use(const graze_deformer *deformer);

// The calls below fail for a bare frame. A body gets vertices and a tree of its own with the first
// of them that may change its shape.

/// Puts a deformer on top of the body's others, with its clock at 0. It acts from the next step.
GRAZE_API graze_status graze_body_add_deformer(graze_world *world, graze_body_id body,
                                               graze_deformer *deformer);

/// Replaces them all. With none, the next step takes the body back to its rest shape.
GRAZE_API graze_status graze_body_set_deformers(graze_world *world, graze_body_id body,
                                                graze_deformer *const *deformers, size_t count);

/// Puts `with` in the place of `deformer`, and leaves the others and their clocks alone. If
/// `deformer` is NULL, `with` goes beneath them all; if `with` is NULL, nothing takes the place.
GRAZE_API graze_status graze_body_replace_deformer(graze_world *world, graze_body_id body,
                                                   graze_deformer *deformer, graze_deformer *with);

/// Applies the body's deformers now, as a jump: for one whose state has changed between steps.
GRAZE_API graze_status graze_body_apply_deformers(graze_world *world, graze_body_id body);

/// With `ids` NULL, `count` is the body's vertex count. Deformers start from these positions from
/// now on, and those that are already acting move them at once. As with graze_body_set_pose, it is
/// swept if the body's vertices were also set just before the last step.
GRAZE_API graze_status graze_body_set_vertices(graze_world *world, graze_body_id body,
                                               const graze_vec3 *positions, const uint32_t *ids,
                                               size_t count);

/// The same, but always a jump, which is not swept.
GRAZE_API graze_status graze_body_jump_vertices(graze_world *world, graze_body_id body,
                                                const graze_vec3 *positions, const uint32_t *ids,
                                                size_t count);

GRAZE_API graze_status graze_body_get_refit(const graze_world *world, graze_body_id body,
                                            graze_refit_def *def);
GRAZE_API graze_status graze_body_set_refit(graze_world *world, graze_body_id body,
                                            const graze_refit_def *def);

/// What the last change of the body's vertices did to its tree. All zeros if it had no tree built.
GRAZE_API graze_status graze_body_last_refit(const graze_world *world, graze_body_id body,
                                             graze_refit_result *result);

#endif
