// The regions of two swept bodies: how they stand at a moment, and how far they move between two.
// A pair of regions is a key, as a pair of triangles is. Within one body, the lower comes first.
#ifndef GZ_CONTACT_REGION_QUERY_H
#define GZ_CONTACT_REGION_QUERY_H

#include "contact/region_set.h"
#include "contact/region_sorting.h"
#include "query/intervals/swept_pair.h"

#define GZ_NOT_ALLOWED (-1.0)
/// The share of the size to which the movement around a change is bisected.
#define GZ_REGION_FINENESS 0x1p-20

/// The depths that a pair of regions may have, from GZ_NOT_ALLOWED to infinity.
typedef struct gz_region_allowance {
  double depth;
  double through; ///< while one passes through the other
} gz_region_allowance;

typedef enum gz_region_overlap_kind {
  GZ_CROSSES,
  GZ_BURIED,  ///< one lies beneath the other, with no crossing of their own
  GZ_TOUCHES, ///< by a sweep, or to within the tolerance
  GZ_PARTED,  ///< a sweep has shown that they touched until just now
} gz_region_overlap_kind;

/// Two regions at one moment.
typedef struct gz_region_overlap {
  uint64_t key;
  gz_region_overlap_kind kind;
  bool a_enters;
  double depth;     ///< 0 unless it was measured
  double bend;      ///< midway between two samples, how far the depth is from their mean
  graze_vec3 point; ///< in the world
  bool through;     ///< one passes through the other, where that voids their allowance
  bool has_witness;
  graze_triangle_pair witness; ///< two of their triangles that cross
} gz_region_overlap;

typedef GZ_ARRAY(gz_region_overlap) gz_region_overlap_list;

/// A time through which two regions are reported, in fractions of the step.
typedef struct gz_region_span {
  double from, to;           ///< -∞ if it goes on from the step before, and ∞ while it lasts
  double depth, deepest;     ///< the greatest, and when that was; -∞ if in an earlier step
  gz_region_overlap overlap; ///< as it began; for maxima, at its deepest
} gz_region_span;

typedef struct gz_region_state {
  gz_region_overlap overlap; ///< as it was last seen
  bool reported;
  gz_region_span span; ///< with `reported`
  // For GRAZE_FOLLOW_MAXIMA.
  double allowed;  ///< as it was when they first came near
  double seen;     ///< the depth at the last sample
  double movement; ///< over the interval in hand
} gz_region_state;

typedef GZ_ARRAY(gz_region_state) gz_region_states;

/// What one interval of time passes on to the next. All zeros is nothing.
typedef struct gz_region_history {
  gz_region_states pairs; ///< sorted
  GZ_ARRAY(gz_region_span) ended;
  double drift; ///< the most that any pair has moved since they were last seen
  double lead;  ///< that of the last sample
} gz_region_history;

/// A displacement that varies with the place: shift + turn (point - origin).
typedef struct gz_affine_field {
  graze_vec3 origin, shift;
  graze_vec3 turn[3]; ///< by rows
} gz_affine_field;

/// How a region moves in an interval: rigidly, but for a residue.
typedef struct gz_region_motion {
  bool known;
  graze_bounds start, swept;
  gz_affine_field rigid;
  double residue; ///< negative until it is needed
} gz_region_motion;

typedef struct gz_region_memory {
  gz_region_sorter sorter;
  GZ_ARRAY(graze_triangle_pair) pairs; ///< those that crossed at the query's last search
  GZ_ARRAY(graze_segment) segments;
  gz_region_overlap_list overlaps; ///< a stack of samples, each sorted
  gz_region_overlap_list touches, partings, vanished;
  GZ_ARRAY(gz_region_motion) motions[2];
  gz_region_states merged;
  gz_region_history history; ///< for a caller that keeps none
} gz_region_memory;

enum {
  GZ_CACHED_ALLOWANCES = 64
};

typedef struct gz_region_query {
  const gz_swept_pair *pair;
  const gz_region_set *sets[2];
  /// NULL allows nothing.
  gz_region_allowance (*allowance)(const void *data, uint32_t a, uint32_t b);
  const void *data;
  gz_interval piece; ///< the part of the step that the pair's fractions are of
  double stray;      ///< how far the vertices of both, together, may leave their straight lines
  double accuracy, lenience; ///< as in gz_burial_goal
  bool buries;               ///< it is enough that one region lies beneath another

  // The rest is set by gz_begin_region_query.
  gz_region_memory *memory;
  uint64_t cached; ///< a bit for each place that is filled
  struct gz_cached_allowance {
    uint64_t key;
    gz_region_allowance allowance;
  } cache[GZ_CACHED_ALLOWANCES];

  // And this by gz_begin_region_movement. It is all in the host's frame.
  gz_interval interval;
  int host;
  gz_transform guest[2];     ///< at each end
  gz_affine_field bulges[2]; ///< the guest's points stray from their chords by the greater of these
  double sag;                ///< and none by more than this
} gz_region_query;

