#include "viewer/marks.h"

#include <stdlib.h>

#include "graze/grid.h"

/// Well within what a graze_grid takes.
#define MOST_CELL_INDEX 1e12

enum {
  /// A body over more cells than this is on a coarser level of the grid.
  MOST_CELLS_OF_A_BODY = 216,
  MOST_TRACED_PAIRS = 64,
};

/// Counts a box of one kind, and says whether there is room to draw it.
static bool admit(gz_overlay *overlay, int kind) {
  bool has_room = ++overlay->counts[kind] <= GZ_MOST_BOXES;
  overlay->left_out += !has_room;
  return has_room;
}

/// Not so for a bare frame, or a body that no step has met.
static bool is_in_grid(const gz_frame_body *body) {
  return body->look->mesh && body->grid_box.min.x <= body->grid_box.max.x;
}

typedef struct cell {
  graze_vec3 index;
  bool wanted; ///< the body in it is the selected one, or none is
} cell;

typedef struct occupancy {
  GZ_ARRAY(cell) cells; ///< one for each body in each cell
  GZ_ARRAY(graze_bounds) large;
} occupancy;

static graze_vec3 cell_of(graze_vec3 point, double size) {
  return gz_vec(floor(point.x / size), floor(point.y / size), floor(point.z / size));
}

static graze_status occupy(occupancy *grid, graze_bounds box, double size, bool wanted) {
  graze_bounds range = {cell_of(box.min, size), cell_of(box.max, size)};
  graze_vec3 span = gz_add(gz_sub(range.max, range.min), gz_vec(1, 1, 1));
  if (!(span.x >= 1 && span.x * span.y * span.z <= MOST_CELLS_OF_A_BODY)) {
    return GZ_PUSH(&grid->large, range);
  }
  int wide = (int)span.x, deep = (int)span.y, high = (int)span.z;
  for (int i = 0; i < wide * deep * high; i++) {
    int x = i % wide, y = i / wide % deep, z = i / wide / deep;
    GZ_TRY(GZ_PUSH(&grid->cells, (cell){gz_add(range.min, gz_vec(x, y, z)), wanted}));
  }
  return GRAZE_OK;
}

static int compare_cells(const void *first, const void *second) {
  graze_vec3 step = gz_sub(((const cell *)first)->index, ((const cell *)second)->index);
  double leading = step.x != 0 ? step.x : step.y != 0 ? step.y : step.z;
  return (leading > 0) - (leading < 0);
}

static bool under_large_body(const occupancy *grid, graze_vec3 index) {
  for (size_t i = 0; i < grid->large.count; i++) {
    if (gz_bounds_overlap(grid->large.items[i], (graze_bounds){index, index})) {
      return true;
    }
  }
  return false;
}

static void draw_occupied(const gz_pen *pen, const occupancy *grid, double size, bool shared,
                          gz_overlay *overlay) {
  const cell *cells = grid->cells.items;
  for (size_t first = 0, end = 0; first < grid->cells.count; first = end) {
    graze_vec3 index = cells[first].index;
    bool wanted = false;
    for (; end < grid->cells.count && gz_equal(cells[end].index, index); end++) {
      wanted |= cells[end].wanted;
    }
    if (wanted && (end - first > 1 || under_large_body(grid, index)) == shared &&
        admit(overlay, shared)) {
      graze_bounds box = {gz_scale(index, size), gz_scale(gz_add(index, gz_vec(1, 1, 1)), size)};
      gz_pen_box(pen, gz_wire_box_of_bounds(box), gz_pen_line, shared ? 1.5f : 1,
                 overlay->colors[shared]);
    }
  }
}

graze_status gz_draw_cells(const gz_pen *pen, const gz_frame *frame, gz_overlay *overlay) {
  occupancy grid = {0};
  graze_status status = GRAZE_OK;
  for (size_t i = 0; i < frame->bodies.count && status == GRAZE_OK; i++) {
    const gz_frame_body *body = &frame->bodies.items[i];
    if (is_in_grid(body) && frame->cell_size > 0) {
      bool wanted = !overlay->selected || overlay->selected == body->id;
      status = occupy(&grid, body->grid_box, frame->cell_size, wanted);
    }
  }
  if (status == GRAZE_OK && grid.cells.count > 0) {
    qsort(grid.cells.items, grid.cells.count, sizeof(cell), compare_cells);
    draw_occupied(pen, &grid, frame->cell_size, false, overlay);
    draw_occupied(pen, &grid, frame->cell_size, true, overlay);
  }
  overlay->bodies = grid.large.count;
  gz_free(grid.cells.items);
  gz_free(grid.large.items);
  return status;
}

