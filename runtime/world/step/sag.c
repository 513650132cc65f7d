// A stack of deformers has no useful closed bound, so its sag is measured. Some vertices, the
// probes, are placed at two irrational shares of the time. If both agree on one parabola, that
// gives the sag; otherwise the time is halved.
#include "world/step/sag.h"

#include "geometry/nearest.h"
#include "motion/motion.h"

enum {
  CHECKS = 12, ///< of the probes, at the later shares: those of a layer all move to the same clock
  MOST_MEASURES = 1 << 16,
};

static const double SHARES[2] = {0.38196601125010515, 0.72360679774997897};
/// The checks of a part up to twice as long, which leave no longer time without a sample.
static const double LONG_SHARES[3] = {0.19098300562505258, 0.59016994374947424,
                                      0.79837387624884326};
/// What a spread of vertices, and a path that is not quite a parabola, may fall short by.
static const double SPREAD_MARGIN = 1.5, PARABOLA_MARGIN = 1.25;

static double step_at(const gz_shape_path *path, double fraction) {
  return (double)(path->step->index - 1) + fraction;
}

static const graze_vec3 *start_of(const graze_tree *tree) {
  const graze_vec3 *start = gz_tree_vertex_motion(tree).start;
  return start ? start : tree->vertices;
}

graze_status gz_shape_at(const gz_shape_path *path, double fraction, gz_edit *edit) {
  const graze_tree *tree = gz_body_tree(path->body);
  const gz_deforming *deforming = path->body->record->deforming;
  gz_point_list *positions = &path->room->positions;
  if (fraction == 0 || fraction == 1 || !(path->body->flags & GZ_CURVED)) {
    GZ_TRY(GZ_RESERVE(positions, edit->count));
    const graze_vec3 *start = start_of(tree);
    for (size_t i = 0; i < edit->count; i++) {
      uint32_t id = gz_edit_id(edit, i);
      positions->items[i] =
          fraction == 1 ? tree->vertices[id] : gz_lerp(start[id], tree->vertices[id], fraction);
    }
    edit->positions = positions->items;
    edit->by_id = false;
    return GRAZE_OK;
  }
  GZ_TRY(gz_evaluate_between(path->room, path->body, step_at(path, fraction), edit));
  for (size_t i = 0; deforming->fades && i < edit->count; i++) {
    graze_vec3 offset = deforming->offsets.items[gz_edit_id(edit, i)];
    positions->items[i] = gz_add(positions->items[i], gz_scale(offset, 1 - fraction));
  }
  return GRAZE_OK;
}

/// The stack may not start where the vertices were: it or its base was changed, or a function reads
/// what a handler has. The difference then fades over the step.
static graze_status find_offsets(const gz_shape_path *path) {
  gz_deforming *deforming = path->body->record->deforming;
  const graze_tree *tree = gz_body_tree(path->body);
  gz_edit edit = {.count = tree->mesh->vertex_count, .whole = true};
  deforming->knows_offsets = true;
  GZ_TRY(GZ_RESERVE(&deforming->offsets, edit.count));
  GZ_TRY(gz_evaluate_between(path->room, path->body, step_at(path, 0), &edit));
  const graze_vec3 *start = start_of(tree);
  for (size_t i = 0; i < edit.count; i++) {
    deforming->offsets.items[i] = gz_sub(start[i], edit.positions[i]);
    deforming->fades |= !gz_equal(start[i], edit.positions[i]);
  }
  return GRAZE_OK;
}

double gz_next_shape_breakpoint(const gz_shape_path *path, double fraction) {
  const gz_deforming *deforming = path->body->record->deforming;
  double next = INFINITY, rate = path->step->rate;
  for (size_t i = 0; i < deforming->layers.count; i++) {
    const gz_layer *layer = &deforming->layers.items[i];
    const graze_deformer_def *def = &layer->deformer->def;
    double since = (double)(path->step->index - 1 - layer->start_step);
    if (def->next_corner) {
      next = gz_min(next,
                    def->next_corner(def->state, (since + fraction + GZ_SHAPE_JUMP_WIDTH) / rate) *
                            rate -
                        since);
    }
  }
  return next;
}

