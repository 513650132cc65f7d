// Ear clipping with exact predicates, on the polygon as seen along the axis nearest its normal.
#include "mesh/polygon.h"

#include <inttypes.h>
#include <string.h>

#include "mesh/mesh.h"

enum {
  CORNERS_PER_CELL = 8,
  /// A spiky star takes a few hundred steps a corner; a tangle can take n² a corner.
  MAX_STEPS_PER_CORNER = 2000,
};

/// What may be clipped. The rule is relaxed when a whole lap finds nothing, which a polygon with
/// area that doesn't cross itself never needs.
typedef enum rule {
  EARS,
  STRAIGHT_CORNERS,
  CONVEX_CORNERS,
  ANY_CORNER
} rule;

typedef struct ear_clipper {
  gz_polygon_corner *corners; ///< a ring that turns left
  uint32_t count;
  /// A grid of side × side cells. Cell c holds members[starts[c]] up to members[starts[c + 1]].
  uint32_t side, *starts, *members;
  gz_vec2 low, size;
  uint64_t steps;
} ear_clipper;

/// Twice the polygon's area along each axis, in units that keep it from underflowing.
static graze_vec3 area_vector(const graze_vec3 *vertices, const uint32_t *indices, uint32_t count) {
  graze_vec3 origin = vertices[indices[0]], sum = {0}, previous = {0};
  double reach = 0x1p-1000;
  for (uint32_t i = 1; i < count; i++) {
    reach = gz_max(reach, gz_max_norm(gz_sub(vertices[indices[i]], origin)));
  }
  for (uint32_t i = 1; i < count; i++) {
    graze_vec3 offset = gz_scale(gz_sub(vertices[indices[i]], origin), 1 / reach);
    sum = gz_add(sum, gz_cross(previous, offset));
    previous = offset;
  }
  return sum;
}

static void project(ear_clipper *c, const graze_vec3 *vertices, const uint32_t *indices) {
  graze_vec3 area = area_vector(vertices, indices, c->count);
  double largest = gz_max_norm(area);
  int axis = fabs(area.z) == largest ? 2 : fabs(area.y) == largest ? 1 : 0;
  double mirror = gz_component(area, axis) < 0 ? -1 : 1;
  for (uint32_t i = 0; i < c->count; i++) {
    gz_vec2 point = gz_drop_axis(vertices[indices[i]], axis);
    c->corners[i] = (gz_polygon_corner){{mirror * point.x, point.y},
                                        indices[i],
                                        i == 0 ? c->count - 1 : i - 1,
                                        i + 1 == c->count ? 0 : i + 1,
                                        false};
  }
}

static int turn_at(const ear_clipper *c, const gz_polygon_corner *corner) {
  return gz_orient2d(c->corners[corner->previous].point, corner->point,
                     c->corners[corner->next].point);
}

static bool is_convex(const ear_clipper *c) {
  for (uint32_t i = 0; i < c->count; i++) {
    if (turn_at(c, &c->corners[i]) <= 0) {
      return false;
    }
  }
  return true;
}

/// Never decreases as `offset` grows, so a range of cells covers a range of offsets.
static uint32_t cell_along(const ear_clipper *c, double offset, double size) {
  return size > 0 ? (uint32_t)gz_min(offset / size * c->side, c->side - 1) : 0;
}

static uint32_t cell_of(const ear_clipper *c, gz_vec2 point) {
  return cell_along(c, point.y - c->low.y, c->size.y) * c->side +
         cell_along(c, point.x - c->low.x, c->size.x);
}

