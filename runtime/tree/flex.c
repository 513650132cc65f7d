#include "tree/flex.h"

#include "tree/refit.h"

gz_flex gz_tree_flex(const graze_tree *tree) {
  return tree->refit ? tree->refit->flex : (gz_flex){0};
}

double gz_node_travel(const graze_tree *tree, uint32_t node) {
  if (!tree->refit) {
    return 0;
  }
  const gz_patches *patches = &tree->refit->patches;
  return patches->zones[patches->zone_of[node]].travel;
}

graze_status gz_tree_reserve_flex(graze_tree *tree) {
  gz_refit *refit = tree->refit;
  if (!refit->start) {
    refit->start = gz_copy_vertices(refit->vertices, tree->mesh->vertex_count);
  }
  return refit->start ? GRAZE_OK : gz_out_of_memory();
}

bool gz_tree_begin_flex(graze_tree *tree, const gz_edit *edit, const graze_refit_def *def) {
  gz_refit *refit = tree->refit;
  refit->flex = (gz_flex){.start = refit->start, .start_bounds = tree->bounds};
  if (!gz_tree_move_vertices(tree, edit, def)) {
    refit->flex = (gz_flex){0};
    return false;
  }
  refit->flex.travel = gz_travel_within(
      GZ_DISPATCH(gz_widest_moves)(refit->start, refit->vertices, edit->ids, edit->count));
  return true;
}

static void clear_travel(gz_zone *zones, gz_zone *zone) {
  if (zone->travel > 0 && zone->left) {
    clear_travel(zones, &zones[zone->left]);
    clear_travel(zones, &zones[zone->left + 1]);
  }
  zone->travel = 0;
}

void gz_tree_end_flex(graze_tree *tree, const uint32_t *ids, size_t count, bool keep) {
  gz_refit *refit = tree->refit;
  refit->flex = (gz_flex){0};
  if (gz_tree_is_built(tree)) {
    clear_travel(refit->patches.zones, refit->patches.zones);
  }
  gz_edit edit = {keep ? refit->vertices : refit->start, ids, count, .by_id = true};
  if (keep) {
    gz_write_edit(&edit, refit->start);
  } else {
    gz_tree_move_vertices(tree, &edit, &(graze_refit_def){.method = GRAZE_REFIT_BOTTOM_UP});
  }
}
