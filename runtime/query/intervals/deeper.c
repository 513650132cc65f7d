// Depth changes no faster than the relative speed, so a query at one moment clears a stride. That
// alone would stall on flush sliding; shallow.h clears nearly all of the time without any query.
#include "query/intervals/deeper.h"

#include "query/depth/depth.h"
#include "query/intervals/shallow.h"
#include "query/round/elements.h"
#include "query/round/round.h"
#include "query/solid/convex.h"
#include "query/touch.h"

/// No depth that passes its allowance by this share of the size is missed.
static const double SLACK = 1e-4;
/// The most by which that is divided, for two bodies that are thinner still.
static const double FOIL_REFINEMENT = 64;
/// No stride is longer than this share of the size: passing through is no matter of degree.
static const double LONGEST_STRIDE = 1.0 / 16;
/// A crossing is bisected to the first share of the size. A depth query slows as it nears its
/// answer, so only among few triangles does that go on to the second.
static const double COARSE = 0x1p-17, FINE = 0x1p-30;
enum {
  FEW_TRIANGLES = 128,
  THIN_STRIDES = 4,       ///< between two looks at how thin the parts are
  MOST_STRIDES = 1 << 16, ///< between two tries of the triangles' proof
};

static graze_status ask_at(const gz_swept_pair *pair, gz_depth_question *asked, double fraction,
                           double allowed, bool *deeper) {
  gz_frozen_pair frozen;
  GZ_TRY(gz_freeze(pair, fraction, &frozen));
  graze_status status = asked(pair->context, frozen.a, frozen.b, allowed, deeper);
  gz_thaw(&frozen);
  return status;
}

graze_status gz_is_deeper_at(const gz_swept_pair *pair, double fraction, double allowed,
                             bool *deeper) {
  return ask_at(pair, gz_deeper_than, fraction, allowed, deeper);
}

typedef struct depth_sweep {
  const gz_swept_pair *pair;
  const gz_depth_goal *goal;
  double allowed; ///< with what it forgives
  double slack, speed;
  double at;    ///< nothing is to be found before this
  double room;  ///< the movement that the last stride had
  double glide; ///< the movement that the next one tries to cover by sliding, between thin parts
  size_t samples;
  bool has_crept;
  bool thick; ///< as is_thick finds
} depth_sweep;

static graze_status find_thickness(const gz_instance *instance, double *thickness) {
  GZ_TRY(gz_least_chord(instance, thickness));
  if (*thickness == 0 && instance->solid) {
    *thickness = 2 * gz_least_component(gz_bounds_half(instance->tree->bounds));
  }
  return GRAZE_OK;
}

static graze_status begin(const gz_swept_pair *pair, const gz_depth_goal *goal,
                          depth_sweep *sweep) {
  double thicknesses[2], slack = SLACK * pair->size;
  GZ_TRY(find_thickness(pair->a, &thicknesses[0]));
  GZ_TRY(find_thickness(pair->b, &thicknesses[1]));
  // A plate's middle is an eighth of its thickness, and no stride may be forced past that.
  double middle = gz_max(thicknesses[0], thicknesses[1]) / 8;
  slack = middle > 0 ? gz_min(slack, gz_max(middle, slack / FOIL_REFINEMENT)) : slack;
  slack = gz_max(slack, 4 * pair->tolerance);
  double allowed = goal->allowed > 0 ? goal->allowed : gz_forgiven_depth(pair->a, pair->b);
  *sweep = (depth_sweep){pair, goal, allowed, slack, .at = goal->interval.from, .room = slack};
  return GRAZE_OK;
}

static graze_status sample(depth_sweep *sweep, double fraction, double depth, bool *deeper) {
  GZ_TRY(gz_check_interval_count(++sweep->samples));
  return gz_is_deeper_at(sweep->pair, fraction, depth, deeper);
}

/// At `seen` it is deeper if `rising`, and otherwise not. Goes back, in growing strides, to where
/// that was not so, and bisects.
static graze_status locate(depth_sweep *sweep, double seen, bool rising,
                           gz_depth_crossing *crossing) {
  double from = sweep->goal->interval.from, before = seen, after = seen;
  bool deeper = rising;
  for (double stride = gz_max(sweep->slack / sweep->speed, GZ_MOMENT);
       deeper == rising && before > from;) {
    after = before;
    before = gz_max(before - stride, from);
    stride *= 4;
    GZ_TRY(sample(sweep, before, sweep->goal->allowed, &deeper));
  }
  after = deeper == rising ? before : after;
  const gz_swept_pair *pair = sweep->pair;
  bool few =
      pair->a->tree->mesh->triangle_count + pair->b->tree->mesh->triangle_count <= FEW_TRIANGLES;
  while (after - before > GZ_MOMENT &&
         (after - before) * sweep->speed > (few ? FINE : COARSE) * pair->size) {
    double middle = (before + after) / 2;
    GZ_TRY(sample(sweep, middle, sweep->goal->allowed, &deeper));
    *(deeper == rising ? &after : &before) = middle;
  }
  *crossing = (gz_depth_crossing){true, before, after, seen, 0};
  return GRAZE_OK;
}

