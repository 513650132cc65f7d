// Motions through stated poses: keyframes, and move_to, whose first key is the body's own pose.
#include <string.h>

#include "base/memory.h"
#include "geometry/transform.h"
#include "motion/curve.h"
#include "motion/motion.h"

typedef struct keyframes {
  gz_curve positions, rotations; ///< one that has no keys keeps the body's own
  gz_clock clock;
  graze_ease ease;
  bool from_start; ///< each curve's first key stands for the pose at which the motion was set
  double storage[];
} keyframes;

/// A curve's segment, and the poses at its ends, of which it sets the position or the rotation.
typedef struct move {
  gz_curve_segment segment;
  graze_pose from, to;
} move;

static void read_key(const gz_curve *curve, size_t key, graze_pose *pose) {
  if (curve->is_rotation) {
    memcpy(&pose->rotation, &curve->values[4 * key], sizeof pose->rotation);
  } else {
    memcpy(&pose->position, &curve->values[3 * key], sizeof pose->position);
  }
}

static move move_at(const keyframes *motion, const gz_curve *curve, const graze_pose *start,
                    double time) {
  move part = {.from = *start, .to = *start};
  if (curve->count > 0) {
    part.segment = gz_curve_segment_at(curve, motion->clock, time);
    if (!motion->from_start || part.segment.from > 0) {
      read_key(curve, part.segment.from, &part.from);
    }
    read_key(curve, part.segment.to, &part.to);
  }
  return part;
}

static double eased(graze_ease ease, double u) {
  switch (ease) {
  case GRAZE_EASE_IN:
    return u * u;
  case GRAZE_EASE_OUT:
    return u * (2 - u);
  case GRAZE_EASE_IN_OUT:
    return u * u * (3 - 2 * u);
  case GRAZE_EASE_STEP:
    return 0;
  default:
    return u;
  }
}

/// The greatest first and second derivatives of the eased fraction, by time, between two times.
static void ease_rates(graze_ease ease, const gz_curve_segment *part, double from, double to,
                       double *rate, double *acceleration) {
  *rate = *acceleration = 0;
  double duration = part->end - part->start;
  if (duration == 0 || ease == GRAZE_EASE_STEP) {
    return;
  }
  double first = gz_curve_fraction(part, from), last = gz_curve_fraction(part, to), slope = 1,
         bend = 0;
  if (ease == GRAZE_EASE_IN_OUT) {
    double steepest = gz_max(first, gz_min(last, 0.5));
    slope = 6 * steepest * (1 - steepest);
    bend = 6 * gz_max(fabs(1 - 2 * first), fabs(1 - 2 * last));
  } else if (ease != GRAZE_EASE_LINEAR) {
    slope = 2 * (ease == GRAZE_EASE_IN ? last : 1 - first);
    bend = 2;
  }
  *rate = slope / duration;
  *acceleration = bend / duration / duration;
}

static graze_status evaluate(void *state, const graze_pose *start, double time, graze_pose *pose) {
  const keyframes *motion = state;
  move shift = move_at(motion, &motion->positions, start, time);
  move turn = move_at(motion, &motion->rotations, start, time);
  double moved = eased(motion->ease, gz_curve_fraction(&shift.segment, time));
  double turned = eased(motion->ease, gz_curve_fraction(&turn.segment, time));
  graze_quat rotation = turn.from.rotation;
  *pose =
      (graze_pose){gz_lerp(shift.from.position, shift.to.position, moved),
                   turned == 0 ? rotation : graze_quat_slerp(rotation, turn.to.rotation, turned)};
  return GRAZE_OK;
}

static void bound(void *state, const graze_pose *start, double from, double to,
                  graze_movement *movement) {
  const keyframes *motion = state;
  *movement = (graze_movement){0};
  double rate, acceleration;

  move shift = move_at(motion, &motion->positions, start, from);
  movement->push_axis = gz_sub(shift.to.position, shift.from.position);
  graze_vec3 way = gz_abs(movement->push_axis);
  ease_rates(motion->ease, &shift.segment, from, to, &rate, &acceleration);
  movement->speed = gz_scale(way, rate);
  movement->acceleration = gz_scale(way, acceleration);

  move turn = move_at(motion, &motion->rotations, start, from);
  double angle = gz_shortest_turn(turn.from.rotation, turn.to.rotation, &movement->turn_axis);
  ease_rates(motion->ease, &turn.segment, from, to, &rate, &acceleration);
  movement->turn_rate = angle * rate;
  movement->turn_acceleration = angle * acceleration;
}

