// A frame: what one step of a world looked like. It outlives the world, and shares with the frame
// before it whatever did not change. Everything that the viewer shows comes from frames, so looking
// at one cannot change a run.
#ifndef GZ_VIEWER_FRAME_H
#define GZ_VIEWER_FRAME_H

#include "base/memory.h"
#include "geometry/transform.h"
#include "graze/body.h"

/// What seldom changes about a body.
typedef struct gz_look {
  size_t references, bytes;
  graze_mesh *mesh; ///< the rest shape; NULL for a bare frame
  graze_color color;
  bool zone; ///< `mesh` is only its volume
  uint32_t parent;
  bool solid;
  size_t tag_count;
  char words[]; ///< the name and then each tag, each ending with a zero
} gz_look;

/// The vertices of a body that has deformed.
typedef struct gz_frame_shape {
  size_t references, bytes;
  uint64_t version; ///< the body's
  uint64_t serial;  ///< of this copy, from 1, among all worlds
  graze_bounds bounds;
  graze_vec3 vertices[];
} gz_frame_shape;

/// A body is known by its place in spawn order, which is its id's generation.
typedef struct gz_frame_body {
  uint32_t id, index;
  bool touching; ///< it is in a contact
  bool smaller;  ///< than a body that it touches, or is near
  bool hollow;   ///< a smaller body is inside it, so it is drawn clear
  bool near;     ///< it is within a clearance
  bool floor;    ///< it is flat, and lies under the others
  bool hidden;   ///< the user has put it away; the viewer sets this before it draws
  gz_look *look;
  gz_frame_shape *shape; ///< NULL while it is at rest
  graze_pose pose;       ///< in the world
  graze_bounds grid_box;
} gz_frame_body;

typedef struct gz_frame_contact {
  graze_contact *contact;
  bool passed; ///< it began and ended since the step before
} gz_frame_contact;

typedef struct gz_frame {
  GZ_ARRAY(gz_frame_body) bodies; ///< in spawn order
  GZ_ARRAY(gz_frame_contact) touches;
  GZ_ARRAY(graze_approach) approaches;
  GZ_ARRAY(graze_pair_start) warm_starts;
  double cell_size;
  double ground; ///< the top of the highest floor, or else the bottom of the lowest body
  bool has_floor;
  size_t bytes;
} gz_frame;

/// Records the last step of a world. `previous` is an earlier frame of that world, or NULL.
graze_status gz_frame_capture(graze_world *world, const gz_frame *previous, gz_frame **frame);
/// NULL is allowed.
void gz_frame_destroy(gz_frame *frame);

/// The memory that all frames hold.
size_t gz_frames_bytes(void);

/// NULL if there is no such body.
gz_frame_body *gz_frame_find(const gz_frame *frame, uint32_t id);

/// The contact of two bodies in either order: the one that lasts, or else one that passed; or NULL.
graze_contact *gz_frame_contact_of(const gz_frame *frame, uint32_t a, uint32_t b);

// These are for a body with a mesh.

static inline const graze_vec3 *gz_frame_body_vertices(const gz_frame_body *body) {
  return body->shape ? body->shape->vertices : graze_mesh_vertices(body->look->mesh);
}

static inline graze_bounds gz_frame_body_local_bounds(const gz_frame_body *body) {
  return body->shape ? body->shape->bounds : graze_mesh_bounds(body->look->mesh);
}

/// In the world. It is loose for a turned body.
static inline graze_bounds gz_frame_body_bounds(const gz_frame_body *body) {
  gz_transform transform = gz_transform_of(body->pose);
  return gz_transform_bounds(&transform, gz_frame_body_local_bounds(body));
}

#endif
