#include "robot/check/exact.h"

#include "motion/motion.h"
#include "query/ccd/sweep.h"
#include "query/depth/depth.h"
#include "query/intervals/deeper.h"
#include "query/intervals/within.h"
#include "query/solid/shells.h"

typedef struct gz_node_state {
  uint64_t stamp;
  graze_pose pose; ///< in the world
  gz_link link;
  // For a joint's link, its motion, whose time is the fraction of the path.
  graze_motion motion;
  const gz_exact *exact;
  const gz_joint_frame *frame;
} gz_node_state;

static graze_pose pose_of_link(const gz_joint_path *path, const gz_joint_frame *frame,
                               double fraction) {
  return gz_joint_pose(path->model, frame->joint, gz_path_amount(path, frame, fraction));
}

static graze_status evaluate(void *state, const graze_pose *start, double time, graze_pose *pose) {
  (void)start;
  const gz_node_state *node = state;
  *pose = pose_of_link(&node->exact->path, node->frame, time);
  return GRAZE_OK;
}

static void bound(void *state, const graze_pose *start, double from, double to,
                  graze_movement *movement) {
  (void)start, (void)from, (void)to;
  const gz_node_state *node = state;
  const gz_joint_path *path = &node->exact->path;
  const graze_joint *joint = &path->model->joints[node->frame->joint];
  double rate = gz_path_amount(path, node->frame, 1) - gz_path_amount(path, node->frame, 0);
  graze_vec3 axis = graze_pose_apply((graze_pose){.rotation = joint->origin.rotation}, joint->axis);
  *movement = node->frame->slides
                  ? (graze_movement){.speed = gz_abs(gz_scale(axis, rate))}
                  : (graze_movement){.turn_rate = fabs(rate),
                                     .turn_axis = gz_normalize(gz_scale(axis, rate))};
}

graze_status gz_exact_prepare(gz_exact *exact) {
  const gz_workcell *cell = exact->cell;
  gz_exact_free(exact);
  exact->nodes = gz_alloc_zeroed(cell->nodes.count + 1, sizeof *exact->nodes);
  exact->chain = gz_alloc(cell->nodes.count + 1, sizeof *exact->chain);
  if (!exact->nodes || !exact->chain) {
    return gz_out_of_memory();
  }
  for (size_t i = 0; i < cell->nodes.count; i++) {
    gz_node_state *node = &exact->nodes[i];
    node->motion.def = (graze_motion_def){
        .state = node, .evaluate = evaluate, .bound = bound, .duration = INFINITY};
    node->motion.duration = INFINITY;
    node->exact = exact;
    node->frame = &cell->frames.items[cell->nodes.items[i].frame];
  }
  return GRAZE_OK;
}

void gz_exact_free(gz_exact *exact) {
  gz_free(exact->nodes);
  gz_free(exact->chain);
  gz_free(exact->end_pairs.items);
  exact->end_pairs = (gz_key_list){0};
  exact->nodes = NULL;
  exact->chain = NULL;
}

static graze_pose local_pose(const gz_exact *exact, uint32_t node, double fraction) {
  const gz_chain_node *own = &exact->cell->nodes.items[node];
  return own->is_link ? pose_of_link(&exact->path, exact->nodes[node].frame, fraction) : own->pose;
}

/// From the top down, as the world composes poses, so that the bits are the same.
static const graze_pose *world_pose(gz_exact *exact, uint32_t node, double fraction) {
  exact->stamp += fraction != exact->fraction;
  exact->fraction = fraction;
  const gz_chain_node *nodes = exact->cell->nodes.items;
  size_t count = 0;
  for (uint32_t i = node; i != GZ_NO_SLOT && exact->nodes[i].stamp != exact->stamp;
       i = nodes[i].parent) {
    exact->chain[count++] = i;
  }
  while (count > 0) {
    uint32_t i = exact->chain[--count], parent = nodes[i].parent;
    graze_pose pose = local_pose(exact, i, fraction);
    exact->nodes[i].pose =
        parent == GZ_NO_SLOT ? pose : graze_pose_compose(exact->nodes[parent].pose, pose);
    exact->nodes[i].stamp = exact->stamp;
  }
  return &exact->nodes[node].pose;
}

