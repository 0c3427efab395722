#include "tests/oracle/watch.h"

#include <algorithm>
#include <utility>

#include "tests/oracle/phases.h"
#include "tests/oracle/selection.h"

namespace ambit::oracle {
namespace {

void Object(const Region& region, const Figure& figure, const Viewpoint& viewpoint, bool negated,
            size_t& tests, Objections& out) {
  const auto* phase = std::get_if<Phase>(&region.part);
  const bool same_phase = phase != nullptr && !phase->phase && !phase->exact;
  if (!negated && (same_phase || std::holds_alternative<Visible>(region.part))) {
    out.other_phase = !SharePhase(viewpoint.anchor->phase, figure.entity.phase);
    return;
  }
  if (IsPlace(region) || std::holds_alternative<AnyPhase>(region.part)) return;
  if (const std::vector<Region>* operands = OperandsOf(region)) {
    const auto* compound = std::get_if<Compound>(&region.part);
    const bool negates = compound != nullptr && compound->op == Operator::kNot;
    for (const Region& operand : *operands)
      Object(operand, figure, viewpoint, negated != negates, tests, out);
    return;
  }
  ++tests;
  if (Selects(region, figure, viewpoint) != TruthOf(negated)) return;
  out.tests.insert(tests);
  if (negated &&
      (std::holds_alternative<AnyTag>(region.part) || std::holds_alternative<AllTags>(region.part)))
    out.excluded_tag = true;
}

Objections ObjectionsOf(const Selection& selection, const Figure& figure) {
  Objections objections;
  size_t tests = 0;
  Object(selection.region(), figure, selection.viewpoint(), false, tests, objections);
  return objections;
}

bool Changed(const std::map<Id, Objections>& before, Id id, const Objections& now) {
  return before.contains(id) ? !before.at(id).SameAs(now) : now.excluded_tag;
}

// Works out one roster, in the protocol's three steps.
class Muster {
 public:
  Muster(const Stage& stage, const Watch& watch, const Roster& last)
      : stage_(stage),
        watch_(watch),
        last_(last),
        earlier_(last.kept),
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
    const Selection region(stage_, watch_.region, anchor_);
    const Selection stay(stage_, watch_.stay.value_or(Region()), anchor_, Phases::kIgnored);
    const bool keeps_to_phase = anchor_ != nullptr && RequiresAnchorsPhase(watch_.region);
    for (const auto& [id, entity] : stage_.world()) {
      if (IsLeftOut(id)) continue;
      Truth truth = region.Selects(id, entity);
      if (truth == Truth::kNo && !earlier_.contains(id)) continue;
      const Figure figure = stage_.FigureOf(id, entity);
      Objections& objections = roster_.objections[id] = ObjectionsOf(region, figure);
      objections.other_phase = keeps_to_phase && !SharePhase(anchor_->phase, entity.phase);
      if (watch_.stay) roster_.stay_objections[id] = ObjectionsOf(stay, figure);
      if (truth != Truth::kYes && earlier_.contains(id) &&
          !Changed(last_.objections, id, objections)) {
        if (!watch_.stay) {
          truth = std::max(truth, region.Keeps(id, entity, watch_.leave_margin));
        } else {
          const Truth near = Changed(last_.stay_objections, id, roster_.stay_objections[id])
                                 ? stay.Selects(id, entity)
                                 : stay.Keeps(id, entity, watch_.leave_margin);
          truth =
              std::max(truth, std::min(near, region.PassesTests(id, entity, watch_.leave_margin)));
        }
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
  const Roster& last_;
  const std::set<Id>& earlier_;
  const Entity* const anchor_;
  Roster roster_;
};

}  // namespace

Roster RosterOf(const Stage& stage, const Watch& watch, const Roster& last) {
  return Muster(stage, watch, last).Run();
}

}  // namespace ambit::oracle
