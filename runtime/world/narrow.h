// The narrow phase: a meeting for each pair that needs a look, and the threads that take it.
#ifndef GZ_WORLD_NARROW_H
#define GZ_WORLD_NARROW_H

#include "grid/index.h"
#include "world/contact.h"
#include "world/pairs.h"

typedef enum gz_touch {
  GZ_APART,
  GZ_QUIET, ///< in a contact that a rule allows
  GZ_LOUD,
} gz_touch;

/// One pair of bodies in one step.
typedef struct gz_meeting {
  gz_body *a, *b;  ///< a was spawned first; equal for self-collision
  gz_pair *before; ///< as the last step left them, or NULL
  gz_verdict verdict;
  bool outdated; ///< `before` may no longer hold
  bool tested;   ///< it is outdated, and neither its boxes nor a rule keep it apart

  // What was found.
  uint8_t touch, kind;
  uint16_t examiner;
  uint32_t hit_count;
  size_t first_hit; ///< in that examiner's walker
  gz_hint hint;
  graze_contact *contact; ///< a reference, if it is outdated and loud
} gz_meeting;

/// One thread's memory, beside its walker.
typedef struct gz_examiner {
  _Alignas(GZ_CACHE_LINE) gz_walker *walker;
  uint16_t index;
  int threads; ///< that one of its pairs may be split over, with the walkers after its own
} gz_examiner;

typedef struct gz_narrow {
  gz_item_pairs keys;            ///< of ranks
  GZ_ARRAY(gz_meeting) meetings; ///< in spawn order
  gz_item_pairs unbuilt;         ///< the addresses of trees
  gz_walker *walkers;
  gz_examiner *examiners;
  // Of the pass in hand.
  graze_detail detail;
  int64_t step;
} gz_narrow;

graze_status gz_narrow_init(gz_narrow *narrow, int threads);
void gz_narrow_free(gz_narrow *narrow, int threads);

/// Fills narrow->meetings for the bodies as they stand, at `step`. Those that are left out have
/// not changed since the last step; with `every_contact`, none of them is in contact.
graze_status gz_narrow_run(graze_world *world, int64_t step, graze_detail detail,
                           bool every_contact);

/// Recycles the contacts that nothing has taken from the meetings.
void gz_narrow_finish(graze_world *world);

/// Builds the body's tree if need be, and counts it.
graze_status gz_prepare_tree(graze_world *world, gz_body *body);

// examine.c

/// Fills in what is found about a tested meeting. Any thread may call it.
graze_status gz_examine(const graze_world *world, gz_examiner *examiner, gz_meeting *meeting);

/// Makes the contact of a loud meeting.
graze_status gz_record_contact(graze_world *world, gz_meeting *meeting);

#endif
