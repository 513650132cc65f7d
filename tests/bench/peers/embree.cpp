// Embree's rtcCollide on one thread. It takes no transforms, so one of two bodies is moved into the
// other's frame, and a scene whose vertices changed is refitted or quickly rebuilt. A crowd would
// have to rebuild every instance at every step, and is left out.
#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

#include <deque>

#include "float_triangles.hpp"
#include "harness/engine.hpp"

namespace {

Eigen::Isometry3d transform_of(const graze_pose &pose) {
  const graze_quat &q = pose.rotation;
  return Eigen::Translation3d(pose.position.x, pose.position.y, pose.position.z) *
         Eigen::Quaterniond(q.w, q.x, q.y, q.z);
}

class Body {
public:
  Body(RTCDevice device, const Mesh &mesh, bool changes, bool refit)
      : indices(mesh.indices), scene(rtcNewScene(device)),
        geometry(rtcNewGeometry(device, RTC_GEOMETRY_TYPE_USER)) {
    for (graze_vec3 v : mesh.vertices) {
      shape.emplace_back(v.x, v.y, v.z);
    }
    if (changes) {
      rtcSetSceneFlags(scene, RTC_SCENE_FLAG_DYNAMIC);
      rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_LOW);
      rtcSetGeometryBuildQuality(geometry, refit ? RTC_BUILD_QUALITY_REFIT : RTC_BUILD_QUALITY_LOW);
    }
    rtcSetGeometryUserPrimitiveCount(geometry, mesh.triangle_count());
    rtcSetGeometryUserData(geometry, this);
    rtcSetGeometryBoundsFunction(geometry, bound_triangle, nullptr);
    rtcAttachGeometry(scene, geometry);
    commit();
  }

  Body(const Body &) = delete;

  ~Body() {
    rtcReleaseGeometry(geometry);
    rtcReleaseScene(scene);
  }

  void apply(const Edit &edit) {
    for (size_t i = 0; i < edit.float_positions.size(); i++) {
      shape[edit.vertex_id(i)] = Eigen::Vector3f(edit.float_positions[i].data());
    }
  }

  void move(const Eigen::Isometry3f &transform) {
    moved.resize(shape.size());
    for (size_t i = 0; i < shape.size(); i++) {
      moved[i] = transform * shape[i];
    }
    points = &moved;
  }

  void commit() {
    rtcCommitGeometry(geometry);
    rtcCommitScene(scene);
  }

  FloatTriangle triangle(size_t index) const {
    const uint32_t *corners = &indices[3 * index];
    return {(*points)[corners[0]], (*points)[corners[1]], (*points)[corners[2]]};
  }

  bool are_neighbours(size_t a, size_t b) const {
    return share_vertex(indices, a, b);
  }

  RTCScene handle() const {
    return scene;
  }

private:
  static void bound_triangle(const RTCBoundsFunctionArguments *arguments) {
    auto [a, b, c] = static_cast<Body *>(arguments->geometryUserPtr)->triangle(arguments->primID);
    Eigen::Vector3f low = a.cwiseMin(b).cwiseMin(c), high = a.cwiseMax(b).cwiseMax(c);
    *arguments->bounds_o = {low.x(), low.y(), low.z(), 0, high.x(), high.y(), high.z(), 0};
  }

  std::vector<uint32_t> indices;
  std::vector<Eigen::Vector3f> shape, moved;
  const std::vector<Eigen::Vector3f> *points = &shape;
  RTCScene scene;
  RTCGeometry geometry;
};

class Embree : public Engine {
public:
  Embree(const Scene &scene, Question question, bool refit)
      : all(question == Question::all), deforming(scene.deforming),
        mover(scene.mesh_of(0).triangle_count() < scene.mesh_of(1).triangle_count() ? 0 : 1),
        bodies{{device.get(), scene.mesh_of(0), changes(0), refit},
               {device.get(), scene.mesh_of(1), changes(1), refit}} {}

  double step(const Frame &frame) override {
    for (const Edit &edit : frame.edits) {
      bodies[edit.body].apply(edit);
    }
    Eigen::Isometry3d relative =
        transform_of(frame.poses[1 - mover]).inverse() * transform_of(frame.poses[mover]);
    bodies[mover].move(relative.cast<float>());
    for (uint32_t body : {0, 1}) {
      if (changes(body)) {
        bodies[body].commit();
      }
    }
    hits.clear();
    rtcCollide(bodies[0].handle(), bodies[1].handle(), test_candidates, this);
    return hits.size();
  }

  Answer answer() const override {
    return {hits};
  }

private:
  bool changes(uint32_t body) const {
    return body < deforming || body == mover;
  }

  // rtcCollide can't be stopped, but the tests after the first hit can be skipped.
  static void test_candidates(void *context, RTCCollision *candidates, unsigned count) {
    auto *self = static_cast<Embree *>(context);
    for (unsigned i = 0; i < count && (self->all || self->hits.empty()); i++) {
      uint32_t a = candidates[i].primID0, b = candidates[i].primID1;
      if (float_triangles_meet(self->bodies[0].triangle(a), self->bodies[1].triangle(b))) {
        self->hits.push_back(self->all ? Hit{0, 1, a, b} : Hit{0, 1, 0, 0});
      }
    }
  }

  std::unique_ptr<RTCDeviceTy, void (*)(RTCDevice)> device{rtcNewDevice("threads=1"),
                                                           rtcReleaseDevice};
  bool all;
  uint32_t deforming, mover;
  Body bodies[2];
  std::vector<Hit> hits;
};

/// Each deforming body against itself, skipping the triangles that share a vertex.
class EmbreeSelf : public Engine {
public:
  EmbreeSelf(const Scene &scene, bool refit) {
    for (uint32_t body = 0; body < scene.deforming; body++) {
      bodies.emplace_back(device.get(), scene.mesh_of(body), true, refit);
    }
  }

  double step(const Frame &frame) override {
    hits.clear();
    for (const Edit &edit : frame.edits) {
      Body &body = bodies[current = edit.body];
      body.apply(edit);
      body.commit();
      rtcCollide(body.handle(), body.handle(), test_candidates, this);
    }
    return hits.size();
  }

  Answer answer() const override {
    return {hits};
  }

private:
  static void test_candidates(void *context, RTCCollision *candidates, unsigned count) {
    auto *self = static_cast<EmbreeSelf *>(context);
    const Body &body = self->bodies[self->current];
    for (unsigned i = 0; i < count; i++) {
      uint32_t a = candidates[i].primID0, b = candidates[i].primID1;
      if (a < b && !body.are_neighbours(a, b) &&
          float_triangles_meet(body.triangle(a), body.triangle(b))) {
        self->hits.push_back({self->current, self->current, a, b});
      }
    }
  }

  std::unique_ptr<RTCDeviceTy, void (*)(RTCDevice)> device{rtcNewDevice("threads=1"),
                                                           rtcReleaseDevice};
  std::deque<Body> bodies;
  uint32_t current = 0;
  std::vector<Hit> hits;
};

} // namespace

std::unique_ptr<Engine> make_embree(const Scene &scene, Question question, bool refit) {
  if (question == Question::self) {
    return std::make_unique<EmbreeSelf>(scene, refit);
  }
  if (question == Question::distance || scene.body_count() > 2) {
    return nullptr;
  }
  return std::make_unique<Embree>(scene, question, refit);
}
