#include "world/regions.h"

#include "contact/region_trace.h"

/// In seconds. A region that lands just as its window opens, or lifts off just as it closes,
/// touches outside it by rounding alone.
static const double WINDOW_MARGIN = 1e-6;

graze_status graze_body_set_regions(graze_world *world, graze_body_id body,
                                    const graze_regions_def *def) {
  gz_body *found;
  gz_region_set *set;
  GZ_TRY(gz_check_idle(world));
  GZ_TRY(gz_find_shaped_body(world, body, &found));
  GZ_TRY(gz_region_set_create(found->shape->mesh, def, &set));
  set->serial = ++world->region_sets;
  gz_free(found->record->regions);
  found->record->regions = set;
  gz_mark_changed(&world->bodies, found);
  world->bodies.revision++;
  return GRAZE_OK;
}

graze_status gz_ensure_regions(const gz_body *body) {
  return body->record->regions ? GRAZE_OK
                               : gz_region_set_create(body->shape->mesh, &(graze_regions_def){0},
                                                      &body->record->regions);
}

static graze_status copy_glob(const char *glob, char **copy) {
  if (glob && !(*copy = gz_alloc(strlen(glob) + 1, 1))) {
    return gz_out_of_memory();
  }
  if (glob) {
    memcpy(*copy, glob, strlen(glob) + 1);
  }
  return GRAZE_OK;
}

graze_status graze_world_allow_regions(graze_world *world, graze_region_selector a,
                                       graze_region_selector b, const graze_allow_def *def) {
  if (!(def->depth >= 0)) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "depth must be at least 0, not %g", def->depth);
  }
  gz_rule rule = {GZ_RULE_ALLOW_REGIONS,
                  a.bodies,
                  b.bodies,
                  def->depth,
                  .from = def->from - WINDOW_MARGIN,
                  .to = def->to + WINDOW_MARGIN};
  graze_status status = copy_glob(a.regions, &rule.globs[0]);
  status = status == GRAZE_OK ? copy_glob(b.regions, &rule.globs[1]) : status;
  status = status == GRAZE_OK ? gz_add_timed_rule(world, rule) : status;
  if (status != GRAZE_OK) {
    gz_free_globs(&rule);
  }
  return status;
}

graze_status graze_world_follow_regions(graze_world *world, graze_following following) {
  if (following < GRAZE_FOLLOW_RULES || following > GRAZE_FOLLOW_MAXIMA) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "%d is no graze_following", (int)following);
  }
  GZ_TRY(gz_check_idle(world));
  if (world->step_index >= 0) {
    return graze_fail(GRAZE_ERROR_ARGUMENT,
                      "how regions are followed is set before the first step");
  }
  world->following = following;
  return GRAZE_OK;
}

const graze_region_span *graze_world_region_spans(const graze_world *world, size_t *count) {
  *count = world->history.region_spans.count;
  return world->history.region_spans.items;
}

static gz_region_allowance allowance_of(const void *data, uint32_t a, uint32_t b) {
  const gz_ruled_pair *ruled = data;
  gz_region_allowance own =
      gz_region_allowance_at(ruled->rules, ruled->bodies, (uint32_t[]){a, b}, ruled->step);
  if (ruled->least >= 0) {
    own.depth = gz_max(own.depth, 0) + ruled->least;
    own.through = gz_max(own.through, 0) + ruled->least;
  }
  return own;
}

graze_status gz_query_regions(const gz_ruled_pair *ruled, const gz_swept_pair *pair,
                              gz_region_query *query) {
  query->pair = pair;
  query->sets[0] = ruled->bodies[0]->record->regions;
  query->sets[1] = ruled->bodies[1]->record->regions;
  query->allowance = ruled->rules ? allowance_of : NULL;
  query->data = ruled;
  query->piece = (gz_interval){0, 1};
  query->stray = 0;
  return gz_begin_region_query(query);
}

static graze_status stop_there(gz_region_trace *trace, double fraction) {
  *(double *)trace->data = fraction;
  trace->stopped = true;
  return GRAZE_OK;
}

graze_status gz_find_reported_regions(const gz_ruled_pair *ruled, const gz_swept_pair *pair,
                                      gz_interval interval, double *fraction) {
  gz_region_query query;
  GZ_TRY(gz_query_regions(ruled, pair, &query));
  gz_region_history *history = &query.memory->history;
  history->pairs.count = history->ended.count = 0;
  gz_pair_rule rule =
      gz_pair_rule_at(ruled->rules, ruled->bodies[0], ruled->bodies[1], ruled->step);
  *fraction = INFINITY;
  return gz_trace_regions(&(gz_region_trace){&query, history, .jumped = true,
                                             .measures = rule.has_depths || ruled->least >= 0,
                                             .change = stop_there, .data = fraction},
                          interval);
}
