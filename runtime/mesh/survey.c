// What may be wrong with a mesh, for those who want to repair it.
#include "base/status.h"
#include "geometry/triangle.h"
#include "mesh/topology.h"

graze_status graze_mesh_get_survey(graze_mesh *mesh, graze_mesh_survey *survey) {
  const gz_topology *topology = NULL;
  GZ_TRY(gz_mesh_topology(mesh, &topology));
  *survey = (graze_mesh_survey){topology->shell_count, (const uint32_t *)topology->open_edges,
                                topology->open_edge_count};
  return GRAZE_OK;
}

bool graze_mesh_is_degenerate(const graze_mesh *mesh, uint32_t triangle) {
  if (triangle >= mesh->triangle_count) {
    return false;
  }
  const uint32_t *corners = &mesh->indices[3 * (size_t)triangle];
  const graze_vec3 *v = mesh->vertices;
  return gz_triangle_is_degenerate(&(gz_triangle){{v[corners[0]], v[corners[1]], v[corners[2]]}});
}
