#include "world/step/pieces.h"

#include "world/step/sag.h"

enum {
  /// A smooth piece is cut into as many as should bring its sag within the tolerance, up to this.
  /// More at once would follow a whole piece closely for a contact in one part of it.
  MOST_CUTS = 4,
};

/// A part of a parabola has its share, squared, of the sag. This leaves room for one that isn't
/// quite.
static const double INHERITED_MARGIN = 1.25;

typedef struct piecewise {
  gz_pieces *pieces;
  gz_worker *worker;
  gz_candidate *candidates;
  graze_world *world;
  const gz_step *step;
  size_t count; ///< of the pieces so far
} piecewise;

/// A run of one of the stacks.
typedef struct run {
  size_t first, end;
} run;

void gz_pieces_free(gz_pieces *pieces) {
  gz_free(pieces->undecided.items);
  gz_free(pieces->bodies.items);
  gz_free(pieces->links.items);
}

static gz_shape_path path_of(const piecewise *work, gz_body *body) {
  return (gz_shape_path){&work->world->deform, body, work->step,
                         gz_path_tolerance(&work->world->bodies, body->shape->size, work->step)};
}

/// Has the body's second tree move through a piece.
static graze_status place_piece_tree(const gz_shape_path *path, gz_interval piece) {
  gz_deforming *deforming = path->body->record->deforming;
  graze_mesh *mesh = path->body->shape->mesh;
  GZ_TRY(deforming->piece_tree ? GRAZE_OK : gz_tree_new_deforming(mesh, &deforming->piece_tree));
  graze_tree *tree = deforming->piece_tree;
  graze_refit_def def = graze_refit_def_default();
  gz_edit edit = {.count = mesh->vertex_count, .whole = true};
  GZ_TRY(gz_tree_reserve_motion(tree));
  gz_tree_end_motion(tree, edit, true);
  if (deforming->piece_end != piece.from) {
    deforming->piece_end = NAN;
    GZ_TRY(gz_shape_at(path, piece.from, &edit));
    gz_tree_jump(tree, &edit, &def);
  }
  GZ_TRY(gz_tree_ensure_built(tree));
  GZ_TRY(gz_shape_at(path, piece.to, &edit));
  gz_tree_begin_motion(tree, &edit, &def);
  deforming->piece_end = piece.to;
  return GRAZE_OK;
}

/// Places a body for a piece, unless that is done. Its `piece_sag` comes in as that of the piece's
/// parent, of which this is a `share`.
static graze_status place_body(piecewise *work, gz_body *body, gz_interval piece, double share) {
  gz_deforming *deforming = body->record->deforming;
  if (!(body->flags & (GZ_DEFORMING | GZ_CURVED)) || deforming->piece_number == work->count) {
    return GRAZE_OK;
  }
  deforming->piece_number = work->count;
  gz_shape_path path = path_of(work, body);
  GZ_TRY(place_piece_tree(&path, piece));
  gz_sag *sag = &deforming->piece_sag;
  if (sag->smooth) {
    sag->distance *= INHERITED_MARGIN * share * share;
  } else {
    GZ_TRY(gz_measure_sag(&path, deforming->piece_tree, piece, sag));
  }
  return GZ_PUSH(&work->pieces->bodies, (gz_body_piece){body, *sag});
}

/// Appends a copy of a chain of links that covers just the piece. It joins the chain of `other`,
/// which is the first in the list, where the two share their links.
static graze_status narrow_chain(gz_pieces *pieces, const gz_link *link, const gz_link *other,
                                 gz_interval piece) {
  for (const gz_link *copy_of_other = pieces->links.items; link; link = link->parent) {
    gz_link *copy = &pieces->links.items[pieces->links.count++];
    GZ_TRY(gz_link_part(link, piece, copy));
    for (; other && link->parent && other->depth > link->parent->depth; other = other->parent) {
      copy_of_other++;
    }
    copy->parent = !link->parent ? NULL : link->parent == other ? copy_of_other : copy + 1;
    if (link->parent == other) {
      break;
    }
  }
  return GRAZE_OK;
}

static graze_status narrow_test(gz_pieces *pieces, gz_interval piece, gz_pair_test *test) {
  const gz_link *links[2] = {test->instances[0].link, test->instances[1].link};
  pieces->links.count = 0;
  GZ_TRY(GZ_RESERVE(&pieces->links,
                    (links[0] ? links[0]->depth + 1 : 0) + (links[1] ? links[1]->depth + 1 : 0)));
  test->piece = piece;
  test->sag = 0;
  for (int side = 0; side < 2; side++) {
    gz_instance *instance = &test->instances[side];
    const gz_body *body = side ? test->b : test->a;
    if (links[side]) {
      graze_pose pose;
      GZ_TRY(gz_instance_pose(instance, piece.to, &pose));
      gz_set_transform(&instance->transform, &pose);
      instance->link = &pieces->links.items[pieces->links.count];
      GZ_TRY(narrow_chain(pieces, links[side], side ? links[0] : NULL, piece));
    }
    if (body->flags & (GZ_DEFORMING | GZ_CURVED)) {
      instance->tree = body->record->deforming->piece_tree;
      instance->deforming = gz_tree_vertex_motion(instance->tree).start;
      test->sag += body->record->deforming->piece_sag.distance;
    }
  }
  return GRAZE_OK;
}

