// FCL in float, through its traversal nodes, so that the compiler sees all of the hot code:
// OBB trees for rigid meshes, AABB trees refitted bottom-up for deforming ones, RSS trees for
// distance, and the dynamic AABB tree for many bodies.
#include <fcl/broadphase/broadphase_dynamic_AABB_tree.h>
#include <fcl/narrowphase/detail/traversal/collision/mesh_collision_traversal_node.h>
#include <fcl/narrowphase/detail/traversal/collision_node.h>
#include <fcl/narrowphase/detail/traversal/distance/mesh_distance_traversal_node.h>

#include "fcl_models.hpp"
#include "harness/engine.hpp"

namespace {

/// Collects the contacts of any number of body pairs in one reused result.
class Collider : public Engine {
public:
  explicit Collider(Question question) : all(question == Question::all) {}

  Answer answer() const override {
    Answer answer;
    size_t next = 0;
    for (auto [a, b, end] : touching) {
      for (; next < end; next++) {
        const fcl::Contactf &contact = result.getContact(next);
        answer.hits.push_back(
            {a, b, all ? uint32_t(contact.b1) : 0, all ? uint32_t(contact.b2) : 0});
      }
    }
    return answer;
  }

protected:
  void clear() {
    result.clear();
    touching.clear();
  }

  // With anything but const arguments, FCL picks the overload that moves vertices and refits.
  template <class Node, class Tree, class Transform>
  void collide(uint32_t a, Tree &model_a, Transform &transform_a, uint32_t b, Tree &model_b,
               Transform &transform_b) {
    size_t before = result.numContacts();
    fcl::CollisionRequestf request(all ? SIZE_MAX : before + 1);
    Node node;
    fcl::detail::initialize(node, model_a, transform_a, model_b, transform_b, request, result);
    fcl::detail::collide(&node);
    if (result.numContacts() > before) {
      touching.push_back({a, b, result.numContacts()});
    }
  }

  fcl::CollisionResultf result;

private:
  struct Touching {
    uint32_t a, b;
    size_t end; ///< of their contacts in the result
  };

  bool all;
  std::vector<Touching> touching;
};

class Rigid : public Collider {
public:
  Rigid(const Scene &scene, Question question) : Collider(question), scene(scene) {
    for (const Mesh &mesh : scene.meshes) {
      models.push_back(model_of<fcl::OBBf>(mesh));
    }
  }

  double step(const Frame &frame) override {
    clear();
    test(0, transform_of(frame.poses[0]), 1, transform_of(frame.poses[1]));
    return result.numContacts();
  }

protected:
  void test(uint32_t a, const fcl::Transform3f &at_a, uint32_t b, const fcl::Transform3f &at_b) {
    const auto &model_a = *models[scene.body_meshes[a]], &model_b = *models[scene.body_meshes[b]];
    collide<fcl::detail::MeshCollisionTraversalNodeOBBf>(a, model_a, at_a, b, model_b, at_b);
  }

  const Scene &scene;
  std::vector<Model<fcl::OBBf>> models;
};

class Crowd : public Rigid {
public:
  Crowd(const Scene &scene, Question question) : Rigid(scene, question) {
    Frame first = scene.frame(0);
    std::vector<fcl::CollisionObjectf *> pointers;
    objects.reserve(scene.body_count());
    for (size_t i = 0; i < scene.body_count(); i++) {
      objects.emplace_back(models[scene.body_meshes[i]], transform_of(first.poses[i]));
      pointers.push_back(&objects.back());
    }
    manager.registerObjects(pointers);
    manager.setup();
  }

  double step(const Frame &frame) override {
    clear();
    for (size_t i = 0; i < objects.size(); i++) {
      objects[i].setTransform(transform_of(frame.poses[i]));
      objects[i].computeAABB();
    }
    manager.update();
    manager.collide(this, test_objects);
    return result.numContacts();
  }

private:
  static bool test_objects(fcl::CollisionObjectf *first, fcl::CollisionObjectf *second,
                           void *context) {
    auto *self = static_cast<Crowd *>(context);
    auto [a, b] = std::minmax(first, second);
    self->test(a - self->objects.data(), a->getTransform(), b - self->objects.data(),
               b->getTransform());
    return false;
  }

  std::vector<fcl::CollisionObjectf> objects;
  fcl::DynamicAABBTreeCollisionManagerf manager;
};

/// AABB trees must share a frame, so the second body is moved into the first one's.
class Deforming : public Collider {
public:
  Deforming(const Scene &scene, Question question)
      : Collider(question), shapes{points_of(scene.mesh_of(0)), points_of(scene.mesh_of(1))},
        models{model_of<fcl::AABBf>(scene.mesh_of(0)), model_of<fcl::AABBf>(scene.mesh_of(1))},
        moved(shapes[1].size()) {}

  double step(const Frame &frame) override {
    clear();
    for (const Edit &edit : frame.edits) {
      for (size_t i = 0; i < edit.float_positions.size(); i++) {
        shapes[edit.body][edit.vertex_id(i)] = fcl::Vector3f(edit.float_positions[i].data());
      }
    }
    fcl::Transform3f relative =
        transform_of(frame.poses[0]).inverse(Eigen::Isometry) * transform_of(frame.poses[1]);
    for (size_t i = 0; i < moved.size(); i++) {
      moved[i] = relative * shapes[1][i];
    }
    refit(*models[0], shapes[0]);
    refit(*models[1], moved);
    fcl::Transform3f identity = fcl::Transform3f::Identity();
    collide<fcl::detail::MeshCollisionTraversalNode<fcl::AABBf>>(0, *models[0], identity, 1,
                                                                 *models[1], identity);
    return result.numContacts();
  }

private:
  static void refit(fcl::BVHModel<fcl::AABBf> &model, const Points &points) {
    model.beginReplaceModel();
    model.replaceSubModel(points);
    model.endReplaceModel(true, true);
  }

  Points shapes[2];
  Model<fcl::AABBf> models[2];
  Points moved;
};

/// The OBB trees tell much sooner than the RSS trees that the distance is 0, so they go first.
class Distance : public Engine {
public:
  explicit Distance(const Scene &scene)
      : collision(scene, Question::any), a(model_of<fcl::RSSf>(scene.mesh_of(0))),
        b(model_of<fcl::RSSf>(scene.mesh_of(1))) {}

  double step(const Frame &frame) override {
    result.clear();
    if (collision.step(frame) > 0) {
      return result.min_distance = 0;
    }
    fcl::detail::MeshDistanceTraversalNodeRSSf node;
    fcl::detail::initialize(node, *a, transform_of(frame.poses[0]), *b,
                            transform_of(frame.poses[1]), fcl::DistanceRequestf(true), result);
    fcl::detail::distance(&node);
    return result.min_distance;
  }

  Answer answer() const override {
    return {{}, result.min_distance};
  }

private:
  Rigid collision;
  Model<fcl::RSSf> a, b;
  fcl::DistanceResultf result;
};

} // namespace

std::unique_ptr<Engine> make_fcl(const Scene &scene, Question question) {
  if (question == Question::distance) {
    return std::make_unique<Distance>(scene);
  }
  if (scene.deforming > 0) {
    return std::make_unique<Deforming>(scene, question);
  }
  if (scene.body_count() > 2) {
    return std::make_unique<Crowd>(scene, question);
  }
  return std::make_unique<Rigid>(scene, question);
}
