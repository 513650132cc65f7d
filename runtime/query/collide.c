// Starting a walk of the task tree, and sharing a large one among threads.
#include "query/collide.h"

#include "base/pool.h"
#include "mesh/topology.h"
#include "query/walk.h"

enum {
  /// Past this ratio of sizes, the larger tree's padding is 1% of the smaller tree.
  LOPSIDED_RATIO = 512,
  /// A task tree that never has this many tasks waiting is over before another thread could help.
  SHARED_TASKS = 200,
  SHARES_PER_THREAD = 4,
  /// Triangles that have twice failed to meet again are tried only once in this many walks.
  RETRY_PERIOD = 8,
};

void gz_walker_free(gz_walker *walker) {
  if (walker->walk) {
    gz_node_pairs_free(&walker->walk->tasks);
    gz_node_pairs_free(&walker->walk->fours);
    gz_free_aligned(walker->walk);
  }
  gz_free(walker->hits.items);
  *walker = (gz_walker){0};
}

static graze_status begin_walk(gz_walker *walker, gz_walk_plan *plan) {
  if (!walker->walk) {
    walker->walk = gz_alloc_aligned(1, sizeof *walker->walk);
    if (!walker->walk) {
      return gz_out_of_memory();
    }
    memset(walker->walk, 0, sizeof *walker->walk);
  }
  gz_walk *walk = walker->walk;
  walk->plan = plan;
  walk->walker = walker;
  walk->first_hit = walker->hits.count;
  walk->tasks.a.count = walk->fours.a.count = walk->leaf_count = walk->candidates.count =
      walk->doubt_count = 0;
  walk->resting = false;
  return gz_node_pairs_reserve(&walk->tasks, 4 * (size_t)GZ_ROUND_TASKS);
}

static void push_task(gz_walk *walk, uint32_t node_a, uint32_t node_b) {
  walk->tasks.a.items[walk->tasks.a.count] = node_a;
  walk->tasks.b.items[walk->tasks.a.count++] = node_b;
}

graze_status gz_walk_push_fork(gz_walk *walk, gz_fork fork) {
  GZ_TRY(gz_node_pairs_reserve(&walk->tasks, 4));
  for (uint32_t i = 0; i <= fork.a % 2; i++) {
    for (uint32_t j = 0; j <= fork.b % 2; j++) {
      push_task(walk, fork.a / 2 + i, fork.b / 2 + j);
    }
  }
  return GRAZE_OK;
}

// The roots met in an AABB test, so the first vector holds their subtasks.
static graze_status split_roots(const gz_walk_plan *plan, gz_fork *fork) {
  const gz_node *root_a = gz_tree_node(plan->a->tree, 0), *root_b = gz_tree_node(plan->b->tree, 0);
  bool split_a = !root_a->count;
  bool split_b = !root_b->count && (!split_a || plan->relation.scale > 0.25f);
  *fork = (gz_fork){split_a ? 2 * root_a->first + 1 : 0, split_b ? 2 * root_b->first + 1 : 0};
  return plan->visits ? GZ_PUSH(plan->visits, (gz_visit){0, 0, true, split_a, split_b}) : GRAZE_OK;
}

/// The tasks of a paused walk, dealt out like cards so that each share is a fair one.
typedef struct shared_walk {
  gz_walker *walkers;
  uint32_t nodes_a[SHARED_TASKS + 3 * GZ_ROUND_TASKS], nodes_b[SHARED_TASKS + 3 * GZ_ROUND_TASKS];
  size_t count, shares;
} shared_walk;

static graze_status walk_share(void *context, size_t share, int worker) {
  const shared_walk *shared = context;
  gz_walk *walk = shared->walkers[worker].walk;
  walk->tasks.a.count = 0;
  for (size_t task = share; task < shared->count; task += shared->shares) {
    push_task(walk, shared->nodes_a[task], shared->nodes_b[task]);
  }
  return GZ_DISPATCH(gz_walk_tasks)(walk, SIZE_MAX);
}

