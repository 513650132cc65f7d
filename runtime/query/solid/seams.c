// Sewing cracks and T-junctions. Each end of a rim edge looks for the rim edges that run beside it,
// and is welded to an end of theirs or inserted in them. Edges that then coincide cancel.
#include <stdlib.h>

#include "query/solid/repair.h"
#include "query/traverse/iterator.h"

/// A crack is no wider than these shares of the mesh's diagonal, and of the longer edge beside it.
/// That covers two faces whose common curve was cut into 12 and 16 segments.
static const double WIDEST_OF_MESH = 1.0 / 80, WIDEST_OF_EDGE = 1.0 / 8;
/// Only the edges that are at most this many times as far as the nearest count.
static const double NEARLY_AS_NEAR = 4;
/// Cosines: two edges run beside each other, and their triangles lie folded onto each other.
static const double PARALLEL = 0.7, FOLDED = 0.995;

enum {
  MOST_PARTNERS = 16 ///< more meet only where copies are heaped up
};

typedef struct insertion {
  uint32_t edge, vertex;
  double along;
} insertion;

typedef struct sewing {
  gz_repair *repair;
  const graze_vec3 *vertices;
  gz_instance rim; ///< edge i as the zero-area triangle i
  double widest, noise;
  uint32_t *welds; ///< a forest of vertices
  GZ_ARRAY(insertion) insertions;
  GZ_ARRAY(gz_rim_edge) pieces;
} sewing;

static graze_vec3 run_of(const sewing *s, const gz_rim_edge *edge) {
  return gz_sub(s->vertices[edge->to], s->vertices[edge->from]);
}

/// From the edge straight into its triangle.
static graze_vec3 inward_of(const sewing *s, const gz_rim_edge *edge) {
  const uint32_t *ids = &s->repair->mesh->indices[3 * (size_t)edge->triangle];
  graze_vec3 sum = {0, 0, 0}, along = gz_normalize(run_of(s, edge));
  for (int i = 0; i < 3; i++) {
    sum = gz_add(sum, gz_sub(s->vertices[ids[i]], s->vertices[edge->from]));
  }
  return gz_normalize(gz_sub(sum, gz_scale(along, gz_dot(sum, along))));
}

// Two layers of cloth have rims side by side too, but are no crack.
static bool could_be_crack(const sewing *s, const gz_rim_edge *a, const gz_rim_edge *b,
                           double gap) {
  graze_vec3 run_a = run_of(s, a), run_b = run_of(s, b);
  double length_a = gz_norm(run_a), length_b = gz_norm(run_b);
  return a->triangle != b->triangle && gap <= WIDEST_OF_EDGE * gz_max(length_a, length_b) &&
         fabs(gz_dot(gz_scale(run_a, 1 / length_a), run_b)) >= PARALLEL * length_b &&
         gz_dot(inward_of(s, a), inward_of(s, b)) < FOLDED;
}

typedef struct partner {
  uint32_t edge;
  double gap;
} partner;

static double distance_to_box(const void *point, const gz_box *box) {
  return gz_box_distance(box, *(const graze_vec3 *)point);
}

/// Keeps the nearest in order, with ties by edge, so that the tree's shape has no say.
static int add_partner(partner *list, int count, partner found) {
  int at = count;
  for (; at > 0 && (list[at - 1].gap > found.gap ||
                    (list[at - 1].gap == found.gap && list[at - 1].edge > found.edge));
       at--) {
    list[at] = list[at - 1];
  }
  list[at] = found;
  return count < MOST_PARTNERS ? count + 1 : count;
}

static graze_status sew_vertex(sewing *s, const gz_rim_edge *own, uint32_t vertex) {
  const gz_rim_edge *edges = s->repair->edges.items;
  graze_vec3 point = s->vertices[vertex];
  partner partners[MOST_PARTNERS + 1];
  int count = 0;
  double reach = gz_min(s->widest, gz_norm(run_of(s, own)) / 2);
  gz_iterator iterator;
  gz_iterator_begin(&iterator, &s->rim, distance_to_box, &point);
  for (uint32_t id; gz_iterator_next(&iterator, reach, &id);) {
    const gz_rim_edge *other = &edges[id];
    double gap =
        gz_nearest_point_segment(point, s->vertices[other->from], s->vertices[other->to]).distance;
    if (gap <= reach && other->from != vertex && other->to != vertex &&
        could_be_crack(s, own, other, gap)) {
      count = add_partner(partners, count, (partner){id, gap});
      reach = gz_min(reach, NEARLY_AS_NEAR * gap + s->noise);
    }
  }
  for (int i = 0; i < count && partners[i].gap <= reach; i++) {
    const gz_rim_edge *other = &edges[partners[i].edge];
    graze_vec3 run = run_of(s, other), offset = gz_sub(point, s->vertices[other->from]);
    double length = gz_norm(run), along = gz_dot(offset, gz_scale(run, 1 / length));
    if (gz_min(along, length - along) <= partners[i].gap + s->noise) {
      gz_forest_unite(s->welds, vertex, 2 * along < length ? other->from : other->to, false);
    } else {
      GZ_TRY(GZ_PUSH(&s->insertions, (insertion){partners[i].edge, vertex, along}));
    }
  }
  return gz_check_interrupt();
}

static graze_status add_seam(sewing *s, uint32_t patch, uint32_t a, uint32_t b, uint32_t c) {
  return a == b || b == c || a == c ? GRAZE_OK
                                    : GZ_PUSH(&s->repair->caps, (gz_cap){{a, b, c}, patch});
}

