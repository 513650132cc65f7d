// An independent reading of mesh and model files, for tests/spec/files/corpus_spec.lua.
// For each file named, prints its triangle count and the bounds of its faces, Z up, or "refused".
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/scene.h>
#include <string.h>

typedef struct aiMatrix4x4 matrix;

typedef struct summary {
  const struct aiScene *scene;
  unsigned long triangles;
  double low[3], high[3];
} summary;

static matrix in_scene(const struct aiNode *node) {
  matrix product = node->mTransformation;
  if (node->mParent) {
    product = in_scene(node->mParent);
    aiMultiplyMatrix4(&product, &node->mTransformation);
  }
  return product;
}

static const struct aiNode *find_node(const struct aiNode *node, const char *name) {
  const struct aiNode *found = strcmp(node->mName.data, name) == 0 ? node : NULL;
  for (unsigned i = 0; !found && i < node->mNumChildren; i++) {
    found = find_node(node->mChildren[i], name);
  }
  return found;
}

/// Adds `weight` times a vertex under `map` to its place in `sums`: x, y, z and the total weight.
static void pull(double *sums, const struct aiMesh *mesh, unsigned vertex, const matrix *map,
                 double weight) {
  struct aiVector3D point = mesh->mVertices[vertex];
  aiTransformVecByMatrix4(&point, map);
  const double parts[] = {point.x, point.y, point.z, 1};
  for (int i = 0; i < 4; i++) {
    sums[4 * vertex + i] += weight * parts[i];
  }
}

static void add_mesh(summary *s, const struct aiMesh *mesh, const matrix *placement) {
  double *sums = calloc(mesh->mNumVertices + 1, 4 * sizeof *sums);
  for (unsigned b = 0; b < mesh->mNumBones; b++) {
    const struct aiBone *bone = mesh->mBones[b];
    matrix map = in_scene(find_node(s->scene->mRootNode, bone->mName.data));
    aiMultiplyMatrix4(&map, &bone->mOffsetMatrix);
    for (unsigned i = 0; i < bone->mNumWeights; i++) {
      pull(sums, mesh, bone->mWeights[i].mVertexId, &map, bone->mWeights[i].mWeight);
    }
  }
  for (unsigned f = 0; f < mesh->mNumFaces; f++) {
    const struct aiFace *face = &mesh->mFaces[f];
    s->triangles += face->mNumIndices < 3 ? 0 : face->mNumIndices - 2;
    for (unsigned i = 0; face->mNumIndices >= 3 && i < face->mNumIndices; i++) {
      const double *sum = &sums[4 * face->mIndices[i]];
      if (sum[3] == 0) {
        pull(sums, mesh, face->mIndices[i], placement, 1);
      }
      for (int axis = 0; axis < 3; axis++) {
        s->low[axis] = fmin(s->low[axis], sum[axis] / sum[3]);
        s->high[axis] = fmax(s->high[axis], sum[axis] / sum[3]);
      }
    }
  }
  free(sums);
}

static void add_node(summary *s, const struct aiNode *node) {
  matrix placement = in_scene(node);
  for (unsigned i = 0; i < node->mNumMeshes; i++) {
    add_mesh(s, s->scene->mMeshes[node->mMeshes[i]], &placement);
  }
  for (unsigned i = 0; i < node->mNumChildren; i++) {
    add_node(s, node->mChildren[i]);
  }
}

static void print_summary(const char *path, const struct aiScene *scene) {
  summary s = {scene, 0, {INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
  add_node(&s, scene->mRootNode);
  // assimp gives glTF and Collada with Y up, and the others as they are stored.
  const char *dot = strrchr(path, '.');
  if (dot && (strncasecmp(dot, ".gl", 3) == 0 || strcasecmp(dot, ".dae") == 0)) {
    printf("%lu %.9g %.9g %.9g %.9g %.9g %.9g\n", s.triangles, s.low[0], -s.high[2], s.low[1],
           s.high[0], -s.low[2], s.high[1]);
  } else {
    printf("%lu %.9g %.9g %.9g %.9g %.9g %.9g\n", s.triangles, s.low[0], s.low[1], s.low[2],
           s.high[0], s.high[1], s.high[2]);
  }
}

int main(int count, char **paths) {
  struct aiPropertyStore *settings = aiCreatePropertyStore();
  aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
  for (int i = 1; i < count; i++) {
    const struct aiScene *scene = aiImportFileExWithProperties(paths[i], 0, NULL, settings);
    if (scene && scene->mRootNode) {
      print_summary(paths[i], scene);
    } else {
      puts("refused");
    }
    aiReleaseImport(scene);
  }
  aiReleasePropertyStore(settings);
  return 0;
}
