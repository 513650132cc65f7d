// A contact's normal, chosen among those of its faces.
#ifndef GZ_QUERY_NORMAL_H
#define GZ_QUERY_NORMAL_H

#include "query/manifold.h"

/// Unit, from a to b. `point` is the contact's.
graze_status gz_contact_normal(const gz_contact_faces *faces, const graze_segment *segments,
                               graze_vec3 point, graze_vec3 *normal);

#endif
