// The pairs of a workcell. The rules are asked once, what is out of reach is left out, and a pair
// that the joints don't move is settled on the spot.
#include "base/sort.h"
#include "robot/check/exact.h"
#include "robot/check/layout.h"

enum {
  GROUP_SIZE = 12, ///< more obstacles than this get a box around them
  CODE_BITS = 10,  ///< of each coordinate, in a Morton code
};

/// A float pose gains at most 64 roundings of 2⁻²⁴ from a joint: its sine and cosine, its origin's
/// entries, and two products of matrices. Placing the parts, relating them, and a dot product with
/// a point are worth four joints more. All of that moves a point in proportion to its extent.
static const double JOINT_ERROR = 0x1p-18;
/// The same for the world's doubles, in proportion to the coordinates.
static const double DOUBLE_ERROR = 0x1p-46;
/// Past this extent, squares could overflow.
static const double MOST_EXTENT = 0x1p40;

/// The bodies with a mesh that stand still.
typedef struct obstacles {
  gz_key_list order;   ///< each one's Morton code and slot, sorted
  gz_key_list chosen;  ///< those that one part may meet
  graze_bounds *boxes; ///< by slot, in the world
} obstacles;

/// False if the rules leave nothing to report.
static bool is_tested(const gz_layout *layout, uint32_t a, uint32_t b, gz_part_pair *pair) {
  const graze_world *world = layout->model->world;
  gz_pair_rule rule =
      gz_pair_rule_at(&world->rules, gz_body_at(layout->bodies, a), gz_body_at(layout->bodies, b),
                      (double)gz_present_step(world));
  pair->allows = rule.allows || rule.by_regions;
  pair->by_regions = rule.by_regions;
  pair->allowed_depth = rule.allowed_depth;
  return !rule.ignored && !(rule.allows && rule.allowed_depth == INFINITY);
}

static graze_status ensure_regions(const gz_layout *layout, uint32_t a, uint32_t b,
                                   const gz_part_pair *pair) {
  GZ_TRY(pair->by_regions ? gz_ensure_regions(gz_body_at(layout->bodies, a)) : GRAZE_OK);
  return pair->by_regions ? gz_ensure_regions(gz_body_at(layout->bodies, b)) : GRAZE_OK;
}

static graze_status add_pair(gz_workcell *cell, gz_part_pair pair) {
  const gz_cell_part *a = &cell->parts.items[pair.a], *b = &cell->parts.items[pair.b];
  const gz_joint_frame *frames = cell->frames.items;
  double joints = frames[a->frame].depth + frames[b->frame].depth + 4;
  double extent = (double)a->extent + b->extent;
  double error = b->frame == GZ_FIXED_FRAME ? JOINT_ERROR * (joints * a->extent + b->extent)
                                            : JOINT_ERROR * joints * extent;
  error +=
      DOUBLE_ERROR * (double)cell->nodes.count * (gz_length(cell->center) / cell->unit + extent);
  pair.margin = extent < MOST_EXTENT ? (float)error : INFINITY;
  pair.levels = frames[a->frame].depth - frames[pair.shared].depth;
  cell->slide_error = fmaxf(cell->slide_error, (float)(2 * JOINT_ERROR * joints));
  return GZ_PUSH(&cell->pairs, pair);
}

static graze_bounds world_box(const gz_body *body) {
  gz_transform transform = gz_transform_of(*gz_world_pose(body));
  return gz_transform_bounds(&transform, gz_local_bounds(body));
}

/// Two bodies that don't move relative to each other collide in every pose, or in none.
static graze_status settle_pair(gz_layout *layout, uint32_t a, uint32_t b) {
  gz_workcell *cell = layout->cell;
  gz_part_pair pair;
  bool reported = false;
  if (cell->standing[0] == GZ_NO_SLOT && is_tested(layout, a, b, &pair)) {
    gz_placed_pair placed = gz_place_pair(layout->model->world, a, b);
    GZ_TRY(ensure_regions(layout, a, b, &pair));
    GZ_TRY(gz_test_placed(layout->model->world->contexts, &placed, &pair, &reported));
  }
  if (reported) {
    cell->standing[0] = a;
    cell->standing[1] = b;
  }
  return GRAZE_OK;
}

