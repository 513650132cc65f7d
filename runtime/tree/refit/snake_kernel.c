// The Snake, with eight control points in a vector.
//
// As published it cuts the geometry, so three things are added. The caller grows the box first,
// since a Snake only shrinks. The points feel an inward pressure, and are seated on the rectangle
// again in each iteration. And an edge advances only if the line of pixels that it leaves is empty.
#include "base/simd.h"
#include "geometry/vec.h"
#include "tree/refit/snake.h"

// A step inward costs a point on a straight edge 2.5 of internal energy, which the pressure beats.
static const float PRESSURE = 4, GRADIENT_WEIGHT = 8;

enum {
  MAX_STRIPS = GRAZE_MAX_SNAKE_RESOLUTION / 32 + 2,
  MAX_ROWS = GRAZE_MAX_SNAKE_RESOLUTION + 3,
};

/// One bit a pixel, in strips 32 wide. There is an empty strip on either side, and an empty row
/// before and two after, so the neighbourhood of any pixel can be read.
typedef struct bit_image {
  uint32_t words[MAX_STRIPS * MAX_ROWS];
  uint32_t columns[MAX_STRIPS]; ///< each strip's rows, merged
  int rows, strips;
} bit_image;

/// One Snake. Edge 2 * axis is the low one along that axis of the image, and the next the high one.
typedef struct snake {
  const gz_contour *contour;
  bit_image image;
  int lines[4];  ///< the line of pixels that each edge lies on
  unsigned live; ///< the edges that have not stopped
} snake;

/// Eight points after their greedy moves.
typedef struct moves {
  gz_i8 at[2];
  gz_f8 internal, image, pressure;
  unsigned pushed; ///< the edges that have a point which moved inward
} moves;

static void draw_vertices(const gz_snake_job *job, const int axes[2], const double low[2],
                          const double scale[2], bit_image *image) {
  int rows = image->rows = job->contour->resolution + 3;
  image->strips = (job->contour->resolution + 31) / 32 + 2;
  memset(image->words, 0, (size_t)(rows * image->strips) * sizeof(uint32_t));
  uint32_t *origin = &image->words[rows + 1];
  const double *along_x = (const double *)job->vertices + axes[0];
  const double *along_y = (const double *)job->vertices + axes[1];
  for (size_t i = 0; i < job->count; i++) {
    size_t at = 3 * (size_t)job->ids[i];
    int x = (int)((along_x[at] - low[0]) * scale[0]), y = (int)((along_y[at] - low[1]) * scale[1]);
    origin[(x >> 5) * rows + y] |= 1u << (x & 31);
  }
  for (int strip = 1; strip < image->strips - 1; strip++) {
    uint32_t merged = 0;
    for (int row = 0; row < rows; row++) {
      merged |= image->words[strip * rows + row];
    }
    image->columns[strip] = merged;
  }
}

static bool line_is_empty(const bit_image *image, int axis, int line) {
  if (axis == 0) {
    return !(image->columns[1 + line / 32] >> line % 32 & 1);
  }
  uint32_t merged = 0;
  for (int strip = 1; strip < image->strips - 1; strip++) {
    merged |= image->words[strip * image->rows + 1 + line];
  }
  return !merged;
}

/// Bit i of rows[j] is the pixel (x - 1 + i, y - 1 + j), for i and j up to 3.
GZ_INLINE void read_neighbourhoods(const bit_image *image, const gz_i8 at[2], gz_u8 rows[4]) {
  gz_i8 column = at[0] + 31, word = (column >> 5) * image->rows + at[1];
  const void *from[GZ_LANES];
  GZ_UNROLL
  for (int lane = 0; lane < GZ_LANES; lane++) {
    from[lane] = &image->words[word[lane]];
  }
  gz_f8 left[4], right[4];
  gz_gather4(from, 0, left);
  gz_gather4(from, (size_t)image->rows * sizeof(uint32_t), right);
  gz_u8 shift = (gz_u8)column & 31;
  GZ_UNROLL
  for (int j = 0; j < 4; j++) {
    rows[j] = (gz_u8)left[j] >> shift | (gz_u8)right[j] << 1 << (31 - shift);
  }
}

/// The image energy at each of the 3×3 pixels around the points, by row and column.
GZ_INLINE void image_energies(const bit_image *image, const gz_i8 at[2], gz_f8 energies[3][3]) {
  gz_u8 rows[4];
  read_neighbourhoods(image, at, rows);
  GZ_UNROLL
  for (int j = 0; j < 3; j++) {
    // The Roberts cross: in a bit image each diagonal difference is 0 or ±1.
    gz_u8 gx = rows[j] >> 1 ^ rows[j + 1], gy = rows[j] ^ rows[j + 1] >> 1;
    GZ_UNROLL
    for (int i = 0; i < 3; i++) {
      gz_f8 one = gz_select((gz_i8)((gx | gy) << (31 - i)), gz_splat(-GRADIENT_WEIGHT), (gz_f8){0});
      energies[j][i] = gz_select((gz_i8)((gx & gy) << (31 - i)),
                                 gz_splat(-GRADIENT_WEIGHT * (float)M_SQRT2), one);
    }
  }
}

