// How far the regions of one surface lie beneath those of another, or of itself.
#ifndef GZ_CONTACT_BURIAL_H
#define GZ_CONTACT_BURIAL_H

#include "contact/placed_surface.h"
#include "graze/regions.h"

typedef GZ_ARRAY(graze_region_pair) gz_region_pairs;

typedef struct gz_burial_mark {
  uint32_t stamp;
  int side;
} gz_burial_mark;

/// All zeros is a new one.
typedef struct gz_burial_memory {
  GZ_ARRAY(gz_burial_mark) marks; ///< of the welded vertices
  gz_node_list queues[2];         ///< behind the patch, and before it
  GZ_ARRAY(struct gz_burial_peak) peaks;
  GZ_ARRAY(struct gz_burial_seed) seeds;
} gz_burial_memory;

void gz_burial_memory_free(gz_burial_memory *memory);

/// Appends what is buried at each crossing; a pair of regions may come several times. For a body's
/// contact with itself, the two surfaces are one.
graze_status gz_measure_burial(gz_burial_memory *memory, const gz_placed_surface *a,
                               const gz_placed_surface *b, const graze_triangle_pair *pairs,
                               const graze_segment *segments, size_t count, gz_region_pairs *found);

#endif
