// Working out a solid's boundary, in the mesh's frame. Faces that meet others are split along them,
// and each piece is tested for material on either side. The rest hang together in regions that are
// exposed or buried as a whole, so one test serves each.
#include "base/forest.h"
#include "base/sort.h"
#include "query/self/self.h"
#include "query/solid/boundary.h"
#include "query/solid/loose_tree.h"
#include "query/solid/split.h"
#include "query/traverse/wide_tree.h"

/// The widest seam, as a share of the largest coordinate: two faces rounded to seven digits. It is
/// never more than MOST_SEAM of the mesh's radius.
static const double SEAM = 2e-6, MOST_SEAM = 0x1p-12;

enum {
  /// With more shells than this, their bounds are not worth trying before the tree.
  FEW_SHELLS = 64,
  REGION_TESTS = 8,
};

/// A prime above any count of triangles, so that its multiples visit each once.
static const uint64_t SCATTER = 2654435761;

typedef struct exposed_faces {
  gz_renewable kept;
  struct exposure *work; ///< a deforming tree keeps it, for the next time
  graze_tree *extra;
  uint32_t extra_count;
  GZ_ARRAY(int8_t) extra_facing;
  double seam;
  bool has_faces;
  int8_t facing[];
} exposed_faces;

/// What the tests of a region have found, with sides as its shell is wound.
typedef struct region {
  uint8_t sides, tests;
} region;

typedef struct exposure {
  gz_context context;
  gz_solid solid;
  const graze_mesh *mesh;
  uint32_t face_count;
  double seam, noise;
  exposed_faces *made;
  gz_key_list pairs; ///< faces that meet, each both ways round, sorted
  GZ_ARRAY(graze_bounds) shell_bounds;
  GZ_ARRAY(gz_triangle) extra;
  gz_splitter splitter;
  bool *alone;      ///< for each triangle, whether it is tested by itself
  uint32_t *forest; ///< of the other triangles, by region
  region *regions;  ///< by their roots
  uint32_t (*neighbours)[3];
} exposure;

static gz_triangle face_at(const exposure *e, uint32_t face) {
  return gz_face_at(e->mesh, e->solid.instance.tree->vertices, face);
}

static const gz_closed_shell *shell_of(const exposure *e, uint32_t face) {
  return &e->solid.closure->shells[e->solid.closure->shell_of[face]];
}

static bool bounds_something(const exposure *e, uint32_t face) {
  return e->solid.closure->senses[face] && gz_is_filled(shell_of(e, face), e->solid.instance.solid);
}

static graze_status add_pair(exposure *e, uint32_t a, uint32_t b) {
  if (bounds_something(e, a) && bounds_something(e, b)) {
    GZ_TRY(GZ_PUSH(&e->pairs, gz_pair_key(a, b)));
    GZ_TRY(GZ_PUSH(&e->pairs, gz_pair_key(b, a)));
  }
  return GRAZE_OK;
}

/// Pairs a face with those of other shells that come within a seam of it.
static graze_status pair_with_other_shells(exposure *e, uint32_t id) {
  gz_triangle triangle = face_at(e, id);
  gz_face face = gz_face_of(&triangle);
  graze_bounds near = gz_bounds_grow(gz_bounds_of_points(triangle.corners, 3), e->seam);
  for (int hidden = 0; hidden <= (e->solid.caps.tree != NULL); hidden++) {
    GZ_TRY(gz_list_near_face(hidden ? &e->solid.caps : &e->solid.instance, &face, e->seam,
                             &e->context.listed));
    for (size_t i = 0; i < e->context.listed.count; i++) {
      uint32_t other =
          (uint32_t)e->context.listed.items[i] + (hidden ? e->mesh->triangle_count : 0);
      if (shell_of(e, other) == shell_of(e, id)) {
        continue;
      }
      gz_triangle theirs = face_at(e, other);
      if (gz_bounds_overlap(near, gz_bounds_of_points(theirs.corners, 3)) &&
          gz_nearest_triangles(&triangle, &theirs).distance <= e->seam) {
        GZ_TRY(add_pair(e, id, other));
      }
    }
  }
  return gz_check_interrupt();
}

