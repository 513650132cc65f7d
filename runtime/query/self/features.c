#include "query/self/features.h"

#include <stdbool.h>

static bool is_among(uint32_t name, const uint32_t *names, int count) {
  for (int i = 0; i < count; i++) {
    if (names[i] == name) {
      return true;
    }
  }
  return false;
}

int gz_unshared_features(const gz_feature_pair *triangles, const gz_feature_pair *names,
                         gz_feature_pair features[GZ_MAX_FEATURE_PAIRS]) {
  uint32_t own[2][3], shared[2][3], shared_names[3];
  int own_count[2] = {0, 0}, shared_count = 0;
  for (int i = 0; i < 3; i++) {
    uint32_t name = names->corners[0][i];
    for (int j = 0; j < 3; j++) {
      if (name == names->corners[1][j] && !is_among(name, shared_names, shared_count)) {
        shared[0][shared_count] = triangles->corners[0][i];
        shared[1][shared_count] = triangles->corners[1][j];
        shared_names[shared_count++] = name;
      }
    }
  }
  features[0] = *triangles;
  if (shared_count == 0 || shared_count == 3) {
    return 1;
  }
  for (int i = 0; i < 6; i++) {
    if (!is_among(names->corners[i / 3][i % 3], shared_names, shared_count)) {
      own[i / 3][own_count[i / 3]++] = triangles->corners[i / 3][i % 3];
    }
  }
  if (own_count[0] == 0 || own_count[1] == 0) {
    return 0;
  }
  // Whatever they have in common beyond a corner reaches the far side of one of them.
  features[1] = *triangles;
  for (int side = 0; side < 2; side++) {
    for (int i = 0; i < 3; i++) {
      features[side].corners[side][i] = own[side][i < own_count[side] ? i : 0];
    }
  }
  if (shared_count == 1) {
    return 2;
  }
  // Folded flat about an edge, one holds the other's apex, or else two of their sides cross.
  uint32_t a = own[0][0], b = own[1][0];
  for (int end = 0; end < 2; end++) {
    features[2 + end] = (gz_feature_pair){{{a, shared[0][end], a}, {b, shared[1][1 - end], b}}};
  }
  return 4;
}
