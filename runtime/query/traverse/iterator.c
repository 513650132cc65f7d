#include "query/traverse/iterator.h"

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

double gz_box_meets_face(const void *context, const gz_box *box) {
  const gz_face *face = context;
  graze_bounds seen = gz_bounds_empty();
  for (int i = 0; i < 3; i++) {
    seen = gz_bounds_add(seen, gz_box_view(box, gz_sub(face->triangle.corners[i], box->center)));
  }
  double height = gz_dot(gz_sub(box->center, face->triangle.corners[0]), face->normal);
  return gz_bounds_overlap(seen, (graze_bounds){gz_scale(box->half, -1), box->half}) &&
                 fabs(height) <= gz_box_reach(box, face->normal)
             ? 0
             : INFINITY;
}

double gz_box_from_point(const void *context, const gz_box *box) {
  return gz_box_distance(box, *(const graze_vec3 *)context);
}

static double bound_of(const gz_iterator *iterator, const gz_node *node) {
  gz_box box =
      gz_world_box(iterator->instance->tree, &iterator->instance->transform, node, iterator->error);
  return iterator->bound(iterator->context, &box);
}

static void push(gz_iterator *iterator, const gz_node *node, double bound) {
  assert(iterator->height <= GZ_MAX_DEPTH);
  iterator->stack[iterator->height].node = node;
  iterator->stack[iterator->height].bound = bound;
  iterator->height += bound < INFINITY;
}

void gz_iterator_begin_with_margin(gz_iterator *iterator, const gz_instance *instance,
                                   double margin, gz_box_bound *bound, const void *context) {
  iterator->instance = instance;
  iterator->bound = bound;
  iterator->context = context;
  iterator->wanted = NULL;
  iterator->error = gz_box_margin(instance) + margin;
  iterator->height = 0;
  iterator->slot = iterator->end = 0;
  const gz_node *root = gz_tree_node(instance->tree, 0);
  push(iterator, root, bound_of(iterator, root));
}

static bool next_triangle(gz_iterator *iterator, double limit, uint32_t *triangle) {
  graze_tree *tree = iterator->instance->tree;
  while (iterator->slot == iterator->end) {
    if (iterator->height == 0) {
      return false;
    }
    const gz_node *node = iterator->stack[--iterator->height].node;
    if (iterator->stack[iterator->height].bound > limit) {
      continue;
    }
    if (node->count) {
      iterator->slot = node->first;
      iterator->end = node->first + node->count;
      continue;
    }
    const gz_node *children[2] = {gz_tree_node(tree, node->first),
                                  gz_tree_node(tree, node->first + 1)};
    double bounds[2] = {bound_of(iterator, children[0]), bound_of(iterator, children[1])};
    int nearer = bounds[1] < bounds[0];
    push(iterator, children[!nearer], bounds[!nearer]);
    push(iterator, children[nearer], bounds[nearer]);
  }
  *triangle = tree->slot_triangles[iterator->slot++];
  return true;
}

bool gz_iterator_next(gz_iterator *iterator, double limit, uint32_t *triangle) {
  while (next_triangle(iterator, limit, triangle)) {
    if (!iterator->wanted || iterator->wanted[*triangle]) {
      return true;
    }
  }
  return false;
}
