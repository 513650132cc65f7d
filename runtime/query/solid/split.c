#include "query/solid/split.h"

#include <string.h>

void gz_splitter_free(gz_splitter *splitter) {
  gz_free(splitter->segments.items);
  gz_free(splitter->tasks.items);
  gz_free(splitter->pieces.items);
}

/// Keeps the part of a segment that is within a half-space. False if there is none.
static bool clip_segment(graze_segment *segment, const gz_half_space *half) {
  double from = gz_dot(gz_sub(segment->from, half->origin), half->normal) - half->offset;
  double to = gz_dot(gz_sub(segment->to, half->origin), half->normal) - half->offset;
  if ((from > 0) != (to > 0)) {
    *(from > 0 ? &segment->from : &segment->to) =
        gz_lerp(segment->from, segment->to, from / (from - to));
  }
  return from <= 0 || to <= 0;
}

graze_status gz_split_by(gz_splitter *splitter, const gz_triangle *triangle, double flush) {
  const gz_face *face = &splitter->face;
  const graze_vec3 *corners = triangle->corners;
  double heights[3];
  for (int i = 0; i < 3; i++) {
    heights[i] = gz_dot(gz_sub(corners[i], face->triangle.corners[0]), face->normal);
  }
  graze_vec3 ends[3];
  int count = 0;
  for (int i = 0; i < 3; i++) {
    double here = heights[i], next = heights[(i + 1) % 3];
    if (fabs(here) <= flush) {
      ends[count++] = gz_sub(corners[i], gz_scale(face->normal, here));
    } else if (fabs(next) > flush && (here > 0) != (next > 0)) {
      ends[count++] = gz_lerp(corners[i], corners[(i + 1) % 3], here / (here - next));
    }
  }
  if (count != 2) {
    return GRAZE_OK;
  }
  graze_segment segment = {ends[0], ends[1]};
  gz_half_space walls[GZ_PRISM_WALLS];
  gz_prism_walls(face, walls);
  bool meets = true;
  for (int i = 0; i < 3 && meets; i++) {
    meets = clip_segment(&segment, &walls[i]);
  }
  return meets ? GZ_PUSH(&splitter->segments, segment) : GRAZE_OK;
}

/// Pushes a task with the parts of some segments that are well within a half-space.
static graze_status push_side(gz_splitter *splitter, const gz_convex *polygon, gz_half_space half,
                              size_t first, size_t end) {
  size_t start = splitter->segments.count;
  for (size_t i = first; i < end; i++) {
    graze_segment segment = splitter->segments.items[i];
    GZ_TRY(clip_segment(&segment, &half) ? GZ_PUSH(&splitter->segments, segment) : GRAZE_OK);
  }
  return GZ_PUSH(&splitter->tasks, (gz_split_task){*polygon, start, splitter->segments.count});
}

/// The task's segments are the last ones, and those of its two halves take their place.
static graze_status cut_task(gz_splitter *splitter, gz_split_task task, double noise) {
  graze_segment *segments = splitter->segments.items;
  // A diagonal leaves room for the corners that cuts add. A middle segment halves a run of them.
  bool crowded = task.polygon.count >= GZ_MAX_CORNERS - 1;
  graze_segment knife = {task.polygon.corners[0], task.polygon.corners[task.polygon.count / 2]};
  if (!crowded) {
    size_t middle = (task.first + task.end) / 2;
    knife = segments[middle];
    segments[middle] = segments[--task.end];
  }
  graze_vec3 run = gz_sub(knife.to, knife.from);
  gz_half_space near = {knife.from, gz_normalize(gz_cross(run, splitter->face.normal)), 0};
  gz_convex whole = task.polygon, far = {0};
  if (gz_norm(run) > noise) {
    gz_convex_cut(&task.polygon, &near, noise, &far);
  }
  if (task.polygon.count < 3 || far.count < 3) {
    task.end = crowded ? task.first : task.end; // no diagonal parts it, so it is a sliver
    return GZ_PUSH(&splitter->tasks, (gz_split_task){whole, task.first, task.end});
  }
  size_t start = splitter->segments.count = task.end;
  near.offset = -noise;
  GZ_TRY(push_side(splitter, &task.polygon, near, task.first, task.end));
  near.normal = gz_scale(near.normal, -1);
  GZ_TRY(push_side(splitter, &far, near, task.first, task.end));
  segments = splitter->segments.items;
  memmove(&segments[task.first], &segments[start],
          (splitter->segments.count - start) * sizeof *segments);
  for (size_t i = splitter->tasks.count - 2; i < splitter->tasks.count; i++) {
    splitter->tasks.items[i].first -= start - task.first;
    splitter->tasks.items[i].end -= start - task.first;
  }
  return gz_check_interrupt();
}

graze_status gz_split_finish(gz_splitter *splitter, double noise) {
  splitter->tasks.count = splitter->pieces.count = 0;
  gz_split_task task = {gz_convex_of(&splitter->face.triangle), 0, splitter->segments.count};
  GZ_TRY(GZ_PUSH(&splitter->tasks, task));
  while (splitter->tasks.count > 0) {
    task = splitter->tasks.items[--splitter->tasks.count];
    if (task.first == task.end) {
      GZ_TRY(GZ_PUSH(&splitter->pieces, task.polygon));
    } else {
      GZ_TRY(cut_task(splitter, task, noise));
    }
  }
  return GRAZE_OK;
}
