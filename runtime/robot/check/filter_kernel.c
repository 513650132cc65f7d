// Each pair passes three tests, in b's frame: a's ball against b's box and the boxes of their
// pieces, both in lanes, and then GJK on the pieces, a lane at a time.
//
// Over a stretch, each test takes the convex hull of a's two end placements. A point of a strays
// from the chord between its own two by at most an eighth of its acceleration, the *sag*.
#include "robot/check/pose_lanes.h"
#include "robot/hull/gjk.h"

enum {
  END,
  START
};

/// How b is placed. Each has code of its own, as the simpler ones save most of the arithmetic.
typedef enum placement {
  UNTURNED,
  STILL,
  MOVING,
} placement;

/// An eighth, and room for the rounding of the bound itself.
static const float SAG_SHARE = 0.1252f;

typedef struct part_pair_lanes {
  gz_pose_lanes poses[2]; ///< a's, in b's frame
  gz_f8 margin, sag;
  const gz_filter_job *job;
  bool strict;     ///< a common point is a collision
  unsigned wanted; ///< the lanes that no hit has ended
  gz_finding finding;
} part_pair_lanes;

GZ_INLINE gz_f8 narrow_difference(const double *to, const double *from) {
  return gz_narrow_lanes(gz_load_doubles(to) - gz_load_doubles(from),
                         gz_load_doubles(to + 4) - gz_load_doubles(from + 4));
}

/// Gives how far all the slides are out, together.
GZ_INLINE gz_f8 place_frames(gz_filter *filter, bool swept) {
  static const double zeros[GZ_LANES];
  const gz_workcell *cell = filter->cell;
  gz_f8 slid = gz_splat(0);
  filter->frames->poses[END] = filter->frames->poses[START] =
      gz_splat_pose(&cell->frames.items->place);
  for (size_t i = 1; i < cell->frames.count; i++) {
    const gz_joint_frame *frame = &cell->frames.items[i];
    const gz_amount_lanes *amounts = &filter->amounts[i];
    gz_frame_lanes *lanes = &filter->frames[i], *parent = &filter->frames[frame->parent];
    gz_place_frame(frame, &parent->poses[END], amounts->to, &lanes->poses[END]);
    if (swept) {
      gz_place_frame(frame, &parent->poses[START], amounts->from, &lanes->poses[START]);
      gz_f8 change = gz_abs8(narrow_difference(amounts->to, amounts->from));
      lanes->change = frame->slides ? change : change * (float)(2 * M_PI);
    }
    if (frame->slides) {
      lanes->slid = gz_max8(gz_abs8(narrow_difference(amounts->to, zeros)),
                            gz_abs8(narrow_difference(swept ? amounts->from : zeros, zeros)));
      slid += lanes->slid;
    }
  }
  return slid;
}

/// A joint that turns at ω moves a point at the lever r with the speed ωr. It adds ω²r to the
/// acceleration, and 2ω times the speed that the joints below it give.
GZ_INLINE void bound_levers(gz_filter *filter, const gz_cell_part *part) {
  const gz_workcell *cell = filter->cell;
  gz_f8 slid = gz_splat(0), speed = slid, acceleration = slid;
  uint32_t lever = part->first_lever;
  for (uint32_t i = part->frame; i != GZ_FIXED_FRAME; i = cell->frames.items[i].parent, lever++) {
    gz_f8 change = filter->frames[i].change;
    if (cell->frames.items[i].slides) {
      slid += filter->frames[i].slid;
      speed += change;
    } else {
      gz_f8 own = change * (slid + cell->levers.items[lever]);
      acceleration += change * (own + speed + speed);
      speed += own;
    }
    filter->levers[lever] = (gz_lever_lanes){speed, acceleration};
  }
}

static void place_part(gz_filter *filter, uint32_t index, bool swept) {
  const gz_cell_part *part = &filter->cell->parts.items[index];
  for (int end = END; end <= swept; end++) {
    gz_compose_lanes(&filter->frames[part->frame].poses[end], &part->place,
                     &filter->parts[index].poses[end]);
  }
  if (swept) {
    bound_levers(filter, part);
  }
  filter->placed[index] = true;
}

