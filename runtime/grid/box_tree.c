#include "grid/box_tree.h"

#include "base/sort.h"
#include "geometry/morton.h"

enum {
  SLACK = 4 ///< how much two siblings' heights may differ; a strict balance would mix far boxes
};

void gz_box_tree_free(gz_box_tree *tree) {
  gz_free(tree->nodes.items);
  gz_free(tree->keys.items);
}

static double half_area(graze_bounds box) {
  graze_vec3 size = gz_sub(box.max, box.min);
  return size.x * size.y + size.y * size.z + size.z * size.x;
}

/// There must be room.
static uint32_t take_node(gz_box_tree *tree) {
  uint32_t node = tree->vacant;
  if (node) {
    tree->vacant = tree->nodes.items[node].parent;
    return node;
  }
  tree->nodes.count += tree->nodes.count == 0;
  assert(tree->nodes.count < tree->nodes.capacity);
  return (uint32_t)tree->nodes.count++;
}

static void vacate(gz_box_tree *tree, uint32_t node) {
  tree->nodes.items[node].parent = tree->vacant;
  tree->vacant = node;
}

/// Puts `node` where `old` hangs.
static void replace(gz_box_tree *tree, uint32_t old, uint32_t node) {
  gz_box_node *nodes = tree->nodes.items;
  uint32_t parent = nodes[node].parent = nodes[old].parent;
  *(parent ? &nodes[parent].children[nodes[parent].children[1] == old] : &tree->root) = node;
}

static void join(gz_box_node *nodes, uint32_t parent, uint32_t a, uint32_t b) {
  uint32_t height = nodes[a].height > nodes[b].height ? nodes[a].height : nodes[b].height;
  nodes[parent] = (gz_box_node){
      gz_bounds_merge(nodes[a].box, nodes[b].box), nodes[parent].parent, {a, b}, height + 1};
  nodes[a].parent = nodes[b].parent = parent;
}

graze_status gz_box_tree_begin(gz_box_tree *tree, size_t count) {
  GZ_TRY(GZ_RESERVE(&tree->nodes, 2 * count + 1));
  GZ_TRY(GZ_RESERVE(&tree->keys, 2 * count));
  tree->nodes.count = tree->keys.count = tree->root = tree->vacant = 0;
  return GRAZE_OK;
}

static uint32_t new_leaf(gz_box_tree *tree, graze_bounds box, uint32_t item) {
  uint32_t leaf = take_node(tree);
  tree->nodes.items[leaf] = (gz_box_node){.box = box, .children = {0, item}};
  return leaf;
}

uint32_t gz_box_tree_add(gz_box_tree *tree, graze_bounds box, uint32_t item) {
  uint32_t leaf = new_leaf(tree, box, item);
  tree->keys.items[tree->keys.count++] = leaf;
  return leaf;
}

static void sort_leaves(gz_box_tree *tree, uint64_t *keys, size_t count) {
  const gz_box_node *nodes = tree->nodes.items;
  graze_bounds centers = gz_bounds_empty();
  for (size_t i = 0; i < count; i++) {
    centers = gz_bounds_add(centers, gz_bounds_center(nodes[(uint32_t)keys[i]].box));
  }
  for (size_t i = 0; i < count; i++) {
    uint32_t leaf = (uint32_t)keys[i];
    keys[i] = gz_morton_code(gz_bounds_center(nodes[leaf].box), centers) << 32 | leaf;
  }
  gz_sort_keys(keys, tree->keys.items + tree->keys.count, count);
}

/// Splits at the highest bit in which the keys differ. Leaves that share a code get finer ones, so
/// that one body far away costs the others nothing.
static uint32_t build_range(gz_box_tree *tree, uint64_t *keys, size_t count) {
  if (count == 1) {
    return (uint32_t)keys[0];
  }
  if (keys[0] >> 32 == keys[count - 1] >> 32) {
    sort_leaves(tree, keys, count);
  }
  int bit = 63 - __builtin_clzll(keys[0] ^ keys[count - 1]);
  size_t split = 1;
  while (!(keys[split] >> bit & 1)) {
    split++;
  }
  uint32_t low = build_range(tree, keys, split),
           high = build_range(tree, keys + split, count - split);
  uint32_t node = take_node(tree);
  tree->nodes.items[node].parent = 0;
  join(tree->nodes.items, node, low, high);
  return node;
}

void gz_box_tree_build(gz_box_tree *tree) {
  tree->root = tree->keys.count ? build_range(tree, tree->keys.items, tree->keys.count) : 0;
}

static int taller_side(const gz_box_node *nodes, uint32_t node) {
  return nodes[nodes[node].children[1]].height > nodes[nodes[node].children[0]].height;
}

/// Which of a node's two children should change places with the node's sibling, or -1 if neither.
/// The heights may leave no choice; otherwise it is the one whose going shrinks the node most.
static int choose_raised(const gz_box_node *nodes, uint32_t node, uint32_t sibling) {
  const uint32_t *children = nodes[node].children;
  uint32_t height = nodes[sibling].height;
  if (nodes[node].height > height + SLACK) {
    return taller_side(nodes, node);
  }
  int raised = -1;
  double least = half_area(nodes[node].box);
  for (int side = 0; side < 2 && nodes[node].height > 0; side++) {
    double area = half_area(gz_bounds_merge(nodes[children[!side]].box, nodes[sibling].box));
    if (area < least && nodes[children[side]].height + SLACK > height &&
        nodes[children[!side]].height + SLACK >= height) {
      least = area;
      raised = side;
    }
  }
  return raised;
}

