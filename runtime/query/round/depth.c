// The depth of a contact of round bodies. An offset settles most that are allowed. Otherwise each
// round part is searched against the elements that it overlaps, both ways round. The drawn meshes
// show where to look for what only a whole body has: the creases of a union.
#include "query/depth/depth.h"
#include "query/depth/search.h"
#include "query/round/memory.h"
#include "query/round/outside.h"
#include "query/round/under.h"

enum {
  /// For two surfaces, the depth is the least offset that parts them.
  OFFSET_BISECTIONS = 24,
  TOUCH_STARTS = 8,
  TORUS_STARTS = 8, ///< since its peaks differ by less than the drawn meshes can tell
};

/// Shares of the radius. A search against a mesh, or in an uneven shape, is slower, and has more.
static const double TOLERANCE = 0x1p-21, SLOW_TOLERANCE = 0x1.8p-18;

typedef struct measurement {
  gz_context *context;
  const gz_instance *instances[2];
  gz_round_depth found;
  double noise;
  double touching;   ///< as in gz_round_allowance
  bool has_peaks[2]; ///< that body has been searched for peaks of depth in the other
  bool has_touch[2]; ///< some part of that body touches the other
  bool needs_meshes; ///< some part's contact is not known to be within the level
} measurement;

static void set_tolerance(measurement *m, const gz_round *round, double size, double share) {
  double radius = gz_min(round->radius * round->least_stretch, size);
  m->found.tolerance = (round->even ? share : SLOW_TOLERANCE) * radius + 8 * m->noise;
}

static graze_status list_elements(const gz_instance *surface, gz_element_kinds kinds,
                                  const gz_round *round, uint32_t first, gz_key_list *list) {
  gz_element_iterator elements;
  gz_elements_begin(&elements, surface, kinds, gz_box_height, round);
  for (uint32_t id; gz_elements_next(&elements, 0, &id);) {
    GZ_TRY(GZ_PUSH(list, first + id));
  }
  return GRAZE_OK;
}

/// Lists, by id, the elements and caps that may be deep enough to matter. The list depends on the
/// tree, but only in those that change nothing.
static graze_status list_candidates(const measurement *m, const gz_round_overlap *overlap,
                                    const gz_round *round) {
  gz_round_memory *memory = m->context->round;
  memory->candidates.count = 0;
  gz_instance caps;
  GZ_TRY(gz_caps_of(overlap->other, &caps));
  GZ_TRY(list_elements(overlap->other, overlap->kinds, round, 0, &memory->candidates));
  GZ_TRY(caps.tree ? list_elements(&caps, GZ_TRIANGLES, round,
                                   overlap->other->tree->mesh->triangle_count, &memory->candidates)
                   : GRAZE_OK);
  return gz_sort_unique(&memory->candidates, &memory->spare);
}

/// Searches beneath one round part for the points of an element of the other body.
static graze_status search_under(measurement *m, int side, const gz_element *part,
                                 const gz_element *element) {
  const gz_instance *own = m->instances[side], *other = m->instances[!side];
  double size = gz_smaller_size(own, other);
  if (!part->part || !own->solid || gz_round_is_settled(&m->found)) {
    return GRAZE_OK;
  }
  set_tolerance(m, &part->placed, size, TOLERANCE);
  if (element->part) {
    GZ_TRY(gz_search_middle(&m->found,
                            &(gz_round_overlap){m->context, true, other, GZ_ALL_ELEMENTS, size},
                            &part->placed));
  }
  return gz_search_under_round(&m->found, &part->placed, &element->piece, size);
}

