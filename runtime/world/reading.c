#include "world/reading.h"

#include "motion/track.h"

static double time_on_clock_of(const gz_reading *reading, int64_t start) {
  return gz_max(
      reading->time + (double)(reading->reader->frame->motion_step - start) / reading->rate, 0);
}

static graze_status evaluate(const gz_reading *reading, const gz_body *body, graze_pose *pose) {
  const gz_frame *frame = body->frame;
  return graze_motion_evaluate(frame->motion, frame->link.motion_start,
                               time_on_clock_of(reading, frame->motion_step), pose);
}

/// A function that reads its own pose, even through others, goes from step to step and has no pose
/// in between. That leaves `pose` as it is.
static graze_status call_function(gz_reading *reading, const gz_body *body, graze_pose *pose) {
  if (reading->known_time != reading->time) {
    reading->known_time = reading->time;
    reading->known_count = 0;
  }
  size_t at = 0;
  while (at < reading->known_count && reading->known[at].body != body) {
    at++;
  }
  bool *feeds_back = &body->record->feeds_back;
  *feeds_back |=
      body == reading->reader || (at < reading->known_count && !reading->known[at].has_pose);
  if (*feeds_back || at == GZ_MOST_READ_FUNCTIONS) {
    return GRAZE_OK;
  }
  if (at == reading->known_count) {
    reading->known_count++;
    reading->known[at].body = body;
    reading->known[at].has_pose = false;
    GZ_TRY(evaluate(reading, body, &reading->known[at].pose));
    reading->known[at].has_pose = true;
  }
  *pose = *feeds_back ? *pose : reading->known[at].pose;
  return GRAZE_OK;
}

/// For a body whose pose is set from step to step.
static graze_pose animated_pose(const gz_reading *reading, const gz_body *body) {
  const gz_pose_edit *edit = &body->record->pose_edit;
  gz_track_piece piece = gz_straight_piece(0, 1, &edit->from, &body->pose);
  if (gz_winds(edit->turn)) {
    gz_set_piece_turn(&piece, edit->turn.axis, edit->turn.degrees);
  }
  double fraction = time_on_clock_of(reading, reading->step - 1) * reading->rate;
  return fraction < 1 ? gz_piece_pose(&piece, fraction) : body->pose;
}

graze_status gz_read_pose(gz_reading *reading, const gz_body *body, graze_pose *pose) {
  bool is_animated = (body->flags & (GZ_ANIMATED | GZ_HAS_MOTION)) == GZ_ANIMATED;
  *pose = is_animated ? animated_pose(reading, body) : body->pose;
  return body->flags & GZ_UNBOUNDED    ? call_function(reading, body, pose)
         : body->flags & GZ_HAS_MOTION ? evaluate(reading, body, pose)
                                       : GRAZE_OK;
}

graze_status gz_read_world_pose(const gz_bodies *bodies, const gz_body *body, graze_pose *pose) {
  GZ_TRY(gz_read_pose(bodies->reading, body, pose));
  while ((body = gz_parent_of(bodies, body))) {
    graze_pose above;
    GZ_TRY(gz_read_pose(bodies->reading, body, &above));
    *pose = graze_pose_compose(above, *pose);
  }
  return GRAZE_OK;
}