/// The points' pixels along one axis of the image, from seat `first` on.
GZ_INLINE gz_i8 seat_points(const snake *run, int axis, int first) {
  float low = (float)run->lines[2 * axis], high = (float)run->lines[2 * axis + 1];
  return gz_to_int(gz_load(&run->contour->seat[axis][first]) * (high - low) + (low + 0.5f));
}

/// One axis's share of ½(α|v - before|² + β|before - 2v + after|²), with α = 1, for moves of -1, 0
/// and 1.
GZ_INLINE void internal_energies(const snake *run, int axis, int first, gz_i8 at,
                                 gz_f8 energies[3]) {
  gz_i8 before = seat_points(run, axis, first), after = seat_points(run, axis, first + 2);
  gz_f8 stretch = gz_to_float(at - before), bend = gz_to_float(before + after - at - at);
  gz_f8 beta = gz_load(&run->contour->beta[first]);
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    gz_f8 stretched = stretch + (float)(i - 1), bent = bend - (float)(2 * (i - 1));
    energies[i] = 0.5f * (stretched * stretched + beta * bent * bent);
  }
}

/// The points' inward normals along one axis, but 0 on edges that have stopped.
GZ_INLINE gz_f8 live_normals(const snake *run, int axis, int first) {
  float least = run->live >> (2 * axis + 1) & 1 ? -1 : 0, most = run->live >> 2 * axis & 1 ? 1 : 0;
  gz_f8 inward = gz_load(&run->contour->inward[axis][first]);
  return gz_max8(gz_min8(inward, gz_splat(most)), gz_splat(least));
}

/// Moves each point to the pixel of least energy among the 3×3 around it.
GZ_INLINE moves move_points(const snake *run, int first, const gz_f8 normals[2], bool traced) {
  moves result = {.at = {seat_points(run, 0, first + 1), seat_points(run, 1, first + 1)}};
  gz_f8 image[3][3], internal[2][3], own[2][3];
  image_energies(&run->image, result.at, image);
  GZ_UNROLL
  for (int axis = 0; axis < 2; axis++) {
    internal_energies(run, axis, first, result.at[axis], internal[axis]);
    GZ_UNROLL
    for (int i = 0; i < 3; i++) {
      // Taken relative to staying, and lifted above zero, the sums leave room for a tag.
      own[axis][i] = (internal[axis][i] - internal[axis][1]) +
                     (1024 - PRESSURE * (float)(i - 1) * normals[axis]);
    }
  }
  // With the move in its lowest bits, the least energy names its pixel.
  gz_f8 least = gz_splat(INFINITY);
  GZ_UNROLL
  for (int k = 0; k < 9; k++) {
    gz_f8 energy = own[0][k % 3] + own[1][k / 3] + image[k / 3][k % 3];
    least = gz_min8(least, (gz_f8)(((gz_i8)energy & ~15) | (k / 3 << 2 | k % 3)));
  }
  gz_i8 chosen[2] = {(gz_i8)least & 3, (gz_i8)least >> 2 & 3};
  GZ_UNROLL
  for (int axis = 0; axis < 2; axis++) {
    gz_f8 progress = gz_to_float(chosen[axis] - 1) * normals[axis];
    unsigned inward = gz_bits(gz_less((gz_f8){0}, progress)), high = gz_bits((gz_i8)normals[axis]);
    result.pushed |= ((inward & ~high ? 1u : 0) | (inward & high ? 2u : 0)) << 2 * axis;
    result.at[axis] += chosen[axis] - 1;
    result.pressure -= PRESSURE * progress;
  }
  for (int lane = 0; traced && lane < GZ_LANES; lane++) {
    int i = chosen[0][lane], j = chosen[1][lane];
    result.internal[lane] = internal[0][i][lane] + internal[1][j][lane];
    result.image[lane] = image[j][i][lane];
  }
  return result;
}

static void note_moves(const moves *moved, int count, graze_snake_point *points) {
  for (int lane = 0; lane < count && lane < GZ_LANES; lane++) {
    points[lane] = (graze_snake_point){.x = (int16_t)moved->at[0][lane],
                                       .y = (int16_t)moved->at[1][lane],
                                       .internal = moved->internal[lane],
                                       .image = moved->image[lane],
                                       .total = moved->internal[lane] + moved->image[lane],
                                       .pressure = moved->pressure[lane]};
  }
}

