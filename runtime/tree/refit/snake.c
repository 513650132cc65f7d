// The Snake's contour and its trace.
#include "tree/refit/snake.h"

#include <string.h>

graze_refit_def graze_refit_def_default(void) {
  return (graze_refit_def){.method = GRAZE_REFIT_AUTO, .points = 24, .resolution = 32};
}

void gz_contour_init(gz_contour *contour, int points, int resolution) {
  static const float corners[5][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}, {0, 0}};
  assert(points >= GRAZE_MIN_SNAKE_POINTS && points <= GRAZE_MAX_SNAKE_POINTS);
  contour->points = points;
  contour->resolution = resolution;
  for (int edge = 0; edge < 4; edge++) {
    int first = edge * points / 4, count = (edge + 1) * points / 4 - first;
    for (int i = 0; i < count; i++) {
      contour->beta[first + i] = i > 0;
      for (int axis = 0; axis < 2; axis++) {
        float from = corners[edge][axis], run = corners[edge + 1][axis] - from;
        contour->seat[axis][1 + first + i] = from + run * (float)i / (float)count;
        contour->inward[axis][first + i] = i == 0 || run == 0 ? 1 - 2 * from : 0;
      }
    }
  }
  // Spare lanes sit on the first corner, and feel no pressure.
  memset(&contour->beta[points], 0, 8 * sizeof(float));
  for (int axis = 0; axis < 2; axis++) {
    contour->seat[axis][0] = contour->seat[axis][points];
    memset(&contour->seat[axis][1 + points], 0, 9 * sizeof(float));
    memset(&contour->inward[axis][points], 0, 8 * sizeof(float));
  }
}

void gz_snake_trace_clear(gz_snake_trace *trace) {
  trace->snakes.count = trace->images.count = trace->points.count = trace->dropped = 0;
}

void gz_snake_trace_free(gz_snake_trace *trace) {
  gz_free(trace->snakes.items);
  gz_free(trace->images.items);
  gz_free(trace->points.items);
}

graze_snake *gz_snake_trace_add(gz_snake_trace *trace, const gz_contour *contour) {
  size_t side = (size_t)contour->resolution;
  if (trace->snakes.count == GRAZE_MAX_TRACED_SNAKES ||
      GZ_RESERVE(&trace->images, trace->images.count + side * side) != GRAZE_OK ||
      GZ_RESERVE(&trace->points, trace->points.count + side * contour->points) != GRAZE_OK ||
      GZ_RESERVE(&trace->snakes, trace->snakes.count + 1) != GRAZE_OK) {
    trace->dropped++;
    return NULL;
  }
  graze_snake *snake = &trace->snakes.items[trace->snakes.count++];
  *snake = (graze_snake){.resolution = contour->resolution, .point_count = contour->points};
  return snake;
}

void gz_snake_trace_finish(gz_snake_trace *trace) {
  const uint8_t *image = trace->images.items;
  const graze_snake_point *points = trace->points.items;
  for (size_t i = 0; i < trace->snakes.count; i++) {
    graze_snake *snake = &trace->snakes.items[i];
    snake->image = image;
    snake->points = points;
    image += snake->resolution * snake->resolution;
    points += snake->iteration_count * snake->point_count;
  }
}
