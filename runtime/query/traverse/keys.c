// Lists of pair keys.
#include "base/sort.h"
#include "query/traverse/context.h"

graze_status gz_sort_unique(gz_key_list *keys, gz_key_list *spare) {
  if (keys->count < 2) {
    return GRAZE_OK;
  }
  GZ_TRY(GZ_RESERVE(spare, keys->count));
  gz_sort_keys(keys->items, spare->items, keys->count);
  size_t kept = 1;
  for (size_t i = 1; i < keys->count; i++) {
    keys->items[kept] = keys->items[i];
    kept += keys->items[i] != keys->items[kept - 1];
  }
  keys->count = kept;
  return GRAZE_OK;
}
