#include "query/traverse/relation.h"

bool gz_relate(const gz_instance *a, const gz_instance *b, gz_relation *relation) {
  const graze_tree *tree_a = a->tree, *tree_b = b->tree;
  double per_unit = 1 / tree_a->unit, scale = tree_b->unit * per_unit;
  graze_vec3 from_a = a->transform.pose.position, from_b = b->transform.pose.position;
  graze_vec3 origin_b = gz_add(gz_rotate(&b->transform, tree_b->origin), gz_sub(from_b, from_a));
  graze_vec3 offset =
      gz_scale(gz_sub(gz_unrotate(&a->transform, origin_b), tree_a->origin), per_unit);

  // As in gz_transform_error, once for the world vertices and twice for the way that `offset` came.
  // The positions themselves are rounded only once, as the last term of a world vertex.
  double near = gz_bounds_reach(tree_a->bounds) + gz_bounds_reach(tree_b->bounds) +
                gz_sum_norm(gz_sub(from_b, from_a));
  double far = gz_sum_norm(from_a) + gz_sum_norm(from_b);
  double world_error = per_unit * (3 * 0x1p-48 * near + 0x1p-52 * far + 0x1p-1020);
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
                    .world_error = (float)world_error,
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
