// Two triangles that share a corner or an edge always touch. They meet beyond it just when some
// parts of theirs that share nothing do, and those can be tested like any two triangles.
#ifndef GZ_QUERY_SELF_FEATURES_H
#define GZ_QUERY_SELF_FEATURES_H

#include <stdint.h>

enum {
  GZ_MAX_FEATURE_PAIRS = 4
};

/// The corners of two triangles. An edge or a corner is a triangle that repeats some.
typedef struct gz_feature_pair {
  uint32_t corners[2][3];
} gz_feature_pair;

/// Lists those parts, and gives their count. Two corners are shared if their `names` are equal.
/// Two copies of one triangle stay whole.
int gz_unshared_features(const gz_feature_pair *triangles, const gz_feature_pair *names,
                         gz_feature_pair features[GZ_MAX_FEATURE_PAIRS]);

#endif
