/// Moving a tree's vertices, and refitting its boxes. Every method gives the same answers to
/// queries. Traces and counters are for inspection: their values may change between releases.
#ifndef GRAZE_REFIT_H
#define GRAZE_REFIT_H

#include "graze/tree.h"

/// A deforming tree is cut into patches, which are subtrees. They and the nodes above them are
/// axis-aligned. The oriented boxes below a patch wait for the first query that reads them.
typedef enum graze_refit_method {
  /// The Snake for a local change, min/max for a wide one, and a rebuild once the tree has
  /// degraded.
  GRAZE_REFIT_AUTO,
  GRAZE_REFIT_SNAKE,     ///< the Snake, on the patches that changed
  GRAZE_REFIT_BOTTOM_UP, ///< min/max, on the patches that changed
  GRAZE_REFIT_FULL,      ///< every box, at once
  GRAZE_REFIT_REBUILD,   ///< a new tree
} graze_refit_method;

#define GRAZE_MIN_SNAKE_POINTS 4
#define GRAZE_MAX_SNAKE_POINTS 256
#define GRAZE_MIN_SNAKE_RESOLUTION 4
#define GRAZE_MAX_SNAKE_RESOLUTION 256
/// The most Snakes that the trace of one refit keeps.
#define GRAZE_MAX_TRACED_SNAKES 1024

typedef struct graze_refit_def {
  graze_refit_method method;
  bool trace;
  int points;     ///< on a Snake's contour; 0 for 24
  int resolution; ///< pixels along each side of its image; 0 for 32
} graze_refit_def;

/// A control point after its greedy move, which took the least `total` + `pressure`.
typedef struct graze_snake_point {
  int16_t x, y;   ///< its pixel, from 0; it may step one pixel off the image
  float internal; ///< stretching and bending
  float image;    ///< the weighted Roberts gradient, negated
  float total;    ///< internal + image
  float pressure; ///< negative for a move inward
} graze_snake_point;

/// One contour, shrinking onto one projection of one patch.
typedef struct graze_snake {
  uint32_t node;              ///< the patch
  int axes[2];                ///< the mesh's axes along the image's x and y, from 0
  graze_bounds before, after; ///< the patch's box, in the mesh's frame; the image spans `before`
  int resolution, point_count, iteration_count;
  const uint8_t *image;            ///< row after row: 1 where a vertex falls, or else 0
  const graze_snake_point *points; ///< iteration after iteration
} graze_snake;

/// Its arrays belong to the tree, and last until its vertices next move.
typedef struct graze_refit_result {
  graze_refit_method method; ///< the one used, so never GRAZE_REFIT_AUTO once a vertex has moved
  size_t nodes_updated;      ///< but for those that wait for a query
  size_t faces_moved;        ///< of the patches' boxes
  const graze_snake *snakes;
  size_t snake_count;
  size_t snakes_dropped; ///< those that ran, but that the trace had no room for
} graze_refit_result;

GRAZE_API graze_refit_def graze_refit_def_default(void);

/// Moves vertices of a tree from graze_tree_create; its mesh is untouched. With `ids` NULL, `count`
/// is the mesh's vertex count. Of a repeated id, the last position holds. `result` may be NULL.
/// No other thread may be using the tree.
GRAZE_API graze_status graze_tree_refit(graze_tree *tree, const graze_vec3 *positions,
                                        const uint32_t *ids, size_t count,
                                        const graze_refit_def *def, graze_refit_result *result);

#endif