typedef struct measuring {
  const gz_shape_path *path;
  gz_edit probes;
  double longest; ///< the share of a step that one measure may cover
  size_t peaks;   ///< the first probes, which the layers move the most
  double margin;
  bool every_vertex; ///< the deformation need not be smooth from one vertex to the next
  graze_bounds reach;
  size_t count;
  bool stale;      ///< offsets have been found, which the samples so far lack
  double rounding; ///< of a probe's place
} measuring;

/// Takes in a layer's reach, if it changes within the part. Only its numbers are sampled for that.
static graze_status consider_layer(measuring *m, gz_layer *layer, gz_interval part) {
  const graze_deformer *deformer = layer->deformer;
  graze_deformation_kind kind = deformer->def.deformation.kind;
  gz_deformer_state first = layer->next, state;
  double rate = m->path->step->rate, since = step_at(m->path, 0) - (double)layer->start_step;
  first.time = (since + part.from) / rate;
  bool changes = layer->changing && layer->acting && deformer->def.vary;
  graze_bounds reach = changes ? gz_bounds_merge(first.reach, layer->shown.reach) : first.reach;
  changes |= !gz_deformer_is_still(deformer, &first, &layer->next);
  bool same_reach = kind != GRAZE_DEFORM_DENT && first.numbers.region.kind == GRAZE_REGION_ALL;
  size_t pieces = deformer->def.vary && !(changes && same_reach)
                      ? (size_t)gz_min(ceil((part.to - part.from) / m->longest), MOST_MEASURES)
                      : 0;
  // The step's own ends are known, but a part of it may change just within either of its ends.
  size_t ends = pieces > 0 && part.to - part.from < 1 ? 2 : 0;
  for (size_t i = 0; i < 2 * pieces + ends; i++) {
    size_t piece = i / 2;
    double share =
        piece < pieces ? ((double)piece + SHARES[i % 2]) / (double)pieces : (double)(i % 2);
    double fraction = part.from + (part.to - part.from) * share;
    GZ_TRY(gz_layer_at(m->path->body, layer, (since + fraction) / rate, &state));
    changes |= !gz_deformer_is_still(deformer, &state, &layer->next);
    reach = gz_bounds_merge(reach, state.reach);
  }
  layer->varies = changes;
  if (changes) {
    m->reach = gz_bounds_merge(m->reach, reach);
    m->every_vertex |= kind == GRAZE_DEFORM_CUSTOM || kind == GRAZE_DEFORM_DENT ||
                       (deformer->def.vary && first.numbers.region.kind != GRAZE_REGION_ALL);
    if (kind == GRAZE_DEFORM_WAVE) {
      m->longest = gz_min(m->longest, fabs(first.numbers.period) * rate / 8);
    }
  }
  return GRAZE_OK;
}

/// Appends the first of each varying layer's probes, or with `all`, every one.
static graze_status add_probes(measuring *m, bool all) {
  gz_deform_room *room = m->path->room;
  gz_body *body = m->path->body;
  gz_layer *layers = body->record->deforming->layers.items;
  for (gz_layer *layer = layers; layer < layers + body->record->deforming->layers.count; layer++) {
    if (layer->varies) {
      GZ_TRY(gz_choose_probes(room, body->shape, layer));
      size_t count = all ? layer->probes.count : layer->probes.count > 0;
      GZ_TRY(GZ_RESERVE(&room->probes, room->probes.count + count + 1));
      memcpy(&room->probes.items[room->probes.count], layer->probes.ids, count * sizeof(uint32_t));
      room->probes.count += count;
      m->margin = layer->probes.are_all ? m->margin : SPREAD_MARGIN;
    }
  }
  return gz_drop_repeats(room, body->shape->mesh->vertex_count, &room->probes);
}

