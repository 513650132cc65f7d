// What every stage knows about the step in hand.
#ifndef GZ_WORLD_STEP_STEP_H
#define GZ_WORLD_STEP_STEP_H

#include "graze/regions.h"
#include "world/bodies.h"

/// It runs from fraction 0, the time of the step before, to fraction 1, its own.
typedef struct gz_step {
  int64_t index;
  double rate;
  graze_detail detail;
  double tolerance; ///< the world's
  bool continuous;  ///< likewise
  bool swept;       ///< what happens between its ends counts too; not so for step 0
  /// It is no step, but a look at the world as it stands: every contact is wanted, and no distance.
  bool contacts_only;
  graze_following following;
} gz_step;

static inline double gz_step_time(const gz_step *step, double fraction) {
  return ((double)(step->index - 1) + fraction) / step->rate;
}

/// Added to a length that must not be zero.
#define GZ_LEAST_LENGTH 0x1p-1000

/// How closely to follow the path of a body of this size. A pair's size is its smaller body's, but
/// a speck somewhere in the world must not make every path a thousand times finer.
static inline double gz_path_tolerance(const gz_bodies *bodies, double size, const gz_step *step) {
  return step->tolerance * gz_max(gz_min(size, bodies->least_size), size / 1000);
}

#endif