gz_placed_pair gz_place_pair(const graze_world *world, uint32_t a, uint32_t b) {
  const gz_body *one = gz_body_at(&world->bodies, a), *other = gz_body_at(&world->bodies, b);
  const gz_body *first = one->rank < other->rank ? one : other,
                *second = first == one ? other : one;
  return (gz_placed_pair){
      {&world->rules, {first, second}, (double)gz_present_step(world), GZ_NOT_ALLOWED},
      {gz_body_instance(first), gz_body_instance(second)}};
}

/// At a fraction of the path. It also gives the node of each.
static gz_placed_pair place_at(gz_exact *exact, const gz_part_pair *pair, double fraction,
                               uint32_t nodes[2]) {
  const graze_world *world = exact->path.model->world;
  const gz_cell_part *a = &exact->cell->parts.items[pair->a],
                     *b = &exact->cell->parts.items[pair->b];
  gz_placed_pair placed = gz_place_pair(world, a->slot, b->slot);
  for (int side = 0; side < 2; side++) {
    nodes[side] = (gz_slot_of(&world->bodies, placed.ruled.bodies[side]) == a->slot ? a : b)->node;
    if (nodes[side] != GZ_NO_SLOT) {
      gz_set_transform(&placed.instances[side].transform, world_pose(exact, nodes[side], fraction));
    }
  }
  return placed;
}

graze_status gz_test_placed(gz_context *context, const gz_placed_pair *placed,
                            const gz_part_pair *pair, bool *reported) {
  const gz_instance *a = &placed->instances[0], *b = &placed->instances[1];
  GZ_TRY(gz_tree_ensure_built(a->tree));
  GZ_TRY(gz_tree_ensure_built(b->tree));
  gz_touch touch;
  GZ_TRY(gz_find_touch(context, 1, a, b, GRAZE_DETAIL_ANY, &(gz_warm_start){0}, &touch));
  *reported = gz_touches(&touch);
  if (*reported && pair->by_regions) {
    gz_swept_pair standing = gz_swept_pair_of(context, a, b, 0);
    double fraction;
    GZ_TRY(gz_find_reported_regions(&placed->ruled, &standing, (gz_interval){1, 1}, &fraction));
    *reported = fraction < INFINITY;
    return GRAZE_OK;
  }
  return *reported && pair->allows ? gz_deeper_than(context, a, b, pair->allowed_depth, reported)
                                   : GRAZE_OK;
}

graze_status gz_exact_test(gz_exact *exact, const gz_part_pair *pair, double fraction,
                           bool *reported) {
  gz_placed_pair placed = place_at(exact, pair, fraction, (uint32_t[2]){0});
  return gz_test_placed(exact->context, &placed, pair, reported);
}

/// Sets the links of a node, and of those above it, to run through a stretch as through a step.
static const gz_link *link_chain(gz_exact *exact, uint32_t node, gz_interval stretch) {
  const gz_chain_node *nodes = exact->cell->nodes.items;
  uint32_t depth = 0;
  for (uint32_t i = node; nodes[i].parent != GZ_NO_SLOT; i = nodes[i].parent) {
    depth++;
  }
  for (uint32_t i = node; i != GZ_NO_SLOT; i = nodes[i].parent) {
    gz_node_state *state = &exact->nodes[i];
    bool moves = nodes[i].is_link && gz_path_amount(&exact->path, state->frame, 0) !=
                                         gz_path_amount(&exact->path, state->frame, 1);
    state->link = (gz_link){
        .parent = nodes[i].parent == GZ_NO_SLOT ? NULL : &exact->nodes[nodes[i].parent].link,
        .depth = depth--,
        .from = local_pose(exact, i, stretch.from),
        .to = local_pose(exact, i, stretch.to),
        .motion = moves ? &state->motion : NULL,
        .motion_start = graze_pose_identity(),
        .from_time = stretch.from,
        .to_time = stretch.to};
  }
  return &exact->nodes[node].link;
}

