// The first touch of round bodies. Each round part is followed in the other body's frame, where
// that one's tree stands still; or against another round part, in the frame that carries both,
// where the spin of each drops out.
#include "query/ccd/advance.h"
#include "query/round/memory.h"
#include "query/round/moving_element.h"
#include "query/round/offset.h"

enum {
  /// With more triangles than this, a curved path is cut up before they are looked at.
  FEW_TRIANGLES = 16,
};

typedef struct sweep {
  gz_context *context;
  gz_round_memory *memory;
  const gz_instance *instances[2];
  gz_interval whole;
  double distance;
  const gz_face_filter *filter;
  const gz_offset *offset; ///< for the round parts, or NULL
  double size, slack;
  bool may_rest; ///< it has one part and one partner to follow, and may find that they don't move
  bool rests;
  size_t interval_count;
  double fraction; ///< of the elements in memory->hits, if there are any
} sweep;

/// One round part, and what it is followed against.
typedef struct leader {
  int side;
  uint32_t triangle;
  gz_round round;
  gz_element_kinds kinds;       ///< in the other body's frame
  const gz_round_part *partner; ///< or else
} leader;

static double horizon_in(const sweep *s, gz_interval interval) {
  return s->memory->hits.count > 0 ? gz_horizon_of(interval, s->fraction) : 1;
}

static bool is_too_late(const sweep *s, gz_interval interval) {
  return s->memory->hits.count > 0 &&
         gz_comes_before(s->whole, s->fraction, gz_round_to_tick(interval.from));
}

static double within_whole(const sweep *s, double fraction) {
  double low = gz_min(s->whole.from, s->whole.to), high = gz_max(s->whole.from, s->whole.to);
  return gz_min(gz_max(fraction, low), high);
}

static graze_status chase(sweep *s, const leader *lead, const gz_moving_element *own,
                          const gz_moving_element *partner, uint32_t triangle) {
  gz_interval interval = own->relative->interval;
  double progress;
  s->context->triangle_tests++;
  GZ_TRY(gz_advance_elements((const gz_moving_element *[]){own, partner}, s->size, s->distance,
                             horizon_in(s, interval), &progress));
  if (progress > 1) {
    return GRAZE_OK;
  }
  gz_key_list *hits = &s->memory->hits;
  double fraction = gz_round_to_tick(gz_relative_fraction(own->relative, progress));
  uint64_t key =
      lead->side ? gz_pair_key(triangle, lead->triangle) : gz_pair_key(lead->triangle, triangle);
  if (s->filter) {
    gz_gap gap;
    GZ_TRY(gz_round_gap_at(s->instances[0], s->instances[1], gz_pair_of_key(key),
                           within_whole(s, fraction), true, &gap));
    if (!gz_takes_faces(s->filter, gap.triangles.a, gap.triangles.b)) {
      return GRAZE_OK;
    }
  }
  if (hits->count == 0 || gz_comes_before(s->whole, fraction, s->fraction)) {
    hits->count = 0;
    s->fraction = fraction;
  }
  return fraction == s->fraction ? GZ_PUSH(hits, key) : GRAZE_OK;
}

typedef struct box_chase {
  const gz_moving_element *element;
  double distance;
} box_chase;

static double share_toward(const box_chase *c, const gz_box *box, graze_vec3 direction) {
  double gaps[2], reach = gz_box_reach(box, direction) + c->distance;
  for (int end = 0; end < 2; end++) {
    const gz_round *round = &c->element->rounds[end];
    gaps[end] = gz_dot(gz_sub(box->center, round->center), direction) - reach -
                gz_round_reach(round, direction);
  }
  return gaps[0] > 0 ? gz_positive_share(gaps[0], gaps[1],
                                         gz_element_acceleration_along(c->element, direction), 1)
                     : 0;
}

/// A progress before which the part doesn't reach a box, or infinity if it never does.
static double arrival_at(const void *context, const gz_box *box) {
  const box_chase *c = context;
  const gz_round *rounds = c->element->rounds;
  gz_nearest path = gz_nearest_point_segment(box->center, rounds[0].center, rounds[1].center);
  double share = 0;
  if (path.distance > 0x1p-1000) {
    share = share_toward(c, box, gz_scale(gz_sub(path.on_a, path.on_b), 1 / path.distance));
  }
  for (int axis = 0; axis < 3 && share < 1; axis++) {
    double side = gz_dot(gz_sub(box->center, rounds[0].center), box->axes[axis]);
    share = gz_max(share, share_toward(c, box, gz_scale(box->axes[axis], side < 0 ? -1 : 1)));
  }
  double gap = share < 1 ? gz_box_surface_gap(rounds, box) - c->distance : 0;
  share = gap > c->element->speed ? 1 : gap > 0 ? gz_max(share, gap / c->element->speed) : share;
  return share < 1 ? share : INFINITY;
}

