// The inside of a motion, which sweeps read and the world sets going.
#ifndef GZ_MOTION_MOTION_H
#define GZ_MOTION_MOTION_H

#include <stdatomic.h>

#include "graze/motion.h"

struct graze_motion {
  graze_motion_def def;
  atomic_size_t references;
  double duration; ///< after which it stands still; may be infinite
  int nesting;     ///< the levels of sequences in it
  bool relative;   ///< it starts from the body's pose, so it starts again when that is set
};

/// Makes a motion like `model`, whose state is a block from gz_alloc, or NULL after a failure to
/// get one. If this fails it destroys the state.
graze_status gz_motion_adopt(const graze_motion *model, graze_motion **motion);

/// What a motion does from some time on, without the sequences that can't bound themselves.
typedef struct gz_motion_part {
  const graze_motion *motion; ///< NULL for a pause
  graze_pose start;
  double origin, end; ///< when its clock reads 0, and when the next part takes over
} gz_motion_part;

graze_status gz_motion_part_at(const graze_motion *motion, graze_pose start, double time,
                               gz_motion_part *found);

/// In seconds. A function is sampled at least twice within any time this long, whatever the rate.
/// It is a little over a step at 60 Hz.
#define GZ_LONGEST_SAMPLED 0.017

/// Fails, naming the argument, unless `v` is within the limits.
graze_status gz_check_vector(const char *name, graze_vec3 v);

/// When a stated time counts as reached. Steps and sums of durations are rounded, and a body that
/// is due at a step must not arrive an ulp late.
static inline double gz_due(double time) {
  return time * (time > 0 ? 1 - 0x1p-46 : 1 + 0x1p-46);
}

#endif
