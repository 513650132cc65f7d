// Starting a walk of the task tree, and sharing a large one among threads.
#include "query/overlap/collide.h"

#include "base/pool.h"
#include "query/overlap/walk.h"
#include "query/round/round.h"

enum {
  /// Past this ratio of sizes, the larger tree's padding is 1% of the smaller tree.
  LOPSIDED_RATIO = 512,
  /// A task tree that never has this many tasks waiting is over before another thread could help.
  SHARED_TASKS = 200,
  SHARES_PER_THREAD = 4, ///< so that shares of uneven cost even out
  /// Triangles that have twice failed to meet again are tried only once in this many walks.
  RETRY_PERIOD = 8,
};

static graze_status begin_walk(gz_context *context, gz_walk_plan *plan) {
  if (!context->walk && !(context->walk = gz_alloc_aligned_zeroed(1, sizeof(gz_walk)))) {
    return gz_out_of_memory();
  }
  gz_walk *walk = context->walk;
  walk->plan = plan;
  walk->context = context;
  walk->first_hit = context->hits.count;
  walk->tasks.a.count = walk->fours.a.count = walk->leaf_count = walk->candidates.count =
      walk->undecided_count = 0;
  walk->resting = walk->flush = false;
  return gz_node_pairs_reserve(&walk->tasks, 4 * (size_t)GZ_ROUND_TASKS);
}

// The roots met in an AABB test, so the first vector holds their subtasks.
static graze_status split_roots(const gz_walk_plan *plan, gz_fork *fork) {
  const gz_node *root_a = gz_tree_node(plan->a->tree, 0), *root_b = gz_tree_node(plan->b->tree, 0);
  bool split_a = !root_a->count;
  // As in gz_divide_tasks, b waits if it is under half the size. Units are powers of two.
  bool split_b = !root_b->count && (!split_a || plan->relation.scale >= 0.5f);
  *fork = (gz_fork){split_a ? 2 * root_a->first + 1 : 0, split_b ? 2 * root_b->first + 1 : 0};
  return plan->traced ? GZ_PUSH(plan->visits,
                                (gz_visit){.overlap = true, .split_a = split_a, .split_b = split_b})
                      : GRAZE_OK;
}

/// The tasks of a paused walk, dealt round-robin so that the shares are of like cost.
typedef struct shared_walk {
  gz_context *contexts;
  uint32_t nodes_a[SHARED_TASKS + 3 * GZ_ROUND_TASKS], nodes_b[SHARED_TASKS + 3 * GZ_ROUND_TASKS];
  size_t count, shares;
} shared_walk;

static graze_status walk_share(void *data, size_t share, int worker) {
  const shared_walk *shared = data;
  gz_walk *walk = shared->contexts[worker].walk;
  walk->tasks.a.count = 0;
  for (size_t task = share; task < shared->count; task += shared->shares) {
    gz_walk_push_task(walk, shared->nodes_a[task], shared->nodes_b[task]);
  }
  return GZ_DISPATCH(gz_walk_tasks)(walk, SIZE_MAX);
}

static graze_status gather_hits(gz_context *into, gz_context *from) {
  size_t first = from->walk->first_hit, count = from->hits.count - first;
  from->hits.count = first;
  if (count > 0) {
    GZ_TRY(GZ_RESERVE(&into->hits, into->hits.count + count));
    memcpy(&into->hits.items[into->hits.count], &from->hits.items[first], count * sizeof(uint64_t));
    into->hits.count += count;
  }
  return gz_check_hit_count(into->hits.count - into->walk->first_hit);
}

