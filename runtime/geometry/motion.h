// The inside of a motion, which sweeps read and the world sets going.
#ifndef GZ_GEOMETRY_MOTION_H
#define GZ_GEOMETRY_MOTION_H

#include <stdatomic.h>

#include "graze/motion.h"

struct graze_motion {
  graze_motion_def def;
  atomic_size_t references;
};

#endif
