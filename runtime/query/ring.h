// A spin keeps each point's distance from its axis, which settles a shaft in a bore at once.
#ifndef GZ_QUERY_RING_H
#define GZ_QUERY_RING_H

#include "query/passage.h"

typedef struct gz_ring {
  double inner, outer;
} gz_ring;

/// The distances from the passage's spindle at which a triangle of one of its bodies may be during
/// the span. Like gz_advance, it depends on the triangle and the span alone.
gz_ring gz_ring_of(const gz_passage *passage, const gz_mover *mover, uint32_t triangle);

static inline double gz_ring_gap(gz_ring a, gz_ring b) {
  return gz_max(a.inner - b.outer, b.inner - a.outer);
}

#endif
