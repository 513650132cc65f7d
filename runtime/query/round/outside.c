// The nearest way out of a union is on one part, or in a crease where two or three meet. The drawn
// outside shows to within its sag where that can be. From each such place, the point is projected
// on what the parts' tangent planes leave outside, again and again, until it settles.
#include "query/round/outside.h"

#include "geometry/convex.h"
#include "query/round/under.h"

enum {
  MOST_PARTS = 16, ///< near one point; any more are taken to be buried in these
  MOST_FLAT_PLANES = 3,
  MOST_PROJECTIONS = 64,
  FOOT_STEPS = 6,
};

/// A share of the least radius.
static const double TOLERANCE = 0x1p-24;
/// What is left to gain is taken to be no more than this many times the last gain.
static const double SLOWEST = 32;

typedef struct way_search {
  const gz_boundary *flat;
  graze_vec3 point;
  double tolerance;
  double least; ///< the drawn outside shows that no way out is shorter
  int count;
  gz_round parts[MOST_PARTS];
  double heights[MOST_PARTS];
} way_search;

typedef struct way {
  graze_vec3 end;
  double length;
} way;

graze_status gz_true_boundary_of(const gz_instance *instance, gz_round_solid *room,
                                 gz_boundary *boundary) {
  GZ_TRY(gz_boundary_of(instance, boundary));
  if (!gz_round_parts_of(instance)) {
    return GRAZE_OK;
  }
  *room = (gz_round_solid){.instance = instance};
  boundary->round = room;
  gz_instance flat;
  return gz_flat_instance(instance, &flat) ? gz_boundary_of(&flat, &room->flat) : GRAZE_OK;
}

/// Keeps the parts within `reach`, lowest first.
static void list_parts(way_search *s, const gz_instance *instance, double reach) {
  gz_element_iterator elements;
  gz_elements_begin(&elements, instance, GZ_ROUND_PARTS, gz_box_from_point, &s->point);
  for (uint32_t id; gz_elements_next(&elements, reach, &id);) {
    gz_element part;
    gz_place_element(&part, instance, id);
    double height = gz_round_height(&part.placed, s->point);
    if (height > reach || (s->count == MOST_PARTS && height >= s->heights[MOST_PARTS - 1])) {
      continue;
    }
    int at = s->count < MOST_PARTS ? s->count++ : MOST_PARTS - 1;
    for (; at > 0 && s->heights[at - 1] > height; at--) {
      s->parts[at] = s->parts[at - 1];
      s->heights[at] = s->heights[at - 1];
    }
    s->parts[at] = part.placed;
    s->heights[at] = height;
  }
}

/// The planes that a way out is to end above.
typedef struct plane_set {
  int flat_count,
      count; ///< those of flat faces come first, and are kept from one place to the next
  gz_half_space planes[MOST_FLAT_PLANES + MOST_PARTS];
} plane_set;

static double height_above(const gz_half_space *plane, graze_vec3 point) {
  return gz_dot(gz_sub(point, plane->origin), plane->normal);
}

/// Takes the tangent planes at a place, and says whether that is outside.
static bool touch_planes(const way_search *s, graze_vec3 place, plane_set *set) {
  bool outside = true;
  if (s->flat->has_faces) {
    gz_foot foot = gz_boundary_nearest(s->flat, place, INFINITY, 0);
    gz_triangle face = gz_boundary_face(s->flat, foot.triangle);
    gz_half_space plane = {foot.point, gz_face_of(&face).normal, 0};
    outside = foot.distance <= s->tolerance || height_above(&plane, place) > 0;
    bool is_new = (!outside || foot.distance <= s->tolerance) && set->flat_count < MOST_FLAT_PLANES;
    for (int i = 0; i < set->flat_count; i++) {
      is_new &= gz_dot(set->planes[i].normal, plane.normal) < 1 - 0x1p-40;
    }
    set->planes[set->flat_count] = plane;
    set->flat_count += is_new;
  }
  set->count = set->flat_count;
  for (int i = 0; i < s->count; i++) {
    gz_round_foot foot = gz_round_foot_of(&s->parts[i], place);
    set->planes[set->count++] = (gz_half_space){foot.point, foot.normal, 0};
    outside &= foot.height >= -s->tolerance;
  }
  return outside;
}

/// Moves a point the shortest way to above some planes, at right angles to the `held` directions,
/// which are orthonormal. False if it can't be (Seidel, 1991).
static bool project(const gz_half_space *planes, int count, graze_vec3 held[3], int held_count,
                    double slack, graze_vec3 *point) {
  graze_vec3 start = *point;
  for (int i = 0; i < count; i++) {
    if (height_above(&planes[i], *point) >= -slack) {
      continue;
    }
    graze_vec3 free = planes[i].normal;
    for (int k = 0; k < held_count; k++) {
      free = gz_sub(free, gz_scale(held[k], gz_dot(free, held[k])));
    }
    double length = gz_length(free);
    if (held_count == 3 || length < 0x1p-20) {
      return false;
    }
    held[held_count] = gz_scale(free, 1 / length);
    *point = gz_sub(start, gz_scale(held[held_count], height_above(&planes[i], start) / length));
    if (!project(planes, i, held, held_count + 1, slack, point)) {
      return false;
    }
  }
  return true;
}