static graze_status fill_grid(ear_clipper *c, gz_polygon_scratch *scratch) {
  c->side = 1 + (uint32_t)sqrt((double)c->count / CORNERS_PER_CELL);
  uint32_t cells = c->side * c->side;
  GZ_TRY(GZ_RESERVE(&scratch->cells, cells + 1 + c->count));
  c->starts = memset(scratch->cells.items, 0, (cells + 1) * sizeof *c->starts);
  c->members = c->starts + cells + 1;

  graze_bounds box = gz_bounds_empty();
  for (uint32_t i = 0; i < c->count; i++) {
    box = gz_bounds_add(box, gz_vec(c->corners[i].point.x, c->corners[i].point.y, 0));
  }
  c->low = (gz_vec2){box.min.x, box.min.y};
  c->size = (gz_vec2){box.max.x - box.min.x, box.max.y - box.min.y};
  for (uint32_t i = 0; i < c->count; i++) {
    c->starts[cell_of(c, c->corners[i].point)]++;
  }
  for (uint32_t cell = 0; cell < cells; cell++) {
    c->starts[cell + 1] += c->starts[cell];
  }
  for (uint32_t i = 0; i < c->count; i++) {
    c->members[--c->starts[cell_of(c, c->corners[i].point)]] = i;
  }
  return GRAZE_OK;
}

static bool same_point(gz_vec2 a, gz_vec2 b) {
  return a.x == b.x && a.y == b.y;
}

/// Whether `corner` blocks an ear. If any corner lies in the ear, one that isn't convex does.
static bool blocks(const ear_clipper *c, const gz_polygon_corner *corner, const gz_vec2 ear[3]) {
  for (int i = 0; i < 3; i++) {
    if (same_point(corner->point, ear[i]) ||
        gz_orient2d(ear[i], ear[(i + 1) % 3], corner->point) < 0) {
      return false;
    }
  }
  return turn_at(c, corner) <= 0;
}

static bool is_empty(ear_clipper *c, const gz_vec2 ear[3]) {
  gz_vec2 low = ear[0], high = ear[0];
  for (int i = 1; i < 3; i++) {
    low = (gz_vec2){gz_min(low.x, ear[i].x), gz_min(low.y, ear[i].y)};
    high = (gz_vec2){gz_max(high.x, ear[i].x), gz_max(high.y, ear[i].y)};
  }
  uint32_t first = cell_of(c, low), last = cell_of(c, high);
  uint32_t width = last % c->side - first % c->side + 1;
  for (uint32_t row = first; row <= last; row += c->side) {
    for (uint32_t i = c->starts[row]; i < c->starts[row + width]; i++) {
      const gz_polygon_corner *corner = &c->corners[c->members[i]];
      gz_vec2 p = corner->point;
      c->steps++;
      if (!corner->clipped && p.x >= low.x && p.x <= high.x && p.y >= low.y && p.y <= high.y &&
          blocks(c, corner, ear)) {
        return false;
      }
    }
  }
  return true;
}

/// A repeated point, or the tip of an edge walked there and back: clipping it changes no area.
static bool is_redundant(const ear_clipper *c, const gz_polygon_corner *corner) {
  gz_vec2 previous = c->corners[corner->previous].point, next = c->corners[corner->next].point;
  return same_point(previous, corner->point) || same_point(corner->point, next) ||
         same_point(previous, next);
}

static bool may_clip(ear_clipper *c, const gz_polygon_corner *corner, rule allowed) {
  if (allowed == ANY_CORNER || is_redundant(c, corner)) {
    return true;
  }
  int turn = turn_at(c, corner);
  if (allowed != EARS) {
    return turn == (allowed == CONVEX_CORNERS);
  }
  // Beside a redundant corner, a turn says nothing about which side is inside.
  const gz_polygon_corner *previous = &c->corners[corner->previous];
  const gz_polygon_corner *next = &c->corners[corner->next];
  return turn > 0 && !is_redundant(c, previous) && !is_redundant(c, next) &&
         is_empty(c, (gz_vec2[]){previous->point, corner->point, next->point});
}

static uint32_t *clip(ear_clipper *c, uint32_t at, uint32_t *out) {
  gz_polygon_corner *corner = &c->corners[at];
  *out++ = c->corners[corner->previous].vertex;
  *out++ = corner->vertex;
  *out++ = c->corners[corner->next].vertex;
  c->corners[corner->previous].next = corner->next;
  c->corners[corner->next].previous = corner->previous;
  corner->clipped = true;
  return out;
}

