// Failing: a status for the caller, and a message in graze_last_error().
#ifndef GZ_BASE_STATUS_H
#define GZ_BASE_STATUS_H

#include <assert.h>

#include "graze/core.h"

/// Returns from the calling function if `call` fails.
#define GZ_TRY(call)                                                                               \
  do {                                                                                             \
    graze_status gz_tried = (call);                                                                \
    if (gz_tried != GRAZE_OK) {                                                                    \
      return gz_tried;                                                                             \
    }                                                                                              \
  } while (0)

static inline graze_status gz_out_of_memory(void) {
  graze_fail(GRAZE_ERROR_MEMORY, "out of memory");
  return GRAZE_ERROR_MEMORY;
}

/// Fails while graze_set_interrupted is on. Loops that may run for long call it now and then.
graze_status gz_check_interrupt(void);

#endif
