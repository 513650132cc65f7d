// Choosing a box's axes. The benchmark's C++ uses it too, which can't include a tree's atomics.
#ifndef GZ_TREE_AXES_H
#define GZ_TREE_AXES_H

#include "graze/core.h"

/// The eigenvectors of a symmetric matrix, which is used up, as the rows of a rotation.
void gz_principal_axes(float matrix[3][3], float axes[3][3]);

/// The node rotation nearest to the one whose axes are these, in this right-handed order.
void gz_quantize_rotation(const float x[3], const float y[3], const float z[3],
                          int16_t rotation[4]);

#endif
