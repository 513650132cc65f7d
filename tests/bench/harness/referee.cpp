#include "referee.hpp"

#include <algorithm>
#include <numeric>

#include "geometry/vec.h"
#include "shapes.hpp"

namespace {

/// The pairs of bodies whose balls of `radius` overlap, by a sweep along x.
std::vector<std::pair<uint32_t, uint32_t>> near_bodies(const Frame &frame, double radius) {
  std::vector<uint32_t> order(frame.poses.size());
  std::iota(order.begin(), order.end(), 0);
  auto position = [&](uint32_t body) { return frame.poses[body].position; };
  std::sort(order.begin(), order.end(),
            [&](uint32_t a, uint32_t b) { return position(a).x < position(b).x; });
  std::vector<std::pair<uint32_t, uint32_t>> pairs;
  for (auto a = order.begin(); a != order.end(); ++a) {
    for (auto b = a + 1; b != order.end() && position(*b).x - position(*a).x <= 2 * radius; ++b) {
      if (gz_length(gz_sub(position(*a), position(*b))) <= 2 * radius) {
        pairs.emplace_back(std::minmax(*a, *b));
      }
    }
  }
  return pairs;
}

double greatest_radius(const Scene &scene) {
  double radius = 0;
  for (const Mesh &mesh : scene.meshes) {
    for (graze_vec3 vertex : mesh.vertices) {
      radius = gz_max(radius, gz_length(vertex));
    }
  }
  return scene.deforming > 0 ? INFINITY : radius * 1.001;
}

} // namespace

Referee::Referee(const Scene &scene, Question question, const Frame &frame, size_t bodies)
    : scene(scene), question(question), frame(frame), bodies(bodies) {
  question == Question::self ? find_self_hits() : find_hits();
  if (!hits.empty()) {
    distance = 0;
  }
}

Mesh Referee::world_mesh(uint32_t body) const {
  Mesh mesh = scene.mesh_of(body);
  for (const Edit &edit : frame.edits) {
    for (size_t i = 0; edit.body == body && i < edit.positions.size(); i++) {
      mesh.vertices[edit.vertex_id(i)] = edit.positions[i];
    }
  }
  return placed(std::move(mesh), frame.poses[body]);
}

void Referee::find_self_hits() {
  for (uint32_t body = 0; body < scene.deforming; body++) {
    Mesh mesh = world_mesh(body);
    auto wanted = [&](uint32_t i, uint32_t j) {
      return i < j && !share_vertex(mesh.indices, i, j);
    };
    for (auto [i, j] : exact_pairs(mesh, mesh, wanted)) {
      hits.push_back({body, body, i, j});
    }
  }
}

void Referee::find_hits() {
  for (auto [a, b] : near_bodies(frame, greatest_radius(scene))) {
    if (a >= bodies) {
      continue;
    }
    for (auto [i, j] : exact_pairs(world_mesh(a), world_mesh(b))) {
      if (question != Question::all) {
        hits.push_back({a, b, 0, 0});
        break;
      }
      hits.push_back({a, b, i, j});
    }
  }
  std::sort(hits.begin(), hits.end());
}

void Referee::judge(const Answer &answer, bool exact, Verdict *verdict) {
  if (question == Question::distance) {
    double tolerance = exact ? 1e-12 : 1e-4;
    // The claim only bounds the search: if it is too small, nothing is found within it.
    if (distance < 0 || std::isinf(distance)) {
      distance = distance_within(world_mesh(0), world_mesh(1), answer.distance + tolerance);
    }
    verdict->expected++;
    verdict->differences += !(fabs(answer.distance - distance) <= tolerance);
    return;
  }
  std::vector<Hit> claimed, differing;
  std::copy_if(answer.hits.begin(), answer.hits.end(), std::back_inserter(claimed),
               [&](const Hit &hit) { return hit[0] < bodies; });
  std::sort(claimed.begin(), claimed.end());
  std::set_symmetric_difference(hits.begin(), hits.end(), claimed.begin(), claimed.end(),
                                std::back_inserter(differing));
  verdict->expected += hits.size();
  verdict->differences += differing.size();
}
