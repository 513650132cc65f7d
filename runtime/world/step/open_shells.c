#include "world/step/open_shells.h"

#include "query/inside.h"
#include "query/solid/closure.h"

/// Between steps a body is looked at each time that it has moved this share of an open shell's
/// size.
static const double STRIDE = 1.0 / 64;
/// Past this many looks in a step, as for a part that spins in a tray, each stride is a little
/// longer.
enum {
  EVEN_LOOKS = 256
};

static uint64_t key_of(const graze_doubt *doubt) {
  return gz_pair_key(doubt->inner.generation, doubt->outer.generation);
}

/// Where it is in the sorted list, or belongs.
static size_t place_of(const gz_doubt_list *doubts, const graze_doubt *doubt) {
  size_t low = 0, high = doubts->count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (key_of(&doubts->items[middle]) < key_of(doubt)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

static graze_status find_stride(const gz_instance *outer, double *stride) {
  gz_closure *closure;
  GZ_TRY(gz_mesh_closure(outer->tree->mesh, &closure));
  *stride = INFINITY;
  for (uint32_t i = 0; i < closure->shell_count; i++) {
    const gz_closed_shell *shell = &closure->shells[i];
    double size = gz_norm(gz_sub(shell->bounds.max, shell->bounds.min));
    *stride = shell->fill == GZ_FILL_ALL ? gz_min(*stride, STRIDE * size) : *stride;
  }
  return GRAZE_OK;
}

/// `meets` says whether it touches the shells as they would be if they were solid.
static graze_status look_at(const gz_swept_pair *pair, double fraction, bool *meets, bool *within) {
  gz_frozen_pair frozen;
  GZ_TRY(gz_freeze(pair, fraction, &frozen));
  gz_touch touch = {0};
  graze_status status = gz_find_touch(pair->context, 1, frozen.a, frozen.b, GRAZE_DETAIL_ANY,
                                      &(gz_warm_start){0}, &touch);
  *meets = gz_touches(&touch);
  if (status == GRAZE_OK && *meets) {
    status = gz_lies_in_open_shell(pair->context, frozen.a, frozen.b, within);
  }
  gz_thaw(&frozen);
  return status;
}

/// Only what meets the filled shells can be within them, so a sweep skips the rest of the step.
static graze_status passes_within(gz_context *context, const gz_instance *inner, gz_instance outer,
                                  bool *within) {
  outer.solid = GZ_FILL_ALL;
  gz_swept_pair pair = gz_swept_pair_of(context, inner, &outer, 0);
  double stride, speed;
  GZ_TRY(find_stride(&outer, &stride));
  GZ_TRY(gz_relative_speed(&pair, (gz_interval){0, 1}, INFINITY, &speed));
  stride /= speed;
  // What crosses no face of theirs was within them all along, if at all, and still is at the end.
  gz_impact crossing = {0};
  GZ_TRY(stride < 1 ? gz_sweep_impact(context, inner, &outer, 0, 1, &crossing) : GRAZE_OK);
  size_t looks = 0;
  for (double at = stride; crossing.found && at < 1 && !*within;) {
    bool meets;
    GZ_TRY(look_at(&pair, at, &meets, within));
    gz_impact next = {.found = true, .fraction = at};
    GZ_TRY(meets ? GRAZE_OK : gz_sweep_impact(context, inner, &outer, at, 1, &next));
    at = next.found ? next.fraction : 1;
    stride *= ++looks > EVEN_LOOKS ? 1 + 1.0 / 32 : 1;
    at += stride;
  }
  return GRAZE_OK;
}

static graze_status check_side(gz_doubt_list *fresh, graze_world *world, const gz_step *step,
                               const gz_body *inner, const gz_body *outer) {
  const gz_doubt_list *known = &world->history.doubts;
  graze_doubt doubt = {gz_id_of(&world->bodies, inner), gz_id_of(&world->bodies, outer),
                       step->index};
  size_t place = place_of(known, &doubt);
  if (place < known->count && key_of(&known->items[place]) == key_of(&doubt)) {
    return GRAZE_OK;
  }
  gz_instance piece = gz_body_instance(inner), shells = gz_body_instance(outer);
  if (gz_is_hidden(&piece, false) || gz_is_hidden(&shells, false)) {
    return GRAZE_OK;
  }
  bool within;
  GZ_TRY(gz_lies_in_open_shell(world->contexts, &piece, &shells, &within));
  GZ_TRY(!within && !gz_either_hides(&piece, &shells) && step->swept &&
                 (inner->flags | outer->flags) & GZ_SWEPT
             ? passes_within(world->contexts, &piece, shells, &within)
             : GRAZE_OK);
  return within ? GZ_PUSH(fresh, doubt) : GRAZE_OK;
}

/// Whether it makes no difference if they are solid.
static bool is_moot(const gz_candidate *candidate) {
  const gz_pair_interval *intervals = gz_intervals_of(&candidate->result);
  bool moot = candidate->a == candidate->b || candidate->rule.ignored ||
              (candidate->rule.allows && candidate->rule.allowed_depth == INFINITY);
  for (uint32_t i = 0; i < candidate->result.count; i++) {
    moot |= intervals[i].kind == GZ_REPORTED && intervals[i].to == INFINITY;
  }
  return moot;
}

graze_status gz_find_doubts(gz_doubt_list *fresh, const gz_candidate_list *candidates,
                            graze_world *world, const gz_step *step) {
  fresh->count = 0;
  for (size_t i = 0; world->bodies.has_open_shells && i < candidates->all.count; i++) {
    const gz_candidate *each = &candidates->all.items[i];
    if ((each->kind == GZ_TESTED || each->kind == GZ_UNDECIDED) && !each->rule.zone &&
        (each->a->flags | each->b->flags) & GZ_MAYBE_SOLID && !is_moot(each)) {
      GZ_TRY(each->a->flags & GZ_MAYBE_SOLID ? check_side(fresh, world, step, each->b, each->a)
                                             : GRAZE_OK);
      GZ_TRY(each->b->flags & GZ_MAYBE_SOLID ? check_side(fresh, world, step, each->a, each->b)
                                             : GRAZE_OK);
    }
  }
  return GZ_RESERVE(&world->history.doubts, world->history.doubts.count + fresh->count);
}

void gz_commit_doubts(const gz_doubt_list *fresh, gz_history *history) {
  gz_doubt_list *doubts = &history->doubts;
  for (size_t i = 0; i < fresh->count; i++) {
    size_t place = place_of(doubts, &fresh->items[i]);
    memmove(&doubts->items[place + 1], &doubts->items[place],
            (doubts->count++ - place) * sizeof(graze_doubt));
    doubts->items[place] = fresh->items[i];
  }
}
