// Paths: time is split before space (Schwarzer, Saha and Latombe, 2005). A stretch is cut into
// eight, one for each lane, and the pairs that the filter can't prove apart in an eighth go on to
// its eighths. The ends of the eighths are samples, at which most hits show. Only what then stays
// open is swept triangle by triangle.
#include "robot/check/checker.h"

/// In turns, of all the joints together. Paths that turn less are first tried whole, one in a lane.
static const double SHORT_TURN = 1.0 / 16;
/// A stretch is not cut again once it turns by less than this, where its sag is about the filter's
/// rounding; but a path that turns little is still cut twice, in search of a sample that hits.
static const double LEAST_TURN = 1.0 / 512, LEAST_CUTS = 1.0 / 64;

static const uint8_t NO_LANES[GZ_LANES] = {0};
static const uint8_t ALL_LANES[GZ_LANES] = {255, 255, 255, 255, 255, 255, 255, 255};
static const uint8_t LATER_LANES[GZ_LANES] = {254, 252, 248, 240, 224, 192, 128, 0};

typedef struct path_search {
  gz_row_worker *worker;
  gz_joint_path path;
  double turn; ///< of all its joints together
  bool first;
  gz_row_hit hit; ///< the earliest so far; its fraction is infinite if there is none
} path_search;

static bool is_settled(const path_search *search) {
  return search->hit.pair != GZ_NO_PAIR && !search->first;
}

static void note_hit(path_search *search, uint32_t pair, double fraction) {
  if (pair != GZ_NO_PAIR && fraction < search->hit.fraction) {
    search->hit = (gz_row_hit){pair, fraction};
  }
}

/// A frame's amount at the start of a path and its change along it, as the filter takes them.
static gz_interval amounts_of(const gz_joint_path *path, const gz_joint_frame *frame) {
  double from = gz_path_amount(path, frame, 0), start = gz_filter_amount(frame, from);
  return (gz_interval){start, start + (gz_path_amount(path, frame, 1) - from) * frame->rate};
}

/// Each pair's stretches come in order of time, so one that goes on from the last joins it.
static graze_status leave_open(gz_row_worker *worker, uint32_t pair, gz_interval stretch) {
  uint32_t last = worker->last_open[pair];
  if (last < worker->open.count && worker->open.items[last].pair == pair &&
      worker->open.items[last].stretch.to == stretch.from) {
    worker->open.items[last].stretch.to = stretch.to;
    return GRAZE_OK;
  }
  worker->last_open[pair] = (uint32_t)worker->open.count;
  return GZ_PUSH(&worker->open, (gz_open_stretch){pair, stretch});
}

static graze_status cut_stretch(path_search *search, gz_interval stretch, bool all_pairs);

/// Goes on with the pairs that a range of the findings has undecided in one lane.
static graze_status follow_lane(path_search *search, size_t first, size_t end, int lane,
                                gz_interval stretch) {
  gz_row_worker *worker = search->worker;
  double length = stretch.to - stretch.from;
  bool may_cut = length > LEAST_CUTS || length * search->turn > LEAST_TURN;
  worker->pairs.count = 0;
  for (size_t i = first; i < end; i++) {
    gz_finding finding = worker->filter.findings.items[i];
    if (finding.undecided >> lane & 1) {
      GZ_TRY(may_cut && !(finding.close_at_both >> lane & 1)
                 ? GZ_PUSH(&worker->pairs, finding.pair)
                 : leave_open(worker, finding.pair, stretch));
    }
  }
  return worker->pairs.count > 0 ? cut_stretch(search, stretch, false) : GRAZE_OK;
}