static void advance(depth_sweep *sweep, double movement) {
  sweep->at =
      gz_min(sweep->at + gz_max(movement / sweep->speed, GZ_MOMENT), sweep->goal->interval.to);
}

/// Between thin parts a stride is very short. But what only slides comes no nearer to passing
/// through, so where the triangles show that, only the movement across their planes counts.
static graze_status glide(depth_sweep *sweep, double movement) {
  const gz_swept_pair *pair = sweep->pair;
  double from = sweep->at, unproved;
  sweep->glide = gz_min(gz_max(sweep->glide, 4 * movement), LONGEST_STRIDE * pair->size);
  advance(sweep, gz_max(sweep->glide, movement));
  gz_shallow_goal sliding = {{from, sweep->at},
                             gz_min(sweep->allowed, LONGEST_STRIDE * pair->size),
                             sweep->slack / 2,
                             .drift = movement};
  gz_instance drawn[2] = {gz_faceted(pair->a), gz_faceted(pair->b)};
  gz_swept_pair triangles = *pair;
  triangles.a = &drawn[0];
  triangles.b = &drawn[1];
  GZ_TRY(gz_shallow_until(&triangles, &sliding, &unproved));
  sweep->glide *= unproved == INFINITY ? 4 : 0.25;
  if (unproved < INFINITY) {
    sweep->at = from;
    advance(sweep, movement);
  }
  return GRAZE_OK;
}

/// Thin parts that meet within a stride could be past each other by its end. So it ends just after
/// they do, and sets `met`.
static graze_status stride_to_thin_parts(depth_sweep *sweep, double movement, bool *met) {
  double from = sweep->at, touch = INFINITY;
  advance(sweep, movement);
  gz_shallow_goal goal = {{from, sweep->at}, sweep->allowed, .slack = sweep->slack / 2};
  GZ_TRY(movement > 2 * sweep->slack && !sweep->thick ? gz_thin_touch(sweep->pair, &goal, &touch)
                                                      : GRAZE_OK);
  *met = touch < INFINITY;
  if (*met) {
    sweep->at = touch;
    advance(sweep, sweep->slack * 3 / 4);
  }
  return GRAZE_OK;
}

/// Takes up to `count` strides, each as long as the depth at its start shows to be safe, and looks
/// at where the last one ends. `passing` is the depth at which thin parts may pass through, or
/// infinity.
static graze_status stride_while_shallow(depth_sweep *sweep, size_t count, double passing,
                                         bool *deeper) {
  double longest = gz_min(passing / 2, gz_min(sweep->allowed, LONGEST_STRIDE * sweep->pair->size));
  for (;; count--) {
    // The room is how far below the allowance the depth is known to be.
    double room = gz_min(2 * gz_max(sweep->room, sweep->slack), longest);
    *deeper = true;
    while (room > sweep->slack) {
      GZ_TRY(sample(sweep, sweep->at, sweep->allowed + sweep->slack / 4 - room, deeper));
      if (!*deeper) {
        break;
      }
      room /= 4;
    }
    sweep->room = *deeper ? 0 : room;
    GZ_TRY(*deeper ? sample(sweep, sweep->at, sweep->allowed + sweep->slack / 4, deeper)
                   : GRAZE_OK);
    if (*deeper || count == 0 || sweep->at == sweep->goal->interval.to) {
      return GRAZE_OK;
    }
    double least = sweep->slack * 3 / 4;
    double movement = gz_max(gz_min(sweep->room + least, passing / 2), least);
    bool met = false;
    GZ_TRY(passing < INFINITY ? glide(sweep, movement)
                              : stride_to_thin_parts(sweep, movement, &met));
    count = met ? 1 : count;
  }
}

/// Doubles a depth until the pair is within it, or it is the allowance.
static graze_status cover_present_depth(depth_sweep *sweep, double *depth) {
  for (bool deeper = true; deeper && *depth < sweep->allowed;) {
    GZ_TRY(sample(sweep, sweep->at, *depth, &deeper));
    *depth = deeper ? gz_min(2 * *depth, sweep->allowed) : *depth;
  }
  return GRAZE_OK;
}

