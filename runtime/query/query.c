// The public query on two trees: a walk, its sorted pairs, and its trace as a tree.
#include <stdlib.h>

#include "base/sort.h"
#include "query/walk.h"

struct graze_query {
  gz_walker *walkers;
  int walker_count;
  GZ_ARRAY(graze_triangle_pair) pairs;
  gz_visits visits;
  GZ_ARRAY(graze_task) tasks;
};

graze_query_def graze_query_def_default(void) {
  return (graze_query_def){.detail = GRAZE_DETAIL_ALL, .threads = 1};
}

graze_status graze_query_create(graze_query **query) {
  *query = gz_alloc_zeroed(1, sizeof **query);
  return *query ? GRAZE_OK : gz_out_of_memory();
}

static void free_walkers(graze_query *query) {
  for (int i = 0; i < query->walker_count; i++) {
    gz_walker_free(&query->walkers[i]);
  }
  gz_free_aligned(query->walkers);
}

void graze_query_destroy(graze_query *query) {
  if (query) {
    free_walkers(query);
    gz_free(query->pairs.items);
    gz_free(query->visits.items);
    gz_free(query->tasks.items);
    gz_free(query);
  }
}

static graze_status reset_walkers(graze_query *query, int threads) {
  if (query->walker_count < threads) {
    gz_walker *walkers = gz_alloc_aligned((size_t)threads, sizeof *walkers);
    if (!walkers) {
      return gz_out_of_memory();
    }
    free_walkers(query);
    query->walkers = memset(walkers, 0, (size_t)threads * sizeof *walkers);
    query->walker_count = threads;
  }
  for (int i = 0; i < threads; i++) {
    query->walkers[i].hits.count = 0;
    query->walkers[i].box_tests = query->walkers[i].triangle_tests = 0;
  }
  return GRAZE_OK;
}

static int compare_visits(const void *left, const void *right) {
  const gz_visit *a = left, *b = right;
  uint64_t key_a = gz_pair_key(a->node_a, a->node_b), key_b = gz_pair_key(b->node_a, b->node_b);
  return (key_a > key_b) - (key_a < key_b);
}

static const gz_visit *find_visit(const gz_visits *visits, uint32_t node_a, uint32_t node_b) {
  gz_visit wanted = {.node_a = node_a, .node_b = node_b};
  return bsearch(&wanted, visits->items, visits->count, sizeof wanted, compare_visits);
}

// A walk tests no node pair twice, so a task's subtasks can be looked up. Those that an early hit
// cut off are missing.
static graze_status nest_visits(graze_query *query, graze_tree *tree_a, graze_tree *tree_b) {
  gz_visits *visits = &query->visits;
  GZ_TRY(GZ_RESERVE(&query->tasks, visits->count));
  graze_task *tasks = query->tasks.items;
  tasks[0] = (graze_task){.overlap = visits->items[0].overlap};
  qsort(visits->items, visits->count, sizeof *visits->items, compare_visits);
  uint32_t count = 1;
  for (graze_task *task = tasks; task < tasks + count; task++) {
    const gz_visit *visit = find_visit(visits, task->node_a, task->node_b);
    task->first_subtask = count;
    if (!task->overlap || !(visit->split_a || visit->split_b)) {
      continue;
    }
    uint32_t first_a = visit->split_a ? tree_a->nodes[task->node_a].first : task->node_a;
    uint32_t first_b = visit->split_b ? tree_b->nodes[task->node_b].first : task->node_b;
    for (uint32_t a = first_a; a <= first_a + visit->split_a; a++) {
      for (uint32_t b = first_b; b <= first_b + visit->split_b; b++) {
        const gz_visit *subtask = find_visit(visits, a, b);
        if (subtask) {
          tasks[count++] = (graze_task){.node_a = a, .node_b = b, .overlap = subtask->overlap};
        }
      }
    }
    task->subtask_count = count - task->first_subtask;
  }
  query->tasks.count = count;
  return GRAZE_OK;
}

static graze_status sort_pairs(graze_query *query) {
  gz_walker *walker = query->walkers;
  size_t count = walker->hits.count;
  GZ_TRY(GZ_RESERVE(&query->pairs, count));
  GZ_TRY(GZ_RESERVE(&walker->hits, 2 * count));
  if (count > 0) {
    gz_sort_keys(walker->hits.items, walker->hits.items + count, count);
  }
  for (size_t i = 0; i < count; i++) {
    query->pairs.items[i] = gz_pair_of_key(walker->hits.items[i]);
  }
  query->pairs.count = count;
  return GRAZE_OK;
}

graze_status graze_query_run(graze_query *query, graze_tree *tree_a, graze_pose pose_a,
                             graze_tree *tree_b, graze_pose pose_b, const graze_query_def *def,
                             graze_query_result *result) {
  if (def->threads < 0 || def->threads > GRAZE_MAX_THREADS) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "threads must be from 0 to %d, not %d",
                      GRAZE_MAX_THREADS, def->threads);
  }
  GZ_TRY(graze_pose_normalize(&pose_a));
  GZ_TRY(graze_pose_normalize(&pose_b));
  GZ_TRY(gz_tree_ensure_built(tree_a));
  GZ_TRY(gz_tree_ensure_built(tree_b));
  int threads = def->threads ? def->threads : gz_cpu_count();
  GZ_TRY(reset_walkers(query, threads));

  gz_placed a, b;
  a.tree = tree_a;
  b.tree = tree_b;
  gz_set_transform(&a.transform, &pose_a);
  gz_set_transform(&b.transform, &pose_b);
  query->tasks.count = 0;
  if (def->trace) {
    GZ_TRY(gz_collide_traced(query->walkers, &a, &b, def->detail, &query->visits));
    GZ_TRY(nest_visits(query, tree_a, tree_b));
  } else {
    GZ_TRY(gz_collide_parallel(query->walkers, threads, &a, &b, def->detail, NULL));
  }
  GZ_TRY(sort_pairs(query));
  *result = (graze_query_result){.hit = query->pairs.count > 0,
                                 .pairs = query->pairs.items,
                                 .pair_count = query->pairs.count,
                                 .tasks = query->tasks.items,
                                 .task_count = query->tasks.count};
  for (int i = 0; i < threads; i++) {
    result->box_tests += query->walkers[i].box_tests;
    result->triangle_tests += query->walkers[i].triangle_tests;
  }
  return GRAZE_OK;
}
