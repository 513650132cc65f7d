// Splitting a triangle into convex pieces that no other surface crosses: a binary space partition
// by the segments in which that surface meets it.
#ifndef GZ_QUERY_SOLID_SPLIT_H
#define GZ_QUERY_SOLID_SPLIT_H

#include "base/memory.h"
#include "geometry/convex.h"
#include "graze/contact.h"

typedef struct gz_split_task {
  gz_convex polygon;
  size_t first, end; ///< the segments that may cross it
} gz_split_task;

/// All zeros is a new one, and it may be reused.
typedef struct gz_splitter {
  gz_face face;
  GZ_ARRAY(graze_segment) segments;
  GZ_ARRAY(gz_split_task) tasks;
  GZ_ARRAY(gz_convex) pieces;
} gz_splitter;

void gz_splitter_free(gz_splitter *splitter);

/// The triangle must have an area.
static inline void gz_split_begin(gz_splitter *splitter, const gz_face *face) {
  splitter->face = *face;
  splitter->segments.count = 0;
}

/// Adds the line where a triangle meets the face, if it does. Corners within `flush` of the face's
/// plane count as in it. A triangle that lies in the plane adds nothing: in a closed surface, its
/// neighbours give its outline.
graze_status gz_split_by(gz_splitter *splitter, const gz_triangle *triangle, double flush);

/// Leaves the pieces in `pieces`. A cut that would part no more than `noise` is not made.
graze_status gz_split_finish(gz_splitter *splitter, double noise);

#endif