/// Whether nothing that is allowed is deep enough to pass through, wherever the two meet.
static graze_status is_thick(const depth_sweep *sweep, bool *thick) {
  return gz_is_too_thick_to_pass(sweep->pair->a, sweep->pair->b, sweep->allowed + sweep->slack,
                                 thick);
}

/// As gz_least_passing_depth, where the sweep now is.
static graze_status find_passing(const depth_sweep *sweep, double useful, double *passing) {
  gz_frozen_pair frozen;
  GZ_TRY(gz_freeze(sweep->pair, sweep->at, &frozen));
  graze_status status =
      gz_least_passing_depth(sweep->pair->context, frozen.a, frozen.b, useful, passing);
  gz_thaw(&frozen);
  return status;
}

/// A thin part may pass right through and never be deep. So a proof's depth is lowered to one at
/// which it can't. `beyond` says that the pair is past that already, and can't have such a proof.
static graze_status stop_short_of_passing(depth_sweep *sweep, double *depth, double *passing,
                                          bool *beyond) {
  GZ_TRY(find_passing(sweep, *depth, passing));
  if (*passing == 0 && !sweep->has_crept) {
    // They have only just touched, and must go a little farther to show how thin they are.
    sweep->has_crept = true;
    advance(sweep, sweep->slack / 4);
    GZ_TRY(find_passing(sweep, *depth, passing));
  }
  *passing = *passing == 0 ? INFINITY : *passing;
  *passing = gz_max(*passing, sweep->slack);
  if (*passing >= *depth) {
    *passing = INFINITY;
    return GRAZE_OK;
  }
  *depth = *passing;
  return sample(sweep, sweep->at, *depth, beyond);
}

// The triangles are asked to stay within a depth that starts at the present one and grows by
// eighths, so that a thin part is looked at on its way through, however much is allowed. For
// thick parts it starts low only because fewer triangles are then near.
static graze_status search_deeper(depth_sweep *sweep, bool *deeper, double *proved) {
  gz_shallow_goal shallow = {sweep->goal->interval, gz_min(sweep->slack, sweep->allowed),
                             .slack = sweep->slack / 2};
  GZ_TRY(is_thick(sweep, &sweep->thick));
  shallow.thick = sweep->thick;
  bool known = sweep->goal->shallow > 0 && sweep->goal->shallow <= sweep->allowed;
  shallow.depth = known ? sweep->goal->shallow : shallow.depth;
  GZ_TRY(known ? GRAZE_OK : cover_present_depth(sweep, &shallow.depth));
  *deeper = false;
  for (size_t strides = 1; !*deeper && sweep->at < shallow.interval.to; known = false) {
    double passing = INFINITY;
    bool beyond = false;
    GZ_TRY(known || shallow.depth <= 2 * sweep->slack
               ? GRAZE_OK
               : stop_short_of_passing(sweep, &shallow.depth, &passing, &beyond));
    double unproved = shallow.interval.from = sweep->at;
    GZ_TRY(beyond ? GRAZE_OK : gz_shallow_until(sweep->pair, &shallow, &unproved));
    if (unproved == INFINITY) {
      *proved = shallow.depth;
      break;
    }
    // Where the triangles prove less than the strides did, they are tried less and less often.
    bool stalled = (unproved - sweep->at) * sweep->speed <= (double)strides * sweep->slack;
    bool at_limit = shallow.depth == sweep->allowed;
    strides = stalled && at_limit ? strides + (strides < MOST_STRIDES ? strides : 0) : 1;
    double growth = shallow.thick ? 3 * shallow.depth
                                  : gz_min(shallow.depth / 8, LONGEST_STRIDE * sweep->pair->size);
    shallow.depth = gz_min(shallow.depth + gz_max(growth, sweep->slack), sweep->allowed);
    sweep->at = unproved;
    size_t count = passing < INFINITY ? THIN_STRIDES : at_limit ? strides : 0;
    GZ_TRY(stride_while_shallow(sweep, count, passing, deeper));
    GZ_TRY(passing < INFINITY && !*deeper ? cover_present_depth(sweep, &shallow.depth) : GRAZE_OK);
  }
  return GRAZE_OK;
}

