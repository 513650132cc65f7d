/// A world: bodies, the rules between them, and steps that report events.
///
/// One thread at a time may use a world. A motion or deformer that a step calls may read the
/// bodies' poses, names and tags; a call that changes or queries the world gives GRAZE_ERROR_BUSY.
#ifndef GRAZE_WORLD_H
#define GRAZE_WORLD_H

#include "graze/contact.h"
#include "graze/refit.h"

/// The most bodies in a world at once.
#define GRAZE_MAX_BODIES 10000000u
/// The most pairs of bodies whose boxes overlap in one step, or of ids in a graze_grid.
#define GRAZE_MAX_BODY_PAIRS 10000000u

/// The most intersecting triangle pairs that one step lists, over all of its contacts.
#define GRAZE_MAX_STEP_TRIANGLE_PAIRS 100000000u
/// The most moving parents above a swept body. A run of still ones between them counts as one more.
#define GRAZE_MAX_MOVING_PARENTS 1000u

typedef struct graze_world graze_world;

typedef struct graze_world_def {
  double rate;      ///< steps a second; 60
  int threads;      ///< 0 for one on each core
  double cell_size; ///< 0 to choose it from the bodies
  graze_detail detail;
  bool continuous;       ///< sweep contacts and clearances between steps; true
  graze_refit_def refit; ///< for the bodies that don't name their own
  /// How closely deformers, and motions without bounds, are followed between steps, as a share of
  /// the size; 0 for 1e-5.
  double tolerance;
} graze_world_def;

GRAZE_API graze_world_def graze_world_def_default(void);
GRAZE_API graze_status graze_world_create(const graze_world_def *def, graze_world **world);
/// NULL is allowed. Not to be called from a motion or deformer.
GRAZE_API void graze_world_destroy(graze_world *world);

// Selectors

/// One way to name bodies: a `pattern`, or if that is NULL, a `body`. A pattern is a name, "#tag",
/// or a glob in which `*` stops at `/` and `**` doesn't. After "under:", it also takes in all that
/// those bodies carry at each moment.
typedef struct graze_term {
  const char *pattern;
  graze_body_id body;
} graze_term;

/// The bodies that match any of some terms, now or later. It lasts as long as its world.
typedef uint32_t graze_selector;
#define GRAZE_EVERY_BODY ((graze_selector)0)

/// The same terms may give the same selector again.
GRAZE_API graze_status graze_world_select(graze_world *world, const graze_term *terms, size_t count,
                                          graze_selector *selector);

/// Works for a removed body for as long as graze_body_name does.
GRAZE_API bool graze_selector_matches(const graze_world *world, graze_selector selector,
                                      graze_body_id body);

/// The selectors that have a body, ascending, but for GRAZE_EVERY_BODY. It works for a removed body
/// as that does. The array lasts until the world next changes.
GRAZE_API const graze_selector *graze_body_selectors(const graze_world *world, graze_body_id body,
                                                     size_t *count);

/// Fails, and names the pattern, if one of them has never matched a body. Also fails if all that
/// the selector has matched are bare frames, which meet nothing.
GRAZE_API graze_status graze_selector_check(const graze_world *world, graze_selector selector);

/// The bodies that match now, in spawn order; with no terms, all. A term that matches nothing is an
/// error. The array lasts until the next call of this function.
GRAZE_API graze_status graze_world_bodies(graze_world *world, const graze_term *terms,
                                          size_t term_count, const graze_body_id **bodies,
                                          size_t *count);

/// The body with exactly this name, or no body.
GRAZE_API graze_body_id graze_world_find(const graze_world *world, const char *name);

// Rules. Each covers the pairs of different bodies with one in `a` and the other in `b`.

/// These pairs are never tested, whatever other rules say.
GRAZE_API graze_status graze_world_ignore(graze_world *world, graze_selector a, graze_selector b);

/// The same, from one time to another, both included. Either may be infinite.
GRAZE_API graze_status graze_world_ignore_during(graze_world *world, graze_selector a,
                                                 graze_selector b, double from, double to);

/// At the present time.
GRAZE_API bool graze_world_ignores(const graze_world *world, graze_body_id a, graze_body_id b);

