// The grid against all pairs.
#include <stdlib.h>

#include "graze/grid.h"
#include "grid/index.h"
#include "support/check.h"

enum {
  MOST_BOXES = 700
};

/// On a lattice, so that many touch exactly, with sizes over `octaves` powers of two.
static graze_bounds random_box(rng *random, int octaves, double unit, double offset) {
  graze_vec3 low =
      gz_vec(rng_int(random, -40, 40), rng_int(random, -40, 40), rng_int(random, -9, 9));
  double size =
      ldexp(1, rng_int(random, 0, 9) ? rng_int(random, 0, 1) : rng_int(random, -octaves, octaves));
  graze_vec3 sides = gz_vec(rng_int(random, 0, 3), rng_int(random, 0, 3), rng_int(random, 0, 3));
  low = gz_add(gz_scale(low, unit), gz_vec(offset, -offset, 0));
  return (graze_bounds){low, gz_add(low, gz_scale(sides, size * unit))};
}

static void check_pairs(const graze_bounds *boxes, uint32_t count, uint32_t only,
                        gz_item_pairs *found) {
  assert_ok(gz_item_pairs_sort(found));
  size_t at = 0;
  for (uint32_t a = 0; a < count; a++) {
    for (uint32_t b = a + 1; b < count; b++) {
      if (gz_bounds_overlap(boxes[a], boxes[b]) && (only == count || only == a || only == b)) {
        assert_true(at < found->keys.count);
        assert_int_equal(found->keys.items[at++], (uint64_t)a << 32 | b);
      }
    }
  }
  assert_int_equal(at, found->keys.count);
  found->keys.count = 0;
}

TEST(the_index_finds_all_pairs_at_any_scale_and_cell_size) {
  rng random = rng_seeded();
  static graze_bounds boxes[MOST_BOXES];
  gz_index index = {0};
  gz_item_pairs found = {0};
  const double units[] = {1, 0.1, 0x1p-400, 1e20}, offsets[] = {0, 0, 1024, 1e15};
  const double cells[] = {0, 0, 1e-300, 0.3, 1, 4, 1e9};
  for (int round = 0; round < 250; round++) {
    uint32_t count = (uint32_t)rng_int(&random, 1, round % 4 ? MOST_BOXES : 30);
    double unit = units[rng_int(&random, 0, 3)], offset = unit * offsets[rng_int(&random, 0, 3)];
    int octaves = rng_int(&random, 0, 25);
    for (uint32_t i = 0; i < count; i++) {
      boxes[i] =
          rng_int(&random, 0, 50) ? random_box(&random, octaves, unit, offset) : gz_bounds_empty();
    }
    assert_ok(gz_index_build(&index, boxes, count, unit * cells[rng_int(&random, 0, 6)]));
    assert_ok(gz_index_pairs(&index, boxes, &found));
    check_pairs(boxes, count, count, &found);
    uint32_t moved = (uint32_t)rng_int(&random, 0, (int)count - 1);
    boxes[moved] = random_box(&random, 8, unit, offset);
    assert_ok(gz_index_query(&index, boxes, moved, &found));
    check_pairs(boxes, count, moved, &found);
  }
  gz_index_free(&index);
  gz_item_pairs_free(&found);
}

TEST(huge_boxes_take_no_more_entries_than_small_ones) {
  rng random = rng_seeded();
  static graze_bounds boxes[MOST_BOXES];
  for (int i = 0; i < MOST_BOXES; i++) {
    graze_vec3 center = rng_point(&random, 100);
    boxes[i] = gz_bounds_grow((graze_bounds){center, center}, i % 20 ? 0.125 : 1e6 * (i + 1));
  }
  gz_index index = {0};
  assert_ok(gz_index_build(&index, boxes, MOST_BOXES, 1));
  size_t entries = 0;
  for (size_t i = 0; i < index.levels.count; i++) {
    entries += index.levels.items[i].entry_count;
  }
  assert_in_range(entries, MOST_BOXES / 2, 4 * MOST_BOXES);
  gz_index_free(&index);
}

