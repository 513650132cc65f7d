// graze_model_check_poses and graze_model_check_paths: their arguments, memory and threads.
#include <stdio.h>

#include "base/pool.h"
#include "robot/check/checker.h"

enum {
  /// The rows that a thread takes at once: some tens of microseconds, which outweighs waking it.
  POSES_IN_A_JOB = 8 * GZ_LANES,
  PATHS_IN_A_JOB = GZ_LANES,
};

typedef struct gz_checker {
  gz_workcell cell;
  int worker_count;
  gz_row_worker *workers;
  // The layout holds for these chosen joints, until the world steps or changes.
  bool laid_out;
  gz_slot_list chosen;
  int64_t step_index;
  uint64_t revision;
} gz_checker;

typedef struct row_batch {
  graze_model *model;
  const double *values;
  size_t count; ///< of poses or paths
  bool paths, first;
  graze_model_hit *hits;
} row_batch;

static void free_lanes(gz_row_worker *worker) {
  gz_filter *filter = &worker->filter;
  gz_free_aligned(filter->amounts);
  gz_free_aligned(filter->frames);
  gz_free_aligned(filter->parts);
  gz_free_aligned(filter->levers);
  gz_free(filter->placed);
  gz_free(worker->last_open);
}

void gz_checker_free(gz_checker *checker) {
  if (!checker) {
    return;
  }
  for (int i = 0; i < checker->worker_count; i++) {
    gz_row_worker *worker = &checker->workers[i];
    free_lanes(worker);
    gz_exact_free(&worker->exact);
    gz_free(worker->filter.findings.items);
    gz_free(worker->pairs.items);
    gz_free(worker->open.items);
  }
  gz_free_aligned(checker->workers);
  gz_free(checker->chosen.items);
  gz_workcell_free(&checker->cell);
  gz_free(checker);
}

static graze_status prepare_worker(gz_row_worker *worker) {
  gz_filter *filter = &worker->filter;
  const gz_workcell *cell = filter->cell;
  free_lanes(worker);
  filter->amounts = gz_alloc_aligned(cell->frames.count, sizeof *filter->amounts);
  filter->frames = gz_alloc_aligned(cell->frames.count, sizeof *filter->frames);
  filter->parts = gz_alloc_aligned(cell->moving_parts + 1, sizeof *filter->parts);
  filter->levers = gz_alloc_aligned(cell->levers.count + 1, sizeof *filter->levers);
  filter->placed = gz_alloc(cell->moving_parts + 1, sizeof *filter->placed);
  worker->last_open = gz_alloc_zeroed(cell->pairs.count + 1, sizeof *worker->last_open);
  if (!filter->amounts || !filter->frames || !filter->parts || !filter->levers || !filter->placed ||
      !worker->last_open) {
    return gz_out_of_memory();
  }
  GZ_TRY(gz_exact_prepare(&worker->exact));
  worker->prepared = true;
  return GRAZE_OK;
}

static graze_status make_checker(graze_model *model) {
  int threads = model->world->def.threads;
  gz_checker *checker = gz_alloc_zeroed(1, sizeof *checker);
  gz_row_worker *workers = gz_alloc_aligned((size_t)threads, sizeof *workers);
  if (!checker || !workers) {
    gz_free(checker);
    gz_free_aligned(workers);
    return gz_out_of_memory();
  }
  for (int i = 0; i < threads; i++) {
    workers[i] =
        (gz_row_worker){.filter.cell = &checker->cell,
                        .exact = {.cell = &checker->cell, .context = &model->world->contexts[i]}};
  }
  checker->workers = workers;
  checker->worker_count = threads;
  model->checker = checker;
  return GRAZE_OK;
}

static bool is_current(const gz_checker *checker, const graze_model *model) {
  bool same = checker->laid_out && checker->revision == model->world->bodies.revision &&
              checker->step_index == model->world->step_index &&
              checker->chosen.count == model->chosen.count;
  for (size_t i = 0; same && i < model->chosen.count; i++) {
    same = checker->chosen.items[i] == model->chosen.items[i];
  }
  return same;
}

static graze_status lay_out(graze_model *model) {
  GZ_TRY(model->checker ? GRAZE_OK : make_checker(model));
  gz_checker *checker = model->checker;
  if (is_current(checker, model)) {
    return GRAZE_OK;
  }
  checker->laid_out = false;
  for (int i = 0; i < checker->worker_count; i++) {
    checker->workers[i].prepared = false;
  }
  checker->chosen.count = 0;
  for (size_t i = 0; i < model->chosen.count; i++) {
    GZ_TRY(GZ_PUSH(&checker->chosen, model->chosen.items[i]));
  }
  GZ_TRY(gz_workcell_build(&checker->cell, model));
  checker->revision = model->world->bodies.revision;
  checker->step_index = model->world->step_index;
  checker->laid_out = true;
  return GRAZE_OK;
}

