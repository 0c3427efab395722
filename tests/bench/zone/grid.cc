// A flat uniform grid over the ground, rebuilt each tick by a counting sort. It reads the game's
// slots where they lie, and answers with serial numbers.
#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "tests/bench/level/embree_scene.h"
#include "tests/bench/region/peer.h"
#include "tests/bench/zone/contenders.h"

namespace ambit::bench {
namespace {

using Item = Zone::Entity;

// The fastest of the sizes from 8 to 48 that were tried.
constexpr float kViewsCellSize = 12;
constexpr float kPlayersCellSize = 48;
constexpr float kUsualCellSize = 32;

// The exact rule. Float decides all but the rim, where double does.
bool Reaches(const Vec3& center, float radius, const Item& item) {
  const auto excess = [&]<typename Real>(Real reach) {
    const auto gap = [&](int axis) { return Square(Real{item.position[axis]} - center[axis]); };
    return gap(0) + gap(1) + gap(2) - Square(reach + item.radius);
  };
  const float estimate = excess(radius);
  if (std::abs(estimate) < 0.01F) [[unlikely]] {
    return excess(double{radius}) <= 0;
  }
  return estimate < 0;
}

class GroundGrid {
 public:
  GroundGrid(float side, float cell_size)
      : per_unit_(1 / cell_size), per_side_(static_cast<int>(side * per_unit_) + 1) {}

  void Rebuild(std::span<const Item> entities) {
    starts_.assign(per_side_ * per_side_ + 1, 0);
    cell_of_.resize(entities.size());
    items_.resize(entities.size());
    for (size_t i = 0; i < entities.size(); ++i) {
      cell_of_[i] = Line(entities[i].position[2]) * per_side_ + Line(entities[i].position[0]);
    }
    for (const uint32_t cell : cell_of_) ++starts_[cell];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (size_t i = 0; i < entities.size(); ++i) items_[--starts_[cell_of_[i]]] = entities[i];
  }

  // Calls visit(item) for each that a sphere may reach.
  void Search(const Vec3& center, float radius, const auto& visit) const {
    const float reach = radius + kPadding;
    const int first = Line(center[0] - reach);
    const int end = Line(center[0] + reach) + 1;
    const int last_row = Line(center[2] + reach);
    for (int row = Line(center[2] - reach); row <= last_row; ++row) {
      const uint32_t* starts = &starts_[row * per_side_];
      for (const Item& item : Run(starts[first], starts[end])) visit(item);
    }
  }

  // Each item looks only at those after it: along its own row, and in the next if that is in reach.
  void FindPairs(PairList& pairs) const {
    for (uint32_t i = 0; i < items_.size(); ++i) {
      const Item& item = items_[i];
      const auto scan = [&](std::span<const Item> others) {
        for (const Item& other : others) {
          if (Reaches(item.position, item.radius, other)) pairs.Add(item.serial, other.serial);
        }
      };
      const float reach = item.radius + kPadding;
      const int row = Line(item.position[2]);
      const int end = Line(item.position[0] + reach) + 1;
      scan(Run(i + 1, starts_[row * per_side_ + end]));
      if (Line(item.position[2] + reach) == row) continue;
      const uint32_t* next_row = &starts_[(row + 1) * per_side_];
      scan(Run(next_row[Line(item.position[0] - reach)], next_row[end]));
    }
  }

 private:
  static constexpr float kPadding = kLargestRadius + kSearchMargin;

  int Line(float coordinate) const {
    return std::clamp(static_cast<int>(coordinate * per_unit_), 0, per_side_ - 1);
  }
  std::span<const Item> Run(uint32_t begin, uint32_t end) const {
    return {items_.data() + begin, items_.data() + end};
  }

  float per_unit_;
  int per_side_;
  std::vector<uint32_t> cell_of_;
  std::vector<uint32_t> starts_;
  std::vector<Item> items_;
};

// Each view is searched afresh, and compared with its last members by marking them.
class GridViews : public Contender {
 public:
  explicit GridViews(const Zone& zone)
      : zone_(zone),
        grid_(zone.side(), kViewsCellSize),
        before_(zone.entities().size()),
        now_(before_),
        events_(2 * zone.entities().size()) {
    if (zone.terrain() != nullptr) terrain_.emplace(*zone.terrain());
    GridViews::RunTick();
  }

  [[gnu::flatten]] void RunTick() override {
    grid_.Rebuild(zone_.entities());
    marks_.resize(zone_.serial_bound());
    for (const uint32_t slot : zone_.frame().asker_slots) {
      views_.push_back({slot, zone_.entities()[slot].serial});
    }
    std::swap(before_, now_);
    now_.Clear();
    events_.Clear();
    keys_.clear();
    size_t kept = 0;
    for (size_t i = 0; i < views_.size(); ++i) {
      const View view = views_[i];
      const Item& viewer = zone_.entities()[view.slot];
      const auto before = i < before_.size() ? before_[i] : std::span<const uint32_t>();
      keys_.push_back(Item{.serial = view.serial}.watch_key());
      HitWriter events = events_.BeginAnswer();
      if (viewer.serial == view.serial) {
        views_[kept++] = view;
        terrain_ ? Update<true>(viewer.position, before, events)
                 : Update<false>(viewer.position, before, events);
      } else {
        for (const uint32_t serial : before) events.AddIf(true, EventCode(serial, false));
      }
      events_.EndAnswer(events);
    }
    views_.resize(kept);
  }