typedef struct placed_tree {
  graze_tree *tree;
  gz_transform transform;
} placed_tree;

static graze_status place_tree(gz_models *models, const gz_frame_body *body, placed_tree *placed) {
  placed->transform = gz_transform_of(body->pose);
  return gz_models_tree(models, body, &placed->tree);
}

static gz_wire_box box_of_node(const placed_tree *placed, const graze_node *node) {
  gz_wire_box box = {.center = node->center};
  for (int axis = 0; axis < 3; axis++) {
    box.edges[axis] = gz_scale(node->axes[axis], gz_component(node->half, axis));
  }
  return gz_wire_box_placed(box, &placed->transform);
}

static graze_status draw_subtree(const gz_pen *pen, const placed_tree *placed, uint32_t index,
                                 uint32_t depth, gz_overlay *overlay) {
  graze_node node;
  GZ_TRY(graze_tree_node(placed->tree, index, &node));
  if (depth < overlay->depth && node.triangle_count == 0) {
    GZ_TRY(draw_subtree(pen, placed, node.children[0], depth + 1, overlay));
    return draw_subtree(pen, placed, node.children[1], depth + 1, overlay);
  }
  bool oriented = node.kind == GRAZE_BOX_OBB;
  if (admit(overlay, oriented)) {
    gz_pen_box(pen, box_of_node(placed, &node), oriented ? gz_pen_line : gz_pen_dashes, 1.3f,
               overlay->colors[oriented]);
  }
  return GRAZE_OK;
}

graze_status gz_draw_trees(const gz_pen *pen, gz_models *models, const gz_frame *frame,
                           gz_overlay *overlay) {
  for (size_t i = 0; i < frame->bodies.count && overlay->left_out == 0; i++) {
    const gz_frame_body *body = &frame->bodies.items[i];
    if (body->look->mesh && (overlay->selected ? overlay->selected == body->id : !body->floor)) {
      placed_tree placed;
      GZ_TRY(place_tree(models, body, &placed));
      GZ_TRY(draw_subtree(pen, &placed, 0, 0, overlay));
      overlay->levels = (uint32_t)gz_max(overlay->levels, graze_tree_get_stats(placed.tree).depth);
      overlay->bodies++;
    }
  }
  return GRAZE_OK;
}

typedef struct task_tree {
  const gz_pen *pen;
  placed_tree trees[2];
  const graze_task *tasks;
  bool overlapping; ///< the kind to draw
} task_tree;

static graze_status draw_task(const task_tree *walk, const graze_task *task, gz_overlay *overlay) {
  gz_wire_box boxes[2];
  gz_color color = overlay->colors[task->overlap];
  for (int side = 0; side < 2; side++) {
    graze_node node;
    GZ_TRY(graze_tree_node(walk->trees[side].tree, side ? task->node_b : task->node_a, &node));
    boxes[side] = box_of_node(&walk->trees[side], &node);
    gz_pen_box(walk->pen, boxes[side], gz_pen_line, task->overlap ? 1.2f : 1, color);
  }
  gz_pen_dashes(walk->pen, boxes[0].center, boxes[1].center, 1, color);
  return GRAZE_OK;
}

static graze_status draw_subtasks(const task_tree *walk, const graze_task *task, uint32_t depth,
                                  gz_overlay *overlay) {
  overlay->levels = depth < overlay->levels ? overlay->levels : depth + 1;
  bool reached_triangles = task->overlap && task->subtask_count == 0;
  if ((depth == overlay->depth || (depth < overlay->depth && reached_triangles)) &&
      task->overlap == walk->overlapping && admit(overlay, task->overlap)) {
    GZ_TRY(draw_task(walk, task, overlay));
  }
  for (uint32_t i = 0; i < task->subtask_count; i++) {
    GZ_TRY(draw_subtasks(walk, &walk->tasks[task->first_subtask + i], depth + 1, overlay));
  }
  return GRAZE_OK;
}