/// Lowers *fraction to the first touch of two surfaces, if they have one.
static graze_status find_touch(gz_context *context, const gz_instance instances[2],
                               double *fraction) {
  gz_impact impact;
  GZ_TRY(gz_sweep_impact(context, &instances[0], &instances[1], 0, gz_min(*fraction, 1), &impact));
  *fraction = impact.found ? impact.fraction : *fraction;
  return GRAZE_OK;
}

/// The search for the first moment at which an allowed contact is too deep.
typedef struct depth_trace {
  gz_swept_pair pair;
  const gz_ruled_pair *ruled; ///< if it goes by regions
  double allowed;
  uint64_t witness;
  double began;    ///< the present interval of contact
  double fraction; ///< infinite until it is found
} depth_trace;

static graze_status enter(void *data, const gz_impact *impact) {
  ((depth_trace *)data)->began = impact->fraction;
  return GRAZE_OK;
}

static graze_status leave(void *data, double fraction) {
  depth_trace *trace = data;
  if (trace->ruled && trace->fraction == INFINITY && fraction >= trace->began) {
    return gz_find_reported_regions(trace->ruled, &trace->pair,
                                    (gz_interval){trace->began, fraction}, &trace->fraction);
  }
  gz_depth_crossing crossing = {0};
  if (trace->fraction == INFINITY && fraction > trace->began) {
    gz_depth_goal goal = {
        trace->allowed, {trace->began, fraction}, trace->witness, .exact_end = true};
    GZ_TRY(gz_sweep_deeper(&trace->pair, &goal, &crossing));
  }
  trace->fraction = crossing.found ? crossing.after : trace->fraction;
  return GRAZE_OK;
}

static graze_status find_too_deep(gz_exact *exact, const gz_placed_pair *placed,
                                  const gz_part_pair *pair, double *fraction) {
  depth_trace trace = {
      gz_swept_pair_of(exact->context, &placed->instances[0], &placed->instances[1], 0),
      pair->by_regions ? &placed->ruled : NULL, pair->allowed_depth, .fraction = INFINITY};
  gz_warm_start warm = {0};
  gz_within within = {.pair = &trace.pair,
                      .enter = enter,
                      .leave = leave,
                      .data = &trace,
                      .disturbed = true,
                      .detail = GRAZE_DETAIL_ANY,
                      .threads = 1,
                      .warm = &warm,
                      .end_pairs = &exact->end_pairs,
                      .witness = &trace.witness};
  GZ_TRY(gz_trace_within(&within, (gz_interval){0, 1}));
  GZ_TRY(within.open ? leave(&trace, 1) : GRAZE_OK);
  *fraction = trace.fraction;
  return GRAZE_OK;
}

graze_status gz_exact_sweep(gz_exact *exact, const gz_part_pair *pair, gz_interval stretch,
                            double *fraction) {
  uint32_t nodes[2];
  gz_placed_pair placed = place_at(exact, pair, stretch.to, nodes);
  for (int side = 0; side < 2; side++) {
    GZ_TRY(gz_tree_ensure_built(placed.instances[side].tree));
    if (nodes[side] != GZ_NO_SLOT) {
      placed.instances[side].link = link_chain(exact, nodes[side], stretch);
    }
  }
  double share = INFINITY;
  GZ_TRY(pair->allows ? find_too_deep(exact, &placed, pair, &share)
                      : find_touch(exact->context, placed.instances, &share));
  *fraction = stretch.from + (stretch.to - stretch.from) * share;
  return GRAZE_OK;
}
