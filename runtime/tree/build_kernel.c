// A node's axes and split come from a sample of its triangles. Only fitting its box and moving its
// triangles visit them all, eight at a time.
#include "tree/build.h"
#include "tree/split.h"

enum {
  /// Below this depth, halving alone ends within GZ_MAX_DEPTH for GRAZE_MAX_TRIANGLES.
  DEEPEST_CHOSEN_SPLIT = 38,
  MIN_SAMPLE = 96 ///< about six triangles for each bin of a split
};

static const gz_axes BODY_AXES = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

/// A node that is yet to be built, and its triangles in the rows.
typedef struct pending {
  uint32_t node, depth;
  size_t begin, end;
  gz_f4 cut; ///< the direction along which its parent was split
} pending;

GZ_INLINE void load_block(const gz_tree_builder *builder, size_t first, gz_corners *corners) {
  GZ_UNROLL
  for (int row = 0; row < 9; row++) {
    corners->at[row / 3][row % 3] = gz_load(&builder->rows[row][first]);
  }
}

static void repeat_last_triangle(const gz_tree_builder *builder, size_t end) {
  assert(end + GZ_LANES <= builder->row_length);
  for (int row = 0; row < GZ_BUILD_ROWS; row++) {
    uint32_t bits;
    memcpy(&bits, &builder->rows[row][end - 1], sizeof bits);
    gz_store(&builder->rows[row][end], (gz_f8)gz_splat_int((int32_t)bits));
  }
}

static void take_sample(const gz_tree_builder *builder, const pending *range, gz_sample *sample) {
  size_t count = range->end - range->begin;
  size_t wanted = (MIN_SAMPLE + count / 16) / GZ_LANES * GZ_LANES;
  wanted = wanted < GZ_MAX_SAMPLE ? wanted : GZ_MAX_SAMPLE;
  sample->count = count < wanted + wanted / 2 && count <= GZ_MAX_SAMPLE ? count : wanted;
  sample->block_count = (sample->count + GZ_LANES - 1) / GZ_LANES;
  sample->weight = (float)count / (float)sample->count;
  if (sample->count == count) {
    for (size_t block = 0; block < sample->block_count; block++) {
      load_block(builder, range->begin + block * GZ_LANES, &sample->blocks[block]);
    }
    return;
  }
  // Steps of the golden ratio spread evenly, and fall into step with no mesh's rows.
  uint32_t fraction = 0;
  for (size_t i = 0; i < sample->count; i++, fraction += 0x9e3779b9u) {
    size_t triangle = range->begin + (size_t)((uint64_t)fraction * count >> 32);
    GZ_UNROLL
    for (int row = 0; row < 9; row++) {
      sample->blocks[i / GZ_LANES].at[row / 3][row % 3][i % GZ_LANES] =
          builder->rows[row][triangle];
    }
  }
}

static void principal_axes(const gz_sample *sample, gz_axes *axes) {
  // Measured from one of the points, the sums don't cancel.
  const gz_f8 *anchor = sample->blocks[0].at[0];
  gz_f8 sums[4] = {0}, squares[4] = {0}, products[4] = {0};
  for (size_t block = 0; block < sample->block_count; block++) {
    gz_i8 real = gz_less((gz_f8){0, 1, 2, 3, 4, 5, 6, 7},
                         gz_splat((float)(sample->count - block * GZ_LANES)));
    for (int corner = 0; corner < 3; corner++) {
      gz_f8 point[3];
      GZ_UNROLL
      for (int i = 0; i < 3; i++) {
        point[i] = (gz_f8)((gz_i8)(sample->blocks[block].at[corner][i] - anchor[i][0]) & real);
      }
      GZ_UNROLL
      for (int i = 0; i < 3; i++) {
        sums[i] += point[i];
        squares[i] += point[i] * point[i];
        products[i] += point[i] * point[(i + 1) % 3];
      }
    }
  }
  gz_f8 sum = gz_sum_of_each(sums), mean = sum / (float)(3 * sample->count);
  gz_f8 square = gz_sum_of_each(squares), product = gz_sum_of_each(products);
  float covariance[3][3];
  for (int i = 0; i < 3; i++) {
    int next = (i + 1) % 3;
    covariance[i][i] = square[i] - sum[i] * mean[i];
    covariance[i][next] = covariance[next][i] = product[i] - sum[i] * mean[next];
  }
  gz_principal_axes(covariance, axes->row);
}

