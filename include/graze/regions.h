/// Regions: named parts of a body's surface, and how deep they lie in each other in a contact.
#ifndef GRAZE_REGIONS_H
#define GRAZE_REGIONS_H

#include "graze/world.h"

typedef struct graze_regions_def {
  /// The region of each triangle, from 0; or NULL for a region to each shell. Those are named
  /// "shell1", "shell2" and so on, and are also the regions of a body that was given none.
  const uint32_t *regions;
  const char *const *names; ///< one for each region
  uint32_t count;
} graze_regions_def;

/// Copies the definition. The spans of the body's earlier regions end with the next step.
GRAZE_API graze_status graze_body_set_regions(graze_world *world, graze_body_id body,
                                              const graze_regions_def *def);

/// The regions of some bodies whose names match a glob; with NULL, all of theirs.
typedef struct graze_region_selector {
  graze_selector bodies;
  const char *regions;
} graze_region_selector;

/// As graze_world_allow, for the pairs with a region in each, also within one body. An infinite
/// depth ignores them, and the window is 1 µs wider at each end. A contact is reported while some
/// pair of its regions is not allowed.
GRAZE_API graze_status graze_world_allow_regions(graze_world *world, graze_region_selector a,
                                                 graze_region_selector b,
                                                 const graze_allow_def *def);

/// A rule that graze_world_allow_present has made.
typedef struct graze_present_rule {
  graze_body_id a, b;
  bool of_regions; ///< it is about these two, and not the whole bodies
  uint32_t region_a, region_b;
  double depth;
} graze_present_rule;

/// Allows each pair that touches now, and is not allowed already, to its present depth plus a
/// margin. That goes region by region where a body was given some, for a body against itself, and
/// for two that pass through each other. The array lasts until the next call of this function. If
/// memory runs out, some of the rules may have been made.
GRAZE_API graze_status graze_world_allow_present(graze_world *world, double margin,
                                                 const graze_present_rule **rules, size_t *count);

/// Which contacts have their regions followed through each step.
typedef enum graze_following {
  GRAZE_FOLLOW_RULES,  ///< those that a rule about regions bears on; the default
  GRAZE_FOLLOW_NAMED,  ///< also those of the bodies that were given regions
  GRAZE_FOLLOW_DEPTHS, ///< all, and with their greatest depths
  /// All, but only for each pair's greatest depth over the run, which is far quicker. Steps report
  /// no contact. A depth is looked for closely only past the allowance that the pair had when it
  /// first came near, and one within that may be understated. A point that is too deep for its
  /// nearest region goes to one that allows it, if that is at most a quarter farther.
  GRAZE_FOLLOW_MAXIMA,
} graze_following;

/// Before the first step.
GRAZE_API graze_status graze_world_follow_regions(graze_world *world, graze_following following);

/// A time through which two regions are in a reported contact.
typedef struct graze_region_span {
  graze_body_id a, b;
  uint32_t region_a, region_b;
  bool begins, ends; ///< in this step
  bool timed;        ///< as in graze_event
  double from, to;   ///< in seconds, where it does
  /// The greatest so far. It is true at step 0, and with GRAZE_FOLLOW_DEPTHS or _MAXIMA.
  double depth;
  bool deepens; ///< that is from this step
  double deepest_time;
  graze_vec3 point; ///< where it began; for maxima, where it was deepest
  bool a_enters;    ///< as in graze_region_pair, at that point
} graze_region_span;

/// The spans that began, ended or deepened in the last step, sorted as events are and then by when
/// they began. The array lasts until the next step.
GRAZE_API const graze_region_span *graze_world_region_spans(const graze_world *world,
                                                            size_t *count);

/// What a contact does not keep of one of its bodies.
typedef struct graze_region_map {
  /// The region of each triangle, or NULL for a region to each shell.
  const uint32_t *regions;
  /// For a body that deforms, its vertices at the contact's moment, in its own frame. Without them,
  /// or with those of another moment, no depth is measured.
  const graze_vec3 *vertices;
} graze_region_map;

/// Two regions that meet. In a body's contact with itself, `a` is the lower.
typedef struct graze_region_pair {
  uint32_t a, b;
  double length;       ///< of the line along which they cross
  bool measured;       ///< the next three hold
  bool a_enters;       ///< the deepest point is on a, and not on b
  double depth;        ///< 0 if they only touch
  graze_vec3 point;    ///< the deepest, in the world
  graze_bounds bounds; ///< of where they cross and what is buried, in the world
  bool crosses;        ///< otherwise one is only buried in the other
} graze_region_pair;

typedef void graze_region_visitor(void *context, const graze_region_pair *pair);

/// Visits the pairs of regions that meet. Unless `measure`, those are only the pairs
/// whose triangles cross, with nothing but `a` and `b`; with it, also a region that is wholly
/// buried in another.
GRAZE_API graze_status graze_contact_regions(graze_contact *contact, const graze_region_map maps[2],
                                             bool measure, graze_region_visitor *visit,
                                             void *context);

/// As graze_body_depth at the contact's moment, but 0 for what an allowance of 0 forgives. It is
/// NaN if a body deforms, or for a body's contact with itself.
GRAZE_API graze_status graze_contact_depth(const graze_contact *contact, double *depth);

/// The shell of each triangle, numbered from 0 in the order of their first triangles. The array
/// lasts as long as the mesh.
GRAZE_API graze_status graze_mesh_shells(graze_mesh *mesh, const uint32_t **shells,
                                         uint32_t *count);

#endif