static graze_status walk_on_threads(gz_context *contexts, int threads) {
  gz_walk *walk = contexts[0].walk;
  GZ_TRY(GZ_DISPATCH(gz_walk_tasks)(walk, SHARED_TASKS));
  shared_walk shared;
  shared.count = walk->tasks.a.count;
  if (shared.count == 0 || shared.count > GZ_COUNT_OF(shared.nodes_a) || gz_walk_is_over(walk)) {
    return GZ_DISPATCH(gz_walk_tasks)(walk, SIZE_MAX);
  }
  shared.contexts = contexts;
  shared.shares = (size_t)threads * SHARES_PER_THREAD;
  memcpy(shared.nodes_a, walk->tasks.a.items, shared.count * sizeof(uint32_t));
  memcpy(shared.nodes_b, walk->tasks.b.items, shared.count * sizeof(uint32_t));
  for (int worker = 1; worker < threads; worker++) {
    GZ_TRY(begin_walk(&contexts[worker], walk->plan));
  }
  graze_status status = gz_parallel_for(threads, shared.shares, walk_share, &shared);
  for (int worker = 1; worker < threads; worker++) {
    graze_status gathered = gather_hits(&contexts[0], &contexts[worker]);
    status = status == GRAZE_OK ? gathered : status;
  }
  return status;
}

// Bodies that move little often still meet in the very same triangles. For those that don't, the
// try is only a cache miss, so it is made less often.
static graze_status try_triangles(gz_walk *walk, gz_warm_start *warm) {
  const graze_tree *a = walk->plan->a->tree, *b = walk->plan->b->tree;
  gz_hint hint = warm->triangles;
  if (!(hint.slot_a || hint.slot_b) || hint.slot_a >= a->slot_count ||
      hint.slot_b >= b->slot_count) {
    return GRAZE_OK;
  }
  uint32_t misses = warm->misses++;
  if ((misses >= 2 && misses % RETRY_PERIOD) || !gz_walk_decide(walk, hint.slot_a, hint.slot_b)) {
    return GRAZE_OK;
  }
  warm->misses = 0;
  warm->last_kind = GZ_SAME_TRIANGLES;
  return gz_walk_record_slots(walk, &hint.slot_a, &hint.slot_b, 1);
}

/// For the trace, whose visits after the roots' have all come from the warm start's fork.
static void mark_warm_visits(gz_visits *visits, gz_fork fork) {
  size_t in_fork = (size_t)(1 + fork.a % 2) * (1 + fork.b % 2);
  for (size_t i = 1; i < visits->count; i++) {
    visits->items[i].warm = true;
    visits->items[i].in_warm_fork = i <= in_fork;
  }
}

// Siblings are 2k and 2k + 1 in every tree, so a fork from before a rebuild is still a fork.
static graze_status descend(gz_walk *walk, gz_fork roots, gz_fork *last) {
  const graze_tree *a = walk->plan->a->tree, *b = walk->plan->b->tree;
  if ((last->a || last->b) && (last->a != roots.a || last->b != roots.b) &&
      last->a / 2 < a->node_count && last->b / 2 < b->node_count) {
    gz_fork start = *last;
    GZ_TRY(GZ_DISPATCH(gz_walk_any_hit)(walk, last));
    walk->tasks.a.count = 0;
    if (walk->plan->traced) {
      mark_warm_visits(walk->plan->visits, start);
    }
  }
  if (gz_walk_is_over(walk)) {
    return GRAZE_OK;
  }
  *last = roots;
  return GZ_DISPATCH(gz_walk_any_hit)(walk, last);
}

static void find_crowded_sizes(gz_walk_plan *plan) {
  const graze_tree *a = plan->a->tree, *b = plan->b->tree;
  // A surface's triangles are spread over the square of its size.
  const float factor = 16; // gives a box of about a hundred of them
  plan->crowded_a = factor * a->reach / sqrtf((float)a->slot_count);
  plan->crowded_b = factor * b->reach / sqrtf((float)b->slot_count) * plan->relation.scale;
}

