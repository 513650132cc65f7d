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

typedef struct gz_burial_probe {
  graze_vec3 point;
  gz_patch_foot foot;
} gz_burial_probe;

/// The share by which a depth that is asked for by itself may be short.
#define GZ_FINEST_ACCURACY 0x1p-10

/// How closely the insides of triangles are searched.
typedef struct gz_burial_goal {
  double size;
  /// The share by which a depth past its allowance may be short; infinity if any such will do.
  double accuracy;
  /// A point that is too deep for its nearest region goes to one that allows it, if that is no
  /// farther by this share.
  double lenience;
  /// Negative for a pair that is not allowed, as all are with NULL.
  double (*allowance)(void *data, uint32_t a, uint32_t b);
  void *data;
} gz_burial_goal;

/// A rival may be left out if its lead is more than this share of the size.
#define GZ_GREATEST_LEAD 0x1p-3

/// Two regions whose depth would jump, if a buried point came to be nearest to one of them.
typedef struct gz_burial_rival {
  uint32_t a, b;
  double lead; ///< about how far that point must move, to be so and past their allowance
} gz_burial_rival;

/// All zeros is a new one.
typedef struct gz_burial_memory {
  GZ_ARRAY(gz_burial_mark) marks; ///< of the welded vertices
  gz_node_list queues[2];         ///< behind the patch, and before it
  GZ_ARRAY(struct gz_burial_peak) peaks;
  GZ_ARRAY(struct gz_burial_seed) seeds;

  // For the search within triangles.
  GZ_ARRAY(gz_burial_probe) probes; ///< of the vertices that are marked
  gz_node_list buried;              ///< the triangles whose corners all are
  GZ_ARRAY(struct gz_buried_part) parts;
  GZ_ARRAY(struct gz_burial_cell) cells;
  gz_node_list regions;             ///< of the patch
  GZ_ARRAY(double) known, levels;   ///< depths beneath those, by their numbers
  GZ_ARRAY(gz_burial_rival) rivals; ///< as of the last measurement
  bool has_unknown_rivals;          ///< in a sheet or a fold, where none is looked for
} gz_burial_memory;

void gz_burial_memory_free(gz_burial_memory *memory);

/// Appends what is buried at each crossing; a pair of regions may come several times. For a body's
/// contact with itself, the two surfaces are one. Without a goal, depths are only rough.
graze_status gz_measure_burial(gz_burial_memory *memory, const gz_burial_goal *goal,
                               gz_placed_surface *a, gz_placed_surface *b,
                               const graze_triangle_pair *pairs, const graze_segment *segments,
                               size_t count, gz_region_pairs *found);

#endif
