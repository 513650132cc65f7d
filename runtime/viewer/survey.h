// Finding things in a frame: its floors, and the body under the pointer.
#ifndef GZ_VIEWER_SURVEY_H
#define GZ_VIEWER_SURVEY_H

#include "viewer/frame.h"

/// Marks the floors, and sets `ground` and `has_floor`.
void gz_frame_survey(gz_frame *frame);

/// The first body along a ray, or NULL. `point` is where the ray meets it.
const gz_figure *gz_frame_pick(const gz_frame *frame, graze_vec3 origin, graze_vec3 direction,
                               graze_vec3 *point);

#endif
