// Motions through stated poses: keyframes, and move_to, whose first key is the body's own pose.
#include "base/memory.h"
#include "geometry/motion.h"
#include "geometry/transform.h"

typedef struct key {
  double time;
  graze_pose pose;
} key;

/// The keys of the position, or of the rotation.
typedef struct track {
  const key *keys;
  size_t count;
} track;

typedef struct keyframes {
  track positions, rotations;
  graze_ease ease;
  double period;   ///< 0 unless it loops
  bool from_start; ///< each track's first key stands for the pose at which the motion was set
  key storage[];
} keyframes;

/// Two consecutive keys, or the same one twice while it holds.
typedef struct leg {
  const graze_pose *from, *to;
  double start, duration;
} leg;

/// The number of the lap that `time` is in.
static double lap_at(const keyframes *motion, double time) {
  if (motion->period == 0) {
    return 0;
  }
  double lap = floor(time / motion->period);
  return time >= gz_due((lap + 1) * motion->period) ? lap + 1 : lap;
}

static size_t keys_reached(const track *keys, double lap_start, double time) {
  size_t low = 0, high = keys->count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (time >= gz_due(lap_start + keys->keys[middle].time)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

static leg leg_at(const keyframes *motion, const track *keys, const graze_pose *start,
                  double time) {
  if (keys->count == 0) {
    return (leg){.from = start, .to = start};
  }
  double lap_start = lap_at(motion, time) * motion->period;
  size_t reached = keys_reached(keys, lap_start, time);
  const key *from = &keys->keys[reached ? reached - 1 : 0];
  const key *to = &keys->keys[reached < keys->count ? reached : reached - 1];
  return (leg){motion->from_start && from == keys->keys ? start : &from->pose, &to->pose,
               lap_start + from->time, to->time - from->time};
}

static double fraction_of(const leg *part, double time) {
  bool at_start = part->duration == 0 || gz_due(time) <= part->start;
  return at_start ? 0 : gz_min((time - part->start) / part->duration, 1);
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
static void ease_rates(graze_ease ease, const leg *part, double from, double to, double *rate,
                       double *acceleration) {
  *rate = *acceleration = 0;
  if (part->duration == 0 || ease == GRAZE_EASE_STEP) {
    return;
  }
  double first = fraction_of(part, from), last = fraction_of(part, to), slope = 1, bend = 0;
  if (ease == GRAZE_EASE_IN_OUT) {
    double steepest = gz_max(first, gz_min(last, 0.5));
    slope = 6 * steepest * (1 - steepest);
    bend = 6 * gz_max(fabs(1 - 2 * first), fabs(1 - 2 * last));
  } else if (ease != GRAZE_EASE_LINEAR) {
    slope = 2 * (ease == GRAZE_EASE_IN ? last : 1 - first);
    bend = 2;
  }
  *rate = slope / part->duration;
  *acceleration = bend / part->duration / part->duration;
}

static graze_status evaluate(void *state, const graze_pose *start, double time, graze_pose *pose) {
  const keyframes *motion = state;
  leg move = leg_at(motion, &motion->positions, start, time);
  leg turn = leg_at(motion, &motion->rotations, start, time);
  double moved = eased(motion->ease, fraction_of(&move, time));
  double turned = eased(motion->ease, fraction_of(&turn, time));
  graze_quat rotation = turn.from->rotation;
  *pose =
      (graze_pose){gz_lerp(move.from->position, move.to->position, moved),
                   turned == 0 ? rotation : graze_quat_slerp(rotation, turn.to->rotation, turned)};
  return GRAZE_OK;
}

static void bound(void *state, const graze_pose *start, double from, double to,
                  graze_movement *movement) {
  const keyframes *motion = state;
  *movement = (graze_movement){0};
  double rate, acceleration;

  leg move = leg_at(motion, &motion->positions, start, from);
  movement->push_axis = gz_sub(move.to->position, move.from->position);
  graze_vec3 way = gz_abs(movement->push_axis);
  ease_rates(motion->ease, &move, from, to, &rate, &acceleration);
  movement->speed = gz_scale(way, rate);
  movement->acceleration = gz_scale(way, acceleration);

  leg turn = leg_at(motion, &motion->rotations, start, from);
  double angle = gz_shortest_turn(turn.from->rotation, turn.to->rotation, &movement->turn_axis);
  ease_rates(motion->ease, &turn, from, to, &rate, &acceleration);
  movement->turn_rate = angle * rate;
  movement->turn_acceleration = angle * acceleration;
}

static double next_corner(void *state, double time) {
  const keyframes *motion = state;
  double lap = lap_at(motion, time), lap_start = lap * motion->period;
  double next = motion->period > 0 ? gz_due((lap + 1) * motion->period) : INFINITY;
  const track *tracks[] = {&motion->positions, &motion->rotations};
  for (int i = 0; i < 2; i++) {
    size_t reached = keys_reached(tracks[i], lap_start, time);
    if (reached < tracks[i]->count) {
      next = gz_min(next, gz_due(lap_start + tracks[i]->keys[reached].time));
    }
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

static graze_status fill_track(const graze_keyframe *frames, size_t count, bool rotations,
                               key *storage, track *filled) {
  *filled = (track){storage, 0};
  for (size_t i = 0; i < count; i++) {
    if (rotations ? frames[i].has_rotation : frames[i].has_position) {
      storage[filled->count].time = frames[i].time;
      GZ_TRY(pose_of(&frames[i], &storage[filled->count++].pose));
    }
  }
  return GRAZE_OK;
}

static graze_status make(const graze_keyframe *frames, size_t count, graze_ease ease, bool loop,
                         bool from_start, graze_motion **motion) {
  if ((unsigned)ease > GRAZE_EASE_STEP) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "ease %d is not a graze_ease", (int)ease);
  }
  keyframes *state = gz_alloc(1, sizeof *state + 2 * count * sizeof(key));
  if (!state) {
    return gz_out_of_memory();
  }
  double end = frames[count - 1].time;
  *state = (keyframes){.ease = ease, .period = loop ? end : 0, .from_start = from_start};
  graze_status status = fill_track(frames, count, false, state->storage, &state->positions);
  if (status == GRAZE_OK) {
    status = fill_track(frames, count, true, state->storage + count, &state->rotations);
  }
  if (status != GRAZE_OK) {
    gz_free(state);
    return status;
  }
  return gz_motion_adopt(&(graze_motion){.def = {state, evaluate, bound, next_corner, gz_free},
                                         .duration = state->period > 0 ? INFINITY : end,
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
