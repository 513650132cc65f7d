// Inverse kinematics: Levenberg–Marquardt, in which a joint that presses on a limit is held there.
#include <string.h>

#include "geometry/transform.h"
#include "model/chain.h"

enum {
  MAX_ITERATIONS = 100,
  /// Starts that are tried for a nearer solution once there is one, and for any at all.
  FEW_STARTS = 16,
  MANY_STARTS = 400,
};

// Errors and steps are in the chain's lengths, or in radians.
static const double CONVERGED = 1e-13, EXACT = 1e-9, ROUNDED = 1e-5, ROUNDED_ANGLE = 1e-4;
static const double LONGEST_STEP = 0.5, SAME_POSTURE = 0.5;
static const double FIRST_DAMPING = 1e-3, LEAST_DAMPING = 1e-13, MOST_DAMPING = 1e3;
/// A step that leaves this much of the cost has come to a minimum that is no solution.
static const double STALLED = 0.999;
/// Small, so that the nearest rotation costs little of the position, which is then put right.
static const double NEAREST_WEIGHT = 1e-2;

typedef struct matrix {
  int size;
  double cells[6][6];
} matrix;

/// What is left to do at some values, and how the variables change that.
typedef struct residual {
  double errors[6], cost;
  gz_jacobian jacobian;
} residual;

static double dot6(const double a[6], const double b[6]) {
  double sum = 0;
  for (int i = 0; i < 6; i++) {
    sum += a[i] * b[i];
  }
  return sum;
}

static void weigh_rotation(const gz_chain *chain, gz_jacobian *jacobian, double weight) {
  for (uint32_t i = 0; i < chain->variable_count; i++) {
    for (int row = 3; row < 6; row++) {
      jacobian->columns[i][row] *= weight;
    }
  }
}

static void find_residual(const gz_chain *chain, graze_pose target, double weight,
                          const double *values, residual *found) {
  graze_pose pose = gz_chain_pose(chain, values, &found->jacobian);
  graze_vec3 axis, way = gz_scale(gz_sub(target.position, pose.position), 1 / chain->length);
  double angle = gz_shortest_turn(pose.rotation, target.rotation, &axis);
  graze_vec3 turn = gz_scale(axis, weight * angle * GZ_RADIANS_PER_DEGREE);
  memcpy(found->errors, (double[6]){way.x, way.y, way.z, turn.x, turn.y, turn.z},
         sizeof found->errors);
  found->cost = dot6(found->errors, found->errors);
  weigh_rotation(chain, &found->jacobian, weight);
}

/// JᵀJ or JJᵀ, whichever is smaller. The larger one would be singular.
static matrix gram_matrix(const gz_jacobian *jacobian, int count) {
  matrix gram = {.size = count < 6 ? count : 6};
  for (int i = 0; i < gram.size; i++) {
    for (int j = 0; j < gram.size; j++) {
      if (count <= 6) {
        gram.cells[i][j] = dot6(jacobian->columns[i], jacobian->columns[j]);
      }
      for (int k = 0; count > 6 && k < count; k++) {
        gram.cells[i][j] += jacobian->columns[k][i] * jacobian->columns[k][j];
      }
    }
  }
  return gram;
}

/// Solves (m + damping · I) x = b in place. That matrix is positive definite, and needs no
/// pivoting.
static void solve_damped(matrix m, double damping, double x[6]) {
  for (int i = 0; i < m.size; i++) {
    m.cells[i][i] = gz_max(m.cells[i][i], 0) + damping;
    for (int j = i + 1; j < m.size; j++) {
      double factor = m.cells[j][i] / m.cells[i][i];
      for (int k = i + 1; k < m.size; k++) {
        m.cells[j][k] -= factor * m.cells[i][k];
      }
      x[j] -= factor * x[i];
    }
  }
  for (int i = m.size - 1; i >= 0; i--) {
    for (int k = i + 1; k < m.size; k++) {
      x[i] -= m.cells[i][k] * x[k];
    }
    x[i] /= m.cells[i][i];
  }
}

static void damped_step(const gz_jacobian *jacobian, int count, const double errors[6],
                        double damping, double *steps) {
  double x[6] = {0};
  for (int i = 0; i < 6; i++) {
    x[i] = count > 6 ? errors[i] : i < count ? dot6(jacobian->columns[i], errors) : 0;
  }
  solve_damped(gram_matrix(jacobian, count), damping, x);
  for (int i = 0; i < count; i++) {
    steps[i] = count > 6 ? dot6(jacobian->columns[i], x) : x[i];
  }
}

