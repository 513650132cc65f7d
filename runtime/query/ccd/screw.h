// A screw in its nut. Under a steady turn with a steady advance along its axis, each point keeps
// its distance from the axis and its place across the thread. So if the nut is farther out than the
// screw at every such place, they never meet, however many triangles pass each other.
#ifndef GZ_QUERY_CCD_SCREW_H
#define GZ_QUERY_CCD_SCREW_H

#include "base/cpu.h"
#include "query/ccd/relative_motion.h"

enum {
  GZ_THREAD_BINS = 2048 ///< across one pitch
};

typedef struct gz_screw {
  const graze_tree *trees[2];
  /// From each body's frame, at the end of the interval, to one whose z is the axis.
  gz_transform to_axis[2];
  double advance, turn; ///< of b, over the interval; the turn is in radians
  double margin;        ///< the gap to be shown, with room for what is not screw motion
} gz_screw;

/// Says whether the present interval's movement is that of a screw, and if so describes it.
graze_status gz_find_screw(const gz_relative_motion *relative, double margin, gz_screw *screw,
                           bool *found);

/// True only if the bodies keep apart by the margin. It visits every triangle.
GZ_DECLARE_KERNEL(bool, gz_screw_is_clear, (const gz_screw *screw));

#endif
