#include "query/relation.h"

bool gz_relate(const gz_placed *a, const gz_placed *b, gz_relation *relation) {
  const graze_tree *tree_a = a->tree, *tree_b = b->tree;
  double per_unit = 1 / tree_a->unit, scale = tree_b->unit * per_unit;
  graze_vec3 origin_b = gz_transform_point(&b->transform, tree_b->origin);
  graze_vec3 offset =
      gz_scale(gz_sub(gz_untransform_point(&a->transform, origin_b), tree_a->origin), per_unit);

  // Once for the world vertices, and twice for the way that `offset` came.
  double world_error = 3 * per_unit *
                       (gz_transform_error(&a->transform, tree_a->bounds) +
                        gz_transform_error(&b->transform, tree_b->bounds));
  // A centre c has |c| <= √3·reach. Each coordinate of matrix·c + offset is off by at most
  // 5u·scale·|c| + 4u·|offset|, which over three axes gives the terms below.
  double reach_b = scale * tree_b->reach;
  double slack = world_error + GZ_ROUNDOFF * (16 * reach_b + 5 * gz_length(offset));

  graze_quat turn =
      gz_quat_multiply(gz_conjugate(a->transform.pose.rotation), b->transform.pose.rotation);
  *relation =
      (gz_relation){.rotation = {(float)turn.x, (float)turn.y, (float)turn.z, (float)turn.w},
                    .offset = {(float)offset.x, (float)offset.y, (float)offset.z},
                    .scale = (float)scale,
                    .slack = (float)slack,
                    .vertex_error_a = GZ_ROUNDOFF * tree_a->reach,
                    .vertex_error_b = GZ_ROUNDOFF * (float)reach_b};
  for (int axis = 0; axis < 3; axis++) {
    graze_vec3 axis_a = gz_transform_axis(&a->transform, axis);
    graze_vec3 row = gz_scale(gz_unrotate(&b->transform, axis_a), scale);
    relation->matrix[axis][0] = (float)row.x;
    relation->matrix[axis][1] = (float)row.y;
    relation->matrix[axis][2] = (float)row.z;
  }
  return slack < 16;
}
