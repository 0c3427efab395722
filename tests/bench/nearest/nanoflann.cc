// nanoflann's k-d tree, rebuilt each tick and asked in its own order, which keeps it in cache.
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"  // nanoflann copies an unset box.

#include <algorithm>
#include <array>
#include <nanoflann.hpp>
#include <ranges>
#include <span>
#include <vector>

#include "tests/bench/nearest/contenders.h"

namespace ambit::bench {
namespace {

constexpr size_t kLeafSize = 12;  // From 8 to 16 are the fastest.

// Its member functions have the names that nanoflann calls. Distances are in double, since float
// would now and then swap the last neighbour with the next.
struct Cloud {
  size_t kdtree_get_point_count() const { return points.size(); }
  double kdtree_get_pt(uint32_t index, size_t axis) const { return points[index][axis]; }
  bool kdtree_get_bbox(auto& /*box*/) const { return false; }

  std::span<const Vec3> points;
};

class Nanoflann : public Contender {
 public:
  explicit Nanoflann(const Scene& scene)
      : cloud_{scene.positions()}, tree_(3, cloud_, {kLeafSize}), found_(scene.size()) {}

  // All radii are equal, so the nearest centres have the nearest surfaces.
  [[gnu::flatten]] void RunTick() override {
    tree_.buildIndex();
    for (const uint32_t asker : tree_.vAcc) {
      const Vec3& point = cloud_.points[asker];
      const std::array<double, 3> origin = {point[0], point[1], point[2]};
      std::array<double, kNeighbors + 1> squared_distances;
      tree_.knnSearch(origin.data(), kNeighbors + 1, found_[asker].data(),
                      squared_distances.data());
    }
  }

  uint64_t ReadAnswers() const override { return SumOf(std::views::join(found_)); }
  std::vector<Digest> Digests() const override {
    const size_t count = std::min<size_t>(kNeighbors + 1, found_.size());
    std::vector<Digest> digests;
    for (uint32_t asker = 0; asker < found_.size(); ++asker) {
      std::vector<uint32_t> others(found_[asker].begin(), found_[asker].begin() + count);
      std::erase(others, asker);
      digests.push_back(Digest::Of(others));
    }
    return digests;
  }

 private:
  Cloud cloud_;
  nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<double, Cloud>, Cloud, 3> tree_;
  std::vector<std::array<uint32_t, kNeighbors + 1>> found_;  // By asker, who is among them.
};

}  // namespace

std::unique_ptr<Contender> MakeNanoflannNearest(const NearestWork& work,
                                                const Options& /*options*/) {
  return std::make_unique<Nanoflann>(work.scene);
}

}  // namespace ambit::bench
