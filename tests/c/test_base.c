// Sorting, the thread pool, and the CPU quota.
// label: threads
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/cpu.h"
#include "base/pool.h"
#include "base/sort.h"
#include "support/check.h"

enum {
  ITEMS = 3000,
  THREADS = 4
};

static int compare_keys(const void *left, const void *right) {
  uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
  return (a > b) - (a < b);
}

TEST(sorting_matches_qsort) {
  rng random = rng_seeded();
  static uint64_t keys[ITEMS], expected[ITEMS], spare[ITEMS];
  for (int round = 0; round < 200; round++) {
    size_t count = (size_t)rng_int(&random, 0, round % 2 ? 100 : ITEMS);
    uint64_t varying = round % 3 ? UINT64_C(0xffff0001ffff) >> rng_int(&random, 0, 47) : UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
      keys[i] = expected[i] = (rng_next(&random) & varying) | (round % 5 ? 0 : ~varying);
    }
    gz_sort_keys(keys, spare, count);
    qsort(expected, count, sizeof *expected, compare_keys);
    assert_memory_equal(keys, expected, count * sizeof *keys);
  }
}

typedef struct tally {
  int done[ITEMS];
  atomic_int inside[THREADS], clashes;
} tally;

static graze_status count_item(void *context, size_t index, int worker) {
  tally *counts = context;
  atomic_fetch_add(&counts->clashes, atomic_fetch_add(&counts->inside[worker], 1));
  counts->done[index]++;
  atomic_fetch_sub(&counts->inside[worker], 1);
  return GRAZE_OK;
}

TEST(the_pool_does_each_item_once) {
  static tally counts;
  for (int round = 0; round < 100; round++) {
    assert_ok(gz_parallel_for(1 + round % THREADS, ITEMS, count_item, &counts));
  }
  for (int i = 0; i < ITEMS; i++) {
    assert_int_equal(counts.done[i], 100);
  }
  assert_int_equal(counts.clashes, 0);
}

static graze_status fail_at_seven(void *context, size_t index, int worker) {
  (void)context;
  (void)worker;
  return index == 7 ? graze_fail(GRAZE_ERROR_LIMIT, "item %zu", index) : GRAZE_OK;
}

static graze_status run_nested(void *context, size_t index, int worker) {
  (void)worker;
  return gz_parallel_for(THREADS, index, fail_at_seven, context);
}

TEST(a_failure_reaches_the_caller_from_a_nested_call) {
  assert_fails(gz_parallel_for(THREADS, 50, run_nested, NULL), GRAZE_ERROR_LIMIT, "item 7");
}

/// Ends once four items are running at once, which takes two threads in each of two calls.
static graze_status wait_for_four(void *context, size_t index, int worker) {
  (void)index;
  (void)worker;
  atomic_int *arrived = context;
  atomic_fetch_add(arrived, 1);
  for (double deadline = gz_seconds() + 60; atomic_load(arrived) < 4; sched_yield()) {
    if (gz_seconds() > deadline) {
      return graze_fail(GRAZE_ERROR_LIMIT, "a call got no helper");
    }
  }
  return GRAZE_OK;
}

static void *call_the_pool(void *arrived) {
  return gz_parallel_for(2, 2, wait_for_four, arrived) == GRAZE_OK ? arrived : NULL;
}

TEST(two_host_threads_each_get_helpers) {
  for (int round = 0; round < 10; round++) {
    atomic_int arrived = 0;
    pthread_t other;
    void *own, *others;
    assert_int_equal(pthread_create(&other, NULL, call_the_pool, &arrived), 0);
    own = call_the_pool(&arrived);
    pthread_join(other, &others);
    assert_true(own && others);
  }
}

#define CGROUPS GRAZE_FIXTURES "/cgroups"

TEST(the_cpu_quota_is_the_least_on_the_way_to_the_top_cgroup) {
  assert_int_equal(gz_cpu_quota(CGROUPS "/v2_nested", CGROUPS "/v2"), 3);
  assert_int_equal(gz_cpu_quota(CGROUPS "/v2_unlimited", CGROUPS "/v2"), GRAZE_MAX_THREADS);
  assert_int_equal(gz_cpu_quota(CGROUPS "/v1_container", CGROUPS "/v1"), 1);
  assert_int_equal(gz_cpu_quota(CGROUPS "/missing", CGROUPS "/v1"), GRAZE_MAX_THREADS);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(sorting_matches_qsort),
      cmocka_unit_test(the_pool_does_each_item_once),
      cmocka_unit_test(a_failure_reaches_the_caller_from_a_nested_call),
      cmocka_unit_test(two_host_threads_each_get_helpers),
      cmocka_unit_test(the_cpu_quota_is_the_least_on_the_way_to_the_top_cgroup),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