typedef struct graze_allow_def {
  double depth;    ///< 0, which allows touching; infinity allows any contact
  double from, to; ///< the times at which it holds, both included; all
} graze_allow_def;

GRAZE_API graze_allow_def graze_allow_def_default(void);

/// Contact no deeper than def->depth is not reported. Where rules overlap, the greatest depth
/// holds. It also covers the self-collision of a body that is in both.
GRAZE_API graze_status graze_world_allow(graze_world *world, graze_selector a, graze_selector b,
                                         const graze_allow_def *def);

/// Reports GRAZE_EVENT_NEAR when a pair comes closer than `distance`, and GRAZE_EVENT_CLEAR when it
/// parts. A pair under several distances gets both events for each.
GRAZE_API graze_status graze_world_clearance(graze_world *world, graze_selector a, graze_selector b,
                                             double distance);

/// The same, from one time to another, both included. Either may be infinite.
GRAZE_API graze_status graze_world_clearance_during(graze_world *world, graze_selector a,
                                                    graze_selector b, double distance, double from,
                                                    double to);

/// A mover stops where it, or anything that it carries, first has a reported contact with an
/// obstacle, within the step. It loses its motion, as do the bodies that it carries, and those that
/// carry it but not the obstacle. From there it may slide or leave, but not push on.
GRAZE_API graze_status graze_world_block(graze_world *world, graze_selector movers,
                                         graze_selector obstacles);

/// Reports GRAZE_EVENT_STAY for these pairs, and for the self-collision of a body that is in both.
GRAZE_API graze_status graze_world_report_stays(graze_world *world, graze_selector a,
                                                graze_selector b);

// Steps and events

/// Applies motions, then deformers, then detects. Step n happens at time n / rate, from step 0.
/// If it fails, the world and its events are as they were.
GRAZE_API graze_status graze_world_step(graze_world *world);

/// The last step taken, or -1.
GRAZE_API int64_t graze_world_step_index(const graze_world *world);
/// The time of the last step taken, or 0.
GRAZE_API double graze_world_time(const graze_world *world);

typedef struct graze_rest {
  double time;        ///< from which nothing moves or deforms by itself; infinite if there is none
  graze_body_id body; ///< the last to come to rest, or no body
  bool changed; ///< a body or a rule has changed since the last step, and so is yet to be tested
} graze_rest;

GRAZE_API graze_rest graze_world_rest(const graze_world *world);

/// One pair's events in one step come in order of time, and at one moment, in this order.
typedef enum graze_event_type {
  GRAZE_EVENT_NEAR,
  GRAZE_EVENT_ENTER,
  GRAZE_EVENT_STAY,
  GRAZE_EVENT_EXIT,
  GRAZE_EVENT_CLEAR,
  GRAZE_EVENT_ZONE, ///< one of the two is a zone, and the other has a new `state` in it
} graze_event_type;

typedef enum graze_zone_state {
  GRAZE_ZONE_OUTSIDE,
  GRAZE_ZONE_CROSSING,
  GRAZE_ZONE_WITHIN,
} graze_zone_state;

typedef struct graze_event {
  graze_event_type type;
  graze_body_id a, b; ///< a was spawned first
  /// NULL for near and clear. For an exit, the contact as it last was. For contact wholly between
  /// two steps, the contact at its impact. Retain it to keep it past the next step.
  graze_contact *contact;
  bool has_impact;    ///< an enter that a sweep found
  double impact_time; ///< in seconds, with `has_impact`
  double clearance;   ///< for near and clear, the rule's distance
  double distance;    ///< for near, the closest that they came in this step
  /// When it happened: an enter's impact, an exit's parting, or the crossing of a clearance. Unless
  /// it is `timed`, as after a jump, this is only the step's time.
  double time;
  bool timed;
  bool b_is_zone;         ///< for zone: otherwise a is
  graze_zone_state state; ///< for zone
} graze_event;

/// The last step's events, sorted by the spawn order of a, then of b. The array lasts until the
/// next step, whatever is spawned or removed meanwhile.
GRAZE_API const graze_event *graze_world_events(const graze_world *world, size_t *count);

/// Likewise, an enter and an exit for each contact that a rule allows. These have no `contact`.
GRAZE_API const graze_event *graze_world_allowed_events(const graze_world *world, size_t *count);

