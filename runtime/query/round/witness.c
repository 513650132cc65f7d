// Proving that a contact lasts. Take a point of each element at each end of a stride, and let it
// run straight, in the element's own frame, from the first to the last. It stays in a convex solid,
// and near a curved surface, so the distance of the two points bounds that of the elements. A solid
// is eroded first, which gives a deep contact that much room.
#include "query/round/memory.h"
#include "query/round/moving_element.h"
#include "query/round/offset.h"

enum {
  MOST_HALVINGS = 8,
  EROSIONS = 4, ///< from the inradius down, by sixteenths, and then none
};

typedef struct proof {
  gz_round_memory *memory;
  const gz_instance *instances[2];
  uint32_t triangles[2];
  const gz_round_part *parts[2];
  gz_round rounds[2]; ///< in their bodies' frames; one may be eroded
  int eroded;
  double erosion;
  bool filled[2]; ///< its points may be anywhere in its hull
  double reach;   ///< the distance to stay within, with the erosion
  gz_round_tolerance tolerance;
  gz_moving_element moving[2];
} proof;

typedef struct witness {
  double progress, distance;
  graze_vec3 own[2]; ///< the two points: in a round part's frame, or as a triangle's corner weights
  double beyond;     ///< how far each is known to stick out of the other, where that is hollow
} witness;

/// A lower bound on how far a piece reaches beyond a round shape.
static double reach_beyond(const gz_round *round, const gz_piece *piece) {
  if (piece->round) {
    graze_vec3 outward = gz_round_foot_of(round, piece->round->center).normal;
    graze_vec3 core = gz_piece_support(piece, outward);
    return gz_round_height(round, gz_add(core, gz_scale(outward, gz_piece_margin(piece))));
  }
  const graze_vec3 *corners = piece->triangle.corners;
  return gz_max(gz_round_height(round, corners[0]),
                gz_max(gz_round_height(round, corners[1]), gz_round_height(round, corners[2])));
}

static graze_vec3 own_point(const gz_piece *piece, graze_vec3 point) {
  if (piece->round) {
    return gz_round_own_vector(piece->round, gz_sub(point, piece->round->center));
  }
  double weights[3];
  gz_corner_weights(&piece->triangle, point, weights);
  return gz_vec(weights[0], weights[1], weights[2]);
}

static graze_status find_witness(const proof *p, double progress, witness *found) {
  gz_moment moment;
  gz_piece *pieces = moment.pieces;
  gz_set_whole_piece(&pieces[0], NULL);
  gz_set_whole_piece(&pieces[1], NULL);
  GZ_TRY(gz_place_moment(&moment, (const gz_moving_element *[]){&p->moving[0], &p->moving[1]},
                         progress));
  gz_piece_gap gap;
  // A rough distance will do if it leaves room.
  if (p->filled[0] && p->filled[1]) {
    gz_separation hulls;
    double precision = gz_max(p->reach / 8, p->tolerance.touch);
    gz_separate(&pieces[0], &pieces[1], &(gz_separation_goal){precision, INFINITY, precision, 0},
                &hulls);
    if (hulls.upper > p->reach - precision && hulls.lower <= p->reach &&
        precision > p->tolerance.loose) {
      precision = p->tolerance.touch;
      gz_separate(&pieces[0], &pieces[1], &(gz_separation_goal){precision, INFINITY, precision, 0},
                  &hulls);
    }
    gap = (gz_piece_gap){.on_a = hulls.on_a, .on_b = hulls.on_b};
  } else {
    gz_round_tolerance rough = p->tolerance;
    rough.touch = gz_max(rough.touch, p->reach / 16);
    rough.loose = gz_max(rough.loose, rough.touch);
    GZ_TRY(gz_pieces_distance(&pieces[0], &pieces[1], rough, &gap));
    bool unsure = gap.distance <= p->reach && gap.distance > p->reach - 2 * rough.touch;
    GZ_TRY(unsure && rough.touch > p->tolerance.touch
               ? gz_pieces_distance(&pieces[0], &pieces[1], p->tolerance, &gap)
               : GRAZE_OK);
  }
  *found = (witness){progress,
                     gz_norm(gz_sub(gap.on_b, gap.on_a)),
                     {own_point(&pieces[0], gap.on_a), own_point(&pieces[1], gap.on_b)},
                     INFINITY};
  // A hollow part's inside may stand for it while the other element is not wholly within it.
  for (int side = 0; side < 2; side++) {
    double erosion = side == p->eroded ? p->erosion : 0;
    if (p->parts[side] && (p->filled[side] || erosion > 0) && !p->instances[side]->solid) {
      double lost = erosion * gz_round_sharpness(&p->parts[side]->round);
      found->beyond =
          gz_min(found->beyond, reach_beyond(pieces[side].round, &pieces[!side]) - lost);
    }
  }
  return GRAZE_OK;
}

