// The greatest depth of each pair of regions, with no times of contact. See GRAZE_FOLLOW_MAXIMA.
#ifndef GZ_CONTACT_REGION_MAXIMA_H
#define GZ_CONTACT_REGION_MAXIMA_H

#include "contact/region_query.h"

/// A pair that has met is `reported` from then on, and its span holds its greatest depth. No motion
/// may jump in the interval, but with `jumped` one did just before.
graze_status gz_seek_region_maxima(gz_region_query *query, gz_region_history *history,
                                   gz_interval interval, bool jumped);

#endif