/// The world pose of the event's a or b at its `impact_time`. It is kept in event->contact.
GRAZE_API graze_status graze_contact_impact_pose(const graze_contact *contact, graze_body_id body,
                                                 graze_pose *pose);

typedef enum graze_match {
  GRAZE_MATCH_NONE,
  GRAZE_MATCH_IN_ORDER, ///< event->a is in `a`, and event->b in `b`
  GRAZE_MATCH_REVERSED, ///< only the other way round
} graze_match;

GRAZE_API graze_match graze_event_match(const graze_world *world, const graze_event *event,
                                        graze_selector a, graze_selector b);

/// The contacts that the last step ended with, sorted as events are, and as long-lived.
GRAZE_API graze_contact *const *graze_world_step_contacts(const graze_world *world, size_t *count);

/// The contacts as things stand now, but for ignored and allowed ones, sorted. It takes no step and
/// changes no event. The array lasts until the next call of this function.
GRAZE_API graze_status graze_world_contacts(graze_world *world, graze_detail detail,
                                            graze_contact *const **contacts, size_t *count);

/// A moment at which two bodies were within a clearance rule's distance.
typedef struct graze_approach {
  graze_body_id a, b; ///< a was spawned first; either may have been removed since
  double distance, time;
  graze_vec3 point_a, point_b; ///< the nearest points, in the world
  double clearance;            ///< the greatest distance among the pair's rules
} graze_approach;

/// The closest approach so far, the earliest if it was repeated, of each pair that has been near.
/// Sorted as events are. The array lasts until the next step.
GRAZE_API const graze_approach *graze_world_closest_approaches(const graze_world *world,
                                                               size_t *count);

/// A body that lay within an open one: the outer's winding number was over ½ there, its holes are
/// too large for it to be called solid, and it was not told whether it is.
typedef struct graze_doubt {
  graze_body_id inner, outer; ///< either may have been removed since
  int64_t step;               ///< the first at which it was so
} graze_doubt;

/// All so far, in the spawn order of the inner and then the outer. It lasts until the next step.
GRAZE_API const graze_doubt *graze_world_doubts(const graze_world *world, size_t *count);

/// The pairs that were near at the last step, as they stood then. Sorted, and as long-lived.
GRAZE_API const graze_approach *graze_world_step_approaches(const graze_world *world,
                                                            size_t *count);

typedef struct graze_pair_start {
  graze_body_id a, b; ///< a was spawned first
  graze_warm_start start;
} graze_pair_start;

/// The pairs in contact whose last test sought any one hit, and where it began, so that
/// graze_query_run_from can trace it. It writes at most `capacity`, in no order, and counts all.
GRAZE_API size_t graze_world_warm_starts(const graze_world *world, graze_pair_start *starts,
                                         size_t capacity);

typedef struct graze_ray_hit {
  graze_body_id body; ///< no body for a miss
  uint32_t triangle;
  graze_vec3 point;
  graze_vec3 normal; ///< unit, against the ray
  double distance;
} graze_ray_hit;

/// The nearest surface along a ray, within `max_distance`, which may be infinite. `direction` may
/// have any length but zero. Ties go to the body spawned first.
GRAZE_API graze_status graze_world_raycast(graze_world *world, graze_vec3 origin,
                                           graze_vec3 direction, double max_distance,
                                           graze_ray_hit *hit);

/// For inspection: the values may change between releases, and with threads and the CPU.
typedef struct graze_world_stats {
  // As things stand.
  size_t bodies, contacts;
  double cell_size; ///< of the finest level that the grid last used
  // Totals since the world was made.
  uint64_t steps, events;
  uint64_t grid_pairs;   ///< pairs of bodies whose boxes overlapped
  uint64_t pairs_tested; ///< those that had changed, and were not ignored
  uint64_t pairs_swept;
  uint64_t trees_built; ///< the different trees that it needed, even if another world built them
  uint64_t box_tests, triangle_tests;
  uint64_t nodes_refitted;
  double motion_seconds, deform_seconds, grid_seconds, build_seconds, query_seconds, event_seconds;
} graze_world_stats;

GRAZE_API graze_world_stats graze_world_get_stats(const graze_world *world);

#endif
