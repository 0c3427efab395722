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
  if (negated && (std::holds_alternative<AnyTag>(region.part) ||
                  std::holds_alternative<AllTags>(region.part) ||
                  std::holds_alternative<SharesTag>(region.part)))
    out.excluded_tag = true;
}

bool TestsSight(const Region& region) {
  if (std::holds_alternative<Visible>(region.part) || std::holds_alternative<SeenBy>(region.part))
    return true;
  const std::vector<Region>* operands = OperandsOf(region);
  return operands != nullptr && std::ranges::any_of(*operands, TestsSight);
}

Objections ObjectionsOf(const Selection& selection, const Figure& figure) {
  Objections objections;
  size_t tests = 0;
  Object(selection.region(), figure, selection.viewpoint(), false, tests, objections);
  objections.tests_sight = TestsSight(selection.region());
  objections.concealment = figure.entity.concealment;
  return objections;
}

bool Changed(const Roster& last, const std::map<Id, Objections>& before, Id id,
             const Objections& now) {
  const double seeded = last.concealments.contains(id) ? last.concealments.at(id) : 0;
  if (now.tests_sight &&
      now.concealment > (before.contains(id) ? before.at(id).concealment : seeded)) {
    return true;
  }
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
          !Changed(last_, last_.objections, id, objections)) {
        if (!watch_.stay) {
          truth = std::max(truth, region.Keeps(id, entity, watch_.leave_margin));
        } else {
          const Truth near = Changed(last_, last_.stay_objections, id, roster_.stay_objections[id])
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
    const auto was_kept = [this](Id id) { return earlier_.contains(id); };
    const double margin = std::ranges::any_of(roster_.kept, was_kept) ? watch_.leave_margin : 0;
    for (const Id id : roster_.kept) {
      const Finding distance = DistanceIn(stage_, watch_, id);
      const double priority = stage_.world().at(id).priority;
      const double favour = margin * (was_kept(id) ? 1 : 1 - 1 / priority);
      ranks.push_back(
          {{distance.lo / priority - favour, id}, {distance.hi / priority - favour, id}});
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
    const auto last = last_.members.find(id);
    const auto band_at = [&](double distance) {
      uint32_t band = 0;
      for (size_t i = 0; i < watch_.bands.size(); ++i) {
        const bool was_within = last != last_.members.end() && last->second <= i;
        if (distance > watch_.bands[i] + (was_within ? watch_.leave_margin : 0)) ++band;
      }
      return band;
    };
    const Finding distance = DistanceIn(stage_, watch_, id);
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

Roster SeedOf(const Members& members) {
  Roster seed = {.members = members};
  for (const auto& [id, band] : members) seed.kept.insert(id);
  return seed;
}

Finding DistanceIn(const Stage& stage, const Watch& watch, Id id) {
  const World& world = stage.world();
  return stage.DistanceOf(world.at(id), watch.distance_from.empty()
                                            ? world.at(watch.anchor.value()).position
                                            : watch.distance_from);
}

Roster RosterOf(const Stage& stage, const Watch& watch, const Roster& last) {
  return Muster(stage, watch, last).Run();
}

}  // namespace ambit::oracle