static double next_corner(void *state, double time) {
  const keyframes *motion = state;
  double next = INFINITY;
  const gz_curve *curves[] = {&motion->positions, &motion->rotations};
  for (int i = 0; i < 2; i++) {
    next = gz_min(next, gz_curve_next_breakpoint(curves[i], motion->clock, time));
  }
  return next > time ? next : nextafter(time, INFINITY);
}

/// The key's pose, checked, with the identity for a part that it lacks.
static graze_status pose_of(const graze_keyframe *frame, graze_pose *pose) {
  *pose = graze_pose_identity();
  if (frame->has_position) {
    pose->position = frame->pose.position;
  }
  if (frame->has_rotation) {
    pose->rotation = frame->pose.rotation;
  }
  return graze_pose_normalize(pose);
}

static graze_status add_key(keyframes *motion, const graze_keyframe *frame) {
  graze_pose pose;
  GZ_TRY(pose_of(frame, &pose));
  gz_curve *positions = &motion->positions, *rotations = &motion->rotations;
  if (frame->has_position) {
    memcpy(&positions->values[3 * positions->count], &pose.position, sizeof pose.position);
    positions->times[positions->count++] = frame->time;
  }
  if (frame->has_rotation) {
    memcpy(&rotations->values[4 * rotations->count], &pose.rotation, sizeof pose.rotation);
    rotations->times[rotations->count++] = frame->time;
  }
  return GRAZE_OK;
}

static graze_status make(const graze_keyframe *frames, size_t count, graze_ease ease, bool loop,
                         bool from_start, graze_motion **motion) {
  if ((unsigned)ease > GRAZE_EASE_STEP) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "ease %d is not a graze_ease", (int)ease);
  }
  // Each key has two times, a position and a rotation.
  keyframes *state = gz_alloc(1, sizeof *state + count * (2 + 3 + 4) * sizeof(double));
  if (!state) {
    return gz_out_of_memory();
  }
  double end = frames[count - 1].time, *room = state->storage;
  *state = (keyframes){
      .positions = {.times = room, .values = room + count},
      .rotations = {.is_rotation = true, .times = room + 4 * count, .values = room + 5 * count},
      .clock = {.speed = 1, .duration = end, .loop = loop && end > 0},
      .ease = ease,
      .from_start = from_start};
  graze_status status = GRAZE_OK;
  for (size_t i = 0; i < count && status == GRAZE_OK; i++) {
    status = add_key(state, &frames[i]);
  }
  if (status != GRAZE_OK) {
    gz_free(state);
    return status;
  }
  return gz_motion_adopt(
      &(graze_motion){.def = {state, evaluate, bound, next_corner, .destroy = gz_free},
                      .duration = gz_clock_end(state->clock),
                      .relative = from_start},
      motion);
}

graze_status graze_motion_keyframes(const graze_keyframe *keys, size_t count, graze_ease ease,
                                    bool loop, graze_motion **motion) {
  if (count == 0) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "keyframes need at least one key");
  }
  for (size_t i = 0; i < count; i++) {
    double time = keys[i].time;
    if (!(time >= 0 && time < INFINITY)) {
      return graze_fail(GRAZE_ERROR_ARGUMENT, "a key's time must be finite and at least 0, not %g",
                        time);
    }
    if (i > 0 && time <= keys[i - 1].time) {
      return graze_fail(GRAZE_ERROR_ARGUMENT, "the keys' times must increase, but %g follows %g",
                        time, keys[i - 1].time);
    }
    if (!keys[i].has_position && !keys[i].has_rotation) {
      return graze_fail(GRAZE_ERROR_ARGUMENT, "the key at time %g needs a position or a rotation",
                        time);
    }
  }
  return make(keys, count, ease, loop, false, motion);
}

graze_status graze_motion_move_to(const graze_vec3 *position, const graze_quat *rotation,
                                  double duration, graze_ease ease, graze_motion **motion) {
  if (!position && !rotation) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "move_to needs a position or a rotation");
  }
  if (!(duration > 0 && duration < INFINITY)) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "duration must be positive and finite, not %g",
                      duration);
  }
  graze_keyframe ends[2] = {{0, graze_pose_identity(), position != NULL, rotation != NULL}};
  ends[1] = ends[0];
  ends[1].time = duration;
  if (position) {
    ends[1].pose.position = *position;
  }
  if (rotation) {
    ends[1].pose.rotation = *rotation;
  }
  return make(ends, 2, ease, false, true, motion);
}
