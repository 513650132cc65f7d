// A contact's details, which are worked out when first asked for.
#include "world/contact.h"

static graze_status check_detailed(const graze_contact *contact) {
  if (contact->detail != GRAZE_DETAIL_ALL) {
    return graze_fail(GRAZE_ERROR_ARGUMENT,
                      "the contact was found with detail \"any\", so it has no details");
  }
  return GRAZE_OK;
}

graze_status graze_contact_triangles(graze_contact *contact, const graze_triangle_pair **pairs,
                                     size_t *count) {
  GZ_TRY(check_detailed(contact));
  GZ_TRY(gz_contact_sort(contact));
  *pairs = &contact->hits[0].pair;
  *count = contact->count;
  return GRAZE_OK;
}
