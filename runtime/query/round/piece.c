#include "query/round/piece.h"

static const gz_vec2 QUARTERS[5] = {{0, -1}, {1, 0}, {0, 1}, {-1, 0}, {0, -1}};

static double dot2(gz_vec2 a, gz_vec2 b) {
  return a.x * b.x + a.y * b.y;
}

static gz_vec2 on_arc(const gz_arc *arc, gz_vec2 at) {
  return arc->radius > 0
             ? (gz_vec2){arc->center.x + arc->radius * at.x, arc->center.y + arc->radius * at.y}
             : at;
}

static gz_vec2 arc_support(const gz_arc *arc, gz_vec2 direction) {
  gz_vec2 from = arc->from, to = arc->to;
  bool between = arc->radius > 0 && from.x * direction.y > from.y * direction.x &&
                 direction.x * to.y > direction.y * to.x;
  gz_vec2 onward = {to.x - from.x, to.y - from.y};
  return on_arc(arc, between ? gz_unit2(direction) : dot2(onward, direction) > 0 ? to : from);
}

/// For the whole profile. Only a torus is asked about a direction toward its axis.
static gz_vec2 profile_support(const gz_round *round, gz_vec2 direction) {
  double r = round->radius, h = round->half_height;
  gz_vec2 end = {round->ring_radius, direction.y > 0 ? h : -h};
  if (round->kind == GZ_CONE) {
    return r * direction.x > 2 * h * direction.y ? (gz_vec2){r, -h} : (gz_vec2){0, h};
  }
  if (round->kind == GZ_CYLINDER) {
    return (gz_vec2){direction.x > 0 ? r : 0, end.y};
  }
  gz_vec2 outward = round->even ? (gz_vec2){0, 0} : gz_unit2(direction);
  return (gz_vec2){end.x + r * outward.x, end.y + r * outward.y};
}

graze_vec3 gz_piece_support(const gz_piece *piece, graze_vec3 direction) {
  const gz_round *round = piece->round;
  if (!round) {
    const graze_vec3 *corners = piece->triangle.corners;
    int best = gz_dot(gz_sub(corners[1], corners[0]), direction) > 0;
    return corners[gz_dot(gz_sub(corners[2], corners[best]), direction) > 0 ? 2 : best];
  }
  const gz_patch *patch = &piece->patch;
  if (round->kind == GZ_CAPSULE && round->even && !patch->has_profile) {
    double end = gz_dot(round->axes[2], direction) > 0 ? round->half_height : -round->half_height;
    return gz_add(round->center, gz_scale(round->axes[2], end));
  }
  // No point of the profile is across the axis, so the best heading is the same for them all.
  graze_vec3 own = gz_round_own_direction(round, direction);
  gz_vec2 across = {own.x, own.y};
  gz_vec2 heading = patch->has_turn ? arc_support(&patch->turn, across) : gz_unit2(across);
  gz_vec2 flat = {dot2(across, heading), own.z};
  gz_vec2 point =
      patch->has_profile ? arc_support(&patch->profile, flat) : profile_support(round, flat);
  return gz_round_point(round, gz_revolve(point, heading));
}

/// An arc of at most a quarter turn strays from its chord by under 0.15 chord² / radius.
static double arc_sag(const gz_arc *arc) {
  gz_vec2 chord = {arc->to.x - arc->from.x, arc->to.y - arc->from.y};
  return arc->radius > 0 ? 0.15 * dot2(chord, chord) * arc->radius : 0;
}

static double profile_sag(const gz_piece *piece) {
  const gz_patch *patch = &piece->patch;
  return piece->round->most_stretch *
         (patch->has_profile ? arc_sag(&patch->profile) : piece->round->radius);
}

static double turn_sag(const gz_piece *piece) {
  const gz_round *round = piece->round;
  const gz_patch *patch = &piece->patch;
  double widest = patch->has_profile ? arc_support(&patch->profile, (gz_vec2){1, 0}).x
                                     : round->ring_radius + round->radius;
  return round->most_stretch * widest * (patch->has_turn ? arc_sag(&patch->turn) : 1);
}

double gz_piece_sag(const gz_piece *piece) {
  return piece->round ? profile_sag(piece) + turn_sag(piece) : 0;
}

static int list_quarters(gz_vec2 center, double radius, gz_arc arcs[GZ_MAX_SPLIT]) {
  for (int i = 0; i < 4; i++) {
    arcs[i] = (gz_arc){QUARTERS[i], QUARTERS[i + 1], center, radius};
  }
  return 4;
}