static int along_edges(const void *left, const void *right) {
  const insertion *a = left, *b = right;
  return a->edge != b->edge     ? (a->edge > b->edge) - (a->edge < b->edge)
         : a->along != b->along ? (a->along > b->along) - (a->along < b->along)
                                : (a->vertex > b->vertex) - (a->vertex < b->vertex);
}

/// Replaces each edge by the path through its welded ends and insertions, with a fan in between.
/// The steps between a vertex and its weld cancel among the edges at that vertex.
static graze_status reroute(sewing *s) {
  const insertion *next = s->insertions.items;
  size_t left = s->insertions.count;
  for (uint32_t id = 0; id < s->repair->edges.count; id++) {
    gz_rim_edge edge = s->repair->edges.items[id], piece = edge;
    piece.from = gz_forest_root(s->welds, edge.from);
    for (bool last = false; !last; piece.from = piece.to) {
      last = left == 0 || next->edge != id;
      piece.to = gz_forest_root(s->welds, last ? edge.to : (left--, next++)->vertex);
      GZ_TRY(add_seam(s, edge.patch, edge.from, piece.from, piece.to));
      GZ_TRY(piece.from == piece.to ? GRAZE_OK : GZ_PUSH(&s->pieces, piece));
    }
    GZ_TRY(add_seam(s, edge.patch, edge.from, piece.to, edge.to));
  }
  return GRAZE_OK;
}

static uint64_t ends_of(const gz_rim_edge *edge) {
  return edge->from < edge->to ? gz_pair_key(edge->from, edge->to)
                               : gz_pair_key(edge->to, edge->from);
}

static int by_ends(const void *left, const void *right) {
  const gz_rim_edge *a = left, *b = right;
  uint64_t first = ends_of(a), second = ends_of(b);
  if (first == second) {
    first = gz_pair_key(a->patch, a->from);
    second = gz_pair_key(b->patch, b->from);
  }
  return (first > second) - (first < second);
}

/// Those of one patch cancel first.
static graze_status cancel_pairs(sewing *s) {
  gz_repair *repair = s->repair;
  repair->edges.count = 0;
  if (s->pieces.count > 0) {
    qsort(s->pieces.items, s->pieces.count, sizeof(gz_rim_edge), by_ends);
  }
  for (size_t first = 0, end = 0; first < s->pieces.count; first = end) {
    gz_rim_edge *run = &s->pieces.items[first];
    while (end < s->pieces.count && ends_of(&s->pieces.items[end]) == ends_of(run)) {
      end++;
    }
    size_t count = end - first;
    for (int pass = 0; pass < 2; pass++) {
      size_t kept = 0;
      for (size_t i = 0; i < count; i++) {
        if (kept > 0 && (pass > 0 || run[kept - 1].patch == run[i].patch)) {
          kept--;
          gz_join_patches(repair, run[kept].patch, run[i].patch, run[kept].from == run[i].from);
          repair->closure->sewn_count++;
        } else {
          run[kept++] = run[i];
        }
      }
      count = kept;
    }
    GZ_TRY(count > 0 ? GZ_PUSH(&repair->edges, run[0]) : GRAZE_OK);
  }
  return GRAZE_OK;
}

static graze_status build_rim(sewing *s) {
  uint32_t count = (uint32_t)s->repair->edges.count;
  graze_mesh *draft, *mesh;
  GZ_TRY(gz_mesh_begin(2 * (uint64_t)count, count, &draft));
  for (uint32_t i = 0; i < count; i++) {
    draft->vertices[2 * (size_t)i] = s->vertices[s->repair->edges.items[i].from];
    draft->vertices[2 * (size_t)i + 1] = s->vertices[s->repair->edges.items[i].to];
    memcpy(&draft->indices[3 * (size_t)i], (uint32_t[]){2 * i, 2 * i + 1, 2 * i + 1},
           3 * sizeof(uint32_t));
  }
  GZ_TRY(gz_mesh_finish(draft, &mesh));
  graze_status status = graze_tree_create(mesh, &s->rim.tree);
  graze_mesh_release(mesh);
  return status;
}

static graze_status sew(sewing *s) {
  GZ_TRY(build_rim(s));
  for (size_t i = 0; i < s->repair->edges.count; i++) {
    const gz_rim_edge *edge = &s->repair->edges.items[i];
    GZ_TRY(sew_vertex(s, edge, edge->from));
    GZ_TRY(sew_vertex(s, edge, edge->to));
  }
  if (s->insertions.count > 0) {
    qsort(s->insertions.items, s->insertions.count, sizeof(insertion), along_edges);
  }
  GZ_TRY(reroute(s));
  return cancel_pairs(s);
}

graze_status gz_sew_cracks(gz_repair *repair) {
  const graze_mesh *mesh = repair->mesh;
  double diagonal = 2 * gz_norm(gz_bounds_half(mesh->bounds));
  sewing s = {.repair = repair,
              .vertices = mesh->vertices,
              .rim.transform = gz_transform_identity(),
              .widest = WIDEST_OF_MESH * diagonal,
              .noise = 0x1p-40 * gz_bounds_reach(mesh->bounds),
              .welds = gz_forest_new(mesh->vertex_count)};
  graze_status status = s.welds ? sew(&s) : gz_out_of_memory();
  graze_tree_release(s.rim.tree);
  gz_free(s.welds);
  gz_free(s.insertions.items);
  gz_free(s.pieces.items);
  return status;
}
