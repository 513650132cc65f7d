#include "query/round/elements.h"

void gz_place_part(gz_element *element, const gz_round_part *part, const gz_transform *transform) {
  gz_place_round(&element->placed, &part->round, transform);
  gz_set_whole_piece(&element->piece, &element->placed);
  element->part = part;
  element->triangle = part->first_triangle;
}

void gz_place_element(gz_element *element, const gz_instance *instance, uint32_t triangle) {
  const gz_round_part *part = gz_part_drawn_by(instance, triangle);
  if (part) {
    gz_place_part(element, part, &instance->transform);
  } else {
    gz_set_flat_piece(&element->piece, gz_world_face(instance, triangle));
    element->part = NULL;
    element->triangle = triangle;
  }
}

/// Building a round mesh's tree builds these too.
static graze_tree *tree_of(graze_mesh *hidden) {
  graze_tree *tree = atomic_load(&hidden->shared_tree);
  assert(tree && gz_tree_is_built(tree));
  return tree;
}

bool gz_flat_instance(const gz_instance *instance, gz_instance *flat) {
  const gz_round_parts *parts = gz_round_parts_of(instance);
  if (parts && !parts->flat) {
    return false;
  }
  *flat = *instance;
  flat->tree = parts ? tree_of(parts->flat) : instance->tree;
  return true;
}

static double size_of(const graze_mesh *mesh) {
  return gz_max_norm(gz_sub(mesh->bounds.max, mesh->bounds.min));
}

double gz_smaller_mesh_size(const graze_mesh *a, const graze_mesh *b) {
  double size_a = size_of(a), size_b = size_of(b);
  // A deforming mesh may rest as a mere point.
  return gz_max(gz_min(size_a, size_b), 0x1p-20 * gz_max(size_a, size_b));
}

double gz_tolerance_bound(const gz_instance *a, const gz_instance *b) {
  return 4 * GZ_LOOSE_SHARE * gz_smaller_size(a, b) + 2 * (gz_box_margin(a) + gz_box_margin(b));
}

double gz_round_error(const gz_instance *a, const gz_instance *b) {
  return 2 * GZ_LOOSE_SHARE * gz_min(gz_least_radius(a, b), gz_smaller_size(a, b));
}

uint32_t gz_drawn_triangle(const gz_instance *instance, const gz_round_part *part,
                           graze_vec3 point) {
  double least = INFINITY;
  uint32_t nearest = part->first_triangle;
  gz_iterator iterator;
  gz_iterator_begin(&iterator, instance, gz_box_from_point, &point);
  for (uint32_t id; gz_iterator_next(&iterator, least, &id);) {
    if (id - part->first_triangle < part->triangle_count) {
      gz_triangle triangle = gz_world_triangle(instance, id);
      double distance = gz_nearest_point_triangle(point, &triangle).distance;
      if (distance < least || (distance == least && id < nearest)) {
        least = distance;
        nearest = id;
      }
    }
  }
  return nearest;
}

graze_triangle_pair gz_drawn_pair(const gz_instance *const instances[2], const gz_element *a,
                                  const gz_element *b, const gz_piece_gap *gap) {
  return (graze_triangle_pair){
      a->part ? gz_drawn_triangle(instances[0], a->part, gap->on_a) : a->triangle,
      b->part ? gz_drawn_triangle(instances[1], b->part, gap->on_b) : b->triangle};
}

void gz_elements_begin(gz_element_iterator *elements, const gz_instance *instance,
                       gz_element_kinds kinds, gz_box_bound *bound, const void *context) {
  elements->instance = instance;
  elements->bound = bound;
  elements->context = context;
  elements->left = kinds;
  elements->next_part = 0;
  elements->in_tree = false;
}

static void enter_tree(gz_element_iterator *elements, bool skeleton, double margin) {
  elements->in_tree = true;
  elements->in_skeleton = skeleton;
  gz_iterator_begin_with_margin(&elements->iterator, &elements->indexed, margin, elements->bound,
                                elements->context);
}