static graze_status search_elements(measurement *m, int side, const gz_round_overlap *overlap,
                                    const gz_element *own) {
  const gz_key_list *candidates = &m->context->round->candidates;
  GZ_TRY(list_candidates(m, overlap, &own->placed));
  for (size_t i = 0; i < candidates->count && !gz_round_is_settled(&m->found); i++) {
    gz_element partner;
    gz_place_element(&partner, overlap->other, (uint32_t)candidates->items[i]);
    const gz_element *pair[2] = {side ? &partner : own, side ? own : &partner};
    // Until its core is reached, a part that has one is no deeper in the other than that is in it.
    int first = !(m->instances[0]->solid && gz_piece_margin(&pair[0]->piece) > 0);
    double core = m->instances[first]->solid ? gz_piece_margin(&pair[first]->piece) : 0;
    GZ_TRY(search_under(m, first, pair[first], pair[!first]));
    GZ_TRY(gz_round_level(&m->found) < core ? GRAZE_OK
                                            : search_under(m, !first, pair[!first], pair[first]));
  }
  return GRAZE_OK;
}

/// Of the listed triangles that the part meets, the normal along which it overlaps least, leading
/// away from the part. Zero if it meets none.
static graze_status find_flattest_face(const measurement *m, const gz_round_overlap *overlap,
                                       const gz_piece *own, graze_vec3 *normal) {
  const gz_key_list *candidates = &m->context->round->candidates;
  double widest = -INFINITY;
  *normal = gz_vec(0, 0, 0);
  for (size_t i = 0; i < candidates->count; i++) {
    gz_element partner;
    gz_place_element(&partner, overlap->other, (uint32_t)candidates->items[i]);
    graze_vec3 direction = gz_first_direction(own, &partner.piece);
    double gap = gz_gap_along(own, &partner.piece, direction);
    bool meets = !partner.part && gap > widest;
    GZ_TRY(meets
               ? gz_pieces_within(own, &partner.piece,
                                  gz_tolerance_of(own, &partner.piece, overlap->size, 0), 0, &meets)
               : GRAZE_OK);
    widest = meets ? gap : widest;
    *normal = meets ? direction : *normal;
  }
  return GRAZE_OK;
}

/// Whether the part is free once it has backed off by the level. The level may be a tolerance
/// short.
static graze_status backs_off(const measurement *m, const gz_round_overlap *overlap,
                              const gz_round *round, graze_vec3 direction, bool *is_free) {
  gz_round moved = *round;
  double distance = gz_round_level(&m->found) + m->found.tolerance / 4;
  moved.center = gz_sub(round->center, gz_scale(direction, distance));
  return *is_free || gz_max_norm(direction) == 0 ? GRAZE_OK
                                                 : gz_round_misses(overlap, &moved, is_free);
}

/// A part that is sunk in a flat face is deepest at its farthest point, and free if it backs off.
static graze_status search_in_mesh(measurement *m, int side, const gz_round_overlap *overlap,
                                   const gz_element *own, const gz_instance *flat, bool *is_free) {
  gz_boundary boundary;
  GZ_TRY(gz_boundary_of(flat, &boundary));
  if (!boundary.has_faces) {
    return GRAZE_OK;
  }
  const gz_round *round = &own->placed;
  gz_mesh_search search = {m->context, &m->found, &boundary, m->instances[side]};
  graze_vec3 normal;
  GZ_TRY(find_flattest_face(m, overlap, &own->piece, &normal));
  GZ_TRY(gz_max_norm(normal) > 0 ? gz_try_farthest_point(&search, &own->piece, normal) : GRAZE_OK);
  *is_free = gz_round_is_settled(&m->found);
  GZ_TRY(backs_off(m, overlap, round, normal, is_free));
  GZ_TRY(backs_off(m, overlap, round, m->found.outward, is_free));
  if (*is_free) {
    return GRAZE_OK;
  }
  GZ_TRY(overlap->solid && !m->has_peaks[side] ? gz_search_peaks(&search) : GRAZE_OK);
  m->has_peaks[side] = true;
  set_tolerance(m, round, overlap->size, SLOW_TOLERANCE);
  return gz_search_under_mesh(&search, round);
}

static graze_status is_shallow(measurement *m, const gz_round_overlap *overlap,
                               const gz_round *round, bool *shallow) {
  set_tolerance(m, round, overlap->size, TOLERANCE);
  return gz_round_is_shallow(overlap, round, gz_round_level(&m->found) + m->found.tolerance / 4,
                             shallow);
}