/// Seen from b, the joints that move b alone turn a too. No lever of theirs is longer than the way
/// along both branches.
GZ_INLINE gz_f8 sag_of(const gz_filter *filter, const gz_part_pair *pair, gz_f8 slid) {
  const gz_cell_part *a = &filter->cell->parts.items[pair->a],
                     *b = &filter->cell->parts.items[pair->b];
  const gz_joint_frame *frames = filter->cell->frames.items;
  const gz_lever_lanes *own = &filter->levers[a->first_lever + pair->levels - 1];
  if (b->frame == pair->shared) {
    return own->acceleration * SAG_SHARE;
  }
  gz_f8 turn = gz_splat(0), speed = own->speed;
  for (uint32_t i = b->frame; i != pair->shared; i = frames[i].parent) {
    if (frames[i].slides) {
      speed += filter->frames[i].change;
    } else {
      turn += filter->frames[i].change;
    }
  }
  float both = a->extent + frames[b->frame].length;
  gz_f8 lever = slid + (both * (1 + 0x1p-10f) - 2 * frames[pair->shared].length);
  return (own->acceleration + turn * (turn * lever + speed + speed)) * SAG_SHARE;
}

/// The lanes in which a box, given by its gaps along three axes, is within `distance`.
GZ_INLINE unsigned lanes_within(const gz_f8 gaps[3], gz_f8 distance) {
  gz_f8 square = gz_splat(0);
  GZ_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    gz_f8 gap = gz_max8(gaps[axis], gz_splat(0));
    square = axis == 0 ? gap * gap : square + gap * gap;
  }
  return ~gz_bits(gz_less(distance * distance, square)) & GZ_ALL_LANES;
}

/// Column `column` of a's pose at one end, in b's frame. The last column is its position.
GZ_INLINE void relate_column(const gz_filter *filter, const gz_part_pair *pair, placement of_b,
                             int end, int column, gz_f8 result[3]) {
  const gz_pose_lanes *a = &filter->parts[pair->a].poses[end];
  const gz_float_pose *place = &filter->cell->parts.items[pair->b].place;
  if (of_b == UNTURNED) {
    GZ_UNROLL
    for (int i = 0; i < 3; i++) {
      result[i] = column == 3 ? a->rows[i][3] - place->rows[i][3] : a->rows[i][column];
    }
  } else if (of_b == STILL) {
    gz_pose_lanes still = gz_splat_pose(place);
    gz_column_within(&still, a, column, result);
  } else {
    gz_column_within(&filter->parts[pair->b].poses[end], a, column, result);
  }
}

GZ_INLINE unsigned test_ball(const gz_f8 end[3], const gz_f8 start[3], const float half[3],
                             gz_f8 radius, bool swept) {
  gz_f8 gaps[3];
  GZ_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    gaps[axis] = swept ? gz_max8(gz_min8(start[axis], end[axis]), -gz_max8(start[axis], end[axis]))
                       : gz_abs8(end[axis]);
    gaps[axis] -= half[axis];
  }
  return lanes_within(gaps, radius);
}

GZ_INLINE gz_f8 center_along(const gz_pose_lanes *pose, const gz_hull_piece *a,
                             const gz_hull_piece *b, int axis) {
  const gz_f8 *row = pose->rows[axis];
  return row[0] * a->center[0] + row[1] * a->center[1] + row[2] * a->center[2] +
         (row[3] - b->center[axis]);
}

GZ_INLINE gz_f8 half_along(gz_f8 x, gz_f8 y, gz_f8 z, const float half[3]) {
  return gz_abs8(x) * half[0] + gz_abs8(y) * half[1] + gz_abs8(z) * half[2];
}

/// Along b's axes; and for a pose along a's, which over a stretch don't stand still.
GZ_INLINE unsigned test_boxes(const part_pair_lanes *pair, const gz_hull_piece *a,
                              const gz_hull_piece *b, bool swept) {
  gz_f8 centers[3], gaps[3], distance = swept ? pair->margin + pair->sag : pair->margin;
  GZ_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    const gz_f8 *row = pair->poses[END].rows[axis], *before = pair->poses[START].rows[axis];
    gz_f8 center = centers[axis] = center_along(&pair->poses[END], a, b, axis);
    gz_f8 half = half_along(row[0], row[1], row[2], a->half);
    if (swept) {
      gz_f8 start = center_along(&pair->poses[START], a, b, axis);
      gz_f8 start_half = half_along(before[0], before[1], before[2], a->half);
      gaps[axis] = gz_max8(gz_min8(center - half, start - start_half),
                           -gz_max8(center + half, start + start_half));
    } else {
      gaps[axis] = gz_abs8(center) - half;
    }
    gaps[axis] -= b->half[axis];
  }
  unsigned lanes = lanes_within(gaps, distance);
  if (swept || !lanes) {
    return lanes;
  }
  const gz_f8(*rows)[4] = pair->poses[END].rows;
  GZ_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    gz_f8 x = rows[0][axis], y = rows[1][axis], z = rows[2][axis];
    gaps[axis] = gz_abs8(x * centers[0] + y * centers[1] + z * centers[2]) -
                 half_along(x, y, z, b->half) - a->half[axis];
  }
  return lanes & lanes_within(gaps, distance);
}