bool gz_elements_next(gz_element_iterator *elements, double limit, uint32_t *triangle) {
  const gz_instance *instance = elements->instance;
  const gz_round_parts *parts = gz_round_parts_of(instance);
  uint32_t id;
  while (!elements->in_tree || !gz_iterator_next(&elements->iterator, limit, &id)) {
    elements->in_tree = false;
    if (parts && elements->left & GZ_ROUND_PARTS && !parts->skeleton &&
        elements->next_part < parts->count) {
      *triangle = parts->parts[elements->next_part++].first_triangle;
      return true;
    }
    if (parts && elements->left & GZ_ROUND_PARTS && parts->skeleton) {
      elements->left &= GZ_TRIANGLES;
      elements->indexed =
          (gz_instance){.tree = tree_of(parts->skeleton), .transform = instance->transform};
      enter_tree(elements, true, parts->skeleton_margin + gz_box_margin(instance));
    } else if (elements->left & GZ_TRIANGLES && gz_flat_instance(instance, &elements->indexed)) {
      elements->left = 0;
      enter_tree(elements, false, 0);
    } else {
      return false;
    }
  }
  *triangle = parts && elements->in_skeleton ? parts->parts[id].first_triangle
                                             : gz_own_triangle(instance, id);
  return true;
}

/// Along the box's axes and the foot's normal, and from the foot's height.
static double height_of_box(const gz_round *round, const gz_box *box, const gz_round_foot *foot) {
  graze_vec3 offset = gz_sub(box->center, round->center);
  double ratio = foot->height < 0 ? round->most_stretch / round->least_stretch : 1;
  double height = gz_max(foot->height * ratio - gz_norm(box->half),
                         gz_dot(offset, foot->normal) - gz_box_reach(box, foot->normal) -
                             gz_round_reach(round, foot->normal));
  for (int axis = 0; axis < 3; axis++) {
    double along = gz_dot(offset, box->axes[axis]);
    height =
        gz_max(height, fabs(along) - gz_component(box->half, axis) -
                           gz_round_reach(round, gz_scale(box->axes[axis], along < 0 ? -1 : 1)));
  }
  return height;
}

static double rounding_of(const gz_round *round, const gz_box *box) {
  return GZ_BOX_ERROR * (gz_sum_norm(round->center) + gz_sum_norm(box->center) + round->radius +
                         round->half_height + round->ring_radius);
}

double gz_box_height(const void *round, const gz_box *box) {
  gz_round_foot foot = gz_round_foot_of(round, box->center);
  return height_of_box(round, box, &foot) - rounding_of(round, box);
}

double gz_box_surface_gap(const void *round, const gz_box *box) {
  gz_round_foot foot = gz_round_foot_of(round, box->center);
  double gap =
      foot.height > 0 ? height_of_box(round, box, &foot) : -foot.height - gz_norm(box->half);
  return gap - rounding_of(round, box);
}

static graze_status walk_part(gz_context *context, gz_element_walk *walk, int side,
                              const gz_element *own) {
  const gz_instance *a = walk->instances[0], *b = walk->instances[1], *other = side ? a : b;
  double size = gz_smaller_size(a, b), slack = gz_tolerance_bound(a, b);
  gz_element_iterator elements;
  gz_elements_begin(&elements, other, gz_partners_of(side), gz_box_surface_gap, &own->placed);
  for (uint32_t id; walk->limit >= 0 && gz_elements_next(&elements, walk->limit + slack, &id);) {
    gz_element partner;
    gz_place_element(&partner, other, id);
    const gz_element *first = side ? &partner : own, *second = side ? own : &partner;
    GZ_TRY(
        walk->visit(walk, first, second, gz_tolerance_of(&first->piece, &second->piece, size, 0)));
    GZ_TRY(++context->triangle_tests % 4096 ? GRAZE_OK : gz_check_interrupt());
  }
  return GRAZE_OK;
}

graze_status gz_walk_elements(gz_context *context, gz_element_walk *walk) {
  for (int side = 0; side < 2; side++) {
    const gz_round_parts *parts = gz_round_parts_of(walk->instances[side]);
    const gz_round_parts *others = gz_round_parts_of(walk->instances[!side]);
    if (!parts || (side == 1 && others && !others->flat)) {
      continue;
    }
    for (uint32_t i = 0; i < parts->count && walk->limit >= 0; i++) {
      gz_element own;
      gz_place_part(&own, &parts->parts[i], &walk->instances[side]->transform);
      GZ_TRY(walk_part(context, walk, side, &own));
    }
  }
  return GRAZE_OK;
}