static double within_limits(const gz_chain_variable *variable, double value) {
  return gz_min(gz_max(value, variable->lower), variable->upper);
}

/// Writes the next values to try, and gives the longest of their steps.
static double propose(const gz_chain *chain, const residual *now, double damping,
                      const double *values, double *next) {
  int count = (int)chain->variable_count;
  double steps[GZ_MAX_CHAIN_LINKS], longest = 0, longest_turn = LONGEST_STEP;
  gz_jacobian free_joints;
  memcpy(free_joints.columns, now->jacobian.columns, (size_t)count * sizeof free_joints.columns[0]);
  for (bool has_held = true; has_held;) {
    damped_step(&free_joints, count, now->errors, damping, steps);
    has_held = false;
    for (int i = 0; i < count && !has_held; i++) {
      const gz_chain_variable *variable = &chain->variables[i];
      has_held = (values[i] <= variable->lower && steps[i] < 0) ||
                 (values[i] >= variable->upper && steps[i] > 0);
      if (has_held) {
        memset(free_joints.columns[i], 0, sizeof free_joints.columns[i]); // so its step is 0
      }
    }
  }
  for (int i = 0; i < count; i++) {
    longest = gz_max(longest, fabs(steps[i]));
    longest_turn = gz_max(longest_turn, chain->variables[i].periodic ? fabs(steps[i]) : 0);
  }
  for (int i = 0; i < count; i++) {
    const gz_chain_variable *variable = &chain->variables[i];
    next[i] = within_limits(variable,
                            values[i] + steps[i] * variable->step * (LONGEST_STEP / longest_turn));
  }
  return longest;
}

static void minimise(const gz_chain *chain, graze_pose target, double weight, double *values) {
  residual residuals[2], *now = &residuals[0], *tried = &residuals[1];
  double next[GZ_MAX_CHAIN_LINKS];
  find_residual(chain, target, weight, values, now);
  double damping = gz_min(gz_max(now->cost * weight * weight, LEAST_DAMPING), FIRST_DAMPING);
  for (int i = 0; i < MAX_ITERATIONS && damping < MOST_DAMPING; i++) {
    if (now->cost < CONVERGED * CONVERGED ||
        propose(chain, now, damping, values, next) < CONVERGED) {
      return;
    }
    find_residual(chain, target, weight, next, tried);
    if (tried->cost < now->cost) {
      memcpy(values, next, chain->variable_count * sizeof *values);
      if (weight != NEAREST_WEIGHT && tried->cost > STALLED * now->cost) {
        return;
      }
      now = tried;
      tried = &residuals[now == residuals];
      damping = gz_max(damping / 10, LEAST_DAMPING);
    } else {
      damping *= 10;
    }
  }
}

gz_miss gz_chain_descend(const gz_chain *chain, const gz_reach_goal *target, double *values) {
  for (uint32_t i = 0; i < chain->variable_count; i++) {
    values[i] = within_limits(&chain->variables[i], values[i]);
  }
  if (target->goal == GZ_ROTATION_NEAREST) {
    minimise(chain, target->pose, NEAREST_WEIGHT, values);
  }
  bool is_exact = target->goal == GZ_ROTATION_EXACT;
  minimise(chain, target->pose, is_exact, values);
  graze_pose pose = gz_chain_pose(chain, values, NULL);
  graze_vec3 axis;
  return (gz_miss){gz_length(gz_sub(pose.position, target->pose.position)),
                   is_exact ? gz_shortest_turn(pose.rotation, target->pose.rotation, &axis) : 0};
}

bool gz_chain_reaches(const gz_chain *chain, gz_miss miss) {
  return miss.distance <= ROUNDED * chain->length &&
         miss.angle * GZ_RADIANS_PER_DEGREE <= ROUNDED_ANGLE;
}