/// Each pair is found from the side of its smaller shell.
static bool is_near_larger_shell(const exposure *e, uint32_t face) {
  const gz_closure *closure = e->solid.closure;
  gz_triangle triangle = face_at(e, face);
  graze_bounds near = gz_bounds_grow(gz_bounds_of_points(triangle.corners, 3), e->seam);
  const gz_closed_shell *own = shell_of(e, face);
  bool found = closure->shell_count > FEW_SHELLS;
  for (uint32_t s = 0; s < closure->shell_count && !found; s++) {
    const gz_closed_shell *other = &closure->shells[s];
    found = (other->area > own->area || (other->area == own->area && other < own)) &&
            gz_bounds_overlap(near, e->shell_bounds.items[s]);
  }
  return found;
}

static graze_status pair_shells(exposure *e) {
  const gz_closure *closure = e->solid.closure;
  for (uint32_t s = 0; s < closure->shell_count; s++) {
    GZ_TRY(GZ_PUSH(&e->shell_bounds, gz_bounds_empty()));
  }
  for (uint32_t t = 0; t < e->mesh->triangle_count; t++) {
    graze_bounds *bounds = &e->shell_bounds.items[closure->shell_of[t]];
    gz_triangle triangle = face_at(e, t);
    *bounds = bounds_something(e, t)
                  ? gz_bounds_merge(*bounds, gz_bounds_of_points(triangle.corners, 3))
                  : *bounds;
  }
  for (uint32_t face = 0; face < e->face_count; face++) {
    GZ_TRY(bounds_something(e, face) && is_near_larger_shell(e, face)
               ? pair_with_other_shells(e, face)
               : GRAZE_OK);
  }
  return GRAZE_OK;
}

/// A shell that crosses itself buries faces too. That is sought only in the rest shape, since it
/// would cost a deforming body a self-collision for each depth.
static graze_status find_pairs(exposure *e) {
  const graze_tree *tree = e->solid.instance.tree;
  GZ_TRY(e->solid.closure->filled_counts[e->solid.instance.solid] > 1 ? pair_shells(e) : GRAZE_OK);
  GZ_TRY(tree->vertices == e->mesh->vertices
             ? gz_collide_self(&e->context, &e->solid.instance, GRAZE_DETAIL_ALL)
             : GRAZE_OK);
  for (size_t i = 0; i < e->context.hits.count; i++) {
    graze_triangle_pair pair = gz_pair_of_key(e->context.hits.items[i]);
    GZ_TRY(shell_of(e, pair.a) == shell_of(e, pair.b) ? add_pair(e, pair.a, pair.b) : GRAZE_OK);
  }
  GZ_TRY(GZ_RESERVE(&e->pairs, 2 * e->pairs.count + 1));
  gz_sort_keys(e->pairs.items, e->pairs.items + e->pairs.count, e->pairs.count);
  return GRAZE_OK;
}

/// Which sides of a face have material at a point: bit 0 for behind, and bit 1 for in front.
static graze_status test_sides(exposure *e, graze_vec3 point, graze_vec3 normal, double step,
                               unsigned *sides) {
  bool behind, ahead;
  GZ_TRY(gz_in_material(&e->context, &e->solid, gz_sub(point, gz_scale(normal, step)), &behind));
  GZ_TRY(gz_in_material(&e->context, &e->solid, gz_add(point, gz_scale(normal, step)), &ahead));
  *sides = behind | (unsigned)ahead << 1;
  return gz_check_interrupt();
}

enum {
  FACES_OUT = 1,
  FACES_IN = 2,
  BURIED = 3
};

/// Looks a seam's width to each side: first to the one that is `likely` (±1) to be outside. If it
/// is, the face is exposed, and there is no need to know what is behind it.
static graze_status test_piece(exposure *e, const gz_convex *piece, graze_vec3 normal, int likely,
                               unsigned *sides) {
  graze_vec3 center = gz_convex_center(piece), step = gz_scale(normal, likely * e->seam);
  bool outer, inner = false;
  GZ_TRY(gz_in_material(&e->context, &e->solid, gz_add(center, step), &outer));
  GZ_TRY(outer ? gz_in_material(&e->context, &e->solid, gz_sub(center, step), &inner) : GRAZE_OK);
  *sides = inner ? BURIED : outer == (likely > 0) ? FACES_IN : FACES_OUT;
  return gz_check_interrupt();
}