// Each layer has probes of its own, since a small region would slip through a spread over all.
static graze_status choose_probes(measuring *m) {
  gz_id_list *ids = &m->path->room->probes;
  ids->count = 0;
  if (m->every_vertex || !gz_bounds_overlap(m->reach, m->reach)) {
    return gz_list_vertices_within(m->path->body->shape, m->reach, ids, &m->probes);
  }
  GZ_TRY(add_probes(m, false));
  m->peaks = ids->count;
  GZ_TRY(add_probes(m, true));
  m->probes = (gz_edit){.ids = ids->items, .count = ids->count};
  return GRAZE_OK;
}

/// Where the probes are at the two ends of a part, as places in the room's samples.
typedef struct chord {
  gz_interval part;
  size_t start, end;
} chord;

static graze_vec3 miss_of(const measuring *m, const chord *line, size_t probe, double share,
                          graze_vec3 point) {
  const graze_vec3 *samples = m->path->room->samples.items;
  return gz_sub(point, gz_lerp(samples[line->start + probe], samples[line->end + probe], share));
}

/// Places the probes at a share of the part, appends them to the samples, and finds the one that
/// is farthest from its chord.
static graze_status take_sample(const measuring *m, const chord *line, double share,
                                size_t *farthest, double *miss) {
  gz_point_list *samples = &m->path->room->samples;
  gz_edit edit = m->probes;
  GZ_TRY(GZ_RESERVE(samples, samples->count + edit.count));
  GZ_TRY(gz_shape_at(m->path, line->part.from + share * (line->part.to - line->part.from), &edit));
  memcpy(&samples->items[samples->count], edit.positions, edit.count * sizeof *edit.positions);
  samples->count += edit.count;
  double most = 0;
  size_t place = 0;
  for (size_t i = 0; i < edit.count; i++) {
    graze_vec3 off = miss_of(m, line, i, share, edit.positions[i]);
    place = gz_dot(off, off) > most ? i : place;
    most = gz_max(gz_dot(off, off), most);
  }
  *farthest = place;
  *miss = sqrt(most);
  return GRAZE_OK;
}

/// A parabola's greatest distance from its chord, over that at a share of the way.
static double peak_per_miss(double share) {
  return 1 / (4 * share * (1 - share));
}

static graze_status try_parabola(const measuring *m, const chord *line, gz_sag *sag) {
  size_t first = m->path->room->samples.count, places[GZ_SPREAD], count = m->probes.count;
  double peak, residual = 0, width = line->part.to - line->part.from;
  GZ_TRY(take_sample(m, line, SHARES[0], &places[0], &peak));
  peak *= peak_per_miss(SHARES[0]);
  uint32_t ids[GZ_SPREAD];
  gz_edit check = {.ids = ids};
  size_t checks = m->every_vertex || m->peaks + CHECKS > GZ_SPREAD ? GZ_SPREAD : m->peaks + CHECKS;
  for (; check.count < checks && check.count <= count; check.count++) {
    size_t i = check.count;
    places[i] = i == 0                            ? places[0]
                : count < checks || i <= m->peaks ? i - 1
                                                  : gz_spread_place(i, count);
    ids[i] = gz_edit_id(&m->probes, places[i]);
  }
  graze_vec3 peaks[GZ_SPREAD]; // as the first sample has them
  for (size_t i = 0; i < check.count; i++) {
    graze_vec3 early = m->path->room->samples.items[first + places[i]];
    peaks[i] = gz_scale(miss_of(m, line, places[i], SHARES[0], early), peak_per_miss(SHARES[0]));
  }
  bool is_long = width > m->longest;
  for (size_t k = 0; k < (is_long ? GZ_COUNT_OF(LONG_SHARES) : 1); k++) {
    double share = is_long ? LONG_SHARES[k] : SHARES[1], scale = peak_per_miss(share);
    GZ_TRY(gz_shape_at(m->path, line->part.from + share * width, &check));
    for (size_t i = 0; i < check.count; i++) {
      graze_vec3 late = miss_of(m, line, places[i], share, check.positions[i]);
      residual = gz_max(residual, gz_norm(gz_sub(peaks[i], gz_scale(late, scale))));
    }
  }
  m->path->room->samples.count = first;
  *sag = (gz_sag){m->margin * (PARABOLA_MARGIN * peak + 2 * residual),
                  residual <= peak / 4 + m->path->tolerance / 8 + m->rounding};
  return GRAZE_OK;
}

