// A flat uniform grid over the ground, rebuilt each tick by a counting sort.
#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "tests/bench/pairs/contenders.h"
#include "tests/bench/pairs/pair_list.h"

namespace ambit::bench {
namespace {

// The fastest of the sizes from 4 to 32 that were tried.
constexpr float kCellSize = 16;

// More than a touching pair can be apart on an axis, whatever the rounding.
constexpr float kReach = 2 * kEntityRadius + 0.01;

class Grid : public Contender {
 public:
  explicit Grid(const Scene& scene)
      : scene_(scene),
        per_side_(Line(scene.extent()[0] + kReach) + 1),
        cell_of_(scene.size()),
        items_(scene.size()) {}

  void RunTick() override {
    Rebuild();
    pairs_.Clear();
    // Each looks only at those after it: along its own row, and in the next if that is in reach.
    for (uint32_t i = 0; i < items_.size(); ++i) {
      const Item& item = items_[i];
      const int row = Line(item.position[1]);
      const int end = Line(item.position[0] + kReach) + 1;
      Scan(item, i + 1, starts_[row * per_side_ + end]);
      if (Line(item.position[1] + kReach) == row) continue;
      const uint32_t* next_row = &starts_[(row + 1) * per_side_];
      Scan(item, next_row[Line(item.position[0] - kReach)], next_row[end]);
    }
  }

  uint64_t ReadAnswers() const override { return pairs_.Sum(); }
  std::vector<Digest> Digests() const override { return pairs_.Digests(); }

 private:
  struct Item {
    Vec3 position;
    uint32_t id;
  };

  // Just below 0 rounds to line 0.
  static int Line(float coordinate) { return static_cast<int>(coordinate * (1 / kCellSize)); }

  void Rebuild() {
    const std::span<const Vec3> positions = scene_.positions();
    starts_.assign(per_side_ * per_side_ + 1, 0);
    for (uint32_t id = 0; id < positions.size(); ++id) {
      cell_of_[id] = Line(positions[id][1]) * per_side_ + Line(positions[id][0]);
      ++starts_[cell_of_[id]];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (uint32_t id = 0; id < positions.size(); ++id) {
      items_[--starts_[cell_of_[id]]] = {positions[id], id};
    }
  }

  void Scan(const Item& item, uint32_t begin, uint32_t end) {
    for (uint32_t i = begin; i < end; ++i) {
      if (Touch(item.position, items_[i].position)) pairs_.Add(item.id, items_[i].id);
    }
  }

  const Scene& scene_;
  int per_side_;
  std::vector<uint32_t> cell_of_;
  std::vector<uint32_t> starts_;
  std::vector<Item> items_;
  PairList pairs_;
};

}  // namespace

std::unique_ptr<Contender> MakeGridPairs(const Scene& scene, const Options& /*options*/) {
  return std::make_unique<Grid>(scene);
}

}  // namespace ambit::bench
