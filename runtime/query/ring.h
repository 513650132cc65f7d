// A spin keeps each point's distance from its axis, which settles a shaft in a bore at once.
#ifndef GZ_QUERY_RING_H
#define GZ_QUERY_RING_H

#include "query/passage.h"

typedef struct gz_ring {
  double inner, outer;
} gz_ring;

/// The distances from the passage's spindle at which each triangle of a leaf may be during the
/// span. Like gz_advance, they depend on the triangle and the span alone.
typedef struct gz_leaf_rings {
  uint64_t span_number;
  uint32_t leaf;
  gz_ring all, each[GRAZE_LEAF_TRIANGLES];
} gz_leaf_rings;

/// Those of one body's latest leaves: in a bore, each meets dozens of others.
typedef struct gz_ring_memo {
  gz_leaf_rings entries[128];
} gz_ring_memo;

/// They last until the memo's next use.
const gz_leaf_rings *gz_rings_of(gz_ring_memo *memo, const gz_passage *passage,
                                 const gz_mover *mover, uint32_t leaf);

static inline double gz_ring_gap(gz_ring a, gz_ring b) {
  return gz_max(a.inner - b.outer, b.inner - a.outer);
}

#endif
