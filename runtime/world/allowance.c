// Judging contacts against the depths that rules allow.
#include "query/depth.h"
#include "query/inside.h"
#include "world/world.h"

enum {
  /// How often to look again, where a pair is apart midway between its first and last touch.
  MOST_MIDDLES = 15,
  /// The bodies on each side of a new rule that are vetted before they meet.
  VETTED_BODIES = 8,
};

graze_status gz_is_too_deep(const gz_inquiry *inquiry, bool *too_deep) {
  double allowed = inquiry->meeting->verdict.allowed_depth;
  *too_deep = false;
  return allowed == INFINITY ? GRAZE_OK
                             : gz_deeper_than(&inquiry->examiner->scratch, &inquiry->figures[0],
                                              &inquiry->figures[1], allowed, too_deep);
}

/// The depth allowed at a fraction of the step. A contact that was quiet when the step began
/// keeps that allowance while it ends.
static double allowed_at(const gz_inquiry *inquiry, double fraction) {
  const gz_meeting *meeting = inquiry->meeting;
  const gz_rules *rules = &inquiry->world->rules;
  if (!rules->has_windows) {
    return meeting->verdict.allowed_depth;
  }
  double start = (double)(inquiry->world->narrow.step - 1);
  double allowed = gz_judge(rules, meeting->a, meeting->b, start + fraction).allowed_depth;
  bool was_quiet = meeting->before && meeting->before->touching;
  return was_quiet ? gz_max(allowed, gz_judge(rules, meeting->a, meeting->b, start).allowed_depth)
                   : allowed;
}

static graze_status judge_figures(gz_scratch *scratch, const gz_figure figures[2], double allowed,
                                  gz_touch *touch) {
  scratch->walker.hits.count = 0;
  GZ_TRY(
      gz_collide(&scratch->walker, &figures[0].placed, &figures[1].placed, GRAZE_DETAIL_ANY, NULL));
  gz_inside inside = {.found = scratch->walker.hits.count > 0};
  if (!inside.found && (figures[0].solid || figures[1].solid)) {
    GZ_TRY(gz_find_inside(scratch, &figures[0], &figures[1], &inside));
  }
  bool deeper = false;
  GZ_TRY(inside.found ? gz_deeper_than(scratch, &figures[0], &figures[1], allowed, &deeper)
                      : GRAZE_OK);
  *touch = deeper ? GZ_LOUD : inside.found ? GZ_QUIET : GZ_APART;
  return GRAZE_OK;
}

static graze_status touch_at(const gz_inquiry *inquiry, double fraction, gz_touch *touch) {
  double allowed = allowed_at(inquiry, fraction);
  if (allowed < 0 || allowed == INFINITY) {
    *touch = allowed < 0 ? GZ_LOUD : GZ_QUIET;
    return GRAZE_OK;
  }
  gz_figure figures[2] = {{.solid = inquiry->figures[0].solid},
                          {.solid = inquiry->figures[1].solid}};
  graze_status status = gz_mover_freeze(&inquiry->movers[0], fraction, &figures[0].placed);
  if (status == GRAZE_OK) {
    status = gz_mover_freeze(&inquiry->movers[1], fraction, &figures[1].placed);
    if (status == GRAZE_OK) {
      status = judge_figures(&inquiry->examiner->scratch, figures, allowed, touch);
      graze_tree_release(figures[1].placed.tree);
    }
    graze_tree_release(figures[0].placed.tree);
  }
  return status;
}

/// From a touch to a later one, as fractions of the step.
typedef struct span {
  double first, last;
} span;

/// The touch nearest to `from`, on the way to one at `known`.
static graze_status next_touch(const gz_inquiry *inquiry, double from, double known, double *at) {
  gz_impact impact;
  GZ_TRY(gz_sweep_impact(&inquiry->examiner->sweeper, &inquiry->movers[0], &inquiry->movers[1],
                         from, known, &impact));
  *at = impact.found ? impact.fraction : known;
  return GRAZE_OK;
}

