// What happens between the two bodies of one meeting.
#include "query/inside.h"
#include "world/world.h"

/// Makes the walker's hits from `first` on those of the meeting.
static void claim_hits(const gz_inquiry *inquiry, size_t first) {
  inquiry->meeting->first_hit = first;
  inquiry->meeting->hit_count = (uint32_t)(inquiry->examiner->walker->hits.count - first);
}

static graze_status collide(const gz_inquiry *inquiry, graze_detail detail) {
  gz_meeting *meeting = inquiry->meeting;
  gz_walker *walker = inquiry->examiner->walker;
  const gz_placed *a = &inquiry->figures[0].placed, *b = &inquiry->figures[1].placed;
  size_t first = walker->hits.count;
  GZ_TRY(meeting->a == meeting->b ? gz_collide_self(walker, a, detail)
                                  : gz_collide_parallel(walker, inquiry->examiner->threads, a, b,
                                                        detail, &meeting->trail));
  claim_hits(inquiry, first);
  return GRAZE_OK;
}

static graze_status keep_hits(const gz_inquiry *inquiry, const gz_impact *impact) {
  gz_walker *walker = inquiry->examiner->walker;
  size_t first = walker->hits.count;
  GZ_TRY(GZ_RESERVE(&walker->hits, first + impact->pair_count));
  memcpy(&walker->hits.items[first], impact->pairs, impact->pair_count * sizeof(uint64_t));
  walker->hits.count += impact->pair_count;
  claim_hits(inquiry, first);
  return GRAZE_OK;
}

static graze_status sweep(const gz_inquiry *inquiry, double from, double to, gz_impact *impact) {
  return gz_sweep_impact(&inquiry->examiner->sweeper, &inquiry->movers[0], &inquiry->movers[1],
                         from, to, impact);
}

static graze_status find_inside(const gz_inquiry *inquiry) {
  const gz_figure *figures = inquiry->figures;
  if (figures[0].solid || figures[1].solid) {
    gz_inside inside;
    GZ_TRY(gz_find_inside(&inquiry->examiner->scratch, &figures[0], &figures[1], &inside));
    inquiry->meeting->inside = inside.found;
    inquiry->meeting->a_is_inner = inside.found && inside.a_is_inner;
  }
  return GRAZE_OK;
}

static graze_status find_lingering(const gz_inquiry *inquiry) {
  gz_meeting *meeting = inquiry->meeting;
  const gz_pair *before = meeting->before;
  if (meeting->has_impact || (before && (inquiry->swept ? before->touching : before->lingering))) {
    gz_impact end;
    GZ_TRY(sweep(inquiry, 1, 1, &end));
    meeting->lingering = end.found;
    GZ_TRY(end.found ? keep_hits(inquiry, &end) : GRAZE_OK);
  }
  return GRAZE_OK;
}

/// Finds how they stand at the end of the step.
static graze_status find_touch(const gz_inquiry *inquiry, bool surfaces_apart) {
  gz_meeting *meeting = inquiry->meeting;
  graze_detail detail = inquiry->world->narrow.detail;
  bool allowed = meeting->verdict.allowed_depth >= 0;
  GZ_TRY(surfaces_apart ? GRAZE_OK : collide(inquiry, allowed ? GRAZE_DETAIL_ANY : detail));
  bool crossing = meeting->hit_count > 0;
  GZ_TRY(crossing ? GRAZE_OK : find_inside(inquiry));
  if (!crossing && !meeting->inside) {
    GZ_TRY(surfaces_apart ? GRAZE_OK : find_lingering(inquiry));
    meeting->touch = !meeting->lingering ? GZ_APART : allowed ? GZ_QUIET : GZ_LOUD;
    return GRAZE_OK;
  }
  bool loud = true;
  GZ_TRY(allowed ? gz_is_too_deep(inquiry, &loud) : GRAZE_OK);
  meeting->touch = loud ? GZ_LOUD : GZ_QUIET;
  return allowed && loud && crossing && detail == GRAZE_DETAIL_ALL ? collide(inquiry, detail)
                                                                   : GRAZE_OK;
}

/// Sweeps the whole step. The impact's triangle pairs become the meeting's.
static graze_status find_impact(const gz_inquiry *inquiry, bool *apart) {
  gz_meeting *meeting = inquiry->meeting;
  gz_impact impact;
  GZ_TRY(sweep(inquiry, 0, 1, &impact));
  *apart = impact.apart;
  meeting->has_impact = impact.found;
  meeting->impact = impact.found ? impact.fraction : 0;
  return impact.found ? keep_hits(inquiry, &impact) : GRAZE_OK;
}

static graze_status examine_pair(const gz_inquiry *inquiry) {
  gz_meeting *meeting = inquiry->meeting;
  const gz_pair *before = meeting->before;
  bool was_touching = before && before->touching, apart = false;
  GZ_TRY(inquiry->swept && !was_touching ? find_impact(inquiry, &apart) : GRAZE_OK);
  gz_meeting at_impact = *meeting;
  meeting->hit_count = 0;
  GZ_TRY(find_touch(inquiry, apart));
  // A part that was resting has either lifted off, or gone right through.
  if (inquiry->swept && was_touching && !before->contact && meeting->touch == GZ_APART) {
    GZ_TRY(find_impact(inquiry, &apart));
    at_impact = *meeting;
  }
  if (meeting->has_impact && meeting->touch != GZ_LOUD) {
    GZ_TRY(gz_was_loud_between(inquiry, &meeting->fleeting));
    meeting->first_hit = at_impact.first_hit;
    meeting->hit_count = at_impact.hit_count;
  }
  if (!meeting->nearness) {
    return GRAZE_OK;
  }
  const uint64_t *hits = inquiry->examiner->walker->hits.items;
  return gz_measure_nearness(inquiry, meeting->has_impact ? hits[at_impact.first_hit] : 0);
}

graze_status gz_examine(const graze_world *world, gz_examiner *examiner, gz_meeting *meeting) {
  gz_inquiry inquiry;
  inquiry.world = world;
  inquiry.examiner = examiner;
  inquiry.meeting = meeting;
  inquiry.swept = (meeting->a->flags | meeting->b->flags) & GZ_SWEPT;
  gz_set_mover(&inquiry.movers[0], meeting->a);
  gz_set_mover(&inquiry.movers[1], meeting->b);
  for (int side = 0; side < 2; side++) {
    inquiry.figures[side].placed = inquiry.movers[side].placed;
    inquiry.figures[side].solid = (side ? meeting->b : meeting->a)->flags & GZ_SOLID;
  }
  meeting->examiner = examiner->index;
  meeting->trail = meeting->before ? meeting->before->trail : (gz_trail){0};
  if (meeting->a != meeting->b) {
    return examine_pair(&inquiry);
  }
  GZ_TRY(collide(&inquiry, world->narrow.detail));
  meeting->touch = meeting->hit_count ? GZ_LOUD : GZ_APART;
  return GRAZE_OK;
}
