// Choosing a box's axes.
#include "tree/build.h"

#include <math.h>
#include <string.h>

enum {
  MAX_SWEEPS = 4
};

// One Jacobi rotation, which zeroes matrix[p][q]. Skipped if it would turn the axes by less than a
// thousandth of the thinner one's share of the other, which no box would notice.
static inline bool rotate_plane(float matrix[3][3], float axes[3][3], int p, int q, int other) {
  float off = matrix[p][q], difference = matrix[q][q] - matrix[p][p];
  float thinner = matrix[p][p] < matrix[q][q] ? matrix[p][p] : matrix[q][q];
  if (off * off <=
      1e-4f * fabsf(thinner * difference) + 1e-12f * difference * difference + 1e-14f) {
    return false;
  }
  float root = sqrtf(difference * difference + 4 * off * off);
  float run = difference + copysignf(root, difference), rise = 2 * off;
  float inverse_length = 1 / sqrtf(run * run + rise * rise);
  float cosine = run * inverse_length, sine = rise * inverse_length, shift = rise / run * off;
  matrix[p][p] -= shift;
  matrix[q][q] += shift;
  matrix[p][q] = matrix[q][p] = 0;
  float with_p = matrix[other][p], with_q = matrix[other][q];
  matrix[other][p] = matrix[p][other] = cosine * with_p - sine * with_q;
  matrix[other][q] = matrix[q][other] = sine * with_p + cosine * with_q;
  for (int i = 0; i < 3; i++) {
    float along_p = axes[p][i], along_q = axes[q][i];
    axes[p][i] = cosine * along_p - sine * along_q;
    axes[q][i] = sine * along_p + cosine * along_q;
  }
  return true;
}

void gz_principal_axes(float matrix[3][3], float axes[3][3]) {
  static const float identity[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  memcpy(axes, identity, sizeof identity);
  float trace = matrix[0][0] + matrix[1][1] + matrix[2][2];
  if (!(trace > 1e-30f)) {
    return;
  }
  for (int i = 0; i < 3; i++) {
    for (int j = 0; j < 3; j++) {
      matrix[i][j] *= 1 / trace;
    }
  }
  bool turned = true;
  for (int sweep = 0; turned && sweep < MAX_SWEEPS; sweep++) {
    turned = rotate_plane(matrix, axes, 0, 1, 2);
    turned |= rotate_plane(matrix, axes, 0, 2, 1);
    turned |= rotate_plane(matrix, axes, 1, 2, 0);
  }
}

void gz_quantize_rotation(const float x[3], const float y[3], const float z[3],
                          int16_t rotation[4]) {
  // Each row is a multiple of the quaternion; the one with the largest diagonal is well scaled.
  const float multiples[4][4] = {{1 + x[0] - y[1] - z[2], x[1] + y[0], x[2] + z[0], y[2] - z[1]},
                                 {x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2]},
                                 {x[2] + z[0], y[2] + z[1], 1 - x[0] - y[1] + z[2], x[1] - y[0]},
                                 {y[2] - z[1], z[0] - x[2], x[1] - y[0], 1 + x[0] + y[1] + z[2]}};
  int best = 3;
  for (int i = 0; i < 3; i++) {
    best = multiples[i][i] > multiples[best][best] ? i : best;
  }
  const float *q = multiples[best];
  float scale = GZ_ROTATION_LENGTH / sqrtf(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
  for (int i = 0; i < 4; i++) {
    rotation[i] = (int16_t)((int)(q[i] * scale + 32768.5f) - 32768);
  }
}
