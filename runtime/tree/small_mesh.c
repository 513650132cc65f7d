#include "tree/small_mesh.h"

#include "base/memory.h"

/// Up to this, doubles give a normal to far better than a float's precision.
static const double MOST_SLENDERNESS = 0x1p20;
/// A height that is lost in the error bound of any test.
static const double IN_PLANE = 0x1p-28;

typedef struct tabulation {
  const graze_tree *tree;
  gz_small_mesh small;
  graze_vec3 positions[GZ_SMALL_VERTICES]; ///< in the mesh's frame
  int ends[GZ_SMALL_EDGES][2];
  graze_vec3 normals[GZ_SMALL_TRIANGLES];
  int anchors[GZ_SMALL_TRIANGLES]; ///< a vertex of each triangle
} tabulation;

static graze_vec3 point_of(const tabulation *work, int vertex) {
  return gz_scale(gz_sub(work->positions[vertex], work->tree->origin), 1 / work->tree->unit);
}

static graze_vec3 way_between(const tabulation *work, int from, int to) {
  return gz_scale(gz_sub(work->positions[to], work->positions[from]), 1 / work->tree->unit);
}

/// False if there is no room.
static bool add_vertex(tabulation *work, graze_vec3 position, int *vertex) {
  for (*vertex = 0; *vertex < work->small.vertex_count; ++*vertex) {
    if (gz_equal(work->positions[*vertex], position)) {
      return true;
    }
  }
  if (*vertex == GZ_SMALL_VERTICES) {
    return false;
  }
  work->positions[work->small.vertex_count++] = position;
  return true;
}

/// Likewise.
static bool add_side(tabulation *work, int slot, int side, const int corners[3]) {
  gz_small_mesh *small = &work->small;
  int from = corners[side], to = corners[(side + 1) % 3], edge = 0;
  int low = from < to ? from : to, high = from + to - low;
  while (edge < small->edge_count && (work->ends[edge][0] != low || work->ends[edge][1] != high)) {
    edge++;
  }
  if (edge == GZ_SMALL_EDGES) {
    return false;
  }
  small->edge_count += edge == small->edge_count;
  work->ends[edge][0] = low;
  work->ends[edge][1] = high;
  small->edges_at[low] |= 1u << edge;
  small->edges_at[high] |= 1u << edge;
  small->edges_of[slot] |= 1u << edge;
  small->reversed[slot] |= (uint32_t)(from == high) << edge;
  return true;
}

/// False if there is no room, or it has next to no area.
static bool add_triangle(tabulation *work, int slot) {
  gz_triangle triangle = gz_tree_triangle(work->tree, work->tree->slot_triangles[slot]);
  int corners[3];
  for (int i = 0; i < 3; i++) {
    if (!add_vertex(work, triangle.corners[i], &corners[i])) {
      return false;
    }
  }
  double perimeter = 0;
  for (int side = 0; side < 3; side++) {
    double length = gz_length(way_between(work, corners[side], corners[(side + 1) % 3]));
    work->small.longest_edge = fmaxf(work->small.longest_edge, (float)length);
    perimeter += length;
    if (!add_side(work, slot, side, corners)) {
      return false;
    }
  }
  graze_vec3 normal = gz_cross(way_between(work, corners[0], corners[1]),
                               way_between(work, corners[0], corners[2]));
  double slenderness = perimeter / gz_length(normal);
  if (!(slenderness <= MOST_SLENDERNESS)) {
    return false;
  }
  work->small.slenderness = fmaxf(work->small.slenderness, (float)slenderness);
  work->normals[slot] = gz_normalize(normal);
  work->anchors[slot] = corners[0];
  return true;
}

/// A plane with all the vertices on one side is made to face away from them.
static void set_plane(tabulation *work, int slot) {
  graze_vec3 normal = work->normals[slot];
  double lowest = 0, highest = 0;
  for (int vertex = 0; vertex < work->small.vertex_count; vertex++) {
    double height = gz_dot(normal, way_between(work, work->anchors[slot], vertex));
    lowest = gz_min(lowest, height);
    highest = gz_max(highest, height);
  }
  work->small.bounding[slot] = gz_min(highest, -lowest) <= IN_PLANE ? UINT32_MAX : 0;
  normal = gz_scale(normal, highest > -lowest ? -1 : 1);
  const double plane[4] = {normal.x, normal.y, normal.z,
                           -gz_dot(normal, point_of(work, work->anchors[slot]))};
  for (int i = 0; i < 4; i++) {
    work->small.planes[i][slot] = (float)plane[i];
  }
}

static void fill_rows(tabulation *work) {
  gz_small_mesh *small = &work->small;
  for (int i = 0; i < GZ_SMALL_VERTICES; i++) {
    graze_vec3 point = point_of(work, i < small->vertex_count ? i : 0);
    for (int axis = 0; axis < 3; axis++) {
      small->vertices[axis][i] = (float)gz_component(point, axis);
    }
  }
  for (int i = 0; i < GZ_SMALL_EDGES; i++) {
    const int *ends = work->ends[i < small->edge_count ? i : 0];
    graze_vec3 direction = way_between(work, ends[0], ends[1]);
    for (int axis = 0; axis < 3; axis++) {
      small->starts[axis][i] = small->vertices[axis][ends[0]];
      small->directions[axis][i] = (float)gz_component(direction, axis);
    }
  }
  for (int slot = 0; slot < GZ_SMALL_TRIANGLES; slot++) {
    work->normals[slot] = work->normals[slot < small->triangle_count ? slot : 0];
    work->anchors[slot] = work->anchors[slot < small->triangle_count ? slot : 0];
    set_plane(work, slot);
  }
}

graze_status gz_tabulate_small_mesh(graze_tree *tree) {
  if (tree->slot_count > GZ_SMALL_TRIANGLES) {
    return GRAZE_OK;
  }
  tabulation work = {.tree = tree, .small.triangle_count = (uint8_t)tree->slot_count};
  for (int slot = 0; slot < work.small.triangle_count; slot++) {
    if (!add_triangle(&work, slot)) {
      return GRAZE_OK;
    }
  }
  fill_rows(&work);
  tree->small = gz_alloc_aligned(1, sizeof *tree->small);
  if (!tree->small) {
    return gz_out_of_memory();
  }
  *tree->small = work.small;
  return GRAZE_OK;
}
