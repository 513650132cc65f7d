// The pairs of faces that a sweep heeds.
#ifndef GZ_QUERY_CCD_FACE_FILTER_H
#define GZ_QUERY_CCD_FACE_FILTER_H

#include "mesh/round_parts.h"
#include "query/traverse/context.h"

enum {
  GZ_FACE_CLASSES = 64
};

/// Side 0 is the sweep's a, and side 1 its b.
typedef struct gz_face_filter {
  bool (*takes)(const void *data, uint32_t face_a, uint32_t face_b);
  /// Classes let a search pass over many faces at once.
  unsigned (*class_of)(const void *data, int side, uint32_t face);
  const void *data;
  /// For each side and class, a bit for each class of the other side with which it may be taken.
  const uint64_t (*partners)[GZ_FACE_CLASSES];
  uint64_t serial; ///< it changes whenever the classes of a's faces do

  // For a sweep of only a body's caps, or only its flat triangles, which have their own numbers.
  uint32_t first_faces[2];
  const gz_round_parts *flat_of[2];
} gz_face_filter;

static inline uint32_t gz_filtered_face(const gz_face_filter *filter, int side, uint32_t id) {
  return filter->flat_of[side] ? gz_triangle_of_flat(filter->flat_of[side], id)
                               : filter->first_faces[side] + id;
}

static inline unsigned gz_class_of(const gz_face_filter *filter, int side, uint32_t id) {
  return filter->class_of(filter->data, side, gz_filtered_face(filter, side, id));
}

/// NULL takes all.
static inline bool gz_takes_faces(const gz_face_filter *filter, uint32_t a, uint32_t b) {
  return !filter || filter->takes(filter->data, gz_filtered_face(filter, 0, a),
                                  gz_filtered_face(filter, 1, b));
}

#endif
