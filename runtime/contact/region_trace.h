// The times in which each pair of regions is reported: it meets, and deeper than it may.
#ifndef GZ_CONTACT_REGION_TRACE_H
#define GZ_CONTACT_REGION_TRACE_H

#include "contact/region_query.h"

typedef struct gz_region_trace {
  gz_region_query *query; ///< begun
  gz_region_history *history;
  bool resumes; ///< the history is of the interval's very start, under the same rules
  bool jumped;  ///< unless it resumes: they may have come to be as they start without moving there
  bool at_impact; ///< or else their surfaces have only just met
  bool measures;  ///< depths count: some allowance is finite, or the greatest are wanted
  bool peaks;     ///< the greatest are wanted
  bool is_first;  ///< it is a run's first moment, whose depths are wanted too
  /// Whether any pair is reported: given for the start, and left as it is at the end.
  bool reported;
  /// Called when that changes; optional. It may use the context, and set `stopped`.
  graze_status (*change)(struct gz_region_trace *trace, double fraction);
  void *data;
  bool stopped;
} gz_region_trace;

/// For an interval through which the bodies are in contact, and no motion jumps.
graze_status gz_trace_regions(gz_region_trace *trace, gz_interval interval);

/// For a trace that resumes, through the whole of a piece whose vertices stray. If nothing can
/// change in it even so, this moves the history on to its end.
graze_status gz_pass_steady_regions(gz_region_trace *trace, bool *steady);

/// Ends all that is reported, at a fraction of the step.
graze_status gz_end_region_spans(gz_region_history *history, double fraction);

#endif
