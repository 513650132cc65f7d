#include "query/inside.h"

#include "query/overlap/collide.h"
#include "query/round/round.h"
#include "query/solid/material.h"
#include "query/traverse/iterator.h"

enum {
  /// The vertices of a piece that are held against the other body's bounds before a ray is cast.
  SAMPLES = 12,
  /// With more pieces than this, and fewer triangles in each, the tree is quicker than a list.
  MANY_PIECES = 256,
};

static bool is_on_surface(const gz_instance *instance, graze_vec3 point) {
  gz_triangle dot = {{point, point, point}};
  graze_bounds bounds = {point, point};
  gz_iterator iterator;
  gz_iterator_begin(&iterator, instance, gz_box_meets_bounds, &bounds);
  for (uint32_t id; gz_iterator_next(&iterator, 0, &id);) {
    gz_triangle triangle = gz_world_triangle(instance, id);
    if (gz_triangles_intersect(&triangle, &dot)) {
      return true;
    }
  }
  return false;
}

graze_status gz_contains(gz_context *context, const gz_instance *shape, graze_vec3 point,
                         bool *contains) {
  if (gz_round_parts_of(shape)) {
    return gz_round_contains(context, shape, point, contains);
  }
  *contains = false;
  if (!gz_may_hold(shape, point)) {
    return GRAZE_OK;
  }
  bool bounds_nothing = true; // whether some of its triangles do
  if (shape->solid) {
    gz_solid solid;
    GZ_TRY(gz_solid_of(shape, &solid));
    GZ_TRY(gz_in_material(context, &solid, point, contains));
    bounds_nothing = gz_has_sheets(solid.closure, shape->solid) || solid.closure->doubled_count > 0;
  }
  *contains = *contains || (bounds_nothing && is_on_surface(shape, point));
  return GRAZE_OK;
}

/// One of a few vertices that stand for a piece. The first is its first triangle's first corner.
static graze_vec3 sample_of(const gz_instance *inner, const gz_topology *topology,
                            const gz_shell *shell, uint32_t i) {
  // Multiples of the golden ratio spread evenly, however few are taken.
  uint32_t spread = i * 0x9e3779b9u;
  size_t id = topology->shell_triangles[shell->first + ((uint64_t)spread * shell->count >> 32)];
  return gz_world_vertex(inner,
                         i == 0 ? shell->vertex : inner->tree->mesh->indices[3 * id + i % 3]);
}

typedef struct piece_search {
  gz_context *context;
  const gz_instance *inner, *outer;
  const gz_topology *topology;
  graze_status (*try_piece)(const struct piece_search *search, const gz_shell *piece);
  gz_inside *inside;
} piece_search;

/// A piece that is inside has every vertex within the outer bounds.
static graze_status try_in_solid(const piece_search *s, const gz_shell *piece) {
  for (uint32_t i = 0; i < SAMPLES && i < piece->count; i++) {
    if (!gz_may_hold(s->outer, sample_of(s->inner, s->topology, piece, i))) {
      return GRAZE_OK;
    }
  }
  graze_vec3 point = sample_of(s->inner, s->topology, piece, 0);
  bool contains;
  GZ_TRY(gz_contains(s->context, s->outer, point, &contains));
  if (contains) {
    *s->inside = (gz_inside){
        .found = true, .triangle = s->topology->shell_triangles[piece->first], .point = point};
  }
  return gz_check_interrupt();
}

/// A piece may reach into an open shell by its hole, so any of its samples will do.
static graze_status try_in_open_shells(const piece_search *s, const gz_shell *piece) {
  for (uint32_t i = 0; i < SAMPLES && i < piece->count && !s->inside->found; i++) {
    graze_vec3 point = sample_of(s->inner, s->topology, piece, i);
    GZ_TRY(gz_may_hold(s->outer, point)
               ? gz_in_open_shell(s->context, s->outer, point, &s->inside->found)
               : GRAZE_OK);
  }
  return gz_check_interrupt();
}

/// Of many pieces, the tree finds the few that are near the other body.
static graze_status try_near_pieces(const piece_search *s) {
  graze_bounds bounds = gz_world_bounds(s->outer);
  gz_iterator iterator;
  gz_iterator_begin(&iterator, s->inner, gz_box_meets_bounds, &bounds);
  for (uint32_t id; gz_iterator_next(&iterator, 0, &id);) {
    const gz_shell *piece = &s->topology->shells[s->topology->shell_of[id]];
    if (s->topology->shell_triangles[piece->first] == id &&
        !(s->inside->found && s->inside->triangle < id)) {
      GZ_TRY(s->try_piece(s, piece));
    }
  }
  return GRAZE_OK;
}

static graze_status try_pieces(piece_search s) {
  GZ_TRY(gz_mesh_topology(s.inner->tree->mesh, &s.topology));
  uint32_t count = s.topology->shell_count;
  if (count > MANY_PIECES && count > s.inner->tree->mesh->triangle_count / MANY_PIECES) {
    return try_near_pieces(&s);
  }
  for (uint32_t shell = 0; shell < count && !s.inside->found; shell++) {
    GZ_TRY(s.try_piece(&s, &s.topology->shells[shell]));
  }
  return GRAZE_OK;
}

/// A piece that reaches in through a hole meets its cap.
static graze_status try_caps(gz_context *context, const gz_instance *a, const gz_instance *b,
                             gz_inside *inside) {
  gz_cap_pairs caps;
  GZ_TRY(gz_cap_pairs_of(a, b, &caps));
  uint64_t first = UINT64_MAX;
  for (int i = 0; i < caps.count && first == UINT64_MAX; i++) {
    size_t before = context->hits.count;
    GZ_TRY(gz_collide(context, caps.items[i].a, caps.items[i].b, GRAZE_DETAIL_ALL));
    for (; context->hits.count > before; context->hits.count--) {
      uint64_t key = caps.items[i].first + context->hits.items[context->hits.count - 1];
      first = key < first ? key : first;
    }
  }
  if (first != UINT64_MAX) {
    graze_triangle_pair pair = gz_pair_of_key(first);
    gz_triangle on_a = gz_world_face(a, pair.a), on_b = gz_world_face(b, pair.b);
    bool a_is_inner = gz_is_cap(b, pair.b);
    *inside = (gz_inside){true, a_is_inner, a_is_inner ? pair.a : pair.b,
                          gz_nearest_triangles(&on_a, &on_b).on_a};
  }
  return GRAZE_OK;
}

static graze_status find_piece(gz_context *context, const gz_instance *inner,
                               const gz_instance *outer, gz_inside *inside) {
  return outer->solid
             ? try_pieces((piece_search){context, inner, outer, NULL, try_in_solid, inside})
             : GRAZE_OK;
}

graze_status gz_find_inside(gz_context *context, const gz_instance *a, const gz_instance *b,
                            gz_inside *inside) {
  *inside = (gz_inside){0};
  GZ_TRY(find_piece(context, a, b, inside));
  inside->a_is_inner = inside->found;
  GZ_TRY(inside->found ? GRAZE_OK : find_piece(context, b, a, inside));
  return inside->found ? GRAZE_OK : try_caps(context, a, b, inside);
}

graze_status gz_lies_in_open_shell(gz_context *context, const gz_instance *inner,
                                   const gz_instance *outer, bool *within) {
  gz_inside inside = {0};
  GZ_TRY(try_pieces((piece_search){context, inner, outer, NULL, try_in_open_shells, &inside}));
  *within = inside.found;
  return GRAZE_OK;
}