/// Every live edge advances a pixel, or stops for good. `points` may be NULL.
GZ_INLINE void iterate(snake *run, graze_snake_point *points) {
  unsigned pushed = 0;
  for (int first = 0; first < run->contour->points; first += GZ_LANES) {
    gz_f8 normals[2] = {live_normals(run, 0, first), live_normals(run, 1, first)};
    // Points on stopped edges decide nothing, so only a trace needs them.
    if (points || gz_bits(gz_less((gz_f8){0}, gz_abs8(normals[0]) + gz_abs8(normals[1])))) {
      moves moved = move_points(run, first, normals, points != NULL);
      pushed |= moved.pushed;
      if (points) {
        note_moves(&moved, run->contour->points - first, &points[first]);
      }
    }
  }
  run->live = 0;
  for (int edge = 0; edge < 4; edge++) {
    if (pushed >> edge & 1 && line_is_empty(&run->image, edge / 2, run->lines[edge])) {
      run->lines[edge] += edge % 2 ? -1 : 1;
      run->live |= 1u << edge;
    }
  }
}

static void iterate_traced(snake *run, gz_snake_trace *trace, graze_snake *record) {
  const bit_image *image = &run->image;
  for (int y = 0; y < record->resolution; y++) {
    for (int x = 0; x < record->resolution; x++) {
      trace->images.items[trace->images.count++] =
          image->words[(1 + x / 32) * image->rows + 1 + y] >> x % 32 & 1;
    }
  }
  for (; run->live; record->iteration_count++) {
    iterate(run, &trace->points.items[trace->points.count]);
    trace->points.count += (size_t)record->point_count;
  }
}

static double thickness(const graze_bounds *box, int axis) {
  return gz_component(box->max, axis) - gz_component(box->min, axis);
}

/// Whether the box is thick enough for pixels that its coordinates can tell apart.
static bool can_shrink(const gz_snake_job *job, const graze_bounds *box, int axis) {
  return thickness(box, axis) > gz_max(job->thinnest, 0x1p-36 * fabs(gz_component(box->min, axis)));
}

// A vertex's pixel and a line's coordinate each take three roundings, which the margin covers.
static void move_faces(const snake *run, int image_axis, double scale, double *low, double *high) {
  const int *lines = &run->lines[2 * image_axis];
  double start = *low, margin = 0x1p-49 * (fabs(*low) + fabs(*high));
  if (lines[0] > 0) {
    *low = start + lines[0] / scale - margin;
  }
  if (lines[1] < run->contour->resolution - 1) {
    *high = start + (lines[1] + 1) / scale + margin;
  }
}

/// Runs one Snake on the projection onto two axes. Only the first `free_axes` of them may move.
static void shrink_projection(const gz_snake_job *job, const int axes[2], int free_axes,
                              graze_bounds *box) {
  snake run;
  run.contour = job->contour;
  run.live = free_axes == 2 ? 0xf : 0x3;
  double low[2], scale[2];
  for (int i = 0; i < 2; i++) {
    // A hair short of the full scale, so that the high face falls in the last pixel.
    double pixels = job->contour->resolution * (1 - 0x1p-40);
    low[i] = gz_component(box->min, axes[i]);
    scale[i] = pixels / gz_max(thickness(box, axes[i]), job->thinnest);
    run.lines[2 * i] = 0;
    run.lines[2 * i + 1] = job->contour->resolution - 1;
  }
  draw_vertices(job, axes, low, scale, &run.image);

  graze_snake *record = job->trace ? gz_snake_trace_add(job->trace, job->contour) : NULL;
  if (record) {
    record->node = job->node;
    memcpy(record->axes, axes, sizeof record->axes);
    record->before = *box;
    iterate_traced(&run, job->trace, record);
  }
  while (run.live) {
    iterate(&run, NULL);
  }
  for (int i = 0; i < free_axes; i++) {
    move_faces(&run, i, scale[i], gz_part(&box->min, axes[i]), gz_part(&box->max, axes[i]));
  }
  if (record) {
    record->after = *box;
  }
}

void GZ_KERNEL(gz_snake_shrink)(const gz_snake_job *job, graze_bounds *box) {
  unsigned waiting = 0;
  for (int axis = 0; axis < 3; axis++) {
    waiting |= (unsigned)(job->axes >> axis & 1 && can_shrink(job, box, axis)) << axis;
  }
  while (waiting) {
    int axes[2] = {__builtin_ctz(waiting)}, free_axes = waiting & (waiting - 1) ? 2 : 1;
    int next = (axes[0] + 1) % 3, last = (axes[0] + 2) % 3;
    // A lone axis is drawn against the longer of the others, which shows the most.
    bool take_next =
        free_axes == 2 ? waiting >> next & 1 : thickness(box, next) >= thickness(box, last);
    axes[1] = take_next ? next : last;
    graze_bounds before = *box;
    shrink_projection(job, axes, free_axes, box);
    // A box that has lost half its size was measured in pixels too coarse for what is left.
    for (int i = 0; i < free_axes; i++) {
      if (2 * thickness(box, axes[i]) > thickness(&before, axes[i]) ||
          !can_shrink(job, box, axes[i])) {
        waiting &= ~(1u << axes[i]);
      }
    }
  }
}