/// Refits a node and those above it that this changes, with a rotation wherever that helps.
static void rebalance(gz_box_tree *tree, uint32_t node) {
  gz_box_node *nodes = tree->nodes.items;
  for (bool changed = true; node && changed; node = nodes[node].parent) {
    gz_box_node old = nodes[node];
    int side = taller_side(nodes, node);
    uint32_t tall = nodes[node].children[side], other = nodes[node].children[!side];
    int raised = choose_raised(nodes, tall, other);
    if (raised >= 0) {
      uint32_t child = nodes[tall].children[raised];
      join(nodes, tall, nodes[tall].children[!raised], other);
      other = child;
    }
    join(nodes, node, tall, other);
    const graze_bounds *box = &nodes[node].box;
    changed = nodes[node].height != old.height || !gz_equal(box->min, old.box.min) ||
              !gz_equal(box->max, old.box.max);
  }
}

static void fetch_children(const gz_box_node *nodes, uint32_t node) {
  for (int side = 0; side < 2 && nodes[node].height > 0; side++) {
    gz_fetch(&nodes[nodes[node].children[side]], sizeof *nodes);
  }
}

/// The leaf beside which a box adds least area, as far as a greedy descent can tell.
static uint32_t choose_sibling(const gz_box_tree *tree, graze_bounds box) {
  const gz_box_node *nodes = tree->nodes.items;
  uint32_t node = tree->root;
  while (nodes[node].height > 0) {
    double growth[2], offset[2];
    for (int side = 0; side < 2; side++) {
      fetch_children(nodes, nodes[node].children[side]);
      graze_bounds own = nodes[nodes[node].children[side]].box;
      growth[side] = half_area(gz_bounds_merge(own, box)) - half_area(own);
      offset[side] = gz_sum_norm(gz_sub(gz_bounds_center(own), gz_bounds_center(box)));
    }
    node = nodes[node]
               .children[growth[0] == growth[1] ? offset[1] < offset[0] : growth[1] < growth[0]];
  }
  return node;
}

graze_status gz_box_tree_insert(gz_box_tree *tree, graze_bounds box, uint32_t item,
                                uint32_t *leaf) {
  GZ_TRY(GZ_RESERVE(&tree->nodes, tree->nodes.count + 3));
  *leaf = new_leaf(tree, box, item);
  if (!tree->root) {
    tree->root = *leaf;
    return GRAZE_OK;
  }
  uint32_t sibling = choose_sibling(tree, box), parent = take_node(tree);
  replace(tree, sibling, parent);
  join(tree->nodes.items, parent, sibling, *leaf);
  rebalance(tree, tree->nodes.items[parent].parent);
  return GRAZE_OK;
}

void gz_box_tree_remove(gz_box_tree *tree, uint32_t leaf) {
  const gz_box_node *nodes = tree->nodes.items;
  uint32_t parent = nodes[leaf].parent;
  assert(nodes[leaf].height == 0);
  vacate(tree, leaf);
  if (!parent) {
    tree->root = 0;
    return;
  }
  uint32_t sibling = nodes[parent].children[nodes[parent].children[0] == leaf];
  replace(tree, parent, sibling);
  vacate(tree, parent);
  rebalance(tree, nodes[sibling].parent);
}

static double bound_of(gz_box_search *search, graze_bounds box) {
  search->box_tests++;
  return search->bound(search, box);
}

static bool may_count(const gz_box_search *search, double bound) {
  return bound <= search->limit && bound < INFINITY;
}

graze_status gz_box_search_offer(gz_box_search *search, graze_bounds box, uint32_t item) {
  return may_count(search, bound_of(search, box)) ? search->visit(search, item) : GRAZE_OK;
}

static graze_status search_below(const gz_box_node *nodes, uint32_t node, double bound,
                                 gz_box_search *search) {
  const uint32_t *children = nodes[node].children;
  if (!may_count(search, bound)) {
    return GRAZE_OK;
  }
  if (nodes[node].height == 0) {
    return search->visit(search, children[1]);
  }
  fetch_children(nodes, children[0]);
  fetch_children(nodes, children[1]);
  double bounds[2] = {bound_of(search, nodes[children[0]].box),
                      bound_of(search, nodes[children[1]].box)};
  int nearer = bounds[1] < bounds[0];
  GZ_TRY(search_below(nodes, children[nearer], bounds[nearer], search));
  return search_below(nodes, children[!nearer], bounds[!nearer], search);
}

graze_status gz_box_tree_search(const gz_box_tree *tree, gz_box_search *search) {
  const gz_box_node *nodes = tree->nodes.items;
  return tree->root
             ? search_below(nodes, tree->root, bound_of(search, nodes[tree->root].box), search)
             : GRAZE_OK;
}