/// Values that are spread over the joints' ranges, by Knuth's linear congruential generator.
static void draw_start(const gz_chain *chain, uint64_t *state, double *values) {
  for (uint32_t i = 0; i < chain->variable_count; i++) {
    const gz_chain_variable *variable = &chain->variables[i];
    double half = 180 * GZ_RADIANS_PER_DEGREE * variable->step;
    double lower = isfinite(variable->lower) ? variable->lower : -half;
    double upper = isfinite(variable->upper) ? variable->upper : half;
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    values[i] = lower + (upper - lower) * ((double)(*state >> 11) * 0x1p-53);
  }
}

/// Adds the whole turns that bring each value nearest to `near`, and gives the distance that is
/// left.
static double approach(const gz_chain *chain, const double *near, double *values) {
  double squares = 0;
  for (uint32_t i = 0; i < chain->variable_count; i++) {
    const gz_chain_variable *variable = &chain->variables[i];
    if (variable->periodic) {
      double turns = floor((near[i] - values[i]) / 360 + 0.5);
      turns = gz_min(turns, floor((variable->upper - values[i]) / 360));
      turns = gz_max(turns, ceil((variable->lower - values[i]) / 360));
      values[i] = within_limits(variable, values[i] + 360 * turns);
    }
    double steps = (values[i] - near[i]) / variable->step;
    squares += steps * steps;
  }
  return sqrt(squares);
}

gz_miss gz_chain_solve(const gz_chain *chain, const gz_reach_goal *target, double *values) {
  double near[GZ_MAX_CHAIN_LINKS], tried[GZ_MAX_CHAIN_LINKS];
  size_t size = chain->variable_count * sizeof *values;
  memcpy(near, values, size);
  memcpy(tried, values, size);
  // An exact solution comes before one that is merely close, and that before a miss.
  int best_grade = -1;
  double best_score = INFINITY;
  gz_miss best = {0};
  uint64_t state = 0;
  for (int start = 0; start < (best_grade > 0 ? FEW_STARTS : MANY_STARTS); start++) {
    gz_miss miss = gz_chain_descend(chain, target, tried);
    double error = miss.distance / chain->length + miss.angle * GZ_RADIANS_PER_DEGREE;
    double distance = approach(chain, near, tried);
    int grade = error <= EXACT ? 2 : gz_chain_reaches(chain, miss);
    double score = grade > 0 ? distance : error;
    if (grade > best_grade || (grade == best_grade && score < best_score)) {
      best_grade = grade;
      best_score = score;
      best = miss;
      memcpy(values, tried, size);
    }
    if (best_grade == 2 && best_score <= SAME_POSTURE) {
      break;
    }
    draw_start(chain, &state, tried);
  }
  return best;
}

/// The pivots of a Cholesky factorisation that takes the largest first. Each is within a small
/// factor of the square of a singular value of the Jacobian.
static void find_pivots(const gz_chain *chain, const double *values, double weight,
                        double pivots[6]) {
  gz_jacobian jacobian;
  gz_chain_pose(chain, values, &jacobian);
  weigh_rotation(chain, &jacobian, weight);
  matrix m = gram_matrix(&jacobian, (int)chain->variable_count);
  for (int found = 0; found < 6; found++) {
    int largest = 0;
    for (int i = 1; i < m.size; i++) {
      largest = m.cells[i][i] > m.cells[largest][largest] ? i : largest;
    }
    double row[6], pivot = m.cells[largest][largest];
    pivots[found] = pivot > LEAST_DAMPING ? pivot : 0;
    memcpy(row, m.cells[largest], sizeof row);
    for (int i = 0; i < m.size && pivots[found] > 0; i++) {
      for (int j = 0; j < m.size; j++) {
        m.cells[i][j] -= row[i] * row[j] / pivot;
      }
    }
  }
}

double gz_chain_dexterity(const gz_chain *chain, const double *values, gz_rotation_goal goal) {
  // Values that are drawn at random are at no singularity. A URDF's rounded right angles must not
  // count as one more direction.
  double usual[GZ_MAX_CHAIN_LINKS], pivots[6], weight = goal == GZ_ROTATION_EXACT;
  int rank = 0;
  uint64_t state = 0;
  for (int draw = 0; draw < 4 && rank < 6; draw++) {
    draw_start(chain, &state, usual);
    find_pivots(chain, usual, weight, pivots);
    while (rank < 6 && pivots[rank] > 1e-4) {
      rank++;
    }
  }
  find_pivots(chain, values, weight, pivots);
  return rank > 0 ? sqrt(pivots[rank - 1]) : 1;
}