static graze_status enter(gz_relative_motion *relative, gz_interval interval) {
  bool entered = relative->interval.from == interval.from && relative->interval.to == interval.to;
  return entered ? GRAZE_OK : gz_relative_enter(relative, interval);
}

static bool comes_to_rest(sweep *s, double speed, double noise) {
  s->rests = s->may_rest && speed <= noise;
  s->may_rest = false;
  return s->rests;
}

static graze_status follow(sweep *s, const leader *lead, gz_interval interval);

static graze_status follow_halves(sweep *s, const leader *lead, gz_interval interval) {
  // An interval this short is all rounding, and halving it would not end.
  GZ_TRY(gz_check_interval_count(
      fabs(interval.to - interval.from) > 0x1p-40 ? s->interval_count += 16 : SIZE_MAX));
  double middle = interval.from + (interval.to - interval.from) / 2;
  GZ_TRY(follow(s, lead, (gz_interval){interval.from, middle}));
  return follow(s, lead, (gz_interval){middle, interval.to});
}

/// Of a steady spin, only the first turn is followed.
static graze_status halve_or_cut(sweep *s, const leader *lead, gz_relative_motion *spinning) {
  GZ_TRY(gz_relative_drop_repeats(spinning));
  return follow_halves(s, lead, spinning->interval);
}

/// Whether a part stays clear of a box, or of the ball that holds it, however far it turns.
static bool stays_clear(const gz_moving_element *element, graze_bounds box, double distance) {
  graze_bounds ends =
      gz_bounds_add((graze_bounds){element->rounds[0].center, element->rounds[0].center},
                    element->rounds[1].center);
  double reach = gz_round_bounding_radius(element->round) + distance +
                 gz_min(element->acceleration / 8, element->speed);
  return !gz_bounds_overlap(gz_bounds_grow(ends, reach), box);
}

static graze_status follow_across(sweep *s, const leader *lead, gz_interval interval) {
  gz_relative_motion *relative = &s->memory->across;
  GZ_TRY(enter(relative, interval));
  gz_moving_element own, partner;
  gz_follow_round(&own, &lead->round, relative);
  gz_instance other = *s->instances[!lead->side];
  other.transform = gz_transform_identity();
  const gz_vertex_motion *vertices = &relative->vertices_a;
  double distance = s->distance + s->slack + 16 * own.noise;
  if (comes_to_rest(s, own.speed + vertices->displacement, own.noise) ||
      stays_clear(&own, gz_bounds_grow(other.tree->bounds, vertices->displacement), distance)) {
    return GRAZE_OK;
  }
  graze_bounds rest = other.tree->mesh->bounds;
  double sag = gz_min(own.acceleration / 8, own.speed);
  double detail = gz_max(lead->round.radius, gz_max_norm(gz_bounds_half(rest)) / 32);
  if (gz_turns_too_far(&own) || gz_is_winding(&own) ||
      (other.tree->mesh->triangle_count > FEW_TRIANGLES && sag > detail / 4)) {
    return halve_or_cut(s, lead, relative);
  }
  box_chase boxes = {&own, distance + vertices->displacement};
  gz_element_iterator elements;
  gz_elements_begin(&elements, &other, lead->kinds, arrival_at, &boxes);
  for (uint32_t id; gz_elements_next(&elements, horizon_in(s, interval), &id);) {
    gz_follow_element(&partner, &other, id, interval);
    GZ_TRY(chase(s, lead, &own, &partner, id));
    GZ_TRY(s->context->triangle_tests % 4096 ? GRAZE_OK : gz_check_interrupt());
  }
  return GRAZE_OK;
}

/// Whether the balls that hold two parts stay apart.
static bool balls_miss(const gz_moving_element moving[2], double distance) {
  graze_vec3 offsets[2];
  for (int end = 0; end < 2; end++) {
    offsets[end] = gz_sub(moving[1].rounds[end].center, moving[0].rounds[end].center);
    distance += gz_round_bounding_radius(moving[end].round) + 16 * moving[end].noise +
                gz_min(moving[end].acceleration / 8, moving[end].speed);
  }
  return gz_nearest_point_segment(gz_vec(0, 0, 0), offsets[0], offsets[1]).distance > distance;
}