static graze_status walk_trees(gz_context *contexts, int threads, gz_walk_plan *plan,
                               gz_warm_start *warm) {
  const gz_instance *a = plan->a, *b = plan->b;
  GZ_TRY(begin_walk(contexts, plan));
  gz_walk *walk = contexts->walk;
  GZ_TRY(try_triangles(walk, warm));
  if (gz_walk_is_over(walk)) {
    return GRAZE_OK;
  }
  contexts->box_tests++;
  if (!gz_bounds_overlap(gz_transform_bounds(&a->transform, a->tree->bounds),
                         gz_transform_bounds(&b->transform, b->tree->bounds))) {
    return plan->traced ? GZ_PUSH(plan->visits, (gz_visit){0}) : GRAZE_OK;
  }
  if (a->tree->unit > LOPSIDED_RATIO * b->tree->unit || !gz_relate(a, b, &plan->relation)) {
    uint64_t before = contexts->box_tests;
    GZ_TRY(gz_walk_lopsided(walk));
    gz_visit visit = {.overlap = true, .face_tests = (uint32_t)(contexts->box_tests - before)};
    return plan->traced ? GZ_PUSH(plan->visits, visit) : GRAZE_OK;
  }
  bool decided = false;
  GZ_TRY(a->tree->small && b->tree->small ? GZ_DISPATCH(gz_walk_small)(walk, &decided) : GRAZE_OK);
  if (decided) {
    return plan->traced ? GZ_PUSH(plan->visits, (gz_visit){.overlap = true}) : GRAZE_OK;
  }
  find_crowded_sizes(plan);
  gz_fork roots;
  GZ_TRY(split_roots(plan, &roots));
  GZ_TRY(plan->detail == GRAZE_DETAIL_ANY ? descend(walk, roots, &warm->fork)
                                          : gz_walk_push_fork(walk, roots));
  if (gz_walk_is_over(walk)) {
    return GRAZE_OK;
  }
  return threads > 1 ? walk_on_threads(contexts, threads)
                     : GZ_DISPATCH(gz_walk_tasks)(walk, SIZE_MAX);
}

static graze_status run_plan(gz_context *contexts, int threads, gz_walk_plan *plan,
                             gz_warm_start *warm) {
  if (plan->detail == GRAZE_DETAIL_ALL) {
    warm->last_kind = GZ_FULL_WALK;
    return walk_trees(contexts, threads, plan, &(gz_warm_start){0});
  }
  warm->last_kind = GZ_ANY_HIT_DESCENT;
  warm->last_fork = warm->fork;
  graze_status status = walk_trees(contexts, threads, plan, warm);
  warm->triangles = plan->found_at;
  return status;
}

graze_warm_start gz_start_of_last_walk(const gz_warm_start *warm) {
  gz_hint hint = warm->last_kind == GZ_SAME_TRIANGLES ? warm->triangles : (gz_hint){0};
  return (graze_warm_start){{hint.slot_a, hint.slot_b}, {warm->last_fork.a, warm->last_fork.b}};
}

static void plan_walk(const gz_instance *a, const gz_instance *b, graze_detail detail,
                      gz_walk_plan *plan) {
  bool swapped = b->tree->unit > a->tree->unit;
  *plan = (gz_walk_plan){
      .a = swapped ? b : a, .b = swapped ? a : b, .detail = detail, .swapped = swapped};
}

graze_status gz_collide_parallel(gz_context *contexts, int threads, const gz_instance *a,
                                 const gz_instance *b, graze_detail detail, gz_warm_start *warm) {
  if (gz_either_is_round(a, b)) {
    return gz_round_collide(contexts, threads, a, b, detail, warm);
  }
  gz_walk_plan plan;
  plan_walk(a, b, detail, &plan);
  return run_plan(contexts, threads, &plan, warm);
}

graze_status gz_collide(gz_context *context, const gz_instance *a, const gz_instance *b,
                        graze_detail detail) {
  return gz_collide_parallel(context, 1, a, b, detail, &(gz_warm_start){0});
}

graze_status gz_collide_traced(gz_context *context, const gz_instance *a, const gz_instance *b,
                               graze_detail detail, gz_warm_start *warm, gz_visits *visits) {
  gz_walk_plan plan;
  plan_walk(a, b, detail, &plan);
  plan.traced = true;
  plan.visits = visits;
  visits->count = 0;
  GZ_TRY(run_plan(context, 1, &plan, warm));
  for (size_t i = 0; plan.swapped && i < visits->count; i++) {
    gz_visit *visit = &visits->items[i], old = *visit;
    visit->node_a = old.node_b;
    visit->node_b = old.node_a;
    visit->split_a = old.split_b;
    visit->split_b = old.split_a;
  }
  return GRAZE_OK;
}