  uint64_t ReadAnswers() const override { return SumOf(keys_) + events_.Sum(); }

  std::vector<Digest> Digests() const override {
    std::vector<Digest> digests(zone_.watch_key_bound());
    for (size_t i = 0; i < keys_.size(); ++i) digests[keys_[i]] = Digest::Of(events_[i]);
    return digests;
  }
  // Each view tests about 100 lines.
  double share_misjudged() const override { return terrain_ ? 5e-3 : 0; }

 private:
  struct View {
    uint32_t slot;
    uint32_t serial;
  };
  enum class Mark : uint8_t { kClear, kMember };

  bool Hidden(const Vec3& viewer, const Vec3& target) const {
    return terrain_->Blocks({viewer[0], viewer[1] + kEyeHeight, viewer[2]},
                            {target[0], target[1] + kTargetHeight, target[2]});
  }

  template <bool kOccluded>
  void Update(const Vec3 center, std::span<const uint32_t> before, HitWriter& events) {
    static constexpr std::array kRadii = {kViewRadius, kViewRadius + kLeaveMargin};
    Mark* const marks = marks_.data();
    for (const uint32_t serial : before) marks[serial] = Mark::kMember;
    HitWriter members = now_.BeginAnswer();
    grid_.Search(center, kRadii[1], [&](const Item& item) {
      const float radius = kRadii[static_cast<size_t>(marks[item.serial])];
      members.AddIf(Reaches(center, radius, item) && !(kOccluded && Hidden(center, item.position)),
                    item.serial);
    });
    now_.EndAnswer(members);
    size_t stayed = 0;
    for (const uint32_t serial : now_[now_.size() - 1]) {
      if (std::exchange(marks[serial], Mark::kClear) == Mark::kMember) [[likely]] {
        ++stayed;
      } else {
        events.AddIf(true, EventCode(serial, true));
      }
    }
    if (stayed == before.size()) return;
    for (const uint32_t serial : before) {
      if (marks[serial] == Mark::kClear) continue;
      marks[serial] = Mark::kClear;
      events.AddIf(true, EventCode(serial, false));
    }
  }

  const Zone& zone_;
  GroundGrid grid_;
  std::optional<EmbreeScene> terrain_;
  std::vector<View> views_;
  HitLists before_;  // By view, as is `now_`.
  HitLists now_;
  std::vector<uint64_t> keys_;  // Of each list of `events_`.
  HitLists events_;
  std::vector<Mark> marks_;  // By serial number.
};

// Keeps a grid for each frame of history. For kAggro, a grid has only the players.
class GridQueries : public ListingPeer {
 public:
  GridQueries(const Zone& zone, float cell_size)
      : ListingPeer(zone.entities().size()),
        zone_(zone),
        grids_(zone.history() + 1, GroundGrid(zone.side(), cell_size)) {
    GridQueries::RunTick();
  }

  [[gnu::flatten]] void RunTick() override {
    const Zone::Frame& frame = zone_.frame();
    const bool aggro = zone_.question() == ZoneQuestion::kAggro;
    GroundGrid& grid = GridOf(frame.number);
    grid.Rebuild(aggro ? Players() : zone_.entities());
    hits().Clear();
    for (const uint32_t slot : frame.asker_slots) {
      Ask(grid, zone_.entities()[slot].position, aggro ? kAggroRadius : kNearRadius);
    }
    for (const Zone::Blast& blast : frame.blasts) {
      Ask(GridOf(blast.frame), blast.center, blast.radius);
    }
  }

 private:
  GroundGrid& GridOf(uint64_t frame) { return grids_[frame % grids_.size()]; }

  std::span<const Item> Players() {
    players_.resize(zone_.entities().size());
    size_t count = 0;
    for (const Item& entity : zone_.entities()) {
      players_[count] = entity;
      count += entity.is_player() ? 1 : 0;
    }
    return std::span(players_).first(count);
  }

  void Ask(const GroundGrid& grid, const Vec3 center, float radius) {
    HitWriter writer = hits().BeginAnswer();
    grid.Search(center, radius, [&](const Item& item) {
      writer.AddIf(Reaches(center, radius, item), item.serial);
    });
    hits().EndAnswer(writer);
  }

  const Zone& zone_;
  std::vector<GroundGrid> grids_;
  std::vector<Item> players_;
};

class GridPairs : public Contender {
 public:
  explicit GridPairs(const Zone& zone) : zone_(zone), grid_(zone.side(), kUsualCellSize) {}

  [[gnu::flatten]] void RunTick() override {
    grid_.Rebuild(zone_.entities());
    pairs_.Clear();
    grid_.FindPairs(pairs_);
  }

  uint64_t ReadAnswers() const override { return pairs_.Sum(); }
  std::vector<Digest> Digests() const override { return pairs_.Digests(); }

 private:
  const Zone& zone_;
  GroundGrid grid_;
  PairList pairs_;
};

}  // namespace

std::unique_ptr<Contender> MakeZoneGrid(const Zone& zone, const Options& /*options*/) {
  switch (zone.question()) {
    case ZoneQuestion::kViews:
      return std::make_unique<GridViews>(zone);
    case ZoneQuestion::kPairs:
      return std::make_unique<GridPairs>(zone);
    case ZoneQuestion::kAggro:
      return std::make_unique<GridQueries>(zone, kPlayersCellSize);
    default:
      return std::make_unique<GridQueries>(zone, kUsualCellSize);
  }
}

}  // namespace ambit::bench