/// That a part is shallow rules out neither a crease nor passing through a mere surface. That it
/// only touches does, unless another part touches too: then the other body may be in their joint.
static graze_status check_shallow_part(measurement *m, int side, const gz_round_overlap *overlap,
                                       const gz_round *round) {
  bool misses = true, touches = true;
  GZ_TRY(m->needs_meshes ? GRAZE_OK : gz_round_misses(overlap, round, &misses));
  GZ_TRY(misses ? GRAZE_OK
                : gz_round_is_shallow(overlap, round, m->touching + m->found.tolerance, &touches));
  bool has_another = m->has_touch[side] || gz_round_parts_of(m->instances[side])->flat;
  m->needs_meshes |= !touches || (!misses && overlap->solid && has_another);
  m->has_touch[side] |= !misses;
  return GRAZE_OK;
}

static graze_status search_part(measurement *m, int side, const gz_round_overlap *overlap,
                                const gz_element *own) {
  bool done;
  GZ_TRY(is_shallow(m, overlap, &own->placed, &done));
  if (done) {
    bool may_pass = m->found.deciding && gz_offset_may_lose_middle(&own->placed, m->found.floor);
    return overlap->solid && gz_is_lone_part(m->instances[side]) && !may_pass
               ? GRAZE_OK
               : check_shallow_part(m, side, overlap, &own->placed);
  }
  GZ_TRY(overlap->solid ? gz_search_middle(&m->found, overlap, &own->placed) : GRAZE_OK);
  GZ_TRY(search_elements(m, side, overlap, own));
  done = gz_round_is_settled(&m->found);
  GZ_TRY(m->found.deciding ? GRAZE_OK : is_shallow(m, overlap, &own->placed, &done));
  gz_instance flat;
  if (!done && overlap->other->solid && gz_flat_instance(overlap->other, &flat)) {
    set_tolerance(m, &own->placed, overlap->size, TOLERANCE);
    GZ_TRY(search_in_mesh(m, side, overlap, own, &flat, &done));
  }
  // A thin part that could back off by the allowance may be passing through for all that.
  m->needs_meshes |= !done || m->found.deciding || !gz_is_lone_part(m->instances[side]);
  return GRAZE_OK;
}

static graze_status search_parts(measurement *m) {
  for (int side = 0; side < 2; side++) {
    const gz_instance *own = m->instances[side], *other = m->instances[!side];
    const gz_round_parts *parts = gz_round_parts_of(own);
    gz_round_overlap overlap = {m->context, own->solid, other, gz_partners_of(side),
                                gz_smaller_size(own, other)};
    for (uint32_t i = 0; parts && i < parts->count && !gz_round_is_settled(&m->found); i++) {
      gz_element element;
      gz_place_part(&element, &parts->parts[i], &own->transform);
      GZ_TRY(search_part(m, side, &overlap, &element));
    }
  }
  return GRAZE_OK;
}

/// How far a body's drawn mesh may reach beyond the body. That of a convex solid doesn't at all.
static double excess_of(const gz_instance *instance) {
  const gz_round_parts *parts = gz_round_parts_of(instance);
  bool within = instance->solid;
  for (uint32_t i = 0; parts && i < parts->count && within; i++) {
    within = parts->parts[i].round.kind != GZ_TORUS;
  }
  return !parts || within ? 0 : instance->tree->mesh->sag;
}

static graze_status parts_by(const measurement *m, double depth, bool *parted) {
  *parted = false;
  for (int i = 0; i < 2 * GZ_OFFSET_KINDS && !*parted; i++) {
    GZ_TRY(gz_offset_misses(m->context, m->instances[i % 2], m->instances[!(i % 2)],
                            (gz_offset){i / 2, depth}, parted));
  }
  return GRAZE_OK;
}