static graze_status add_piece(exposure *e, const gz_convex *piece, unsigned sides) {
  const graze_vec3 *at = piece->corners;
  for (int i = 1; i + 1 < piece->count && sides != BURIED; i++) {
    int second = sides == FACES_OUT ? i : i + 1;
    GZ_TRY(GZ_PUSH(&e->extra, (gz_triangle){{at[0], at[second], at[2 * i + 1 - second]}}));
  }
  e->made->seam = sides == BURIED ? e->seam : e->made->seam;
  return GRAZE_OK;
}

/// For a face whose pairs are these keys.
static graze_status test_alone(exposure *e, uint32_t id, const uint64_t *pairs, size_t count) {
  gz_triangle triangle = face_at(e, id);
  gz_face face = gz_face_of(&triangle);
  if (face.width <= (id < e->mesh->triangle_count ? e->noise : e->seam)) {
    return GRAZE_OK;
  }
  gz_split_begin(&e->splitter, &face);
  for (size_t i = 0; i < count; i++) {
    gz_triangle other = face_at(e, (uint32_t)pairs[i]);
    GZ_TRY(i == 0 || pairs[i] != pairs[i - 1] ? gz_split_by(&e->splitter, &other, e->seam)
                                              : GRAZE_OK);
  }
  GZ_TRY(gz_split_finish(&e->splitter, e->noise));
  size_t before = e->extra.count;
  unsigned seen = 0;
  int likely = e->solid.closure->senses[id] * (shell_of(e, id)->faces_in ? -1 : 1);
  for (size_t i = 0; i < e->splitter.pieces.count; i++) {
    unsigned sides;
    GZ_TRY(test_piece(e, &e->splitter.pieces.items[i], face.normal, likely, &sides));
    GZ_TRY(add_piece(e, &e->splitter.pieces.items[i], sides));
    seen |= 1u << sides;
  }
  if (id < e->mesh->triangle_count && (seen == 1u << FACES_OUT || seen == 1u << FACES_IN)) {
    e->made->facing[id] = seen == 1u << FACES_OUT ? 1 : -1;
    e->extra.count = before;
  }
  return GRAZE_OK;
}

static graze_status test_faces_alone(exposure *e) {
  size_t end = 0;
  for (uint32_t id = 0; id < e->face_count; id++) {
    size_t first = end;
    while (end < e->pairs.count && e->pairs.items[end] >> 32 == id) {
      end++;
    }
    bool is_cap = id >= e->mesh->triangle_count;
    bool alone = !bounds_something(e, id) || is_cap || end > first || !shell_of(e, id)->oriented;
    if (!is_cap) {
      e->alone[id] = alone;
    }
    GZ_TRY(alone && bounds_something(e, id) ? test_alone(e, id, &e->pairs.items[first], end - first)
                                            : GRAZE_OK);
  }
  return GRAZE_OK;
}

static graze_status find_neighbours(exposure *e) {
  uint32_t(*found)[3] = gz_alloc(e->mesh->triangle_count, sizeof *found);
  graze_status status =
      found ? gz_mesh_neighbours(e->solid.instance.tree->mesh, found) : gz_out_of_memory();
  if (status != GRAZE_OK) {
    gz_free(found);
    return status;
  }
  e->neighbours = found;
  return GRAZE_OK;
}

static graze_status join_regions(exposure *e) {
  uint32_t count = e->mesh->triangle_count;
  const gz_topology *topology;
  GZ_TRY(gz_mesh_topology(e->solid.instance.tree->mesh, &topology));
  if (e->pairs.count == 0 && topology->manifold) {
    for (uint32_t t = 0; t < count; t++) {
      e->forest[t] = 2 * (e->alone[t] ? t : shell_of(e, t)->triangle);
    }
    return GRAZE_OK;
  }
  GZ_TRY(e->neighbours ? GRAZE_OK : find_neighbours(e));
  for (uint32_t t = 0; t < count; t++) {
    e->forest[t] = 2 * t;
    for (int i = 0; i < 3 && !e->alone[t]; i++) {
      uint32_t other = e->neighbours[t][i];
      if (other < t && !e->alone[other] && shell_of(e, other) == shell_of(e, t)) {
        gz_forest_unite(e->forest, t, other, false);
      }
    }
  }
  return GRAZE_OK;
}