// The witness depends on the order of a walk. So the plane must prove less depth than a sample
// would report, and then skipping the samples changes nothing.
graze_status gz_plane_bounds_depth(const gz_swept_pair *pair, const gz_depth_goal *goal, bool flush,
                                   bool *proved) {
  depth_sweep sweep;
  GZ_TRY(begin(pair, goal, &sweep));
  gz_shallow_goal shallow = {goal->interval, flush ? 0 : gz_min(sweep.allowed, sweep.slack),
                             .slack = sweep.slack / 5};
  shallow.slack = flush ? gz_min(shallow.slack, sweep.allowed / 2) : shallow.slack;
  GZ_TRY(flush ? GRAZE_OK : is_thick(&sweep, &shallow.thick));
  shallow.depth = shallow.thick ? sweep.allowed : shallow.depth;
  GZ_TRY(gz_stays_above_plane(pair, &shallow, goal->witness, proved));
  if (*proved || flush || shallow.depth == sweep.allowed) {
    return GRAZE_OK;
  }
  // A blade that dips no farther may yet slice along a thin plate.
  double passing;
  GZ_TRY(find_passing(&sweep, sweep.allowed, &passing));
  shallow.depth = gz_min(sweep.allowed, passing);
  return passing > sweep.slack ? gz_stays_above_plane(pair, &shallow, goal->witness, proved)
                               : GRAZE_OK;
}

graze_status gz_sweep_deeper(const gz_swept_pair *pair, const gz_depth_goal *goal,
                             gz_depth_crossing *crossing) {
  *crossing = (gz_depth_crossing){0};
  depth_sweep sweep;
  GZ_TRY(begin(pair, goal, &sweep));
  bool proved = goal->proved, deeper = false;
  GZ_TRY(proved ? GRAZE_OK : gz_plane_bounds_depth(pair, goal, false, &proved));
  GZ_TRY(proved ? GRAZE_OK : gz_relative_speed(pair, goal->interval, sweep.allowed, &sweep.speed));
  GZ_TRY(sweep.speed > 0 ? search_deeper(&sweep, &deeper, &crossing->shallow) : GRAZE_OK);
  bool barely_touches = crossing->shallow == sweep.slack && 2 * sweep.slack <= sweep.allowed;
  if (!deeper && goal->exact_end && !barely_touches) {
    sweep.at = goal->interval.to;
    GZ_TRY(sample(&sweep, sweep.at, goal->allowed, &deeper));
    GZ_TRY(deeper && proved ? gz_relative_speed(pair, goal->interval, sweep.allowed, &sweep.speed)
                            : GRAZE_OK);
  }
  return deeper ? locate(&sweep, sweep.at, true, crossing) : GRAZE_OK;
}

graze_status gz_sweep_shallower(const gz_swept_pair *pair, const gz_depth_goal *goal,
                                gz_depth_crossing *crossing) {
  *crossing = (gz_depth_crossing){0};
  depth_sweep sweep;
  GZ_TRY(begin(pair, goal, &sweep));
  GZ_TRY(gz_relative_speed(pair, goal->interval, sweep.allowed, &sweep.speed));
  // Passing through is no matter of degree, so only a depth proves a stride of over `blind`. That
  // of a solid changes no faster than the speed however deep it is, unless the speed is a local
  // one.
  double blind = LONGEST_STRIDE / 4 * pair->size, unproved = sweep.slack;
  bool steady = (pair->a->solid || pair->b->solid) && !pair->a->deforming && !pair->b->deforming;
  double longest = steady ? INFINITY : 4 * blind;
  for (double room = 2 * blind;;) {
    // The room is how far above the allowance the depth is known to be.
    room = gz_min(gz_min(2 * room, longest), (goal->interval.to - sweep.at) * sweep.speed);
    bool deeper = false;
    while (room > 0) {
      GZ_TRY(gz_check_interval_count(++sweep.samples));
      GZ_TRY(ask_at(pair, room > blind ? gz_depth_exceeds : gz_deeper_than, sweep.at,
                    sweep.allowed + room, &deeper));
      if (deeper || room <= unproved) {
        break;
      }
      room = room > blind ? gz_max(room / 4, blind) : room / 4;
    }
    bool proved = deeper;
    GZ_TRY(proved ? GRAZE_OK : sample(&sweep, sweep.at, goal->allowed, &deeper));
    if (!deeper) {
      return locate(&sweep, sweep.at, false, crossing);
    }
    if (sweep.at == goal->interval.to) {
      return GRAZE_OK;
    }
    // A part that slides along at just over its allowance would otherwise take endless strides.
    room = proved ? room : unproved;
    unproved = proved ? sweep.slack : gz_min(1.5 * unproved, blind);
    advance(&sweep, sweep.speed > 0 ? room : INFINITY);
  }
}