static uint64_t morton_code(graze_vec3 point, graze_bounds all) {
  double size = gz_max(gz_max_norm(gz_sub(all.max, all.min)), 0x1p-1000);
  uint64_t code = 0;
  for (int axis = 0; axis < 3; axis++) {
    double share = (gz_component(point, axis) - gz_component(all.min, axis)) / size;
    uint64_t steps = (uint64_t)(share * ((1 << CODE_BITS) - 1));
    for (int bit = 0; bit < CODE_BITS; bit++) {
      code |= (steps >> bit & 1) << (3 * bit + axis);
    }
  }
  return code;
}

static graze_status list_obstacles(const gz_layout *layout, obstacles *list) {
  const gz_bodies *bodies = layout->bodies;
  list->boxes = gz_alloc(bodies->slots.count, sizeof *list->boxes);
  if (!list->boxes) {
    return gz_out_of_memory();
  }
  graze_bounds centers = gz_bounds_empty();
  for (uint32_t slot = 0; slot < bodies->slots.count; slot++) {
    const gz_body *body = gz_body_at(bodies, slot);
    if (body->flags & GZ_ALIVE && body->shape) {
      list->boxes[slot] = world_box(body);
      centers = gz_bounds_add(centers, gz_bounds_center(list->boxes[slot]));
      GZ_TRY(gz_layout_moves(layout, slot) ? GRAZE_OK : GZ_PUSH(&list->order, slot));
    }
  }
  for (size_t i = 0; i < list->order.count; i++) {
    uint64_t *key = &list->order.items[i];
    *key |= morton_code(gz_bounds_center(list->boxes[*key]), centers) << 32;
  }
  GZ_TRY(GZ_RESERVE(&list->chosen, list->order.count + 1));
  gz_sort_keys(list->order.items, list->chosen.items, list->order.count);
  return GRAZE_OK;
}

/// Adds a part that is a box around some obstacles.
static graze_status add_group(gz_workcell *cell, const obstacles *list, size_t from, size_t to) {
  graze_bounds box = gz_bounds_empty();
  for (size_t i = from; i < to; i++) {
    box = gz_bounds_merge(box, list->boxes[(uint32_t)list->chosen.items[i]]);
  }
  graze_vec3 center = gz_scale(gz_sub(gz_bounds_center(box), cell->center), 1 / cell->unit);
  graze_vec3 half = gz_scale(gz_bounds_half(box), 1 / cell->unit);
  gz_cell_part group = {.unturned = true, .extent = (float)(gz_length(center) + gz_length(half))};
  for (int axis = 0; axis < 3; axis++) {
    group.place.rows[axis][axis] = 1;
    group.place.rows[axis][3] = (float)gz_component(center, axis);
    group.half[axis] = (float)gz_component(half, axis);
  }
  return GZ_PUSH(&cell->parts, group);
}

/// Pairs a part with a range of the chosen obstacles, as a tree of groups in preorder. Each split
/// is at the highest bit in which the keys differ, so the recursion is at most 64 deep.
static graze_status add_range(gz_layout *layout, const obstacles *list, uint32_t part, size_t from,
                              size_t to) {
  gz_workcell *cell = layout->cell;
  const uint64_t *keys = list->chosen.items;
  for (size_t i = from; to - from <= GROUP_SIZE && i < to; i++) {
    uint32_t slot = (uint32_t)keys[i];
    gz_part_pair pair = {.a = part};
    if (is_tested(layout, cell->parts.items[part].slot, slot, &pair)) {
      GZ_TRY(ensure_regions(layout, cell->parts.items[part].slot, slot, &pair));
      GZ_TRY(gz_layout_add_part(layout, slot));
      pair.b = layout->roles[slot].part;
      GZ_TRY(add_pair(cell, pair));
    }
  }
  if (to - from <= GROUP_SIZE) {
    return GRAZE_OK;
  }
  uint64_t bit = UINT64_C(1) << (63 - __builtin_clzll(keys[from] ^ keys[to - 1]));
  size_t ends[3] = {from, from, to};
  while (!(keys[ends[1]] & bit)) {
    ends[1]++;
  }
  for (int side = 0; side < 2; side++) {
    size_t head = cell->pairs.count;
    GZ_TRY(add_group(cell, list, ends[side], ends[side + 1]));
    GZ_TRY(add_pair(cell, (gz_part_pair){.a = part, .b = (uint32_t)cell->parts.count - 1}));
    GZ_TRY(add_range(layout, list, part, ends[side], ends[side + 1]));
    cell->pairs.items[head].group_size = (uint32_t)(cell->pairs.count - head - 1);
  }
  return GRAZE_OK;
}

