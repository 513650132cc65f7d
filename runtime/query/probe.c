#include "query/probe.h"

#include <float.h>

/// The rounding of a test on a box, as a share of the distance from it.
static const double FAR_ERROR = 0x1p-46;

double gz_box_distance(const gz_box *box, graze_vec3 point) {
  graze_vec3 outside = gz_sub(gz_abs(gz_box_view(box, gz_sub(point, box->center))), box->half);
  return gz_norm(gz_vec_max(outside, gz_vec(0, 0, 0))) * (1 - FAR_ERROR);
}

double gz_box_entry(const gz_box *box, graze_vec3 origin, graze_vec3 direction) {
  graze_vec3 offset = gz_box_view(box, gz_sub(box->center, origin));
  graze_vec3 heading = gz_box_view(box, direction);
  double error = FAR_ERROR * gz_sum_norm(offset), entry = 0, leave = INFINITY;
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
  double error = FAR_ERROR * gz_max(gz_max_norm(bounds.min), gz_max_norm(bounds.max)) + DBL_MIN;
  return (gz_box){gz_bounds_center(bounds),
                  gz_bounds_half(gz_bounds_grow(bounds, error)),
                  {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
}

double gz_box_meets_bounds(const void *context, const gz_box *box) {
  gz_box other = gz_box_of_bounds(*(const graze_bounds *)context);
  graze_vec3 offset = gz_sub(other.center, box->center);
  for (int axis = 0; axis < 3; axis++) {
    graze_vec3 own = box->axes[axis];
    if (fabs(gz_dot(offset, own)) > gz_component(box->half, axis) + gz_box_reach(&other, own) ||
        fabs(gz_component(offset, axis)) >
            gz_component(other.half, axis) + gz_box_reach(box, other.axes[axis])) {
      return INFINITY;
    }
  }
  return 0;
}

gz_box gz_place_node(const gz_placed *placed, const gz_node *node, double margin) {
  const graze_tree *tree = placed->tree;
  const gz_transform *transform = &placed->transform;
  const int16_t *stored = node->rotation;
  graze_quat q = gz_quat_multiply(transform->pose.rotation,
                                  (graze_quat){stored[0], stored[1], stored[2], stored[3]});
  double f = 2 / (q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
  graze_vec3 center = gz_vec(node->center[0], node->center[1], node->center[2]);
  graze_vec3 half = gz_vec(gz_node_half(node, 0), gz_node_half(node, 1), gz_node_half(node, 2));
  half = gz_scale(half, tree->unit);
  double error = margin + FAR_ERROR * gz_sum_norm(half);
  return (gz_box){
      gz_transform_point(transform, gz_add(tree->origin, gz_scale(center, tree->unit))),
      gz_add(half, gz_vec(error, error, error)),
      {{1 - f * (q.y * q.y + q.z * q.z), f * (q.x * q.y + q.w * q.z), f * (q.x * q.z - q.w * q.y)},
       {f * (q.x * q.y - q.w * q.z), 1 - f * (q.x * q.x + q.z * q.z), f * (q.y * q.z + q.w * q.x)},
       {f * (q.x * q.z + q.w * q.y), f * (q.y * q.z - q.w * q.x),
        1 - f * (q.x * q.x + q.y * q.y)}}};
}

static double bound_of(const gz_probe *probe, const gz_node *node) {
  gz_box box = gz_place_node(probe->placed, node, probe->error);
  return probe->bound(probe->context, &box);
}

static void push(gz_probe *probe, const gz_node *node, double bound) {
  probe->stack[probe->height].node = node;
  probe->stack[probe->height].bound = bound;
  probe->height += bound < INFINITY;
}

void gz_probe_begin_with_margin(gz_probe *probe, const gz_placed *placed, double margin,
                                gz_box_bound *bound, const void *context) {
  probe->placed = placed;
  probe->bound = bound;
  probe->context = context;
  probe->error = gz_box_margin(placed) + margin;
  probe->height = 0;
  probe->slot = probe->end = 0;
  const gz_node *root = gz_tree_node(placed->tree, 0);
  push(probe, root, bound_of(probe, root));
}

bool gz_probe_next(gz_probe *probe, double limit, uint32_t *triangle) {
  graze_tree *tree = probe->placed->tree;
  while (probe->slot == probe->end) {
    if (probe->height == 0) {
      return false;
    }
    const gz_node *node = probe->stack[--probe->height].node;
    if (probe->stack[probe->height].bound > limit) {
      continue;
    }
    if (node->count) {
      probe->slot = node->first;
      probe->end = node->first + node->count;
      continue;
    }
    const gz_node *children[2] = {gz_tree_node(tree, node->first),
                                  gz_tree_node(tree, node->first + 1)};
    double bounds[2] = {bound_of(probe, children[0]), bound_of(probe, children[1])};
    int nearer = bounds[1] < bounds[0];
    push(probe, children[!nearer], bounds[!nearer]);
    push(probe, children[nearer], bounds[nearer]);
  }
  *triangle = tree->slot_triangles[probe->slot++];
  return true;
}

static double distance_from_point(const void *context, const gz_box *box) {
  return gz_box_distance(box, *(const graze_vec3 *)context);
}

/// Whether the corners are all farther than `distance` along a direction, or against it.
static bool are_beyond(const graze_vec3 corners[3], graze_vec3 direction, double distance) {
  double a = gz_dot(corners[0], direction), b = gz_dot(corners[1], direction);
  double c = gz_dot(corners[2], direction);
  double least = gz_max(gz_min(a, gz_min(b, c)), -gz_max(a, gz_max(b, c)));
  return least > distance * gz_norm(direction) + 0x1p-1000;
}

/// Any direction gives a true bound. These are cheap, and one of them is mostly close.
static bool is_beyond(const gz_triangle *triangle, graze_vec3 point, double distance) {
  graze_vec3 corners[3];
  for (int i = 0; i < 3; i++) {
    corners[i] = gz_sub(triangle->corners[i], point);
  }
  graze_vec3 normal = gz_cross(gz_sub(corners[1], corners[0]), gz_sub(corners[2], corners[0]));
  return are_beyond(corners, gz_add(gz_add(corners[0], corners[1]), corners[2]), distance) ||
         are_beyond(corners, normal, distance);
}

gz_foot gz_nearest_within(const gz_placed *placed, graze_vec3 point, double limit, double enough) {
  gz_foot best = {.distance = limit, .triangle = UINT32_MAX};
  gz_probe probe;
  gz_probe_begin(&probe, placed, distance_from_point, &point);
  for (uint32_t id; best.distance >= enough && gz_probe_next(&probe, best.distance, &id);) {
    gz_triangle triangle = gz_world_triangle(placed, id);
    if (is_beyond(&triangle, point, best.distance * (1 + FAR_ERROR) + probe.error)) {
      continue;
    }
    gz_nearest nearest = gz_nearest_point_triangle(point, &triangle);
    if (nearest.distance < best.distance ||
        (nearest.distance == best.distance && id < best.triangle)) {
      best = (gz_foot){nearest.distance, nearest.on_b, id};
    }
  }
  return best;
}