/// Pushes the candidate again if it is still undecided, and raises `excess` to its sag in
/// tolerances.
static graze_status test_candidate(piecewise *work, uint32_t place, gz_interval piece,
                                   double *excess) {
  gz_candidate *candidate = &work->candidates[place];
  gz_pair_test test;
  gz_set_pair_test(&test, work->world, work->step, candidate, work->worker);
  GZ_TRY(narrow_test(work->pieces, piece, &test));
  bool undecided;
  GZ_TRY(gz_blame_pair(candidate, gz_test_pair(&test, &undecided)));
  if (!undecided || piece.to - piece.from <= GZ_SHAPE_JUMP_WIDTH) {
    return undecided ? gz_blame_pair(candidate, gz_test_pair_jump(&test)) : GRAZE_OK;
  }
  *excess = gz_max(*excess, test.sag / (work->step->tolerance * gz_swept_pair_for(&test).size));
  return GZ_PUSH(&work->pieces->undecided, place);
}

/// Where the first of the shorter pieces ends.
static double first_cut(const piecewise *work, run bodies, gz_interval piece, double excess) {
  double middle = (piece.from + piece.to) / 2, early = INFINITY, late = INFINITY;
  bool smooth = true;
  for (size_t i = bodies.first; i < bodies.end; i++) {
    gz_shape_path path = path_of(work, work->pieces->bodies.items[i].body);
    smooth &= work->pieces->bodies.items[i].sag.smooth;
    early = gz_min(early, gz_next_shape_breakpoint(&path, piece.from));
    late = gz_min(late, gz_next_shape_breakpoint(&path, middle));
  }
  double last = piece.to - GZ_SHAPE_JUMP_WIDTH;
  double cuts = smooth ? gz_min(gz_max(ceil(sqrt(INHERITED_MARGIN * excess)), 2), MOST_CUTS) : 2;
  return late < last ? late : early < last ? early : piece.from + (piece.to - piece.from) / cuts;
}

static graze_status cut_piece(piecewise *work, run undecided, run bodies, gz_interval piece,
                              double excess);

static graze_status test_piece(piecewise *work, run undecided, gz_interval piece, double share) {
  gz_pieces *pieces = work->pieces;
  run still_undecided = {.first = pieces->undecided.count},
      bodies = {.first = pieces->bodies.count};
  double excess = 0;
  work->count++;
  for (size_t i = undecided.first; i < undecided.end; i++) {
    uint32_t place = pieces->undecided.items[i];
    GZ_TRY(gz_blame_pair(&work->candidates[place], gz_check_interval_count(work->count)));
    GZ_TRY(place_body(work, work->candidates[place].a, piece, share));
    GZ_TRY(place_body(work, work->candidates[place].b, piece, share));
    GZ_TRY(test_candidate(work, place, piece, &excess));
  }
  still_undecided.end = pieces->undecided.count;
  bodies.end = pieces->bodies.count;
  GZ_TRY(still_undecided.end > still_undecided.first
             ? cut_piece(work, still_undecided, bodies, piece, excess)
             : GRAZE_OK);
  pieces->undecided.count = still_undecided.first;
  pieces->bodies.count = bodies.first;
  return GRAZE_OK;
}

static graze_status cut_piece(piecewise *work, run undecided, run bodies, gz_interval piece,
                              double excess) {
  double length = piece.to - piece.from, cut = first_cut(work, bodies, piece, excess),
         stride = cut - piece.from;
  // An even cut repeats; a breakpoint leaves all the rest as one piece.
  bool even =
      fabs(length / stride - round(length / stride)) < 0x1p-20 && length / stride < MOST_CUTS + 1;
  for (gz_interval part = {piece.from, cut}; part.from < piece.to;) {
    for (size_t i = bodies.first; i < bodies.end; i++) {
      work->pieces->bodies.items[i].body->record->deforming->piece_sag =
          work->pieces->bodies.items[i].sag;
    }
    GZ_TRY(test_piece(work, undecided, part, (part.to - part.from) / length));
    part = (gz_interval){part.to,
                         even && part.to + 1.5 * stride < piece.to ? part.to + stride : piece.to};
  }
  return GRAZE_OK;
}

static graze_status add_whole_body(gz_pieces *pieces, gz_body *body) {
  gz_deforming *deforming = body->record->deforming;
  if (!(body->flags & (GZ_DEFORMING | GZ_CURVED))) {
    return GRAZE_OK;
  }
  deforming->piece_end = NAN;
  deforming->piece_number = 0;
  return GZ_PUSH(&pieces->bodies, (gz_body_piece){body, deforming->sag});
}

graze_status gz_test_in_pieces(gz_pieces *pieces, gz_worker *worker, gz_candidate_list *candidates,
                               graze_world *world, const gz_step *step) {
  piecewise work = {pieces, worker, candidates->all.items, world, step, 0};
  double excess = 0;
  pieces->undecided.count = pieces->bodies.count = 0;
  for (uint32_t place = 0; place < candidates->all.count; place++) {
    gz_candidate *candidate = &candidates->all.items[place];
    if (candidate->kind == GZ_UNDECIDED) {
      gz_pair_test test;
      gz_set_pair_test(&test, world, step, candidate, worker);
      excess = gz_max(excess, test.sag / (step->tolerance * gz_swept_pair_for(&test).size));
      GZ_TRY(GZ_PUSH(&pieces->undecided, place));
      GZ_TRY(add_whole_body(pieces, candidate->a));
      GZ_TRY(add_whole_body(pieces, candidate->b));
    }
  }
  return pieces->undecided.count == 0
             ? GRAZE_OK
             : cut_piece(&work, (run){0, pieces->undecided.count}, (run){0, pieces->bodies.count},
                         (gz_interval){0, 1}, excess);
}