/// From the nearest point of b's box to the centre of a's.
GZ_INLINE graze_vec3 guess_direction(const gz_float_pose *pose, const gz_hull_piece *a,
                                     const gz_hull_piece *b) {
  float offset[3], beyond[3];
  GZ_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    const float *row = pose->rows[axis];
    offset[axis] = row[0] * a->center[0] + row[1] * a->center[1] + row[2] * a->center[2] +
                   (row[3] - b->center[axis]);
    float inside = offset[axis] < b->half[axis] ? offset[axis] : b->half[axis];
    inside = inside > -b->half[axis] ? inside : -b->half[axis];
    // A little of the whole offset gives a direction from within the box too.
    beyond[axis] = (offset[axis] - inside) + 0x1p-10f * offset[axis];
  }
  return gz_vec(beyond[0], beyond[1], beyond[2] + 0x1p-40);
}

/// Gives those of the lanes in which the pieces are not proved apart. With `are_leaves`, it adds
/// them to the finding.
GZ_INLINE unsigned test_pieces(part_pair_lanes *pair, const gz_hull_piece *a,
                               const gz_hull_piece *b, unsigned lanes, bool are_leaves,
                               bool swept) {
  gz_float_pose poses[2];
  gz_gjk gjk = {.a = a, .b = b, .poses = poses};
  int last_apart = -2;
  unsigned near = 0;
  for (; lanes & pair->wanted; lanes &= lanes - 1) {
    lanes &= pair->wanted;
    int lane = __builtin_ctz(lanes);
    uint8_t bit = (uint8_t)(1 << lane);
    poses[END] = gz_pose_of_lane(&pair->poses[END], lane);
    if (!(swept && pair->job->consecutive && lane == last_apart + 1)) {
      gjk.away = guess_direction(&poses[END], a, b);
    }
    if (swept) {
      poses[START] = gz_pose_of_lane(&pair->poses[START], lane);
      gjk.pose_count = 2;
      gjk.margin = pair->margin[lane] + pair->sag[lane];
      gjk.seek_overlap = false;
      if (GZ_KERNEL(gz_run_gjk)(&gjk) == GZ_PIECES_APART) {
        last_apart = lane;
        continue;
      }
      near |= bit;
      if (!are_leaves) {
        continue;
      }
    }
    gjk.pose_count = 1;
    gjk.margin = pair->margin[lane];
    gjk.seek_overlap = pair->strict && are_leaves;
    gz_gjk_result at_end = GZ_KERNEL(gz_run_gjk)(&gjk);
    near |= at_end == GZ_PIECES_APART ? 0 : bit;
    if (at_end == GZ_PIECES_APART || !are_leaves) {
      continue;
    }
    pair->finding.close_at_end |= bit;
    if (at_end == GZ_PIECES_OVERLAP) {
      pair->finding.hit_at_end |= bit;
      pair->wanted &= ~(unsigned)pair->job->ended_by[lane];
    }
    if (swept && pair->wanted & bit) {
      gz_gjk at_start = {a, b, &poses[START], 1, gjk.margin, .away = gjk.away};
      pair->finding.close_at_both |= GZ_KERNEL(gz_run_gjk)(&at_start) == GZ_PIECES_APART ? 0 : bit;
    }
  }
  pair->finding.undecided |= are_leaves ? near : 0;
  return near;
}

GZ_INLINE float size_of(const gz_hull_piece *piece) {
  return piece->half[0] + piece->half[1] + piece->half[2];
}

typedef void tree_test(part_pair_lanes *pair, const gz_hull_piece *a, const gz_hull_piece *b,
                       unsigned lanes);