GZ_INLINE gz_f8 sample_size(const gz_sample *sample, const gz_axes *axes) {
  gz_extent extent = gz_extent_empty();
  for (size_t block = 0; block < sample->block_count; block++) {
    gz_extent_add_corners(&extent, &sample->blocks[block], axes);
  }
  gz_f8 low, high;
  gz_extent_gather(&extent, &low, &high);
  return high - low;
}

static float box_area(gz_f8 size) {
  return size[0] * size[1] + size[1] * size[2] + size[2] * size[0];
}

static int thinnest_of(gz_f8 size) {
  return size[2] <= size[0] && size[2] <= size[1] ? 2 : size[1] <= size[0] ? 1 : 0;
}

/// The axes with this normal that lie along a cut. False if the cut is nearly the normal.
static bool axes_along_cut(const float normal[3], gz_f4 cut, gz_axes *axes) {
  gz_f4 z = {normal[0], normal[1], normal[2], 0}, products = z * cut;
  gz_f4 x = cut - (products[0] + products[1] + products[2]) * z, squares = x * x;
  float length = sqrtf(squares[0] + squares[1] + squares[2]);
  if (length < 0.1f) {
    return false;
  }
  x /= length;
  *axes =
      (gz_axes){{{x[0], x[1], x[2]},
                 {z[1] * x[2] - z[2] * x[1], z[2] * x[0] - z[0] * x[2], z[0] * x[1] - z[1] * x[0]},
                 {z[0], z[1], z[2]}}};
  return true;
}

// Of three sets of axes, that with the least area. A roundish patch has no principal direction, but
// its parent's cut gave it a straight side. The thinnest axis goes last, as the leaf test's normal.
static void choose_rotation(const gz_sample *sample, gz_f4 cut, gz_node *node) {
  gz_axes principal, along_cut;
  principal_axes(sample, &principal);
  const gz_axes *axes = &principal, *others[] = {&BODY_AXES, &along_cut};
  gz_f8 size = sample_size(sample, axes);
  for (int i = axes_along_cut(principal.row[thinnest_of(size)], cut, &along_cut); i >= 0; i--) {
    gz_f8 other_size = sample_size(sample, others[i]);
    if (box_area(other_size) <= box_area(size)) {
      axes = others[i];
      size = other_size;
    }
  }
  int thinnest = thinnest_of(size);
  gz_quantize_rotation(axes->row[(thinnest + 1) % 3], axes->row[(thinnest + 2) % 3],
                       axes->row[thinnest], node->rotation);
}

/// Fits the node's box, and notes each triangle's side of the split.
static void fit_and_classify(gz_tree_builder *builder, const pending *range, gz_node *node,
                             const gz_axes *axes, gz_split split) {
  gz_extent extent = gz_extent_empty();
  uint8_t *sides = builder->sides;
  for (size_t first = range->begin; first < range->end; first += GZ_LANES) {
    gz_corners corners;
    load_block(builder, first, &corners);
    gz_extent_add_corners(&extent, &corners, axes);
    gz_f8 keys = gz_split_key(&corners, axes->row[split.axis]);
    *sides++ = (uint8_t)gz_bits(gz_less(keys, gz_splat(split.threshold)));
  }
  gz_fit_box(node, axes, &extent, builder->tree->reach);
}