/// How far the chord between two points of a surface, in its own frame, strays from it.
static double chord_sag(const gz_round *round, graze_vec3 from, graze_vec3 to) {
  if (round->kind != GZ_TORUS) {
    // Depth is concave along it.
    double height = gz_round_height(round, gz_round_point(round, gz_lerp(from, to, 0.5)));
    return 2 * fabs(height) * round->most_stretch / round->least_stretch;
  }
  double hole = round->ring_radius - round->radius, length = gz_norm(gz_sub(to, from));
  double least = round->radius > 0 ? gz_min(round->radius, hole) : hole;
  return length < least ? round->most_stretch * length * (length / (4 * least)) : INFINITY;
}

static bool holds_between(const proof *p, const witness *from, const witness *to) {
  double stride = to->progress - from->progress, sag = 0, travel = 0;
  for (int side = 0; side < 2; side++) {
    const gz_moving_element *element = &p->moving[side];
    const gz_round *round = element->round;
    graze_vec3 shift = gz_sub(to->own[side], from->own[side]);
    double sliding = round ? element->turn * round->most_stretch * gz_norm(shift)
                           : element->speed * gz_sum_norm(shift);
    sag += element->acceleration * stride * stride / 8 + sliding * stride / 4 +
           (p->filled[side] ? 0 : chord_sag(round, from->own[side], to->own[side]));
    travel += element->speed * stride;
  }
  return gz_max(from->distance, to->distance) + sag <= p->reach &&
         from->beyond + to->beyond > travel;
}

static graze_status prove_stride(const proof *p, const witness *from, const witness *to,
                                 int halvings, bool *lasts) {
  *lasts = holds_between(p, from, to);
  if (*lasts || halvings == MOST_HALVINGS || gz_max(from->distance, to->distance) > p->reach ||
      gz_min(from->beyond, to->beyond) <= 0) {
    return GRAZE_OK;
  }
  witness middle;
  GZ_TRY(find_witness(p, (from->progress + to->progress) / 2, &middle));
  GZ_TRY(prove_stride(p, from, &middle, halvings + 1, lasts));
  return *lasts ? prove_stride(p, &middle, to, halvings + 1, lasts) : GRAZE_OK;
}

static graze_status follow_both(proof *p, gz_interval interval) {
  for (int side = 0; side < 2; side++) {
    if (p->parts[side]) {
      gz_relative_motion *relative = p->parts[!side] ? &p->memory->below[side] : &p->memory->across;
      GZ_TRY(gz_relative_enter(relative, interval));
      gz_follow_round(&p->moving[side], &p->rounds[side], relative);
    } else {
      gz_follow_element(&p->moving[side], p->instances[side], p->triangles[side], interval);
    }
  }
  return GRAZE_OK;
}

static graze_status prove(proof *p, gz_interval interval, int halvings, bool *lasts) {
  GZ_TRY(follow_both(p, interval));
  if (gz_turns_too_far(&p->moving[0]) || gz_turns_too_far(&p->moving[1])) {
    double middle = (interval.from + interval.to) / 2;
    *lasts = halvings < MOST_HALVINGS;
    GZ_TRY(*lasts ? prove(p, (gz_interval){interval.from, middle}, halvings + 1, lasts) : GRAZE_OK);
    return *lasts ? prove(p, (gz_interval){middle, interval.to}, halvings + 1, lasts) : GRAZE_OK;
  }
  witness from, to;
  GZ_TRY(find_witness(p, 1, &to));
  *lasts = to.distance <= p->reach;
  GZ_TRY(*lasts ? find_witness(p, 0, &from) : GRAZE_OK);
  return *lasts ? prove_stride(p, &from, &to, halvings, lasts) : GRAZE_OK;
}

