/// Bodies: a mesh, or a bare frame, placed in a world. A call on a removed body gives
/// GRAZE_ERROR_STALE. A change shows in queries at once, and in events at the next step.
#ifndef GRAZE_BODY_H
#define GRAZE_BODY_H

#include "graze/mesh.h"
#include "graze/motion.h"
#include "graze/world.h"

/// Immutable and counted, so any number of bodies may share one. See deform.h.
typedef struct graze_deformer graze_deformer;

typedef enum graze_solidity {
  GRAZE_SOLID_IF_CLOSED,
  GRAZE_SOLID_YES, ///< an error for an open mesh
  GRAZE_SOLID_NO,
} graze_solidity;

/// From 0 to 1. All zeros leaves the choice to whoever draws it.
typedef struct graze_color {
  float red, green, blue, alpha;
} graze_color;

/// The body copies the strings, and retains the mesh, the motion and the deformers.
typedef struct graze_body_def {
  graze_mesh *mesh; ///< NULL for a bare frame
  /// Unique among the world's bodies, not empty, and not starting with `#`. NULL gives "body1",
  /// "body2" and so on, by spawn order.
  const char *name;
  graze_pose pose;  ///< in the parent's frame
  graze_vec3 scale; ///< of the mesh alone, not of children; a negative factor mirrors
  graze_body_id parent;
  const char *const *tags; ///< each without its `#`
  size_t tag_count;
  graze_color color;
  graze_motion *motion;
  graze_deformer *const *deformers; ///< the first is applied first
  size_t deformer_count;
  const graze_refit_def *refit; ///< NULL for the world's
  graze_solidity solid;
  bool self_collision;
  void *user_data;
} graze_body_def;

GRAZE_API graze_body_def graze_body_def_default(void);
GRAZE_API graze_status graze_world_spawn(graze_world *world, const graze_body_def *def,
                                         graze_body_id *body);

/// Makes a bare frame a zone: a volume that meets nothing, and gives GRAZE_EVENT_ZONE for the
/// bodies in `watch`. To every rule and query it is still a bare frame.
GRAZE_API graze_status graze_body_make_zone(graze_world *world, graze_body_id frame,
                                            graze_mesh *mesh, graze_selector watch);

/// Removes a body and all below it. The next step gives their contacts an exit.
GRAZE_API graze_status graze_world_remove(graze_world *world, graze_body_id body);

/// Whether it was spawned in this world, and not removed.
GRAZE_API bool graze_body_exists(const graze_world *world, graze_body_id body);

/// A removed body keeps these for as long as events can name it: until the second step after its
/// removal. From then on they give NULL.
GRAZE_API const char *graze_body_name(const graze_world *world, graze_body_id body);
GRAZE_API void *graze_body_user_data(const graze_world *world, graze_body_id body);

/// Its pointers are borrowed, and last until the body is changed or removed.
typedef struct graze_body_info {
  const char *name;
  graze_mesh *mesh;        ///< as it was given; NULL for a bare frame
  graze_mesh *scaled_mesh; ///< the rest shape, in the body's frame
  graze_vec3 scale;
  graze_body_id parent;
  const char *const *tags;
  size_t tag_count;
  graze_color color;
  graze_motion *motion;
  bool solid, self_collision;
  const graze_vec3 *vertices; ///< the present shape, in the body's frame
  size_t vertex_count;
  uint64_t shape_version; ///< 0 until it first deforms; changes whenever the vertices do
  graze_bounds grid_box;  ///< what the grid last held for it, with its sweep and clearance
  graze_mesh *zone;       ///< its volume, if it is a zone
} graze_body_info;

GRAZE_API graze_status graze_body_get_info(const graze_world *world, graze_body_id body,
                                           graze_body_info *info);

/// In the parent's frame.
GRAZE_API graze_status graze_body_pose(const graze_world *world, graze_body_id body,
                                       graze_pose *pose);
GRAZE_API graze_status graze_body_world_pose(graze_world *world, graze_body_id body,
                                             graze_pose *pose);

/// If the body was also set just before the last step, that is an animation: the next step sweeps
/// it from where it was, in a straight line and by the shortest turn. Otherwise it is a jump.
///
/// A built-in motion that starts from the body's pose starts again from this one; keyframes and a
/// caller's motion keep their clock, and take over at the next step. One that has ended is dropped.
GRAZE_API graze_status graze_body_set_pose(graze_world *world, graze_body_id body, graze_pose pose);