static bool share_a_cell(graze_bounds a, graze_bounds b, double size) {
  for (int axis = 0; axis < 3; axis++) {
    if (floor(gz_component(a.min, axis) / size) > floor(gz_component(b.max, axis) / size) ||
        floor(gz_component(b.min, axis) / size) > floor(gz_component(a.max, axis) / size)) {
      return false;
    }
  }
  return true;
}

enum {
  IDS = 150,
  FIRST_ID = -50
};

static void check_grid(graze_grid *grid, const graze_bounds *boxes, const bool *present,
                       double size) {
  for (int pass = 0; pass < 2; pass++) {
    const graze_grid_pair *pairs = NULL;
    size_t pair_count = 0, at = 0;
    assert_ok(pass ? graze_grid_pairs(grid, &pairs, &pair_count) : GRAZE_OK);
    for (int a = 0; a < IDS; a++) {
      const int64_t *ids = NULL;
      size_t count = 0, seen = 0;
      assert_ok(present[a] ? graze_grid_neighbours(grid, a + FIRST_ID, &ids, &count) : GRAZE_OK);
      for (int b = a + 1; present[a] && b < IDS; b++) {
        if (present[b] && share_a_cell(boxes[a], boxes[b], size)) {
          assert_true(seen < count && ids[seen++] == b + FIRST_ID);
          assert_true(!pass || (at < pair_count && pairs[at].a == a + FIRST_ID &&
                                pairs[at++].b == b + FIRST_ID));
        }
      }
      assert_int_equal(seen, count);
    }
    assert_int_equal(at, pair_count);
  }
}

TEST(a_grid_on_its_own_pairs_the_boxes_that_share_a_cell) {
  rng random = rng_seeded();
  graze_grid *grid;
  const double size = 2.5;
  assert_ok(graze_grid_create(size, &grid));
  graze_bounds boxes[IDS];
  bool present[IDS] = {0};
  for (int change = 1; change <= 2000; change++) {
    int i = rng_int(&random, 0, IDS - 1);
    boxes[i] = random_box(&random, 20, 0.5, 0);
    bool stays = !present[i] || rng_int(&random, 0, 3);
    assert_ok(!present[i] ? graze_grid_insert(grid, i + FIRST_ID, boxes[i])
              : stays     ? graze_grid_move(grid, i + FIRST_ID, boxes[i])
                          : graze_grid_remove(grid, i + FIRST_ID));
    present[i] = stays;
    if (change % 40 == 0) {
      check_grid(grid, boxes, present, size);
    }
  }
  graze_grid_destroy(grid);
}

TEST(cells_are_floored_and_bad_boxes_refused) {
  graze_grid *grid;
  assert_fails(graze_grid_create(0, &grid), GRAZE_ERROR_ARGUMENT, "cell_size");
  assert_ok(graze_grid_create(2, &grid));
  graze_bounds box = {{-0.5, -2, 0}, {2, -2, 1.5}};
  assert_ok(graze_grid_insert(grid, 7, box));
  assert_fails(graze_grid_insert(grid, 7, box), GRAZE_ERROR_ARGUMENT, "already");
  assert_fails(graze_grid_move(grid, 8, box), GRAZE_ERROR_ARGUMENT, "id 8");
  assert_fails(graze_grid_move(grid, 7, (graze_bounds){box.max, box.min}), GRAZE_ERROR_ARGUMENT,
               "exceed");
  assert_fails(graze_grid_move(grid, 7, gz_bounds_grow(box, 1e20)), GRAZE_ERROR_LIMIT, "limit");
  graze_cells cells, expected = {{-1, -1, 0}, {1, -1, 0}};
  assert_ok(graze_grid_cells(grid, 7, &cells));
  assert_memory_equal(&cells, &expected, sizeof cells);
  graze_grid_destroy(grid);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_index_finds_all_pairs_at_any_scale_and_cell_size),
      cmocka_unit_test(huge_boxes_take_no_more_entries_than_small_ones),
      cmocka_unit_test(a_grid_on_its_own_pairs_the_boxes_that_share_a_cell),
      cmocka_unit_test(cells_are_floored_and_bad_boxes_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