/// Tests the eighths of a stretch, for the worker's `pairs` or for all.
static graze_status cut_stretch(path_search *search, gz_interval stretch, bool all_pairs) {
  GZ_TRY(gz_check_interrupt());
  gz_row_worker *worker = search->worker;
  gz_filter *filter = &worker->filter;
  double times[GZ_LANES + 1];
  for (int lane = 0; lane <= GZ_LANES; lane++) {
    times[lane] = stretch.from + (stretch.to - stretch.from) * lane / GZ_LANES;
  }
  for (size_t i = 1; i < filter->cell->frames.count; i++) {
    gz_interval whole = amounts_of(&search->path, &filter->cell->frames.items[i]);
    for (int lane = 0; lane < GZ_LANES; lane++) {
      filter->amounts[i].from[lane] = whole.from + (whole.to - whole.from) * times[lane];
      filter->amounts[i].to[lane] = whole.from + (whole.to - whole.from) * times[lane + 1];
    }
  }
  gz_filter_job job = {.lanes = GZ_ALL_LANES,
                       .swept = true,
                       .consecutive = true,
                       .ended_by = search->first ? LATER_LANES : ALL_LANES,
                       .listed = !all_pairs,
                       .pairs = worker->pairs.items,
                       .pair_count = worker->pairs.count};
  size_t first = filter->findings.count;
  GZ_TRY(GZ_DISPATCH(gz_run_filter)(filter, &job));
  size_t end = filter->findings.count;
  // Where any hit will do, a sure one spares the exact tests.
  gz_finding last = end > first ? filter->findings.items[end - 1] : (gz_finding){0};
  if (last.hit_at_end && !search->first) {
    note_hit(search, last.pair, times[__builtin_ctz(last.hit_at_end) + 1]);
  }
  for (int lane = 0; end > first && lane < GZ_LANES; lane++) {
    uint32_t pair = GZ_NO_PAIR;
    if (!is_settled(search) && times[lane + 1] < search->hit.fraction) {
      GZ_TRY(gz_find_hit_at_end(worker, first, lane, times[lane + 1], &pair));
    }
    note_hit(search, pair, times[lane + 1]);
  }
  for (int lane = 0; end > first && lane < GZ_LANES; lane++) {
    if (!is_settled(search) && times[lane] < search->hit.fraction) {
      GZ_TRY(follow_lane(search, first, end, lane, (gz_interval){times[lane], times[lane + 1]}));
    }
  }
  filter->findings.count = first;
  return GRAZE_OK;
}

// One body gets inside another only by touching it, so only the path's start needs a test of its
// own.
static graze_status sweep_open(path_search *search) {
  gz_row_worker *worker = search->worker;
  const gz_part_pair *pairs = worker->filter.cell->pairs.items;
  for (size_t i = 0; i < worker->open.count && !is_settled(search); i++) {
    gz_open_stretch open = worker->open.items[i];
    bool reported = false;
    if (open.stretch.from == 0 && search->hit.fraction > 0) {
      GZ_TRY(gz_exact_test(&worker->exact, &pairs[open.pair], 0, &reported));
    }
    note_hit(search, reported ? open.pair : GZ_NO_PAIR, 0);
  }
  for (size_t i = 0; i < worker->open.count && !is_settled(search); i++) {
    gz_open_stretch open = worker->open.items[i];
    open.stretch.to = gz_min(open.stretch.to, search->hit.fraction);
    double fraction = INFINITY;
    if (open.stretch.from < open.stretch.to) {
      GZ_TRY(gz_exact_sweep(&worker->exact, &pairs[open.pair], open.stretch, &fraction));
    }
    note_hit(search, open.pair, fraction);
  }
  return GRAZE_OK;
}

/// With `tried`, the filter's findings have the whole path in `lane`.
static graze_status search_path(path_search *search, bool tried, int lane) {
  gz_row_worker *worker = search->worker;
  gz_exact_begin(&worker->exact, search->path);
  worker->open.count = 0;
  if (tried) {
    uint32_t pair;
    GZ_TRY(gz_find_hit_at_end(worker, 0, lane, 1, &pair));
    note_hit(search, pair, 1);
  }
  if (!is_settled(search)) {
    gz_interval whole = {0, 1};
    GZ_TRY(tried ? follow_lane(search, 0, worker->filter.findings.count, lane, whole)
                 : cut_stretch(search, whole, true));
  }
  return sweep_open(search);
}

graze_status gz_check_path_block(gz_row_worker *worker, const gz_row_block *block,
                                 gz_row_hit *hits) {
  gz_filter *filter = &worker->filter;
  path_search searches[GZ_LANES];
  gz_filter_job job = {.swept = true, .ended_by = block->first ? NO_LANES : gz_own_lane};
  for (int lane = 0; lane < GZ_LANES; lane++) {
    const double *from = &block->values[2 * block->width * (lane < block->count ? lane : 0)];
    path_search *search = &searches[lane];
    *search = (path_search){
        worker, {block->model, from, from + block->width}, 0, block->first, {GZ_NO_PAIR, INFINITY}};
    for (size_t i = 1; i < filter->cell->frames.count; i++) {
      const gz_joint_frame *frame = &filter->cell->frames.items[i];
      gz_interval whole = amounts_of(&search->path, frame);
      filter->amounts[i].from[lane] = whole.from;
      filter->amounts[i].to[lane] = whole.to;
      search->turn += frame->slides ? 0 : fabs(whole.to - whole.from);
    }
    job.lanes |= (unsigned)(lane < block->count && search->turn < SHORT_TURN) << lane;
  }
  filter->findings.count = 0;
  GZ_TRY(job.lanes ? GZ_DISPATCH(gz_run_filter)(filter, &job) : GRAZE_OK);
  for (int lane = 0; lane < block->count; lane++) {
    GZ_TRY(search_path(&searches[lane], job.lanes >> lane & 1, lane));
    hits[lane] = searches[lane].hit;
  }
  return GRAZE_OK;
}
