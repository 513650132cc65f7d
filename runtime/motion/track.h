// A track: one body's movement in one step, as pieces that any thread can follow. It stands in for
// a motion that can't bound itself, and for a link that winds up or stops short.
#ifndef GZ_MOTION_TRACK_H
#define GZ_MOTION_TRACK_H

#include "base/memory.h"
#include "motion/motion.h"
#include "motion/path.h"

/// From its start to the next piece's, on the link's clock.
typedef struct gz_track_piece {
  double from, to;
  /// If it has one, the piece is that motion, set at `base` when the clock read `origin`.
  const graze_motion *motion;
  double origin;
  graze_pose base;
  /// Otherwise, the Bézier control points of its position, and of the rotation vector, in degrees,
  /// that turns it from the base.
  graze_vec3 positions[4], turns[4];
  graze_vec3 axis; ///< if all the turns are along one; otherwise zero
} gz_track_piece;

typedef struct gz_track {
  graze_motion motion; ///< for the link to point to
  GZ_ARRAY(gz_track_piece) pieces;
  double stop; ///< from this time on, it is at `end`
  graze_pose end;
} gz_track;

/// NULL is allowed.
void gz_track_free(gz_track *track);

/// Empties the track, making it first if need be.
graze_status gz_track_reset(gz_track **track);

/// Has the link follow the track.
void gz_track_attach(gz_track *track, gz_link *link);

/// Has a straight link turn by `degrees` about a unit axis, however many turns that is.
graze_status gz_track_wind(gz_track **track, gz_link *link, graze_vec3 axis, double degrees);

/// Has the link stand still from a fraction of the step on.
graze_status gz_track_stop(gz_track **track, gz_link *link, double fraction);

/// A piece that goes straight, by the shortest turn.
gz_track_piece gz_straight_piece(double from, double to, const graze_pose *start,
                                 const graze_pose *end);

/// Has a straight piece turn by `degrees` about a unit axis instead.
void gz_set_piece_turn(gz_track_piece *piece, graze_vec3 axis, double degrees);

/// The pose when a share of a fitted piece has passed.
graze_pose gz_piece_pose(const gz_track_piece *piece, double share);

// track_fit.c

typedef struct gz_track_accuracy {
  double tolerance; ///< how far a point may be from where the motion puts it
  double reach;     ///< how far such a point may be from the body's origin
} gz_track_accuracy;

/// Samples `motion`, on the calling thread, and has the link follow it from its first pose to its
/// last. Where the motion doesn't start at the first, the difference fades over the step.
/// `clock` is set to the time of each sample before it is taken.
graze_status gz_track_fit(gz_track **track, gz_link *link, const graze_motion *motion,
                          gz_track_accuracy accuracy, double *clock);

#endif
