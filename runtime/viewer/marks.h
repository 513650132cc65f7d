// What is drawn over the bodies: the ground's grid, and where bodies touch or come near.
#ifndef GZ_VIEWER_MARKS_H
#define GZ_VIEWER_MARKS_H

#include "viewer/frame.h"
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

#endif
