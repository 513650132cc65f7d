// The public query on two trees: a walk, its sorted pairs, and its trace as a tree.
#include <stdlib.h>

#include "base/sort.h"
#include "query/overlap/walk.h"

struct graze_query {
  gz_context *contexts;
  int context_count;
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

static void free_contexts(graze_query *query) {
  for (int i = 0; i < query->context_count; i++) {
    gz_context_free(&query->contexts[i]);
  }
  gz_free_aligned(query->contexts);
}

void graze_query_destroy(graze_query *query) {
  if (query) {
    free_contexts(query);
    gz_free(query->pairs.items);
    gz_free(query->visits.items);
    gz_free(query->tasks.items);
    gz_free(query);
  }
}

static graze_status reset_contexts(graze_query *query, int threads) {
  if (query->context_count < threads) {
    gz_context *contexts = gz_alloc_aligned_zeroed((size_t)threads, sizeof *contexts);
    if (!contexts) {
      return gz_out_of_memory();
    }
    free_contexts(query);
    query->contexts = contexts;
    query->context_count = threads;
  }
  for (int i = 0; i < threads; i++) {
    query->contexts[i].hits.count = 0;
    query->contexts[i].box_tests = query->contexts[i].triangle_tests = 0;
  }
  return GRAZE_OK;
}

static int compare_visits(const void *left, const void *right) {
  const gz_visit *a = left, *b = right;
  uint64_t key_a = gz_pair_key(a->node_a, a->node_b), key_b = gz_pair_key(b->node_a, b->node_b);
  return a->warm != b->warm ? a->warm - b->warm : (key_a > key_b) - (key_a < key_b);
}

static const gz_visit *find_visit(const gz_visits *visits, uint32_t node_a, uint32_t node_b,
                                  bool warm) {
  gz_visit wanted = {.node_a = node_a, .node_b = node_b, .warm = warm};
  return bsearch(&wanted, visits->items, visits->count, sizeof wanted, compare_visits);
}

static graze_task task_of(const gz_visit *visit) {
  return (graze_task){.node_a = visit->node_a,
                      .node_b = visit->node_b,
                      .overlap = visit->overlap,
                      .warm = visit->warm,
                      .face_tests = visit->face_tests};
}

// A descent tests no node pair twice, so a task's subtasks can be looked up. Those that an early
// hit cut off are missing.
static graze_status nest_visits(graze_query *query, graze_tree *tree_a, graze_tree *tree_b) {
  gz_visits *visits = &query->visits;
  GZ_TRY(GZ_RESERVE(&query->tasks, visits->count));
  graze_task *tasks = query->tasks.items;
  uint32_t count = 0;
  for (; count < visits->count && (count == 0 || visits->items[count].in_warm_fork); count++) {
    tasks[count] = task_of(&visits->items[count]);
  }
  qsort(visits->items, visits->count, sizeof *visits->items, compare_visits);
  for (graze_task *task = tasks; task < tasks + count; task++) {
    const gz_visit *visit = find_visit(visits, task->node_a, task->node_b, task->warm);
    task->first_subtask = task == tasks ? 1 : count;
    if (!task->overlap || !(visit->split_a || visit->split_b)) {
      continue;
    }
    uint32_t first_a = visit->split_a ? tree_a->nodes[task->node_a].first : task->node_a;
    uint32_t first_b = visit->split_b ? tree_b->nodes[task->node_b].first : task->node_b;
    for (uint32_t a = first_a; a <= first_a + visit->split_a; a++) {
      for (uint32_t b = first_b; b <= first_b + visit->split_b; b++) {
        const gz_visit *subtask = find_visit(visits, a, b, task->warm);
        if (subtask) {
          tasks[count++] = task_of(subtask);
        }
      }
    }
    task->subtask_count = count - task->first_subtask;
  }
  query->tasks.count = count;
  return GRAZE_OK;
}

static graze_status sort_pairs(graze_query *query) {
  gz_context *context = query->contexts;
  size_t count = context->hits.count;
  GZ_TRY(GZ_RESERVE(&query->pairs, count));
  GZ_TRY(GZ_RESERVE(&context->hits, 2 * count));
  if (count > 0) {
    gz_sort_keys(context->hits.items, context->hits.items + count, count);
  }
  for (size_t i = 0; i < count; i++) {
    query->pairs.items[i] = gz_pair_of_key(context->hits.items[i]);
  }
  query->pairs.count = count;
  return GRAZE_OK;
}

graze_status graze_query_run(graze_query *query, graze_tree *tree_a, graze_pose pose_a,
                             graze_tree *tree_b, graze_pose pose_b, const graze_query_def *def,
                             graze_query_result *result) {
  return graze_query_run_from(query, tree_a, pose_a, tree_b, pose_b, def, &(graze_warm_start){0},
                              result);
}

graze_status graze_query_run_from(graze_query *query, graze_tree *tree_a, graze_pose pose_a,
                                  graze_tree *tree_b, graze_pose pose_b, const graze_query_def *def,
                                  graze_warm_start *start, graze_query_result *result) {
  if (def->threads < 0 || def->threads > GRAZE_MAX_THREADS) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "threads must be from 0 to %d, not %d",
                      GRAZE_MAX_THREADS, def->threads);
  }
  GZ_TRY(graze_pose_normalize(&pose_a));
  GZ_TRY(graze_pose_normalize(&pose_b));
  GZ_TRY(gz_tree_ensure_built(tree_a));
  GZ_TRY(gz_tree_ensure_built(tree_b));
  int threads = def->threads ? def->threads : graze_cpu_count();
  GZ_TRY(reset_contexts(query, threads));

  gz_instance a, b;
  a.faceted = b.faceted = true;
  a.tree = tree_a;
  b.tree = tree_b;
  gz_set_transform(&a.transform, &pose_a);
  gz_set_transform(&b.transform, &pose_b);
  query->tasks.count = 0;
  gz_warm_start warm = {{start->slots[0], start->slots[1]},
                        .fork = {start->nodes[0], start->nodes[1]}};
  if (def->trace) {
    GZ_TRY(gz_collide_traced(query->contexts, &a, &b, def->detail, &warm, &query->visits));
    GZ_TRY(query->visits.count > 0 ? nest_visits(query, tree_a, tree_b) : GRAZE_OK);
  } else {
    GZ_TRY(gz_collide_parallel(query->contexts, threads, &a, &b, def->detail, &warm));
  }
  *start = (graze_warm_start){{warm.triangles.slot_a, warm.triangles.slot_b},
                              {warm.fork.a, warm.fork.b}};
  GZ_TRY(sort_pairs(query));
  *result = (graze_query_result){.hit = query->pairs.count > 0,
                                 .pairs = query->pairs.items,
                                 .pair_count = query->pairs.count,
                                 .tasks = query->tasks.items,
                                 .task_count = query->tasks.count};
  for (int i = 0; i < threads; i++) {
    result->box_tests += query->contexts[i].box_tests;
    result->triangle_tests += query->contexts[i].triangle_tests;
  }
  return GRAZE_OK;
}
