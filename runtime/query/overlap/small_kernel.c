// Two small meshes, all against all. While no vertex lies in a plane of the other mesh, two
// triangles meet just if an edge of one pierces the other: its ends are on opposite sides of the
// plane, and it passes all three edges on the same side. So tables of signs decide every pair, and
// triangles that share a vertex or an edge share its signs. u is 2⁻²⁴.
#include "query/overlap/small.h"
#include "query/overlap/walk.h"
#include "query/traverse/box_lanes.h"

enum {
  TRIANGLE_BLOCKS = GZ_SMALL_TRIANGLES / GZ_LANES,
  EDGE_BLOCKS = GZ_SMALL_EDGES / GZ_LANES,
};

/// What the other mesh's edges, which have a bit each, do to one mesh's triangles.
typedef struct edge_sets {
  gz_i8 crossing[TRIANGLE_BLOCKS]; ///< those with an end on each side of its plane
  gz_i8 piercing[TRIANGLE_BLOCKS];
  uint32_t near; ///< those that cross a plane, and lie beyond none that bounds the mesh
} edge_sets;

/// In a's units.
typedef struct sign_errors {
  float height, side;
} sign_errors;

// No point is farther than `span` from another, or from a's origin. A height is off by the slack,
// by 24u·span from the floats, and by the tilt that the rounding of world vertices gives a plane.
// A side is the determinant of two edges and the way between them: its floats cost 32u of the
// product of their lengths, and each edge is off by twice the world's rounding.
static sign_errors bound_errors(const gz_walk_plan *plan) {
  const gz_relation *relation = &plan->relation;
  const graze_tree *a = plan->a->tree, *b = plan->b->tree;
  const float *offset = relation->offset;
  float span = fabsf(offset[0]) + fabsf(offset[1]) + fabsf(offset[2]) + a->reach +
               relation->scale * b->reach;
  float world = 2 * relation->world_error, length_a = a->small->longest_edge + world;
  float length_b = relation->scale * b->small->longest_edge + world;
  float slenderness = a->small->slenderness + b->small->slenderness / relation->scale;
  return (sign_errors){relation->slack + span * (24 * GZ_ROUNDOFF + 2 * world * slenderness),
                       length_a * length_b * (relation->slack + 32 * GZ_ROUNDOFF * span) +
                           world * span * (length_a + length_b)};
}

GZ_INLINE void load_rows(const float *rows, size_t length, int first, gz_f8 out[3]) {
  GZ_UNROLL
  for (size_t axis = 0; axis < 3; axis++) {
    out[axis] = gz_load(&rows[axis * length + (size_t)first]);
  }
}

GZ_INLINE uint32_t union_of(gz_i8 sets) {
  gz_i4 four = (gz_i4)gz_half((gz_f8)sets, 0) | (gz_i4)gz_half((gz_f8)sets, 1);
  four |= (gz_i4){four[2], four[3], four[0], four[1]};
  return (uint32_t)(four[0] | four[1]);
}

/// The inverse of gz_relate_point8.
GZ_INLINE void relate_back(const gz_relation *relation, const gz_f8 point[3], gz_f8 out[3]) {
  const float(*matrix)[3] = relation->matrix, factor = 1 / (relation->scale * relation->scale);
  gz_f8 way[3];
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    way[i] = (point[i] - relation->offset[i]) * factor;
  }
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    out[i] = gz_dot8(
        way, (gz_f8[]){gz_splat(matrix[0][i]), gz_splat(matrix[1][i]), gz_splat(matrix[2][i])});
  }
}

