// Forward kinematics in floats, a pose in each lane.
#ifndef GZ_ROBOT_CHECK_POSE_LANES_H
#define GZ_ROBOT_CHECK_POSE_LANES_H

#include "base/simd_double.h"
#include "robot/check/filter.h"

GZ_INLINE gz_pose_lanes gz_splat_pose(const gz_float_pose *pose) {
  gz_pose_lanes lanes;
  GZ_UNROLL
  for (int i = 0; i < 12; i++) {
    lanes.rows[i / 4][i % 4] = gz_splat(pose->rows[i / 4][i % 4]);
  }
  return lanes;
}

GZ_INLINE gz_float_pose gz_pose_of_lane(const gz_pose_lanes *lanes, int lane) {
  gz_float_pose pose;
  GZ_UNROLL
  for (int i = 0; i < 12; i++) {
    pose.rows[i / 4][i % 4] = ((const float *)&lanes->rows[i / 4][i % 4])[lane];
  }
  return pose;
}

/// `inner`, then `outer`.
GZ_INLINE void gz_compose_lanes(const gz_pose_lanes *outer, const gz_float_pose *inner,
                                gz_pose_lanes *result) {
  GZ_UNROLL
  for (int row = 0; row < 3; row++) {
    gz_f8 x = outer->rows[row][0], y = outer->rows[row][1], z = outer->rows[row][2];
    gz_f8 position = outer->rows[row][3];
    GZ_UNROLL
    for (int column = 0; column < 4; column++) {
      gz_f8 sum =
          x * inner->rows[0][column] + y * inner->rows[1][column] + z * inner->rows[2][column];
      result->rows[row][column] = column == 3 ? sum + position : sum;
    }
  }
}

/// Column `column` of `pose`, in the frame of `frame`. The last column is a point.
GZ_INLINE void gz_column_within(const gz_pose_lanes *frame, const gz_pose_lanes *pose, int column,
                                gz_f8 result[3]) {
  gz_f8 v[3];
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    v[i] = column == 3 ? pose->rows[i][3] - frame->rows[i][3] : pose->rows[i][column];
  }
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    result[i] = frame->rows[0][i] * v[0] + frame->rows[1][i] * v[1] + frame->rows[2][i] * v[2];
  }
}

GZ_INLINE gz_f8 gz_narrow_lanes(gz_d4 low, gz_d4 high) {
  return gz_join(gz_narrow_doubles(low), gz_narrow_doubles(high));
}

/// Of so many whole turns, below 2⁵¹, to within 8 · 2⁻²⁴: Taylor series at half the angle.
GZ_INLINE void gz_sin_cos_lanes(const double turns[GZ_LANES], gz_f8 *sine, gz_f8 *cosine) {
  gz_d4 low = gz_load_doubles(turns), high = gz_load_doubles(turns + 4);
  // Adding 1.5 · 2⁵² rounds to a whole number.
  gz_f8 x = gz_narrow_lanes((low - ((low + 0x1.8p52) - 0x1.8p52)) * M_PI,
                            (high - ((high + 0x1.8p52) - 0x1.8p52)) * M_PI);
  gz_f8 square = x * x, s = gz_splat(1.0f / 6227020800), c = gz_splat(1.0f / 479001600);
  const float sine_terms[] = {-1.0f / 39916800, 1.0f / 362880, -1.0f / 5040,
                              1.0f / 120,       -1.0f / 6,     1};
  const float cosine_terms[] = {-1.0f / 3628800, 1.0f / 40320, -1.0f / 720, 1.0f / 24, -0.5f, 1};
  GZ_UNROLL
  for (int i = 0; i < 6; i++) {
    s = s * square + sine_terms[i];
    c = c * square + cosine_terms[i];
  }
  s *= x;
  *sine = (s + s) * c;
  *cosine = c * c - s * s;
}

/// A joint's frame in the fixed one, given its parent's.
GZ_INLINE void gz_place_frame(const gz_joint_frame *frame, const gz_pose_lanes *parent,
                              const double amounts[GZ_LANES], gz_pose_lanes *pose) {
  gz_pose_lanes origin;
  gz_compose_lanes(parent, &frame->place, &origin);
  if (frame->slides) {
    gz_f8 length = gz_narrow_lanes(gz_load_doubles(amounts), gz_load_doubles(amounts + 4));
    GZ_UNROLL
    for (int row = 0; row < 3; row++) {
      origin.rows[row][3] += origin.rows[row][2] * length;
    }
  } else {
    gz_f8 sine, cosine;
    gz_sin_cos_lanes(amounts, &sine, &cosine);
    GZ_UNROLL
    for (int row = 0; row < 3; row++) {
      gz_f8 x = origin.rows[row][0], y = origin.rows[row][1];
      origin.rows[row][0] = x * cosine + y * sine;
      origin.rows[row][1] = y * cosine - x * sine;
    }
  }
  GZ_UNROLL
  for (int i = 0; i < 12; i++) {
    pose->rows[i / 4][i % 4] = origin.rows[i / 4][i % 4];
  }
}

#endif
