#include "cell.hpp"

#include <algorithm>
#include <fstream>
#include <stdexcept>

namespace {

std::istream &operator>>(std::istream &in, graze_vec3 &v) {
  return in >> v.x >> v.y >> v.z;
}

std::istream &operator>>(std::istream &in, std::pair<int, int> &pair) {
  return in >> pair.first >> pair.second;
}

std::istream &operator>>(std::istream &in, CellBody &body);

/// A count, and then the items.
template <class T> std::istream &operator>>(std::istream &in, std::vector<T> &list) {
  size_t count = 0;
  in >> count;
  list.resize(count);
  for (T &item : list) {
    in >> item;
  }
  return in;
}

std::istream &operator>>(std::istream &in, CellBody &body) {
  graze_quat &q = body.pose.rotation;
  return in >> body.parent >> body.joint >> body.pose.position >> q.x >> q.y >> q.z >> q.w >>
         body.axis >> body.mesh.vertices >> body.mesh.indices;
}

/// The last link at or above a body that a joint turns, or -1.
int mover_of(const Cell &cell, int body) {
  while (body >= 0 && cell.bodies[body].joint < 0) {
    body = cell.bodies[body].parent;
  }
  return body;
}

} // namespace

Cell read_cell(const std::string &file) {
  Cell cell;
  std::ifstream in(file);
  if (!(in >> cell.joint_count >> cell.bodies >> cell.ignored >> cell.poses >> cell.paths)) {
    throw std::runtime_error("can't read " + file);
  }
  return cell;
}

// The last links come first, as the likeliest to collide, and obstacles before the arm's own links.
std::vector<std::pair<int, int>> pairs_to_test(const Cell &cell) {
  std::vector<std::pair<int, int>> pairs;
  int count = cell.bodies.size();
  for (bool own : {false, true}) {
    for (int a = count - 1; a >= 0; a--) {
      for (int b = 0; mover_of(cell, a) >= 0 && b < (own ? a : count); b++) {
        std::pair<int, int> sorted = std::minmax(a, b);
        if (!cell.bodies[a].mesh.indices.empty() && !cell.bodies[b].mesh.indices.empty() &&
            (mover_of(cell, b) >= 0) == own && mover_of(cell, a) != mover_of(cell, b) &&
            !std::count(cell.ignored.begin(), cell.ignored.end(), sorted)) {
          pairs.emplace_back(a, b);
        }
      }
    }
  }
  return pairs;
}

std::vector<double> row_along(const Cell &cell, const double *from, double fraction) {
  std::vector<double> row(cell.joint_count);
  for (size_t i = 0; i < row.size(); i++) {
    row[i] = from[i] + (from[row.size() + i] - from[i]) * fraction;
  }
  return row;
}
