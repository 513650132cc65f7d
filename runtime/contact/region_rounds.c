// Facets lie within the round part that they draw, so a depth beneath them is short by up to their
// sag, and a brush has none. Here each element is measured beneath the true part.
#include "contact/region_query.h"
#include "query/round/elements.h"
#include "query/round/under.h"

/// Where a pair is in a sorted list, or would be.
static size_t place_of(const gz_region_pairs *found, uint64_t key) {
  size_t place = 0;
  while (place < found->count && gz_pair_key(found->items[place].a, found->items[place].b) < key) {
    place++;
  }
  return place;
}

/// A triangle that stands for an element at a point, since a part may be in several regions.
static uint32_t triangle_at(const gz_region_query *query, const gz_instance *const both[2],
                            int side, const gz_element *element, graze_vec3 point) {
  return element->part && query->sets[side]->cuts_round
             ? gz_drawn_triangle(both[side], element->part, point)
             : element->triangle;
}

static graze_status measure_element(gz_region_query *query, const gz_instance *const both[2],
                                    int side, const gz_element *part, uint32_t id) {
  gz_region_pairs *found = &query->memory->sorter.found;
  gz_element element;
  gz_place_element(&element, both[!side], id);
  double size = gz_smaller_size(both[0], both[1]);
  gz_round_tolerance tolerance = gz_tolerance_of(&part->piece, &element.piece, size, 0);
  bool cut = query->sets[0]->cuts_round || query->sets[1]->cuts_round;
  gz_piece_gap near = {0};
  GZ_TRY(cut ? gz_pieces_distance(&part->piece, &element.piece, tolerance, &near) : GRAZE_OK);
  uint32_t own = triangle_at(query, both, side, part, near.on_b),
           other = triangle_at(query, both, !side, &element, near.on_b);
  uint64_t key = side ? gz_regions_of(query, other, own) : gz_regions_of(query, own, other);
  size_t place = place_of(found, key);
  bool listed = place < place_of(found, key + 1);
  double known = listed ? found->items[place].depth : 0,
         allowed = gz_allowance_of(query, key).depth;
  if (query->accuracy == INFINITY && (allowed == INFINITY || known > allowed)) {
    return GRAZE_OK;
  }
  gz_round_depth under = {known, .tolerance = query->pair->tolerance};
  GZ_TRY(gz_search_under_round(&under, &part->placed, &element.piece, size));
  if (under.depth <= known) {
    return GRAZE_OK;
  }
  if (!listed) {
    GZ_TRY(cut ? GRAZE_OK : gz_pieces_distance(&part->piece, &element.piece, tolerance, &near));
    GZ_TRY(GZ_RESERVE(found, found->count + 1));
    graze_region_pair *pair = &found->items[place];
    memmove(pair + 1, pair, (found->count++ - place) * sizeof *pair);
    *pair = (graze_region_pair){(uint32_t)(key >> 32), (uint32_t)key, .a_enters = side == 1,
                                .point = near.on_b, .crosses = true};
  }
  // The deepest point may be in another region, so this one gains only what its facets can lack.
  double sags = both[0]->tree->mesh->sag + both[1]->tree->mesh->sag;
  found->items[place].depth = cut ? gz_min(under.depth, known + sags) : under.depth;
  return GRAZE_OK;
}

graze_status gz_measure_beneath_rounds(gz_region_query *query, const gz_frozen_pair *frozen) {
  const gz_instance *const both[2] = {frozen->a, frozen->b};
  for (int side = 0; side < 2; side++) {
    const gz_round_parts *parts = both[side]->solid ? gz_round_parts_of(both[side]) : NULL;
    for (uint32_t i = 0; parts && i < parts->count; i++) {
      gz_element part;
      gz_place_part(&part, &parts->parts[i], &both[side]->transform);
      gz_element_iterator elements;
      gz_elements_begin(&elements, both[!side], GZ_ALL_ELEMENTS, gz_box_height, &part.placed);
      for (uint32_t id; gz_elements_next(&elements, 0, &id);) {
        GZ_TRY(measure_element(query, both, side, &part, id));
      }
    }
  }
  return GRAZE_OK;
}
