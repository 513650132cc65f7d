// What is drawn over the bodies: the ground's grid, where bodies touch or come near, and the
// stages.
#ifndef GZ_VIEWER_MARKS_H
#define GZ_VIEWER_MARKS_H

#include "graze/refit.h"
#include "viewer/models.h"
#include "viewer/pen.h"

/// Lines `spacing` apart in the plane z = `height`, fading away from the camera's target. The lines
/// through the origin take the `axes` colours of X and Y.
void gz_draw_ground_grid(const gz_pen *pen, double height, double spacing, gz_color color,
                         const gz_color axes[2]);

typedef struct gz_contact_style {
  gz_color triangles, segments, normals, clearances;
  gz_color halo;     ///< around lines, so that they show on any colour
  size_t most_pairs; ///< of triangles, over all contacts; the rest are left out evenly
} gz_contact_style;

/// Draws intersecting triangles, segments, normals and clearance lines through the bodies.
graze_status gz_draw_contacts(const gz_pen *pen, const gz_frame *frame,
                              const gz_contact_style *style);

// The four stages of detection, worked out again for a recorded frame on the viewer's own trees.

/// The most boxes of one kind that an overlay draws.
#define GZ_MOST_BOXES 4000

/// Each overlay draws two kinds of box, and counts them.
typedef struct gz_overlay {
  gz_color colors[2];
  uint32_t selected;   ///< the only body to show, or 0
  uint32_t depth;      ///< of the tree or the task tree, from 0
  graze_detail detail; ///< the world's, so that a task tree is the walk that its step takes

  size_t counts[2];
  size_t left_out; ///< boxes past GZ_MOST_BOXES
  uint32_t levels; ///< in the deepest tree or task tree
  size_t bodies;   ///< too large for the grid's cells; with a tree; or pairs with a task tree
  uint64_t box_tests, triangle_tests;
} gz_overlay;

/// The occupied cells: 0 with one body, 1 with more.
graze_status gz_draw_cells(const gz_pen *pen, const gz_frame *frame, gz_overlay *overlay);

/// The boxes at a depth, and the leaves above it: 0 an AABB, which is dashed, 1 an OBB.
graze_status gz_draw_trees(const gz_pen *pen, gz_models *models, const gz_frame *frame,
                           gz_overlay *overlay);

/// The pairs of boxes that were tested at a depth, and those that led to triangles above it:
/// 0 apart, 1 overlapping. A line joins the two boxes of a pair. `world` says what is ignored.
graze_status gz_draw_tasks(const gz_pen *pen, gz_models *models, const graze_world *world,
                           const gz_frame *frame, gz_overlay *overlay);

/// Traces the Snake from a body's shape `before`, which is NULL for its rest shape, to that in
/// `body`. The result lasts until the body's tree is next asked for.
graze_status gz_trace_snakes(gz_models *models, const gz_frame_body *before,
                             const gz_frame_body *body, graze_refit_result *result);

#endif