graze_status gz_was_loud_between(const gz_inquiry *inquiry, bool *loud) {
  const gz_meeting *meeting = inquiry->meeting;
  double allowed = meeting->verdict.allowed_depth;
  *loud = allowed < 0;
  if (!inquiry->world->rules.has_windows && (allowed < 0 || allowed == INFINITY)) {
    return GRAZE_OK;
  }
  span spans[MOST_MIDDLES] = {{meeting->impact, 1}};
  if (meeting->touch == GZ_APART) {
    GZ_TRY(next_touch(inquiry, 1, meeting->impact, &spans[0].last));
  }
  gz_touch touch = GZ_APART;
  for (int i = 0, count = 1; i < count && touch != GZ_LOUD; i++) {
    double middle = (spans[i].first + spans[i].last) / 2;
    GZ_TRY(touch_at(inquiry, middle, &touch));
    if (touch == GZ_APART && count + 2 <= MOST_MIDDLES && spans[i].last - spans[i].first > 1e-6) {
      spans[count] = spans[count + 1] = spans[i];
      GZ_TRY(next_touch(inquiry, middle, spans[i].first, &spans[count++].last));
      GZ_TRY(next_touch(inquiry, middle, spans[i].last, &spans[count++].first));
    }
  }
  *loud = touch == GZ_LOUD;
  return GRAZE_OK;
}

graze_status gz_vet_allowance(graze_world *world, const gz_body *a, const gz_body *b,
                              double depth) {
  if (!(depth > 0 && depth < INFINITY)) {
    return GRAZE_OK;
  }
  gz_figure first = gz_body_figure(a), second = gz_body_figure(b);
  GZ_TRY(gz_tree_ensure_built(first.placed.tree));
  GZ_TRY(gz_tree_ensure_built(second.placed.tree));
  double ceiling;
  GZ_TRY(gz_depth_ceiling(&world->narrow.examiners->scratch, &first, &second, depth, &ceiling));
  if (ceiling <= depth) {
    return graze_fail(GRAZE_ERROR_ARGUMENT,
                      "'%s' and '%s' are allowed a depth of %g, but are too thin to be deeper than "
                      "%g, so no contact of theirs could be reported: allow less, or ignore them",
                      a->record->name, b->record->name, depth, ceiling);
  }
  return GRAZE_OK;
}

typedef struct sample {
  const gz_body *bodies[VETTED_BODIES];
  int count;
} sample;

static sample sample_of(const graze_world *world, graze_selector selector) {
  sample rigid = {0};
  for (size_t rank = 0; rank < world->ranks.count && rigid.count < VETTED_BODIES; rank++) {
    const gz_body *body = gz_living_at_rank(world, rank);
    if (body && body->shape && !(body->flags & GZ_DEFORMS) && gz_selector_has(selector, body)) {
      rigid.bodies[rigid.count++] = body;
    }
  }
  return rigid;
}

static graze_status vet_rule(graze_world *world, const gz_rule *rule, int64_t step) {
  sample firsts = sample_of(world, rule->a), seconds = sample_of(world, rule->b);
  for (int i = 0; i < firsts.count * seconds.count; i++) {
    const gz_body *a = firsts.bodies[i / seconds.count], *b = seconds.bodies[i % seconds.count];
    gz_verdict verdict = gz_judge(&world->rules, a, b, gz_max(rule->from, (double)step));
    if (a != b && !verdict.ignored) {
      GZ_TRY(gz_vet_allowance(world, a, b, verdict.allowed_depth));
    }
  }
  return GRAZE_OK;
}

graze_status gz_vet_new_allowances(graze_world *world, int64_t step) {
  for (gz_rules *rules = &world->rules; rules->vetted < rules->all.count; rules->vetted++) {
    const gz_rule *rule = &rules->all.items[rules->vetted];
    if (rule->kind == GZ_RULE_ALLOW && rule->length > 0 && rule->length < INFINITY) {
      GZ_TRY(vet_rule(world, rule, step));
    }
  }
  return GRAZE_OK;
}
