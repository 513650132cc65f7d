#include "query/solid/convex.h"

#include "geometry/nearest.h"
#include "query/solid/closure.h"

enum {
  MOST_TESTS = 1 << 20, ///< of a vertex against a face
  MOST_CHORD_TRIANGLES = 256,
};

/// Shares of the size: by which a face may be out of true, and below which the solid is flat.
static const double ERROR = 0x1p-40, LEAST_THICKNESS = 0x1p-16;

static double size_of(const graze_mesh *mesh) {
  return gz_max_norm(gz_sub(mesh->bounds.max, mesh->bounds.min));
}

/// The outward normal of a triangle that has all the vertices behind it, or zero if it has no area.
/// False for any other.
static bool find_support(const graze_mesh *mesh, uint32_t id, graze_vec3 *normal) {
  gz_triangle triangle = gz_closure_face(NULL, mesh, mesh->vertices, id);
  gz_face face = gz_face_of(&triangle);
  double low = 0, high = 0, size = size_of(mesh);
  for (uint32_t i = 0; i < mesh->vertex_count; i++) {
    double height = gz_dot(gz_sub(mesh->vertices[i], triangle.corners[0]), face.normal);
    low = gz_min(low, height);
    high = gz_max(high, height);
  }
  *normal = gz_scale(face.normal, face.width == 0 ? 0 : high < -low ? 1 : -1);
  return face.width == 0 ||
         (gz_min(high, -low) <= ERROR * size && high - low >= LEAST_THICKNESS * size);
}

static bool bounds_its_hull(const graze_mesh *mesh, const gz_closure *closure) {
  bool convex = closure->shell_count == 1 && closure->filled_counts[GZ_FILL_NEARLY_CLOSED] == 1 &&
                closure->doubled_count + closure->sewn_count + closure->hole_count == 0;
  graze_vec3 normal;
  for (uint32_t id = 0; convex && id < mesh->triangle_count; id++) {
    convex = find_support(mesh, id, &normal);
  }
  return convex;
}

graze_status gz_is_convex(const gz_instance *instance, bool *convex) {
  graze_mesh *mesh = instance->tree->mesh;
  *convex = instance->solid && !instance->tree->refit && (!mesh->round || instance->faceted) &&
            (uint64_t)mesh->vertex_count * mesh->triangle_count <= MOST_TESTS;
  if (!*convex) {
    return GRAZE_OK;
  }
  gz_closure *closure;
  GZ_TRY(gz_mesh_closure(mesh, &closure));
  if (atomic_load(&closure->convexity) == 0) {
    atomic_store(&closure->convexity, bounds_its_hull(mesh, closure) ? 1 : -1);
  }
  *convex = atomic_load(&closure->convexity) > 0;
  return GRAZE_OK;
}

// The length of the way is concave over a face, so it is least at a corner. A way that runs along a
// side, to within the error, does not leave by it.
static double measure_least_chord(const graze_mesh *mesh) {
  graze_vec3 normals[MOST_CHORD_TRIANGLES];
  for (uint32_t id = 0; id < mesh->triangle_count; id++) {
    find_support(mesh, id, &normals[id]);
  }
  double least = size_of(mesh);
  for (size_t from = 0; from < mesh->triangle_count; from++) {
    for (size_t to = 0; to < mesh->triangle_count; to++) {
      double slope = -gz_dot(normals[from], normals[to]);
      for (size_t i = 0; i < 3 && slope > ERROR; i++) {
        graze_vec3 offset = gz_sub(mesh->vertices[mesh->indices[3 * to]],
                                   mesh->vertices[mesh->indices[3 * from + i]]);
        double height = gz_dot(offset, normals[to]);
        least = height < least * slope ? height / slope : least;
      }
    }
  }
  return least;
}

graze_status gz_least_chord(const gz_instance *instance, double *chord) {
  graze_mesh *mesh = instance->tree->mesh;
  bool convex = false;
  *chord = 0;
  GZ_TRY(mesh->triangle_count <= MOST_CHORD_TRIANGLES ? gz_is_convex(instance, &convex) : GRAZE_OK);
  if (convex) {
    gz_closure *closure = atomic_load(&mesh->closure);
    if (atomic_load(&closure->least_chord) == 0) {
      double least = measure_least_chord(mesh);
      atomic_store(&closure->least_chord, least > 0 ? least : -1);
    }
    *chord = gz_max(atomic_load(&closure->least_chord), 0);
  }
  return GRAZE_OK;
}