/// Sets `crossing` and `near` for the planes of a, or with `is_b` of b. False if a vertex may lie
/// in one.
GZ_INLINE bool find_crossings(const gz_walk_plan *plan, bool is_b, float error, edge_sets *sets) {
  const gz_small_mesh *own = (is_b ? plan->b : plan->a)->tree->small;
  const gz_small_mesh *other = (is_b ? plan->a : plan->b)->tree->small;
  float points[3][GZ_SMALL_VERTICES];
  for (int first = 0; first < other->vertex_count; first += GZ_LANES) {
    gz_f8 local[3], moved[3];
    load_rows(other->vertices[0], GZ_SMALL_VERTICES, first, local);
    if (is_b) {
      relate_back(&plan->relation, local, moved);
    } else {
      gz_relate_point8(&plan->relation, local, moved);
    }
    GZ_UNROLL
    for (int axis = 0; axis < 3; axis++) {
      gz_store(&points[axis][first], moved[axis]);
    }
  }
  gz_i8 crossing[TRIANGLE_BLOCKS] = {0}, below[TRIANGLE_BLOCKS] = {0}, unsure = {0};
  for (int vertex = 0; vertex < other->vertex_count; vertex++) {
    GZ_UNROLL
    for (size_t block = 0; block < TRIANGLE_BLOCKS; block++) {
      gz_f8 height = gz_load(&own->planes[3][GZ_LANES * block]);
      GZ_UNROLL
      for (int axis = 0; axis < 3; axis++) {
        height = gz_madd(gz_load(&own->planes[axis][GZ_LANES * block]),
                         gz_splat(points[axis][vertex]), height);
      }
      gz_i8 edges = (gz_i8)height >> 31 & (int32_t)other->edges_at[vertex];
      below[block] |= edges;
      crossing[block] ^= edges; // an edge with both ends below has its bit flipped twice
      unsure |= (gz_i8)(gz_abs8(height) - error);
    }
  }
  gz_i8 crosses = {0}, beyond = {0};
  GZ_UNROLL
  for (size_t block = 0; block < TRIANGLE_BLOCKS; block++) {
    crosses |= sets->crossing[block] =
        crossing[block] & -gz_load_int(&own->edges_of[GZ_LANES * block]) >> 31;
    beyond |= ~below[block] & gz_load_int(&own->bounding[GZ_LANES * block]);
  }
  sets->near = union_of(crosses) & ~union_of(beyond);
  return !gz_bits(unsure);
}

/// Eight edges in a's frame, in Plücker coordinates.
typedef struct line_lanes {
  gz_f8 direction[3], moment[3];
} line_lanes;

/// Eight edges of a mesh, taken through `relation` unless that is NULL.
GZ_INLINE void load_edges(const gz_small_mesh *small, const gz_relation *relation, int first,
                          gz_f8 start[3], gz_f8 direction[3]) {
  gz_f8 local[2][3];
  load_rows(small->starts[0], GZ_SMALL_EDGES, first, relation ? local[0] : start);
  load_rows(small->directions[0], GZ_SMALL_EDGES, first, relation ? local[1] : direction);
  if (relation) {
    gz_relate_point8(relation, local[0], start);
    GZ_UNROLL
    for (int i = 0; i < 3; i++) {
      const float *row = relation->matrix[i];
      direction[i] =
          gz_dot8(local[1], (gz_f8[]){gz_splat(row[0]), gz_splat(row[1]), gz_splat(row[2])});
    }
  }
}

GZ_INLINE line_lanes lines_of(const gz_walk_plan *plan, bool is_b, int first) {
  line_lanes lines;
  gz_f8 start[3];
  load_edges((is_b ? plan->b : plan->a)->tree->small, is_b ? &plan->relation : NULL, first, start,
             lines.direction);
  gz_cross8(start, lines.direction, lines.moment);
  return lines;
}

/// The sides on which a line passes a mesh's edges, a bit for each.
typedef struct passing {
  int32_t negative, unsure;
} passing;

GZ_INLINE passing pass_edges(const line_lanes *line, int lane, const line_lanes *edges,
                             float error) {
  gz_f8 sides[EDGE_BLOCKS][2];
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    gz_f8 direction = gz_splat(((const float *)&line->direction[i])[lane]);
    gz_f8 moment = gz_splat(((const float *)&line->moment[i])[lane]);
    GZ_UNROLL
    for (int block = 0; block < EDGE_BLOCKS; block++) {
      const line_lanes *other = &edges[block];
      gz_f8 *sums = sides[block];
      sums[0] = i ? gz_madd(direction, other->moment[i], sums[0]) : direction * other->moment[i];
      sums[1] = i ? gz_madd(moment, other->direction[i], sums[1]) : moment * other->direction[i];
    }
  }
  passing result = {0};
  GZ_UNROLL
  for (int block = 0; block < EDGE_BLOCKS; block++) {
    gz_f8 side = sides[block][0] + sides[block][1];
    result.negative |= (int32_t)gz_bits((gz_i8)side) << GZ_LANES * block;
    result.unsure |= (int32_t)gz_bits((gz_i8)(gz_abs8(side) - error)) << GZ_LANES * block;
  }
  return result;
}

/// Sets `piercing` for a mesh. False if an edge passes one of its own too closely to tell.
GZ_INLINE bool find_piercings(const gz_small_mesh *own, const line_lanes *own_edges,
                              const line_lanes *other_edges, float error, edge_sets *sets) {
  gz_i8 piercing[TRIANGLE_BLOCKS] = {0}, unsure = {0};
  for (uint32_t rest = sets->near; rest; rest &= rest - 1) {
    int edge = __builtin_ctz(rest);
    passing sides = pass_edges(&other_edges[edge / GZ_LANES], edge % GZ_LANES, own_edges, error);
    GZ_UNROLL
    for (size_t block = 0; block < TRIANGLE_BLOCKS; block++) {
      gz_i8 edges = gz_load_int(&own->edges_of[GZ_LANES * block]);
      gz_i8 left = (gz_load_int(&own->reversed[GZ_LANES * block]) ^ sides.negative) & edges;
      gz_i8 crosses = sets->crossing[block] & 1 << edge;
      piercing[block] |= crosses & (gz_equal_int(left, edges) | gz_equal_int(left, (gz_i8){0}));
      unsure |= -crosses & -(edges & sides.unsure);
    }
  }
  memcpy(sets->piercing, piercing, sizeof piercing);
  return !gz_bits(unsure);
}

