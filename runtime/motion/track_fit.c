// Fitting cubic pieces to samples of a motion. A piece goes through four samples and is checked at
// others; where that fails, it is halved. The samples are at irrational shares of a piece, so that
// no period can hide among them.
#include "geometry/nearest.h"
#include "motion/track.h"

enum {
  MOST_PIECES = 1 << 16
};

/// The two inner Gauss-Lobatto points are at this share from each end: (5 - √5) / 10.
static const double INNER = 0.27639320225002103;
/// Where the error of a cubic through those peaks, but for a little: √2 / 3.
static const double CHECK = 0.47140452079103168;
/// A piece of up to twice GZ_LONGEST_SAMPLED is checked in each gap that the inner samples leave:
/// at √3 / 13 from each end, and at 10 / (9√5).
static const double LONG_CHECKS[] = {0.13323467750529824, 0.49690399499995325, 0.86676532249470176};
/// A kink near an end shows at the check with only an eighth of its error.
static const double CHECK_SHARE = 1.0 / 8;
/// In degrees. A rotation vector is well behaved within it.
static const double MOST_TURN = 90;
/// The share of a step in which a change that no piece fits is taken for a jump.
static const double JUMP_WIDTH = 0x1p-30;

typedef struct fitting {
  gz_track *track;
  const gz_link *link;
  gz_track_accuracy accuracy;
  double *clock;
  gz_motion_part part;
  /// From where the motion starts to the link's first pose. It fades to nothing over the step.
  bool fades;
  graze_pose offset;
} fitting;

static graze_status sample(const fitting *fit, double time, graze_pose *pose) {
  const gz_motion_part *part = &fit->part;
  *fit->clock = time;
  *pose = part->start;
  GZ_TRY(part->motion ? graze_motion_evaluate(part->motion, part->start,
                                              gz_max(time - part->origin, 0), pose)
                      : GRAZE_OK);
  if (fit->fades) {
    double left = (fit->link->to_time - time) / (fit->link->to_time - fit->link->from_time);
    graze_quat turn = graze_quat_slerp((graze_quat){0, 0, 0, 1}, fit->offset.rotation, left);
    *pose = (graze_pose){gz_add(pose->position, gz_scale(fit->offset.position, left)),
                         graze_quat_multiply(turn, pose->rotation)};
  }
  return GRAZE_OK;
}

/// Whether no point within reach is farther than a share of the tolerance from its other place.
static bool agree(const fitting *fit, const graze_pose *a, const graze_pose *b, double share) {
  graze_quat turn = gz_quat_multiply(a->rotation, gz_conjugate(b->rotation));
  double distance = gz_norm(gz_sub(a->position, b->position)) +
                    2 * gz_length(gz_vec(turn.x, turn.y, turn.z)) * fit->accuracy.reach;
  double rounding = 0x1p-46 * (gz_sum_norm(a->position) + fit->accuracy.reach);
  return distance <= share * fit->accuracy.tolerance + rounding;
}

/// Moves the two inner control points of a straight Bézier curve so that it misses its chord by
/// `first` and `second` at the inner samples.
static void bend(graze_vec3 *points, graze_vec3 first, graze_vec3 second) {
  double near = 3 * INNER * (1 - INNER) * (1 - INNER), far = 3 * INNER * INNER * (1 - INNER);
  double scale = 1 / (near * near - far * far);
  points[1] =
      gz_add(points[1], gz_scale(gz_sub(gz_scale(first, near), gz_scale(second, far)), scale));
  points[2] =
      gz_add(points[2], gz_scale(gz_sub(gz_scale(second, near), gz_scale(first, far)), scale));
}

/// A fixed axis gives sweeps far tighter bounds, so turns that have one but for rounding get it.
static void find_axis(gz_track_piece *piece) {
  graze_vec3 longest = {0, 0, 0};
  for (int i = 1; i < 4; i++) {
    longest = gz_length(piece->turns[i]) > gz_length(longest) ? piece->turns[i] : longest;
  }
  piece->axis = gz_normalize(longest);
  for (int i = 1; i < 4; i++) {
    if (gz_length(gz_cross(piece->turns[i], piece->axis)) > 0x1p-38) {
      piece->axis = gz_vec(0, 0, 0);
    }
  }
}

/// Bends a straight piece through the inner samples. False if they turn too far for that.
static bool bend_piece(gz_track_piece *piece, const graze_pose inner[2]) {
  graze_vec3 shifts[2], turns[2];
  bool gentle = gz_length(piece->turns[3]) <= MOST_TURN;
  for (int i = 0; i < 2; i++) {
    double share = i ? 1 - INNER : INNER;
    graze_vec3 axis;
    double degrees = gz_shortest_turn(piece->base.rotation, inner[i].rotation, &axis);
    gentle &= degrees <= MOST_TURN;
    shifts[i] = gz_sub(inner[i].position, gz_lerp(piece->positions[0], piece->positions[3], share));
    turns[i] = gz_sub(gz_scale(axis, degrees), gz_scale(piece->turns[3], share));
  }
  bend(piece->positions, shifts[0], shifts[1]);
  bend(piece->turns, turns[0], turns[1]);
  find_axis(piece);
  return gentle;
}

typedef enum fit_result {
  STRAIGHT,
  CURVED,
  NO_FIT
} fit_result;

static bool passes_through(const fitting *fit, const gz_track_piece *piece, double share,
                           const graze_pose *pose) {
  graze_pose fitted = gz_piece_pose(piece, share);
  return agree(fit, pose, &fitted, CHECK_SHARE);
}

