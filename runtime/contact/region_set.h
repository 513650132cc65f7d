// One body's regions.
#ifndef GZ_CONTACT_REGION_SET_H
#define GZ_CONTACT_REGION_SET_H

#include "graze/regions.h"

typedef struct gz_region_extent {
  graze_bounds bounds; ///< at rest
  uint32_t anchors[3]; ///< vertices that lie far apart, and out of line
} gz_region_extent;

/// One block, for gz_free.
typedef struct gz_region_set {
  uint32_t count, filled; ///< all, and those that have triangles
  uint32_t serial; ///< 0 for the shells of a body that was given no regions; else the world's count
  bool cuts_round; ///< some round part is in several
  char **names;    ///< NULL if they are the shells
  gz_region_extent *extents;
  uint32_t *of_triangle;
  uint32_t *vertex_starts, *vertices; ///< those of each region's triangles, region after region
} gz_region_set;

/// Without def->regions, each shell is one.
graze_status gz_region_set_create(graze_mesh *mesh, const graze_regions_def *def,
                                  gz_region_set **set);

static inline bool gz_region_has_triangles(const gz_region_set *set, uint32_t region) {
  return set->vertex_starts[region] < set->vertex_starts[region + 1];
}

/// Whether a region's name matches a glob. NULL matches all.
bool gz_region_matches(const gz_region_set *set, uint32_t region, const char *glob);

#endif
