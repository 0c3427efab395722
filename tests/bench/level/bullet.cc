// Bullet's mesh shape, asked directly, which is quicker than through a collision world.
#include <BulletCollision/NarrowPhaseCollision/btRaycastCallback.h>
#include <btBulletCollisionCommon.h>

#include <memory>

#include "tests/bench/level/contenders.h"

namespace ambit::bench {
namespace {

btVector3 VectorOf(const Vec3& point) { return {point[0], point[1], point[2]}; }

class BulletScene {
 public:
  explicit BulletScene(const Surface& surface) {
    for (const Vec3& vertex : surface.vertices) mesh_.findOrAddVertex(VectorOf(vertex), false);
    const std::vector<uint32_t>& corners = surface.triangles;
    for (size_t i = 0; i < corners.size(); i += 3) {
      mesh_.addTriangleIndices(corners[i], corners[i + 1], corners[i + 2]);
    }
    shape_ = std::make_unique<btBvhTriangleMeshShape>(&mesh_, /*useQuantizedAabbCompression=*/true);
  }

  bool Blocks(const Vec3& from, const Vec3& to) {
    AnyHit hit(VectorOf(from), VectorOf(to));
    shape_->performRaycast(&hit, hit.m_from, hit.m_to);
    return hit.m_hitFraction == 0;
  }

 private:
  struct AnyHit : btTriangleRaycastCallback {
    using btTriangleRaycastCallback::btTriangleRaycastCallback;
    btScalar reportHit(const btVector3& /*normal*/, btScalar /*fraction*/, int /*part*/,
                       int /*triangle*/) override {
      return 0;
    }
  };

  btTriangleMesh mesh_;
  std::unique_ptr<btBvhTriangleMeshShape> shape_;
};

}  // namespace

std::unique_ptr<Contender> MakeSightBullet(const SightWork& work, const Options& /*options*/) {
  return std::make_unique<SightPeer<BulletScene>>(work);
}

}  // namespace ambit::bench
