/// Contacts: counted records of two bodies at one moment. A contact keeps describing that moment,
/// whatever is moved, deformed, removed or destroyed afterwards.
#ifndef GRAZE_CONTACT_H
#define GRAZE_CONTACT_H

#include "graze/tree.h"

/// Names a body of one world. All zeros is no body.
typedef struct graze_body_id {
  uint32_t index;      ///< small, and used again some steps after a removal
  uint32_t generation; ///< the body's place in spawn order, from 1; never used again
} graze_body_id;

/// Details are worked out when first asked for, so one thread at a time may ask.
typedef struct graze_contact graze_contact;

typedef enum graze_contact_kind {
  GRAZE_CONTACT_SURFACE, ///< the surfaces meet
  GRAZE_CONTACT_INSIDE,  ///< they don't, but a piece of one body is within the other
} graze_contact_kind;

typedef struct graze_contact_info {
  graze_body_id a, b; ///< equal for self-collision
  graze_contact_kind kind;
  graze_detail detail;       ///< with GRAZE_DETAIL_ANY, `count` is 0 and asking for details fails
  size_t count;              ///< intersecting triangle pairs
  graze_pose pose_a, pose_b; ///< in the world
} graze_contact_info;

/// Its ends are equal if it is a point.
typedef struct graze_segment {
  graze_vec3 from, to;
} graze_segment;

GRAZE_API graze_contact *graze_contact_retain(graze_contact *contact);
/// Drops a reference. NULL is allowed.
GRAZE_API void graze_contact_release(graze_contact *contact);

GRAZE_API graze_contact_info graze_contact_get_info(const graze_contact *contact);

/// A new reference to the same contact with a and b exchanged: the same point, the opposite normal.
GRAZE_API graze_status graze_contact_reverse(graze_contact *contact, graze_contact **reversed);

/// The intersecting triangle pairs, sorted. The array lasts as long as the contact.
GRAZE_API graze_status graze_contact_triangles(graze_contact *contact,
                                               const graze_triangle_pair **pairs, size_t *count);

/// Where each of those pairs meets, in the same order, in the world. Two triangles that overlap in
/// one plane give the longest chord of the overlap. The array lasts as long as the contact.
GRAZE_API graze_status graze_contact_segments(graze_contact *contact,
                                              const graze_segment **segments, size_t *count);

/// A world point on the contact, near its middle, and the unit normal from a to b. For an inside
/// contact they come from the nearest points of the two surfaces. Either may be NULL.
GRAZE_API graze_status graze_contact_point(graze_contact *contact, graze_vec3 *point,
                                           graze_vec3 *normal);

/// Where that point lies on the rest shape of `body`, which is a or b, in the body's frame.
GRAZE_API graze_status graze_contact_rest_point(graze_contact *contact, graze_body_id body,
                                                graze_vec3 *point);

#endif