static graze_model_hit hit_of(const gz_bodies *bodies, uint32_t slot_a, uint32_t slot_b,
                              double fraction) {
  const gz_body *a = gz_body_at(bodies, slot_a), *b = gz_body_at(bodies, slot_b);
  bool in_order = a->rank < b->rank;
  return (graze_model_hit){gz_id_of(bodies, in_order ? a : b), gz_id_of(bodies, in_order ? b : a),
                           fraction};
}

static graze_status check_block(const row_batch *all, gz_row_worker *worker, size_t first,
                                int count) {
  const gz_workcell *cell = worker->filter.cell;
  size_t width = all->model->chosen.count;
  gz_row_block block = {all->model, all->values + first * width * (all->paths ? 2 : 1), width,
                        count, all->first};
  gz_row_hit hits[GZ_LANES];
  GZ_TRY((all->paths ? gz_check_path_block : gz_check_pose_block)(worker, &block, hits));
  for (int i = 0; i < count; i++) {
    const gz_part_pair *pair = hits[i].pair == GZ_NO_PAIR ? NULL : &cell->pairs.items[hits[i].pair];
    all->hits[first + i] = pair
                               ? hit_of(&all->model->world->bodies, cell->parts.items[pair->a].slot,
                                        cell->parts.items[pair->b].slot, hits[i].fraction)
                               : (graze_model_hit){0};
  }
  return GRAZE_OK;
}

static size_t job_size(const row_batch *all) {
  return all->paths ? PATHS_IN_A_JOB : POSES_IN_A_JOB;
}

static graze_status run_job(void *context, size_t index, int thread) {
  const row_batch *all = context;
  gz_row_worker *worker = &all->model->checker->workers[thread];
  GZ_TRY(gz_check_interrupt());
  GZ_TRY(worker->prepared ? GRAZE_OK : prepare_worker(worker));
  size_t end = (index + 1) * job_size(all);
  end = end < all->count ? end : all->count;
  for (size_t first = index * job_size(all); first < end; first += GZ_LANES) {
    GZ_TRY(check_block(all, worker, first, end - first < GZ_LANES ? (int)(end - first) : GZ_LANES));
  }
  return GRAZE_OK;
}

static graze_status check_turns(const graze_model *model, const double *from, const double *to) {
  const gz_workcell *cell = &model->checker->cell;
  gz_joint_path path = {model, from, to};
  for (size_t i = 1; i < cell->frames.count; i++) {
    const gz_joint_frame *frame = &cell->frames.items[i];
    double turn = fabs(gz_path_amount(&path, frame, 1) - gz_path_amount(&path, frame, 0));
    if (!frame->slides && turn > GRAZE_MAX_PATH_TURN) {
      return graze_fail(GRAZE_ERROR_LIMIT,
                        "the joint \"%s\" turns by %.9g degrees, past a path's limit of %.0f",
                        model->joints[frame->joint].name, turn, GRAZE_MAX_PATH_TURN);
    }
  }
  return GRAZE_OK;
}

static graze_status check_rows(const row_batch *all) {
  size_t width = all->model->chosen.count;
  for (size_t row = 0; row < all->count * (all->paths ? 2 : 1); row++) {
    const double *values = all->values + row * width;
    graze_status status = gz_model_check_values(all->model, values);
    if (status == GRAZE_OK && all->paths && row % 2) {
      status = check_turns(all->model, values - width, values);
    }
    if (status != GRAZE_OK) {
      char reason[256];
      snprintf(reason, sizeof reason, "%s", graze_last_error());
      return graze_fail(status, "row %zu: %s", row + 1, reason);
    }
  }
  return GRAZE_OK;
}

static graze_status check_batch(row_batch *all, const uint32_t *joints, size_t count) {
  graze_model *model = all->model;
  GZ_TRY(gz_model_choose(model, joints, count));
  GZ_TRY(lay_out(model));
  GZ_TRY(check_rows(all));
  const uint32_t *standing = model->checker->cell.standing;
  if (standing[0] == GZ_NO_SLOT) {
    size_t jobs = (all->count + job_size(all) - 1) / job_size(all);
    return gz_parallel_for(model->checker->worker_count, jobs, run_job, all);
  }
  for (size_t i = 0; i < all->count; i++) {
    all->hits[i] = hit_of(&model->world->bodies, standing[0], standing[1], 0);
  }
  return GRAZE_OK;
}

graze_status graze_model_check_poses(graze_model *model, const uint32_t *joints, size_t count,
                                     const double *values, size_t pose_count,
                                     graze_model_hit *hits) {
  return check_batch(&(row_batch){model, values, pose_count, .hits = hits}, joints, count);
}

graze_status graze_model_check_paths(graze_model *model, const uint32_t *joints, size_t count,
                                     const double *values, size_t path_count, bool first,
                                     graze_model_hit *hits) {
  return check_batch(&(row_batch){model, values, path_count, true, first, hits}, joints, count);
}