static graze_status follow_below(sweep *s, const leader *lead, gz_interval interval) {
  gz_relative_motion *below = s->memory->below;
  gz_moving_element moving[2];
  for (int side = 0; side < 2; side++) {
    GZ_TRY(enter(&below[side], interval));
    gz_follow_round(&moving[side], side ? &lead->partner->round : &lead->round, &below[side]);
  }
  if (comes_to_rest(s, moving[0].speed + moving[1].speed, moving[0].noise + moving[1].noise) ||
      balls_miss(moving, s->distance + s->slack)) {
    return GRAZE_OK;
  }
  for (int side = 0; side < 2; side++) {
    if (gz_turns_too_far(&moving[side]) || gz_is_winding(&moving[side])) {
      return moving[!side].speed <= moving[!side].noise ? halve_or_cut(s, lead, &below[side])
                                                        : follow_halves(s, lead, interval);
    }
  }
  return chase(s, lead, &moving[0], &moving[1], lead->partner->first_triangle);
}

static graze_status follow(sweep *s, const leader *lead, gz_interval interval) {
  return is_too_late(s, interval) ? GRAZE_OK
         : lead->partner          ? follow_below(s, lead, interval)
                                  : follow_across(s, lead, interval);
}

static graze_status follow_part(sweep *s, leader *lead, const gz_round_parts *partners) {
  for (size_t i = 0, count = s->memory->intervals.count; i < count; i++) {
    bool backward = s->whole.to < s->whole.from;
    gz_interval interval = s->memory->intervals.items[backward ? count - 1 - i : i];
    interval = backward ? (gz_interval){interval.to, interval.from} : interval;
    lead->partner = NULL;
    GZ_TRY(lead->kinds ? follow(s, lead, interval) : GRAZE_OK);
    for (uint32_t j = 0; partners && j < partners->count; j++) {
      lead->partner = &partners->parts[j];
      GZ_TRY(follow(s, lead, interval));
    }
  }
  return GRAZE_OK;
}

static graze_status follow_side(sweep *s, int side) {
  const gz_instance *own = s->instances[side], *other = s->instances[!side];
  const gz_round_parts *parts = gz_round_parts_of(own), *others = gz_round_parts_of(other);
  const gz_round_parts *few = side == 0 && others && !others->skeleton ? others : NULL;
  leader lead;
  lead.side = side;
  lead.kinds = (others && !others->flat ? 0 : GZ_TRIANGLES) |
               (side == 0 && others && !few ? GZ_ROUND_PARTS : 0);
  if (!parts || (!lead.kinds && !few)) {
    return GRAZE_OK;
  }
  gz_round_memory *memory = s->memory;
  GZ_TRY(gz_relative_begin(&memory->across, other, own));
  GZ_TRY(few ? gz_begin_below(memory, own, other) : GRAZE_OK);
  memory->across.interval.from = memory->below[0].interval.from = memory->below[1].interval.from =
      NAN;
  for (uint32_t i = 0; i < parts->count; i++) {
    const gz_round *round = &parts->parts[i].round;
    lead.triangle = parts->parts[i].first_triangle;
    lead.round = s->offset ? gz_offset_round(round, own->solid, *s->offset) : *round;
    GZ_TRY(follow_part(s, &lead, few));
  }
  return GRAZE_OK;
}

static graze_status list_intervals(sweep *s) {
  gz_round_memory *memory = s->memory;
  double high = gz_max(s->whole.from, s->whole.to);
  memory->intervals.count = 0;
  for (double position = gz_min(s->whole.from, s->whole.to); position <= high;) {
    GZ_TRY(gz_check_interval_count(memory->intervals.count + 1));
    double breakpoint = gz_relative_next_breakpoint(&memory->across, position);
    gz_interval interval = gz_interval_to_breakpoint(&position, breakpoint, memory->across.age);
    GZ_TRY(GZ_PUSH(&memory->intervals, (gz_interval){interval.from, gz_min(interval.to, high)}));
  }
  return GRAZE_OK;
}

static graze_status begin(sweep *s, gz_context *context, const gz_instance *a, const gz_instance *b,
                          gz_interval interval) {
  GZ_TRY(gz_reserve_round_memory(context));
  *s = (sweep){context,
               context->round,
               {a, b},
               interval,
               .size = gz_smaller_size(a, b),
               .slack = gz_tolerance_bound(a, b)};
  gz_relative_motion *across = &s->memory->across;
  s->memory->hits.count = 0;
  GZ_TRY(gz_relative_begin(across, a, b));
  GZ_TRY(list_intervals(s));
  bool lasts = interval.from != interval.to;
  s->rests =
      lasts && !across->moving_joints && !across->vertices_a.start && !across->vertices_b.start;
  s->may_rest =
      lasts && s->memory->intervals.count == 1 && gz_is_one_group(a) && gz_is_one_group(b);
  return GRAZE_OK;
}