static graze_status gather_hits(gz_walker *into, gz_walker *from) {
  size_t first = from->walk->first_hit, count = from->hits.count - first;
  from->hits.count = first;
  if (count > 0) {
    GZ_TRY(GZ_RESERVE(&into->hits, into->hits.count + count));
    memcpy(&into->hits.items[into->hits.count], &from->hits.items[first], count * sizeof(uint64_t));
    into->hits.count += count;
  }
  return gz_check_hit_count(into->hits.count - into->walk->first_hit);
}

static graze_status walk_on_threads(gz_walker *walkers, int threads) {
  gz_walk *walk = walkers[0].walk;
  GZ_TRY(GZ_DISPATCH(gz_walk_tasks)(walk, SHARED_TASKS));
  shared_walk shared;
  shared.count = walk->tasks.a.count;
  if (shared.count == 0 || shared.count > GZ_COUNT_OF(shared.nodes_a) || gz_walk_is_over(walk)) {
    return GZ_DISPATCH(gz_walk_tasks)(walk, SIZE_MAX);
  }
  shared.walkers = walkers;
  shared.shares = (size_t)threads * SHARES_PER_THREAD;
  memcpy(shared.nodes_a, walk->tasks.a.items, shared.count * sizeof(uint32_t));
  memcpy(shared.nodes_b, walk->tasks.b.items, shared.count * sizeof(uint32_t));
  for (int worker = 1; worker < threads; worker++) {
    GZ_TRY(begin_walk(&walkers[worker], walk->plan));
  }
  graze_status status = gz_parallel_for(threads, shared.shares, walk_share, &shared);
  for (int worker = 1; worker < threads; worker++) {
    graze_status gathered = gather_hits(&walkers[0], &walkers[worker]);
    status = status == GRAZE_OK ? gathered : status;
  }
  return status;
}

// Bodies that move little often still meet in the very same triangles. For those that don't, the
// try is only a cache miss, so it is made less often.
static graze_status try_triangles(gz_walk *walk, gz_trail *trail) {
  const graze_tree *a = walk->plan->a->tree, *b = walk->plan->b->tree;
  gz_hint hint = trail->triangles;
  if (!(hint.slot_a || hint.slot_b) || hint.slot_a >= a->slot_count ||
      hint.slot_b >= b->slot_count) {
    return GRAZE_OK;
  }
  uint32_t misses = trail->misses++;
  if ((misses >= 2 && misses % RETRY_PERIOD) || !gz_walk_decide(walk, hint.slot_a, hint.slot_b)) {
    return GRAZE_OK;
  }
  trail->misses = 0;
  return gz_walk_record_slots(walk, &hint.slot_a, &hint.slot_b, 1);
}

// Siblings are 2k and 2k + 1 in every tree, so a fork from before a rebuild is still a fork.
static graze_status dive(gz_walk *walk, gz_fork roots, gz_fork *last) {
  const graze_tree *a = walk->plan->a->tree, *b = walk->plan->b->tree;
  if ((last->a || last->b) && (last->a != roots.a || last->b != roots.b) &&
      last->a / 2 < a->node_count && last->b / 2 < b->node_count) {
    GZ_TRY(GZ_DISPATCH(gz_walk_dive)(walk, last));
    walk->tasks.a.count = 0;
  }
  if (gz_walk_is_over(walk)) {
    return GRAZE_OK;
  }
  *last = roots;
  return GZ_DISPATCH(gz_walk_dive)(walk, last);
}

/// False if floats can't hold the relation.
static bool relate(gz_walk_plan *plan) {
  const graze_tree *a = plan->a->tree, *b = plan->b->tree;
  bool fits = gz_relate(plan->a, plan->b, &plan->relation);
  // A surface's triangles are spread over the square of its size. A trace keeps to the task tree.
  float factor = plan->visits ? INFINITY : 16;
  plan->crowded_a = factor * a->reach / sqrtf((float)a->slot_count);
  plan->crowded_b = factor * b->reach / sqrtf((float)b->slot_count) * plan->relation.scale;
  return fits;
}