/// `piece` starts out straight.
static graze_status try_piece(const fitting *fit, gz_track_piece *piece, fit_result *result) {
  double duration = piece->to - piece->from;
  graze_pose inner[2];
  *result = STRAIGHT;
  for (int i = 0; i < 2; i++) {
    double share = i ? 1 - INNER : INNER;
    GZ_TRY(sample(fit, piece->from + share * duration, &inner[i]));
    *result =
        *result == STRAIGHT && passes_through(fit, piece, share, &inner[i]) ? STRAIGHT : CURVED;
  }
  if (*result == CURVED && !bend_piece(piece, inner)) {
    *result = NO_FIT;
  }
  bool is_long = duration > GZ_LONGEST_SAMPLED;
  size_t checks = is_long ? GZ_COUNT_OF(LONG_CHECKS) : *result == CURVED;
  for (size_t i = 0; i < checks && *result != NO_FIT; i++) {
    double share = is_long ? LONG_CHECKS[i] : CHECK;
    graze_pose check;
    GZ_TRY(sample(fit, piece->from + share * duration, &check));
    *result = passes_through(fit, piece, share, &check) ? *result : NO_FIT;
  }
  return GRAZE_OK;
}

static graze_status add_piece(const fitting *fit, const gz_track_piece *piece) {
  if (fit->track->pieces.count >= MOST_PIECES) {
    return graze_fail(GRAZE_ERROR_LIMIT,
                      "it changes too fast or too roughly to be followed through one step. It must "
                      "depend on the time alone; else raise the world's rate or its tolerance");
  }
  GZ_TRY(fit->track->pieces.count % 256 ? GRAZE_OK : gz_check_interrupt());
  return GZ_PUSH(&fit->track->pieces, *piece);
}

static graze_status fit_between(const fitting *fit, gz_interval time, const graze_pose *start,
                                const graze_pose *end) {
  double duration = time.to - time.from, middle = time.from + duration / 2;
  gz_track_piece piece = gz_straight_piece(time.from, time.to, start, end);
  fit_result result = NO_FIT;
  if (duration <= JUMP_WIDTH * (fit->link->to_time - fit->link->from_time) ||
      duration <= 0x1p-44 * time.to) {
    piece = gz_straight_piece(time.from, time.to, start, start);
    fit->track->stop = time.to == fit->link->to_time ? time.to : INFINITY;
    return add_piece(fit, &piece);
  }
  GZ_TRY(duration <= 2 * GZ_LONGEST_SAMPLED ? try_piece(fit, &piece, &result) : GRAZE_OK);
  if (result != NO_FIT) {
    return add_piece(fit, &piece);
  }
  graze_pose halfway;
  GZ_TRY(sample(fit, middle, &halfway));
  GZ_TRY(fit_between(fit, (gz_interval){time.from, middle}, start, &halfway));
  return fit_between(fit, (gz_interval){middle, time.to}, &halfway, end);
}

/// Covers the time from `*time` to the next breakpoint.
static graze_status fit_part(fitting *fit, const graze_motion *motion, double *time) {
  const gz_link *link = fit->link;
  GZ_TRY(gz_motion_part_at(motion, link->motion_start, *time, &fit->part));
  const graze_motion *own = fit->part.motion;
  gz_interval span = {*time, gz_min(fit->part.end, link->to_time)};
  bool exact = own && own->def.bound && !fit->fades;
  if (!exact && own && own->def.next_corner) {
    double corner = own->def.next_corner(own->def.state, gz_max(*time - fit->part.origin, 0));
    span.to = gz_min(span.to, fit->part.origin + corner);
  }
  *time = span.to = gz_max(span.to, nextafter(span.from, INFINITY));
  if (exact) {
    return add_piece(
        fit, &(gz_track_piece){span.from, span.to, own, fit->part.origin, .base = fit->part.start});
  }
  graze_pose start, end;
  GZ_TRY(sample(fit, span.from, &start));
  GZ_TRY(sample(fit, span.to, &end));
  return fit_between(fit, span, &start, &end);
}

graze_status gz_track_fit(gz_track **track, gz_link *link, const graze_motion *motion,
                          gz_track_accuracy accuracy, double *clock) {
  fitting fit = {
      .link = link, .accuracy = accuracy, .part = {.motion = motion, .start = link->motion_start}};
  fit.clock = clock;
  gz_track_piece whole = gz_straight_piece(link->from_time, link->to_time, &link->from, &link->to);
  fit_result result = NO_FIT;
  bool one_piece = !motion->def.next_corner && !motion->def.bound &&
                   link->to_time - link->from_time <= 2 * GZ_LONGEST_SAMPLED;
  GZ_TRY(one_piece ? try_piece(&fit, &whole, &result) : GRAZE_OK);
  link->motion = NULL;
  if (result == STRAIGHT) {
    return GRAZE_OK;
  }
  GZ_TRY(gz_track_reset(track));
  fit.track = *track;
  if (result == CURVED) {
    GZ_TRY(add_piece(&fit, &whole));
  } else {
    // A function may also read what a handler has changed since the last step.
    graze_pose start;
    GZ_TRY(sample(&fit, link->from_time, &start));
    fit.fades = !agree(&fit, &start, &link->from, 0);
    fit.offset = (graze_pose){gz_sub(link->from.position, start.position),
                              gz_quat_multiply(link->from.rotation, gz_conjugate(start.rotation))};
    for (double time = link->from_time; time < link->to_time;) {
      GZ_TRY(fit_part(&fit, motion, &time));
    }
    // A sequence's next part may start, with a jump, just as the step ends.
    fit.track->stop = motion->def.next_corner ? link->to_time : fit.track->stop;
  }
  gz_track_attach(fit.track, link);
  return GRAZE_OK;
}
