#include "query/traverse/box.h"

#include <float.h>

double gz_box_distance(const gz_box *box, graze_vec3 point) {
  graze_vec3 outside = gz_sub(gz_abs(gz_box_view(box, gz_sub(point, box->center))), box->half);
  return gz_norm(gz_vec_max(outside, gz_vec(0, 0, 0))) * (1 - GZ_BOX_ERROR);
}

double gz_box_entry(const gz_box *box, graze_vec3 origin, graze_vec3 direction) {
  graze_vec3 offset = gz_box_view(box, gz_sub(box->center, origin));
  graze_vec3 heading = gz_box_view(box, direction);
  double error = GZ_BOX_ERROR * gz_sum_norm(offset), entry = 0, leave = INFINITY;
  for (int axis = 0; axis < 3; axis++) {
    double middle = gz_component(offset, axis), half = gz_component(box->half, axis) + error;
    double rate = gz_component(heading, axis);
    if (fabs(rate) > 0x1p-60) {
      double at_middle = middle / rate, span = half / fabs(rate);
      entry = gz_max(entry, at_middle - span);
      leave = gz_min(leave, at_middle + span);
    } else if (fabs(middle) > half) {
      return INFINITY;
    }
  }
  return entry <= leave ? entry : INFINITY;
}

gz_box gz_box_of_bounds(graze_bounds bounds) {
  double error = GZ_BOX_ERROR * gz_max(gz_max_norm(bounds.min), gz_max_norm(bounds.max)) + DBL_MIN;
  return (gz_box){gz_bounds_center(bounds),
                  gz_bounds_half(gz_bounds_grow(bounds, error)),
                  {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
}

gz_box gz_world_box(const graze_tree *tree, const gz_transform *transform, const gz_node *node,
                    double margin) {
  const int16_t *stored = node->rotation;
  graze_quat q = gz_quat_multiply(transform->pose.rotation,
                                  (graze_quat){stored[0], stored[1], stored[2], stored[3]});
  double f = 2 / (q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
  graze_vec3 center = gz_vec(node->center[0], node->center[1], node->center[2]);
  graze_vec3 half = gz_vec(gz_node_half(node, 0), gz_node_half(node, 1), gz_node_half(node, 2));
  half = gz_scale(half, tree->unit);
  double error = margin + GZ_BOX_ERROR * gz_sum_norm(half);
  return (gz_box){
      gz_transform_point(transform, gz_add(tree->origin, gz_scale(center, tree->unit))),
      gz_add(half, gz_vec(error, error, error)),
      {{1 - f * (q.y * q.y + q.z * q.z), f * (q.x * q.y + q.w * q.z), f * (q.x * q.z - q.w * q.y)},
       {f * (q.x * q.y - q.w * q.z), 1 - f * (q.x * q.x + q.z * q.z), f * (q.y * q.z + q.w * q.x)},
       {f * (q.x * q.z + q.w * q.y), f * (q.y * q.z - q.w * q.x),
        1 - f * (q.x * q.x + q.y * q.y)}}};
}
