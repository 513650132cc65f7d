#include "motion/track.h"

#include "geometry/nearest.h"

static const gz_track_piece *piece_at(const gz_track *track, double time) {
  size_t low = 0, high = track->pieces.count - 1;
  while (low < high) {
    size_t middle = high - (high - low) / 2;
    if (track->pieces.items[middle].from <= time) {
      low = middle;
    } else {
      high = middle - 1;
    }
  }
  return &track->pieces.items[low];
}

/// De Casteljau's form leaves a coordinate that doesn't change exactly as it is.
static graze_vec3 bezier_at(const graze_vec3 p[4], double share) {
  graze_vec3 middle = gz_lerp(p[1], p[2], share);
  return gz_lerp(gz_lerp(gz_lerp(p[0], p[1], share), middle, share),
                 gz_lerp(middle, gz_lerp(p[2], p[3], share), share), share);
}

graze_pose gz_piece_pose(const gz_track_piece *piece, double share) {
  graze_vec3 turn = bezier_at(piece->turns, share);
  graze_pose pose = {bezier_at(piece->positions, share), piece->base.rotation};
  double degrees = gz_length(turn), sine, cosine;
  if (degrees > 0) {
    graze_sin_cos(degrees / 2, &sine, &cosine);
    turn = gz_scale(turn, sine / degrees);
    pose.rotation = gz_quat_multiply((graze_quat){turn.x, turn.y, turn.z, cosine}, pose.rotation);
  }
  return pose;
}

static double own_time(const gz_track_piece *piece, double time) {
  return gz_max(time - piece->origin, 0);
}

static graze_status evaluate(void *state, const graze_pose *start, double time, graze_pose *pose) {
  (void)start;
  const gz_track *track = state;
  const gz_track_piece *piece = piece_at(track, time);
  if (time >= track->stop) {
    *pose = track->end;
  } else if (piece->motion) {
    return graze_motion_evaluate(piece->motion, piece->base, own_time(piece, time), pose);
  } else {
    *pose = gz_piece_pose(piece, (time - piece->from) / (piece->to - piece->from));
  }
  return GRAZE_OK;
}

/// The greatest first and second derivatives along each axis, by the hulls of their control points.
static void bound_bezier(const graze_vec3 p[4], double duration, graze_vec3 *speed,
                         graze_vec3 *acceleration) {
  graze_vec3 steps[3] = {gz_sub(p[1], p[0]), gz_sub(p[2], p[1]), gz_sub(p[3], p[2])};
  *speed = gz_scale(gz_vec_max(gz_vec_max(gz_abs(steps[0]), gz_abs(steps[1])), gz_abs(steps[2])),
                    3 / duration);
  *acceleration =
      gz_scale(gz_vec_max(gz_abs(gz_sub(steps[1], steps[0])), gz_abs(gz_sub(steps[2], steps[1]))),
               6 / duration / duration);
}

static void bound(void *state, const graze_pose *start, double from, double to,
                  graze_movement *movement) {
  (void)start;
  const gz_track *track = state;
  double middle = from + (to - from) / 2;
  const gz_track_piece *piece = piece_at(track, middle);
  *movement = (graze_movement){0};
  if (middle >= track->stop) {
    return;
  }
  if (piece->motion) {
    const graze_motion_def *def = &piece->motion->def;
    def->bound(def->state, &piece->base, own_time(piece, from), own_time(piece, to), movement);
    return;
  }
  graze_vec3 rate, acceleration;
  bound_bezier(piece->positions, piece->to - piece->from, &movement->speed,
               &movement->acceleration);
  bound_bezier(piece->turns, piece->to - piece->from, &rate, &acceleration);
  movement->turn_axis = piece->axis;
  movement->turn_rate = gz_norm(rate);
  // The angular velocity is J(r)·r′. Within a quarter turn, |J| ≤ 1 and |J′| ≤ |r′|.
  double drift = gz_max_norm(piece->axis) > 0 ? 0 : gz_dot(rate, rate) * GZ_RADIANS_PER_DEGREE;
  movement->turn_acceleration = gz_norm(acceleration) + drift;
}

static double next_corner(void *state, double time) {
  const gz_track *track = state;
  if (time >= track->stop) {
    return INFINITY;
  }
  const gz_track_piece *piece = piece_at(track, time);
  bool last = piece == &track->pieces.items[track->pieces.count - 1];
  double next = last ? track->stop : gz_min(piece->to, track->stop);
  if (piece->motion && piece->motion->def.next_corner) {
    const graze_motion_def *def = &piece->motion->def;
    next = gz_min(next, piece->origin + def->next_corner(def->state, own_time(piece, time)));
  }
  return next > time ? next : nextafter(time, INFINITY);
}

void gz_track_free(gz_track *track) {
  if (track) {
    gz_free(track->pieces.items);
    gz_free(track);
  }
}

graze_status gz_track_reset(gz_track **track) {
  if (!*track && !(*track = gz_alloc_zeroed(1, sizeof **track))) {
    return gz_out_of_memory();
  }
  (*track)->motion.def = (graze_motion_def){
      .state = *track, .evaluate = evaluate, .bound = bound, .next_corner = next_corner};
  (*track)->pieces.count = 0;
  (*track)->stop = INFINITY;
  return GRAZE_OK;
}

void gz_track_attach(gz_track *track, gz_link *link) {
  assert(track->pieces.count > 0);
  track->end = link->to;
  link->motion = &track->motion;
}

void gz_set_piece_turn(gz_track_piece *piece, graze_vec3 axis, double degrees) {
  piece->axis = axis;
  for (int i = 0; i < 4; i++) {
    piece->turns[i] = gz_scale(axis, degrees * i / 3);
  }
}

gz_track_piece gz_straight_piece(double from, double to, const graze_pose *start,
                                 const graze_pose *end) {
  gz_track_piece piece = {from, to, .base = *start};
  for (int i = 0; i < 4; i++) {
    piece.positions[i] = i == 3 ? end->position : gz_lerp(start->position, end->position, i / 3.0);
  }
  graze_vec3 axis;
  double degrees = gz_shortest_turn(start->rotation, end->rotation, &axis);
  gz_set_piece_turn(&piece, axis, degrees);
  return piece;
}

graze_status gz_track_wind(gz_track **track, gz_link *link, graze_vec3 axis, double degrees) {
  GZ_TRY(gz_track_reset(track));
  gz_track_piece piece = gz_straight_piece(link->from_time, link->to_time, &link->from, &link->to);
  gz_set_piece_turn(&piece, axis, degrees);
  GZ_TRY(GZ_PUSH(&(*track)->pieces, piece));
  gz_track_attach(*track, link);
  return GRAZE_OK;
}

graze_status gz_track_stop(gz_track **track, gz_link *link, double fraction) {
  graze_pose pose;
  GZ_TRY(gz_link_pose(link, fraction, &pose));
  if (!*track || link->motion != &(*track)->motion) {
    GZ_TRY(gz_track_reset(track));
    gz_track_piece piece =
        gz_straight_piece(link->from_time, link->to_time, &link->from, &link->to);
    piece.motion = link->motion;
    piece.base = link->motion ? link->motion_start : link->from;
    GZ_TRY(GZ_PUSH(&(*track)->pieces, piece));
  }
  (*track)->stop = gz_min((*track)->stop, gz_link_time(link, fraction));
  link->to = pose;
  gz_track_attach(*track, link);
  return GRAZE_OK;
}