// No other shell is within a seam of a region, so a step of mere noise is safe. A fold of its own
// shell may bury a part of it, so it counts as buried only if several scattered triangles are.
static graze_status test_regions(exposure *e) {
  region *regions = memset(e->regions, 0, e->mesh->triangle_count * sizeof *regions);
  const int8_t *senses = e->solid.closure->senses;
  uint32_t count = e->mesh->triangle_count;
  for (uint32_t i = 0, t = 0; i < count; i++, t = (uint32_t)((t + SCATTER) % count)) {
    region *r = &regions[gz_forest_root(e->forest, t)];
    if (e->alone[t] || r->sides == FACES_OUT || r->sides == FACES_IN || r->tests == REGION_TESTS) {
      continue;
    }
    gz_triangle triangle = face_at(e, t);
    gz_face face = gz_face_of(&triangle);
    gz_convex whole = gz_convex_of(&triangle);
    if (face.width > 64 * e->noise) {
      unsigned sides;
      GZ_TRY(test_sides(e, gz_convex_center(&whole), gz_scale(face.normal, senses[t]), e->noise,
                        &sides));
      *r = (region){sides ? (uint8_t)sides : r->sides, r->tests + 1};
    }
  }
  for (uint32_t t = 0; t < count; t++) {
    int sides = e->alone[t] ? 0 : regions[gz_forest_root(e->forest, t)].sides;
    e->made->facing[t] += (int8_t)(sides == FACES_OUT  ? senses[t]
                                   : sides == FACES_IN ? -senses[t]
                                                       : 0);
    e->made->seam = sides == BURIED ? e->seam : e->made->seam;
    e->made->has_faces |= e->made->facing[t] != 0 || e->extra.count > 0;
  }
  return GRAZE_OK;
}

/// A deforming solid's tree of them has room to spare, and is refitted while they fit in it.
static graze_status keep_extra(exposure *e) {
  exposed_faces *made = e->made;
  bool deforms = e->solid.instance.tree->refit != NULL;
  size_t count = made->extra_count = (uint32_t)e->extra.count;
  if (count == 0) {
    return GRAZE_OK;
  }
  bool fits = made->extra && count <= made->extra->mesh->triangle_count;
  size_t room = fits ? made->extra->mesh->triangle_count : count + deforms * (count / 2);
  GZ_TRY(GZ_RESERVE(&e->extra, room));
  GZ_TRY(GZ_RESERVE(&made->extra_facing, room));
  for (size_t i = 0; i < room; i++) {
    e->extra.items[i] = e->extra.items[i < count ? i : count - 1];
    made->extra_facing.items[i] = (int8_t)(i < count);
  }
  if (fits && deforms) {
    gz_loose_tree_move(made->extra, e->extra.items, false);
    return GRAZE_OK;
  }
  graze_tree_release(made->extra);
  made->extra = NULL;
  return gz_loose_tree_new(e->extra.items, room, deforms, &made->extra);
}

static void destroy_exposure(exposure *e) {
  if (!e) {
    return;
  }
  gz_context_free(&e->context);
  gz_splitter_free(&e->splitter);
  void *blocks[] = {e->regions, e->pairs.items, e->shell_bounds.items, e->extra.items,
                    e->alone,   e->forest,      e->neighbours};
  for (size_t i = 0; i < GZ_COUNT_OF(blocks); i++) {
    gz_free(blocks[i]);
  }
  gz_free_aligned(e);
}

static graze_status create_exposure(const gz_solid *solid, exposed_faces *made) {
  exposure *e = gz_alloc_aligned(1, sizeof *e);
  if (!e) {
    return gz_out_of_memory();
  }
  const graze_mesh *mesh = solid->instance.tree->mesh;
  uint32_t count = mesh->triangle_count;
  double largest = gz_max(gz_max_norm(mesh->bounds.min), gz_max_norm(mesh->bounds.max));
  *e = (exposure){.mesh = mesh,
                  .face_count = count + solid->closure->cap_counts[solid->instance.solid],
                  .noise = 0x1p-46 * largest,
                  .made = made,
                  .alone = gz_alloc(count, sizeof(bool)),
                  .forest = gz_forest_new(count),
                  .regions = gz_alloc(count, sizeof(region))};
  e->seam = gz_max(gz_min(SEAM * largest, MOST_SEAM * gz_norm(gz_bounds_half(mesh->bounds))),
                   4 * e->noise);
  if (!e->alone || !e->forest || !e->regions) {
    destroy_exposure(e);
    return gz_out_of_memory();
  }
  made->work = e;
  return GRAZE_OK;
}

