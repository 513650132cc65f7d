// The narrow phase: a meeting for each pair that needs a look, and the threads that take it.
#ifndef GZ_WORLD_NARROW_H
#define GZ_WORLD_NARROW_H

#include "grid/index.h"
#include "world/contact.h"
#include "world/meeting.h"

enum {
  /// A pair whose smaller body has this many triangles is worth splitting over threads.
  GZ_LARGE_BODY = 1000,
};

typedef struct gz_narrow {
  gz_item_pairs keys;            ///< of ranks
  GZ_ARRAY(gz_meeting) meetings; ///< in spawn order
  gz_item_pairs unbuilt;         ///< the addresses of trees
  GZ_ARRAY(gz_nearness) nearnesses;
  gz_walker *walkers;
  gz_examiner *examiners;
  // Of the pass in hand.
  graze_detail detail;
  int64_t step;
} gz_narrow;

graze_status gz_narrow_init(gz_narrow *narrow, int threads);
void gz_narrow_free(gz_narrow *narrow, int threads);

/// Fills narrow->meetings for the bodies as they stand, at `step`. Those that are left out have
/// not changed since the last step. With `every_contact` none of them is in contact, and
/// clearances are not measured.
graze_status gz_narrow_run(graze_world *world, int64_t step, graze_detail detail,
                           bool every_contact);

/// Recycles the contacts that nothing has taken from the meetings.
void gz_narrow_finish(graze_world *world);

/// Builds the body's tree if need be, and counts it.
graze_status gz_prepare_tree(graze_world *world, gz_body *body);

// arrange.c

/// Lists the meetings of gz_narrow_run, and the trees that they lack.
graze_status gz_arrange_meetings(graze_world *world, bool every_contact);

// record.c

/// Makes the contact of a loud or fleeting meeting. If this fails, the meeting may still hold it.
graze_status gz_record_contact(graze_world *world, gz_meeting *meeting);

#endif