static graze_status clip_ears(ear_clipper *c, uint32_t *out) {
  uint32_t at = 1, misses = 0;
  for (uint32_t left = c->count; left > 2;) {
    if (++c->steps > (uint64_t)MAX_STEPS_PER_CORNER * c->count) {
      return graze_fail(GRAZE_ERROR_LIMIT,
                        "a polygon of %u corners is too tangled to cut into triangles; "
                        "triangulate it before exporting",
                        c->count);
    }
    const gz_polygon_corner *corner = &c->corners[at];
    if (left == 3 || may_clip(c, corner, (rule)(misses / left))) {
      out = clip(c, at, out);
      left--;
      misses = 0;
      // Skipping a corner keeps the ears small, where going straight on would make a fan.
      at = c->corners[corner->next].next;
    } else {
      misses++;
      at = corner->next;
    }
  }
  return gz_check_interrupt();
}

graze_status gz_check_corner_count(uint64_t count) {
  if (count < 3) {
    return graze_fail(GRAZE_ERROR_FORMAT, "a face needs at least 3 corners, but has %" PRIu64,
                      count);
  }
  if (count > GRAZE_MAX_POLYGON_CORNERS) {
    return graze_fail(GRAZE_ERROR_LIMIT, "a face has more than the limit of %u corners",
                      GRAZE_MAX_POLYGON_CORNERS);
  }
  return GRAZE_OK;
}

graze_status gz_triangulate(gz_polygon_scratch *scratch, const graze_vec3 *vertices,
                            uint32_t *indices, uint32_t count) {
  GZ_TRY(GZ_RESERVE(&scratch->corners, count));
  ear_clipper c = {.corners = scratch->corners.items, .count = count};
  project(&c, vertices, indices);
  if (is_convex(&c)) {
    for (uint32_t at = 1; at + 1 < count; at++) {
      indices = clip(&c, at, indices);
    }
    return GRAZE_OK;
  }
  GZ_TRY(fill_grid(&c, scratch));
  return clip_ears(&c, indices);
}

void gz_polygon_scratch_free(gz_polygon_scratch *scratch) {
  gz_free(scratch->corners.items);
  gz_free(scratch->cells.items);
}

graze_status graze_mesh_from_polygons(const graze_vec3 *vertices, size_t vertex_count,
                                      const uint32_t *corners, const uint32_t *corner_counts,
                                      size_t polygon_count, graze_mesh **mesh) {
  uint64_t triangle_count = 0;
  for (size_t i = 0; i < polygon_count; i++) {
    GZ_TRY(gz_check_corner_count(corner_counts[i]));
    triangle_count += corner_counts[i] - 2;
  }
  graze_mesh *draft = NULL;
  GZ_TRY(gz_mesh_begin(vertex_count, triangle_count, &draft));
  memcpy(draft->vertices, vertices, vertex_count * sizeof *vertices);
  memset(draft->indices, 0, 3 * triangle_count * sizeof *corners);
  uint32_t *out = draft->indices;
  for (size_t i = 0; i < polygon_count; i++) {
    memcpy(out, corners, corner_counts[i] * sizeof *corners);
    corners += corner_counts[i];
    out += 3 * (size_t)(corner_counts[i] - 2);
  }
  // This checks the corners and the vertices before any is looked at.
  GZ_TRY(gz_mesh_finish(draft, &draft));

  gz_polygon_scratch scratch = {0};
  graze_status status = GRAZE_OK;
  out = draft->indices;
  for (size_t i = 0; i < polygon_count && status == GRAZE_OK; i++) {
    if (corner_counts[i] > 3) {
      status = gz_triangulate(&scratch, vertices, out, corner_counts[i]);
    }
    out += 3 * (size_t)(corner_counts[i] - 2);
  }
  gz_polygon_scratch_free(&scratch);
  if (status != GRAZE_OK) {
    graze_mesh_release(draft);
    return status;
  }
  // Until now, the indices that were still to be filled in named vertex 0.
  draft->bounds = gz_mesh_bounds_at(draft, draft->vertices);
  *mesh = draft;
  return GRAZE_OK;
}