/// The same, but always a jump, which is not swept.
GRAZE_API graze_status graze_body_jump_to(graze_world *world, graze_body_id body, graze_pose pose);

/// graze_body_set_pose for each, or for none if it would fail for one.
GRAZE_API graze_status graze_world_set_poses(graze_world *world, const graze_body_id *bodies,
                                             const graze_pose *poses, size_t count);

/// Starts a motion from the present pose and time. NULL leaves the body where it is.
GRAZE_API graze_status graze_body_set_motion(graze_world *world, graze_body_id body,
                                             graze_motion *motion);

/// Keeps the world pose, and treats a motion as graze_body_set_pose does. `parent` may be no body,
/// but not the body itself or one below it.
GRAZE_API graze_status graze_body_set_parent(graze_world *world, graze_body_id body,
                                             graze_body_id parent);

/// The properties that graze_body_set changes: each that is not NULL.
typedef struct graze_body_changes {
  const char *const *tags; ///< replaces them all
  size_t tag_count;
  const graze_color *color;
  const graze_solidity *solid;
  const bool *self_collision;
  void *const *user_data;
  const graze_refit_def *refit;
} graze_body_changes;

/// Makes all of the changes, or none.
GRAZE_API graze_status graze_body_set(graze_world *world, graze_body_id body,
                                      const graze_body_changes *changes);

GRAZE_API graze_status graze_body_to_world(graze_world *world, graze_body_id body, graze_vec3 point,
                                           graze_vec3 *result);
GRAZE_API graze_status graze_body_to_local(graze_world *world, graze_body_id body, graze_vec3 point,
                                           graze_vec3 *result);

// The calls below fail for a bare frame.

/// The doubles for which every answer is exact. `vertices` has room for the body's vertex_count.
GRAZE_API graze_status graze_body_world_vertices(graze_world *world, graze_body_id body,
                                                 graze_vec3 *vertices);

/// The least box around those.
GRAZE_API graze_status graze_body_bounds(graze_world *world, graze_body_id body,
                                         graze_bounds *bounds);

/// The body's tree, built if need be. It is borrowed: retain it to keep it.
GRAZE_API graze_status graze_body_tree(graze_world *world, graze_body_id body, graze_tree **tree);

// Queries on the present state. No rule applies to them.

/// With a equal to b, whether the body collides with itself.
GRAZE_API graze_status graze_body_intersects(graze_world *world, graze_body_id a, graze_body_id b,
                                             bool *intersects);

/// A new reference with all details, in the order of the arguments, or NULL if they are apart.
GRAZE_API graze_status graze_body_contact(graze_world *world, graze_body_id a, graze_body_id b,
                                          graze_contact **contact);

typedef struct graze_separation {
  double distance;             ///< 0 in contact; infinite, with no points, for a hidden body
  graze_vec3 point_a, point_b; ///< in the world; in contact, one point that is in both
} graze_separation;

GRAZE_API graze_status graze_body_distance(graze_world *world, graze_body_id a, graze_body_id b,
                                           graze_separation *separation);

/// Which pairs count, by the rules that hold at the time.
typedef enum graze_pair_filter {
  GRAZE_PAIRS_ALL,
  GRAZE_PAIRS_TESTED, ///< those that are not ignored
  GRAZE_PAIRS_APART,  ///< nor allowed to touch
} graze_pair_filter;

typedef struct graze_nearest_pair {
  graze_body_id a, b; ///< no body, at an infinite distance, if there is no pair
  graze_separation gap;
} graze_nearest_pair;

/// The nearest two different bodies with a mesh, one of each list. Ties go to the earliest spawned
/// of `a`, then of `b`.
GRAZE_API graze_status graze_world_distance(graze_world *world, const graze_body_id *a,
                                            size_t a_count, const graze_body_id *b, size_t b_count,
                                            graze_pair_filter pairs, graze_nearest_pair *nearest);

/// The farthest that a point common to both lies beneath the surface of a solid one; for two
/// surfaces, how far the lesser side of a crossing reaches through. 0 if they touch or are apart.
GRAZE_API graze_status graze_body_depth(graze_world *world, graze_body_id a, graze_body_id b,
                                        double *depth);

/// Whether a world point is on the body's surface or, if it is solid, within it.
GRAZE_API graze_status graze_body_contains(graze_world *world, graze_body_id body, graze_vec3 point,
                                           bool *contains);

#endif