static graze_status run_plan(gz_walker *walkers, int threads, gz_walk_plan *plan, gz_trail *trail) {
  const gz_placed *a = plan->a, *b = plan->b;
  GZ_TRY(begin_walk(walkers, plan));
  gz_walk *walk = walkers->walk;
  GZ_TRY(try_triangles(walk, trail));
  if (gz_walk_is_over(walk)) {
    return GRAZE_OK;
  }
  walkers->box_tests++;
  if (!gz_bounds_overlap(gz_transform_bounds(&a->transform, a->tree->bounds),
                         gz_transform_bounds(&b->transform, b->tree->bounds))) {
    return plan->visits ? GZ_PUSH(plan->visits, (gz_visit){0}) : GRAZE_OK;
  }
  // A trace shows the task tree even where it is the slower way.
  bool lopsided = a->tree->unit > LOPSIDED_RATIO * b->tree->unit && !plan->visits;
  if (lopsided || !relate(plan)) {
    GZ_TRY(plan->visits ? GZ_PUSH(plan->visits, (gz_visit){.overlap = true}) : GRAZE_OK);
    return gz_walk_lopsided(walk);
  }
  gz_fork roots;
  GZ_TRY(split_roots(plan, &roots));
  GZ_TRY(plan->detail == GRAZE_DETAIL_ANY ? dive(walk, roots, &trail->fork)
                                          : gz_walk_push_fork(walk, roots));
  if (gz_walk_is_over(walk)) {
    return GRAZE_OK;
  }
  return threads > 1 ? walk_on_threads(walkers, threads)
                     : GZ_DISPATCH(gz_walk_tasks)(walk, SIZE_MAX);
}

static void plan_walk(const gz_placed *a, const gz_placed *b, graze_detail detail,
                      gz_walk_plan *plan) {
  bool swapped = b->tree->unit > a->tree->unit;
  *plan = (gz_walk_plan){
      .a = swapped ? b : a, .b = swapped ? a : b, .detail = detail, .swapped = swapped};
}

graze_status gz_collide_parallel(gz_walker *walkers, int threads, const gz_placed *a,
                                 const gz_placed *b, graze_detail detail, gz_trail *trail) {
  gz_walk_plan plan;
  plan_walk(a, b, detail, &plan);
  gz_trail none = {0};
  trail = trail && detail == GRAZE_DETAIL_ANY ? trail : &none;
  graze_status status = run_plan(walkers, threads, &plan, trail);
  trail->triangles = plan.found_at;
  return status;
}

graze_status gz_collide(gz_walker *walker, const gz_placed *a, const gz_placed *b,
                        graze_detail detail, gz_trail *trail) {
  return gz_collide_parallel(walker, 1, a, b, detail, trail);
}

graze_status gz_collide_traced(gz_walker *walker, const gz_placed *a, const gz_placed *b,
                               graze_detail detail, gz_visits *visits) {
  gz_walk_plan plan;
  plan_walk(a, b, detail, &plan);
  plan.visits = visits;
  visits->count = 0;
  GZ_TRY(run_plan(walker, 1, &plan, &(gz_trail){0}));
  for (size_t i = 0; plan.swapped && i < visits->count; i++) {
    gz_visit visit = visits->items[i];
    visits->items[i] =
        (gz_visit){visit.node_b, visit.node_a, visit.overlap, visit.split_b, visit.split_a};
  }
  return GRAZE_OK;
}

// Every two triangles of a tree either share a leaf, or part at two siblings. Slots ascend from
// left to right, so each pair comes up with the lower slot as a.
graze_status gz_collide_self(gz_walker *walker, const gz_placed *placed, graze_detail detail) {
  graze_tree *tree = placed->tree;
  const gz_topology *topology;
  GZ_TRY(gz_mesh_topology(tree->mesh, &topology));
  gz_walk_plan plan = {.a = placed, .b = placed, .detail = detail, .welded = topology->welded};
  GZ_TRY(begin_walk(walker, &plan));
  gz_walk *walk = walker->walk;
  if (!relate(&plan)) {
    return gz_walk_lopsided(walk);
  }
  for (uint32_t index = 0; index < tree->node_count && !gz_walk_is_over(walk); index++) {
    if (index != 1) {
      const gz_node *node = gz_tree_node(tree, index);
      push_task(walk, node->count ? index : node->first, node->count ? index : node->first + 1);
    }
    if (walk->tasks.a.count == GZ_ROUND_TASKS || index == tree->node_count - 1) {
      GZ_TRY(GZ_DISPATCH(gz_walk_tasks)(walk, SIZE_MAX));
    }
  }
  return GRAZE_OK;
}
