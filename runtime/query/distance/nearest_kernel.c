// Bounds on the distances of eight triangle pairs at a time.
//
// The nearest points are found in floats, with no claim to accuracy. But they are points of the
// triangles, so their distance is an upper bound; and the triangles' gap along any direction, this
// one too, is a lower bound.
#include "query/distance/search.h"
#include "query/traverse/box_lanes.h"

/// Keeps zero-area triangles from dividing by zero.
static const float TINY = 0x1p-110f;

typedef struct edged_triangles {
  gz_f8 corners[3][3], edges[3][3];
  gz_f8 squared[3], inverse[3]; ///< of each edge's length
} edged_triangles;

/// The shortest vector so far from a to b.
typedef struct shortest {
  gz_f8 vector[3], squared;
} shortest;

GZ_INLINE void load_triangles(float from[3][3][GZ_BATCH_CAPACITY], size_t first,
                              edged_triangles *t) {
  GZ_UNROLL
  for (int i = 0; i < 9; i++) {
    t->corners[i / 3][i % 3] = gz_load(&from[i / 3][i % 3][first]);
  }
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    GZ_UNROLL
    for (int k = 0; k < 3; k++) {
      t->edges[i][k] = t->corners[(i + 1) % 3][k] - t->corners[i][k];
    }
    t->squared[i] = gz_dot8(t->edges[i], t->edges[i]);
    t->inverse[i] = 1.0f / (t->squared[i] + TINY);
  }
}

GZ_INLINE gz_f8 clamp(gz_f8 value, gz_f8 high) {
  return gz_min8(gz_max8(value, gz_splat(0)), high);
}

GZ_INLINE void keep_shorter(shortest *best, const gz_f8 vector[3]) {
  gz_f8 squared = gz_dot8(vector, vector);
  gz_i8 shorter = gz_less(squared, best->squared);
  best->squared = gz_min8(squared, best->squared);
  GZ_UNROLL
  for (int k = 0; k < 3; k++) {
    best->vector[k] = gz_select(shorter, vector[k], best->vector[k]);
  }
}

GZ_INLINE void try_edges(const edged_triangles *a, int i, const edged_triangles *b, int j,
                         shortest *best) {
  const gz_f8 one = gz_splat(1), *edge_a = a->edges[i], *edge_b = b->edges[j];
  gz_f8 offset[3];
  GZ_UNROLL
  for (int k = 0; k < 3; k++) {
    offset[k] = b->corners[j][k] - a->corners[i][k];
  }
  gz_f8 both = gz_dot8(edge_a, edge_b), on_a = gz_dot8(offset, edge_a);
  gz_f8 on_b = gz_dot8(offset, edge_b);
  gz_f8 skew = gz_max8(gz_nmadd(both, both, a->squared[i] * b->squared[j]), gz_splat(TINY));
  gz_f8 s = clamp(gz_nmadd(both, on_b, on_a * b->squared[j]), skew) / skew;
  gz_f8 t = clamp((s * both - on_b) * b->inverse[j], one);
  s = clamp(gz_madd(t, both, on_a) * a->inverse[i], one);
  GZ_UNROLL
  for (int k = 0; k < 3; k++) {
    offset[k] = gz_nmadd(s, edge_a[k], gz_madd(t, edge_b[k], offset[k]));
  }
  keep_shorter(best, offset);
}

/// From the corners of one to the faces of the other. `sign` is 1 if the faces are a's.
GZ_INLINE void try_corners(const edged_triangles *face, const edged_triangles *other, float sign,
                           shortest *best) {
  const gz_f8 one = gz_splat(1), *first = face->edges[0], *last = face->edges[2];
  gz_f8 both = gz_dot8(first, last);
  gz_f8 area = gz_nmadd(both, both, face->squared[0] * face->squared[2]);
  gz_f8 inverse = one / gz_max8(area, gz_splat(TINY));
  for (int i = 0; i < 3; i++) {
    gz_f8 offset[3];
    GZ_UNROLL
    for (int k = 0; k < 3; k++) {
      offset[k] = other->corners[i][k] - face->corners[0][k];
    }
    gz_f8 on_first = gz_dot8(offset, first), on_last = gz_dot8(offset, last);
    gz_f8 s = clamp(gz_nmadd(both, on_last, on_first * face->squared[2]) * inverse, one);
    gz_f8 t = clamp(gz_nmadd(on_last, face->squared[0], both * on_first) * inverse, one - s);
    GZ_UNROLL
    for (int k = 0; k < 3; k++) {
      offset[k] = sign * gz_madd(t, last[k], gz_nmadd(s, first[k], offset[k]));
    }
    keep_shorter(best, offset);
  }
}

GZ_INLINE gz_f8 gap_along(const edged_triangles *a, const edged_triangles *b,
                          const gz_f8 direction[3]) {
  gz_f8 end_of_a = gz_splat(-INFINITY), start_of_b = gz_splat(INFINITY);
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    end_of_a = gz_max8(end_of_a, gz_dot8(a->corners[i], direction));
    start_of_b = gz_min8(start_of_b, gz_dot8(b->corners[i], direction));
  }
  return start_of_b - end_of_a;
}

static void test_lanes(gz_search *search, size_t first, unsigned lanes) {
  gz_triangle_batch *batch = &search->batch;
  edged_triangles a, b;
  load_triangles(batch->a, first, &a);
  load_triangles(batch->b, first, &b);
  shortest best = {.squared = gz_splat(INFINITY)};
  for (int i = 0; i < 3; i++) {
    GZ_UNROLL
    for (int j = 0; j < 3; j++) {
      try_edges(&a, i, &b, j, &best);
    }
  }
  try_corners(&a, &b, 1, &best);
  try_corners(&b, &a, -1, &best);

  gz_f8 length = gz_sqrt8(best.squared + TINY), error = gz_load(&batch->errors[0][first]);
  gz_f8 bounds = gap_along(&a, &b, best.vector) / length - error;
  if (!search->touching) {
    gz_i8 unused = gz_equal_int((int32_t)lanes & (gz_i8){1, 2, 4, 8, 16, 32, 64, 128}, (gz_i8){0});
    search->cutoff = gz_lowest(gz_select(unused | gz_less(gz_splat(search->cutoff), length + error),
                                         gz_splat(search->cutoff), length + error));
  }
  lanes &= ~gz_bits(gz_less(gz_splat(search->touching ? 0 : search->cutoff), bounds));
  for (; lanes; lanes &= lanes - 1) {
    int lane = __builtin_ctz(lanes);
    uint32_t slot_a = batch->slot_a[first + lane], slot_b = batch->slot_b[first + lane];
    if (search->touching) {
      gz_search_offer(search, slot_a, slot_b);
      continue;
    }
    if (search->undecided_count == GZ_UNDECIDED_PAIRS) {
      gz_search_settle(search);
    }
    search->undecided[search->undecided_count++] =
        (gz_undecided_pair){bounds[lane], slot_a, slot_b};
  }
}

void GZ_KERNEL(gz_search_batch)(gz_search *search) {
  size_t count = search->batch.count;
  for (size_t first = 0; first < count; first += GZ_LANES) {
    test_lanes(search, first, gz_first_lanes(count - first));
  }
  search->context->triangle_tests += count;
  search->batch.count = 0;
}