static graze_status begin(proof *p, gz_context *context, graze_triangle_pair pair) {
  GZ_TRY(gz_reserve_round_memory(context));
  p->memory = context->round;
  gz_element elements[2];
  for (int side = 0; side < 2; side++) {
    p->triangles[side] = side ? pair.b : pair.a;
    gz_place_element(&elements[side], p->instances[side], p->triangles[side]);
    p->parts[side] = elements[side].part;
  }
  const gz_instance *a = p->instances[0], *b = p->instances[1];
  p->tolerance = gz_tolerance_of(&elements[0].piece, &elements[1].piece, gz_smaller_size(a, b), 0);
  return p->parts[0] && p->parts[1]
             ? gz_begin_below(p->memory, a, b)
             : gz_relative_begin(&p->memory->across, p->parts[0] ? b : a, p->parts[0] ? a : b);
}

static double thickness_of(const proof *p, int side) {
  return p->parts[side] ? gz_round_inradius(&p->parts[side]->round) : -1;
}

static void take_whole_parts(proof *p, bool fill_hollow) {
  for (int side = 0; side < 2; side++) {
    p->filled[side] = true;
    if (p->parts[side]) {
      p->rounds[side] = p->parts[side]->round;
      p->filled[side] =
          p->rounds[side].kind != GZ_TORUS && (fill_hollow || p->instances[side]->solid);
    }
  }
}

graze_status gz_round_contact_lasts(gz_context *context, const gz_instance *a, const gz_instance *b,
                                    graze_triangle_pair pair, gz_interval interval, double reach,
                                    bool *lasts) {
  proof p;
  p.instances[0] = a;
  p.instances[1] = b;
  GZ_TRY(begin(&p, context, pair));
  int side = thickness_of(&p, 1) > thickness_of(&p, 0);
  const gz_round *thicker = &p.parts[side]->round;
  double depth = gz_round_inradius(thicker);
  p.eroded = side;
  *lasts = false;
  for (int i = 0; i < EROSIONS && !*lasts; i++) {
    take_whole_parts(&p, true);
    p.rounds[side] = gz_round_eroded(thicker, depth);
    p.erosion = depth;
    p.reach = reach + depth * thicker->least_stretch;
    GZ_TRY(prove(&p, interval, 0, lasts));
    // The core of an even capsule or torus shows all that there is to show.
    if (depth == 0 ||
        (thicker->even && (thicker->kind == GZ_CAPSULE || thicker->kind == GZ_TORUS))) {
      break;
    }
    depth = i < EROSIONS - 2 ? depth / 16 : 0;
  }
  bool hollow = (p.parts[0] && !a->solid) || (p.parts[1] && !b->solid);
  take_whole_parts(&p, false);
  p.erosion = 0;
  p.reach = reach;
  return !*lasts && hollow ? prove(&p, interval, 0, lasts) : GRAZE_OK;
}

graze_status gz_round_speed(gz_context *context, const gz_instance *a, const gz_instance *b,
                            gz_interval interval, double *speed) {
  *speed = INFINITY;
  if (!gz_is_one_group(a) || !gz_is_one_group(b)) {
    return GRAZE_OK;
  }
  proof p;
  p.instances[0] = a;
  p.instances[1] = b;
  GZ_TRY(begin(&p, context, (graze_triangle_pair){0, 0}));
  take_whole_parts(&p, true);
  GZ_TRY(follow_both(&p, interval));
  double moved = 0, noise = 0, length = fabs(interval.to - interval.from);
  for (int side = 0; side < 2; side++) {
    moved +=
        p.parts[side] ? p.moving[side].speed : p.memory->across.vertices_a.displacement * length;
    noise += p.moving[side].noise;
  }
  *speed = moved > noise ? moved / length : 0;
  return GRAZE_OK;
}