/// For two surfaces, the drawn meshes' depth is refined if an offset of about as much parts them.
static graze_status measure_surfaces(measurement *m) {
  const gz_instance *a = m->instances[0], *b = m->instances[1];
  double least = TOLERANCE * gz_min(gz_least_radius(a, b), gz_smaller_size(a, b)) + 8 * m->noise;
  double low = m->found.floor + least, drawn;
  bool parted;
  GZ_TRY(parts_by(m, low, &parted));
  if (parted) {
    GZ_TRY(m->found.deciding ? parts_by(m, m->touching + least, &parted) : GRAZE_OK);
    m->needs_meshes = !parted;
    return GRAZE_OK;
  }
  gz_instance drawn_a = gz_faceted(a), drawn_b = gz_faceted(b);
  GZ_TRY(gz_depth(m->context, &drawn_a, &drawn_b, &drawn));
  double high = gz_max(drawn, low) + 2 * (excess_of(a) + excess_of(b));
  GZ_TRY(parts_by(m, high, &parted));
  for (int i = 0; parted && i < OFFSET_BISECTIONS && !m->found.deciding; i++) {
    bool parted_midway;
    GZ_TRY(parts_by(m, (low + high) / 2, &parted_midway));
    *(parted_midway ? &high : &low) = (low + high) / 2;
  }
  gz_round_note(&m->found, parted ? high : drawn, gz_vec(0, 0, 0));
  m->needs_meshes = true;
  return GRAZE_OK;
}

static graze_status measure(measurement *m, gz_context *context, const gz_instance *a,
                            const gz_instance *b, const gz_round_allowance *allowance) {
  GZ_TRY(gz_reserve_round_memory(context));
  double noise = gz_depth_noise(a, b), allowed = allowance->depth;
  *m = (measurement){context,
                     {a, b},
                     .found = {.floor = allowed + 4 * noise, .deciding = allowed > 0},
                     .noise = noise,
                     .touching = allowance->touching};
  return a->solid || b->solid ? search_parts(m) : measure_surfaces(m);
}

/// The bodies to ask about what the round parts leave open, and how much deeper they may read.
static bool choose_meshes(const measurement *m, gz_instance meshes[2], double *excess) {
  const gz_instance *a = m->instances[0], *b = m->instances[1];
  *excess = m->needs_meshes ? excess_of(a) + excess_of(b) : 0;
  meshes[0] = gz_faceted(a);
  meshes[1] = gz_faceted(b);
  return m->needs_meshes || (gz_flat_instance(a, &meshes[0]) && gz_flat_instance(b, &meshes[1]));
}

static graze_status climb_from(measurement *m, const gz_boundary *solid, const gz_instance *other,
                               graze_vec3 start) {
  gz_depth_sample here;
  GZ_TRY(gz_sample_overlap(m->context, solid, other, start, &here));
  GZ_TRY(gz_climb_overlap(m->context, solid, other, m->found.tolerance, &here));
  gz_round_note(&m->found, here.depth, gz_vec(0, 0, 0));
  return GRAZE_OK;
}

/// For a contact too shallow for the drawn meshes to show: from beneath a few places where it is.
static graze_status climb_from_touches(measurement *m, int side, const gz_boundary *solid,
                                       double margin) {
  const gz_instance *own = m->instances[side], *other = m->instances[!side];
  GZ_TRY(gz_list_pairs_met(m->context, own, other));
  size_t count = m->context->hits.count, starts = count < TOUCH_STARTS ? count : TOUCH_STARTS;
  for (size_t i = 0; i < starts && !gz_round_is_settled(&m->found); i++) {
    graze_triangle_pair pair = gz_pair_of_key(m->context->hits.items[i * count / starts]);
    gz_triangle face = gz_world_triangle(own, pair.a), met = gz_world_triangle(other, pair.b);
    graze_vec3 point = gz_nearest_triangles(&face, &met).on_b;
    for (int way = -1; way <= 1; way += 2) {
      graze_vec3 step = gz_scale(gz_face_of(&face).normal, way * margin);
      GZ_TRY(way == solid->facing[pair.a] ? GRAZE_OK
                                          : climb_from(m, solid, other, gz_add(point, step)));
    }
  }
  return GRAZE_OK;
}

