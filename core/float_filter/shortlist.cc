#include "core/float_filter/shortlist.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <utility>

#include "core/float_filter/collect.h"

namespace ambit::core {
namespace {

// A margin for candidates larger than so many hulls would leave too many of the rest in doubt.
constexpr float kMostHullsPerSize = 32;

}  // namespace

void Shortlist::Fill(const FloatFilter& float_filter, QuestionRun questions, const Hull& hull,
                     const AxisList& axes, const Tree& tree, std::span<const BlockLanes> members,
                     Naming naming) {
  float_filter_ = &float_filter;
  members_ = members;
  measured_ = false;
  bodies_.clear();
  const auto bodies_of = [&](BlockLanes each) {
    return tree.leaves().flagged(each.block) & each.lanes;
  };
  if (tree.leaves().has_flags() && float_filter.reads_radii() &&
      std::ranges::any_of(members, bodies_of)) {
    bodies_.resize(members.size());
    std::ranges::transform(members, bodies_.begin(), bodies_of);
  }
  SetCoefficients(float_filter, questions, hull, axes, coefficients_);
  GatherCandidates(tree.leaves(), members, float_filter, coefficients_.origin, naming, all_);
  if (questions.count > 1) GatherRanges(tree, members, coefficients_, all_.has_radii, ranges_);
}

void Shortlist::Pick(QuestionRun questions, Narrowing narrowing, Settle settle,
                     Buffer<uint32_t>& picks) {
  assert(questions.count > 0 && questions.count <= kLanes);
  const bool alone = coefficients_.questions.count == 1;
  const bool packed = !alone && narrowing == Narrowing::kTogether && bodies_.empty();
  const Visits* const visits = alone || packed ? nullptr : &visits_;
  if (packed) {
    NarrowCandidates(all_, ranges_, coefficients_, questions, near_, sources_);
  } else {
    if (!std::exchange(measured_, true)) common_size_ = Measure(all_);
    if (!alone) PlanVisits(all_, ranges_, coefficients_, questions, visits_);
  }
  const Filtering filtering{*float_filter_, coefficients_, questions, packed ? near_ : all_,
                            packed ? Measure(near_) : common_size_};
  MarkCandidates(filtering, visits, marks_);
  if (!bodies_.empty()) DoubtBodies(visits);
  if (!marks_.doubts.empty()) SettleDoubts(questions, packed, settle);
  if (!float_filter_->skips().empty())
    packed ? SkipInPacked(questions) : SkipInLeaves(questions, visits);
  asked_ = questions.count;
  CollectNames(filtering, visits, marks_, picks, ends_.data());
}

std::optional<float> Shortlist::Measure(Candidates& candidates) const {
  const float greatest = MeasureCandidates(candidates);
  const bool alike = greatest <= kMostHullsPerSize * coefficients_.size;
  if (alike && float_filter_->is_one_sphere()) return greatest + coefficients_.size;
  const auto radius = static_cast<float>(float_filter_->common_radius().value_or(0));
  if (alike && !candidates.has_radii) {
    SizeAlike(greatest + coefficients_.size, radius, candidates);
  } else {
    SizeEach(coefficients_.size, radius, candidates);
  }
  return std::nullopt;
}

void Shortlist::SettleDoubts(QuestionRun questions, bool packed, Settle settle) {
  // Sorted, so that `settle` binds each question once.
  std::ranges::sort(marks_.doubts, {}, &Marks::Doubt::visit);
  for (const auto [visit, asker, block, doubts] : marks_.doubts) {
    for (LaneMask lanes = doubts; lanes != 0; lanes &= lanes - 1) {
      const int lane = std::countr_zero(lanes);
      size_t place = size_t{block} * kLanes + lane;
      if (packed) place = sources_.PlaceOf(place);
      const Slot slot = members_[place / kLanes].block * kLanes + place % kLanes;
      if (!settle(questions.first + asker, slot)) marks_.passing[visit] &= ~(1U << lane);
    }
  }
}

void Shortlist::DoubtBodies(const Visits* visits) {
  const bool monotone = float_filter_->is_monotone();
  for (uint32_t visit = 0; visit < marks_.passing.size(); ++visit) {
    const uint32_t block = visits == nullptr ? visit : visits->blocks[visit];
    const LaneMask doubts = bodies_[block] & (monotone ? marks_.passing[visit] : kAllLanes);
    if (doubts == 0) continue;
    marks_.passing[visit] |= doubts;
    marks_.doubts.push_back({visit, visits == nullptr ? 0 : visits->askers[visit], block, doubts});
  }
}

void Shortlist::SkipInLeaves(QuestionRun questions, const Visits* visits) {
  const BlockLanes* const members = members_.data();
  uint16_t* const passing = marks_.passing.data();
  const Slot* const skips = &float_filter_->skips()[questions.first];
  for (size_t visit = 0; visit < marks_.passing.size(); ++visit) {
    const Slot skip = skips[visits == nullptr ? 0 : visits->askers[visit]];
    const uint32_t leaf = members[visits == nullptr ? visit : visits->blocks[visit]].block;
    passing[visit] &= ~(LaneMask{leaf == skip / kLanes} << skip % kLanes);
  }
}

void Shortlist::SkipInPacked(QuestionRun questions) {
  const size_t sources = sources_.blocks.size();
  uint32_t leaf = kNone;
  size_t source = sources;
  for (size_t i = 0; i < questions.count; ++i) {
    const Slot skip = float_filter_->skips()[questions.first + i];
    if (std::exchange(leaf, skip / kLanes) != skip / kLanes) {
      source = sources;
      for (size_t each = 0; each < sources; ++each) {
        source = members_[sources_.blocks[each]].block == leaf ? each : source;
      }
    }
    if (source == sources || (sources_.lanes[source] >> skip % kLanes & 1) == 0) continue;
    const size_t place =
        sources_.starts[source] + std::popcount(sources_.lanes[source] & FirstLanes(skip % kLanes));
    marks_.passing[i * near_.blocks() + place / kLanes] &= ~(1U << place % kLanes);
  }
}

}  // namespace ambit::core
