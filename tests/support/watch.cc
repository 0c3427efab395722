#include "tests/support/watch.h"

#include <algorithm>
#include <utility>

#include "tests/support/selection.h"

namespace ambit::oracle {
namespace {

// Works out one roster, in the protocol's three steps.
class Muster {
 public:
  Muster(const Stage& stage, const Watch& watch, const std::set<Id>& earlier)
      : stage_(stage),
        watch_(watch),
        earlier_(earlier),
        anchor_(watch.anchor ? &stage.world().at(*watch.anchor) : nullptr) {}

  Roster Run() && {
    FindCandidates();
    if (watch_.cap != 0 && roster_.kept.size() > watch_.cap) Cap();
    for (const Id id : roster_.kept) roster_.members[id] = BandOf(id);
    for (const Id id : watch_.always) {
      if (stage_.world().contains(id) && !IsLeftOut(id)) roster_.members[id] = BandOf(id);
    }
    return std::move(roster_);
  }

 private:
  bool IsLeftOut(Id id) const { return id == watch_.anchor && !watch_.include_anchor; }

  Finding DistanceOf(Id id) const {
    return stage_.DistanceOf(stage_.world().at(id), watch_.distance_from.empty()
                                                        ? anchor_->position
                                                        : watch_.distance_from);
  }

  void FindCandidates() {
    const Selection stay(stage_, watch_.stay.value_or(watch_.region), anchor_);
    const Selection region(stage_, watch_.region, anchor_);
    for (const auto& [id, entity] : stage_.world()) {
      if (IsLeftOut(id)) continue;
      Truth truth = region.Selects(id, entity);
      if (truth != Truth::kYes && earlier_.contains(id)) {
        truth = std::max(truth, stay.Keeps(id, entity, watch_.leave_margin));
        if (truth == Truth::kYes) ++roster_.lingering;
      }
      if (truth == Truth::kMaybe) roster_.in_doubt = true;
      if (truth != Truth::kNo) roster_.kept.insert(id);
    }
  }

  void Cap() {
    using Rank = std::pair<double, Id>;
    std::vector<std::pair<Rank, Rank>> ranks;  // The best and the worst that each may have.
    for (const Id id : roster_.kept) {
      const Finding distance = DistanceOf(id);
      const double favour = earlier_.contains(id) ? watch_.leave_margin : 0;
      ranks.push_back({{distance.lo - favour, id}, {distance.hi - favour, id}});
    }
    std::ranges::sort(ranks);
    for (size_t i = 0; i < ranks.size(); ++i) {
      const auto& [best, worst] = ranks[i];
      if (i < watch_.cap) {
        if (worst > ranks[watch_.cap].first) roster_.in_doubt = true;
      } else {
        roster_.kept.erase(best.second);
        roster_.capped.insert(best.second);
      }
    }
  }

  uint32_t BandOf(Id id) {
    if (watch_.bands.empty()) return 0;
    const auto band_at = [this](double distance) {
      return std::ranges::count_if(watch_.bands, [=](double edge) { return distance > edge; });
    };
    const Finding distance = DistanceOf(id);
    if (band_at(distance.lo) != band_at(distance.hi)) roster_.in_doubt = true;
    return band_at(distance.lo);
  }

  const Stage& stage_;
  const Watch& watch_;
  const std::set<Id>& earlier_;
  const Entity* const anchor_;
  Roster roster_;
};

}  // namespace

Roster RosterOf(const Stage& stage, const Watch& watch, const std::set<Id>& kept) {
  return Muster(stage, watch, kept).Run();
}

}  // namespace ambit::oracle
