// Bullet's dynamic tree, through its broad phase, which keeps a list of overlapping boxes. That is
// several times faster here than colliding the tree with itself each tick.
#include <BulletCollision/BroadphaseCollision/btDbvtBroadphase.h>

#include <memory>
#include <span>
#include <vector>

#include "tests/bench/pairs/contenders.h"
#include "tests/bench/pairs/pair_list.h"

namespace ambit::bench {
namespace {

// How far an entity may wander before it is inserted again: the fastest of the values from 1.5 to 8
// that were tried. Bullet's default, 0.05, has nearly every entity inserted again in every tick.
constexpr btScalar kMargin = 4;

// With room for rounding.
constexpr btScalar kHalfSide = kEntityRadius + 0.001;

btVector3 Corner(const Vec3& center, btScalar offset) {
  return {center[0] + offset, center[1] + offset, center[2] + offset};
}

// The broad phase's own destroyProxy() searches all the pairs, and so is too slow to call for all.
struct FreeProxy {
  void operator()(btBroadphaseProxy* proxy) const { btAlignedFree(proxy); }
};

class Bullet : public Contender {
 public:
  explicit Bullet(const Scene& scene) : positions_(scene.positions()) {
    gDbvtMargin = kMargin;
    for (const Vec3& position : positions_) {
      proxies_.emplace_back(broad_phase_.createProxy(
          Corner(position, -kHalfSide), Corner(position, kHalfSide), SPHERE_SHAPE_PROXYTYPE,
          const_cast<Vec3*>(&position), btBroadphaseProxy::DefaultFilter,
          btBroadphaseProxy::AllFilter, /*dispatcher=*/nullptr));
    }
  }

  void RunTick() override {
    for (size_t id = 0; id < positions_.size(); ++id) {
      broad_phase_.setAabb(proxies_[id].get(), Corner(positions_[id], -kHalfSide),
                           Corner(positions_[id], kHalfSide), /*dispatcher=*/nullptr);
    }
    broad_phase_.calculateOverlappingPairs(/*dispatcher=*/nullptr);

    pairs_.Clear();
    const btBroadphasePairArray& overlapping =
        broad_phase_.getOverlappingPairCache()->getOverlappingPairArray();
    for (int i = 0; i < overlapping.size(); ++i) {
      const auto* a = static_cast<const Vec3*>(overlapping[i].m_pProxy0->m_clientObject);
      const auto* b = static_cast<const Vec3*>(overlapping[i].m_pProxy1->m_clientObject);
      if (Touch(*a, *b)) pairs_.Add(a - positions_.data(), b - positions_.data());
    }
  }

  uint64_t ReadAnswers() const override { return pairs_.Sum(); }
  std::vector<Digest> Digests() const override { return pairs_.Digests(); }

 private:
  std::span<const Vec3> positions_;
  std::vector<std::unique_ptr<btBroadphaseProxy, FreeProxy>> proxies_;
  btDbvtBroadphase broad_phase_;
  PairList pairs_;
};

}  // namespace

std::unique_ptr<Contender> MakeBulletPairs(const Scene& scene, const Options& /*options*/) {
  return std::make_unique<Bullet>(scene);
}

}  // namespace ambit::bench
