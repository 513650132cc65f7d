// The deepest points of the regions of one surface beneath a patch of another.
#ifndef GZ_CONTACT_BURIAL_PEAKS_H
#define GZ_CONTACT_BURIAL_PEAKS_H

#include "contact/burial.h"
#include "geometry/convex.h"

/// The deepest point so far of one region beneath another.
typedef struct gz_burial_peak {
  uint32_t own, other, triangle;
  int side;
  double depth;
  graze_vec3 point;
  graze_bounds bounds;
  bool climbed;
} gz_burial_peak;

/// A part of a triangle, that holds all of it which is buried.
typedef struct gz_buried_part {
  uint32_t triangle;
  uint32_t near; ///< a face of the patch
  gz_convex polygon;
} gz_buried_part;

typedef struct gz_burial {
  gz_placed_surface *own, *other;
  uint32_t side; ///< of the contact, that `own` is
  gz_patch_query patch;
  bool folded;
  int material; ///< see gz_material_side
  uint32_t stamp;
  gz_burial_memory *memory;
  const gz_burial_goal *goal;
} gz_burial;

/// NULL if there is none yet.
gz_burial_peak *gz_find_peak(const gz_burial *burial, uint32_t own, uint32_t other, int side);

/// As the goal has it.
double gz_allowed_burial(const gz_burial *burial, uint32_t own, uint32_t other);

/// Applies the goal's `lenience` to the foot of a buried point.
void gz_prefer_allowed_region(const gz_burial *burial, uint32_t own, graze_vec3 point,
                              gz_patch_foot *foot);

/// A point that is no deeper than `floor` may be given no side.
gz_patch_foot gz_probe_burial(gz_burial *burial, uint32_t triangle, graze_vec3 point, double floor);

graze_status gz_note_burial(gz_burial *burial, uint32_t triangle, graze_vec3 point,
                            gz_patch_foot foot);

/// Improves a peak by a pattern search in its triangle.
void gz_climb_peak(gz_burial *burial, gz_burial_peak *top);

// burial_cells.c

/// Sets the memory's `regions`, and makes room for their depths.
graze_status gz_list_patch_regions(const gz_burial *burial);

/// Searches the memory's `parts` and `buried` triangles for what the peaks so far have missed.
/// The patch must be of a solid, and no fold.
graze_status gz_search_buried_cells(gz_burial *burial, const gz_region_pairs *found);

#endif