GZ_INLINE graze_status record_hits(gz_walk *walk, const edge_sets *of_a, const edge_sets *of_b) {
  uint32_t through_a[GZ_SMALL_TRIANGLES];
  memcpy(through_a, of_a->piercing, sizeof through_a);
  const gz_small_mesh *a = walk->plan->a->tree->small, *b = walk->plan->b->tree->small;
  uint8_t hits[GZ_SMALL_TRIANGLES * GZ_SMALL_TRIANGLES + GZ_LANES];
  unsigned count = 0;
  for (unsigned slot = 0; slot < a->triangle_count; slot++) {
    GZ_UNROLL
    for (size_t block = 0; block < TRIANGLE_BLOCKS; block++) {
      gz_i8 edges = (gz_load_int(&b->edges_of[GZ_LANES * block]) & (int32_t)through_a[slot]) |
                    (of_b->piercing[block] & (int32_t)a->edges_of[slot]);
      count = gz_list_lanes(hits, count, TRIANGLE_BLOCKS * slot + (unsigned)block, gz_bits(-edges));
    }
  }
  uint32_t slots_a[sizeof hits], slots_b[sizeof hits];
  for (unsigned first = 0; first < count; first += GZ_LANES) {
    gz_u8 listed = (gz_u8)gz_load_bytes(&hits[first]);
    gz_store_int(&slots_a[first], (gz_i8)(listed / GZ_SMALL_TRIANGLES));
    gz_store_int(&slots_b[first], (gz_i8)(listed % GZ_SMALL_TRIANGLES));
  }
  walk->context->triangle_tests += (uint64_t)a->triangle_count * b->triangle_count;
  return gz_walk_record_slots(walk, slots_a, slots_b, count);
}

graze_status GZ_KERNEL(gz_walk_small)(gz_walk *walk, bool *decided) {
  const gz_walk_plan *plan = walk->plan;
  sign_errors errors = bound_errors(plan);
  edge_sets of_a, of_b;
  *decided = find_crossings(plan, false, errors.height, &of_a) &&
             find_crossings(plan, true, errors.height / plan->relation.scale, &of_b);
  if (!*decided) {
    return GRAZE_OK;
  }
  line_lanes edges_a[EDGE_BLOCKS], edges_b[EDGE_BLOCKS];
  GZ_UNROLL
  for (int block = 0; block < EDGE_BLOCKS; block++) {
    edges_a[block] = lines_of(plan, false, GZ_LANES * block);
    edges_b[block] = lines_of(plan, true, GZ_LANES * block);
  }
  *decided = find_piercings(plan->a->tree->small, edges_a, edges_b, errors.side, &of_a) &&
             find_piercings(plan->b->tree->small, edges_b, edges_a, errors.side, &of_b);
  return *decided ? record_hits(walk, &of_a, &of_b) : GRAZE_OK;
}

// Each plane cuts off one end of each edge's range. One that is parallel to the edge cuts at ±∞.
bool GZ_KERNEL(gz_small_holds_point)(const gz_small_mesh *a, const gz_small_mesh *b,
                                     const gz_relation relations[2], float depth) {
  const gz_f8 zero = gz_splat(0), one = gz_splat(1);
  for (int first = 0; first < b->edge_count; first += GZ_LANES) {
    gz_f8 low = zero, high = one;
    for (int end = 0; end < 2 && gz_bits(gz_less(low, high)); end++) {
      gz_f8 start[3], direction[3];
      load_edges(b, &relations[end], first, start, direction);
      for (int slot = 0; slot < a->triangle_count; slot++) {
        gz_f8 normal[3] = {gz_splat(a->planes[0][slot]), gz_splat(a->planes[1][slot]),
                           gz_splat(a->planes[2][slot])};
        gz_f8 slope = gz_dot8(normal, direction);
        gz_f8 cut = (-(a->planes[3][slot] + depth) - gz_dot8(normal, start)) / slope;
        low = gz_max8(gz_select((gz_i8)slope, cut, zero), low);
        high = gz_min8(gz_select((gz_i8)slope, one, cut), high);
      }
    }
    if (gz_bits(gz_less(low, high))) {
      return true;
    }
  }
  return false;
}
