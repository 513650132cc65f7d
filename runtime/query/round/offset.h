// Proving that a contact is shallow. Move a round part's surface by at most some depth, and let the
// other body miss what results: then no point of both is deeper than that in either.
#ifndef GZ_QUERY_ROUND_OFFSET_H
#define GZ_QUERY_ROUND_OFFSET_H

#include "query/round/elements.h"

typedef enum gz_offset_kind {
  GZ_ERODED,
  // A cylinder's rim limits its erosion, so its side and its ends are also moved alone.
  GZ_NARROWED,
  GZ_SHORTENED, ///< a cone is moved away from its base instead
  GZ_DILATED,   ///< a hollow part, for a contact from within
  GZ_OFFSET_KINDS,
} gz_offset_kind;

typedef struct gz_offset {
  gz_offset_kind kind;
  double depth;
} gz_offset;

/// Whether that kind differs from GZ_ERODED for this part.
bool gz_offset_applies(gz_offset_kind kind, const gz_round *round, bool solid);

gz_round gz_offset_round(const gz_round *round, bool solid, gz_offset offset);

/// Whether a solid has a middle so near its surface that a body can pass through there, and still
/// miss an offset by `depth`.
bool gz_offset_may_lose_middle(const gz_round *round, double depth);

/// A round shape in the world, and the elements of another body that it is to meet.
typedef struct gz_round_overlap {
  gz_context *context;
  bool solid; ///< the round shape
  const gz_instance *other;
  gz_element_kinds kinds;
  double size; ///< for gz_tolerance_of
} gz_round_overlap;

/// Whether a point is in those elements, if the body is solid.
graze_status gz_other_holds(const gz_round_overlap *overlap, graze_vec3 point, bool *holds);

/// Whether the two are sure to have no point in common.
graze_status gz_round_misses(const gz_round_overlap *overlap, const gz_round *round, bool *misses);

/// Whether any kind of offset shows that the contact is within `depth`.
graze_status gz_round_is_shallow(const gz_round_overlap *overlap, const gz_round *round,
                                 double depth, bool *shallow);

/// Whether one offset of all the round parts misses. Where two of them meet, it moves a's.
graze_status gz_offset_misses(gz_context *context, const gz_instance *a, const gz_instance *b,
                              gz_offset offset, bool *misses);

/// The first fraction at which that offset touches the other body's surface, or infinity.
graze_status gz_sweep_offset(gz_context *context, const gz_instance *a, const gz_instance *b,
                             gz_offset offset, gz_interval interval, double *fraction);

#endif