static graze_status measure(measuring *m, const chord *line, gz_sag *sag) {
  gz_interval part = line->part;
  double width = part.to - part.from, breakpoint = gz_next_shape_breakpoint(m->path, part.from);
  if (++m->count > MOST_MEASURES) {
    return graze_fail(
        GRAZE_ERROR_LIMIT,
        "the shape of '%s' changes too fast or too roughly to be followed through one "
        "step. It must depend on the time alone; else raise the world's rate or its tolerance",
        m->path->body->record->name);
  }
  bool bends = breakpoint < part.to - GZ_SHAPE_JUMP_WIDTH;
  *sag = (gz_sag){0};
  bool is_short = width <= m->longest * (m->every_vertex ? 1 : 2) && !bends;
  GZ_TRY(is_short && !m->stale ? try_parabola(m, line, sag) : GRAZE_OK);
  gz_deforming *deforming = m->path->body->record->deforming;
  if (is_short && !sag->smooth && !deforming->knows_offsets) {
    GZ_TRY(find_offsets(m->path));
    m->stale = deforming->fades;
  }
  if (sag->smooth || m->stale || width <= GZ_SHAPE_JUMP_WIDTH) {
    return GRAZE_OK;
  }
  size_t middle = m->path->room->samples.count, farthest;
  double share = bends ? (breakpoint - part.from) / width : 0.5, split = part.from + share * width,
         miss;
  GZ_TRY(take_sample(m, line, share, &farthest, &miss));
  gz_sag early, late;
  GZ_TRY(measure(m, &(chord){{part.from, split}, line->start, middle}, &early));
  GZ_TRY(measure(m, &(chord){{split, part.to}, middle, line->end}, &late));
  m->path->room->samples.count = middle;
  *sag = (gz_sag){m->margin * miss + gz_max(early.distance, late.distance), false};
  return GRAZE_OK;
}

graze_status gz_measure_sag(const gz_shape_path *path, const graze_tree *tree, gz_interval part,
                            gz_sag *sag) {
  gz_deforming *deforming = path->body->record->deforming;
  measuring m = {.path = path,
                 .longest = GZ_LONGEST_SAMPLED * path->step->rate,
                 .margin = 1,
                 .reach = gz_bounds_empty()};
  bool restarts = deforming->animated || gz_bounds_overlap(deforming->vacated, deforming->vacated);
  for (size_t i = 0; i < deforming->layers.count; i++) {
    GZ_TRY(consider_layer(&m, &deforming->layers.items[i], part));
    restarts |= !deforming->layers.items[i].acting;
  }
  GZ_TRY(choose_probes(&m));
  *sag = (gz_sag){0, true};
  if (m.probes.count == 0) {
    return GRAZE_OK;
  }
  path->body->flags |= GZ_CURVED;
  GZ_TRY(restarts && !deforming->knows_offsets ? find_offsets(path) : GRAZE_OK);
  gz_point_list *samples = &path->room->samples;
  samples->count = 2 * m.probes.count;
  GZ_TRY(GZ_RESERVE(samples, samples->count));
  const graze_vec3 *start = start_of(tree);
  for (size_t i = 0; i < m.probes.count; i++) {
    samples->items[i] = start[gz_edit_id(&m.probes, i)];
    samples->items[m.probes.count + i] = tree->vertices[gz_edit_id(&m.probes, i)];
  }
  m.rounding = 0x1p-46 * gz_bounds_reach(gz_bounds_of_points(samples->items, samples->count));
  do {
    m.stale = false;
    GZ_TRY(measure(&m, &(chord){part, 0, m.probes.count}, sag));
  } while (m.stale);
  sag->distance = sag->distance > 4 * m.rounding ? sag->distance : 0;
  return GRAZE_OK;
}