/// The shortest way out near a place, or an infinite one. It gives up on beating `rival`.
static way settle(const way_search *s, graze_vec3 place, double rival) {
  way best = {place, INFINITY};
  plane_set set = {0};
  for (int i = 0; i < MOST_PROJECTIONS; i++) {
    double length = gz_norm(gz_sub(place, s->point)), gain = best.length - length;
    if (touch_planes(s, place, &set) && length >= s->least) {
      best = gain > 0 ? (way){place, length} : best;
      if (SLOWEST * gain < gz_max(s->tolerance, length - rival)) {
        break;
      }
    }
    graze_vec3 held[3], next = s->point;
    if (!project(set.planes, set.count, held, 0, s->tolerance / 4, &next) ||
        gz_equal(next, place)) {
      break;
    }
    place = next;
  }
  return best;
}

/// No way out of the union is shorter than that out of one part, so that is it if it is not buried.
static bool leaves_by_one_part(const way_search *s, double seam, graze_vec3 *end) {
  if (s->count == 0 || !s->parts[0].even || s->heights[0] > 0 || -s->heights[0] < s->least) {
    return false;
  }
  gz_round_foot foot = gz_round_foot_of(&s->parts[0], s->point);
  *end = foot.point;
  graze_vec3 beyond = gz_add(foot.point, gz_scale(foot.normal, seam + 4 * s->tolerance));
  return touch_planes(s, beyond, &(plane_set){0});
}

graze_vec3 gz_round_way_out(const gz_boundary *solid, graze_vec3 point) {
  const gz_instance *instance = solid->round->instance;
  if (gz_is_lone_part(instance)) {
    gz_element lone;
    gz_place_element(&lone, instance, 0);
    if (lone.placed.even || lone.placed.kind == GZ_TORUS) {
      return (lone.placed.even ? gz_round_foot_of : gz_foot_in_torus)(&lone.placed, point).point;
    }
  }
  double sag = instance->tree->mesh->sag;
  gz_foot drawn = gz_boundary_nearest(solid, point, INFINITY, 0);
  way_search s;
  s.flat = &solid->round->flat;
  s.point = point;
  s.tolerance = TOLERANCE * gz_round_parts_of(instance)->least_radius + gz_box_margin(instance);
  s.least = drawn.distance - 2 * sag;
  s.count = 0;
  list_parts(&s, instance, 2 * drawn.distance + 8 * sag);
  graze_vec3 end;
  if (leaves_by_one_part(&s, solid->seam, &end)) {
    return end;
  }
  // Each place is held to the first alone, so that the order of the walk has no say.
  way first = settle(&s, drawn.point, INFINITY), best = first;
  double reach = (first.length < INFINITY ? first.length : drawn.distance + 4 * sag) + sag;
  for (int extra = 0; extra <= (solid->extra.tree != NULL); extra++) {
    const gz_instance *faces = extra ? &solid->extra : &solid->solid.instance;
    gz_iterator iterator;
    gz_iterator_begin(&iterator, faces, gz_box_from_point, &point);
    iterator.wanted = extra ? solid->extra_facing : solid->facing;
    for (uint32_t id; gz_iterator_next(&iterator, reach, &id);) {
      gz_triangle face = gz_world_triangle(faces, id);
      gz_nearest near = gz_nearest_point_triangle(point, &face);
      way own = near.distance <= reach ? settle(&s, near.on_b, first.length) : best;
      if (own.length < best.length ||
          (own.length == best.length && gz_precedes(own.end, best.end))) {
        best = own;
      }
    }
  }
  return best.length < INFINITY ? best.end : drawn.point;
}

/// The foot in an uneven shape's own frame is not the nearest, but leads to it.
static graze_vec3 true_foot(const gz_round *round, graze_vec3 point) {
  gz_round_foot foot = gz_round_foot_of(round, point);
  for (int i = 0; i < FOOT_STEPS && !round->even; i++) {
    double rise = gz_dot(gz_sub(foot.point, point), foot.normal);
    gz_round_foot next = gz_round_foot_of(round, gz_add(point, gz_scale(foot.normal, rise)));
    if (gz_norm(gz_sub(next.point, point)) >= gz_norm(gz_sub(foot.point, point))) {
      break;
    }
    foot = next;
  }
  return foot.point;
}

void gz_approach_round_parts(const gz_instance *instance, graze_vec3 point, graze_vec3 *nearest) {
  double least = gz_norm(gz_sub(*nearest, point));
  gz_element_iterator elements;
  gz_elements_begin(&elements, instance, GZ_ROUND_PARTS, gz_box_from_point, &point);
  for (uint32_t id; gz_elements_next(&elements, least, &id);) {
    gz_element part;
    gz_place_element(&part, instance, id);
    graze_vec3 foot = true_foot(&part.placed, point);
    double distance = gz_norm(gz_sub(foot, point));
    if (distance < least || (distance == least && gz_precedes(foot, *nearest))) {
      least = distance;
      *nearest = foot;
    }
  }
}
