// The poses that a motion's function reads. It is called for any moment of a step, before anything
// has moved, so each pose is worked out for that moment.
#ifndef GZ_WORLD_READING_H
#define GZ_WORLD_READING_H

#include "world/bodies.h"

enum {
  /// The other functions that one call may set off. Beyond that it reads the last step's poses.
  GZ_MOST_READ_FUNCTIONS = 64
};

typedef struct gz_reading {
  const gz_body *reader;
  double time; ///< on the clock of its motion
  int64_t step;
  double rate;
  /// The functions that have been called for `known_time`. One that has not returned has no pose.
  struct {
    const gz_body *body;
    bool has_pose;
    graze_pose pose;
  } known[GZ_MOST_READ_FUNCTIONS];
  size_t known_count;
  double known_time;
} gz_reading;

static inline void gz_begin_reading(gz_reading *reading, const gz_body *reader) {
  reading->reader = reader;
  reading->known_time = NAN;
}

/// In its parent's frame.
graze_status gz_read_pose(gz_reading *reading, const gz_body *body, graze_pose *pose);

graze_status gz_read_world_pose(const gz_bodies *bodies, const gz_body *body, graze_pose *pose);

#endif
