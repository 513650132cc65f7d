// Motions in turn. Recursion here is bounded by GRAZE_MAX_SEQUENCE_DEPTH.
#include "base/memory.h"
#include "geometry/vec.h"
#include "motion/motion.h"

typedef struct part {
  graze_motion *motion; ///< NULL for a pause
  double start, duration;
} part;

/// A pause without end follows the caller's parts.
typedef struct sequence {
  size_t count;
  part parts[];
} sequence;

static const part *part_at(const sequence *all, double time) {
  const part *current = all->parts, *last = &all->parts[all->count - 1];
  while (current < last && time >= gz_due(current[1].start)) {
    current++;
  }
  return current;
}

static double time_within(const part *current, double time) {
  return gz_due(time) <= current->start ? 0 : time - current->start;
}

/// Takes `pose` from the start of the sequence to the start of a part.
static graze_status advance_to(const sequence *all, const part *current, graze_pose *pose) {
  for (const part *earlier = all->parts; earlier < current; earlier++) {
    if (earlier->motion) {
      GZ_TRY(graze_motion_evaluate(earlier->motion, *pose, earlier->duration, pose));
    }
  }
  return GRAZE_OK;
}

static graze_status evaluate(void *state, const graze_pose *start, double time, graze_pose *pose) {
  const part *current = part_at(state, time);
  *pose = *start;
  GZ_TRY(advance_to(state, current, pose));
  if (!current->motion) {
    return GRAZE_OK;
  }
  return graze_motion_evaluate(current->motion, *pose, time_within(current, time), pose);
}

static void bound(void *state, const graze_pose *start, double from, double to,
                  graze_movement *movement) {
  const part *current = part_at(state, from);
  graze_pose pose = *start;
  *movement = (graze_movement){0};
  // A part that fails here has failed the step already.
  if (current->motion && advance_to(state, current, &pose) == GRAZE_OK) {
    const graze_motion_def *def = &current->motion->def;
    def->bound(def->state, &pose, time_within(current, from), time_within(current, to), movement);
  }
}

/// The first time at which a part's own clock has reached `corner`, despite rounding.
static double time_of_corner(const part *current, double corner) {
  double time = gz_max(current->start + corner, current->start * (1 + 0x1p-46));
  while (time_within(current, nextafter(time, 0)) >= corner) {
    time = nextafter(time, 0);
  }
  while (time_within(current, time) < corner) {
    time = nextafter(time, INFINITY);
  }
  return time;
}

static double next_corner(void *state, double time) {
  const part *current = part_at(state, time);
  double end = gz_due(current->start + current->duration);
  const graze_motion *motion = current->motion;
  if (!motion || !motion->def.next_corner) {
    return end;
  }
  double corner = motion->def.next_corner(motion->def.state, time_within(current, time));
  return corner > 0 && corner < current->duration ? gz_min(time_of_corner(current, corner), end)
                                                  : end;
}

graze_status gz_motion_part_at(const graze_motion *motion, graze_pose start, double time,
                               gz_motion_part *found) {
  *found = (gz_motion_part){motion, start, 0, INFINITY};
  while (found->motion && found->motion->def.evaluate == evaluate && !found->motion->def.bound) {
    const sequence *all = found->motion->def.state;
    const part *current = part_at(all, gz_max(time - found->origin, 0));
    GZ_TRY(advance_to(all, current, &found->start));
    found->motion = current->motion;
    found->origin += current->start;
    found->end = gz_min(found->end, found->origin + current->duration);
  }
  return GRAZE_OK;
}

static void destroy(void *state) {
  sequence *all = state;
  for (size_t i = 0; i < all->count; i++) {
    graze_motion_release(all->parts[i].motion);
  }
  gz_free(all);
}

/// Checks the parts, and fills in what the sequence takes from them.
static graze_status check_parts(const graze_sequence_part *parts, size_t count,
                                graze_motion *model) {
  if (count == 0) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "a sequence needs at least one part");
  }
  for (size_t i = 0; i < count; i++) {
    const graze_motion *motion = parts[i].motion;
    double duration = parts[i].duration;
    model->duration += duration;
    if (!(duration > 0) || (model->duration == INFINITY && i + 1 < count)) {
      return graze_fail(GRAZE_ERROR_ARGUMENT,
                        "a part's duration must be positive, and finite unless it is last, not %g",
                        duration);
    }
    if (motion && !motion->def.bound) {
      model->def.bound = NULL;
    }
    if (motion && motion->nesting >= model->nesting) {
      model->nesting = motion->nesting + 1;
    }
  }
  if (model->nesting > GRAZE_MAX_SEQUENCE_DEPTH) {
    return graze_fail(GRAZE_ERROR_LIMIT, "sequences are nested past the limit of %d",
                      GRAZE_MAX_SEQUENCE_DEPTH);
  }
  model->relative = !parts[0].motion || parts[0].motion->relative;
  return GRAZE_OK;
}

graze_status graze_motion_sequence(const graze_sequence_part *parts, size_t count,
                                   graze_motion **motion) {
  graze_motion model = {.def = {NULL, evaluate, bound, next_corner, .destroy = destroy},
                        .nesting = 1};
  GZ_TRY(check_parts(parts, count, &model));
  sequence *all = gz_alloc(1, sizeof *all + (count + 1) * sizeof(part));
  if (all) {
    double start = 0;
    for (size_t i = 0; i < count; i++) {
      all->parts[i] = (part){graze_motion_retain(parts[i].motion), start, parts[i].duration};
      start += parts[i].duration;
    }
    all->parts[count] = (part){NULL, start, INFINITY};
    all->count = count + 1;
  }
  model.def.state = all;
  return gz_motion_adopt(&model, motion);
}
