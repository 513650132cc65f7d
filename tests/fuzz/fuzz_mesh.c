// The OBJ, STL, PLY and OFF readers: each either names the file in its error, or gives a sound
// mesh.
#include <string.h>

#include "graze/mesh.h"
#include "support/fuzz.h"

static void use(graze_mesh *mesh) {
  const uint32_t *indices = graze_mesh_indices(mesh);
  for (size_t i = 0; i < 3 * (size_t)graze_mesh_triangle_count(mesh); i++) {
    FUZZ_REQUIRE(indices[i] < graze_mesh_vertex_count(mesh), "an index has no vertex");
  }
  graze_mesh_survey survey;
  FUZZ_REQUIRE(graze_mesh_get_survey(mesh, &survey) == GRAZE_OK, graze_last_error());
  uint32_t object_count = graze_mesh_object_count(mesh), triangle_count = 0;
  for (uint32_t i = 0; i < object_count; i++) {
    graze_mesh *object = NULL;
    FUZZ_REQUIRE(graze_mesh_object(mesh, i, &object) == GRAZE_OK, graze_last_error());
    triangle_count += graze_mesh_triangle_count(object);
    graze_mesh_release(object);
  }
  FUZZ_REQUIRE(object_count == 0 || triangle_count == graze_mesh_triangle_count(mesh),
               "the objects don't add up to the mesh");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const char *const names[] = {"input.obj", "input.stl", "input.ply", "input.off"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
    graze_mesh *mesh = NULL;
    graze_status status = graze_mesh_parse(names[i], data, size, NULL, &mesh);
    if (status == GRAZE_OK) {
      use(mesh);
      graze_mesh_release(mesh);
    } else {
      FUZZ_REQUIRE(status == GRAZE_ERROR_FORMAT || status == GRAZE_ERROR_LIMIT, graze_last_error());
      FUZZ_REQUIRE(strstr(graze_last_error(), names[i]) == graze_last_error(), graze_last_error());
    }
  }
  return 0;
}
