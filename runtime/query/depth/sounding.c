#include "query/depth/sounding.h"

#include "query/inside.h"

static bool precedes(graze_vec3 a, graze_vec3 b) {
  return a.x != b.x ? a.x < b.x : a.y != b.y ? a.y < b.y : a.z < b.z;
}

// Ties go by position, so that the order in which a tree gives vertices makes no difference.
void gz_sounding_note(gz_sounding *s, graze_vec3 point, double depth) {
  if (depth > s->depth || (depth == s->depth && s->has_point && precedes(point, s->point))) {
    s->depth = depth;
    s->point = point;
    s->has_point = true;
  }
}

graze_status gz_sounding_try(gz_sounding *s, graze_vec3 point) {
  bool within;
  GZ_TRY(gz_contains(s->scratch, s->solid, point, &within));
  double depth = within ? gz_nearest_on_surface(&s->solid->placed, point).distance : 0;
  if (depth > s->floor) {
    gz_sounding_note(s, point, depth);
  }
  return GRAZE_OK;
}

graze_bounds gz_tight_bounds(const graze_tree *tree) {
  return tree->vertices == tree->mesh->vertices
             ? tree->mesh->bounds
             : gz_bounds_of_points(tree->vertices, tree->mesh->vertex_count);
}
