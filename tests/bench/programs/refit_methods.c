// bench_refit_methods MESH MILLISECONDS
// The time to update a tree after a dent, against the share of the vertices that it moves. Prints a
// JSON object for each share. Each figure is a median over about that many milliseconds.
#include "program.h"
#include "tree/refit/refit.h"

enum {
  FRAMES = 8
};

/// The paper's rivals use a plain tree of axis-aligned boxes, with a triangle in each leaf.
typedef struct plain_node {
  float low[3], high[3];
  uint32_t left;     ///< the first of two children, which follow their parent; 0 for a leaf
  uint32_t triangle; ///< of a leaf
} plain_node;

typedef struct plain_tree {
  const graze_mesh *mesh;
  float (*vertices)[3], (*centers)[3];
  uint32_t *order;
  plain_node *nodes;
  uint32_t node_count;
} plain_tree;

static float lesser(float a, float b) {
  return a < b ? a : b;
}

static float greater(float a, float b) {
  return a > b ? a : b;
}

/// Van den Bergen's refit: every leaf from its triangle, and every parent from its children.
static void refit_plain(plain_tree *tree) {
  for (plain_node *node = &tree->nodes[tree->node_count]; node-- > tree->nodes;) {
    const plain_node *children = &tree->nodes[node->left];
    const uint32_t *corners = &tree->mesh->indices[3 * (size_t)node->triangle];
    for (int axis = 0; axis < 3 && node->left; axis++) {
      node->low[axis] = lesser(children[0].low[axis], children[1].low[axis]);
      node->high[axis] = greater(children[0].high[axis], children[1].high[axis]);
    }
    for (int axis = 0; axis < 3 && !node->left; axis++) {
      float a = tree->vertices[corners[0]][axis], b = tree->vertices[corners[1]][axis];
      float c = tree->vertices[corners[2]][axis];
      node->low[axis] = lesser(lesser(a, b), c);
      node->high[axis] = greater(greater(a, b), c);
    }
  }
}

/// Splits at the middle of the longest axis.
static void split_plain(plain_tree *tree, uint32_t index, uint32_t *order, uint32_t count) {
  tree->nodes[index] = (plain_node){.triangle = order[0]};
  if (count == 1) {
    return;
  }
  float low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
  for (uint32_t i = 0; i < count; i++) {
    for (int axis = 0; axis < 3; axis++) {
      low[axis] = lesser(low[axis], tree->centers[order[i]][axis]);
      high[axis] = greater(high[axis], tree->centers[order[i]][axis]);
    }
  }
  int axis = high[1] - low[1] > high[0] - low[0];
  axis = high[2] - low[2] > high[axis] - low[axis] ? 2 : axis;
  uint32_t front = 0;
  for (uint32_t i = 0; i < count; i++) {
    uint32_t triangle = order[i];
    order[i] = order[front];
    order[front] = triangle;
    front += 2 * tree->centers[triangle][axis] < low[axis] + high[axis];
  }
  front = front == 0 || front == count ? count / 2 : front;
  uint32_t left = tree->nodes[index].left = tree->node_count;
  tree->node_count += 2;
  split_plain(tree, left, order, front);
  split_plain(tree, left + 1, order + front, count - front);
}

/// Smith's way: a new tree at every step.
static void build_plain(plain_tree *tree) {
  for (uint32_t triangle = 0; triangle < tree->mesh->triangle_count; triangle++) {
    const uint32_t *corners = &tree->mesh->indices[3 * (size_t)triangle];
    tree->order[triangle] = triangle;
    for (int axis = 0; axis < 3; axis++) {
      tree->centers[triangle][axis] = tree->vertices[corners[0]][axis] +
                                      tree->vertices[corners[1]][axis] +
                                      tree->vertices[corners[2]][axis];
    }
  }
  tree->node_count = 1;
  split_plain(tree, 0, tree->order, tree->mesh->triangle_count);
  refit_plain(tree);
}

static void move_plain(plain_tree *tree, const gz_edit *edit) {
  for (size_t i = 0; i < edit->count; i++) {
    for (int axis = 0; axis < 3; axis++) {
      tree->vertices[gz_edit_id(edit, i)][axis] = (float)gz_component(edit->positions[i], axis);
    }
  }
}

typedef struct contest {
  graze_mesh *mesh;
  graze_tree *tree;
  plain_tree plain;
  gz_edit frames[FRAMES];
} contest;

typedef struct entrant {
  const char *name;
  graze_refit_method method;
  bool eager;                         ///< also refits the boxes that would wait for a query
  void (*update_plain)(plain_tree *); ///< for a rival
} entrant;

