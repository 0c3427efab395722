// The grid as a peer in the zone. It answers with serial numbers.
#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "tests/bench/level/embree_scene.h"
#include "tests/bench/region/peer.h"
#include "tests/bench/zone/budget_view.h"
#include "tests/bench/zone/contenders.h"
#include "tests/bench/zone/ground_grid.h"

namespace ambit::bench {
namespace {

// Each view is searched afresh, and compared with its last members by marking them.
class GridViews : public Contender {
 public:
  explicit GridViews(const Zone& zone)
      : zone_(zone),
        grid_(zone.side(), kViewsCellSize),
        before_(zone.entities().size()),
        now_(before_),
        events_(2 * zone.entities().size()),
        due_(kViewBudget) {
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
    due_.Clear();
    budgets_.BeginTick(zone_.budgeted() ? zone_.serial_bound() : 0);
    size_t kept = 0;
    for (size_t i = 0; i < views_.size(); ++i) {
      const View view = views_[i];
      const Item& viewer = zone_.entities()[view.slot];
      const auto before = i < before_.size() ? before_[i] : std::span<const uint32_t>();
      keys_.push_back(Item{.serial = view.serial}.watch_key());
      HitWriter events = events_.BeginAnswer();
      const bool lives = viewer.serial == view.serial;
      if (lives) views_[kept++] = view;
      if (zone_.budgeted()) {
        HitWriter due = due_.BeginAnswer();
        lives ? budgets_.Update(i, grid_, viewer.position, events, due) : budgets_.End(i, events);
        due_.EndAnswer(due);
      } else if (lives) {
        terrain_ ? Update<true>(viewer.position, before, events)
                 : Update<false>(viewer.position, before, events);
      } else {
        for (const uint32_t serial : before) events.AddIf(true, EventCode(serial, false));
      }
      events_.EndAnswer(events);
    }
    views_.resize(kept);
  }

  uint64_t ReadAnswers() const override { return SumOf(keys_) + events_.Sum() + due_.Sum(); }

  std::vector<Digest> Digests() const override {
    const size_t keys = zone_.watch_key_bound();
    std::vector<Digest> digests(zone_.budgeted() ? 2 * keys : keys);
    for (size_t i = 0; i < keys_.size(); ++i) digests[keys_[i]] = Digest::Of(events_[i]);
    for (size_t i = 0; i < due_.size(); ++i) digests[keys + keys_[i]] = Digest::Of(due_[i]);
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
  HitLists due_;
  BudgetViews budgets_;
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
