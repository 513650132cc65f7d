// The proof that no point within the other shape is too deep, once none on its surface is.
//
// The points deeper than an allowance form connected regions, and each is then wholly within the
// other shape or wholly outside it. A region is bounded by the solid's faces, offset inward by the
// allowance. So it is enough to search those offset faces where they are within the other shape;
// and since a region is bounded on every side, the half of them that face one way.
#include "query/depth/search.h"
#include "query/inside.h"
#include "query/traverse/wide_tree.h"

/// No face of a real part is likely to be parallel to it.
static const graze_vec3 ONE_WAY = {0.36, 0.48, 0.8};

typedef struct offset_search {
  gz_depth_search *s;
  gz_solid other;
  graze_status *status;
} offset_search;

static double zero_if_in_other(const void *context, const gz_box *box) {
  const offset_search *o = context;
  const gz_instance *other = o->s->other;
  graze_bounds bounds = gz_world_bounds(other);
  if (gz_box_meets_bounds(&bounds, box) > 0 || *o->status != GRAZE_OK) {
    return INFINITY;
  }
  double radius = gz_norm(box->half);
  bool near = gz_nearest_within(other, box->center, radius, radius).distance < radius ||
              (o->other.caps.tree &&
               gz_nearest_within(&o->other.caps, box->center, radius, radius).distance < radius);
  if (!near) {
    *o->status = gz_contains(o->s->context, other, box->center, &near);
  }
  return near ? 0 : INFINITY;
}

/// The order of the cuts follows the ids, so that the tree's shape has no say in the pieces.
static graze_status split_by_surface(gz_depth_search *s, const gz_instance *surface) {
  gz_depth_memory *memory = s->context->depth;
  GZ_TRY(gz_list_near_face(surface, &memory->splitter.face, s->noise, &memory->faces));
  GZ_TRY(gz_sort_unique(&memory->faces, &s->context->spare));
  for (size_t i = 0; i < memory->faces.count; i++) {
    gz_triangle triangle = gz_world_triangle(surface, (uint32_t)memory->faces.items[i]);
    GZ_TRY(gz_split_by(&memory->splitter, &triangle, s->noise));
  }
  return GRAZE_OK;
}

static graze_status search_face(const offset_search *o, gz_face face, double height) {
  gz_depth_search *s = o->s;
  for (int i = 0; i < 3; i++) {
    face.triangle.corners[i] = gz_sub(face.triangle.corners[i], gz_scale(face.normal, height));
  }
  gz_splitter *splitter = &s->context->depth->splitter;
  gz_split_begin(splitter, &face);
  s->curved_cuts = 0;
  GZ_TRY(split_by_surface(s, s->other));
  GZ_TRY(o->other.caps.tree ? split_by_surface(s, &o->other.caps) : GRAZE_OK);
  GZ_TRY(gz_split_finish(splitter, s->noise));
  for (size_t i = 0; i < splitter->pieces.count && !gz_depth_is_settled(s); i++) {
    const gz_convex *piece = &splitter->pieces.items[i];
    graze_vec3 center = gz_convex_center(piece);
    bool within = false;
    double highest;
    GZ_TRY(gz_may_hold(s->other, center) ? gz_in_material(s->context, &o->other, center, &within)
                                         : GRAZE_OK);
    GZ_TRY(within ? gz_search_polygon(s, piece, &highest) : GRAZE_OK);
  }
  return gz_check_interrupt();
}

/// Lists by id the faces whose offsets may reach the other shape.
static graze_status list_faces(const offset_search *o, double height, gz_key_list *faces) {
  const gz_boundary *solid = o->s->solid;
  faces->count = 0;
  for (int extra = 0; extra <= (solid->extra.tree != NULL); extra++) {
    gz_iterator iterator;
    gz_iterator_begin_with_margin(&iterator, extra ? &solid->extra : &solid->solid.instance, height,
                                  zero_if_in_other, o);
    iterator.wanted = extra ? solid->extra_facing : solid->facing;
    for (uint32_t id; gz_iterator_next(&iterator, 0, &id);) {
      GZ_TRY(GZ_PUSH(faces, id + (extra ? solid->solid.instance.tree->mesh->triangle_count : 0)));
    }
  }
  GZ_TRY(*o->status);
  return gz_sort_unique(faces, &o->s->context->spare);
}

/// Stops at the first point that is deeper than the threshold.
static graze_status search_once(const offset_search *o, bool *found) {
  gz_depth_search *s = o->s;
  double threshold = gz_depth_threshold(s), height = threshold + 8 * s->noise;
  graze_vec3 way = gz_rotate(&s->solid->solid.instance.transform, ONE_WAY);
  gz_key_list *faces = &s->context->depth->candidates;
  GZ_TRY(list_faces(o, height, faces));
  *found = false;
  for (size_t i = 0; i < faces->count && !*found && !gz_depth_is_settled(s); i++) {
    gz_triangle triangle = gz_boundary_face(s->solid, (uint32_t)faces->items[i]);
    const graze_vec3 *at = triangle.corners;
    graze_vec3 normal = gz_cross(gz_normalize(gz_sub(at[1], at[0])), gz_sub(at[2], at[0]));
    gz_face face = gz_dot(normal, way) > 0 ? gz_face_of(&triangle) : (gz_face){0};
    GZ_TRY(face.width > 0 ? search_face(o, face, height) : GRAZE_OK);
    *found = gz_depth_threshold(s) > threshold;
  }
  return GRAZE_OK;
}

graze_status gz_search_offset_faces(gz_depth_search *s) {
  graze_status status = GRAZE_OK;
  offset_search o = {.s = s, .status = &status};
  GZ_TRY(gz_solid_of(s->other, &o.other));
  s->precision = s->floor > 0 ? 0 : GZ_PEAK_PRECISION;
  for (bool found = true; found && !gz_depth_is_settled(s);) {
    GZ_TRY(search_once(&o, &found));
    GZ_TRY(found ? gz_climb(s, s->point) : GRAZE_OK);
  }
  gz_depth_concede(s);
  return GRAZE_OK;
}