static void update(contest *race, const entrant *who, const gz_edit *edit) {
  if (who->update_plain) {
    move_plain(&race->plain, edit);
    who->update_plain(&race->plain);
    return;
  }
  graze_refit_def def = {.method = who->method};
  require(graze_tree_refit(race->tree, edit->positions, edit->ids, edit->count, &def, NULL));
  for (uint32_t node = 0; who->eager && node < race->tree->node_count; node += 2) {
    gz_tree_node(race->tree, node);
  }
}

/// The median of some rounds, each of which has every frame, or just one for a slow entrant.
static double time_updates(contest *race, const entrant *who, double budget) {
  double times[255], start = cpu_milliseconds();
  update(race, who, &race->frames[FRAMES - 1]);
  int frames = cpu_milliseconds() - start > 1 ? 1 : FRAMES;
  size_t rounds = 0, frame = 0;
  while (rounds < GZ_COUNT_OF(times) && (rounds < 1 || cpu_milliseconds() - start < budget)) {
    double before = cpu_milliseconds();
    for (int i = 0; i < frames; i++) {
      update(race, who, &race->frames[frame++ % FRAMES]);
    }
    times[rounds++] = (cpu_milliseconds() - before) / frames;
  }
  return median(times, rounds);
}

/// A dent on the flank, just wide enough to take in that share of the vertices, and whose depth
/// rises and falls. Gives the memory to free.
static void *plan_dent(contest *race, double share) {
  const graze_mesh *mesh = race->mesh;
  size_t total = mesh->vertex_count, count = 0;
  graze_vec3 *positions = allocate(total, FRAMES * sizeof *positions + sizeof(uint32_t));
  uint32_t *ids = (uint32_t *)&positions[FRAMES * total];
  double *distances = allocate(total, sizeof *distances);
  graze_vec3 spot = {0.3, -0.15, 0};
  for (size_t id = 0; id < total; id++) {
    distances[id] = gz_length(gz_sub(mesh->vertices[id], spot));
  }
  sort_doubles(distances, total);
  double radius = distances[(size_t)(share * (double)(total - 1))] * 1.0001;
  free(distances);
  for (uint32_t id = 0; id < total; id++) {
    double nearness = 1 - pow(gz_length(gz_sub(mesh->vertices[id], spot)) / radius, 2);
    for (int frame = 0; frame < FRAMES && nearness > 0; frame++) {
      double depth = radius * (0.1 + 0.03 * cos(2 * M_PI * (frame + 0.25) / FRAMES));
      positions[frame * total + count] = gz_add(mesh->vertices[id], gz_vec(0, depth * nearness, 0));
    }
    ids[count] = id;
    count += nearness > 0;
  }
  for (int frame = 0; frame < FRAMES; frame++) {
    race->frames[frame] = gz_edit_of_arguments(&positions[frame * total], ids, count);
  }
  return positions;
}

int main(int count, char **arguments) {
  static const entrant entrants[] = {{"snake", GRAZE_REFIT_SNAKE, false, NULL},
                                     {"bottom_up", GRAZE_REFIT_BOTTOM_UP, false, NULL},
                                     {"snake_and_below", GRAZE_REFIT_SNAKE, true, NULL},
                                     {"full", GRAZE_REFIT_FULL, false, NULL},
                                     {"van_den_bergen", 0, false, refit_plain},
                                     {"smith", 0, false, build_plain}};
  static const double shares[] = {0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1};
  contest race = {.mesh = load_mesh_argument(count, arguments)};
  size_t triangles = race.mesh->triangle_count, vertices = race.mesh->vertex_count;
  require(graze_tree_create(race.mesh, &race.tree));
  race.plain = (plain_tree){.mesh = race.mesh,
                            .vertices = allocate(vertices, sizeof(float[3])),
                            .centers = allocate(triangles, sizeof(float[3])),
                            .order = allocate(triangles, sizeof(uint32_t)),
                            .nodes = allocate(2 * triangles, sizeof(plain_node))};
  gz_edit rest = gz_whole_edit(race.mesh->vertices, vertices);
  update(&race, &entrants[1], &rest);
  update(&race, &entrants[5], &rest);
  for (size_t i = 0; i < GZ_COUNT_OF(shares); i++) {
    void *memory = plan_dent(&race, shares[i]);
    printf("{\"percent\":%g,\"triangles\":%zu", 100 * shares[i], triangles);
    for (const entrant *who = entrants; who < entrants + GZ_COUNT_OF(entrants); who++) {
      printf(",\"%s\":%g", who->name, time_updates(&race, who, strtod(arguments[2], NULL)));
    }
    puts("}");
    free(memory);
  }
  uint32_t bad_node;
  return !graze_tree_validate(race.tree, &bad_node);
}