/// Moves the triangles whose bit is set to the front, and counts them.
static size_t partition(const gz_tree_builder *builder, const pending *range) {
  size_t count = range->end - range->begin, front = 0;
  assert(range->end + GZ_LANES <= builder->row_length);
  for (int row = 0; row < GZ_BUILD_ROWS; row++) {
    float *values = builder->rows[row] + range->begin, *spare = builder->spare_row;
    size_t back = 0;
    front = 0;
    for (size_t first = 0; first < count; first += GZ_LANES) {
      unsigned bits = builder->sides[first / GZ_LANES] & gz_first_lanes(count - first);
      gz_f8 block = gz_load(&values[first]);
      gz_store(&values[front], gz_permute(block, gz_packing_order(bits)));
      gz_store(&spare[back], gz_permute(block, gz_packing_order(bits ^ GZ_ALL_LANES)));
      front += gz_count_lanes(bits);
      back += GZ_LANES - gz_count_lanes(bits);
    }
    for (size_t i = 0; i < count - front; i += GZ_LANES) {
      gz_store(&values[front + i], gz_load(&spare[i]));
    }
  }
  return front;
}

static graze_status make_leaf(gz_tree_builder *builder, const pending *range,
                              const gz_corners *corners, gz_node *node) {
  graze_tree *tree = builder->tree;
  GZ_TRY(gz_reserve_leaf(builder));
  node->count = (uint8_t)(range->end - range->begin);
  node->first = tree->slot_count;
  memcpy(&tree->slot_triangles[node->first], &builder->rows[GZ_ID_ROW][range->begin],
         GZ_LANES * sizeof(uint32_t));
  gz_fit_leaf(tree, node, corners);
  tree->slot_count += tree->padded ? GRAZE_LEAF_TRIANGLES : node->count;
  tree->depth = range->depth > tree->depth ? range->depth : tree->depth;
  return GRAZE_OK;
}

/// Fits an inner node, and gives the place in the rows where its children's triangles meet.
static size_t split_node(gz_tree_builder *builder, const pending *range, const gz_sample *sample,
                         gz_node *node, gz_f4 *cut) {
  gz_axes axes = gz_node_axes(node);
  gz_split split = gz_choose_split(sample, &axes);
  *cut = (gz_f4){axes.row[split.axis][0], axes.row[split.axis][1], axes.row[split.axis][2], 0};
  fit_and_classify(builder, range, node, &axes, split);
  size_t count = range->end - range->begin, front = partition(builder, range);
  if (front == 0 || front == count || range->depth > DEEPEST_CHOSEN_SPLIT) {
    front = (count / 2 + GRAZE_LEAF_TRIANGLES - 1) / GRAZE_LEAF_TRIANGLES * GRAZE_LEAF_TRIANGLES;
  }
  return range->begin + front;
}

graze_status GZ_KERNEL(gz_build_nodes)(gz_tree_builder *builder) {
  pending stack[GZ_MAX_DEPTH] = {{.depth = 1, .end = builder->tree->mesh->triangle_count}};
  builder->nodes.items[1] = (gz_node){.rotation = {0, 0, 0, 1}};
  builder->nodes.count = 2;
  for (int height = 1; height > 0;) {
    pending range = stack[--height];
    repeat_last_triangle(builder, range.end);
    gz_sample sample;
    take_sample(builder, &range, &sample);
    gz_node node = {.rotation = {0, 0, 0, GZ_AABB_ROTATION}};
    if (range.node != 0) {
      choose_rotation(&sample, range.cut, &node);
    }
    if (range.end - range.begin <= GRAZE_LEAF_TRIANGLES) {
      GZ_TRY(make_leaf(builder, &range, &sample.blocks[0], &node));
    } else {
      GZ_TRY(gz_check_interrupt());
      GZ_TRY(GZ_RESERVE(&builder->nodes, builder->nodes.count + 2));
      gz_f4 cut;
      size_t middle = split_node(builder, &range, &sample, &node, &cut);
      node.first = (uint32_t)builder->nodes.count;
      builder->nodes.count += 2;
      stack[height++] = (pending){node.first + 1, range.depth + 1, range.begin, middle, cut};
      stack[height++] = (pending){node.first, range.depth + 1, middle, range.end, cut};
    }
    builder->nodes.items[range.node] = node;
  }
  return GRAZE_OK;
}
