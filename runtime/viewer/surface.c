// Splits a mesh's vertices along its creases, and gives them normals.
#include "mesh/hash.h"
#include "viewer/camera.h"
#include "viewer/models.h"

/// The cosine of 43 degrees. Faces that differ by more do not share a normal.
#define CREASE 0.731f
#define NONE UINT32_MAX

enum {
  /// The most copies of a vertex that are searched, so that a huge fan takes linear time.
  MOST_SEARCHED = 12
};

/// One of the copies of a vertex, which form a list.
typedef struct copy {
  vec3 normal; ///< the sum of those of its faces
  uint32_t next;
} copy;

static uint32_t find_copy(gz_shaded_mesh *surface, copy *copies, uint32_t *newest, uint32_t vertex,
                          vec3 normal) {
  uint32_t index = newest[vertex];
  for (int i = 0; index != NONE && i < MOST_SEARCHED; i++, index = copies[index].next) {
    if (glm_vec3_dot(copies[index].normal, normal) > CREASE * glm_vec3_norm(copies[index].normal)) {
      glm_vec3_add(copies[index].normal, normal, copies[index].normal);
      return index;
    }
  }
  index = (uint32_t)surface->vertex_count++;
  copies[index] = (copy){{normal[0], normal[1], normal[2]}, newest[vertex]};
  surface->sources[index] = vertex;
  return newest[vertex] = index;
}

static void split_vertices(const graze_mesh *mesh, gz_shaded_mesh *surface, copy *copies,
                           uint32_t *newest) {
  const graze_vec3 *vertices = graze_mesh_vertices(mesh);
  const uint32_t *indices = graze_mesh_indices(mesh);
  for (uint32_t i = 0; i < graze_mesh_vertex_count(mesh); i++) {
    newest[i] = NONE;
  }
  for (size_t first = 0; first < surface->index_count; first += 3) {
    graze_vec3 corner = vertices[indices[first]];
    graze_vec3 one = gz_normalize(gz_sub(vertices[indices[first + 1]], corner));
    graze_vec3 other = gz_normalize(gz_sub(vertices[indices[first + 2]], corner));
    vec3 normal;
    gz_to_floats(gz_normalize(gz_cross(one, other)), normal);
    for (size_t i = first; i < first + 3; i++) {
      surface->indices[i] = find_copy(surface, copies, newest, indices[i], normal);
    }
  }
}

/// Closed and wound one way, each edge is walked once in each direction, and the hashes cancel.
static bool faces_out(const graze_mesh *mesh) {
  const graze_vec3 *vertices = graze_mesh_vertices(mesh);
  const uint32_t *indices = graze_mesh_indices(mesh);
  graze_vec3 center = gz_bounds_center(graze_mesh_bounds(mesh));
  uint64_t imbalance = 0;
  double volume = 0;
  for (uint32_t left = graze_mesh_triangle_count(mesh); left > 0; left--, indices += 3) {
    graze_vec3 corners[3];
    uint64_t hashes[3];
    for (int i = 0; i < 3; i++) {
      corners[i] = gz_sub(vertices[indices[i]], center);
      hashes[i] = gz_hash_point(0, vertices[indices[i]]);
    }
    for (int i = 0; i < 3; i++) {
      uint64_t from = hashes[i], to = hashes[(i + 1) % 3];
      imbalance += gz_hash_word(3 * from, to) - gz_hash_word(3 * to, from);
    }
    volume += gz_dot(corners[0], gz_cross(corners[1], corners[2]));
  }
  return imbalance == 0 && volume > 0;
}

graze_status gz_shaded_mesh_build(const graze_mesh *mesh, gz_shaded_mesh *surface) {
  size_t count = 3 * (size_t)graze_mesh_triangle_count(mesh);
  *surface = (gz_shaded_mesh){gz_alloc(count, sizeof(uint32_t)), gz_alloc(count, sizeof(uint32_t)),
                              .index_count = count, .faces_out = faces_out(mesh)};
  copy *copies = gz_alloc(count, sizeof *copies);
  uint32_t *newest = gz_alloc(graze_mesh_vertex_count(mesh), sizeof *newest);
  bool allocated = surface->indices && surface->sources && copies && newest;
  if (allocated) {
    split_vertices(mesh, surface, copies, newest);
  }
  gz_free(copies);
  gz_free(newest);
  return allocated ? GRAZE_OK : gz_out_of_memory();
}

void gz_shaded_mesh_free(gz_shaded_mesh *surface) {
  gz_free(surface->indices);
  gz_free(surface->sources);
}

void gz_shaded_mesh_shade(const gz_shaded_mesh *surface, const graze_vec3 *vertices,
                          graze_vec3 origin, double unit, gz_shaded_vertex *shaded) {
  for (size_t i = 0; i < surface->vertex_count; i++) {
    graze_vec3 offset = gz_sub(vertices[surface->sources[i]], origin);
    gz_to_floats(gz_scale(offset, 1 / unit), shaded[i].position);
    glm_vec3_zero(shaded[i].normal);
  }
  for (size_t first = 0; first < surface->index_count; first += 3) {
    const uint32_t *corners = &surface->indices[first];
    vec3 one, other, normal;
    glm_vec3_sub(shaded[corners[1]].position, shaded[corners[0]].position, one);
    glm_vec3_sub(shaded[corners[2]].position, shaded[corners[0]].position, other);
    glm_vec3_cross(one, other, normal);
    for (int i = 0; i < 3; i++) {
      glm_vec3_add(shaded[corners[i]].normal, normal, shaded[corners[i]].normal);
    }
  }
}
