// A skin: a node's mesh, moved by morph targets and then by the nodes that are its joints.
#ifndef GZ_MODEL_SKIN_H
#define GZ_MODEL_SKIN_H

#include "graze/deform.h"
#include "model/rig.h"

/// A node that the skin needs: the mesh's own, a joint, or one above those.
typedef struct gz_bone {
  uint32_t node;
  int32_t above;     ///< an earlier bone, or -1
  gz_node_map frame; ///< scratch; its pose is in the model
} gz_bone;

typedef struct gz_joint {
  uint32_t bone;
  gz_affine bind; ///< from the mesh to the bone
  gz_affine map;  ///< scratch; from the mesh to the body
} gz_joint;

typedef struct gz_influence {
  uint32_t vertex, joint;
  double weight;
} gz_influence;

/// How far a morph target, whose weight is in `slot`, moves one vertex.
typedef struct gz_shift {
  uint32_t vertex, slot;
  graze_vec3 delta;
} gz_shift;

/// Counted. It holds its own scratch, so one thread at a time may use it.
typedef struct gz_skin {
  atomic_size_t references;
  graze_mesh *mesh; ///< as the file has it
  size_t bone_count, joint_count, influence_count, shift_count;
  gz_bone *bones;
  gz_joint *joints; ///< the first is the mesh's own node, which takes the vertices left over
  gz_influence *influences;
  gz_shift *shifts; ///< target after target
  graze_vec3 *morphed, *posed;
} gz_skin;

/// A skin with room for so many of each, which the caller appends before gz_skin_finish.
/// NULL without memory.
gz_skin *gz_skin_begin(graze_mesh *mesh, size_t bones, size_t joints, size_t influences,
                       size_t shifts);
/// Makes each vertex's weights add up to 1.
void gz_skin_finish(gz_skin *skin);
void gz_skin_release(gz_skin *skin);

/// Whether its nodes and slots are the rig's.
bool gz_skin_fits(const gz_skin *skin, const gz_rig *rig);

/// The vertices in the frame of the mesh's body. They last until the next call.
const graze_vec3 *gz_skin_pose(gz_skin *skin, const gz_rig *rig, double time);

/// The deformer retains both.
graze_status gz_skin_deformer(gz_skin *skin, gz_rig *rig, graze_deformer **deformer);

#endif
