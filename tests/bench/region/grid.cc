// A flat uniform grid over the ground. The slab is too low for layers to help.
#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "tests/bench/region/contenders.h"
#include "tests/bench/region/peer.h"

namespace ambit::bench {
namespace {

// The fastest of the sizes from 10 to 61 that were tried.
constexpr float kRebuiltCellSize = 20;
constexpr float kUpdatedCellSize = 30.5;

struct Item {
  Vec3 position;
  uint32_t id;
};

void Scan(std::span<const Item> items, const auto& probe, HitWriter& hits) {
  for (const Item& item : items) hits.AddIf(probe.Selects(item.position), item.id);
}

// Numbers square cells row by row.
class Cells {
 public:
  Cells(const Scene& scene, float cell_size)
      : per_unit_(1 / cell_size), per_side_(static_cast<int>(scene.extent()[0] * per_unit_) + 1) {}

  size_t size() const { return per_side_ * per_side_; }
  uint32_t At(const Vec3& point) const { return Line(point[1]) * per_side_ + Line(point[0]); }

  // Calls visit(begin, end) with the cells that the probe overlaps in each row.
  void ForEachRow(const auto& probe, const auto& visit) const {
    const int begin = Line(probe.lo(0));
    const int end = Line(probe.hi(0)) + 1;
    const int last_row = Line(probe.hi(1));
    for (int row = Line(probe.lo(1)); row <= last_row; ++row) {
      visit(row * per_side_ + begin, row * per_side_ + end);
    }
  }

 private:
  int Line(float coordinate) const {
    return std::clamp(static_cast<int>(coordinate * per_unit_), 0, per_side_ - 1);
  }

  float per_unit_;
  int per_side_;
};

// A counting sort into one array, so that each row of a search is one run.
class RebuiltGrid {
 public:
  explicit RebuiltGrid(const Scene& scene)
      : scene_(scene),
        cells_(scene, kRebuiltCellSize),
        cell_of_(scene.size()),
        items_(scene.size()) {}

  void Update() {
    const std::span<const Vec3> positions = scene_.positions();
    starts_.assign(cells_.size() + 1, 0);
    for (uint32_t id = 0; id < positions.size(); ++id) {
      cell_of_[id] = cells_.At(positions[id]);
      ++starts_[cell_of_[id]];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (uint32_t id = 0; id < positions.size(); ++id) {
      items_[--starts_[cell_of_[id]]] = {positions[id], id};
    }
  }

  void Search(const auto& probe, HitWriter& hits) const {
    cells_.ForEachRow(probe, [&](int begin, int end) {
      Scan({items_.data() + starts_[begin], items_.data() + starts_[end]}, probe, hits);
    });
  }

 private:
  const Scene& scene_;
  Cells cells_;
  std::vector<uint32_t> cell_of_;
  std::vector<uint32_t> starts_;
  std::vector<Item> items_;
};

// An array for each cell, changed in place.
class UpdatedGrid {
 public:
  explicit UpdatedGrid(const Scene& scene)
      : scene_(scene),
        cells_(scene, kUpdatedCellSize),
        buckets_(cells_.size()),
        places_(scene.size()) {
    for (uint32_t id = 0; id < scene.size(); ++id) Insert(id);
  }

  void Update() {
    for (const uint64_t id : scene_.moved_ids()) {
      const Vec3& position = scene_.positions()[id];
      const Place place = places_[id];
      std::vector<Item>& bucket = buckets_[place.cell];
      if (cells_.At(position) == place.cell) {
        bucket[place.slot].position = position;
        continue;
      }
      bucket[place.slot] = bucket.back();
      places_[bucket.back().id] = place;
      bucket.pop_back();
      Insert(id);
    }
  }

  void Search(const auto& probe, HitWriter& hits) const {
    cells_.ForEachRow(probe, [&](int begin, int end) {
      for (int cell = begin; cell < end; ++cell) Scan(buckets_[cell], probe, hits);
    });
  }

 private:
  struct Place {
    uint32_t cell;
    uint32_t slot;
  };

  void Insert(uint32_t id) {
    const Vec3& position = scene_.positions()[id];
    const uint32_t cell = cells_.At(position);
    places_[id] = {cell, static_cast<uint32_t>(buckets_[cell].size())};
    buckets_[cell].push_back({position, id});
  }

  const Scene& scene_;
  Cells cells_;
  std::vector<std::vector<Item>> buckets_;
  std::vector<Place> places_;
};

}  // namespace

std::unique_ptr<Contender> MakeGrid(const RegionWork& work, const Options& /*options*/) {
  return MakePeer<RebuiltGrid, UpdatedGrid>(work);
}

}  // namespace ambit::bench