/// Splits the larger of two pieces until both are leaves. The hull of a root is tried first, unless
/// it is much the larger: then the other is likely within it, as an arm is within its fence.
GZ_INLINE void descend(part_pair_lanes *pair, const gz_hull_piece *a, const gz_hull_piece *b,
                       unsigned lanes, bool swept, tree_test *test) {
  lanes &= pair->wanted & test_boxes(pair, a, b, swept);
  if (!lanes) {
    return;
  }
  bool are_leaves = a->size == 1 && b->size == 1;
  bool splits_a = b->size == 1 || (a->size > 1 && size_of(a) > size_of(b));
  const gz_hull_piece *split = splits_a ? a : b, *other = splits_a ? b : a;
  if (are_leaves || (a->points && b->points && size_of(split) < 2 * size_of(other))) {
    lanes = test_pieces(pair, a, b, lanes, are_leaves, swept);
  }
  for (const gz_hull_piece *child = split + 1; lanes && child < split + split->size;
       child += child->size) {
    test(pair, splits_a ? child : a, splits_a ? b : child, lanes);
  }
}

static void test_trees(part_pair_lanes *pair, const gz_hull_piece *a, const gz_hull_piece *b,
                       unsigned lanes) {
  descend(pair, a, b, lanes, false, test_trees);
}

static void test_swept_trees(part_pair_lanes *pair, const gz_hull_piece *a, const gz_hull_piece *b,
                             unsigned lanes) {
  descend(pair, a, b, lanes, true, test_swept_trees);
}

/// Gives the lanes in which a's ball is near b's box, and if there are any, fills in `lanes`.
GZ_INLINE unsigned relate(const gz_filter *filter, const gz_part_pair *pair, placement of_b,
                          gz_f8 slid, bool swept, part_pair_lanes *lanes) {
  const gz_cell_part *a = &filter->cell->parts.items[pair->a],
                     *b = &filter->cell->parts.items[pair->b];
  gz_f8 margin = slid * filter->cell->slide_error + pair->margin;
  gz_f8 sag = swept ? sag_of(filter, pair, slid) : gz_splat(0), columns[2][3];
  GZ_UNROLL
  for (int end = END; end <= swept; end++) {
    relate_column(filter, pair, of_b, end, 3, columns[end]);
  }
  gz_f8 radius = (swept ? margin + sag : margin) + a->reach;
  unsigned near = lanes->wanted & test_ball(columns[END], columns[swept], b->half, radius, swept);
  if (!near || !b->hull) {
    return near;
  }
  lanes->margin = margin;
  lanes->sag = sag;
  GZ_UNROLL
  for (int end = END; end <= swept; end++) {
    GZ_UNROLL
    for (int column = 3; column >= 0; column--) {
      if (column < 3) {
        relate_column(filter, pair, of_b, end, column, columns[end]);
      }
      GZ_UNROLL
      for (int i = 0; i < 3; i++) {
        lanes->poses[end].rows[i][column] = columns[end][i];
      }
    }
  }
  return near;
}

GZ_INLINE graze_status run(gz_filter *filter, const gz_filter_job *job, bool swept) {
  const gz_workcell *cell = filter->cell;
  gz_f8 slid = place_frames(filter, swept);
  memset(filter->placed, 0, cell->moving_parts * sizeof *filter->placed);
  part_pair_lanes lanes;
  lanes.job = job;
  lanes.wanted = job->lanes;
  size_t count = job->listed ? job->pair_count : cell->pairs.count;
  for (size_t i = 0; i < count && lanes.wanted; i++) {
    uint32_t index = job->listed ? job->pairs[i] : (uint32_t)i;
    const gz_part_pair *pair = &cell->pairs.items[index];
    const gz_cell_part *a = &cell->parts.items[pair->a], *b = &cell->parts.items[pair->b];
    if (!filter->placed[pair->a]) {
      place_part(filter, pair->a, swept);
    }
    unsigned near;
    if (b->unturned) {
      near = relate(filter, pair, UNTURNED, slid, swept, &lanes);
    } else if (b->frame == GZ_FIXED_FRAME) {
      near = relate(filter, pair, STILL, slid, swept, &lanes);
    } else {
      if (!filter->placed[pair->b]) {
        place_part(filter, pair->b, swept);
      }
      near = relate(filter, pair, MOVING, slid, swept, &lanes);
    }
    if (!near) {
      i += pair->group_size;
    } else if (b->hull) {
      lanes.strict = !pair->allows;
      lanes.finding = (gz_finding){.pair = index};
      (swept ? test_swept_trees : test_trees)(&lanes, a->hull->pieces.items, b->hull->pieces.items,
                                              near);
      GZ_TRY(lanes.finding.undecided ? GZ_PUSH(&filter->findings, lanes.finding) : GRAZE_OK);
    }
  }
  return GRAZE_OK;
}

graze_status GZ_KERNEL(gz_run_filter)(gz_filter *filter, const gz_filter_job *job) {
  return job->swept ? run(filter, job, true) : run(filter, job, false);
}