static int list_sides(const gz_round *round, gz_arc arcs[GZ_MAX_SPLIT]) {
  double r = round->radius, h = round->half_height;
  if (round->kind == GZ_TORUS) {
    return list_quarters((gz_vec2){round->ring_radius, 0}, r, arcs);
  }
  if (round->kind == GZ_CAPSULE) {
    arcs[0] = (gz_arc){QUARTERS[0], QUARTERS[1], {0, -h}, r};
    arcs[1] = (gz_arc){QUARTERS[1], QUARTERS[2], {0, h}, r};
    arcs[2] = (gz_arc){.from = {r, -h}, .to = {r, h}};
    return h > 0 ? 3 : 2;
  }
  arcs[0] = (gz_arc){.from = {0, -h}, .to = {r, -h}};
  arcs[1] = (gz_arc){.from = {r, -h}, .to = {round->kind == GZ_CONE ? 0 : r, h}};
  arcs[2] = (gz_arc){.from = {r, h}, .to = {0, h}};
  return round->kind == GZ_CONE ? 2 : 3;
}

static int list_halves(const gz_arc *arc, gz_arc arcs[GZ_MAX_SPLIT]) {
  arcs[0] = arcs[1] = *arc;
  arcs[0].to = arcs[1].from = gz_unit2((gz_vec2){arc->from.x + arc->to.x, arc->from.y + arc->to.y});
  return 2;
}

// A torus keeps its whole tube while its bend can explain the error, as it always can from outside.
static bool cuts_turn(const gz_piece *piece, double error) {
  const gz_patch *patch = &piece->patch;
  if (patch->has_profile) {
    return !patch->has_turn || turn_sag(piece) >= profile_sag(piece);
  }
  return piece->round->kind == GZ_TORUS && (!patch->has_turn || turn_sag(piece) >= error / 2);
}

int gz_piece_split(const gz_piece *piece, double error, gz_piece parts[GZ_MAX_SPLIT]) {
  const gz_patch *patch = &piece->patch;
  gz_arc arcs[GZ_MAX_SPLIT];
  bool turn = cuts_turn(piece, error);
  int count;
  if (turn) {
    count =
        patch->has_turn ? list_halves(&patch->turn, arcs) : list_quarters((gz_vec2){0}, 1, arcs);
  } else {
    count =
        patch->has_profile ? list_halves(&patch->profile, arcs) : list_sides(piece->round, arcs);
  }
  for (int i = 0; i < count; i++) {
    parts[i] = *piece;
    *(turn ? &parts[i].patch.turn : &parts[i].patch.profile) = arcs[i];
    *(turn ? &parts[i].patch.has_turn : &parts[i].patch.has_profile) = true;
  }
  return count;
}

void gz_piece_corners(const gz_piece *piece, graze_vec3 corners[4]) {
  const gz_arc *profile = &piece->patch.profile, *turn = &piece->patch.turn;
  for (int i = 0; i < 4; i++) {
    gz_vec2 point = on_arc(profile, i < 2 ? profile->from : profile->to);
    corners[i] =
        gz_round_point(piece->round, gz_revolve(point, i == 0 || i == 3 ? turn->from : turn->to));
  }
}

/// A cylinder's ends are judged apart from its side, so that a flat end may come close to them.
static double gap_in_cylinder(const gz_round *outer, const gz_round *inner, graze_vec3 point,
                              double margin) {
  graze_vec3 own = gz_round_own_vector(outer, gz_sub(point, outer->center)), axis = outer->axes[2];
  double middle = gz_dot(gz_sub(inner->center, outer->center), axis);
  double ends = gz_max(gz_round_reach(inner, axis) + middle,
                       gz_round_reach(inner, gz_scale(axis, -1)) - middle);
  return gz_min(outer->radius - gz_norm2((gz_vec2){own.x, own.y}) - margin,
                outer->half_height - ends);
}

// Depth within a convex shape is concave, so it is least at a corner of whatever holds the piece:
// the triangle itself, or a capsule about the round shape's axis.
double gz_nested_gap(const gz_round *outer, const gz_piece *inner, graze_vec3 *shallowest) {
  const gz_round *round = inner->round;
  double margin = round ? (round->radius + round->ring_radius) * round->most_stretch : 0;
  double least = INFINITY;
  for (int i = 0; i < (round ? 2 : 3); i++) {
    graze_vec3 point = round ? gz_round_point(round, gz_vec(0, 0, (2 * i - 1) * round->half_height))
                             : inner->triangle.corners[i];
    double gap = round && outer->kind == GZ_CYLINDER && outer->even
                     ? gap_in_cylinder(outer, round, point, margin)
                     : -gz_round_height(outer, point) - margin;
    if (i == 0 || gap < least) {
      least = gap;
      *shallowest = point;
    }
  }
  return least;
}