static graze_status add_obstacle_pairs(gz_layout *layout, obstacles *list, uint32_t part) {
  gz_reach_ball range = layout->ranges.items[part];
  double radius = range.radius * (1 + 0x1p-10) + 0x1p-36 * gz_length(range.center);
  list->chosen.count = 0;
  for (size_t i = 0; i < list->order.count; i++) {
    graze_bounds box = list->boxes[(uint32_t)list->order.items[i]];
    graze_vec3 nearest = gz_vec_min(gz_vec_max(range.center, box.min), box.max);
    if (!(gz_length(gz_sub(nearest, range.center)) > radius)) {
      list->chosen.items[list->chosen.count++] = list->order.items[i];
    }
  }
  return add_range(layout, list, part, 0, list->chosen.count);
}

static uint32_t shared_frame(const gz_workcell *cell, uint32_t a, uint32_t b) {
  while (a != b) {
    uint32_t *later = a > b ? &a : &b;
    *later = cell->frames.items[*later].parent;
  }
  return a;
}

static graze_status add_own_pair(gz_layout *layout, const obstacles *list, uint32_t a, uint32_t b) {
  gz_workcell *cell = layout->cell;
  const gz_cell_part *first = &cell->parts.items[a], *second = &cell->parts.items[b];
  if (first->frame == second->frame) {
    return gz_bounds_overlap(list->boxes[first->slot], list->boxes[second->slot])
               ? settle_pair(layout, first->slot, second->slot)
               : GRAZE_OK;
  }
  bool in_order = first->frame > second->frame;
  gz_part_pair pair = {.a = in_order ? a : b, .b = in_order ? b : a};
  if (!is_tested(layout, first->slot, second->slot, &pair)) {
    return GRAZE_OK;
  }
  GZ_TRY(ensure_regions(layout, first->slot, second->slot, &pair));
  pair.shared = shared_frame(cell, first->frame, second->frame);
  return add_pair(cell, pair);
}

/// Settles each pair of still bodies of which one is in the model, such as its base and the floor.
static graze_status settle_still_pairs(gz_layout *layout, const obstacles *list) {
  const gz_bodies *bodies = layout->bodies;
  gz_body *root = gz_body_or_removed(bodies, layout->model->root);
  for (gz_body *each = root; each; each = gz_next_below(bodies, root, each, false)) {
    uint32_t slot = gz_slot_of(bodies, each);
    for (size_t i = 0; each->shape && !gz_layout_moves(layout, slot) && i < list->order.count;
         i++) {
      uint32_t other = (uint32_t)list->order.items[i];
      if (other != slot && gz_bounds_overlap(list->boxes[slot], list->boxes[other])) {
        GZ_TRY(settle_pair(layout, slot, other));
      }
    }
  }
  return GRAZE_OK;
}

// The last links, and obstacles, are the likeliest to collide, and the first hit ends a row.
static graze_status add_all(gz_layout *layout, obstacles *list) {
  GZ_TRY(list_obstacles(layout, list));
  GZ_TRY(settle_still_pairs(layout, list));
  for (uint32_t part = layout->cell->moving_parts; part-- > 0;) {
    GZ_TRY(gz_check_interrupt());
    GZ_TRY(add_obstacle_pairs(layout, list, part));
  }
  for (uint32_t a = layout->cell->moving_parts; a-- > 0;) {
    GZ_TRY(gz_check_interrupt());
    for (uint32_t b = 0; b < a; b++) {
      GZ_TRY(add_own_pair(layout, list, a, b));
    }
  }
  return GRAZE_OK;
}

graze_status gz_layout_add_pairs(gz_layout *layout) {
  obstacles list = {0};
  layout->cell->slide_error = 0;
  graze_status status = add_all(layout, &list);
  gz_free(list.order.items);
  gz_free(list.chosen.items);
  gz_free(list.boxes);
  return status;
}