static graze_status draw_task_tree(const gz_pen *pen, gz_models *models, const gz_frame *frame,
                                   graze_query *query, const gz_frame_body *a,
                                   const gz_frame_body *b, gz_overlay *overlay) {
  task_tree walk = {.pen = pen};
  GZ_TRY(place_tree(models, a, &walk.trees[0]));
  GZ_TRY(place_tree(models, b, &walk.trees[1]));
  graze_query_def def = graze_query_def_default();
  def.trace = true;
  def.detail = overlay->detail;
  graze_warm_start start = {0};
  for (size_t i = 0; i < frame->warm_starts.count; i++) {
    const graze_pair_start *pair = &frame->warm_starts.items[i];
    if (pair->a.generation == a->id && pair->b.generation == b->id) {
      start = pair->start;
      def.detail = GRAZE_DETAIL_ANY;
    }
  }
  graze_query_result result;
  GZ_TRY(graze_query_run_from(query, walk.trees[0].tree, a->pose, walk.trees[1].tree, b->pose, &def,
                              &start, &result));
  overlay->bodies++;
  overlay->box_tests += result.box_tests;
  overlay->triangle_tests += result.triangle_tests;
  walk.tasks = result.tasks;
  for (int kind = 0; kind < 2 && result.task_count > 0; kind++) {
    walk.overlapping = kind;
    GZ_TRY(draw_subtasks(&walk, walk.tasks, 0, overlay));
  }
  return GRAZE_OK;
}

static double reach_of(const gz_frame *frame) {
  double reach = 0;
  for (size_t i = 0; i < frame->bodies.count; i++) {
    const gz_frame_body *body = &frame->bodies.items[i];
    graze_bounds box = body->grid_box;
    if (is_in_grid(body)) {
      reach = gz_max(reach, gz_max(gz_max_norm(box.min), gz_max_norm(box.max)));
    }
  }
  return reach;
}

static graze_status fill_grid(graze_grid *grid, const gz_frame *frame) {
  for (size_t i = 0; i < frame->bodies.count; i++) {
    const gz_frame_body *body = &frame->bodies.items[i];
    GZ_TRY(is_in_grid(body) ? graze_grid_insert(grid, (int64_t)i, body->grid_box) : GRAZE_OK);
  }
  return GRAZE_OK;
}

static bool is_tested(const graze_world *world, const gz_frame_body *a, const gz_frame_body *b) {
  return gz_bounds_overlap(a->grid_box, b->grid_box) &&
         !graze_world_ignores(world, (graze_body_id){a->index, a->id},
                              (graze_body_id){b->index, b->id});
}

static graze_status draw_task_trees(const gz_pen *pen, gz_models *models, const graze_world *world,
                                    const gz_frame *frame, graze_grid *grid, graze_query *query,
                                    gz_overlay *overlay) {
  const graze_grid_pair *pairs;
  size_t count;
  GZ_TRY(fill_grid(grid, frame));
  GZ_TRY(graze_grid_pairs(grid, &pairs, &count));
  // Bodies in contact go first, in case there is no room for the others.
  for (int touching = 1; touching >= 0; touching--) {
    for (size_t i = 0; i < count; i++) {
      const gz_frame_body *a = &frame->bodies.items[pairs[i].a],
                          *b = &frame->bodies.items[pairs[i].b];
      bool wanted = !overlay->selected || overlay->selected == a->id || overlay->selected == b->id;
      if (!wanted || (a->touching && b->touching) != touching || !is_tested(world, a, b)) {
        continue;
      }
      if (overlay->bodies == MOST_TRACED_PAIRS) {
        overlay->left_out++;
        return GRAZE_OK;
      }
      GZ_TRY(draw_task_tree(pen, models, frame, query, a, b, overlay));
    }
  }
  return GRAZE_OK;
}

graze_status gz_draw_tasks(const gz_pen *pen, gz_models *models, const graze_world *world,
                           const gz_frame *frame, gz_overlay *overlay) {
  if (!(frame->cell_size > 0)) {
    return GRAZE_OK;
  }
  graze_grid *grid;
  GZ_TRY(graze_grid_create(gz_max(frame->cell_size, reach_of(frame) / MOST_CELL_INDEX), &grid));
  graze_query *query;
  graze_status status = graze_query_create(&query);
  if (status == GRAZE_OK) {
    status = draw_task_trees(pen, models, world, frame, grid, query, overlay);
    graze_query_destroy(query);
  }
  graze_grid_destroy(grid);
  return status;
}

graze_status gz_trace_snakes(gz_models *models, const gz_frame_body *before,
                             const gz_frame_body *body, graze_refit_result *result) {
  graze_mesh *mesh = body->look->mesh;
  uint32_t count = graze_mesh_vertex_count(mesh);
  graze_tree *tree;
  GZ_TRY(gz_models_tree(models, body, &tree));
  graze_refit_def def = graze_refit_def_default();
  def.method = GRAZE_REFIT_BOTTOM_UP;
  GZ_TRY(graze_tree_refit(tree, before ? gz_frame_body_vertices(before) : graze_mesh_vertices(mesh),
                          NULL, count, &def, NULL));
  def.method = GRAZE_REFIT_SNAKE;
  def.trace = true;
  return graze_tree_refit(tree, gz_frame_body_vertices(body), NULL, count, &def, result);
}
