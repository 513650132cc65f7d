// How two instances are in contact at one moment: their surfaces meet, or one holds a piece of the
// other.
#ifndef GZ_QUERY_TOUCH_H
#define GZ_QUERY_TOUCH_H

#include "query/overlap/collide.h"

typedef struct gz_touch {
  const uint64_t *pairs; ///< the triangles that meet, as keys
  size_t count;
  bool inside;     ///< none do, but a piece of one is within the other
  bool a_is_inner; ///< with `inside`
} gz_touch;

static inline bool gz_touches(const gz_touch *touch) {
  return touch->count > 0 || touch->inside;
}

/// The touch that some pairs of faces stand for, which are all of triangles or all have a cap. What
/// meets a cap is reaching inside.
gz_touch gz_touch_of_faces(const gz_instance *a, const gz_instance *b, const uint64_t *pairs,
                           size_t count);

/// Whether it has been shrunk to one point, as models hide a part, so that it meets nothing: at the
/// end of its motion, or with `at_start` at the start.
bool gz_is_hidden(const gz_instance *instance, bool at_start);

/// Whether that is so of either, at either end of their motion.
static inline bool gz_either_hides(const gz_instance *a, const gz_instance *b) {
  return gz_is_hidden(a, false) || gz_is_hidden(b, false) || gz_is_hidden(a, true) ||
         gz_is_hidden(b, true);
}

/// The pairs last until the first context's next use. With a equal to b, it is how that one meets
/// itself.
__attribute__((nonnull)) graze_status gz_find_touch(gz_context *contexts, int threads,
                                                    const gz_instance *a, const gz_instance *b,
                                                    graze_detail detail, gz_warm_start *warm,
                                                    gz_touch *touch);

/// The same, for two surfaces that are known to be apart.
graze_status gz_find_touch_inside(gz_context *context, const gz_instance *a, const gz_instance *b,
                                  gz_touch *touch);

#endif