/// Beneath a crease, a union is deeper than any one of its parts. An uneven torus has peaks that
/// need not be on its core, and a mesh may have many within another solid.
static bool has_hidden_peaks(const gz_instance *own, const gz_instance *other) {
  const gz_round_parts *parts = gz_round_parts_of(own);
  if (!own->solid || !parts) {
    return own->solid && other->solid;
  }
  return !gz_is_lone_part(own) ||
         (parts->parts->round.kind == GZ_TORUS && !parts->parts->round.even);
}

/// For those, the drawn meshes find the deepest place, and a climb on the true shapes finishes it.
static graze_status search_hidden_peaks(measurement *m) {
  for (int side = 0; side < 2 && m->needs_meshes && !gz_round_is_settled(&m->found); side++) {
    const gz_instance *own = m->instances[side], *other = m->instances[!side];
    if (!has_hidden_peaks(own, other)) {
      continue;
    }
    m->found.tolerance =
        TOLERANCE * gz_min(gz_least_radius(own, other), gz_smaller_size(own, other)) + 8 * m->noise;
    double margin = 2 * (own->tree->mesh->sag + other->tree->mesh->sag);
    double level = gz_round_level(&m->found);
    gz_instance drawn = gz_faceted(own), drawn_other = gz_faceted(other);
    gz_depth_sample deepest;
    GZ_TRY(gz_find_deepest(m->context, &drawn, &drawn_other, gz_max(level - margin, level / 2),
                           &deepest));
    gz_round_solid room;
    gz_boundary solid;
    GZ_TRY(gz_true_boundary_of(own, &room, &solid));
    GZ_TRY(deepest.depth > 0 ? climb_from(m, &solid, other, deepest.point) : GRAZE_OK);
    for (int i = 0; i < TORUS_STARTS && gz_is_lone_part(own) && other->solid; i++) {
      gz_vec2 heading;
      graze_sin_cos(360.0 * i / TORUS_STARTS, &heading.y, &heading.x);
      graze_vec3 middle = gz_round_incenter(&gz_round_parts_of(own)->parts->round, heading);
      GZ_TRY(climb_from(m, &solid, other, gz_transform_point(&own->transform, middle)));
    }
    GZ_TRY(level < 2 * margin && solid.round && solid.has_faces
               ? climb_from_touches(m, side, &solid, margin)
               : GRAZE_OK);
  }
  return GRAZE_OK;
}

graze_status gz_round_depth_of(gz_context *context, const gz_instance *a, const gz_instance *b,
                               double *depth) {
  measurement m;
  GZ_TRY(measure(&m, context, a, b, &(gz_round_allowance){0}));
  GZ_TRY(search_hidden_peaks(&m));
  gz_instance meshes[2];
  double excess, drawn = 0;
  bool complete = gz_is_one_group(a) && gz_is_one_group(b) && (a->solid || b->solid);
  if (!complete && choose_meshes(&m, meshes, &excess)) {
    GZ_TRY(gz_depth(context, &meshes[0], &meshes[1], &drawn));
    drawn -= a->solid || b->solid ? excess : 2 * excess;
  }
  *depth = gz_max(m.found.depth, drawn);
  return GRAZE_OK;
}

graze_status gz_round_exceeds(gz_context *context, const gz_instance *a, const gz_instance *b,
                              gz_round_allowance *allowance, bool *exceeds) {
  measurement m;
  GZ_TRY(measure(&m, context, a, b, allowance));
  *exceeds = gz_round_is_settled(&m.found);
  allowance->may_pass_through = m.needs_meshes && (a->solid || b->solid);
  gz_depth_question *asked = allowance->may_pass_through ? gz_depth_exceeds : allowance->asked;
  gz_instance meshes[2];
  double excess;
  GZ_TRY(!*exceeds && choose_meshes(&m, meshes, &excess)
             ? asked(context, &meshes[0], &meshes[1], allowance->depth + excess, exceeds)
             : GRAZE_OK);
  GZ_TRY(*exceeds ? GRAZE_OK : search_hidden_peaks(&m));
  *exceeds |= gz_round_is_settled(&m.found);
  return GRAZE_OK;
}
