// Where no depth counts, and a sweep has shown that no further pair meets, a sample can only show
// that the same pairs still cross. Two triangles for each show that too, with no search.
#include "contact/region_query.h"
#include "geometry/neighbours.h"

typedef struct moment {
  const gz_instance *instances[2];
  gz_transform transforms[2];
  double fraction;
  const uint32_t *welded; ///< for a body against itself
} moment;

static bool triangles_cross(const moment *now, graze_triangle_pair pair) {
  gz_triangle placed[2];
  uint32_t ids[2][3];
  for (int side = 0; side < 2; side++) {
    const gz_instance *own = now->instances[side];
    uint32_t triangle = side ? pair.b : pair.a;
    placed[side] = gz_transform_triangle(&now->transforms[side],
                                         gz_instance_triangle(own, triangle, now->fraction));
    for (size_t k = 0; now->welded && k < 3; k++) {
      ids[side][k] = now->welded[own->tree->mesh->indices[3 * (size_t)triangle + k]];
    }
  }
  return now->welded ? gz_neighbours_intersect(&placed[0], ids[0], &placed[1], ids[1])
                     : gz_triangles_intersect(&placed[0], &placed[1]);
}

static graze_status place_moment(const gz_swept_pair *pair, double fraction, moment *now) {
  const gz_topology *topology = NULL;
  GZ_TRY(pair->a == pair->b ? gz_mesh_topology(pair->a->tree->mesh, &topology) : GRAZE_OK);
  *now = (moment){
      {pair->a, pair->b}, .fraction = fraction, .welded = topology ? topology->welded : NULL};
  for (int side = 0; side < 2; side++) {
    graze_pose pose;
    GZ_TRY(gz_instance_pose(now->instances[side], fraction, &pose));
    now->transforms[side] = gz_transform_of(pose);
  }
  return GRAZE_OK;
}

graze_status gz_sample_by_witnesses(gz_region_query *query, const gz_region_states *states,
                                    gz_region_sample *sample) {
  gz_region_memory *memory = query->memory;
  moment now;
  GZ_TRY(place_moment(query->pair, sample->fraction, &now));
  GZ_TRY(GZ_RESERVE(&memory->overlaps, memory->overlaps.count + states->count));
  gz_region_overlap_list pairs = {&memory->overlaps.items[memory->overlaps.count], states->count,
                                  states->count};
  size_t unproved = 0;
  for (size_t i = 0; i < states->count; i++) {
    const gz_region_overlap *last = &states->items[i].overlap;
    bool crosses = last->has_witness && triangles_cross(&now, last->witness);
    pairs.items[i] = (gz_region_overlap){last->key, GZ_CROSSES, .bend = INFINITY,
                                         .has_witness = crosses, .witness = last->witness};
    unproved += !crosses;
  }
  for (size_t i = 0; unproved > 0 && i < memory->pairs.count; i++) {
    graze_triangle_pair witness = memory->pairs.items[i];
    gz_region_overlap *own =
        gz_find_in_region_overlaps(&pairs, gz_regions_of(query, witness.a, witness.b));
    if (own && !own->has_witness && triangles_cross(&now, witness)) {
      own->has_witness = true;
      own->witness = witness;
      unproved--;
    }
  }
  if (unproved == 0) {
    sample->taken = true;
    sample->first = memory->overlaps.count;
    sample->end = memory->overlaps.count += states->count;
  }
  return GRAZE_OK;
}