static graze_status expose(const gz_solid *solid, exposed_faces *made) {
  GZ_TRY(gz_tree_widen(solid->instance.tree));
  GZ_TRY(made->work ? GRAZE_OK : create_exposure(solid, made));
  exposure *e = made->work;
  e->solid = *solid;
  e->solid.instance.transform = e->solid.caps.transform = gz_transform_identity();
  e->pairs.count = e->shell_bounds.count = e->extra.count = e->context.hits.count = 0;
  made->seam = 0;
  made->has_faces = false;
  memset(made->facing, 0, e->mesh->triangle_count);
  GZ_TRY(find_pairs(e));
  GZ_TRY(test_faces_alone(e));
  GZ_TRY(join_regions(e));
  GZ_TRY(test_regions(e));
  return keep_extra(e);
}

/// A deforming mesh that is one closed shell buries nothing. All that can change is which way it
/// faces, which the sign of its volume tells.
static void face_outward(const gz_solid *solid, exposed_faces *made) {
  const graze_tree *tree = solid->instance.tree;
  const int8_t *senses = solid->closure->senses;
  graze_vec3 origin = gz_tree_triangle(tree, 0).corners[0];
  double volume = 0;
  for (uint32_t t = 0; t < tree->mesh->triangle_count; t++) {
    gz_triangle at = gz_tree_triangle(tree, t);
    graze_vec3 normal =
        gz_cross(gz_sub(at.corners[1], at.corners[0]), gz_sub(at.corners[2], at.corners[0]));
    volume += senses[t] * gz_dot(gz_scale(gz_sub(at.corners[0], origin), 1 / tree->unit), normal);
  }
  for (uint32_t t = 0; t < tree->mesh->triangle_count; t++) {
    made->facing[t] = (int8_t)(volume < 0 ? -senses[t] : senses[t]);
  }
  made->has_faces = true;
}

static graze_status renew(gz_renewable *kept, const void *with) {
  exposed_faces *made = (exposed_faces *)kept;
  const gz_solid *solid = with;
  const gz_closure *closure = solid->closure;
  bool deforms = solid->instance.tree->refit != NULL;
  if (deforms && closure->shell_count == 1 && closure->shells->oriented &&
      gz_is_filled(closure->shells, solid->instance.solid) && !solid->caps.tree) {
    face_outward(solid, made);
    return GRAZE_OK;
  }
  graze_status status = expose(solid, made);
  if (!deforms) {
    destroy_exposure(made->work);
    made->work = NULL;
  }
  return status;
}

static void destroy(gz_derived *derived) {
  exposed_faces *made = (exposed_faces *)derived;
  destroy_exposure(made->work);
  graze_tree_release(made->extra);
  gz_free(made->extra_facing.items);
  pthread_mutex_destroy(&made->kept.lock);
  gz_free(made);
}

graze_status gz_boundary_of(const gz_instance *instance, gz_boundary *boundary) {
  GZ_TRY(gz_solid_of(instance, &boundary->solid));
  gz_renewable *kept;
  GZ_TRY(gz_renewable_in(instance->tree, GZ_BOUNDARY_SLOT + (instance->solid == GZ_FILL_ALL),
                         sizeof(exposed_faces) + instance->tree->mesh->triangle_count, destroy,
                         &kept));
  GZ_TRY(gz_renew(kept, renew, &boundary->solid));
  const exposed_faces *exposed = (exposed_faces *)kept;
  boundary->facing = exposed->facing;
  boundary->extra = (gz_instance){.tree = exposed->extra_count ? exposed->extra : NULL,
                                  .transform = instance->transform};
  boundary->extra_facing = exposed->extra_facing.items;
  boundary->seam = exposed->seam;
  boundary->round = NULL;
  boundary->caches = NULL;
  boundary->has_faces = exposed->has_faces;
  return GRAZE_OK;
}
