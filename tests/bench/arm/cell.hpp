// An arm among obstacles, as programs/arm.lua writes it, and the two engines that check its poses.
#ifndef TESTS_BENCH_ARM_CELL_HPP
#define TESTS_BENCH_ARM_CELL_HPP

#include <memory>
#include <string>

#include "oracle.hpp"

struct CellBody {
  int parent;      ///< an earlier body, or -1
  int joint;       ///< the column of the value that turns it, or -1
  graze_pose pose; ///< in the parent, with the joint at 0
  graze_vec3 axis;
  Mesh mesh; ///< perhaps empty
};

struct Cell {
  std::vector<CellBody> bodies; ///< the arm's root first
  std::vector<std::pair<int, int>> ignored;
  size_t joint_count;
  std::vector<double> poses, paths; ///< rows of degrees; two for a path
};

Cell read_cell(const std::string &file);

/// The pairs of bodies that the joints move against each other, less the ignored ones.
std::vector<std::pair<int, int>> pairs_to_test(const Cell &cell);

/// The row at a fraction of the path that starts with the row `from`.
std::vector<double> row_along(const Cell &cell, const double *from, double fraction);

class ArmPeer {
public:
  virtual ~ArmPeer() = default;
  virtual bool collides(const double *row) = 0;
  /// Samples a path so that no joint turns by more than `radians` between two samples. Gives the
  /// fraction of one that collides, or -1.
  virtual double sample_path(const double *from, double radians) = 0;
};

std::unique_ptr<ArmPeer> make_fcl_arm(const Cell &cell);

#endif