static graze_status run(sweep *s) {
  GZ_TRY(s->rests ? GRAZE_OK : follow_side(s, 0));
  GZ_TRY(s->rests ? GRAZE_OK : follow_side(s, 1));
  s->fraction = within_whole(s, s->fraction);
  return GRAZE_OK;
}

static graze_status sweep_flat(sweep *s) {
  const gz_instance *a = s->instances[0], *b = s->instances[1];
  gz_instance flat_a, flat_b;
  gz_impact flat = {0};
  if (gz_flat_instance(a, &flat_a) && gz_flat_instance(b, &flat_b)) {
    gz_face_filter filter = s->filter ? *s->filter : (gz_face_filter){0};
    filter.flat_of[0] = gz_round_parts_of(a);
    filter.flat_of[1] = gz_round_parts_of(b);
    GZ_TRY(gz_sweep_surfaces(s->context, &flat_a, &flat_b, s->filter ? &filter : NULL, s->distance,
                             s->whole, &flat));
  }
  s->fraction = gz_round_to_tick(flat.fraction);
  for (size_t i = 0; i < flat.pair_count; i++) {
    graze_triangle_pair pair = gz_own_pair(a, b, gz_pair_of_key(flat.pairs[i]));
    GZ_TRY(GZ_PUSH(&s->memory->hits, gz_pair_key(pair.a, pair.b)));
  }
  return GRAZE_OK;
}

graze_status gz_round_sweep(gz_context *context, const gz_instance *a, const gz_instance *b,
                            const gz_face_filter *filter, double distance, gz_interval interval,
                            gz_impact *impact) {
  sweep s;
  GZ_TRY(begin(&s, context, a, b, interval));
  s.distance = distance;
  s.filter = filter;
  GZ_TRY(sweep_flat(&s));
  GZ_TRY(run(&s));
  gz_key_list *hits = &s.memory->hits;
  for (size_t i = 0; i < hits->count; i++) {
    graze_triangle_pair pair = gz_pair_of_key(hits->items[i]);
    if (gz_is_round_pair(a, b, pair)) {
      gz_gap gap;
      GZ_TRY(gz_round_gap_at(a, b, pair, s.fraction, true, &gap));
      hits->items[i] = gz_pair_key(gap.triangles.a, gap.triangles.b);
    }
  }
  GZ_TRY(hits->count > 0 ? gz_sort_unique(hits, &s.memory->spare) : GRAZE_OK);
  *impact = (gz_impact){hits->count > 0, hits->count == 0 && !s.rests, s.fraction, hits->items,
                        hits->count};
  return GRAZE_OK;
}

/// The body where it is at a fraction of the step, if it is rigid.
static graze_status pose_at(const gz_instance *instance, double fraction, gz_instance *posed) {
  graze_pose pose;
  GZ_TRY(gz_instance_pose(instance, fraction, &pose));
  *posed = *instance;
  gz_set_transform(&posed->transform, &pose);
  return GRAZE_OK;
}

graze_status gz_round_gap_at(const gz_instance *a, const gz_instance *b, graze_triangle_pair pair,
                             double fraction, bool named, gz_gap *gap) {
  gz_instance posed[2];
  gz_element elements[2];
  for (int side = 0; side < 2; side++) {
    uint32_t triangle = side ? pair.b : pair.a;
    GZ_TRY(pose_at(side ? b : a, fraction, &posed[side]));
    gz_place_element(&elements[side], &posed[side], triangle);
    if (posed[side].deforming) {
      elements[side].piece.triangle = gz_transform_triangle(
          &posed[side].transform, gz_instance_triangle(&posed[side], triangle, fraction));
    }
  }
  const gz_piece *first = &elements[0].piece, *second = &elements[1].piece;
  gz_piece_gap near;
  GZ_TRY(gz_pieces_distance(first, second, gz_tolerance_of(first, second, gz_smaller_size(a, b), 0),
                            &near));
  *gap = (gz_gap){near.distance, near.on_a, near.on_b, pair};
  if (named) {
    gap->triangles = gz_drawn_pair((const gz_instance *[]){&posed[0], &posed[1]}, &elements[0],
                                   &elements[1], &near);
  }
  return GRAZE_OK;
}

graze_status gz_sweep_offset(gz_context *context, const gz_instance *a, const gz_instance *b,
                             gz_offset offset, gz_interval interval, double *fraction) {
  sweep s;
  GZ_TRY(begin(&s, context, a, b, interval));
  s.offset = &offset;
  GZ_TRY(run(&s));
  *fraction = s.memory->hits.count > 0 ? s.fraction : INFINITY;
  return GRAZE_OK;
}