/// The pairs that meet at a moment: a run of the memory's `overlaps`.
typedef struct gz_region_sample {
  double fraction;
  size_t first, end;
  bool taken, measured;
  double width; ///< if it is midway between two others, how far from each
  double lead;  ///< the least of its gz_burial_rival, if it is measured closely
} gz_region_sample;

typedef enum gz_measuring {
  GZ_CROSSINGS_ONLY, ///< but for a body that is inside the other
  GZ_BURIALS,
  GZ_TRUE_DEPTHS,     ///< also fit the depths of two rigid bodies to their own
  GZ_PASSING_THROUGH, ///< also find `through`
} gz_measuring;

// region_sample.c

graze_status gz_begin_region_query(gz_region_query *query);

void gz_region_history_free(gz_region_history *history);

static inline uint32_t gz_region_of(const gz_region_query *query, int side, uint32_t face) {
  const graze_mesh *mesh = (side ? query->pair->b : query->pair->a)->tree->mesh;
  return query->sets[side]->of_triangle[gz_owner_of_face(mesh, face)];
}

static inline uint64_t gz_region_key(const gz_region_query *query, uint32_t a, uint32_t b) {
  return query->pair->a == query->pair->b && a > b ? gz_pair_key(b, a) : gz_pair_key(a, b);
}

static inline uint64_t gz_regions_of(const gz_region_query *query, uint32_t face_a,
                                     uint32_t face_b) {
  return gz_region_key(query, gz_region_of(query, 0, face_a), gz_region_of(query, 1, face_b));
}

gz_region_allowance gz_allowance_of(gz_region_query *query, uint64_t key);

static inline double gz_fraction_of_step(const gz_region_query *query, double fraction) {
  gz_interval piece = query->piece;
  return fraction == 1 ? piece.to : piece.from + fraction * (piece.to - piece.from);
}

/// Pushes the pairs that meet at sample->fraction.
graze_status gz_sample_regions(gz_region_query *query, gz_measuring measuring,
                               gz_region_sample *sample);

/// Adds the overlaps, which are sorted, of the pairs that it lacks. It moves to the stack's top.
graze_status gz_add_region_overlaps(gz_region_query *query, gz_region_sample *sample,
                                    const gz_region_overlap *overlaps, size_t count);

/// For a sample that is midway between the moment of some states and another sample.
void gz_set_bends(const gz_region_query *query, const gz_region_states *from,
                  const gz_region_sample *middle, const gz_region_sample *to);

/// These give NULL for a pair that is not there.
gz_region_overlap *gz_find_region_overlap(const gz_region_query *query,
                                          const gz_region_sample *sample, uint64_t key);
gz_region_overlap *gz_find_in_region_overlaps(const gz_region_overlap_list *sorted, uint64_t key);
gz_region_state *gz_find_region_state(const gz_region_states *states, uint64_t key);

// region_rounds.c

/// Deepens the pairs that the memory's sorter has found, and adds those that no facet shows.
graze_status gz_measure_beneath_rounds(gz_region_query *query, const gz_frozen_pair *frozen);

// region_witness.c

/// Takes the sample if it can show that all these pairs cross then. It has no others, and no
/// points.
graze_status gz_sample_by_witnesses(gz_region_query *query, const gz_region_states *states,
                                    gz_region_sample *sample);

// region_movement.c

/// For an interval of some length, in which no motion jumps.
graze_status gz_begin_region_movement(gz_region_query *query, gz_interval interval);

/// The same for one with no breakpoint. It measures the sag, as is done for deformers: the bound
/// for a long chain of bones is many times the truth.
graze_status gz_sample_region_movement(gz_region_query *query, gz_interval interval);

/// False if two regions keep farther apart than `reach` throughout.
bool gz_regions_may_meet(gz_region_query *query, uint64_t key, double reach);

/// A bound on how much a pair's depth can change in the interval, going up and coming down in all,
/// while it is no more than `depth`. It is 0 if they can't come that near.
double gz_region_movement(gz_region_query *query, uint64_t key, double depth);

// region_jumps.c

/// For a sample that has just been measured.
double gz_least_lead(gz_region_query *query, const gz_region_sample *sample);

/// The most that a pair moves in the interval, of those whose depths may jump past their allowances
/// in it. The states are of its start, and the sample of its end. Unless `all`, a depth counts
/// only while it is allowed where it is.
double gz_movement_toward_jumps(gz_region_query *query, const gz_region_states *states,
                                const gz_region_sample *to, bool all);

#endif
