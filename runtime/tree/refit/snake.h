// The Snake of Li, Yin and Zhang (2009): a box's outline shrinks onto an image of its contents.
#ifndef GZ_TREE_REFIT_SNAKE_H
#define GZ_TREE_REFIT_SNAKE_H

#include "base/cpu.h"
#include "base/memory.h"
#include "graze/refit.h"

/// The control points' places on a rectangle, whatever its size. Arrays are by axis, then point.
typedef struct gz_contour {
  int points, resolution;
  /// From 0 to 1. Point i is at i + 1, between its neighbours; the ends wrap around.
  float seat[2][GRAZE_MAX_SNAKE_POINTS + 16];
  float inward[2][GRAZE_MAX_SNAKE_POINTS + 8]; ///< 1 on the low edge, -1 on the high one, or 0
  float beta[GRAZE_MAX_SNAKE_POINTS + 8];
} gz_contour;

void gz_contour_init(gz_contour *contour, int points, int resolution);

/// All zeros is an empty one.
typedef struct gz_snake_trace {
  GZ_ARRAY(graze_snake) snakes;
  GZ_ARRAY(uint8_t) images;
  GZ_ARRAY(graze_snake_point) points;
  size_t dropped;
} gz_snake_trace;

void gz_snake_trace_clear(gz_snake_trace *trace);
void gz_snake_trace_free(gz_snake_trace *trace);

/// Adds a Snake with room for its image, and for as many iterations as it has pixels across, to be
/// filled in at the ends of `images` and `points`. Gives NULL, and counts it, if there is no room.
graze_snake *gz_snake_trace_add(gz_snake_trace *trace, const gz_contour *contour);

/// Points each Snake at its image and its control points, which move while the trace grows.
void gz_snake_trace_finish(gz_snake_trace *trace);

typedef struct gz_snake_job {
  const gz_contour *contour;
  const graze_vec3 *vertices;
  const uint32_t *ids; ///< those that the box holds; at least one
  size_t count;
  unsigned axes;   ///< a bit for each axis whose faces may move
  double thinnest; ///< a box no thicker than this along an axis is thin enough; above 2⁻⁹⁰⁰
  gz_snake_trace *trace; ///< may be NULL
  uint32_t node;         ///< for the trace
} gz_snake_job;

/// Shrinks a box that holds the job's vertices. It still holds them afterwards, and each face that
/// may move is within two pixels of them, in an image that is under twice the box's new size.
GZ_DECLARE_KERNEL(void, gz_snake_shrink, (const gz_snake_job *job, graze_bounds *box));

#endif
