// Poses: one in each of the filter's lanes.
#include "robot/check/checker.h"

const uint8_t gz_own_lane[GZ_LANES] = {1, 2, 4, 8, 16, 32, 64, 128};

graze_status gz_find_hit_at_end(gz_row_worker *worker, size_t first, int lane, double fraction,
                                uint32_t *pair) {
  const gz_finding_list *findings = &worker->filter.findings;
  *pair = GZ_NO_PAIR;
  for (size_t i = first; i < findings->count; i++) {
    if (findings->items[i].hit_at_end >> lane & 1) {
      *pair = findings->items[i].pair;
      return GRAZE_OK;
    }
  }
  for (size_t i = first; i < findings->count && *pair == GZ_NO_PAIR; i++) {
    const gz_finding *finding = &findings->items[i];
    bool reported = false;
    if (finding->close_at_end >> lane & 1) {
      GZ_TRY(gz_exact_test(&worker->exact, &worker->filter.cell->pairs.items[finding->pair],
                           fraction, &reported));
    }
    *pair = reported ? finding->pair : GZ_NO_PAIR;
  }
  return GRAZE_OK;
}

graze_status gz_check_pose_block(gz_row_worker *worker, const gz_row_block *block,
                                 gz_row_hit *hits) {
  gz_filter *filter = &worker->filter;
  for (size_t i = 1; i < filter->cell->frames.count; i++) {
    const gz_joint_frame *frame = &filter->cell->frames.items[i];
    double amounts[GZ_LANES] = {0};
    for (int lane = 0; lane < block->count; lane++) {
      double value = block->values[lane * block->width + frame->column];
      amounts[lane] = gz_filter_amount(frame, gz_joint_amount(block->model, frame->joint, value));
    }
    memcpy(filter->amounts[i].to, amounts, sizeof amounts);
  }
  filter->findings.count = 0;
  gz_filter_job job = {.lanes = gz_first_lanes((size_t)block->count), .ended_by = gz_own_lane};
  GZ_TRY(GZ_DISPATCH(gz_run_filter)(filter, &job));
  unsigned undecided = 0;
  for (size_t i = 0; i < filter->findings.count; i++) {
    undecided |= filter->findings.items[i].undecided;
  }
  for (int lane = 0; lane < block->count; lane++) {
    hits[lane] = (gz_row_hit){GZ_NO_PAIR, 0};
  }
  for (; undecided; undecided &= undecided - 1) {
    int lane = __builtin_ctz(undecided);
    const double *row = &block->values[lane * block->width];
    gz_exact_begin(&worker->exact, (gz_joint_path){block->model, row, row});
    GZ_TRY(gz_find_hit_at_end(worker, 0, lane, 1, &hits[lane].pair));
  }
  return GRAZE_OK;
}
